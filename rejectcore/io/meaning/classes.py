"""A column of labels as classes. `Yes`, `yes ` and `YES` are one, and so are `1` and `1.0`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rejectcore.core import InputError, listed, shown
from rejectcore.core.notation import SYNONYMS
from rejectcore.io import names
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import Cells, first_bytes, from_numpy, plain, texts_of, values_of
from rejectcore.io.formats.numbers import DOUBTFUL_GAPS, GAPS, UNCALCULATED, bare, uncalculated
from rejectcore.io.formats.table import Table

MISSING = -1
_WHOLE = re.compile(r"([-+]?)0*([0-9]+?)(?:[.,]0*)?(?:e\+?0+)?")
_ZERO = re.compile(r"[-+]?0+(?:[.,]0*)?e[-+][0-9]+")


@dataclass(frozen=True, eq=False)
class Classes:
    codes: NDArray[np.signedinteger[Any]]  # each row's place in `keys`, or MISSING
    keys: tuple[str, ...]  # folded, in the order in which they first come
    names: tuple[str, ...]  # as first written
    codes_met: tuple[str, ...] = ()  # of the user's codes for a gap

    def match(self, name: str) -> int | None:
        key = class_key(name)
        if key in self.keys:
            return self.keys.index(key)
        # What was saved as True in one file may be 1 in the next.
        if len(self.keys) <= 2 and all(any(k in s for s in SYNONYMS) for k in self.keys):
            for code, other in enumerate(self.keys):
                if any({key, other} <= set(synonyms) for synonyms in SYNONYMS):
                    return code
        return None

    def without(self, labels: Sequence[str], *, with_rows: bool = True) -> "Classes":
        """The same classes, with these labels counted as missing."""
        kept = [code for code, name in enumerate(self.names) if name not in labels]
        places = np.full(len(self.keys) + 1, MISSING, self.codes.dtype)
        places[kept] = range(len(kept))
        return Classes(
            places[self.codes if with_rows else self.codes[:0]],
            tuple(self.keys[code] for code in kept),
            tuple(self.names[code] for code in kept),
            self.codes_met,
        )

    def find(self, name: str) -> int:
        code = self.match(name)
        if code is None:
            raise InputError(f"No label is {shown(name)}", f"choose among {listed(self.names)}")
        return code


def class_key(text: str) -> str:
    """
    >>> class_key(" YES "), class_key("+1.0"), class_key("−1,00"), class_key("1.0e+00")
    ('yes', '1', '-1', '1')
    >>> class_key("0E-01")
    '0'
    """
    key = names.folded(bare(text)).replace("−", "-")
    if _ZERO.fullmatch(key):
        return "0"
    if len(key) < 60 and (whole := _WHOLE.fullmatch(key)):
        return ("-" if whole[1] == "-" and whole[2] != "0" else "") + whole[2]
    return key


def real_classes(keys: Iterable[str]) -> list[str]:
    """The distinct keys that are no gaps. `None` is a class only if it is one of two."""
    given = [key for key in dict.fromkeys(keys) if key not in GAPS]
    certain = [key for key in given if key not in DOUBTFUL_GAPS]
    return given if len(given) == 2 and certain and "." not in given else certain


def read_classes(
    table: Table,
    column: int,
    gaps: Sequence[str] = (),
    content: str = "true labels",
    on_rows: Callable[[int], None] = lambda rows: None,
    also: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> Classes:
    """The keys in `also` are classes, though they look like gaps. `aliases` renames some keys."""
    found: dict[str, int] = {}
    written: list[str] = []
    codes = np.empty(table.rows, np.int8)
    start = 0
    for cells in table.batches(column):
        indices, texts = encoded(cells, most=20 * limits.CLASSES)
        if aliases:
            texts = [aliases.get(class_key(text), text) for text in texts]
        keys = [class_key(text) for text in texts]
        for key, text in zip(keys, texts, strict=True):
            if key not in found:
                found[key] = len(found)
                written.append(key if key.lstrip("-").isdecimal() else bare(text))
        if len(found) > limits.CLASSES or not texts:
            raise InputError(
                f"{table.describe(column)} has more than {limits.CLASSES:,} different values, so "
                "it holds no classes",
                f"choose the column with the {content}",
            )
        if UNCALCULATED in texts:
            raise uncalculated(table.describe(column))
        if len(found) > np.iinfo(codes.dtype).max:
            codes = codes.astype(np.int16)
        lookup = np.array([found[key] for key in keys], codes.dtype)
        lookup.take(indices, out=codes[start : start + len(cells)], mode="clip")
        start += len(cells)
        on_rows(start)
    met = {class_key(code): code for code in gaps if class_key(code) in found}
    kept = real_classes(key for key in found if key not in met)
    kept += [key for key in also if key in found and key not in (*kept, *met)]
    if kept != list(found):
        places = {key: code for code, key in enumerate(kept)}
        codes = np.array([places.get(key, MISSING) for key in found], codes.dtype)[codes]
    return Classes(codes, tuple(kept), tuple(written[found[key]] for key in kept), (*met.values(),))


def encoded(cells: Cells, *, most: int) -> tuple[NDArray[Any], list[str]]:
    """Each cell's place among the distinct ones, and those as text, unless there are too many."""
    if not pa.types.is_boolean(cells.type):
        cells = plain(cells)
    letters = first_bytes(cells, longest=1)  # as labels of 0 and 1 are
    coded = pc.dictionary_encode(cells if letters is None else from_numpy(letters), "encode")
    distinct = coded.dictionary if letters is None else coded.dictionary.view(pa.binary(1))
    return values_of(coded.indices), texts_of(distinct) if len(distinct) <= most else []
