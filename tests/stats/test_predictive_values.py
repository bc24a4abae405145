"""Guaranteed NPV and PPV, and what is said of a target that cannot be promised."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import rejectcore as rc
from rejectcore.core import Targets
from rejectcore.stats.attainable import attainable_target
from tests.support import as_cases


def population(shared, name):
    """Labels and scores, arranged so that the target is a PPV."""
    if name == "adult":
        frame = pd.read_parquet(shared / "scores" / "adult.parquet")
        return frame.label.to_numpy() == 0, -frame.boosting.to_numpy()
    frame = pd.read_csv(shared / "scores" / name)
    if "correct" in frame:
        return frame.correct.to_numpy(bool), frame.confidence.to_numpy()
    chances = frame.filter(like="prob_")
    is_right = chances.idxmax(axis=1) == "prob_" + frame.label
    return is_right.to_numpy(), chances.max(axis=1).to_numpy()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "error", "size", "zone"),
    [
        ("cifar10_probs.csv.gz", 0.02, 500, 0.60),
        ("cifar10_probs.csv.gz", 0.02, 2000, 0.81),
        ("mmlu_llama13b.csv", 0.3, 2000, 0.19),
        ("adult", 0.02, 2000, 0.30),
    ],
)
def test_on_real_scores_it_is_rarely_missed_and_the_zone_is_large(shared, name, error, size, zone):
    labels, scores = population(shared, name)
    generator, shares, missed = np.random.default_rng(0), [], []
    for rows in generator.integers(len(labels), size=(400, size)):
        inside = (
            scores
            >= rc.guaranteed_rule(rc.roc(labels[rows], scores[rows]), ppv=1 - error).rule.upper
        )
        shares.append(inside.mean())
        missed.append((inside & ~labels).sum() > error * inside.sum())
    assert np.mean(missed) <= 0.05
    # The reference is another implementation's mean over 400 other samples.
    assert np.mean(shares) >= zone - 0.005 - 2 * np.sqrt(2 / 400) * np.std(shares)


def sample(size=3000, seed=0, **more):
    return rc.GaussianScenario(size=size, prior=0.3, seed=seed, **more).sample()


def test_npv_is_ppv_with_the_classes_swapped_and_counts_are_cases():
    labels, scores = sample()
    scores = scores.round(2)
    found = rc.guaranteed_rule(rc.roc(labels, scores), npv=0.95)
    mirrored = rc.guaranteed_rule(rc.roc(~labels, scores, direction="lower"), ppv=0.95)
    assert (found.npv, found.rule.lower) == (mirrored.ppv, mirrored.rule.lower)
    values = np.unique(scores)
    counts = [(scores[labels == label, None] == values).sum(axis=0) for label in (1, 0)]
    assert rc.guaranteed_rule(rc.roc_from_counts(values, *counts), npv=0.95) == found
    out = labels[scores < found.rule.lower]
    assert (found.npv.cases, found.npv.errors_allowed) == (len(out), out.sum())
    assert binom.cdf(out.sum(), len(out), 0.05) <= 0.05


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_targets_is_met_on_the_sample_by_the_one_rule(seed):
    generator = np.random.default_rng(seed)
    labels, scores = sample(800, seed, distance=generator.uniform(0.5, 5))
    names = generator.choice(["sensitivity", "specificity", "npv", "ppv"], 3)
    asked = {str(name): generator.choice([0.3, 0.6, 0.9, 0.97]) for name in names}
    found = rc.guaranteed_rule(rc.roc(labels, scores.round(seed % 3 + 1)), joint=seed % 2, **asked)
    decided = found.rule.decide(scores.round(seed % 3 + 1))
    wrong = {
        "sensitivity": (decided == 0)[labels],
        "specificity": (decided == 1)[~labels],
        "npv": labels[decided == 0],
        "ppv": ~labels[decided == 1],
    }
    for name, target in asked.items():
        promise = getattr(found, name)
        if promise.holds:
            assert (
                binom.cdf(wrong[name].sum(), len(wrong[name]), 1 - target) <= 1 - promise.confidence
            )
        else:
            assert not wrong[name].any()


def test_it_is_promised_by_weight():
    labels, scores = sample()
    weights = 1 + 2 * labels
    plain = rc.guaranteed_rule(rc.roc(labels, scores), npv=0.9).rule
    rule = rc.guaranteed_rule(rc.roc(labels, scores, sample_weight=weights), npv=0.9).rule
    is_negative = scores < rule.lower
    assert rule.lower < plain.lower
    assert np.average(labels[is_negative], weights=weights[is_negative]) < 0.1


def test_the_cases_that_a_sensitivity_needs_have_the_stated_power():
    cases = as_cases(rc.roc(*sample(60)))
    reach = attainable_target(cases, Targets(sensitivity=0.9), "sensitivity")
    count = reach.cases_for_power
    allowed = binom.ppf(0.05, count, 0.1) - 1
    assert reach.assumed == 0.95
    assert 0.8 <= binom.cdf(allowed, count, 0.05) < 0.87
    assert 0.05 ** (1 / 18) - 0.015 < reach.best_target <= 0.05 ** (1 / 18)


@pytest.mark.slow
def test_the_cases_that_an_npv_needs_have_about_the_stated_power():
    """One small sample's estimate is rough, so this tries the middle one of several."""
    small = [as_cases(rc.roc(*sample(300, seed, distance=2.2))) for seed in range(15)]
    reaches = [attainable_target(cases, Targets(npv=0.99), "npv") for cases in small]
    assert rc.guaranteed_rule(small[0].curve, npv=reaches[0].best_target).npv.holds
    count = int(np.median([reach.cases_for_power for reach in reaches]))
    larger = (rc.roc(*sample(count, seed, distance=2.2)) for seed in range(100, 250))
    assert (
        0.65 < np.mean([rc.guaranteed_rule(curve, npv=0.99).npv.holds for curve in larger]) < 0.95
    )


def test_more_cases_are_not_advised_for_a_target_beyond_the_scores():
    cases = as_cases(rc.roc(*sample(2000, distance=0.05)))
    assert attainable_target(cases, Targets(ppv=0.9), "ppv").cases_for_power is None
