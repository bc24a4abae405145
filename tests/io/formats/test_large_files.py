"""Past a number of rows, scores go straight into the curve. The result must be the same."""

import csv
import io
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest

from rejectcore import InputError, roc
from rejectcore.io.formats import delimited, delimited_stream, parquet as parquet_reader
from rejectcore.io.meaning import reader
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases
from tests.io.files import parquet, read


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(reader, "MOST_ROWS_KEPT", 1000)
    monkeypatch.setattr(parquet_reader, "_BATCH_ROWS", 4096)


def simulated(rows, dtype=np.float64, prior=0.1):
    generator = np.random.default_rng(0)
    labels = generator.random(rows) < prior
    return labels, generator.normal(labels).round(3).astype(dtype)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_batches_give_the_curve_of_the_whole(dtype, direction):
    labels, scores = simulated(20_000, dtype)
    scores[[5, 9000]] = np.nan
    unlabelled = np.arange(len(labels)) == 15_000
    data = parquet(7000, label=pa.array(labels, mask=unlabelled), score=scores)
    dataset = read(data, direction=direction)
    used = ~np.isnan(scores) & ~unlabelled
    whole = roc(labels[used], scores[used], direction=direction)
    assert (len(dataset.scores), dataset.curve.sides.negatives.values.dtype) == (0, dtype)
    for name in ("fpr", "tpr", "thresholds"):
        np.testing.assert_array_equal(getattr(dataset.curve, name), getattr(whole, name))
    assert dataset.notices[0].endswith("rows 6, 9001 and 15001.")
    with pytest.raises(InputError, match="missing in row 6;"):
        read(data, strict=True)


def test_rows_are_kept_where_they_are_needed():
    labels, scores = simulated(5000)
    dataset = read(
        parquet(label=labels, a=scores, b=-scores), scores=("a", "b"), direction="higher"
    )
    np.testing.assert_array_equal(dataset.rivals["b"], -scores)


def test_a_file_sorted_by_label_is_read_without_flags():
    labels = np.arange(100_000) > 90_000
    scores = labels * np.linspace(0, 1, len(labels))
    for row_group_size in (None, 30_000):
        data = parquet(row_group_size, fraud=labels, score=scores, embedding=[[0.5]] * len(labels))
        assert read(data).curve.positives == labels.sum()


def test_each_score_is_held_once_and_progress_only_rises(tmp_path):
    rows = 3_000_000
    labels, scores = simulated(rows, prior=0.01)  # the AUC's scratch grows with the positives
    (tmp_path / "large.parquet").write_bytes(parquet(label=labels, score=scores))
    shares = []
    tracemalloc.start()
    reader.read_cases(tmp_path / "large.parquet", Choices(), progress=shares.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 11 * rows
    assert (shares == sorted(shares), len(shares) > 100, shares[-1]) == (True, True, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("note", ["café", 'a "b", c', "two\nlines, €", ""])
def test_text_read_in_blocks_is_as_read_whole(tmp_path, monkeypatch, encoding, note):
    generator, text = np.random.default_rng(0), io.StringIO()
    rows = [[at % 2, note * (at % 3), generator.random() if at % 97 else ""] for at in range(900)]
    csv.writer(text).writerows([["Größe"], [], ["label", "note", "score"], *rows])
    (path := tmp_path / "cases.csv").write_bytes(text.getvalue().encode(encoding))
    whole, table = read_cases(path), reader.read_table(path)
    monkeypatch.setattr(delimited_stream, "_LARGE_BYTES", 0)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    parts = delimited_stream.read_if_large(path, 0)
    assert [parts.head(at, 900) for at in range(3)] == [table.head(at, 900) for at in range(3)]
    monkeypatch.setattr(delimited_stream, "_SAMPLE_BYTES", 5000)
    cases = read_cases(path)
    assert (cases.digest, cases.notices) == (whole.digest, whole.notices)
    assert cases.scores.tolist() == [score for *_, score in rows if score]


def test_a_fault_in_a_late_block_is_named_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited_stream, "_LARGE_BYTES", 0)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 100)
    for last, sentence in (("1,x", "On line 1,002"), ("1,2,3", "Line 1,002 has 3 cells")):
        (tmp_path / "a.csv").write_text("label,score\n" + "0,0.1\n1,0.9\n" * 500 + last)
        with pytest.raises(InputError, match=sentence):
            read_cases(tmp_path / "a.csv")


@pytest.mark.slow
@pytest.mark.parametrize("late", ["0.25", "", "NA", "nan", " 0.25", "2.5e-1", "inf", "25%", "x"])
def test_many_classes_read_in_blocks_are_as_read_whole(tmp_path, monkeypatch, late):
    generator, text = np.random.default_rng(0), io.StringIO()
    names = [f"kind {at}, plain" for at in range(12)]
    shares = generator.dirichlet(np.full(12, 0.3), 900)
    rows = [[generator.choice(names, p=row), *row.tolist()] for row in shares]
    rows[800][1:] = [0.75, late, *[0] * 10]
    csv.writer(text).writerows([["label", *names], *rows[:500], [], *rows[500:]])
    (path := tmp_path / "cases.csv").write_text(text.getvalue())

    def outcome():
        try:
            cases = read_cases(path, Choices(defer=True))
        except InputError as error:
            return str(error)
        return cases.scores.tolist(), cases.is_positive.tolist(), cases.notices, cases.digest

    whole = outcome()
    if late == "0.25":
        assert whole[0] == [max(map(float, row[1:])) for row in rows]
    monkeypatch.setattr(delimited_stream, "_LARGE_BYTES", 0)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 20_000)
    assert delimited_stream.read_if_large(path, 0).rows == 900
    assert outcome() == whole
