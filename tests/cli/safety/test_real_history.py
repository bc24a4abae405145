"""Chosen labels, cases that drift, a test set, and files that are not what they seem."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import rejectcore as rc
from tests.cli.safety.support import as_json, offers, simulated
from tests.samples import history
from tests.samples.history import COSTS, flags, labelled_where, losses, thinned
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BY_AMOUNT = {"amount": "amount", "fn_per_amount": 0.3, "fp": 5, "reject": 1}
WAYS_IN = {
    "costs": COSTS,
    "targets": {"sensitivity": 0.8},
    "a capacity": {"miss_weight": 5},
    "amounts": BY_AMOUNT,
    "deferring": {"defer": True, "error": 10, "reject": 1, "label": "correct", "score": "score"},
}


def for_way(frame, way):
    if way == "deferring":
        return frame.rename(columns={"label": "correct"})
    return frame.assign(amount=np.random.default_rng(2).lognormal(4, 0.5, len(frame)).round(2))


def decided(advice, frame):
    amounts = {"amount": frame.amount} if hasattr(advice.rule, "bands") else {}
    return advice.policy.decide(frame.score, **amounts)


def text_of(advice):
    return " ".join(repr(advice).split())


@pytest.fixture
def run(command, here):
    def go(*words, frame, **options):
        frame.to_csv("cases.csv", index=False)
        return command(*words, "cases.csv", *flags(options))

    return go


# Labels that something chose


def test_a_target_that_depends_on_a_range_without_labels_is_not_promised(run):
    whole = pd.read_csv(ROOT / "data" / "payments.csv")
    frame = whole.assign(fraud=whole.fraud.where(whole.score < 0.3).astype("Int64"))
    asked = run("fit", frame=frame, specificity=0.99)
    assert offers(asked, "--labelled-by score", "--labelled-by unknown", "--labelled-by none")
    options = {"specificity": 0.99, "sensitivity": 0.8, "labelled_by": "score", "json": True}
    found = as_json(run("fit", frame=frame, **options))
    targets, rule = found["targets"], found["rules"]["guaranteed"]
    assert (targets["specificity"]["holds"], rule["upper"]) == (False, "inf")
    assert targets["sensitivity"]["holds"]
    assert (whole.score[whole.fraud == 1] >= rule["lower"]).mean() >= 0.8
    assert found["labels"]["blind_share"] == pytest.approx((whole.score >= 0.3).mean())
    assert found["labels"]["cases_to_label"] == 210


@pytest.mark.parametrize("lacks", ["score >= 0.4", "score < 0.1", "0.2 <= score < 0.5"])
def test_bounds_hold_the_true_cost_and_no_estimate_is_given(lacks):
    whole = simulated(6000)
    advice = rc.advise(labelled_where(whole, ~whole.eval(lacks)), labelled_by="score", **COSTS)
    found = advice.to_dict()
    assert found["held_out"]["low"] < losses(advice.rule, whole).mean() < found["held_out"]["high"]
    assert found["held_out"]["cost"] is found["rules"]["blended"]["cost"] is None
    assert found["held_out"]["baseline"]["saving"] is None
    assert advice.policy.expected.held_out_cost is None
    assert "Label about" in text_of(advice)


def test_a_threshold_beyond_the_labels_does_not_approve_everything():
    whole = simulated(20_000, prior=0.1)
    frame = labelled_where(whole, whole.score < 0.15)
    rule = rc.advise(frame, labelled_by="score", fp=10, fn=10, reject=3).rule
    assert (rule.lower, rule.upper) == pytest.approx((0.3, 0.7), abs=0.1)


def test_weights_correct_the_cost_and_the_thresholds():
    whole = simulated(20_000)
    advice = rc.advise(thinned(whole), labelled_by="score", **COSTS)
    found, true = advice.to_dict()["held_out"], losses(advice.rule, whole).mean()
    assert found["low"] < true < found["high"]
    assert true < 1.01 * losses(rc.Rule(0.05, 0.8), whole).mean()
    ignored = rc.advise(thinned(whole), labelled_by="none", **COSTS).to_dict()["held_out"]
    assert not ignored["low"] < true < ignored["high"]
    assert "of the weight" not in text_of(advice)


@pytest.mark.parametrize("answer", ["score", "unknown", "none"])
@pytest.mark.parametrize("way", WAYS_IN)
def test_rows_without_a_label_count_for_the_shares_and_the_cap(way, answer):
    whole = simulated(1500)
    frame, cap = for_way(thinned(whole, share=0.3), way), {"max_reject_rate": 0.1}
    options = WAYS_IN[way] | ({} if way == "targets" else cap)
    advice = rc.advise(frame, labelled_by=answer, **options)
    found, reviewed = advice.to_dict(), (decided(advice, frame) == -1).mean()
    assert found["rules"][found["rule"]]["reject_rate"] == pytest.approx(reviewed)
    assert advice.policy.expected.reject_rate == pytest.approx(reviewed)
    assert way == "targets" or 0.04 < reviewed < 0.1
    assert "nan" not in repr(advice) + advice._repr_html_().lower().split("<script")[0]
    assert rc.Policy.from_json(advice.policy.to_json()) == advice.policy


def test_an_older_decision_is_offered_and_its_values_are_the_strata(run):
    whole, generator = simulated(6000), np.random.default_rng(3)
    is_flagged = generator.random(6000) < np.where(whole.label, 0.7, 0.15)
    frame = labelled_where(whole, is_flagged | (generator.random(6000) < 0.2))
    frame["old_decision"] = np.where(is_flagged, "flag", "pass")
    assert offers(run("fit", frame=frame, **COSTS), "--labelled-by old_decision")
    advice = rc.advise(frame, labelled_by="old_decision", **COSTS)
    assert advice.to_dict()["prior"] == pytest.approx(whole.label.mean(), abs=0.02)


def test_with_unknown_there_are_thresholds_and_no_promise():
    advice = rc.advise(thinned(simulated(3000)), labelled_by="unknown", sensitivity=0.9)
    assert np.isfinite(advice.rule.lower)
    assert not advice.to_dict()["targets"]["sensitivity"]["holds"]
    assert advice.policy.promised == {}
    assert "at least 90%" not in text_of(advice)


def test_blanks_at_random_get_no_question_and_a_table_of_counts_gets_it(run):
    whole = simulated(3000)
    at_random = labelled_where(whole, np.random.default_rng(5).random(3000) < 0.5)
    assert run("fit", frame=at_random, **COSTS).code == 0
    rows = thinned(whole.round(2))
    counts = rows.value_counts(dropna=False).rename("n").reset_index()
    assert offers(run("fit", frame=counts, count="n", **COSTS), "--labelled-by")
    options = {"labelled_by": "score", **COSTS}
    assert rc.advise(counts, count="n", **options).rule == rc.advise(rows, **options).rule


@pytest.mark.parametrize("keeps_blank_rows", [False, True])
def test_sampling_weights_allow_a_promise_that_is_true(keeps_blank_rows):
    whole, missed = simulated(30_000, prior=0.6, distance=1.2), 0
    chances = np.where(whole.score > 0.8, 0.25, 0.03)
    for seed in range(8):
        is_drawn = np.random.default_rng(seed + 1).random(len(whole)) < chances
        frame = labelled_where(whole, is_drawn).rename(columns={"label": "correct"})
        frame = frame.assign(weight=1 / chances)[is_drawn | keeps_blank_rows]
        advice = rc.advise(frame, defer=True, max_error=0.25, weight="weight", score="score")
        assert advice.to_dict()["guarantee"]["holds"]
        missed += whole.label[advice.rule.decide(whole.score) == 1].mean() < 0.75
    assert missed <= 1


def test_a_prior_beside_a_range_without_labels_is_refused():
    whole = simulated(2000)
    with pytest.raises(rc.InputError, match="leave out prior"):
        rc.advise(labelled_where(whole, whole.score < 0.4), labelled_by="score", prior=0.1, **COSTS)


def test_check_and_refit_take_the_policys_zones_as_what_chose_the_labels(run):
    policy = rc.advise(thinned(simulated(8000), share=0.3), labelled_by="score", **COSTS).policy
    policy.save("policy.json")
    whole = simulated(8000, seed=7)
    is_drawn = np.random.default_rng(1).random(8000) < 0.15
    frame = labelled_where(whole, (policy.decide(whole.score) == -1) | is_drawn)
    checked = as_json(run("check", "policy.json", frame=frame, json=True))
    [cost] = (each for each in checked["findings"] if each["measure"] == "cost")
    assert checked["holds"]
    assert cost["observed"] == pytest.approx(losses(policy, whole).mean(), rel=0.1)
    refitted = as_json(run("refit", "policy.json", frame=frame, json=True))["new"]
    assert (refitted["lower"], refitted["upper"]) == pytest.approx((0.05, 0.8), abs=0.06)


def test_a_policy_from_a_range_without_labels_raises_no_false_alarm(run):
    first = simulated(8000)
    frame = labelled_where(first, first.score < 0.4)
    rc.advise(frame, labelled_by="score", **COSTS).policy.save("policy.json")
    assert run("check", "policy.json", frame=simulated(8000, seed=7)).code == 0


# Cases that drift


def test_dates_get_a_question_only_where_the_cases_change_along_them(run):
    assert run("fit", frame=history.dated(simulated(6000)), **COSTS).code == 0
    for frame in (history.sliding(simulated(6000)), history.with_rising_prevalence(6000)):
        assert offers(run("fit", frame=frame, **COSTS), "--time date", "--time none")
    assert run("fit", frame=frame, time="none", **COSTS).code == 0


def test_a_steady_year_is_fitted_whole_and_tested_on_its_latest_cases():
    frame = history.dated(simulated(5000))
    advice = rc.advise(frame, time="date", **COSTS)
    found = advice.to_dict()
    assert advice.rule == rc.advise(frame, **COSTS).rule
    is_latest = frame.date >= found["parts"]["latest_from"]
    earlier = rc.advise(frame[~is_latest], **COSTS).rule
    assert is_latest.mean() == pytest.approx(0.2, abs=0.005)
    assert found["held_out"]["cost"] == pytest.approx(losses(earlier, frame[is_latest]).mean())
    by_month = frame.assign(cost=losses(advice.rule, frame)).groupby(frame.date.str[:7])
    timeline = pd.DataFrame(found["time"]["timeline"]).set_index("period")
    assert timeline.cost.to_dict() == pytest.approx(by_month.cost.mean().to_dict())
    assert timeline.prevalence.to_dict() == pytest.approx(by_month.label.mean().to_dict())


@pytest.mark.parametrize("way", WAYS_IN)
def test_sliding_scores_are_fitted_on_the_latest_cases_and_void_a_promise(run, way):
    frame = for_way(history.sliding(simulated(6000), 2), way)
    options = WAYS_IN[way] | ({} if way == "targets" else {"max_reject_rate": 0.2})
    advice = rc.advise(frame, time="date", **options)
    found, latest = advice.to_dict(), frame.tail(1200)
    # To defer, both fits fill the cap on the latest rows, and so neither wins.
    assert found["parts"]["fitted_on"] == ("all" if way == "deferring" else "latest")
    assert "Check the rule again within 5 weeks" in text_of(advice)
    assert "95% confidence" not in text_of(advice)
    assert advice.policy.promised == {}
    assert way == "targets" or (decided(advice, latest) == -1).mean() < 0.19
    report = run("report", "-o", "-", frame=frame, time="date", **options)
    assert "The cases along time" in report.out


def test_a_change_of_prevalence_voids_a_predictive_value_and_no_sensitivity():
    frame = history.with_rising_prevalence(8000)
    found = rc.advise(frame, time="date", sensitivity=0.9, ppv=0.7).to_dict()
    assert found["time"]["drift"] == {"prevalence": True, "scores": False}
    assert (found["targets"]["sensitivity"]["holds"], found["targets"]["ppv"]["holds"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    "written",
    [
        lambda dates: dates.dt.strftime("%d/%m/%Y"),
        lambda dates: dates.dt.strftime("%Y-%m-%dT%H:%M:%S"),
        lambda dates: dates.dt.tz_localize("Asia/Tokyo"),
        lambda dates: dates.dt.date,
        lambda dates: dates.astype("datetime64[s]").astype("int64"),
        lambda dates: dates.astype("datetime64[ms]").astype("int64"),
    ],
)
def test_dates_are_read_however_they_are_written(written):
    frame = history.dated(simulated(1000))
    other = frame.assign(date=written(pd.to_datetime(frame.date)))
    found, usual = (
        rc.advise(each, time="date", by="date", sensitivity=0.9).to_dict()
        for each in (other, frame)
    )
    assert (found["time"], found["parts"], found["by"]) == (
        usual["time"],
        usual["parts"],
        usual["by"],
    )


def test_late_labels_get_a_question_in_a_fit_and_are_set_aside_in_a_check(run):
    frame = history.with_late_labels(20_000, seed=1)
    rc.advise(simulated(20_000, prior=0.1), **COSTS).policy.save("policy.json")
    for words in (["fit", *flags(COSTS)], ["refit", "policy.json"]):
        asked = run(*words, frame=frame)
        assert offers(asked, "--mature-until 2025-11", "--mature-until none")
    until = re.search(r"until (\S+) if", " ".join(asked.err.split()))[1]
    assert until < "2025-11-20"
    found = as_json(run("fit", frame=frame, mature_until=until, json=True, **COSTS))
    assert found["prior"] == pytest.approx(frame.label[frame.date <= until].mean())
    checked = run("check", "policy.json", frame=frame, json=True)
    assert (checked.code, json.loads(checked.out)["next_step"]) == (0, "nothing")
    assert run("check", "policy.json", frame=frame, mature_until="none").code == 1


# A test set


@pytest.mark.parametrize(
    "words",
    [
        ("train", "test"),
        ("derivation", "validation"),
        ("Development", "External"),
        ("validation", "holdout"),
    ],
)
def test_with_a_split_every_held_out_figure_is_the_test_rows(run, words):
    fitting, test = simulated(900), simulated(300, seed=1, prior=0.5, distance=1)
    frame = pd.concat([fitting.assign(part=words[0]), test.assign(part=words[1])])
    advice = rc.advise(frame, split="part", **COSTS)
    assert advice.rule == rc.advise(fitting, **COSTS).rule
    cost, found = losses(advice.rule, test).mean(), advice.to_dict()
    counts = pd.crosstab(test.label, advice.rule.decide(test.score))[[0, -1, 1]].to_numpy()
    assert found["held_out"]["cost"] == pytest.approx(cost)
    assert found["rules"]["blended"]["held_out"]["counts"] == counts.tolist()
    assert advice.policy.expected.held_out_cost.mean == pytest.approx(cost)
    if words[0] == "train":
        page = run("report", "-o", "-", frame=frame, split="part", volume=1000, **COSTS).out
        assert f"{1000 * cost:,.0f}" in page.partition("How the rules do")[0]


def test_compare_counts_mistakes_among_the_test_rows(run):
    fitting, test = simulated(900), simulated(300, seed=1)
    frame = pd.concat([fitting.assign(part="derivation"), test.assign(part="test")])
    options = {"sensitivity": 0.9, "specificity": 0.9}
    calls = rc.advise(fitting, **options).rule.decide(test.score)
    misses, alarms = ((calls == call) & (test.label != call) for call in (0, 1))
    printed = run("compare", frame=frame, split="part", **options).out
    assert re.search(rf"\s{misses.sum()}\s+{alarms.sum()}\s+{(calls == -1).sum()}\n", printed)


def test_validation_gets_a_question_where_it_could_be_either(run):
    frame = simulated(900).assign(cohort=np.repeat(["derivation", "validation", "external"], 300))
    asked = run("fit", frame=frame, split="cohort", **COSTS)
    assert offers(asked, "--test-part external", "--test-part validation")
    for part, fitted in (("external", 600), ("validation", 300)):
        found = rc.advise(frame, split="cohort", test_part=part, **COSTS).to_dict()["parts"]
        assert (found["fitted"], found["tested"]) == (fitted, 300)


# Files that are not what they seem


def first_caution(frame, **options):
    return text_of(rc.advise(frame, **COSTS, **options)).partition("Caution:")[2][:160]


def test_a_forests_own_training_scores_get_the_first_caution():
    features, labels = make_classification(1200, flip_y=0.2, random_state=0)
    forest = RandomForestClassifier(40, random_state=0).fit(features[:600], labels[:600])
    frame = pd.DataFrame({"label": labels, "score": forest.predict_proba(features)[:, 1]})
    assert "own training cases" in first_caution(frame[:600])
    assert "own training cases" not in first_caution(frame[600:])


def test_a_rebalanced_sample_gets_the_first_caution_until_it_has_its_prior():
    whole = simulated(30_000, prior=0.02)
    frame = whole.groupby("label").head(500)
    assert re.search(r"rebalanced sample: 50%.* about (1\.[6-9]|2(\.\d)?)%", first_caution(frame))
    assert "rebalanced" not in first_caution(frame, prior=0.02)
