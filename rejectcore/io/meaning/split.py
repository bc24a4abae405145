"""The user's own split: which rows fit the rule, and which test it."""

from typing import NamedTuple

import numpy as np

from rejectcore.core import Flags, InputError, listed, shown
from rejectcore.io import names
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.classes import MISSING, Classes, read_classes
from rejectcore.io.questions import Answer, asking

_MOST_PARTS = 4


class Split(NamedTuple):
    is_test: Flags
    is_kept: Flags  # false for a row of neither part
    notice: str


def read_split(table: Table, column: int, used: Flags, test_part: str | None = None) -> Split:
    """Rows that only trained the model belong to neither part, and nor does a second test part."""
    parts = read_classes(table, column, content="parts, such as 'train' and 'test'")
    if (is_gap := (parts.codes == MISSING) & used).any():
        problem = f"{table.place(column, int(is_gap.argmax()))} has no value"
        raise InputError(problem, "give each case its part")
    if not 2 <= len(parts.keys) <= _MOST_PARTS:
        raise InputError(
            f"The parts in {table.describe(column)} are {listed(parts.names) or 'missing'}",
            "call the rows that fit the rule 'train' and those that judge it 'test'",
        )
    test = _test_part(table, column, parts) if test_part is None else parts.match(test_part)
    if test is None:
        problem = f"No part in {table.describe(column)} is {shown(test_part)}"
        raise InputError(problem, f"give {listed(parts.names, 'or')}", "test_part")
    others = [code for code in range(len(parts.keys)) if code != test]
    unused = _among(parts, names.TEST_PARTS | names.TRAINING_PARTS)
    training = [code for code in _among(parts, names.TRAINING_PARTS) if code != test]
    fitting = [code for code in others if code not in unused] or training or others
    left_out = [code for code in others if code not in fitting]
    is_left_out = np.isin(parts.codes, left_out)
    part = "training part" if left_out == training else "part"
    if left_out != training:
        part += f" {listed([parts.names[code] for code in left_out])}"
    count = np.count_nonzero(is_left_out & used)
    notice = f"Left out the {part}, {count:,} of the rows." if count else ""
    return Split(parts.codes == test, ~is_left_out, notice)


def _test_part(table: Table, column: int, parts: Classes) -> int:
    """`validation` fits a rule in machine learning, and tests it in medicine."""
    flagged = names.usual_positive(parts.keys)
    if flagged and names.TEST_PARTS.intersection(names.words(table.titles[column])):
        return parts.keys.index(flagged)
    test, validation = _among(parts, names.TEST_PARTS), _among(parts, names.VALIDATION_PARTS)
    fitting, training = _among(parts, names.FITTING_PARTS), _among(parts, names.TRAINING_PARTS)
    is_named = len({*test, *validation, *fitting, *training}) == len(parts.keys)
    is_external = any("external" in parts.keys[code] for code in test)
    is_in_doubt = validation and (fitting or (is_external and training))
    if len(test) == 1 and not is_in_doubt and (is_named or len(parts.keys) == 2):
        return test[0]
    if is_named and not test and len(validation) == 1:
        return validation[0]
    likely = [*test, *validation] if is_named and (test or validation) else range(len(parts.keys))
    raise asking(
        f"The parts in {table.describe(column)} are {listed(parts.names)}. Which one is to test "
        "the rule?",
        *(Answer("test_part", parts.names[code]) for code in likely),
    )


def _among(parts: Classes, words: frozenset[str]) -> list[int]:
    return [code for code, key in enumerate(parts.keys) if "".join(names.words(key)) in words]
