"""Bytes to text: chardet names the encoding, and Python decodes it."""

from rejectcore.core import InputError

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32"),
)
_PLAIN = bytes(range(32, 127)) + b"\t\r\n"


def detect_encoding(data: bytes) -> str:
    """Python's name for the encoding of a file, or of its beginning."""
    if data and not data.translate(None, _PLAIN):  # which spares chardet's time and memory
        return "ascii"
    import chardet

    if b"\0" not in data:  # in a short file, the old mark for its end looks like binary data
        data = data.removesuffix(b"\x1a")
    encoding = chardet.detect(
        data,
        include_encodings=_ENCODINGS,
        max_bytes=max(len(data), 1),
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not text, or is damaged", "save the scores as CSV, xlsx or Parquet"
        )
    return encoding


def decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"The text is cut off or damaged on line {line:,}, or is not in UTF-8, UTF-16 or "
            "Windows-1252",
            "save the file again as UTF-8",
        ) from None
