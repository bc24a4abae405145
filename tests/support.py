"""Slow, obvious versions of the mathematics, and data that many tests share."""

from fractions import Fraction
from pathlib import Path

import numpy as np

import rejectcore as rc
from rejectcore.analysis.refits import held_out
from rejectcore.analysis.settings import Settings
from rejectcore.core.cases import Cases
from rejectcore.methods import METHODS

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
NEEDS_SPARK = "needs Spark: install Java 17 or micromamba, and run make test again"

# The 20 cases of Fawcett (2006), figure 3.
LECTURE_LABELS = [int(letter == "p") for letter in "ppnpppnnpnpnpnnnpnpn"]
LECTURE_SCORES = [
    *(0.9, 0.8, 0.7, 0.6, 0.55, 0.54, 0.53, 0.52, 0.51, 0.505),
    *(0.4, 0.39, 0.38, 0.37, 0.36, 0.35, 0.34, 0.33, 0.3, 0.1),
]


RULE_KINDS = ("roc", "chow", "calibrated", "no_reject", "blended")


def problem_of(costs, prior=None, **more):
    return Settings(costs=costs, prior=prior, **more)


def as_cases(source, **more):
    return Cases.of_curve(source, **more) if isinstance(source, rc.Curve) else source


def from_lists(name, labels, scores, **names):
    return Cases(np.array(labels, bool), np.array(scores, float), name=name, **names)


def fit_rule(kind, curve, settings):
    return METHODS[kind].fit(as_cases(curve), settings)


def cross_validate(source, settings, kinds=RULE_KINDS, seed=0):
    methods = [METHODS[kind] for kind in kinds]
    return held_out(as_cases(source), settings, methods, seed=seed).comparison


def letters(decisions):
    return "".join({0: "N", -1: "R", 1: "P"}[decision] for decision in decisions.tolist())


def paper_costs(generator, **more):
    tp, tn = generator.uniform(-10, 0, 2)
    fp, fn = generator.uniform(0, 50, 2)
    return rc.Costs(fp=fp, fn=fn, reject=generator.uniform(0, 30), tp=tp, tn=tn, **more)


def case_weights(labels, weights=None, prior=None):
    """Each row's share of the population."""
    labels = np.asarray(labels, bool)
    weights = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    if prior is None:
        return weights / weights.sum()
    shares = prior / weights[labels].sum(), (1 - prior) / weights[~labels].sum()
    return weights * np.where(labels, *shares)


def row_costs(labels, costs):
    """Each row's cost as negative, reject and positive."""
    missed = costs.reviewer_miss * (costs.fn - costs.tp)
    raised = costs.reviewer_false_alarm * (costs.fp - costs.tn)
    negative = [costs.tn, costs.reject + raised, costs.fp]
    positive = [costs.fn, costs.reject + missed, costs.tp]
    return np.where(np.asarray(labels, bool)[:, None], positive, negative)


def brute_force(labels, scores, costs, weights=None, prior=None, cap=1.0):
    """Of all pairs of cuts: the least cost, then the fewest rejects, then the fewest positives."""
    shares = case_weights(labels, weights, prior)
    _, ranks = np.unique(scores, return_inverse=True)

    def below(values):
        return np.append(0, np.bincount(ranks, values).cumsum())

    negative, reject, positive = (below(shares * each) for each in row_costs(labels, costs).T)
    mass = below(shares)
    first, second = np.triu_indices(len(mass))
    cost = negative[first] + reject[second] - reject[first] + positive[-1] - positive[second]
    rejects, positives = mass[second] - mass[first], mass[-1] - mass[second]
    best = rejects <= cap + 1e-13
    for measure in (cost, rejects, positives):
        best &= measure <= measure[best].min() + 1e-11
    return cost[best][0], rejects[best][0], positives[best][0]


def exact_hull(labels, scores, weights):
    """Gift wrapping in fractions."""
    points = [(Fraction(0), Fraction(0))]
    for score in sorted(set(scores), reverse=True):
        x, y = points[-1]
        for label, other, weight in zip(labels, scores, weights, strict=True):
            if other == score:
                x, y = (x, y + Fraction(weight)) if label else (x + Fraction(weight), y)
        points.append((x, y))
    hull = [0]
    while hull[-1] < len(points) - 1:
        x, y = points[hull[-1]]
        steepness = {
            index: (b - y) / (a - x + b - y)
            for index, (a, b) in enumerate(points)
            if index > hull[-1]
        }
        hull.append(max(steepness, key=lambda index: (steepness[index], index)))
    width, height = points[-1]
    return [
        [float(points[i][0] / width) for i in hull],
        [float(points[i][1] / height) for i in hull],
    ]
