"""A ROC curve, built by walking down the cases from the highest score."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rejectcore.core import Cases, Floats, InputError
from rejectcore.learn.confusion import Confusion

TIED_ROWS = (4, 5, 6, 7, 8)  # in the lecture's cases: three positives and two negatives


@dataclass(frozen=True)
class Row:
    number: int  # from 1, in the order that the cases were given
    is_positive: bool
    score: float
    counts: Confusion  # with the threshold at this score


@dataclass(frozen=True, eq=False)
class Walk:
    """The threshold has come down to the score of the `step`-th highest case."""

    cases: Cases
    step: int

    def __post_init__(self) -> None:
        if self.cases.is_positive.all() or not self.cases.is_positive.any():
            present, absent = ("p", "n") if self.cases.is_positive[0] else ("n", "p")
            raise InputError(
                f"Every case is {present}, and a curve needs both classes",
                f"change one to {absent}",
            )

    @cached_property
    def rows(self) -> list[Row]:
        """The rows in order, from the highest score."""
        labels, scores = self.cases.is_positive.tolist(), self.cases.scores.tolist()
        return [
            Row(row + 1, labels[row], scores[row], Confusion.at(self.cases.curve, scores[row]))
            for row in np.argsort(-self.cases.scores, kind="stable").tolist()
        ]

    @property
    def threshold(self) -> float:
        return self.rows[self.step - 1].score if self.step else math.inf

    @property
    def counts(self) -> Confusion:
        return Confusion.at(self.cases.curve, self.threshold)

    @property
    def latest(self) -> list[Row]:
        """The cases at the threshold. No threshold can part them, so they pass together."""
        return [row for row in self.rows if row.score == self.threshold]

    @property
    def latest_move(self) -> tuple[int, int]:
        """The latest move, in steps to the right and steps up."""
        up = sum(row.is_positive for row in self.latest)
        return len(self.latest) - up, up

    @property
    def path(self) -> tuple[Floats, Floats]:
        """The FPR and TPR of the points so far."""
        curve = self.cases.curve
        reached = curve.thresholds >= self.threshold
        return curve.fpr[reached], curve.tpr[reached]

    @property
    def moves(self) -> list[Literal["up", "right", "tie"]]:
        """The move from each point so far to the next."""
        right, up = np.diff(self.path) > 0
        return [
            "tie" if x and y else "up" if y else "right" for x, y in zip(right, up, strict=True)
        ]

    @property
    def steps(self) -> list[int]:
        """How many cases have been passed at each point of the whole curve."""
        return sorted({0, *(row.counts.flagged for row in self.rows)})


def with_tie(cases: Cases) -> Cases:
    """The cases numbered `TIED_ROWS` all get the score of the first of them."""
    scores, rows = cases.scores.copy(), np.array(TIED_ROWS) - 1
    scores[rows] = scores[rows[0]]
    return cases.rescored(scores)


def step_past_tie(cases: Cases) -> int:
    return int(np.count_nonzero(cases.scores >= cases.scores[TIED_ROWS[0] - 1]))


def with_case(
    cases: Cases, row: int, *, is_positive: bool | None = None, score: float | None = None
) -> Cases:
    """One case changed, by its position from 0."""
    labels, scores = cases.is_positive.copy(), cases.scores.copy()
    if is_positive is not None:
        labels[row] = is_positive
    if score is not None:
        scores[row] = score
    return Cases(labels, scores)
