"""A file in any format as a table."""

from rejectcore.core import InputError, inputs, shown
from rejectcore.io.formats.delimited import read_delimited
from rejectcore.io.formats.delimited_stream import read_if_large
from rejectcore.io.formats.dialect import HEAD_BYTES
from rejectcore.io.formats.encoding import detect_encoding
from rejectcore.io.formats.json_records import is_json, read_json
from rejectcore.io.formats.lines import to_utf8
from rejectcore.io.formats.source import Source, load
from rejectcore.io.formats.table import Table
from rejectcore.io.formats.unfolding import unfolded


def read_table(source: Source, sheet: str | None = None, skip: int | None = None) -> Table:
    """From a path, from `"-"` for standard input, or from `NamedBytes`."""
    return unfolded(stored_table(source, sheet, skip))


def stored_table(
    source: Source, sheet: str | None, skip: int | None, nesting: str | None = None
) -> Table:
    """Like `read_table`, without columns for the values inside nested cells.

    `nesting` names a column that is known to have such cells.
    """
    skip = inputs.whole_number(skip or 0, "The number of lines to skip", least=0)
    if sheet is None and (table := read_if_large(source, skip)):
        return table
    content = load(source)
    name, data = content.name, content.data
    if content.kind == "workbook" and isinstance(data, bytes):
        from rejectcore.io.formats.workbook import read_workbook

        return read_workbook(name, data, sheet, skip)
    if content.kind == "text" and isinstance(data, bytes):
        encoding = detect_encoding(data)
        text = to_utf8(data, encoding)
        del content, data
        if not is_json(text[:HEAD_BYTES].split(b"\n", min(skip, HEAD_BYTES))[-1]):
            refuse_sheet(sheet)
            return read_delimited(name, text, encoding, skip)
        _refuse_skip(skip, "JSON")
        return read_json(name, text, sheet, nesting)
    refuse_sheet(sheet)
    _refuse_skip(skip, "Parquet")
    from rejectcore.io.formats.parquet import read_parquet

    return read_parquet(name, data)


def refuse_sheet(sheet: str | None) -> None:
    if sheet is not None:
        raise InputError(f"The file is no workbook, so it has no sheet {shown(sheet)}", "omit it")


def _refuse_skip(skip: int, kind: str) -> None:
    if skip:
        raise InputError(f"The file is {kind}, which has no lines to skip", "skip none", "skip")
