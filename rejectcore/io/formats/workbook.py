"""One sheet of an xlsx workbook as a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice, repeat
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rejectcore.core import InputError, listed, shown
from rejectcore.io import names
from rejectcore.io.formats import limits
from rejectcore.io.formats.delimited import read_delimited
from rejectcore.io.formats.dialect import no_rows
from rejectcore.io.formats.layout import find_layout, is_filler
from rejectcore.io.formats.measures import marks_of
from rejectcore.io.formats.sheet_xml import Area, Marks, SheetPart, column_number
from rejectcore.io.formats.table import Columns, Table
from rejectcore.io.formats.totals import TOTALS
from rejectcore.io.questions import AmbiguousFile, Question

_HEAD_ROWS = 300
_BLOCK = 1 << 22
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    KeyError,
    ParseError,
)
_FILLED_CELL = re.compile(
    rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]{0,400}>"""
)
_ROW = re.compile(
    rb"""[<:]row\s[^<>]{0,200}?\br=["'](\d{1,10})["'][^<>/]{0,400}>\s*<(?:\w+:)?c(?!\s+r=)"""
)


def read_workbook(name: str, data: bytes, sheet: str | None, skip: int = 0) -> Table:
    with _damage_reported():
        _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        titles = tuple(each.name for each in sheets)
        if sheet is None:
            visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            sheet = _only_table(book, visible)
        else:
            sheet = _find(sheet, titles)
        part = SheetPart.named(zipfile.ZipFile(io.BytesIO(data)), sheet)
        marks, listings = part.marks(), part.listings()
        totals = {each.area.bottom: each.area for each in listings if each.has_totals}
        table = _read_sheet(name, book.get_sheet_by_name(sheet), marks, totals, skip)
    return replace(table, unit="row", sheet=sheet, sheets=titles)


def _find(sheet: str, titles: tuple[str, ...]) -> str:
    for title in sorted(titles, key=lambda title: title != sheet):
        if names.folded(title) == names.folded(sheet):
            return title
    if sheet in [str(position) for position in range(1, len(titles) + 1)]:
        return titles[int(sheet) - 1]
    raise InputError(f"There is no sheet {shown(sheet)}", f"choose {listed(titles, 'or')}")


def _only_table(book: CalamineWorkbook, titles: list[str]) -> str:
    if len(titles) == 1:
        return titles[0]
    filled, tables = [], []
    for title in titles:
        head = [
            row for _, row in islice(filled_rows(book.get_sheet_by_name(title), {}), _HEAD_ROWS)
        ]
        layout = find_layout(head)
        if head:
            filled.append(title)
        if layout and len(layout.names) > 1 and len(head) - layout.start > 1:
            tables.append(title)
    options = tables or filled
    if not options:
        raise InputError("The workbook is empty", "give one with a label and a score in each row")
    if len(options) > 1:
        raise AmbiguousFile(Question("sheet", "Which sheet holds the scores?", tuple(options)))
    return options[0]


