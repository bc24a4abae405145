"""Quotes that break CSV's rules: Spark's, after a backslash, and those that quote nothing."""

import re
from collections.abc import Sequence
from functools import cache

from rejectcore.io.formats.numbers import is_gap, is_number

_BACKSLASH_QUOTE = '\\"'


def doubled(line: str, delimiter: str) -> str:
    r"""The line with `""` for each `\"`, unless it is good CSV as it stands, as `"C:\"` is."""
    if _BACKSLASH_QUOTE not in line:
        return line
    standard, escaped, inside_a_cell = _patterns(delimiter)
    body = line.rstrip("\r\n")
    if standard.fullmatch(body) or not (escaped.fullmatch(body) or inside_a_cell.search(body)):
        return line
    return re.sub(r'\\[\\"]', lambda pair: pair[0] if pair[0][1] == "\\" else '""', line)


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], ...]:
    gap = re.escape(delimiter)
    plain = rf'(?! *")[^{gap}]*+'
    cells = (rf'(?: *"(?:{letter})*+"|{plain})' for letter in ('[^"]|""', r'[^"\\]|\\.'))
    lines = (re.compile(f"{cell}(?:{gap}{cell})*+") for cell in cells)
    return *lines, re.compile(rf'\\"[^"{gap}]')


def swallowed_rows(lines: Sequence[str], delimiter: str, width: int) -> list[list[str]] | None:
    """The lines of one record as rows of their own, if each is a whole row with its number.

    A text that starts with a quote, in a file that quotes nothing, runs on to the next quote.
    """
    rows = [line.rstrip("\n").split(delimiter) for line in lines]
    if width < 2 or any(len(row) != width for row in rows):
        return None
    has_numbers = any(
        any(map(is_number, cells)) and all(is_number(cell) or is_gap(cell) for cell in cells)
        for cells in zip(*rows, strict=True)
    )
    return rows if has_numbers else None
