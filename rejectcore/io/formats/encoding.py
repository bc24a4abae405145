"""Text in any usual encoding, with any line ending, to UTF-8 with line feeds."""

import codecs

from rejectcore.core import InputError
from rejectcore.io.formats import limits

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# The second is how UTF-8's mark reads once Windows-1252 text has been added to the file.
_BYTE_ORDER_MARKS = ("\ufeff", "ï»¿")
END_OF_FILE = "\x1a"  # as DOS marks it


def detect_encoding(data: bytes) -> str:
    """Python's name for the encoding of a file, or of its beginning."""
    if data.isascii() and b"\0" not in data:
        # chardet would scan it several times, and may call it Windows-1252, which lacks letters.
        return "utf-8"
    import chardet

    data = data.removesuffix(END_OF_FILE.encode())  # a short file would pass for binary
    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data), compat_names=False
    )
    if found["encoding"] is None:
        raise _not_text(data)
    return found["encoding"]


def exact_codec(encoding: str, head: bytes) -> tuple[str, str]:
    """An encoding and an error handler that give back the very bytes, marks and strays too."""
    encoding = encoding.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    return encoding, "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict"


def to_utf8(data: bytes, encoding: str) -> bytes:
    if encoding != "utf-8":
        try:
            data = data.decode(encoding, "replace" if encoding == "cp1252" else "strict").encode()
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
            raise InputError(
                f"The text is cut off or damaged on line {line:,}", "save the file again as UTF-8"
            ) from None
    elif not data[-1:].isascii():
        data = data.decode(errors="replace").encode()  # it may end inside a letter
    data = with_line_feeds(data.removeprefix(mark_of(data[:6].decode(errors="ignore")).encode()))
    if b"\0" in data:
        raise _not_text(data)
    if not data or data.isspace():
        raise InputError("The file is empty", "give one with a label and a score in each row")
    return data


def with_line_feeds(text: bytes) -> bytes:
    text = text.removesuffix(END_OF_FILE.encode())
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def mark_of(text: str) -> str:
    """The byte-order mark that starts the text, or nothing."""
    return next(filter(text.startswith, _BYTE_ORDER_MARKS), "")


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


def _not_text(data: bytes) -> InputError:
    zero = data.find(b"\0")
    reason = f", since line {line_at(data, zero):,} holds a zero byte" * (zero >= 0)
    return InputError(
        f"The file is not text, or is damaged{reason}", "save the scores as CSV, xlsx or Parquet"
    )
