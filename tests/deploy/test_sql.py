import math
import sqlite3
from functools import partial

import duckdb
import numpy as np
import pytest

import rejectcore as rc
from rejectcore.deploy.names import Names
from rejectcore.deploy.sql import case_expression
from tests.deploy.support import in_duckdb, in_postgres, in_sqlite

RULE = rc.Rule(0.2, 0.7)
ODD_NAMES = Names('it\'s "ok"', "back\\slash\\", "'; DROP TABLE cases; -- é${x}%s?")
ODD_COLUMNS = ["select", "Risk Score", "a\"b`c'd\\", "x.y", "p(1)\n%", "größe /* */"]


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.postgres)])
def database(request):
    """A dialect's name, and the function that runs an expression on that database."""
    if request.param == "postgresql":
        return request.param, partial(in_postgres, request.getfixturevalue("postgres"))
    return request.param, {"sqlite": in_sqlite, "duckdb": in_duckdb}[request.param]


@pytest.mark.parametrize("column", ODD_COLUMNS)
def test_names_and_words_stay_text(database, column):
    own, run = database
    for dialect in (own, "standard"):
        expression = case_expression(RULE, column, dialect=dialect, names=ODD_NAMES)
        assert run(expression, [0.1, 0.5, 0.9], column) == list(ODD_NAMES)


@pytest.mark.parametrize(
    ("kind", "scores"), [("INTEGER", [1, 2, 3, None]), ("DECIMAL(6, 3)", [1.499, 1.5, 2.7, None])]
)
def test_whole_and_decimal_columns(database, kind, scores):
    own, run = database
    for dialect in (own, "standard"):
        expression = case_expression(rc.Rule(1.5, 2.7), "score", dialect=dialect)
        assert run(expression, scores, kind=kind) == ["negative", "review", "positive", "review"]


@pytest.mark.postgres
def test_postgresql_reads_a_backslash_alike_in_its_old_mode(postgres):
    expression = case_expression(RULE, "score", dialect="postgresql", names=ODD_NAMES)
    with postgres.transaction(force_rollback=True):
        postgres.execute("SET LOCAL standard_conforming_strings = off")
        assert in_postgres(postgres, expression, [0.1, 0.5, 0.9]) == list(ODD_NAMES)


def test_a_plain_comparison_would_go_wrong_in_duckdb():
    """The traps are real: a threshold rounded to float32, and NaN above every number."""
    scores = [float(np.float32(0.7)), math.nan]
    assert in_duckdb("score >= 0.7", scores, kind="FLOAT") == [True, True]
    expression = case_expression(RULE, "score", dialect="duckdb")
    assert in_duckdb(expression, scores, kind="FLOAT") == ["review", "review"]


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["sqlite", "standard"])
def test_sqlite_decides_a_score_on_any_short_threshold(dialect):
    database = sqlite3.connect(":memory:")
    for threshold in (millionths / 1e6 for millionths in range(2_000, 12_000)):
        expression = case_expression(rc.Rule(threshold, threshold), "s", dialect=dialect)
        query = f"SELECT {expression} FROM (SELECT ? AS s UNION ALL SELECT ?)"
        decided = database.execute(query, (math.nextafter(threshold, 0), threshold)).fetchall()
        assert decided == [("negative",), ("positive",)], threshold


@pytest.mark.parametrize("dialect", ["sqlite", "standard"])
@pytest.mark.parametrize("kind", ["TEXT", "REAL", ""])
def test_sqlite_reads_an_imported_csv(kind, dialect):
    """Its .import stores text, and an empty cell as '', which would rank above every number."""
    expression = case_expression(RULE, "score", dialect=dialect)
    decided = in_sqlite(expression, ["0.1", "10", "1e-3", "", "NA"], kind=kind)
    assert decided == ["negative", "positive", "negative", "review", "review"]
    with pytest.raises(sqlite3.OperationalError, match=r"no plain number: 0,9|overflow"):
        in_sqlite(expression, ["0,9"], kind=kind)


