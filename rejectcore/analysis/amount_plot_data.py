"""As many cases as a picture by amount and score needs, and the frame that holds them."""

from dataclasses import dataclass

import numpy as np

from rejectcore.analysis.plot_data import evenly_spread, histogram
from rejectcore.core import Cases, Floats
from rejectcore.core.memo import cache_per_object

_MOST_OF_A_CLASS = (900, 400)
_STRAY = 0.002  # the share of the smallest amounts that may not stretch the axis


@dataclass(frozen=True, eq=False)
class Scatter:
    """Cases by amount and score, to plot. One beyond the frame lies on its edge."""

    amounts: tuple[float, float]  # both above 0, for a logarithmic axis
    scores: tuple[float, float]
    is_logarithmic: bool  # the scores' axis
    classes: list[tuple[Floats, Floats]]  # the amounts and scores of negatives, then of positives
    totals: list[int]  # the rows that those stand for


@cache_per_object
def scatter_of(cases: Cases) -> Scatter:
    amounts = cases.columns["amount"]
    sizes = amounts[amounts > 0]
    across = float(np.quantile(sizes, _STRAY)) / 1.2, float(sizes.max()) * 1.2
    up, is_logarithmic = _scores_frame(cases)
    classes, totals = [], []
    for label, most in enumerate(_MOST_OF_A_CLASS):
        rows = np.flatnonzero((cases.is_positive == label) & (amounts >= 0))
        totals.append(len(rows))
        rows = rows[amounts[rows].argsort(kind="stable")][evenly_spread(len(rows), most)]
        classes.append((amounts[rows].clip(*across), cases.scores[rows].astype(float).clip(*up)))
    return Scatter(across, up, is_logarithmic, classes, totals)


def _scores_frame(cases: Cases) -> tuple[tuple[float, float], bool]:
    """It is logarithmic where most cases would lie flat on the bottom, as with rare positives."""
    edges = histogram(cases.curve).edges
    start, end = float(edges[0]), float(edges[-1])
    low, middle = np.quantile(cases.scores.clip(min(start, 0), end), [0.1, 0.5]).tolist()
    if start >= 0 and 0 < middle < end / 10:
        return (max(low / 2, middle / 100), 1.15 * end), True
    return (start, end), False
