"""Whether cases confirm that a share or a mean is at most some limit, refute it, or cannot tell.

To confirm a limit, its one-sided bound must lie within it. That needs no correction for the number
of limits, since a gate wants all of them confirmed. To refute one is the test that `check` makes,
where all the limits share the risk of a false alarm.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from scipy.special import betaincinv, ndtri

from rejectcore.stats.attainable import POWER
from rejectcore.stats.drift import FALSE_ALARMS
from rejectcore.stats.sample import Share

Verdict = Literal["confirmed", "refuted", "cannot_tell"]
_MOST_TIMES = 1e4  # as many cases as there are. Beyond that, the limit is as good as met exactly.


@dataclass(frozen=True)
class LimitTest:
    """What was found of a quantity that should be at most `limit`."""

    limit: float
    found: float
    low: float  # it is refuted where this bound is above the limit
    high: float  # and confirmed where this one is within it
    times_needed: float | None = None  # these cases, for a verdict, if `found` is the true value

    @property
    def verdict(self) -> Verdict:
        if self.high <= self.limit:
            return "confirmed"
        return "refuted" if self.low > self.limit else "cannot_tell"


def judge_share(share: Share, limit: float, confidence: float, limits: int = 1) -> LimitTest:
    """By Clopper and Pearson's bounds, on the share's effective number of cases.

    >>> [judge_share(Share(0, cases), 0.05, 0.95).verdict for cases in (58, 59)]
    ['cannot_tell', 'confirmed']
    """

    def bounds(value: float, times: float) -> tuple[float, float]:
        value, cases = min(max(value, 0), 1), share.cases * times
        hits, others = value * cases, (1 - value) * cases
        low = betaincinv(hits, others + 1, _risk_of_refuting(limits)) if hits else 0
        return float(low), float(betaincinv(hits + 1, others, confidence) if others else 1)

    error = math.sqrt(share.value * (1 - share.value) / share.cases)
    return _judged(share.value, error, limit, bounds)


def judge_mean(
    mean: float, variance: float, limit: float, confidence: float, limits: int = 1
) -> LimitTest:
    """By the normal approximation. `variance` is that of the mean."""
    error, down, up = math.sqrt(variance), -ndtri(_risk_of_refuting(limits)), ndtri(confidence)

    def bounds(value: float, times: float) -> tuple[float, float]:
        spread = error / math.sqrt(times)
        return float(value - down * spread), float(value + up * spread)

    return _judged(mean, error, limit, bounds)


def _risk_of_refuting(limits: int) -> float:
    return FALSE_ALARMS / (2 * limits)


def _judged(
    found: float, error: float, limit: float, bounds: Callable[[float, float], tuple[float, float]]
) -> LimitTest:
    """`bounds` takes a value, and how many times these cases it was found in."""

    def would_settle(times: float) -> bool:
        bad_luck = ndtri(POWER) * error / math.sqrt(times)
        if found < limit:
            return bounds(found + bad_luck, times)[1] <= limit
        return bounds(found - bad_luck, times)[0] > limit

    test = LimitTest(limit, found, *bounds(found, 1))
    if test.verdict != "cannot_tell" or not would_settle(_MOST_TIMES):
        return test
    too_few, enough = 1.0, _MOST_TIMES
    for _ in range(24):
        middle = math.sqrt(too_few * enough)
        too_few, enough = (too_few, middle) if would_settle(middle) else (middle, enough)
    return LimitTest(limit, found, test.low, test.high, enough)
