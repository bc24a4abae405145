"""Codes for a gap, such as −999 among scores and −1 among labels."""

import re
from collections.abc import Sequence

import numpy as np

from rejectcore.core import Floats, Scores
from rejectcore.core.notation import number_of
from rejectcore.io import names
from rejectcore.io.meaning.classes import Classes, class_key
from rejectcore.io.meaning.profile import Profile

_CODE = re.compile(r"-?(9+[5-8]?|88+|77+)(\.9+)?|-(1|[5-8]|10{2,})")
_CODE_WORDS = frozenset({"unknown", "unlabelled", "unlabeled", "unk", "pending", "tbd", "unsure"})
_LEAST_AMOUNT_CODE = 9_999
_MOST_CODES = 3  # at either end of the scores
_FAR = 20  # times the range of the other scores
_ENOUGH_TO_JUDGE = 4  # other scores that differ


def looks_like_code(number: float) -> bool:
    """
    >>> [looks_like_code(each) for each in (-999, 99.9, -1, 0, 100, 95.5)]
    [True, True, True, False, False, False]
    """
    return bool(_CODE.fullmatch(f"{number:.7g}"))


def may_be_code(number: float) -> bool:
    """Whether a value may be a code. An unusual large integer must come several times."""
    return looks_like_code(number) or (abs(number) > 50 and float(number).is_integer())


def codes_of_scores(given: Sequence[str], labels: Sequence[str], score: Profile) -> tuple[str, ...]:
    """All but the labels' codes that a real score might equal, as 9 does on a scale of ten."""

    def applies(code: str) -> bool:
        number = number_of(code)
        if number is None or code not in labels or not len(score.numbers):
            return True
        low, high = score.numbers.min(), score.numbers.max()
        return bool(max(low - number, number - high) > (high - low) / 2)

    return tuple(filter(applies, given))


def codes_of_amounts(given: Sequence[str]) -> tuple[float, ...]:
    """A code such as 999 may stand in for a score, but is an ordinary amount."""
    numbers = (number for number in map(number_of, given) if number is not None)
    return tuple(number for number in numbers if not 0 <= number < _LEAST_AMOUNT_CODE)


def standing_apart(ascending: Sequence[Scores]) -> Floats:
    """The codes at either end. `ascending` holds all the scores, in one or more sorted parts."""
    ends = np.unique(np.concatenate([_ends(part) for part in ascending]))
    ends = ends[np.isfinite(ends)].astype(ascending[0].dtype)

    def is_suspect(value: float) -> bool:
        times = sum(
            part.searchsorted(value, "right") - part.searchsorted(value) for part in ascending
        )
        return looks_like_code(value) or bool(times > 1 and may_be_code(value))

    def peeled(values: Scores) -> int:
        first = values[:_MOST_CODES]
        return next((at for at, value in enumerate(first) if not is_suspect(value)), len(first))

    most_below, most_above = peeled(ends), peeled(ends[::-1])
    # From the most codes to the fewest, since a second code would widen the others' range.
    trials = sorted(np.ndindex(most_below + 1, most_above + 1), key=sum, reverse=True)[:-1]
    for below, above in trials:
        others = ends[below : len(ends) - above].astype(np.float64)
        codes = np.concatenate([ends[:below], ends[len(ends) - above :]])
        if len(others) > 1 and all(_is_far(float(code), others) for code in codes):
            return np.array([float(str(code)) for code in codes])  # as a float32 was written
    return np.empty(0)


def _ends(part: Scores) -> Floats:
    """The first few different values from either end."""
    found: list[float] = []
    low, high = 0, len(part)
    while low < high and len(found) < 2 * (_MOST_CODES + _ENOUGH_TO_JUDGE):
        found += [part[low], part[high - 1]]
        low, high = int(part.searchsorted(found[-2], "right")), int(part.searchsorted(found[-1]))
    return np.array(found, np.float64)


def _is_far(code: float, others: Floats) -> bool:
    low, high = float(others[0]), float(others[-1])
    gap, span = max(low - code, code - high), high - low
    if not looks_like_code(code) or len(others) < _ENOUGH_TO_JUDGE:
        return gap >= _FAR * span
    is_measured = bool((others != np.floor(others)).any())
    is_only_negative = code < 0 <= low and (is_measured or gap > 2)
    # A long tail often ends on a small whole number, and seldom on 999.
    return is_only_negative or gap >= span * (0.5 if abs(code) >= 999 else 1)


def label_codes(classes: Classes) -> list[str]:
    """The classes that look like codes for "not labelled", beside two real ones."""

    def is_code(key: str) -> bool:
        number = number_of(key)
        is_worded = key in _CODE_WORDS or key.startswith("not ")
        return is_worded if number is None else looks_like_code(number)

    if len(classes.keys) < 3:
        return []
    real = [key for key in classes.keys if not is_code(key)]
    if len(real) == 1 and "-1" in classes.keys and names.usual_positive([*real, "-1"]):
        real.append("-1")
    if len(real) != 2:
        return []
    return [name for name in classes.names if class_key(name) not in real]
