"""What a sheet's XML says and calamine does not: its tables, its errors and its formulas."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

from rejectcore.io.formats.numbers import UNCALCULATED

_ROW = re.compile(rb"<(?P<prefix>\w+:|)row\b(?P<about>[^>]*?)(?:/>|>(?P<cells>.*?)</\1row>)", re.S)
_CELL = re.compile(rb"<(\w+:|)c\b(?P<about>[^>]*?)(?:/>|>(?P<value>.*?)</\1c>)", re.S)
_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]*)(\d+)["']""")
_FORMULA = re.compile(rb"[<:]f[ >/]")
_ERROR = re.compile(rb"""t=["']e["']""")
_STORED = re.compile(rb"<(?:\w+:)?v(?: [^>/]*)?>([^<]*)<|<(?:\w+:)?is>")
_IS_TEXT = re.compile(rb"""\st=["']str["']""")

Marks = dict[int, dict[int, str]]  # what to read in place of some cells, by row and column


class Area(NamedTuple):
    """Its first and last column and row, from 1."""

    left: int
    top: int
    right: int
    bottom: int

    @staticmethod
    def of(reference: str) -> "Area":
        corners = re.findall(r"([A-Za-z]+)\$?(\d+)", reference)
        (left, top), (right, bottom) = corners[0], corners[-1]
        return Area(column_number(left), int(top), column_number(right), int(bottom))


@dataclass(frozen=True)
class Listing:
    """What Excel calls a table."""

    path: str
    name: str
    area: Area
    has_totals: bool
    is_query: bool


@dataclass(frozen=True)
class SheetPart:
    archive: zipfile.ZipFile
    path: str
    index: int  # among the workbook's sheets

    @staticmethod
    def named(archive: zipfile.ZipFile, title: str) -> "SheetPart":
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        entries = book.findall("{*}sheets/{*}sheet")
        index = [each.get("name") for each in entries].index(title)
        (link,) = (value for key, value in entries[index].items() if key.endswith("}id"))
        paths = {key: path for key, _, path in _links(archive, "xl/workbook.xml")}
        return SheetPart(archive, paths[link], index)

    def listings(self) -> list[Listing]:
        paths = [path for _, kind, path in _links(self.archive, self.path) if kind == "table"]
        tables = (ElementTree.fromstring(self.archive.read(path)).attrib for path in paths)
        return [
            Listing(
                path,
                table.get("displayName", ""),
                Area.of(table["ref"]),
                table.get("totalsRowCount", "0") != "0",
                table.get("tableType", "worksheet") != "worksheet",
            )
            for path, table in zip(paths, tables, strict=True)
        ]

    def marks(self) -> Marks:
        """Errors, which calamine reads as empty, and formulas that were never calculated.

        Libraries store no value for a formula, or else 0 for each with an order to calculate.
        """
        sheet, marks = self.archive.read(self.path), defaultdict[int, dict[int, str]](dict)
        book = self.archive.read("xl/workbook.xml")
        placeholders = (b"", b"0") if re.search(rb"fullCalcOnLoad=.(1|true)", book) else (b"",)
        # Cell by cell is slow, so first look for the end of a formula that has no true value.
        formula_without_value = rb"f>\s*<(?!(?:\w+:)?v>(?:[^<%b]|0[^<]))" % placeholders[-1]
        if not re.search(formula_without_value, sheet) and not any(
            kind in sheet for kind in (b'"e"', b"'e'")
        ):
            return {}
        uncalculated, calculated = defaultdict[int, list[int]](list), set()
        for number, row in numbered_rows(sheet):
            for column, cell in cells_of(row["cells"] or b""):
                if _ERROR.search(cell["about"]):
                    marks[number][column] = "#N/A"
                elif column not in calculated and _FORMULA.search(cell["value"] or b""):
                    stored = _STORED.search(cell["value"])
                    is_empty = stored is None or stored[1] in placeholders
                    if is_empty and not _IS_TEXT.search(cell["about"]):
                        uncalculated[column].append(number)
                    else:
                        calculated.add(column)
        for column in uncalculated.keys() - calculated:
            for number in uncalculated[column]:
                marks[number][column] = UNCALCULATED
        return dict(marks)


def _links(archive: zipfile.ZipFile, path: str) -> Iterator[tuple[str, str, str]]:
    """The key, the kind and the path of each part that this one refers to."""
    folder, name = posixpath.split(path)
    if (links := f"{folder}/_rels/{name}.rels") in archive.namelist():
        for each in ElementTree.fromstring(archive.read(links)):
            target = posixpath.normpath(posixpath.join("/", folder, each.attrib["Target"]))
            yield each.attrib["Id"], posixpath.basename(each.attrib["Type"]), target.lstrip("/")


def numbered_rows(sheet: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    number = 0
    for row in _ROW.finditer(sheet):
        address = _ADDRESS.search(row["about"])
        number = int(address[2]) if address else number + 1
        yield number, row


def cells_of(row: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each cell of a row with its column, from 1."""
    place = 0
    for cell in _CELL.finditer(row):
        address = _ADDRESS.search(cell["about"])
        place = column_number(address[1].decode()) if address else place + 1
        yield place, cell


def column_number(letters: str) -> int:
    """
    >>> column_number("AB")
    28
    """
    return column_number(letters[:-1]) * 26 + ord(letters[-1].upper()) - 64 if letters else 0


def column_letters(number: int) -> bytes:
    """
    >>> column_letters(26), column_letters(28)
    (b'Z', b'AB')
    """
    return column_letters((number - 1) // 26) + bytes([65 + (number - 1) % 26]) if number else b""
