"""Sentences that are easy to get wrong, each set against the figures that it speaks of."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core.cases import Cases
from rejectcore.present import answer, validation
from rejectcore.present.flags import as_keyword
from rejectcore.present.render.text import as_text
from rejectcore.present.views import view_of
from scripts.honest_claims import missed_promises, savings_by_amount
from tests.cli.safety.support import simulated

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COSTS = {"fp": 5, "fn": 20, "reject": 1}


def analysed(frame, **options):
    return analyse(Cases(frame.label.to_numpy() == 1, frame.score.to_numpy()), Settings.of(options))


def text_of(blocks):
    return as_text(blocks, as_keyword)


@pytest.mark.parametrize("seed", range(4))
def test_switching_to_the_same_thresholds_changes_nothing(seed):
    frame = simulated(800, seed)
    rule = analysed(frame, **COSTS).rule
    same = analysed(frame, **COSTS, current=(rule.lower, rule.upper), volume=1e6)
    assert answer.headline(same) == "Switching from today's thresholds changes nothing."
    assert same.savings.saving.low == same.savings.saving.high == 0


@pytest.mark.slow
def test_a_saving_is_a_fact_only_beyond_chance_and_has_its_share():
    stated = set()
    for seed in range(12):
        found = analysed(simulated(300, seed), fp=5, fn=10, reject=1.5 + seed % 3 / 2)
        headline, saving = answer.headline(found), found.savings.saving
        stated.add("saves" in headline)
        assert ("saves" in headline) == (saving.low > 0), headline
        if "saves" in headline:
            baseline = found.evidence.cost(found.savings.baseline).estimate
            [share] = re.findall(r"\(([\d.]+)%\)", headline)
            assert float(share) == pytest.approx(100 * saving.estimate / baseline, abs=0.51)
    assert stated == {True, False}


def test_the_table_of_rules_is_held_out_and_the_json_has_both():
    frame = simulated(600)
    advice = rc.advise(frame, **COSTS)
    rules, text = advice.to_dict()["rules"], repr(advice)
    for key, name in (("blended", "Blended rule"), ("roc", "ROC rule"), ("chow", "Chow's rule")):
        row = next(line for line in reversed(text.splitlines()) if line.strip().startswith(name))
        assert float(row.split()[-1]) == pytest.approx(rules[key]["held_out"]["cost"], rel=5e-3)
        decided = rc.Rule(rules[key]["lower"], rules[key]["upper"]).decide(frame.score)
        losses = np.select([decided == -1, decided == frame.label, decided == 1], [1, 0, 5], 20)
        assert rules[key]["cost"] == pytest.approx(losses.mean())
    assert rules["roc"]["held_out"]["cost"] > rules["roc"]["cost"]


@pytest.mark.slow
def test_a_promise_survives_the_choice_among_eight_models(shared):
    frame = pd.read_parquet(shared / "scores" / "adult.parquet")
    assert max(missed_promises(frame, rows=1000, draws=150).values()) <= 0.06


@pytest.mark.slow
def test_a_saving_by_heavy_tailed_amounts_is_covered_or_cannot_be_told():
    found = savings_by_amount(spread=1.0, rows=3000, draws=25)
    assert found["covered"] > 0
    assert found["missed"] <= 0.1 * 25
    assert found["dearer pair"] <= 1


def test_a_small_sample_does_not_say_that_no_number_of_cases_would_do(shared):
    whole = pd.read_csv(shared / "scores" / "cifar10_probs.csv.gz")
    for seed in range(10):
        text = repr(rc.advise(whole.sample(500, random_state=seed), defer=True, max_error=0.005))
        assert "cannot be promised" in " ".join(text.split())
        assert "unlikely to help" not in " ".join(text.split())


def test_no_advice_leads_to_a_rule_over_the_cap():
    frame = simulated(2000)
    free = analysed(frame, **COSTS).rule
    capped = analysed(frame, **COSTS, max_reject_rate=0.05, current=(free.lower, free.upper))
    assert capped.evidence.cost("current").estimate < capped.savings.cost.estimate
    assert capped.recommendation.use == "blended"
    assert "under the cap" in answer.headline(capped)
    assert validation.verdict(capped).startswith("Keep the blended rule")


def test_every_remedy_leads_to_the_rule_that_validate_names():
    frame = simulated(3000)
    found = analysed(frame.assign(score=expit(3 * logit(frame.score))), **COSTS, rule="chow")
    offered = {
        control.value
        for caution in answer.cautions(found)
        for control in caution.remedies.values()
        if control.setting == "rule"
    }
    assert offered == {found.recommendation.use} == {"blended"}
    assert validation.verdict(found).startswith("Use the blended rule")


@pytest.mark.slow
def test_a_gain_too_small_to_matter_changes_no_advice():
    found = analysed(simulated(1_000_000), **COSTS)
    assert (found.recommendation.use, found.recommendation.instead_of) == ("blended", None)


@pytest.mark.parametrize(("factor", "shift", "word"), [(3, 0, "confident"), (1, -1.5, "too low")])
def test_miscalibration_is_named_for_what_it_is(factor, shift, word):
    frame = simulated(4000)
    found = analysed(frame.assign(score=expit(factor * logit(frame.score) + shift)), **COSTS)
    questions = view_of(found).questions(found)
    [why] = (ask for title, ask in questions.items() if title.startswith("Why"))
    text = text_of(why(found, lambda done: None))
    assert word in text
    assert ("too low" in text) == (word == "too low")


def test_cost_ranges_say_that_one_cost_moves(command, tmp_path):
    simulated(500).to_csv(file := tmp_path / "cases.csv", index=False)
    printed = command("fit", file, "--fp=5", "--fn=20", "--reject=1", "--cost-ranges").out
    assert re.search("one cost|one of them|the others stay", " ".join(printed.split()), re.I)


def test_targets_under_another_rule_name_their_cases():
    found = analysed(simulated(1000), **COSTS, sensitivity=0.99, rule="roc")
    assert any("On the fitting data" in each.text for each in answer.cautions(found))
    assert "guaranteed rule meets" not in text_of(validation.validation_document(found))


def test_compare_says_which_marker_runs_the_other_way(command, tmp_path):
    frame = simulated(300).assign(other=lambda each: 1 - each.score**2)
    frame.to_csv(file := tmp_path / "cases.csv", index=False)
    ways = ("--direction=higher", "--direction=lower")
    result = command("compare", file, "--score=score", "--score=other", *ways, "--sensitivity=.8")
    assert re.search(r"for .other., lower is more positive", " ".join(result.err.split()))


def test_a_certain_cost_has_no_interval():
    found = analysed(simulated(200, distance=0.1), fp=500, fn=500, reject=2)
    cost = found.savings.cost
    assert cost.low == cost.estimate == cost.high == pytest.approx(2)


def test_a_promise_stands_once_and_a_log_gets_no_progress(command, tmp_path):
    simulated(1000).to_csv(file := tmp_path / "cases.csv", index=False)
    result = command("fit", file, "--sensitivity=0.95", "--save", tmp_path / "policy.json")
    assert " ".join(result.out.split()).count("at least 95%") == 1
    assert "Holding" not in result.err
    assert json.loads((tmp_path / "policy.json").read_text())["version"] == 3


@pytest.mark.parametrize(("review", "is_said"), [(0.3, True), (3, False)])
def test_a_cap_that_costs_more_than_reviewing_everything_is_not_taken_for_a_gain(review, is_said):
    analysis = analysed(simulated(3_000), fp=5, fn=20, reject=review, max_reject_rate=0.1)
    text = " ".join(text_of(answer.answer_document(analysis)).split())
    assert ("reviewing everything would cost only 0.3" in text) == is_said
    assert (analysis.chosen.cost > review) == is_said


def test_uneven_weights_are_named_as_the_reason_for_no_promise():
    frame = simulated(1_500)
    frame["loss"] = np.where(frame.index % 100, 1, 500) ** frame.label
    notes = " ".join(rc.advise(frame, weight="loss", sensitivity=0.9).to_dict()["notes"])
    assert "The weights are uneven" in notes
    assert "would give an 80% chance" not in notes
