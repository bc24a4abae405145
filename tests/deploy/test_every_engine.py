"""Every way of writing a score or an amount, on every engine: an export is right, or loud."""

import io
import re
import warnings
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlglot

import rejectcore as rc
from rejectcore.core.amount_rule import AmountRule, zones_for
from rejectcore.deploy.sql import policy_expression
from tests.deploy import engines
from tests.deploy.engines import Loud
from tests.deploy.support import applied
from tests.samples.written_forms import AMOUNTS, FORMS, NESTED, NUMBERS, TEXTS, with_gap

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]
ENGINES = [
    *("sqlite", "duckdb", "standard on sqlite", "standard on duckdb", "python", "library"),
    pytest.param("postgresql", marks=pytest.mark.postgres),
    pytest.param("standard on postgresql", marks=pytest.mark.postgres),
    pytest.param("mariadb", marks=pytest.mark.mariadb),
    pytest.param("spark", marks=pytest.mark.spark),
    pytest.param("spark.decide", marks=pytest.mark.spark),
]


def decided(policy, table):
    pq.write_table(table, file := io.BytesIO())
    return pq.read_table(io.BytesIO(applied(file.getvalue(), policy)[0]))["decision"].to_pylist()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """By a form's name: its policy, which has been through its file, and what `apply` decides."""
    path = tmp_path_factory.mktemp("forms") / "cases.parquet"

    @cache
    def fit(name):
        form = FORMS[name]
        options = {"defer": True} if "--defer" in form.flags else {}
        flags = [each for each in form.flags if each != "--defer"]
        for flag, value in zip(flags[::2], flags[1::2], strict=True):
            options[flag[2:].replace("-", "_")] = value
        pq.write_table(form.table, path)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            advice = rc.advise(path, **options)
        policy = rc.Policy.from_json(advice.policy.to_json())
        return policy, decided(policy, form.table)

    return fit


@pytest.fixture(params=ENGINES)
def engine(request):
    name = request.param
    if name.startswith("spark"):
        session = request.getfixturevalue("spark_session")
        session.conf.set("spark.sql.ansi.enabled", "false")  # in which a bad cast is silent
        yield partial(engines.in_spark, session, as_sql=name == "spark")
        session.conf.unset("spark.sql.ansi.enabled")
        return
    run = getattr(engines, f"in_{name.split()[-1]}")
    if server := {"postgresql": "postgres", "mariadb": "mariadb"}.get(name.split()[-1]):
        run = partial(run, request.getfixturevalue(server))
    yield partial(run, dialect="standard") if name.startswith("standard") else run


def is_standard(engine):
    return getattr(engine, "keywords", {}).get("dialect") == "standard"


@pytest.mark.parametrize("name", FORMS)
def test_apply_decides_by_the_probabilities_that_were_written(fitted, name):
    (policy, due), form = fitted(name), FORMS[name]
    amounts = (form.plain or {}).get("amount", AMOUNTS) if policy.roles else None
    zones = zones_for(policy.rule, np.asarray(form.probabilities), amounts)
    assert due == [*np.take(policy.names, zones), policy.names.reject]
    assert set(due) == set(policy.names)
    assert isinstance(policy.rule, AmountRule) == ("--amount" in form.flags)


@pytest.mark.parametrize("name", NUMBERS)
def test_numbers_are_decided(fitted, engine, name):
    (policy, due), table = fitted(name), FORMS[name].table
    assert engine(policy, table) == due


@pytest.mark.parametrize("name", NESTED)
def test_nested_scores_are_reached(fitted, engine, name):
    (policy, due), table = fitted(name), FORMS[name].table
    if is_standard(engine):
        with pytest.raises(Loud, match="is nested, and Standard SQL has no way to reach it"):
            engine(policy, table)
    else:
        assert engine(policy, table) == due


