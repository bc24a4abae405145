"""Calibration followed by Chow's rule, ending as two thresholds in the user's units."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from rejectcore.core import CostBatch, Costs, Floats, Scale, SortedClass
from rejectcore.core.chow import chow_thresholds, scale_of, why_no_chow
from rejectcore.core.curve import Curve, prior_of, score_range
from rejectcore.core.decimals import threshold_between
from rejectcore.core.memo import cache_per_object
from rejectcore.core.rule import Rule, from_oriented

Link = Literal["raw", "logit", "log"]

_MOST_POINTS = 4096  # per class; beyond it, neighbouring scores are pooled
_LOGIT_LIMIT = 36.0  # a float cannot tell a probability beyond this from 1
# A threshold may move this far in log odds to become a short decimal.
_NUDGES = 0.002 * np.array([-1, 0, 1])


@dataclass(frozen=True)
class _Feature:
    """A rising function of the oriented score, on which the log odds are taken to be linear."""

    link: Link
    top: float = 1.0  # the score that means certainty, for the logit
    sign: int = 1
    limits: tuple[float, float] = (-math.inf, math.inf)  # where infinities are held

    def of(self, oriented_scores: ArrayLike) -> Floats:
        values: Floats = np.asarray(oriented_scores, np.float64)
        if self.link == "logit":
            values = self.sign * logit(np.clip(self.sign * values / self.top, 0, 1))
        elif self.link == "log":
            with np.errstate(divide="ignore"):
                values = self.sign * np.log(np.maximum(self.sign * values, 0))
        return np.clip(values, *self.limits)

    def score_at(self, values: Floats) -> Floats:
        """The lowest oriented score whose feature reaches each value."""
        scores = values
        if self.link == "logit":
            scores = self.sign * self.top * expit(self.sign * values)
        elif self.link == "log":
            with np.errstate(over="ignore"):
                scores = self.sign * np.exp(self.sign * values)
        low, high = self.limits
        return np.where(values <= low, -np.inf, np.where(values > high, np.inf, scores))


@dataclass(frozen=True)
class Calibrator:
    """A non-decreasing logistic map from scores to probabilities at the sample's prior."""

    feature: _Feature
    centre: float
    slope: float
    intercept: float
    prior: float
    log_loss: float

    def probabilities(self, scores: ArrayLike) -> Floats:
        """The calibrated probabilities of scores in the user's units."""
        values = self.feature.of(self.feature.sign * np.asarray(scores, np.float64))
        probabilities: Floats = expit(self.slope * (values - self.centre) + self.intercept)
        return probabilities

    def thresholds(self, costs: CostBatch, prior: float, nudge: float | Floats = 0.0) -> Floats:
        """Chow's thresholds for many cost matrices, as oriented scores of shape (2, matrices)."""
        needed = _log_ratios(costs, prior) + logit(self.prior) - self.intercept + nudge
        if self.slope == 0:
            return np.where(needed <= 0, -np.inf, np.inf)
        with np.errstate(over="ignore"):
            return self.feature.score_at(self.centre + needed / self.slope)

    def rule(self, costs: Costs, prior: float) -> Rule:
        nudged = self.thresholds(CostBatch.of(costs), prior, _NUDGES)
        lower, upper = (
            threshold_between(start, end) if -np.inf < start < end < np.inf else middle
            for start, middle, end in nudged.tolist()
        )
        direction: Literal["higher", "lower"] = "higher" if self.feature.sign == 1 else "lower"
        return from_oriented(min(lower, upper), upper, direction)


@lru_cache(maxsize=32)  # a hundred folds share a few priors
def _log_ratios(costs: CostBatch, prior: float) -> Floats:
    """Chow's thresholds as log likelihood ratios."""
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(chow_thresholds(costs, prior, scale="likelihood_ratio"), 0))


@cache_per_object
def fit_calibrator(curve: Curve, scale: Scale | None = None) -> Calibrator:
    """Platt scaling on the raw score, its logit or its logarithm, whichever fits best.

    The logit suits over- and under-confident probabilities, the raw score suits margins, forests
    and clipped scores, and the logarithm suits concentrations and likelihood ratios. Each has two
    parameters, so their likelihoods compare fairly.
    """
    return min(
        (_fit(curve, each) for each in _features(curve, scale)), key=lambda fit: fit.log_loss
    )


def calibrated_rule(
    curve: Curve, costs: Costs, *, prior: float | None = None, scale: Scale | None = None
) -> Rule:
    """Chow's rule after calibrating the scores on the curve's cases. It suits margins too.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    costs : Costs
        What each outcome costs.
    prior : float, optional
        The prevalence among your real cases; by default the sample's.
    scale : {"probability", "percent", "likelihood_ratio", "raw"}, optional
        What the scores are; by default probabilities if all lie from 0 to 1, and else raw.

    Returns
    -------
    Rule
        In the scores' own unit.

    Examples
    --------
    >>> from rejectcore import GaussianScenario, roc
    >>> curve = roc(*GaussianScenario().sample())
    >>> 0.2 < calibrated_rule(curve, Costs(fp=10, fn=10, reject=3)).lower < 0.4
    True
    """
    prior = prior_of(curve, prior)
    rule = fit_calibrator(curve, scale).rule(costs, prior)
    if why_no_chow(curve, scale) or scale == "likelihood_ratio":
        return rule
    # No probability reaches a threshold off its scale, so say plainly that the zone is empty.
    top = 100 if scale == "percent" else 1
    if rule.lower > 0 and rule.upper <= top:
        return rule
    lower, upper = (
        -math.inf if cut <= 0 else math.inf if cut > top else cut
        for cut in (rule.lower, rule.upper)
    )
    return Rule(lower, upper)


