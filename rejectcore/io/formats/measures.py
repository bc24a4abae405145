"""Scores as laboratories and tools write them: with a unit, beyond a limit, or in brackets."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rejectcore.core import Flags, Floats, InputError, Scores, shown
from rejectcore.core.notation import Notation
from rejectcore.io.formats.arrays import Cells, flags_of, from_numpy, from_texts, is_text, plain
from rejectcore.io.formats.numbers import (
    LIMIT_SIGNS,
    PADDING,
    Mark,
    Place,
    bare,
    decimal_marks,
    is_gap,
    is_number,
    to_numbers,
)
from rejectcore.io.names import folded

# Python and Arrow both read these patterns.
_SPACE = " \u00a0\u202f\u2009"
_NUMBER = (
    rf"[-+−–]?[.,]?[0-9](?:[0-9.,'’]|[{_SPACE}][0-9]{{3}})*(?:[eE][-+−]?[0-9]+)?(?:[{_SPACE}]?%)?"
)
_UNIT_START = rf"[^\x00-\x2e\x30-\x40\x5b-\x60\x7b-\x7f{_SPACE}’−–]"  # a letter, a symbol or /
_UNIT = rf"{_UNIT_START}[^,;:|\s]{{0,19}}(?: [^,;:|\s]{{1,10}})?"
_MEASURE = re.compile(
    rf"^(?P<sign>[<>]=?|[≤≥]|)[{_SPACE}]*(?P<number>{_NUMBER})[{_SPACE}]*(?P<unit>{_UNIT}|)$"
)
_FLOAT = r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[nN]a[nN])"
_CALL = r"[A-Za-z][A-Za-z0-9_.]*\(\[*"  # as in tensor([0.08]) and np.float64(0.08)
_CLOSE = r"\s*(?:[\])}]+|\]*,\s*[a-z_]+=.*\))$"
# A lone number in round brackets is left alone, since accountants mean a negative one.
_SINGLE = re.compile(rf"^(?:{_CALL}|\[+)\s*(?P<only>{_FLOAT}){_CLOSE}")
_PAIR = re.compile(
    rf"^(?:{_CALL}|\[+|[({{])\s*(?P<first>{_FLOAT})(?:\s*[,;]\s*|\s+)(?P<second>{_FLOAT}){_CLOSE}"
)
_LIST = re.compile(rf"(?s)(?:\[.*\]|\{{.*\}}|{_CALL}\[.*\))$")
_FRACTION = re.compile(r"[0-9]\.[0-9]")
_MONTH = re.compile(r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_MOST_UNITS = 6  # more are the ends of codes, such as 7QX
_ROUNDING = 0.02  # by which two probabilities may miss 1


def unit_in(cells: Sequence[str]) -> str | None:
    """The commonest unit, if most cells have one."""
    given = [cell for cell in cells if not is_gap(cell)]
    measures = [found for cell in given if (found := _MEASURE.match(bare(cell)))]
    units = Counter(each["unit"] for each in measures if each["unit"])
    limits = sum(bool(each["sign"]) and not each["unit"] for each in measures)
    if 2 * units.total() + limits <= len(given) or not units or len(units) > _MOST_UNITS:
        return None
    return None if all(map(_MONTH.match, units)) else units.most_common(1)[0][0]


def is_list_of_numbers(cell: str) -> bool:
    """Whether a cell holds a whole list or record with a fraction in it.

    >>> [is_list_of_numbers(each) for each in ("[0.1, 0.2, 0.7]", "{'a': 0.5}", "[0.1,", "[mg]")]
    [True, True, False, False]
    """
    return bool(_LIST.match(cell := bare(cell)) and _FRACTION.search(cell))


def has_pairs(cells: Sequence[str]) -> bool:
    return any(_PAIR.match(bare(cell)) for cell in cells)


def beyond_a_limit(cells: Sequence[str]) -> list[str]:
    return [bare(cell) for cell in cells if bare(cell).startswith(LIMIT_SIGNS) and not is_gap(cell)]


def number_in(cell: str, unit: str | None = None, *, any_unit: bool = False) -> str:
    """The digits of a score, or nothing if the cell holds none.

    >>> number_in("<0,5 ng/ml", "ng/mL"), number_in("[0.92, 0.08]"), number_in("4 kg")
    ('0,5', '0.08', '')
    """
    cell = bare(cell)
    if is_number(cell):
        return cell
    if found := _MEASURE.match(cell):
        fits = any_unit or _key(found["unit"]) in ("", _key(unit or ""))
        return found["number"] if fits and is_number(found["number"]) else ""
    if found := _PAIR.match(cell):
        adds_up = abs(float(found["first"]) + float(found["second"]) - 1) <= _ROUNDING
        return found["second"] if adds_up else ""
    return found["only"] if (found := _SINGLE.match(cell)) and is_number(found["only"]) else ""


def numbers_in(cells: Sequence[str]) -> list[str]:
    """`number_in` for each cell of a column, with the column's own unit."""
    if all(map(is_number, cells)):
        return [*map(bare, cells)]
    unit = unit_in(cells)
    return [number_in(cell, unit) for cell in cells]


