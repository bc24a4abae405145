"""Decoding a file so that encoding it again gives back the very same bytes."""

import codecs
from typing import NamedTuple

from rejectcore.io.encoding import detect_encoding

BYTE_ORDER_MARK = "\ufeff"


class Codec(NamedTuple):
    encoding: str
    errors: str


def codec_of(head: bytes) -> Codec:
    """A byte-order mark stays in the text, and a stray byte passes through as a surrogate."""
    encoding = detect_encoding(head).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    return Codec(encoding, "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict")
