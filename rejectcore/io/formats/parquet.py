"""Parquet as a table, a batch at a time. Only the columns that are asked for are read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rejectcore.core import InputError
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import NESTED, Cells, from_numpy, is_text, is_vector, texts_of
from rejectcore.io.formats.dialect import no_rows
from rejectcore.io.formats.measures import marks_of
from rejectcore.io.formats.table import Table, counted_from_1, take_texts

_BATCH_ROWS = 1 << 19
_SAMPLED_ROWS = 1 << 16  # detection looks no further, so that it costs the same at any size
_SAMPLED_GROUPS = 4
_BYTES_A_ROW = 2  # of the shortest line of text, to measure what a file unpacks to
_CUT_OFF = "The Parquet file is cut off or damaged"


@dataclass(frozen=True, eq=False)
class Part:
    """One Parquet file. It is read without `pyarrow.dataset`, which is slow to import."""

    data: bytes | Path = field(repr=False)
    # The columns that only its folders' names hold, as in year=2026, each as a single cell.
    partition: dict[str, Cells] = field(default_factory=dict)

    @cached_property
    def metadata(self) -> Any:
        with damage_reported(), self._opened() as file:
            return file.metadata

    @cached_property
    def schema(self) -> Any:
        with damage_reported(), self._opened(metadata=self.metadata) as file:
            return file.schema_arrow

    @property
    def groups(self) -> list[int]:
        """The row groups that hold rows."""
        every = range(self.metadata.num_row_groups)
        return [at for at in every if self.metadata.row_group(at).num_rows]

    def cells(self, column: int, size: int, groups: list[int]) -> Iterator[Cells]:
        titles = self.schema.names
        if column >= len(titles):
            cell = list(self.partition.values())[column - len(titles)]
            rows = sum(self.metadata.row_group(at).num_rows for at in groups)
            yield from (repeated(cell, min(size, rows - at)) for at in range(0, rows, size))
            return
        title = titles[column]
        with damage_reported(), self._opened(metadata=self.metadata) as file:
            for batch in file.iter_batches(size, groups, [title], use_threads=False):
                twins = batch.schema.get_all_field_indices(title)
                cells = batch.column(twins[titles[:column].count(title)])
                cells.validate(full=True)
                yield cells

    def _opened(self, **options: Any) -> Any:
        source = pa.BufferReader(self.data) if isinstance(self.data, bytes) else self.data
        # Without these two, a whole row group is read into memory at once.
        return pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, **options)


def repeated(cell: Cells, times: int) -> Cells:
    return cell.take(from_numpy(np.zeros(times, np.int8)))


def parts_of(data: bytes | Path) -> tuple[list[Part], tuple[str, ...]]:
    """The files that hold rows, all with the same columns, and notices of any left out."""
    parts, notices = [Part(data)], tuple[str, ...]()
    if isinstance(data, Path) and data.is_dir():
        from rejectcore.io.formats.parquet_folder import files_in

        files, notices = files_in(data)
        stored = Part(next(iter(files))).schema.names
        parts = [
            Part(path, {title: cell for title, cell in partition.items() if title not in stored})
            for path, partition in files.items()
        ]
    parts = [part for part in parts if part.metadata.num_rows > 0 and len(part.schema)]
    if not parts:
        raise no_rows()
    for part in parts:
        if not part.groups:
            raise damaged()
        if part.schema != parts[0].schema or part.partition.keys() != parts[0].partition.keys():
            raise different_columns(parts[0], part)
    return parts, notices


def read_parquet(name: str, data: bytes | Path) -> Table:
    parts, notices = parts_of(data)
    added = [pa.field(title, cell.type) for title, cell in parts[0].partition.items()]
    fields, count = [*parts[0].schema, *added], sum(part.metadata.num_rows for part in parts)
    limits.check_columns(len(fields))
    if isinstance(data, bytes):
        limits.check_unpacked(count * _BYTES_A_ROW, len(data))
    groups = [(part, at) for part in parts for at in part.groups]

    def stream(column: int, size: int) -> Iterator[Cells]:
        return (cells for part in parts for cells in part.cells(column, size, part.groups))

    def batches(column: int) -> Iterator[Cells]:
        seen = 0
        for cells in stream(column, _BATCH_ROWS):
            seen += len(cells)
            if seen > count:
                break
            yield cells
        if seen != count:
            raise damaged()

    def take(column: int, rows: np.ndarray) -> list[str]:
        kind = fields[column].type
        if pa.types.is_nested(kind) and not is_vector(kind):
            return [NESTED] * len(rows)
        return taken(column, rows, texts_of)

    def take_values(column: int, rows: np.ndarray) -> list[Any]:
        kind = fields[column].type
        if pa.types.is_nested(kind) and "binary" not in str(kind):  # which may be a picture a row
            return taken(column, rows, lambda cells: cells.to_pylist())
        return take(column, rows) if is_text(fields[column]) else []

    def taken(column: int, rows: np.ndarray, convert: Callable[[Cells], list[Any]]) -> list[Any]:
        if rows[-1] < _SAMPLED_ROWS:
            cells = stream(column, int(rows[-1]) + 1)
        else:
            # Only the start of a row group is quick to reach, so these stand in for the rows.
            spread = groups[:: -(-len(groups) // _SAMPLED_GROUPS)]
            size = _SAMPLED_ROWS // len(spread)
            firsts = (islice(part.cells(column, size, [at]), 1) for part, at in spread)
            starts = [each for first in firsts for each in first]
            cells, rows = iter(starts), np.unique(rows * sum(map(len, starts)) // count)
        with damage_reported():
            texts = take_texts(cells, rows, convert)
        if len(texts) < len(rows):
            raise damaged()
        return texts

    first_rows = np.arange(min(count, 300))
    texts = [take(at, first_rows) if is_text(each) else [] for at, each in enumerate(fields)]
    return Table(
        name=name,
        titles=tuple(each.name for each in fields),
        rows=count,
        batches=batches,
        take=take,
        take_values=take_values,
        marks=marks_of(texts),
        locate=counted_from_1,
        unit="row",
        notices=notices,
    )


def different_columns(first: Part, second: Part) -> InputError:
    return InputError(
        f"The files {str(first.data)!r} and {str(second.data)!r} have different columns",
        "give one file, or a folder that one job wrote",
    )


def damaged(problem: str = _CUT_OFF) -> InputError:
    return InputError(problem, "write or copy it again")


@contextmanager
def damage_reported(problem: str = _CUT_OFF) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, IndexError, OverflowError):
        raise damaged(problem) from None
