"""Cases: columns by role, and the names that users know them by. Every source ends as these."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import inputs
from rejectcore.core.curve import Curve, prior_of, roc, roc_from_counts
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.segments import Segments
from rejectcore.core.sorted_class import SortedClass
from rejectcore.core.types import Direction, Flags, Floats, Integers, Scale, Scores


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

    @property
    def as_the_cap_counts(self) -> "Cases":
        return self.unweighted if self.cap_counts_rows else self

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
        )

    @property
    def score_title(self) -> str:
        """What the thresholds are on, which for a confidence is not its column as it stands."""
        return f"P({self.positive_name})" if self.notation.confidence else self.score_name

    @property
    def weights(self) -> Floats | None:
        return self.columns.get("weight")

    @property
    def amounts(self) -> Floats | None:
        """NaN where one is missing."""
        return self.columns.get("amount")

    @property
    def has_amounts(self) -> bool:
        """Whether any case has one above 0."""
        return self.amounts is not None and bool((self.amounts > 0).any())

    @property
    def groups(self) -> Integers | None:
        return self.columns.get("group")

    @property
    def is_test(self) -> Flags | None:
        return self.columns.get("split")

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
        return np.unique(self.groups, return_inverse=True)[1]

    def by_member(self, rows: Flags) -> Floats:
        """The weight of these rows in each unit of sampling."""
        weights = rows if self.weights is None else rows * self.weights
        return np.bincount(self.members, weights).astype(np.float64)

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
            replace(first.rescored(scores), score_name=name, direction=direction)
            for (name, scores), direction in zip(
                self.rivals.items(), self.all_directions[1:], strict=True
            )
        )
        return [first, *others]

    def take(self, rows: Flags) -> "Cases":
        if rows.all():
            return self
        return replace(
            self,
            is_positive=self.is_positive[rows],
            scores=self.scores[rows],
            columns={role: values[rows] for role, values in self.columns.items()},
            rivals={name: values[rows] for name, values in self.rivals.items()},
            known_curve=None,
        )

    def share_without_score(self) -> tuple[float, float]:
        """`unscored`, for cases that still have all their rows."""
        kinds = np.where(self.is_labelled, self.is_positive, 2) * 2 + ~np.isnan(self.scores)
        weights = None if self.cap_counts_rows else self.weights
        if weights is not None:  # a row without a score need not have a weight
            is_given = np.isfinite(weights) & (weights >= 0)
            weights = np.where(is_given, weights, weights[is_given].mean() if is_given.any() else 1)
        return unscored_shares(np.bincount(kinds, weights, 6))

    def usable(self, among: Flags | bool = True) -> "Cases":
        """The rows that have a label and a score. `unscored` keeps the share that had no score."""
        has_score, cases = ~np.isnan(self.scores), self
        if not has_score.all():
            cases = replace(self, unscored=self.share_without_score())
        if "labelled" in self.columns:
            columns = {role: values for role, values in self.columns.items() if role != "labelled"}
            cases = replace(cases, columns=columns)
        return cases.take(has_score & self.is_labelled & among)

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
            digest.update((rows[:, np.lexsort(rows)] + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()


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
