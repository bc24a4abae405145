"""A rule is two thresholds. This is the one definition of the three zones."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.core import inputs
from rejectcore.core.comparisons import NEGATIVE_ZONE, POSITIVE_ZONE, Branch, Chain, Condition
from rejectcore.core.curve import sign_of
from rejectcore.core.errors import InputError
from rejectcore.core.types import Direction

NEGATIVE, REJECT, POSITIVE = 0, -1, 1
ZONES = ("negative", "reject", "positive")  # the order of every table's columns


@dataclass(frozen=True)
class Rule:
    """Two thresholds in the units of the scores, with `lower <= upper`.

    ========= ========== ==================== ==========
    direction negative   reject               positive
    ========= ========== ==================== ==========
    higher    s < lower  lower <= s < upper   s >= upper
    lower     s > upper  lower < s <= upper   s <= lower
    ========= ========== ==================== ==========

    An infinite threshold empties a zone, even of infinite scores.
    """

    lower: float
    upper: float
    direction: Direction = "higher"

    def __post_init__(self) -> None:
        sign_of(self.direction)
        for name in ("lower", "upper"):
            value = getattr(self, name)
            if not isinstance(value, (float, Real)) or math.isnan(value):
                raise InputError(f"The {name} threshold is {inputs.shown(value)}", "give a number")
            object.__setattr__(self, name, float(value) + 0.0)  # never -0.0
        if self.lower > self.upper:
            raise InputError(
                f"The lower threshold ({self.lower!r}) is above the upper one ({self.upper!r})",
                "swap them",
            )

    def decide(self, scores: ArrayLike) -> NDArray[np.int8]:
        """0 for negative, 1 for positive and -1 for reject. A missing score is rejected.

        >>> Rule(0.3, 0.7).decide([0.1, 0.3, 0.7, None])
        array([ 0, -1,  1, -1], dtype=int8)
        """
        if np.isscalar(scores):
            return self.decide([scores]).reshape(())  # type: ignore[arg-type]
        values = inputs.numbers(scores, "scores")
        if self.direction == "lower":
            values = -values
        # As float64 scalars, or NumPy would round them to the precision of float32 scores.
        lower, upper = np.array(oriented(self))
        decisions = np.full(len(values), REJECT, np.int8)
        decisions[values < lower if lower < np.inf else ~np.isnan(values)] = NEGATIVE
        if upper < np.inf:
            decisions[values >= upper] = POSITIVE
        return decisions

    def comparisons(self) -> Chain:
        """The rule as an if-else chain. An empty zone has no branch."""
        first, second = oriented(self)
        if first == math.inf or second == -math.inf:
            return Chain(("score",), (), NEGATIVE_ZONE if first == math.inf else POSITIVE_ZONE)
        negative, positive = (
            (Condition("score", "<", self.lower), Condition("score", ">=", self.upper))
            if self.direction == "higher"
            else (Condition("score", ">", self.upper), Condition("score", "<=", self.lower))
        )
        zones = ((negative, NEGATIVE_ZONE), (positive, POSITIVE_ZONE))
        branches = (Branch((test,), zone) for test, zone in zones if math.isfinite(test.value))
        return Chain(("score",), tuple(branches))


def oriented(rule: Rule) -> tuple[float, float]:
    """The thresholds that border the negative and the positive zone, with higher as positive."""
    return (rule.lower, rule.upper) if rule.direction == "higher" else (-rule.upper, -rule.lower)


def from_oriented(lower: float, upper: float, direction: Direction) -> Rule:
    """The inverse of `oriented`."""
    return Rule(lower, upper) if direction == "higher" else Rule(-upper, -lower, direction)