def _read_sheet(
    name: str, sheet: CalamineSheet, marks: Marks, totals: dict[int, Area], skip: int
) -> Table:
    def rows() -> Iterator[tuple[int, list[str]]]:
        return (each for each in filled_rows(sheet, marks) if each[0] > skip)

    head = list(islice(rows(), _HEAD_ROWS))
    if not head or sheet.start is None:
        below = f" below row {skip:,}" if skip else ""
        raise InputError(f"The sheet {shown(sheet.name)} is empty{below}", "choose one with scores")
    layout, first_column = find_layout([row for _, row in head]), sheet.start[1] + 1
    if sheet.width == 1 and layout is None:
        return replace(
            _read_lines(name, {at: row[0] for at, row in rows()}), first_column=first_column
        )
    if layout is None and len(head) > 1:
        raise InputError(
            f"No column of the sheet {shown(sheet.name)} holds numbers",
            "choose one with the scores",
        )
    if layout is None or layout.start == len(head):
        raise no_rows()
    header = None if layout.header is None else head[layout.header]
    numbers: list[int] = []
    comments = [number for number, _ in head[: layout.start] if header and number > header[0]]
    left_out, last = list[int](), sheet.start[0] + sheet.height

    def is_totals(number: int, row: list[str]) -> bool:
        if number in totals:  # unless it belongs to a small table beside the cases
            return 2 * (totals[number].right - totals[number].left + 1) >= sum(map(bool, row))
        above = {cell for at, cells in head if at < number for cell in cells}
        return any(TOTALS.fullmatch(names.folded(cell)) for cell in row if cell not in above)

    def cases() -> Iterator[list[str]]:
        above = header[0] if header else head[layout.start][0] - 1
        for number, row in islice(rows(), layout.start, None):
            if len(row) == 1:  # with no other cell, a missing score looks like a blank row
                gaps = [at for at in range(above + 1, number) if at not in comments]
                numbers.extend(gaps)
                yield from [[""]] * len(gaps)
                above = number
            if (number >= last or number in totals) and is_totals(number, row):
                left_out.append(number)
            elif is_filler(row):
                comments.append(number)
            else:
                numbers.append(number)
                yield row

    columns = Columns.of_rows(cases(), len(layout.names))
    if not numbers:
        raise no_rows()
    # A sheet's own numbers are written out with a point, so only text can show a comma.
    texts = list(zip(*(row for _, row in head[layout.start :]), strict=True))
    points = [
        None if any("." in cell and "," not in cell for cell in cells) else mark
        for cells, mark in zip(texts, marks_of(texts), strict=True)
    ]
    written = {" ".join(cell.split()): cell for cell in (header[1] if header else ())}
    return replace(
        columns.table(name, layout.names, points, lambda rows: [numbers[row] for row in rows]),
        headers=tuple(written.get(title, title) for title in layout.names),
        header_place=header[0] if header else None,
        comments=tuple(comments),
        first_column=first_column,
        notices=tuple(f"Row {number:,} holds totals, and is no case." for number in left_out),
    )


def _read_lines(name: str, lines: dict[int, str]) -> Table:
    """A CSV file that was opened with the wrong separator has its lines in one column."""
    text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
    table = read_delimited(name, text.encode(), "utf-8")
    cases = table.locate(range(table.rows))
    comments = sorted(number for number in lines.keys() - set(cases) if number > cases[0])
    return replace(table, comments=tuple(comments))


def filled_rows(sheet: CalamineSheet, marks: Marks) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its number."""
    if sheet.start is None:
        return
    top, left, width = sheet.start[0], sheet.start[1] + 1, sheet.width
    # Formulas without values lie outside calamine's range.
    beyond: Iterable[Sequence[object]] = repeat(
        [""] * width, max(marks, default=0) - top - sheet.height
    )
    for number, row in enumerate(chain(sheet.iter_rows(), beyond), 1):
        cells = [_text(cell) for cell in row[-width:]]
        if number in marks:
            cells = [marks[number].get(at, cell) for at, cell in enumerate(cells, left)]
        if any(map(str.strip, cells)):
            yield number, cells


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_archive(data: bytes) -> None:
    """Calamine holds a sheet as a full grid, so its size has to be known beforehand."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise InputError("The file is encrypted", "save a copy without its password")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                "The file is a zip archive or a document, but no xlsx workbook",
                "unpack it, or save the scores as xlsx or CSV",
            )
        limits.check_unpacked(sum(member.file_size for member in members), len(data))
        for member in members:
            rows, columns, rest = 0, 0, b""
            with archive.open(member) as stream:  # which fails if the stated size is false
                while block := stream.read(_BLOCK):
                    text, rest = rest + block, block[-1000:]
                    cells = _FILLED_CELL.findall(text)
                    numbers = [number for _, number in cells] + _ROW.findall(text)
                    rows = max([rows, *map(int, numbers)])
                    letters = map(bytes.decode, {letters for letters, _ in cells})
                    columns = max([columns, *map(column_number, letters)])
            limits.check_cells(rows, columns)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:  # a panic in calamine's Rust is no Exception
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError("The workbook is cut off or damaged", "save or copy it again") from None
