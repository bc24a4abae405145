"""A large delimited file, parsed once, a block at a time. Its cells wait in a temporary file.

So a wide table or a long text takes no more memory than the columns that are used.
"""

import io
import os
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import IO

import numpy as np
import pyarrow as pa

from rejectcore.core import InputError
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells
from rejectcore.io.formats.delimited import parsed, parsed_by_arrow, probabilities_in, with_dialect
from rejectcore.io.formats.dialect import HEAD_BYTES, Dialect, detect_dialect
from rejectcore.io.formats.encoding import check_line_lengths, detect_encoding, with_line_feeds
from rejectcore.io.formats.json_records import is_json
from rejectcore.io.formats.prefetch import mapped_ahead
from rejectcore.io.formats.records import records
from rejectcore.io.formats.source import NamedBytes, Source, kind_of, size_on_disk
from rejectcore.io.formats.table import Columns, Table, pick, take_texts
from rejectcore.io.formats.totals import start_of_totals

_LARGE_BYTES = 1 << 24
_SHORT_LINE_BYTES = 60  # such lines hold little that is not used, and are quicker to parse whole
_BLOCK_BYTES = 3_900_000  # which Arrow parses in one piece
_BATCH_ROWS, _MOST_JOINED = 1 << 16, 32
_FEWEST_CLASSES = 10  # whose probabilities are worth keeping as numbers
_MOST_SAMPLED_PIECES = 4_000  # blocks times columns


