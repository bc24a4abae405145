"""What a user gets who takes every default."""

import re
import sqlite3
import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binom
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import rejectcore as rc
from rejectcore.deploy.exports import python_function, spreadsheet_formula
from scripts import cap_overruns
from tests.cli.safety.support import BY_AMOUNT, COSTS, DEFER, as_json, offers, simulated, thresholds
from tests.deploy.support import for_numbers

pytestmark = pytest.mark.usefixtures("here")
MATRIX = rc.Costs(fp=5, fn=20, reject=1)


def test_costs_and_a_cap_give_the_same_thresholds_everywhere(command, shared):
    file, costs = shared / "scores" / "lending_club.csv", rc.Costs(fp=5, fn=50, reject=1)
    flags = ("--fp", 5, "--fn", 50, "--reject", 1, "--max-reject-rate", 0.1)
    assert offers(command("fit", file, *flags), "--label bad")  # `term` has two values too
    found = as_json(command("fit", file, *flags, "--label", "bad", "--json"))
    frame, rule = pd.read_csv(file), rc.Rule(*thresholds(found))
    curve = rc.roc(frame.bad, frame.score)
    assert rc.advise(file, label="bad", costs=costs, max_reject_rate=0.1).rule == rule
    assert rc.advise(frame, label="bad", costs=costs, max_reject_rate=0.1).rule == rule
    assert rc.Policy.fit(curve, costs, max_reject_rate=0.1).rule == rule
    assert found["capacity"]["used"] == pytest.approx(np.mean(rule.decide(frame.score) < 0) / 0.1)
    on_sample = rc.Policy.fit(curve, costs, max_reject_rate=0.1, cap_confidence="none").rule
    assert on_sample == rc.blended_rule(curve, costs, max_reject_rate=0.1) != rule


def test_the_estimator_has_the_same_defaults():
    frame = simulated(1000)
    features = logit(frame[["score"]].to_numpy())
    model = LogisticRegression().fit(features, frame.label)
    curve = rc.roc(frame.label, model.predict_proba(features)[:, 1])
    for cap in (None, 0.1):
        fitted = rc.RejectClassifier(FrozenEstimator(model), MATRIX, max_reject_rate=cap)
        right = rc.Policy.fit(curve, MATRIX, max_reject_rate=cap).rule
        assert fitted.fit(features, frame.label).rule_ == right


def test_a_default_cap_is_seldom_exceeded_on_new_cases(shared):
    trials = 60
    for name, design in cap_overruns.designs(shared / "scores").items():
        used = np.array(cap_overruns.capacity_used(design, 1000, trials))
        assert np.sum(used > 1) <= binom.ppf(0.995, trials, 0.05), name
        assert used.mean() > 0.5, name


def test_a_cap_on_the_sample_is_often_exceeded(shared):
    design = cap_overruns.designs(shared / "scores")["Blended rule"]
    used = np.array(cap_overruns.capacity_used(design, 1000, 60, cap_confidence="none"))
    assert np.mean(used > 1) > 0.25


def test_the_library_makes_no_policy_that_breaks_its_cap():
    frame = simulated(500)
    with pytest.raises(rc.InputError, match="cap"):
        rc.Policy.fit(rc.roc(frame.label, frame.score), MATRIX, rule="chow", max_reject_rate=0.02)
    with warnings.catch_warnings(action="ignore"):
        advice = rc.advise(frame, costs=MATRIX, rule="chow", max_reject_rate=0.02)
    with pytest.raises(rc.InputError, match="max_reject_rate"):
        advice.policy.save("p.json")


def in_a_spreadsheet(formula, *cells):
    """Works a formula out as Python. An empty cell is None."""
    functions = {
        "IF": lambda test, then, otherwise: then if test else otherwise,
        "AND": lambda *tests: all(tests),
        "OR": lambda *tests: any(tests),
        "ISNUMBER": lambda cell: isinstance(cell, float),
        "TRIM": lambda cell: (cell or "").strip(),
    }
    source = re.sub("(?<![<>])=", "==", for_numbers(formula)[1:]).replace("<>", "!=")
    return eval(source, functions | dict(zip(("A2", "B2"), cells, strict=False)))