@pytest.mark.parametrize("name", TEXTS)
def test_text_is_decided_alike_or_not_at_all(fitted, engine, name):
    (policy, due), form = fitted(name), FORMS[name]
    # Without the one comma, no cell of the last form fails a cast.
    start = int(name == "points for thousands")
    try:
        found = engine(policy, form.table[start:])
    except Loud:
        found = None
    assert found in (None, due[start:])
    # The failure was the text's: the same export decides the same cases as numbers.
    if policy.notation.paths and (is_standard(engine) or "spark" in repr(engine)):
        return  # which take a plain column in the place of a list only if it is named
    assert engine(policy, with_gap(form.plain)) == due


def test_a_number_with_three_decimals_is_not_taken_for_thousands(fitted, engine):
    policy, _ = fitted("points for thousands")
    table = pa.table({"score": [0.125] * 3, "amount": [1.125, 12.345, 12345.0]})
    due = decided(policy, table)
    assert due[1] != due[2]
    assert engine(policy, table) == due


@pytest.mark.parametrize(
    "engine",
    ["sqlite", "duckdb", "python", pytest.param("mariadb", marks=pytest.mark.mariadb)],
    indirect=True,
)
@pytest.mark.parametrize(("name", "cell"), [("plain", "75.7%"), ("amounts", "$33.90")])
def test_the_error_names_the_cause_though_the_policy_was_fitted_on_numbers(
    fitted, engine, name, cell
):
    table = pa.table({"score": [cell if name == "plain" else "0.5"], "amount": [cell]})
    with pytest.raises(Loud, match=r"is no plain number|Could not convert string '.*' to DOUBLE"):
        engine(fitted(name)[0], table)


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"], indirect=True)
def test_a_sparse_vector_is_read_by_apply_and_fails_in_sql(fitted, engine):
    policy, _ = fitted("vector")
    sparse = [{"type": 0, "size": 3, "indices": [2], "values": [1.0]}]
    table = pa.table({"probability": pa.array(sparse, FORMS["vector"].table["probability"].type)})
    assert decided(policy, table) == ["answer"]
    with pytest.raises(Loud, match="sparse"):
        engine(policy, table)


@pytest.mark.libreoffice
def test_the_formula_in_libreoffice(fitted, tmp_path):
    jobs = [(name, FORMS[name].table, False) for name in NUMBERS]
    jobs += [(name, FORMS[name].table, True) for name in TEXTS]
    jobs += [(name, with_gap(FORMS[name].plain), False) for name in TEXTS]
    apart = FORMS["logits"].table.select(["logit_0", "label", "logit_1", "logit_2"])
    gaps = pa.table({"score": ["NA", " n/a ", None]})
    shown = engines.in_libreoffice(
        [
            *((fitted(name)[0], table) for name, table, _ in jobs),
            (fitted("logits")[0], apart),
            (fitted("plain")[0], gaps),
        ],
        tmp_path,
    )
    assert shown[-2:] == [fitted("logits")[1], ["review"] * 3]
    for (name, _, is_text), cells in zip(jobs, shown, strict=False):
        due = fitted(name)[1]
        assert cells == (["#VALUE!"] * (len(due) - 1) + due[-1:] if is_text else due), name


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "oracle", "mysql"])
def test_the_dialects_that_do_not_run_here_parse(fitted, dialect):
    for name in FORMS:
        expression = policy_expression(fitted(name)[0], dialect=dialect)
        if dialect == "oracle":  # sqlglot lacks the d that makes a literal a BINARY_DOUBLE
            expression = re.sub(r"(E[-+]?\d+)d\b", r"\1", expression)
        parsed = sqlglot.parse_one(expression, dialect)
        assert isinstance(parsed, sqlglot.exp.Case), name


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
@pytest.mark.parametrize("name", NUMBERS)
def test_they_decide_numbers_alike_once_translated_for_duckdb(fitted, dialect, name):
    def translate(expression):
        return sqlglot.transpile(expression, dialect, "duckdb")[0]

    policy, due = fitted(name)
    assert engines.in_duckdb(policy, FORMS[name].table, dialect, translate) == due
