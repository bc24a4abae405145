"""The rows of a delimited text file, with their line numbers. It is slower than Arrow."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator

from rejectcore.core import InputError, shown
from rejectcore.core.errors import Control, Part
from rejectcore.io.formats.dialect import SPACES, WIDE_SPACES, Dialect, reader_of, squeezed
from rejectcore.io.formats.layout import is_filler
from rejectcore.io.formats.numbers import is_gap
from rejectcore.io.formats.quotes import doubled, swallowed_rows
from rejectcore.wording import counted

Record = tuple[int, int, list[str]]  # its first and its last line, from 1, and a cell a column


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[Record]:
    """The cases among all of a file's lines. A wrong width and an unclosed quote are errors."""
    width = len(dialect.names)
    named = max((at + 1 for at, name in enumerate(dialect.names) if name), default=width)
    body = itertools.islice(lines, dialect.skipped_lines, None)
    if dialect.separator in (SPACES, WIDE_SPACES):
        body = (squeezed(line.encode(), dialect.separator).decode() for line in body)  # type: ignore[assignment]
    comment, delimiter = re.compile(dialect.comment), dialect.delimiter
    is_exhausted, taken = False, list[str]()

    def watched() -> Iterator[str]:
        nonlocal is_exhausted
        for text in body:
            taken.append(text)
            yield text if dialect.is_arff else doubled(text, delimiter)
        is_exhausted = True

    reader = reader_of(watched(), dialect.separator, dialect.quote, escapes=dialect.is_arff)
    line = dialect.skipped_lines + 1
    try:
        for cells in reader:
            last = line + len(taken) - 1
            if is_exhausted:
                raise _unclosed(line, cells[-1])
            if last > line and (rows := swallowed_rows(taken, delimiter, width)):
                yield from ((at, at, row) for at, row in enumerate(rows, line))
            elif len(cells) == width:
                if any(map(str.strip, cells)) and not comment.match(cells[0]):
                    yield line, last, cells
            elif not is_no_case(cells):
                if len(cells) < named or any(map(str.strip, cells[width:])):
                    raise _wrong_width(line, cells, named, dialect, is_last=not any(body))
                yield line, last, (cells + [""] * width)[:width]
            line = last + 1
            taken.clear()
    except csv.Error:
        raise _unclosed(line, "") from None


def is_no_case(cells: list[str]) -> bool:
    """Whether a row of the wrong width is no case at all."""
    return is_filler(cells) or (cells[0].startswith(("#", "%")) and not is_gap(cells[0]))


def _unclosed(line: int, cell: str) -> InputError:
    start = f" before {shown(cell.strip())}" if cell.strip() else ""
    return InputError(
        f"The quote that opens on line {line:,}{start} is never closed",
        "close it, or copy the file again if it was cut off",
    )


def _wrong_width(
    line: int, cells: list[str], width: int, dialect: Dialect, *, is_last: bool
) -> InputError:
    if dialect.is_arff and re.fullmatch(r"\s*\{.*\}\s*", cells[-1]):
        return InputError(
            f"Line {line:,} ends in a weight, {cells[-1].strip()} outside the attributes",
            "save the weights as an attribute of their own, and choose that as the weight",
        )
    fix: str | list[Part]
    if line <= dialect.preamble:
        fix = [
            f"if the table starts below line {dialect.preamble}, skip that many with ",
            Control("skip", dialect.preamble),
        ]
    elif len(cells) > width:
        fix = "remove the extra cells, or put quotes around a cell that holds the separator"
    elif is_last:
        fix = "the file may be cut off, so copy it again or remove that line"
    else:
        fix = "complete or remove that line"
    found = f"Line {line:,} has {counted(len(cells), 'cell')} where the table has {width:,}"
    return InputError(f"{found}: {shown(dialect.delimiter.join(cells))}", fix)
