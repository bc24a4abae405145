"""How each database reaches a value inside a nested cell."""

from collections.abc import Callable
from typing import Protocol

from rejectcore.core import InputError, shown
from rejectcore.core.paths import Entry, InVector, Path

Keys = tuple[str | int, ...]


class Spelling(Protocol):
    @property
    def string(self) -> Callable[[str], str]: ...

    @property
    def text(self) -> str: ...

    def column(self, name: str) -> str: ...


# A cell, the fields and places that lead into it, and the dialect, to the value's expression.
Getter = Callable[[str, Keys, Spelling], str]


def reached(path: Path, get: Getter, spelling: Spelling) -> str:
    """The expression for the value at the end of a path."""
    cell = spelling.column(str(path[0]))

    def inside(done: Keys, keys: Path) -> str:
        if not keys:
            return get(cell, done, spelling)
        key, rest = keys[0], keys[1:]
        if isinstance(key, Entry):
            cases = (
                f"WHEN CAST({get(cell, (*done, at, key.key), spelling)} AS {spelling.text}) = "
                f"{spelling.string(key.name)} THEN {inside((*done, at), rest)}"
                for at in range(key.among)
            )
            return f"(CASE {' '.join(cases)} END)"
        if isinstance(key, InVector):
            return _in_vector(cell, done, key.place, get, spelling)
        return inside((*done, key), rest)

    return inside((), path[1:])


def _in_vector(cell: str, keys: Keys, place: int, get: Getter, spelling: Spelling) -> str:
    """A sparse vector has its numbers elsewhere, so it becomes a text that no cast accepts."""
    if get is in_spark:  # whose SQL has no other way into a vector than its text
        text = f"CAST({get(cell, keys, spelling)} AS STRING)"
        return f"get(from_json({text}, 'array<double>', map('mode', 'FAILFAST')), {place})"
    kind, number = (
        f"CAST({get(cell, (*keys, *more), spelling)} AS {spelling.text})"
        for more in (("type",), ("values", place))
    )
    if get is in_sqlite:  # where text has 15 digits
        number = get(cell, (*keys, "values", place), spelling)
    return f"(CASE WHEN {kind} = '0' THEN 'a sparse vector' ELSE {number} END)"


def _json_path(keys: Keys, spelling: Spelling) -> str:
    for key in keys:
        if isinstance(key, str) and (key in ("", "*") or {'"', "\\"} & set(key)):
            raise InputError(
                f"The field {shown(key)} cannot be named in a JSON path",
                "copy the score into a column of its own, and name that",
                "score",
            )
    steps = (f"[{key}]" if isinstance(key, int) else f'."{key}"' for key in keys)
    return spelling.string("$" + "".join(steps))


def in_sqlite(cell: str, keys: Keys, spelling: Spelling) -> str:
    return f"json_extract({cell}, {_json_path(keys, spelling)})"


def in_duckdb(cell: str, keys: Keys, spelling: Spelling) -> str:
    # As JSON, since on a text its own [2] would take a letter.
    return f"json_extract_string(CAST({cell} AS JSON), {_json_path(keys, spelling)})"


def in_postgresql(cell: str, keys: Keys, spelling: Spelling) -> str:
    # An array, a row, JSON and JSON in a text all become jsonb this way.
    words = ", ".join(spelling.string(str(key)) for key in keys)
    return f"jsonb_extract_path_text(CAST(to_jsonb({cell}) #>> '{{}}' AS jsonb), {words})"


def in_mysql(cell: str, keys: Keys, spelling: Spelling) -> str:
    return f"JSON_UNQUOTE(JSON_EXTRACT({cell}, {_json_path(keys, spelling)}))"


def in_spark(cell: str, keys: Keys, spelling: Spelling) -> str:
    for key in keys:
        cell = f"get({cell}, {key})" if isinstance(key, int) else f"{cell}[{spelling.string(key)}]"
    return cell


def in_bigquery(cell: str, keys: Keys, spelling: Spelling) -> str:
    steps = (
        f"[SAFE_OFFSET({k})]" if isinstance(k, int) else f".{spelling.column(k)}" for k in keys
    )
    return cell + "".join(steps)


def in_snowflake(cell: str, keys: Keys, spelling: Spelling) -> str:
    for key in keys:
        cell = f"GET({cell}, {key if isinstance(key, int) else spelling.string(key)})"
    return cell


def in_oracle(cell: str, keys: Keys, spelling: Spelling) -> str:
    return f"JSON_VALUE({cell}, {_json_path(keys, spelling)} ERROR ON ERROR NULL ON EMPTY)"
