"""Delimited text and ARFF as a table. Arrow parses; the `csv` module takes over on odd rows."""

import io
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from rejectcore.core.inputs import EXACT_INTEGERS
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import first_bytes, flags_of, from_numpy, is_text, values_of
from rejectcore.io.formats.dialect import Dialect, dialect_of, no_rows, squeezed
from rejectcore.io.formats.prefetch import mapped_ahead
from rejectcore.io.formats.quotes import BACKSLASH_QUOTE
from rejectcore.io.formats.records import Record, is_aside, records
from rejectcore.io.formats.table import Columns, Table, pick
from rejectcore.io.formats.totals import about_totals, start_of_totals

_BLOCK_BYTES = 4 * limits.LINE_BYTES
_HEAD_BYTES = 50_000  # that show which columns of a long text are probabilities
_FEWEST_VALUES = 20


def read_delimited(
    name: str, text: bytes, encoding: str, skip: int = 0, *, as_written: bool = False
) -> Table:
    """`text` is what `to_utf8` has returned. `as_written` keeps every cell's spelling."""
    totals = start_of_totals(text, (dialect := dialect_of(text, encoding, skip)).separator)
    if totals is not None:
        text = text[:totals]

    def cases() -> Iterator[Record]:
        return records(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n"), dialect)

    lean = None if as_written or len(text) <= _BLOCK_BYTES else _with_floats(text, dialect)
    columns = parsed(text, dialect) if lean is None else lean
    count = len(columns)
    if count == 0:
        raise no_rows()

    def locate(rows: Sequence[int]) -> list[int]:
        if text.count(b"\n") + (not text.endswith(b"\n")) == dialect.skipped_lines + count:
            return [dialect.skipped_lines + row + 1 for row in rows]
        return pick((line for line, *_ in cases()), rows)

    table = columns.table(name, dialect.names, dialect.marks, locate)
    return with_dialect(table, dialect, None if totals is None else text.count(b"\n") + 1)


def parsed(text: bytes, dialect: Dialect) -> Columns:
    if (columns := parsed_by_arrow(text, dialect)) is not None:
        return columns
    rows = records(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n"), dialect)
    return Columns.of_rows((cells for *_, cells in rows), len(dialect.names))


def _with_floats(text: bytes, dialect: Dialect) -> Columns | None:
    """Probabilities are parsed straight to numbers, which take a third of the room of their text.

    None if there are none, or if a later cell is of the kind whose spelling matters.
    """
    head = parsed_by_arrow(text[: text.rfind(b"\n", 0, _HEAD_BYTES) + 1], dialect)
    floats = probabilities_in(head, dialect) if head else []
    if not floats or (columns := parsed_by_arrow(text, dialect, floats)) is None:
        return None
    ends = (end.as_py() for at in floats for end in pc.min_max(columns.arrays[at]).values())
    return replace(columns, head=head) if max(map(abs, ends)) < EXACT_INTEGERS else None


def probabilities_in(columns: Columns, dialect: Dialect) -> list[int]:
    """The columns of probabilities, or of their logarithms, which need not be kept as text.

    No code or identifier, whose spelling would matter, has so many values that are at most 1.
    """
    found = []
    for at, cells in enumerate(columns.arrays):
        with suppress(pa.ArrowInvalid):
            numbers = values_of(pa.concat_arrays(cells.chunks).cast(pa.float64()))
            is_varied = len(np.unique(numbers[numbers != np.floor(numbers)])) > _FEWEST_VALUES
            found += [at] * bool(dialect.marks[at] != "," and is_varied and numbers.max() <= 1)
    return found


def with_dialect(table: Table, dialect: Dialect, totals_line: int | None = None) -> Table:
    notices = _doubts(dialect) + ((about_totals("line", totals_line),) if totals_line else ())
    return replace(
        table, notices=notices, headers=dialect.headers, header_place=dialect.header_line
    )


def _doubts(dialect: Dialect) -> tuple[str, ...]:
    """Says so wherever a line that might have been a case was taken for something else."""
    if dialect.header_line is None and dialect.skipped_lines > dialect.skip:
        return (f"The file has no header; its cases start on line {dialect.skipped_lines + 1:,}.",)
    if all(map(str.isdecimal, dialect.names)):
        return (f"Line {dialect.header_line} was read as a header that numbers the columns.",)
    return ()


def parsed_by_arrow(text: bytes, dialect: Dialect, floats: Container[int] = ()) -> Columns | None:
    """Every cell as text, or None if some row needs mending or an error message.

    The columns in `floats` must hold plain numbers instead.
    """
    text = squeezed(text, dialect.separator)
    lines = io.BytesIO(text)
    for _ in range(dialect.skipped_lines):
        lines.readline()
    start = lines.tell()
    quote = dialect.quote.encode()
    has_backslash = b"\\" in text  # one byte is found many times faster than two
    if has_backslash and not dialect.is_arff and text.find(BACKSLASH_QUOTE.encode(), start) >= 0:
        return None
    has_quotes = text.find(quote, start) >= 0
    if has_quotes and (
        text.count(quote, start) % 2 or (dialect.delimiter + " ").encode() + quote in text
    ):
        return None

    def on_wrong_width(row: Any) -> str:
        is_plain = dialect.quote not in row.text and "\n" not in row.text
        return "skip" if is_plain and is_aside(row.text.split(dialect.delimiter)) else "error"

    is_long = len(text) > _BLOCK_BYTES
    types = {
        str(at): pa.float64() if at in floats else pa.string() for at in range(len(dialect.names))
    }
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            arrow_csv.ReadOptions(
                # A worker that is still letting go of the text as Python exits aborts the process.
                use_threads=is_long,
                column_names=[*types],
                block_size=_BLOCK_BYTES,
            ),
            arrow_csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=has_quotes and dialect.quote,
                escape_char=dialect.is_arff and "\\",
                newlines_in_values=has_quotes,
                invalid_row_handler=on_wrong_width,
            ),
            arrow_csv.ConvertOptions(
                column_types=types, null_values=[], check_utf8=not text.isascii()
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quote that is never closed swallow the rest of the file.
    if has_quotes and len(table) and "\n" in str(table.columns[-1][-1].as_py()):
        return None
    if has_quotes and text.count(b"\n", start) > len(table) and _may_swallow_rows(table, dialect):
        return None
    each = mapped_ahead if is_long else map
    batches = [*each(lambda batch: _only_cases(batch, dialect), table.to_batches())]
    return Columns(pa.Table.from_batches(batches, table.schema).columns)


def _may_swallow_rows(table: Any, dialect: Dialect) -> bool:
    """Whether a cell runs over a line's end with as many separators as a stray quote takes in."""
    for cells in filter(is_text, table.columns):
        broken = cells.filter(pc.match_substring(cells, "\n"))
        separators = pc.max(pc.count_substring(broken, dialect.delimiter)).as_py() or 0
        if separators >= max(table.num_columns - 1, 1):
            return True
    return False


def _only_cases(batch: Any, dialect: Dialect) -> Any:
    """Without blank rows and comments, exactly as `records` leaves them out."""
    first = batch.column(0)
    if not is_text(first):
        return batch  # such a row would have failed to parse
    starts = first_bytes(first)
    if starts is not None and starts.min() > ord("&") and starts.max() < ord("~"):
        return batch  # no row starts with a space of any kind, or with a comment's sign
    is_blank = np.full(len(batch), pa.float64() not in batch.schema.types)
    for cells in filter(is_text, batch.columns):
        is_blank &= values_of(pc.binary_length(pc.utf8_trim_whitespace(cells))) == 0
        if not is_blank.any():
            break
    skipped = is_blank
    if any(flags_of(pc.starts_with(first, sign)).any() for sign in "#%"):  # patterns are slow
        skipped |= flags_of(pc.match_substring_regex(first, dialect.comment))
    return batch.filter(from_numpy(~skipped)) if skipped.any() else batch
