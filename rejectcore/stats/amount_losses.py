"""What rules cost when each case has costs of its own, on given cases or on held-out ones."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Costs, Floats, Progress
from rejectcore.core.amount_costs import AmountCosts, tables_of
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.folds import Fold, Plan, folds_of, kept_folds, plan_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.loss_sums import Cells, cells_of
from rejectcore.stats.variance import LEVEL, held_out_variance, margin_of

# Every step of a slider refits on all the folds, so there are fewer repeats than usual.
_MOST_REPEATS, _CASES_OVER_REPEATS = 3, 15_000
# A sum of rules' losses. Each term has whose zones it takes, the rule's name, and a factor.
_Terms = Sequence[tuple["Losses", str, float]]


@dataclass(frozen=True, eq=False)
class Losses:
    """Each rule's zone for every case, by name, with a row for each repeat."""

    cases: Cases
    costs: Costs | AmountCosts
    prior: float | None
    zones: Mapping[str, NDArray[np.int8]]
    plan: Plan | None = None  # None unless the cases were held out
    searched: Collection[str] = ()  # the rules whose thresholds are the cheapest on a sample
    # For a run of a long file's rows: by class, what turns a weight into a share of the whole.
    units: Floats | None = field(default=None, repr=False)

    @staticmethod
    def of(
        rules: Mapping[str, AnyRule], cases: Cases, costs: Costs | AmountCosts, prior: float | None
    ) -> "Losses":
        zones = {name: zones_of_cases(rule, cases)[None] for name, rule in rules.items()}
        return Losses(cases, costs, prior, zones)

    @cached_property
    def _weights(self) -> Floats:
        return np.ones(len(self.cases.scores)) if self.cases.weights is None else self.cases.weights

    @cached_property
    def _labels(self) -> NDArray[np.int8]:
        return self.cases.is_positive.astype(np.int8)

    @cached_property
    def shares(self) -> Floats:
        """Each case's share of all, at the prior."""
        if self.units is not None:
            return np.asarray(self._weights * self.units.take(self._labels))
        if self.prior is None:
            return np.asarray(self._weights / self._weights.sum())
        units = np.array([1 - self.prior, self.prior]) / np.bincount(self._labels, self._weights, 2)
        return np.asarray(self._weights * units[self._labels])

    @cached_property
    def amounts(self) -> Floats:
        if isinstance(self.costs, Costs):
            return np.broadcast_to(0.0, len(self.cases.scores))
        return filled_amounts(self.cases)

    @property
    def _is_summed(self) -> bool:
        """Whether the figures come from sums by cell, and not from a loss for each row."""
        return self.cases.is_long and all(len(each) == 1 for each in self.zones.values())

    @cache_per_object
    def _cells(self, *names: str) -> Cells:
        return self._cells_of([self.zones[name][0] for name in names])

    def _cells_of(self, zones: Sequence[NDArray[np.int8]]) -> Cells:
        return cells_of(self.cases, None if isinstance(self.costs, Costs) else self.amounts, zones)

    def runs(self) -> Iterator["Losses"]:
        """These losses a run of rows at a time, so that no array is as long as a long file."""
        if not self._is_summed:
            yield self
            return
        totals, prior = np.array([side.weight for side in self.cases.curve.sides]), self.prior
        units = np.full(2, 1 / totals.sum()) if prior is None else [1 - prior, prior] / totals
        for chunk in chunks(len(self.cases.scores)):
            cases = self.cases.picked(itemgetter(chunk))
            zones = {name: each[:, chunk] for name, each in self.zones.items()}
            run = replace(self, cases=cases, zones=zones, units=units)
            vars(run)["amounts"] = self.amounts[chunk]  # filled in from all the rows
            yield run

    @cached_property
    def mean_amount(self) -> float:
        return sum(float(run.shares @ run.amounts) for run in self.runs())

    @cached_property
    def _count(self) -> int:
        return sum(self.cases.class_sizes())

    @cached_property
    def _times(self) -> Floats:
        """How many cases each row is."""
        counts = self.cases.counts
        return np.broadcast_to(1.0, len(self.cases.scores)) if counts is None else counts

    def _priced(self, zones: NDArray[np.integer]) -> Floats:
        fixed, rates = tables_of(self.costs).reshape(2, 6)
        cells = (3 * self._labels + zones).astype(np.intp)
        if isinstance(self.costs, Costs):
            return np.asarray(fixed[cells])
        return np.asarray(fixed[cells] + rates[cells] * self.amounts)

    def each(self, name: str) -> Floats:
        """Every case's cost under a rule, by repeat."""
        losses = self._priced(self.zones[name])
        if self.cases.fallback_errors is None:
            return losses
        return np.asarray(losses + (self.zones[name] == 1) * self._fallback_losses)

    @cached_property
    def _fallback_losses(self) -> Floats:
        """A fallback that no answer stands for is taken to err."""
        return np.asarray(np.nan_to_num(self.cases.columns["fallback"], nan=1.0) * self.stakes)

    @cached_property
    def stakes(self) -> Floats:
        """How much more each case costs if it is decided wrongly than if rightly."""
        return self._priced(2 - 2 * self._labels) - self._priced(2 * self._labels)

    def counts(self, name: str) -> Floats:
        """The 2×3 weighted cases, averaged over the repeats."""
        if self._is_summed:
            cells = self._cells(name)
            return cells.by_outcome(cells.weights[0] * cells.unit)
        return self._by_cell(name, self._weights)

    def table(self, name: str) -> Floats:
        """The 2×3 shares of all cases."""
        if self._is_summed:
            cells = self._cells(name)
            return cells.by_outcome(cells.weights[0] * cells.factors(self.prior))
        return self._by_cell(name, self.shares)

    def spending(self, name: str) -> list[float]:
        """The cost per case in parts: of misses, false alarms, reviews and right decisions."""
        fixed, rates = tables = tables_of(self.costs)
        if self._is_summed:
            cells = self._cells(name)
            parts = (cells.losses(tables, 0) * cells.weights).sum(axis=0)
            spent = cells.by_outcome(parts * cells.factors(self.prior))
        else:
            by_amount = self._by_cell(name, self.shares * self.amounts)
            spent = fixed * self.table(name) + rates * by_amount
            if self.cases.fallback_errors is not None:
                spent[:, 1] += self._by_cell(name, self.shares * self._fallback_losses)[:, 1]
        return [
            *map(float, (spent[1, 0], spent[0, 2], spent[:, 1].sum(), spent[0, 0] + spent[1, 2]))
        ]

    def _by_cell(self, name: str, values: Floats) -> Floats:
        sums = [np.bincount(3 * self._labels + zones, values, 6) for zones in self.zones[name]]
        return np.asarray(np.mean(sums, axis=0)).reshape(2, 3)

    def mean(self, name: str) -> float:
        if self._is_summed:
            return sum(self.spending(name))
        return float((self.each(name) @ self.shares).mean())

    def cost(self, name: str) -> Interval:
        interval = self._interval(*self.moments(name))
        return replace(interval, low=min(max(interval.low, self.floor), interval.estimate))

    @cached_property
    def floor(self) -> float:
        """The cost if every case had its cheapest outcome."""
        if self._is_summed and isinstance(self.costs, Costs):
            classes = self.table(next(iter(self.zones))).sum(axis=1)
            return float(classes @ tables_of(self.costs)[0].min(axis=1))
        every = np.arange(3)[:, None]
        return sum(float(run.shares @ run._priced(every).min(axis=0)) for run in self.runs())

    def saving(self, name: str, over: str, of: "Losses | None" = None) -> Interval:
        """Paired case by case. The other rule may be `of` another model on the same cases."""
        return self._interval(*self._moments([(self, name, -1), (of or self, over, 1)]))

    def saving_over_mix(self, name: str, shares: Mapping[str, float]) -> Interval:
        """Over taking each of some rules at random, with these chances."""
        others = ((self, key, share) for key, share in shares.items())
        return self._interval(*self._moments([(self, name, -1), *others]))

    def moments(self, name: str) -> tuple[float, float]:
        """A rule's cost per case, and its variance."""
        return self._moments([(self, name, 1)])

    def _moments(self, terms: _Terms) -> tuple[float, float]:
        is_split = self.plan is not None and self.plan.is_split
        searches = (
            self._mean_and_spread([(losses, name, 1)])[1]
            for losses, name, _ in terms
            if name in losses.searched and not is_split
        )
        can_err = any((losses.zones[name] != 1).any() for losses, name, _ in terms)
        can_err |= self.cases.fallback_errors is not None
        mean, spread = self._mean_and_spread(terms)
        return mean, float(held_out_variance(spread, self._unseen, searches, can_err))

    def _mean_and_spread(self, terms: _Terms) -> tuple[float, float]:
        if not self._is_summed or self.cases.groups is not None:
            values = np.asarray(sum(factor * losses.each(name) for losses, name, factor in terms))
            return float((values @ self.shares).mean()), self._variance(values)
        if all(losses is self for losses, _, _ in terms):
            cells = self._cells(*(name for _, name, _ in terms))
        else:
            cells = self._cells_of([losses.zones[name][0] for losses, name, _ in terms])
        by_rule = (
            factor * cells.losses(tables_of(losses.costs), rule)
            for rule, (losses, _, factor) in enumerate(terms)
        )
        return cells.moments(np.asarray(sum(by_rule)), self.prior)

    def _interval(self, mean: float, variance: float) -> Interval:
        if self.plan is None:
            return Interval(mean, mean, mean, 0.0, "none")
        margin = float(margin_of(variance, self.plan.groups or self._count))
        return Interval(mean, mean - margin, mean + margin, LEVEL, "held-out losses")

    def _variance(self, values: Floats) -> float:
        """The variance of the mean loss within one repeat, since repeats reuse the cases."""
        shares, spreads = self.shares, []
        for losses in values:
            centres = losses @ shares
            if self.prior is not None:  # the share of positives is then no estimate
                sums = np.bincount(self._labels, shares * losses, 2)
                centres = (sums / [1 - self.prior, self.prior])[self._labels]
            terms = shares * (losses - centres)
            if self.cases.groups is not None:
                terms = np.bincount(self.cases.members, terms).astype(np.float64)
                spreads.append(terms @ terms)
            else:
                spreads.append(terms @ (terms / self._times))
        return float(np.mean(spreads))

    @cached_property
    def _unseen(self) -> float:
        """The variance of one more error in each class, of the size that carries the stakes."""
        # By class, the sums of the cases' risks to the powers 1 to 3, and of the groups' squared.
        sums, scale = np.zeros((2, 4)), 0.0
        for run in self.runs() if self.cases.groups is None else [self]:
            risks = run.shares * run.stakes
            one = risks / run._times
            scale = scale or float(one.max())  # keeps the cubes within range
            risks, one = risks / (scale or 1), one / (scale or 1)
            powers = np.array([risks, squares := risks * one, squares * one])
            for label, rows in enumerate((~run.cases.is_positive, run.cases.is_positive)):
                sums[label, :3] += powers @ rows
                if run.cases.groups is not None:
                    sums[label, 3] = np.square(np.bincount(run.cases.members, risks * rows)).sum()
        if self.cases.groups is None:
            sums[:, 3] = sums[:, 1]
        # Kish's mean risk of a unit, times the risks' `heaviness`.
        _, squares, cubes, units = sums[sums[:, 1] > 0].T
        return float(np.square(scale * units / squares * cubes / squares).sum())

    @property
    def effective_cases(self) -> tuple[float, float]:
        """Kish's number of independent cases or groups in each class."""
        if self.cases.groups is None and (self.cases.weights is None or self.cases.is_counted):
            return self.cases.class_sizes()
        sizes = (self.cases.by_member(self._labels == label) for label in (0, 1))
        negatives, positives = (float(each.sum() ** 2 / (each @ each)) for each in sizes)
        return negatives, positives

    def carriers(self, name: str | None, most: int) -> Floats | None:
        """The amounts of the fewest cases that make up over half of what a rule loses.

        That is beside perfect decisions. Without a rule's name, it is of all that is at stake.
        None if it takes more than `most` cases.
        """
        parts, amounts, total = np.empty(0), np.empty(0), 0.0
        for run in self.runs():
            regrets = run.stakes if name is None else run._regrets(name)
            total += float(run.shares @ regrets)
            each = run.shares * regrets / run._times
            rows = np.flatnonzero(each > (parts[-1] if len(parts) == most else -1))
            rows = rows[each[rows].argsort()[::-1][:most]]
            rows = rows.repeat(np.minimum(run._times[rows], most).astype(np.intp))
            parts, amounts = np.append(parts, each[rows]), np.append(amounts, run.amounts[rows])
            largest = np.argsort(-parts, kind="stable")[:most]
            parts, amounts = parts[largest], amounts[largest]
        needed = int(parts.cumsum().searchsorted(total / 2, "right")) + 1
        return amounts[:needed] if min(needed, self._count) <= most else None

    def _regrets(self, name: str) -> Floats:
        perfect = self._priced(2 * self._labels)
        return np.asarray(np.maximum(self.each(name).mean(axis=0) - perfect, 0))


