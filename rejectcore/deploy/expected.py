"""What a rule did on the data that it came from, which is what to expect of it later."""

from dataclasses import dataclass

import numpy as np

from rejectcore.core.outcome import at_prior
from rejectcore.core.types import Floats

Row = tuple[float, float, float]


@dataclass(frozen=True)
class ZoneCounts:
    """The weighted cases of each true class that were decided negative, reject and positive."""

    negatives: Row
    positives: Row

    @staticmethod
    def of(counts: Floats) -> "ZoneCounts":
        # Twelve digits keep the file readable, and alike whatever the order of a sum.
        negatives, positives = (
            (_short(first), _short(second), _short(third)) for first, second, third in counts
        )
        return ZoneCounts(negatives, positives)

    @property
    def counts(self) -> Floats:
        """The 2×3 table, laid out as in an `Outcome`."""
        return np.array([self.negatives, self.positives], np.float64)

    @property
    def rates(self) -> Floats:
        """Shares of each class: both rows sum to 1."""
        rates: Floats = self.counts / self.counts.sum(axis=1, keepdims=True)
        return rates

    def table(self, prior: float) -> Floats:
        """Shares of all cases."""
        return at_prior(self.rates, prior)


@dataclass(frozen=True)
class HeldOutCost:
    mean: float  # per case
    variance: float  # of that mean, so its root is the standard error


@dataclass(frozen=True, kw_only=True)
class Expected:
    prior: float  # the given one, or else the sample's
    cases: tuple[int, int]  # negatives and positives, unweighted
    effective_cases: tuple[float, float]  # Kish's, which weights make smaller
    fitted: ZoneCounts
    held_out: ZoneCounts | None = None  # absent with too few cases to hold any out
    held_out_cost: HeldOutCost | None = None  # absent also without costs


def _short(count: float) -> float:
    return float(count) if float(count).is_integer() else float(f"{count:.12g}")
