"""The ROC curve: the two classes, each sorted at most once, and all else derived on demand."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.core import inputs, lazy_sides
from rejectcore.core.cuts import Grid, are_many
from rejectcore.core.errors import InputError
from rejectcore.core.hull import Hull, blocks_touched, corners, cuts_near
from rejectcore.core.lazy_sides import Choice, LazySides
from rejectcore.core.sorted_class import Sides, SortedClass, take_rows
from rejectcore.core.types import Direction, Flags, Floats, Integers, Scores
from rejectcore.core.unsorted_class import UnsortedClass, parted

_DIRECTIONS = get_args(Direction)
_CHUNK = 1 << 20  # bounds the scratch memory of the AUC


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """A ROC curve. Build one with `roc` or `roc_from_counts`, then ask it things."""

    # For direction "lower" these hold the negated scores, so inside, higher is always positive.
    _negatives: SortedClass | UnsortedClass
    _positives: SortedClass | UnsortedClass
    direction: Direction = "higher"
    _lazy: LazySides | None = field(default=None, init=False)  # until the classes are sorted

    def __post_init__(self) -> None:
        for name, side in (("negative", self._negatives), ("positive", self._positives)):
            if len(side) == 0:
                raise InputError(
                    f"There is only one class, since no {name} case has a weight or count above 0",
                    "add cases of both classes",
                )
        if not 0 < self.prior < 1:
            raise InputError("One class has next to none of the weight", "check the weights")
        negatives, positives = self._negatives, self._positives
        if math.inf in (negatives.highest, positives.highest) and (
            negatives.holds(sys.float_info.max) or positives.holds(sys.float_info.max)
        ):
            raise InputError(
                "No threshold fits between the largest finite score and the infinite ones",
                "clip the scores",
            )
        if isinstance(negatives, UnsortedClass) and isinstance(positives, UnsortedClass):
            vars(self)["_lazy"] = LazySides(negatives, positives)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle or a copy holds the sorted scores as plain data, and so shares no lock."""
        return {"classes": [side.to_dict() for side in self.sides], "direction": self.direction}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "classes" in state:  # older pickles hold the attributes themselves
            negatives, positives = (SortedClass(**side) for side in state["classes"])
            state = {
                "_negatives": negatives,
                "_positives": positives,
                "direction": state["direction"],
            }
        vars(self).update(state)

    def __repr__(self) -> str:
        return f"Curve(positives={self.positives}, negatives={self.negatives}, auc={self.auc:.4f})"

    @property
    def positives(self) -> int:
        """The number of positive cases, unweighted."""
        return self._positives.cases

    @property
    def negatives(self) -> int:
        return self._negatives.cases

    @property
    def prior(self) -> float:
        """The positives' share of the sample, weighted."""
        return self._positives.weight / (self._positives.weight + self._negatives.weight)

    @cached_property
    def auc(self) -> float:
        """P(a positive outranks a negative) + P(they tie) / 2."""
        negatives, positives = self.sides
        if len(positives) <= len(negatives):
            twice_won, twice_all = _pairs_won(positives, negatives)
            return twice_won / twice_all
        twice_lost, twice_all = _pairs_won(negatives, positives)
        return (twice_all - twice_lost) / twice_all

    @property
    def fpr(self) -> Floats:
        return self._points[0]

    @property
    def tpr(self) -> Floats:
        return self._points[1]

    @property
    def thresholds(self) -> Floats:
        """As in scikit-learn: infinity, then every distinct score from the most positive."""
        return self._points[2]

    @cached_property
    def hull(self) -> Hull:
        return Hull(corners(*self.sides), self.sign)

    @property
    def sides(self) -> Sides:
        """Each class's sorted scores, multiplied by `sign`."""
        if (lazy := self._lazy) is not None:
            negatives, positives = lazy.sorted()
            vars(self).update(_negatives=negatives, _positives=positives, _lazy=None)
        return Sides(self._negatives, self._positives)  # type: ignore[arg-type]

    def abridged(self, choose: Choice) -> Sides:
        """Like `sides`, but the buckets that are not chosen may be merged into tied scores.

        That spares a long curve its sort. Only scores and masses can be read from the result.
        """
        lazy = self._lazy
        return (lazy and lazy.abridged(choose)) or self.sides

    @property
    def sign(self) -> int:
        return sign_of(self.direction)

    @cached_property
    def _grid(self) -> Grid:
        return Grid(*self.sides)

    def _grid_for(self, choose: Choice) -> Grid:
        """A grid that has every cut in the chosen buckets."""
        sides = self.abridged(choose)
        return self._grid if self._lazy is None else Grid(*sides)

    def _hull_for(self, slopes: Floats) -> Hull:
        """A hull that is exact where these slopes touch it, which is quicker than all of it."""
        if "hull" in vars(self) or len(slopes) > 2:
            return self.hull
        if self._lazy is None and not are_many(*self.sides):
            return self.hull
        grid = self._grid_for(lambda census: blocks_touched(census.tnr, census.fnr, slopes))
        return Hull(cuts_near(grid, slopes), self.sign)

    @cached_property
    def _points(self) -> tuple[Floats, Floats, Floats]:
        negatives, positives = self.sides
        scores, run_lengths = _merged(negatives, positives)
        # Rows that are counted in floats become shares in place.
        kind = np.float64 if negatives.running_mass is positives.running_mass is None else np.int64
        positives_above = np.arange(len(run_lengths), dtype=kind).repeat(run_lengths)
        negatives_above: NDArray[Any] = np.arange(len(positives_above), dtype=kind)
        negatives_above -= positives_above
        tied = scores[1:-1] == scores[:-2]
        if tied.any():
            cuts = np.flatnonzero(np.concatenate([[True], ~tied, [True]]))
            scores, negatives_above = scores[cuts], negatives_above[::-1][cuts[::-1]]
            positives_above = positives_above[::-1][cuts[::-1]]
        points = (
            _share_of_top(negatives, negatives_above),
            _share_of_top(positives, positives_above),
            scores[::-1] if self.sign == 1 else 0.0 - scores[::-1],
        )
        for array in points:
            array.flags.writeable = False
        return points


def roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    direction: Direction = "higher",
) -> Curve:
    """The ROC curve of these labels and scores.

    The curve keeps its own copy of the scores, and sorts it only when it must.

    Parameters
    ----------
    y_true : array-like
        The true classes.
    y_score : array-like
        A number for each case. Only their order matters to a curve.
    pos_label : optional
        The positive class; all others are negative. 0/1, ±1 and booleans need none.
    sample_weight : array-like, optional
        How much each case counts. Rows of weight 0 are left out.
    direction : {"higher", "lower"}
        Which scores point to the positive class.

    Returns
    -------
    Curve
        With `auc`, `fpr`, `tpr`, `thresholds` and `hull`.

    Examples
    --------
    >>> roc([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8]).auc
    0.875
    """
    sign = sign_of(direction)
    scores = inputs.numbers(y_score, "scores")
    is_positive = inputs.positive_flags(y_true, pos_label)
    inputs.same_length(len(is_positive), scores, "scores")
    weights = None if sample_weight is None else inputs.weights(sample_weight, len(scores))
    is_long = len(scores) >= lazy_sides.FEWEST_ROWS
    if weights is not None:
        inputs.require_scores(scores)
    sides: Sequence[SortedClass | UnsortedClass]
    if weights is None and is_long:
        sides = parted(scores, is_positive, sign)
    else:
        kind = UnsortedClass if is_long else SortedClass
        classes = [_rows_of(scores, rows, weights) for rows in (~is_positive, is_positive)]
        sides = [kind.of_owned(_oriented(values, sign), weighed) for values, weighed in classes]
    # The highest score shows a NaN, so the usual case needs no pass of its own to look for it.
    if weights is None and any(math.isnan(side.highest) for side in sides):
        inputs.require_scores(scores)
    return Curve(sides[0], sides[1], direction)


