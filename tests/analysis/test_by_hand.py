"""A rule that is set by hand: what it costs on the blended curve, and what it may not claim."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import plotly.graph_objects as go
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.by_hand import HandComparison
from rejectcore.analysis.cell_rows import rows_behind
from rejectcore.analysis.decision_costs import decision_costs_of
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.io.meaning.examples import digits_cases, example_cases, payments_cases
from rejectcore.present import answer, why_here
from rejectcore.present.document import Chart
from rejectcore.stats.expected_costs import blended_chances, blended_cost
from tests.support import ROOT

COSTS = {"fp": 25, "fn": 40, "reject": 5}
BY_AMOUNT = {"fn_per_amount": 1, "fp_per_amount": 0.1, "reject": 5}


def gaussian(size, **more):
    return Cases(*rc.GaussianScenario(distance=2, size=size, **more).sample())


def by_hand(cases, pair, **options):
    return HandComparison(analyse(cases, Settings.of(options | {"by_hand": pair})))


def test_the_blended_cost_is_near_the_true_one():
    scenario, costs = rc.GaussianScenario(distance=2), rc.Costs(**COSTS)
    fresh, cases = rc.roc(*scenario.sample(1, per_class=200_000)), gaussian(20_000)
    for rule in (rc.Rule(0.1, 0.8), rc.Rule(0.4, 0.5), rc.Rule(-np.inf, 0.3)):
        true = rc.evaluate(rule, fresh, costs, prior=0.3).cost
        assert blended_cost(rule, cases, costs, 0.3) == pytest.approx(true, rel=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_lucky_gap_is_no_saving(seed):
    cases, costs = gaussian(150, seed=seed), rc.Costs(**COSTS)
    lucky, advised = rc.roc_rule(cases.curve, costs), rc.blended_rule(cases.curve, costs)
    assert (
        rc.evaluate(lucky, cases.curve, costs).cost <= rc.evaluate(advised, cases.curve, costs).cost
    )
    found = by_hand(cases, (lucky.lower, lucky.upper), **COSTS)
    assert found.costs[0] >= found.costs[1] - 1e-3
    assert "sav" not in answer.headline(found.analysis)
    grid = combinations(np.linspace(0, 1, 21).tolist(), 2)
    cheapest = min(blended_cost(rc.Rule(*pair), cases, costs, 0.5) for pair in grid)
    assert cheapest >= found.costs[1] - 1e-3


def test_by_amount_the_cost_is_the_mean_of_each_cases_expected_cost():
    cases = payments_cases()
    found = by_hand(cases, (0.05, 0.6), **BY_AMOUNT)
    chances, amounts = blended_chances(cases, cases.curve.prior, cases.scores), cases.amounts
    each = np.array([chances * amounts, np.full(len(chances), 5), (1 - chances) * 0.1 * amounts])
    for rule, cost in zip((found.analysis.rule, found.advised.rule), found.costs, strict=True):
        assert cost == pytest.approx(zones_of_cases(rule, cases).choose(each).mean(), rel=0.005)
    assert found.excess > 0


@pytest.mark.parametrize(
    "more", [{}, {"tp": -5, "tn": -2}, {"reviewer_miss": 0.1, "reviewer_false_alarm": 0.05}]
)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_implied_costs_give_the_pair_back(more, sign):
    cases = gaussian(4000)
    cases = replace(cases, scores=sign * cases.scores, direction=("lower", "higher")[sign > 0])
    pair = tuple(sorted((sign * 0.25, sign * 0.7)))
    implied = by_hand(cases, pair, **COSTS, **more, prior=0.3).implied
    rule = rc.blended_rule(cases.curve, implied.costs, 0.3)
    assert (rule.lower, rule.upper) == pytest.approx(pair, abs=0.006)


@pytest.mark.parametrize(
    "options", [COSTS, {"sensitivity": 0.9}, {"max_reject_rate": 0.3}, {"sensitivity": 0.9} | COSTS]
)
@pytest.mark.parametrize("pair", [(0.2, 0.4), (0.3, 0.3), (-np.inf, 0.1), (2, 3)])
def test_it_has_no_promise_and_no_held_out_figure(options, pair):
    analysis = by_hand(example_cases("calibrated"), pair, **options).analysis
    assert analysis.rule == rc.Rule(*pair)
    assert analysis.chosen.guarantee is None
    assert "by_hand" not in analysis.held_out
    assert "held out" not in str(answer.opening_blocks(analysis))


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        "credit_scores.csv --score logistic --sensitivity 0.9 --by-hand 0.2 0.4",
        "credit_scores.csv --score logistic --fp 5 --fn 20 --reject 2 --by-hand 0.2 0.4",
        "payments.csv --label fraud --amount amount --fn-per-amount 1 --fp 5 --reject 2 "
        "--by-hand 0.05 0.5",
        "digit_probabilities.csv --defer --score prob_* --max-error 0.02 --by-hand 0.8 0.8",
    ],
)
def test_its_policy_and_report_claim_nothing_and_a_refit_replaces_it(flags, command, tmp_path):
    name, *flags = flags.split()
    file, saved = ROOT / "data" / name, tmp_path / "policy.json"
    for run in (
        command("fit", file, *flags, "--save", saved),
        command("fit", file, *flags, "--json"),
        command("compare", file, *flags),
        command("report", file, *flags, "-o", tmp_path / "report.html"),
        command("refit", saved, file, "--save", tmp_path / "new.json"),
    ):
        assert run.code == 0, run.err
    policy = rc.Policy.load(saved)
    assert (policy.rule.upper, policy.promised) == (float(flags[-1]), {})
    assert (policy.expected.held_out, policy.expected.held_out_cost) == (None, None)
    assert "Nothing here was tested on held-out" in (tmp_path / "report.html").read_text("utf-8")
    assert "by_hand" not in json.dumps(json.loads((tmp_path / "new.json").read_text()))


@pytest.mark.parametrize("rule", ["blended", "roc", "chow"])
@pytest.mark.parametrize("more", [{}, {"prior": 0.1, "score_prior": 0.3}])
def test_the_lines_cross_at_the_thresholds(rule, more):
    analysis = analyse(example_cases("calibrated"), Settings.of(COSTS | more | {"rule": rule}))
    found = decision_costs_of(analysis)
    zones = np.searchsorted([found.rule.lower, found.rule.upper], found.scores, "right")
    assert len(set(zones)) > 1
    assert np.count_nonzero(found.costs.argmin(axis=0) != zones) <= 4  # of 300, by rounding


def test_every_task_with_costs_draws_why():
    deferring = {"defer": True, "error": 25, "reject": 5}
    for cases, options, lines in ((payments_cases(), BY_AMOUNT, 3), (digits_cases(), deferring, 2)):
        blocks = why_here.blocks(analyse(cases, Settings.of(options)))
        (chart,) = (block for block in blocks if isinstance(block, Chart))
        assert len(go.Figure(chart.draw()).data) == lines + 1


def test_a_zones_rows_are_its_cases_with_the_costliest_errors_first():
    cases = payments_cases()
    analysis = analyse(cases, Settings.of(BY_AMOUNT))
    is_cleared = analysis.rule.decide(cases.scores, cases.amounts) == 0
    found = rows_behind(analysis, 0)
    assert sorted(found.places) == np.flatnonzero(is_cleared).tolist()
    missed = sorted(cases.amounts[is_cleared & cases.is_positive], reverse=True)
    assert found.costs[: found.errors].tolist() == missed != []
    assert rows_behind(analysis, 0, 1).places.tolist() == found.places[: found.errors].tolist()


def test_of_errors_that_cost_the_same_the_most_confident_comes_first():
    cases = example_cases("calibrated")
    analysis = analyse(cases, Settings.of({"sensitivity": 0.9, "specificity": 0.9}))
    alarms = cases.scores[~cases.is_positive & (cases.scores >= analysis.rule.upper)]
    assert cases.scores[rows_behind(analysis, 2, 0).places].tolist() == sorted(alarms)[::-1]
