"""Every route decides alike, with amounts and scores exactly on the edges."""

import io
import json
import math
import re
import sqlite3

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rejectcore as rc
from rejectcore.deploy import exports
from rejectcore.deploy.sql import DIALECTS, policy_expression
from tests.deploy.engines import in_mariadb
from tests.deploy.support import applied, for_numbers, words
from tests.samples.amounts import on_the_edges

# DuckDB stands in for the databases that are not at hand, once their spellings are its own.
STAND_INS = {
    "`": '"',
    "FLOAT64|BINARY_DOUBLE": "DOUBLE",
    "VARCHAR2": "VARCHAR",
    r"(?<=\d)d\b": "",
}


@pytest.fixture(params=["higher", "lower"])
def edges(request):
    """The policy has been through its file."""
    policy, rows, due = on_the_edges(request.param)
    return rc.Policy.from_json(policy.to_json()), rows, due


def arrow(rows):
    scores, amounts = zip(*rows, strict=True)
    return pa.table({"score": scores, "amount": amounts})


def test_the_policy_and_its_python_function(edges):
    (policy, rows, due), scope = edges, {}
    scores, amounts = zip(*rows, strict=True)
    assert words(policy.decide(scores, amount=amounts)) == due
    exec(exports.python_function(policy.rule), scope)
    assert [scope["decide"](*row) for row in rows] == due
    assert policy.decide(0.5, amount="€1,50") == -1
    with pytest.raises(rc.InputError, match="give amount= by name"):
        policy.decide(scores, amounts)
    with pytest.raises(rc.InputError, match="depend on the amount"):
        policy.decide(scores)


def test_apply(edges):
    policy, rows, due = edges
    lines = [",".join("" if cell is None else repr(cell) for cell in row) + ",x" for row in rows]
    text, said = applied("\n".join(["score,amount,id", *lines]).encode(), policy)
    assert [line.split(",")[3] for line in text.decode().splitlines()[1:]] == due
    assert "negative amount to review: lines 2," in " ".join(said.notices)
    records = json.dumps(arrow(rows).to_pylist()).encode()
    assert [each["decision"] for each in json.loads(applied(records, policy)[0])] == due
    pq.write_table(arrow(rows), file := io.BytesIO())
    table = pq.read_table(io.BytesIO(applied(file.getvalue(), policy)[0]))
    assert table["decision"].to_pylist() == due


def test_check_counts_the_same_decisions(edges, command, tmp_path):
    policy, rows, due = edges
    policy.save(tmp_path / "policy.json")
    table = arrow(rows).append_column("all", pa.array(["x"] * len(rows)))
    pq.write_table(table, tmp_path / "new.parquet")
    given = ("--by", "all", "--rows", "all", "--json")
    done = command("check", tmp_path / "policy.json", tmp_path / "new.parquet", *given)
    counts = [due.count(word) for word in ("negative", "review", "positive")]
    assert json.loads(done.out)["by"][0]["unlabelled"] == counts


@pytest.mark.parametrize("dialect", [each for each in DIALECTS if each not in ("mysql", "spark")])
def test_sql(edges, dialect):
    policy, rows, due = edges
    expression = policy_expression(policy, dialect=dialect)
    if dialect not in ("sqlite", "standard"):
        for own, duckdbs in STAND_INS.items():
            expression = re.sub(own, duckdbs, expression)
        (database := duckdb.connect(config={"threads": 1})).register("cases", arrow(rows))
    else:
        (database := sqlite3.connect(":memory:")).execute("CREATE TABLE cases (score, amount)")
        database.executemany("INSERT INTO cases VALUES (?, ?)", rows)
    assert [
        word for (word,) in database.execute(f"SELECT {expression} FROM cases").fetchall()
    ] == due
    database.close()


@pytest.mark.mariadb
def test_mariadb(edges, mariadb):
    policy, rows, due = edges
    stored = [[None if cell != cell else cell for cell in row] for row in rows]  # it has no NaN
    assert in_mariadb(mariadb, policy, arrow(stored)) == due


@pytest.mark.postgres
@pytest.mark.parametrize("dialect", ["postgresql", "standard"])
def test_postgresql(edges, postgres, dialect):
    policy, rows, due = edges
    with postgres.transaction(force_rollback=True):
        postgres.execute("CREATE TEMPORARY TABLE cases (place int, score float8, amount float8)")
        with postgres.cursor().copy("COPY cases FROM STDIN") as copy:
            for place, row in enumerate(rows):
                copy.write_row((place, *row))
        query = f"SELECT {policy_expression(policy, dialect=dialect)} FROM cases ORDER BY place"
        assert [word for (word,) in postgres.execute(query).fetchall()] == due


def test_the_formula(edges):
    policy, rows, due = edges
    formula = exports.spreadsheet_formula(policy.rule, "A2", "B2")
    source = compile(re.sub(r"(?<![<>])=", "==", for_numbers(formula)[1:]), "formula", "eval")
    functions = {
        "IF": lambda test, then, otherwise: then if test else otherwise,
        "AND": lambda *tests: all(tests),
        "ISNUMBER": lambda cell: not math.isnan(cell),
    }
    cells = ([math.nan if cell is None else cell for cell in row] for row in rows)
    assert [eval(source, functions | {"A2": a, "B2": b}) for a, b in cells] == due


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"amount_from": 30', '"amount_from": 1'),
        ('"kind": "blended"', '"kind": "roc"'),
        ('"amount_column": "amount"', '"amount_column": null'),
    ],
)
def test_an_edited_policy_is_refused(old, new):
    text = on_the_edges("higher")[0].to_json()
    assert json.loads(text)["version"] == 3
    with pytest.raises(rc.InputError, match="damaged"):
        rc.Policy.from_json(text.replace(old, new))
