"""Parquet as a table. Only the columns that are asked for are read, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rejectcore.core.errors import InputError
from rejectcore.io import limits
from rejectcore.io.arrays import Cells, is_text, texts_of
from rejectcore.io.dialect import no_rows
from rejectcore.io.numbers import decimal_marks
from rejectcore.io.table import Table, take_texts

_BATCH_ROWS = 1 << 19
_SAMPLED_ROWS = 1 << 16  # detection looks no further, so that it costs the same at any size
_BYTES_A_ROW = 2  # of the shortest line of text, to measure what a file unpacks to


def read_parquet(name: str, data: bytes | Path) -> Table:
    def opened() -> Any:
        source = pa.BufferReader(data) if isinstance(data, bytes) else data
        # Without these two, a whole row group is read into memory at once.
        return pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)

    with _damage_reported(), opened() as file:
        titles, count = tuple(file.schema_arrow.names), file.metadata.num_rows
        limits.check_columns(len(titles))
        if count <= 0 or not titles:
            raise no_rows()
        if isinstance(data, bytes):
            limits.check_unpacked(count * _BYTES_A_ROW, len(data))
        first = next(file.iter_batches(300, use_threads=False), None)
        if first is None:
            raise _damaged()
        marks = decimal_marks([texts_of(cells) if is_text(cells) else [] for cells in first])

    def batches(column: int, rows: int = _BATCH_ROWS) -> Iterator[Cells]:
        twin = titles[:column].count(titles[column])
        seen = 0
        with _damage_reported(), opened() as file:
            for batch in file.iter_batches(rows, columns=[titles[column]], use_threads=False):
                cells = batch.column(batch.schema.get_all_field_indices(titles[column])[twin])
                cells.validate(full=True)
                seen += len(cells)
                if seen > count:
                    break
                yield cells
        if seen != count:
            raise _damaged()

    @cache
    def beginning(column: int) -> Cells:
        return next(batches(column, _SAMPLED_ROWS))

    def take(column: int, rows: np.ndarray) -> list[str]:
        cells = beginning(column)
        if rows[-1] >= len(cells):
            rows = np.unique(rows % len(cells))
        with _damage_reported():
            return take_texts([cells], rows)

    return Table(
        name=name,
        titles=titles,
        rows=count,
        batches=batches,
        take=take,
        marks=marks,
        locate=lambda rows: [row + 1 for row in rows],
        unit="row",
    )


def _damaged() -> InputError:
    return InputError("The Parquet file is cut off or damaged; write or copy it again.")


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, IndexError, OverflowError):
        raise _damaged() from None
