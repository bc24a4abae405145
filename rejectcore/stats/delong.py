"""The uncertainty of an AUC, and of the difference of two (DeLong et al. 1988).

A case's *placement* is the share of the other class that it is ranked correctly against, with
ties as halves. The AUC is the mean placement of either class, and its variance follows from theirs.
"""

import math
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from rejectcore.core import Cases, Direction, Floats, InputError, Integers, Scores, inputs
from rejectcore.core.curve import Curve, prior_of, sign_of, twice_mass_beaten
from rejectcore.core.memo import cache_per_object
from rejectcore.core.ordering import sorted_with_order
from rejectcore.core.sorted_class import SortedClass, take_rows
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.interval import Interval

_CHUNK = 1 << 20
_METHOD = "DeLong"
_LOW_AUC = 0.45


@dataclass(frozen=True)
class AucTest:
    """A paired test of two AUCs. `difference` is the first minus the second."""

    first: float
    second: float
    difference: Interval
    z: float
    p_value: float  # two-sided


def auc_interval(curve: Curve, *, level: float = 0.95) -> Interval:
    """DeLong's interval for the AUC, cut off at 0 and 1. It has no width at a perfect ranking.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    level : float
        Of the interval.

    Returns
    -------
    Interval
        With `estimate`, `low` and `high`.

    Examples
    --------
    >>> from rejectcore import roc
    >>> round(auc_interval(roc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])).low, 3)
    0.581
    """
    prior_of(curve, None)
    _require_two([curve.negatives, curve.positives], "cases")
    variance = _variance_of_mean(curve.sides.positives, curve.sides.negatives, curve.auc)
    variance += _variance_of_mean(*curve.sides, 1 - curve.auc)
    return _interval(curve.auc, variance, level, least=0.0)


@cache_per_object
def runs_backwards(curve: Curve) -> bool:
    """Whether the scores clearly point to the other class."""
    has_interval = min(curve.negatives, curve.positives) > 1
    return curve.auc < _LOW_AUC and has_interval and auc_interval(curve).high < 0.5


def compare_auc(
    y_true: ArrayLike,
    first_score: ArrayLike,
    second_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    level: float = 0.95,
) -> AucTest:
    """DeLong's paired test of two models that scored the same cases.

    Parameters
    ----------
    y_true : array-like
        The true classes.
    first_score, second_score : array-like
        Each model's scores.
    pos_label : optional
        The positive class; all others are negative. 0/1, ±1 and booleans need none.
    sample_weight : array-like, optional
        How much each case counts. Rows of weight 0 are left out.
    direction : {"higher", "lower"}, or a pair of them
        Which scores point to the positive class: one for both models, or one for each.
    level : float
        Of the interval.

    Returns
    -------
    AucTest
        With `z`, `p_value` and the interval `difference`, of the first less the second.

    Examples
    --------
    >>> labels = [0, 0, 0, 1, 1, 1]
    >>> round(compare_auc(labels, [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]).p_value, 3)
    0.221
    """
    is_positive = inputs.positive_flags(y_true, pos_label)
    columns = []
    for given, name in ((first_score, "first scores"), (second_score, "second scores")):
        columns.append(inputs.numbers(given, name))
        inputs.same_length(len(is_positive), columns[-1], name)
        inputs.require_scores(columns[-1])
    is_pair = isinstance(direction, tuple | list) and len(direction) == 2
    first, second = cast("list[Direction]", direction if is_pair else [direction] * 2)
    cases = Cases(is_positive, columns[0], {}, {"second": columns[1]}, first)
    cases = replace(cases, rival_directions={"second": second})
    if sample_weight is not None:
        weights = inputs.weights(sample_weight, len(is_positive))
        cases = replace(cases, columns={"weight": weights}).take(weights > 0)
    return Placements(cases).test(0, 1, level)


