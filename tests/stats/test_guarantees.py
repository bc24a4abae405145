"""Each promise about new data fails no more often than its confidence allows."""

import math

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binom, norm

import rejectcore as rc
from rejectcore.stats.capacity import most_events
from tests.support import as_cases, fit_rule, problem_of

DISTANCE = 1.5


def study(generator, negatives, positives, grade=None):
    labels = np.repeat([0, 1], [negatives, positives])
    scores = generator.normal(DISTANCE * labels)
    return labels, scores if grade is None else np.floor(scores / grade)


def true_share_below(threshold, mean, grade):
    if grade is not None and math.isfinite(threshold):
        threshold = math.ceil(threshold) * grade
    return ndtr(threshold - mean)


def test_the_allowed_errors_match_the_binomial_distribution():
    for cases in (1, 2, 10, 59, 149, 1000):
        for rate, risk in [(0.02, 0.05), (0.1, 0.001), (0.5, 0.3)]:
            allowed = np.count_nonzero(binom.cdf(np.arange(cases + 1), cases, rate) <= risk) - 1
            assert most_events(cases, rate, risk) == allowed


@pytest.mark.parametrize("grade", [None, 0.5])
@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.slow
def test_targets_hold_on_new_data_without_needless_caution(grade, joint):
    generator, failures = np.random.default_rng(0), []
    for _ in range(2500):
        curve = rc.roc(*study(generator, 400, 300, grade))
        options = {"sensitivity": 0.9, "specificity": 0.85, "confidence": 0.9, "joint": joint}
        rule = rc.guaranteed_rule(curve, **options).rule
        missed = true_share_below(rule.lower, DISTANCE, grade)
        failures.append([missed > 0.1, true_share_below(rule.upper, 0, grade) < 0.85])
    rates = np.any(failures, axis=1).mean() if joint else np.mean(failures, axis=0)
    assert np.all(rates <= 0.1)
    if grade is None:
        assert np.all(rates >= 0.05)


def test_too_few_cases_promise_nothing_and_say_how_many_are_needed():
    curve = rc.roc(*study(np.random.default_rng(1), 200, 61))
    found = rc.guaranteed_rule(curve, sensitivity=0.98, specificity=0.9)
    assert (found.sensitivity.holds, found.specificity.holds) == (False, True)
    assert (found.sensitivity.cases_needed, found.sensitivity.cases) == (149, 61)
    assert found.rule.lower == -math.inf
    assert math.isfinite(found.rule.upper)


def test_a_target_may_stand_alone_and_mirrors_with_the_direction():
    labels, scores = study(np.random.default_rng(2), 50, 236)
    rule = rc.guaranteed_rule(rc.roc(labels, scores), sensitivity=0.98).rule
    assert np.count_nonzero(scores[labels == 1] < rule.lower) == 1
    assert rule.upper == math.inf
    mirrored = rc.guaranteed_rule(rc.roc(labels, -scores, direction="lower"), sensitivity=0.98)
    assert (mirrored.rule.decide(-scores) == rule.decide(scores)).all()


def test_crossed_thresholds_become_one_that_meets_both_targets():
    curve = rc.roc(*study(np.random.default_rng(3), 500, 500))
    found = rc.guaranteed_rule(curve, sensitivity=0.6, specificity=0.6)
    assert found.crossed
    assert found.rule.lower == found.rule.upper
    for promise in (found.sensitivity, found.specificity):
        assert round((1 - promise.observed) * 500) <= promise.errors_allowed


def test_counts_are_cases_and_unequal_weights_widen_the_band():
    labels, scores = study(np.random.default_rng(4), 300, 300, grade=0.1)
    grades, ranks = np.unique(scores, return_inverse=True)
    counts = [np.bincount(ranks, labels == each) for each in (1, 0)]
    targets = {"sensitivity": 0.9, "specificity": 0.95}
    expected = rc.guaranteed_rule(rc.roc(labels, scores), **targets).rule
    by_class = rc.roc(labels, scores, sample_weight=np.where(labels, 1, 7.3))
    for curve in (rc.roc_from_counts(grades, *counts), by_class):
        assert rc.guaranteed_rule(curve, **targets).rule == expected
    # Ten cases carry nearly all of each class's weight, and ten cannot show either target.
    uneven = rc.roc(labels, scores, sample_weight=np.where(np.arange(600) % 30, 1, 1e4))
    assert rc.guaranteed_rule(uneven, **targets).rule == rc.Rule(-np.inf, np.inf)


def true_reject_rates(rules, prior, grade=None):
    below = [
        [
            [true_share_below(cut, mean, grade) for mean in (0, DISTANCE)]
            for cut in (r.lower, r.upper)
        ]
        for r in rules
    ]
    return np.diff(below, axis=1)[:, 0] @ [1 - prior, prior]


def capped_rules(problem, trials, grade=None):
    generator = np.random.default_rng(5)
    curves = (rc.roc(*study(generator, 500, 500, grade)) for _ in range(trials))
    return [fit_rule("roc", curve, problem) for curve in curves]


@pytest.mark.parametrize("cap", [0.03, 0.1])
@pytest.mark.slow
def test_on_continuous_scores_a_confident_cap_holds_without_needless_caution(cap):
    costs = rc.Costs(fp=10, fn=10, reject=1)

    def failures(problem, trials):
        return np.mean(true_reject_rates(capped_rules(problem, trials), 0.5) > cap)

    confident = problem_of(costs, max_reject_rate=cap, cap_confidence=0.8)
    allowed = confident.cap_on(as_cases(rc.roc(*study(np.random.default_rng(0), 500, 500))))
    assert failures(problem_of(costs, max_reject_rate=cap), 200) > 0.33
    assert failures(confident, 800) <= 0.2
    # Four more of the 1,000 cases in review would break the promise.
    assert failures(problem_of(costs, max_reject_rate=allowed + 0.004), 800) > 0.2


@pytest.mark.slow
@pytest.mark.parametrize("grade", [0.02, 0.1, 0.22, 0.35])
@pytest.mark.parametrize("cap", [0.03, 0.1])
def test_on_tied_scores_a_confident_cap_holds(grade, cap):
    problem = problem_of(rc.Costs(fp=10, fn=10, reject=1), max_reject_rate=cap, cap_confidence=0.9)
    assert np.mean(true_reject_rates(capped_rules(problem, 200, grade), 0.5, grade) > cap) <= 0.1


@pytest.mark.parametrize("cap", [0.02, 0.1])
def test_on_a_down_sampled_file_a_confident_cap_holds(cap):
    problem = problem_of(
        rc.Costs(fp=10, fn=300, reject=1), 0.02, max_reject_rate=cap, cap_confidence=0.9
    )
    assert np.mean(true_reject_rates(capped_rules(problem, 400), 0.02) > cap) <= 0.1


@pytest.mark.parametrize("spread", ["few heavy", "lognormal"])
def test_a_promise_by_weight_allows_for_a_heavy_case_that_was_not_yet_missed(spread):
    generator, missed = np.random.default_rng(0), 0
    for _ in range(200):
        labels = generator.random(600) < 0.3
        heavy = np.where(generator.random(600) < 0.03, 100, 1)
        weights = heavy if spread == "few heavy" else generator.lognormal(0, 1.5, 600)
        curve = rc.roc(labels, generator.normal(2 * labels), sample_weight=weights**labels)
        missed += rc.guaranteed_rule(curve, sensitivity=0.9).rule.lower > 2 + norm.ppf(0.1)
    assert missed <= 10
