"""The scores of one class, sorted once. Every count that a curve needs is a search in them."""

import math
import sys
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.core.errors import InputError
from rejectcore.core.types import Flags, Floats, Integers, Scores

_CHUNK = 1 << 15  # small enough that a chunk's row numbers stay in the processor's cache
_MASS_BITS = 61


@dataclass(frozen=True, eq=False)
class SortedClass:
    """Ascending scores, and the *mass* below each position.

    Mass is weight as an integer: 1 a row without weights, and otherwise the weights scaled by a
    power of two to fill 61 bits. Sums and differences of it are exact, and cannot overflow.
    """

    values: Scores
    running_mass: Integers | None = None  # one longer than `values`, from 0
    weight: float = 0.0  # the total, in the user's units
    counted: bool = False  # whether the weights count cases; otherwise they are sampling weights

    @staticmethod
    def of_sorted(
        values: Scores, weights: Floats | None = None, *, counted: bool = False
    ) -> "SortedClass":
        """A class from ascending scores with positive weights."""
        if weights is None:
            values.flags.writeable = False
            return SortedClass(values, None, float(len(values)))
        with np.errstate(over="ignore"):
            total = float(weights.sum())
        return SortedClass.of_masses(values, masses_of(weights, total), total, counted=counted)

    @staticmethod
    def of_masses(
        values: Scores, masses: Integers, weight: float, *, counted: bool = False
    ) -> "SortedClass":
        """A class from ascending scores, the mass of each, and the total weight."""
        values.flags.writeable = False
        running = np.zeros(len(values) + 1, np.int64)
        np.cumsum(masses, out=running[1:])
        return SortedClass(values, running, weight, counted)

    @staticmethod
    def of_owned(
        values: Scores, weights: Floats | None = None, *, counted: bool = False
    ) -> "SortedClass":
        """A class from scores in any order, which may be sorted in place."""
        if weights is None:
            values.sort()
            return SortedClass.of_sorted(values)
        order = values.argsort()
        return SortedClass.of_sorted(values.take(order), weights.take(order), counted=counted)

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain data, for a pickle. `SortedClass(**data)` is the inverse."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __len__(self) -> int:
        return len(self.values)

    @property
    def highest(self) -> float:
        """NaN if any score is, since it sorts last."""
        return float(self.values[-1])

    def holds(self, score: float) -> bool:
        return bool(self.position(score) < self.position(score, "right"))

    @property
    def mass(self) -> int:
        return len(self) if self.running_mass is None else int(self.running_mass[-1])

    def mass_below(self, positions: Integers) -> Integers:
        return positions if self.running_mass is None else self.running_mass[positions]

    def rows_at(self, levels: Floats) -> Integers:
        """The row at each weighted quantile, from 0 to 1."""
        rows = np.minimum((levels * self.mass).astype(np.int64), self.mass - 1)
        return (
            rows if self.running_mass is None else self.running_mass.searchsorted(rows, "right") - 1
        )

    @cached_property
    def weights(self) -> Floats | None:
        """Each sorted score's weight."""
        if self.running_mass is None:
            return None
        mass = np.diff(self.running_mass).astype(np.float64)
        return np.ldexp(mass, math.frexp(self.weight)[1] - _MASS_BITS)

    @property
    def cases(self) -> int:
        """How many cases were observed: rows, or the sum of the counts."""
        return round(self.weight) if self.counted else len(self)

    @cached_property
    def effective_cases(self) -> float:
        """Kish's effective sample size."""
        if self.running_mass is None or self.counted:
            return float(self.cases)
        return float(1 / np.square(np.diff(self.running_mass) / self.mass).sum())

    def position(self, scores: ArrayLike, side: Literal["left", "right"] = "left") -> Integers:
        """How many values lie below each score; with `right`, below or on it."""
        keys = np.asarray(scores)
        if keys.dtype != self.values.dtype:
            keys = self._in_own_precision(keys.astype(np.float64), side)
        return np.asarray(self.values.searchsorted(keys, side))

    def _in_own_precision(self, keys: Floats, side: str) -> Scores:
        # Searching float32 for a float64 would copy every value, and plain rounding would move
        # the key across a score.
        with np.errstate(over="ignore"):
            rounded = keys.astype(self.values.dtype)
            crossed, toward = (
                (rounded < keys, np.inf) if side == "left" else (rounded > keys, -np.inf)
            )
            return np.where(crossed, np.nextafter(rounded, rounded.dtype.type(toward)), rounded)

    def position_of_threshold(self, thresholds: Floats) -> Integers:
        """Like `position`, but an infinite threshold lies beyond even an infinite score."""
        return np.where(thresholds == np.inf, len(self), self.position(thresholds))


class Sides(NamedTuple):
    negatives: SortedClass
    positives: SortedClass


def masses_of(weights: Floats, total: float) -> Integers:
    """Positive weights that add up to `total`, as integers."""
    if total > 1e300:
        raise InputError("The weights are too large to add up", "divide them all by a constant")
    power = _MASS_BITS - math.frexp(total)[1]
    if power < sys.float_info.max_exp:  # multiplying is several times quicker than ldexp
        masses = np.empty(len(weights), np.int64)
        np.multiply(weights, 2.0**power, out=masses, casting="unsafe")
    else:
        masses = np.ldexp(weights, power).astype(np.int64)
    return np.maximum(masses, 1, out=masses)


def take_rows(values: NDArray[Any], chosen: Flags) -> NDArray[Any]:
    """`values[chosen]` as a new array, in about half the time of a boolean mask."""
    taken = np.empty(np.count_nonzero(chosen), values.dtype)
    filled = 0
    for start in range(0, len(values), _CHUNK):
        rows = chosen[start : start + _CHUNK].nonzero()[0]
        target = taken[filled : filled + len(rows)]
        values[start : start + _CHUNK].take(rows, out=target, mode="clip")  # "raise" would buffer
        filled += len(rows)
    return taken
