"""A fallback whose answers are in the file, against brute force and the losses case by case."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rejectcore as rc
from rejectcore.analysis.settings import Settings
from scripts import fallback_routing
from tests.cli.safety.support import as_json, offers, simulated
from tests.samples.history import dated, flags
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COSTS = {"fp": 5, "fn": 10, "reject": 0.3, "fallback": "reviewer"}
DIGITS = {"defer": True, "fallback": "large_model"}


def reviewed(rows, seed=0):
    """The reviewer sees what the model sees and a little more, and so errs on the hard cases."""
    frame, generator = simulated(rows, seed), np.random.default_rng(seed + 100)
    evidence = np.log(frame.score / (1 - frame.score)) + 2 * generator.normal(2 * frame.label - 1)
    return frame.assign(reviewer=1 * (evidence > -0.7))


def losses(decided, frame, fp=5, fn=10, reject=0.3):
    final = np.where(decided == -1, frame.reviewer, decided)
    return reject * (decided == -1) + np.where(frame.label, fn, fp) * (final != frame.label)


def digits():
    return pd.read_csv(ROOT / "data" / "digit_routing.csv")


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def go(*words, frame, **options):
        frame.to_csv("cases.csv", index=False)
        return command(*words, "cases.csv", *flags(options))

    return go


@pytest.mark.parametrize("cap", [1, 0.2])
def test_the_cheapest_pair_is_that_of_brute_force(cap):
    frame = reviewed(60)
    limit = {"max_reject_rate": cap, "cap_confidence": "none"}
    found = rc.advise(frame, rule="roc", **COSTS, **limit).to_dict()["rules"]["roc"]
    pairs = itertools.combinations_with_replacement([*sorted(frame.score), np.inf], 2)
    decisions = (rc.Rule(*pair).decide(frame.score) for pair in pairs)
    best = min(losses(each, frame).mean() for each in decisions if (each == -1).mean() <= cap)
    assert found["cost"] == pytest.approx(best)


def test_held_out_costs_and_baselines_use_the_actual_errors():
    fitting, test = reviewed(1500), reviewed(1000, seed=1)
    frame = pd.concat([fitting.assign(part="train"), test.assign(part="test")])
    advice = rc.advise(frame, split="part", **COSTS)
    found = advice.to_dict()
    assert found["held_out"]["cost"] == pytest.approx(
        losses(advice.rule.decide(test.score), test).mean()
    )
    assert found["fallback"]["always"]["cost"] == pytest.approx(
        losses(np.full(1000, -1), test).mean()
    )
    assert found["fallback"]["always"]["error"] == pytest.approx(
        (test.reviewer != test.label).mean()
    )
    assert found["fallback"]["never"]["routed"] == 0
    assert found["headline"].startswith("Route ")
    assert set(advice.figures) >= {"routing", "fallback"}


def test_overall_error_rates_claim_a_saving_that_the_actual_answers_deny(shared):
    whole = pd.read_parquet(shared / "scores" / "adult.parquet")
    frame = pd.DataFrame(
        {"label": whole.label, "score": whole.logistic, "big": 1 * (whole.boosting >= 0.5)}
    )
    rates = {
        "reviewer_miss": 1 - frame.big[frame.label == 1].mean(),
        "reviewer_false_alarm": frame.big[frame.label == 0].mean(),
    }
    costs = {"fp": 1, "fn": 1, "reject": 0.02}
    claimed = rc.advise(frame, fallback="none", **costs, **rates)
    assert "rates on the reviewed cases" in " ".join(repr(claimed).split())
    assert claimed.to_dict()["held_out"]["cost"] == pytest.approx(0.106, abs=0.003)
    actual = rc.advise(
        frame, fallback="big", current=claimed.rule, rule="current", **costs
    ).to_dict()
    assert actual["held_out"]["cost"] == pytest.approx(0.152, abs=0.002)
    assert "does not pay" in actual["headline"]


@pytest.mark.parametrize(
    "more",
    [
        {"max_reject_rate": 0.1},
        {"amount": "amount", "fn_per_amount": 0.1},
        {"amount": "amount", "fn_per_amount": 0.1, "max_reject_rate": 0.1},
        {"group": "person"},
        {"time": "date", "by": "date"},
        {"prior": 0.2},
        {"sensitivity": 0.9},
        {"current": (0.2, 0.6), "volume": 1000, "max_reject_rate": 0.4},
    ],
)
def test_it_works_with_every_other_option(more, tmp_path):
    frame = dated(reviewed(1200)).assign(person=np.arange(1200) // 2)
    frame["amount"] = np.random.default_rng(2).lognormal(3, 0.7, 1200).round(2)
    advice = rc.advise(frame, **{"group": "none"} | COSTS | more)
    amounts = {"amount": frame.amount} if "amount" in more else {}
    decided, found = advice.policy.decide(frame.score, **amounts), advice.to_dict()
    each = losses(decided, frame, fn=10 + more.get("fn_per_amount", 0) * frame.amount)
    prior = more.get("prior", frame.label.mean())
    by_class = [each[frame.label == label].mean() for label in (0, 1)]
    assert found["rules"][found["rule"]]["cost"] == pytest.approx(
        np.dot([1 - prior, prior], by_class)
    )
    assert 0 < (decided == -1).mean() <= more.get("max_reject_rate", 1)
    assert rc.Policy.from_json(advice.policy.to_json()).settings.has_fallback
    advice.report(tmp_path / "report.html")
    assert "Where the fallback errs" in (tmp_path / "report.html").read_text()


def test_the_promise_on_the_system_is_the_walk_of_binomial_tests():
    frame = digits()
    advice = rc.advise(frame, max_error=0.03, **DIGITS)
    small, large = (frame[name] != frame.label for name in ("predicted", "large_model"))
    last = np.inf
    for cut in sorted(set(frame.confidence), reverse=True):
        errors = np.where(frame.confidence >= cut, small, large).sum()
        if stats.binom.cdf(errors, len(frame), 0.03) > 0.05:
            break
        last = cut
    assert (advice.rule.decide(frame.confidence) == 1).sum() == (frame.confidence >= last).sum() > 0
    assert "at most 3% of all cases then end up wrong" in advice.to_dict()["headline"]


def test_where_the_fallback_alone_fails_the_answer_says_so():
    found = rc.advise(digits(), max_error=0.005, **DIGITS).to_dict()
    assert not found["guarantee"]["holds"]
    assert "even if “large_model” takes every case" in found["headline"]


def test_a_class_and_a_verdict_give_the_same_rule():
    frame, costs = digits(), {"defer": True, "error": 10, "reject": 1}
    is_right = frame.pop("large_model") == frame.label
    by_class = rc.advise(digits(), fallback="large_model", **costs).to_dict()["held_out"]
    for name, values in (
        ("large_correct", is_right),
        ("large_wrong", ~is_right),
        ("large", 1 * is_right),
    ):
        found = rc.advise(frame.assign(**{name: values}), fallback=name, **costs).to_dict()
        assert found["held_out"] == by_class


def test_answers_known_only_for_the_reviewed_cases_claim_nothing_outside():
    frame = reviewed(4000)
    partly = frame.assign(
        reviewer=frame.reviewer.where(frame.score.between(0.2, 0.5)).astype("Int64")
    )
    advice = rc.advise(partly, **COSTS)
    found = advice.to_dict()
    assert frame.score[advice.rule.decide(frame.score) == -1].between(0.2, 0.5).all()
    assert found["fallback"]["always"] is found["rules"]["chow"] is None
    assert "known only for scores from ≈0.2" in " ".join(repr(advice).split())
    with pytest.raises(rc.InputError, match="answers are not known"):
        rc.advise(partly, rule="chow", **COSTS)


def test_answers_for_a_sample_of_the_rest_are_weighted():
    frame = reviewed(20_000)
    is_seen = frame.score.between(0.2, 0.5) | (np.random.default_rng(4).random(20_000) < 0.2)
    partly = frame.assign(reviewer=frame.reviewer.where(is_seen).astype("Int64"))
    always = rc.advise(partly, **COSTS).to_dict()["fallback"]["always"]
    assert always["error"] == pytest.approx((frame.reviewer != frame.label).mean(), rel=0.12)


def test_a_reviewers_column_and_one_of_probabilities_get_a_question(run):
    frame, costs = (
        reviewed(500),
        {"fp": 5, "fn": 10, "reject": 0.3, "label": "label", "score": "score"},
    )
    assert offers(run("fit", frame=frame, **costs), "--fallback reviewer", "--fallback none")
    assert run("fit", frame=frame, label="label", sensitivity=0.9).code == 0
    soft = frame.assign(reviewer=0.1 + 0.8 * frame.reviewer + frame.score / 100)
    assert offers(run("fit", frame=soft, fallback="reviewer", **costs), "--fallback-threshold 0.5")
    words = frame.replace({"label": {0: "ok", 1: "fraud"}, "reviewer": {0: "OK", 1: "Fraud"}})
    rule = rc.advise(frame, fallback="reviewer", **costs).rule
    assert rc.advise(soft, fallback="reviewer", fallback_threshold=0.5, **costs).rule == rule
    assert rc.advise(words, fallback="reviewer", positive="fraud", **costs).rule == rule


def test_blanks_among_a_fallbacks_answers_may_be_its_failures(run):
    frame = reviewed(2_000)
    has_failed = (frame.reviewer != frame.label) & (frame.index % 2 == 0)
    blank = frame.assign(reviewer=frame.reviewer.mask(has_failed).astype("Int64"))
    asked = run("fit", frame=blank, **COSTS)
    assert offers(asked, "--fallback-blank wrong", "--fallback-blank unseen")
    counted = rc.advise(blank, fallback_blank="wrong", **COSTS)
    whole = rc.advise(frame, **COSTS)
    assert counted.to_dict()["fallback"] == whole.to_dict()["fallback"]
    later = rc.advise(blank, policy=counted.policy).to_dict()
    assert later["cost"] == rc.advise(frame, policy=whole.policy).to_dict()["cost"]


def test_check_uses_a_fallback_where_the_file_has_one(run):
    policy = rc.advise(reviewed(4000), **COSTS).policy
    policy.save("policy.json")
    frame = reviewed(4000, seed=1)
    decided = policy.decide(frame.score)
    seen = frame.assign(reviewer=frame.reviewer.where(decided == -1).astype("Int64"))
    found = as_json(run("check", "policy.json", frame=seen, json=True))
    [cost] = (each for each in found["findings"] if each["measure"] == "cost")
    assert found["holds"]
    assert cost["observed"] == pytest.approx(losses(decided, frame).mean())
    assert run("check", "policy.json", frame=frame.assign(reviewer=0)).code == 1
    without = frame.drop(columns="reviewer")
    assert run("check", "policy.json", frame=without).code == 0
    assert run("apply", "policy.json", "-o", "out.csv", frame=without).code == 0
    assert offers(run("refit", "policy.json", frame=without), "--fallback")
    assert run("refit", "policy.json", frame=seen).code == 0


def test_check_judges_the_promise_on_the_whole_system(run):
    frame = digits()
    rc.advise(frame, max_error=0.03, **DIGITS).policy.save("policy.json")
    assert run("check", "policy.json", frame=frame).code == 0
    assert run("check", "policy.json", frame=frame.drop(columns="large_model")).code == 0
    worse = run("check", "policy.json", frame=frame.assign(large_model=frame.predicted))
    assert worse.code == 1
    assert "of all cases end up wrong" in worse.out


@pytest.mark.slow
def test_on_real_scores_the_rule_is_near_the_best_and_its_claims_hold(shared):
    frame = pd.read_parquet(shared / "scores" / "adult.parquet")
    settings = Settings.of(fallback_routing.TASKS["two thresholds"])
    wholes = (
        fallback_routing.routed(frame, model, defers=False)
        for model in fallback_routing.SMALL_MODELS
    )
    found = pd.DataFrame(
        [fallback_routing.with_costs(whole, settings, 10) for whole in wholes]
    ).mean()
    assert found["excess"] <= 0.025
    assert stats.binom.cdf(round(30 * found["covered"]), 30, 0.9) > 0.05  # no sign of under 90%
    found = fallback_routing.with_promise(fallback_routing.routed(frame, "knn", defers=True), 200)
    assert found["promised"] > 0.5
    assert found["missed"] <= 0.06


@pytest.mark.parametrize("seed", range(5))
def test_everything_is_routed_where_even_the_surest_answers_are_worse(seed):
    generator = np.random.default_rng(seed)
    confidence = np.minimum(generator.uniform(0.5, 1.05, 700), 1)
    frame = pd.DataFrame({"correct": generator.random(700) < 0.3, "confidence": confidence})
    frame["large_correct"] = generator.random(700) < 0.95
    options = {"label": "correct", "fallback": "large_correct", "direction": "higher"}
    rule = rc.advise(frame, defer=True, error=1, reject=0.03, **options).rule
    assert (rule.decide(confidence) == -1).all()


def test_held_out_tables_have_the_error_of_the_whole_system(run):
    options = DIGITS | {"max_error": 0.03, "label": "label", "predicted": "predicted"}
    printed = run("compare", frame=digits(), score="confidence", **options).out
    (in_verdict,) = re.findall(r"([\d.]+%) of all cases end up wrong", " ".join(printed.split()))
    (row,) = (line for line in printed.splitlines() if "(in use)" in line)
    assert row.split()[-1] == in_verdict
    assert "On the fitting data" not in printed


def test_a_refit_sets_the_systems_errors_side_by_side(run):
    frame = reviewed(1_000)
    assert run("fit", frame=frame, save="policy.json", **COSTS).code == 0
    later = reviewed(1_000, seed=1)
    printed = run("refit", "policy.json", frame=later, save="new.json").out
    (row,) = (line for line in printed.splitlines() if "Wrong in the end" in line)
    decided = rc.Policy.load("policy.json").rule.decide(later.score)
    wrong = (np.where(decided == -1, later.reviewer, decided) != later.label).mean()
    assert float(row.split()[-2].rstrip("%")) == pytest.approx(100 * wrong, abs=0.051)
