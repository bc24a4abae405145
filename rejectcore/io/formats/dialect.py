"""How a delimited text file is written: its separator, quotes, header and decimal marks.

The libraries' sniffers lose rows in silence: `csv.Sniffer` drops the first row of a file without
a header, and DuckDB's can take most of a short file for a preamble.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from rejectcore.core import InputError, inputs, shown
from rejectcore.io import names
from rejectcore.io.formats import limits
from rejectcore.io.formats.layout import Layout, find_layout, is_filler
from rejectcore.io.formats.lines import check_line_lengths, to_utf8
from rejectcore.io.formats.measures import holds_measures, is_list_of_numbers, marks_of
from rejectcore.io.formats.numbers import Mark, bare, is_number
from rejectcore.io.formats.quotes import doubled

HEAD_BYTES = 4_000_000  # as much of a file as detection looks at
SPACES = " "  # any run of spaces and tabs
WIDE_SPACES = "  "  # two or more, where names and labels hold single ones

_SEPARATORS = ("\t", ";", "|", ",", SPACES, WIDE_SPACES)  # the first wins a tie
_HEAD_LINES = 20_000  # with blank ones and comments
_HEAD_ROWS = 300
_HEAD_CELLS = 50_000
_MOST_PREAMBLE_ROWS = 30
_WEKA_TEXT = re.compile(rb"(?m)^ *inst#,? +actual,? +predicted,? +error\b")
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+("[^"]*"|'[^']*'|\S+)""", re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))


@dataclass(frozen=True, kw_only=True)
class Dialect:
    encoding: str
    separator: str
    quote: str = '"'
    names: tuple[str, ...]  # one a column, and empty where it has none
    marks: tuple[Mark, ...]  # each column's decimal mark
    header_line: int | None  # from 1; in ARFF, the line of @data
    skipped_lines: int  # all that stand before the first case: titles, comments and the header
    has_row_names: bool = False  # as R writes them: the header is one cell short
    is_arff: bool = False
    headers: tuple[str, ...] = ()  # the names with their stray spaces
    skip: int = 0  # the lines that the user had skipped
    preamble: int = 0  # the last of some first lines that are unlike all below them

    @property
    def delimiter(self) -> str:
        """The one character between cells, once `squeezed` has closed up runs of spaces."""
        return _delimiter(self.separator)

    @property
    def comment(self) -> str:
        """A pattern for the first cell of a line that is a comment even at the table's width."""
        return "^%" if self.is_arff else "^#( |$)"


def detect_dialect(head: bytes, encoding: str, skip: int = 0) -> Dialect:
    """The dialect of a file, from all of it or from more than its first `HEAD_BYTES`."""
    if len(head) > HEAD_BYTES:
        head = head[:HEAD_BYTES].decode(encoding, "ignore").encode()
        return dialect_of(to_utf8(head, "utf-8"), encoding, skip, is_cut=True)
    return dialect_of(to_utf8(head, encoding), encoding, skip)


def dialect_naming(title: str | None, head: bytes, encoding: str, skip: int = 0) -> Dialect:
    """The detected dialect, unless it has missed a first line that holds this title.

    A table is found by its numbers, and new cases may start with, or have only, missing scores.
    """
    with suppress(InputError):
        if title in (found := detect_dialect(head, encoding, skip)).names:
            return found
    text = head.decode(encoding, "replace")
    for separator in "\t;|,":
        lines = itertools.islice(io.StringIO(text, newline=""), max(skip, 0), None)
        reader = csv.reader(lines, delimiter=separator)
        with suppress(csv.Error):
            rows = list(itertools.islice(reader, _HEAD_ROWS))
            titles = tuple(map(bare, rows[0])) if rows else ()
            is_a_case = any(
                is_number(cell) and not cell.lstrip("+-").isdecimal() for cell in titles
            )
            if title in titles and len(titles) > 1 and not is_a_case:
                layout = Layout(titles, header=0, start=1, regularity=1)
                return _below(skip, _laid_out(encoding, separator, layout, [1, 2], rows))
    return detect_dialect(head, encoding, skip)


