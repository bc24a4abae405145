"""The chosen columns as arrays, each checked for its role. Errors name the line."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rejectcore.core import Flags, Floats, InputError, Integers, cases
from rejectcore.core.amount_costs import LARGEST_AMOUNT
from rejectcore.io.formats.arrays import flags_of, from_texts, plain, values_of
from rejectcore.io.formats.numbers import GAPS, NotANumber
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import ROLES, Choices
from rejectcore.io.meaning.codes import codes_of_amounts
from rejectcore.io.meaning.money import Amounts, is_money
from rejectcore.io.meaning.split import read_split
from rejectcore.io.meaning.times import read_times
from rejectcore.io.questions import Answer, asking
from rejectcore.wording import counted, places


class Read(NamedTuple):
    values: NDArray[Any]
    is_kept: Flags | bool = True  # false for a row that this column rules out
    notice: str = ""


def read_weights(table: Table, column: int, used: Flags) -> Read:
    try:
        weights = table.numbers(column).astype(np.float64, copy=False)
    except NotANumber as error:
        if not any(map(is_money, table.sample(column))):
            raise
        raise InputError(error.problem, "for money, choose it as the amount", "amount") from None
    is_valid = (weights >= 0) & (weights < np.inf)
    _require(table, column, weights, is_valid | ~used, "give each case a weight from 0 up")
    return Read(weights, is_valid & (weights > 0))


def read_counts(table: Table, column: int) -> Floats:
    """A gap is a count of 0, as a pivot table leaves it."""
    counts = table.numbers(column).astype(np.float64, copy=False)
    counts[np.isnan(counts)] = 0
    is_valid = (counts >= 0) & (counts < np.inf) & (counts == np.floor(counts))
    _require(table, column, counts, is_valid, "give counts as whole numbers from 0 up")
    return counts


def read_cases_a_row(table: Table, column: int, used: Flags) -> Read:
    counts = read_counts(table, column)
    return Read(counts, counts > 0)


def read_amounts(
    table: Table, column: int, used: Flags, codes: Sequence[str] = (), negatives: str | None = None
) -> Read:
    """Each case's amount. A case without one stays, since it takes up a review."""
    reader = Amounts([code.lower() for code in codes], codes_of_amounts(codes))
    amounts = reader.read(table, column)
    is_kept, remarks = np.ones(len(amounts), np.bool_), []
    if (refunds := np.flatnonzero((amounts < 0) & used)).size:
        where = places(table.unit, table.locate(refunds[:5].tolist()), refunds.size)
        rows = counted(refunds.size, "row")
        if negatives is None:
            raise asking(
                f"The amount in {table.describe(column)} is negative in {rows}: {where}. What "
                "are they?",
                Answer("negative_amounts", "leave-out", "they are refunds", "Leave them out"),
                Answer("negative_amounts", "size", "they count without the sign", "Drop the sign"),
            )
        if negatives == "leave-out":
            is_kept = ~(amounts < 0)
            remarks.append(f"Left out {rows} with a negative amount: {where}.")
    amounts = np.abs(amounts) if negatives == "size" else amounts
    _require(
        table,
        column,
        amounts,
        ~((amounts > LARGEST_AMOUNT) & used),
        "give a finite amount, in a larger unit if need be",
    )
    if (gaps := np.flatnonzero(np.isnan(amounts) & used)).size:
        where = places(table.unit, table.locate(gaps[:5].tolist()), gaps.size)
        remarks.append(
            f"The amount is missing in {counted(gaps.size, 'row')}: {where}. A table by amount "
            "sends such cases to review, and they are costed at the mean amount."
        )
    return Read(amounts, is_kept, " ".join(remarks))


def read_groups(table: Table, column: int, used: Flags) -> Read:
    """One code a group. Unlike labels, identifiers are compared letter for letter."""
    if table.rows > cases.MANY_ROWS and (numbers := _whole_numbers(table, column)) is not None:
        return Read(cases.numbered_from_0(numbers))
    codes, is_gap = _coded_texts(table, column)
    pa.default_memory_pool().release_unused()  # the texts are gone, and may have been many
    alone = np.count_nonzero(is_gap & used)
    notice = f"The {alone:,} rows without a {table.describe(column)} each count as a group."
    return Read(codes, notice=notice if alone else "")


def _coded_texts(table: Table, column: int) -> tuple[Integers, Flags]:
    """One code for each text, and one more for each gap; and which rows are gaps."""
    texts = (pc.cast(plain(cells), pa.large_string()) for cells in table.batches(column))
    parts = pc.dictionary_encode(
        pa.chunked_array([*map(pc.utf8_trim_whitespace, texts)]), null_encoding="encode"
    ).chunks
    distinct = parts[-1].dictionary  # which all the parts share
    # NA may well be North America, or somebody's initials.
    gaps = pc.is_in(pc.utf8_lower(distinct), value_set=from_texts(sorted(GAPS - {"na"})))
    codes = np.concatenate([values_of(part.indices) for part in parts], dtype=np.int64)
    is_gap = (flags_of(gaps) | flags_of(distinct.is_null()))[codes]
    codes[is_gap] = len(distinct) + np.arange(np.count_nonzero(is_gap))
    return codes, is_gap


def _whole_numbers(table: Table, column: int) -> Integers | None:
    """A column that is stored as integers, without a gap."""
    numbers, start = np.empty(table.rows, np.int64), 0
    for cells in table.batches(column):
        if not pa.types.is_integer(cells.type) or cells.null_count:
            return None
        numbers[start : start + len(cells)] = values_of(cells)
        start += len(cells)
    return numbers


def read_time(table: Table, column: int, used: Flags, order: str | None = None) -> Read:
    times = read_times(table, column, order)
    undated = int(np.count_nonzero(np.isnan(times) & used))
    notice = f"{counted(undated, 'row')} without a time can only fit the rule, and never test it."
    return Read(times, notice=notice if undated else "")


def read_further(
    table: Table,
    roles: Mapping[str, int],
    used: Flags,
    choices: Choices,
    unlabelled: Flags | None = None,
) -> tuple[dict[str, Any], Flags, list[str]]:
    """The columns of the further roles, the rows that are still used, and what was left out.

    The `unlabelled` rows raise no error. Those that a column rules out are cleared in place.
    """
    # By what a role's column holds. Those that rule rows out come first, as such rows need no more.
    readers: dict[str, Callable[[Table, int, Flags], tuple[Any, Flags | bool, str]]] = {
        "weights": read_weights,
        "counts": read_cases_a_row,
        "parts": partial(read_split, test_part=choices.test_part),
        "groups": read_groups,
        "amounts": partial(read_amounts, codes=choices.codes, negatives=choices.negative_amounts),
        # These keep their place until `fallback_checks` has set them against the labels.
        "answers": lambda *_: Read(np.zeros(table.rows, np.int8)),
        "times": partial(read_time, order=choices.dates),
    }
    read, remarks = {}, []
    for content, reader in readers.items():
        for role in (role for role in roles if ROLES[role].holds == content):
            read[role], is_kept, notice = reader(table, roles[role], used)
            used = used & is_kept
            if unlabelled is not None:
                unlabelled &= is_kept
            remarks += [notice] if notice else []
    return read, used, remarks


def _require(table: Table, column: int, values: Floats, is_valid: Flags, fix: str) -> None:
    if not is_valid.all():
        row = int(is_valid.argmin())
        found = "has no value" if np.isnan(values[row]) else f"holds {values[row]:.15g}"
        raise InputError(f"{table.place(column, row)} {found}", f"{fix}")
