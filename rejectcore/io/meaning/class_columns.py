"""A column for each class, such as `prob_cat` and `prob_dog`, which `prob_*` stands for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.core import Floats
from rejectcore.core.notation import number_of
from rejectcore.io import names
from rejectcore.io.meaning.profile import Profile

ANY_CLASS = "*"
_GLANCE = 10  # rows
_ROUNDED = 1.03  # probabilities that were rounded may add up to this


@dataclass(frozen=True)
class Family:
    pattern: str
    classes: dict[int, str]  # by column, in the file's order


def spelled(name: str) -> str:
    """The same for `Sea lion` as a label and `sea_lion` in a header."""
    return names.folded(name).replace(" ", "_").replace("-", "_")


def has_fractions(column: Profile) -> bool:
    """Whether a column holds fractions. Its first cells mostly tell, which saves time."""
    first = [number_of(cell) for cell in column.table.head(column.column, _GLANCE)]
    fractions = sum(number is not None and not number.is_integer() for number in first)
    return fractions > _GLANCE / 2 or column.is_fractional


def patterns_for(classes: Sequence[str], free: Iterable[Profile]) -> list[str]:
    """The patterns with a column for the most classes, if that is half of them or more."""
    wanted = set(map(spelled, classes))
    found: dict[str, list[Profile]] = defaultdict(list)
    for each in free:
        title = spelled(each.title)
        written = each.title if len(each.title) == len(title) else title
        for name in wanted:
            for start in {title.find(name), title.rfind(name)} - {-1}:
                found[written[:start] + ANY_CLASS + written[start + len(name) :]].append(each)
    least = max(2, len(wanted) / 2)
    sizes = {
        pattern: len(columns)
        for pattern, columns in found.items()
        if len(columns) >= least and any(map(has_fractions, columns))
    }
    # Two models may each have theirs. A pattern such as prob_1* is only a part of prob_*.
    taken: set[Profile] = set()
    patterns = []
    for pattern in sorted(sizes, key=lambda pattern: (-sizes[pattern], pattern)):
        if taken.isdisjoint(found[pattern]):
            patterns.append(pattern)
            taken.update(found[pattern])
    return patterns


def family_of(pattern: str, classes: Sequence[str], free: Iterable[Profile]) -> Family:
    """A class that is never the true one has its column too, since the model may choose it."""
    before, _, after = (spelled(f"|{pattern}|")[1:-1]).partition(ANY_CLASS)
    matching = {
        each: title[len(before) : len(title) - len(after)]
        for each in free
        if (title := spelled(each.title)).startswith(before)
        and title.endswith(after)
        and len(title) > len(before + after)
    }
    known = {spelled(name): name for name in classes}
    members = [each for each in matching if matching[each] in known]
    others = [each for each in matching if each not in members and each.is_numeric]
    if members and others:
        others = _further_classes(members, others, is_bare=pattern == ANY_CLASS)
    columns = sorted([*members, *others], key=lambda each: each.column)
    return Family(pattern, {c.column: known.get(matching[c], matching[c]) for c in columns})


def _further_classes(
    members: list[Profile], others: list[Profile], *, is_bare: bool
) -> list[Profile]:
    """Not such a column as `prob_max`, which would take the sum of the probabilities over 1."""
    values = np.nan_to_num([each.values for each in members])
    is_log = values.max() <= 0

    def as_share(numbers: Floats) -> Floats:
        return np.nan_to_num(np.exp(np.minimum(numbers, 1)) if is_log else numbers)

    total = sum(as_share(each.values) for each in members)
    whole = next((top for top in (1, 100) if np.max(total) <= _ROUNDED * top), None)
    if whole is None or (values.min() < 0 and not is_log):
        return [] if is_bare else [each for each in others if each.is_fractional]
    return [
        each
        for each in others
        if (each.is_fractional or not is_bare)
        and (is_log or each.numbers.min() >= 0)
        and np.max(total + as_share(each.values)) <= _ROUNDED * whole
    ]
