"""From what a model writes to one score a case: logits, log-probabilities, a number a class."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rejectcore.core.comparisons import Branch, Chain, Condition
from rejectcore.core.types import Floats, Scores

# "exp" and "logistic" turn one number into a probability. "softmax" does so with a number for each
# class, and "difference" takes the negative class's margin from the positive one's.
Step = Literal["exp", "logistic", "softmax", "difference"]
Chosen = NDArray[np.int16]  # each row's class, as its place among the classes
Read = Callable[[int], Scores]  # the numbers of the class at this place

# Logits that lie further apart count as this far, since some databases fail on an underflow.
WIDEST_GAP = 500
_BEYOND_EXP = 800.0  # exp is 0 below minus this, and infinite above it


def probabilities(numbers: Scores, step: Step | None) -> Scores:
    """Log-probabilities or single logits as probabilities. Other steps leave the numbers alone."""
    if step not in ("exp", "logistic"):
        return numbers
    values = numbers.astype(np.float64)
    with np.errstate(over="ignore"):
        return np.exp(values) if step == "exp" else 1 / (1 + np.exp(-values))


def surest(read: Read, classes: int, sign: int) -> tuple[Floats, Chosen]:
    """Each row's largest number, or for a sign of -1 its smallest, and which class has it.

    Of equals it is the first, and a gap in any class gives NaN. It holds one class at a time.
    """
    best = sign * read(0).astype(np.float64)
    chosen = np.zeros(len(best), np.int16)
    for at in range(1, classes):
        numbers = sign * read(at)
        np.putmask(chosen, numbers > best, at)
        np.maximum(best, numbers, out=best)
    return sign * best, chosen


def softmax(read: Read, classes: int, own: Floats, chosen: Chosen) -> Floats:
    """The probability of the chosen class, whose logit is `own`: 1 / Σ exp(logit − own).

    >>> logits = np.log([[1.0], [3.0]])
    >>> softmax(logits.__getitem__, 2, *surest(logits.__getitem__, 2, 1)).round(9)
    array([0.75])
    """
    total = np.zeros(len(own))
    for at in range(classes):
        with np.errstate(invalid="ignore", over="ignore"):
            gaps = np.clip(read(at) - own, -WIDEST_GAP, WIDEST_GAP)
        total += np.where(chosen == at, 1, np.exp(gaps))
    return 1 / total


def before_step(chain: Chain, step: Step | None) -> Chain:
    """The same rule on log-probabilities or single logits, so that no export needs exp."""
    if step not in ("exp", "logistic"):
        return chain
    branches: list[Branch] = []
    for conditions, zone in chain.branches:
        tests = [_before_step(each, step) for each in conditions]
        if False in tests:
            continue
        if not (open_tests := tuple(each for each in tests if isinstance(each, Condition))):
            return Chain(chain.roles, tuple(branches), zone)
        branches.append(Branch(open_tests, zone))
    return chain._replace(branches=tuple(branches))


def _before_step(condition: Condition, step: Step) -> Condition | bool:
    """By bisection, so that it holds to the last bit. True or False if it holds for any number."""
    role, operator, cut = condition
    if not role.startswith("score"):
        return condition

    def is_above(number: float) -> bool:
        (share,) = probabilities(np.array([number]), step)
        return bool(share >= cut if operator in (">=", "<") else share > cut)

    wants_above, low, high = operator.startswith(">"), -_BEYOND_EXP, _BEYOND_EXP
    if is_above(low) == is_above(high):
        return is_above(low) == wants_above
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return Condition(role, ">=" if wants_above else "<", high)
