"""An xlsx workbook. Cells are added to one sheet's XML, and all else is copied as it is.

To load and save it with a library would drop charts and formulas' values, and round numbers.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Iterator
from html import escape
from itertools import islice
from typing import IO
from xml.etree import ElementTree

from rejectcore.core import InputError, shown
from rejectcore.io.formats.sheet_xml import (
    Area,
    Listing,
    SheetPart,
    cells_of,
    column_letters,
    column_number,
    numbered_rows,
)
from rejectcore.io.formats.table import Table
from rejectcore.io.formats.writing import Decisions

_STYLE = re.compile(rb"""\ss=["']\d+["']""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_ROW_NUMBER = re.compile(rb'<row r="(\d+)"')
_LETTERS = re.compile(rb'c r="([A-Z]+)')
_UNUSUAL_CELL = re.compile(rb'c(?:/?>|\s(?!r="[A-Z]))(?<=[<:]c.)')
_RANGE = rb"""(?P<range>\$?[A-Z]+\$?\d+)(?::(?P<fixed>\$?)(?P<right>[A-Z]+)(?P<bottom>\$?\d+))?"""
_COLUMNS = re.compile(rb"<(\w+:|)col\s[^>]*?(?:/>|></\1col>)")
_ATTRIBUTE = re.compile(rb"""([\w:]+)=["']([^"']*)["']""")
_LAST_COLUMN = 16_384
_ROWS_A_WRITE = 10_000


def copy_workbook(data: bytes, table: Table, output: IO[bytes], decider: Decisions) -> None:
    assert table.sheet is not None
    score = decider.columns_in(table)[0] + table.first_column
    rows, added = table.locate(range(table.rows)), decider.decide(table)
    decider.comments += table.comments
    decider.notices += table.notices
    for title, (codes, names) in zip(decider.titles, added, strict=True):
        texts = list(map(_as_text, names))
        cells = zip(rows, (texts[code] for code in codes.tolist()), strict=True)
        words = {row: text for row, text in cells if text}
        if table.header_place is not None:
            words = {table.header_place: _as_text(title)} | words
        if title == decider.titles[-1]:
            _add_column(data, table.sheet, words, (score, rows[0]), title, output)
        else:
            _add_column(data, table.sheet, words, (score, rows[0]), title, draft := io.BytesIO())
            data = draft.getvalue()


def _add_column(
    data: bytes,
    sheet: str,
    words: dict[int, bytes],
    score: tuple[int, int],
    title: str,
    output: IO[bytes],
) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as old:
        try:
            part = SheetPart.named(old, sheet)
            changed = _changed(part, words, score, _as_text(title))
            _write(old, changed, output)
        except InputError:
            raise
        except (KeyError, ValueError, ElementTree.ParseError):
            raise InputError(
                "The workbook is built in an unusual way, so no column can be added",
                "save it again from a spreadsheet program, or as CSV",
            ) from None


def _write(old: zipfile.ZipFile, changed: dict[str, Iterator[bytes]], output: IO[bytes]) -> None:
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as new:
        for member in old.infolist():
            is_huge = 4 * member.file_size > zipfile.ZIP64_LIMIT  # as a sheet may grow to be
            with new.open(member.filename, "w", force_zip64=is_huge) as target:
                if (pieces := changed.get(member.filename)) is None:
                    with old.open(member) as source:
                        shutil.copyfileobj(source, target)
                    continue
                while block := list(islice(pieces, _ROWS_A_WRITE)):
                    target.write(b"".join(block))


def _changed(
    part: SheetPart, words: dict[int, bytes], score: tuple[int, int], title: bytes
) -> dict[str, Iterator[bytes]]:
    """The new content of the sheet, of its table and of its filter, by path."""
    sheet, cell = part.archive.read(part.path), Area(*score, *score)
    listing = next((each for each in part.listings() if _holds(each.area, cell)), None)
    is_usual = not _UNUSUAL_CELL.search(sheet)
    widest = max(map(column_number, map(bytes.decode, {*_LETTERS.findall(sheet)})), default=0)
    if listing is not None:
        column = listing.area.right + 1
    elif is_usual and re.search(rb'c r="%b\d+"[^>/]*><(?!/)' % column_letters(widest), sheet):
        column = widest + 1
    else:
        cells = (cells_of(row["cells"] or b"") for _, row in numbered_rows(sheet))
        column = 1 + max(place for row in cells for place, each in row if each["value"])
    if column > _LAST_COLUMN:
        raise InputError("The sheet has no column left for the decisions", "remove one")
    changed = {}
    if listing is not None:
        table = _with_table_column(listing, part.archive.read(listing.path), title)
        changed[listing.path] = iter([_widened(table, rb"table|autoFilter|sortState", column)])
    start, end = sheet.index(b"sheetData"), sheet.rindex(b"sheetData")
    head, tail = _shown(_widened(sheet[:start], b"dimension", column), column), sheet[end:]
    if listing is None:
        tail = _widened(tail, b"autoFilter|sortState", column, cell)
    # Excel also keeps the filter's range under a hidden name.
    name = rb"""(?=[^>]*_FilterDatabase)(?=[^>]*localSheetId=["']%d["'])[^>]*>[^<]*!""" % part.index
    book = _ranges_widened(
        part.archive.read("xl/workbook.xml"), b"definedName" + name, column, cell
    )
    rows = _with_column(sheet[start:end], words, column, is_last=is_usual and column > widest)
    changed["xl/workbook.xml"] = iter([book])
    changed[part.path] = (piece for pieces in ([head], rows, [tail]) for piece in pieces)
    return changed


def _shown(head: bytes, column: int) -> bytes:
    """The start of a sheet, in which this column is not hidden. Its neighbours stay as they are."""

    def parted(found: re.Match[bytes]) -> bytes:
        about = dict(_ATTRIBUTE.findall(found[0]))
        first, last = int(about[b"min"]), int(about[b"max"])
        is_hidden = about.get(b"hidden") in (b"1", b"true") or float(about.get(b"width", 1)) == 0
        if not is_hidden or not first <= column <= last:
            return found[0]
        kept = ((first, column - 1, about), (column + 1, last, about))
        own = (column, column, {b"width": b"12", b"customWidth": b"1"})
        spans = (span for span in (kept[0], own, kept[1]) if span[0] <= span[1])
        elements = ({**rest, b"min": b"%d" % low, b"max": b"%d" % top} for low, top, rest in spans)
        return b"".join(
            b"<%bcol%b/>" % (found[1], b"".join(b' %b="%b"' % pair for pair in each.items()))
            for each in elements
        )

    return _COLUMNS.sub(parted, head)


def _holds(area: Area, cell: Area) -> bool:
    return area.left <= cell.left <= area.right and area.top <= cell.top <= area.bottom


def _widened(xml: bytes, elements: bytes, column: int, cell: Area | None = None) -> bytes:
    start = rb"""<(?:\w+:)?(?:%b)\s(?:[^>]*?\s)?ref=["']""" % elements
    return _ranges_widened(xml, start, column, cell)


def _ranges_widened(xml: bytes, start: bytes, column: int, cell: Area | None) -> bytes:
    """Each range that follows `start` reaches the column, if its columns include the cell's."""

    def widened(found: re.Match[bytes]) -> bytes:
        area = Area.of(found[0].removeprefix(found["start"]).decode())
        if area.right >= column or (cell and not area.left <= cell.left <= area.right):
            return found[0]
        corner = (found["fixed"] or b"") + column_letters(column)
        return b"%b%b:%b%b" % (
            found["start"],
            found["range"],
            corner,
            found["bottom"] or b"%d" % area.top,
        )

    return re.sub(b"(?P<start>%b)%b" % (start, _RANGE), widened, xml)


def _with_table_column(listing: Listing, table: bytes, title: bytes) -> bytes:
    if listing.is_query:
        raise InputError(
            f"The table {shown(listing.name)} is filled by a query, so it can take no new column",
            "convert it to a range, or save the sheet as CSV",
        )
    keys = [
        int(each.attrib["id"])
        for each in ElementTree.fromstring(table).iterfind(".//{*}tableColumn")
    ]
    table = re.sub(
        rb"""(tableColumns\s[^>]*?count=["'])\d+""", rb"\g<1>%d" % (len(keys) + 1), table
    )
    new = b'tableColumn id="%d" name="%b"/>' % (max(keys) + 1, title)
    return re.sub(rb"</(\w+:|)tableColumns>", lambda end: b"<" + end[1] + new + end[0], table)


def _as_text(word: str) -> bytes:
    """In Excel's own escapes where XML has no place for a letter."""
    awkward = r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f]"
    return re.sub(awkward, lambda found: f"_x{ord(found[0]):04X}_", escape(word)).encode()


