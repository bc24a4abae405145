"""Delimited text and ARFF as a table. Arrow parses; the `csv` module takes over on odd rows."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells, first_bytes, flags_of, from_numpy, values_of
from rejectcore.io.formats.dialect import Dialect, dialect_of, no_rows, squeezed
from rejectcore.io.formats.lines import END_OF_FILE
from rejectcore.io.formats.records import Record, is_no_case, records
from rejectcore.io.formats.table import Columns, Table, pick
from rejectcore.io.formats.totals import about_totals, start_of_totals

# Arrow reads dozens of blocks ahead, so they are small, and several make one batch.
_BLOCK_BYTES = limits.LINE_BYTES + 2
_BLOCKS_A_BATCH = 4


def read_delimited(name: str, text: bytes, encoding: str, skip: int = 0) -> Table:
    """`text` is what `to_utf8` has returned."""
    totals = start_of_totals(text, (dialect := dialect_of(text, encoding, skip)).separator)
    if totals is not None:
        text = text[:totals]

    def cases() -> Iterator[Record]:
        return records(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n"), dialect)

    columns = parsed_by_arrow(text, dialect)
    if columns is None:
        columns = Columns.of_rows((cells for *_, cells in cases()), len(dialect.names))
    count = len(columns)
    if count == 0:
        raise no_rows()

    def locate(rows: Sequence[int]) -> list[int]:
        if text.count(b"\n") + (not text.endswith(b"\n")) == dialect.skipped_lines + count:
            return [dialect.skipped_lines + row + 1 for row in rows]
        return pick((line for line, *_ in cases()), rows)

    table = columns.table(name, dialect.names, dialect.marks, locate)
    return with_dialect(table, dialect, None if totals is None else text.count(b"\n") + 1)


def with_dialect(table: Table, dialect: Dialect, totals_line: int | None = None) -> Table:
    notices = _header_notices(dialect) + (
        (about_totals("line", totals_line),) if totals_line else ()
    )
    return replace(
        table, notices=notices, headers=dialect.headers, header_place=dialect.header_line
    )


def _header_notices(dialect: Dialect) -> tuple[str, ...]:
    """Says so wherever a line that might have been a case was taken for something else."""
    if dialect.header_line is None and dialect.skipped_lines > dialect.skip:
        return (f"The file has no header; its cases start on line {dialect.skipped_lines + 1:,}.",)
    if all(map(str.isdecimal, dialect.names)):
        return (f"Line {dialect.header_line} was read as a header that numbers the columns.",)
    return ()


def parsed_by_arrow(text: bytes, dialect: Dialect) -> Columns | None:
    """Every cell as text, or None if the `csv` module must read the rows or name a fault."""
    source = pa.BufferReader(squeezed(text, dialect.separator))
    options = arrow_options(dialect)
    try:
        batches = list(checked_cases(arrow_csv.read_csv(source, *options).to_batches(), dialect))
    except (pa.ArrowInvalid, IrregularText):
        return None
    if not batches or may_end_in_open_quote(text, dialect):
        return None
    return Columns(pa.Table.from_batches(batches).columns)


class IrregularText(Exception):
    """Text that Arrow parses without complaint, but may have parsed wrongly."""


def arrow_options(dialect: Dialect, *, is_utf8: bool = True) -> tuple[Any, Any, Any]:
    """The options with which `pyarrow.csv` reads every cell as text, without decoding it."""
    titles = [str(at) for at in range(len(dialect.names))]

    def on_wrong_width(row: Any) -> str:
        is_plain = dialect.quote not in row.text and "\0" not in row.text
        return "skip" if is_plain and is_no_case(row.text.split(dialect.delimiter)) else "error"

    return (
        arrow_csv.ReadOptions(
            # After a faulty row, Arrow's workers outlive the call. Before version 23 they can
            # deadlock, and in any version one that is still at work aborts Python as it exits.
            use_threads=False,
            block_size=_BLOCK_BYTES,
            skip_rows=dialect.skipped_lines,
            column_names=titles,
        ),
        arrow_csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote,
            escape_char=dialect.is_arff and "\\",
            newlines_in_values=True,
            # Arrow prints a traceback if it cannot hand a row over as UTF-8.
            invalid_row_handler=on_wrong_width if is_utf8 else None,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(titles, pa.string()), check_utf8=is_utf8
        ),
    )


def checked_cases(blocks: Iterable[Any], dialect: Dialect) -> Iterator[Any]:
    """The cases in Arrow's record batches. It raises `IrregularText` where they may be wrong."""
    last_cell, remaining = "", filter(len, blocks)
    while group := list(islice(remaining, _BLOCKS_A_BATCH)):
        (batch,) = pa.Table.from_batches(group).combine_chunks().to_batches()
        if any(_is_irregular(cells, dialect) for cells in batch.columns):
            raise IrregularText
        last_cell = batch.column(batch.num_columns - 1)[-1].as_py()
        yield _only_cases(batch, dialect)
    if last_cell.endswith(("\n", "\r")):  # a quote that is never closed has taken the last lines
        raise IrregularText


def may_end_in_open_quote(text: bytes, dialect: Dialect) -> bool:
    """Whether the text may be cut off inside a quoted cell, which Arrow takes for a whole one."""
    last_line = text[max(text.rfind(b"\n"), text.rfind(b"\r", -limits.LINE_BYTES)) + 1 :]
    return last_line.count(dialect.quote.encode()) % 2 == 1


def _is_irregular(cells: Cells, dialect: Dialect) -> bool:
    """Whether a parsed column shows damage, or quotes that break the rules of CSV.

    Arrow keeps zero bytes, misreads a quote after a backslash or a space, and lets a stray quote
    join several rows into one cell.
    """
    content = cells.buffers()[2].to_pybytes()
    if b"\0" in content or END_OF_FILE.encode() in content:
        return True
    if dialect.quote.encode() in content:
        misread = rf"(?s)^ +{dialect.quote}|\\.*{dialect.quote}"
        if pc.any(pc.match_substring_regex(cells, misread)).as_py():
            return True
    if b"\n" not in content and b"\r" not in content:
        return False
    multiline = cells.filter(pc.match_substring_regex(cells, r"[\r\n]"))
    separators = pc.max(pc.count_substring(multiline, dialect.delimiter)).as_py() or 0
    return bool(separators >= max(len(dialect.names) - 1, 1))


def _only_cases(batch: Any, dialect: Dialect) -> Any:
    """The batch without blank rows and comments, exactly as `records` leaves them out."""
    first = batch.column(0)
    starts = first_bytes(first)
    if starts is not None and starts.min() > ord("&") and starts.max() < ord("~"):
        return batch  # no row starts with a space or a comment sign, which is quick to tell
    is_skipped = np.ones(len(batch), np.bool_)
    for cells in batch.columns:
        is_skipped &= values_of(pc.binary_length(pc.utf8_trim_whitespace(cells))) == 0
        if not is_skipped.any():
            break
    if any(pc.any(pc.starts_with(first, sign)).as_py() for sign in "#%"):  # patterns are slow
        is_skipped |= flags_of(pc.match_substring_regex(first, dialect.comment))
    return batch.filter(from_numpy(~is_skipped)) if is_skipped.any() else batch
