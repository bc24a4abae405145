"""Very many cases are held out in two halves, which must be as random as a shuffle's."""

from collections import Counter
from math import comb

import numpy as np
import pytest
import scipy.stats

from rejectcore.core.cases import Cases
from rejectcore.stats import folds


def halves(labels, scores, seed):
    plan = folds.Plan(2, 1, seed, (0, 0), None)
    return list(folds.folds_of(Cases(labels, scores), plan))


@pytest.mark.parametrize("positives", [5, 6])
def test_every_even_split_is_as_likely(positives):
    labels, scores = np.arange(11) < positives, np.arange(11.0)
    tested = (halves(labels, scores, seed)[1].test.curve.sides.positives for seed in range(1000))
    seen = Counter(tuple(side.values) for side in tested)
    assert {len(half) for half in seen} == {positives // 2}
    assert len(seen) == comb(positives, positives // 2)
    assert scipy.stats.chisquare([*seen.values()]).pvalue > 0.001


def test_each_half_is_tested_on_what_it_did_not_see():
    labels, scores = np.arange(101) % 3 == 0, np.arange(101.0)

    def held(cases):
        return {score for side in cases.curve.sides for score in side.values}

    first, second = halves(labels, scores, 0)
    assert held(first.test) ^ held(second.test) == set(scores)
    for fold in (first, second):
        assert held(fold.training[0]) == set(scores) - held(fold.test)
