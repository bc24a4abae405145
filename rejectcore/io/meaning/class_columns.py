"""A number for each class, such as `prob_cat` and `prob_dog`, which `prob_*` stands for.

A list in a cell has been unfolded into such columns before it comes here.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rejectcore.core import Floats, InputError, shown
from rejectcore.core.class_scores import Step
from rejectcore.core.memo import cache_per_object
from rejectcore.core.notation import number_of
from rejectcore.core.paths import Entry, Key, Path
from rejectcore.io import names
from rejectcore.io.column import Column
from rejectcore.io.formats import limits
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.class_order import Agreement, about_order, classes_in_order
from rejectcore.io.meaning.class_scale import ADDING_UP, kind_of, numbers_of, says_logits
from rejectcore.io.meaning.profile import SURE, Profile, association

ANY_CLASS = "*"
_GLANCE = 10  # rows
_ROUNDED = 1.03  # probabilities that were rounded may add up to this
_WORD = re.compile(r"[^\W\d_]+|\d+")
_MOST_WORDS = 8  # of a header, that are tried as its class


@dataclass(frozen=True)
class Family:
    """One model's columns."""

    pattern: str
    classes: dict[int, str]  # by column, in the file's order
    remark: str = ""  # where the classes are not those of the headers
    step: Step | None = None
    twins: frozenset[int] = frozenset()  # the columns that hold the same model's numbers again


@lru_cache(maxsize=2 * limits.COLUMNS)  # each header is tried on many patterns
def spelled(name: str) -> str:
    """The same for `Sea lion` as a label and `sea_lion` in a header."""
    return re.sub(r"^\+(?=\d+$)", "", names.folded(name)).replace(" ", "_").replace("-", "_")


def is_pattern(table: Table, score: Column | None) -> bool:
    return isinstance(score, str) and ANY_CLASS in score and not table.has(score)


@cache_per_object
def has_fractions(column: Profile) -> bool:
    """Whether a column holds fractions. Its first cells mostly tell, which saves time."""
    if column.holds_classes:
        return False
    first = [number_of(cell) for cell in column.table.head(column.column, _GLANCE)]
    fractions = sum(number is not None and not number.is_integer() for number in first)
    return fractions > _GLANCE / 2 or column.is_fractional


def families_of(
    label: Profile | None, classes: Sequence[str], free: Sequence[Profile], sign: int = 1
) -> list[Family]:
    """Each model's columns for these true classes. With no `label`, the values alone must tell."""
    by_column = {each.column: each for each in free}
    headed = _headed_patterns(classes, free)
    found: list[tuple[int, Family]] = []
    taken: set[int] = set()
    for pattern in dict.fromkeys([*headed, *_shaped_patterns(len(classes), free)]):
        family = _family(pattern, label, classes, free, sign)
        columns = [by_column[at] for at in family.classes] if family else []
        if family is None or len(columns) < 2 or not taken.isdisjoint(family.classes):
            continue
        if pattern in headed or _is_one_model(family, label, columns, sign):
            taken.update(family.classes)
            found.append((_plainness(family, columns), family))
    others = (each for each in free if each.column not in taken and names.is_score(each.title))
    if any(map(has_fractions, others)) or any(plainness for plainness, _ in found):
        found = [(plainness, family) for plainness, family in found if plainness]
    families: list[Family] = []
    for _, family in sorted(found, key=lambda each: -each[0]):
        same = (at for at, other in enumerate(families) if _is_same_model(family, other, by_column))
        if (at := next(same, None)) is None:
            families.append(family)
        else:
            families[at] = replace(families[at], twins=families[at].twins | {*family.classes})
    return families


def family_of(
    pattern: str,
    label: Profile | None,
    classes: Sequence[str],
    free: Sequence[Profile],
    sign: int = 1,
) -> Family:
    """The columns of a pattern that the user gave."""
    family = _family(pattern, label, classes, free, sign)
    if family is None:
        raise InputError(
            f"Neither the names nor the values of {shown(pattern)} tell which class each is for",
            "name each column after its class, as in prob_cat",
            "score",
        )
    if len(family.classes) < 2:
        problem = f"Fewer than two columns match {shown(pattern)}"
        raise InputError(problem, "write * in the place of the class, as in prob_*", "score")
    return family


def _headed_patterns(classes: Sequence[str], free: Iterable[Profile]) -> list[str]:
    """The patterns with a column named after most of the classes, the largest first."""
    wanted = set(map(spelled, classes))
    found: dict[str, list[Profile]] = defaultdict(list)
    for each in free:
        title = spelled(each.title)
        written = each.title if len(each.title) == len(title) else title
        for name in wanted:
            for start in {title.find(name), title.rfind(name)} - {-1}:
                found[written[:start] + ANY_CLASS + written[start + len(name) :]].append(each)
    least = max(2, len(wanted) / 2)
    return _largest_first(
        {
            pattern: columns
            for pattern, columns in found.items()
            if len(columns) >= least
            and any(map(has_fractions, columns))
            and all(has_fractions(c) or c.is_numeric or not c.distinct for c in columns)
        }
    )


def _shaped_patterns(classes: int, free: Iterable[Profile]) -> list[str]:
    """The patterns of columns of fractions that have room for so many classes, or for any."""
    found: dict[str, list[Profile]] = defaultdict(list)
    for each in filter(has_fractions, free):
        for pattern in dict.fromkeys(_patterns_of(each.title)):
            found[pattern].append(each)
    least, most = max(2, classes - 2), 2 * classes + 1 if classes else np.inf
    return _largest_first({p: c for p, c in found.items() if least <= len(c) <= most})


