"""A column of scores as a rule takes them, whatever its notation. Errors name the line."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from rejectcore.core import Direction, Flags, InputError, Progress, Scores, listed, shown
from rejectcore.core.class_scores import Chosen
from rejectcore.core.notation import PLAIN, Confidence, Notation
from rejectcore.io import names
from rejectcore.io.formats import limits
from rejectcore.io.formats.arrays import (
    Cells,
    flags_of,
    from_texts,
    is_text,
    plain,
    vectors_as_text,
)
from rejectcore.io.formats.measures import to_measures, unit_in
from rejectcore.io.formats.numbers import (
    NotANumber,
    Place,
    bare,
    is_gap,
    refuse_doubtful_points,
    to_numbers,
)
from rejectcore.io.formats.table import Table, joined
from rejectcore.io.meaning.classes import class_key, encoded

_ROWS_FOR_A_UNIT = 300
_NEITHER, _UNKNOWN = 2, 3  # beside 0 and 1 for the two predicted classes


@dataclass(frozen=True)
class ScoreColumn:
    column: int
    notation: Notation = PLAIN
    predicted: int | None = None  # the column of predicted classes, for a confidence
    direction: Direction = "higher"  # with a column for each class, which of those is the surest

    def columns(self, table: Table) -> list[int]:
        """Those that the score is worked out from, without the predicted classes."""
        return [table.find(name, "score") for name in self.notation.class_columns] or [self.column]

    def fitted(self, table: Table) -> "ScoreColumn":
        """The same column with this table's unit, unless earlier scores had one."""
        if self.notation.unit is not None or not table.rows:
            return self
        unit = unit_in(table.head(self.column, _ROWS_FOR_A_UNIT))
        return replace(self, notation=replace(self.notation, unit=unit))

    def read(self, table: Table, on_rows: Callable[[int], None] = lambda rows: None) -> Scores:
        """NaN stands for a gap."""
        return joined(self.batches(table), table.rows, on_rows)

    def batches(self, table: Table) -> Iterator[Scores]:
        confidence = self.notation.confidence
        if self.notation.classes:
            yield by_class(table, self.notation, self.direction)[0]
            return
        if confidence is None or self.predicted is None:
            yield from self._as_written(table)
            return
        sides, start = _predicted_classes(table, self.predicted, confidence), 0
        for scores in self._as_written(table):
            if (is_odd := (scores < 0) | (scores > confidence.certain)).any():
                row = int(is_odd.argmax())
                raise InputError(
                    f"{table.place(self.column, start + row)} holds {scores[row]:.15g}, which is "
                    f"no confidence from 0 to {confidence.certain:g}",
                    "correct it, or name it as a code for a gap",
                    "missing",
                )
            side = sides[start : start + len(scores)]
            yield confidence.of_positive(scores, side == 0, side == 1)
            start += len(scores)

    def _as_written(self, table: Table) -> Iterator[Scores]:
        for cells, place in table.placed_batches(self.column):
            yield self.notation.without_codes(self._numbers(table, vectors_as_text(cells), place))

    def _numbers(self, table: Table, cells: Cells, place: Place) -> Scores:
        mark = table.marks[self.column]
        if mark != "." and (mark == ",") != ("score" in self.notation.decimal_comma):
            refuse_doubtful_points(cells, place)
        try:
            return to_numbers(cells, mark, place)
        except NotANumber:
            cells = cells if is_text(cells) else cells.cast("large_string")
        gaps = from_texts(self.notation.gap_words).cast(cells.type)
        is_code = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), value_set=gaps)
        try:
            return to_measures(pc.if_else(is_code, gaps[0], cells), mark, place, self.notation)
        except NotANumber as error:
            if words := names.ordered_words(map(bare, cells[:100].drop_null().to_pylist())):
                raise InputError(error.problem, names.how_to_number(words)) from None
            raise


def by_class(
    table: Table, notation: Notation, direction: Direction, progress: Progress = lambda done: None
) -> tuple[Scores, Chosen]:
    """Each row's score from its column for each class, and the class that the score is of."""
    columns, each = ScoreColumn(0, notation).columns(table), replace(notation, classes=())
    furthest = 0
    started: dict[int, Future[Scores]] = {}
    # Where every class is wanted in turn, the next one's column is parsed meanwhile. A list in a
    # cell is parsed once for all of its classes, so that would only do the work twice.
    at_once = 2 if notation.scored_place is None and not table.outer else 1

    def read(at: int) -> Scores:
        nonlocal furthest
        furthest = max(furthest, at)
        progress(furthest / len(columns))
        for place in range(at, min(at + at_once, len(columns))):
            if place not in started:
                started[place] = threads.submit(ScoreColumn(columns[place], each).read, table)
        return started.pop(at).result()

    with ThreadPoolExecutor(at_once) as threads:
        return notation.of_classes(read, direction)


def without_prediction(table: Table, column: int, notation: Notation) -> Flags:
    """The rows in which the model gave no answer."""
    empty, parts = from_texts(notation.no_prediction), [np.empty(0, np.bool_)]
    for cells in table.batches(column):
        words = pc.utf8_lower(pc.utf8_trim_whitespace(plain(cells).cast(empty.type)))
        parts.append(flags_of(pc.or_(words.is_null(), pc.is_in(words, value_set=empty))))
    return np.concatenate(parts)


def _predicted_classes(table: Table, column: int, confidence: Confidence) -> NDArray[np.int8]:
    """Each row's predicted class."""
    known = {class_key(word): at for at, words in enumerate(confidence.spellings) for word in words}
    sides, start = np.empty(table.rows, np.int8), 0
    for cells, place in table.placed_batches(column):
        indices, texts = encoded(cells, most=limits.CLASSES)
        codes = [known.get(class_key(t), _NEITHER if is_gap(t) else _UNKNOWN) for t in texts]
        part = np.array(codes or [_UNKNOWN], np.int8).take(indices, mode="clip")
        if (is_unknown := part == _UNKNOWN).any():
            row = int(is_unknown.argmax())
            raise InputError(
                f"{place(row)} holds {shown(cells[row].as_py())}, where the predicted classes are "
                f"{listed([confidence.negative, confidence.positive])}",
                "correct it, or choose the column that has them",
                "predicted",
            )
        sides[start : start + len(part)] = part
        start += len(part)
    return sides
