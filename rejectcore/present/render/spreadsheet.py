"""Tables as CSV, with numbers as numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from rejectcore.present.document import Table

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[-+]?\d+)?"
# With its sign, and a currency before or after it.
_NUMBER = rf"≈?[-−+]?[^\w\s(),.%≈+−<>≤≥=@-]?(?:{_DIGITS}|∞)%?(?: [A-Z]{{3}}\b)?"
_WORDS = r"[^\d()]*"
_CELL = re.compile(
    rf"(?:(?P<before>{_WORDS}) )??(?P<first>{_NUMBER})"
    rf"(?: (?P<joint>to|and) (?P<second>{_NUMBER}))?"
    rf"(?: \((?:(?P<low>{_NUMBER})(?: to |–)(?P<high>{_NUMBER})|(?P<share>{_NUMBER}))\))?"
    rf"(?: (?P<after>\({_WORDS}\)|{_WORDS}))?"
)
_PARTS = ("", "lower", "upper", "low", "high", "share", "note")


def as_csv(table: Table) -> bytes:
    """A cell such as "15.4% (6.2–33.5)" becomes three columns, and a percentage a share."""
    header, rows = [table.header[0]], [[row[0]] for row in table.rows]
    for at, title in enumerate(table.header[1:], 1):
        cells = [_parts(row[at]) if at < len(row) else {} for row in table.rows]
        parts = [part for part in _PARTS if any(part in cell for cell in cells)] or [""]
        header += [f"{title}, {part}" if part else title for part in parts]
        for row, cell in zip(rows, cells, strict=True):
            row += [cell.get(part, "") for part in parts]
    return rows_as_csv([header, *rows])


def _parts(cell: str) -> dict[str, str]:
    found = _CELL.fullmatch(cell := " ".join(cell.split()))
    if found is None:
        return {} if cell in ("", "–") else {"": cell}
    first = {"to": "low", "and": "lower"}.get(found["joint"], "")
    second = {"to": "high", "and": "upper"}.get(found["joint"], "")
    parts = {part: found[part] for part in ("low", "high", "share") if found[part]}
    parts |= {first: found["first"]} | ({second: found["second"]} if second else {})
    # The ends of an interval may leave the percent sign to their estimate.
    in_percent = found["first"].endswith("%")
    numbers = {part: _plain(text, in_percent) for part, text in parts.items()}
    words = " ".join(filter(None, (found["before"], found["after"]))).strip("()")
    return numbers | ({"note": words} if words else {})


def _plain(text: str, in_percent: bool) -> str:
    sign = "-" if text.lstrip("≈")[0] in "-−" else ""
    digits = re.search(_DIGITS, text)
    if digits is None:
        return f"{sign}inf"
    number = Decimal(sign + digits[0].replace(",", ""))
    return f"{number.scaleb(-2):f}" if in_percent or "%" in text else str(number)


def rows_as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that starts like a formula gets an apostrophe, or a spreadsheet would run it."""
    text = io.StringIO()
    csv.writer(text).writerows([_harmless(str(cell)) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def _harmless(cell: str) -> str:
    is_number = re.fullmatch(r"[-+]([\d.,]+([eE][-+]?\d+)?|inf)", cell)
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) and not is_number else cell
