"""The best single pair: the same two thresholds at any amount, with each case at its own costs."""

import numpy as np

from rejectcore.core import Cases, Floats, Integers, Rule
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.cap import SHARE_ROUNDING
from rejectcore.core.costs import ROUNDING
from rejectcore.core.rule import from_oriented
from rejectcore.stats.binned_amounts import binned_amounts
from rejectcore.stats.blended_rule import cut_among


def best_pair(cases: Cases, costs: AmountCosts, prior: float, cap: float | None) -> Rule:
    """The cheapest on these cases, of the cuts between their pools of scores."""
    binned = binned_amounts(cases)
    sums = binned.by_pool * np.array([[1 - prior], [prior]])
    steps = (costs.tables[..., :-1] - costs.tables[..., 1:]).reshape(4, 2).T @ sums.reshape(4, -1)
    first, last = cheapest_band(steps, sums[0].sum(axis=0), cap)
    lower, upper = (cut_among(binned.blend.pools, at, at) for at in (first, last))
    return from_oriented(lower, upper, cases.direction)


def cheapest_band(
    steps: Floats, sizes: Floats, cap: float | None, *, starts_lowest: bool = False
) -> tuple[int, int]:
    """The first pool of the review zone and of the positive zone, with at most `cap` in review.

    `steps` has what a pool costs more as negative than in review, and in review than as positive.
    """
    as_lower, as_upper = np.column_stack([np.zeros(2), steps.cumsum(axis=1)])
    below = np.append(0, sizes.cumsum())
    reach = np.arange(len(below))
    if cap != 0:
        room = np.inf if cap is None else cap + SHARE_ROUNDING / 2
        reach = below.searchsorted(below + room, "right") - 1
    ends = _least_up_to(as_upper, reach)
    totals = as_lower + as_upper[ends]
    is_least = totals <= totals.min() + ROUNDING * np.abs(steps).sum()
    # Of equals, the one with the fewest reviews.
    first = 0 if starts_lowest else int(np.where(is_least, below[ends] - below, np.inf).argmin())
    return first, int(ends[first])


def _least_up_to(values: Floats, reach: Integers) -> Integers:
    """For each place, where the first least value lies from there up to its `reach`.

    Two spans whose length is a power of two cover any range.
    """

    def lesser(first: Integers, second: Integers) -> Integers:
        return np.where(values[second] < values[first], second, first)

    spans = np.arange(len(values))
    lengths, places, size = reach - spans + 1, spans.copy(), 1
    while size <= lengths.max():
        rows = np.flatnonzero((size <= lengths) & (lengths < 2 * size))
        places[rows] = lesser(spans[rows], spans[reach[rows] - size + 1])
        spans, size = lesser(spans[:-size], spans[size:]), 2 * size
    return places
