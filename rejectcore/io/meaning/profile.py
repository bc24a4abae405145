"""What each column looks like, judged from a sample of its cells."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rejectcore.core import Flags, Floats, InputError, roc
from rejectcore.io import names
from rejectcore.io.formats import limits, measures
from rejectcore.io.formats.arrays import NESTED, from_texts
from rejectcore.io.formats.numbers import is_gap, is_number, to_numbers
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.classes import class_key, read_classes, real_classes

SURE = 2.0  # standard errors


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    column: int
    codes: tuple[str, ...] = ()  # for a gap
    holds_classes: bool = False  # though they look like fractions, as the code 250.1 does

    @property
    def title(self) -> str:
        return self.table.titles[self.column]

    @property
    def described(self) -> str:
        return self.table.describe(self.column)

    @property
    def option(self) -> str:
        """The column's name or position, as a flag takes it."""
        table, position = self.table, str(self.column + 1)
        by_name = table.is_named(self.column) or position in table.names
        return table.names[self.column] if by_name else position

    @cached_property
    def cells(self) -> list[str]:
        cells = self.table.sample(self.column)
        if not self.codes:
            return cells
        codes = set(map(class_key, self.codes))
        return ["" if class_key(cell) in codes else cell for cell in cells]

    @cached_property
    def keys(self) -> list[str]:
        distinct = {cell: class_key(cell) for cell in set(self.cells)}
        return [distinct[cell] for cell in self.cells]

    @cached_property
    def distinct(self) -> list[str]:
        """The keys in the sample that are no gaps."""
        return real_classes(self.keys)

    def is_class(self, key: str) -> Flags:
        return np.array([each == key for each in self.keys])

    @cached_property
    def is_given(self) -> Flags:
        real = set(self.distinct)
        return np.array([key in real for key in self.keys])

    @cached_property
    def classes(self) -> int:
        """How many different values there are, at least."""
        found = len(self.distinct)
        if found > 1 or len(self.cells) == self.table.rows or self.cells[0] == NESTED:
            return found
        try:  # a rare class, or a sorted file, can hide from the sample
            return len(read_classes(self.table, self.column, self.codes).keys)
        except InputError:
            return limits.CLASSES

    @cached_property
    def digits(self) -> list[str]:
        """Each cell's number as text. Units and brackets count only if nearly all can be read."""
        digits = measures.numbers_in(self.cells)
        if all(digits) or sum(map(bool, digits)) >= 0.9 * self._given:
            return digits
        return [cell if is_number(cell) else "" for cell in self.cells]

    @cached_property
    def _given(self) -> int:
        return sum(not is_gap(cell) for cell in self.cells)

    @cached_property
    def values(self) -> Floats:
        """NaN for whatever is no number."""
        mark = self.table.marks[self.column]
        try:
            return to_numbers(from_texts(self.digits), mark, str).astype(np.float64)
        except InputError:  # which is raised again, with its line, if the column is chosen
            return rough_numbers(self.digits)

    @cached_property
    def numbers(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. A stray word is reported, and does not hide them."""
        return len(self.numbers) > 0 and 2 * len(self.numbers) >= self._given

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and bool((self.numbers == np.floor(self.numbers)).all())

    @property
    def is_fractional(self) -> bool:
        return self.is_numeric and not self.is_whole and not self.holds_classes

    @property
    def is_probability(self) -> bool:
        is_share = self.is_fractional and self.numbers.min() >= 0 and self.numbers.max() <= 1
        return is_share and measures.unit_in(self.cells[:20]) is None

    @property
    def certainty(self) -> int | None:
        """1 or 100, if no value lies above that or below half of it."""
        if not self.is_numeric:
            return None
        low, high = self.numbers.min(), self.numbers.max()
        return next((top for top in (1, 100) if top / 2 <= low <= high <= top), None)

    @property
    def could_be_truth(self) -> bool:
        tests = (names.is_prediction, names.is_score, names.is_bookkeeping, names.is_identifier)
        return not any(test(self.title) for test in tests) and not self.is_identifier

    @property
    def counts_up(self) -> bool:
        distinct = np.unique(self.numbers)
        is_unique = self.is_whole and 2 < len(distinct) == len(self.numbers)
        return bool(is_unique and distinct[-1] == distinct[0] + len(distinct) - 1)

    @property
    def is_identifier(self) -> bool:
        """Whether the column is an id: by name, or as integers that count up or never repeat."""
        if self.is_fractional or names.is_only_score(self.title):
            return False
        if names.is_identifier(self.title):
            return not names.is_score(self.title) or "id" in names.words(self.title)
        distinct = np.unique(self.numbers)
        if not self.is_whole or names.is_score(self.title) or len(distinct) < len(self.numbers):
            return False
        is_index = self.column == 0 and not self.title and any(self.table.titles)
        return bool(is_index or self.counts_up or len(distinct) >= 30)

    def is_cut_from(self, score: "Profile", fewest: int) -> bool:
        """Whether a threshold on the score gives these two classes, as it gives predicted ones."""
        if len(self.distinct) != 2:
            return False
        known = ~np.isnan(score.values)
        sides = [score.values[known & self.is_class(key)] for key in self.distinct]
        if min(map(len, sides)) == 0 or sum(map(len, sides)) < fewest:
            return False
        return bool(sides[0].max() < sides[1].min() or sides[1].max() < sides[0].min())


class Association(NamedTuple):
    auc: float = 0.5
    z: float = 0.0  # its distance from chance, in standard errors


def association(is_positive: Flags, values: Floats | Flags) -> Association:
    """Whether the values rise with the class, by the test of Mann and Whitney."""
    rows, positives = len(is_positive), int(is_positive.sum())
    _, ranks, ties = np.unique(values, return_inverse=True, return_counts=True)
    if positives in (0, rows) or len(ties) < 2:
        return Association()
    auc = roc(is_positive, ranks).auc
    spread = rows + 1 - float((ties**3.0 - ties).sum()) / (rows * (rows - 1))
    return Association(auc, (auc - 0.5) / (spread / (12 * positives * (rows - positives))) ** 0.5)


def rough_numbers(digits: list[str]) -> Floats:
    """A rough reading of numbers whose decimal mark is in doubt."""

    def roughly(text: str) -> float:
        try:
            return float(text.replace(",", ".")) if text else np.nan
        except ValueError:
            return 0.5

    return np.array([roughly(text) for text in digits])
