"""What one rule does in each segment of the cases, and whether segments differ beyond chance.

Everything follows from each row's cell, its label by its decision, and from what that row costs.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from rejectcore.core import MEASURES, Cases, Floats, Integers
from rejectcore.stats.drift import FALSE_ALARMS, chance_of_difference
from rejectcore.stats.interval import Interval
from rejectcore.stats.limits import REVIEWED, cells_of
from rejectcore.stats.sample import Related, Sample, Share
from rejectcore.stats.variance import LEVEL

# Each share's cells, and those that it is a share of.
SHARES: dict[str, tuple[Any, Any]] = {
    "prevalence": (np.s_[1, :], np.s_[:2, :]),
    "reviewed": REVIEWED,
    "misses": cells_of(MEASURES["sensitivity"]),
    "false_alarms": cells_of(MEASURES["specificity"]),
    "errors": cells_of(MEASURES["ppv"]),  # among a deferring rule's answers
}
_CELLS = 12  # of a `Sample`


def shares_of(sample: Sample, names: Sequence[str]) -> dict[str, Share | None]:
    """None where there is no case to be a share of, or where labels are lacking."""
    completed = sample.completed()
    sources = {name: sample if name in ("reviewed", "errors") else completed for name in names}
    return {name: each.share(*SHARES[name]) if each else None for name, each in sources.items()}


@dataclass(frozen=True, eq=False)
class Segmented:
    cases: Cases
    cells: Integers  # each row's place in a `Sample`'s table
    codes: Integers  # each row's segment
    size: int  # the number of segments
    prior: float | None = None  # for all the cases together, so the segments' own still differ
    like: Related | None = None  # how the rows are related, if the cases have no groups to tell

    def sums(self, values: Floats | None) -> Floats:
        """The summed weights, of shape (segments, 3, 4)."""
        sums = np.bincount(self._places, values, _CELLS * self.size)
        return sums.reshape(-1, 3, 4).astype(np.float64)

    @cached_property
    def _places(self) -> Integers:
        return _CELLS * self.codes.astype(np.int64) + self.cells

    @cached_property
    def _rows(self) -> tuple[Floats, Floats]:
        """Each row's weight at the prior, and its part of the squares."""
        given = self.cases.weights
        largest = 1.0 if given is None else float(given.max())  # keeps the squares finite
        weights = np.ones(len(self.cells)) if given is None else given / largest
        factors = np.ones(3)
        if self.prior is not None:
            classes = np.bincount(self.cells // 4, weights, 3)[:2]
            factors = np.append([1 - self.prior, self.prior] / classes, 0)
        factor = factors[self.cells // 4]
        each_case = 1 / largest if self.cases.is_counted else weights
        return weights * factor, weights * each_case * factor**2

    @cached_property
    def _tables(self) -> Floats:
        return np.array([self.sums(each) for each in self._rows])

    def sample(self, at: int) -> Sample:
        rows = Sample(*self._tables[:, at])
        if self.cases.groups is None:
            return replace(rows, related=self.like)
        own, _ = self._groups_in(at)
        return replace(rows, related=Related(rows, own.T @ own))

    def rest(self, at: int) -> Sample:
        """All the other segments together."""
        rows = Sample(*np.delete(self._tables, at, axis=1).sum(axis=1))
        if self.cases.groups is None:
            return replace(rows, related=self.like)
        own, whole = self._groups_in(at)
        products = self._products - whole.T @ whole + (whole - own).T @ (whole - own)
        return replace(rows, related=Related(rows, products))

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers, Integers]:
        """Each row's pair of a segment and a group, and each pair's segment and group."""
        members = self.cases.members
        groups = int(members.max()) + 1
        pairs, places = np.unique(self.codes * np.int64(groups) + members, return_inverse=True)
        return places, pairs // groups, pairs % groups

    @cached_property
    def _in_cells(self) -> tuple[Any, Any]:
        """The weights of each pair, and of each whole group."""
        from scipy.sparse import csr_array

        def by(units: Integers) -> Any:
            return csr_array((self._rows[0], (units, self.cells)), (units.max() + 1, _CELLS))

        return by(self._pairs[0]), by(self.cases.members)

    @cached_property
    def _products(self) -> Floats:
        whole = self._in_cells[1]
        return np.asarray((whole.T @ whole).toarray())

    def _groups_in(self, at: int) -> tuple[Floats, Floats]:
        """The weights of the groups that have rows in a segment: there, and anywhere."""
        (_, segments, groups), (own, whole) = self._pairs, self._in_cells
        pairs = slice(*segments.searchsorted([at, at + 1]))
        return own[pairs].toarray(), whole[groups[pairs]].toarray()

    def costs(self, prices: Floats, effect: float = 1.0) -> list[Interval | None]:
        """Each segment's cost a case. `prices` is a 2×3 table, or one for each row.

        `effect` multiplies the variances, for related rows whose groups are not known.
        """
        count, (labels, zones) = len(self.cells), np.divmod(self.cells, 4)
        each_rows = np.broadcast_to(prices, (count, 2, 3))
        paid = each_rows[np.arange(count), np.minimum(labels, 1), zones]
        # A zone's labelled cases stand for all of it, as in `Sample.completed`.
        labelled, every = self._tables[0, :, :2].sum(axis=1), self._tables[0].sum(axis=1)
        is_known = ~((labelled == 0) & (every > 0)).any(axis=1) & labelled.any(axis=1)
        stands_for = every / np.where(labelled > 0, labelled, np.inf)
        factor = stands_for[self.codes, zones] * (labels < 2)
        weights, squares = self._rows[0] * factor, self._rows[1] * factor**2

        def total(values: Floats) -> Floats:
            return np.bincount(self.codes, values, self.size).astype(np.float64)

        mass = np.where(is_known, total(weights), 1)
        means = total(weights * paid) / mass
        gaps = paid - means[self.codes]
        spread, unit = total(squares * gaps**2), total(squares) / mass
        if self.cases.groups is not None:
            places, segments, _ = self._pairs
            spread_of_groups, size = (
                np.bincount(segments, np.bincount(places, each) ** 2, self.size)
                for each in (weights * gaps, weights)
            )
            spread, unit = np.maximum(spread, spread_of_groups), np.maximum(unit, size / mass)
        # One more error in either class, for the errors that are too rare to have been seen.
        errors = np.square(prices[..., 0] - prices[..., 2]).sum(axis=-1)
        unseen = unit**2 * total(weights * errors) / mass
        reach = ndtri((1 + LEVEL) / 2) * np.sqrt(effect * (spread + unseen)) / mass
        ends = np.clip([means - reach, means + reach], prices.min(), prices.max())
        return [
            Interval(mean, min(low, mean), max(high, mean), LEVEL, "normal") if known else None
            for mean, low, high, known in zip(means.tolist(), *ends.tolist(), is_known, strict=True)
        ]


@dataclass(frozen=True)
class Gap:
    """One segment's share against that of all the others."""

    segment: int
    measure: str
    own: float
    rest: float
    p_value: float  # corrected for the number of comparisons

    @property
    def is_beyond_chance(self) -> bool:
        return self.p_value <= FALSE_ALARMS

    @property
    def size(self) -> float:
        """Cohen's h, on which a gap between rare events can be set against any other."""
        return 2 * abs(math.asin(math.sqrt(self.own)) - math.asin(math.sqrt(self.rest)))


def gaps_among(
    segmented: Segmented,
    tested: Mapping[int, Mapping[str, Share | None]],
    measures: Sequence[str],
    checks: int = 1,
) -> list[Gap]:
    """The largest that chance cannot explain comes first, or else the one that it explains least.

    All are Bonferroni-corrected together, and over so many `checks`.
    """

    def each() -> Iterator[Gap]:
        for at, shares in tested.items():
            for measure, rest in shares_of(segmented.rest(at), measures).items():
                own = shares[measure]
                # Of two segments, each is the other's rest, so only the higher is asked.
                if own and rest and (segmented.size > 2 or (own.value, at) > (rest.value, 1 - at)):
                    yield Gap(at, measure, own.value, rest.value, chance_of_difference(own, rest))

    def rank(gap: Gap) -> tuple[float, float]:
        return (0 if gap.p_value * tests <= FALSE_ALARMS else gap.p_value), -gap.size

    gaps = list(each())
    tests = checks * len(gaps)
    return [replace(gap, p_value=min(gap.p_value * tests, 1)) for gap in sorted(gaps, key=rank)]
