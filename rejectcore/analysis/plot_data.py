"""A curve and its scores, reduced to what a chart can carry however many rows there are."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rejectcore.core import CostBatch, Costs, Floats, Integers, Scores, SortedClass
from rejectcore.core.curve import Curve, score_range
from rejectcore.core.cuts import Cuts
from rejectcore.core.decimals import threshold_between
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import rule_rates
from rejectcore.core.roc_rule import roc_rule

_MOST_POINTS = 1000
_MOST_VERTICES = 300
_BINS = 50


@dataclass(frozen=True)
class CurveOutline:
    """Points that lie exactly on the curve, and on its hull, from (0, 0) to (1, 1)."""

    fpr: Floats
    tpr: Floats
    thresholds: Floats
    hull_fpr: Floats
    hull_tpr: Floats

    @cached_property
    def threshold_texts(self) -> list[str]:
        return ["–" if math.isnan(each) else f"{each:.6g}" for each in self.thresholds.tolist()]


@dataclass(frozen=True)
class Histogram:
    """Each class's share between ascending edges. The end bins also hold what lies beyond."""

    edges: Floats
    negative_shares: Floats
    positive_shares: Floats
    logarithmic: bool  # whether the edges are evenly spaced on a log axis
    has_outliers: bool


@cache_per_object
def curve_outline(curve: Curve, decades: int = 0) -> CurveOutline:
    """With `decades`, it is as fine in each of that many decades of FPR below 1."""
    sides, hull = curve.sides, curve.hull.cuts
    hull = hull[evenly_spread(len(hull), _MOST_VERTICES)]
    if sum(map(len, sides)) <= _MOST_POINTS:
        return CurveOutline(curve.fpr, curve.tpr, curve.thresholds, hull.fpr[::-1], hull.tpr[::-1])
    # The hull's vertices are kept, so that the drawn curve touches the drawn hull.
    at_vertices = curve.sides.positives.values.take(hull.positive_rows, mode="clip")
    quantiles = [_quantiles(side, np.linspace(0, 1, _MOST_POINTS // 3)) for side in sides]
    corner = _quantiles(sides.negatives, 1 - np.geomspace(10.0**-decades, 1, 60 * decades))
    scores = np.unique(np.concatenate([at_vertices, corner, *quantiles]))
    cuts = Cuts.below(sides[0], sides[1], scores)
    thresholds = curve.sign * np.append(scores.astype(np.float64), np.inf)
    return CurveOutline(
        cuts.fpr[::-1], cuts.tpr[::-1], thresholds[::-1], hull.fpr[::-1], hull.tpr[::-1]
    )


def cost_lines(curve: Curve, costs: Costs, prior: float) -> list[tuple[str, float, float, float]]:
    """The lines m1 and m2 with the points that they touch; one line, m, if rejects never pay."""
    m1, m2, single = (float(slope[0]) for slope in CostBatch.of(costs).slopes(prior))
    rates = rule_rates(roc_rule(curve, costs, prior=prior), curve)
    (fpr1, tpr1), (fpr2, tpr2) = (1 - rates[:, 0]).tolist(), rates[:, 2].tolist()
    if not costs.rejecting_pays:
        return [("m", single, fpr2, tpr2)]
    return [("m1", m1, fpr1, tpr1), ("m2", m2, fpr2, tpr2)]


def cost_line(slope: float, fpr: float, tpr: float) -> tuple[list[float], list[float]]:
    """The ends of a line through this point that is long enough to cross the ROC plane."""
    angle = math.atan(slope)
    run, rise = 2 * math.cos(angle), 2 * math.sin(angle)
    return [fpr - run, fpr + run], [tpr - rise, tpr + rise]


def threshold_stops(curve: Curve) -> list[float]:
    """Short decimals for a threshold's slider, dense where the scores are."""
    scores = score_quantiles(curve, 200).tolist()
    return [threshold_between(*gap) for gap in pairwise([-math.inf, *scores, math.inf])]


def score_quantiles(curve: Curve, count: int) -> Floats:
    """Distinct finite scores spread evenly over both classes, ascending, in the user's units."""
    levels = np.linspace(0, 1, count // 2)
    scores = np.concatenate([_quantiles(s, levels) for s in curve.sides])
    return np.unique(curve.sign * scores[np.isfinite(scores)] + 0.0).astype(np.float64)


def histogram(curve: Curve) -> Histogram:
    marks = score_quantiles(curve, 1000)
    if len(marks) < 2:
        marks = (marks[0] if len(marks) else 0.0) + np.array([-1.0, 1.0])
    marks = np.clip(marks, -1e300, 1e300)
    # A lone outlier would squeeze everything else into one bin.
    inner = marks[len(marks) // 200], marks[-1 - len(marks) // 200]
    start = marks[0] if inner[0] - marks[0] < inner[1] - inner[0] else inner[0]
    end = marks[-1] if marks[-1] - inner[1] < inner[1] - inner[0] else inner[1]
    bins = int(np.clip(2 * np.sqrt(curve.positives + curve.negatives), 16, _BINS))
    above_zero = marks[marks > 0]
    logarithmic = bool(start >= 0 and len(marks) > 30 and marks[len(marks) * 2 // 3] < end / 10)
    if logarithmic:
        edges = np.geomspace(above_zero[len(above_zero) // 50], end, bins + 1)
    elif len(marks) <= bins and np.ptp(np.diff(marks)) == 0:  # grades: one bin each
        edges = np.append(marks, 2 * marks[-1] - marks[-2]) - (marks[1] - marks[0]) / 2
    else:
        edges = np.linspace(start, end, bins + 1)

    def shares(side: SortedClass) -> Floats:
        rows = side.position((curve.sign * edges[1:-1])[:: curve.sign])
        mass = np.diff(side.mass_below(rows), prepend=0, append=side.mass)
        return mass[:: curve.sign] / side.mass

    lowest, highest = score_range(curve)
    has_outliers = bool(lowest < edges[0] or highest > edges[-1])
    return Histogram(
        edges,
        shares(curve.sides.negatives),
        shares(curve.sides.positives),
        logarithmic,
        has_outliers,
    )


def evenly_spread(length: int, most: int) -> Integers:
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(np.int64))


def _quantiles(side: SortedClass, levels: Floats) -> Scores:
    return side.values[side.rows_at(levels)]
