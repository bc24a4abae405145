"""`advise` on arrays, its signature, its report, and judging a policy with it."""

import inspect
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import typer.main

import rejectcore as rc
from rejectcore.cli.commands import cli
from tests.cli.safety.support import simulated
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
COSTS, GENERATOR = rc.Costs(fp=5, fn=20, reject=1), np.random.default_rng(0)
CASES = simulated(300).assign(
    w=GENERATOR.uniform(1, 3, 300),
    amount=GENERATOR.lognormal(4, 1, 300).round(2),
    patient=np.arange(300) // 2,
    site=np.resize(["north", "south", "east"], 300),
)
DIGITS = pd.read_csv(ROOT / "data" / "digit_probabilities.csv")[:600]
WORDS = np.array(["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"])


def test_the_keywords_are_the_flags():
    commands = typer.main.get_command(cli).commands
    flags = {each.name for name in ("fit", "evaluate") for each in commands[name].params}
    only_in_a_terminal = {"file", "json", "save", "require", "report", "points"}
    parameters = inspect.signature(rc.advise).parameters
    assert parameters.keys() - {"data", "costs", "misspelled"} == flags - only_in_a_terminal
    assert all(each.annotation is not each.empty for each in parameters.values())


@pytest.mark.parametrize("as_given", [np.asarray, list, pd.Series, pl.Series])
def test_arrays_give_what_named_columns_do(as_given):
    columns = {"label": "label", "score": "score", "weight": "w", "group": "patient", "by": "site"}
    arrays = {role: as_given(CASES[name].tolist()) for role, name in columns.items()}
    named, given = rc.advise(CASES, **columns, costs=COSTS), rc.advise(**arrays, costs=COSTS)
    for key in ("rules", "held_out", "by"):
        assert given.to_dict()[key] == named.to_dict()[key]


def test_an_array_may_stand_beside_a_table_and_a_series_keeps_its_name():
    costs = {"fn_per_amount": 1, "fp": 5, "reject": 2, "group": "none"}
    named = rc.advise(CASES, label="label", score="score", amount="amount", **costs)
    mixed = rc.advise(CASES, label="label", score=CASES.score, amount=CASES.amount, **costs)
    assert mixed.policy == named.policy
    alone = rc.advise(label=CASES.label.rename("bad"), score=CASES.score.rename("p"), costs=COSTS)
    assert (alone.policy.label_name, alone.policy.score_name) == ("bad", "p")


def test_other_values_never_pass_for_a_column_of_the_table():
    squared = CASES.score**2
    advice = rc.advise(CASES[["label", "score"]], score=squared, costs=COSTS, rule="roc")
    assert advice.rule == rc.roc_rule(rc.roc(CASES.label, squared), COSTS)
    assert advice.policy.score_name not in CASES


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"label": CASES.label, "score": CASES.score[::-1]}, "index of score differs"),
        ({"label": CASES.label[1:], "score": CASES.score[:-1]}, "index of score differs"),
        ({"data": CASES[::-1], "score": CASES.score}, "differs from that of the table"),
        ({"data": {"label": CASES.label, "score": CASES.score[::-1]}}, "index of the column"),
        ({"label": CASES.label, "score": CASES.score.to_numpy()[1:]}, "300 values of label, 299"),
        ({"label": CASES.label, "score": np.ones((300, 2))}, r"predict_proba\(X\)\[:, 1\]"),
        ({"data": "cases.csv", "score": CASES.score}, "cannot be matched with an array"),
        ({"data": CASES.to_numpy(), "score": CASES.score}, "The data is a ndarray"),
        ({"label": "label", "score": "score"}, "There are no cases"),
        ({"data": CASES, "sensitivty": 0.9}, "try sensitivity"),
        ({"data": CASES, "thresholds": (0.1, 0.6), "rule": "roc"}, "leave out rule"),
        ({"data": CASES, "policy": 3}, "give a Policy"),
    ],
)
def test_what_could_mix_cases_up_is_refused(given, words):
    with pytest.raises(rc.InputError, match=words):
        rc.advise(**given, costs=COSTS)


def test_a_matrix_of_probabilities_answers_or_defers():
    truth, matrix = DIGITS.iloc[:, 0].to_numpy(), DIGITS.filter(like="prob_").to_numpy()
    options = {"defer": True, "error": 10, "reject": 1}
    known = rc.advise(DIGITS, **options).to_dict()["rules"]
    for label, score in (
        (truth, matrix),
        (WORDS[truth], matrix.tolist()),
        (WORDS[truth], pd.DataFrame(matrix[:, ::-1], columns=WORDS[::-1])),
    ):
        advice = rc.advise(label=label, score=score, **options)
        assert advice.to_dict()["rules"] == known
        is_answered = matrix.max(axis=1) >= advice.rule.upper
        assert ((advice.policy.decide(score) == 1) == is_answered).all()
        judged = rc.advise(label=label[:300], score=score[:300], policy=advice.policy).to_dict()
        is_wrong = matrix.argmax(axis=1) != truth
        assert judged["counts"][0][2] == (is_wrong & is_answered)[:300].sum()
    with pytest.raises(rc.InputError, match="10 columns, and the labels 9 classes"):
        rc.advise(label=WORDS[np.minimum(truth, 8)], score=matrix, **options)


def test_it_judges_a_policy_as_the_command_does(command, tmp_path):
    policy, later = tmp_path / "policy.json", simulated(500, seed=1)
    rc.advise(label=CASES.label, score=CASES.score, sensitivity=0.9, costs=COSTS).policy.save(
        policy
    )
    later.to_csv(tmp_path / "later.csv", index=False)
    printed = command("evaluate", tmp_path / "later.csv", "--policy", policy, "--json").out
    assert rc.advise(tmp_path / "later.csv", policy=policy).to_dict() == json.loads(printed)
    judged = rc.advise(label=later.label.values, score=later.score.values, policy=policy)
    for key in ("counts", "zones", "limits", "expected", "verdict"):
        assert judged.to_dict()[key] == json.loads(printed)[key]
    assert (
        judged.to_frame()[["negatives", "positives"]].T.values.tolist()
        == judged.to_dict()["counts"]
    )
    assert set(judged.figures) == {"roc", "decision-curve"}
    assert " ".join(repr(judged).split()).startswith(judged.to_dict()["headline"])
    by_rule = rc.advise(later, thresholds=judged.rule)
    assert by_rule.to_dict()["counts"] == judged.to_dict()["counts"]


def test_the_report_is_the_commands_and_replaces_no_other_file(command, tmp_path):
    cases, ours, theirs = (tmp_path / name for name in ("cases.csv", "ours.html", "theirs.html"))
    CASES[["label", "score"]].to_csv(cases, index=False)
    advice = rc.advise(cases, costs=COSTS)
    advice.report(ours)
    command("report", cases, "--fp", 5, "--fn", 20, "--reject", 1, "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    in_memory = rc.advise(label=CASES.label, score=CASES.score, costs=COSTS)
    in_memory.report(ours)
    assert "given in Python" in ours.read_text(encoding="utf-8")
    for each, words in ((advice, "never overwritten"), (in_memory, "is not a report")):
        with pytest.raises(rc.InputError, match=words):
            each.report(cases)
