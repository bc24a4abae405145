"""A column of dates or times, whether a file has them as text, as a type or as Unix times."""

import re
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rejectcore.core import InputError, Integers
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.arrays import Cells, flags_of, from_texts, plain, values_of
from rejectcore.io.formats.numbers import GAPS
from rejectcore.io.formats.table import Table, joined
from rejectcore.io.meaning import dates

GAP = -1
_TIME_WORDS = {
    *("date", "datetime", "day", "month", "dt", "time", "timestamp", "ts", "epoch", "unix"),
    *("at", "created", "datum", "period", "yyyymm", "yyyymmdd"),
}
_WRITTEN_DATE = re.compile(
    r"\d[-/.]\d\d?[-/.]\d|\d{4}\b.*\b\w|\w\b.*\b\d{4}|\d\d?-?[^\W\d]{3}-?\d\d"
)
_UNIX_SECONDS = 4e8, 4.2e9  # from 1982 to 2103
_LONGEST_DATE = 40


def read_times(table: Table, column: int, order: str | None) -> NDArray[Any]:
    """Dates, or else plain numbers that put the cases in order, such as those of weeks."""
    found = dates_in(table, column, order)
    if found is not None:
        return found
    with suppress(InputError):
        return table.numbers(column).astype(np.float64)
    problem = f"{table.describe(column)} holds neither dates nor numbers"
    raise InputError(problem, "choose the column that says when each case arrived", "time")


def may_hold_dates(table: Table, column: int) -> bool:
    """A quick look, which suits every column of a wide file."""
    title, cells = table.titles[column], [cell for cell in table.head(column, 20) if cell]
    is_named = not _TIME_WORDS.isdisjoint(names.words(title))
    looks = [
        cell
        for cell in cells[:5]
        if len(cell) < _LONGEST_DATE and (is_named or _WRITTEN_DATE.search(cell))
    ]
    if not looks:
        return False
    days = dates.without_times(from_texts(looks)).to_pylist()
    return dates.are_dates(days, title) or _unix_unit(title, looks) is not None


def dates_in(table: Table, column: int, order: str | None) -> NDArray[np.datetime64] | None:
    """To the second, with NaT for a gap. None if the column holds no dates."""
    if order == NONE:
        return None
    title, sample = table.titles[column], table.sample(column)
    if unit := _unix_unit(title, sample):
        return (table.numbers(column).astype(np.float64) / unit).astype("datetime64[s]")
    probed, _ = distinct(dates.without_times(from_texts(sample)), GAPS)
    if not dates.are_dates(probed.to_pylist(), title):
        return None
    later = iter(table.batches(column))
    batches = chain([first := next(later)], later)
    if pa.types.is_date(first.type) or pa.types.is_timestamp(first.type):
        return joined(map(_in_seconds, batches), table.rows)  # type: ignore[arg-type, return-value]
    cells = pc.utf8_trim_whitespace(
        pa.concat_arrays([pc.cast(plain(each), pa.large_string()) for each in batches])
    )
    with suppress(pa.ArrowInvalid):  # ISO 8601 without a zone keeps its time of day
        return _in_seconds(pc.cast(cells, pa.timestamp("us")))
    texts, codes = distinct(dates.without_times(cells), GAPS)
    days = dates.days_of(
        texts.to_pylist(), title, order, lambda at: table.place(column, (codes == at).argmax())
    )
    return np.array([*days, None], "datetime64[s]")[codes]


def distinct(cells: Cells, gaps: frozenset[str]) -> tuple[Cells, Integers]:
    """The texts that are no gaps, and each row's place among them, which is `GAP` for a gap."""
    coded = pc.dictionary_encode(pc.utf8_trim_whitespace(cells), null_encoding="encode")
    texts = coded.dictionary
    is_gap = pc.is_in(pc.utf8_lower(texts), value_set=from_texts(sorted(gaps | {"nat"})))
    is_kept = pc.and_(pc.invert(is_gap), texts.is_valid())
    places = np.where(flags_of(is_kept), flags_of(is_kept).cumsum() - 1, GAP)
    return texts.filter(is_kept), places[values_of(coded.indices)]


def _in_seconds(cells: Cells) -> NDArray[np.datetime64]:
    """A time is the one that is written, in whatever zone that is."""
    if getattr(cells.type, "tz", None):
        cells = pc.local_timestamp(cells)
    seconds = pc.cast(pc.cast(cells, pa.timestamp("s"), safe=False), pa.int64())
    values = np.where(flags_of(cells.is_null()), np.iinfo(np.int64).min, values_of(seconds))
    return values.view("datetime64[s]")


def _unix_unit(title: str, cells: list[str]) -> float | None:
    """How many of the column's units make a second, if its name and its size say Unix time."""
    if _TIME_WORDS.isdisjoint(names.words(title)):
        return None
    with suppress(ValueError):
        numbers = [float(cell) for cell in cells if cell.strip().lower() not in GAPS]
        for unit in (1, 1e3, 1e6, 1e9):
            if _UNIX_SECONDS[0] <= min(numbers) / unit and max(numbers) / unit <= _UNIX_SECONDS[1]:
                return unit
    return None
