"""What could make an answer mislead, each with its remedy. Every task has these cautions."""

from collections.abc import Iterator

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.capacity import breach
from rejectcore.analysis.settings import Settings
from rejectcore.core import Control
from rejectcore.core.curve import score_range
from rejectcore.core.errors import Remark
from rejectcore.methods import BY_HAND, CAPACITY, CURRENT
from rejectcore.present import savings, units
from rejectcore.present.document import Caution
from rejectcore.present.explanation import about_large_cases
from rejectcore.present.terms import phrase_of, terms_of
from rejectcore.stats.delong import runs_backwards
from rejectcore.wording import brief, counted, joined, percent

_FEW_CASES = 10  # of a class. With fewer, thresholds are mostly luck.
_MANY_LEFT_OUT = 0.1  # of the rows


def adopting(settings: Settings, kind: str) -> dict[str, Control]:
    return {f"use {settings.methods[kind].phrase}": Control("rule", kind)}


def about_file(analysis: Analysis) -> Iterator[Caution]:
    """The reader's notices, but for its remarks and what another caution says better."""
    cases = analysis.cases
    for notice in cases.notices:
        controls = (part for part in getattr(notice, "parts", ()) if isinstance(part, Control))
        is_said = any(each.setting == "direction" for each in controls) and runs_backwards(
            cases.curve
        )
        if not isinstance(notice, Remark) and not is_said:
            yield Caution(notice)
    source = analysis.source
    left_out = 1 - source.rows / (source.dropped_rows + source.count)
    if left_out >= _MANY_LEFT_OUT:
        yield Caution(
            f"{percent(left_out)} of the rows lack a score or a label, and the figures are for the "
            "others."
        )


def about_today(analysis: Analysis) -> Iterator[Caution]:
    if analysis.current_is_off_scale:
        low, high = (f"{end:.4g}" for end in score_range(analysis.cases.curve))
        cuts = joined(map(brief, dict.fromkeys(analysis.settings.current or ())))
        yield Caution(
            f"You decide at {cuts} today, but the scores run from {low} to {high}; give that in "
            "the scores' own unit."
        )


def about_cap(analysis: Analysis) -> Iterator[Caution]:
    capacity, settings = analysis.capacity, analysis.settings
    if capacity is None or capacity.holds:
        return
    advice = None if analysis.simulation else analysis.recommendation
    keeper = (
        advice.use
        if advice
        else settings.methods.recommended
        if settings.has_costs
        else CAPACITY.key
    )
    can_switch = keeper in analysis.results and analysis.results[keeper].keeps_cap
    is_offered = (advice or can_switch) and settings.kind != BY_HAND.key
    remedy = adopting(settings, keeper) if is_offered else {}
    yield Caution(f"{breach(capacity, settings)}, so it cannot become a policy.", remedy)


def about_worth(analysis: Analysis) -> Iterator[Caution]:
    """Whether the figures can be trusted, and whether another rule is worth a change."""
    found, evidence = analysis.savings, analysis.evidence
    if found is None:
        return
    if evidence.basis == "fitting":
        if analysis.held_out is None:
            yield Caution(
                "There are too few cases to hold any out, so expect a higher cost on new ones."
            )
        return
    if count := evidence.dominant_cases:
        yield Caution(about_large_cases(count))
    advice = None if analysis.simulation else analysis.recommendation
    if advice and advice.saving:
        use, worth = (
            phrase_of(analysis.settings, advice.use),
            units.worth(analysis, advice.saving.estimate),
        )
        yield Caution(
            f"On held-out cases, {use} would save "
            f"{'at least ' if advice.saving.is_bounds else ''}{worth}.",
            adopting(analysis.settings, advice.use),
        )
    is_said = found.baseline != CURRENT.key and not evidence.is_beyond_chance(found.saving)
    is_in_doubt = found.earned and found.earned.low <= evidence.rounding and not evidence.has_bounds
    if (
        is_in_doubt
        and analysis.chosen.method.follows_costs
        and (savings.earns_nothing(analysis) or not is_said)
    ):
        yield Caution(savings.about_earning(analysis))


def about_weights(analysis: Analysis) -> Iterator[Caution]:
    if (of_rows := analysis.share_of_rows_reviewed) is None:
        return
    settings, terms = analysis.settings, terms_of(analysis.settings)
    is_capped = settings.max_reject_rate is not None and not analysis.cases.cap_counts_rows
    sends = terms.sends.format(share=f"{percent(of_rows)} of cases")
    if reviews := analysis.per_period(of_rows):
        sends += f", or {units.how_many(reviews, terms.review)} {units.period(analysis)}"
    subject = "Shares and the cap" if is_capped else "Shares"
    yield Caution(f"{subject} are by weight. If each row is one case, the rule {sends}.")


def about_few_cases(analysis: Analysis, *nouns: str) -> Iterator[Caution]:
    """`nouns` names a case of the negative class, and perhaps one of the positive."""
    if analysis.settings.method.learns and not analysis.chosen.guarantee:
        for side, noun in zip(analysis.cases.curve.sides, nouns, strict=False):
            if side.cases < _FEW_CASES:
                yield Caution(f"With only {counted(side.cases, noun)}, the rule owes much to luck.")
