"""Held-out costs: what rules cost on cases that had no part in fitting them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rejectcore.core import Cases, CostBatch, Costs, Rule, inputs, oriented
from rejectcore.core.outcome import at_prior
from rejectcore.core.types import Floats, Progress
from rejectcore.stats.folds import Fold, Plan, plan_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.tally import Tally, tally
from rejectcore.stats.variance import LEVEL

Fitter = Callable[[Cases], Rule]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One rule on held-out cases. `low` and `high` bound its cost per case at 95%."""

    cost: float
    low: float
    high: float
    reject_rate: float
    variance: float = field(repr=False)  # of `cost`
    # True negative, positive × decided negative, reject, positive: weighted cases, averaged over
    # the repeats, so not whole numbers.
    counts: Floats = field(repr=False)

    @property
    def interval(self) -> Interval:
        return Interval(self.cost, self.low, self.high, LEVEL, "held-out losses")

    def table(self, prior: float) -> Floats:
        """Shares of all cases."""
        return at_prior(self.counts / self.counts.sum(axis=1, keepdims=True), prior)


class Comparison(Mapping[str, HeldOut | None]):
    """Held-out results by name. A rule that does not apply to the scores is None."""

    _models = 1  # for pickles that lack it

    def __init__(
        self, names: Sequence[str], tested: Sequence[str], sums: Tally, models: int = 1
    ) -> None:
        self._tally, self._models = sums, models
        self._picks = dict(zip(tested, np.eye(len(tested)), strict=True))
        self._results = {name: self._result(name) if name in tested else None for name in names}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the results, and as plain data the sums that differences come from."""
        return {"results": self._results, "models": self._models, "sums": asdict(self._tally)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "sums" not in state:  # older pickles hold the attributes themselves
            vars(self).update(state)
            return
        self._tally = Tally(**state["sums"] | {"plan": Plan(**state["sums"]["plan"])})
        self._results, self._models = state["results"], state["models"]
        self._picks = dict(zip(self._tested, np.eye(len(self._tested)), strict=True))

    def __getitem__(self, name: str) -> HeldOut | None:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return f"Comparison({self._results!r})"

    def difference(self, first: str, second: str) -> Interval:
        """The first rule's cost minus the second's, paired case by case."""
        for name in (first, second):
            inputs.one_of(name, "The rule", tuple(self._picks))
        return self._sum({first: 1.0} | {second: (first == second) - 1.0})

    def _sum(self, factors: Mapping[str, float]) -> Interval:
        """The interval of a sum of the rules' costs, each times its factor."""
        contrast = np.sum([factor * self._picks[name] for name, factor in factors.items()], axis=0)
        estimates = self._tally.estimate(contrast, max(math.comb(self._models, 2), 1))
        value, margin = float(estimates.value[0]), float(estimates.margin[0])
        return Interval(value, value - margin, value + margin, LEVEL, "paired held-out losses")

    @property
    def _tested(self) -> dict[str, HeldOut]:
        return {name: result for name, result in self._results.items() if result is not None}

    def _result(self, name: str) -> HeldOut:
        estimates = self._tally.estimate(self._picks[name], self._models)
        cost, margin = float(estimates.value[0]), float(estimates.margin[0])
        rule = self._picks[name].argmax()
        reject_rate, counts = float(self._tally.reject_rates[0, rule]), self._tally.counts[0, rule]
        variance = float(estimates.variance[0])
        low = min(max(cost - margin, float(self._tally.floors[0])), cost)
        return HeldOut(cost, low, cost + margin, reject_rate, variance, counts)


class Contender(NamedTuple):
    fit: Fitter | None  # None where it does not apply to the scores
    searches: bool = False  # for the cheapest thresholds, which widens its interval
    model: int = 0  # which of the cases' scores it uses


def hold_out(
    source: Cases,
    contenders: Mapping[str, Contender],
    costs: Costs | None,
    prior: float | None,
    *,
    seed: int = 0,
    kept: tuple[Plan, list[Fold]] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Tests any ways of fitting a rule on the same folds. Without costs, every cost is 0.

    With several models, the intervals are wide enough to hold for whichever looks cheapest.
    """
    usable = {name: each for name, each in contenders.items() if each.fit}
    fits, searches, owners = zip(*usable.values(), strict=True)

    def fit(parts: Sequence[Cases]) -> Floats:
        return np.array([[oriented(one(parts[at])) for one, at in zip(fits, owners, strict=True)]])

    tables = np.zeros((1, 2, 3)) if costs is None else CostBatch.of(costs).table
    plan, folds = kept or (plan_for(source, seed), None)
    searched = np.flatnonzero(searches).tolist()
    sums = tally(
        source,
        plan,
        fit,
        tables,
        prior,
        searched=searched,
        models=owners,
        folds=folds,
        progress=progress,
    )
    return Comparison(list(contenders), list(usable), sums, len(set(owners)))
