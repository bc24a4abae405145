"""What each format's writer needs to copy a file and add a column of decisions."""

import codecs
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rejectcore.io.formats.table import Table


class Words(NamedTuple):
    """The cells of a new column. An empty word leaves its cell empty."""

    codes: NDArray[np.signedinteger[Any]]  # each row's index among the words
    words: Sequence[str]


class Decisions(Protocol):
    notices: list[str]
    comments: list[int]  # lines that get no decision, though they might have been meant as cases

    @property
    def titles(self) -> Sequence[str]:
        """Of the new columns, the decisions first. They are known after `columns_in`."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def score_name(self) -> str | None: ...

    def columns_in(self, table: Table) -> list[int]:
        """Those that a decision needs, the scores first, in a table with room for the new ones."""

    def decide(self, table: Table) -> Sequence[Words]:
        """Each new column, for that table or for a part of it."""


def exact_codec(encoding: str, head: bytes) -> tuple[str, str]:
    """The encoding and error handler with which a copy keeps every byte of a file.

    A file that starts in ASCII is copied as UTF-8, in which any decision's name can be written.
    """
    if encoding in ("ascii", "utf-8-sig"):
        encoding = "utf-8"
    elif encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    return encoding, "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict"
