"""Tables that do not have one row a case, and what to tell their owners."""

from collections.abc import Sequence

from rejectcore.core import InputError, listed
from rejectcore.io import names
from rejectcore.io.formats.numbers import is_number
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.classes import class_key

_MOST_ROWS, _FEWEST_COLUMNS = 6, 6  # of a table on its side
STACK_THEM = "stack them in one column, beside a column that names each case's class"


def require_a_row_a_case(table: Table) -> None:
    if _is_sideways(table):
        raise InputError(
            f"The table lies sideways, with a case in each of its {len(table.titles):,} columns",
            "transpose it, so that each row has a label and a score",
        )
    if len(table.titles) == 2 and _name_classes(table.titles):
        numbers = ({cell for cell in table.sample(at) if is_number(cell)} for at in (0, 1))
        if all(len(each) > 2 for each in numbers):
            raise InputError(
                f"The file has a column of scores for each class, {listed(table.names)}", STACK_THEM
            )


def _is_sideways(table: Table) -> bool:
    width = len(table.titles)
    if table.rows > _MOST_ROWS or width < max(_FEWEST_COLUMNS, 2 * table.rows):
        return False
    # The first column may name the rows.
    rows = list(zip(*(table.head(at, table.rows) for at in range(1, width)), strict=True))
    is_headed = any(table.titles[1:]) and not any(map(is_number, table.titles))
    is_headed &= not any(names.is_known(cell) for cell in table.head(0, table.rows))
    classes = [table.titles[1:], *([] if is_headed else rows)]
    has_labels = any(len(set(map(class_key, row)) - {""}) == 2 for row in classes)
    return has_labels and any(all(map(is_number, row)) and len(set(row)) > 2 for row in rows)


def _name_classes(titles: Sequence[str]) -> bool:
    folded = [names.folded(title) for title in titles]
    singular = [title.removesuffix("s") for title in folded]
    return bool(names.usual_positive(folded) or names.usual_positive(singular))
