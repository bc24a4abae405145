"""Cells to numbers, exactly. Each cell is read on its own, so batches of any size agree."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rejectcore.core import Flags, Floats, InputError, Scores, shown
from rejectcore.core.inputs import EXACT_INTEGERS
from rejectcore.io.formats.arrays import (
    Cells,
    flags_of,
    from_numpy,
    from_texts,
    is_text,
    plain,
    values_of,
)

# A column's decimal mark. None stands for "not known": both are read, where they leave no doubt.
Mark = Literal[".", ","] | None
# Starts a sentence about the cell in a row, counted from 0: "On line 7, the column 'score'".
Place = Callable[[int], str]

GAPS = frozenset({"", "na", "nan", "-nan", "null", "?", "#n/a", "n/a", "<na>", "\\n"})
# A spreadsheet's errors, in English, German and French.
GAPS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv"}
GAPS |= {"#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!"}
LIMIT_SIGNS = ("<", "≤", ">", "≥")
UNCALCULATED = "=…"  # stands for a workbook's formula that has no stored value
# These may name a class, as in None and Fraud, but never a number.
DOUBTFUL_GAPS = frozenset({"none", "missing", ".", "-", "–", "—"})

DOUBTFUL = "whose mark may stand for decimals or thousands, in a file that is unlike the policy's"
WITHOUT_MARK = "write the numbers with the same decimal mark as there, or with none for thousands"

PADDING = " \t\n\r\u00a0\u202f\u2009\u200b\ufeff\"'"
_GAP_CELLS = from_texts(sorted(GAPS | DOUBTFUL_GAPS))
_SPACERS = " '’\u00a0\u202f\u2009"  # between thousands


def _pattern(mark: str, other: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_SPACERS}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    finite = rf"{digits}(?:[eE][-+−]?[0-9]{{1,9}})?(?:[{_SPACERS}]?%)?"
    return rf"^[-+−–]?(?:{finite}|(?i:inf|infinity)|∞)$"


_WRITTEN_WITH = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_WITH_POINT, _WITH_COMMA = (re.compile(pattern) for pattern in _WRITTEN_WITH.values())


def bare(text: str) -> str:
    """A cell without the spaces and quotes around it."""
    return text.strip(PADDING)


def is_gap(text: str) -> bool:
    folded = bare(text).lower()
    return folded in GAPS or folded in DOUBTFUL_GAPS


def is_number(text: str) -> bool:
    cell = bare(text)
    return bool(_WITH_POINT.match(cell) or _WITH_COMMA.match(cell))


def decimal_marks(columns: Sequence[Sequence[str]], separator: str = "") -> tuple[Mark, ...]:
    """Each column's mark: the one that its own cells show, or else the one that the others do."""
    own = [_mark_shown(column) for column in columns]
    seen = {mark for mark in own if mark}
    shared: Mark = next(iter(seen)) if len(seen) == 1 else None
    if not seen and separator == ";":
        return tuple("," if any("," in cell for cell in column) else None for column in columns)
    # A column of whole numbers may yet turn out to have either mark.
    return tuple(
        mark or (shared if any("," in cell or "." in cell for cell in column) else None)
        for mark, column in zip(own, columns, strict=True)
    )


def _mark_shown(cells: Iterable[str]) -> Mark:
    votes: Counter[Mark] = Counter()
    for cell in map(bare, cells):
        point, comma = bool(_WITH_POINT.match(cell)), bool(_WITH_COMMA.match(cell))
        if point != comma:
            votes["." if point else ","] += 1
    return votes.most_common(1)[0][0] if votes else None


def to_numbers(cells: Cells, mark: Mark, place: Place) -> Scores:
    """An Arrow array as floats, with NaN for gaps. The result may be a read-only view.

    float32 stays float32. Text, and whole numbers that a float cannot hold, are errors.
    """
    if pa.types.is_nested(cells.type):
        raise InputError(
            f"{place(0)} holds a list or a vector",
            "save the positive class's number in a column of its own",
        )
    if pa.types.is_boolean(cells.type):
        cells = pc.cast(cells, pa.int8())
    cells = plain(cells)
    if is_text(cells):
        return _parsed(cells, mark, place)
    values = values_of(cells)
    numbers = values if values.dtype.kind == "f" else values.astype(np.float64)
    if cells.null_count:
        numbers = np.where(flags_of(cells.is_valid()), numbers, np.nan)
    if values.dtype.kind != "f":
        _require_exact(numbers, cells, cells, place)
    return numbers


def _parsed(cells: Cells, mark: Mark, place: Place) -> Floats:
    if not cells.null_count and (quick := _cast(cells, mark)) is not None:
        _require_exact(quick, cells, cells, place)
        return quick
    trimmed = pc.utf8_trim(cells, PADDING)
    gaps = pc.is_in(pc.ascii_lower(trimmed), value_set=_GAP_CELLS.cast(cells.type))
    rows = np.flatnonzero(~flags_of(gaps) & flags_of(cells.is_valid()))
    given = written = trimmed.take(from_numpy(rows))

    def place_given(row: int) -> str:
        return place(int(rows[row]))

    values = _cast(given, mark)
    if values is None:
        written = _standardised(given, mark, place_given)
        values = values_of(pc.cast(written, pa.float64()))
    _require_exact(values, written, given, place_given)
    numbers = np.full(len(cells), np.nan)
    numbers[rows] = values
    return numbers


