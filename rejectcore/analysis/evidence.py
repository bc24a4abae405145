"""What some rules cost on the same cases. Every task's figures come through this one interface."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from rejectcore.core import CostBatch, Costs, Curve, Floats, Rule
from rejectcore.core.costs import ROUNDING
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import at_prior, evaluate, rule_counts, rule_rates
from rejectcore.stats.amount_losses import Losses
from rejectcore.stats.crossval import Comparison
from rejectcore.stats.folds import Plan
from rejectcore.stats.interval import Interval

# "fresh" cases exist in a simulation; "fitting" stands in where too few can be held out.
Basis = Literal["held_out", "fresh", "fitting"]
COUNTING_ERRORS = Costs(fp=1, fn=1, reject=0)
MATERIAL_GAIN = 0.01  # of the avoidable cost. A smaller gain is no reason to change a rule.
FEWEST_FOR_A_VERDICT = 20  # independent cases of each class
_FEW_CASES, _OUTSIZED = 10, 2  # so many cases of so many times the mean amount decide any average


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence(ABC):
    """Rules go by their keys. Costs are per case, and only held-out ones have intervals."""

    basis: Basis = "held_out"
    # A fixed rule that decides as the adopted one does is measured as that one: no luck of the
    # folds can then show a saving where nothing changes.
    same_as: Mapping[str, str] = field(default_factory=dict)

    @property
    @abstractmethod
    def keys(self) -> Collection[str]: ...

    @property
    @abstractmethod
    def floor(self) -> float:
        """The cost if every case had its cheapest outcome."""

    @abstractmethod
    def _cost(self, key: str) -> tuple[Interval, float]: ...

    @abstractmethod
    def _saving(self, key: str, over: Mapping[str, float]) -> Interval: ...

    @abstractmethod
    def _table(self, key: str) -> tuple[Floats, Floats]: ...

    @property
    def plan(self) -> Plan | None:
        return None

    @property
    def effective_cases(self) -> tuple[float, float]:
        """The independent negatives and positives that the cases are worth."""
        return math.inf, math.inf

    @property
    def dominant_cases(self) -> int | None:
        """How few large cases carry most of the cost, where that leaves no interval to trust."""
        return None

    @property
    def has_bounds(self) -> bool:
        """Whether costs have no estimate, since no label tells of some rows."""
        return False

    def spending(self, key: str) -> list[float]:
        """The cost in parts, where each case has a loss of its own."""
        raise NotImplementedError

    def system_error(self, key: str) -> Interval:
        """The share of cases that end up wrong, where the fallback's own errors are known."""
        raise NotImplementedError

    def __contains__(self, key: str) -> bool:
        return key in self.keys

    def cost(self, key: str) -> Interval:
        return self._cost(self.same_as.get(key, key))[0]

    def variance(self, key: str) -> float:
        return self._cost(self.same_as.get(key, key))[1]

    def table(self, key: str) -> Floats:
        """The 2×3 shares of all cases, at the prior."""
        return self._table(self.same_as.get(key, key))[0]

    def counts(self, key: str) -> Floats:
        """The 2×3 weighted cases, averaged over the repeats."""
        return self._table(self.same_as.get(key, key))[1]

    def saving(self, key: str, over: str | Mapping[str, float]) -> Interval:
        """Paired case by case. `over` is another rule, or a mix of rules by their shares."""
        key = self.same_as.get(key, key)
        mix = {self.same_as.get(over, over): 1.0} if isinstance(over, str) else over
        return point(0.0) if mix == {key: 1.0} else self._saving(key, mix)

    @property
    def has_too_few(self) -> bool:
        """Whether there are too few cases to choose between rules."""
        return round(min(self.effective_cases), 6) < FEWEST_FOR_A_VERDICT

    def is_beyond_chance(self, saving: Interval) -> bool:
        is_measured = self.basis != "fitting" and not self.dominant_cases
        return is_measured and saving.low > self.rounding

    def is_worth_changing(self, key: str, instead_of: str) -> bool:
        """Whether the gain is both clear and large enough to matter."""
        saving, avoidable = (
            self.saving(key, instead_of),
            self.cost(instead_of).estimate - self.floor,
        )
        return self.is_beyond_chance(saving) and saving.estimate >= MATERIAL_GAIN * avoidable

    @cached_property
    def rounding(self) -> float:
        return 1e3 * ROUNDING * abs(self.cost(next(iter(self.keys))).estimate)


