"""Targets and a capacity as questions of their own, in the terminal."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_curve

import rejectcore as rc
from tests.support import ROOT

FILE = (ROOT / "data" / "credit_scores.csv", "--score", "logistic")
FRAME = pd.read_csv(FILE[0])
LABELS, SCORES = FRAME.label.to_numpy(bool), FRAME.logistic.to_numpy()


@pytest.fixture
def answer(command):
    def run(name, *flags):
        done = command(name, *FILE, *flags, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    return run


def mistakes(lower, upper):
    decided = rc.Rule(float(lower), float(upper)).decide(SCORES)
    return np.array(
        [(decided[LABELS] == 0).sum(), (decided[~LABELS] == 1).sum(), (decided == -1).sum()]
    )


def test_each_row_of_the_menu_fills_the_capacity_and_its_flags_and_costs_give_its_rule(answer):
    found = answer("fit", "--max-reject-rate", 0.1, "--volume", 5000)
    counts = np.array([mistakes(row["lower"], row["upper"]) for row in found["menu"]])
    assert (found["rule"], found["costs"], len(counts)) == (None, None, 5)
    assert (np.diff(counts[:, 0]) > 0).all()
    assert (np.diff(counts[:, 1]) < 0).all()
    # BinomCDF(84; 1000, 0.1) is 0.0485, and that of 85 is 0.061.
    assert set(counts[:, 2]) == {84}
    for row, expected in zip(found["menu"], 5 * counts, strict=True):
        assert [row["misses"], row["false_alarms"], row["reviews"]] == pytest.approx(expected)
        rule = rc.Rule(float(row["lower"]), float(row["upper"]))
        adopted = answer("fit", *shlex.split(row["flags"]))["rules"]["capacity"]
        assert (adopted["lower"], adopted["upper"], adopted["cost"]) == (
            row["lower"],
            row["upper"],
            None,
        )
        assert row["costs"]["reject"] > 0
        assert (
            rc.blended_rule(rc.roc(LABELS, SCORES), rc.Costs(**row["costs"]), None, 0.084) == rule
        )


def test_nothing_is_saved_until_a_row_is_chosen(command, tmp_path):
    capacity, policy = (*FILE, "--max-reject-rate", 0.1), tmp_path / "policy.json"
    assert "--miss-weight" in command("fit", *capacity).out
    for flags in (("fit", "--save"), ("report", "-o")):
        refused = command(flags[0], *capacity, flags[1], policy)
        assert (refused.code, policy.exists()) == (2, False)
        assert "choose a row of the menu" in refused.err
    assert command("fit", *capacity, "--miss-weight", 2, "--save", policy).code == 0
    assert rc.Policy.load(policy).settings.costs is None
    assert command("check", policy, FILE[0]).code == 0


def test_compare_holds_cases_out_for_the_menu(answer):
    fitted, held = (answer(name, "--max-reject-rate", 0.1)["menu"] for name in ("fit", "compare"))
    for name in ("misses", "false_alarms", "reviews"):
        assert [row[name] for row in held] == pytest.approx([row[name] for row in fitted], abs=15)


@pytest.mark.parametrize(
    "way", [("--sensitivity", 0.9), ("--max-reject-rate", 0.1, "--miss-weight", 2)]
)
def test_todays_thresholds_are_the_baseline_without_costs_too(answer, way):
    found = answer("fit", *way, "--current", 0.3, 0.5)
    adopted = found["rules"][found["rule"]]
    steps = mistakes(adopted["lower"], adopted["upper"]) - mistakes(0.3, 0.5)
    for step, noun in zip(steps, ("miss", "false alarm", "review"), strict=True):
        assert f"{abs(step)} {'more' if step > 0 else 'fewer'} {noun}" in found["headline"]


@pytest.mark.parametrize(("cap", "words"), [(0.6, "can both hold"), (0.2, "cannot both hold")])
def test_targets_with_a_cap_say_whether_both_can_hold(answer, cap, words):
    found = answer("fit", "--sensitivity", 0.9, "--specificity", 0.9, "--max-reject-rate", cap)
    rule = found["rules"]["guaranteed"]
    assert words in found["headline"]
    assert f"{mistakes(rule['lower'], rule['upper'])[2] / 10:g}% of cases" in found["headline"]
    assert found["targets"]["within_cap"] == (cap == 0.6)


def test_the_clinical_table_has_the_patients_and_youdens_cut(command):
    text = command("fit", *FILE, "--sensitivity", 0.9, "--prior", 0.1).out
    fpr, tpr, cuts = roc_curve(LABELS, SCORES)
    above = cuts[np.argmax(tpr - fpr)] <= SCORES
    (row,) = (line.split() for line in text.splitlines() if "Youden's cut: from" in line)
    assert row[4:6] == [str((above & LABELS).sum()), str((above & ~LABELS).sum())]
    found, false = 0.1 * above[LABELS].mean(), 0.9 * above[~LABELS].mean()
    assert float(row[7][:-1]) == pytest.approx(100 * found / (found + false), abs=0.051)
    assert "Predictive value at 10% prevalence" in text


def test_without_costs_models_are_ranked_by_their_grey_zone(answer, command):
    targets, names = ("--sensitivity", 0.9, "--specificity", 0.9), ["naive_bayes", "svm_margin"]
    found = answer("compare", *targets, *(part for name in names for part in ("--score", name)))[
        "models"
    ]
    grey = {}
    for name in ("logistic", *names):
        # The three models share the 5% risk, so that the promise holds for the one chosen.
        rule = rc.guaranteed_rule(
            rc.roc(LABELS, FRAME[name]), sensitivity=0.9, specificity=0.9, confidence=1 - 0.05 / 3
        ).rule
        grey[name] = np.mean(rule.decide(FRAME[name]) == -1)
    assert {
        name: each["grey_zone"]["share"] for name, each in found["scores"].items()
    } == pytest.approx(grey)
    assert found["ranking"] == sorted(grey, key=grey.get)
    assert "cost" not in command("compare", *FILE, *targets, "--score", names[0]).out.lower()
