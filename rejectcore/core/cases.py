"""Cases: columns by role, and the names that users know them by. Every source ends as these."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import inputs
from rejectcore.core.amount_costs import median_amount
from rejectcore.core.curve import Curve, prior_of, roc, roc_from_counts
from rejectcore.core.history import Drift, Flow, Selection
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.segments import Segments
from rejectcore.core.sorted_class import SortedClass, take_rows
from rejectcore.core.types import Direction, Flags, Floats, Integers, Scale, Scores

# The columns of rows that may lack a label. "label_weight" is how many rows a labelled one stands
# for. "least" and "most" bound a blind row's chance of being positive, and are NaN for the others.
_ABOUT_LABELS = ("labelled", "label_weight", "least", "most")
# With more rows than this, work that needs no array for each case goes by sums or by a sample.
MANY_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Cases:
    """Labels and scores. Only new cases for a check may lack either, or weigh nothing."""

    is_positive: Flags  # false where there is no label
    scores: Scores
    # By role: "weight" is above 0, "group" has one code a group, "split" is true for the test part.
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    rivals: Mapping[str, Scores] = field(default_factory=dict)  # other models', by name, with gaps
    direction: Direction = "higher"
    scale: Scale | None = None  # as the user stated it
    is_counted: bool = False  # whether a row's weight is its number of cases
    known_curve: Curve | None = None  # which may stand in for the rows
    rival_directions: Mapping[str, Direction] = field(default_factory=dict)  # where they differ

    name: str = ""  # a file's name or an example's title
    score_name: str = "score"
    score_position: int | None = None  # from 1, for a file without a header
    notation: Notation = PLAIN  # how the source wrote the scores
    label_name: str | None = "label"
    positive_name: str = "positive"
    negative_name: str = "negative"
    column_names: Mapping[str, str] = field(default_factory=dict)  # by role
    dropped_rows: int = 0
    # The share of the negatives, and of the positives, that had no score. They are not among the
    # cases, but any rule sends such rows to review.
    unscored: tuple[float, float] = (0.0, 0.0)
    # What the user answered about the file, by option, such as "none" for "group".
    answers: Mapping[str, str] = field(default_factory=dict)
    reading: str = ""  # one sentence that states which columns and class were chosen
    notices: tuple[str, ...] = ()  # rows left out, and hints
    # For answer or defer: the names of the codes in the column "class", and with several models,
    # each one's cases on the rows that all scored. Each has its own right answers.
    class_names: tuple[str, ...] = ()
    compared: tuple["Cases", ...] = ()
    chosen_among: int = 1  # the models that the user compares, which share a promise's risk
    segments: Segments | None = None  # what the codes in the column "by" mean. No fit reads those.
    # The rows that the zones' shares and the cap are counted on, where those are not these cases:
    # every row with a score, labelled or not, or under drift the latest rows.
    all_rows: "Cases | None" = None
    selection: Selection | None = None
    drift: Drift = Drift()
    flow: Flow | None = None  # for cases that were read from a table

    def __post_init__(self) -> None:
        if self.scale is not None:
            inputs.one_of(self.scale, "The scale", get_args(Scale))

    @staticmethod
    def of_curve(curve: Curve, **more: Any) -> "Cases":
        """Cases without rows: for counts, a very long file, or wherever there is only a curve."""
        prior_of(curve, None)
        no_rows = np.empty(0, np.bool_), np.empty(0)
        return Cases(*no_rows, direction=curve.direction, known_curve=curve, **more)

    @cached_property
    def curve(self) -> Curve:
        if self.known_curve is not None:
            return self.known_curve
        labels, weights = self.is_positive, self.weights
        if self.is_counted and weights is not None:
            counts = weights * labels, weights * ~labels
            return roc_from_counts(self.scores, *counts, direction=self.direction)
        return roc(labels, self.scores, sample_weight=weights, direction=self.direction)

    @property
    def count(self) -> int:
        """The number of cases on the curve, unweighted."""
        return self.curve.positives + self.curve.negatives

    def unscored_share(self, prior: float) -> float:
        """The share of all rows without a score, where this share of the others is positive."""
        if not any(self.unscored):
            return 0.0
        negatives, positives = self.unscored
        return 1 - 1 / ((1 - prior) / (1 - negatives) + prior / (1 - positives))

    @property
    def cap_counts_rows(self) -> bool:
        """Whether the weights are amounts, of which a review takes one row all the same."""
        return self.answers.get("cap_counts") == "rows"

    def for_shares(self, prior: float | None) -> "Cases":
        """The cases that a zone's share is counted on. A stated prior needs the labelled ones."""
        return self if self.all_rows is None or prior is not None else self._all_rows_as_cases

    def as_the_cap_counts(self, prior: float | None) -> "Cases":
        cases = self.for_shares(prior)
        return cases.unweighted if self.cap_counts_rows else cases

    @cached_property
    def _all_rows_as_cases(self) -> "Cases":
        assert self.all_rows is not None
        rows = self.all_rows._without_labels
        if not any(self.unscored):
            return rows
        unscored = self.unscored_share(self.curve.prior)
        return replace(rows, unscored=(unscored, unscored), known_curve=rows.curve)

    @cached_property
    def _without_labels(self) -> "Cases":
        """Rows take turns as the two classes, so that a curve can count them. Only sums tell."""
        kept = {role: self.columns[role] for role in ("weight", "amount") if role in self.columns}
        turns = np.zeros(len(self.scores), np.bool_)
        turns[1::2] = True
        return Cases(turns, self.scores, kept, direction=self.direction, is_counted=self.is_counted)

    @property
    def blind(self) -> "Cases | None":
        """The rows that no label stands for, if there are any."""
        return self.all_rows._blind_rows if self.all_rows else None

    @cached_property
    def _blind_rows(self) -> "Cases | None":
        if "least" not in self.columns or np.isnan(self.columns["least"]).all():
            return None
        return self.take(~np.isnan(self.columns["least"]))

    @cached_property
    def blind_share(self) -> float:
        blind, rows = self.blind, self.all_rows
        return blind.total_weight / rows.total_weight if blind and rows else 0.0

    @property
    def rows(self) -> int:
        """How many cases the zones' shares are of."""
        if (rows := self.all_rows) is None:
            return self.count
        return round(rows.total_weight) if rows.is_counted else len(rows.scores)

    @cached_property
    def total_weight(self) -> float:
        return len(self.scores) if self.weights is None else float(self.weights.sum())

    @property
    def has_own_weights(self) -> bool:
        """Whether the user gave sampling weights. Those that correct a selection are ours."""
        rows = self.all_rows if self.selection and self.all_rows else self
        if len(rows.scores):
            return rows.weights is not None and not rows.is_counted
        return any(side.running_mass is not None and not side.counted for side in self.curve.sides)

    @cached_property
    def unweighted(self) -> "Cases":
        sides = (SortedClass.of_sorted(side.values) for side in self.curve.sides)
        columns = {role: values for role, values in self.columns.items() if role != "weight"}
        curve = Curve(next(sides), next(sides), self.direction)
        return replace(self, columns=columns, known_curve=curve, answers={})

    def on_curve(self, curve: Curve) -> "Cases":
        """A part or a resample of these cases, of which only the curve is kept."""
        return Cases.of_curve(
            curve,
            scale=self.scale,
            unscored=self.unscored,
            answers=self.answers,
            chosen_among=self.chosen_among,
            all_rows=self.all_rows,
            selection=self.selection,
            drift=self.drift,
        )

    @property
    def score_title(self) -> str:
        """What the thresholds are on, which for a confidence is not its column as it stands."""
        notation = self.notation
        if notation.step == "difference":
            return f"difference of {self.score_name}"
        if notation.step and self.negative_name == "wrong":
            return f"probability from {self.score_name}"
        return (
            f"P({self.positive_name})" if notation.confidence or notation.step else self.score_name
        )

    @property
    def weights(self) -> Floats | None:
        return self.columns.get("weight")

    @property
    def counts(self) -> Floats | None:
        """How many cases each row stands for, in a table of counts."""
        return self.weights if self.is_counted else None

    @property
    def is_long(self) -> bool:
        return len(self.scores) > MANY_ROWS

    def class_sizes(self, rows: Flags | bool = True) -> tuple[int, int]:
        """How many negative and positive cases these rows hold."""
        classes = ~self.is_positive & rows, self.is_positive & rows
        negatives, positives = (
            int(np.count_nonzero(each) if self.counts is None else self.counts @ each)
            for each in classes
        )
        return negatives, positives

    @property
    def amounts(self) -> Floats | None:
        """NaN where one is missing."""
        return self.columns.get("amount")

    @property
    def has_amounts(self) -> bool:
        """Whether any case has one above 0."""
        return self.amounts is not None and bool((self.amounts > 0).any())

    @property
    def median_amount(self) -> float | None:
        return median_amount((self.thinned(1_000_000) if self.is_counted else self).amounts)

    @property
    def fallback_errors(self) -> Floats | None:
        """Whether the fallback errs in each case, times the cases that its answer stands for.

        So it is 0 where that answer is not known, or NaN if no other answer stands for it.
        """
        return self.columns.get("fallback")

    @property
    def groups(self) -> Integers | None:
        return self.columns.get("group")

    @property
    def is_test(self) -> Flags | None:
        return self.columns.get("split")

    @cached_property
    def times(self) -> Floats | None:
        """When each case arrived, in seconds for dates, and NaN where that is missing."""
        if (times := self.columns.get("time")) is None or times.dtype.kind != "M":
            return times
        seconds = times.view(np.int64).astype(np.float64)
        seconds[np.isnat(times)] = np.nan
        return seconds

    @property
    def is_labelled(self) -> Flags:
        return self.columns.get("labelled", np.broadcast_to(True, len(self.scores)))

    @property
    def needs_rows(self) -> bool:
        """Whether there is more to these cases than their curve can tell."""
        return bool(self.rivals or self.columns.keys() - {"weight", "by"})

    @cached_property
    def members(self) -> Integers:
        """Each row's unit of sampling, numbered from 0: its group, or else the row itself."""
        if self.groups is None:
            return np.arange(len(self.is_positive))
        return numbered_from_0(self.groups)

    def by_member(self, rows: Flags) -> Floats:
        """The weight of these rows in each unit of sampling."""
        weights = None if self.weights is None else take_rows(self.weights, rows)
        size = int(self.members.max(initial=-1)) + 1
        return np.bincount(take_rows(self.members, rows), weights, size).astype(np.float64)

    @property
    def all_scores(self) -> tuple[Scores, ...]:
        return self.scores, *self.rivals.values()

    @property
    def all_directions(self) -> tuple[Direction, ...]:
        others = (self.rival_directions.get(name, self.direction) for name in self.rivals)
        return self.direction, *others

    @cached_property
    def models(self) -> list["Cases"]:
        """The same cases under each model's scores alone. They must be `complete`."""
        first = self.alone()
        others = (
            replace(first.rescored(scores), score_name=name, direction=direction, all_rows=rows)
            for (name, scores), direction, rows in zip(
                self.rivals.items(),
                self.all_directions[1:],
                self.all_rows_by_model[1:],
                strict=True,
            )
        )
        return [first, *others]

    @cached_property
    def all_rows_by_model(self) -> list["Cases | None"]:
        """`all_rows` with each model's scores."""
        if (rows := self.all_rows) is None:
            return [None] * len(self.all_scores)
        others = (
            replace(rows.rescored(scores), direction=way).take(~np.isnan(scores))
            for scores, way in zip(rows.rivals.values(), self.all_directions[1:], strict=False)
        )
        return [rows, *others]

    def take(self, rows: Flags) -> "Cases":
        if rows.all():
            return self
        return self.picked(lambda values: take_rows(values, rows))

    def picked(self, pick: Callable[[NDArray[Any]], NDArray[Any]]) -> "Cases":
        """The rows that `pick` chooses from every column."""
        return replace(
            self,
            is_positive=pick(self.is_positive),
            scores=pick(self.scores),
            columns={role: pick(values) for role, values in self.columns.items()},
            rivals={name: pick(values) for name, values in self.rivals.items()},
            known_curve=None,
        )

    def thinned(self, most: int) -> "Cases":
        """An even sample of at most so many cases, with a row for each."""
        step = max(-(-sum(self.class_sizes()) // most), 1)
        if self.counts is None:
            return self if step == 1 else self.picked(lambda values: values[::step].copy())
        times = np.diff(np.ceil(self.counts.cumsum() / step), prepend=0).astype(np.int64)
        rows = replace(self.without("weight"), is_counted=False)
        return rows.picked(lambda values: values.repeat(times))

    def share_without_score(self) -> tuple[float, float]:
        """`unscored`, for cases that still have all their rows."""
        kinds = np.where(self.is_labelled, self.is_positive, 2) * 2 + ~np.isnan(self.scores)
        weights = None if self.cap_counts_rows else self.weights
        if weights is not None:  # a row without a score need not have a weight
            is_given = np.isfinite(weights) & (weights >= 0)
            weights = np.where(is_given, weights, weights[is_given].mean() if is_given.any() else 1)
        return unscored_shares(np.bincount(kinds, weights, 6))

    def usable(self, among: Flags | bool = True) -> "Cases":
        """The rows that have a label and a score, weighted by the rows that they stand for.

        `unscored` keeps the share that had no score, and `all_rows` those that had no label.
        """
        has_score, cases = ~np.isnan(self.scores), self
        if not has_score.all():
            cases = replace(self, unscored=self.share_without_score())
        cases = cases.take(has_score & among)
        if "labelled" not in cases.columns:
            return cases
        is_labelled, rows = cases.is_labelled, replace(cases, all_rows=None)
        cases = cases.without(*_ABOUT_LABELS)
        if (factors := rows.columns.get("label_weight")) is not None:
            weights = factors if rows.weights is None else factors * rows.weights
            cases = replace(cases, columns={**cases.columns, "weight": weights}, known_curve=None)
        return replace(cases, all_rows=None if is_labelled.all() else rows).take(is_labelled)

    def part(self, keeps: Callable[["Cases"], Flags]) -> "Cases":
        """Some of the cases, with the same part of `all_rows`."""
        rows = self.all_rows and self.all_rows.take(keeps(self.all_rows))
        return replace(self, all_rows=rows, known_curve=None).take(keeps(self))

    def without(self, *roles: str) -> "Cases":
        columns = {role: values for role, values in self.columns.items() if role not in roles}
        return replace(
            self, columns=columns, known_curve=None if "weight" in roles else self._curve_so_far
        )

    @property
    def _curve_so_far(self) -> Curve | None:
        return vars(self).get("curve", self.known_curve)

    def complete(self) -> "Cases":
        """The usable rows that every other model scored too."""
        cases = self.usable()
        is_scored = [~np.isnan(scores) for scores in cases.rivals.values()]
        return cases.take(np.logical_and.reduce(is_scored)) if is_scored else cases

    def alone(self, *without: str) -> "Cases":
        """The same cases with no other model's scores, and without these roles."""
        columns = {role: values for role, values in self.columns.items() if role not in without}
        return replace(self, columns=columns, rivals={}, known_curve=self.curve)

    def rescored(self, scores: Scores) -> "Cases":
        return replace(self, scores=scores, known_curve=None)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the cases, whatever their order or their file's format."""
        digest = hashlib.sha256(self.direction.encode())
        for side in self.curve.sides:
            digest.update(len(side).to_bytes(8, "little"))
            for start in range(0, len(side), 1 << 20):
                values = side.values[start : start + (1 << 20)]
                digest.update((values + 0.0).astype("<f8").data)  # adding 0 folds -0.0 into 0.0
            if side.running_mass is not None:
                digest.update(f"{side.weight:.12g} {side.counted}".encode())
                through_ties = side.mass_below(side.position(side.values, "right"))
                digest.update(through_ties.astype("<i8").data)
        if self.amounts is not None:
            rows = np.array([np.nan_to_num(self.amounts, nan=-1), self.scores, self.is_positive])
            if self.counts is not None:
                rows = np.vstack([self.counts, rows])
            digest.update((rows[:, np.lexsort(rows)] + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()


def numbered_from_0(codes: Integers) -> Integers:
    """Each code's place among those that occur. Codes that lie close together need no sort.

    >>> numbered_from_0(np.array([5, 2, 5]))
    array([1, 0, 1])
    """
    if codes.dtype.kind != "i" or not len(codes):
        return np.unique(codes, return_inverse=True)[1]
    lowest, highest = int(codes.min()), int(codes.max())
    if highest - lowest > 4 * len(codes):
        return np.unique(codes, return_inverse=True)[1]
    offsets = codes.astype(np.int64, copy=False)
    offsets = offsets - lowest if lowest else offsets
    occurs = np.zeros(highest - lowest + 1, np.bool_)
    occurs[offsets] = True
    return offsets if occurs.all() else (occurs.cumsum() - 1)[offsets]


def unscored_shares(counts: NDArray[Any]) -> tuple[float, float]:
    """The share of either class that has no score. Unlabelled rows are shared out in proportion.

    `counts` has the rows without and with a score, of negatives, positives and unlabelled rows.

    >>> unscored_shares(np.array([10, 90, 0, 100, 0, 0]))
    (0.1, 0.0)
    """
    labelled, unlabelled = np.split(counts.reshape(3, 2).astype(np.float64), [2])
    sizes = labelled.sum(axis=1, keepdims=True)
    rows = labelled + unlabelled * sizes / (sizes.sum() or 1)
    negatives, positives = (
        float(gaps / (gaps + scored)) if scored else 0.0 for gaps, scored in rows
    )
    return negatives, positives