def _cast(cells: Cells, mark: Mark) -> Floats | None:
    """Arrow's own exact parser, if that is all that these cells need."""
    if mark == ",":
        if flags_of(pc.match_substring(cells, ".")).any():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        pc.cast(cells[:64], pa.float64())  # failing is slow, so fail on a few
        return values_of(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None


def _standardised(cells: Cells, mark: Mark, place: Place) -> Cells:
    """The same numbers as Arrow reads them: 1.234,5 % becomes 1234.5e-2."""

    def written_with(sign: str) -> Flags:
        return flags_of(pc.match_substring_regex(cells, _WRITTEN_WITH[sign]))

    if mark:
        readable = written_with(mark)
        with_comma = np.full(len(cells), mark == ",")
    else:
        point, comma = written_with("."), written_with(",")
        has_comma = flags_of(pc.match_substring(cells, ","))
        readable = np.where(has_comma, point != comma, point | comma)
        with_comma = comma & ~point
    if not readable.all():
        row = int(readable.argmin())
        text = cells[row].as_py()
        raise _unreadable(place(row), text, mark)
    cells = pc.if_else(
        from_numpy(with_comma),
        pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", "."),
        pc.replace_substring(cells, ",", ""),
    )
    cells = pc.replace_substring_regex(cells, f"[{_SPACERS}]", "")
    # Moving the exponent is exact, where dividing by 100 would round twice.
    for old, new in (("−", "-"), ("–", "-"), ("∞", "inf"), ("%", "e-2")):
        cells = pc.replace_substring(cells, old, new)
    has_two = pc.match_substring_regex(cells, "[eE].*e")
    if flags_of(has_two).any():
        split = (text.lower().split("e") for text in cells.filter(has_two).to_pylist())
        joined = from_texts([f"{digits}e{int(power) - 2}" for digits, power, _ in split])
        cells = pc.replace_with_mask(cells, has_two, joined.cast(cells.type))
    return cells


def doubtful_rows(cells: Cells, marks: str = ".,") -> Flags:
    """The texts such as 12.500, in which one of these marks may stand for decimals or thousands."""
    if not (is_text(cells) or pa.types.is_dictionary(cells.type)) or not is_text(plain(cells)):
        return np.zeros(len(cells), np.bool_)
    pattern = rf"^[^0-9.,]*[1-9][0-9]{{0,2}}[{marks}][0-9]{{3}}(?:[^0-9.,eE][^0-9]*)?$"
    return flags_of(pc.match_substring_regex(plain(cells), pattern))


def refuse_doubtful_points(cells: Cells, place: Place) -> None:
    """For a file whose decimal mark is not known to be that of the policy's file."""
    if (rows := doubtful_rows(cells, ".")).any():
        row = int(rows.argmax())
        raise InputError(
            f"{place(row)} holds {shown(cells[row].as_py())}, {DOUBTFUL}", WITHOUT_MARK
        )


class NotANumber(InputError):
    """A cell holds text where a number belongs."""


def uncalculated(column: str) -> InputError:
    return InputError(
        f"{column} holds a formula with no stored value",
        "open the workbook in a spreadsheet program, let it calculate, and save it",
    )


def _unreadable(place: str, text: str, mark: Mark) -> InputError:
    cell = f"{place} holds {shown(text)}"
    if text == UNCALCULATED:
        return uncalculated(place)
    if text.startswith(LIMIT_SIGNS) and not any(map(str.isdigit, text)):
        return InputError(f"{cell}, a limit without its number", "write that out, as in <0.5")
    if not is_number(text):
        return NotANumber(
            f"{cell}, which is not a number", "correct it, or empty the cell to leave the row out"
        )
    if mark is None:
        return InputError(
            f"{cell}, where the comma may mark decimals or thousands",
            "save the numbers with a decimal point and no thousands separator",
        )
    usual = "point" if mark == "." else "comma"
    return InputError(
        f"{cell}, but its other numbers have a decimal {usual}", "use one mark throughout"
    )


def _require_exact(numbers: Scores, written: Cells, original: Cells, place: Place) -> None:
    """Refuses what a float would merge with its neighbours: huge integers, and overflow."""
    rows = np.flatnonzero(np.abs(numbers) >= EXACT_INTEGERS)
    if rows.size == 0:
        return
    for row, cell in zip(rows.tolist(), written.take(from_numpy(rows)).to_pylist(), strict=True):
        text, number = str(cell).replace(",", "."), float(numbers[row])
        is_whole = re.fullmatch(r"[-+]?[0-9]+(\.0*)?", text)
        if (
            Decimal(text) != Decimal(number)
            if is_whole
            else np.isinf(number) and "e" in text.lower()
        ):
            raise InputError(
                f"{place(row)} holds {shown(original[row].as_py())}, a number too large to keep "
                "exactly",
                "subtract a constant from all of them, or use their ranks",
            )
