"""The paper's four data sets: where they are published, and what a good copy holds."""

import codecs
import hashlib
import http.client
import math
import re
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from rejectcore.core import Flags, Floats, InputError, inputs
from rejectcore.wording import counted

_UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
_TIMEOUT_SECONDS = 20.0
_MOST_BYTES = 2_000_000  # the largest file has 102,000


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    url: str
    features: int
    parts: tuple[int, int, int]  # the paper's Table 2: training, validation and test cases
    positives: int
    positive_labels: tuple[str, ...]
    negative_labels: tuple[str, ...]
    missing_cells: int = 0

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


SOURCES = (
    Source(
        name="Pima",
        url="https://openml.org/data/v1/download/37/diabetes.arff",
        features=8,
        parts=(538, 115, 115),
        positives=268,
        positive_labels=("tested_positive",),
        negative_labels=("tested_negative",),
    ),
    Source(
        name="German",
        url=f"{_UCI}/statlog/german/german.data-numeric",
        features=24,
        parts=(700, 150, 150),
        positives=300,
        positive_labels=("2",),
        negative_labels=("1",),
    ),
    Source(
        name="CMC",
        url=f"{_UCI}/cmc/cmc.data",
        features=9,
        parts=(1031, 221, 221),
        positives=629,
        positive_labels=("1",),
        negative_labels=("2", "3"),
    ),
    Source(
        name="Heart",
        url=f"{_UCI}/heart-disease/processed.cleveland.data",
        features=13,
        parts=(213, 45, 45),
        positives=139,
        positive_labels=("1", "2", "3", "4"),
        negative_labels=("0",),
        missing_cells=6,
    ),
)


@dataclass(frozen=True, eq=False)
class DataSet:
    source: Source
    features: Floats  # NaN where a cell is missing
    is_positive: Flags

    @property
    def digest(self) -> str:
        """SHA-256 of the parsed values, so that two runs can tell whether they read the same."""
        values = np.column_stack([np.nan_to_num(self.features, nan=np.inf), self.is_positive])
        return hashlib.sha256(values.astype("<f8").tobytes()).hexdigest()


class _BadCopyError(Exception):
    """A data file is not as expected. The text finishes the sentence "The file ..."."""


def load_all(
    folder: Path | None = None, announce: Callable[[str], None] = lambda _: None
) -> list[DataSet]:
    """Reads the data sets from `folder`, or else from the user's cache, downloading to it."""
    if folder is None:
        folder = user_cache_path("rejectcore") / "uci"
        for source in _absent(folder):
            announce(f"Downloading {source.url}")
            _download(source, folder)
    elif _absent(folder):
        raise InputError(f"Some data files are not in {str(folder)!r}", _what_to_save(folder))
    return [_read(source, folder / source.file) for source in SOURCES]


def _absent(folder: Path) -> list[Source]:
    return [source for source in SOURCES if not (folder / source.file).is_file()]


def _what_to_save(folder: Path) -> str:
    files = ", ".join(f"{source.file} (from {source.url})" for source in _absent(folder))
    return f"put {files} in {str(folder)!r}, or name a folder that has all four with --data-dir"


def _read(source: Source, path: Path) -> DataSet:
    try:
        with path.open("rb") as file:
            return _parse(source, file.read(_MOST_BYTES + 1))
    except _BadCopyError as fault:
        raise InputError(
            f"The file {str(path)!r} {fault}", f"replace it with {source.url}, unchanged"
        ) from None


def _download(source: Source, folder: Path) -> None:
    """Downloads a data file. Only a copy that passes the checks reaches the folder."""
    try:
        content = _fetch(source.url)
        _parse(source, content)
    except (OSError, http.client.HTTPException, _BadCopyError) as error:
        cause = getattr(error, "reason", error)
        cause = f"what came {error}" if isinstance(error, _BadCopyError) else cause
        raise InputError(
            f"Could not download {source.file} ({cause})", _what_to_save(folder)
        ) from None
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f"{source.file}.part"
    unfinished.write_bytes(content)
    unfinished.replace(folder / source.file)


def _fetch(url: str) -> bytes:
    # The socket's time-out starts again with every byte, so a trickle needs a deadline too.
    deadline = time.monotonic() + 3 * _TIMEOUT_SECONDS
    content = b""
    with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        while len(content) <= _MOST_BYTES and (piece := response.read1(1 << 16)):
            content += piece
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
    return content


def _parse(source: Source, content: bytes) -> DataSet:
    if len(content) > _MOST_BYTES:
        raise _BadCopyError(f"is far larger than {source.name}")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = content.decode("utf-16" if wide else "utf-8-sig", "replace").splitlines()
    rows = [
        _row(source, line.strip(), number)
        for number, line in enumerate(lines, 1)
        if line.strip() and line.strip()[0] not in "%@"  # ARFF's comments and declarations
    ]
    values = np.array(rows, np.float64).reshape(-1, source.features + 1)
    cases = DataSet(source, values[:, :-1], values[:, -1] == 1)
    for what, found, expected in (
        ("row", len(rows), sum(source.parts)),
        ("positive case", cases.is_positive.sum(), source.positives),
        ("missing cell", np.isnan(values).sum(), source.missing_cells),
    ):
        if found != expected:
            raise _BadCopyError(f"has {counted(found, what)} where {source.name} has {expected:,}")
    return cases


def _row(source: Source, line: str, number: int) -> list[float]:
    """The features, then 1 for a positive case or 0."""
    *cells, label = (cell.strip("'\"") for cell in re.split(r"\s*,\s*|\s+", line))
    if len(cells) != source.features:
        raise _BadCopyError(
            f"has {counted(len(cells) + 1, 'column')} in line {number} "
            f"where {source.name} has {source.features + 1}"
        )
    if label not in source.positive_labels + source.negative_labels:
        raise _BadCopyError(f"has the unknown class {inputs.shown(label)} in line {number}")
    return [*(_number(cell, number) for cell in cells), label in source.positive_labels]


def _number(cell: str, line_number: int) -> float:
    if cell == "?":
        return math.nan
    try:
        if math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    raise _BadCopyError(f"has {inputs.shown(cell)} in line {line_number} where a number belongs")
