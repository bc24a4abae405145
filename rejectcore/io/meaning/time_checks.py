"""Cases that drift along a column of dates, and labels that have not yet had time to arrive."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Control, InputError, shown
from rejectcore.core.errors import Notice, Remark
from rejectcore.core.memo import cache_per_object
from rejectcore.core.setting import NONE
from rejectcore.io.formats.arrays import Cells, from_numpy
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import dates
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.times import dates_in, may_hold_dates
from rejectcore.io.questions import AmbiguousFile, Answer, asking
from rejectcore.stats import trend
from rejectcore.wording import counted, percent, time_of

_MOST_COLUMNS, _MOST_DATE_COLUMNS = 60, 3
_FEWEST_ROWS = 100
_SAMPLED_ROWS = 200_000  # of a very long file, in a column that nobody named


def immature_labels(inspection: Inspection) -> list[str]:
    """A fit asks before it learns from them. A check runs unattended, and sets them aside."""
    until = inspection.choices.mature_until
    if until == NONE or (inspection.choices.defer and until is None):
        return []
    dated = _dated_rows(inspection)
    if until is not None:
        if len(dated) != 1:
            raise InputError(
                "A last mature date needs the cases' times", "name their column", "time"
            )
        [rows] = dated.values()
        return _set_aside(inspection, rows, _parsed(until, rows.columns["time"]))
    for column, rows in dated.items():
        if (found := trend.last_mature_time(_labelled(rows))) is None:
            continue
        (last, seen), described = found, inspection.table.describe(column)
        day = time_of(last, rows.columns["time"].dtype.kind == "M")
        finding = (
            f"The cases after {day} in {described} have only about {percent(round(seen, 2))} of "
            "the positives that their scores suggest."
        )
        if inspection.purpose == "check":
            aside = _set_aside(inspection, rows, _parsed(day, rows.columns["time"]))
            keep = (
                "If the positives have really fallen, give ",
                Control("mature_until", NONE),
                ".",
            )
            return [Notice.of(f"{finding} {aside[0]} ", *keep)]
        if len(dated) > 1:
            raise _about_time(inspection.table, column, finding)
        raise asking(
            f"{finding} Are their labels still arriving?",
            Answer("mature_until", day, "they are", "Yes, set those labels aside"),
            Answer(
                "mature_until", NONE, "positives have really become rarer", "No, they are final"
            ),
        )
    return []


def drifting_cases(inspection: Inspection) -> None:
    """A date of birth shows a trend too, so no column is taken as the time unasked."""
    choices = inspection.choices
    if not choices.fits or choices.time is not None or "time" in inspection.found.roles:
        return
    dated = _dated_rows(inspection)
    for column, rows in dated.items():
        if drift := trend.drift_of(_labelled(rows), trend.FALSE_ALARMS / len(dated)):
            share = "share of right answers" if inspection.choices.defer else "share of positives"
            change = "scores change" if drift.scores else f"{share} changes"
            described = inspection.table.describe(column)
            raise _about_time(inspection.table, column, f"The {change} along {described}.")


def _about_time(table: Table, column: int, finding: str) -> AmbiguousFile:
    return asking(
        f"{finding} Is that when each case arrived?",
        Answer("time", Profile(table, column).option, "it is", "Yes, judge by the latest cases"),
        Answer("time", NONE, "it is another date, such as a birth", "No, it is another date"),
    )


def _dated_rows(inspection: Inspection) -> dict[int, Cases]:
    """The rows with their times, by the column that was named, or else by each one of dates."""
    table, found, rows = inspection.table, inspection.found, inspection.rows
    if "time" in found.roles:
        return {found.roles["time"]: rows}
    is_asked = inspection.choices.mature_until not in (None, NONE)
    is_possible = sum(rows.class_sizes()) >= _FEWEST_ROWS and (
        rows.without("labelled").needs_rows or not rows.is_counted
    )
    if inspection.choices.time == NONE or not (is_asked or is_possible) or found.label is None:
        return {}
    taken = (*found.scores, *found.columns.values())
    if (
        rows.is_long
        and not is_asked
        and inspection.purpose != "check"
        and "count" not in found.roles
    ):
        return _sampled_rows(inspection, taken)
    aligned = {
        column: inspection.for_rows(times, rows)
        for column, times in _columns_of_dates(table, taken, inspection.choices.dates).items()
    }
    return {
        column: replace(rows, columns={**rows.columns, "time": times})
        for column, times in aligned.items()
        if times is not None
    }


def _sampled_rows(inspection: Inspection, taken: tuple[int, ...]) -> dict[int, Cases]:
    """The same for an even sample of the table, which is enough to raise a question."""
    table, kept = inspection.table, inspection.table_rows
    step = -(-table.rows // _SAMPLED_ROWS)
    if not (found := _columns_of_dates(table, taken, inspection.choices.dates, step)):
        return {}
    is_sampled = np.zeros(table.rows, np.bool_)
    is_sampled[::step] = True
    if (chosen := inspection.for_rows(is_sampled, inspection.rows)) is None:
        return {}
    rows = inspection.rows.picked(itemgetter(np.flatnonzero(chosen)))
    own = slice(None) if kept is None else kept[::step]
    return {
        column: replace(rows, columns={**rows.columns, "time": times[own]})
        for column, times in found.items()
    }


def _thinned(table: Table, step: int) -> Table:
    """Every so many rows. An error would name the wrong line."""

    def batches(column: int) -> Iterator[Cells]:
        start = 0
        for cells in table.batches(column):
            yield cells.take(from_numpy(np.arange(-start % step, len(cells), step)))
            start += len(cells)

    def take(column: int, rows: NDArray[Any]) -> list[str]:
        return table.take(column, rows * step)

    return replace(table, rows=-(-table.rows // step), batches=batches, take=take)


@cache_per_object
def _columns_of_dates(
    table: Table, taken: tuple[int, ...], order: str | None, step: int = 1
) -> dict[int, NDArray[Any]]:
    free = (at for at in range(min(len(table.titles), _MOST_COLUMNS)) if at not in taken)
    found, read = {}, table if step == 1 else _thinned(table, step)
    for column in [at for at in free if may_hold_dates(table, at)][:_MOST_DATE_COLUMNS]:
        with suppress(InputError):  # a column that nobody asked for stops nothing
            if (times := dates_in(read, column, order)) is not None:
                found[column] = times
    return found


def _labelled(rows: Cases) -> Cases:
    return rows.usable(True if rows.weights is None else rows.weights > 0)


def _parsed(until: str, times: NDArray[Any]) -> float:
    """As `Cases.times` has it. A date includes the whole of its day."""
    with suppress(ValueError, InputError):
        if times.dtype.kind != "M":
            return float(until)
        [day] = dates.days_of([str(until)], "date", None, lambda at: "")
        return float((np.datetime64(day, "D") + 1).astype("datetime64[s]").astype(np.int64) - 1)
    example = (
        "a date such as 2025-10-31" if times.dtype.kind == "M" else "a number, as the times are"
    )
    raise InputError(
        f"The labels are mature until {shown(until)}", f"give {example}", "mature_until"
    )


def _set_aside(inspection: Inspection, dated: Cases, last: float) -> list[str]:
    assert dated.times is not None
    rows, is_late = inspection.rows, dated.times > last
    is_labelled = rows.is_labelled & ~is_late
    if inspection.purpose == "fit" and len(np.unique(rows.is_positive[is_labelled])) < 2:
        problem = "The cases up to that date do not hold both classes"
        raise InputError(problem, "give a later one", "mature_until")
    columns = {**rows.columns, "labelled": is_labelled}
    inspection.replace_rows(replace(rows, columns=columns, is_positive=rows.is_positive & ~is_late))
    count = counted(sum(rows.class_sizes(rows.is_labelled & is_late)), "later case")
    return [Remark.of(f"The labels of {count} were set aside, as not all have arrived.")]