def test_gaps_in_a_column_of_text_go_to_review(database):
    own, run = database
    cells = ["0.1", "0.9", "", " ", "NA", "n/a", "NaN", "\\N", None]
    decided = run(case_expression(RULE, "score", dialect=own), cells, kind="TEXT")
    assert decided == ["negative", "positive", *["review"] * 7]


@pytest.mark.parametrize("name", ["scroe", "prob_0", "9 lives"])
def test_standard_sql_decides_nothing_by_a_name_that_sqlite_takes_for_text(name):
    with pytest.raises(sqlite3.OperationalError, match="overflow"):
        in_sqlite(case_expression(RULE, name), [0.1, 0.9])


@pytest.mark.parametrize("header", ["score ", " score", "risk  score"])
def test_the_sql_names_the_column_as_the_file_does(command, tmp_path, header):
    file, policy = tmp_path / "cases.csv", tmp_path / "policy.json"
    file.write_text(f"label,{header}\n0,0.1\n1,0.9\n")
    assert command("fit", file, "--fp", 5, "--fn", 5, "--reject", 1, "--save", policy).code == 0
    done = command("sql", policy)
    assert repr(header) in done.err
    assert in_sqlite(done.out, [0.1, 0.9], header) == ["negative", "positive"]
    expression = command("sql", policy, "--dialect", "duckdb").out
    decided = duckdb.sql(f"SELECT {expression} FROM read_csv('{file}')").fetchall()
    assert decided == [("negative",), ("positive",)]


def test_snowflake_and_oracle_get_their_own_names_and_doubles():
    rule = rc.Rule(0.002877, 1e-7 + 1)
    snowflake, oracle = (case_expression(rule, "score", dialect=d) for d in ("snowflake", "oracle"))
    assert """CAST("SCORE" AS DOUBLE) < CAST('0.002877' AS DOUBLE)""" in snowflake
    assert 'CAST("SCORE" AS BINARY_DOUBLE) < 0.002877E0d' in oracle
    assert '"my score" IS NULL' in case_expression(rule, "my score", dialect="snowflake")


def test_sqlite_complains_of_an_absent_column():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(case_expression(RULE, "scroe", dialect="sqlite"), [0.5])


@pytest.mark.parametrize(
    ("dialect", "column", "words"),
    [
        ("mysql", r"`a``b\c`", ["'it''s'", "_utf8mb4 X'615c62'", "'${x}'"]),
        ("spark", r"`a``b\c`", [r"'it\'s'", r"'a\\b'", r"'\u0024{x}'"]),
        ("bigquery", r"`a\`b\\c`", [r"'it\'s'", r"'a\\b'", "'${x}'"]),
    ],
)
def test_quoting_of_the_dialects_with_backslashes(dialect, column, words):
    expression = case_expression(
        RULE, "a`b\\c", dialect=dialect, names=Names("it's", "a\\b", "${x}")
    )
    assert f"WHEN {column} IS NULL" in expression
    assert all(f"THEN {word}\n" in expression for word in words)


@pytest.mark.parametrize(
    ("column", "dialect", "message"),
    [
        ("score", "db2", "'db2'; use standard, .*snowflake or oracle"),
        ("", "standard", "cannot name a column"),
        ("a\0b", "standard", "cannot name a column"),
        ("${env:HOME}", "spark", "as a variable"),
    ],
)
def test_refusals(column, dialect, message):
    with pytest.raises(rc.InputError, match=message):
        case_expression(RULE, column, dialect=dialect)


@pytest.mark.parametrize("text", ["a,b", "a,b,c,d", "a,a,b", "a,,b", "", "a,b,\x1b[2J"])
def test_names_are_three_different_words(text):
    with pytest.raises(rc.InputError, match="The names"):
        Names.parse(text)


def test_the_standard_test_for_nan_does_not_negate_an_unsigned_column():
    decided = in_duckdb(case_expression(rc.Rule(1, 2), "score"), [0, 1, 5], kind="UINTEGER")
    assert decided == ["negative", "review", "positive"]
