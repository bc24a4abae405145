"""Columns of cells, whatever the file's format, and where in the file each row stands."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from rejectcore.core import InputError, Scores, listed, shown
from rejectcore.core.paths import Path
from rejectcore.io import names
from rejectcore.io.column import Column
from rejectcore.io.formats.arrays import Cells, from_numpy, from_texts, texts_of
from rejectcore.io.formats.numbers import Mark, Place, to_numbers

_SAMPLE_ROWS = 2_000
_SAMPLE_CELLS = 200_000
_BATCH_CELLS = 500_000

# The line, or the row of a sheet, for each of some ascending rows counted from 0.
Locate = Callable[[Sequence[int]], list[int]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str
    titles: tuple[str, ...]  # as in the header, and empty where a column has none
    rows: int
    batches: Callable[[int], Iterable[Cells]]  # a column's cells, read only when asked for
    take: Callable[[int, np.ndarray], list[str]]  # for detection: cells from about these rows
    marks: tuple[Mark, ...]
    locate: Locate
    unit: str = "line"  # what `locate` counts
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()  # the titles with their stray spaces, where they may have some
    # In a sheet: the header's row, the rows below it that are no cases, and the first column.
    header_place: int | None = None
    comments: tuple[int, ...] = ()
    first_column: int = 1
    # Like `take`, but with lists and dicts, where a format stores cells as such.
    take_values: Callable[[int, np.ndarray], list[Any]] | None = None
    paths: Mapping[int, Path] = field(default_factory=dict)  # of the columns that are nested
    # For each column that was unfolded from the cells of another, that other column.
    outer: Mapping[int, int] = field(default_factory=dict)
    repeated: frozenset[int] = frozenset()  # the columns that hold a whole list of JSON once more

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A distinct name for each column."""
        uses = Counter(self.titles)
        return tuple(
            f"column {at}" if not title else title if uses[title] == 1 else f"{title} (column {at})"
            for at, title in enumerate(self.titles, 1)
        )

    @property
    def where(self) -> str:
        """Which sheet or list of the file this is, if it has several."""
        part = "sheet" if self.unit == "row" else "list"
        return f"the {part} {shown(self.sheet)}" if len(self.sheets) > 1 else ""

    def path(self, column: int) -> Path:
        return self.paths.get(column, (self.names[column],))

    def is_named(self, column: int) -> bool:
        return self.names[column] == self.titles[column]

    def describe(self, column: int) -> str:
        return shown(self.names[column]) if self.titles[column] else self.names[column]

    def has(self, name: str) -> bool:
        return name in self.names or names.folded(name) in map(names.folded, self.titles)

    def find(self, column: Column, role: str) -> int:
        """The index of the column that the user means."""
        if isinstance(column, str):
            if column in self.names:
                return self.names.index(column)
            wanted = names.folded(column)
            alike = [at for at, title in enumerate(self.titles) if names.folded(title) == wanted]
            if len(alike) == 1 and wanted:
                return alike[0]
            if alike and wanted:
                raise InputError(
                    f"Several columns are called {shown(column)}",
                    f"give the {role} column by its position, "
                    f"{listed([at + 1 for at in alike], 'or')}",
                )
        position = int(column) if str(column).isdecimal() and len(str(column)) < 10 else 0
        if 1 <= position <= len(self.titles):
            return position - 1
        among = f"one of {listed(self.names, 'or')}, or " if any(self.titles) else ""
        raise InputError(
            f"There is no column {shown(column)} for the {role}",
            f"give {among}a position from 1 to {len(self.titles):,}",
        )

    def place(self, column: int, row: int) -> str:
        """Starts a sentence about a cell."""
        where = f"{'On' if self.unit == 'line' else 'In'} {self.unit} {self.locate([row])[0]:,}"
        if self.titles[column]:
            return f"{where}, the column {self.describe(column)}"
        return f"{where}, {self.describe(column)}"

    def placed_batches(self, column: int) -> Iterator[tuple[Cells, Place]]:
        start = 0
        for cells in self.batches(column):

            def place(row: int, start: int = start) -> str:
                return self.place(column, start + row)

            yield cells, place
            start += len(cells)

    def numbers(self, column: int) -> Scores:
        """NaN stands for a gap."""
        mark = self.marks[column]
        batches = (to_numbers(cells, mark, place) for cells, place in self.placed_batches(column))
        return joined(batches, self.rows)

    def part(self, cells: Mapping[int, Sequence[Cells]], places: Sequence[int]) -> "Table":
        """Some columns' cells at these lines or rows, to be read, and refused, as the whole is."""
        return replace(
            self,
            rows=len(places),
            batches=cells.__getitem__,
            take=lambda column, rows: take_texts(cells[column], rows),
            locate=lambda rows: [places[row] for row in rows],
        )

    def sample(self, column: int) -> list[str]:
        """Cells from all over the column, in order, and from the same rows in each column."""
        return self.take(column, self._sampled_rows)

    def head(self, column: int, rows: int) -> list[str]:
        return self.take(column, np.arange(min(rows, self.rows)))

    @cached_property
    def _sampled_rows(self) -> np.ndarray:
        count = max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // (len(self.titles) - len(self.outer))), 20)
        if self.rows <= count:
            return np.arange(self.rows)
        # At random, since a fixed stride could meet one class only.
        return np.sort(np.random.default_rng(0).choice(self.rows, count, replace=False))


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns in memory."""

    arrays: Sequence[Cells]  # each a pyarrow.ChunkedArray

    @staticmethod
    def of_rows(rows: Iterable[Sequence[str]], width: int) -> "Columns":
        chunks: list[list[Cells]] = [[] for _ in range(width)]
        cells: list[str] = []

        def flush() -> None:
            for at, column in enumerate(chunks):
                column.append(from_texts(cells[at::width]))
            cells.clear()

        for row in rows:
            cells += row
            if len(cells) >= _BATCH_CELLS:
                flush()
        flush()
        return Columns([pa.chunked_array(column) for column in chunks])

    def __len__(self) -> int:
        return len(self.arrays[0])

    def batches(self, column: int) -> Iterable[Cells]:
        return (chunk for chunk in self.arrays[column].chunks if len(chunk))

    def take(self, column: int, rows: np.ndarray) -> list[str]:
        return take_texts(self.batches(column), rows)

    def table(
        self, name: str, titles: Sequence[str], marks: Sequence[Mark], locate: Locate
    ) -> Table:
        return Table(
            name=name,
            titles=tuple(titles),
            rows=len(self),
            batches=self.batches,
            take=self.take,
            marks=tuple(marks),
            locate=locate,
        )


def joined(
    batches: Iterable[Scores], rows: int, on_rows: Callable[[int], None] = lambda rows: None
) -> Scores:
    numbers: Scores = np.empty(0)
    start = 0
    for batch in batches:
        if start == 0:
            numbers = np.empty(rows, batch.dtype)
        numbers[start : start + len(batch)] = batch
        start += len(batch)
        on_rows(start)
    return numbers


def counted_from_1(rows: Sequence[int]) -> list[int]:
    return [row + 1 for row in rows]


def take_texts(
    batches: Iterable[Cells], rows: np.ndarray, convert: Callable[[Cells], list[Any]] = texts_of
) -> list[str]:
    """The cells in these ascending rows. Arrow's own `take` would first join the batches."""
    texts: list[str] = []
    start = 0
    for cells in batches:
        inside = rows[len(texts) : rows.searchsorted(start + len(cells))]
        texts += convert(cells.take(from_numpy(inside - start)))
        start += len(cells)
        if len(texts) == len(rows):
            break
    return texts


def pick(numbers: Iterable[int], rows: Sequence[int]) -> list[int]:
    """The entries at these ascending places, reading no further than the last."""
    wanted = set(rows)
    return [
        number for at, number in zip(range(rows[-1] + 1), numbers, strict=False) if at in wanted
    ]
