import numpy as np
import pytest
import scipy.stats
from scipy.special import ndtr

import rejectcore as rc
from rejectcore.core.cases import Cases
from rejectcore.stats import folds, variance
from rejectcore.stats.crossval import Contender, hold_out
from rejectcore.stats.folds import Sorted, TooFewCases
from rejectcore.stats.scenario import distort
from scripts.validation_coverage import DESIGNS, coverage
from tests.support import (
    RULE_KINDS,
    as_cases,
    case_weights,
    cross_validate,
    fit_rule,
    problem_of,
    row_costs,
)

COSTS = rc.Costs(fp=5, fn=10, reject=1)
AWKWARD = rc.Costs(
    fp=7, fn=12, reject=1, tp=-2, tn=-1, reviewer_miss=0.05, reviewer_false_alarm=0.1
)


def sample(size=300, seed=0, **more):
    return rc.GaussianScenario(size=size, prior=0.3, seed=seed, **more).sample()


def numbers(comparison):
    return [
        [held.cost, held.low, held.high, held.reject_rate, *held.counts.ravel()]
        for held in comparison.values()
        if held
    ]


def row_losses(rule, labels, scores, costs):
    zones = np.array([0, 2, 1])[rule.decide(scores)]
    return row_costs(labels, costs)[np.arange(len(labels)), zones]


def mean_and_variance(losses, labels, weights, groups, prior):
    """The textbook variance of a weighted mean, case by case."""
    shares = case_weights(labels, weights, prior)
    mean = centres = shares @ losses
    if prior is not None:
        centres = np.array(
            [np.average(losses[labels == c], weights=shares[labels == c]) for c in (0, 1)]
        )[labels.astype(int)]
    return mean, np.square(np.bincount(groups, shares * (losses - centres))).sum()


@pytest.mark.parametrize("prior", [None, 0.05])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_split_equals_fitting_on_one_part_and_costing_the_other_row_by_row(
    prior, weighted, grouped
):
    generator = np.random.default_rng(1)
    labels, scores = sample(600, level=0.02)
    weights = generator.lognormal(size=600) if weighted else np.ones(600)
    groups = generator.integers(150, size=600) if grouped else np.arange(600)
    is_test = groups % 2 == 0
    found = rc.compare_rules(
        labels, scores, AWKWARD, sample_weight=weights, groups=groups, is_test=is_test, prior=prior
    )
    training = rc.roc(labels[~is_test], scores[~is_test], sample_weight=weights[~is_test])
    test = labels[is_test], weights[is_test], groups[is_test], prior
    losses = {
        kind: row_losses(
            fit_rule(kind, training, problem_of(AWKWARD, prior)), test[0], scores[is_test], AWKWARD
        )
        for kind in RULE_KINDS
    }
    unseen = found._tally._unseen[0]
    critical = scipy.stats.t.ppf(0.975, len(set(groups[is_test])) - 1)
    for kind in RULE_KINDS:
        mean, variance = mean_and_variance(losses[kind], *test)
        assert (found[kind].cost, found[kind].variance) == pytest.approx((mean, variance + unseen))
        mean, variance = mean_and_variance(losses[kind] - losses["chow"], *test)
        difference = found.difference(kind, "chow")
        if kind == "chow":  # no error, seen or unseen, parts a rule from itself
            assert (difference.low, difference.high) == (0, 0)
        else:
            assert difference.high == pytest.approx(mean + critical * np.sqrt(variance + unseen))


def test_a_fixed_rule_has_the_variance_of_its_cases_however_often_folds_repeat():
    labels, scores = sample()
    held = rc.compare_rules(labels, scores, COSTS)["chow"]
    losses = row_losses(rc.chow_rule(COSTS), labels, scores, COSTS)
    assert held.cost == pytest.approx(losses.mean())
    assert held.variance == pytest.approx(losses.var() / 300 + (10**2 + 5**2) / 300**2)
    assert held.counts == pytest.approx(
        rc.evaluate(rc.chow_rule(COSTS), rc.roc(labels, scores), COSTS).counts
    )


