"""Writing a file so that nothing is lost: not the input, not an earlier file, not a log."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rejectcore.core import InputError

Name = str | os.PathLike[str]
_STANDARD_INPUT, _STANDARD_OUTPUT, _STANDARD_ERROR = range(3)
_MOST_LINKS = 40
_LONGEST_OUTPUT = 1 << 24


def refuse_overwriting(source: Name, output: Name, role: str = "input file") -> None:
    """By any name or link. "-" is standard input or output, which may be redirected to a file."""
    read, written = _status(source, _STANDARD_INPUT), _status(output, _STANDARD_OUTPUT)
    name = "Standard output" if output == "-" else f"The output {os.fspath(output)!r}"
    if read and written and stat.S_ISREG(read.st_mode) and _is_same(source, read, output, written):
        raise InputError(f"{name} is the {role}, which is never overwritten", "give another name")
    is_folder = read and stat.S_ISDIR(read.st_mode)
    if is_folder and output != "-" and _real(output).is_relative_to(_real(source)):
        raise InputError(
            f"{name} is in the input folder, which is never changed", "write elsewhere"
        )


def refuse_replacing(path: Name, kind: str, signature: bytes) -> None:
    """A file that is there already must be empty, or hold the pattern that marks its `kind`."""
    status = _status(Path(path), _STANDARD_OUTPUT)
    if not status or not stat.S_ISREG(status.st_mode) or stream_named(path) is not None:
        return
    with Path(path).open("rb") as file:
        content = file.read(_LONGEST_OUTPUT).replace(b"\0", b"")  # as UTF-16 has them
    if content.strip() and not re.search(signature, content):
        problem = f"{os.fspath(path)!r} exists and is not {kind}, so it is not replaced"
        raise InputError(problem, "give another name, or remove that file")


def stream_named(path: Name) -> int | None:
    """The descriptor that this path stands for, as /dev/stdout does, or a log that it feeds."""
    if status := _status(Path(path), _STANDARD_OUTPUT):
        for descriptor in (_STANDARD_OUTPUT, _STANDARD_ERROR):
            if (given := _status("-", descriptor)) and _is_same(path, status, "-", given):
                return descriptor
    link = Path(path)
    for _ in range(_MOST_LINKS):
        link = _real(link.parent) / link.name
        if found := re.fullmatch(rf"/(?:dev|proc/{os.getpid()})/fd/(\d+)", str(link)):
            return int(found[1])
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


@contextmanager
def replacing(path: Name) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    named = Path(path)
    if named.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"{os.fspath(path)!r} is a folder", "give the name of a file to write")
    if (descriptor := stream_named(named)) is not None:
        # To open it anew would empty the file that it is redirected to.
        with os.fdopen(os.dup(descriptor), "wb") as stream:
            yield stream
        return
    if named.exists() and not named.is_file():
        # A pipe or a device has no earlier content, and must not be replaced.
        with named.open("wb") as stream:
            yield stream
        return
    target = _real(named)  # a link keeps pointing at the file
    if target.is_symlink():
        raise InputError(f"{str(named)!r} is a link that leads back to itself", "give another name")
    if not target.parent.is_dir():
        raise InputError(
            f"There is no folder {str(named.parent)!r}", "create it, or write elsewhere"
        )
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(named)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _status(path: Name, standard: int) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # there is no such file yet, or the stream is closed
        return os.fstat(standard) if path == "-" else Path(path).stat()
    return None


def _is_same(first: Name, one: os.stat_result, second: Name, other: os.stat_result) -> bool:
    """Some network and cloud drives give every file the inode 0, and there the paths must tell."""
    if one.st_ino and other.st_ino:
        return os.path.samestat(one, other)
    if "-" not in (first, second):
        return os.path.normcase(_real(first)) == os.path.normcase(_real(second))
    # A stream has no path, so only the file's size and times can tell.
    marks = [
        (each.st_mode, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in (one, other)
    ]
    return os.path.samestat(one, other) and marks[0] == marks[1]


def _real(path: Name) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links
