"""What decisions cost on the blended curve, which smooths away the sample's lucky gaps."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from rejectcore.core import Cases, CostBatch, Costs, Floats, InputError
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AnyRule, zones_for
from rejectcore.stats.binned_amounts import binned_amounts
from rejectcore.stats.blend import fit_blend

_LARGEST = 1e300  # stands in for an infinite score, between which and another nothing lies


def blended_chances(cases: Cases, prior: float, scores: Floats) -> Floats:
    """P(positive | score) at this prevalence, on the blended curve."""
    blend = fit_blend(cases.curve, cases.scale)
    ends = np.clip([blend.pools.lowest, blend.pools.highest], -_LARGEST, _LARGEST).T.ravel()
    ratios = np.interp(cases.curve.sign * scores, ends, blend.log_ratios.repeat(2))
    return np.asarray(expit(ratios + logit(prior)))


def hull_chances(cases: Cases, prior: float, scores: Floats) -> Floats:
    """P(positive | score) as the ROC rule has it: one step for each edge of the convex hull."""
    pools = fit_blend(cases.curve, cases.scale).pools
    negatives, positives = (np.bincount(pools.edges, shares) for shares in pools.shares)
    steps = prior * positives / (prior * positives + (1 - prior) * negatives)
    lowest, highest = np.clip([pools.lowest, pools.highest], -_LARGEST, _LARGEST)
    nearest = ((highest[:-1] + lowest[1:]) / 2).searchsorted(cases.curve.sign * scores, "right")
    return np.asarray(steps[pools.edges[nearest]])


def decision_costs(costs: Costs, chances: Floats) -> Floats:
    """The expected cost of deciding negative, review and positive, a row each."""
    return np.asarray(CostBatch.of(costs).table[0].T @ np.array([1 - chances, chances]))


def blended_cost(rule: AnyRule, cases: Cases, costs: Costs | AmountCosts, prior: float) -> float:
    """The rule's cost per case, if each case is positive as often as the blended curve says."""
    blend, classes = fit_blend(cases.curve, cases.scale), np.array([1 - prior, prior])
    if isinstance(costs, Costs):
        sums, tables = (classes @ blend.pools.shares)[None], CostBatch.of(costs).table
        pools, amounts = np.arange(len(blend.pools)), None
    else:
        binned = binned_amounts(cases)
        sums, tables = classes @ binned.by_cell, costs.tables
        bands, pools = np.divmod(binned.cells, len(blend.pools))
        amounts = np.append(binned.starts, np.nan)[bands]
    chances = expit(blend.log_ratios + logit(prior))[pools]
    expected = sums[:, None] * np.array([1 - chances, chances])
    by_zone = tables.reshape(-1, 3).T @ expected.reshape(-1, len(pools))
    # A pool that a threshold divides counts half on either side.
    ends = (cases.curve.sign * end[pools] for end in (blend.pools.lowest, blend.pools.highest))
    cells = np.arange(len(pools))
    return float(sum(by_zone[zones_for(rule, end, amounts), cells].sum() for end in ends) / 2)


def costs_with_thresholds_at(first: float, second: float, like: Costs) -> Costs | None:
    """The costs whose best rule reviews between these two chances of being positive.

    Only the false positive and the false negative cost differ from `like`. None if there are no
    such costs. This solves Chow's equations for the costs in place of the thresholds.

    >>> costs = costs_with_thresholds_at(0.25, 0.5, Costs(fp=9, fn=9, reject=1))
    >>> costs.fp, costs.fn
    (2.0, 4.0)
    """
    miss, alarm = like.reviewer_miss, like.reviewer_false_alarm
    # The unknowns are what a miss and a false alarm cost above the right decision.
    factors = [
        [first * (1 - miss), -(1 - first) * alarm],
        [-second * miss, (1 - second) * (1 - alarm)],
    ]
    reviews = [like.reject - each * like.tp - (1 - each) * like.tn for each in (first, second)]
    try:
        fn, fp = np.linalg.solve(factors, reviews).tolist()
        return replace(like, fp=fp + like.tn, fn=fn + like.tp)
    except (np.linalg.LinAlgError, InputError):
        return None