@pytest.fixture
def by_every_route(command, decided):
    """The decisions of p.json for a frame, whose columns are in the order that it takes them."""

    def run(frame, *answers):
        policy, rows = rc.Policy.load("p.json"), frame.astype(object).where(frame.notna(), None)
        written, rows = {"notation": policy.notation, "names": policy.names}, rows.to_numpy()
        frame.to_csv("new.csv", index=False)
        exec(python_function(policy.rule, **written), exported := {})
        formula = spreadsheet_formula(policy.rule, *("A2", "B2")[: frame.shape[1]], **written)
        words = {0: policy.names.negative, -1: policy.names.reject, 1: policy.names.positive}
        routes = {
            "decide": [words[code] for code in policy.decide(*(frame[c] for c in frame))],
            "apply": list(decided("p.json", "new.csv", *answers)),
            "Python": [exported["decide"](*row) for row in rows],
            "formula": [in_a_spreadsheet(formula, *row) for row in rows],
        }
        lite, duck = sqlite3.connect(":memory:"), duckdb.connect(config={"threads": 1})
        frame.to_sql("cases", lite)
        duck.register("cases", frame)
        for dialect, database in (("sqlite", lite), ("duckdb", duck)):
            query = f"SELECT {command('sql', 'p.json', '--dialect', dialect).out} FROM cases"
            routes[dialect] = [word for (word,) in database.execute(query).fetchall()]
            database.close()
        return routes

    return run


@pytest.mark.parametrize(("scale", "top"), [("probability", 1), ("percent", 100)])
def test_a_score_off_the_scale_goes_to_review(command, by_every_route, scale, top):
    frame = simulated(1000)
    frame.assign(score=top * frame.score).to_csv("cases.csv", index=False)
    stated = ("--scale", scale) if scale == "percent" else ()
    assert command("fit", "cases.csv", *COSTS, *stated, "--save", "p.json").code == 0
    rounded = {-1e-12: "negative", 0: "negative", 1: "positive", 1 + 1e-7: "positive"}
    right = rounded | dict.fromkeys((-3.2, -0.01, 1.01, 4.7), "review")
    scores = pd.DataFrame({"score": top * np.array([*right])})
    for route, words in by_every_route(scores, "--scale", scale).items():
        assert words == [*right.values()], route


def test_an_empty_prediction_is_deferred(command, by_every_route):
    frame = simulated(1000, prior=0.8)
    truth = np.where(frame.label, "cat", np.where(frame.index % 2, "dog", "owl"))
    cases = pd.DataFrame({"truth": truth, "predicted": "cat", "confidence": frame.score})
    cases.to_csv("cases.csv", index=False)
    assert command("fit", "cases.csv", *DEFER, "--save", "p.json").code == 0
    new = pd.DataFrame(
        {"confidence": [1.0, 1.0, 1.0, 1.0, 1.7], "predicted": ["cat", None, "", " ", "cat"]}
    )
    for route, words in by_every_route(new).items():
        assert words == ["answer", *["defer"] * 4], route


@pytest.mark.parametrize(
    ("column", "factor", "options"), [("troponin", 0.1, ()), ("score", 1, ("--scale", "raw"))]
)
def test_other_scores_below_1_have_no_range(command, by_every_route, column, factor, options):
    frame = simulated(1000)
    pd.DataFrame({"label": frame.label, column: factor * frame.score}).to_csv("c.csv", index=False)
    assert command("fit", "c.csv", *COSTS, *options, "--save", "p.json").code == 0
    new, own = pd.DataFrame({column: [-0.2, 1.5, 4.0]}), rc.Policy.load("p.json").scale
    for route, words in by_every_route(new, "--scale", own).items():
        assert words == ["negative", "positive", "positive"], route


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl", "xlsx"])
def test_nothing_is_written_before_a_question(command, here, kind):
    frame = simulated(300)
    rc.advise(frame, costs=MATRIX).policy.save("p.json")
    percent, file, out = frame.assign(score=100 * frame.score), f"new.{kind}", here / f"out.{kind}"
    if kind == "jsonl":
        percent.to_json(file, orient="records", lines=True)
    else:
        getattr(percent, {"xlsx": "to_excel"}.get(kind, f"to_{kind}"))(file, index=False)
    out.write_text("yesterday's")
    for target in (out, "-"):
        stopped = command("apply", "p.json", file, "-o", target)
        assert offers(stopped, "--scale percent")
        assert not stopped.out
    assert out.read_text() == "yesterday's"
    assert {path.name for path in here.iterdir()} == {"p.json", file, out.name}