class Placements:
    """Several models' AUCs on the same cases. Groups count as one sample each."""

    def __init__(self, cases: Cases) -> None:
        classes = (~cases.is_positive, cases.is_positive)
        _require_two([int(np.count_nonzero(rows)) for rows in classes], "cases")
        self._members = None
        if cases.groups is not None:
            self._members = [cases.members[rows] for rows in classes]
            _require_two([len(np.unique(each)) for each in self._members], "groups with a case")
        weights = [None if cases.weights is None else cases.weights[rows] for rows in classes]
        self._shares = [None if each is None else each / each.sum() for each in weights]
        self._placements = [
            _placements([take_rows(scores, rows) for rows in classes], weights, direction)
            for scores, direction in zip(cases.all_scores, cases.all_directions, strict=True)
        ]

    def auc(self, model: int, level: float = 0.95) -> Interval:
        return _interval(*self._mean_and_variance(self._placements[model]), level, least=0.0)

    def test(self, first: int, second: int, level: float = 0.95) -> AucTest:
        pairs = zip(self._placements[first], self._placements[second], strict=True)
        difference, variance = self._mean_and_variance([one - other for one, other in pairs])
        if variance > 0:
            z = difference / math.sqrt(variance)
        else:  # the same ranking twice, or two rankings without any spread
            z = math.copysign(math.inf, difference) if difference else 0.0
        one, other = (self._mean(self._placements[model]) for model in (first, second))
        interval = _interval(difference, variance, level, least=-1.0)
        return AucTest(one, other, interval, z, float(2 * ndtr(-abs(z))))

    def _mean(self, placements: list[Floats]) -> float:
        return float(np.average(placements[1], weights=self._shares[1]))

    def _mean_and_variance(self, placements: list[Floats]) -> tuple[float, float]:
        mean = self._mean(placements)
        influences = []
        for label, (values, shares) in enumerate(zip(placements, self._shares, strict=True)):
            influence = (values - mean) * (1 / len(values) if shares is None else shares)
            units = len(values)
            if self._members is not None:
                units = len(np.unique(self._members[label]))
            influences.append(influence * math.sqrt(units / (units - 1)))
        if self._members is not None:
            by_group = np.bincount(np.concatenate(self._members), np.concatenate(influences))
            return mean, float(np.square(by_group).sum())
        return mean, float(sum(np.einsum("i,i", each, each) for each in influences))


def _placements(
    scores: list[Scores], weights: list[Floats | None], direction: Direction
) -> list[Floats]:
    """The negatives' and the positives' placements, in the order of their rows."""
    orders, sides = [], []
    for values, weight in zip(scores, weights, strict=True):
        oriented = values if sign_of(direction) > 0 else -values
        order, ascending = sorted_with_order(oriented)
        orders.append(order)
        sides.append(SortedClass.of_sorted(ascending, None if weight is None else weight[order]))
    placements = []
    for label, order in enumerate(orders):
        side, other = sides[label], sides[1 - label]
        beaten = _twice_beaten(side, other)
        shares = np.empty(len(side))
        shares[order] = (beaten if label else 2 * other.mass - beaten) / (2 * other.mass)
        placements.append(shares)
    return placements


def _twice_beaten(side: SortedClass, other: SortedClass) -> Integers:
    """`twice_mass_beaten` for a whole class, by searching for the smaller class in the larger."""
    if len(side) <= len(other):
        return twice_mass_beaten(side.values, other)
    total = np.zeros(len(side), np.int64)
    masses = other.mass_below(np.arange(len(other) + 1))
    for edge in ("left", "right"):
        runs = np.diff(side.position(other.values, edge), prepend=0, append=len(side))
        total += masses.repeat(runs)
    return total


def _variance_of_mean(side: SortedClass, other: SortedClass, mean: float) -> float:
    total = 0.0
    for start in range(0, len(side), _CHUNK):
        beaten = twice_mass_beaten(side.values[start : start + _CHUNK], other)
        squares = np.square(beaten / (2 * other.mass) - mean)
        shares = np.diff(side.mass_below(np.arange(start, start + len(beaten) + 1))) / side.mass
        total += float((squares * shares * (1 / side.cases if side.counted else shares)).sum())
    return total * side.cases / (side.cases - 1)


def _require_two(sizes: list[int], noun: str) -> None:
    negatives, positives = sizes
    if min(negatives, positives) == 0:
        raise InputError("There is only one class with a weight above 0", "add cases of both")
    if min(negatives, positives) == 1:
        raise TooFewCases(
            f"The AUC has no interval without 2 {noun} of each class, and there is 1 "
            f"{'positive' if positives == 1 else 'negative'}",
            "add more",
        )


def _interval(estimate: float, variance: float, level: float, *, least: float) -> Interval:
    level = inputs.share(level, "The level")
    margin = float(ndtri((1 + level) / 2)) * math.sqrt(variance)
    low, high = max(estimate - margin, least), min(estimate + margin, 1.0)
    return Interval(estimate, low, high, level, _METHOD)
