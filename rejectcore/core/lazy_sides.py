"""Answers a curve's first few questions from counts in buckets, and puts off its sort.

A question opens the few buckets in which its answer could lie. It then gets *abridged* classes:
the rows of those buckets, sorted, and one tied score for each run of buckets between them. Every
cut of the abridged classes is a cut of the whole ones, with the same mass below it, so the answer
is the sorted curve's, bit for bit. The curve sorts after all for `sides`, a pickle or a copy, after
many questions, where one would open too many rows, or where the scores have long runs of ties.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.core.bucketing import Bucketing, Keys
from rejectcore.core.sorted_class import Sides, SortedClass
from rejectcore.core.types import Flags, Floats, Integers, Scores
from rejectcore.core.unsorted_class import UnsortedClass, chunks

# Below this many rows, a sort is quicker than buckets.
FEWEST_ROWS = 1 << 17
# Each question reads every key, so a curve that is asked many is better off sorted.
_MOST_QUESTIONS = 8
_MOST_OPENED = 1 / 8  # of the rows; sorting them all then takes little longer, and no memory
# A long run of ties fills one bucket, which then rules out little. But it sorts quickly.
_MOST_TIED = 1 / 150
_ROWS_A_BUCKET = 64
_SAMPLE = 1024  # of each class


@dataclass(frozen=True, eq=False)
class Census:
    """The buckets that hold any case, in ascending order."""

    starts: Scores
    # The share of each class below each bucket, then 1.
    tnr: Floats
    fnr: Floats

    def holding(self, scores: Floats) -> Flags:
        """The buckets in which these scores would lie."""
        chosen = np.zeros(len(self.starts), np.bool_)
        chosen[np.maximum(self.starts.searchsorted(scores, "right") - 1, 0)] = True
        return chosen


# Which buckets to open.
Choice = Callable[[Census], Flags]


class LazySides:
    """Two unsorted classes. The sort is in place, so one thread at a time may read them."""

    def __init__(self, negatives: UnsortedClass, positives: UnsortedClass) -> None:
        self._classes = negatives, positives
        self._lock = threading.Lock()
        self._questions_left = _MOST_QUESTIONS
        self._bucketed: _Bucketed | None = None
        self._sorted: Sides | None = None

    def sorted(self) -> Sides:
        with self._lock:
            if self._sorted is None:
                self._questions_left, self._bucketed = 0, None
                self._sorted = Sides(*(side.sort() for side in self._classes))
            return self._sorted

    def abridged(self, choose: Choice) -> Sides | None:
        """None where the sorted classes serve better."""
        with self._lock:
            if not self._questions_left:
                return None
            self._questions_left -= 1
            if self._bucketed is None:
                sample = _sample(self._classes)
                if _chance_of_a_tie(sample) > _MOST_TIED:
                    return None
                rows = sum(map(len, self._classes))
                self._bucketed = _Bucketed(self._classes, _bucketing_for(sample, rows))
            return self._bucketed.abridged(choose(self._bucketed.census))


class _Bucketed:
    def __init__(self, classes: Sequence[UnsortedClass], bucketing: Bucketing) -> None:
        self._sides = [_BucketedClass(side, bucketing) for side in classes]
        self._rows = self._sides[0].rows + self._sides[1].rows
        self._filled = np.flatnonzero(self._rows > 0)
        self._mass_below = [np.append(0, side.mass[self._filled].cumsum()) for side in self._sides]
        tnr, fnr = (below / below[-1] for below in self._mass_below)
        self.census = Census(bucketing.starts[self._filled], tnr, fnr)

    def abridged(self, opened: Flags) -> Sides | None:
        keys = self._filled[opened]
        if self._rows[keys].sum() > _MOST_OPENED * self._rows.sum():
            return None
        # Where each run of closed buckets starts and ends.
        firsts, ends = np.flatnonzero(np.diff(opened, prepend=True, append=True)).reshape(-1, 2).T
        return Sides(
            *(
                side.abridged(keys, self.census.starts[firsts], below[ends] - below[firsts])
                for side, below in zip(self._sides, self._mass_below, strict=True)
            )
        )


class _BucketedClass:
    def __init__(self, side: UnsortedClass, bucketing: Bucketing) -> None:
        self._side = side
        self._keys: Keys = np.empty(len(side), np.uint16)
        self.rows = np.zeros(len(bucketing), np.int64)
        self.mass = self.rows if side.masses is None else self.rows.copy()
        for chunk in chunks(len(side)):
            self._keys[chunk] = keys = bucketing.keys(side.values[chunk])
            counts = np.bincount(keys)
            self.rows[: len(counts)] += counts
            if side.masses is not None:
                np.add.at(self.mass, keys, side.masses[chunk])

    def abridged(self, opened: Integers, ties: Scores, tied_mass: Integers) -> SortedClass:
        """The rows of the opened buckets, among these stand-ins for all the others."""
        side, rows = self._side, self._rows_in(opened)
        values = side.values.take(rows)
        if side.masses is None:
            values.sort()
            masses = np.ones(len(values), np.int64)
        else:
            order = values.argsort()
            values, masses = values.take(order), side.masses.take(rows.take(order))
        ties, tied_mass = ties[tied_mass > 0], tied_mass[tied_mass > 0]
        places = values.searchsorted(ties)
        return SortedClass.of_masses(
            np.insert(values, places, ties), np.insert(masses, places, tied_mass), side.weight
        )

    def _rows_in(self, buckets: Integers) -> Integers:
        """Comparing is quicker than looking up, so only keys near these buckets are looked up."""
        is_wanted = np.zeros(len(self.rows), np.bool_)
        is_wanted[buckets] = True
        spans, parts = _two_spans(buckets), []
        for chunk in chunks(len(self._keys)):
            keys = self._keys[chunk]
            is_near = np.zeros(len(keys), np.bool_)
            for first, last in spans:
                is_near |= keys - first <= last - first  # a lower key wraps around
            near = is_near.nonzero()[0]
            parts.append(chunk.start + near.compress(is_wanted.take(keys.take(near))))
        return np.concatenate(parts)


def _sample(classes: Sequence[UnsortedClass]) -> Scores:
    """A poor sample costs time, and changes no answer."""
    return np.concatenate([side.values[:: len(side) // _SAMPLE + 1] for side in classes])


def _chance_of_a_tie(sample: Scores) -> float:
    counts = np.unique(sample, return_counts=True)[1]
    return float(np.square(counts / len(sample)).sum())


def _bucketing_for(sample: Scores, rows: int) -> Bucketing:
    """Spans all of the sample but its strays."""
    magnitudes = np.sort(np.abs(sample[np.isfinite(sample) & (sample != 0)]))
    if not magnitudes.size:
        magnitudes = np.ones(1, sample.dtype)
    strays = len(magnitudes) // 512
    kept = magnitudes[strays : len(magnitudes) - strays]
    return Bucketing.between(kept, rows // _ROWS_A_BUCKET + 1)


def _two_spans(keys: Integers) -> list[list[int]]:
    """The first and the last of these ascending keys on either side of their widest gap."""
    if len(keys) < 2:
        return [[key, key] for key in keys.tolist()]
    return [part[[0, -1]].tolist() for part in np.split(keys, [np.diff(keys).argmax() + 1])]
