"""Cases and their amounts, added up by band of amounts and by pool of scores.

It depends on neither the costs nor the prior, so a slider only repeats a few searches in it.
"""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.memo import cache_per_object
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.blend import Blend, fit_blend
from rejectcore.stats.placing import places_among

_CHUNK = 1 << 18  # of rows, and usually more than there are cells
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
    count, pools = (
        len(blend.pools),
        places_among(blend.pools.lowest, cases.scores, cases.curve.sign),
    )
    rungs, is_used = places_among(_LADDER, amounts), np.zeros(len(_LADDER) + 1, np.bool_)
    # An amount of 0 may have nothing at stake, so it joins the smallest of the others.
    for chunk in chunks(len(amounts)):
        is_used[rungs[chunk][amounts[chunk] > 0]] = True
    used = np.flatnonzero(is_used)
    starts = np.append(0, _LADDER[(used[:-1] + used[1:] - 1) // 2])
    band_of_rung = starts.searchsorted(np.append(0, _LADDER), "right") - 1
    size, filled = (len(starts) + 1) * count, filled_amounts(cases)
    totals = [side.weight for side in cases.curve.sides]
    sums = np.zeros((2, 2 * size))
    for start in range(0, len(amounts), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        labels = cases.is_positive[chunk]
        bands = np.where(amounts[chunk] >= 0, band_of_rung[rungs[chunk]], len(starts))
        places = labels * size + bands * count + (pools[chunk] - 1)
        weights = 1 if cases.weights is None else cases.weights[chunk]
        shares = weights / np.where(labels, totals[1], totals[0])
        sums += [np.bincount(places, each, 2 * size) for each in (shares, shares * filled[chunk])]
    by_place = sums.reshape(2, 2, size)
    cells = np.flatnonzero(by_place[0].any(axis=0))
    by_pool = by_place.reshape(2, 2, -1, count).sum(axis=2)
    return BinnedAmounts(blend, starts, cells, by_place[..., cells], by_pool)