def point(value: float) -> Interval:
    return Interval(value, value, value, 0.0, "none")


@dataclass(frozen=True, eq=False, kw_only=True)
class FromCounts(Evidence):
    """Where every case has the same costs, the counts of each zone tell all."""

    comparison: Comparison
    prior: float
    untested: Collection[str] = ()  # the rules whose promise a training part was too small for

    @cached_property
    def keys(self) -> Collection[str]:
        return [key for key in self.comparison._tested if key not in self.untested]

    @property
    def floor(self) -> float:
        return float(self.comparison._tally.tables[0].min(axis=1) @ [1 - self.prior, self.prior])

    @property
    def plan(self) -> Plan:
        return self.comparison._tally.plan

    @property
    def effective_cases(self) -> tuple[float, float]:
        negatives, positives = self.comparison._tally.effective_units.tolist()
        return negatives, positives

    def _cost(self, key: str) -> tuple[Interval, float]:
        held_out = self.comparison._tested[key]
        return held_out.interval, held_out.variance

    def _saving(self, key: str, over: Mapping[str, float]) -> Interval:
        return self.comparison._sum({**over, key: over.get(key, 0.0) - 1})

    def _table(self, key: str) -> tuple[Floats, Floats]:
        held_out = self.comparison._tested[key]
        return held_out.table(self.prior), held_out.counts


@dataclass(frozen=True, eq=False, kw_only=True)
class FromLosses(Evidence):
    """Where costs grow with an amount, each case has a loss of its own."""

    losses: Losses

    @property
    def keys(self) -> Collection[str]:
        return self.losses.zones.keys()

    @property
    def floor(self) -> float:
        return self.losses.floor

    @property
    def plan(self) -> Plan | None:
        return self.losses.plan

    @cached_property
    def effective_cases(self) -> tuple[float, float]:
        return self.losses.effective_cases

    @cached_property
    def dominant_cases(self) -> int | None:
        losses = self.losses
        if isinstance(losses.costs, Costs):
            return None
        sets = (losses.carriers(key, _FEW_CASES) for key in (None, *self.keys))
        few = (amounts for amounts in sets if amounts is not None)
        return min(
            (len(amounts) for amounts in few if amounts.mean() > _OUTSIZED * losses.mean_amount),
            default=None,
        )

    def spending(self, key: str) -> list[float]:
        """The cost in parts: of misses, false alarms, reviews and right decisions."""
        return self.losses.spending(self.same_as.get(key, key))

    def system_error(self, key: str) -> Interval:
        return self._errors.cost(self.same_as.get(key, key))

    @cached_property
    def _errors(self) -> Losses:
        return replace(self.losses, costs=COUNTING_ERRORS)

    @cache_per_object
    def _cost(self, key: str) -> tuple[Interval, float]:
        return self.losses.cost(key), self.losses.moments(key)[1]

    def _saving(self, key: str, over: Mapping[str, float]) -> Interval:
        if len(over) > 1:
            return self.losses.saving_over_mix(key, over)
        (other,) = over
        return self._paired(key, other)

    @cache_per_object
    def _paired(self, key: str, other: str) -> Interval:
        return self.losses.saving(key, other)

    @cache_per_object
    def _table(self, key: str) -> tuple[Floats, Floats]:
        return self.losses.table(key), self.losses.counts(key)


@dataclass(frozen=True, eq=False, kw_only=True)
class OnCurve(Evidence):
    """Fixed rules on one curve."""

    rules: Mapping[str, Rule]
    curve: Curve
    costs: Costs | None
    prior: float

    @property
    def keys(self) -> Collection[str]:
        return self.rules.keys()

    @property
    def floor(self) -> float:
        if self.costs is None:
            return 0.0
        return float(CostBatch.of(self.costs).table[0].min(axis=1) @ [1 - self.prior, self.prior])

    @cache_per_object
    def _cost(self, key: str) -> tuple[Interval, float]:
        if self.costs is None:
            return point(0.0), 0.0
        return point(evaluate(self.rules[key], self.curve, self.costs, prior=self.prior).cost), 0.0

    def _saving(self, key: str, over: Mapping[str, float]) -> Interval:
        mixed = sum(share * self.cost(other).estimate for other, share in over.items())
        return point(mixed - self.cost(key).estimate)

    def _table(self, key: str) -> tuple[Floats, Floats]:
        rule = self.rules[key]
        return at_prior(rule_rates(rule, self.curve), self.prior), rule_counts(rule, self.curve)
