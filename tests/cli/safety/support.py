"""Simulated cases, and a user who takes a question's offer."""

import json

import numpy as np
import pandas as pd
from scipy.special import expit, logit

COSTS = ("--fp", 5, "--fn", 20, "--reject", 1)
DEFER = ("--defer", "--error", 10, "--reject", 1)
BY_AMOUNT = (
    *("--amount", "amount", "--fn-per-amount", 1),
    *("--fp", 5, "--fp-per-amount", 0.1, "--reject", 2),
)


def simulated(rows, seed=0, prior=0.3, distance=2.0):
    """Two unit Gaussians, scored by the exact probability of the positive class."""
    generator = np.random.default_rng(seed)
    labels = generator.random(rows) < prior
    features = generator.standard_normal(rows) + distance * (labels - 0.5)
    scores = expit(distance * features + logit(prior))
    return pd.DataFrame({"label": labels.astype(int), "score": scores})


def offers(result, *flags):
    """Whether a command stopped, and named these words, such as `--scale percent`."""
    text = " ".join(result.err.replace("=", " ").split())
    return result.code == 2 and all(flag in text for flag in flags)


def as_json(result):
    assert result.code in (0, 1), result.err
    return json.loads(result.out)


def thresholds(summary):
    rule = summary["rules"][summary["rule"]]
    return rule["lower"], rule["upper"]
