"""Cases as a table of labels by zones, and how precisely that table gives a share or a cost."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rejectcore.core import Cases, CostBatch, Costs, Flags, Floats, InputError, Integers
from rejectcore.core.amount_rule import AnyRule, zones_of_cases

_CHUNK = 1 << 20
# A stray blank label must not switch the test of the cost off.
_MOST_UNLABELLED = 0.01


@dataclass(frozen=True)
class Share:
    value: float
    cases: float  # the size of a plain random sample that would be as precise


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows: negatives, positives, unlabelled. Columns: negative, reject, positive, no score."""

    weights: Floats
    squares: Floats  # of the cases' weights, which tell how precise the sums are
    related: "Related | None" = None  # its own groups, or those of a sample like it

    @staticmethod
    def of(counts: Floats, effective_cases: tuple[float, float]) -> "Sample":
        """A sample from a 2×3 table, and the effective size of either class."""
        weights = np.pad(counts / counts.sum(), ((0, 1), (0, 1)))
        units = weights.sum(axis=1) / [*effective_cases, 1]
        return Sample(weights, weights * units[:, None])

    def with_unscored(self, share: float) -> "Sample":
        """The sample with so many more rows that have neither a score nor a label."""
        weights, squares = self.weights.copy(), self.squares.copy()
        weights[2, 3] = self.weights.sum() * share / (1 - share)
        squares[2, 3] = self.squares.sum() * share / (1 - share)
        return Sample(weights, squares, self.related)

    def scaled(self, factors: Floats) -> "Sample":
        related = self.related and self.related.scaled(factors)
        return Sample(self.weights * factors, self.squares * factors**2, related)

    def without_labels(self, zones: Flags) -> "Sample":
        """The sample with the labels of some of its four columns set aside."""
        weights, squares = self.weights.copy(), self.squares.copy()
        for cells in (weights, squares):
            cells[2, zones] += cells[:2, zones].sum(axis=0)
            cells[:2, zones] = 0
        return Sample(weights, squares, self.related)

    def at_prior(self, prior: float) -> "Sample":
        """The labelled cases, with the classes weighted to this share of positives."""
        return self.scaled(np.append([1 - prior, prior] / self.table.sum(axis=1), 0)[:, None])

    def completed(self) -> "Sample | None":
        """Each zone's labelled cases standing for all of it. None if a zone has no label."""
        labelled, every = self.weights[:2].sum(axis=0), self.weights.sum(axis=0)
        if not self.table.any() or ((labelled == 0) & (every > 0))[:3].any():
            return None
        return self.scaled(np.outer([1, 1, 0], every / np.where(labelled > 0, labelled, np.inf)))

    @property
    def table(self) -> Floats:
        """The 2×3 weights of the cases that have a label and a score."""
        return self.weights[:2, :3]

    @property
    def is_labelled(self) -> bool:
        """Whether every zone has next to all of its labels."""
        return bool(self.weights[:, :3].any() and not self.lacks_labels.any())

    @property
    def lacks_labels(self) -> Flags:
        """For each zone, whether too many of its cases have no label."""
        is_unlabelled: Flags = self.weights[2, :3] > _MOST_UNLABELLED * self.weights[:, :3].sum(
            axis=0
        )
        return is_unlabelled

    def share(self, part: Any, whole: Any) -> Share | None:
        """The weight of some cells within that of more cells, both given as NumPy indices."""
        inside = _cells(part)
        rest = _cells(whole) & ~inside
        first, second = self.weights[inside].sum(), self.weights[rest].sum()
        if first + second == 0:
            return None
        cases = (first + second) ** 2 / (second * self._unit(inside) + first * self._unit(rest))
        if self.related:
            cases /= self.related.effect_on_share(inside, inside | rest)
        return Share(float(first / (first + second)), float(cases))

    def _unit(self, cells: Flags) -> float:
        """What a case in these cells weighs. One imagined case a row keeps that defined."""
        weights, squares = self.weights.sum(axis=1), self.squares.sum(axis=1)
        rows = cells.any(axis=1) & (weights > 0)
        units = squares[rows] / weights[rows] if rows.any() else squares.sum() / weights.sum()
        total = self.weights[cells].sum() + np.sum(units)
        return float((self.squares[cells].sum() + np.sum(units**2)) / total)

    def cost(self, costs: Costs) -> tuple[float, float]:
        """The cost per labelled case, and the variance of that mean."""
        prices, total = CostBatch.of(costs).table[0], self.table.sum()
        mean = float((self.table * prices).sum() / total)
        spread = (self.squares[:2, :3] * (prices - mean) ** 2).sum()
        # One more error in either class, for the errors that are too rare to have been seen.
        units = np.array([self._unit(_cells(row)) for row in (0, 1)])
        unseen = np.square(units * [costs.fp - costs.tn, costs.fn - costs.tp]).sum()
        effect = self.related.effect_on_cost(costs) if self.related else 1.0
        return mean, float(effect * (spread + unseen) / total**2)


