"""A long curve answers from buckets. Every answer must be the one that its sorted classes give."""

import copy
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import rejectcore as rc
from rejectcore.core import SortedClass, hull, lazy_sides, unsorted_class
from rejectcore.core.bucketing import MOST_A_SIGN, Bucketing
from rejectcore.core.ordering import sorted_with_order
from tests.support import brute_force, paper_costs

COSTS = rc.Costs(fp=5, fn=10, reject=1)
EDGY_COSTS = [
    COSTS,
    rc.Costs(fp=4, fn=4, reject=1, reviewer_miss=0.1),
    rc.Costs(fp=3, fn=3, reject=2),
    rc.Costs(fp=3, fn=9, reject=0),
    rc.Costs(fp=5, fn=5, reject=1, tn=2),
    rc.Costs(fp=5, fn=5, reject=1, tp=2),
]
SHAPES = {
    "probabilities": lambda x: 1 / (1 + np.exp(-2 * x)),
    "margins": lambda x: x,
    "negative": lambda x: -np.exp(-x),
    "tied": lambda x: np.round(x, 2),
    "both zeros": lambda x: np.where(np.abs(x) < 0.08, np.copysign(0, np.sin(1e4 * x)), x),
    "piled on one value": lambda x: np.maximum(x, 0.3),
    "300 orders": lambda x: 10 ** np.clip(40 * x, -150, 150),
    "300 orders, both signs": lambda x: np.sinh(np.clip(100 * x, -700, 700)),
    "infinite": lambda x: np.where(np.abs(x) > 2, np.copysign(np.inf, x), x),
    "neighbouring": lambda x: 1 + np.round(200 * x) * 2.0**-52,
    "subnormal": lambda x: np.round(200 * x) * 5e-324,
}


@pytest.fixture
def short_curves_are_lazy(monkeypatch):
    monkeypatch.setattr(lazy_sides, "FEWEST_ROWS", 0)
    monkeypatch.setattr(lazy_sides, "_MOST_OPENED", 2)
    monkeypatch.setattr(lazy_sides, "_MOST_TIED", 2)
    monkeypatch.setattr(lazy_sides, "_ROWS_A_BUCKET", 8)
    monkeypatch.setattr(unsorted_class, "_CHUNK", 700)


def is_sorted(curve):
    return curve._lazy is None


def sorted_curve(labels, scores, weights=None, direction="higher"):
    """Built without `roc`, and with its whole hull, so that no search narrows anything down."""
    weighed = np.ones(len(labels), bool) if weights is None else weights > 0
    oriented = scores if direction == "higher" else -scores
    negatives, positives = (
        SortedClass.of_owned(oriented[rows], None if weights is None else weights[rows])
        for rows in (~labels & weighed, labels & weighed)
    )
    curve = rc.Curve(negatives, positives, direction)
    assert curve.hull.auc >= 0.5 - 1e-9
    return curve


def random_cases(generator, rows, shape):
    labels = generator.random(rows) < generator.choice([0.03, 0.3, 0.5, 0.9])
    labels[:2] = True, False
    scores = SHAPES[shape](generator.normal(generator.choice([0, 1, 2, 7]) * (labels - 0.5)))
    if generator.random() < 0.3:
        with np.errstate(over="ignore"):
            scores = scores.astype(np.float32)
    weights = [None, None, generator.lognormal(0, 2, rows), generator.integers(0, 3, rows) * 1.0]
    weights = weights[generator.integers(4)]
    if weights is not None:
        weights[:2] = 1
    if generator.random() < 0.5:
        return labels, -scores, weights, "lower"
    return labels, scores, weights, "higher"


def assert_both_paths_agree(generator, labels, scores, weights, direction):
    lazy = rc.roc(labels, scores, sample_weight=weights, direction=direction)
    plain = sorted_curve(labels, scores, weights, direction)
    costs = paper_costs(generator) if generator.random() < 0.3 else generator.choice(EDGY_COSTS)
    prior, cap = generator.choice([None, 0.02, 0.5]), generator.choice([0, 0.03, 0.3])
    for fit, options in [
        (rc.roc_rule, {}),
        (rc.no_reject_rule, {}),
        (rc.roc_rule, {"max_reject_rate": cap}),
    ]:
        rules = [fit(curve, costs, prior=prior, **options) for curve in (lazy, plain)]
        assert repr(rules[0]) == repr(rules[1])  # which tells the two zeros apart

    on_scores = rc.Rule(*np.sort(generator.choice(scores, 2)).tolist(), direction)
    for rule in (rules[0], on_scores):
        ours, theirs = (rc.evaluate(rule, curve, costs, prior=prior) for curve in (lazy, plain))
        np.testing.assert_array_equal(ours.rates, theirs.rates)
        np.testing.assert_allclose(ours.counts, theirs.counts, rtol=1e-14)
    assert (lazy.positives, lazy.negatives) == (plain.positives, plain.negatives)
    return lazy, plain


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_buckets_give_the_very_answers_of_the_sort(short_curves_are_lazy, shape):
    generator = np.random.default_rng(list(SHAPES).index(shape))
    for _ in range(30):
        cases = random_cases(generator, generator.choice([2, 9, 200, 3000]), shape)
        lazy, plain = assert_both_paths_agree(generator, *cases)
        assert not is_sorted(lazy)
        for name in ("fpr", "tpr", "thresholds", "auc"):
            np.testing.assert_allclose(getattr(lazy, name), getattr(plain, name), rtol=1e-14)


