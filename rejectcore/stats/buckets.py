"""The ROC rule for data that stays where it is, and only answers with sums over ranges of scores.

The cost inside a bucket is bounded by its sums. So only the buckets that could hold a threshold
of the cheapest rule are split, until none is left or the budget of rows is spent.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rejectcore.core import CostBatch, Costs, Curve, InputError, SortedClass, prior_of
from rejectcore.core.bucketing import Bucketing
from rejectcore.core.cap import blocks_within_cap
from rejectcore.core.cuts import Cuts
from rejectcore.core.decimals import threshold_between
from rejectcore.core.hull import blocks_touched
from rejectcore.core.outcome import Outcome, evaluate, within_cap
from rejectcore.core.roc_rule import roc_rule
from rejectcore.core.rule import Rule, from_oriented
from rejectcore.core.types import Direction, Flags, Floats

# A pass over the data costs far more than a few thousand rows of answer.
_FEWEST_PIECES, _MOST_PIECES = 8192, 65536
_PIECES_A_BUCKET = 64


class BucketProblem(NamedTuple):
    costs: Costs
    prior: float | None = None
    max_reject_rate: float | None = None


@dataclass(frozen=True, eq=False)
class Buckets:
    """Ranges of oriented scores that do not overlap, in ascending order. None is empty."""

    lowest: Floats
    highest: Floats
    negatives: Floats  # weighted
    positives: Floats
    rows: Floats

    @staticmethod
    def of(table: Floats) -> "Buckets":
        """Buckets from one row each, in any order, with the fields as columns."""
        table = table.reshape(-1, len(fields(Buckets)))
        return Buckets(*table[table[:, 0].argsort()].T)

    @property
    def table(self) -> Floats:
        return np.column_stack([getattr(self, field.name) for field in fields(self)])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def curve(self) -> Curve:
        """The curve with each bucket as one tied score, which is its position."""
        return self.best_curve(np.zeros(len(self), np.bool_))

    def best_curve(self, opened: Flags) -> Curve:
        """Likewise, but in the opened buckets every positive outranks every negative."""
        positions = np.arange(len(self), dtype=np.float64)
        negatives, positives = (
            SortedClass.of_sorted(scores[weights > 0], weights[weights > 0])
            for scores, weights in (
                (positions, self.negatives),
                (positions + opened / 2, self.positives),
            )
        )
        return Curve(negatives, positives)

    def threshold(self, position: float) -> float:
        """A threshold on `curve`, as one on the scores."""
        if math.isinf(position):
            return position
        below, above = self.highest[math.ceil(position) - 1], self.lowest[math.ceil(position)]
        threshold = threshold_between(below, above)
        if threshold <= below:
            raise InputError(
                "No threshold fits between the largest finite score and the infinite ones",
                "clip the scores",
            )
        return threshold


# Sums the rows whose score is from `starts[i]` to `ends[i]`, for the last start that it reaches:
# one bucket a start, or with the flag one a distinct score.
Summarise = Callable[[Floats, Floats, bool], Buckets]


@dataclass(frozen=True)
class BucketFit:
    """A rule fitted without collecting the data."""

    rule: Rule
    outcome: Outcome  # on all the data, and exact even where the rule is not
    exact: bool  # whether it is the very rule that `roc_rule` finds in memory
    max_excess_cost: float  # proven: no rule is cheaper by more than this, per case
    rows_collected: int
    passes: int


def fit_by_buckets(
    whole: Buckets,
    summarise: Summarise,
    problem: BucketProblem,
    direction: Direction,
    max_rows: int,
) -> BucketFit:
    """Starts from one bucket of all the data, and asks for at most `max_rows` more."""
    buckets, collected, passes = whole, 0, 0
    prior = prior_of(buckets.curve, problem.prior)
    while True:
        opened, binding_cap = _undecided(buckets, problem, prior)
        finer = _split(buckets, opened, summarise, max_rows - collected)
        if finer is None:
            break
        buckets, collected, passes = finer[0], collected + finer[1], passes + 1

    costs, curve = problem.costs, buckets.curve
    cuts = roc_rule(curve, costs, prior=prior, max_reject_rate=problem.max_reject_rate)
    outcome = evaluate(cuts, curve, costs, prior=prior)
    rule = from_oriented(buckets.threshold(cuts.lower), buckets.threshold(cuts.upper), direction)
    excess = 0.0
    if opened.any():
        excess = max(outcome.cost - _least_cost(buckets, opened, problem, prior, binding_cap), 0.0)
    return BucketFit(rule, outcome, not opened.any(), excess, collected, passes)


def _undecided(
    buckets: Buckets, problem: BucketProblem, prior: float
) -> tuple[Flags, float | None]:
    """The buckets that could hide a cheaper cut, and the cap if it is in the way."""
    costs, curve, cap = problem.costs, buckets.curve, problem.max_reject_rate
    cuts = _edges(buckets)
    can_split = buckets.lowest < buckets.highest
    if cap is not None:
        free = evaluate(roc_rule(curve, costs, prior=prior), curve, costs, prior=prior)
        if not within_cap(free.reject_rate, cap):
            return can_split & blocks_within_cap(cuts.tnr, cuts.fnr, costs, prior, cap), cap
    m1, m2, single = CostBatch.of(costs).slopes(prior)
    slopes = np.concatenate([m1, m2]) if costs.rejecting_pays else single
    # A bucket of one class is a straight piece of the curve, and holds no vertex of the hull.
    mixed = (buckets.negatives > 0) & (buckets.positives > 0)
    return can_split & mixed & blocks_touched(cuts.tnr, cuts.fnr, slopes), None


def _edges(buckets: Buckets) -> Cuts:
    curve = buckets.curve
    return Cuts.below(*curve.sides, np.arange(len(buckets), dtype=np.float64))


def _least_cost(
    buckets: Buckets, opened: Flags, problem: BucketProblem, prior: float, cap: float | None
) -> float:
    """A cost that no rule beats, however the cases lie inside the opened buckets."""
    if cap is not None:
        # Moving either threshold to the best place in its bucket widens the band by at most
        # that bucket.
        cuts = _edges(buckets)
        shares = np.diff((1 - prior) * cuts.tnr + prior * cuts.fnr)[opened]
        cap = min(cap + float(np.sort(shares)[-2:].sum()), 1.0)
    curve = buckets.best_curve(opened)
    rule = roc_rule(curve, problem.costs, prior=prior, max_reject_rate=cap)
    return evaluate(rule, curve, problem.costs, prior=prior).cost


def _split(
    buckets: Buckets, opened: Flags, summarise: Summarise, rows_left: int
) -> tuple[Buckets, int] | None:
    """The buckets after one more pass, and the rows that it took; None where none is possible."""
    if not opened.any() or rows_left < 2:
        return None
    chosen = np.flatnonzero(opened)
    wanted = min(max(_PIECES_A_BUCKET * len(chosen), _FEWEST_PIECES), _MOST_PIECES)
    if buckets.rows[chosen].sum() <= min(wanted, rows_left):
        summary = summarise(buckets.lowest[chosen], buckets.highest[chosen], True)
    else:
        # Half of the budget is kept, because later passes aim better.
        allowed = min(wanted, max(rows_left // 2, 2))
        largest = np.argsort(-buckets.rows[chosen], kind="stable")[: allowed // 2]
        chosen = np.sort(chosen[largest])
        rows = buckets.rows[chosen]
        pieces = 2 + (allowed - 2 * len(chosen)) * (rows / rows.sum() + 1 / len(rows)) // 2
        starts = [
            _starts(buckets.lowest[index], buckets.highest[index], int(count))
            for index, count in zip(chosen, pieces, strict=True)
        ]
        ends = np.repeat(buckets.highest[chosen], [len(each) for each in starts])
        summary = summarise(np.concatenate(starts), ends, False)
    if summary.rows.sum() != buckets.rows[chosen].sum():
        raise InputError(
            "The data changed between two passes over it", "save it to a table, and fit from that"
        )
    kept = np.delete(buckets.table, chosen, axis=0)
    return Buckets.of(np.concatenate([kept, summary.table])), len(summary)


def _starts(lowest: float, highest: float, pieces: int) -> Floats:
    """Where at most so many pieces of a range start. Its two ends never share a piece.

    Up to half are those of `Bucketing`, which copes with infinities and with scores that span
    hundreds of orders of magnitude. The others are spread evenly over the values, which saves
    passes where a range reaches down to 0.
    """
    by_float = Bucketing.across(np.array([lowest, highest]), pieces // 2 + 1).starts
    by_float = by_float[(by_float > lowest) & (by_float <= highest)]
    along = np.linspace(0, 1, pieces - len(by_float) + 1)[1:-1]
    with np.errstate(invalid="ignore", over="ignore"):
        inner = np.concatenate([by_float, lowest * (1 - along) + highest * along])
    starts: Floats = np.unique(np.append(inner[(inner > lowest) & (inner <= highest)], lowest))
    return starts
