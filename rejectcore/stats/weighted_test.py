"""The test behind a promise, for cases that differ in weight or that have blind rows among them.

With equal weights it is the exact binomial test. Otherwise its level is measured, and not proved.
"""

import numpy as np
from scipy.special import betainc

from rejectcore.core import Cases, Floats
from rejectcore.core.curve import sign_of
from rejectcore.core.memo import cache_per_object
from rejectcore.core.sorted_class import SortedClass
from rejectcore.core.targets import Measure


def is_needed(cases: Cases, measure: Measure) -> bool:
    """False for a plain random sample of the cases that the measure is about."""
    if cases.selection is not None:
        return cases.selection.by is not None
    curve = cases.curve
    sides = curve.sides if measure.is_predictive else [curve.sides[measure.label]]
    weights = [side.weights for side in sides if side.weights is not None and not side.counted]
    return bool(weights and max(map(np.max, weights)) > (1 + 1e-9) * min(map(np.min, weights)))


def chances_of_so_few(cases: Cases, measure: Measure, target: float, cuts: Floats) -> Floats:
    """For each oriented threshold, a p-value against "the measure falls short of the target".

    The errors and the right cases are each taken as a Poisson count times a weight, with the mean
    and variance that their weights give. The errors get one more, of the zone's largest weight,
    and every blind row in the zone counts among them. The user's own weights need not go with the
    score, so that error is then as heavy as any case of its class.
    """
    wrong, right = (cases.curve.sides[label] for label in (measure.label, 1 - measure.label))
    errors, error_squares, largest = _in_zone(wrong, cuts, measure.zone)
    rights, right_squares, also_largest = _in_zone(right, cuts, measure.zone)
    total, squares, largest_anywhere = _in_zone(wrong, np.array([np.inf]), 0)
    if not measure.is_predictive:
        rights, right_squares = total - errors, squares - error_squares
    largest = np.maximum(largest, also_largest)
    if cases.selection is None or "weight" in cases.column_names:
        largest = np.maximum(largest, largest_anywhere)
    if (blind := cases.blind) is not None:
        rows, row_squares, heaviest = _in_zone(_sorted(blind), cuts, measure.zone)
        errors, error_squares = errors + rows, error_squares + row_squares
        largest = np.maximum(largest, heaviest)
    errors, error_squares = errors + largest, error_squares + largest**2
    with np.errstate(all="ignore"):
        of_error, of_right = error_squares / errors, right_squares / rights
        level = (1 - target) * of_right / ((1 - target) * of_right + target * of_error)
        chances = betainc(rights / of_right, errors / of_error, 1 - level)
    return np.where(errors > 0, np.nan_to_num(chances, nan=1.0), 0.0)


def _in_zone(side: SortedClass, cuts: Floats, zone: int) -> tuple[Floats, Floats, Floats]:
    """The sum, the sum of squares and the largest of the weights beyond each cut."""
    rows = side.position_of_threshold(cuts)
    sums, squares, largest = _running(side, zone)[:, len(side) - rows if zone else rows]
    return sums, squares, largest


@cache_per_object
def _running(side: SortedClass, zone: int) -> Floats:
    weights = np.ones(len(side)) if side.weights is None else side.weights
    weights = np.append(0, weights[::-1] if zone else weights)
    return np.array([weights.cumsum(), (weights**2).cumsum(), np.maximum.accumulate(weights)])


@cache_per_object
def _sorted(rows: Cases) -> SortedClass:
    return SortedClass.of_owned(rows.scores * sign_of(rows.direction), rows.weights)
