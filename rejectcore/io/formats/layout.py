"""Where the table starts among the first rows of a text file or a sheet, and what heads it.

Libraries take the first row for the header, or guess it from the cells' types. Either way they
drop the first case of a file without a header, or name the columns after a title.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rejectcore.io import names
from rejectcore.io.formats.measures import holds_measures, is_list_of_numbers, number_in
from rejectcore.io.formats.numbers import UNCALCULATED, bare, is_gap, is_number

Row = Sequence[str]

_COMMENT = re.compile(r"\s*(#+|%|//)(\s|$)")
# The ruled lines, row counts and fences that database shells and Markdown put around a table.
_DECORATION = re.compile(r"[-=+|: \t,;]*|\(\d+ rows?( affected)?\)|```\w*")
_MOST_TITLE_ROWS = 100
# Orange gives each column's type in a second row, and its role in a third.
_ORANGE_TYPES = frozenset({"continuous", "discrete", "string", "time", "c", "d", "s", "t"})
_ORANGE_ROLE = re.compile(r"((class|meta|weight|ignore|[cmwi]|\S+=\S+)( |$))*")


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]  # one a column, and empty where it has none
    header: int | None  # the index of the header among the rows
    start: int  # the index of the first row of cases
    regularity: float  # the share of the rows from there that have the usual width and a number
    has_row_names: bool = False  # as R writes them: the header is one cell short


def is_filler(cells: Row) -> bool:
    """A blank row, a ruled line or a comment."""
    text = " ".join(cells).strip()
    if _DECORATION.fullmatch(text):
        return not text or "--" in text or "==" in text or text.startswith(("(", "`"))
    return (cells[0].strip() != "#" and bool(_COMMENT.match(cells[0]))) or text == "#"


def find_layout(rows: Sequence[Row]) -> Layout | None:
    """None if no row holds a number."""
    filled = [at for at, row in enumerate(rows) if not is_filler(row)]
    written, measured = rows, holds_measures([rows[at] for at in filled])
    if measured:
        rows = [_as_numbers(row, measured) for row in rows]
    rows = [["0.5" if is_list_of_numbers(cell) else cell for cell in row] for row in rows]
    numeric = [at for at in filled if any(map(is_number, rows[at]))]
    numeric = numeric or [at for at in filled if UNCALCULATED in rows[at]]
    if not numeric:
        return None
    if start := _below_orange_header(rows):
        return Layout(tuple(_titles(rows[0], len(rows[0]))), 0, start, 1)
    width = _usual_width(rows, filled, numeric)
    body = [at for at in numeric if len(rows[at]) == width] or numeric
    header = _find_header(rows, body, width)
    above = max((at for at in filled if at < numeric[0]), default=None)
    if header is None and above is not None and _names_both(rows[above]):
        # The rows do not fit their header, which is an error and no reason to call it a title.
        header, width, body = above, len(rows[above]), []
    if header is None:
        start = next(at for at in filled if at == body[0] or _is_case(rows[at], rows, body, width))
    else:
        start = next((at for at in filled if at > header), len(rows))
    cases = [at for at in body if at >= start]
    regularity = len(cases) / max(sum(at >= start for at in filled), 1)
    titles = [] if header is None else _titles(written[header], width)
    shifted = _has_row_names(titles, [rows[at] for at in cases], width)
    titles = ([""] * shifted + titles + [""] * width)[:width]
    return Layout(tuple(titles), header, start, regularity, shifted)


def _as_numbers(row: Row, columns: set[int]) -> Row:
    digits = {at: number_in(row[at], any_unit=True) for at in columns if at < len(row)}
    return [digits.get(at) or cell for at, cell in enumerate(row)]


def _below_orange_header(rows: Sequence[Row]) -> int | None:
    if len(rows) < 3 or len(rows[0]) != len(rows[1]) or len(rows[0]) < 2:
        return None
    are_types = all(cell in _ORANGE_TYPES or " " in cell for cell in rows[1])
    if not are_types or not {"continuous", "c"} & set(rows[1]) or any(map(is_number, rows[0])):
        return None
    return 3 if all(map(_ORANGE_ROLE.fullmatch, rows[2])) else 2  # the roles may be blank


def _names_both(row: Row) -> bool:
    short = [cell for cell in row if len(names.words(cell)) <= 2]
    return any(map(names.label_rank, short)) and any(map(names.is_score, short))


def _usual_width(rows: Sequence[Row], filled: list[int], numeric: list[int]) -> int:
    """The commonest width of the rows with numbers. A header just above them has its say."""
    widths = Counter(len(rows[at]) for at in numeric)
    above = [rows[at] for at in filled if at < numeric[0]][-1:]
    heading = len(above[0]) if above and any(map(names.is_known, above[0])) else 0
    if heading > 1 and 3 * widths[heading] >= len(numeric):
        return heading
    return widths.most_common(1)[0][0]


def _titles(row: Row, width: int) -> list[str]:
    """A header's names, without the comment sign that NumPy puts before them."""
    titles = [" ".join(bare(cell).split()) for cell in row]
    if titles[0] in ("#", "%") and len(titles) > width:
        del titles[0]
    elif _COMMENT.match(titles[0]) and titles[0] not in ("#", "%"):
        titles[0] = _COMMENT.sub("", titles[0], count=1)
    while len(titles) > width and not titles[-1]:
        titles.pop()
    return titles


