"""Tables in which a row stands for several cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rejectcore.core import Cases, Curve, Flags, Floats, InputError
from rejectcore.io import names
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.questions import Question

_MOST_SPELLED_OUT = 20_000_000
_FEW_CASES = 300_000  # so few are spelled out, and get the very folds that their rows would
_TAKE_COUNTS = {"labelled", "by", "amount", "group", "split", "time"}
_LONGEST_TABLE = 2_000_000
_MOST_ROUNDED = 1_001
MOST_KEYS = 50  # values of a further column that a table is grouped by
_MOST_OTHER_COLUMNS = 3  # in a table whose counts have no telling name
_FEWEST_SHARED = 3  # scores that both classes have, before an unnamed column is doubted


def counted(cases: Cases, counts: Floats) -> Cases:
    """Each row as that many cases. Some further columns need them spelled out, a row a case."""
    roles = _TAKE_COUNTS if counts.sum() > _FEW_CASES else {"labelled", "by"}
    if not cases.rivals and cases.columns.keys() <= roles:
        columns = {**cases.columns, "weight": counts}
        if cases.groups is not None:  # a row that counts no case makes no group
            columns["group"] = np.where(counts > 0, cases.groups, cases.groups[counts.argmax()])
        return replace(cases, columns=columns, is_counted=True)
    return _repeated(cases, counts)


def _repeated(cases: Cases, counts: Floats) -> Cases:
    if counts.sum() > _MOST_SPELLED_OUT:
        raise InputError(
            f"The counts add up to {counts.sum():,.0f} cases, and only {_MOST_SPELLED_OUT:,} can "
            "have weights, a fallback, chosen labels or several scores too",
            "leave those out",
        )
    times = counts.astype(np.int64)
    return cases.picked(lambda values: values.repeat(times))


def counting(
    curve_of: Callable[[], Curve | None],
    labels: Sequence[Profile],
    score: Profile,
    others: Sequence[Profile],
) -> list[Profile]:
    """The columns that seem to count cases, as in the result of a GROUP BY label, score.

    `labels` are the true and the predicted classes and the amounts, as far as the file has them.
    """
    if not others or score.table.rows > _LONGEST_TABLE:
        return []
    grouped_by = [each.keys for each in (*labels, score)]
    is_distinct = len(set(zip(*grouped_by, strict=True))) == len(score.keys)
    takes_any_name = len(others) <= _MOST_OTHER_COLUMNS and is_distinct
    columns = [
        each
        for each in others
        if (names.is_count(each.title) or (takes_any_name and not names.is_bookkeeping(each.title)))
        and each.is_whole
        and each.numbers.min() >= 0
        and each.numbers.max() > 1
        and not names.is_identifier(each.title)
        and not (each.counts_up and not names.is_count(each.title))
    ]
    if not columns:
        return []
    if (curve := curve_of()) is None:  # without labels, a row for each of a few rounded scores
        is_table = is_distinct and len(score.keys) <= _MOST_ROUNDED and _are_rounded(score.numbers)
        return [each for each in columns if is_table and names.is_count(each.title)]
    negatives, positives = (np.unique(side.values) for side in curve.sides)
    shared = len(np.intersect1d(negatives, positives, assume_unique=True))
    if 2 * shared < min(len(negatives), len(positives)):
        return []
    if named := [each for each in columns if names.is_count(each.title)]:
        # The table may be grouped by further columns, such as a site.
        keys = [
            each.keys for each in others if each not in named and len(each.distinct) <= MOST_KEYS
        ]
        rows = set(zip(*grouped_by, *keys, strict=True))
        return named if len(rows) == len(score.keys) else []
    is_grouped = len(negatives) + len(positives) == curve.positives + curve.negatives
    is_plain = is_grouped and shared >= _FEWEST_SHARED
    return columns if is_plain else []


def _are_rounded(scores: Floats) -> bool:
    """Whether they fill most of the steps between the lowest and the highest."""
    steps = np.diff(np.sort(scores))
    return len(steps) > 1 and bool(np.median(steps) <= 1.01 * steps.min())


def about_counts(columns: Sequence[Profile]) -> Question:
    text = (
        "The table has a row for each label and score, like a table of counts. Is "
        f"{columns[0].described} the number of cases in a row?"
    )
    return Question("count", text, tuple(each.option for each in columns), "a row is one case")


def in_use(every: Cases, used: Flags, unlabelled: Flags) -> Cases:
    """The `used` rows as cases, a count spelled out. Those without a label stay in `all_rows`."""
    columns = {**every.columns, "labelled": used}
    rows = replace(
        every, columns=columns if unlabelled.any() else every.without("labelled").columns
    )
    rows = rows.take(used | unlabelled)
    if (counts := rows.columns.get("count")) is not None:
        rows = counted(rows.without("count"), counts)
    return rows.usable() if unlabelled.any() else rows


def spelled_out_counts(cases: Cases, most: int | None = None) -> Cases:
    """A table of counts with a row for each case; with `most`, thinned evenly to about so many."""
    if not cases.is_counted or cases.weights is None:
        return cases
    counts = cases.weights * min((most or np.inf) / cases.weights.sum(), 1)
    return _repeated(replace(cases.without("weight"), is_counted=False), np.rint(counts))
