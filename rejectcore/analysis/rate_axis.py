"""The axis of false positive rates: linear, or logarithmic where positives are rare."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rejectcore.analysis.plot_data import CurveOutline, cost_line, curve_outline
from rejectcore.core import Floats, Integers
from rejectcore.core.curve import Curve
from rejectcore.core.memo import cache_per_object

_RARE = 0.05
_FEWEST_DECADES, _MOST_DECADES = 2, 6
_STEPS_A_DECADE = 24  # a straight line's bend is then drawn to within a pixel


@dataclass(frozen=True)
class RateAxis:
    """Logarithmic over its decades below 1, and linear from there to 0, which so has a place.

    With no decades it is linear throughout.
    """

    decades: int = 0

    @property
    def is_log(self) -> bool:
        return self.decades > 0

    @property
    def knee(self) -> float:
        """The rate at which the linear part ends."""
        return 10.0**-self.decades

    @property
    def gap(self) -> float:
        """The linear part's width, in decades."""
        return self.decades / 6

    def place(self, rates: ArrayLike) -> Floats:
        """Where to plot each rate."""
        rates = np.asarray(rates, dtype=np.float64)
        if not self.is_log:
            return rates
        short = np.minimum(rates / self.knee - 1, 0)
        return np.asarray(np.maximum(rates, self.knee) * 10 ** (self.gap * short))

    def path(self, fpr: ArrayLike, tpr: ArrayLike) -> tuple[Floats, Floats]:
        """Straight lines between ascending points, with the points that their bend needs."""
        fpr, tpr = np.asarray(fpr, dtype=np.float64), np.asarray(tpr, dtype=np.float64)
        before, steps = self._bends(fpr, tpr)
        return np.insert(fpr, before, steps), np.insert(tpr, before, np.interp(steps, fpr, tpr))

    def cost_line(self, slope: float, fpr: float, tpr: float) -> tuple[Floats, Floats]:
        """A line across the plane through this point."""
        (left, right), (bottom, top) = cost_line(slope, fpr, tpr)
        if self.is_log and left < 0:
            left, bottom = 0.0, tpr - (tpr - bottom) * fpr / (fpr - left)
        return self.path([left, fpr, right], [bottom, tpr, top])

    def outline(self, curve: Curve) -> CurveOutline:
        return _bent_outline(curve, self) if self.is_log else curve_outline(curve)

    @cached_property
    def _steps(self) -> Floats:
        count = self.decades * _STEPS_A_DECADE + 1 if self.is_log else 0
        return np.geomspace(self.knee, 1, count)

    def _bends(self, fpr: Floats, tpr: Floats) -> tuple[Integers, Floats]:
        """The steps that lie inside a slanted line, and the index of each one's line's end."""
        steps = self._steps[(self._steps > fpr[0]) & (self._steps < fpr[-1])]
        ends = fpr.searchsorted(steps)
        is_needed = (fpr[ends] > steps) & (tpr[ends] != tpr[ends - 1])
        return ends[is_needed], steps[is_needed]


def rate_axis(curve: Curve, prior: float) -> RateAxis:
    """The costs play no part, so that the axis holds still while one is dragged."""
    if prior >= _RARE:
        return RateAxis()
    rates = curve_outline(curve, _MOST_DECADES).fpr
    decades = round(-math.log10(rates[rates > 0].min()))
    return RateAxis(min(decades, _MOST_DECADES) if decades >= _FEWEST_DECADES else 0)


@cache_per_object
def _bent_outline(curve: Curve, axis: RateAxis) -> CurveOutline:
    """A point that was added for a bend has NaN as its threshold."""
    outline = curve_outline(curve, _MOST_DECADES)
    before, _ = axis._bends(outline.fpr, outline.tpr)
    thresholds = np.insert(outline.thresholds.astype(np.float64), before, np.nan)
    hull = axis.path(outline.hull_fpr, outline.hull_tpr)
    return CurveOutline(*axis.path(outline.fpr, outline.tpr), thresholds, *hull)
