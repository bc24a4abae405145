"""P(positive | score) as an average of models, each weighted by how well the cases support it.

docs/blended.md lists the models and their priors.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from rejectcore.core import Curve, Floats, Scale
from rejectcore.core.hull import monotone_chain
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.pools import Pools, pools_of

# The smooth models see no more than these shares of the cases, which are finer at both ends.
_GROUPS = np.square(np.sin(np.linspace(0, np.pi / 2, 301)))
_BUMPS, _BUMP_WIDTH = np.linspace(-3, 3, 9), 0.9
_TERMS = 2 + len(_BUMPS)
_HEAD_START = np.log(3)  # for probabilities being nearly right
_TEMPERATURE = 1.5  # no model is true, so the evidence counts for a little less
_COST_OF_A_STEP = 2  # in log likelihood: one for its place, and one for its height
_MOST_CASES = 1e9  # more would change nothing, and would drown the priors in rounding


@dataclass(frozen=True, eq=False)
class Blend:
    pools: Pools
    log_ratios: Floats  # each pool's log likelihood ratio, which never falls
    shares: Floats  # of each class, as the blend expects them in each pool, rising or not
    is_steps: bool  # whether the cases have ruled out every smooth model


class _Model(NamedTuple):
    """Log odds of offset + design @ w, where each w has a standard normal prior."""

    offset: Floats
    design: Floats
    head_start: float = 0.0


@cache_per_object
def fit_blend(curve: Curve, scale: Scale | None) -> Blend:
    """The blended calibration. It depends on no cost or prior, so it is fitted once a curve."""
    pools = pools_of(curve)
    # Weights say how common a kind of case is, and not how much was seen of it.
    seen = np.array([side.effective_cases for side in curve.sides])
    seen *= min(_MOST_CASES / seen.sum(), 1)
    counts = pools.shares * seen[:, None]
    cases, base = counts.sum(axis=0), float(np.log(seen[1] / seen[0]))
    ranks = (cases.cumsum() - cases / 2) / seen.sum()
    places = ndtri(np.clip(ranks, 1e-12, 1 - 1e-12))

    groups = np.unique(_GROUPS.searchsorted(ranks), return_inverse=True)[1]
    sizes, positives = (np.bincount(groups, each).astype(np.float64) for each in (cases, counts[1]))

    def by_group(values: Floats) -> Floats:
        return np.bincount(groups, cases * values) / sizes

    stated, features = _readings(pools, scale, curve.prior)
    models = _smooth_models([*map(by_group, features)], by_group(places), sizes, base)
    if stated is not None:
        models.append(_nearly_right(by_group(stated) + base - logit(curve.prior), sizes))
    smooth, evidence = _fit(models, sizes, positives)
    steps, steps_evidence = _steps(pools, counts)
    weights = np.append(evidence, steps_evidence)
    weights = np.exp((weights - weights.max()) / _TEMPERATURE)
    weights /= weights.sum()

    def chances(average: Floats) -> Floats:
        mixed = np.interp(places, by_group(places), average) + weights[-1] * steps
        return np.asarray(np.clip(mixed, 1e-300, 1 - 1e-16))

    free = chances(weights[:-1] @ smooth)
    rising = np.maximum.accumulate(chances(_rising(weights[:-1] @ smooth, sizes)))
    expected = cases * np.array([1 - free, free]) / seen[:, None]
    return Blend(pools, logit(rising) - base, expected, bool(weights[-1] > 0.99))


def _readings(
    pools: Pools, scale: Scale | None, prior: float
) -> tuple[Floats | None, list[Floats]]:
    """The log odds that the scores state, if any, and the scales on which those may be straight."""
    ends = np.array([pools.lowest, pools.highest])
    low, high, top = pools.lowest[0], pools.highest[-1], 100 if scale == "percent" else 1
    is_one_sided = low >= 0 or high <= 0
    if is_one_sided and max(-low, high) <= top and scale not in ("raw", "likelihood_ratio"):
        # A probability of the negative class is, negated, one below that of the positive class.
        stated = logit(_off_the_ends(ends / top + (low < 0), 1)).mean(axis=0)
        return stated, [stated]
    finite = ends[np.isfinite(ends)]
    ends = np.clip(ends, finite.min(), finite.max()) if finite.size else np.sign(ends)
    plain = (ends / (np.abs(ends).max() or 1)).mean(axis=0)
    if not is_one_sided:
        return None, [plain]
    sign = 1 if low >= 0 else -1
    logarithm = sign * np.log(_off_the_ends(sign * ends, np.inf)).mean(axis=0)
    if scale == "likelihood_ratio":
        return logarithm + logit(prior), [logarithm]
    return None, [plain, logarithm]


def _off_the_ends(values: Floats, top: float) -> Floats:
    """Moves a value of 0, or of `top`, halfway to its nearest neighbour."""
    inner = values[(values > 0) & (values < top)]
    lowest, highest = (inner.min(), inner.max()) if inner.size else (0.5, 0.5)
    return np.clip(values, max(lowest / 2, 5e-324), min((highest + top) / 2, top * (1 - 2e-16)))


def _smooth_models(
    features: list[Floats], places: Floats, sizes: Floats, base: float
) -> list[_Model]:
    """Straight in each feature and in the rank, and each of those with bumps."""
    bumps = np.exp(-0.5 * np.square((places[:, None] - _BUMPS) / _BUMP_WIDTH))
    lines = [(_standardised(each, sizes), 0.2) for each in features] + [(places, 0.6)]
    return [
        _Model(base + 1.3 * x, np.column_stack([np.full(len(x), 1.5), 1.2 * x, size * bumps]))
        for x, height in lines
        for size in (0, height)
    ]


def _nearly_right(stated: Floats, sizes: Floats) -> _Model:
    design = np.zeros((len(stated), _TERMS))
    design[:, 0], design[:, 1] = 0.2, 0.15 * (stated - np.average(stated, weights=sizes))
    return _Model(stated, design, _HEAD_START)


def _standardised(values: Floats, sizes: Floats) -> Floats:
    centred = values - np.average(values, weights=sizes)
    spread = np.sqrt(np.average(centred**2, weights=sizes))
    return centred / spread if spread > 1e-14 * np.abs(values).max() else np.zeros(len(values))


def _fit(models: list[_Model], sizes: Floats, positives: Floats) -> tuple[Floats, Floats]:
    """Each model's probabilities and its log evidence, by Laplace's method."""
    offsets, designs, head_starts = (np.array(part) for part in zip(*models, strict=True))
    across = designs.transpose(0, 2, 1).copy()

    def at(weights: Floats) -> tuple[Floats, Floats]:
        odds = offsets + (designs @ weights[..., None])[..., 0]
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        return odds, softplus @ sizes - odds @ positives + np.square(weights).sum(axis=1) / 2

    weights = np.zeros((len(models), _TERMS))
    odds, loss = at(weights)
    for _ in range(100):
        chances = expit(odds)
        slope = (across @ (sizes * chances - positives)[..., None])[..., 0] + weights
        curvature = across * (sizes * chances * (1 - chances))[:, None] @ designs + np.eye(_TERMS)
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        if ((slope * step).sum(axis=1) < 1e-7 + 1e-12 * loss).all():
            break
        for _ in range(60):
            odds, tried = at(weights - step)
            if not (overshot := tried > loss * (1 + 1e-13)).any():
                break
            step[overshot] /= 2
        weights, loss = weights - step, tried
    variances = (designs @ np.linalg.inv(curvature) * designs).sum(axis=2)
    evidence = head_starts - loss - np.linalg.slogdet(curvature)[1] / 2
    return expit(odds / np.sqrt(1 + np.pi / 8 * np.maximum(variances, 0))), evidence


def _steps(pools: Pools, counts: Floats) -> tuple[Floats, float]:
    """The hull's edges are the best rising steps, which can follow any rising curve."""
    on_edges = np.array([np.bincount(pools.edges, each) for each in counts])
    shares = on_edges / on_edges.sum(axis=0)
    likelihood = (on_edges * np.log(np.maximum(shares, 1e-300))).sum()
    return shares[1][pools.edges], float(likelihood - _COST_OF_A_STEP * shares.shape[1])


def _rising(values: Floats, sizes: Floats) -> Floats:
    """The nearest values that never fall: each stretch that does becomes its mean."""
    if (np.diff(values) >= 0).all():
        return values
    x, y = np.append(0, sizes.cumsum()), np.append(0, (sizes * values).cumsum())
    corners = np.array(monotone_chain(x.tolist(), y.tolist()))
    means = np.add.reduceat(sizes * values, corners[:-1]) / np.add.reduceat(sizes, corners[:-1])
    return np.repeat(means, np.diff(corners))