@dataclass(frozen=True, eq=False)
class Related:
    """Rows in groups. An effect is how many times that multiplies a variance."""

    rows: Sample  # as if they were independent
    products: Floats  # 12×12: for each two cells, a group's weights in them multiplied, and summed

    def scaled(self, factors: Floats) -> "Related":
        each = np.broadcast_to(factors, (3, 4)).ravel()
        return Related(self.rows.scaled(factors), self.products * np.outer(each, each))

    def effect_on_share(self, part: Flags, whole: Flags) -> float:
        """Half an unseen group of hits, and half of one without, keep it honest for rare hits."""
        weights, plain = self.rows.weights, self.rows.share(part, whole)
        if plain is None or not self._spread(whole):
            return self._worst
        unseen = self._spread(whole) / weights[whole].sum()
        total = weights[whole].sum() + unseen
        share = (weights[part].sum() + unseen / 2) / total
        squares = self._spread(part - share * whole) + unseen**2 * (0.5 - share * (1 - share))
        return max(float(plain.cases * squares / (share * (1 - share) * total**2)), 1.0)

    def effect_on_cost(self, costs: Costs) -> float:
        prices, table = CostBatch.of(costs).table[0], self.rows.table
        if not table.any():
            return self._worst
        gaps = np.pad(prices - (table * prices).sum() / table.sum(), ((0, 1), (0, 1)))
        plain = float((self.rows.squares * gaps**2).sum())
        return max(self._spread(gaps) / plain, 1.0) if plain else self._worst

    @property
    def _worst(self) -> float:
        """Where a group's rows are all alike."""
        squares = float(self.rows.squares.sum())
        return max(float(self.products.sum()) / squares, 1.0) if squares else 1.0

    def _spread(self, values: Floats | Flags) -> float:
        flat = values.ravel().astype(np.float64)
        return max(float(flat @ self.products @ flat), 0.0)


def _cells(index: Any) -> Flags:
    chosen = np.zeros((3, 4), np.bool_)
    chosen[index] = True
    return chosen


def sample_of(rule: AnyRule, cases: Cases) -> Sample:
    weights = cases.weights
    if len(cases.scores) == 0 or (weights is not None and not weights.any()):
        raise InputError("There are no cases to check", "give a file with some rows")
    largest = 1.0 if weights is None else float(weights.max())  # keeps the squares finite
    sums = np.zeros((2, 12))
    for start in range(0, len(cases.scores), _CHUNK):
        part = slice(start, start + _CHUNK)
        cells = _cell_of_each(rule, cases, part)
        for total, power in zip(sums, (1, 2), strict=True):
            each = None if weights is None else (weights[part] / largest) ** power
            total += np.bincount(cells, each, 12)
    if cases.is_counted:
        sums[1] = sums[0] / largest  # each case weighs 1, however many share a row
    rows = Sample(sums[0].reshape(3, 4), sums[1].reshape(3, 4))
    if cases.groups is None:
        return rows
    from scipy.sparse import csr_array

    sizes = np.ones(len(cases.scores)) if weights is None else weights / largest
    places = cases.members, _cell_of_each(rule, cases, slice(None))
    by_group = csr_array((sizes, places), shape=(cases.members.max() + 1, 12))
    return replace(rows, related=Related(rows, (by_group.T @ by_group).toarray()))


def _cell_of_each(rule: AnyRule, cases: Cases, part: slice) -> Integers:
    columns = np.where(np.isnan(cases.scores[part]), 3, zones_of_cases(rule, cases, part))
    cells: Integers = 4 * np.where(cases.is_labelled[part], cases.is_positive[part], 2) + columns
    return cells
