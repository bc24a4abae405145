"""Evidence from the labelled cases, carried over to a file that has other rows too."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from rejectcore.analysis.evidence import Evidence
from rejectcore.core import Cases, Costs, Floats
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.blind_rows import BlindLosses, blind_losses, on_all_rows
from rejectcore.stats.folds import Plan
from rejectcore.stats.interval import BOUNDS, Interval


@dataclass(frozen=True, eq=False, kw_only=True)
class OnAllRows(Evidence):
    """The zones' shares are those of all rows. With blind rows, a cost has bounds only."""

    labelled: Evidence
    cases: Cases  # that it was measured on
    costs: Costs | AmountCosts | None
    rule_of: Callable[[str], AnyRule]

    @property
    def keys(self) -> Collection[str]:
        return self.labelled.keys

    @property
    def floor(self) -> float:
        return self.labelled.floor

    @property
    def plan(self) -> Plan | None:
        return self.labelled.plan

    @property
    def effective_cases(self) -> tuple[float, float]:
        return self.labelled.effective_cases

    @property
    def dominant_cases(self) -> int | None:
        return self.labelled.dominant_cases

    @property
    def has_bounds(self) -> bool:
        return self.cases.blind is not None

    def spending(self, key: str) -> list[float]:
        return self.labelled.spending(key)

    def system_error(self, key: str) -> Interval:
        return self.labelled.system_error(key)

    @cached_property
    def _blind(self) -> BlindLosses | None:
        return blind_losses(self.cases, self.costs) if self.has_bounds and self.costs else None

    @cache_per_object
    def _cost(self, key: str) -> tuple[Interval, float]:
        cost, variance = self.labelled.cost(key), self.labelled.variance(key)
        if self._blind is None:
            return cost, variance
        low, high = self._with_blind(cost, self._blind.under(self.rule_of(key)))
        return Interval((low + high) / 2, low, high, cost.level, BOUNDS), variance

    def _saving(self, key: str, over: Mapping[str, float]) -> Interval:
        saving, blind = self.labelled.saving(key, over), self._blind
        if blind is None:
            return saving
        gains = -blind.under(self.rule_of(key))
        for other, share in over.items():
            gains = gains + share * blind.under(self.rule_of(other))
        low, high = self._with_blind(saving, gains)
        # What is sure of it: the end nearer to 0.
        return Interval(min(max(low, 0.0), high), low, high, saving.level, BOUNDS)

    def _with_blind(self, known: Interval, losses: Floats) -> tuple[float, float]:
        (least, most), share = BlindLosses.bounds(losses), 1 - self.cases.blind_share
        return share * known.low + least, share * known.high + most

    @cache_per_object
    def _table(self, key: str) -> tuple[Floats, Floats]:
        table = on_all_rows(self.labelled.table(key), self.rule_of(key), self.cases, None)
        return table, self.labelled.counts(key)
