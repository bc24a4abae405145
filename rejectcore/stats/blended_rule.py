"""The blended rule: Chow's thresholds, read off the blended curve of the scores."""

import math
import sys
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Any

import numpy as np

from rejectcore.core import CostBatch, Costs, Curve, Floats, Rule, Scale, inputs, prior_of
from rejectcore.core.cap import SHARE_ROUNDING
from rejectcore.core.chow import chow_thresholds, scale_of
from rejectcore.core.decimals import threshold_between
from rejectcore.core.roc_rule import roc_rule
from rejectcore.core.rule import from_oriented
from rejectcore.stats.blend import Blend, fit_blend
from rejectcore.stats.pools import Pools

# A threshold may move this far in log odds, and this far across a gap, to become a short decimal.
_SHORTENING, _ACROSS_A_GAP = 0.02, 0.3
_OF_A_BAND = 0.004


def blended_rule(
    curve: Curve,
    costs: Costs,
    prior: float | None = None,
    max_reject_rate: float | None = None,
    scale: Scale | None = None,
) -> Rule:
    """The thresholds to use on new cases, between trusting the scores and ignoring their values.

    It estimates P(positive | score) as an average of a few models, each weighted by how well the
    cases support it, and cuts that curve at Chow's t1 and t2. It takes any kind of score.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    costs : Costs
        What each outcome costs.
    prior : float, optional
        The prevalence among your real cases; by default the sample's.
    max_reject_rate : float, optional
        The largest share of these cases that may go to review.
    scale : {"probability", "percent", "likelihood_ratio", "raw"}, optional
        What the scores are; by default probabilities if all lie from 0 to 1, and else raw.

    Returns
    -------
    Rule
        With short thresholds in the scores' own unit.

    Examples
    --------
    >>> from rejectcore import GaussianScenario, roc
    >>> rule = blended_rule(roc(*GaussianScenario().sample()), Costs(fp=10, fn=10, reject=3))
    >>> 0.25 < rule.lower < 0.35 < 0.65 < rule.upper < 0.75
    True
    """
    prior = prior_of(curve, prior)
    if scale is not None:
        scale_of(curve, scale)
    batch, blend = CostBatch.of(costs), fit_blend(curve, scale)
    shift = math.log((1 - prior) / prior)
    first, second = (threshold_at(blend, level + shift) for level in _levels(batch))
    cuts = first, max(first, second)
    if max_reject_rate is None:
        return from_oriented(*cuts, curve.direction)
    cap = inputs.share(max_reject_rate, "The cap on the reject rate", closed=True)
    capped = _within_cap(blend, cuts, batch.table[0], np.array([1 - prior, prior]), cap)
    if capped != cuts and blend.is_steps:
        # Steps that only rise would hide a dip, which a narrow band should keep out of.
        return roc_rule(curve, costs, prior=prior, max_reject_rate=cap)
    return from_oriented(*capped, curve.direction)


def blended_thresholds(curve: Curve, costs: CostBatch, prior: float, scale: Scale | None) -> Floats:
    """Oriented thresholds of shape (2, cost matrices), without a cap and not shortened."""
    blend = fit_blend(curve, scale)
    ratios, pools = blend.log_ratios, blend.pools
    levels = log_odds(costs) + math.log((1 - prior) / prior)
    after = ratios.searchsorted(levels)
    before, inside = np.maximum(after - 1, 0), np.minimum(after, len(pools) - 1)
    low, high = pools.highest[before], pools.lowest[inside]
    with np.errstate(all="ignore"):
        across = (levels - ratios[before]) / (ratios[inside] - ratios[before])
        across = np.where(pools.is_tie[before] & pools.is_tie[inside], 0.5, across)
        scores = low + across * (high - low)
    finite = np.minimum(high, sys.float_info.max)
    scores = np.where((low < scores) & (scores < high), scores, finite)
    return np.where(after == 0, -np.inf, np.where(after == len(pools), np.inf, scores))


@lru_cache(maxsize=256)
def _levels(costs: CostBatch) -> tuple[float, ...]:
    return tuple(log_odds(costs)[:, 0].tolist())


def log_odds(costs: CostBatch) -> Floats:
    """The log odds at Chow's t1 and t2."""
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(chow_thresholds(costs, 0.5, scale="likelihood_ratio"), 0))


def threshold_at(blend: Blend, level: float) -> float:
    """Where the curve reaches a level. It is infinite where every score lies on one side."""
    ratios: Any = blend.log_ratios.data  # plain floats, which are quicker one at a time
    pools = blend.pools
    if not ratios[0] < level <= ratios[-1]:
        return -math.inf if level <= ratios[0] else math.inf
    ends = []
    for sign, search in ((-1, bisect_left), (1, bisect_right)):
        moved = min(max(level + sign * _SHORTENING, ratios[0]), ratios[-1])
        after = min(max(search(ratios, moved), 1), len(ratios) - 1)
        low, high = ratios[after - 1], ratios[after]
        across = (moved - low) / (high - low) if high > low else 0.5
        # Where the scores are grades, no new one will fall in the gap.
        reach = 1 if pools.is_tie[after - 1] and pools.is_tie[after] else _ACROSS_A_GAP
        ends.append(_in_gap(pools, after, across + sign * reach, sign))
    return threshold_between(*ends)


def _in_gap(pools: Pools, after: int, across: float, sign: int) -> float:
    low, high = float(pools.highest[after - 1]), float(pools.lowest[after])
    score = low + across * (high - low)
    if not (0 < across < 1 and low < score < high) or high - low < 16 * math.ulp(score):
        return low if sign < 0 else high
    return score


def _within_cap(
    blend: Blend, band: tuple[float, float], table: Floats, weights: Floats, cap: float
) -> tuple[float, float]:
    """The part of the band that the blend expects to save most, of those that fit.

    On a rising curve this is what raising the price of a review leads to, with no room left idle.
    """
    pools, room = blend.pools, cap + SHARE_ROUNDING / 2 if cap else -1
    below = running_sums(weights @ pools.shares)
    # A pool that a threshold divides counts as reviewed.
    start = int(pools.highest.searchsorted(band[0]))
    end = len(pools) if band[1] == math.inf else int(pools.lowest.searchsorted(band[1]))
    if band[0] == band[1] or below[end] - below[start] <= room:
        return band
    steps = ((table[:, :-1] - table[:, 1:]).T * weights) @ blend.shares[:, start:end]
    as_lower, as_upper = running_sums(steps)
    inside = below[start : end + 1]
    cuts = np.arange(len(inside))
    reach = np.maximum(inside.searchsorted(inside + room, "right") - 1, cuts)
    ends = np.array([cuts, reach])  # no band at all, or the widest
    kind, best = divmod(int((as_lower + as_upper.take(ends)).argmin()), len(cuts))
    first, last = start + best, start + int(ends[kind, best])
    # Each end may give up a sliver of the band to become a short decimal.
    sliver = _OF_A_BAND * (below[last] - below[first])
    inner = (
        below.searchsorted(below[first] + sliver, "right") - 1,
        below.searchsorted(below[last] - sliver),
    )
    return cut_among(pools, first, min(inner[0], last)), cut_among(
        pools, max(inner[1], first), last
    )


def running_sums(values: Floats) -> Floats:
    """Along the last axis, the sum of all before each value, and then the sum of all."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=sums[..., 1:])
    return sums


def cut_among(pools: Pools, first: int, last: int) -> float:
    """Somewhere from just before one pool to just before a later one."""
    if first == 0 or last == len(pools):
        return math.inf if first else -math.inf
    return threshold_between(pools.highest[first - 1], pools.lowest[last])