def holds_measures(rows: Sequence[Sequence[str]], *, strictly: bool = False) -> set[int]:
    """The columns in which most of these rows have a score that is no plain number.

    `strictly` rules out a number beside one of several words, as in a line that was miscut.
    """
    columns = defaultdict(list)
    for row in rows:
        for at, cell in enumerate(row if len(row) > 1 or "/" in "".join(row) else ()):
            if not is_number(cell) and number_in(cell, any_unit=True):
                columns[at].append(found["unit"] if (found := _MEASURE.match(bare(cell))) else "")
    return {
        at
        for at, units in columns.items()
        if (2 * len(units) >= len(rows) or not any(units))
        and not (strictly and len({unit for unit in units if "/" not in unit} - {""}) > 1)
    }


def marks_of(columns: Sequence[Sequence[str]], separator: str = "") -> tuple[Mark, ...]:
    """`decimal_marks`, which also heeds numbers that have a unit or a limit."""

    def digits(cell: str) -> str:
        found = _MEASURE.match(bare(cell))
        return found["number"] if found else cell

    measured = (
        list(map(digits, cells)) if unit_in(cells[:20]) or beyond_a_limit(cells) else cells
        for cells in columns
    )
    return decimal_marks(list(measured), separator)


def to_measures(cells: Cells, mark: Mark, place: Place, notation: Notation) -> Scores:
    """Like `to_numbers`, for text. What is beyond a limit becomes the next float beyond it."""
    cells = pc.utf8_trim(cells.cast(pa.large_string()), PADDING)
    nothing = from_texts([""])[0]

    def parts(pattern: re.Pattern[str]) -> list[Cells]:
        groups = pc.extract_regex(cells, pattern.pattern).flatten()
        return [pc.fill_null(group, nothing) for group in groups]

    def is_given(texts: Cells) -> Flags:
        return flags_of(pc.not_equal(texts, nothing))

    def holds(row: int) -> str:
        return f"{place(row)} holds {shown(cells[row].as_py())}"

    signs, digits, units = parts(_MEASURE)
    is_measure = is_given(digits)
    if notation.unit is None:
        is_measure &= ~is_given(units)  # a stray word, which `to_numbers` reports
    else:
        wanted = ("", _key(notation.unit))
        others = [unit for unit in units.unique().to_pylist() if _key(unit) not in wanted]
        is_other = flags_of(pc.is_in(units, value_set=from_texts(others)))
        is_other |= flags_of(pc.ends_with(digits, "%"))
        if is_other.any():
            raise InputError(
                f"{holds(int(is_other.argmax()))}, where the unit is {shown(notation.unit)}",
                "convert the scores to that one unit",
            )
    (only,), pair = parts(_SINGLE), parts(_PAIR)
    first, second = (to_numbers(each, ".", place) for each in pair)
    if (is_odd := np.abs(first + second - 1) > _ROUNDING).any():
        raise InputError(
            f"{holds(int(is_odd.argmax()))}, a vector that does not add up to 1",
            "save the positive class's number in a column of its own",
        )
    is_single, is_pair = is_given(only), is_given(pair[0])
    rest = pc.if_else(from_numpy(is_single | is_pair), nothing, cells)
    numbers = to_numbers(pc.if_else(from_numpy(is_measure), digits, rest), mark, place)
    numbers = np.where(is_single, to_numbers(only, ".", place), numbers)
    numbers = np.where(is_pair, (first, second)[notation.element], numbers)
    for starts, end in (("^[<≤]", -np.inf), ("^[>≥]", np.inf)):
        rows = flags_of(pc.match_substring_regex(signs, starts))
        numbers[rows] = np.nextafter(numbers[rows], end)
    return numbers


def open_ends(cells: Cells) -> Floats:
    """For a score beyond a limit, the infinity that it may reach towards; for any other, NaN."""
    ends = np.full(len(cells), np.nan)
    if is_text(cells) or pa.types.is_dictionary(cells.type):
        texts = pc.utf8_ltrim(plain(cells).cast(pa.large_string()), PADDING)
        for sign in LIMIT_SIGNS:
            ends[flags_of(pc.starts_with(texts, sign))] = -np.inf if sign in "<≤" else np.inf
    return ends


def _key(unit: str) -> str:
    return folded(unit).replace(" ", "").replace("μ", "u")
