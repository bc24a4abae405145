"""Which of the columns that nested cells give are never proposed, though a user may name them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rejectcore.core.paths import Entry, Path
from rejectcore.io import names
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.profile import Profile


def passed_over(profiles: Sequence[Profile], choices: Choices) -> frozenset[int]:
    """A list is either taken whole or by its parts, and a ranked one by its classes' names."""
    table = profiles[0].table
    if not table.paths:
        return table.repeated
    outers = set(table.outer.values())
    # A cell such as [0.08] is a score as it stands, and for two classes so is [0.92, 0.08].
    parts = [*table.outer.values()]
    whole = {
        at
        for at in outers
        if parts.count(at) <= (1 if choices.defer else 2) and profiles[at].is_numeric
    }
    is_open = not choices.scores and choices.predicted is None
    passed = {*table.repeated, *(outers - whole), *_ranks(profiles, is_open=is_open)}
    passed |= {at for at, outer in table.outer.items() if outer in whole}
    plain = (each for each in profiles if each.column not in {*passed, *table.outer})
    has_score = any(names.is_score(each.title) and each.is_fractional for each in plain)
    if has_score and not choices.defer and not choices.scores:
        passed |= table.outer.keys()
    return frozenset(passed)


def _ranks(profiles: Sequence[Profile], *, is_open: bool) -> set[int]:
    """The columns of a list of classes and scores whose place says nothing about the class.

    The first of a ranked list is the prediction and its confidence, so it may stay.
    """
    paths = profiles[0].table.paths
    named = {path[:-2] for path in paths.values() if isinstance(path[-2], Entry)}
    fields: dict[tuple[Path, object], list[Profile]] = defaultdict(list)
    for at, path in paths.items():
        if isinstance(path[-2], int):
            fields[path[:-2], path[-1]].append(profiles[at])
    ranked = {outer for (outer, _), columns in fields.items() if _falls(columns)}
    return {
        at
        for at, path in paths.items()
        if isinstance(place := path[-2], int)
        and path[:-2] in named | ranked
        and (place > 0 or (is_open and path[:-2] in named))
    }


def _falls(columns: list[Profile]) -> bool:
    if len(columns) < 2 or not columns[0].is_fractional:
        return False
    with np.errstate(invalid="ignore"):
        return not (np.diff([each.values for each in columns], axis=0) > 0).any()
