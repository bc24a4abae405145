"""The plain grey zone: the cuts that reach a sensitivity and a specificity on the sample itself."""

import math

import numpy as np

from rejectcore.core import Curve, Rule
from rejectcore.core.decimals import threshold_between
from rejectcore.core.deferral import ladder_of
from rejectcore.core.rule import from_oriented

_ROUNDING = 1e-12  # 1 − 0.9 is a hair below 0.1


def observed_grey_zone(curve: Curve, sensitivity: float | None, specificity: float | None) -> Rule:
    """The narrowest zone that these cases allow. On new ones, each target fails about as often as
    it holds. A zone without a target is empty, and cuts that cross become one.

    >>> from rejectcore import roc
    >>> observed_grey_zone(roc([0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6]), 0.9, 0.9)
    Rule(lower=2.5, upper=4.5, direction='higher')
    """
    cuts, lower, upper = ladder_of(curve).cuts, -math.inf, math.inf
    if sensitivity is not None:
        lower = cuts.threshold(int(np.flatnonzero(cuts.fnr <= 1 - sensitivity + _ROUNDING)[-1]))
    if specificity is not None:
        upper = cuts.threshold(int(np.flatnonzero(cuts.fpr <= 1 - specificity + _ROUNDING)[0]))
    if lower > upper:
        lower = upper = threshold_between(upper, lower)
    return from_oriented(lower, upper, curve.direction)
