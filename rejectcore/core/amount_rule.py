"""A table by amount: each band of amounts has its own two thresholds."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.core import inputs
from rejectcore.core.cases import Cases
from rejectcore.core.comparisons import REVIEW_ZONE, Branch, Chain, Condition
from rejectcore.core.errors import InputError
from rejectcore.core.rule import REJECT, Rule
from rejectcore.core.types import Direction, Floats, Integers
from rejectcore.core.unsorted_class import chunks


@dataclass(frozen=True)
class AmountRule:
    """A band runs from its start to below the next one's. The first starts at 0.

    A case with no amount, or a negative one, goes to review.
    """

    starts: tuple[float, ...]
    rules: tuple[Rule, ...]

    def __post_init__(self) -> None:
        ends = pairwise([*self.starts, math.inf])
        if self.starts[:1] != (0,) or not all(start < end for start, end in ends):
            raise InputError("The bands of amounts do not rise from 0", "put them in order")
        if len(self.rules) != len(self.starts) or len({r.direction for r in self.rules}) > 1:
            raise InputError("The bands' rules do not match", "give one each, of one direction")

    @property
    def direction(self) -> Direction:
        return self.rules[0].direction

    @property
    def bands(self) -> list[tuple[float, float, Rule]]:
        """Each band's start, its end and its thresholds."""
        return list(zip(self.starts, [*self.starts[1:], math.inf], self.rules, strict=True))

    def band_of(self, amounts: Floats) -> Integers:
        """-1 for an amount that is missing or negative."""
        bands = np.full(np.shape(amounts), -1, np.min_scalar_type(-len(self.starts)))
        for start in np.array(self.starts, np.float64)[:, None]:  # quicker than a search in so few
            bands += amounts >= start
        return bands.astype(np.int64)

    def decide(self, scores: ArrayLike, amounts: ArrayLike) -> NDArray[np.int8]:
        """0 for negative, 1 for positive and -1 for reject.

        >>> table = AmountRule((0, 100), (Rule(0.5, 0.5), Rule(0.2, 0.7)))
        >>> table.decide([0.3, 0.3, 0.3], [99, 100, None])
        array([ 0, -1, -1], dtype=int8)
        """
        if np.isscalar(scores):
            return self.decide([scores], [amounts]).reshape(())  # type: ignore[arg-type]
        values, sizes = inputs.numbers(scores, "scores"), inputs.numbers(amounts, "amounts")
        inputs.same_length(len(values), sizes, "amounts", "scores")
        bands = self.band_of(sizes.astype(np.float64))
        decisions = np.full(len(values), REJECT, np.int8)
        for band, rule in enumerate(self.rules):
            rows = np.flatnonzero(bands == band)
            decisions[rows] = rule.decide(values[rows])
        return decisions

    def comparisons(self) -> Chain:
        """The bands from the lowest up, each closed by a branch that takes the rest of it."""
        branches = [Branch((Condition("amount", "<", 0.0),), REVIEW_ZONE)]
        for _, end, rule in self.bands:
            inside = (Condition("amount", "<", float(end)),) if end < math.inf else ()
            _, own, otherwise = rule.comparisons()
            if rule.lower == rule.upper and own:  # the last comparison takes all that is left
                own, otherwise = own[:-1], own[-1].zone
            branches += [Branch(inside + tests, zone) for tests, zone in own]
            if inside:
                branches.append(Branch(inside, otherwise))
        return Chain(("score", "amount"), tuple(branches), otherwise)


AnyRule = Rule | AmountRule


def as_table(rule: AnyRule) -> AmountRule:
    return rule if isinstance(rule, AmountRule) else AmountRule((0.0,), (rule,))


def pairs_of(rule: AnyRule) -> tuple[Rule, ...]:
    return as_table(rule).rules


def common_bands(*rules: AnyRule) -> list[tuple[float, float, list[Rule]]]:
    """The ranges of amounts in which none of them changes, with each one's thresholds there."""
    tables = [*map(as_table, rules)]
    starts = sorted({start for table in tables for start in table.starts})
    return [
        (start, end, [table.rules[bisect_right(table.starts, start) - 1] for table in tables])
        for start, end in pairwise([*starts, math.inf])
    ]


def zones_for(rule: AnyRule, scores: ArrayLike, amounts: Floats | None) -> NDArray[np.int8]:
    """Each case's zone, from 0 for negative to 2 for positive. A single pair needs no amounts."""
    if isinstance(rule, Rule):
        return _zones_of(rule.decide(scores))
    if amounts is None:
        raise InputError("The thresholds depend on the amount", "give each case's", "amount")
    return _zones_of(rule.decide(scores, amounts))


def _zones_of(decisions: NDArray[np.int8]) -> NDArray[np.int8]:
    """
    >>> _zones_of(np.array([0, REJECT, 1], np.int8))
    array([0, 1, 2], dtype=int8)
    """
    return np.asarray(np.abs(decisions) + (decisions == 1))


def zones_of_cases(rule: AnyRule, cases: Cases, part: slice = slice(None)) -> NDArray[np.int8]:
    scores, amounts = cases.scores[part], None if cases.amounts is None else cases.amounts[part]
    zones = np.empty(len(scores), np.int8)
    for chunk in chunks(max(len(scores), 1)):
        zones[chunk] = zones_for(rule, scores[chunk], None if amounts is None else amounts[chunk])
    return zones
