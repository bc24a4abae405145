"""Cases and their amounts, added up by band of amounts and by pool of scores.

It depends on neither the costs nor the prior, so a slider only repeats a few searches in it.
"""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.blend import Blend, fit_blend

_LADDER = np.array([float(f"{r}e{power}") for power in range(-6, 18) for r in (1, 1.5, 2, 3, 5, 7)])


@dataclass(frozen=True, eq=False)
class BinnedAmounts:
    """Sums have the shape (2, 2, …): cases, then amounts, of either class, over its weight."""

    blend: Blend
    starts: Floats  # of the bands, none of which is empty. Cases without an amount come after them
    cells: Integers  # ascending: band × pools + pool, of each cell that has cases
    by_cell: Floats
    by_pool: Floats

    def places(self, bands: Integers, pools: Integers | int) -> Integers:
        """How many cells come before a pool of a band."""
        return self.cells.searchsorted(bands * len(self.blend.pools) + pools)


def filled_amounts(cases: Cases) -> Floats:
    """What each case is costed at: one without an amount, at the mean of the others."""
    amounts = cases.columns["amount"]
    is_known = amounts >= 0
    if is_known.all():
        return amounts
    weights = is_known if cases.weights is None else is_known * cases.weights
    known = np.where(is_known, amounts, 0)
    return np.where(is_known, amounts, known @ weights / (weights.sum() or 1))


@cache_per_object
def binned_amounts(cases: Cases) -> BinnedAmounts:
    blend, amounts = fit_blend(cases.curve, cases.scale), cases.columns["amount"]
    count, is_known = len(blend.pools), amounts >= 0
    pools = blend.pools.lowest.searchsorted(cases.scores * cases.curve.sign, "right") - 1
    rungs = _LADDER.searchsorted(amounts, "right")
    # An amount of 0 may have nothing at stake, so it joins the smallest of the others.
    used = np.flatnonzero(np.bincount(rungs[amounts > 0], minlength=1))
    starts = np.append(0, _LADDER[(used[:-1] + used[1:] - 1) // 2])
    bands = np.where(is_known, starts.searchsorted(amounts, "right") - 1, len(starts))
    cells, cell_of_row = np.unique(bands * count + pools, return_inverse=True)

    weights = np.ones(len(amounts)) if cases.weights is None else cases.weights
    sides = [weights * (cases.is_positive == label) for label in (False, True)]
    shares = np.array([side / side.sum() for side in sides])
    rows = np.concatenate([shares, shares * filled_amounts(cases)])

    def summed(places: Integers, size: int) -> Floats:
        return np.array([np.bincount(places, each, size) for each in rows], float).reshape(
            2, 2, size
        )

    return BinnedAmounts(
        blend, starts, cells, summed(cell_of_row, len(cells)), summed(pools, count)
    )
