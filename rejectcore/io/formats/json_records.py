"""JSON and JSON Lines, in and out. Numbers keep their digits, and nested fields become columns."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.json as arrow_json

from rejectcore.core import InputError, listed, shown
from rejectcore.core.paths import Path
from rejectcore.io.formats import limits, nested
from rejectcore.io.formats.arrays import Cells, from_texts, values_of
from rejectcore.io.formats.encoding import detect_encoding
from rejectcore.io.formats.lines import BYTE_ORDER_MARK, END_OF_FILE
from rejectcore.io.formats.measures import marks_of
from rejectcore.io.formats.numbers import Mark, is_number
from rejectcore.io.formats.table import Columns, Table, counted_from_1, pick
from rejectcore.io.formats.writing import Decisions, exact_codec
from rejectcore.io.questions import AmbiguousFile, Question

_HEAD_RECORDS = 300
_PLAINLY_LONGER = 10  # times: the list of cases, beside those of settings or summaries
_ARROW_BYTES = 2**31 - 100
_COMMENT_SIGNS = ("#", "//", "/*", "```")
# Text that opens like JSON below a comment is refused as JSON, and never read as a CSV file.
_OPENING = re.compile(
    r'\ufeff?(?:\s|(?:#|//|/\*|```)[^\r\n]*)*+(\{\s*(["}]|$)|\[\s*([\[{\]]|//|$))'
)
_SPACE = re.compile(r"[ \t\r\n]*")


class _Number(str):
    """A JSON number as it was written."""

    __slots__ = ()


class _Whole(str):
    """A list of classes' numbers as one cell, whose columns are only known from all the rows."""

    __slots__ = ()


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def is_json(data: bytes, encoding: str = "utf-8") -> bool:
    return bool(_OPENING.match(data[:4000].decode(encoding, "ignore")))


def _after_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def read_json(
    name: str, data: bytes, sheet: str | None = None, nesting: str | None = None
) -> Table:
    """`data` is what `to_utf8` has returned. `sheet` names one of several lists of records.

    `nesting` is a field in which each case has a list, so an object with it is one case.
    """
    text = data.decode()
    head = [record for _, _, record in islice(_records(text), _HEAD_RECORDS)]
    is_wrapped = len(head) == 1 and not (isinstance(head[0], dict) and nesting in head[0])
    lists = _lists_of_records(head[0]) if is_wrapped else {}
    sheet = _list_of_cases(lists, sheet)
    if is_wrapped and (inner := lists.get(sheet or "") or _unwrapped(head[0])) is not None:
        head, has_lines = inner, False
        titles, columns = _tabulated(inner)
    else:
        records = (record for _, _, record in _records(text))
        titles, columns = _parsed_by_arrow(data, head) or _tabulated(records)
        has_lines = data.count(b"\n") >= len(columns) - 1  # enough to tell the records apart

    def locate(rows: Sequence[int]) -> list[int]:
        text = data.decode()
        starts = pick((start for start, _, _ in _records(text)), rows)
        return [text.count("\n", 0, start) + 1 for start in starts]

    paths: dict[str, Path] = {}
    rows = [_flat(record, paths=paths) for record in head[:_HEAD_RECORDS]]
    wholes = {title for row in rows for title, cell in row.items() if isinstance(cell, _Whole)}
    order = sorted(range(len(titles)), key=lambda at: titles[at] in wholes)
    titles, columns = [titles[at] for at in order], Columns([columns.arrays[at] for at in order])
    cells = [[row.get(title, "") for row in rows] for title in titles]
    marks: list[Mark] = [
        None if any(isinstance(cell, _Number) for cell in column) else mark
        for column, mark in zip(cells, marks_of(cells), strict=True)
    ]
    table = replace(
        columns.table(name, titles, marks, locate),
        sheet=sheet,
        sheets=tuple(lists) if sheet else (),
        paths={at: paths[title] for at, title in enumerate(titles) if title in paths},
        repeated=frozenset(at for at, title in enumerate(titles) if title in wholes),
    )
    return table if has_lines else replace(table, locate=counted_from_1, unit="record")


def copy_json(data: bytes, table: Table, output: IO[bytes], decider: Decisions) -> None:
    """Each record gains a field after its last value, and all other text stays."""
    codec = exact_codec(detect_encoding(data), data)
    text = data.decode(*codec)
    places = [
        (start + len(text[start : end - 1].rstrip()), bool(record), isinstance(record, dict))
        for start, end, record in _records(text.removesuffix(END_OF_FILE))
    ]
    if len(places) != table.rows:
        raise InputError(
            "The JSON is not a plain list of records, so a decision has no place in it",
            "save it with one record a case, as pandas does with orient='records'",
        )
    decider.columns_in(table)
    keys, written = [f"{json.dumps(title)}: " for title in decider.titles], 0
    columns = (
        map([json.dumps(word or None) for word in words].__getitem__, codes.tolist())
        for codes, words in decider.decide(table)
    )
    for (place, has_fields, has_keys), *values in zip(places, *columns, strict=True):
        added = ", ".join(map(str.__add__, keys, values) if has_keys else values)
        output.write((text[written:place] + (", " if has_fields else "") + added).encode(*codec))
        written = place
    output.write(text[written:].encode(*codec))


