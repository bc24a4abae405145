"""The convex hull of a ROC curve, in exact integer arithmetic."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rejectcore.core.costs import ROUNDING
from rejectcore.core.cuts import Cuts, Grid
from rejectcore.core.sorted_class import SortedClass
from rejectcore.core.types import Flags, Floats, Integers

_FEW_POINTS = 48
# With more rows than this in the smaller class, it pays to look at them in blocks first.
_FEW_CORNERS, _BLOCK = 50_000, 8


class Hull:
    """The vertices of the ROC convex hull, from (0, 0) to (1, 1), with none collinear."""

    def __init__(self, candidates: Cuts, sign: int = 1) -> None:
        self._cuts = candidates[_vertices(candidates.negative_mass, candidates.positive_mass)]
        self._sign = sign

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds plain data: the sorted scores, and how many lie below each vertex."""
        cuts = self._cuts
        return {
            "classes": [cuts.negatives.to_dict(), cuts.positives.to_dict()],
            "rows_below": [cuts.negative_rows, cuts.positive_rows],
            "sign": self._sign,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "classes" in state:  # older pickles hold the attributes themselves
            negatives, positives = (SortedClass(**side) for side in state["classes"])
            state = {
                "_cuts": Cuts(negatives, positives, *state["rows_below"]),
                "_sign": state["sign"],
            }
        vars(self).update(state)

    @property
    def cuts(self) -> Cuts:
        """The vertices as cuts, from the lowest threshold."""
        return self._cuts

    @property
    def fpr(self) -> Floats:
        return self._cuts.fpr[::-1]

    @property
    def tpr(self) -> Floats:
        return self._cuts.tpr[::-1]

    @cached_property
    def thresholds(self) -> Floats:
        """The threshold that a rule would use at each vertex."""
        return self._sign * self._cuts.thresholds(np.arange(len(self._cuts)))[::-1] + 0.0

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))

    @cached_property
    def _edge_slopes(self) -> Floats:
        """Each edge's likelihood ratio, which rises with the score."""
        cuts = self._cuts
        rises = np.diff(cuts.positive_mass) / cuts.positives.mass
        runs = np.diff(cuts.negative_mass) / cuts.negatives.mass
        return np.divide(rises, runs, out=np.full_like(runs, np.inf), where=runs > 0)

    def _touch(self, slopes: Floats, *, highest: bool) -> Floats:
        """The thresholds where lines of these slopes touch, as if higher meant positive."""
        return self._cuts.thresholds(self._touched(slopes, highest=highest))

    def _touched(self, slopes: Floats | float, *, highest: bool) -> Any:
        """The index in `cuts` of the vertex that one line touches, or that each of many does.

        A line that lies along an edge touches both its ends; `highest` picks between them.
        """
        if highest:
            return self._edge_slopes.searchsorted(slopes * (1 + ROUNDING), "right")
        return self._edge_slopes.searchsorted(slopes * (1 - ROUNDING), "left")


def corners(negatives: SortedClass, positives: SortedClass) -> Cuts:
    """The cuts that could be vertices: those with a negative below and a positive above."""
    count = min(len(negatives), len(positives))
    rows = np.arange(count) if count <= _FEW_CORNERS else _rows_near_hull(negatives, positives)
    points = _beside(negatives, positives, rows)
    if len(positives) <= len(negatives):
        is_corner = points.negative_rows[1:-1] > points.negative_rows[:-2]
    else:
        is_corner = points.positive_rows[1:-1] < points.positive_rows[2:]
    return points[np.flatnonzero(np.concatenate([[True], is_corner, [True]]))]


def _beside(negatives: SortedClass, positives: SortedClass, rows: Integers) -> Cuts:
    """Both ends, and the points below these positives, or above these negatives if they are fewer.

    A point that divides a tie is no cut, but it lies inside the hull.
    """
    if len(positives) <= len(negatives):
        negative_rows, positive_rows = negatives.position(positives.values.take(rows)), rows
    else:
        negative_rows = rows + 1
        positive_rows = positives.position(negatives.values.take(rows), "right")
    return Cuts(
        negatives,
        positives,
        np.concatenate([[0], negative_rows, [len(negatives)]]),
        np.concatenate([[0], positive_rows, [len(positives)]]),
    )


def _rows_near_hull(negatives: SortedClass, positives: SortedClass) -> Integers:
    """The smaller class's rows in those blocks that could reach the hull of the blocks' ends."""
    count = min(len(negatives), len(positives))
    firsts = np.arange(0, count, _BLOCK)
    ends = _beside(negatives, positives, firsts)
    x, y = ends.negative_mass, ends.positive_mass
    vertices = _vertices(x, y)
    start, stop = (each.repeat(np.diff(vertices)) for each in (vertices[:-1], vertices[1:]))
    run, rise = ((axis[stop] - axis[start]).astype(np.float64) for axis in (x, y))
    # At best, all of a block's negatives come before its positives.
    could_reach = (y[:-1] - y[start]) * run <= (x[1:] - x[start]) * rise * (1 + 1e-14)
    rows = (firsts[could_reach[1:], None] + np.arange(_BLOCK)).ravel()
    return rows[rows < count]


def cuts_near(grid: Grid, slopes: Floats) -> Cuts:
    """Few cuts, among them every one that a line of these slopes touches."""
    return grid.opened(blocks_touched(grid.cuts.tnr, grid.cuts.fnr, slopes))


def blocks_touched(tnr: Floats, fnr: Floats, slopes: Floats) -> Flags:
    """Which blocks between these ascending cuts could hold the point that a line touches."""
    blocks = np.zeros(len(tnr) - 1, np.bool_)
    for slope in np.clip(slopes, 0, 1e300):
        gain, loss = slope / (1 + slope), 1 / (1 + slope)
        best_seen = (loss * fnr - gain * tnr).min()
        # At best, all of a block's negatives come before its positives.
        best_possible = loss * fnr[:-1] - gain * tnr[1:]
        blocks |= best_possible <= best_seen + 4 * ROUNDING * gain
    return blocks


def _vertices(x: Integers, y: Integers) -> Integers:
    """The lower convex hull of distinct points that rise in both coordinates."""
    kept = np.arange(len(x))
    while len(kept) > _FEW_POINTS:
        inside = _surely_inside(x, y)
        # On a cascade each round removes only a few points, which would take quadratic time.
        if np.count_nonzero(inside) < len(kept) // 8:
            break
        remaining = np.flatnonzero(np.concatenate([[True], ~inside, [True]]))
        kept, x, y = kept[remaining], x[remaining], y[remaining]
    return kept[monotone_chain(x.tolist(), y.tolist())]


def _surely_inside(x: Integers, y: Integers) -> Flags:
    """Which inner points lie on or above the line through their two neighbours."""
    dx, dy = np.diff(x), np.diff(y)
    if int(x[-1]) * int(y[-1]) < 2**63:
        return dy[:-1] * dx[1:] >= dy[1:] * dx[:-1]
    runs, rises = dx.astype(np.float64), dy.astype(np.float64)
    return rises[:-1] * runs[1:] >= rises[1:] * runs[:-1] * (1 + 1e-14)


def monotone_chain(x: Sequence[float], y: Sequence[float]) -> list[int]:
    chain: list[int] = []
    for point, (px, py) in enumerate(zip(x, y, strict=True)):
        while len(chain) > 1:
            a, b = chain[-2:]
            if (y[b] - y[a]) * (px - x[b]) < (py - y[b]) * (x[b] - x[a]):
                break
            chain.pop()
        chain.append(point)
    return chain
