"""Targets in place of costs: a rule-out and a rule-in threshold that hold on new data."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from rejectcore.core import Cases, Curve, Floats, SortedClass
from rejectcore.core.cuts import Cuts
from rejectcore.core.decimals import threshold_between
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import at_prior, row_rates, rule_rates, zone_rates
from rejectcore.core.rule import NEGATIVE, POSITIVE, Rule, from_oriented
from rejectcore.core.targets import MEASURES, Measure, Targets  # saved pickles find `Targets` here
from rejectcore.stats import weighted_test
from rejectcore.stats.capacity import most_events
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.predictive import fewest_cases, passing_cuts
from rejectcore.stats.related import chance_of_so_few, relatedness

_MOST_CUTS = 2_000  # that a walk with weights tests


@dataclass(frozen=True)
class Promise:
    """What the sample can show about one target."""

    target: float
    confidence: float
    cases: int  # of the class that the target is about; for NPV and PPV, of the zone
    cases_needed: int  # to promise anything, with no error among them
    errors_allowed: int | None  # None where the target cannot be promised
    observed: float  # the share of those cases that the rule does not decide wrongly
    groups: int | None = None  # that those cases come from; `cases_needed` then counts groups
    # What makes it no promise, though the cases at hand do set a threshold for it.
    voided_by: Literal["drift", "selection"] | None = None

    @property
    def is_reached(self) -> bool:
        """Whether the cases set a threshold for it. If not, its zone is empty."""
        return self.errors_allowed is not None

    @property
    def holds(self) -> bool:
        return self.is_reached and self.voided_by is None


@dataclass(frozen=True)
class Guarantee:
    """A rule, and the promise for each target that was asked for."""

    rule: Rule
    sensitivity: Promise | None
    specificity: Promise | None
    crossed: bool  # whether the thresholds crossed, so that one meets both targets
    npv: Promise | None = None
    ppv: Promise | None = None

    @property
    def promises(self) -> dict[str, Promise]:
        """The promise for each target that was asked for, by its measure."""
        return {name: promise for name in MEASURES if (promise := getattr(self, name))}


def guaranteed_rule(
    curve: Curve,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    npv: float | None = None,
    ppv: float | None = None,
    confidence: float = 0.95,
    joint: bool = False,
) -> Guarantee:
    """Thresholds that meet their targets on new data, whatever the scores' distribution.

    A zone is empty without a target, or where its target cannot be promised.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    sensitivity, specificity : float, optional
        The least share of positives that are not ruled out, and of negatives not ruled in.
    npv, ppv : float, optional
        The least share of the cases ruled out that are negative, and of those ruled in that are
        positive. These two hold at the sample's prevalence.
    confidence : float
        That a target holds.
    joint : bool
        Whether that confidence is for all targets together.

    Returns
    -------
    Guarantee
        With `rule`, and under each target's name whether it `holds`.

    Examples
    --------
    >>> from rejectcore import GaussianScenario, roc
    >>> found = guaranteed_rule(roc(*GaussianScenario(distance=3).sample()), npv=0.95, ppv=0.9)
    >>> found.npv.holds and found.npv.observed > 0.95
    True
    """
    cases = Cases.of_curve(curve)
    asked = {"sensitivity": sensitivity, "specificity": specificity, "npv": npv, "ppv": ppv}
    return guarantee_for(cases, Targets(**asked, confidence=confidence, joint=joint))


@cache_per_object
def guarantee_for(cases: Cases, targets: Targets) -> Guarantee:
    """The guaranteed rule and its promises, for cases whose rows may come in groups."""
    curve, are_independent, stricter = cases.curve, cases.groups is None, targets
    if cases.chosen_among > 1:  # whichever model wins, its promise then holds
        stricter = replace(targets, confidence=targets.confidence_among(cases.chosen_among))
    risk = 1 - stricter.confidence_each(are_independent=are_independent)
    stated = targets.confidence_each(are_independent=are_independent)
    allowed: dict[str, int | None] = {}
    limits: dict[int, float] = {}  # how far a zone may reach, by its sensitivity or specificity
    for name, target in targets.asked.items():
        if not (measure := MEASURES[name]).is_predictive:
            allowed[name], limits[measure.zone] = _class_limit(cases, measure, target, risk)
    lower, upper = limits.get(0, -math.inf), limits.get(2, math.inf)
    if targets.is_predictive:
        lower, upper = _narrowest_band(cases, targets, limits, risk)
    crossed = lower >= upper
    if lower > upper:
        # Any threshold between them meets both targets, and the middle leaves room for either.
        lower = upper = threshold_between(upper, lower)
    rule = from_oriented(lower, upper, curve.direction)
    promises = dict.fromkeys(MEASURES) | {
        name: replace(
            _promise(cases, rule, MEASURES[name], target, risk, allowed.get(name)),
            confidence=stated,
            voided_by=voided_by(cases, MEASURES[name]),
        )
        for name, target in targets.asked.items()
    }
    return Guarantee(rule=rule, crossed=crossed, **promises)


def _promise(
    cases: Cases, rule: Rule, measure: Measure, target: float, risk: float, allowed: int | None
) -> Promise:
    curve = cases.curve
    table, count = rule_rates(rule, curve), curve.sides[measure.label].cases
    if measure.is_predictive:
        rates = row_rates(rule, curve) if is_weighted(curve) else table
        rows_in = np.rint(rates * [[curve.negatives], [curve.positives]])
        count = int(measure.whole(rows_in))
        allowed = int(rows_in[measure.label, measure.zone]) if count else None
        table = at_prior(table, curve.prior) if is_weighted(curve) else rows_in
    groups = None
    if cases.groups is not None:
        rows = cases.is_positive == measure.label
        if measure.is_predictive:
            rows = rule.decide(cases.scores) == (POSITIVE if measure.zone else NEGATIVE)
        groups = len(np.unique(cases.groups[rows]))
    needed = fewest_cases(target, risk)
    return Promise(target, 1 - risk, count, needed, allowed, measure.of(table), groups)


def voided_by(cases: Cases, measure: Measure) -> Literal["drift", "selection"] | None:
    """A change of prevalence alone leaves each class's scores, and so its own target, as it was."""
    if cases.selection is not None and cases.selection.by is None:
        return "selection"
    is_moved = cases.drift.scores or (cases.drift.prevalence and measure.is_predictive)
    return "drift" if is_moved else None