def _records(text: str) -> Iterator[tuple[int, int, Any]]:
    """The items of one list, or values one after another, each after its start and its end."""
    at = _after_space(text, 1 if text.startswith(BYTE_ORDER_MARK) else 0)
    in_list = text.startswith("[", at)
    try:
        at = _after_space(text, at + in_list)
        while not text.startswith("]", at) if in_list else at < len(text):
            record, end = _DECODER.raw_decode(text, at)
            yield at, end, record
            at = _after_space(text, end)
            if text.startswith(",", at):
                at = _after_space(text, at + 1)
        if in_list and _after_space(text, at + 1) < len(text):
            raise json.JSONDecodeError("", text, _after_space(text, at + 1))
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        at = min(error.pos, len(text.rstrip()))
        near = text[max(text.rfind("\n", 0, at) + 1, at - 30) : at + 20].split("\n")[0]
        line = text.count("\n", 0, at) + 1
        if text.startswith(_COMMENT_SIGNS, error.pos):
            raise InputError(
                f"Line {line:,} holds a comment or a code fence, which JSON does not allow",
                "remove it",
            ) from None
        raise InputError(
            f"The JSON is cut off or broken on line {line:,}, at {shown(near)}",
            "correct it, or write the file again",
        ) from None


def _lists_of_records(document: Any, prefix: str = "", depth: int = 0) -> dict[str, list[Any]]:
    """Each list of records in an object or in the objects inside it, by its name."""
    found: dict[str, list[Any]] = {}
    if isinstance(document, dict) and depth <= limits.JSON_DEPTH:
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return {}  # pandas' split layout
        for key, value in document.items():
            if isinstance(value, list) and _all_of(dict, value):
                found[f"{prefix}{key}"] = value
            else:
                found |= _lists_of_records(value, f"{prefix}{key}.", depth + 1)
    return found


def _list_of_cases(lists: dict[str, list[Any]], sheet: str | None) -> str | None:
    """The name of the list to read, where there is a choice."""
    if sheet is not None and sheet not in lists:
        fix = f"choose {listed(lists, 'or')}" if lists else "omit it"
        raise InputError(f"The JSON has no list of records called {shown(sheet)}", fix, "sheet")
    if sheet is not None or len(lists) < 2:
        return sheet

    def has_numbers(records: list[Any]) -> bool:
        cells = (cell for record in records[:_HEAD_RECORDS] for cell in _flat(record).values())
        return any(isinstance(cell, _Whole) or is_number(cell) for cell in cells)

    # Such a list is the model's answer to one case, as in pandas' layout by columns.
    options = [name for name in lists if not name.rpartition(".")[2].isdecimal()]
    options = [name for name in options if has_numbers(lists[name])] or options
    longest = max((len(lists[name]) for name in options), default=0)
    options = [name for name in options if _PLAINLY_LONGER * len(lists[name]) > longest]
    if len(options) > 1:
        text = "Which list of records in the JSON holds the cases?"
        raise AmbiguousFile(Question("sheet", text, tuple(options)))
    return next(iter(options), None)


def _unwrapped(document: Any, depth: int = 0) -> list[Any] | None:
    """The records inside one object: under a key, or column by column as pandas writes them."""
    if not isinstance(document, dict) or depth > limits.JSON_DEPTH:
        return None
    titles, rows = document.get("columns"), document.get("data")
    if isinstance(titles, list) and isinstance(rows, list) and _all_of(list, rows):
        for number, row in enumerate(rows, 1):
            if len(row) != len(titles):
                raise InputError(
                    f"Record {number:,} has {len(row):,} values for {len(titles):,} columns",
                    "complete or remove it",
                )
        return [dict(zip(map(str, titles), row, strict=True)) for row in rows]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [key for key, value in lists.items() if _all_of(dict, value)]
    if tables:
        return list(lists[tables[0]])
    if len(lists) > 1:
        (first, cells), *others = lists.items()
        for key, other in others:
            if len(other) != len(cells):
                raise InputError(
                    f"{shown(first)} has {len(cells):,} values and {shown(key)} has {len(other):,}",
                    "give one of each for every case",
                )
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    objects = [value for value in document.values() if isinstance(value, dict)]
    for inner in (each for each in objects if not all(map(str.isdecimal, each))):
        if any(isinstance(value, list | dict) for value in inner.values()) and (
            found := _unwrapped(inner, depth + 1)
        ):
            return found
    if len(objects) < 2 or len(objects) < len(document):
        return None
    if all(map(str.isdecimal, document)) and not all(map(str.isdecimal, objects[0])):
        return objects
    keys = dict.fromkeys(key for column in objects for key in column)
    limits.check_cells(len(keys), len(objects))
    return [{title: column.get(key) for title, column in document.items()} for key in keys]


