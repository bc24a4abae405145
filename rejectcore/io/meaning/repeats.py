"""An id that repeats is the group: it names the same patient or customer in several rows."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rejectcore.core import Control, InputError, shown
from rejectcore.core.errors import Remark
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.arrays import from_numpy, plain, values_of
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.columns import read_groups
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.questions import AmbiguousFile, Question

_WHO = {
    *("patient", "subject", "participant", "person", "individual", "customer", "client", "user"),
    *("account", "member", "household", "donor", "borrower", "student", "speaker", "cluster"),
    *("pid", "mrn", "ptid", "usubjid", "subjid", "subj", "pat", "cust"),
}
_CODE = re.compile(r"[^\W\d]{1,12}[-_ ]?\d+")  # such as P0012
_COLUMNS = 60  # that are looked at
_PROBED_ROWS, _MOST_READ_UNPROBED = 20_000, 500_000
_FEWEST_SAMPLED = 2_000
_MANY_GROUPS, _LARGEST_GROUP = 100, 100  # an id makes many small groups
_SMALL_GROUP = 20  # a column that is named as an id needs no more than that
_MOST_CATEGORIES = 60
_FEWEST_VALUES = 10  # fewer are kinds of case, and not single people
_LEAST_REPEATED = 0.02  # of the rows; fewer are stray duplicates


class _Repeats(NamedTuple):
    column: int
    groups: int
    size: float  # rows a group, on average


def repeating_id(inspection: Inspection) -> list[str]:
    table, found, choices = inspection.table, inspection.found, inspection.choices
    fitted = inspection.fitted
    if choices.group is not None or found.counts is not None or "count" in found.roles:
        return []
    own = fitted.columns.get("group") if fitted else None
    in_use = {*found.scores, *found.columns.values()}
    columns = (at for at in range(min(len(table.titles), _COLUMNS)) if at not in in_use)
    named = (column for column in columns if _may_name_someone(table, column))
    repeats = sorted(
        filter(None, (_repeats(table, at) for at in named)), key=lambda each: each.groups
    )
    options = tuple(Profile(table, each.column).option for each in repeats)
    if own and inspection.purpose == "refit":
        text = (
            f"The policy takes rows with the same {shown(own)} as related, and the file lacks that "
            "column. Which one holds the groups?"
        )
        unrelated = "the rows are unrelated"
        raise AmbiguousFile(Question("group", text, options or (own,), unrelated))
    if ids := [each for each in repeats if _is_id(table, each)]:
        found.roles["group"] = ids[0].column
        return [
            Remark.of(
                f"{table.describe(ids[0].column)} repeats, so its {ids[0].groups:,} values are "
                "taken as groups of related rows. If the rows are unrelated, give ",
                Control("group", NONE),
                ".",
            )
        ]
    doubtful = [each for each in repeats if not _is_category(table, each)]
    if doubtful and inspection.purpose != "check":  # which runs unattended
        column, groups, size = doubtful[0]
        text = (
            f"{table.describe(column)} has {groups:,} values, each in about {size:,.0f} rows. Are "
            "rows with the same value related, as one patient's are?"
        )
        option = Profile(table, column).option
        raise AmbiguousFile(Question("group", text, (option,), "it is only a category"))
    return []


def _repeats(table: Table, column: int) -> _Repeats | None:
    if table.rows > _MOST_READ_UNPROBED:
        head = table.head(column, _PROBED_ROWS)
        later = table.take(
            column, np.linspace(_PROBED_ROWS, table.rows - 1, _PROBED_ROWS // 4).astype(int)
        )
        if len({*head, *later}) == len(head) + len(later):
            return None
    with suppress(InputError, NotImplementedError):  # a nested column names nobody
        if table.rows > _MOST_READ_UNPROBED and _are_distinct(table, column):
            return None
        sizes = np.bincount(read_groups(table, column, np.zeros(table.rows, np.bool_)).values)
        groups = int(np.count_nonzero(sizes))
        if groups >= _FEWEST_VALUES and table.rows - groups > _LEAST_REPEATED * table.rows:
            return _Repeats(column, groups, table.rows / groups)
    return None


def _are_distinct(table: Table, column: int) -> bool:
    """Whether next to none repeats among the ids with one ending, or one divisor.

    Such a sample holds whole groups, however far apart their rows lie.
    """
    ending, sample = table.head(column, 100)[-1].strip()[-2:], []
    for cells in table.batches(column):
        if pa.types.is_integer(cells.type):
            numbers = values_of(cells)
            sample.append(cells.take(from_numpy(np.flatnonzero(numbers // 101 * 101 == numbers))))
        else:
            texts = pc.utf8_trim_whitespace(pc.cast(plain(cells), pa.large_string()))
            sample.append(texts.filter(pc.ends_with(texts, ending)))
    ids = pa.chunked_array(sample)
    repeated = len(ids) - len(ids.unique())
    return len(ids) >= _FEWEST_SAMPLED and repeated < _LEAST_REPEATED / 4 * len(ids)


def _is_id(table: Table, repeats: _Repeats) -> bool:
    title = table.titles[repeats.column]
    is_named = names.is_identifier(title) or bool(_WHO.intersection(names.words(title)))
    if is_named and repeats.size <= _SMALL_GROUP:
        return repeats.groups > _MOST_CATEGORIES or _names_a_person(title) or repeats.size <= 5
    return repeats.groups >= _MANY_GROUPS and repeats.size <= _LARGEST_GROUP


def _is_category(table: Table, repeats: _Repeats) -> bool:
    return repeats.groups <= _MOST_CATEGORIES and not _names_a_person(table.titles[repeats.column])


def _names_a_person(title: str) -> bool:
    """`subject_id` does. `subject` alone may be a school's, and `region_id` is a category."""
    parts = set(names.words(title))
    return bool(parts & _WHO) and (names.is_identifier(title) or not parts & {"subject", "cluster"})


def _may_name_someone(table: Table, column: int) -> bool:
    title = table.titles[column]
    if names.is_identifier(title) or set(names.words(title)) <= _WHO | {"name", "code"}:
        return bool(title)
    return not names.is_bookkeeping(title) and all(map(_CODE.fullmatch, table.head(column, 20)))
