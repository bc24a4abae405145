import math
from dataclasses import replace

import numpy as np
import pytest

import rejectcore as rc
from rejectcore.analysis import what_if
from rejectcore.analysis.plot_data import curve_outline, histogram
from tests.support import as_cases, brute_force, fit_rule, problem_of

LABELS, SCORES = rc.GaussianScenario(size=150, prior=0.4).sample()
CURVE = rc.roc(LABELS, SCORES)
COSTS = rc.Costs(fp=25, fn=40, reject=3, tp=-5, tn=-2, reviewer_miss=0.02)


@pytest.mark.parametrize("cap", [None, 0.1])
def test_the_reject_cost_sweep_equals_refitting_one_by_one(cap):
    problem = problem_of(COSTS, prior=0.2, score_prior=0.4, max_reject_rate=cap)
    sweep = what_if.sweep_reject_cost(as_cases(CURVE), problem)
    assert {COSTS.reject, COSTS.break_even} <= set(sweep.reject_costs)
    if cap is None:  # its thresholds are then not shortened; test_blended.py compares them
        del sweep.rule_costs["blended"]
    for kind, found in sweep.rule_costs.items():
        for reject, cost in zip(sweep.reject_costs, found, strict=True):
            costs = replace(COSTS, reject=reject)
            rule = fit_rule(kind, CURVE, replace(problem, costs=costs))
            assert cost == pytest.approx(rc.evaluate(rule, CURVE, costs, prior=0.2).cost)


def test_the_trade_off_is_the_cheapest_rule_at_each_rate_and_a_pick_finds_it_again():
    outcomes = what_if.trade_off(CURVE, COSTS)
    best = min(outcomes, key=lambda outcome: outcome.cost)
    assert outcomes[0].reject_rate == 0 < best.reject_rate < outcomes[-1].reject_rate
    for outcome in outcomes[: outcomes.index(best) + 1]:
        cap = what_if.cap_allowing(outcome.reject_rate)
        assert outcome.cost == pytest.approx(brute_force(LABELS, SCORES, COSTS, cap=cap)[0])


def test_what_the_cap_costs_and_what_more_capacity_saves():
    effect = what_if.cap_effect(as_cases(CURVE), problem_of(COSTS, max_reject_rate=0.1, rule="roc"))
    capped, wider, free = (brute_force(LABELS, SCORES, COSTS, cap=cap)[0] for cap in (0.1, 0.11, 1))
    assert effect.binds
    assert (effect.cost, effect.extra_capacity_saves) == pytest.approx(
        (capped - free, capped - wider)
    )


@pytest.mark.parametrize("cap", [None, 0.2])
def test_cost_ranges_end_where_the_rule_is_one_percent_dearer(cap):
    rule = rc.roc_rule(CURVE, COSTS, max_reject_rate=cap)

    def excess(name, value):
        costs = replace(COSTS, **{name: value})
        floor = 0.6 * min(costs.tn, costs.reject)
        floor += 0.4 * min(costs.tp, costs.reject + 0.02 * (costs.fn - costs.tp))
        best = brute_force(LABELS, SCORES, costs, cap=cap or 1)[0]
        return (rc.evaluate(rule, CURVE, costs).cost - floor) / (best - floor) - 1

    for name, ends in what_if.cost_ranges(
        rule, as_cases(CURVE), problem_of(COSTS, max_reject_rate=cap, rule="roc")
    ).items():
        assert ends[0] < getattr(COSTS, name) < ends[1]
        for end in filter(math.isfinite, ends):
            assert excess(name, end) == pytest.approx(0.01, abs=1e-4)


def test_a_dear_rule_has_no_cost_ranges():
    assert what_if.cost_ranges(rc.Rule(0.9, 0.9), as_cases(CURVE), problem_of(COSTS)) is None


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_an_outline_is_short_lies_on_the_curve_and_keeps_the_hull(direction):
    labels, scores = rc.GaussianScenario(size=50_000, prior=0.1).sample()
    curve = rc.roc(labels, scores if direction == "higher" else -scores, direction=direction)
    outline = curve_outline(curve)
    points = set(zip(outline.fpr, outline.tpr, outline.thresholds, strict=True))
    assert len(points) < 1000
    assert points <= set(zip(curve.fpr, curve.tpr, curve.thresholds, strict=True))
    assert set(zip(curve.hull.fpr, curve.hull.tpr, strict=True)) <= {p[:2] for p in points}


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("power", [1, 12])
def test_the_histogram_matches_numpy(direction, power):
    scores = SCORES**power
    bins = histogram(rc.roc(LABELS, scores, direction=direction))
    assert bins.logarithmic == (power == 12)
    expected, _ = np.histogram(scores[LABELS].clip(bins.edges[0], bins.edges[-1]), bins.edges)
    assert bins.positive_shares == pytest.approx(expected / 60)