class _Store:
    """Columns of text or of floats, each as one piece a block."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[np.ndarray] = []  # by block, of each piece and then of the next block
        self._are_floats: list[list[bool]] = []
        self.rows: list[int] = []

    def add(self, columns: Sequence[Cells]) -> None:
        starts, are_floats = [self._file.tell()], [each.type == pa.float64() for each in columns]
        for column, is_float in zip(columns, are_floats, strict=True):
            known = column if is_float or column.type == pa.string() else column.cast(pa.string())
            cells = known.chunk(0) if known.num_chunks == 1 else pa.concat_arrays(known.chunks)
            _, *offsets, content = cells.buffers()
            size = sum(self._file.write(each[: 4 * (len(cells) + 1)]) for each in offsets)
            starts.append(starts[-1] + size + self._file.write(content))
        self._are_floats.append(are_floats)
        self._file.flush()
        self._starts.append(np.array(starts))
        self.rows.append(len(columns[0]))

    def batches(self, column: int) -> Iterator[Cells]:
        """A wide table's pieces are short, so several make a batch."""
        step = min(max(_BATCH_ROWS // self.rows[0], 1), _MOST_JOINED)
        for start in range(0, len(self.rows), step):
            blocks = range(start, min(start + step, len(self.rows)))
            pieces = (self.piece(at, column) for at in blocks)
            for _, (first, *others) in groupby(pieces, lambda piece: piece.type):
                yield pa.concat_arrays([first, *others]) if others else first

    def piece(self, block: int, column: int) -> Cells:
        (start, end), rows = self._starts[block][column : column + 2], self.rows[block]
        with self._lock:
            self._file.seek(start)
            data = pa.py_buffer(self._file.read(end - start))
        if self._are_floats[block][column]:
            return pa.Array.from_buffers(pa.float64(), rows, [None, data])
        return pa.Array.from_buffers(pa.string(), rows, [None, data, data[4 * (rows + 1) :]])


def read_if_large(source: Source, skip: int) -> Table | None:
    """None for any other source, and for whatever is wrong: the reader of whole files says what."""
    if (
        isinstance(source, NamedBytes)
        or not _LARGE_BYTES < size_on_disk(source) <= limits.UNPACKED_BYTES
    ):
        return None
    with suppress(InputError, UnicodeError, OSError), Path(source).open("rb") as file:
        head = file.read(HEAD_BYTES + 1)
        is_wide = len(head) > _SHORT_LINE_BYTES * head.count(b"\n")
        if is_wide and kind_of(head) == "text" and not is_json(head):
            encoding = detect_encoding(head[:HEAD_BYTES])
            if encoding in ("utf-8", "utf-8-sig", "cp1252"):
                dialect = detect_dialect(head, encoding, skip)
                file.seek(max(file.seek(0, os.SEEK_END) - HEAD_BYTES, 0))
                if start_of_totals(file.read(), dialect.separator) is None:
                    file.seek(0)
                    return _read(Path(source), file, dialect)
    return None


def _read(path: Path, file: IO[bytes], dialect: Dialect) -> Table | None:
    store, skipped = _Store(), dialect.skipped_lines

    def blocks_with_dialects() -> Iterator[tuple[bytes, Dialect]]:
        left = skipped
        for text in _blocks(file, dialect):
            yield text, replace(dialect, skipped_lines=left)
            left = left and max(left - text.count(b"\n"), 0)

    @cache
    def lines() -> int:
        with path.open("rb") as again:
            blocks = _blocks(again, dialect)
            return sum(text.count(b"\n") + (not text.endswith(b"\n")) for text in blocks)

    def parse(block: tuple[bytes, Dialect]) -> Columns:
        if floats and (columns := parsed_by_arrow(*block, set(floats))) is not None:
            return columns
        floats.clear()  # or a file with gaps would be parsed twice throughout
        return parsed(*block)

    floats, waiting = set[int](), blocks_with_dialects()
    for first in filter(len, map(parse, waiting)):
        store.add(first.arrays)
        if len(found := probabilities_in(first, dialect)) >= _FEWEST_CLASSES:
            floats.update(found)
        break
    for columns in filter(len, mapped_ahead(parse, waiting)):
        store.add(columns.arrays)
    count, blocks = sum(store.rows), range(len(store.rows))
    if count == 0:
        return None
    spread = blocks[:: -(-len(blocks) // max(_MOST_SAMPLED_PIECES // len(dialect.names), 2))]

    def take(column: int, rows: np.ndarray) -> list[str]:
        # A few blocks stand in for the rows of a wide table.
        if rows[-1] >= store.rows[0]:
            rows = np.unique(rows * sum(store.rows[at] for at in spread) // count)
        return take_texts((store.piece(at, column) for at in spread), rows)

    def locate(rows: Sequence[int]) -> list[int]:
        if lines() == skipped + count:
            return [skipped + row + 1 for row in rows]
        with path.open(encoding=dialect.encoding, errors="replace") as text:
            return pick((line for line, *_ in records(text, dialect)), rows)

    table = Table(
        name=path.name,
        titles=dialect.names,
        rows=count,
        batches=store.batches,
        take=take,
        marks=dialect.marks,
        locate=locate,
    )
    return with_dialect(table, dialect)


def _blocks(file: IO[bytes], dialect: Dialect) -> Iterator[bytes]:
    """Whole records, as `to_utf8` would give them. A cut inside quotes fails to parse."""
    quote = dialect.quote.encode()
    while block := _up_to_a_line_end(file):
        more, is_open = io.BytesIO(), quote in block and block.count(quote) % 2
        while is_open and more.tell() < limits.LINE_BYTES and (line := file.readline()):
            more.write(line)
            is_open ^= line.count(quote) % 2
        block += more.getvalue()
        if b"\0" in block or (not block.endswith(b"\n") and file.read(1)):
            raise InputError("The lines do not end as usual")
        if not block.isascii():
            block = block.decode(dialect.encoding).encode()
        check_line_lengths(block := with_line_feeds(block))
        yield block


def _up_to_a_line_end(file: IO[bytes]) -> bytes:
    """In one read, since joining two would copy the block."""
    start = file.tell()
    file.seek(start + _BLOCK_BYTES)
    rest = file.readline(limits.LINE_BYTES + 1)
    file.seek(start)
    return file.read(_BLOCK_BYTES + len(rest))
