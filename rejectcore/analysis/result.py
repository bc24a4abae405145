"""What one rule does on the cases that it was fitted on, or on a simulation's fresh ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rejectcore.core import Floats, Rule
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.outcome import Outcome
from rejectcore.methods.method import Method
from rejectcore.stats.capacity import CapUse
from rejectcore.stats.guarantee import Guarantee, Promise


class Mistakes(NamedTuple):
    """How many cases a rule misses, flags wrongly and sends to review."""

    misses: float
    false_alarms: float
    reviews: float


@dataclass(frozen=True, eq=False)
class Result:
    method: Method
    rule: AnyRule
    guarantee: Guarantee | None  # what this rule promises
    table: Floats  # 2×3 shares of all cases; in a simulation, of fresh ones
    cost: float | None  # per case, on the same cases. None without costs, or with blind rows
    counts: Floats  # 2×3 weighted cases, always of the fitting data
    capacity: CapUse | None  # on the fitting data
    outcome: Outcome | None = None  # where every case has the same costs

    @property
    def kind(self) -> str:
        return self.method.key

    @property
    def pair(self) -> Rule:
        """The rule, for a task whose thresholds are the same for every case."""
        assert isinstance(self.rule, Rule)
        return self.rule

    @property
    def promises(self) -> dict[str, Promise]:
        return self.guarantee.promises if self.guarantee else {}

    @property
    def unmet_targets(self) -> list[str]:
        return [name for name, promise in self.promises.items() if not promise.is_reached]

    @property
    def voided_targets(self) -> list[str]:
        """Those that have their threshold, and yet no promise."""
        return [name for name, each in self.promises.items() if each.is_reached and not each.holds]

    @property
    def zone_shares(self) -> list[float]:
        return [float(share) for share in self.table.sum(axis=0)]

    @property
    def reject_rate(self) -> float:
        return self.zone_shares[1]

    @property
    def fitted_rates(self) -> Floats:
        """The share of each class (row) in each zone (column), on the fitting data."""
        return np.asarray(self.counts / self.counts.sum(axis=1, keepdims=True))

    @property
    def exceeds_cap(self) -> bool:
        """Whether the rule reviews more than the cap even on the fitting data."""
        return self.capacity is not None and self.capacity.is_exceeded

    @property
    def keeps_cap(self) -> bool:
        """Whether the rule keeps the cap, with the cap's confidence if one was asked for."""
        return self.capacity is None or self.capacity.holds

    @property
    def roc_points(self) -> tuple[list[float], list[float]]:
        """The FPR and TPR of the cut beside the negative zone, then beside the positive one."""
        fpr, tpr = ([float(1 - first), float(last)] for first, _, last in self.fitted_rates)
        return fpr, tpr

    def decides_as(self, other: "Result") -> bool:
        """Whether the two give every fitting case the same decision."""
        are_pairs = isinstance(self.rule, Rule) and isinstance(other.rule, Rule)
        are_alike = np.array_equal(self.counts, other.counts) and np.allclose(
            self.table, other.table
        )
        return self.rule == other.rule or (are_pairs and are_alike)