def dialect_of(text: bytes, encoding: str, skip: int = 0, *, is_cut: bool = False) -> Dialect:
    """The dialect of what `to_utf8` has returned, below its first `skip` lines."""
    inputs.whole_number(skip, "The number of lines to skip", least=0)
    check_line_lengths(text)
    if is_cut or len(text) > HEAD_BYTES:
        text = text[: text.rfind(b"\n", 0, HEAD_BYTES)]
    *above, text = text.split(b"\n", min(skip, len(text)))
    if skip and (len(above) < skip or not text.strip()):
        raise InputError(f"Nothing is left below line {skip:,}", "skip fewer lines", "skip")
    return _below(skip, _dialect(text, encoding))


def _below(skip: int, found: Dialect) -> Dialect:
    return replace(
        found,
        header_line=found.header_line and found.header_line + skip,
        skipped_lines=found.skipped_lines + skip,
        preamble=found.preamble and found.preamble + skip,
        skip=skip,
    )


def _dialect(text: bytes, encoding: str) -> Dialect:
    if _WEKA_TEXT.search(text, 0, 100_000):
        raise InputError(
            "The file is Weka's plain-text output, where a blank error column shifts the others",
            "choose CSV under Output predictions, or remove the column of + signs and its name",
        )
    if b"@" in text and all(
        re.search(rb"(?im)^[ \t]{0,40}@" + word, text) for word in (rb"attribute\s", b"relation")
    ):
        return _arff(text.decode().split("\n"), encoding)
    stated = re.match(rb'(?i)"?sep=([\t -~])"?[,;]*\n', text)
    if stated:
        text = text[stated.end() - 1 :]
    # Those that the text lacks would tie, so the first stands for all.
    alike = [each for each in "\t;|" if each.encode() not in text][1:]
    if b" " not in text and b"\t" not in text:
        alike += [SPACES, WIDE_SPACES]
    candidates = []
    for separator in [stated[1].decode()] if stated else [s for s in _SEPARATORS if s not in alike]:
        lines, rows = _first_rows(text, separator)
        if layout := find_layout(rows):
            candidates.append((_merit(separator, layout, rows), separator, layout, lines, rows))
    if not candidates:
        raise _no_table(text)
    _, separator, layout, lines, rows = max(candidates, key=lambda candidate: candidate[0])
    limits.check_columns(len(layout.names))
    found = _laid_out(encoding, separator, layout, lines, rows)
    return replace(found, headers=_headers(text, found))


def _headers(text: bytes, dialect: Dialect) -> tuple[str, ...]:
    """The names as a database would import them."""
    if dialect.header_line is None or dialect.separator in (SPACES, WIDE_SPACES):
        return ()
    lines = itertools.islice(io.BytesIO(text), dialect.header_line - 1, dialect.skipped_lines)
    cells = next(csv.reader(map(bytes.decode, lines), delimiter=dialect.delimiter), [])
    written = {" ".join(cell.split()): cell for cell in cells}
    return tuple(written.get(name, name) for name in dialect.names)


def _laid_out(
    encoding: str, separator: str, layout: Layout, lines: list[int], rows: list[list[str]]
) -> Dialect:
    width = len(layout.names)
    cases = [row for row in rows[layout.start :] if len(row) == width]
    odd = [at for at, row in enumerate(rows) if len(row) != width and not is_filler(row)]
    is_preamble = odd and odd[-1] < min(_MOST_PREAMBLE_ROWS, len(rows) / 2)
    is_preamble = is_preamble and not any(map(names.is_known, layout.names))
    return Dialect(
        preamble=lines[odd[-1]] if is_preamble else 0,
        encoding=encoding,
        separator=separator,
        names=layout.names,
        marks=marks_of([[row[at] for row in cases] for at in range(width)], separator),
        header_line=None if layout.header is None else lines[layout.header],
        skipped_lines=lines[layout.start] - 1,
        has_row_names=layout.has_row_names,
    )


def squeezed(text: bytes, separator: str) -> bytes:
    """Whole lines, with each run of spaces that separates cells closed up to one delimiter."""
    if separator == SPACES:
        text = re.sub(rb"  +", b" ", text.replace(b"\t", b" "))
    elif separator == WIDE_SPACES:
        text = re.sub(rb"[ \t]{2,}", b"\t", text)
    else:
        return text
    gap = _delimiter(separator).encode()
    return text.replace(gap + b"\n", b"\n").replace(b"\n" + gap, b"\n").strip(gap)


def _delimiter(separator: str) -> str:
    return "\t" if separator == WIDE_SPACES else separator


