"""An estimate with its uncertainty."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    level: float  # such as 0.95
    method: str

    @property
    def complement(self) -> "Interval":
        """The interval of 1 minus this share."""
        return Interval(1 - self.estimate, 1 - self.high, 1 - self.low, self.level, self.method)
