"""An estimate with its uncertainty."""

from dataclasses import dataclass

BOUNDS = "bounds"


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    level: float  # such as 0.95
    method: str

    @property
    def is_bounds(self) -> bool:
        """Whether only the ends are known. The estimate then serves to rank, and is never shown."""
        return self.method == BOUNDS

    @property
    def complement(self) -> "Interval":
        """The interval of 1 minus this share."""
        return Interval(1 - self.estimate, 1 - self.high, 1 - self.low, self.level, self.method)
