"""Parquet as a table, a batch at a time. Only the columns that are asked for are read."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import NESTED, Cells, is_text, is_vector
from rejectcore.io.formats.measures import marks_of
from rejectcore.io.formats.parquet_parts import damage_reported, damaged, parts_of
from rejectcore.io.formats.table import Table, counted_from_1, take_texts

_BATCH_ROWS = 1 << 19
_SAMPLED_ROWS = 1 << 16  # detection looks no further, so that it costs the same at any size
_SAMPLED_GROUPS = 4
_BYTES_A_ROW = 2  # of the shortest line of text, to measure what a file unpacks to


def read_parquet(name: str, data: bytes | Path) -> Table:
    parts = parts_of(data)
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
            texts = take_texts(cells, rows)
        if len(texts) < len(rows):
            raise damaged()
        return texts

    first_rows = np.arange(min(count, 300))
    texts = [take(at, first_rows) if is_text(field) else [] for at, field in enumerate(fields)]
    return Table(
        name=name,
        titles=tuple(field.name for field in fields),
        rows=count,
        batches=batches,
        take=take,
        marks=marks_of(texts),
        locate=counted_from_1,
        unit="row",
    )
