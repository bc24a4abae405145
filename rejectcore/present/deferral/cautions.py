"""What could make a rule that answers or defers mislead, the gravest first."""

from collections.abc import Iterator

from rejectcore.analysis.deferral import best_error, by_class, is_unmet
from rejectcore.analysis.result import Analysis
from rejectcore.core import Control
from rejectcore.core.curve import score_range
from rejectcore.core.types import other_way
from rejectcore.methods import CAPACITY, DEFERRING, GUARANTEED, ROC
from rejectcore.present import units
from rejectcore.present.cautions import Caution, over_cap
from rejectcore.present.deferral import words
from rejectcore.stats.delong import runs_backwards
from rejectcore.stats.zones import wilson
from rejectcore.wording import brief, counted, percent

_FEW_ERRORS = 10


def cautions(analysis: Analysis, *, with_notices: bool = False) -> list[Caution]:
    notices = [Caution(each) for each in analysis.cases.notices if with_notices]
    grave = (*_scale(analysis), *_target(analysis), *_cap(analysis))
    return [*grave, *notices, *_worth(analysis), *_classes(analysis)]


def _adopting(kind: str) -> dict[str, Control]:
    return {f"use {DEFERRING[kind].phrase}": Control("rule", kind)}


def _scale(analysis: Analysis) -> Iterator[Caution]:
    cases = analysis.cases
    if runs_backwards(cases.curve):
        other = other_way(cases.direction)
        yield Caution(
            f"The confidence runs backwards: answers with {other} values are more often right.",
            {f"take {other} values as surer": Control("direction", other)},
        )
    if analysis.settings.current and analysis.current_is_off_scale:
        low, high = (f"{end:.4g}" for end in score_range(cases.curve))
        yield Caution(
            f"Today's threshold is {brief(analysis.settings.current[0])}, but the confidence runs "
            f"from {low} to {high}; give it in that unit."
        )


def _target(analysis: Analysis) -> Iterator[Caution]:
    chosen, limit = analysis.chosen, analysis.settings.max_error
    if limit is not None and chosen.guarantee is None:
        yield Caution(
            f"An error of at most {percent(limit)} is not guaranteed by {chosen.method.phrase}.",
            _adopting(GUARANTEED.key),
        )
    elif is_unmet(chosen) and not runs_backwards(analysis.cases.curve):
        best = best_error(analysis)
        remedy = {} if best is None else {f"allow {percent(best)}": Control("max_error", best)}
        yield Caution(words.shortfall(analysis), remedy)


def _cap(analysis: Analysis) -> Iterator[Caution]:
    chosen, settings = analysis.chosen, analysis.settings
    if settings.max_reject_rate is None:
        return
    share = units.share_of(analysis, chosen.reject_rate)
    keeper = ROC.key if settings.costs else CAPACITY.key
    if chosen.guarantee:
        if not analysis.targets_fit_cap:
            yield Caution(
                f"The error and the cap of {words.cap(settings)} cannot both hold: this defers "
                f"{share}.",
                _adopting(keeper),
            )
    else:
        yield from over_cap(analysis)


def _worth(analysis: Analysis) -> Iterator[Caution]:
    prospect, chosen, errors = analysis.prospect, analysis.chosen, analysis.cases.curve.negatives
    if prospect and prospect.basis == "fitting":
        yield Caution(
            "There are too few cases to hold any out, so expect a higher cost on new ones."
        )
    elif prospect and not chosen.guarantee:
        if prospect.saving.estimate < -prospect.rounding:
            cheaper = prospect.baseline
            lead = "costs less" if prospect.saving.high < 0 else "did no worse"
            remedy = _adopting(cheaper) if cheaper in DEFERRING else {}
            yield Caution(f"On held-out cases, {words.baseline(cheaper)} {lead}.", remedy)
        if prospect.switching and prospect.switching.low > 0:
            worth = f"{units.total(analysis, prospect.switching.estimate)} {units.period(analysis)}"
            yield Caution(f"The cheapest threshold would save {worth}.", _adopting(ROC.key))
    if chosen.method.follows_costs and chosen.method.learns and errors < _FEW_ERRORS:
        yield Caution(
            f"With only {counted(errors, 'wrong answer')}, the threshold owes much to luck."
        )
    if (of_rows := analysis.share_of_rows_reviewed) is not None:
        yield Caution(
            f"Shares are by weight. If each row is one case, {percent(of_rows)} are deferred."
        )


def _classes(analysis: Analysis) -> Iterator[Caution]:
    """A class whose own error is over the limit beyond chance, with all the classes looked at."""
    limit = analysis.settings.max_error
    if limit is None or not analysis.chosen.guarantee:
        return
    classes = by_class(analysis)
    for each in classes:
        answers = each.cases * (1 - each.deferred)
        if each.error and wilson(each.error, answers, 1 - 0.05 / len(classes)).low > limit:
            yield Caution(
                f"Where the true class is “{each.name}”, {percent(each.error)} of the answers are "
                f"wrong; the {percent(limit)} holds only over all classes together."
            )
            return
