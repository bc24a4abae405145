"""A large delimited file, streamed once by Arrow. Its cells wait in a temporary file.

So it takes no more memory than the columns in use. Those are only chosen from a sample of the
rows, and `open_csv` with `include_columns` would parse the whole file again for each of them.
"""

import codecs
import os
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from rejectcore.core import InputError
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells, from_cp1252, from_numpy, from_texts
from rejectcore.io.formats.delimited import (
    IrregularText,
    arrow_options,
    checked_cases,
    may_end_in_open_quote,
    with_dialect,
)
from rejectcore.io.formats.dialect import HEAD_BYTES, SPACES, WIDE_SPACES, Dialect, detect_dialect
from rejectcore.io.formats.encoding import detect_encoding
from rejectcore.io.formats.json_records import is_json
from rejectcore.io.formats.lines import END_OF_FILE
from rejectcore.io.formats.records import records
from rejectcore.io.formats.source import NamedBytes, Source, kind_of, size_on_disk
from rejectcore.io.formats.table import Table, pick, take_texts
from rejectcore.io.formats.totals import start_of_totals

_LARGE_BYTES = 1 << 24
_SAMPLE_BYTES = 4_000_000
_BATCH_CELLS = 100_000
_MOST_SAMPLES = 8  # that are kept apart. Each takes memory for every column, however few its rows.
_BATCH_ROWS, _MOST_JOINED = 1 << 16, 32
# How each encoding is streamed. Arrow passes over a byte-order mark itself.
_ENCODINGS = {"ascii": "utf-8", "utf-8": "utf-8", "utf-8-sig": "utf-8", "cp1252": "cp1252"}


def read_if_large(source: Source, skip: int) -> Table | None:
    """None unless the source is a large text file without faults. Any other is read whole."""
    size = size_on_disk(source)
    if isinstance(source, NamedBytes) or not _LARGE_BYTES < size <= limits.UNPACKED_BYTES:
        return None
    with suppress(InputError, UnicodeError, OSError):
        with Path(source).open("rb") as file:
            head = file.read(HEAD_BYTES + 1)
            file.seek(max(size - HEAD_BYTES, 0))
            tail = file.read()
        if kind_of(head) != "text" or is_json(head):
            return None
        if (encoding := detect_encoding(head[:HEAD_BYTES])) not in _ENCODINGS:
            return None
        dialect = detect_dialect(head, encoding, skip)
        if start_of_totals(tail, dialect.separator) is not None:
            return None
        path, encoding = Path(source), _ENCODINGS[encoding]
        is_spaced = dialect.separator in (SPACES, WIDE_SPACES)
        suits_arrow = not is_spaced and not may_end_in_open_quote(tail, dialect)
        del head, tail
        if suits_arrow:
            with suppress(IrregularText, pa.ArrowInvalid):
                return _read(path, dialect, encoding, _arrow_batches(path, dialect, encoding))
        return _read(path, dialect, encoding, _csv_module_batches(path, dialect, encoding))
    return None


def _arrow_batches(path: Path, dialect: Dialect, encoding: str) -> Iterator[Any]:
    if is_utf8 := encoding == "utf-8":
        _check_utf8(path)
    source = pa.OSFile(os.fsencode(path))
    with arrow_csv.open_csv(source, *arrow_options(dialect, is_utf8=is_utf8)) as reader:
        yield from checked_cases(reader if is_utf8 else map(_decoded, reader), dialect)


