"""Two signs that probabilities and labels are not a sample of the cases to come."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from rejectcore.core import Curve, Floats, Scale
from rejectcore.core.chow import why_no_chow
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.blend import fit_blend

_FEWEST_OF_A_CLASS = 20
_EDGE = 0.002  # a probability is held this far from 0 and 1
_STEEP, _NEARLY_PERFECT = 2.0, 0.95  # a calibration slope, and an AUC
OVERSAMPLED = 1.5  # times the mean probability


@dataclass(frozen=True)
class Plausibility:
    is_memorised: bool = False  # the labels follow the scores far more closely than those claim
    mean_probability: float | None = None  # where it is far below the share of positives
    likely_prior: float | None = None  # at which the probabilities would then be right


@cache_per_object
def plausibility_of(curve: Curve, scale: Scale | None) -> Plausibility:
    seen = np.array([side.effective_cases for side in curve.sides])
    if why_no_chow(curve, scale) or scale == "likelihood_ratio" or seen.min() < _FEWEST_OF_A_CLASS:
        return Plausibility()
    pools, prior = fit_blend(curve, scale).pools, curve.prior
    stated = (pools.lowest + pools.highest) / (200 if scale == "percent" else 2)
    negatives, positives = pools.shares * [[1 - prior], [prior]]
    sizes, edge = negatives + positives, min(_EDGE, prior / 10)
    odds = logit(np.clip(stated, edge, 1 - _EDGE))
    if curve.auc > _NEARLY_PERFECT and _is_steeper(odds, sizes, positives, seen[1] / prior):
        return Plausibility(is_memorised=True)
    mean = float(sizes @ stated)
    if prior * (1 - 2 * math.sqrt((1 - prior) / seen[1])) <= OVERSAMPLED * mean:
        return Plausibility()
    return Plausibility(False, mean, float(expit(logit(prior) - _intercept(odds, sizes, prior))))


def _is_steeper(odds: Floats, sizes: Floats, positives: Floats, cases: float) -> bool:
    """The score test of a calibration slope of 2, against a steeper one."""
    chances = expit(_STEEP * odds + _intercept(_STEEP * odds, sizes, float(positives.sum())))
    variances = sizes * chances * (1 - chances)
    centred = odds - variances @ odds / variances.sum()
    score = centred @ (positives - sizes * chances)
    return bool(score * math.sqrt(cases) > math.sqrt(variances @ centred**2))


def _intercept(odds: Floats, sizes: Floats, prior: float) -> float:
    """What must be added to the log odds for their probabilities to average to the prior."""
    low, high = -60.0, 60.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if sizes @ expit(odds + middle) < prior else (low, middle)
    return middle
