"""The table by amount: Chow's thresholds for each band, read off the one blended curve.

A cap is one surcharge on a review that all bands share.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from scipy.special import expit

from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.cap import SHARE_ROUNDING
from rejectcore.core.rule import from_oriented
from rejectcore.stats.binned_amounts import BinnedAmounts, binned_amounts
from rejectcore.stats.blended_rule import blended_thresholds, log_odds, threshold_at

MOST_BANDS = 12  # a person can still read it, and a spreadsheet can still nest it
_NEARLY_ALIKE = 0.003  # merging bands may add this share to the cost that the blend expects
_LEAST_AMOUNT = 1e-12  # at 0, errors might cost nothing, and no threshold would follow
_SURCHARGES = np.append(0, np.geomspace(1e-15, 1, 40))


def amount_table(
    cases: Cases,
    costs: AmountCosts,
    prior: float,
    cap: float | None,
    *,
    shortened: bool = True,
    is_flat: bool = False,
) -> AmountRule:
    """Thresholds by amount that review at most `cap`, unless more than that have no amount.

    A fold's thresholds are never shown, and need not be `shortened`. A flat table has one band.
    """
    search = _Search(binned_amounts(cases), costs, prior, cap)
    firsts = search.bands[:1] if is_flat else search.merged()
    means = search.mean_amounts(firsts)
    sizes = np.diff(firsts, append=len(search.bands))
    surcharge = search.surcharge(means.repeat(sizes))
    if shortened:
        cuts = search.short_thresholds(means, sizes, surcharge)
    else:
        cuts = blended_thresholds(cases.curve, costs.at(means, surcharge), prior, cases.scale)
    rules = (from_oriented(lower, max(lower, upper), cases.direction) for lower, upper in cuts.T)
    bands = zip(search.binned.starts[firsts].tolist(), rules, strict=True)
    starts, distinct = zip(*(next(run) for _, run in groupby(bands, lambda b: b[1])), strict=True)
    return AmountRule(starts, distinct)


@dataclass(frozen=True, eq=False)
class _Search:
    binned: BinnedAmounts
    costs: AmountCosts
    prior: float
    cap: float | None

    @cached_property
    def bands(self) -> Integers:
        return np.arange(len(self.binned.starts))

    @cached_property
    def _sums(self) -> Floats:
        """By cell, its share of all cases and its amounts, at the prior."""
        sums: Floats = np.array([1 - self.prior, self.prior]) @ self.binned.by_cell
        return sums

    @cached_property
    def _running(self) -> Floats:
        return np.append(0, self._sums[0].cumsum())

    @cached_property
    def _room(self) -> float:
        """What the cases without an amount leave of the cap. Below 0, no band has a review."""
        if self.cap is None:
            return math.inf
        known = self._running[self.binned.places(self.bands[-1] + 1, 0)]
        room = float(self.cap - (self._running[-1] - known))
        return room + SHARE_ROUNDING / 2 if room > 0 else -1.0

    @cached_property
    def _shift(self) -> float:
        return math.log((1 - self.prior) / self.prior)

    def mean_amounts(self, firsts: Integers) -> Floats:
        """The mean amount in each run of bands, given where the runs start."""
        places = self.binned.places(np.append(firsts, len(self.bands)), 0)
        padded = np.column_stack([self._sums, np.zeros(2)])
        cases, amounts = np.add.reduceat(padded, places, axis=1)[:, :-1]
        return np.asarray(np.maximum(amounts / np.maximum(cases, 1e-300), _LEAST_AMOUNT))

    def _first_pools(self, means: Floats, surcharge: Floats | float) -> Integers:
        """The first pool of the review zone, and that of the positive zone."""
        levels = log_odds(self.costs.at(means, surcharge)) + self._shift
        return self.binned.blend.log_ratios.searchsorted(levels)

    def _reviewed(self, pools: Integers) -> Floats:
        starts, ends = self._running[self.binned.places(self.bands, pools)]
        return np.asarray(np.maximum(ends - starts, 0).sum(axis=-1))

    def _prohibitive(self, means: Floats) -> float:
        """A surcharge at which no review pays."""
        return 4 * float(np.abs(self.costs.at(means).table).max())

    def surcharge(self, means: Floats) -> float:
        """The least that keeps the reviews within the cap, with each band costed at its mean."""
        if self.cap is None:
            return 0.0
        tried = self._prohibitive(means) * _SURCHARGES
        if self._room < 0:
            return float(tried[-1])
        for _ in range(3):
            pools = self._first_pools(np.tile(means, len(tried)), tried.repeat(len(means)))
            fits = self._reviewed(pools.reshape(2, len(tried), -1)) <= self._room
            if (first := int(fits.argmax())) == 0:
                return float(tried[0])
            tried = np.linspace(tried[first - 1], tried[first], 32)
        return float(tried[-1])

    def short_thresholds(self, means: Floats, sizes: Integers, surcharge: float) -> Floats:
        """Short decimals may take in a few more cases, so the surcharge rises until they fit."""
        blend, top = self.binned.blend, self._prohibitive(means)
        step = max(1e-3 * (abs(self.costs.reject) + surcharge), 1e-15 * top)
        while True:
            levels = log_odds(self.costs.at(means, surcharge)) + self._shift
            cuts = np.array(
                [[threshold_at(blend, each) for each in row] for row in levels.tolist()]
            )
            lower, upper = cuts.repeat(sizes, axis=1)
            # A pool that a threshold divides counts as reviewed.
            starts = blend.pools.highest.searchsorted(lower)
            ends = np.where(
                upper < math.inf, blend.pools.lowest.searchsorted(upper), len(blend.pools)
            )
            pools = np.array([starts, np.where(lower < upper, ends, starts)])
            if surcharge >= top or self._reviewed(pools) <= self._room:
                return cuts
            surcharge, step = surcharge + step, 1.5 * step

    def merged(self) -> Integers:
        """The first band of each run, for the fewest runs that cost next to nothing more."""
        swapped = self._swapped()
        # In whole units, so that rounding, which differs between processors, breaks no tie.
        swapped = np.round(swapped / (swapped.max() or 1) * 2**36)
        running = np.vstack([np.zeros(len(self.bands)), swapped.cumsum(axis=0)])
        # From one edge to a later one: the cost of a run under the best of the bands' thresholds.
        runs = (running[None] - running[:, None]).min(axis=2)
        runs[np.tril_indices(len(runs))] = np.inf
        enough = (1 + _NEARLY_ALIKE) * np.trace(runs, 1)
        least, choices = runs[0], [np.zeros(len(runs), np.int64)]
        while least[-1] > enough and len(choices) < min(MOST_BANDS, len(self.bands)):
            totals = least[:, None] + runs
            least = totals.min(axis=0)
            choices.append(totals.argmin(axis=0))
        firsts = [len(self.bands)]
        for choice in reversed(choices):
            firsts.append(choice[firsts[-1]])
        return np.array(firsts[:0:-1])

    def _swapped(self) -> Floats:
        """What the blend expects each band to cost under each band's thresholds.

        Costs count from the cheapest outcome of a class, so that none is below 0.
        """
        binned, means = self.binned, self.mean_amounts(self.bands)
        surcharge, count = self.surcharge(means), len(binned.blend.pools)
        chances = expit(binned.blend.log_ratios - self._shift)[binned.cells % count]
        tables = self.costs.tables.copy()
        tables[0, :, 1] += surcharge
        tables -= tables.min(axis=2, keepdims=True)
        expected = self._sums[:, None] * np.array([1 - chances, chances])
        losses = tables.reshape(4, 3).T @ expected.reshape(4, -1)
        running = np.column_stack([np.zeros(3), losses.cumsum(axis=1)])
        edges = np.pad(self._first_pools(means, surcharge), ((1, 1), (0, 0)))
        edges[-1] = count
        places = binned.places(self.bands[:, None], edges[:, None])
        zones = np.arange(3)[:, None, None]
        return np.asarray((running[zones, places[1:]] - running[zones, places[:-1]]).sum(axis=0))
