"""The ROC rule: the cheapest pair of thresholds on the data at hand."""

from functools import lru_cache

import numpy as np

from rejectcore.core import inputs
from rejectcore.core.cap import blocks_within_cap, cheapest_within_cap
from rejectcore.core.costs import CostBatch, Costs
from rejectcore.core.curve import Curve, prior_of
from rejectcore.core.outcome import within_cap
from rejectcore.core.rule import Rule, from_oriented
from rejectcore.core.types import Floats


def roc_rule(
    curve: Curve, costs: Costs, *, prior: float | None = None, max_reject_rate: float | None = None
) -> Rule:
    """The thresholds where lines of slope m1 and m2 touch the hull (Tortorella 2005).

    Of equally cheap rules it takes the one with the fewest rejects, then the fewest positives.
    With `max_reject_rate` it is the cheapest pair that rejects at most that share, on or off
    the hull.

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

    Returns
    -------
    Rule
        The cheapest on these cases. On new ones, `blended_rule` is usually cheaper.

    Examples
    --------
    >>> from rejectcore import roc
    >>> roc_rule(roc([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8]), Costs(fp=5, fn=5, reject=1))
    Rule(lower=0.4, upper=0.6, direction='higher')
    """
    prior = prior_of(curve, prior)
    slopes = _lines(CostBatch.of(costs), prior)[:, 0]
    hull, (m1, m2) = curve._hull_for(slopes), slopes.tolist()
    cuts, first = hull.cuts, hull._touched(m1, highest=True)
    last = len(cuts) - 1 if m2 < 0 else max(first, hull._touched(m2, highest=False))
    cap = max_reject_rate
    if cap is not None:
        cap = inputs.share(cap, "The cap on the reject rate", closed=True)
    if cap is None or within_cap(cuts.share_between(first, last, prior), cap):
        return from_oriented(cuts.threshold(first), cuts.threshold(last), curve.direction)
    grid = curve._grid_for(
        lambda census: blocks_within_cap(census.tnr, census.fnr, costs, prior, cap)
    )
    band = cheapest_within_cap(grid, costs, prior, cap)
    if band is None:
        return no_reject_rule(curve, costs, prior=prior)
    return from_oriented(*band, curve.direction)


def no_reject_rule(curve: Curve, costs: Costs, *, prior: float | None = None) -> Rule:
    """The cheapest single threshold.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    costs : Costs
        What each outcome costs.
    prior : float, optional
        The prevalence among your real cases; by default the sample's.

    Returns
    -------
    Rule
        With `lower == upper`.

    Examples
    --------
    >>> from rejectcore import roc
    >>> no_reject_rule(roc([0, 0, 1], [0.2, 0.4, 0.8]), Costs(fp=5, fn=5, reject=1)).upper
    0.6
    """
    *_, slopes = CostBatch.of(costs).slopes(prior_of(curve, prior))
    hull = curve._hull_for(slopes)
    threshold = hull.cuts.threshold(hull._touched(slopes.item(), highest=True))
    return from_oriented(threshold, threshold, curve.direction)


def roc_thresholds(curve: Curve, costs: CostBatch, prior: float) -> tuple[Floats, Floats]:
    """`roc_rule` for many cost matrices at once, as oriented thresholds."""
    m1, m2 = _lines(costs, prior)
    hull = curve._hull_for(np.concatenate([m1, m2]))
    lower = hull._touch(m1, highest=True)
    upper = np.where(m2 < 0, np.inf, hull._touch(m2, highest=False))
    return lower, np.maximum(lower, upper)


@lru_cache(maxsize=32)  # a hundred folds share a few priors
def _lines(costs: CostBatch, prior: float) -> Floats:
    """The slopes m1 and m2. A negative m2 means that a review beats even a true positive.

    Where rejecting does not pay, both lines become the line without rejects.
    """
    m1, m2, single = costs.slopes(prior)
    return np.where(costs.rejecting_pays, [m1, m2], single)


def no_reject_thresholds(curve: Curve, costs: CostBatch, prior: float) -> Floats:
    """`no_reject_rule` for many cost matrices at once, as oriented thresholds."""
    *_, slopes = costs.slopes(prior)
    return curve._hull_for(slopes)._touch(slopes, highest=True)
