"""Which class each of a model's columns stands for, where the header does not say so."""

from collections.abc import Sequence

import numpy as np

from rejectcore.core import Floats, shown
from rejectcore.core.notation import number_of
from rejectcore.io.meaning.classes import class_key
from rejectcore.io.meaning.profile import SURE, Profile


class Agreement:
    """How clearly each column is high in the rows of each true class, in standard errors."""

    def __init__(self, label: Profile, columns: Sequence[Profile], sign: int = 1) -> None:
        values = sign * np.clip([each.values for each in columns], -1e100, 1e100).T
        rows = label.is_given & ~np.isnan(values).any(axis=1)
        values, keys = values[rows], np.array(label.keys)[rows]
        # Logits may all rise together, so each is set against the others of its row.
        values = values - values.sum(axis=1, keepdims=True) / len(columns)
        ranks = np.array([_standard_ranks(each) for each in values.T]).T
        self.by_class: dict[str, Floats] = {
            key: ranks[keys == key].sum(axis=0) / max(len(keys), 1) ** 0.5 for key in label.distinct
        }

    def of(self, classes: Sequence[str]) -> float:
        """For this class of each column. It is near 0 if the columns say nothing about them."""
        keys = enumerate(map(class_key, classes))
        return float(sum(self.by_class[key][at] for at, key in keys if key in self.by_class))

    def best(self, classes: Sequence[str], columns: int) -> list[str] | None:
        """The class of each column, if every class has one column that is the highest for it."""
        seen = [name for name in classes if class_key(name) in self.by_class]
        places = {int(self.by_class[class_key(name)].argmax()): name for name in seen}
        is_one_each = len(places) == len(classes) == columns
        return [places[at] for at in range(columns)] if is_one_each else None


def _standard_ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")).astype(float)
    return (ranks - ranks.mean()) / (ranks.std() or 1) if len(ranks) else ranks


def classes_in_order(
    headed: list[str], classes: Sequence[str], agreement: Agreement
) -> list[str] | None:
    """The class of each column, where `headed` has what their headers call them.

    The candidates are the headers, a count from 0 or from 1, and the classes in sorted order, as
    scikit-learn has them. The values choose, and may show yet another order beyond doubt.
    """
    count, named = len(headed), set(headed) & set(classes)
    numbers = {number_of(name): name for name in classes}
    is_numbered = None not in numbers
    if named and (set(headed) == set(classes) or not is_numbered):
        return headed
    by_header = sorted(range(count), key=lambda at: (number_of(headed[at]) or 0, headed[at]))
    orders = [by_header] if all(map(str.isdecimal, headed)) else [[*range(count)], by_header]
    lists = [
        [numbers.get(start + at, str(start + at)) for at in range(count)]
        for start in (0, 1)
        if is_numbered and 2 * len(numbers.keys() & range(start, start + count)) > len(numbers)
    ]
    if len(classes) == count:
        lists.append(sorted(classes, key=lambda name: (number_of(name) or 0, name)))
    candidates = [headed] if named else []
    for names, order in ((names, order) for names in lists for order in orders):
        candidates.append([name for _, name in sorted(zip(order, names, strict=True))])

    def merit(candidate: list[str]) -> float:
        has_all = set(candidate) >= set(classes)
        return agreement.of(candidate) + SURE * has_all * (1 + (candidate is headed))

    usual = max(candidates, key=merit, default=None)
    if (learned := agreement.best(classes, count)) is None:
        return usual
    to_beat = max(count**0.5, agreement.of(usual or ()))
    return learned if agreement.of(learned) > to_beat + SURE else usual


def about_order(columns: Sequence[Profile], classes: Sequence[str]) -> str:
    """Says which class the columns were taken for."""
    pairs = [f"{c.described} as {shown(name)}" for c, name in zip(columns, classes, strict=True)]
    listed = ", ".join(pairs if len(pairs) <= 4 else [*pairs[:2], f"and so on to {pairs[-1]}"])
    return f"The columns are not named after the classes. By their order and values, read {listed}."
