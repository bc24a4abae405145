"""A policy remembers how its scores were written, and every route reads them so."""

import io
import json
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.deploy.exports import python_function, spreadsheet_formula
from rejectcore.deploy.sql import policy_expression
from tests.deploy.support import applied, by_the_table, for_numbers, words
from tests.io.meaning.test_meanings import COSTS, Study

CLASSES = [(0, 1), (False, True), ("1:no", "2:yes"), ("Unauffällig", "Überfall")]


def confident(command, folder, classes=(0, 1), top=1):
    """A policy on confidences with -999 for a gap, new cases, and their right decisions."""
    study, classes = Study(0), np.array(classes, object)
    scores = np.where(study.ages % 9, top * study.confidence, -999).round(3)
    called = classes[1 * study.is_called]
    frame = pd.DataFrame({"truth": classes[1 * study.truth], "said": called, "sure": scores})
    frame.to_csv(folder / "cases.csv", index=False)
    flags = ("--positive", classes[1], "--predicted", "said", "--missing", -999, *COSTS)
    done = command("fit", folder / "cases.csv", *flags, "--save", folder / "p.json")
    assert f"P({classes[1]})" in done.out
    policy = rc.Policy.load(folder / "p.json")
    shares = np.where(scores < 0, np.nan, np.where(study.is_called, scores, top - scores))
    frame.loc[0, "said"], shares[0] = None, np.nan
    right = [by_the_table(policy.rule, share) for share in shares]
    assert len(set(right)) == 3
    return policy, frame, right


@pytest.mark.slow
@pytest.mark.parametrize("top", [1, 100])
@pytest.mark.parametrize("classes", CLASSES, ids=str)
def test_every_route_turns_the_confidence_and_reviews_the_code(command, tmp_path, classes, top):
    policy, frame, right = confident(command, tmp_path, classes, top)
    exported, database = {}, sqlite3.connect(":memory:")
    exec(python_function(policy.rule, notation=policy.notation), exported)
    frame.to_sql("cases", database)
    routes = {
        "policy": words(policy.decide(frame.sure, frame.said)),
        "function": list(map(exported["decide"], frame.sure, frame.said)),
    }
    for name, written, reader in (
        ("CSV", frame.to_csv().encode(), pd.read_csv),
        ("Parquet", frame.to_parquet(), pd.read_parquet),
        ("JSON", frame.to_json(orient="records").encode(), pd.read_json),
    ):
        routes[name] = list(reader(io.BytesIO(applied(written, policy)[0])).decision)
    frame.to_parquet(tmp_path / "cases.parquet")
    for engine, table, own in (
        (database, "cases", "sqlite"),
        (duckdb, f"'{tmp_path}/cases.parquet'", "duckdb"),
    ):
        for dialect in (own, "standard"):
            expression = command("sql", tmp_path / "p.json", "--dialect", dialect).out
            rows = engine.execute(f"SELECT {expression} FROM {table}").fetchall()
            routes[f"{dialect} on {own}"] = [word for (word,) in rows]
    for route, decided in routes.items():
        assert decided == right, route


@pytest.mark.postgres
@pytest.mark.parametrize("dialect", ["postgresql", "standard"])
def test_postgresql_does_too(command, tmp_path, postgres, dialect):
    policy, frame, right = confident(command, tmp_path, (False, True))
    expression = policy_expression(policy, dialect=dialect)
    query = f"SELECT {expression} FROM unnest(%s::boolean[], %s::float8[]) AS cases (said, sure)"
    rows = postgres.execute(query, [list(frame.said), frame.sure.tolist()]).fetchall()
    assert [word for (word,) in rows] == right


def test_the_formula_does_too(command, tmp_path):
    notation = confident(command, tmp_path, ("a", "b"))[0].notation
    formula = spreadsheet_formula(rc.Rule(0.2, np.inf), "A2", "B2", notation=notation)
    assert for_numbers(formula) == (
        '=IF(ISNUMBER(A2),IF(AND(A2<>-999,OR(TRIM(B2)="a",TRIM(B2)="b")),'
        'IF(IF(TRIM(B2)="b",A2,1-A2)<-1E-06,"review",IF(IF(TRIM(B2)="b",A2,1-A2)>1.000001,"review",'
        'IF(IF(TRIM(B2)="b",A2,1-A2)<0.2,"negative","review"))),"review"),"review")'
    )
    german = spreadsheet_formula(rc.Rule(0.2, np.inf), "A2", language="de", decimal_comma=True)
    assert for_numbers(german) == '=WENN(ISTZAHL(A2);WENN(A2<0,2;"negative";"review");"review")'


