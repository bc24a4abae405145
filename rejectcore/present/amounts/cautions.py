"""What could make an answer by amount mislead, the gravest first, each with its remedy."""

from collections.abc import Iterator

from rejectcore.analysis.by_amount import ByAmount
from rejectcore.analysis.result import Analysis
from rejectcore.core import Control
from rejectcore.methods import BY_AMOUNT, CURRENT, PAIR, TABLE
from rejectcore.present import cautions as usual, units
from rejectcore.present.amounts import words
from rejectcore.present.cautions import Caution
from rejectcore.wording import capitalised, counted, exact, percent

_DEAREST_RATE = 5  # times the amount; fees and fines can come to a few


def cautions(
    analysis: Analysis, *, with_notices: bool = False, with_headline: bool = False
) -> list[Caution]:
    """`with_headline` is for a place that does not show the answer's own."""
    found = analysis.amounts
    is_advised = with_headline and found.kind == PAIR.key and found.gains_nothing
    return [
        *usual.about_direction(analysis),
        *usual.about_today(analysis),
        *_in_percent(analysis),
        *_over_cap(analysis),
        *unreliable(found),
        *usual.notices_of(analysis) * with_notices,
        *[Caution(f"{words.GAINS_NOTHING}, so this is a single pair.")] * is_advised,
        *_worth(analysis),
        *usual.about_sample(analysis),
    ]


def _adopting(kind: str) -> dict[str, Control]:
    return {f"use {BY_AMOUNT[kind].phrase}": Control("rule", kind)}


def _in_percent(analysis: Analysis) -> Iterator[Caution]:
    for name, error in (("fn_per_amount", "A miss"), ("fp_per_amount", "A false alarm")):
        if _DEAREST_RATE <= (rate := getattr(analysis.settings.amount_costs, name)) <= 100:
            share = Control(name, float(f"{rate / 100:.12g}"))
            text = f"{error} is taken to cost {exact(rate)} times the amount."
            yield Caution(text, {f"make it {exact(rate)}% of the amount": share})


def _over_cap(analysis: Analysis) -> Iterator[Caution]:
    found, cap = analysis.amounts, percent(analysis.settings.max_reject_rate or 0)
    if found.exceeds_cap(TABLE.key) and found.bands[-1].cases:
        share = units.share_of(analysis, found.bands[-1].cases)
        yield Caution(
            f"A table by amount cannot keep the cap of {cap}, since {share} have no amount and "
            "would go to review; fill in their amounts, or raise the cap.",
            _adopting(PAIR.key) if found.kind == TABLE.key else {},
        )
    else:
        yield from usual.over_cap(analysis)
    if CURRENT.key in found.rules and found.kind != CURRENT.key and found.exceeds_cap(CURRENT.key):
        share = units.share_of(analysis, found.zone_shares(CURRENT.key)[1])
        text = f"The cap of {cap} is exceeded by {CURRENT.phrase}, with {share} in review"
        yield Caution(f"{text}, so the comparison favours them.")


def unreliable(found: ByAmount) -> Iterator[Caution]:
    if found.dominant:
        carry = "carries" if found.dominant == 1 else "carry"
        yield Caution(
            f"The saving is unreliable: {counted(found.dominant, 'large case')} {carry} most of "
            "the cost, so no interval can be trusted. Add cases, or check those amounts."
        )


def _worth(analysis: Analysis) -> Iterator[Caution]:
    found = analysis.amounts
    if found.kind == TABLE.key and found.gains_nothing:
        text = f"{words.GAINS_NOTHING}: one pair is simpler, and does no worse."
        yield Caution(text, _adopting(PAIR.key))
    if found.tested is None or found.gain is None:
        yield Caution(usual.NONE_HELD_OUT)
        return
    if found.dominant:
        return
    saving, today = found.saving, CURRENT.key
    if saving and found.baseline == today:
        if saving.estimate < -found.rounding and not found.exceeds_cap(today):
            lead = "costs less" if saving.high < 0 else "did no worse, though that could be chance"
            yield Caution(f"On new cases, keeping to {CURRENT.phrase} {lead}.", _adopting(today))
        elif saving.low <= 0 < saving.estimate:
            yield Caution(f"The saving over {CURRENT.phrase} could be chance.")
    if found.kind == TABLE.key and not found.gains_nothing and found.gain.low <= 0:
        text = f"{capitalised(TABLE.phrase)} leads {PAIR.phrase}, but that could be chance."
        yield Caution(text, _adopting(PAIR.key))
    switching = found.tested.saving(found.advised, found.kind)
    if found.kind != TABLE.key and switching.low > 0:
        better, worth = BY_AMOUNT[found.advised].phrase, words.worth(analysis, switching.estimate)
        yield Caution(f"Switching to {better} would save {worth}.", _adopting(found.advised))
