"""The cheapest pair of thresholds under a cap on rejects.

A rule's cost is a term for its lower cut plus a term for its upper cut. So each lower cut needs
only the smallest upper term among the cuts that the cap lets it reach.
"""

from functools import lru_cache

import numpy as np

from rejectcore.core.costs import ROUNDING, CostBatch, Costs
from rejectcore.core.cuts import Grid
from rejectcore.core.types import Flags, Floats, Integers

# Shares are differences of numbers up to 1, so this much is rounding.
SHARE_ROUNDING = 1e-15
# Up to so many values, the number of NumPy calls matters more than their work or their memory.
_FEW_VALUES, _FEW_WINDOWS = 1 << 14, 16


def cheapest_within_cap(
    grid: Grid, costs: Costs, prior: float, cap: float
) -> tuple[float, float] | None:
    """Oriented thresholds, or None where no band within the cap beats rejecting nothing."""
    cuts = grid.cuts
    if not grid.is_complete:
        cuts = grid.opened(blocks_within_cap(cuts.tnr, cuts.fnr, costs, prior, cap))
    terms = _Terms(cuts.tnr, cuts.fnr, costs, prior)
    reach = terms.reach(cap)
    best_from = terms.lower + window_minima(terms.upper, np.arange(len(reach)), reach)
    good_enough = best_from.min() + terms.tolerance
    if (terms.lower + terms.upper).min() <= good_enough:
        return None

    # Of the cheapest bands: the fewest rejects, then the fewest positives.
    firsts = (best_from <= good_enough).nonzero()[0]
    lasts = _first_at_most(terms.upper, firsts, reach[firsts], good_enough - terms.lower[firsts])
    rejected = terms.share_below[lasts] - terms.share_below[firsts]
    choice = (rejected <= rejected.min() + SHARE_ROUNDING).nonzero()[0][-1]
    return cuts.threshold(firsts[choice]), cuts.threshold(lasts[choice])


def blocks_within_cap(tnr: Floats, fnr: Floats, costs: Costs, prior: float, cap: float) -> Flags:
    """Which blocks between these ascending cuts could hold a cut of the cheapest capped rule."""
    terms = _Terms(tnr, fnr, costs, prior)
    reach, cuts = terms.reach(cap), np.arange(len(tnr))
    good_enough = (
        terms.lower + window_minima(terms.upper, cuts, reach)
    ).min() + 2 * terms.tolerance
    blocks = cuts[:-1]
    last_partner = np.minimum(reach[1:], blocks[-1])
    first_partner = last_partner.searchsorted(blocks)
    best_lower, best_upper = terms.best_in_blocks()
    as_lower = best_lower + window_minima(best_upper, blocks, last_partner)
    as_upper = best_upper + window_minima(best_lower, first_partner, blocks)
    return np.asarray(np.minimum(as_lower, as_upper) <= good_enough)


class _Terms:
    """What each cut adds to the cost as the lower and as the upper threshold, up to a constant."""

    def __init__(self, tnr: Floats, fnr: Floats, costs: Costs, prior: float) -> None:
        steps, self.tolerance = _steps(CostBatch.of(costs), prior)
        self._from_negatives = steps[0, :, None] * tnr
        self._from_positives = steps[1, :, None] * fnr
        self.lower, self.upper = self._from_negatives + self._from_positives
        self.share_below = (1 - prior) * tnr + prior * fnr

    def reach(self, cap: float) -> Integers:
        """For each lower cut, the last upper cut within the cap."""
        limits = self.share_below + (cap + SHARE_ROUNDING if cap else 0)
        return self.share_below.searchsorted(limits, "right") - 1

    def best_in_blocks(self) -> Floats:
        """Lower bounds of both terms between each cut and the next."""
        negatives, positives = (
            np.minimum(part[:, :-1], part[:, 1:])
            for part in (self._from_negatives, self._from_positives)
        )
        return np.asarray(negatives + positives)


@lru_cache(maxsize=32)  # a hundred folds share a few priors
def _steps(costs: CostBatch, prior: float) -> tuple[Floats, float]:
    """What crossing the lower and the upper threshold changes, by class, and its rounding error."""
    table = costs.table[0] * [[1 - prior], [prior]]
    steps = table[:, :-1] - table[:, 1:]
    # The larger of these steps may dwarf every cost that a good rule pays.
    return steps, ROUNDING * np.abs(steps).sum(axis=1).min() + 1e-15 * np.abs(steps).sum()


def window_minima(values: Floats, firsts: Integers, lasts: Integers) -> Floats:
    """The minimum of `values[first : last + 1]` for each window, by doubling the span."""
    levels = np.frexp(lasts - firsts + 1)[1] - 1
    if len(values) <= _FEW_VALUES:
        table, starts = _span_minima(values, int(levels.max())), levels * len(values)
        from_first, to_last = table[starts + firsts], table[starts + lasts - (1 << levels) + 1]
        return np.asarray(np.minimum(from_first, to_last))
    minima = np.empty(len(firsts))
    spans = values  # the minimum of 2**level values from each position
    for level in range(int(levels.max()) + 1):
        width = 1 << level
        windows = np.flatnonzero(levels == level)
        minima[windows] = np.minimum(spans[firsts[windows]], spans[lasts[windows] - width + 1])
        spans = np.minimum(spans[:-width], spans[width:])
    return minima


def _span_minima(values: Floats, last_level: int) -> Floats:
    """Level after level, the minimum of 2**level values from each position that has so many."""
    table = np.empty((last_level + 1, len(values)))
    table[0] = spans = values
    for level in range(last_level):
        width = 1 << level
        spans = np.minimum(
            spans[:-width], spans[width:], out=table[level + 1, : len(spans) - width]
        )
    return table.ravel()


def _first_at_most(values: Floats, firsts: Integers, lasts: Integers, limits: Floats) -> Integers:
    """In each window, the first position whose value is within its limit, or else the last."""
    if len(firsts) <= _FEW_WINDOWS:
        found = lasts.copy()
        for window, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
            if len(within := (values[first:last] <= limits[window]).nonzero()[0]):
                found[window] = first + within[0]
        return found
    low, high = firsts, lasts
    offset = int(firsts.min())
    values = values[offset : int(lasts.max()) + 1]
    while (low < high).any():
        middle = (low + high) // 2
        is_within = window_minima(values, low - offset, middle - offset) <= limits
        low, high = (
            np.where(is_within, low, np.minimum(middle + 1, high)),
            np.where(is_within, middle, high),
        )
    return high
