"""A question with a number for an answer, and how a reply is marked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

import numpy as np

from rejectcore.learn.numbers import decimal, read_number, relation

_HALF_A_HUNDREDTH = 0.005 + 1e-9  # so that 0.125 may be rounded either way
_NEARLY = 3 * _HALF_A_HUNDREDTH


@dataclass(frozen=True)
class Exercise:
    question: str
    answer: float
    formula: str  # all that the question needs, which the lesson shows above it
    hint: str
    working: str  # leads up to the answer, which follows an equals sign
    slips: tuple[tuple[float, str], ...]  # where each wrong idea leads, and the hint that names it

    @property
    def solution(self) -> str:
        return f"{self.working} {relation(self.answer)} {decimal(self.answer)}."

    @property
    def tells_ideas_apart(self) -> bool:
        """Whether every idea, right or wrong, leads to a reply of its own, even once rounded."""
        ends = np.sort([self.answer, *(slip for slip, _ in self.slips)])
        return bool(np.diff(ends).min() > _NEARLY)


Question = Callable[[np.random.Generator], Exercise]


@dataclass(frozen=True)
class Feedback:
    verdict: Literal["right", "wrong"]
    text: str


@lru_cache(maxsize=256)
def draw(question: Question, attempt: int) -> Exercise:
    """A question's numbers: the same for every student, and never the same twice running."""
    return next(islice(series(question), attempt, None))


def series(question: Question) -> Iterator[Exercise]:
    """Without the numbers on which a wrong idea would pass, or get another's hint."""
    generator, previous = np.random.default_rng(list(question.__name__.encode())), ""
    while True:
        exercise = question(generator)
        if exercise.tells_ideas_apart and exercise.question != previous:
            previous = exercise.question
            yield exercise


def mark(exercise: Exercise, reply: str) -> Feedback:
    """A reply is right if it matches to two decimals."""
    value = read_number(reply)

    def matches(target: float, reading: float = value) -> bool:
        return abs(reading - target) <= _HALF_A_HUNDREDTH

    if matches(exercise.answer):
        return Feedback("right", f"Right. {exercise.solution}")
    for slip, hint in exercise.slips:
        if matches(slip):
            return Feedback("wrong", f"Not yet. {hint}")
    if 0 < exercise.answer <= 1 < value and matches(exercise.answer, value / 100):
        return Feedback("wrong", "Nearly. If that is a percentage, add the % sign.")
    if abs(value - exercise.answer) <= _NEARLY:
        return Feedback("wrong", "Nearly. Round only at the end, to two decimals.")
    return Feedback("wrong", f"Not yet. {exercise.hint}")
