"""Chow's rule: thresholds from the costs alone, for scores that mean what they say."""

from functools import lru_cache
from typing import get_args

import numpy as np

from rejectcore.core import inputs
from rejectcore.core.costs import CostBatch, Costs
from rejectcore.core.curve import Curve, score_range
from rejectcore.core.decimals import without_rounding_error
from rejectcore.core.errors import InputError
from rejectcore.core.memo import cache_per_object
from rejectcore.core.rule import Rule
from rejectcore.core.types import Floats, Scale

_TOP_OF_SCALE = {"probability": 1.0, "percent": 100.0, "likelihood_ratio": np.inf}
_score_range = cache_per_object(score_range)  # a slider asks for it on every fold


def chow_rule(
    costs: Costs,
    *,
    prior: float | None = None,
    score_prior: float | None = None,
    scale: Scale = "probability",
) -> Rule:
    """The cheapest rule if the scores are exact (Chow 1970).

    On probabilities, t1 = (reject − tn) / (fn − tn) and t2 = (fp − reject) / (fp − tp).

    Parameters
    ----------
    costs : Costs
        What each outcome costs.
    prior : float, optional
        The prevalence among your real cases. Likelihood ratios need it.
    score_prior : float, optional
        The prevalence at which the probabilities were calibrated. Both thresholds then shift to
        `prior`; without it nothing does.
    scale : {"probability", "percent", "likelihood_ratio"}
        What the scores are.

    Returns
    -------
    Rule
        In the unit of that scale.

    Examples
    --------
    >>> chow_rule(Costs(fp=10, fn=10, reject=3))
    Rule(lower=0.3, upper=0.7, direction='higher')
    """
    lower, upper = chow_thresholds(CostBatch.of(costs), prior, score_prior, scale)
    return Rule(lower[0], upper[0])


def chow_thresholds(
    costs: CostBatch,
    prior: float | None = None,
    score_prior: float | None = None,
    scale: Scale = "probability",
) -> tuple[Floats, Floats]:
    """`chow_rule` for many cost matrices at once."""
    inputs.one_of(scale, "The scale", tuple(_TOP_OF_SCALE))
    return _thresholds(costs, _odds_shift(prior, score_prior, scale), scale)


@lru_cache(maxsize=32)  # a hundred folds share a few priors
def _thresholds(costs: CostBatch, odds_shift: float, scale: Scale) -> tuple[Floats, Floats]:
    rp, rn = costs.reject_positive, costs.reject_negative
    pays = costs.rejecting_pays
    # At each threshold, the odds of a positive are what a negative risks over what a positive does.
    negative_risk = np.where(pays, [rn - costs.tn, costs.fp - rn], costs.fp - costs.tn)
    positive_risk = np.where(pays, [costs.fn - rp, rp - costs.tp], costs.fn - costs.tp)
    shifted_risk = positive_risk * odds_shift
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if scale == "likelihood_ratio":
            thresholds = negative_risk / shifted_risk
        else:
            thresholds = _TOP_OF_SCALE[scale] * negative_risk / (negative_risk + shifted_risk)
    lower, upper = without_rounding_error(thresholds)
    upper = np.where(positive_risk[1] <= 0, np.inf, upper)
    return np.where(negative_risk[0] <= 0, -np.inf, np.minimum(lower, upper)), upper


def _odds_shift(prior: float | None, score_prior: float | None, scale: Scale) -> float:
    """What turns the odds that a score states into the odds among the cases to come."""
    if prior is not None:
        prior = inputs.share(prior, "The prior")
    if score_prior is not None:
        score_prior = inputs.share(score_prior, "The score prior")
    if scale == "likelihood_ratio":
        score_prior = 0.5
    if score_prior is None:
        return 1.0
    if prior is None:
        raise InputError(
            "Chow's rule on likelihood ratios, or with a score prior, needs the real share of "
            "positives",
            "give the prior too",
        )
    return (prior * (1 - score_prior)) / ((1 - prior) * score_prior)


def scale_of(curve: Curve, stated: Scale | None = None) -> Scale:
    """The stated scale, or else "probability" for scores within [0, 1] and "raw" for others."""
    if stated is not None:
        inputs.one_of(stated, "The scale", get_args(Scale))
        return stated
    lowest, highest = _score_range(curve)
    return "probability" if lowest >= 0 and highest <= 1 else "raw"


def why_no_chow(curve: Curve, stated: Scale | None = None) -> str | None:
    """Why Chow's rule does not apply to these scores, as a sentence; None if it does."""
    if curve.direction == "lower":
        return (
            "Chow's rule does not apply: it needs the probability of the positive class, "
            "and here low scores mean positive."
        )
    if stated == "raw":
        return "Chow's rule does not apply: the scores are declared not to be probabilities."
    lowest, highest = _score_range(curve)
    top = _TOP_OF_SCALE[stated or "probability"]
    if lowest >= 0 and highest <= top:
        return None
    needed = (
        "likelihood ratios of 0 or more" if top == np.inf else f"probabilities from 0 to {top:g}"
    )
    return (
        f"Chow's rule does not apply: it needs {needed}, "
        f"and these scores run from {lowest:.6g} to {highest:.6g}."
    )