@pytest.mark.slow
@pytest.mark.parametrize("prior", [None, 0.1])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_curve_and_the_rows_give_the_same_result(prior, direction):
    labels, scores = sample()
    scores = (scores if direction == "higher" else -scores).astype(np.float32)
    weights = np.random.default_rng(0).lognormal(size=300)
    cases = Cases(labels, scores, {"weight": weights}, {"twin": scores}, direction)
    assert cases.needs_rows
    curve = rc.roc(labels, scores, sample_weight=weights, direction=direction)
    by_rows, by_curve = (
        cross_validate(each, problem_of(AWKWARD, prior)) for each in (cases, curve)
    )
    # The twin's own entries follow those of the first model.
    same = np.s_[:, [0, *range(3, 10)]]  # all but the interval, which is wider for two models
    np.testing.assert_allclose(
        np.array(numbers(by_rows))[same], np.array(numbers(by_curve) * 2)[same]
    )
    assert [held.variance for held in by_rows.values() if held] == pytest.approx(
        [held.variance for held in by_curve.values() if held] * 2
    )
    assert by_rows.difference("roc", "no_reject").low == pytest.approx(
        by_curve.difference("roc", "no_reject").low
    )


def counts_of(labels, scores):
    values = np.unique(scores)
    return values, *((scores[labels == c, None] == values).sum(axis=0) for c in (1, 0))


@pytest.mark.slow
def test_counts_are_cases_and_weights_are_not():
    labels, scores = sample(2000)
    values, positives, negatives = counts_of(labels, scores.round(2))
    counted = cross_validate(rc.roc_from_counts(values, positives, negatives), problem_of(COSTS))
    assert numbers(counted) == numbers(rc.compare_rules(labels, scores.round(2), COSTS))
    weighted = rc.compare_rules(
        np.repeat([1, 0], len(values)),
        np.tile(values, 2),
        COSTS,
        sample_weight=[*positives, *negatives],
    )
    assert weighted["chow"].cost == pytest.approx(counted["chow"].cost)
    assert weighted["chow"].variance > 5 * counted["chow"].variance


def test_billions_of_counted_cases_narrow_the_interval_as_they_should():
    values, positives, negatives = counts_of(*(part.round(1) for part in map(np.float64, sample())))
    curves = [rc.roc_from_counts(values, positives * k, negatives * k) for k in (10**4, 10**8)]
    fewer, more = (cross_validate(curve, problem_of(COSTS))["chow"] for curve in curves)
    assert fewer.variance / more.variance == pytest.approx(10**4, rel=1e-3)
    assert more.counts.sum() == pytest.approx(3 * 10**10, rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1e-200, 4e9, 1e200])
def test_the_unit_of_the_weights_does_not_matter(scale):
    labels, scores = sample()
    weights = np.random.default_rng(0).uniform(1, 3, 300)
    one, other = (
        rc.compare_rules(labels, scores, COSTS, sample_weight=weights * k)["roc"]
        for k in (1, scale)
    )
    assert (other.cost, other.high) == pytest.approx((one.cost, one.high))


def test_pooling_a_long_curve_moves_each_rate_by_less_than_a_pool():
    labels, scores = sample(20_000, level=0.05)  # clipped, so with long runs of ties
    curve = rc.roc(labels, scores)
    pooled = rc.Curve(*folds.pooled(curve, most_rows=1000, pools=200))
    assert (pooled.positives, pooled.negatives) == (curve.positives, curve.negatives)
    assert len(pooled._negatives) < 1000
    for threshold in [1e-9, *np.linspace(0, 1, 41)]:
        rule = rc.Rule(threshold, threshold)
        gap = rc.evaluate(rule, pooled, COSTS).rates - rc.evaluate(rule, curve, COSTS).rates
        assert np.abs(gap).max() <= 1 / 200


