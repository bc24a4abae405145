"""The row of totals that a spreadsheet or a report adds below the cases."""

import re
from collections.abc import Callable, Sequence
from typing import AnyStr

from rejectcore.io import names
from rejectcore.io.formats.numbers import bare

TOTALS = re.compile(r"(grand )?totals?:?|(sum|summe|gesamt|gesamtergebnis|average|mean):?")
_LONGEST_TAIL = 1 << 16


def is_totals(cells: Sequence[str], comes_above: Callable[[str], bool]) -> bool:
    """Whether a last row starts with such a word, and the word is no value of the cases."""
    first = next(filter(None, map(bare, cells)), "")
    return bool(TOTALS.fullmatch(names.folded(first))) and not comes_above(first)


def start_of_totals(text: AnyStr, separator: str) -> int | None:
    """Where the last line of delimited text starts, if it is a row of totals."""
    tail = text[-_LONGEST_TAIL:]
    lines = tail.rstrip().splitlines(keepends=True)
    while lines and not _decoded(lines[-1]).strip(f' \t\r\n"{separator}'):
        lines.pop()
    if len(lines) < 2:
        return None
    start = len(text) - len(tail) + sum(map(len, lines[:-1]))
    gap = separator if len(separator) == 1 and separator != " " else None

    def comes_above(word: str) -> bool:
        cells = (cell for line in lines[1:-1] for cell in _decoded(line).split(gap))
        return word in map(bare, cells)

    return start if is_totals(_decoded(lines[-1]).split(gap), comes_above) else None


def about_totals(unit: str, place: int) -> str:
    return f"Left out {unit} {place:,}, which holds totals."


def _decoded(line: str | bytes) -> str:
    return line if isinstance(line, str) else line.decode(errors="replace")
