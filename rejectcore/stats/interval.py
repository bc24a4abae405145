"""An estimate with its uncertainty."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float
    level: float  # such as 0.95
    method: str
