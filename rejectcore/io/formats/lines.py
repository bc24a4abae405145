"""The one form of text that the parsers take: UTF-8, in lines that end in a line feed."""

from rejectcore.core import InputError
from rejectcore.io.formats import limits
from rejectcore.io.formats.encoding import decode

BYTE_ORDER_MARK = "\ufeff"
END_OF_FILE = "\x1a"  # as DOS marks it


def to_utf8(data: bytes, encoding: str) -> bytes:
    """A file's text, with line feeds. An empty file and a zero byte are errors."""
    text = with_line_feeds(decode(data, encoding).removeprefix(BYTE_ORDER_MARK).encode())
    if (zero := text.find(b"\0")) >= 0:
        raise InputError(
            f"The file is not text, or is damaged, since line {line_at(text, zero):,} holds a "
            "zero byte",
            "save the scores as CSV, xlsx or Parquet",
        )
    if not text or text.isspace():
        raise InputError("The file is empty", "give one with a label and a score in each row")
    return text


def with_line_feeds(text: bytes) -> bytes:
    text = text.removesuffix(END_OF_FILE.encode())
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def line_at(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def check_line_lengths(text: bytes) -> None:
    start = 0
    while len(text) - start > limits.LINE_BYTES:
        end = text.rfind(b"\n", start, start + limits.LINE_BYTES + 1)
        if end < 0:
            raise InputError(
                f"Line {line_at(text, start):,} is longer than {limits.size(limits.LINE_BYTES)}, "
                "which is the limit",
                "save one row a case, with its label and its score",
            )
        start = end + 1