def _weighted_errors(cases: Cases, measure: Measure, target: float, risk: float) -> int:
    """The most rows of the class that may be wrong, or -1. It walks from none, until one fails."""
    side = cases.curve.sides[measure.label]
    reach = side.rows_at(np.array([target if measure.zone else 1 - target]))[0]
    most = side.cases - 1 - reach if measure.zone else reach
    errors = np.unique(np.linspace(0, most, _MOST_CUTS).astype(np.int64))
    scores = side.values[side.cases - 1 - errors if measure.zone else errors].astype(np.float64)
    cuts = np.nextafter(scores, np.inf) if measure.zone else scores
    passes = weighted_test.chances_of_so_few(cases, measure, target, cuts) <= risk
    passing = int(np.append(passes, False).argmin())
    return int(errors[passing - 1]) if passing else -1


def _class_limit(
    cases: Cases, measure: Measure, target: float, risk: float
) -> tuple[int | None, float]:
    """The errors that a sensitivity or a specificity allows, and the threshold that they set."""
    curve, is_upper = cases.curve, bool(measure.zone)
    side = curve.sides[measure.label]
    allowed = most_events(side.cases, 1 - target, risk)
    if allowed >= 0 and weighted_test.is_needed(cases, measure):
        allowed = _weighted_errors(cases, measure, target, risk)
    if allowed >= 0 and cases.groups is not None:
        allowed = min(allowed, _errors_among_groups(cases, measure, target, risk))
    if allowed < 0:
        return None, math.inf if is_upper else -math.inf
    score = _nth_lowest(side, side.cases - 1 - allowed if is_upper else allowed)
    rows = [each.position([score], "right" if is_upper else "left") for each in curve.sides]
    return allowed, Cuts(*curve.sides, *rows).threshold(0)


def _errors_among_groups(cases: Cases, measure: Measure, target: float, risk: float) -> int:
    """The most cases that may be wrong, or -1 if the groups are too few for any promise."""
    curve, rows = cases.curve, cases.is_positive == measure.label
    scores = cases.scores * (-curve.sign if measure.zone else curve.sign)  # errors come first
    marks, sizes = np.unique(scores[rows]), cases.by_member(rows)

    def errors(mark: int) -> Floats:
        return cases.by_member(rows & (scores < marks[mark]))

    def fails(mark: int) -> bool:
        return (
            chance_of_so_few(errors(mark), sizes, 1 - target, relatedness(cases, measure.label))
            > risk
        )

    if not (passing := bisect_left(range(len(marks)), True, key=fails)):
        return -1
    if not cases.is_counted:
        return int(np.count_nonzero(rows & (scores < marks[passing - 1])))
    return round(float(errors(passing - 1).sum()))


def _nth_lowest(side: SortedClass, rank: int) -> float:
    if side.counted and side.weights is not None:
        rank = int(side.weights.cumsum().searchsorted(rank, "right"))
    return float(side.values[rank])


def _narrowest_band(
    cases: Cases, targets: Targets, limits: dict[int, float], risk: float
) -> tuple[float, float]:
    """Of the cuts that meet every target of their zone, the pair that leaves least to review."""

    def within_limit(zone: int, cuts: list[float]) -> list[float]:
        if zone not in limits:
            return cuts
        return [cut for cut in cuts if (cut >= limits[zone] if zone else cut <= limits[zone])]

    passing = {}
    for name, target in targets.asked.items():
        if (measure := MEASURES[name]).is_predictive:
            cuts = passing_cuts(cases, measure, target, risk)
            passing[measure.zone] = cuts.thresholds(np.arange(len(cuts))).tolist()
    # A sensitivity or a specificity still holds where its zone gives way to the other.
    usable = {zone: [limit, *passing.get(2 - zone, [])] for zone, limit in limits.items()} | passing
    lowers, uppers = (within_limit(zone, usable.get(zone, [])) for zone in (0, 2))
    pairs = np.array([*product([-math.inf, *lowers], [math.inf, *uppers])])
    pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    counts = np.array([cases.curve.negatives, cases.curve.positives])
    zones = np.rint(counts @ zone_rates(cases.curve, pairs[:, 0], pairs[:, 1]))
    if is_weighted(cases.curve):
        prior = cases.curve.prior
        zones = at_prior(zone_rates(cases.curve, pairs[:, 0], pairs[:, 1]), prior).sum(axis=1)
    filled = np.count_nonzero(zones[:, [0, 2]], axis=1)
    best = np.lexsort((np.abs(zones[:, 0] - zones[:, 2]), zones[:, 1], -filled))[0]
    return float(pairs[best, 0]), float(pairs[best, 1])
