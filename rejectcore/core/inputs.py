"""Checks that turn what users pass into clean arrays, or into one clear sentence."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rejectcore.core.errors import InputError
from rejectcore.core.types import Flags, Floats, Scores
from rejectcore.core.unsorted_class import chunks

EXACT_INTEGERS = 2**53
_MOST_LISTED = 6


def finite_number(value: object, name: str, setting: str | None = None) -> float:
    """`value` as a float; `name` starts the sentence of the error."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        try:
            if math.isfinite(value):
                return float(value)
        except OverflowError:
            pass
    raise InputError(f"{name} is {shown(value)}", "give a finite number", setting)


def share(value: object, name: str, *, closed: bool = False, setting: str | None = None) -> float:
    """A number strictly between 0 and 1, or including both if `closed`."""
    number = finite_number(value, name, setting)
    if 0 < number < 1 or (closed and number in (0, 1)):
        return number
    limits = "from 0 to 1" if closed else "above 0 and below 1"
    meant = number if 1 < number < 100 else 5
    example = f"such as {meant / 100:.12g} for {meant:.12g}%"
    raise InputError(f"{name} is {number:.12g}", f"give a share {limits}, {example}", setting)


def whole_number(value: object, name: str, *, least: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise InputError(f"{name} is {shown(value)}", f"give a whole number of at least {least}")


def one_of(value: object, name: str, choices: tuple[str, ...], setting: str | None = None) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {shown(value)}", f"use {listed(choices, 'or')}", setting)


def shown(value: object) -> str:
    """A value as it appears in a message: text in quotes, and never very long."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def listed(values: Iterable[object], conjunction: str = "and") -> str:
    """
    >>> listed(["fraud", "ok"])
    "'fraud' and 'ok'"
    """
    items = list(values)
    names = [shown(value) for value in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        names.append(f"{len(items) - _MOST_LISTED:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def row_name(index: int) -> str:
    return f"row {index + 1:,} (index {index})"


def column(values: ArrayLike, name: str) -> NDArray[Any]:
    """One value a row. The result may share memory with `values`, so never write to it."""
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        values = np.where(np.ma.getmaskarray(values), None, np.ma.getdata(values))  # type: ignore[call-overload]
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The {name} are ragged", "give one value a row") from None
    if isinstance(values, list | tuple) and _was_coerced(array):
        array = np.array(values, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"The {name} have shape {array.shape}",
            "give one value a row, such as predict_proba(X)[:, 1] for scores",
        )
    return array


def _was_coerced(array: NDArray[Any]) -> bool:
    """NumPy turns a NaN among words into 'nan', and rounds a huge integer among floats."""
    if array.dtype.kind == "U":
        return bool((array == "nan").any())
    return array.dtype.kind == "f" and bool((np.abs(array) >= EXACT_INTEGERS).any())


def same_length(rows: int, values: NDArray[Any], name: str, other: str = "labels") -> None:
    if len(values) != rows:
        raise InputError(
            f"There are {rows:,} {other} and {len(values):,} {name}", "give one of each a row"
        )


def numbers(values: ArrayLike, name: str) -> Scores:
    """Floats with NaN for what is missing. No two distinct integers are ever merged."""
    array = column(values, name)
    if array.dtype in (np.float32, np.float64):
        return array
    if array.dtype.kind in "OUS":
        return np.array([_cell(cell, row, name) for row, cell in enumerate(array)], np.float64)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {name} have the type {array.dtype}", "give real numbers")
    floats = array.astype(np.float64)
    if array.dtype.kind in "iu" and array.itemsize == 8:
        for row in np.flatnonzero(np.abs(floats) >= EXACT_INTEGERS):
            _cell(array[row], int(row), name)
    return floats


def _cell(cell: object, row: int, name: str) -> float:
    if is_missing(cell):
        return math.nan
    if isinstance(cell, Integral) and (int(cell).bit_length() > 1023 or float(cell) != int(cell)):
        raise InputError(
            f"The {name} hold {shown(cell)} in {row_name(row)}, a whole number too large to keep "
            "exactly",
            "subtract a constant from all of them, or use their ranks",
        )
    if not isinstance(cell, Real | Decimal | np.bool_):
        raise InputError(
            f"The {name} hold {shown(cell)} in {row_name(row)}", "convert them to numbers first"
        )
    return float(cell)


def is_missing(cell: object) -> bool:
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA refuses to be true or false
        return True


def require_scores(scores: Scores) -> None:
    missing = np.flatnonzero(np.isnan(scores))
    if missing.size:
        raise InputError(
            f"The score is missing in {row_name(int(missing[0]))}",
            f"drop or fill the rows without one ({missing.size:,} in all)",
        )


def weights(values: ArrayLike, rows: int, name: str = "weights", other: str = "labels") -> Floats:
    array = numbers(values, name).astype(np.float64, copy=False)
    same_length(rows, array, name, other)
    if rows and not (array.min() >= 0 and array.max() < math.inf):
        row = int(np.flatnonzero(~((array >= 0) & (array < math.inf)))[0])
        raise InputError(
            f"The {name} hold {array[row]:g} in {row_name(row)}", "use finite numbers from 0 up"
        )
    return array


def positive_flags(y_true: ArrayLike, pos_label: object = None) -> Flags:
    """Which rows are positive. Without `pos_label`, only 0/1, ±1 and booleans are understood."""
    labels = column(y_true, "labels")
    if labels.size == 0:
        raise InputError("There are no rows", "give some labels and scores of both classes")
    _require_labels(labels)
    if pos_label is None and labels.dtype.kind in "iu":
        is_positive, zeros = _ones_and_zeros(labels)
    else:
        is_positive, zeros = _equal(labels, 1 if pos_label is None else pos_label), None
    positives = np.count_nonzero(is_positive)
    negatives = labels.size - positives
    inferred = pos_label is None and (
        labels.dtype == np.bool_
        or zeros == negatives
        or any(np.count_nonzero(_equal(labels, other)) == negatives for other in (0, -1))
    )
    if positives and negatives and (inferred or pos_label is not None):
        return is_positive

    classes = list(dict.fromkeys(labels.tolist()))
    if len(classes) == 1:
        raise InputError(
            f"There is only one class, since every label is {shown(classes[0])}",
            "add rows of the other class",
        )
    if pos_label is None:
        raise InputError(
            f"The labels are {listed(classes)}", "name the positive one with pos_label"
        )
    raise InputError(f"No label is {shown(pos_label)}", f"choose among {listed(classes)}")


def _ones_and_zeros(labels: NDArray[Any]) -> tuple[Flags, int]:
    """Which labels are 1, and how many are 0, from one pass over memory."""
    is_one, zeros = np.empty(len(labels), np.bool_), len(labels)
    for chunk in chunks(len(labels)):
        np.equal(labels[chunk], 1, out=is_one[chunk])
        zeros -= int(np.count_nonzero(labels[chunk]))
    return is_one, zeros


def _equal(labels: NDArray[Any], label: object) -> Flags:
    if np.ndim(label) != 0:  # type: ignore[arg-type]
        raise InputError(f"pos_label is {shown(label)}", "give one label")
    if labels.dtype == np.bool_ and isinstance(label, int) and label == 1:
        return labels
    return np.asarray(labels == label, dtype=np.bool_)


def _require_labels(labels: NDArray[Any]) -> None:
    if labels.dtype.kind not in "fO":
        return
    try:
        missing = (labels != labels) | (np.equal(labels, None) if labels.dtype == object else False)  # type: ignore[call-overload]
    except TypeError:
        missing = np.array([is_missing(cell) for cell in labels])
    if missing.any():
        raise InputError(
            f"The label is missing in {row_name(int(missing.argmax()))}",
            "drop the rows without one",
        )