def _with_column(
    rows: bytes, words: dict[int, bytes], column: int, *, is_last: bool
) -> Iterator[bytes]:
    """The rows, each with its word. `is_last` says that no cell lies in or beyond the column."""
    letters, written, last = column_letters(column), 0, 0
    rows = _SPANS.sub(b"", rows)

    def cell(prefix: bytes, number: int, style: bytes = b"") -> bytes:
        # An inline string is text, whatever it starts with.
        new = b'<c r="%b%d"%b t="inlineStr"><is><t>%b</t></is></c>'
        new %= (letters, number, style, words.pop(number))
        return re.sub(rb"</?", rb"\g<0>" + prefix, new) if prefix else new

    numbers = list(map(int, _ROW_NUMBER.findall(rows))) if is_last else []
    is_plain = len(numbers) == rows.count(b"<row") == rows.count(b"</row>")
    if is_plain and words.keys() <= set(numbers):  # as most programs write it, and far quicker
        *starts, rest = rows.split(b"</row>")
        for number, start in zip(numbers, starts, strict=True):
            yield b"%b%b</row>" % (start, cell(b"", number) if number in words else b"")
        yield rest
        return
    for number, row in numbered_rows(rows):
        prefix, about, cells = row.groups(b"")
        yield rows[written : row.start()]
        for absent in filter(words.__contains__, range(last + 1, number)):
            yield b'<%brow r="%d">%b</%brow>' % (prefix, absent, cell(prefix, absent), prefix)
        written, last = row.end(), number
        if number not in words:
            yield row[0]
            continue
        before, style, after = (cells, b"", b"") if is_last else _around(cells, column, number)
        new = cell(prefix, number, style)
        yield b"<%brow%b>%b%b%b</%brow>" % (prefix, about, before, new, after, prefix)
    if words:
        raise ValueError("Some rows were not found.")
    yield rows[written:]


def _around(cells: bytes, column: int, number: int) -> tuple[bytes, bytes, bytes]:
    """The cells before the column, its style, and those after. Formatting leaves empty cells."""
    start, end, style = 0, 0, None
    for place, cell in cells_of(cells):
        if place < column:
            start = end = cell.end()
        elif place == column and cell["value"]:
            raise InputError(
                f"The decisions belong beside the table, where {column_letters(column).decode()}"
                f"{number} is not empty",
                "insert an empty column there",
            )
        elif place == column:
            start, end, style = cell.start(), cell.end(), _STYLE.search(cell["about"])
    return cells[:start], style[0] if style else b"", cells[end:]
