"""Every route decides new cases, without their true class, as the largest probability says."""

import html
import json
import re
import shlex
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.deploy import exports
from tests.deploy.support import for_numbers
from tests.samples.deferral import COLUMNS, FORMS, TWO_CLASS_WORDS, answers, written

CASES, TARGET = answers(), ("--max-error", 0.02)


@pytest.fixture(params=[*FORMS, "lower"])
def saved(request, command, tmp_path):
    """A policy's file, new cases with gaps, and the decisions that are due."""
    form, sign = ("columns", -1) if request.param == "lower" else (request.param, 1)
    scores = COLUMNS if form == "columns" else ["confidence"]
    old, new = CASES[FORMS[form]].copy(), answers(300, seed=1)[FORMS[form][1:]].copy()
    old[scores], new[scores] = sign * old[scores], sign * new[scores]
    flags = (*TARGET, "--missing", 99, "--direction", "higher" if sign > 0 else "lower")
    path = tmp_path / "policy.json"
    assert command("fit", written(old, tmp_path), "--defer", *flags, "--save", path).code == 0
    rule = json.loads(path.read_text())["rule"]
    cut = rule["upper" if sign > 0 else "lower"]
    new.loc[:4, scores[0]], new.loc[5:9, scores[-1]], new.loc[10, scores] = np.nan, 99, cut
    surest = (sign * new[scores].replace(99, np.nan)).max(axis=1, skipna=False)
    due = np.where(surest >= sign * cut, "answer", "defer").tolist()
    assert 10 < due.count("defer") < 290
    return path, new, due


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
def test_apply(command, tmp_path, saved, kind):
    path, new, due = saved
    source, target = tmp_path / f"new.{kind}", tmp_path / f"out.{kind}"
    lines = {"orient": "records", "lines": True} if kind == "jsonl" else {}
    getattr(new, f"to_{kind.removesuffix('l')}")(source, **lines or {"index": False})
    done = command("apply", path, source, "-o", target)
    assert getattr(pd, f"read_{kind.removesuffix('l')}")(target, **lines).decision.tolist() == due
    assert "Deferred 10 rows with a missing confidence:" in done.err
    assert not TWO_CLASS_WORDS.search(done.out + done.err)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "standard"])
def test_sql(command, saved, dialect):
    path, new, due = saved
    query = f"SELECT {command('sql', path, '--dialect', dialect).out} FROM new"
    if dialect == "sqlite":
        new.to_sql("new", database := sqlite3.connect(":memory:"))
    else:
        (database := duckdb.connect()).register("new", new)
    assert [row[0] for row in database.execute(query).fetchall()] == due
    database.close()


def test_the_policy_and_its_python_function(saved):
    path, new, due = saved
    policy, scope = rc.Policy.load(path), {}
    assert policy.to_json() == path.read_text()
    exec(exports.python_function(policy.rule, notation=policy.notation, names=policy.names), scope)
    if "confidence" in new:
        tables, rows = [new.confidence], new.confidence
    else:
        tables, rows = [new[new.columns[::-1]], new.to_numpy()], new.to_dict("records")
    assert [*map(scope["decide"], rows)] == due
    for table in tables:
        assert [{1: "answer", -1: "defer"}[code] for code in policy.decide(table)] == due


def test_the_formula(saved):
    path, new, due = saved
    policy, cells = rc.Policy.load(path), "A2" if "confidence" in new else "A2:D2"
    further = ["E2"] if "predicted" in new else []
    formula = exports.spreadsheet_formula(
        policy.rule, cells, *further, notation=policy.notation, names=policy.names
    )
    source = re.sub(r"(?<![<>])=", "==", for_numbers(formula)[1:].replace(cells, "X")).replace(
        "<>", "!="
    )
    functions = {
        "IF": lambda test, then, otherwise: then if test else otherwise,
        "AND": lambda *tests: all(tests),
        "ISNUMBER": lambda cell: not np.isnan(cell),
        "COUNT": lambda row: np.count_nonzero(~np.isnan(row)),
        "COUNTIF": lambda row, value: np.count_nonzero(row == value),
        "TRIM": str.strip,
        "MAX": np.nanmax,
        "MIN": np.nanmin,
    }
    rows = new.confidence if "confidence" in new else new.to_numpy()
    said = new.get("predicted", [None] * len(new))
    decided = [eval(source, functions | {"X": x, "E2": e}) for x, e in zip(rows, said, strict=True)]
    assert decided == due