@cache_per_object
def _numbered(cases: Cases) -> Cases:
    """The cases with their row numbers, so that a fold knows which rows it tests."""
    alone, size = cases.alone(), len(cases.scores)
    rows = np.arange(size, dtype=np.min_scalar_type(-size))
    return replace(alone, columns={**alone.columns, "row": rows})


def held_out_losses(
    cases: Cases,
    fits: Mapping[str, Callable[[Cases], AnyRule]],
    costs: Costs | AmountCosts,
    prior: float | None,
    *,
    searched: Collection[str] = (),
    seed: int | None = None,
    progress: Progress | None = None,
) -> Losses:
    """Each rule's loss on each held-out case. It raises `TooFewCases` for a tiny sample.

    Without a seed it uses the folds that are kept with the cases.
    """
    numbered = _numbered(cases)
    plan, kept = kept_folds(numbered) if seed is None else (plan_for(numbered, seed), None)
    affordable = 1 if cases.is_counted else max(_CASES_OVER_REPEATS // cases.count, 1)
    plan = replace(plan, repeats=min(plan.repeats, _MOST_REPEATS, affordable))
    total = plan.folds * plan.repeats
    folds = kept[:total] if kept else folds_of(numbered, plan)
    if cases.is_counted and cases.groups is None and not plan.is_split:
        cases, folds = _with_a_row_a_fold(cases, list(folds))
    zones = {name: np.zeros((plan.repeats, len(cases.scores)), np.int8) for name in fits}
    for done, fold in enumerate(folds, 1):
        rows = fold.test.columns["row"].astype(np.intp)
        for name, fit in fits.items():
            zones[name][fold.repeat][rows] = zones_of_cases(fit(fold.training[0]), fold.test)
        if progress:
            progress(done / total)
    if plan.is_split and (tested := cases.is_test) is not None:
        zones = {name: each[:, tested] for name, each in zones.items()}
        return Losses(cases.take(tested), costs, prior, zones, plan)
    return Losses(cases, costs, prior, zones, plan, searched)


def _with_a_row_a_fold(cases: Cases, folds: list[Fold]) -> tuple[Cases, list[Fold]]:
    """Folds share out a row's count, so each share becomes a row. There must be one repeat."""
    tests = [fold.test for fold in folds]
    rows, counts = (
        np.concatenate([test.columns[role] for test in tests]) for role in ("row", "weight")
    )
    apart = cases.picked(itemgetter(rows))
    places = np.split(np.arange(len(rows)), np.cumsum([len(test.scores) for test in tests]))
    renumbered = [
        replace(fold, test=replace(fold.test, columns={**fold.test.columns, "row": own}))
        for fold, own in zip(folds, places, strict=False)
    ]
    return replace(apart, columns={**apart.columns, "weight": counts}), renumbered
