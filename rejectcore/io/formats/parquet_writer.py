"""Parquet with the decisions. The other columns' pages are copied as bytes, and never decoded.

To read and write them with a library would change the types that it lacks, such as intervals.
The numbers of the footer's fields are those of parquet.thrift.
"""

import base64
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rejectcore.core import Progress
from rejectcore.io.formats import thrift
from rejectcore.io.formats.arrays import Cells, from_numpy, from_texts
from rejectcore.io.formats.parquet import Part, damaged, different_columns, parts_of, repeated
from rejectcore.io.formats.table import Table
from rejectcore.io.formats.thrift import I32, I64, Field, Struct, items
from rejectcore.io.formats.writing import Decisions, Words

_MAGIC = b"PAR1"
_DECIDED_ROWS = 1 << 17
_COPIED_BYTES = 1 << 22
_SCHEMA, _ROWS, _GROUPS, _NOTES, _ORDERS = 2, 3, 4, 5, 7  # of the footer
_CHILDREN = 5  # of the schema's root
_CHUNKS, _SIZE, _GROUP_ROWS, _GROUP_START, _GROUP_PACKED, _ORDINAL = 1, 2, 3, 5, 6, 7  # of a group
_PATH, _CHUNK_START, _ABOUT = 1, 2, 3  # of a column's chunk
_PACKED, _DATA, _INDEX, _DICTIONARY, _BLOOM = 7, 9, 10, 11, (14, 15)  # about it
# Spark's and Avro's names for the types of the added columns.
_TYPES = {
    "string": ("string", "string"),
    "int32": ("integer", "int"),
    "int64": ("long", "long"),
    "date32[day]": ("date", {"type": "int", "logicalType": "date"}),
}


def copy_parquet(
    data: bytes | Path, table: Table, output: IO[bytes], decider: Decisions, progress: Progress
) -> None:
    """A folder becomes one file, with a column for each level of its partitions."""
    columns = decider.columns_in(table)
    parts, notices = parts_of(data)
    decider.notices.extend(notices)
    writer, footer, done = _Writer(output), Struct(), 0
    groups: list[Struct] = []
    for part in parts:
        with (
            io.BytesIO(part.data) if isinstance(part.data, bytes) else part.data.open("rb") as file
        ):
            own = _footer(file)
            footer = footer or own
            if items(own, _SCHEMA)[1:] != items(footer, _SCHEMA)[1:]:
                raise different_columns(parts[0], part)
            for at in part.groups:
                group = items(own, _GROUPS)[at]
                batches = [*_decided(part, at, table, columns, decider, done)]
                rows = sum(len(batch[0]) for batch in batches)
                if rows != group[_GROUP_ROWS].value:
                    raise damaged()
                added = {title: repeated(cell, rows) for title, cell in part.partition.items()}
                decided = map(pa.concat_arrays, zip(*batches, strict=True))
                new = pa.table(added | dict(zip(decider.titles, decided, strict=True)))
                packed = _packed(new, part.metadata.row_group(at).column(0).compression)
                groups.append(writer.joined(group, file, packed))
                done += rows
                progress(done / table.rows)
    if done != table.rows:
        raise damaged()
    _extend(footer, _footer(packed), new.schema)
    footer[_ROWS] = Field(I64, done)
    items(footer, _GROUPS)[:] = groups
    encoded = thrift.encoded(footer)
    output.write(encoded + len(encoded).to_bytes(4, "little") + _MAGIC)


def _decided(
    part: Part, group: int, table: Table, columns: list[int], decider: Decisions, done: int
) -> Iterator[list[Cells]]:
    streams = [part.cells(column, _DECIDED_ROWS, [group]) for column in columns]
    for batch in zip(*streams, strict=False):
        if len(set(map(len, batch))) > 1:
            raise damaged()
        rows = range(done + 1, done + 1 + len(batch[0]))
        cells = {column: [each] for column, each in zip(columns, batch, strict=True)}
        yield [*map(_as_cells, decider.decide(table.part(cells, rows)))]
        done += len(rows)


def _as_cells(column: Words) -> Cells:
    is_empty = np.array([not word for word in column.words])
    words = from_texts(column.words).cast(pa.string())
    words = pc.if_else(from_numpy(is_empty), pa.nulls(len(words), words.type), words)
    return words.take(from_numpy(column.codes))


