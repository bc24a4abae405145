"""Adds up what rules lose on held-out cases, and turns the sums into intervals.

A *unit* is what was sampled: a case, or a group of them. Each repeat keeps the sums of products of
the units' losses and weights, from which the variance of any cost or difference follows.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rejectcore.core import Cases, Floats, Progress, SortedClass
from rejectcore.core.cases import numbered_from_0
from rejectcore.core.curve import Curve, sign_of
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.folds import Fold, Plan, folds_of
from rejectcore.stats.variance import heaviness, held_out_variance, margin_of

# From each model's training cases to oriented thresholds, with shape (settings, rules, 2).
Fit = Callable[[Sequence[Cases]], Floats]


@dataclass(frozen=True, eq=False)
class Estimates:
    """One value a setting."""

    value: Floats
    variance: Floats
    margin: Floats  # half the width of the interval


@dataclass(frozen=True, eq=False)
class Tally:
    plan: Plan
    tables: Floats  # (settings, class, zone): what each outcome costs
    prior: float | None
    zones: Floats  # (repeats, settings, rules, class, zone): weight
    products: Floats  # (repeats, settings, class, rules + 1, class, rules + 1); last is the weight
    weight_unit: float  # keeps squares of weights within range
    heaviness: Floats  # by class
    searched: Sequence[int]  # the rules whose thresholds are the cheapest on the training part

    @property
    def counts(self) -> Floats:
        """Weighted cases, shape (settings, rules, class, zone), averaged over the repeats."""
        counts: Floats = self.zones.mean(axis=0) * self.weight_unit
        return counts

    @property
    def reject_rates(self) -> Floats:
        """The shares reviewed at the prior, with shape (settings, rules)."""
        rates: Floats = self.zones[..., 1].mean(axis=0) / self._class_weights @ self._class_shares
        return rates

    @property
    def _class_shares(self) -> Floats:
        if self.prior is not None:
            return np.array([1 - self.prior, self.prior])
        shares: Floats = self._class_weights / self._class_weights.sum()
        return shares

    @property
    def effective_units(self) -> Floats:
        """Kish's number of independent cases or groups in each class."""
        squares = self.products[0, 0, [0, 1], -1, [0, 1], -1]
        units: Floats = self._class_weights**2 / squares
        return units

    @property
    def _class_weights(self) -> Floats:
        weights: Floats = self.zones[0, 0, 0].sum(axis=-1)
        return weights

    @property
    def floors(self) -> Floats:
        """By setting, the cost below which no rule can go."""
        least = self.tables.min(axis=2)
        return np.asarray(least.min(axis=1) if self.prior is None else least @ self._class_shares)

    def estimate(self, contrast: Floats, among: int = 1) -> Estimates:
        """A signed sum of the rules' costs: one rule's, or the difference of two.

        The interval still holds for the best-looking one `among` so many.
        """
        contrast = np.broadcast_to(contrast, self.zones.shape[1:3])
        value, spread = self._mean_and_spread(contrast)
        searches = (np.abs(contrast[:, rule]) ** 3 * own for rule, own in self._searches.items())
        decides = self.zones[..., [0, 2]].any(axis=(0, 3, 4))
        can_err = (decides & (contrast != 0)).any(axis=1)
        variance = held_out_variance(spread, self._unseen, searches, can_err)
        units = self.plan.groups or sum(self.plan.tested)
        return Estimates(value, variance, margin_of(variance, units, among))

    @cached_property
    def _searches(self) -> dict[int, Floats]:
        """By setting, the spread of each rule that searched. A split has no selection variance."""
        picks = np.eye(self.zones.shape[2])
        return {
            rule: self._mean_and_spread(np.broadcast_to(picks[rule], self.zones.shape[1:3]))[1]
            for rule in (() if self.plan.is_split else self.searched)
        }

    def _mean_and_spread(self, contrast: Floats) -> tuple[Floats, Floats]:
        """Repeats reuse the cases, so the variance is that within one repeat, averaged."""
        shares, weights = self._class_shares, self._class_weights
        right = _right_decisions(self.tables) * contrast.sum(axis=1, keepdims=True)
        means = (
            np.einsum("psrcz,scz,sr->psc", self.zones, _regrets(self.tables), contrast) / weights
        )
        values = (means + right) @ shares
        # Without a given prior, the share of positives is itself an estimate.
        centres = means if self.prior is not None else values[..., None] - right
        terms = np.empty(self.products.shape[:4])
        terms[..., :-1], terms[..., -1] = contrast[:, None], -centres
        terms *= (shares / weights)[:, None]
        spread = np.einsum("psci,pscidj,psdj->ps", terms, self.products, terms).mean(axis=0)
        return values.mean(axis=0), np.maximum(spread, 0)

    @cached_property
    def _unseen(self) -> Floats:
        """The variance of one more error in each class, for errors too rare to have been seen."""
        one_unit = self._class_shares / self.effective_units * self.heaviness
        errors = _regrets(self.tables)[:, [0, 1], [2, 0]]
        variance: Floats = np.square(errors * one_unit).sum(axis=1)
        return variance