def reader_of(
    lines: Iterable[str], separator: str, quote: str = '"', *, escapes: bool = False
) -> Any:
    return csv.reader(
        lines,
        delimiter=_delimiter(separator),
        quotechar=None if quote == separator else quote,
        escapechar="\\" if escapes else None,
        skipinitialspace=separator != SPACES,
    )


def _first_rows(text: bytes, separator: str) -> tuple[list[int], list[list[str]]]:
    """The first rows that are not blank, and the line on which each starts, and then the next."""
    head = itertools.islice(io.BytesIO(text), _HEAD_LINES)
    lines = (doubled(squeezed(line, separator).decode(), _delimiter(separator)) for line in head)
    reader = reader_of(lines, separator)
    starts, rows, cells, comments = [1], [], 0, 0
    try:
        for row in reader:
            if any(map(str.strip, row)):
                if separator not in (SPACES, WIDE_SPACES):
                    limits.check_columns(len(row))
                elif row[0] == "#" and len(row) > 1:
                    row[:2] = [f"# {row[1]}"]
                rows.append(row[: limits.COLUMNS + 1])
                starts.append(0)
                cells += len(row)
                comments += is_filler(row)
            starts[-1] = reader.line_num + 1
            if len(rows) - comments >= _HEAD_ROWS or (cells > _HEAD_CELLS and len(rows) > 10):
                break
    except csv.Error:
        pass  # `records` names the line, if this separator is the right one
    return starts, rows


def _merit(separator: str, layout: Layout, rows: list[list[str]]) -> tuple[float, ...]:
    is_headed = layout.header is not None
    cases = rows[layout.start : layout.start + 50]
    measured = holds_measures(cases, strictly=True)
    miscut = sum(
        any(_is_miscut(c) for at, c in enumerate(row) if at not in measured) for row in cases
    )
    return (
        layout.regularity >= 0.5,
        separator in "\t;|" or 2 * miscut <= len(cases),  # commas and spaces also occur in cells
        is_headed and not layout.has_row_names,
        is_headed,
        round(layout.regularity, 1),
        len(layout.names) > 1,
    )


def _is_miscut(cell: str) -> bool:
    """Whether a number is stuck in it, as when `yes 0,5` is cut at the comma."""
    if is_list_of_numbers(cell):
        return False
    parts = re.split(r"[\t;|, ]", cell[:200])
    return cell.startswith(",") or (not is_number(cell) and any(map(is_number, parts)))


def _arff(lines: list[str], encoding: str) -> Dialect:
    start = next((at + 1 for at, line in enumerate(lines) if names.folded(line) == "@data"), 0)
    if not start:
        raise InputError("The ARFF file is cut off before its @data line", "save it again")
    titles = tuple(bare(found[1]) for found in map(_ATTRIBUTE.match, lines[:start]) if found)
    if not titles:
        raise InputError("The ARFF file names no attribute before its @data line", "save it again")
    limits.check_columns(len(titles))
    body = "\n".join(line for line in lines[start : start + _HEAD_ROWS] if not line.startswith("%"))
    if body.lstrip().startswith("{"):
        raise InputError("The file is sparse ARFF", "save it as plain ARFF or as CSV")
    return Dialect(
        encoding=encoding,
        separator="\t" if "\t" in body and "," not in body else ",",
        quote='"' if body.count('"') > body.count("'") else "'",
        names=titles,
        marks=tuple("." for _ in titles),
        header_line=start,
        skipped_lines=start,
        is_arff=True,
    )


def no_rows() -> InputError:
    return InputError("The file has a header but no rows", "give one with a row for each case")


def _no_table(text: bytes) -> InputError:
    lines = [line for line in text.decode().split("\n", 2000)[:2000] if not is_filler([line])]
    if not lines:
        return InputError("The file has only comments and blank lines", "give one with rows")
    if len(lines) == 1:
        return no_rows()
    for cells in zip(*(re.split(r"[\t;|,]", line) for line in lines[1:]), strict=False):
        if len(grades := names.ordered_words(map(bare, cells))) > 2:
            return InputError("No column holds numbers", names.how_to_number(grades))
    return InputError(
        f"No column holds numbers, as in the row {shown(lines[1])}",
        "give a table with a label and a score in each row, separated by commas, semicolons, "
        "tabs, pipes or spaces",
    )
