"""Where a value lies inside a cell that holds a list, a record or a vector."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

SPARK_VECTOR = ["type", "size", "indices", "values"]  # the fields that it is stored in


class Entry(NamedTuple):
    """The record in a list whose field `key` holds `name`, wherever in the list it stands."""

    key: str | int
    name: str
    among: int  # the length of the list


class InVector(NamedTuple):
    """A number in a Spark ML vector."""

    place: int  # from 0


# A field's name, a place in a list from 0, or one of the above.
Key = str | int | Entry | InVector
# The column's name comes first, and then the keys that lead into its cells.
Path = tuple[Key, ...]


def title_of(path: Path) -> str:
    """The name under which a nested value is a column.

    >>> title_of(("model", "probs", 1)), title_of(("output", Entry("label", "spam", 2), "score"))
    ('model.probs.1', 'output.spam')
    """
    words = []
    for before, key in zip((None, *path), path, strict=False):
        if isinstance(key, Entry):
            words.append(key.name)
        elif not isinstance(before, Entry):
            words.append(str(key.place if isinstance(key, InVector) else key))
    return ".".join(words)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def vector_numbers(value: Any) -> Any:
    """A Spark ML vector, dense or sparse, as a list. Any other value stays as it is."""
    if hasattr(value, "toArray"):
        return value.toArray().tolist()
    if not isinstance(value, Mapping) or list(value) != SPARK_VECTOR:
        return value
    if value["indices"] is None:
        return value["values"]
    given = dict(zip(value["indices"], value["values"], strict=False))
    return [given.get(place, 0.0) for place in range(value["size"] or 0)]


def follow(value: Any, keys: Path) -> Any:
    """What these keys lead to inside a value, or None if it has no such part.

    >>> ranked = [{"label": "spam", "score": 0.9}, {"label": "ham", "score": 0.1}]
    >>> follow(ranked, (Entry("label", "ham", 2), "score")), follow(ranked, (2, "score"))
    (0.1, None)
    """
    for key in keys:
        if isinstance(key, Entry):
            entries = value[: key.among] if is_list(value) else ()
            value = next((e for e in entries if str(follow(e, (key.key,))) == key.name), None)
        elif isinstance(key, str):
            fields = value.items() if isinstance(value, Mapping) else _as_pairs(value)
            value = next((item for name, item in fields if str(name) == key), None)
        else:
            place, items = key.place if isinstance(key, InVector) else key, vector_numbers(value)
            value = items[place] if is_list(items) and place < len(items) else None
    return value


def _as_pairs(value: Any) -> list[Any]:
    """Arrow gives a map as a list of its keys and values."""
    return [each for each in value if is_list(each) and len(each) == 2] if is_list(value) else []
