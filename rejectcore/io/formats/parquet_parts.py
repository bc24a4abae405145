"""The files of a Parquet data set: one, or a folder of them as Spark and DuckDB write it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rejectcore.core import InputError, shown
from rejectcore.io.formats.arrays import Cells, from_numpy, from_texts
from rejectcore.io.formats.dialect import no_rows

CUT_OFF = "The Parquet file is cut off or damaged"
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True, eq=False)
class Part:
    data: bytes | Path = field(repr=False)
    # The columns that only its folders' names hold, as in year=2026, each as a single cell.
    partition: dict[str, Cells] = field(default_factory=dict)

    @cached_property
    def metadata(self) -> Any:
        with damage_reported(), self._opened() as file:
            return file.metadata

    @cached_property
    def schema(self) -> Any:
        with damage_reported(), self._opened(metadata=self.metadata) as file:
            return file.schema_arrow

    @property
    def groups(self) -> list[int]:
        """The row groups that hold rows."""
        every = range(self.metadata.num_row_groups)
        return [at for at in every if self.metadata.row_group(at).num_rows]

    def cells(self, column: int, size: int, groups: list[int]) -> Iterator[Cells]:
        titles = self.schema.names
        if column >= len(titles):
            cell = list(self.partition.values())[column - len(titles)]
            rows = sum(self.metadata.row_group(at).num_rows for at in groups)
            yield from (repeated(cell, min(size, rows - at)) for at in range(0, rows, size))
            return
        title = titles[column]
        with damage_reported(), self._opened(metadata=self.metadata) as file:
            for batch in file.iter_batches(size, groups, [title], use_threads=False):
                twins = batch.schema.get_all_field_indices(title)
                cells = batch.column(twins[titles[:column].count(title)])
                cells.validate(full=True)
                yield cells

    def _opened(self, **options: Any) -> Any:
        source = pa.BufferReader(self.data) if isinstance(self.data, bytes) else self.data
        # Without these two, a whole row group is read into memory at once.
        return pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, **options)


def repeated(cell: Cells, times: int) -> Cells:
    return cell.take(from_numpy(np.zeros(times, np.int8)))


def parts_of(data: bytes | Path) -> list[Part]:
    """Those that hold rows. They all have the same columns."""
    is_folder = isinstance(data, Path) and data.is_dir()
    parts = _in_folder(data) if isinstance(data, Path) and is_folder else [Part(data)]
    parts = [part for part in parts if part.metadata.num_rows > 0 and len(part.schema)]
    if not parts:
        raise no_rows()
    for part in parts:
        if not part.groups:
            raise damaged()
        if part.schema != parts[0].schema:
            raise unlike(parts[0], part)
    return parts


def _in_folder(folder: Path) -> list[Part]:
    if any((folder / log).is_dir() for log in ("_delta_log", ".hoodie")) or any(
        folder.glob("metadata/*.metadata.json")
    ):
        raise InputError(
            f"{str(folder)!r} is a Delta, Iceberg or Hudi table, whose folder keeps deleted rows",
            "write its rows out as plain Parquet",
        )
    inside = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    paths = [path for path in inside if not any(map(_is_hidden, path.parts))]
    for path in paths:
        with (folder / path).open("rb") as file:
            if file.read(4) != b"PAR1":
                raise InputError(
                    f"{str(folder)!r} is a folder, and {shown(str(path))} in it is not Parquet",
                    "give one file, or a folder of Parquet files",
                )
    if not paths:
        raise InputError(f"{str(folder)!r} is a folder with no data in it", "give one file")
    named = [dict(name.split("=", 1) for name in p.parts[:-1] if "=" in name) for p in paths]
    parts = [Part(folder / path) for path in paths]
    for part, values in zip(parts, named, strict=True):
        if values.keys() != named[0].keys():
            raise unlike(parts[0], part)
    for title in named[0]:
        if unquote(title) not in parts[0].schema.names:
            cells = _typed([unquote(values[title]) for values in named])
            for at, part in enumerate(parts):
                part.partition[unquote(title)] = cells[at : at + 1]
    return parts


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _typed(values: list[str]) -> Cells:
    """Whole numbers and dates as Spark would infer them, unless that loses a leading zero."""
    given = from_numpy(np.array([value != _NO_VALUE for value in values]))
    texts = pc.if_else(given, from_texts(values), pa.nulls(len(values), pa.large_string()))
    for kind in (pa.int32(), pa.int64(), pa.date32()):
        try:
            if (cells := texts.cast(kind)).cast(texts.type).equals(texts):
                return cells
        except pa.ArrowInvalid:
            continue
    return texts.cast(pa.string())


def unlike(first: Part, second: Part) -> InputError:
    return InputError(
        f"The files {str(first.data)!r} and {str(second.data)!r} have different columns",
        "give one file, or a folder that one job wrote",
    )


def damaged(problem: str = CUT_OFF) -> InputError:
    return InputError(problem, "write or copy it again")


@contextmanager
def damage_reported(problem: str = CUT_OFF) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, IndexError, OverflowError):
        raise damaged(problem) from None
