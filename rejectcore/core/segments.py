"""The values that a result is broken down by. Users read "group", which here is related rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rejectcore.core.types import Integers

Period = Literal["day", "week", "month"]
_MOST_DAYS, _MOST_DAYS_IN_WEEKS = 14, 58  # two whole months are 59 days or more
_A_MONDAY = 4  # in days since 1970 began


@dataclass(frozen=True)
class Segments:
    """A row's code in the column "by" is its place among the values."""

    column: str
    values: tuple[str | None, ...]  # ascending; None, for a missing value, comes last
    period: Period | None = None  # a value is then an ISO month, or the period's first day
    are_bands: bool = False  # of a measurement


def periods_of(times: NDArray[np.datetime64]) -> tuple[Period, list[str], Integers]:
    """The longest period that the span has several of, those that occur, and each time's place.

    A week starts on Monday, and a missing time comes after the last period.

    >>> periods_of(np.array(["2024-02-01", "NaT", "2024-01-03"], "datetime64[s]"))
    ('week', ['2024-01-01', '2024-01-29'], array([1, 2, 0], dtype=int32))
    """
    is_missing, offsets = np.isnat(times), times.astype("datetime64[D]").view(np.int64)
    first = offsets.min(where=~is_missing, initial=np.iinfo(np.int64).max)
    offsets[is_missing] = first
    offsets -= first
    occurring = np.flatnonzero(np.bincount(offsets))
    dates = (first + occurring).astype("datetime64[D]")
    months, span = dates.astype("datetime64[M]"), occurring[-1] + 1
    period: Period = "day"
    if span > _MOST_DAYS_IN_WEEKS or (months == dates).all():
        period, dates = "month", months
    elif span > _MOST_DAYS:
        period, dates = "week", dates - (first + occurring - _A_MONDAY) % 7
    periods, places = np.unique(dates, return_inverse=True)
    of_offset = np.zeros(span, np.int32)
    of_offset[occurring] = places
    codes = of_offset[offsets]
    codes[is_missing] = len(periods)
    return period, np.datetime_as_string(periods).tolist(), codes
