"""A data frame, or a dict of columns, as a table that is read like a file's."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from rejectcore.core import InputError, inputs
from rejectcore.core.paths import is_list, vector_numbers
from rejectcore.io.formats.table import Columns, Table, counted_from_1
from rejectcore.io.formats.totals import about_totals, is_totals
from rejectcore.io.formats.unfolding import unfolded


def table_of(data: Any) -> Table:
    if not hasattr(data, "columns") and not isinstance(data, Mapping):
        problem = f"The data is a {type(data).__name__}"
        raise InputError(problem, "give a data frame, a dict of columns or a file's path")
    titles = list(getattr(data, "column_names", getattr(data, "columns", data)))
    arrays = [_cells(data[title], f"cells of {inputs.shown(title)}") for title in titles]
    if len(lengths := set(map(len, arrays))) != 1 or lengths == {0}:
        problem = "The columns differ in length" if len(lengths) > 1 else "There are no rows"
        raise InputError(problem, "give every column a value for each case")
    columns, notices = Columns(arrays), list[str]()
    last = len(columns) - 1

    def cells(rows: Sequence[int]) -> list[str]:
        return [cell for at in range(len(arrays)) for cell in columns.take(at, np.array(rows))]

    if last > 1 and is_totals(cells([last]), lambda word: word in cells(range(min(last, 2000)))):
        columns, notices = (
            Columns([each[:last] for each in arrays]),
            [about_totals("row", last + 1)],
        )
    table = columns.table("", [*map(str, titles)], ["."] * len(titles), counted_from_1)
    return unfolded(replace(table, unit="row", notices=tuple(notices)))


def _cells(values: Any, name: str) -> Any:
    rows = isinstance(values, list | tuple | np.ndarray) and len(values) and is_list(values[0])
    is_nested = rows and len(values[0]) > 1
    column = np.fromiter(values, object) if is_nested else inputs.column(values, name)
    if column.dtype.kind == "O":
        column = [_as_text(cell) for cell in column]  # type: ignore[assignment]
        return pa.chunked_array([pa.array(column, pa.large_string())])
    return pa.chunked_array([pa.array(column, from_pandas=True)])


def _as_text(cell: Any) -> str | None:
    """A list or a record as JSON, since NumPy's own text for it would round the numbers."""
    if isinstance(cell, str):
        return cell
    if is_list(cell := vector_numbers(cell)) or isinstance(cell, dict):
        with suppress(TypeError, ValueError, AttributeError):
            return json.dumps(cell, default=lambda each: each.tolist(), ensure_ascii=False)
        return str(cell)
    return None if inputs.is_missing(cell) else str(cell)
