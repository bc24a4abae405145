"""Answer or defer: one threshold on a confidence.

A right answer is the positive class. The rule's positive zone answers, its review zone defers, and
its negative zone is empty, so all that measures a `Rule` measures this one.
"""

import math
from dataclasses import dataclass

import numpy as np

from rejectcore.core.cap import SHARE_ROUNDING
from rejectcore.core.costs import ROUNDING, Costs
from rejectcore.core.curve import Curve
from rejectcore.core.cuts import Cuts
from rejectcore.core.memo import cache_per_object
from rejectcore.core.rule import Rule, from_oriented, oriented
from rejectcore.core.types import Direction, Floats


def answering_from(threshold: float, direction: Direction) -> Rule:
    """The rule that answers from this oriented threshold on, and defers the rest.

    >>> answering_from(0.9, "higher").decide([0.5, 0.9, None])
    array([-1,  1, -1], dtype=int8)
    """
    return from_oriented(-math.inf, threshold, direction)


def threshold_of(rule: Rule) -> float:
    """A deferring rule's threshold, in the confidence's own units."""
    return rule.upper if rule.direction == "higher" else rule.lower


def is_deferring(rule: Rule) -> bool:
    return oriented(rule)[0] == -math.inf


def error_among_answers(table: Floats) -> float | None:
    """The share of wrong answers in a 2×3 table. None where nothing is answered."""
    answered = table[:, 2].sum()
    return float(table[0, 2] / answered) if answered else None


@dataclass(frozen=True, eq=False)
class Ladder:
    """Every cut, from the one that answers all cases to the one that answers none."""

    cuts: Cuts
    deferred: Floats  # these two are shares of all cases
    wrong: Floats

    def last_within(self, cap: float) -> int:
        return int(self.deferred.searchsorted(cap + SHARE_ROUNDING if cap else 0, "right")) - 1


@cache_per_object
def ladder_of(curve: Curve) -> Ladder:
    cuts = Cuts.below(*curve.sides, np.union1d(*(side.values for side in curve.sides)))
    wrong = 1 - curve.prior
    return Ladder(cuts, wrong * cuts.tnr + curve.prior * cuts.fnr, wrong * cuts.fpr)


def cheapest_deferral(curve: Curve, costs: Costs, cap: float | None) -> Rule:
    """The cheapest deferring rule. Of equally cheap ones, that which answers most."""
    ladder = ladder_of(curve)
    cost = costs.reject * ladder.deferred + costs.fp * ladder.wrong
    cost = cost[: ladder.last_within(1 if cap is None else cap) + 1]
    best = int(np.argmax(cost <= cost.min() * (1 + ROUNDING)))
    return answering_from(ladder.cuts.threshold(best), curve.direction)


def fullest_deferral(curve: Curve, cap: float) -> Rule:
    """The rule that defers as many of the least sure cases as the cap allows."""
    ladder = ladder_of(curve)
    return answering_from(ladder.cuts.threshold(ladder.last_within(cap)), curve.direction)