def _packed(columns: Any, codec: str) -> IO[bytes]:
    """The new columns as a file of one row group."""
    file = io.BytesIO()
    compression = codec if codec in ("ZSTD", "GZIP", "BROTLI") else "SNAPPY"
    pq.write_table(columns, file, row_group_size=len(columns), compression=compression)
    return file


def _footer(file: IO[bytes]) -> Struct:
    file.seek(-8, io.SEEK_END)
    size = int.from_bytes(file.read(4), "little")
    file.seek(-8 - size, io.SEEK_END)
    try:
        return thrift.decoded(file.read(size))
    except (ValueError, IndexError):
        raise damaged() from None


@dataclass
class _Writer:
    output: IO[bytes]
    position: int = 0  # a pipe cannot tell

    def joined(self, group: Struct, file: IO[bytes], packed: IO[bytes]) -> Struct:
        """Copies a row group, then the new columns' chunks, and describes them as one group."""
        self.position = self.position or self.output.write(_MAGIC)
        start, (more,) = self.position, items(_footer(packed), _GROUPS)
        chunks = [self._copied(chunk, file) for chunk in items(group, _CHUNKS)]
        items(group, _CHUNKS)[:] = chunks + [self._copied(c, packed) for c in items(more, _CHUNKS)]
        group.pop(_ORDINAL, None)
        return group | {
            _SIZE: Field(I64, group[_SIZE].value + more[_SIZE].value),
            _GROUP_START: Field(I64, start),
            _GROUP_PACKED: Field(I64, self.position - start),
        }

    def _copied(self, chunk: Struct, file: IO[bytes]) -> Struct:
        """Page indexes and Bloom filters stay behind: they only speed up a search."""
        if _ABOUT not in chunk or _PATH in chunk:  # it is encrypted, or lies in another file
            raise damaged("Part of the Parquet file cannot be read")
        about = {at: field for at, field in chunk[_ABOUT].value.items() if at not in _BLOOM}
        pages = [at for at in (_DATA, _INDEX, _DICTIONARY) if at in about and about[at].value > 0]
        start, size = min((about[at].value for at in pages), default=0), about[_PACKED].value
        about |= {at: Field(I64, about[at].value - start + self.position) for at in pages}
        copied = {_CHUNK_START: Field(I64, self.position), _ABOUT: Field(thrift.STRUCT, about)}
        file.seek(start)
        self.position += size
        while size > 0 and (block := file.read(min(size, _COPIED_BYTES))):
            self.output.write(block)
            size -= len(block)
        if size or not pages:
            raise damaged()
        return copied


def _extend(footer: Struct, new: Struct, added: Any) -> None:
    """Adds the new columns to the schema, and to the copies of it that readers believe instead."""
    root = items(footer, _SCHEMA)[0]
    root[_CHILDREN] = Field(I32, root[_CHILDREN].value + len(added))
    items(footer, _SCHEMA).extend(items(new, _SCHEMA)[1:])
    items(footer, _ORDERS).extend(items(new, _ORDERS))
    notes = items(footer, _NOTES)
    for note in list(notes):
        try:
            if 2 in note:
                note[2] = Field(thrift.BINARY, _with_fields(note[1].value, note[2].value, added))
        except (ValueError, KeyError, TypeError, OSError):  # nor could its own reader use it
            notes.remove(note)


def _with_fields(key: bytes, text: bytes, added: Any) -> bytes:
    if key == b"ARROW:schema":
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(text)))
        return base64.b64encode(pa.schema([*schema, *added], schema.metadata).serialize())
    types = {field.name: _TYPES[str(field.type)] for field in added}
    if key == b"org.apache.spark.sql.parquet.row.metadata":
        fields = [
            {"name": name, "type": kind, "nullable": True, "metadata": {}}
            for name, (kind, _) in types.items()
        ]
    elif key in (b"parquet.avro.schema", b"avro.schema"):
        fields = [{"name": name, "type": ["null", kind]} for name, (_, kind) in types.items()]
    else:
        return text
    described = json.loads(text)
    described["fields"] += fields
    return json.dumps(described).encode()