def test_columns_and_decisions_may_have_other_names(command, tmp_path):
    policy, out = tmp_path / "policy.json", tmp_path / "out.csv"
    flags = ("--defer", *TARGET, "--save", policy, "--names", "auto,human")
    command("fit", written(CASES[FORMS["columns"]], tmp_path), *flags)
    due = np.where(CASES.confidence >= rc.Policy.load(policy).rule.upper, "auto", "human").tolist()
    path = written(CASES.rename(columns=lambda name: name.replace("p_", "q.")), tmp_path)
    assert "--score" in command("apply", policy, path, "-o", out).err
    for score in ("q.*", "confidence"):
        command("apply", policy, path, "-o", out, "--score", score)
        assert pd.read_csv(out).decision.tolist() == due
    assert "answer, defer" in command("sql", policy, "--names", "a,b,c").err


def test_a_policy_whose_promise_was_edited_is_refused():
    text = rc.advise(CASES, defer=True, max_error=0.02).policy.to_json()
    with pytest.raises(rc.InputError, match="damaged"):
        rc.Policy.from_json(text.replace('"max_error": 0.02', '"max_error": 0.01'))


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_check_sees_a_worse_model_and_refit_mends_it(command, tmp_path, form):
    policy, columns, page = tmp_path / "policy.json", FORMS[form], tmp_path / "check.html"
    command("fit", written(CASES[columns], tmp_path), "--defer", *TARGET, "--save", policy)
    same = answers(3000, seed=2)
    worse = same.copy()
    is_changed = (same.index % 3 == 0) & (same.confidence < 0.99)
    worse.loc[is_changed, "truth"] = same.predicted.map(dict.fromkeys(["cat"], "none")).fillna(
        "cat"
    )
    worse["correct"] = (worse.truth == worse.predicted).astype(int)
    for frame, code in (
        (same[columns], 0),
        (same[columns[1:]], 0),
        (answers(3000, seed=2, skill=1.5)[columns[1:]], 1),
        (worse[["correct", *columns[1:]]], 1),
        (worse[columns], 1),
    ):
        done = command("check", policy, path := written(frame, tmp_path), "--report", page)
        assert done.code == code, done.out + done.err
        assert not TWO_CLASS_WORDS.search(done.out + done.err + _text_of(page))
    answered = worse[worse.confidence >= rc.Policy.load(policy).rule.upper]
    assert f"{1 - answered.correct.mean():.1%} of the answers are wrong" in done.out
    done = command("refit", policy, path, "--save", tmp_path / "new.json")
    assert not TWO_CLASS_WORDS.search(done.out + done.err)
    new = rc.Policy.load(tmp_path / "new.json")
    assert new.rule == rc.advise(path, defer=True, max_error=0.02).policy.rule
    assert new.notation == rc.Policy.load(policy).notation


@pytest.mark.slow
@pytest.mark.parametrize("flags", [TARGET, ("--error", 9, "--reject", 1, "--current", 0.7)])
def test_the_report_keeps_names_as_text_and_its_command_makes_it_again(
    command, tmp_path, monkeypatch, flags
):
    monkeypatch.chdir(tmp_path)
    written(CASES[FORMS["columns"]], tmp_path)
    assert command("report", "cases.csv", "--defer", *flags, "-o", "first.html").code == 0
    page, text = (tmp_path / "first.html").read_text(), _text_of(tmp_path / "first.html")
    assert "<b>dog" not in page
    assert "<b>dog's</b>" in text
    assert not TWO_CLASS_WORDS.search(text)
    line = html.unescape(re.search(r"<code>rejectcore (.*?)</code>", page, re.DOTALL)[1])
    command(*shlex.split(line.replace("\\\n", "")))
    assert (tmp_path / "report.html").read_text() == page


def _text_of(path):
    markup = re.sub(r"<(script|style)>.*?</\1>", "", path.read_text(), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", markup))