def _features(curve: Curve, stated: Scale | None) -> list[_Feature]:
    sign, (lowest, highest) = curve.sign, score_range(curve)
    features = [_Feature("raw", sign=sign, limits=_finite_limits(curve, _Feature("raw")))]
    top = 100.0 if scale_of(curve, stated) == "percent" else 1.0
    if lowest >= 0 and highest <= top and stated != "likelihood_ratio":
        features.append(_Feature("logit", top, sign, (-_LOGIT_LIMIT, _LOGIT_LIMIT)))
    elif lowest >= 0:
        limits = _finite_limits(curve, _Feature("log", sign=sign))
        features.append(_Feature("log", sign=sign, limits=limits))
    return features


def _finite_limits(curve: Curve, feature: _Feature) -> tuple[float, float]:
    """Holds infinite features at the most extreme finite ones, and leaves other ends open."""
    edges = [-np.inf, 0.0, np.inf]
    ends = []
    for side in curve.sides:
        beside = np.concatenate(
            [side.position(edges) - 1, side.position(edges, "right"), [0, len(side)]]
        )
        ends.append(feature.of(side.values.take(beside, mode="clip")))
    values = np.concatenate(ends)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    return (
        float(low - 1) if values.min() == -np.inf else -1e150,
        float(high + 1) if values.max() == np.inf else 1e150,
    )


def _pooled(side: SortedClass, feature: _Feature) -> tuple[Floats, Floats]:
    """Features with their shares of the class. A large class is read at its quantiles."""
    if len(side) <= _MOST_POINTS:
        shares = np.diff(side.mass_below(np.arange(len(side) + 1))) / side.mass
        return feature.of(side.values), shares
    # The pools shrink towards both tails, where few cases carry much of the likelihood.
    spacing = (1 - np.cos(np.linspace(0, np.pi, _MOST_POINTS + 1))) / 2
    rows = side.rows_at((spacing[:-1] + spacing[1:]) / 2)
    return feature.of(side.values[rows]), np.diff(spacing)


def _fit(curve: Curve, feature: _Feature) -> Calibrator:
    sides, prior = curve.sides, curve.prior
    (negatives, negative_shares), (positives, positive_shares) = (
        _pooled(s, feature) for s in sides
    )
    values = np.concatenate([negatives, positives])
    weights = np.concatenate([negative_shares * (1 - prior), positive_shares * prior])
    # Platt's softened targets keep the slope finite when the classes do not overlap.
    softening = [1 / (side.effective_cases + 2) for side in sides]
    shared = min(softening[0] * (1 - prior), softening[1] * prior)
    targets = np.repeat(
        [shared / (1 - prior), 1 - shared / prior], [len(negatives), len(positives)]
    )

    centre = float(np.median(values))
    spread = float(np.abs(values - centre).max()) or 1.0
    slope, intercept, loss = _logistic((values - centre) / spread, targets, weights)
    return Calibrator(feature, centre, slope / spread, intercept, prior, loss)


def _logistic(x: Floats, targets: Floats, weights: Floats) -> tuple[float, float, float]:
    """Slope, intercept and log loss by damped Newton steps. A falling fit becomes a flat one."""
    design = np.array([x, np.ones_like(x)])

    def loss_at(coefficients: Floats) -> float:
        z = coefficients @ design
        return float(weights @ (np.logaddexp(0, z) - targets * z))

    base_rate = weights @ targets
    coefficients = np.array([0.0, logit(base_rate)])
    loss = loss_at(coefficients)
    # The loss is convex, so its slope at the flat fit tells the sign of the best slope.
    rises = np.ptp(x) > 0 and weights @ (x * (targets - base_rate)) > 0
    for _ in range(100 if rises else 0):
        fitted = expit(coefficients @ design)
        gradient = design @ (weights * (fitted - targets))
        curvature = (design * (weights * fitted * (1 - fitted))) @ design.T
        scales = np.sqrt(np.diag(curvature)) + 1e-300
        step = (
            np.linalg.solve(
                curvature / np.outer(scales, scales) + 1e-12 * np.eye(2), gradient / scales
            )
            / scales
        )
        if gradient @ step < 1e-12 * loss:
            break
        while (candidate := loss_at(coefficients - step)) > loss and gradient @ step > 1e-15 * loss:
            step = step / 2
        if candidate >= loss:  # only rounding is left, as where one case has nearly all the weight
            break
        coefficients, loss = coefficients - step, candidate
    return max(float(coefficients[0]), 0.0), float(coefficients[1]), loss
