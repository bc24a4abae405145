"""Simulated files whose labels something chose, or whose cases drift."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from tests.cli.safety.support import simulated

COSTS = {"fp": 5, "fn": 20, "reject": 1}


def labelled_where(frame, is_labelled):
    return frame.assign(label=frame.label.where(is_labelled).astype("Int64"))


def thinned(frame, start=0.3, share=0.1, seed=1):
    """Every label below a score, and a random share of the others."""
    is_drawn = np.random.default_rng(seed).random(len(frame)) < share
    return labelled_where(frame, (frame.score < start) | is_drawn)


def dated(frame):
    """Evenly over 2025."""
    days = np.arange(len(frame)) * 365 // len(frame)
    return frame.assign(date=(np.datetime64("2025-01-01") + days).astype(str))


def sliding(frame, logits=1.0):
    shift = logits * np.arange(len(frame)) / len(frame)
    return dated(frame.assign(score=expit(logit(frame.score) + shift)))


def with_rising_prevalence(rows, seed=0, first=0.15, last=0.3):
    """Each class keeps its scores."""
    generator = np.random.default_rng(seed)
    labels = generator.random(rows) < np.linspace(first, last, rows)
    features = generator.standard_normal(rows) + 2 * (labels - 0.5)
    return dated(pd.DataFrame({"label": 1 * labels, "score": expit(2 * features + logit(first))}))


def with_late_labels(rows, seed=0):
    """Four in five of the last six weeks' positives are still called negative."""
    frame = dated(simulated(rows, seed, prior=0.1))
    is_late = (frame.date >= "2025-11-20") & (np.random.default_rng(seed).random(rows) < 0.8)
    return frame.assign(label=frame.label.mask(is_late, 0))


def losses(rule, frame, fp=5, fn=20, reject=1):
    decided = rule.decide(frame.score)
    return np.select([decided == -1, decided == frame.label, decided == 1], [reject, 0, fp], fn)


def flags(options):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