def _all_of(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _flat(
    value: Any, prefix: str = "", keys: Path = (), paths: dict[str, Path] | None = None
) -> dict[str, str]:
    """A record's cells by their titles. The way to each nested one is added to `paths`."""
    if len(keys) >= limits.JSON_DEPTH:
        raise _too_deep()
    if not isinstance(value, dict | list):
        raise InputError(
            f"The JSON holds {shown(value)} where a record should be",
            'give records such as {"label": 1, "score": 0.9}',
        )
    cells: dict[str, str] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        title = f"{prefix}{key}"
        if paths is not None and keys and isinstance(keys[0], str):
            paths.setdefault(title, (*keys, key))
        if isinstance(item, str):
            cells[title] = item
        elif item is None or isinstance(item, bool):
            cells[title] = "" if item is None else str(item).lower()
        else:
            is_long = isinstance(item, list) and len(item) > nested.LONGEST_LIST
            if not is_long:
                cells |= _flat(item, f"{title}.", (*keys, key), paths)
            if isinstance(item, list) and (
                nested.may_name_classes(item)
                or (is_long and nested.is_a_number_a_class(title, item))
            ):
                cells[title] = _Whole(json.dumps(item, ensure_ascii=False))
    return cells


def _tabulated(records: Iterable[Any]) -> tuple[list[str], Columns]:
    chunks: dict[str, list[Cells]] = {}
    count = given = 0
    remaining = iter(records)
    while rows := [_flat(record) for record in islice(remaining, 20_000)]:
        titles = dict.fromkeys(chain(chunks, *rows))
        earlier, count, given = count, count + len(rows), given + sum(map(len, rows))
        limits.check_columns(len(titles))
        if count * len(titles) > 2 * given:
            limits.check_cells(count, len(titles))
        for title in titles:
            if title not in chunks:
                chunks[title] = [pa.nulls(earlier, pa.large_string())]
            chunks[title].append(from_texts([row.get(title, "") for row in rows]))
    if not chunks:
        raise InputError("The JSON holds no records", "give one with a label and a score a case")
    return list(chunks), Columns([pa.chunked_array(column) for column in chunks.values()])


def _parsed_by_arrow(data: bytes, head: list[Any]) -> tuple[list[str], Columns] | None:
    """Many times quicker, for records that are flat and all like the first few."""
    kinds = {_Number: pa.float64(), str: pa.string(), bool: pa.bool_()}
    if len(head) < _HEAD_RECORDS or not _all_of(dict, head) or len(data) > _ARROW_BYTES:
        return None
    fields = {
        key: type(item) for record in head for key, item in record.items() if item is not None
    }
    if not 0 < len(fields) <= 100 or not kinds.keys() >= set(fields.values()):
        return None
    in_list = data[:1000].lstrip().startswith(b"[")
    block = len(data) + 10 if in_list else 1 << 22
    try:
        schema = pa.schema([(key, kinds[kind]) for key, kind in fields.items()])
        table = arrow_json.read_json(
            pa.BufferReader(b'{"all":%b}' % data if in_list else data),
            # A worker that outlives a faulty record would abort Python as it exits.
            arrow_json.ReadOptions(use_threads=False, block_size=block),
            arrow_json.ParseOptions(
                pa.schema([("all", pa.list_(pa.struct(schema)))]) if in_list else schema,
                newlines_in_values=in_list,
                unexpected_field_behavior="error",
            ),
        )
    except (pa.ArrowException, UnicodeError):
        return None
    arrays = table.columns
    if in_list:
        arrays = [pa.chunked_array([cells]) for cells in arrays[0].chunk(0).flatten().flatten()]
    for column in arrays:
        # Only the text can tell whether a float this large has lost digits.
        if column.type == pa.float64() and any(
            (np.abs(values_of(chunk.drop_null())) >= 2**53).any() for chunk in column.chunks
        ):
            return None
    return list(fields), Columns(arrays)


def _too_deep() -> InputError:
    return InputError(
        f"The JSON is nested more than {limits.JSON_DEPTH} levels deep, which is the limit",
        "give flat records with a label and a score",
    )
