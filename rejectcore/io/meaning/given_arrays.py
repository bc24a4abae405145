"""Arrays and series that stand in the place of column names, gathered into one table."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from rejectcore.core import InputError, inputs
from rejectcore.io.meaning.choices import CHOICES

COLUMNS = [name for name, each in CHOICES.items() if each.unit.word == "COLUMN"]
_PATTERN = "probability_*"


def arrays_among(options: Mapping[str, Any]) -> list[str]:
    """The options that hold a value for each case, and not a column's name or position."""

    def is_array(name: str, value: Any) -> bool:
        if name == "score" and isinstance(value, list | tuple):  # which may list several columns
            is_position = len(value) == 1 and isinstance(value[0], Integral)
            return not (is_position or all(isinstance(each, str) for each in value))
        return value is not None and not isinstance(value, str | Integral)

    return [name for name in COLUMNS if is_array(name, options.get(name))]


def with_arrays(
    data: Any, options: Mapping[str, Any], class_columns: Sequence[str] | None = None
) -> tuple[Any, dict[str, Any]]:
    """The table with a column for each array, and the options with those columns' names.

    `class_columns` is given for answer or defer, where the scores may be a matrix. It holds a
    policy's names for that matrix's columns, if there is a policy.
    """
    arrays, named = {name: options[name] for name in arrays_among(options)}, dict(options)
    own = (
        {f"the column {inputs.shown(title)}": data[title] for title in data}
        if isinstance(data, Mapping)
        else {}
    )
    _require_one_index({"the table": data} | own | arrays)
    if not arrays:
        return data, named
    columns = {} if data is None else {str(title): data[title] for title in _titles(data)}
    rows = {"rows in the table": len(next(iter(columns.values())))} if columns else {}
    matrix = arrays.get("score")
    if class_columns is not None and len(shape := _shape(matrix)) == 2 and shape[1] > 1:
        del arrays["score"]
        rows["rows of scores"] = shape[0]
    else:
        matrix = None
    for name, values in arrays.items():
        cells = inputs.column(values, CHOICES[name].noun)
        rows[f"values of {name}"] = len(cells)
        named[name] = _added(columns, cells, getattr(values, "name", None), name)
    if len(set(rows.values())) > 1:
        sizes = ", ".join(f"{count:,} {what}" for what, count in rows.items())
        raise InputError(f"There are {sizes}", "give one of each for every case")
    if matrix is not None:
        named["score"], classes = _classes(
            matrix, columns.get(named.get("label", "")), class_columns
        )
        if taken := classes.keys() & columns.keys():
            problem = f"There is a column {inputs.listed(sorted(taken))} already"
            raise InputError(problem, "name the table's columns in place of the matrix", "score")
        columns |= classes
    return columns, named


def _titles(table: Any) -> list[Any]:
    if not hasattr(table, "columns") and not isinstance(table, Mapping):
        problem = f"The data is a {type(table).__name__}"
        raise InputError(problem, "give a data frame or a dict of columns, or arrays alone")
    return list(getattr(table, "column_names", getattr(table, "columns", table)))


def _shape(values: Any) -> tuple[int, ...]:
    try:
        return tuple(np.shape(values))
    except ValueError:  # ragged, which reading it as a column reports
        return ()


def _require_one_index(parts: Mapping[str, Any]) -> None:
    """pandas would align them by index, so to match them by position would mix cases up."""
    indexes = {
        name: part.index
        for name, part in parts.items()
        if hasattr(getattr(part, "index", None), "equals")
    }
    for name, index in indexes.items():
        first = next(iter(indexes))
        if not index.equals(indexes[first]):
            raise InputError(
                f"The index of {name} differs from that of {first}, so their rows may be "
                "different cases",
                "align them with .loc, or pass .to_numpy() to match them by position",
            )


def _added(columns: dict[str, Any], cells: Any, own_name: object, keyword: str) -> str:
    """A series keeps its name, unless that is taken by other values."""
    for title, values in columns.items():
        if values is cells or (title == own_name and _are_equal(values, cells)):
            return title
    wishes = [own_name, keyword, *(f"{keyword}_{number}" for number in range(2, len(columns) + 3))]
    title = next(each for each in wishes if isinstance(each, str) and each and each not in columns)
    columns[title] = cells
    return title


def _are_equal(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    if first.shape != second.shape or first.dtype != second.dtype:
        return False
    if first.dtype.kind == "O":
        return [*map(str, first)] == [*map(str, second)]
    return bool(np.array_equal(first, second, equal_nan=first.dtype.kind in "fM"))


def _classes(
    matrix: Any, labels: Any, known: Sequence[str] | None
) -> tuple[str | None, dict[str, Any]]:
    """A column for each class, with the pattern for them all where the reader cannot find it."""
    titles = _titles(matrix) if hasattr(matrix, "columns") else []
    if titles and titles != [*range(len(titles))]:
        return None, {str(title): matrix[title] for title in titles}
    columns = list(np.asarray(matrix).T)
    if known:
        if len(known) != len(columns):
            problem = f"The matrix has {len(columns)} columns, and the policy {len(known)} classes"
            raise InputError(problem, "give a column for each class, in the policy's order")
        return None, dict(zip(known, columns, strict=True))
    names = (_PATTERN.replace("*", name) for name in _class_names(labels, len(columns)))
    return _PATTERN, dict(zip(names, columns, strict=True))


def _class_names(labels: Any, count: int) -> list[str]:
    """In ascending order, as scikit-learn's `classes_` has them."""
    fix = "give the scores as a data frame with the classes as its columns"
    if labels is None:
        raise InputError("A matrix of scores needs the true classes", "give them", "label")
    classes = {each for each in np.asarray(labels).tolist() if not inputs.is_missing(each)}
    if len({isinstance(each, str) for each in classes}) > 1:
        raise InputError("The classes mix words and numbers, so they have no order", fix)
    if len(classes) == count:
        is_whole = all(isinstance(each, float) and each.is_integer() for each in classes)
        return [str(int(each) if is_whole else each) for each in sorted(classes)]
    if 0 in classes and classes <= set(range(count)):
        return [*map(str, range(count))]
    raise InputError(f"The matrix has {count} columns, and the labels {len(classes)} classes", fix)
