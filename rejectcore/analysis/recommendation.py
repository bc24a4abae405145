"""Whether to keep the rule in use or to take another. Every page and command asks this."""

from collections.abc import Mapping
from dataclasses import dataclass

from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.result import Result
from rejectcore.methods import CURRENT
from rejectcore.stats.interval import Interval


@dataclass(frozen=True)
class Recommendation:
    use: str
    instead_of: str | None  # the rule in use, where a change is advised
    saving: Interval | None  # from that change; None where the cap forces it
    allowed: tuple[str, ...]  # the rules that keep the cap, the cheapest first


def recommend(
    results: Mapping[str, Result], in_use: str, usual: str, evidence: Evidence
) -> Recommendation | None:
    """A change needs a gain that is clear and large enough to matter, and never breaks the cap.

    The cheapest of a noisy comparison does worse than the `usual` rule, so that one is preferred
    unless another beats it too. None where the rule in use does not follow from the costs.
    """
    priced = [
        key for key, each in results.items() if each.method.follows_costs or key == CURRENT.key
    ]
    allowed = [key for key in priced if key in evidence and results[key].keeps_cap]
    allowed.sort(key=lambda key: evidence.cost(key).estimate)
    if not allowed or in_use not in priced:
        return None

    def beating(other: str) -> list[str]:
        rivals = (key for key in allowed if not results[key].decides_as(results[other]))
        return (
            []
            if evidence.has_too_few
            else [key for key in rivals if evidence.is_worth_changing(key, other)]
        )

    best = usual if usual in allowed else allowed[0]
    best = next(iter(beating(best)), best)
    if in_use not in allowed:
        return Recommendation(best, in_use, None, tuple(allowed))
    if better := beating(in_use):
        use = best if best in better else better[0]
        return Recommendation(use, in_use, evidence.saving(use, in_use), tuple(allowed))
    return Recommendation(in_use, None, None, tuple(allowed))
