"""A long text's probabilities are parsed straight to numbers. The result must be the same."""

import numpy as np
import pyarrow as pa
import pytest

from rejectcore import InputError
from rejectcore.io.formats import delimited
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases

LATE_CELLS = [
    *("0.25", " 0.25", '"0.25"', "+.25", "2.5e-1", "-0.0", "1e-400", "25%", "x", "0x1", "1_0"),
    *("", "NA", "nan", "NaN", "-999", "-999.0", "inf", "1e999", "9007199254740993"),
]


def scores_file(late="0.25", row="{label},{score}", extra=""):
    generator = np.random.default_rng(0)
    scores = [f"{score:.6f}" for score in generator.random(900)]
    labels = [int(generator.random() < float(score)) for score in scores]
    scores[0], scores[800] = "0.500000", late
    lines = [
        row.format(label=label, score=score) for label, score in zip(labels, scores, strict=True)
    ]
    lines = [row.format(label="label", score="score"), *lines[:700], *extra, *lines[700:]]
    return NamedBytes("cases.csv", "\n".join(lines).encode())


def outcome(file, choices=None):
    try:
        cases = read_cases(file, choices)
    except InputError as error:
        return str(error)
    return cases.scores.tobytes(), cases.is_positive.tolist(), cases.notices, cases.digest


def count_as_long(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 1000)


@pytest.mark.parametrize("row", ["{label},{score}", "{score};{label}"])
@pytest.mark.parametrize("late", LATE_CELLS)
def test_a_late_cell_is_read_as_in_a_short_text(monkeypatch, late, row):
    file, ways = scores_file(late, row), (None, Choices(missing=("-999",)))
    short = [outcome(file, choices) for choices in ways]
    count_as_long(monkeypatch)
    assert [outcome(file, choices) for choices in ways] == short


@pytest.mark.parametrize("row", ["{label},{score}", "{score},{label}"])
@pytest.mark.parametrize("line", ["", ",", "# a note", "# cut at,0.5", "1", "label,score"])
def test_a_late_line_is_read_as_in_a_short_text(monkeypatch, line, row):
    file = scores_file(row=row, extra=[line])
    short = outcome(file)
    count_as_long(monkeypatch)
    assert outcome(file) == short


@pytest.mark.parametrize(("row", "column"), [("{label},{score}", 1), ("{score},{label}", 0)])
def test_the_first_rows_are_still_shown_as_written(monkeypatch, row, column):
    count_as_long(monkeypatch)
    table = read_table(scores_file(row=row))
    assert {cells.type for cells in table.batches(column)} == {pa.float64()}
    assert table.head(column, 1) == ["0.500000"]
