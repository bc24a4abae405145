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

from rejectcore.core import InputError, shown
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells, from_texts, values_of
from rejectcore.io.formats.encoding import detect_encoding
from rejectcore.io.formats.lines import BYTE_ORDER_MARK, END_OF_FILE
from rejectcore.io.formats.measures import marks_of
from rejectcore.io.formats.numbers import Mark
from rejectcore.io.formats.table import Columns, Table, counted_from_1, pick
from rejectcore.io.formats.writing import Decisions, exact_codec

_HEAD_RECORDS = 300
_LONGEST_LIST = 20  # a longer one is no set of class probabilities, and is passed over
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


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number)


def is_json(data: bytes, encoding: str = "utf-8") -> bool:
    return bool(_OPENING.match(data[:4000].decode(encoding, "ignore")))


def _after_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def read_json(name: str, data: bytes) -> Table:
    """`data` is what `to_utf8` has returned."""
    text = data.decode()
    head = [record for _, _, record in islice(_records(text), _HEAD_RECORDS)]
    if len(head) == 1 and (inner := _unwrapped(head[0])) is not None:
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

    rows = [_flat(record) for record in head[:_HEAD_RECORDS]]
    cells = [[row.get(title, "") for row in rows] for title in titles]
    marks: list[Mark] = [
        None if any(isinstance(cell, _Number) for cell in column) else mark
        for column, mark in zip(cells, marks_of(cells), strict=True)
    ]
    table = columns.table(name, titles, marks, locate)
    return table if has_lines else replace(table, locate=counted_from_1, unit="record")


def copy_json(data: bytes, table: Table, output: IO[bytes], decider: Decisions) -> None:
    """Each record gains a field after its last value, and all other text stays."""
    codec = exact_codec(detect_encoding(data), data)
    text = data.decode(*codec)
    key, places = f"{json.dumps(decider.title)}: ", []
    for start, end, record in _records(text.removesuffix(END_OF_FILE)):
        lead = ", " if record else ""
        if isinstance(record, dict):
            lead += key
        places.append((start + len(text[start : end - 1].rstrip()), lead))
    if len(places) != table.rows:
        raise InputError(
            "The JSON is not a plain list of records, so a decision has no place in it",
            "save it with one record a case, as pandas does with orient='records'",
        )
    words = [json.dumps(name) for name in decider.names]
    decider.columns_in(table)
    zones, written = decider.decide(table).tolist(), 0
    for (place, lead), zone in zip(places, zones, strict=True):
        output.write((text[written:place] + lead + words[zone]).encode(*codec))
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
    if len(tables) > 1:
        raise InputError(
            f"The JSON holds several lists of records, such as {shown(tables[0])} and "
            f"{shown(tables[1])}",
            "save one of them alone",
        )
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
    for inner in objects:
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


def _flat(value: Any, prefix: str = "", depth: int = 1) -> dict[str, str]:
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    if not isinstance(value, dict | list):
        raise InputError(
            f"The JSON holds {shown(value)} where a record should be",
            'give records such as {"label": 1, "score": 0.9}',
        )
    cells: dict[str, str] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        title = f"{prefix}{key}"
        if isinstance(item, str):
            cells[title] = item
        elif item is None or isinstance(item, bool):
            cells[title] = "" if item is None else str(item).lower()
        elif isinstance(item, dict) or len(item) <= _LONGEST_LIST:
            cells |= _flat(item, f"{title}.", depth + 1)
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
            arrow_json.ReadOptions(use_threads=len(data) > block, block_size=block),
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
