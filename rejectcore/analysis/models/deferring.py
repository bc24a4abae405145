"""Which model or confidence answers most, costs least or errs least."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtri

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.models.ranking import cases_to_compare
from rejectcore.core import Cases, Floats, InputError, Integers, Progress
from rejectcore.core.deferral import error_among_answers
from rejectcore.core.outcome import at_prior, evaluate, rule_rates
from rejectcore.stats.delong import runs_backwards
from rejectcore.stats.interval import Interval
from rejectcore.stats.variance import LEVEL

_RESAMPLES, _FEW_RESAMPLES, _MANY_CASES = 100, 30, 50_000


@dataclass(frozen=True, eq=False)
class DeferringComparison:
    analyses: list[Analysis]  # one a model, in their given order
    measure: Literal["answered", "cost", "error"]
    values: list[float]  # of that measure
    is_held_out: bool  # whether they are
    lead: Interval | None = None  # of the best over the second

    @property
    def names(self) -> list[str]:
        return [each.cases.score_name for each in self.analyses]

    @property
    def are_backwards(self) -> list[bool]:
        return [runs_backwards(each.cases.curve) for each in self.analyses]

    @property
    def ranking(self) -> list[int]:
        places = range(len(self.values))
        return sorted(places, key=self.values.__getitem__, reverse=self.measure == "answered")

    @property
    def ranked(self) -> list[Analysis]:
        return [self.analyses[place] for place in self.ranking]


def compare_confidences(
    analysis: Analysis, progress: Progress | None = None
) -> DeferringComparison:
    settings, seed, kind = analysis.settings, analysis.seed, analysis.settings.kind
    models = [
        analyse(cases, settings, seed=seed) for cases in cases_to_compare(analysis).compared
    ] or [analysis]
    measure: Literal["answered", "cost", "error"] = (
        "answered" if analysis.chosen.guarantee else "cost" if settings.costs else "error"
    )
    # A guarantee needs no held-out cases, and the folds' smaller samples would promise less.
    needs_folds = measure != "answered" or analysis.parts.tested_on is not None
    is_held_out = needs_folds and all(each.held_out and kind in each.held_out for each in models)

    def value(model: Analysis) -> float:
        if is_held_out and measure == "cost":
            return model.hold_out().cost(kind).estimate
        table = model.hold_out().table(kind) if is_held_out else None
        return _measured(model, model.cases, measure, table)

    found = DeferringComparison(models, measure, [*map(value, models)], is_held_out)
    gaps = list(_resampled_gaps(found.ranked[:2], measure, seed, progress)) if models[1:] else []
    if len(gaps) < _FEW_RESAMPLES / 2:
        return found
    pairs = math.comb(len(models), 2)  # wide enough for whichever pair comes first
    margin = float(ndtri(1 - (1 - LEVEL) / 2 / pairs) * np.std(gaps, ddof=1))
    first, second = (found.values[place] for place in found.ranking[:2])
    gap = abs(first - second)
    return replace(found, lead=Interval(gap, gap - margin, gap + margin, LEVEL, "paired bootstrap"))


def _measured(analysis: Analysis, cases: Cases, measure: str, table: Floats | None = None) -> float:
    """From a table of shares, or else for the adopted method's rule on these cases."""
    settings, curve = analysis.settings, cases.curve
    if table is None:
        rule = settings.method.fit(cases, settings)
        if measure == "cost":
            return evaluate(rule, curve, settings.required_costs).cost
        table = at_prior(rule_rates(rule, curve), curve.prior)
    return float(table[:, 2].sum()) if measure == "answered" else error_among_answers(table) or 0.0


def _resampled_gaps(
    pair: list[Analysis], measure: str, seed: int, progress: Progress | None
) -> Iterator[float]:
    """Both are refitted on the same resamples, so the luck of their thresholds counts too."""
    cases, generator = pair[0].cases, np.random.default_rng(seed)
    units = int(cases.members.max()) + 1
    is_slow = len(cases.scores) > _MANY_CASES or cases.groups is not None
    resamples = _FEW_RESAMPLES if is_slow else _RESAMPLES
    for done in range(resamples):
        if cases.is_counted and cases.weights is not None:
            times = generator.multinomial(cases.count, cases.weights / cases.weights.sum())
        else:
            times = np.bincount(generator.integers(units, size=units), minlength=units)
        try:
            first, second = (
                _measured(each, _resampled(each.cases, times[cases.members]), measure)
                for each in pair
            )
        except InputError:  # no wrong answer was drawn
            continue
        yield first - second
        if progress:
            progress(done / resamples)


def _resampled(cases: Cases, times: Integers) -> Cases:
    if cases.is_counted:
        return replace(cases, columns={"weight": times.astype(np.float64)}, known_curve=None)
    rows = np.arange(len(times)).repeat(times)
    columns = {role: values[rows] for role, values in cases.columns.items()}
    if cases.groups is not None:  # a group that is drawn twice is two groups
        copies = np.arange(len(rows)) - (times.cumsum() - times).repeat(times)
        columns["group"] = cases.members[rows] * int(times.max()) + copies
    scores, is_right = cases.scores[rows], cases.is_positive[rows]
    return replace(cases, is_positive=is_right, scores=scores, columns=columns, known_curve=None)
