"""The adopted rule along time: each period's prevalence, zones' shares and cost."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.core.segments import periods_of
from rejectcore.stats.amount_losses import Losses
from rejectcore.wording import exact

_MOST_STEPS, _STEPS = 36, 12  # of times that are plain numbers
_MOST_ROWS = 500_000  # an even sample of more draws the same lines


@dataclass(frozen=True, eq=False)
class Timeline:
    """One value a period. It is NaN where a period has no label."""

    unit: str  # such as "month"
    periods: list[str]  # each one's name, or its first day or number
    prevalence: Floats  # among the labelled cases, corrected as they are
    shares: Floats  # of all rows, with shape (zones, periods)
    cost: Floats | None  # None without costs, or with blind rows
    first_of_latest: int | None  # the period in which the latest cases start


def timeline_of(analysis: Analysis) -> Timeline:
    unit, periods, rows, cases = _by_period(analysis.source)
    size, codes, settings = len(periods), cases.columns["period"], analysis.settings
    cells = zones_of_cases(analysis.rule, rows).astype(np.int64) * size + rows.columns["period"]
    zones = np.bincount(cells, rows.weights, 3 * size).reshape(3, size)
    weights = np.ones(len(codes)) if cases.weights is None else cases.weights
    totals = np.bincount(codes, weights, size)

    def mean(values: NDArray[Any]) -> Floats:
        sums = np.bincount(codes, weights * values, size)
        return np.asarray(sums / np.where(totals > 0, totals, np.nan))

    cost = None
    if settings.any_costs is not None and analysis.source.blind is None:
        cost = mean(Losses.of({"": analysis.rule}, cases, settings.any_costs, None).each("")[0])
    start, first = analysis.parts.start_of_latest, None
    if start is not None and rows.times is not None and (rows.times >= start).any():
        first = int(rows.columns["period"][rows.times >= start].min())
    return Timeline(unit, periods, mean(cases.is_positive), zones / zones.sum(axis=0), cost, first)


@cache_per_object
def _by_period(source: Cases) -> tuple[str, list[str], Cases, Cases]:
    """The rows that have a time, and the labelled ones among them, with a column "period"."""
    rows = (source.all_rows or source).thinned(_MOST_ROWS)
    rows = rows.take(~np.isnan(rows.columns["time"]))
    times = rows.columns["time"]
    unit, periods, codes = periods_of(times) if times.dtype.kind == "M" else _steps_of(times)
    rows = replace(rows, columns={**rows.columns, "period": codes})
    return unit, periods, rows, rows.usable()


def _steps_of(times: Floats) -> tuple[str, list[str], Integers]:
    starts = np.unique(times)
    if len(starts) > _MOST_STEPS:
        starts = np.unique(np.quantile(times, np.arange(_STEPS) / _STEPS, method="lower"))
    return "step", [*map(exact, starts.tolist())], starts.searchsorted(times, "right") - 1
