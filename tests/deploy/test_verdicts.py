"""What `check` concludes, what it asks instead, and the step that it ends in."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import rejectcore as rc
from rejectcore.analysis.settings import Settings
from rejectcore.core.targets import Targets
from rejectcore.present.report import policy_report_html
from tests.deploy.test_check import COSTS, Desk, cases
from tests.present.test_claims import plain
from tests.release.record import FROZEN


@pytest.fixture
def desk(tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path, command)


def outcome(result):
    return result["verdict"], result["next_step"], result["holds"]


def at_rates(policy, positives, missed, negatives):
    """Cases well inside the zones, of which exactly so many positives are ruled out."""
    low, high = policy.rule.lower - 1, policy.rule.lower + 1
    scores = [low] * missed + [high] * (positives - missed) + [low, high] * (negatives // 2)
    return pd.DataFrame({"outcome": ["fraud"] * positives + ["ok"] * negatives, "m": scores})


def test_a_missed_target_is_the_headline_whatever_the_floor(desk):
    policy = desk.fit(cases(3000, seed=0), costs=None, targets=Targets(sensitivity=0.97))
    new = at_rates(policy, 5000, 220, 10_000)
    result = desk.check(new, "--floor", "1")
    assert (outcome(result), result["drifted"]) == (("broken_limit", "refit", False), set())
    assert result["notes"].startswith("Your target is missed: the sensitivity is 95.6%")
    exact = binomtest(220, 5000, 0.03, alternative="greater").pvalue
    assert result["limits"][0]["p_value"] == pytest.approx(2 * exact)


def test_a_target_that_may_be_missed_by_chance_is_not_green(desk):
    policy = desk.fit(cases(3000, seed=0), costs=None, targets=Targets(sensitivity=0.95))
    result = desk.check(at_rates(policy, 100, 8, 240), "--floor", "1")
    assert outcome(result) == ("too_few_cases", "wait", True)
    times = round(result["cases_needed"] / 340 + 0.5)
    enough = at_rates(policy, 100 * times, 8 * times, 240 * times)
    assert desk.check(enough, "--floor", "1")["verdict"] == "broken_limit"


def test_targets_beside_another_rule_were_never_promised(desk):
    desk.fit(cases(3000, seed=0), targets=Targets(sensitivity=0.999), rule="roc")
    result = desk.check(cases(5000))
    assert (outcome(result), result["limits"]) == (("holds", "nothing", True), [])
    assert "never promised" in result["notes"]


def test_a_ppv_is_judged_from_the_labels_of_its_zone_alone(desk):
    policy = desk.fit(cases(3000, seed=0), costs=None, targets=Targets(ppv=0.8, sensitivity=0.9))
    new = cases(6000, prior=0.1)
    flagged = policy.decide(new.m) == 1
    result = desk.check(new.assign(outcome=new.outcome.where(flagged)))
    limits = {each["measure"]: each for each in result["limits"]}
    assert limits["ppv"]["observed"] == pytest.approx((new.outcome[flagged] == "fraud").mean())
    assert (limits["ppv"]["broken"], limits["sensitivity"]["observed"]) == (True, None)
    assert outcome(result) == ("broken_limit", "source", False)


@pytest.mark.slow
def test_a_cap_is_broken_by_a_change_and_explained_by_a_full_fit(desk):
    policy = desk.fit(cases(5000, seed=0), max_reject_rate=0.01)
    new = cases(20_000)
    new.loc[:339, "m"] = policy.rule.lower
    result = desk.check(new, "--floor", "0.05")
    assert (outcome(result), result["drifted"]) == (("broken_limit", "refit", False), set())
    assert result["notes"].startswith("Your cap is exceeded")

    new = cases(20_000)
    for seed in range(20):  # a fit that its sample happened to flatter
        policy = desk.fit(cases(400, seed=seed), max_reject_rate=0.1)
        if 0.11 < np.mean(policy.decide(new.m) == -1) < 0.125:
            break
    result = desk.check(new)
    assert outcome(result) == ("cap_explained", "refit", True)
    assert result["notes"].startswith("Nothing has changed")
    assert "--cap-confidence 0.95" in result["refit_command"]
    assert desk.command(*shlex.split(result["refit_command"])[1:]).code == 0
    surer = rc.Policy.load("policy-refit.json")
    assert np.mean(surer.decide(cases(200_000, seed=99).m) == -1) < 0.1


def test_too_few_cases_say_how_many_it_takes(desk):
    desk.fit(cases(3000, seed=0))
    result = desk.check(cases(3))
    assert outcome(result) == ("too_few_cases", "wait", True)
    assert "holds" not in desk.run(cases(3))[1]
    assert desk.check(cases(result["cases_needed"] + 10))["verdict"] == "holds"
    assert desk.check(cases(3), "--checks", "52")["cases_needed"] > result["cases_needed"]


def test_copies_of_a_row_count_once_under_their_group(desk):
    def copies(frame):
        return frame.assign(patient=frame.index).loc[frame.index.repeat(8)]

    def chances(result):
        return [each["p_value"] for each in result["findings"]]

    new = cases(400)
    desk.fit(cases(400, seed=0), rule="current", current=(0.0, 1.5))
    plain_rows = chances(desk.check(new))
    desk.fit(copies(cases(400, seed=0)), {"group": "none"}, rule="current", current=(0.0, 1.5))
    assert not desk.check(copies(new))["holds"]
    named = desk.check(copies(new), "--group", "patient")
    desk.fit(copies(cases(400, seed=0)), rule="current", current=(0.0, 1.5))
    remembered = desk.check(copies(new))
    assert remembered["groups"] == 400
    for result in (named, remembered, desk.check(copies(new).drop(columns="patient"))):
        assert result["holds"]
        assert chances(result) == pytest.approx(plain_rows, rel=0.5)


@pytest.mark.slow
@pytest.mark.parametrize("word", ["unknown", "Not reviewed", "pending", "-1", "open", "-"])
@pytest.mark.parametrize("classes", [("ok", "fraud"), ("0", "1")])
def test_an_unknown_label_is_a_blank(desk, word, classes):
    def relabelled(frame):
        return frame.assign(outcome=np.array(classes)[1 * (frame.outcome == "fraud")])

    policy = desk.fit(relabelled(cases(600, seed=0)), {"positive": classes[1]})
    new = relabelled(cases(1000))
    seen = policy.decide(new.m) == -1
    blank = desk.check(new.assign(outcome=new.outcome.where(seen)))
    with_word, flags = new.assign(outcome=new.outcome.where(seen, word)), []
    if word == "open":  # which could be either class, or none
        status, _, said = desk.run(with_word)
        assert (status, "--missing open" in said) == (2, True)
        flags = ["--missing", word]
    worded = desk.check(with_word, *flags)
    assert (worded["findings"], worded["holds"]) == (blank["findings"], True)
    assert worded["labelled_rows"] == seen.sum()


def test_labels_of_the_positives_alone_are_no_drift(desk):
    desk.fit(cases(1000, seed=0))
    new = cases(2000)
    for rest in (None, "not reviewed"):
        result = desk.check(new.assign(outcome=new.outcome.where(new.outcome == "fraud", rest)))
        assert result["holds"]
        assert "Only positives have a label" in result["notes"]
    status, _, said = desk.run(new.assign(outcome=new.outcome.replace("ok", "open")))
    assert (status, "--missing open" in said) == (2, True)


@pytest.mark.parametrize(("name", "as_digits"), [("verdict", False), ("chargeback", True)])
def test_labels_under_another_name_get_a_question(desk, name, as_digits):
    desk.fit(cases(1000, seed=0))
    new = cases(2000)
    shuffled = new.pop("outcome").sample(frac=1, random_state=0).to_numpy()
    new[name] = 1 * (shuffled == "fraud") if as_digits else shuffled
    status, _, said = desk.run(new)
    assert (status, f"--label {name}" in said, "--label none" in said) == (2, True, True)
    assert desk.check(new, "--label", "none")["labelled_rows"] == 0
    result = desk.check(new, "--label", name, *("--positive", "1") * as_digits)
    assert outcome(result) == ("drift", "source", False)
    assert "do not tell the classes apart" in result["notes"]


def test_flags_among_the_features_get_a_notice_and_no_question(desk):
    desk.fit(cases(1000, seed=0))
    new = cases(1000).drop(columns="outcome")
    result = desk.check(new.assign(abroad=new.index % 2, weekend=1 * (new.index % 7 < 2)))
    assert result["holds"]
    assert "If 'abroad' or 'weekend' holds them" in desk.said


@pytest.mark.parametrize(
    ("fitted", "new", "answer"), [(1, 100, "percent"), (100, 1, "probability")]
)
def test_scores_a_hundred_times_off_get_a_question(desk, fitted, new, answer):
    def scaled(frame, top):
        return frame.assign(m=top / (1 + np.exp(-frame.m)))

    desk.fit(scaled(cases(1000, seed=0), fitted))
    usual = desk.check(scaled(cases(1000), fitted))
    status, _, said = desk.run(scaled(cases(1000), new))
    assert (status, f"--scale {answer}" in said) == (2, True)
    assert desk.check(scaled(cases(1000), new), "--scale", answer)["findings"] == usual["findings"]


@pytest.mark.parametrize("decisions", [(-1,), (-1, 1)])
def test_only_the_reviewed_rows_get_a_question(desk, decisions):
    policy = desk.fit(cases(2000, seed=0))
    new = cases(2000)
    new = new[np.isin(policy.decide(new.m), decisions)]
    status, _, said = desk.run(new)
    assert (status, "--rows selected or --rows all" in said) == (2, True)
    result = desk.check(new, "--rows", "selected")
    assert (result["holds"], {measure for measure, _ in result["by"]}) == (True, {"positives"})
    assert desk.check(new, "--rows", "all")["verdict"] == "drift"
    assert outcome(desk.check(cases(2000).assign(m=policy.rule.lower))) == (
        "drift",
        "source",
        False,
    )


WAYS = {
    **{rule: {"rule": rule} for rule in ("blended", "roc", "calibrated", "no_reject")},
    "current": {"rule": "current", "current": (0.0, 1.5)},
    "targets": {"costs": None, "targets": Targets(sensitivity=0.9, npv=0.9, ppv=0.6)},
    "capacity": {"costs": None, "max_reject_rate": 0.1, "miss_weight": 2, "cap_confidence": 0.9},
    "prior": {"prior": 0.3},
}


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_drift_ends_in_a_refit_that_keeps_the_settings_and_then_holds(desk, way):
    old = desk.fit(cases(800, seed=0), **WAYS[way])
    before = Path("policy.json").read_bytes()
    result = desk.check(cases(1200, shift=-1), "--report", "check.html")
    assert (result["next_step"], result["holds"]) == ("refit", False)
    done = desk.command(*shlex.split(result["refit_command"])[1:])
    assert (done.code, Path("policy.json").read_bytes()) == (0, before)
    assert re.search(r"Old rule +New rule", done.out)
    new = rc.Policy.load("policy-refit.json")
    kind = "roc" if way == "current" else old.settings.kind
    assert new.settings == Settings(**vars(old.settings) | {"rule": kind})
    assert (new.score_name, new.negative_name, new.positive_name) == ("m", "ok", "fraud")
    reading = ("--label", "outcome", "--score", "m", "--positive", "fraud")
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in new.settings.options.items()
        if name not in ("joint", "current")
    ]
    assert desk.command("fit", "cases.csv", *reading, *flags, "--save", "fitted.json").code == 0
    assert rc.Policy.load("fitted.json").rule == new.rule

    page = plain(Path("check.html").read_text(encoding="utf-8"))
    for words in (hashlib.sha256(before).hexdigest(), old.digest, new.digest, "Next: refit"):
        assert words in page
    if old.settings.costs is None:
        assert "cost" not in (page + done.out + plain(policy_report_html(old))).lower()
    assert "policy-refit-2.json" in desk.check(cases(1200, shift=-1))["refit_command"]
    desk.file(cases(1200, seed=2, shift=-1))
    assert desk.command("check", "policy-refit.json", "cases.csv").code == 0


def test_the_refit_measures_the_old_rule_as_the_rows_do_and_never_overwrites_it(desk):
    old, new = desk.fit(cases(800, seed=0)), cases(1000, shift=-1)
    files = "policy.json", desk.file(new)
    found = json.loads(desk.command("refit", *files, "--json").out)
    paid = rc.evaluate(old.rule, rc.roc(new.outcome == "fraud", new.m), COSTS)
    assert found["old"]["cost"] == pytest.approx(paid.cost)
    assert np.array(found["old"]["table"]) == pytest.approx(paid.table)
    refused = desk.command("refit", *files, "--save", "policy.json")
    assert (refused.code, "never overwritten" in refused.err) == (2, True)
    desk.file(new.assign(outcome=new.outcome.where(old.decide(new.m) != 0)))
    assert "Without more labels, the new rule's cost" in desk.command("refit", *files).out
    desk.file(new.assign(outcome=new.outcome.where(new.index % 2 == 0)))
    assert "the same 500 labelled cases" in desk.command("refit", *files).out


@pytest.mark.slow
@pytest.mark.parametrize("policy", sorted(FROZEN.glob("policy_*.json")), ids=lambda path: path.stem)
def test_a_released_policy_is_checked_reported_and_refitted(desk, policy):
    file = FROZEN / "cases.csv"
    assert desk.command("check", policy, file, "--report", "check.html").code == 0
    assert hashlib.sha256(policy.read_bytes()).hexdigest() in Path("check.html").read_text("utf-8")
    assert rc.Policy.load(policy).digest in policy_report_html(rc.Policy.load(policy))
    assert desk.command("refit", policy, file, "--save", "new.json").code == 0
    assert desk.command("apply", "new.json", file, "-o", "decided.csv").code == 0


def test_a_policy_keeps_its_names_and_the_column_can_take_another(desk):
    desk.file(cases(300).assign(Decision="old"))
    flags = shlex.split("--score m --fp 5 --fn 10 --reject 1 --names pay,ask,refuse")
    assert desk.command("fit", "cases.csv", *flags, "--save", "first.json").code == 0
    assert desk.command("refit", "first.json", "cases.csv", "--save", "policy.json").code == 0
    assert "'refuse'" in desk.command("sql", "policy.json").out
    assert "(--column)" in desk.command("apply", "policy.json", "cases.csv", "-o", "out.csv").err
    desk.command("apply", "policy.json", "cases.csv", "-o", "out.csv", "--column", "route")
    decided = pd.read_csv("out.csv")
    assert (set(decided.route), set(decided.Decision)) == ({"pay", "ask", "refuse"}, {"old"})


@pytest.mark.parametrize("crash", [MemoryError(), RuntimeError("x"), SystemExit(1), EOFError()])
def test_a_crash_never_exits_1(desk, monkeypatch, crash):
    def crashing(*_, **__):
        raise crash

    desk.fit(cases(100, seed=0))
    monkeypatch.setattr("rejectcore.deploy.check.check_policy", crashing)
    status, _, said = desk.run(cases(100))
    assert (status, "Traceback" in said) == (2, False)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_closed_pipe_or_a_full_log_never_exits_1(desk):
    desk.fit(cases(300, seed=0))
    line = [sys.executable, "-u", "-m", "rejectcore", "check", "policy.json", "cases.csv"]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, Path("/dev/full").open("wb") as full:
        for out, err in ((pipe, subprocess.DEVNULL), (full, full), (subprocess.DEVNULL, full)):
            assert subprocess.run(line, stdout=out, stderr=err, check=False).returncode not in (
                0,
                1,
            )


def test_labels_that_go_with_the_score_are_no_sample_of_their_zone(desk):
    policy, new = desk.fit(cases(3000, seed=0)), cases(3000, seed=1)
    label, score = policy.label_name, policy.score_name
    top = new[score][policy.decide(new[score]) == 1].median()
    chosen = desk.check(new.assign(**{label: new[label].where(new[score] > top)}))
    assert (chosen["holds"], "no random sample" in chosen["notes"]) == (True, True)
    at_random = desk.check(new.assign(**{label: new[label].where(new.index % 2 == 0)}))
    assert "set aside" not in at_random["notes"]
