"""What the adopted rule costs, and what it saves over the right baseline."""

from dataclasses import dataclass

from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.tasks import ALL_NEGATIVE, ALL_POSITIVE, REVIEW_ALL
from rejectcore.methods import CURRENT
from rejectcore.stats.interval import Interval


@dataclass(frozen=True)
class Savings:
    """The adopted rule's cost and savings, per case, all measured on the same cases."""

    cost: Interval
    baseline: str  # today's thresholds, or else the cheapest of the task's own
    saving: Interval
    share: float | None  # of the baseline's cost above the least that any rule could have
    blind: str | None  # the cheapest way to decide without the scores, where that was measured
    earned: Interval | None  # over that


def savings_of(evidence: Evidence, settings: Settings, baselines: list[str]) -> Savings:
    kind = settings.kind

    def cheapest(*among: str) -> str:
        return min(among, key=lambda key: evidence.cost(key).estimate)

    has_today = CURRENT.key in evidence and kind != CURRENT.key
    baseline = (
        CURRENT.key if has_today else cheapest(*(key for key in baselines if key in evidence))
    )
    saving, avoidable = (
        evidence.saving(kind, baseline),
        evidence.cost(baseline).estimate - evidence.floor,
    )
    share = (
        saving.estimate / avoidable
        if avoidable > evidence.rounding and not evidence.has_bounds
        else None
    )
    blind = earned = None
    if REVIEW_ALL in evidence:
        # Without scores, one could still review as many cases as there is room for, at random.
        room = 1.0 if settings.max_reject_rate is None else settings.max_reject_rate
        decision = cheapest(ALL_NEGATIVE, ALL_POSITIVE)
        reviewed = room if cheapest(decision, REVIEW_ALL) == REVIEW_ALL else 0.0
        blind = REVIEW_ALL if reviewed else decision
        earned = evidence.saving(kind, {decision: 1 - reviewed, REVIEW_ALL: reviewed})
    return Savings(evidence.cost(kind), baseline, saving, share, blind, earned)
