"""Finds where lines touch the hulls of many bootstrap resamples, without drawing them whole.

Given how many draws fell in a block of sorted cases, the number in its lower half is binomial. So
a resample can be revealed from coarse to fine, and only in blocks that could still hold the
optimum. What is revealed has exactly the distribution of plain resampling.
"""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Curve, Floats, Integers
from rejectcore.core.decimals import threshold_between

# Tilting a line by this much settles a tie between two vertices the way the ROC rule does.
_TILT = 1e-9


@dataclass(frozen=True, eq=False)
class Touches:
    """Where one line touches each resample."""

    thresholds: Floats  # oriented
    shares_below: Floats  # (class, resample)


class LazyResampler:
    """Resamples plain or counted cases. Cut `i` lies just below the i-th distinct score."""

    def __init__(self, curve: Curve) -> None:
        sides = curve.sides
        merged = np.concatenate([side.values for side in sides])
        merged.sort()
        self._scores = merged.compress(np.append(True, merged[1:] != merged[:-1]))
        self._totals = np.array([side.cases for side in sides])
        self._below = [
            np.append(side.mass_below(side.position(self._scores)), side.mass) for side in sides
        ]
        self._thresholds: dict[tuple[int, int], float] = {}

    def touch(
        self, m1: float, m2: float, resamples: int, generator: np.random.Generator
    ) -> tuple[Touches, Touches]:
        """The highest vertex on a line of slope m1, and the lowest on one of slope m2."""
        negatives, positives = self._totals.tolist()
        # In counts, no edge is flatter or steeper than these limits, save the level and upright.
        rates = np.array([m1 * (1 + _TILT), m2 * (1 - _TILT)]) * (positives / negatives)
        rates = np.clip(rates, 0.5 / negatives, 2.0 * positives)
        seen = self._search(rates, resamples, generator)
        first, second = (self._touches(each, resamples) for each in seen)
        return first, second

    def _search(
        self, rates: Floats, resamples: int, generator: np.random.Generator
    ) -> list[Integers]:
        """For each line, the cuts that minimise positives below − rate × negatives below.

        A point is four rows: resample, cut, and the negatives and positives drawn below the cut.
        """
        starts = np.zeros((4, resamples), np.int64)
        starts[0] = np.arange(resamples)
        ends = starts + np.array([[0, len(self._scores), *self._totals]]).T
        best = np.full((len(rates), resamples), np.inf)
        leaders: list[list[Integers]] = [[] for _ in rates]

        def visit(points: Integers) -> None:
            for line, rate in enumerate(rates):
                values = points[3] - rate * points[2]
                leading = np.flatnonzero(values <= best[line].take(points[0]))
                np.minimum.at(best[line], points[0].take(leading), values.take(leading))
                leaders[line].append(points.take(leading, axis=1))

        def promising(lows: Integers, highs: Integers) -> Integers:
            hopeful = np.zeros(lows.shape[1], np.bool_)
            for line, rate in enumerate(rates):
                # At best, all of a block's negatives come before its positives.
                hopeful |= lows[3] - rate * highs[2] <= best[line].take(lows[0])
            return np.flatnonzero(hopeful & (highs[1] - lows[1] > 1))

        visit(starts)
        visit(ends)
        blocks = promising(starts, ends)
        starts, ends = starts[:, blocks], ends[:, blocks]
        while starts.size:
            middles = self._reveal_middles(starts, ends, generator)
            visit(middles)
            lower, upper = promising(starts, middles), promising(middles, ends)
            starts = np.concatenate([starts.take(lower, 1), middles.take(upper, 1)], axis=1)
            ends = np.concatenate([middles.take(lower, 1), ends.take(upper, 1)], axis=1)

        optima = []
        for line, rate in enumerate(rates):
            points = np.concatenate(leaders[line], axis=1)
            optima.append(points[:, points[3] - rate * points[2] == best[line].take(points[0])])
        return optima

    def _reveal_middles(
        self, starts: Integers, ends: Integers, generator: np.random.Generator
    ) -> Integers:
        middles = starts.copy()
        middles[1] = (starts[1] + ends[1]) >> 1
        for row, below in enumerate(self._below, 2):
            before = below.take(starts[1])
            share = (below.take(middles[1]) - before) / np.maximum(below.take(ends[1]) - before, 1)
            middles[row] += generator.binomial(ends[row] - starts[row], share)
        return middles

    def _touches(self, points: Integers, resamples: int) -> Touches:
        """The best cuts of a resample enclose only scores that it did not draw: one gap."""
        points = points[:, np.lexsort((points[1], points[0]))]
        edges = points[0].searchsorted(np.arange(resamples + 1))
        firsts, lasts = points[:, edges[:-1]], points[:, edges[1:] - 1]
        gaps = zip(firsts[1].tolist(), lasts[1].tolist(), strict=True)
        thresholds = np.array([self._threshold(gap) for gap in gaps])
        return Touches(thresholds, firsts[2:] / self._totals[:, None])

    def _threshold(self, gap: tuple[int, int]) -> float:
        first, last = gap
        if first == 0 or last == len(self._scores):
            return -np.inf if first == 0 else np.inf
        if gap not in self._thresholds:
            self._thresholds[gap] = threshold_between(self._scores[first - 1], self._scores[last])
        return self._thresholds[gap]
