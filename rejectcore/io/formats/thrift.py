"""Thrift's compact protocol, as far as a Parquet footer uses it. Unknown fields pass through."""

import io
from typing import Any, NamedTuple

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT = range(1, 13)


class Field(NamedTuple):
    kind: int
    value: Any  # a struct is a dictionary of fields by number, and a list is a `Field` of a list


Struct = dict[int, Field]


def decoded(data: bytes) -> Struct:
    struct: Struct = _read(io.BytesIO(data), STRUCT)
    return struct


def encoded(struct: Struct) -> bytes:
    data = bytearray()
    _write(data, STRUCT, struct)
    return bytes(data)


def items(struct: Struct, number: int) -> list[Any]:
    """A list, to be changed in place; an empty one if the field is absent."""
    return struct[number].value.value if number in struct else []


def _read(stream: io.BytesIO, kind: int) -> Any:
    if kind in (I16, I32, I64):
        number = _unsigned(stream)
        return (number >> 1) ^ -(number & 1)
    if kind == STRUCT:
        struct, number = {}, 0
        while head := stream.read(1)[0]:
            number = number + (head >> 4) if head >> 4 else _read(stream, I16)
            inner = head & 15
            struct[number] = Field(inner, None if inner <= FALSE else _read(stream, inner))
        return struct
    if kind in (LIST, SET):
        size, inner = divmod(stream.read(1)[0], 16)
        size = _unsigned(stream) if size == 15 else size
        return Field(inner, [_read(stream, inner) for _ in range(size)])
    if kind >= MAP:
        raise ValueError("A Parquet footer has no field of this type.")
    return stream.read(_unsigned(stream) if kind == BINARY else 8 if kind == DOUBLE else 1)


def _unsigned(stream: io.BytesIO) -> int:
    number = shift = 0
    while (byte := stream.read(1)[0]) > 127:
        number, shift = number | (byte & 127) << shift, shift + 7
    return number | byte << shift


def _write(data: bytearray, kind: int, value: Any) -> None:
    if kind in (I16, I32, I64):
        _write_unsigned(data, (value << 1) ^ (value >> 63))
    elif kind == STRUCT:
        last = 0
        for number, (inner, content) in sorted(value.items()):
            if 0 < number - last < 16:
                data.append((number - last) << 4 | inner)
            else:
                data.append(inner)
                _write(data, I16, number)
            if inner > FALSE:
                _write(data, inner, content)
            last = number
        data.append(0)
    elif kind in (LIST, SET):
        inner, entries = value
        data.append(min(len(entries), 15) << 4 | inner)
        if len(entries) >= 15:
            _write_unsigned(data, len(entries))
        for entry in entries:
            _write(data, inner, entry)
    else:
        if kind == BINARY:
            _write_unsigned(data, len(value))
        data += value


def _write_unsigned(data: bytearray, number: int) -> None:
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    data.append(number)