def test_no_fitter_sees_a_tested_case_or_its_group():
    generator = np.random.default_rng(0)
    groups = generator.integers(60, size=400)
    labels = generator.random(400) < 0.15
    cases = Cases(labels, groups.astype(float), {"group": groups})
    tested = []
    for fold in folds.folds_of(cases, folds.plan_for(cases, 0)):
        (training,) = (part.curve for part in fold.training)
        assert not {*training._negatives.values, *training._positives.values} & {*fold.test.scores}
        assert training.positives + fold.test.is_positive.sum() == labels.sum()
        tested.append(fold.test.is_positive.sum())
    assert sum(tested) == 10 * labels.sum()
    assert max(tested) <= 2 * labels.sum() / 10


def test_a_rule_that_memorises_gains_nothing_from_copies_kept_in_their_group():
    labels, scores = sample(60)
    copies = labels.repeat(10), scores.repeat(10)
    leaky = rc.compare_rules(*copies, COSTS)["roc"]
    grouped = rc.compare_rules(*copies, COSTS, groups=np.arange(60).repeat(10).astype(str))["roc"]
    assert grouped.cost > 1.1 * leaky.cost
    assert grouped.variance > 5 * leaky.variance


def test_without_information_the_fitted_cost_beats_a_constant_but_the_held_out_cost_does_not():
    costs, fitted, held_out = rc.Costs(fp=5, fn=10, reject=3.2), [], []
    for seed in range(25):
        labels, scores = np.arange(100) < 30, np.random.default_rng(seed).random(100)
        curve = rc.roc(labels, scores)
        fitted.append(rc.evaluate(rc.roc_rule(curve, costs), curve, costs).cost)
        held_out.append(
            cross_validate(curve, problem_of(costs), kinds=["roc"], seed=seed)["roc"].cost
        )
    constant = min(0.3 * 10, 3.2, 0.7 * 5)
    assert np.mean(fitted) < constant - 0.1
    assert np.mean(held_out) >= constant


@pytest.mark.parametrize(("confidence", "winner"), [(1, "chow"), (5, "roc")])
@pytest.mark.slow
def test_chow_wins_on_exact_posteriors_and_loses_on_over_confident_ones(confidence, winner):
    costs = {"chow": 0.0, "roc": 0.0}
    for seed in range(20):
        labels, scores = sample(300, seed)
        curve = rc.roc(labels, distort(scores, confidence=confidence))
        for kind, held in cross_validate(curve, problem_of(COSTS), kinds=list(costs)).items():
            costs[kind] += held.cost
    assert min(costs, key=costs.get) == winner


@pytest.mark.parametrize("name", ["30% positives", "4% positives", "groups and log-normal weights"])
@pytest.mark.slow
def test_intervals_cover_the_true_cost(name, monkeypatch):
    monkeypatch.setattr(folds, "_MOST_REPEATS", 2)  # scripts/ has the slow, full version
    found = coverage(next(each for each in DESIGNS if each.name == name), 300, trials=60)
    assert found.costs.mean() >= 0.9
    assert found.differences.mean() >= 0.9


def test_only_searched_rules_are_charged_a_selection_variance():
    curve = rc.roc(*sample(3000))
    contenders = {
        searches: Contender(lambda part: rc.roc_rule(part.curve, COSTS), searches)
        for searches in (False, True)
    }
    plain, searched = hold_out(as_cases(curve), contenders, COSTS, None).values()
    unseen = (10**2 + 5**2) / 3000**2
    selection = variance._SELECTION_FACTOR * np.cbrt((plain.variance - unseen) ** 2 * unseen)
    assert searched.variance - plain.variance == pytest.approx(selection)


@pytest.mark.slow
def test_a_seed_fixes_the_result_whatever_the_order_of_the_rows():
    labels, scores = sample()
    first = numbers(rc.compare_rules(labels, scores, COSTS, seed=3))
    assert numbers(rc.compare_rules(labels[::-1], scores[::-1], COSTS, seed=3)) == first
    assert numbers(rc.compare_rules(labels, scores, COSTS, seed=4)) != first


