"""The search by buckets, with NumPy in the place of Spark, so that many cases can be tried."""

import numpy as np
import pytest

import rejectcore as rc
from rejectcore.stats.buckets import BucketProblem, Buckets, fit_by_buckets
from tests.support import brute_force, paper_costs

SHAPES = {
    "plain": lambda x: x,
    "tied": lambda x: np.round(x, 1),
    "mostly zero": lambda x: np.maximum(x - 1, 0),
    "huge range": lambda x: np.exp(np.clip(150 * x, -700, 700)),
    "infinite": lambda x: np.where(np.abs(x) > 1.5, np.copysign(np.inf, x), x),
    "neighbouring": lambda x: 1 + np.round(20 * x) * 2.0**-52,
    "subnormal": lambda x: np.round(3 * x) * 5e-324,
}


class Source:
    def __init__(self, labels, scores, weights):
        self.labels, self.scores, self.weights = labels, scores + 0.0, weights
        self.rows_sent = 0

    def sums(self, inside, keys):
        _, group = np.unique(keys[inside], return_inverse=True)
        labels, scores, weights = self.labels[inside], self.scores[inside], self.weights[inside]
        lowest, highest = np.full((2, group.max() + 1), [[np.inf], [-np.inf]])
        np.minimum.at(lowest, group, scores)
        np.maximum.at(highest, group, scores)
        totals = [np.bincount(group, each) for each in (weights * ~labels, weights * labels, None)]
        return Buckets.of(np.column_stack([lowest, highest, *totals]))

    def __call__(self, starts, ends, each_score):
        piece = starts.searchsorted(self.scores, "right") - 1
        inside = (piece >= 0) & (self.scores <= ends[piece])
        found = self.sums(inside, self.scores if each_score else piece)
        self.rows_sent += len(found)
        return found

    def fit(self, problem, max_rows):
        everything = np.ones(len(self.labels), bool)
        return fit_by_buckets(self.sums(everything, everything), self, problem, "higher", max_rows)


def random_case(generator, rows, shape):
    labels = generator.random(rows) < generator.uniform(0.1, 0.6)
    labels[:2] = True, False
    scores = SHAPES[shape](generator.normal(size=rows) + generator.choice([0, 1, 2, 6]) * labels)
    weights = generator.lognormal(size=rows) if generator.random() < 0.4 else np.ones(rows)
    costs = [
        paper_costs(generator),
        rc.Costs(fp=5, fn=10, reject=1),
        rc.Costs(fp=4, fn=4, reject=1, reviewer_miss=0.1),
        rc.Costs(fp=3, fn=9, reject=0),
        rc.Costs(fp=5, fn=5, reject=1, tn=2),
        rc.Costs(fp=5, fn=5, reject=1, tp=2),
    ][generator.integers(6)]
    prior = generator.choice([None, 0.02, 0.5])
    cap = generator.choice([None, None, 0.0, 0.05, 0.3])
    return Source(labels, scores, weights), BucketProblem(costs, prior, max_reject_rate=cap)


@pytest.mark.parametrize("shape", SHAPES)
def test_it_finds_the_very_thresholds_of_the_rule_in_memory(shape):
    generator = np.random.default_rng(1)
    for _ in range(25):
        source, problem = random_case(generator, generator.choice([30, 12_000]), shape)
        found = source.fit(problem, 200_000)
        curve = rc.roc(source.labels, source.scores, sample_weight=source.weights)
        rule = rc.roc_rule(
            curve, problem.costs, prior=problem.prior, max_reject_rate=problem.max_reject_rate
        )
        assert (found.rule, found.exact, found.max_excess_cost) == (rule, True, 0)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_spent_budget_leaves_a_bound_that_brute_force_respects(shape):
    generator = np.random.default_rng(2)
    inexact = 0
    for _ in range(40):
        source, problem = random_case(generator, 300, shape)
        budget = int(generator.choice([0, 3, 10, 40, 100]))
        found = source.fit(problem, budget)
        cap = 1.0 if problem.max_reject_rate is None else problem.max_reject_rate
        least, *_ = brute_force(
            source.labels, source.scores, problem.costs, source.weights, problem.prior, cap
        )
        curve = rc.roc(source.labels, source.scores, sample_weight=source.weights)
        outcome = rc.evaluate(found.rule, curve, problem.costs, prior=problem.prior)
        assert found.outcome.cost == pytest.approx(outcome.cost)
        assert outcome.cost - least <= found.max_excess_cost + 1e-9
        assert outcome.reject_rate <= cap + 1e-12
        assert found.rows_collected == source.rows_sent <= budget
        inexact += outcome.cost > least + 1e-9
    assert inexact > 0


def test_a_million_distinct_scores_take_a_few_thousand_rows():
    labels, scores = rc.GaussianScenario(size=1_000_000, prior=0.1).sample()
    problem = BucketProblem(rc.Costs(fp=5, fn=10, reject=1))
    found = Source(labels, scores, np.ones(len(labels))).fit(problem, 200_000)
    assert found.rule == rc.roc_rule(rc.roc(labels, scores), problem.costs)
    assert found.rows_collected < 20_000
    assert found.passes <= 4


def test_data_that_changes_between_passes_is_refused():
    labels, scores = rc.GaussianScenario(size=100).sample()
    before, after = Source(labels, scores, np.ones(100)), Source(labels, scores + 0.5, np.ones(100))
    whole = before.sums(np.ones(100, bool), np.zeros(100))
    with pytest.raises(rc.InputError, match="changed between two passes"):
        fit_by_buckets(whole, after, BucketProblem(rc.Costs(fp=5, fn=5, reject=1)), "higher", 1000)


def test_the_largest_float_beside_infinity_is_refused_as_in_memory():
    source = Source(np.array([False, True]), np.array([np.finfo(float).max, np.inf]), np.ones(2))
    with pytest.raises(rc.InputError, match="No threshold fits"):
        source.fit(BucketProblem(rc.Costs(fp=5, fn=5, reject=1)), 100)