def _patterns_of(title: str) -> Iterator[str]:
    for word in [*_WORD.finditer(title)][-_MOST_WORDS:]:
        yield title[: word.start()] + ANY_CLASS + title[word.end() :]
        yield title[: word.start()] + ANY_CLASS


def _largest_first(found: dict[str, list[Profile]]) -> list[str]:
    """A pattern such as prob_1* is only a part of prob_*, and * says less than either."""
    return sorted(found, key=lambda p: (p == ANY_CLASS, -len(found[p]), -len(p), p))


def _family(
    pattern: str, label: Profile | None, classes: Sequence[str], free: Iterable[Profile], sign: int
) -> Family | None:
    """A class that is never the true one has its column too, since the model may choose it."""
    before, _, after = (spelled(f"|{pattern}|")[1:-1]).partition(ANY_CLASS)
    matching = {
        each: _in_its_case(each.title, title, slice(len(before), len(title) - len(after)))
        for each in free
        if (title := spelled(each.title)).startswith(before)
        and title.endswith(after)
        and len(title) > len(before + after)
    }
    known = {spelled(name): name for name in classes}
    members = [each for each in matching if spelled(matching[each]) in known]
    others = [each for each in matching if each not in members and each.is_numeric]
    if members and others:
        others = _further_classes(members, others, is_bare=pattern == ANY_CLASS)
    elif not members:
        others = _without_summary([c for c in others if c.is_fractional or pattern != ANY_CLASS])
    columns = sorted([*members, *others], key=lambda each: each.column)
    headed = [known.get(spelled(matching[each]), matching[each]) for each in columns]
    ordered: list[str] | None = headed
    if label is not None and len(columns) > 1 and set(headed) != set(classes):
        ordered = classes_in_order(headed, classes, Agreement(label, columns, sign))
    if ordered is None:
        return None
    remark = "" if ordered == headed else about_order(columns, ordered)
    return Family(pattern, {c.column: n for c, n in zip(columns, ordered, strict=True)}, remark)


def _in_its_case(title: str, folded: str, part: slice) -> str:
    return (title if len(title) == len(folded) else folded)[part]


def _without_summary(columns: list[Profile]) -> list[Profile]:
    """Without a first or a last column such as `prob_max`, if the others then add up."""
    choices = (columns, columns[:-1], columns[1:])
    return next((c for c in choices if len(c) > 1 and kind_of(c) in ADDING_UP), columns)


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
        others = [] if is_bare else [each for each in others if each.is_fractional]
        return [each for each in others if not _is_top(each, [*members, *others])]
    return [
        each
        for each in others
        if (each.is_fractional or not is_bare)
        and (is_log or each.numbers.min() >= 0)
        and np.max(total + as_share(each.values)) <= _ROUNDED * whole
    ]


def _is_top(column: Profile, columns: list[Profile]) -> bool:
    top = np.max([each.values for each in columns if each is not column], axis=0)
    return bool(np.allclose(column.values, top, atol=0.005, equal_nan=True))


def _is_one_model(family: Family, label: Profile | None, columns: list[Profile], sign: int) -> bool:
    """Whether columns that are not named after the classes are one model's, and for this label."""
    kind, table = kind_of(columns), columns[0].table
    paths = [table.path(each.column) for each in columns]
    is_listed = all(not isinstance(key, str) for key in _differing(paths))
    is_plain = kind in (*ADDING_UP, "likelihoods") or says_logits(family.pattern) or is_listed
    if label is None:
        return is_plain and _plainness(family, columns) > 0
    strength = Agreement(label, columns, sign).of([*family.classes.values()])
    if is_plain:
        return strength > SURE
    return len(columns) > 2 and strength > 2 * SURE + len(columns) ** 0.5


def _differing(paths: list[Path]) -> list[Key]:
    return [keys[0] for keys in zip(*paths, strict=False) if len(set(keys)) > 1]


def _plainness(family: Family, columns: list[Profile]) -> int:
    """From 2 for probabilities down to 0 for numbers that could as well be a model's inputs."""
    kind = kind_of(columns)
    if kind in ADDING_UP:
        return 2
    is_named = not family.remark and not all(map(str.isdecimal, family.classes.values()))
    return int(is_named or kind == "likelihoods" or names.is_score(family.pattern))


def _is_same_model(one: Family, other: Family, columns: dict[int, Profile]) -> bool:
    """Whether they are one model's numbers twice, such as its logits and its probabilities."""
    size = len(one.classes)
    if size != len(other.classes):
        return False
    values = numbers_of([columns[at] for at in (*one.classes, *other.classes)])
    first, second = values[:, :size], values[:, size:]
    if np.array_equal(first, second):
        return True
    kinds = {kind_of([columns[at] for at in each.classes]) for each in (one, other)}
    return len(kinds) > 1 and bool(np.mean(first.argmax(axis=1) == second.argmax(axis=1)) > 0.99)


def gives_a_score(family: Family, label: Profile, profiles: Sequence[Profile]) -> bool:
    """Whether a family is one model's for every class, and not two models such as p_0 and p_1."""
    columns = [profiles[at] for at in family.classes]
    kind = kind_of(columns)
    if kind in ADDING_UP or any(isinstance(k, Entry) for k in label.table.path(columns[0].column)):
        return True
    if kind in ("shares", "counts") or not _plainness(family, columns):
        return False
    if len(columns) > 2:
        return True
    # Two models' scores rise with the same class.
    rows = label.is_given & ~np.isnan([each.values for each in columns]).any(axis=0)
    is_first = label.is_class(label.distinct[0])[rows]
    one, other = (association(is_first, each.values[rows]).z for each in columns)
    is_plain = says_logits(family.pattern) or kind == "likelihoods"
    return one * other < 0 or (is_plain and min(abs(one), abs(other)) < SURE)
