"""Where a file comes from, and what kind it is, judged by its content and never by its name."""

import gzip
import io
import re
import sys
import zlib
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, cast

from rejectcore.core import InputError
from rejectcore.io.formats import limits

Kind = Literal["text", "parquet", "workbook"]

_BLOCK = 1 << 24
GZIP = b"\x1f\x8b"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_SAVE = "save the scores as CSV, xlsx or Parquet"
_TABLE = "give the table of scores itself"
# How a file starts, what it then is, and the fix.
_REFUSED = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftyphei": (
        "a picture, whatever its name says",
        _TABLE,
    ),
    rb"%PDF-": ("a PDF, whatever its name says", _TABLE),
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x1f\x8b": (
        "packed with something other than one layer of gzip",
        "unpack it first",
    ),
    rb"\x80[\x02-\x05]": ("a Python pickle, which is not safe to open", _SAVE),
    rb"\x93NUMPY": ("a NumPy array", _SAVE),
    rb"PK\x03\x04.{26}[^/\0]{1,200}?\.npy": ("an archive of NumPy arrays", _SAVE),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("in the format of SAS", _SAVE),
    rb"\x89HDF|MATLAB \d": ("in the format of HDF5 or MATLAB", _SAVE),
    rb"ARROW1\0|FEA1\0": ("in the Arrow or Feather format", _SAVE),
    rb"SQLite format 3\0": ("a SQLite database", _SAVE),
    rb"\$FL[23]@|<stata_dta>|RD[AX][23]\n|X\n\0\0": ("in the format of SPSS, Stata or R", _SAVE),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table[\s>])": (
        "a web page or XML, whatever its name says",
        _SAVE,
    ),
    rb"version https://git-lfs": ("only a Git LFS pointer", "run git lfs pull first"),
}


@dataclass(frozen=True)
class NamedBytes:
    """An upload, or pasted cells."""

    name: str
    data: bytes = field(repr=False)


Source = str | Path | NamedBytes  # "-" is standard input


@dataclass(frozen=True)
class Content:
    name: str
    kind: Kind
    data: bytes | Path = field(repr=False)  # only Parquet stays on disk


def load(source: Source) -> Content:
    """The file's content, unpacked."""
    if isinstance(source, NamedBytes):
        name, data = source.name, source.data
        if len(data) > limits.UPLOAD_BYTES:
            raise InputError(
                f"The upload is larger than {limits.size(limits.UPLOAD_BYTES)}, which is the limit",
                "save the label and the score alone, or open it with rejectcore app FILE",
            )
    elif str(source) == "-":
        name, data = "standard input", _read(_standard_input())
    else:
        path = Path(source)
        name = path.name
        if path.is_dir():
            return Content(name, "parquet", path)
        with _opened(path) as file:
            if path.is_file() and file.peek(4).startswith(b"PAR1"):
                return Content(name, "parquet", path)
            _check_size(path.stat().st_size)
            data = file.read() if path.is_file() else _read(file)
    if data.startswith(GZIP):
        data = _unpacked(data)
    return Content(name, kind_of(data), data)


def size_on_disk(source: Source) -> int:
    """0 for anything but a file that has a path."""
    if isinstance(source, NamedBytes) or str(source) == "-":
        return 0
    with suppress(OSError, ValueError):  # `load` says what is wrong
        if Path(source).is_file():
            return Path(source).stat().st_size
    return 0


def kind_of(data: bytes) -> Kind:
    """What these bytes are. A kind that cannot be read gets its own sentence."""
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        return "parquet"
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("The workbook is encrypted", "save a copy without its password")
        raise InputError("The file is a legacy .xls workbook", "save it as .xlsx or CSV")
    for signature, (kind, fix) in _REFUSED.items():
        if re.match(signature, data[:1024], re.DOTALL):
            raise InputError(f"The file is {kind}", fix)
    return "workbook" if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else "text"


def streamed(source: Source) -> AbstractContextManager[IO[bytes]]:
    """The file, to be read a block at a time."""
    if isinstance(source, NamedBytes):
        # It is held in memory, as its copy will be, so the limits of `load` apply.
        return io.BytesIO(cast(bytes, load(source).data))
    return nullcontext(_standard_input()) if str(source) == "-" else _opened(Path(source))


def _standard_input() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input", "pipe a file in, or give a path")
    return sys.stdin.buffer


def _opened(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"There is no file {str(path)!r}", "check the path") from None
    except OSError as error:
        fix = "check its permissions" if isinstance(error, PermissionError) else "check the path"
        raise InputError(f"{str(path)!r} cannot be opened ({error.strerror})", fix) from None


def _check_size(count: int) -> None:
    if count > limits.UNPACKED_BYTES:
        raise InputError(
            f"The file is larger than {limits.size(limits.UNPACKED_BYTES)}, which is the limit",
            "save it as Parquet, which has none",
        )


def _read(stream: IO[bytes]) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(_BLOCK):
        whole.write(block)
        _check_size(whole.tell())
    return whole.getvalue()


def _unpacked(packed: bytes) -> bytes:
    whole = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            while block := stream.read1(_BLOCK):
                whole.write(block)
                limits.check_unpacked(whole.tell(), len(packed))
    except EOFError:
        line = whole.getvalue().count(b"\n") + 1
        raise InputError(
            f"The gzip file is cut off at line {line:,}", "copy or download it again"
        ) from None
    except (OSError, zlib.error):
        raise InputError("The gzip file is damaged", "copy or download it again") from None
    return whole.getvalue()
