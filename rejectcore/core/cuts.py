"""Cuts: the places between neighbouring distinct scores where a threshold can go."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rejectcore.core.decimals import threshold_between
from rejectcore.core.sorted_class import SortedClass
from rejectcore.core.types import Flags, Floats, Integers, Scores

# Up to this many rows, listing every cut is quicker than narrowing them down.
FEW_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Cuts:
    """Some cuts in ascending order, each as the number of sorted rows of either class below it."""

    negatives: SortedClass
    positives: SortedClass
    negative_rows: Integers
    positive_rows: Integers

    @staticmethod
    def below(negatives: SortedClass, positives: SortedClass, scores: Scores) -> "Cuts":
        """The cut just below each ascending score, then the cut above everything."""
        return Cuts(
            negatives,
            positives,
            np.append(negatives.position(scores), len(negatives)),
            np.append(positives.position(scores), len(positives)),
        )

    def __len__(self) -> int:
        return len(self.negative_rows)

    def __getitem__(self, chosen: Integers | Flags | slice) -> "Cuts":
        return Cuts(
            self.negatives, self.positives, self.negative_rows[chosen], self.positive_rows[chosen]
        )

    @property
    def negative_mass(self) -> Integers:
        return self.negatives.mass_below(self.negative_rows)

    @property
    def positive_mass(self) -> Integers:
        return self.positives.mass_below(self.positive_rows)

    @cached_property
    def tnr(self) -> Floats:
        """The share of negatives below each cut."""
        return self.negative_mass / self.negatives.mass

    @cached_property
    def fnr(self) -> Floats:
        """The share of positives below each cut."""
        return self.positive_mass / self.positives.mass

    @property
    def fpr(self) -> Floats:
        return (self.negatives.mass - self.negative_mass) / self.negatives.mass

    @property
    def tpr(self) -> Floats:
        return (self.positives.mass - self.positive_mass) / self.positives.mass

    def threshold(self, index: int) -> float:
        """The short decimal that makes this cut. Beyond the last score it is infinite."""
        if index not in self._thresholds:
            self._thresholds[index] = self._threshold(index)
        return self._thresholds[index]

    @cached_property
    def _thresholds(self) -> dict[int, float]:
        """Those that were asked for. A slider asks the same folds for the same ones again."""
        return {}

    def _threshold(self, index: int) -> float:
        sides = (
            (self.negatives.values, self.negative_rows[index]),
            (self.positives.values, self.positive_rows[index]),
        )
        below = [values[rows - 1] for values, rows in sides if rows > 0]
        above = [values[rows] for values, rows in sides if rows < len(values)]
        if not below or not above:
            return math.inf if below else -math.inf
        return threshold_between(max(below), min(above))

    def thresholds(self, indices: Integers) -> Floats:
        return np.array([self.threshold(index) for index in indices.tolist()])

    def share_between(self, first: int, last: int, prior: float) -> float:
        """The share of all cases between two of the cuts, at a prior."""
        negatives, positives = self.negative_mass, self.positive_mass
        of_negatives = float(negatives[last] - negatives[first]) / self.negatives.mass
        of_positives = float(positives[last] - positives[first]) / self.positives.mass
        return of_negatives * (1 - prior) + of_positives * prior


class Grid:
    """A few evenly spread cuts, with *blocks* of finer cuts between them.

    A search bounds the cost inside each block from its two ends, and opens only the blocks that
    could hold the optimum. That keeps it exact while it reads a sliver of the rows.
    """

    def __init__(self, negatives: SortedClass, positives: SortedClass) -> None:
        rows = len(negatives) + len(positives)
        step = math.isqrt(rows) // 4 if are_many(negatives, positives) else 1
        self.is_complete = step == 1
        self._scores = _distinct(negatives.values[::step], positives.values[::step])
        self.cuts = Cuts.below(negatives, positives, self._scores)

    def opened(self, blocks: Flags) -> Cuts:
        """Every cut in the chosen blocks, their ends, and the first and the last cut."""
        cuts, chosen = self.cuts, np.flatnonzero(blocks)
        scores = [self._scores[:1], self._scores[chosen]]
        scores.append(self._scores[np.minimum(chosen + 1, len(self._scores) - 1)])
        for side, rows in (
            (cuts.negatives, cuts.negative_rows),
            (cuts.positives, cuts.positive_rows),
        ):
            # Starting past the block's first score skips what may be millions of ties.
            starts = side.position(self._scores[chosen], "right")
            scores.append(side.values[_ranges(starts, rows[chosen + 1])])
        return Cuts.below(cuts.negatives, cuts.positives, _distinct(*scores))


def are_many(negatives: SortedClass, positives: SortedClass) -> bool:
    return len(negatives) + len(positives) > FEW_ROWS


def _distinct(*parts: Scores) -> Scores:
    scores = np.sort(np.concatenate(parts))
    return scores.compress(np.append(True, scores[1:] != scores[:-1]))


def _ranges(starts: Integers, ends: Integers) -> Integers:
    """All of `range(start, end)`, one after the other."""
    lengths = ends - starts
    offsets: Integers = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return offsets + np.arange(len(offsets))
