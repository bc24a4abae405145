"""Between Arrow and NumPy. PyArrow's own conversions import pandas, which is slow to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rejectcore.core import Flags
from rejectcore.core.paths import SPARK_VECTOR

Cells = Any  # a pyarrow.Array, which has no type stubs
NESTED = "[…]"  # stands for a cell that holds a list or a record


def values_of(cells: Cells) -> NDArray[Any]:
    """A read-only view of an array of numbers. What stands at a null is arbitrary."""
    kind = "f" if pa.types.is_floating(cells.type) else "i"
    kind = "u" if pa.types.is_unsigned_integer(cells.type) else kind
    dtype = np.dtype(f"{kind}{cells.type.byte_width}")
    if len(cells) == 0:
        return np.empty(0, dtype)
    return np.frombuffer(cells.buffers()[1], dtype, len(cells), cells.offset * dtype.itemsize)


def flags_of(cells: Cells) -> Flags:
    """Booleans, with nulls as false."""
    flags: Flags = values_of(pc.cast(cells, pa.uint8())) != 0
    return flags & flags_of(cells.is_valid()) if cells.null_count else flags


def from_numpy(values: NDArray[Any]) -> Cells:
    if values.dtype == np.bool_:
        data = np.packbits(values, bitorder="little")
    else:
        data = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def from_texts(texts: Sequence[str]) -> Cells:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def from_cp1252(cells: Cells) -> Cells:
    """Texts without nulls whose bytes are in Windows-1252, as the UTF-8 that Arrow expects."""
    _, offsets, data = cells.buffers()
    if (content := data.to_pybytes()).isascii():
        return cells
    utf8 = np.frombuffer(content.decode("cp1252").encode(), np.uint8)
    # Each byte was one letter. In UTF-8, a letter's further bytes start with the bits 10.
    letter_starts = np.append(np.flatnonzero(utf8 >> 6 != 0b10), len(utf8))
    starts = letter_starts[np.frombuffer(offsets, np.int32, len(cells) + 1, cells.offset * 4)]
    buffers = [None, pa.py_buffer(starts.astype(np.int32)), pa.py_buffer(utf8)]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def first_bytes(cells: Cells, longest: float = np.inf) -> NDArray[np.uint8] | None:
    """How each cell starts, if all are texts of 1 to `longest` bytes.

    Arrow compares and hashes whole texts several times slower.
    """
    if not is_text(cells) or cells.null_count or not len(cells):
        return None
    lengths = values_of(pc.binary_length(cells))
    if lengths.min() < 1 or lengths.max() > longest:
        return None
    _, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, lengths.dtype, len(cells), cells.offset * lengths.itemsize)
    return np.frombuffer(data, np.uint8).take(starts)


def plain(cells: Cells) -> Cells:
    """Integers, floats and text as they are, and any other type as the nearest of these."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_float16(cells.type):
        return pc.cast(cells, pa.float32())
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or is_text(cells):
        return cells
    if pa.types.is_nested(cells.type):
        return from_texts([NESTED] * len(cells))
    try:
        return pc.cast(cells, pa.string())
    except pa.ArrowException:
        return from_texts(["" if cell is None else str(cell) for cell in cells.to_pylist()])


def is_vector(kind: Any) -> bool:
    """Whether this type is a list of floats, or Spark ML's vector, which holds one."""
    if pa.types.is_struct(kind) and [each.name for each in kind] == SPARK_VECTOR:
        return True
    lists = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(test(kind) for test in lists) and bool(pa.types.is_floating(kind.value_type))


def vectors_as_text(cells: Cells) -> Cells:
    """Vectors of one or two numbers as a CSV would have them; any other cells as they are."""
    if not is_vector(cells.type):
        return cells
    lists = cells
    if pa.types.is_struct(cells.type):
        _, _, indices, lists = cells.flatten()
        if indices.null_count < len(cells):  # a sparse one
            return cells
    if (pc.max(pc.list_value_length(lists)).as_py() or 0) > 2:
        return cells
    opening, comma, closing, nothing = from_texts(["[", ",", "]", ""]).cast(pa.string())
    digits = pc.binary_join(lists.cast(pa.list_(pa.float64())).cast(pa.list_(pa.string())), comma)
    return pc.binary_join_element_wise(opening, digits, closing, nothing)


def texts_of(cells: Cells) -> list[str]:
    texts = pc.cast(plain(vectors_as_text(cells)), pa.large_string())
    return [cell or "" for cell in texts.to_pylist()]