def roc_from_counts(
    scores: ArrayLike,
    positives: ArrayLike,
    negatives: ArrayLike,
    *,
    direction: Direction = "higher",
) -> Curve:
    """The ROC curve of a table with one row a score, as a `GROUP BY` returns it.

    Unlike weights, counts are cases: intervals narrow as they grow.

    Parameters
    ----------
    scores : array-like
        One for each row of the table.
    positives, negatives : array-like
        How many cases of each class have that score.
    direction : {"higher", "lower"}
        Which scores point to the positive class.

    Returns
    -------
    Curve
        The same as `roc` gives for the rows that were counted.

    Examples
    --------
    >>> roc_from_counts([0.2, 0.5, 0.8], [0, 1, 1], [1, 1, 0]).auc
    0.875
    """
    sign = sign_of(direction)
    values = inputs.numbers(scores, "scores")
    inputs.require_scores(values)
    sides = []
    for name, given in (("negative counts", negatives), ("positive counts", positives)):
        counts = inputs.weights(given, len(values), name, "scores")
        broken = np.flatnonzero(counts != np.floor(counts))
        if broken.size:
            raise InputError(
                f"The {name} hold {counts[broken[0]]:g} in {inputs.row_name(int(broken[0]))}",
                "give whole numbers, or use weights",
            )
        taken, counted = _rows_of(values, counts > 0, counts)
        sides.append(SortedClass.of_owned(_oriented(taken, sign), counted, counted=True))
    return Curve(sides[0], sides[1], direction)


def sign_of(direction: Direction) -> int:
    """What scores are multiplied by, so that higher means positive."""
    inputs.one_of(direction, "The direction", _DIRECTIONS)
    return 1 if direction == "higher" else -1


def prior_of(curve: Curve, prior: float | None) -> float:
    """The given prior, checked, or else the sample's."""
    if not isinstance(curve, Curve):
        raise InputError(f"The curve is {inputs.shown(curve)}", "build it with roc(labels, scores)")
    return curve.prior if prior is None else inputs.share(prior, "The prior")


def score_range(curve: Curve) -> tuple[float, float]:
    """The lowest and the highest score, in the user's units."""
    ends = [curve.sign * float(side.values[end]) for side in curve.sides for end in (0, -1)]
    return min(ends), max(ends)


def _rows_of(scores: Scores, rows: Flags, weights: Floats | None) -> tuple[Scores, Floats | None]:
    """Copies of the scores and weights of these rows, without the rows that weigh nothing."""
    if weights is None:
        return take_rows(scores, rows), None
    taken = np.flatnonzero(rows & (weights > 0))
    return scores.take(taken), weights.take(taken)


def _oriented(owned: Scores, sign: int) -> Scores:
    return owned if sign > 0 else np.negative(owned, out=owned)


def twice_mass_beaten(scores: Scores, other: SortedClass) -> Integers:
    """For each ascending score, twice the other class's mass below it, plus the mass it ties."""
    below = other.position(scores)
    twice = 2 * other.mass_below(below)
    tied = np.flatnonzero(other.values.take(below, mode="clip") == scores)
    through = other.position(scores[tied], "right")
    twice[tied] += other.mass_below(through) - other.mass_below(below[tied])
    return twice


def _pairs_won(side: SortedClass, other: SortedClass) -> tuple[float, float]:
    """Twice the mass of the pairs in which `side` ranks higher, and twice that of all pairs."""
    won, pairs = 0, 0
    for start in range(0, len(side), _CHUNK):
        beaten = twice_mass_beaten(side.values[start : start + _CHUNK], other)
        if side.running_mass is None:
            won += int(beaten.sum())
            pairs += 2 * other.mass * len(beaten)
        else:
            # Both sums round alike, so a perfect ranking gives exactly 1.
            mass = np.diff(side.running_mass[start : start + _CHUNK + 1])
            won += (beaten / (2 * other.mass) * mass).sum().item()
            pairs += mass.astype(np.float64).sum().item()
    return won, pairs


def _merged(negatives: SortedClass, positives: SortedClass) -> tuple[Floats, Integers]:
    """All scores in ascending order, then infinity; and how many cuts have 0, 1, 2, ... positives
    above them.
    """
    rows = len(negatives) + len(positives)
    places = negatives.position(positives.values) + np.arange(len(positives))
    is_negative = np.ones(rows, np.bool_)
    is_negative[places] = False
    scores = np.empty(rows + 1)
    scores[:-1][is_negative] = negatives.values
    scores[places] = positives.values
    scores[-1] = np.inf
    return scores, np.diff(places, prepend=-1, append=rows)[::-1]


def _share_of_top(side: SortedClass, rows: NDArray[Any]) -> Floats:
    """The class's share in so many of its highest rows, which may be overwritten."""
    if side.running_mass is None:
        shares: Floats = rows.astype(np.float64, copy=False)
        shares /= len(side)
        return shares
    shares = np.subtract(side.mass, side.running_mass[::-1], out=np.empty(len(side) + 1))
    shares /= side.mass
    return shares.take(rows, mode="clip")
