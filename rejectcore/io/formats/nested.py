"""Cells that hold a list, a record or a vector, whether as such or written out as text."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rejectcore.core.notation import number_of
from rejectcore.core.paths import SPARK_VECTOR, Entry, InVector, Key, Path, follow, vector_numbers
from rejectcore.io import names
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import NESTED, Cells, from_texts
from rejectcore.io.formats.numbers import bare, is_number

LONGEST_LIST = 20  # a longer one is passed over, unless it has a number for each class
_ROUNDING = 0.03  # by which probabilities may miss 1
_MOST_FIELDS = 4  # of a record that holds a class and its score
_USUAL = 0.9  # the share of the rows that must name the same classes
_OPENING = re.compile(r"[\[({]|[A-Za-z][\w.]*\(\[")
_CALL = re.compile(r"[A-Za-z][\w.]*\((\[.*\])(?:,\s*\w+=.*)?\)", re.S)  # as in tensor([0.1, 0.9])
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_NUMBERS = re.compile(r"(\[+|[({])([^\[\](){}]*)(?:\]+|[)}])")


def parsed(cell: Any) -> Any:
    """The list or the record that a text spells. Any other cell stays as it is.

    >>> parsed("[0.1 0.9]"), parsed("tensor([[1., -2.]])"), parsed("{'a': 0.5}"), parsed("(3)")
    (['0.1', '0.9'], [[1.0, -2.0]], {'a': 0.5}, '(3)')
    """
    if not isinstance(cell, str) or not _OPENING.match(text := bare(cell)):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    text = _NUMPY_SCALAR.sub(r"\1", call[1] if (call := _CALL.fullmatch(text)) else text)
    if (found := _NUMBERS.fullmatch(text)) and (call is None or "," not in text):
        items: list[Any] = re.split(r"\s*[,;]\s*|\s+", found[2].strip())
        if len(items) > 1 and all(is_number(each) or each.lower() == "nan" for each in items):
            for _ in found[1][1:]:
                items = [items]
            return items
    errors = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
    with suppress(*errors), warnings.catch_warnings(action="ignore"):
        if isinstance(value := json.loads(json.dumps(ast.literal_eval(text))), list | dict):
            return value
    return cell


def values_in(cells: Cells) -> list[Any]:
    """An Arrow array as Python's lists, dicts and plain values."""
    return [parsed(cell) for cell in cells.to_pylist()]


def paths_in(title: str, values: Sequence[Any]) -> list[Path]:
    """The keys that lead to each plain value inside these cells of one column."""
    found: dict[Path, None] = {}
    for value in values:
        found |= dict.fromkeys(keys for keys in _leaves(title, value, ()) if keys)
        if len(found) > 2 * limits.CLASSES:  # the keys are data, and not the names of fields
            return []
    lists = dict.fromkeys(keys[:-2] for keys in found if keys[-2:-1] == (0,))
    named = [
        (*keys, *entry)
        for keys in lists or [()]
        for entry in _entries([follow(value, keys) for value in values])
    ]
    return [*found, *named]


def _leaves(title: str, value: Any, keys: Path) -> Iterator[Path]:
    if len(keys) > limits.JSON_DEPTH:
        return
    if isinstance(value, list) and value and all(isinstance(each, tuple) for each in value):
        value = dict(value)  # Arrow's map
    if isinstance(value, dict) and list(value) == SPARK_VECTOR:
        is_short = (value["size"] or 0) <= limits.CLASSES
        if is_short and _is_read(title, keys, numbers := vector_numbers(value) or []):
            yield from ((*keys, InVector(place)) for place in range(len(numbers)))
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(title, item, (*keys, str(name)))
    elif isinstance(value, list):
        for place, item in enumerate(value if _is_read(title, keys, value) else ()):
            yield from _leaves(title, item, (*keys, place))
    elif value is not None:
        yield keys


def _is_read(title: str, keys: Path, items: list[Any]) -> bool:
    return len(items) <= LONGEST_LIST or is_a_number_a_class(
        " ".join(map(str, (title, *keys))), items
    )