def _has_row_names(titles: Row, cases: Sequence[Row], width: int) -> bool:
    return (
        len(titles) == width - 1 >= 2
        and any(bare(row[-1]) for row in cases)
        and len({row[0] for row in cases}) == len(cases)
    )


def _find_header(rows: Sequence[Row], body: list[int], width: int) -> int | None:
    best: tuple[bool, bool, bool, int, int] | None = None
    for at in range(max(body[0] - _MOST_TITLE_ROWS, 0), min(body[0] + _MOST_TITLE_ROWS, len(rows))):
        row = rows[at]
        if at > body[0] and not _is_setting(rows[at - 1]):
            break
        if not row or _DECORATION.fullmatch(" ".join(row).strip()):
            continue
        titles = _titles(row, width)
        below = [rows[other] for other in body if other > at]
        known = sum(map(names.is_known, titles))
        if not _fits(titles, below, width, known) or not _reads_as_names(titles, below):
            continue
        is_comment = is_filler(row) or (row[0].strip() == "#" and len(row) > width)
        if is_comment and not known:
            continue
        if at > body[0] and not (known and _are_unlike(rows[body[0] : at], below)):
            continue
        is_plain = _names_both(titles) or any(map(names.is_only_score, titles))
        has_gap = any(title and is_gap(title) for title in titles)  # as a case without a score has
        rank = (not is_comment, is_plain, not has_gap, sum(map(bool, titles)), at)
        best = max(best or rank, rank)
    return None if best is None else best[-1]


def _is_setting(row: Row) -> bool:
    """Whether a row could be one such as `Cases,1000` above the header."""
    return is_filler(row) or not is_number(row[0])


def _are_unlike(above: Sequence[Row], below: Sequence[Row]) -> bool:
    return not {row[0] for row in above if not is_filler(row)} & {row[0] for row in below}


def _fits(titles: Row, below: Sequence[Row], width: int, known: int) -> bool:
    if len(titles) == width:
        return sum(map(bool, titles)) > 1 or width <= 2 or known > 0 or not titles[0]
    if not 0 < len(titles) < width or not below:
        return False
    only_padding = not any(bare(cell) for row in below for cell in row[len(titles) :])
    return only_padding or _has_row_names(titles, below, width)


def _reads_as_names(titles: Row, below: Sequence[Row]) -> bool:
    if len(titles) == 1 and any(map(is_number, re.split(r"[\t;|,]", titles[0]))):
        return False  # a case, cut at the wrong separator
    if not any(map(is_number, titles)):
        return not all(map(is_gap, titles)) and not _shares_a_class(titles, below)
    if any(is_number(t) and not t.lstrip("+-").isdecimal() for t in titles) or not below:
        return False
    if any(title.startswith("+") for title in titles) and _has_word_over_numbers(titles, below):
        return True
    if any(names.is_known(title) and not names.is_class_word(title) for title in titles):
        return not _shares_a_class(titles, below)
    # pandas numbers the columns that have no names.
    numbered = list(titles[1:] if titles[0] == "" else titles)
    if numbered != [str(number) for number in range(len(numbered))]:
        return False
    never_whole = any(
        not any(bare(cell).lstrip("-").isdecimal() for cell in column)
        for column in zip(*below, strict=False)
    )
    return never_whole and (len(titles) > 2 or len(below) >= 20)


def _has_word_over_numbers(titles: Row, below: Sequence[Row]) -> bool:
    columns = zip(titles, *below, strict=False)
    return any(
        not is_number(title) and not is_gap(title) and all(map(is_number, cells))
        for title, *cells in columns
    )


def _shares_a_class(row: Row, below: Sequence[Row]) -> bool:
    """Whether one of a row's words comes again in its column, as a case's label would."""
    if any(list(map(bare, other)) == list(row) for other in below):
        return False
    return any(
        names.folded(cell) in (names.folded(bare(r[at])) for r in below if len(r) == len(row))
        for at, cell in enumerate(row)
        if not is_gap(cell) and not is_number(cell)
    )


def _is_case(row: Row, rows: Sequence[Row], body: list[int], width: int) -> bool:
    """In a file without a header, whether a row above the regular ones is a case or a title."""
    if all(is_number(cell) or is_gap(cell) for cell in row):
        return True
    cells = [bare(cell) for cell in row]
    below = [rows[at] for at in body]
    return len(row) == width and (
        _shares_a_class(cells, below) or any(cell and is_gap(cell) for cell in cells)
    )
