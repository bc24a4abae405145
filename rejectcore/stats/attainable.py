"""For a target that cannot be promised: which one can, and how many cases the first would take."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import bdtr, betaincinv

from rejectcore.core import MEASURES, Cases, Floats, Targets
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import at_prior, rule_rates
from rejectcore.core.targets import Measure
from rejectcore.stats.blend import fit_blend
from rejectcore.stats.capacity import most_events
from rejectcore.stats.guarantee import guarantee_for
from rejectcore.stats.predictive import fewest_cases, starts_among
from rejectcore.stats.related import independent_cases

POWER = 0.8
_MOST_CASES = 1e9


@dataclass(frozen=True)
class AttainableTarget:
    best_target: float | None  # that these cases can promise, with the other targets as they are
    # Independent cases for an 80% chance: of the class, or for NPV and PPV in all. None where the
    # scores do not seem to reach the target at all.
    cases_for_power: int | None
    assumed: float  # the true value that this takes, at the best threshold
    best_share: float = 0.0  # of the cases, in the zone of that best target
    # The same number if the scores are as good as this sample allows. None where even then they
    # do not reach the target.
    cases_at_least: int | None = None


@cache_per_object
def attainable_target(cases: Cases, targets: Targets, name: str) -> AttainableTarget:
    measure, promise = MEASURES[name], guarantee_for(cases, targets).promises[name]
    target, risk = promise.target, (1 - promise.confidence) / cases.chosen_among
    if measure.is_predictive:
        sizes, likely, least = _zone_errors(cases, measure)
        needed, at_least = (
            _enough(
                partial(_zone_power, sizes, errors, target, risk), 1.1 * independent_cases(cases)
            )
            if 1 - errors.min() > target
            else None
            for errors in (likely, least)
        )
        assumed = 1 - float(likely.min())
    else:
        # Any sensitivity can be had by moving the threshold, so this asks for a useful one.
        assumed, start = (1 + target) / 2, fewest_cases(target, risk)
        needed = _enough(lambda count: _passes(count, 1 - assumed, target, risk), start)
        at_least = needed
    best, share = _best_target(cases, targets, name)
    return AttainableTarget(best, needed, assumed, share, at_least)


def _best_target(cases: Cases, targets: Targets, name: str) -> tuple[float | None, float]:
    error = 1 - targets.asked[name]
    while (error := float(f"{1.06 * error:.2g}")) < 0.9:
        lower: dict[str, Any] = {name: round(1 - error, 15)}
        guarantee = guarantee_for(cases, replace(targets, **lower))
        table = at_prior(rule_rates(guarantee.rule, cases.curve), cases.curve.prior)
        if guarantee.promises[name].is_reached and (share := table[:, MEASURES[name].zone].sum()):
            return guarantee.promises[name].target, float(share)
    return None, 0.0


def _enough(power: Callable[[int], float], count: float) -> int | None:
    """The first round number from here on that has the power."""
    while count < _MOST_CASES:
        if power(rounded := int(float(f"{count:.2g}"))) >= POWER:
            return rounded
        count *= 1.05
    return None


def _passes(count: int, error: float, target: float, risk: float) -> float:
    allowed = most_events(count, 1 - target, risk)
    return float(bdtr(allowed, count, error)) if allowed >= 0 else 0.0


def _zone_errors(cases: Cases, measure: Measure) -> tuple[Floats, Floats, Floats]:
    """The sizes of a growing zone, its errors on the blended curve, and the least they may be."""
    curve = cases.curve
    expected = fit_blend(curve, cases.scale).shares * [[curve.negatives], [curve.positives]]
    counts = expected[:, :: -1 if measure.zone else 1].cumsum(axis=1)
    sizes, wrong = counts.sum(axis=0), counts[measure.label]
    least = betaincinv(np.maximum(wrong, 1e-9), sizes - wrong + 1, 0.05)  # Clopper and Pearson's
    return sizes / sizes[-1], wrong / sizes, np.minimum(least, wrong / sizes)


def _zone_power(shares: Floats, errors: Floats, target: float, risk: float, count: int) -> float:
    """The chance that so many cases give a promise, if these are the errors of each zone."""
    starts = starts_among(count, target, risk)
    rates = np.interp(starts / count, shares, errors)
    return max(
        _passes(int(start), rate, target, risk / len(starts)) if start <= count else 0.0
        for start, rate in zip(starts, rates, strict=True)
    )