@pytest.mark.parametrize("shape", SHAPES)
def test_so_they_do_at_full_length(shape):
    generator = np.random.default_rng(100 + list(SHAPES).index(shape))
    for _ in range(3):
        assert_both_paths_agree(generator, *random_cases(generator, 140_000, shape))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hull_found_in_blocks_is_the_hull_of_all_corners(monkeypatch, shape):
    generator = np.random.default_rng(200 + list(SHAPES).index(shape))
    for _ in range(20):
        cases, found = random_cases(generator, generator.choice([9, 200, 5000]), shape), []
        for few in (0, math.inf):
            monkeypatch.setattr(hull, "_FEW_CORNERS", few)
            cuts = sorted_curve(*cases).hull.cuts
            found.append([cuts.negative_rows, cuts.positive_rows])
        np.testing.assert_array_equal(*found)


def test_buckets_find_the_least_cost_of_all_pairs_of_cuts(short_curves_are_lazy):
    generator = np.random.default_rng(1)
    for _ in range(40):
        labels = np.append([True, False], generator.random(298) < 0.4)
        scores, costs = generator.normal(1.5 * labels).round(2), generator.choice(EDGY_COSTS)
        cap, curve = generator.choice([0.1, 1.0]), rc.roc(labels, scores)
        outcome = rc.evaluate(rc.roc_rule(curve, costs, max_reject_rate=cap), curve, costs)
        least, rejects, _ = brute_force(labels, scores, costs, cap=cap)
        assert (outcome.cost, outcome.reject_rate) == pytest.approx((least, rejects))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("most", [1, 2, 37, MOST_A_SIGN, 10**6])
def test_a_key_is_the_last_bucket_whose_start_the_score_reaches(dtype, most):
    generator, limits = np.random.default_rng(2), np.finfo(dtype)
    for ends in [(0, np.inf), (0.001, 0.9), (3, 3), (1, 1.0001), (0, limits.smallest_normal)]:
        bucketing = Bucketing.between(np.array(ends, dtype), most)
        starts = bucketing.starts
        assert len(starts) == len(bucketing) <= 2 * most
        extremes = [0.0, -0.0, np.inf, limits.max, limits.smallest_subnormal]
        with np.errstate(over="ignore"):
            just_below = np.nextafter(starts, dtype(-np.inf))
        parts = [starts, just_below, generator.normal(size=99), extremes]
        scores = np.concatenate(parts, dtype=dtype)
        for some in (scores, -scores, scores[scores >= 0]):
            expected = starts.searchsorted(some, "right") - 1
            np.testing.assert_array_equal(bucketing.keys(some), expected)


@pytest.fixture(scope="module")
def long_cases():
    generator = np.random.default_rng(3)
    labels = generator.random(200_000) < 0.2
    return labels, generator.normal(1.5 * labels), generator.uniform(0.5, 2, len(labels))


def test_a_rule_and_its_outcome_need_no_sort_but_many_rules_bring_it_on(long_cases):
    curve = rc.roc(*long_cases[:2])
    rc.evaluate(rc.roc_rule(curve, COSTS), curve, COSTS)
    rc.no_reject_rule(curve, COSTS)
    assert not is_sorted(curve)
    for _ in range(10):
        rc.roc_rule(curve, COSTS)
    assert is_sorted(curve)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_callers_arrays_are_neither_changed_nor_kept(long_cases, weighted):
    labels, scores, weights = (array.copy() for array in long_cases)
    expected = sorted_curve(labels, scores, weights if weighted else None)
    first, second = (
        rc.roc(labels, scores, sample_weight=weights if weighted else None) for _ in range(2)
    )
    assert first.auc == expected.auc
    np.testing.assert_array_equal([labels, scores, weights], long_cases)
    labels[:], scores[:], weights[:] = ~labels, 0, 7
    assert rc.roc_rule(second, COSTS) == rc.roc_rule(expected, COSTS)
    assert second.auc == expected.auc


