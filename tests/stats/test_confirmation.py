"""How often a target that is only just missed gets confirmed, with weights and with groups."""

import numpy as np
import pytest
from scipy.stats import binom, norm

from rejectcore.core import Cases
from rejectcore.deploy.evaluation import evaluate_cases

TRIALS = 1000


def thinned(generator, size, below):
    scores = generator.normal(size=size)
    chances = np.where(scores < below, 0.1, 1)
    is_kept = generator.random(size) < chances
    return scores[is_kept], {"weight": 1 / chances[is_kept]}


def grouped(generator, sizes, correlation):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    shared, own = generator.normal(size=len(sizes))[groups], generator.normal(size=len(groups))
    return shared * correlation**0.5 + own * (1 - correlation) ** 0.5, {"group": groups}


SAMPLES = {
    "plain": lambda g: (g.normal(size=212), {}),
    "log-normal weights": lambda g: (g.normal(size=212), {"weight": g.lognormal(0, 1, 212)}),
    "the lowest scores sampled thinly": lambda g: thinned(g, 400, -0.5),
    "most scores sampled thinly": lambda g: thinned(g, 1500, 0.5),
    "even groups": lambda g: grouped(g, [4] * 54, 0.7),
    "uneven groups": lambda g: grouped(g, [*g.geometric(0.25, 80), 4, 4, 4], 0.9),
}


@pytest.mark.slow
def test_a_sensitivity_right_at_its_target_is_seldom_confirmed_or_refuted():
    """`pytest -s` prints the rates. The last 12 rows of each sample are its negatives."""
    generator = np.random.default_rng(0)
    options = {"thresholds": (norm.ppf(0.1), 5), "sensitivity": 0.9}
    for name, draw in SAMPLES.items():
        verdicts = []
        for _ in range(TRIALS):
            scores, columns = draw(generator)
            cases = Cases(np.arange(len(scores)) < len(scores) - 12, scores, columns)
            verdicts.append(evaluate_cases(cases, options).verdict)
        confirmed, refuted = verdicts.count("confirmed"), verdicts.count("refuted")
        print(name, confirmed / TRIALS, refuted / TRIALS)
        assert 0 < confirmed <= binom.isf(0.01, TRIALS, 0.05), name
        assert refuted <= binom.isf(0.01, TRIALS, 0.025), name
