"""The threshold, against brute force, the binomial test and new cases."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import rejectcore as rc
from tests.samples.deferral import FORMS, TWO_CLASS_WORDS, answers, fitted, written

CASES = answers()
TARGET, COSTS = ("--max-error", 0.02), ("--error", 10, "--reject", 1)


@pytest.mark.parametrize("seed", range(12))
def test_the_cheapest_threshold_is_that_of_brute_force(seed):
    generator = np.random.default_rng(seed)
    sure = generator.integers(12, size=60) / 12
    right, weights = generator.random(60) < sure, generator.integers(1, 5, 60) / 2
    error, cap = generator.uniform(0.5, 8), [None, 0.3, 0][seed % 3]
    costs = {
        cut: np.average(np.where(sure >= cut, error * ~right, 1), weights=weights)
        for cut in [*np.unique(sure), np.inf]
        if cap is None or np.average(sure < cut, weights=weights) <= cap
    }
    sign, way = [(1, "higher"), (-1, "lower")][seed % 2]
    data = {"correct": right, "confidence": sign * sure, "w": weights}
    limits = {"max_reject_rate": cap, "cap_confidence": "none"}
    found = rc.advise(data, defer=True, error=error, reject=1, weight="w", direction=way, **limits)
    is_answered = found.policy.decide(sign * sure) == 1
    assert is_answered.tolist() == (sure >= min(costs, key=costs.get)).tolist()


def test_the_guaranteed_threshold_passes_the_binomial_test():
    found = rc.advise(CASES[FORMS["correct"]], defer=True, max_error=0.02)
    answered = CASES[CASES.confidence >= found.rule.upper]
    assert found.policy.promised
    assert found.to_frame().answered["guaranteed"] == pytest.approx(len(answered) / len(CASES))
    assert binom.cdf((1 - answered.correct).sum(), len(answered), 0.02) <= 0.05


@pytest.mark.slow
def test_cifar_is_mostly_answered_and_the_target_seldom_missed(shared):
    frame = pd.read_csv(shared / "scores" / "cifar10_probs.csv.gz")
    shares = frame.iloc[:, 1:]
    sure, right = shares.max(axis=1), shares.idxmax(axis=1) == "prob_" + frame.label
    generator, results = np.random.default_rng(0), []
    for _ in range(200):
        rows = generator.integers(len(frame), size=2000)
        drawn = {"correct": right[rows], "confidence": sure[rows]}
        is_answered = sure >= rc.advise(drawn, defer=True, max_error=0.02).rule.upper
        results.append([is_answered.mean(), (~right[is_answered]).sum() > 0.02 * is_answered.sum()])
    answered, missed = np.mean(results, axis=0)
    assert answered >= 0.78
    assert missed <= 0.05


def test_a_weak_model_gets_a_rule_at_30_percent_and_no_promise_at_2(command, shared):
    path = shared / "scores" / "mmlu_llama13b.csv"
    assert fitted(command, path, "--max-error", 0.3)["answered"] > 0.15
    found = fitted(command, path, *TARGET)
    assert (found["answered"], found["guarantee"]["holds"]) == (0, False)
    assert "cannot be promised" in found["headline"]
    assert fitted(command, path, "--max-error", found["guarantee"]["best_error"])["answered"] > 0


def test_too_few_cases_are_told_how_many_it_would_take(command, tmp_path):
    found = fitted(command, written(CASES[:120], tmp_path), *TARGET)["guarantee"]
    assert found["best_error"] > 0.02
    assert found["cases_needed"] >= np.log(0.05) / np.log(0.98)


def test_chows_threshold_and_todays_stand_beside_the_cheapest(command, tmp_path):
    found = fitted(command, written(CASES, tmp_path), *COSTS, "--current", 0.6, "--volume", 1000)
    for rule, cut in (("chow", 0.9), ("current", 0.6)):
        cost = np.where(CASES.confidence >= cut, 10 * (1 - CASES.correct), 1).mean()
        assert found["rules"][rule]["threshold"] == cut
        assert found["rules"][rule]["cost_per_period"] == pytest.approx(1000 * cost)
    assert found["held_out"]["baseline"]["rule"] == "current"
    assert found["held_out"]["cost"] > found["rules"]["roc"]["cost"]


def test_the_table_by_class_is_that_of_pandas(command, tmp_path):
    found = fitted(command, written(CASES[FORMS["columns"]], tmp_path), *TARGET)
    assert len(found["classes"]) == 4
    for each in found["classes"]:
        own = CASES[CASES.predicted == each["name"]]
        answered = own[own.confidence >= found["threshold"]]
        assert each["deferred"] == pytest.approx(1 - len(answered) / len(own))
        assert each["error"] == pytest.approx(1 - answered.correct.mean())


def test_copies_of_a_row_promise_no_more_than_the_row(command, tmp_path):
    few = CASES[FORMS["correct"]][:100].reset_index(names="user")
    path = written(pd.concat([few] * 20), tmp_path)
    assert fitted(command, path, *TARGET, "--group", "none")["guarantee"]["holds"]
    assert not fitted(command, path, *TARGET)["guarantee"]["holds"]
    assert not fitted(command, path, *TARGET, "--group", "user")["guarantee"]["holds"]


@pytest.mark.parametrize("form", ["predicted", "correct"])
def test_counts_give_the_rule_of_their_rows(command, tmp_path, form):
    rows = CASES[FORMS[form]].round(2)
    counts = written(rows.value_counts().reset_index(), tmp_path, "counts.csv")
    expected = fitted(command, written(rows, tmp_path), *TARGET)
    found = fitted(command, counts, *TARGET, "--count", "count")
    assert (found["threshold"], found["rows"]) == (expected["threshold"], len(rows))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fit", "compare"])
@pytest.mark.parametrize(
    "flags",
    [
        (*TARGET, *COSTS, "--max-reject-rate", 0.01, "--current", 7, 7),
        ("--max-error", 1e-4, "--group", "user"),
        (*COSTS, "--weight", "w", "--max-reject-rate", 0.1, "--cap-confidence", 0.9),
        ("--max-reject-rate", 0.1, "--volume", 500, "--direction", "lower"),
        ("--error", 1, "--reject", 2, "--currency", "€"),
    ],
)
def test_nothing_speaks_of_two_classes(command, tmp_path, name, flags):
    frame = CASES[:400].assign(user=np.arange(400) // 2, w=np.arange(400) % 3 + 0.5)
    done = command(name, written(frame, tmp_path), "--defer", "--score", "confidence", *flags)
    assert done.code == 0, done.err
    assert not TWO_CLASS_WORDS.search(done.out + done.err)


def test_a_promise_is_shown_only_with_its_own_rule(command, tmp_path):
    found = fitted(command, written(CASES, tmp_path), *TARGET, *COSTS, "--rule", "chow")
    assert not found["guarantee"]["holds"]
    assert "at most" not in found["headline"]
    assert any("not guaranteed" in note for note in found["notes"])


@pytest.mark.slow
def test_models_are_ranked_by_how_much_each_can_answer(command, tmp_path):
    noise = np.random.default_rng(1).normal(size=len(CASES))
    frame = CASES.assign(doubt=1 - CASES.confidence, blurred=CASES.confidence + 0.3 * noise)
    path, flags = written(frame[["correct", "confidence", "doubt", "blurred"]], tmp_path), TARGET

    def compared(*more):
        return json.loads(command("compare", path, "--defer", "--json", *flags, *more).out)

    found = compared("--score", "blurred", "--score", "confidence")
    assert [each["score"] for each in found["models"]] == ["confidence", "blurred"]
    alone = fitted(command, path, *flags, "--score", "confidence")
    assert found["models"][0]["answered"] == alone["answered"]
    assert found["lead"]["low"] > 0
    ways = ("--direction", "higher", "--direction", "lower")
    assert compared("--score", "confidence", "--score", "doubt", *ways)["lead"]["high"] < 1e-9


def test_each_model_is_judged_by_its_own_answers(command, tmp_path):
    other = CASES.predicted.where(CASES.index % 5 > 0, "cat")
    frame = CASES[["truth"]].assign(
        pred_a=CASES.predicted, conf_a=CASES.confidence, pred_b=other, conf_b=CASES.confidence
    )
    flags = ("--score", "conf_b", "--score", "conf_a", "--max-reject-rate", 0, "--json")
    found = json.loads(command("compare", written(frame, tmp_path), "--defer", *flags).out)
    errors = [(each != CASES.truth).mean() for each in (CASES.predicted, other)]
    assert [each["error"] for each in found["models"]] == pytest.approx(errors)