def _check_utf8(path: Path) -> None:
    """Raises `UnicodeError` unless the whole file is in UTF-8, as its head is."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        while block := file.read(1 << 16):
            decoder.decode(block)
    decoder.decode(b"", final=True)


def _decoded(batch: Any) -> Any:
    # Arrow would run Python's codec on a thread of its own, which Ctrl+C can hang or abort.
    return pa.RecordBatch.from_arrays([*map(from_cp1252, batch.columns)], schema=batch.schema)


def _csv_module_batches(path: Path, dialect: Dialect, encoding: str) -> Iterator[Any]:
    """Slower, but as light, for rows that Arrow refuses or may misread."""
    titles = [str(at) for at in range(len(dialect.names))]
    with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as text:
        rows = (cells for *_, cells in records(map(_checked_line, text), dialect))
        while group := list(islice(rows, _BATCH_CELLS // len(titles))):
            columns = [from_texts(cells).cast(pa.string()) for cells in zip(*group, strict=True)]
            yield pa.RecordBatch.from_arrays(columns, titles)


def _checked_line(line: str) -> str:
    if "\0" in line or len(line) > limits.LINE_BYTES:
        raise InputError("A line holds a zero byte or is too long", "save the file again")
    return line.removesuffix(END_OF_FILE)


def _prefetched(batches: Iterator[Any]) -> Iterator[Any]:
    """The same batches. A second thread fetches each one while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


class _ColumnFile:
    """Record batches on disk. Each column is a message of its own, so it is read back alone."""

    def __init__(self, width: int) -> None:
        self._file, self._lock = tempfile.TemporaryFile(), Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._schema = pa.schema([("cells", pa.string())])
        self._spans = [array("q") for _ in range(width)]  # each message's start, then its size

    def add(self, columns: Sequence[Cells]) -> None:
        for spans, cells in zip(self._spans, columns, strict=True):
            message = pa.RecordBatch.from_arrays([cells], schema=self._schema).serialize()
            spans.extend((self._file.tell(), self._file.write(message)))

    def batches(self, column: int) -> Iterator[Cells]:
        """A wide table's messages hold few rows each, so several are joined."""
        joined, rows = [], 0
        spans = self._spans[column]
        for start, size in zip(spans[::2], spans[1::2], strict=True):
            with self._lock:
                self._file.seek(start)
                message = pa.py_buffer(self._file.read(size))
            joined.append(pa.ipc.read_record_batch(message, self._schema).column(0))
            rows += len(joined[-1])
            if rows >= _BATCH_ROWS or len(joined) == _MOST_JOINED:
                yield pa.concat_arrays(joined)
                joined, rows = [], 0
        if joined:
            yield pa.concat_arrays(joined)


def _read(path: Path, dialect: Dialect, encoding: str, batches: Iterable[Any]) -> Table | None:
    stored, count = _ColumnFile(len(dialect.names)), 0
    samples, drawn_rows = [], []
    generator, share = np.random.default_rng(0), _SAMPLE_BYTES / path.stat().st_size
    for batch in _prefetched(filter(len, batches)):
        if count == 0:
            first = batch
        stored.add(batch.columns)
        drawn = np.flatnonzero(generator.random(len(batch)) < share)
        samples.append(batch.take(from_numpy(drawn)))
        if len(samples) > _MOST_SAMPLES:
            samples = pa.Table.from_batches(samples).combine_chunks().to_batches() or samples[:1]
        drawn_rows.append(count + drawn)
        count += len(batch)
    if count == 0:
        return None
    sample = pa.Table.from_batches(samples).combine_chunks()
    sample_rows = np.concatenate(drawn_rows)
    pa.default_memory_pool().release_unused()

    def take(column: int, rows: np.ndarray) -> list[str]:
        if rows[-1] < len(first):
            return take_texts([first.column(column)], rows)
        if rows[-1] == len(rows) - 1 or len(sample) == 0:  # a head is given exactly
            return take_texts(stored.batches(column), rows)
        nearest = np.minimum(sample_rows.searchsorted(rows), len(sample) - 1)
        return take_texts(sample.column(column).chunks, np.unique(nearest))

    def locate(rows: Sequence[int]) -> list[int]:
        with path.open(encoding=encoding, errors="replace") as text:
            if sum(1 for _ in text) == dialect.skipped_lines + count:
                return [dialect.skipped_lines + row + 1 for row in rows]
        with path.open(encoding=encoding, errors="replace") as text:
            return pick((line for line, *_ in records(text, dialect)), rows)

    table = Table(
        name=path.name,
        titles=dialect.names,
        rows=count,
        batches=stored.batches,
        take=take,
        marks=dialect.marks,
        locate=locate,
    )
    return with_dialect(table, dialect)
