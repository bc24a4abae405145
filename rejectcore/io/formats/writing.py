"""What each format's writer needs to copy a file and add a column of decisions."""

import codecs
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rejectcore.io.formats.table import Table

Zones = NDArray[np.int8]  # each row's index among the decisions' names


class Decisions(Protocol):
    title: str  # of the new column
    notices: list[str]
    comments: list[int]  # lines that get no decision, though they might have been meant as cases

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def score_name(self) -> str | None: ...

    def columns_in(self, table: Table) -> list[int]:
        """Those that a decision needs, the scores first, in a table that has room for one more."""

    def decide(self, table: Table) -> Zones:
        """For that table, or for a part of it."""


def exact_codec(encoding: str, head: bytes) -> tuple[str, str]:
    """The encoding and error handler with which a copy keeps every byte of a file.

    A file that starts in ASCII is copied as UTF-8, in which any decision's name can be written.
    """
    if encoding in ("ascii", "utf-8-sig"):
        encoding = "utf-8"
    elif encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    return encoding, "surrogateescape" if encoding in ("utf-8", "cp1252") else "strict"