def tally(
    source: Cases,
    plan: Plan,
    fit: Fit,
    tables: Floats,
    prior: float | None,
    *,
    searched: Sequence[int],
    models: Sequence[int] | None = None,
    folds: Iterable[Fold] | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Fits on each training part and counts on its test part. `models` gives each rule's model."""
    unit = 2.0 ** math.frexp(sum(side.weight for side in source.curve.sides))[1]
    regrets = _regrets(tables)
    below, counted = [], []
    for fold in folds or folds_of(source, plan):
        thresholds = fit(fold.training)
        if fold.test.needs_rows:
            owners = models or [0] * thresholds.shape[1]
            is_by_run = fold.test.is_counted or (fold.test.is_long and not fold.test.rivals)
            if is_by_run:
                counted.append(_count_runs(fold.test, thresholds, regrets, unit))
            else:
                counted.append(_count_rows(fold.test, thresholds, owners, regrets, unit))
        else:
            below.append([_sums_below(side, thresholds, unit) for side in fold.test.curve.sides])
        if progress:
            progress((len(below) + len(counted)) / (plan.folds * plan.repeats))
        del fold  # or two training parts would be held at once

    def by_repeat(parts: Sequence[Any]) -> Floats:
        return np.reshape(parts, (plan.repeats, plan.folds, *np.shape(parts[0])))

    if below:
        zones, products = _count_sorted(by_repeat(below), regrets)
    else:
        zones, products = (by_repeat(part).sum(axis=1) for part in zip(*counted, strict=True))
    return Tally(plan, tables, prior, zones, products, unit, _heaviness(source.curve), searched)


def _heaviness(curve: Curve) -> Floats:
    sides = curve.sides
    return np.array(
        [1.0 if side.counted or side.weights is None else heaviness(side.weights) for side in sides]
    )


def _right_decisions(tables: Floats) -> Floats:
    return tables[:, [0, 1], [0, 2]]


def _regrets(tables: Floats) -> Floats:
    """Costs above the right decision's, whose squares lose no digits to a large offset."""
    return tables - _right_decisions(tables)[..., None]


def _sums_below(side: SortedClass, thresholds: Floats, unit: float) -> Floats:
    """The weight of the cases below each zone's ends, and the sum of the squares of their weights.

    Its shape is (2, settings, rules + 1, 4). The last rule has every case in its last zone.
    """
    settings, rules, _ = thresholds.shape
    rows = np.zeros((settings, rules + 1, 4), np.int64)
    rows[:, :-1, 1:3], rows[..., 3] = side.position_of_threshold(thresholds), len(side)
    if side.weights is None:
        return np.array([rows / unit, rows / unit**2])
    weights = side.weights / unit
    total = np.append(0, weights.cumsum())[rows]
    squares = total / unit if side.counted else np.append(0, (weights**2).cumsum())[rows]
    return np.array([total, squares])


def _count_sorted(below: Floats, regrets: Floats) -> tuple[Floats, Floats]:
    """A zone is a run of the sorted cases, so two rules agree and differ on overlaps of runs.

    `below` holds `_sums_below` by repeat, fold and class.
    """
    repeats, folds, _, _, settings, columns, _ = below.shape
    zones = np.diff(below[:, :, :, 0, :, :-1]).sum(axis=1).transpose(0, 2, 3, 1, 4)
    products = np.zeros((repeats, settings, 2, columns, 2, columns))
    for label in (0, 1):
        # The weight is the loss of the last rule, which loses 1 in every zone.
        losses = np.ones((settings, columns, 3))
        losses[:, :-1] = regrets[:, None, label]
        starts, ends = (
            below[:, :, label, 1, ..., part].reshape(repeats, folds, settings, -1)
            for part in (np.s_[:-1], np.s_[1:])
        )
        overlaps = np.minimum(ends[..., None], ends[..., None, :])
        overlaps -= np.maximum(starts[..., None], starts[..., None, :])
        shared = np.maximum(overlaps, 0).sum(axis=1).reshape(repeats, settings, *(columns, 3) * 2)
        products[:, :, label, :, label] = np.einsum("siy,psiyjz,sjz->psij", losses, shared, losses)
    return zones, products


def _count_rows(
    test: Cases, thresholds: Floats, models: Sequence[int], regrets: Floats, unit: float
) -> tuple[Floats, Floats]:
    settings, rules, _ = thresholds.shape
    labels = test.is_positive.astype(np.int64)
    weights = (np.ones(len(labels)) if test.weights is None else test.weights) / unit
    slots, size = 2 * test.members + labels, 2 * (int(test.members.max()) + 1)
    pairs = zip(test.all_scores, test.all_directions, strict=True)
    scores = [each.astype(np.float64) * sign_of(direction) for each, direction in pairs]
    zones = np.empty((settings, rules, 2, 3))
    products = np.empty((settings, 2, rules + 1, 2, rules + 1))
    by_unit = np.empty((size, rules + 1))
    by_unit[:, -1] = np.bincount(slots, weights, size)
    for setting in range(settings):
        for rule, model in enumerate(models):
            cells = 3 * labels
            for threshold in thresholds[setting, rule]:
                if threshold < np.inf:
                    cells += scores[model] >= threshold
            zones[setting, rule] = np.bincount(cells, weights, 6).reshape(2, 3)
            by_unit[:, rule] = np.bincount(slots, weights * regrets[setting].take(cells), size)
        flat = by_unit.reshape(size // 2, -1)
        products[setting] = (flat.T @ flat).reshape(products.shape[1:])
    return zones, products


def _count_runs(
    test: Cases, thresholds: Floats, regrets: Floats, unit: float
) -> tuple[Floats, Floats]:
    """As `_count_rows` for one model, from sums over the runs of scores between all thresholds."""
    settings, rules, _ = thresholds.shape
    zones = np.empty((settings, rules, 2, 3))
    products = np.empty((settings, 2, rules + 1, 2, rules + 1))
    for setting, own in enumerate(thresholds):
        starts = np.unique(np.append(-np.inf, own[own < np.inf]))
        weights, pairs = _sums_by_run(test, starts, unit)
        zone = (starts >= own[..., None]).sum(axis=1)  # by rule and run
        zones[setting] = np.einsum("cu,ruz->rcz", weights, np.eye(3)[zone])
        losses = np.ones((2, rules + 1, len(starts)))  # the last is the weight
        losses[:, :-1] = regrets[setting][:, zone]
        products[setting] = np.einsum("ciu,cudv,djv->cidj", losses, pairs, losses)
    return zones, products


def _sums_by_run(test: Cases, starts: Floats, unit: float) -> tuple[Floats, Floats]:
    """The weight by class and run, and for each two of those, the products summed over units."""
    size, rows = 2 * len(starts), len(test.scores)
    cells = np.empty(rows, np.int32)
    for chunk in chunks(rows):
        scores = test.scores[chunk].astype(np.float64) * sign_of(test.direction)
        cells[chunk] = test.is_positive[chunk] * len(starts)
        for start in starts[1:]:
            cells[chunk] += scores >= start
    weights = np.full(rows, 1 / unit) if test.weights is None else test.weights / unit
    sums = np.bincount(cells, weights, size).astype(np.float64)
    if test.groups is None:
        pairs = np.diag(sums / unit if test.is_counted else np.bincount(cells, weights**2, size))
    else:
        from scipy.sparse import csr_array

        groups = numbered_from_0(test.groups).astype(np.int32)
        by_group = csr_array((weights, (groups, cells)), shape=(int(groups.max()) + 1, size))
        pairs = (by_group.T @ by_group).toarray()
    return sums.reshape(2, -1), np.asarray(pairs, np.float64).reshape(2, len(starts), 2, -1)
