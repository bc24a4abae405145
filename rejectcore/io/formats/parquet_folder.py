"""The files of a Parquet folder and their partitions as `pyarrow.dataset` parses them."""

from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds

from rejectcore.core import InputError, listed, shown
from rejectcore.io.formats.arrays import Cells

_SYSTEM_FILES = ("desktop.ini", "thumbs.db", "icon\r")


def files_in(folder: Path) -> tuple[dict[Path, dict[str, Cells]], tuple[str, ...]]:
    """Each Parquet file with a cell for each partition column, and a notice of other files."""
    if any((folder / log).is_dir() for log in ("_delta_log", ".hoodie")) or any(
        folder.glob("metadata/*.metadata.json")
    ):
        raise InputError(
            f"{str(folder)!r} is a Delta, Iceberg or Hudi table, whose folder keeps deleted rows",
            "write its rows out as plain Parquet",
        )
    try:
        paths, others = _parquet_and_other_files(folder)
        keys = _partition_keys(paths)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"The folder {str(folder)!r} cannot be read as Parquet ({error})",
            "give one file, or a folder that one job wrote",
        ) from None
    files: dict[Path, dict[str, Cells]] = {folder / path: {} for path in paths}
    for title in dict.fromkeys(title for each in keys for title in each):
        cells = _typed([each.get(title) for each in keys])
        for at, partition in enumerate(files.values()):
            if title in keys[at]:
                partition[title] = cells[at : at + 1]
    if not others:
        return files, ()
    return files, (f"Left out what is not Parquet in the folder: {listed(others)}.",)


def _parquet_and_other_files(folder: Path) -> tuple[list[Path], list[str]]:
    """Both relative to the folder, and without hidden files.

    Arrow's own search would drop rows in silence: a damaged part with `exclude_invalid_files`,
    and always a partition whose name starts with an underscore.
    """
    paths, others = [], []
    for path in sorted(each.relative_to(folder) for each in folder.rglob("*") if each.is_file()):
        if path.name.lower() in _SYSTEM_FILES or any(map(_is_hidden, path.parts)):
            continue
        with (folder / path).open("rb") as file:
            if file.read(4) == b"PAR1":
                paths.append(path)
            else:
                others.append(path)
    endings = {".parquet", *(path.suffix for path in paths)}
    for other in others:
        if other.suffix in endings or not paths:
            raise InputError(
                f"{str(folder)!r} is a folder, and {shown(str(other))} in it is not Parquet",
                "give one file, or a folder of whole Parquet files",
            )
    if not paths:
        raise InputError(f"{str(folder)!r} is a folder with no data in it", "give one file")
    return paths, [str(other) for other in others]


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _partition_keys(paths: list[Path]) -> list[dict[str, str | None]]:
    """For each file, the values that its folders' names hold, as in `year=2026`, as text."""
    titles = dict.fromkeys(
        unquote(name.split("=")[0]) for path in paths for name in path.parts[:-1] if "=" in name
    )
    as_text = ds.HivePartitioning(pa.schema([(title, pa.string()) for title in titles]))
    found = (ds.get_partition_keys(as_text.parse(f"/{path.as_posix()}")) for path in paths)
    # In the order of the folders, which Arrow does not keep.
    return [{title: each[title] for title in titles if title in each} for each in found]


def _typed(values: list[str | None]) -> Cells:
    """Whole numbers and dates as Spark infers them. Arrow would make 7 of the code `007`."""
    texts = pa.array(values, pa.string())
    for kind in (pa.int32(), pa.int64(), pa.date32()):
        try:
            if (cells := texts.cast(kind)).cast(texts.type).equals(texts):
                return cells
        except pa.ArrowInvalid:
            continue
    return texts