def test_a_confidence_is_never_decided_without_its_class(command, tmp_path):
    policy, frame, right = confident(command, tmp_path)
    with pytest.raises(rc.InputError, match="give those classes as predicted"):
        policy.decide(frame.sure)
    with pytest.raises(rc.InputError, match=r"line 3, .* holds '7', where the predicted classes"):
        applied(b"said,sure\n1,0.9\n7,0.9\n", policy)
    frame.rename(columns={"said": "other"}).to_csv(tmp_path / "new.csv", index=False)
    apply = ("apply", tmp_path / "p.json", tmp_path / "new.csv", "-o", "-")
    for line in (apply, ("check", *apply[1:3])):
        assert "which the file lacks" in command(*line).err
        assert command(*line, "--predicted", "other").code != 2
    decided = pd.read_csv(io.StringIO(command(*apply, "--predicted", "other").out)).decision
    assert list(decided) == right
    plain = pd.read_csv(io.StringIO(command(*apply, "--predicted", "none").out)).decision
    assert list(plain) == words(policy.rule.decide(frame.sure.where(frame.sure > 0)))


def test_check_reads_the_fitting_file_as_fit_did(command, tmp_path):
    study = Study(1, rows=600)
    rows = pd.DataFrame({"y": 1 * study.truth, "said": 1 * study.is_called})
    rows["p"] = study.confidence.round(1)
    rows.loc[:4, "y"], rows.loc[5:7, "p"] = 9, -99
    (tmp_path / "t.csv").write_text("1,2\n" + rows.value_counts().to_csv())
    flags = ("--predicted", "said", "--count", "count", "--missing", 9, "--missing", -99, *COSTS)
    fit = command(
        "fit", tmp_path / "t.csv", "--skip", 1, *flags, "--json", "--save", tmp_path / "p"
    )
    assert json.loads(fit.out)["rows"] == 592
    assert command("compare", tmp_path / "t.csv", "--skip", 1, *flags).code == 0
    done = command("check", tmp_path / "p", tmp_path / "t.csv", "--skip", 1, "--json")
    found = json.loads(done.out)
    assert (done.code, found["rows"], found["labelled_rows"], found["missing_scores"]) == (
        0,
        600,
        595,
        3,
    )
    decided = command("apply", tmp_path / "p", tmp_path / "t.csv", "--skip", 1, "-o", "-").out
    assert decided.startswith("1,2\ny,said,p,count,decision\n")


def test_a_policy_keeps_its_unit_and_its_codes(command, tmp_path):
    (tmp_path / "a.csv").write_text("y,psa\n0,1 ng/mL\n1,9 ng/mL\n0,n.d.\n")
    command(
        "fit",
        tmp_path / "a.csv",
        "--missing",
        "n.d.",
        "--missing",
        -99.9,
        *COSTS,
        *("--rule", "roc"),
        "--save",
        tmp_path / "p",
    )
    policy = rc.Policy.load(tmp_path / "p")
    assert rc.Policy.from_json(policy.to_json()) == policy
    assert applied(b"id,psa\na,>20 ng/ml\nb,N.D.\nc,0\n", policy)[1].counts == dict.fromkeys(
        ("negative", "review", "positive"), 1
    )
    assert words(policy.decide(np.float32([-99.9, 0]))) == ["review", "negative"]
    assert words(policy.decide(np.array(["n.d.", "NA", 0], object))) == [
        "review",
        "review",
        "negative",
    ]
    with pytest.raises(rc.InputError, match="holds '9 mg/L', where the unit is 'ng/mL'"):
        applied(b"id,psa\na,9 mg/L\n", policy)
    assert "plain numbers in “ng/mL”" in command("sql", tmp_path / "p").err


def test_a_code_that_the_policy_never_met_gets_a_notice_and_a_flag(command, tmp_path):
    rc.Policy.fit(rc.roc([0, 1], [1, 9]), rc.Costs(fp=5, fn=5, reject=1)).save(tmp_path / "p")
    (tmp_path / "a.csv").write_text("id,score\na,-999\nb,9\n")
    line = ("apply", tmp_path / "p", tmp_path / "a.csv", "-o", "-")
    assert "--missing=-999" in command(*line).err
    assert "a,-999,review" in command(*line, "--missing=-999").out
