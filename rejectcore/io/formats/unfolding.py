"""The values inside nested cells as further columns, such as `probs.0` or `output.spam`.

After this, a list in a cell, a vector and a list of names and scores are all a column a class.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from rejectcore.core import InputError, shown
from rejectcore.core.paths import Path, title_of
from rejectcore.io.formats import nested
from rejectcore.io.formats.arrays import Cells
from rejectcore.io.formats.numbers import is_gap
from rejectcore.io.formats.table import Table

_HEAD_ROWS, _GLANCE = 200, 20
_MOST_ADDED = 3_000  # columns

Inside = tuple[int, Path]  # a stored column, and the keys that lead into its cells


def unfolded(table: Table) -> Table:
    """The table with a column for each value inside its nested cells, after its own columns."""
    added: dict[str, Inside] = {}
    for column, title in enumerate(table.names):
        for keys in inner_paths(table, column):
            name = title_of((title, *keys))
            if name not in table.names and len(added) < _MOST_ADDED:
                added.setdefault(name, (column, keys))
    return _with_columns(table, added)


def inner_paths(table: Table, column: int) -> list[Path]:
    """The keys to the values inside a column's cells, if most of its first cells are nested."""

    def nested_values(rows: int) -> list[Any]:
        values = _values(table, column, np.arange(min(rows, table.rows)))
        given = [each for each in values if each is not None and not _is_gap(each)]
        found = [each for each in given if isinstance(each, list | dict)]
        return found if 2 * len(found) > len(given) else []

    if not table.rows or not nested_values(_GLANCE):
        return []
    return nested.paths_in(table.titles[column], nested_values(_HEAD_ROWS))


def reaching(table: Table, wanted: Iterable[str], paths: Mapping[str, Path]) -> Table:
    """The table with those of the wanted columns that lie inside its cells. It reads no row.

    A name without a known path, such as `model.probs.1`, is its own path.
    """
    added: dict[str, Inside] = {}
    for name in (name for name in wanted if not table.has(name)):
        spelled = (int(word) if word.isdecimal() else word for word in name.split("."))
        path = paths.get(name) or tuple(spelled)
        for length in range(len(path) - 1, 0, -1):
            if (outer := title_of(path[:length])) in table.names:
                added[name] = (table.names.index(outer), path[length:])
                break
    return _with_columns(table, added)


def _is_gap(value: Any) -> bool:
    return isinstance(value, str) and is_gap(value)


def _values(table: Table, column: int, rows: np.ndarray) -> list[Any]:
    return [*map(nested.parsed, (table.take_values or table.take)(column, rows))]


def _with_columns(table: Table, added: Mapping[str, Inside]) -> Table:
    if not added:
        return table
    inside = dict(enumerate(added.values(), len(table.titles)))

    @cache
    def sampled(outer: int, rows: tuple[int, ...]) -> list[Any]:
        return _values(table, outer, np.array(rows))

    def take(column: int, rows: np.ndarray) -> list[str]:
        if column not in inside:
            return table.take(column, rows)
        outer, keys = inside[column]
        return [nested.text_at(value, keys) for value in sampled(outer, tuple(rows.tolist()))]

    by_python: dict[tuple[int, int], Cells] = {}  # by column and batch, so each is parsed once

    def inner_batches(column: int) -> Iterator[Cells]:
        outer, keys = inside[column]
        for batch, (cells, place) in enumerate(table.placed_batches(outer)):
            if (quick := nested.by_arrow(cells, keys)) is not None:
                yield quick
                continue
            if (column, batch) not in by_python:
                values = nested.values_in(cells)
                for row, value in enumerate(values):
                    if not (value is None or isinstance(value, list | dict) or _is_gap(value)):
                        problem = f"{place(row)} holds {shown(value)}, which is no list or record"
                        raise InputError(problem, "correct it, or empty the cell")
                for other, (its_outer, its_keys) in inside.items():
                    if its_outer == outer:
                        by_python[other, batch] = nested.by_python(values, its_keys)
            yield by_python[column, batch]

    paths = {at: (*table.path(outer), *keys) for at, (outer, keys) in inside.items()}
    return replace(
        table,
        titles=(*table.titles, *added),
        headers=(*table.headers, *added) if table.headers else (),
        marks=(*table.marks, *(None for _ in added)),
        batches=lambda column: inner_batches(column) if column in inside else table.batches(column),
        take=take,
        paths={**table.paths, **paths},
        outer={**table.outer, **{at: outer for at, (outer, _) in inside.items()}},
    )
