"""Amounts as people write them: €1.234,50, $1,200, 12 EUR, or (45.00) for a negative one."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from rejectcore.core import Floats, InputError, inputs, listed, shown
from rejectcore.core.notation import Notation
from rejectcore.io.formats.arrays import Cells, flags_of, is_text, plain, values_of
from rejectcore.io.formats.numbers import (
    DOUBTFUL,
    WITHOUT_MARK,
    Mark,
    Place,
    bare,
    doubtful_rows,
    is_gap,
    to_numbers,
)
from rejectcore.io.formats.table import Table, joined

# A code has three capitals, so that the k of 12k and the M of 3M are never passed over.
_CURRENCY = (
    r"(?:[A-Z]{0,3}\$|[£¥€¢฿₠-₿]|(?!MIO|MLN|TSD)[A-Z]{3}|"
    r"(?i:eur|euros?|usd|gbp|chf|kr\.?|zł|kč|ft|s?fr\.?|rs\.?|lei)|R|円|元)"
)
_MONEY = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s*(?P<before>{_CURRENCY})?\s*(?P<inner>[-−–(])?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]*[0-9])?)(?:[.,][-–]{{1,2}})?(?P<trailing>-)?\)?"
    rf"\s*(?P<after>{_CURRENCY})?\)?"
)
_SPACERS = re.compile(r"['’\s](?=[0-9]{3}(?![0-9]))")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_WITH_A_POINT = {"$", "£", "¥", "₹", "US$", "USD", "GBP", "KWD", "BHD", "JOD", "OMR"}
_FIX = "write it as a number, or empty the cell to send the case to review"


@dataclass
class Amounts:
    """Reads one column, in any batches. It learns each currency's decimal mark as it goes."""

    gaps: Sequence[str] = ()  # further words for a missing amount, in lower case
    codes: Sequence[float] = ()  # and numbers
    marks: dict[str, str] = field(default_factory=dict)
    currencies: dict[str, None] = field(default_factory=dict)  # in the order seen
    # The decimal mark of a policy's file. By it 12.500 is one amount, whatever its neighbours.
    known: Mark = None

    @staticmethod
    def for_notation(notation: Notation) -> "Amounts":
        known: Mark = "," if "amount" in notation.decimal_comma else "."
        return Amounts(notation.gap_words, notation.missing_amounts, known=known)

    def read(self, table: Table, column: int) -> Floats:
        """NaN stands for a gap."""
        mark = table.marks[column]
        batches = (self._numbers(cells, mark, at) for cells, at in table.placed_batches(column))
        return self._without_codes(joined(batches, table.rows).astype(np.float64, copy=False))

    def of(self, values: ArrayLike) -> Floats:
        """Values in memory as amounts, with NaN for a gap."""
        cells = inputs.column(values, "amounts")
        if cells.dtype.kind not in "OUS":
            return self._without_codes(inputs.numbers(cells, "amounts").astype(np.float64))
        texts = pa.array(
            [None if inputs.is_missing(each) else str(each) for each in cells], "string"
        )
        return self._without_codes(
            self._numbers(texts, None, lambda row: f"The amount in {inputs.row_name(row)}")
        )

    def _without_codes(self, amounts: Floats) -> Floats:
        return np.where(np.isin(amounts, self.codes), np.nan, amounts) if self.codes else amounts

    @property
    def notice(self) -> str:
        if len(self.currencies) < 2:
            return ""
        return (
            f"The amounts are in {listed(self.currencies)}, and were not converted. If those "
            "currencies differ, convert them to that of the costs."
        )

    def _numbers(self, cells: Cells, mark: Mark, place: Place) -> Floats:
        if pa.types.is_nested(cells.type) or not is_text(plain(cells)):
            return to_numbers(cells, mark, place).astype(np.float64)
        # Without a known mark, one cell's comma may tell what another's point means.
        is_quick = not self.currencies and (mark or not _has_commas(cells))
        if is_quick and (self.known in (None, mark or ".") or not doubtful_rows(cells).any()):
            with suppress(InputError):
                return to_numbers(cells, mark, place).astype(np.float64)
        coded = pc.dictionary_encode(plain(cells), null_encoding="encode")
        texts = [bare(each or "") for each in coded.dictionary.to_pylist()]
        codes = values_of(coded.indices)
        found = [_MONEY.fullmatch(text) for text in texts]
        for each in filter(None, found):
            currency, marks = _currency(each), _possible_marks(each)
            self.currencies |= {currency: None} if currency else {}
            if len(marks) == 1:
                self.marks.setdefault(currency, marks[0])
        numbers = np.empty(len(texts))
        for at, (text, match) in enumerate(zip(texts, found, strict=True)):
            try:
                numbers[at] = self._number(text, match, mark)
            except ValueError as error:
                cell = f"{place(int((codes == at).argmax()))} holds {shown(text)}"
                fix = WITHOUT_MARK if str(error) == DOUBTFUL else _FIX
                raise InputError(f"{cell}, {error}", fix) from None
        return np.asarray(numbers[codes])

    def _number(self, text: str, found: re.Match[str] | None, usual: Mark) -> float:
        if is_gap(text) or text.lower() in self.gaps:
            return math.nan
        if not found or not (marks := _possible_marks(found)):
            with suppress(ValueError):
                return float(text)
            raise ValueError("which is not an amount")
        digits = _SPACERS.sub("", found["digits"])
        mark = marks[0] if len(marks) == 1 or digits.isdecimal() else self._mark(found, usual)
        number = float(digits.replace("," if mark == "." else ".", "").replace(",", "."))
        is_negative = found["open"] or found["inner"] or found["trailing"]
        return -number if is_negative or found["sign"] not in (None, "+") else number

    def _mark(self, found: re.Match[str], usual: Mark) -> str:
        """The decimal mark of 1,200 or 1.200. Money has no three decimals unless others do."""
        currency = _currency(found)
        by_neighbours = self.marks.get(currency)
        if not currency:
            by_neighbours = by_neighbours or next(iter(self.marks.values()), usual)
        alone = "." if "," in found["digits"] or not currency or currency in _WITH_A_POINT else ","
        alone = "," if self.known == "," and currency not in _WITH_A_POINT else alone
        if self.known and by_neighbours not in (None, alone):
            raise ValueError(DOUBTFUL)
        if not (by_neighbours or currency or self.known == ",") and "," in found["digits"]:
            raise ValueError("where the comma may mark decimals or thousands")
        return by_neighbours or alone


def decimal_mark(table: Table, column: int) -> Mark:
    """That of a column of amounts, which a currency beside the numbers hides from the table."""
    cells = (found for cell in table.sample(column) if (found := _MONEY.fullmatch(bare(cell))))
    shown_marks = {marks[0] for marks in map(_possible_marks, cells) if len(marks) == 1}
    return "," if shown_marks == {","} else "." if shown_marks else table.marks[column]


def currencies_in(table: Table, column: int) -> list[str]:
    """The currencies as they are written, in the order in which they first come."""
    if not any(map(is_money, table.sample(column))):
        return []
    reader = Amounts()
    with suppress(InputError):  # which the reading of the amounts reports
        reader.read(table, column)
    return list(reader.currencies)


def is_money(text: str) -> bool:
    """Whether it is a number with a currency."""
    found = _MONEY.fullmatch(bare(text))
    return bool(found and _currency(found))


def _has_commas(cells: Cells) -> bool:
    return bool(flags_of(pc.match_substring(plain(cells), ",")).any())


def _currency(found: re.Match[str]) -> str:
    return found["before"] or found["after"] or ""


def _possible_marks(found: re.Match[str]) -> list[str]:
    digits = _SPACERS.sub("", found["digits"])
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]
