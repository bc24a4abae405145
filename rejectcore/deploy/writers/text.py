"""How a text file is written: its encoding, and the dialect of its table."""

import codecs
import csv
import io
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rejectcore.core.errors import InputError
from rejectcore.io.dialect import Dialect, detect_dialect
from rejectcore.io.encoding import detect_encoding
from rejectcore.io.numbers import bare, decimal_marks, is_number

BYTE_ORDER_MARK = "\ufeff"

_HEAD_ROWS = 300


class Codec(NamedTuple):
    encoding: str
    errors: str


def codec_of(head: bytes) -> Codec:
    """One that gives back the very bytes, a byte-order mark and stray ones among them."""
    encoding = detect_encoding(head).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    return Codec(encoding, "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict")


def dialect_for(head: bytes, score_name: str | None) -> Dialect:
    """The reader's dialect, unless it has missed a first line that names the score column.

    It finds a table by its numbers, and new cases may start with, or have only, missing scores.
    """
    with suppress(InputError):
        if score_name in (found := detect_dialect(head)).names:
            return found
    encoding = detect_encoding(head)
    for separator in "\t;|,":
        lines = io.StringIO(head.decode(encoding, "replace"), newline="")
        with suppress(csv.Error):
            rows = list(islice(csv.reader(lines, delimiter=separator), _HEAD_ROWS))
            names = tuple(map(bare, rows[0])) if rows else ()
            is_a_case = any(is_number(name) and not name.isdecimal() for name in names)
            if score_name in names and len(names) > 1 and not is_a_case:
                cases = [row for row in rows[1:] if len(row) == len(names)]
                columns = [[row[at] for row in cases] for at in range(len(names))]
                return Dialect(
                    encoding=encoding,
                    separator=separator,
                    names=names,
                    marks=decimal_marks(columns, separator),
                    header_line=1,
                    skipped_lines=1,
                )
    return detect_dialect(head)