def test_margins_have_no_chow_rule_but_a_calibrated_one():
    labels, scores = sample()
    found = rc.compare_rules(np.where(labels, "ill", "well"), 40 + scores, COSTS, pos_label="ill")
    assert found["chow"] is None
    assert found["calibrated"].high < found["no_reject"].cost
    with pytest.raises(rc.InputError, match="'chow'; use 'roc'"):
        found.difference("chow", "roc")


@pytest.mark.slow
def test_the_cap_and_the_score_prior_carry_through():
    labels, scores = sample(3000)
    loose, sure = (
        rc.compare_rules(labels, scores, COSTS, max_reject_rate=0.1, cap_confidence=confidence)
        for confidence in (None, 0.95)
    )
    assert sure["roc"].reject_rate < 0.095 < loose["roc"].reject_rate < 0.11
    unshifted, shifted = (
        rc.compare_rules(labels, scores, COSTS, prior=0.03, score_prior=stated)
        for stated in (None, 0.3)
    )
    assert shifted["chow"].high < unshifted["chow"].low


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": np.arange(300) % 3}, "only 3 groups, so they are kinds of case"),
        (
            {"groups": np.where(sample()[0], np.arange(300) % 3, np.arange(300))},
            "5 groups with a positive case, and you have 3",
        ),
        ({"is_test": np.arange(300) < 3}, "in the test part"),
        ({"is_test": np.ones(300, bool)}, "outside the test part, and you have 0"),
        ({"is_test": ["test"] * 300}, "'test' in row 1"),
        ({"groups": [1, 2]}, "300 labels and 2 groups"),
        ({"groups": [None, *range(299)]}, "group is missing in row 1"),
        ({"seed": -1}, "The seed is -1"),
        ({"prior": 5}, "The prior is 5"),
    ],
)
def test_bad_options_get_a_sentence(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.compare_rules(*sample(), COSTS, **options)


def test_a_tiny_sample_is_refused_by_name():
    with pytest.raises(TooFewCases, match="needs 5 positive cases, and you have 2"):
        rc.compare_rules([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8], COSTS)


@pytest.mark.slow
def test_the_interval_of_the_cheapest_of_twenty_equal_models_covers_its_cost():
    generator, covered = np.random.default_rng(0), []
    for _ in range(100):
        labels = generator.random(1000) < 0.3
        first, *others = generator.normal(size=(20, 1000)) + 1.5 * labels
        rivals = {str(number): scores for number, scores in enumerate(others)}
        cases = Cases(labels, first, {"split": np.arange(1000) < 500}, rivals)
        found = list(cross_validate(cases, problem_of(COSTS), ["roc"]).values())
        best = np.argmin([held.cost for held in found])
        fitted = rc.roc(labels[500:], cases.all_scores[best][500:])
        rule = rc.roc_rule(fitted, COSTS)
        rates = np.diff(
            ndtr(np.subtract.outer([-np.inf, rule.lower, rule.upper, np.inf], [0, 1.5])), axis=0
        )
        truth = [0.7, 0.3] @ (rates.T * row_costs([0, 1], COSTS)).sum(axis=1)
        covered.append(found[best].low <= truth <= found[best].high)
    assert np.mean(covered) >= 0.9


def test_no_interval_reaches_below_the_lowest_possible_cost():
    labels = np.arange(200) < 100
    for costs, least in ((COSTS, 0), (rc.Costs(fp=5, fn=10, reject=1, tp=-2, tn=-2), -2)):
        held = rc.compare_rules(labels, labels * 0.9, costs)["roc"]
        assert held.low == held.cost == least < held.high


def test_tied_rows_with_amounts_are_dealt_in_their_own_order_whatever_the_processor():
    generator = np.random.default_rng(0)
    labels, scores = generator.random(5000) < 0.5, generator.integers(5, size=5000) / 4
    cases = Cases(labels, scores, {"amount": generator.random(5000)})
    for label, (order, _) in enumerate(Sorted(cases).orders[0]):
        assert order.tolist() == sorted(np.flatnonzero(labels == label), key=scores.__getitem__)