def is_a_number_a_class(title: str, items: list[Any]) -> bool:
    """Whether a long list holds a model's number for each class, and not an embedding."""
    if len(items) > limits.CLASSES or not all(isinstance(e, str | int | float) for e in items):
        return False
    numbers = np.array([number_of(str(each)) for each in items], np.float64)
    if np.isnan(numbers).all():
        return False
    shares = np.exp(np.minimum(numbers, 1)) if np.nanmax(numbers) <= 0 else numbers
    adds_up = np.nanmin(shares) >= 0 and abs(np.nansum(shares) - 1) <= _ROUNDING
    return bool(adds_up or names.is_score(title))


def may_name_classes(items: list[Any]) -> bool:
    """Whether a list could be one of classes with their scores, as pairs or small records."""
    if not 2 <= len(items) <= limits.CLASSES or not isinstance(items[0], dict | list):
        return False
    fields = [*(items[0].values() if isinstance(items[0], dict) else items[0])]
    is_flat = not any(isinstance(each, dict | list) for each in fields)
    has_number = any(is_number(str(each)) for each in fields)
    return is_flat and has_number and 2 <= len(fields) <= _MOST_FIELDS


def _entries(lists: list[Any]) -> list[Path]:
    """The way to each class's score, if these lists name the same classes in any order."""
    lists = [each for each in lists if isinstance(each, list) and each]
    if not lists or not may_name_classes(first := lists[0]):
        return []
    keys: list[str | int] = [*(first[0] if isinstance(first[0], dict) else range(len(first[0])))]

    def texts(key: Key, items: list[Any]) -> list[str]:
        return [str(follow(item, (key,))) for item in items]

    def numbers(key: Key) -> list[float | None]:
        return [number_of(text) for items in lists for text in texts(key, items)]

    def is_name(key: Key) -> bool:
        classes = set(texts(key, first))
        same = sum(set(texts(key, items)) == classes for items in lists)
        return len(classes) == len(first) and same >= _USUAL * len(lists)

    scores = [key for key in keys if any(each and each % 1 for each in numbers(key))]
    scores.sort(key=lambda key: not names.is_score(str(key)))
    naming = [key for key in keys if key not in scores and is_name(key)]
    # A word before a number, which may only be the rank.
    naming.sort(key=lambda key: (None not in numbers(key), str(key).lower() == "rank"))
    if not scores or not naming or str(naming[0]).lower() == "rank":
        return []
    classes = sorted(texts(naming[0], first), key=lambda name: (number_of(name) or 0, name))
    return [(Entry(naming[0], name, len(classes)), scores[0]) for name in classes]


def text_at(value: Any, keys: Path) -> str:
    """What the keys lead to, as the cell of a text file."""
    found = follow(value, keys)
    if isinstance(found, list | dict):
        return NESTED
    return "" if found is None else str(found).lower() if isinstance(found, bool) else str(found)


def by_arrow(cells: Cells, keys: Path) -> Cells | None:
    """What the keys lead to in each cell, where Arrow can tell that without Python's help."""
    for key in keys:
        fields = [each.name for each in cells.type] if pa.types.is_struct(cells.type) else []
        if fields == SPARK_VECTOR and not isinstance(key, str):
            _, _, indices, cells = cells.flatten()
            if indices.null_count < len(cells):  # a sparse one
                return None
        elif isinstance(key, str) and key in fields:
            cells = cells.flatten()[fields.index(key)]
            continue
        place = key.place if isinstance(key, InVector) else key
        lists = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
        if not isinstance(place, int) or not any(test(cells.type) for test in lists):
            return None
        if (pc.min(pc.list_value_length(cells)).as_py() or 0) <= place:
            return None
        cells = pc.list_element(cells, place)
    return cells


def by_python(values: list[Any], keys: Path) -> Cells:
    return from_texts([text_at(value, keys) for value in values])