def test_advise_warns_where_the_terminal_cautions():
    frame = simulated(500)
    with warnings.catch_warnings(action="error"):
        rc.advise(frame, costs=MATRIX)
    with pytest.warns(UserWarning, match="direction=") as caught:
        rc.advise(frame.assign(score=1 - frame.score), costs=MATRIX, direction="higher")
    assert not any("--" in str(each.message) for each in caught)
    assert caught[0].filename == __file__


def alarms(command, shift, trials):
    """Each trial fits a policy on 50,000 cases with 0.5% positives, and checks as many scores."""
    count = 0
    for trial in range(trials):
        old, new = (simulated(50_000, [trial, part], prior=0.005) for part in (0, 1))
        costs = rc.Costs(fp=5, fn=100, reject=1)
        rc.Policy.fit(rc.roc(old.label, old.score), costs, max_reject_rate=0.01).save("p.json")
        pd.DataFrame({"score": expit(logit(new.score) + shift)}).to_parquet("new.parquet")
        count += not as_json(command("check", "p.json", "new.parquet", "--json"))["holds"]
    return count


@pytest.mark.parametrize(("shift", "trials"), [(-np.inf, 1), (-3, 1), (-1, 10)])
def test_check_sees_scores_that_fell(command, shift, trials):
    assert alarms(command, shift, trials) >= 0.9 * trials


def test_check_passes_scores_that_did_not(command):
    assert alarms(command, 0, 20) <= 1


@pytest.mark.parametrize(
    ("column", "values", "reading"),
    [
        ("patient_id", 600, "group"),
        ("customer", 300, "group"),
        ("store_id", 36, "category"),
        ("region", 36, "category"),
        ("store_id", 80, "question"),
    ],
)
def test_an_id_is_the_group_and_a_category_is_not(command, column, values, reading):
    frame = simulated(2400)
    frame[column] = [f"K{at % values}" for at in frame.index]
    frame.to_csv("cases.csv", index=False)
    fit = ("fit", "cases.csv", "--sensitivity", 0.9, "--json")
    if reading == "question":
        assert offers(command(*fit), f"--group {column}", "--group none")
        assert as_json(command(*fit, "--group", column))["group"]
    else:
        assert bool(as_json(command(*fit))["group"]) == (reading == "group")
    assert not as_json(command(*fit, "--group", "none"))["group"]


def test_groups_that_are_unrelated_cost_a_cap_little():
    frame = simulated(3000).assign(patient_id=np.arange(3000) // 5)

    def reviewed(cases, **options):
        with warnings.catch_warnings(action="ignore"):
            rule = rc.advise(cases, costs=MATRIX, max_reject_rate=0.1, **options).rule
        return np.mean(rule.decide(cases.score) < 0)

    copies = simulated(600).loc[frame.patient_id].assign(patient_id=frame.patient_id.to_numpy())
    assert reviewed(frame) == pytest.approx(reviewed(frame, group="none"), abs=0.003)
    assert reviewed(copies) < reviewed(copies, group="none") - 0.008


def test_single_payments_with_tied_scores_are_no_table_of_counts(command):
    frame, generator = simulated(400).round(1), np.random.default_rng(0)
    frame["amount"], frame["n"] = generator.lognormal(4, 1, 400), generator.integers(1, 5, 400)
    frame.to_csv("cases.csv", index=False)
    assert as_json(command("fit", "cases.csv", *BY_AMOUNT, "--json"))["rows"] == 400
