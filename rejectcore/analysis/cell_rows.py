"""The cases behind a zone or a cell of the 2×3 table, the costliest errors first."""

from dataclasses import dataclass

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import CostBatch, Floats
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.types import Integers
from rejectcore.stats.binned_amounts import filled_amounts

_IS_ERROR = np.array([[False, False, True], [True, False, False]])  # by class and zone


@dataclass(frozen=True, eq=False)
class CellRows:
    places: Integers  # among the analysis's cases, in the order to show them
    costs: Floats | None  # of each one's outcome, in that order. None without costs
    errors: int  # so many come first


def rows_behind(analysis: Analysis, zone: int, label: int | None = None) -> CellRows:
    """`zone` is 0 for negative, 1 for review or 2 for positive; `label` 1 for the positives.

    Of errors that cost the same, the one whose score is most wrong comes first.
    """
    cases = analysis.cases
    is_inside = zones_of_cases(analysis.rule, cases) == zone
    if label is not None:
        is_inside &= cases.is_positive == bool(label)
    places = np.flatnonzero(is_inside)
    labels = cases.is_positive[places].astype(np.int64)
    is_error, costs = _IS_ERROR[labels, zone], _costs(analysis, places, labels, zone)
    rightness = cases.curve.sign * cases.scores[places] * (2 * labels - 1)
    order = np.lexsort([rightness, *([] if costs is None else [-costs]), ~is_error])
    return CellRows(places[order], None if costs is None else costs[order], int(is_error.sum()))


def _costs(analysis: Analysis, places: Integers, labels: Integers, zone: int) -> Floats | None:
    settings = analysis.settings
    if settings.amount_costs:
        fixed, rate = settings.amount_costs.tables[:, labels, zone]
        return np.asarray(fixed + rate * filled_amounts(analysis.cases)[places])
    if settings.costs:
        return np.asarray(CostBatch.of(settings.costs).table[0, labels, zone])
    return None
