"""The column that a result is broken down by. It changes nothing else about a reading."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rejectcore.core import Cases, Floats, InputError, Integers
from rejectcore.core.segments import Segments, periods_of
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.arrays import plain
from rejectcore.io.formats.numbers import GAPS
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.times import dates_in, distinct
from rejectcore.wording import exact

MOST_VALUES = 10_000
# More numbers than these are a measurement, and not codes.
_MOST_WHOLE, _MOST_FRACTIONAL = 1_000, 50
_BANDS = 10


def with_segments(cases: Cases, table: Table, found: Proposal, choices: Choices) -> Cases:
    """The cases are the table's rows, once or several times over."""
    if choices.numbers_rows:
        rows = np.resize(np.arange(table.rows), len(cases.scores))
        cases = replace(cases, columns={**cases.columns, "row": rows})
    if choices.by is None:
        if choices.dates is not None and choices.time is None and choices.mature_until is None:
            raise InputError("An order of dates belongs to a breakdown", "name its column", "by")
        return cases
    column = column_of(table, choices)
    if column in found.scores or (column == found.label and not choices.defer):
        role = "labels" if column == found.label else "scores"
        problem = f"{table.describe(column)} holds the {role}, so its groups cannot but differ"
        raise InputError(problem, "choose another column, such as a country or a date", "by")
    segments, codes = read_segments(table, column, choices.dates, has_time="time" in found.roles)
    codes = np.tile(codes.astype(np.int32, copy=False), len(cases.scores) // table.rows)
    return replace(cases, columns={**cases.columns, "by": codes}, segments=segments)


def column_of(table: Table, choices: Choices) -> int:
    assert choices.by is not None
    try:
        return table.find(choices.by, "breakdown")
    except InputError as error:
        raise InputError(error.problem, error.fix, "by") from None


def read_segments(
    table: Table, column: int, order: str | None, *, has_time: bool = False
) -> tuple[Segments, Integers]:
    name, title = table.names[column], table.titles[column]
    if (times := dates_in(table, column, order)) is not None:
        period, periods, codes = periods_of(times)
        return Segments(name, (*periods, None), period), codes
    batches = [pc.cast(plain(cells), pa.large_string()) for cells in table.batches(column)]
    cells = pa.concat_arrays(batches)
    if order not in (None, NONE) and not has_time:
        raise InputError(f"{table.describe(column)} holds no dates", "give no order", "dates")
    # NA may well be Namibia, or North America.
    texts, codes = distinct(cells, GAPS - {"na"})
    if len(texts) > _MOST_FRACTIONAL and not names.is_identifier(title):
        with suppress(InputError):
            numbers = table.numbers(column).astype(np.float64)
            if len(texts) > _MOST_WHOLE or (np.floor(numbers) < numbers).any():
                return _banded(name, numbers)
    if len(texts) > MOST_VALUES:
        problem = f"{table.describe(column)} has {len(texts):,} values, too many to compare"
        raise InputError(problem, f"choose a column with at most {MOST_VALUES:,}", "by")
    return _ordered(Segments(name, ()), texts.to_pylist(), codes)


def _ordered(
    segments: Segments, values: Sequence[str], codes: Integers
) -> tuple[Segments, Integers]:
    """Values that differ only in case, spacing or Unicode form become one, as first written."""
    first: dict[str, str] = {}
    values = [first.setdefault(names.folded(value), value) for value in values]
    places = {value: at for at, value in enumerate(sorted(set(values), key=_in_order))}
    renumbered = np.array([*map(places.get, values), len(places)])
    return replace(segments, values=(*places, None)), renumbered[codes]


def _in_order(value: str) -> tuple[float, str, str]:
    """Numbers by their size, and then text."""
    with suppress(ValueError):
        if math.isfinite(number := float(value)):
            return number, "", value
    return math.inf, value.casefold(), value


def _banded(name: str, numbers: Floats) -> tuple[Segments, Integers]:
    """Numbers in bands that are about equally full and end at round numbers."""
    finite = numbers[np.isfinite(numbers)]
    cuts = np.unique(np.quantile(finite, np.arange(1, _BANDS) / _BANDS, method="lower"))
    for digits in range(2, 18):
        edges = sorted({float(f"{cut:.{digits}g}") for cut in cuts})
        if len(edges) == len(cuts):
            break
    spelled = [*map(exact, edges)]
    between = (f"{low} to below {high}" for low, high in pairwise(spelled))
    values = (f"below {spelled[0]}", *between, f"from {spelled[-1]}", None)
    codes = np.where(np.isnan(numbers), len(edges) + 1, np.searchsorted(edges, numbers, "right"))
    return Segments(name, values, are_bands=True), codes
