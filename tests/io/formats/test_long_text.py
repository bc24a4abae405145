"""A large text file is streamed. The result must be that of reading it whole."""

import numpy as np
import pytest

from rejectcore import InputError
from rejectcore.io.formats import delimited, delimited_stream, dialect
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
    return "\n".join(lines).encode()


def outcome(file, choices=None):
    try:
        cases = read_cases(file, choices)
    except InputError as error:
        return str(error)
    return cases.scores.tobytes(), cases.is_positive.tolist(), cases.notices, cases.digest


@pytest.fixture
def assert_streamed_as_whole(tmp_path, monkeypatch):
    """The whole reading is that of the `csv` module, without Arrow."""

    def check(data, ways=(None,)):
        (path := tmp_path / "cases.csv").write_bytes(data)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "parsed_by_arrow", lambda *_: None)
            whole = [outcome(path, choices) for choices in ways]
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
        monkeypatch.setattr(delimited_stream, "_LARGE_BYTES", 0)
        monkeypatch.setattr(delimited_stream, "HEAD_BYTES", 2000)
        monkeypatch.setattr(dialect, "HEAD_BYTES", 2000)
        assert [outcome(path, choices) for choices in ways] == whole
        return delimited_stream.read_if_large(path, 0)

    return check


@pytest.mark.parametrize("row", ["{label},{score}", "{score};{label}"])
@pytest.mark.parametrize("late", LATE_CELLS)
def test_a_late_cell_is_read_as_in_a_short_text(assert_streamed_as_whole, late, row):
    ways = (None, Choices(missing=("-999",)))
    assert assert_streamed_as_whole(scores_file(late, row), ways).rows == 900


@pytest.mark.parametrize("row", ["{label},{score}", "{score},{label}"])
@pytest.mark.parametrize("line", ["", ",", "# a note", "# cut at,0.5", "1", "label,score"])
def test_a_late_line_is_read_as_in_a_short_text(assert_streamed_as_whole, line, row):
    assert_streamed_as_whole(scores_file(row=row, extra=[line]))


@pytest.mark.parametrize(
    "lines",
    [
        ['1,0.5,"Great', "0,0.25,ok", '1,0.75,fits 15"'],
        ['1,0.5,"5\\""', '0,0.25,"b"'],
        ['1,0.5,"said \\"hi\\", then left"'],
        ['1, "0.5", "a"'],
        ['1,0.5,"never closed'],
        ["1,0.5,a\0\0\0b"],
        ["1,0.5,café"],
        ['1,0.5,"two', 'lines"'],
    ],
)
def test_late_quotes_and_damage_are_read_as_in_a_short_text(assert_streamed_as_whole, lines):
    assert_streamed_as_whole(scores_file(row="{label},{score},note", extra=lines))


@pytest.mark.parametrize("end", [b'1,"0.', b'1,"0.5\n', b"Total,450.1\n", b"\x1a", b"\xe9,0.5"])
def test_the_end_is_read_as_in_a_short_text(assert_streamed_as_whole, end):
    assert_streamed_as_whole(scores_file() + b"\n" + end)


def test_the_first_rows_are_shown_as_written(assert_streamed_as_whole):
    assert assert_streamed_as_whole(scores_file()).head(1, 1) == ["0.500000"]


def test_a_sample_of_late_rows_holds_no_early_one(assert_streamed_as_whole, monkeypatch):
    monkeypatch.setattr(delimited_stream, "_SAMPLE_BYTES", 2000)
    rows = "".join(f"{at},{at % 2},{at / 2000}\n" for at in range(2000))
    table = assert_streamed_as_whole(f"id,label,score\n{rows}".encode())
    assert 1000 <= min(map(int, table.take(0, np.arange(1000, 2000)))) < 1100


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("note", ["plain", "café"])
@pytest.mark.parametrize("line", ["# créé le 3 mai", "1,0.5,café,crème", "1,0.5,5 €"])
def test_a_late_line_in_windows_1252_is_read_as_in_a_short_text(
    assert_streamed_as_whole, line, note
):
    text = scores_file(row="{label},{score}," + note, extra=[line]).decode()
    assert_streamed_as_whole(text.encode("cp1252"))
