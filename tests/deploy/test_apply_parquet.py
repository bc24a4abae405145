"""Parquet as other programs write it. The policy is negative below 0.2 and positive from 0.535."""

import datetime
import io

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rejectcore as rc
from rejectcore.deploy.apply import apply_policy
from rejectcore.io.formats import thrift
from rejectcore.io.meaning.reader import read_cases
from tests.deploy.support import LECTURE_POLICY, applied
from tests.deploy.test_apply_tables import as_parquet

ROWS = """
SELECT i % 10 / 10 AS score, i % 2 AS label, i % 3 AS site, i, INTERVAL (i) MONTH AS wait,
       '00000000-0000-4000-8000-000000000007'::UUID AS key, '{"a": 1}'::JSON AS doc,
       TIMESTAMP '9999-12-31 01:02:03' AS until, TIME '01:02:03' AS hour,
       1.25::DECIMAL(5, 2) AS fee,
       MAP {'a': [i, NULL]} AS more, 'x'::BLOB AS raw, i::UTINYINT AS small, NULL::VARCHAR AS note
FROM (SELECT range % 200 AS i FROM range(5000))
"""
RIGHT = "CASE WHEN score < 0.2 THEN 'negative' WHEN score < 0.535 THEN 'review' ELSE 'positive' END"


def described(query):
    return [row[:2] for row in duckdb.sql(f"DESCRIBE {query}").fetchall()]


@pytest.mark.parametrize("options", ["ROW_GROUP_SIZE 2048", "COMPRESSION zstd, PARQUET_VERSION v2"])
def test_duckdb_gets_every_type_and_cell_back(tmp_path, options):
    source, target = tmp_path / "in.parquet", tmp_path / "out.parquet"
    duckdb.sql(f"COPY ({ROWS}) TO '{source}' ({options})")
    apply_policy(LECTURE_POLICY, source, target)
    right, copy = f"SELECT *, {RIGHT} AS decision FROM '{source}'", f"SELECT * FROM '{target}'"
    assert described(copy) == described(right)
    assert duckdb.sql(copy).fetchall() == duckdb.sql(right).fetchall()
    query = f"SELECT count(*) FROM '{target}' WHERE decision = 'review' AND site = 1"
    expected = f"SELECT count(*) FROM ({right}) WHERE decision = 'review' AND site = 1"
    assert duckdb.sql(query).fetchall() == duckdb.sql(expected).fetchall()


def test_legacy_timestamps_keep_their_year_and_their_nanoseconds():
    last = pa.array([datetime.datetime(9999, 12, 31)], pa.timestamp("us"))
    table = pa.table({"score": [0.9], "until": last, "at": pa.array([1], pa.timestamp("ns"))})
    data = as_parquet(table, use_deprecated_int96_timestamps=True, write_page_index=True)
    output = io.BytesIO(applied(data)[0])
    assert pq.read_table(output, coerce_int96_timestamp_unit="us")["until"].chunk(0) == last
    assert pq.read_table(output)["at"].chunk(0) == table["at"].chunk(0)


def test_polars_gets_its_types_back():
    frame = pl.DataFrame(
        {"score": [0.1, 0.9], "kind": ["a", "b"], "wait": [datetime.timedelta(1)] * 2},
        schema_overrides={"kind": pl.Enum(["b", "a"])},
    )
    frame.write_parquet(file := io.BytesIO(), row_group_size=1)
    copy = pl.read_parquet(applied(file.getvalue())[0])
    assert copy.equals(frame.with_columns(decision=pl.Series(["negative", "positive"])))
    assert copy.schema["kind"] == frame.schema["kind"]


def test_a_footer_is_written_as_it_was_read():
    columns = {f"c{at}": [-at, 2**40] for at in range(20)}
    data = as_parquet(pa.table(columns), sorting_columns=[pq.SortingColumn(0, True)])
    footer = data[-8 - int.from_bytes(data[-8:-4], "little") : -8]
    assert thrift.encoded(thrift.decoded(footer)) == footer


@pytest.fixture
def folder(tmp_path):
    duckdb.sql(
        f"COPY ({ROWS}) TO '{tmp_path / 'parts'}' (FORMAT parquet, PARTITION_BY (site, label))"
    )
    (tmp_path / "parts" / "_SUCCESS").touch()
    return tmp_path / "parts"


def test_a_folder_is_read_and_decided_with_its_partitions(folder):
    rows = duckdb.sql(ROWS).select("i, label, site, score").df()
    assert read_cases(folder).curve.auc == rc.roc(rows.label, rows.score).auc
    apply_policy(LECTURE_POLICY, folder, folder.parent / "out.parquet")
    query = "SELECT i, site, label, wait, {} FROM {} ORDER BY ALL"
    copy = duckdb.sql(query.format("decision", f"'{folder.parent / 'out.parquet'}'"))
    assert copy.fetchall() == duckdb.sql(query.format(RIGHT, f"({ROWS})")).fetchall()


def test_folders_that_would_give_wrong_rows_are_refused(folder):
    with pytest.raises(rc.InputError, match="in the input folder"):
        apply_policy(LECTURE_POLICY, folder, folder / "out.parquet")
    pd.DataFrame({"score": [0.5]}).to_parquet(folder / "site=0" / "label=0" / "other.parquet")
    with pytest.raises(rc.InputError, match="have different columns"):
        read_cases(folder)
    (folder / "site=0" / "label=0" / "other.parquet").write_text("text")
    with pytest.raises(rc.InputError, match=r"other\.parquet"):
        read_cases(folder)
    (folder / "_delta_log").mkdir()
    with pytest.raises(rc.InputError, match="keeps deleted rows"):
        read_cases(folder)


def test_a_damaged_file_is_refused_or_decided():
    data = as_parquet(pa.table({"score": [0.1, 0.9], "id": ["a", "b"]}), store_schema=False)
    for at in range(4, len(data) - 4):
        try:
            decided = applied(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])[1]
        except rc.InputError:
            continue
        assert decided.rows == 2
