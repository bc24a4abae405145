"""What rules cost when each case has costs of its own, on given cases or on held-out ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Costs, Floats, Progress
from rejectcore.core.amount_costs import AmountCosts, tables_of
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.folds import Plan, folds_of, kept_folds, plan_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.variance import LEVEL, heaviness, held_out_variance, margin_of

# Every step of a slider refits on all the folds, so there are fewer repeats than usual.
_MOST_REPEATS, _CASES_OVER_REPEATS = 3, 15_000


@dataclass(frozen=True, eq=False)
class Losses:
    """Each rule's zone for every case, by name, with a row for each repeat."""

    cases: Cases
    costs: Costs | AmountCosts
    prior: float | None
    zones: Mapping[str, NDArray[np.int8]]
    plan: Plan | None = None  # None unless the cases were held out
    searched: Collection[str] = ()  # the rules whose thresholds are the cheapest on a sample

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
        if self.prior is None:
            return np.asarray(self._weights / self._weights.sum())
        units = np.array([1 - self.prior, self.prior]) / np.bincount(self._labels, self._weights, 2)
        return np.asarray(self._weights * units[self._labels])

    @cached_property
    def amounts(self) -> Floats:
        if isinstance(self.costs, Costs):
            return np.broadcast_to(0.0, len(self.cases.scores))
        return filled_amounts(self.cases)

    def _priced(self, zones: NDArray[np.integer]) -> Floats:
        fixed, rates = tables_of(self.costs).reshape(2, 6)
        cells = 3 * self._labels + zones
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
        return self._by_cell(name, self._weights)

    def table(self, name: str) -> Floats:
        """The 2×3 shares of all cases."""
        return self._by_cell(name, self.shares)

    def spending(self, name: str) -> list[float]:
        """The cost per case in parts: of misses, false alarms, reviews and right decisions."""
        fixed, rates = tables_of(self.costs)
        spent = fixed * self.table(name) + rates * self._by_cell(name, self.shares * self.amounts)
        if self.cases.fallback_errors is not None:
            spent[:, 1] += self._by_cell(name, self.shares * self._fallback_losses)[:, 1]
        return [
            *map(float, (spent[1, 0], spent[0, 2], spent[:, 1].sum(), spent[0, 0] + spent[1, 2]))
        ]

    def _by_cell(self, name: str, values: Floats) -> Floats:
        sums = [np.bincount(3 * self._labels + zones, values, 6) for zones in self.zones[name]]
        return np.asarray(np.mean(sums, axis=0)).reshape(2, 3)

    def mean(self, name: str) -> float:
        return float((self.each(name) @ self.shares).mean())

    def cost(self, name: str) -> Interval:
        interval = self._interval(*self.moments(name))
        return replace(interval, low=min(max(interval.low, self.floor), interval.estimate))

    @cached_property
    def floor(self) -> float:
        """The cost if every case had its cheapest outcome."""
        return float(self.shares @ self._priced(np.arange(3)[:, None]).min(axis=0))

    def saving(self, name: str, over: str, of: "Losses | None" = None) -> Interval:
        """Paired case by case. The other rule may be `of` another model on the same cases."""
        other = of or self
        values = other.each(over) - self.each(name)
        return self._interval(*self._moments(values, [(self, name), (other, over)]))

    def saving_over_mix(self, name: str, shares: Mapping[str, float]) -> Interval:
        """Over taking each of some rules at random, with these chances."""
        values = sum((share * self.each(key) for key, share in shares.items()), -self.each(name))
        return self._interval(*self._moments(values, [(self, key) for key in (name, *shares)]))

    def moments(self, name: str) -> tuple[float, float]:
        """A rule's cost per case, and its variance."""
        return self._moments(self.each(name), [(self, name)])

    def _moments(self, values: Floats, rules: list[tuple["Losses", str]]) -> tuple[float, float]:
        is_split = self.plan is not None and self.plan.is_split
        searches = (
            self._variance(losses.each(name))
            for losses, name in rules
            if name in losses.searched and not is_split
        )
        can_err = any((losses.zones[name] != 1).any() for losses, name in rules)
        can_err |= self.cases.fallback_errors is not None
        variance = held_out_variance(self._variance(values), self._unseen, searches, can_err)
        return float((values @ self.shares).mean()), float(variance)

    def _interval(self, mean: float, variance: float) -> Interval:
        if self.plan is None:
            return Interval(mean, mean, mean, 0.0, "none")
        margin = float(margin_of(variance, self.plan.groups or len(self.shares)))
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
        return float(np.mean(spreads))

    @cached_property
    def _unseen(self) -> float:
        """The variance of one more error in each class, of the size that carries the stakes."""
        variance = 0.0
        for label in (0, 1):
            risks = np.where(self._labels == label, self.shares * self.stakes, 0)
            units = risks if self.cases.groups is None else np.bincount(self.cases.members, risks)
            if risks.any():
                variance += float(units @ units / units.sum() * heaviness(risks)) ** 2
        return variance

    @property
    def effective_cases(self) -> tuple[float, float]:
        """Kish's number of independent cases or groups in each class."""
        sizes = (self.cases.by_member(self._labels == label) for label in (0, 1))
        negatives, positives = (float(each.sum() ** 2 / (each @ each)) for each in sizes)
        return negatives, positives

    def carriers(self, name: str) -> NDArray[np.intp]:
        """The fewest cases that make up over half of what a rule loses on perfect decisions."""
        regrets = np.maximum(self.each(name).mean(axis=0) - self._priced(2 * self._labels), 0)
        return _over_half(self.shares * regrets)

    @property
    def stakeholders(self) -> NDArray[np.intp]:
        """The fewest cases that make up over half of all that is at stake."""
        return _over_half(self.shares * self.stakes)


def _over_half(parts: Floats) -> NDArray[np.intp]:
    order = parts.argsort()[::-1]
    return order[: parts[order].cumsum().searchsorted(parts.sum() / 2, "right") + 1]


@cache_per_object
def _numbered(cases: Cases) -> Cases:
    """The cases with their row numbers, so that a fold knows which rows it tests."""
    alone = cases.alone()
    return replace(alone, columns={**alone.columns, "row": np.arange(len(cases.scores))})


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
    affordable = max(_CASES_OVER_REPEATS // len(cases.scores), 1)
    plan = replace(plan, repeats=min(plan.repeats, _MOST_REPEATS, affordable))
    total = plan.folds * plan.repeats
    zones = {name: np.zeros((plan.repeats, len(cases.scores)), np.int8) for name in fits}
    for done, fold in enumerate(kept[:total] if kept else folds_of(numbered, plan), 1):
        for name, fit in fits.items():
            decided = zones_of_cases(fit(fold.training[0]), fold.test)
            zones[name][fold.repeat, fold.test.columns["row"]] = decided
        if progress:
            progress(done / total)
    if plan.is_split and (tested := cases.is_test) is not None:
        zones = {name: each[:, tested] for name, each in zones.items()}
        return Losses(cases.take(tested), costs, prior, zones, plan)
    return Losses(cases, costs, prior, zones, plan, searched)
