"""A file plus a column of decisions, in the format that it came in."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from rejectcore.core import InputError, Progress
from rejectcore.deploy.decider import Decided, Decider
from rejectcore.deploy.names import Names, column_title
from rejectcore.deploy.overrides import adapted
from rejectcore.deploy.policy import Policy
from rejectcore.io.column import Column
from rejectcore.io.formats import limits
from rejectcore.io.formats.atomic import refuse_overwriting, replacing
from rejectcore.io.formats.delimited_writer import copy_delimited
from rejectcore.io.formats.dialect import HEAD_BYTES, dialect_naming
from rejectcore.io.formats.encoding import detect_encoding
from rejectcore.io.formats.json_records import copy_json, is_json
from rejectcore.io.formats.numbers import NotANumber
from rejectcore.io.formats.opening import refuse_sheet, stored_table
from rejectcore.io.formats.parquet_writer import copy_parquet
from rejectcore.io.formats.source import GZIP, NamedBytes, Source, kind_of, load, streamed
from rejectcore.io.formats.workbook_writer import copy_workbook
from rejectcore.io.meaning.choices import Choices

_TEXT, _WORKBOOK, _PARQUET, _JSON = "delimited text", "a workbook", "Parquet", "JSON"
_ENDINGS = {
    _TEXT: (".csv", ".tsv"),
    _WORKBOOK: (".xlsx", ".xlsm"),
    _PARQUET: (".parquet", ".pq"),
    _JSON: (".json", ".jsonl", ".ndjson"),
}


def apply_policy(
    policy: Policy,
    source: Source,
    output: str | Path | IO[bytes],
    *,
    names: Names | None = None,
    column: str = "decision",
    score: Column | None = None,
    sheet: str | None = None,
    skip: int | None = None,
    answers: Choices | None = None,
    progress: Progress = lambda share: None,
) -> Decided:
    """Writes `source` with a decision for each row. A path is replaced only by a whole file.

    `answers` holds what the user has said of the file, to which the policy is adapted.
    """
    answers = answers or Choices()
    policy = adapted(policy, answers)
    decider = Decider(policy, names or policy.names, score, column_title(column), answers)
    with _errors_in_words(), ExitStack() as stack:
        is_folder = not isinstance(source, NamedBytes) and source != "-" and Path(source).is_dir()
        kind = _PARQUET
        if not is_folder:
            file = stack.enter_context(streamed(source))
            head, stream = _peeked(file)
            if head.startswith(GZIP):
                head, stream = _peeked(_unpacked(stream))
            kind, encoding = _format_of(head)
        if kind not in (_WORKBOOK, _JSON):
            refuse_sheet(sheet)
        if isinstance(output, str | Path):
            _check_output(Path(output), source, kind)
            output = stack.enter_context(_written(output))
        if kind == _TEXT:
            dialect = dialect_naming(decider.score_name, head, encoding, skip or 0)
            copy_delimited(head, dialect, stream, output, decider, lambda: progress(_share(file)))
            return decider.result()
        is_piped = not isinstance(source, NamedBytes) and (
            source == "-" or not Path(source).is_file()
        )
        if is_piped and not is_folder:
            source = NamedBytes(str(source), stream.read(limits.UPLOAD_BYTES + 1))
        nesting = decider.score_name if policy.notation.paths else None
        table, data = stored_table(source, sheet, skip, nesting), load(source).data
        if kind == _PARQUET or isinstance(data, Path):
            copy_parquet(data, table, output, decider, progress)
        else:
            (copy_json if kind == _JSON else copy_workbook)(data, table, output, decider)
        return decider.result()


def decided_name(name: str) -> str:
    """
    >>> decided_name("claims.csv.gz"), decided_name("2026.03.xlsx")
    ('claims-decided.csv', '2026.03-decided.xlsx')
    """
    path = Path(name.removesuffix(".gz"))
    return f"{path.stem}-decided{path.suffix}"


class _Counted(io.RawIOBase):
    """A stream of what a function returns, which keeps count of its bytes."""

    def __init__(self, fetch: Callable[[int], bytes]) -> None:
        self.fetch, self.count = fetch, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.fetch(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def _peeked(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """A stream's beginning, and the whole of it. A pipe cannot be rewound."""
    head = stream.read(HEAD_BYTES + 1)
    start = io.BytesIO(head)
    rejoined = _Counted(lambda size: start.read(size) or stream.read(size))
    return head, io.BufferedReader(rejoined, 1 << 20)


def _unpacked(stream: IO[bytes]) -> IO[bytes]:
    packed = _Counted(stream.read)
    unpacked = gzip.GzipFile(fileobj=cast(IO[bytes], packed))

    def fetch(size: int) -> bytes:
        data = unpacked.read(size)
        limits.check_unpacked(unpacked.tell(), packed.count, is_streamed=True)
        return data

    return io.BufferedReader(_Counted(fetch), 1 << 20)


@contextmanager
def _errors_in_words() -> Iterator[None]:
    try:
        yield
    except NotANumber as error:
        fix = "correct it, or empty the cell to send the row to review"
        raise InputError(error.problem, fix) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(
            "The gzip file is cut off or damaged", "copy or download it again"
        ) from None


def _format_of(head: bytes) -> tuple[str, str]:
    """The format, and its encoding if it is text."""
    kind = kind_of(head)
    if kind != "text":
        return _PARQUET if kind == "parquet" else _WORKBOOK, ""
    encoding = detect_encoding(head[:HEAD_BYTES])  # UTF-32 is only known by whole letters
    return _JSON if is_json(head, encoding) else _TEXT, encoding


def _share(file: IO[bytes]) -> float:
    """How much of it has been read."""
    with suppress(OSError, ZeroDivisionError):  # a pipe has no size
        return min(file.tell() / os.fstat(file.fileno()).st_size, 1.0)
    return 0.0


def _check_output(output: Path, source: Source, kind: str) -> None:
    if not isinstance(source, NamedBytes):
        refuse_overwriting(source, output)

    def ending(name: str) -> str:
        return Path(name.lower().removesuffix(".gz")).suffix

    other_endings = [each for other, ends in _ENDINGS.items() if other != kind for each in ends]
    if ending(output.name) in other_endings and ending(output.name) != ending(str(source)):
        raise InputError(
            f"The input is {kind}, and the output keeps its format so that no cell changes",
            f"end its name in {_ENDINGS[kind][0]}, not {ending(output.name)}",
        )


@contextmanager
def _written(path: str | Path) -> Iterator[IO[bytes]]:
    with replacing(path) as file:
        if Path(path).suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            yield cast(IO[bytes], packed)