def test_the_prior_depends_neither_on_the_order_of_the_rows_nor_on_the_sort(long_cases):
    labels, scores, weights = long_cases
    positives, negatives = math.fsum(weights[labels]), math.fsum(weights[~labels])
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(len(labels))
        curve = rc.roc(labels[order], scores[order], sample_weight=weights[order])
        assert curve.prior == positives / (positives + negatives)
    assert [side.weight for side in curve.sides] == [negatives, positives]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_blended_rule_depends_neither_on_the_order_nor_on_the_sort(long_cases, weighted):
    labels, scores, weights = long_cases
    scores, rules = scores.round(4), set()
    for order in (slice(None), slice(None, None, -1), scores.argsort()):
        for before in (lambda curve: rc.roc_rule(curve, COSTS), lambda curve: curve.auc):
            weighed = weights[order] if weighted else None
            before(curve := rc.roc(labels[order], scores[order], sample_weight=weighed))
            rules.add(rc.blended_rule(curve, COSTS))
    assert len(rules) == 1


def test_roc_itself_refuses_bad_input(long_cases):
    labels, scores, weights = long_cases

    def spoilt(array, *values):
        return np.concatenate([array[: -len(values)], values])

    for problem, arguments in [
        ("missing in row 200,000", (labels, spoilt(scores, np.nan), None)),
        ("missing in row 200,000", (labels, spoilt(scores, np.nan), spoilt(weights, 0))),
        ("The labels are", (spoilt(labels, 2), scores, None)),
        ("No threshold fits", (labels, spoilt(scores, sys.float_info.max, np.inf), None)),
        ("weights hold -1", (labels, scores, spoilt(weights, -1))),
        ("too large to add up", (labels, scores, weights * 1e305)),
        ("only one class", (labels, scores, weights * labels)),
    ]:
        with pytest.raises(rc.InputError, match=problem):
            rc.roc(*arguments[:2], sample_weight=arguments[2])


@pytest.mark.parametrize("row", [0, 131_071, 131_072, 199_999])
@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_one_bad_cell_is_found_in_any_chunk_and_either_class(long_cases, row, direction, sign):
    for label in (0, 1):
        labels, scores = long_cases[0].astype(np.int64), long_cases[1].copy()
        labels[row], scores[row] = label, np.nan
        with pytest.raises(rc.InputError, match=f"missing in row {row + 1:,} "):
            rc.roc(labels, scores, direction=direction)
        scores[[row, 7]] = sign * np.inf, sign * sys.float_info.max
        with pytest.raises(rc.InputError, match="No threshold fits"):
            rc.roc(labels, scores, direction=direction)
        labels[row] = 256 + label
        with pytest.raises(rc.InputError, match="The labels are"):
            rc.roc(labels, long_cases[1], direction=direction)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda curve: pickle.loads(pickle.dumps(curve))]
)
def test_a_copy_and_its_original_both_answer(long_cases, clone):
    curve, expected = rc.roc(*long_cases[:2]), sorted_curve(*long_cases[:2])
    rule = rc.roc_rule(curve, COSTS)
    for each in (clone(curve), curve):
        assert (rc.roc_rule(each, COSTS), each.auc) == (rule, expected.auc)


def test_one_thread_may_sort_while_others_search(long_cases):
    expected, together = sorted_curve(*long_cases[:2]), Barrier(4)
    questions = [lambda curve: rc.roc_rule(curve, COSTS), lambda curve: curve.auc] * 2

    def ask(question, curve):
        together.wait()
        return question(curve)

    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            answers = pool.map(ask, questions, [rc.roc(*long_cases[:2])] * 4)
            assert list(answers) == [question(expected) for question in questions]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [0, 1, 2, 64, 5000])
def test_rows_in_the_last_bits_sort_as_numpy_does(shape, rows):
    scores = SHAPES[shape](np.random.default_rng(rows).normal(size=rows))
    # Neighbours of the first scores differ from them only in the bits that the rows replace.
    scores = np.append(np.nextafter(scores[:50], np.inf), scores)
    with np.errstate(over="ignore"):
        forms = scores, scores.astype(np.float32), np.sort(scores)
    for given in forms:
        order, ascending = sorted_with_order(given)
        np.testing.assert_array_equal(ascending, np.sort(given))
        np.testing.assert_array_equal(given[order], ascending)
        np.testing.assert_array_equal(np.sort(order), np.arange(len(given)))
