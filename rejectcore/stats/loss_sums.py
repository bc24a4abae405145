"""Sums over the cases that some rules treat alike, from which their costs and variances follow.

Within such a *cell*, a loss is a fixed part plus a rate times the amount. So a very long file is
read once for a rule, and no loss is kept for each case.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.memo import cache_per_object
from rejectcore.core.unsorted_class import chunks


@dataclass(frozen=True, eq=False)
class Cells:
    labels: Integers
    fallback: Floats  # as in `Cases.fallback_errors`
    zones: Integers  # with shape (rules, cells)
    weights: Floats  # summed, and the same times the amount: shape (2, cells)
    squares: Floats  # of the cases' weights, times the amount's powers 0 to 2: shape (3, cells)
    unit: float  # of the weights, which keeps their squares within range

    def losses(self, tables: Floats, rule: int) -> Floats:
        """The fixed part and the rate, with shape (2, cells). `tables` is from `tables_of`."""
        labels, zones = self.labels, self.zones[rule]
        stakes = tables[:, labels, 2 - 2 * labels] - tables[:, labels, 2 * labels]
        return np.asarray(tables[:, labels, zones] + (zones == 1) * self.fallback * stakes)

    def by_outcome(self, values: Floats) -> Floats:
        """The 2×3 sums under the first rule."""
        return np.bincount(3 * self.labels + self.zones[0], values, 6).reshape(2, 3).astype(float)

    def factors(self, prior: float | None) -> Floats:
        """What turns a cell's weight into its share of all cases."""
        classes = np.bincount(self.labels, self.weights[0], 2)
        if prior is None:
            return np.full(len(self.labels), 1 / classes.sum())
        return np.asarray((np.array([1 - prior, prior]) / classes)[self.labels])

    def moments(self, losses: Floats, prior: float | None) -> tuple[float, float]:
        """The mean loss, and its variance where the cases are independent."""
        factors = self.factors(prior)
        parts = factors * (losses * self.weights).sum(axis=0)
        centres = parts.sum()
        if prior is not None:  # the share of positives is then no estimate
            centres = (np.bincount(self.labels, parts, 2) / [1 - prior, prior])[self.labels]
        gaps, rates = factors * (losses[0] - centres), factors * losses[1]
        spread = (np.array([gaps**2, 2 * gaps * rates, rates**2]) * self.squares).sum()
        return float(parts.sum()), max(float(spread), 0.0)


def cells_of(cases: Cases, amounts: Floats | None, zones: Sequence[NDArray[np.int8]]) -> Cells:
    """`zones` has each rule's zone for every case."""
    errors, kinds = _kinds(cases)
    shape = (len(errors), 2, *[3] * len(zones))
    size, unit = int(np.prod(shape)), 1.0 if cases.weights is None else float(cases.weights.max())
    weights, squares = np.zeros((2, size)), np.zeros((3, size))
    for chunk in chunks(len(kinds)):
        narrow = kinds[chunk].astype(np.min_scalar_type(-size))
        for each in zones:
            narrow = 3 * narrow + each[chunk]
        cells = narrow.astype(np.intp)
        own = None if cases.weights is None else cases.weights[chunk] / unit
        sizes = None if amounts is None else amounts[chunk]
        sums = _power_sums(cells, own, sizes, size)
        weights += sums[:2]
        if own is not None and not cases.is_counted:
            squares += _power_sums(cells, own**2, sizes, size)
        else:
            squares += sums / unit
    used = np.flatnonzero(weights[0])
    error, labels, *by_rule = np.unravel_index(used, shape)
    return Cells(labels, errors[error], np.array(by_rule), weights[:, used], squares[:, used], unit)


def _power_sums(
    cells: Integers, weights: Floats | None, amounts: Floats | None, size: int
) -> Floats:
    sums = np.zeros((3, size))
    sums[0] = np.bincount(cells, weights, size)
    if amounts is not None:
        weighted = amounts if weights is None else weights * amounts
        sums[1:] = np.bincount(cells, weighted, size), np.bincount(cells, weighted * amounts, size)
    return sums


@cache_per_object
def _kinds(cases: Cases) -> tuple[Floats, NDArray[np.integer]]:
    """The few values of the fallback's errors, and twice each case's place there plus its label.

    A fallback that no answer stands for is taken to err.
    """
    labels = cases.is_positive.view(np.int8)
    if cases.fallback_errors is None:
        return np.zeros(1), labels
    errs = np.flatnonzero(cases.fallback_errors)
    values, places = np.unique(
        np.nan_to_num(cases.fallback_errors[errs], nan=1.0), return_inverse=True
    )
    kinds = labels.astype(np.min_scalar_type(-2 * len(values) - 2))
    kinds[errs] += (2 * places + 2).astype(kinds.dtype)
    return np.append(0.0, values), kinds
