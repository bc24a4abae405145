"""What a rule must achieve, for users who have targets and no costs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rejectcore.core.errors import InputError
from rejectcore.core.setting import SHARE, SWITCH, check_values, panel
from rejectcore.core.types import Floats

_target = panel("Targets in place of costs")


class Measure(NamedTuple):
    """A target limits one cell of the 2×3 table, as a share of its class or of its zone."""

    name: str  # as it reads in a sentence
    label: int  # the row of the errors
    zone: int
    is_predictive: bool = False  # of the zone, and so tied to the prevalence

    @property
    def among(self) -> str:
        """The class of the errors."""
        return ("negative", "positive")[self.label]

    @property
    def decided(self) -> str:
        """What becomes of a case in the zone."""
        return "ruled in" if self.zone else "ruled out"

    def whole(self, table: Floats) -> float:
        return float((table[:, self.zone] if self.is_predictive else table[self.label]).sum())

    def of(self, table: Floats) -> float:
        """An empty zone makes no error."""
        return 1 - float(table[self.label, self.zone]) / (self.whole(table) or 1)


MEASURES = {
    "sensitivity": Measure("sensitivity", 1, 0),
    "specificity": Measure("specificity", 0, 2),
    "npv": Measure("NPV", 1, 0, is_predictive=True),
    "ppv": Measure("PPV", 0, 2, is_predictive=True),
}


@dataclass(frozen=True, kw_only=True)
class Targets:
    sensitivity: float | None = _target(
        SHARE, "sensitivity", "At least this share of positives is not ruled out."
    )
    specificity: float | None = _target(
        SHARE, "specificity", "At least this share of negatives is not ruled in."
    )
    npv: float | None = _target(
        SHARE, "NPV", "At least this share of the cases ruled out is negative.", label="NPV"
    )
    ppv: float | None = _target(
        SHARE, "PPV", "At least this share of the cases ruled in is positive.", label="PPV"
    )
    confidence: float = _target(
        SHARE, "confidence", "For each target, and for a cap; by default 95%.", 0.95
    )
    joint: bool = _target(
        SWITCH, "for all targets together", "The confidence is for all targets together.", False
    )

    def __post_init__(self) -> None:
        if not self.asked:
            raise InputError(
                "There is no target", "give a sensitivity, a specificity, an NPV or a PPV"
            )
        check_values(self)

    @property
    def asked(self) -> dict[str, float]:
        return {name: share for name in MEASURES if (share := getattr(self, name)) is not None}

    @property
    def is_predictive(self) -> bool:
        return any(MEASURES[name].is_predictive for name in self.asked)

    def confidence_among(self, models: int) -> float:
        """What each model's promise needs, so that the chosen one's holds with `confidence`."""
        return round(1 - (1 - self.confidence) / models, 12)

    def confidence_each(self, *, are_independent: bool = True) -> float:
        """The confidence that each target needs. Those of two independent classes multiply."""
        if not self.joint or len(self.asked) == 1:
            return self.confidence
        if are_independent and not self.is_predictive:
            return math.sqrt(self.confidence)
        return 1 - (1 - self.confidence) / len(self.asked)
