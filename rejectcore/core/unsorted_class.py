"""The scores of one class in any order, which is all that counting in buckets needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rejectcore.core.ordering import sorted_with_order
from rejectcore.core.sorted_class import SortedClass, masses_of
from rejectcore.core.types import Flags, Floats, Integers, Scores

_CHUNK = 1 << 17  # small enough that the scratch arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class UnsortedClass:
    """What a `SortedClass` is before its sort, with the very same weight and mass."""

    values: Scores
    masses: Integers | None
    weight: float
    mass: int
    highest: float  # NaN if any score is

    @staticmethod
    def of_owned(values: Scores, weights: Floats | None = None) -> "UnsortedClass":
        """A class from scores that may later be sorted in place, with positive weights."""
        highest = float(values.max(initial=-np.inf))
        if weights is None:
            return UnsortedClass(values, None, float(len(values)), len(values), highest)
        weight = _sum_in_any_order(weights)
        masses = masses_of(weights, weight)
        return UnsortedClass(values, masses, weight, int(masses.sum()), highest)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def cases(self) -> int:
        return len(self)

    def holds(self, score: float) -> bool:
        return bool((self.values == np.float64(score)).any())

    def sort(self) -> SortedClass:
        if self.masses is None:
            # A view leaves the array writeable, so that an interrupted sort can start again.
            return SortedClass.of_owned(self.values.view())
        order, values = sorted_with_order(self.values)
        return SortedClass.of_masses(values, self.masses.take(order), self.weight)


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK))


def parted(scores: Scores, chosen: Flags, sign: int) -> list[UnsortedClass]:
    """The other scores and the chosen ones, times `sign`, from one pass over memory.

    The commoner kind is copied in runs, and only the places of the rarer kind are then filled in.
    """
    count = np.count_nonzero(chosen)
    if 2 * count > len(scores):
        return parted(scores, ~chosen, sign)[::-1]
    classes = np.split(np.empty(len(scores), scores.dtype), [len(scores) - count])
    common, rare = classes
    highest = []
    for chunk in chunks(len(scores)):
        values, is_rare = scores[chunk] if sign > 0 else -scores[chunk], chosen[chunk]
        rows = is_rare.nonzero()[0]
        kept = len(values) - len(rows)
        common[:kept] = values[:kept]
        common[rows[: rows.searchsorted(kept)]] = values[kept:].compress(~is_rare[kept:])
        rare[: len(rows)] = values.take(rows)
        highest.append([part.max(initial=-np.inf) for part in (common[:kept], rare[: len(rows)])])
        common, rare = common[kept:], rare[len(rows) :]
    return [
        UnsortedClass(values, None, float(len(values)), len(values), float(top))
        for values, top in zip(classes, np.max(highest, axis=0), strict=True)
    ]


def _sum_in_any_order(weights: Floats) -> float:
    """The leading bits add up exactly, and the rest is too small for its rounding to show."""
    with np.errstate(over="ignore"):
        rough = float(weights.sum())
    if rough > 1e300:
        return rough
    coarse = math.ldexp(2.0, math.frexp(rough)[1])
    sums = []
    for chunk in chunks(len(weights)):
        leading = weights[chunk] + coarse - coarse
        sums += [leading.sum(), (weights[chunk] - leading).sum()]
    return math.fsum(sums)
