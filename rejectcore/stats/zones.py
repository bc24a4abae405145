"""Each zone's share, predictive value and likelihood ratio, as a clinical paper reports them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rejectcore.core import Cases, Floats, Rule, prior_of
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import rule_rates
from rejectcore.core.rule import NEGATIVE, POSITIVE, REJECT
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.interval import Interval
from rejectcore.stats.related import effective_size


@dataclass(frozen=True)
class ZoneStatistics:
    share: Interval  # of all cases
    positive_share: Interval  # of the zone's cases: the PPV, or 1 − NPV
    likelihood_ratio: Interval


def zone_statistics(
    rule: Rule, cases: Cases, prior: float | None = None, level: float = 0.95
) -> list[ZoneStatistics | None]:
    """Statistics of the negative, reject and positive zone; None for one without cases.

    The intervals take the thresholds as given. A stated prior, or one set by weights, is taken as
    known. Sampling weights and groups count by their effective number of cases.
    """
    curve = cases.curve
    plain_sample = prior is None and not is_weighted(curve)
    prior = prior_of(curve, prior)
    zones: list[ZoneStatistics | None] = []
    for zone, (of_negatives, of_positives) in enumerate(rule_rates(rule, curve).T.tolist()):
        share = (1 - prior) * of_negatives + prior * of_positives
        if share == 0:
            zones.append(None)
            continue
        sizes = [side.effective_cases for side in curve.sides]
        sizes += [sum(sizes), share * sum(sizes)]
        if cases.groups is not None:
            sizes = np.minimum(sizes, _sizes_in_groups(rule, cases, zone)).tolist()
        negatives, positives, in_all, in_zone = sizes
        ratio = koopman(of_positives, positives, of_negatives, negatives, level)
        if plain_sample:
            shares = wilson(share, in_all, level)
            predictive = wilson(prior * of_positives / share, in_zone, level)
        else:
            shares = _mixed(
                wilson(of_negatives, negatives, level),
                wilson(of_positives, positives, level),
                prior,
            )
            ends = (_posterior(each, prior) for each in (ratio.estimate, ratio.low, ratio.high))
            predictive = Interval(next(ends), next(ends), next(ends), level, ratio.method)
        zones.append(ZoneStatistics(shares, predictive, ratio))
    return zones


def _sizes_in_groups(rule: Rule, cases: Cases, zone: int) -> list[float]:
    """Behind the zone's share of either class and of all cases, and its share of positives."""
    whole = _classes_by_group(cases)
    inside = rule.decide(cases.scores) == (NEGATIVE, REJECT, POSITIVE)[zone]
    classes = np.array([~cases.is_positive, cases.is_positive])
    part = np.array([*map(cases.by_member, classes & inside)])
    of_all, of_zone = (part.sum(axis=0), whole.sum(axis=0)), (part[1], part.sum(axis=0))
    return [effective_size(*pair) for pair in (*zip(part, whole, strict=True), of_all, of_zone)]


@cache_per_object
def _classes_by_group(cases: Cases) -> Floats:
    return np.array([cases.by_member(~cases.is_positive), cases.by_member(cases.is_positive)])


def wilson(share: float, cases: float, level: float = 0.95) -> Interval:
    """Wilson's score interval for a proportion."""
    pull = ndtri((1 + level) / 2) ** 2 / cases
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    low, high = (0.0 if share <= 0 else centre - reach), (1.0 if share >= 1 else centre + reach)
    return Interval(share, float(low), float(high), level, "Wilson")


def koopman(top: float, top_cases: float, base: float, base_cases: float, level: float) -> Interval:
    """Koopman's (1984) score interval for the ratio of two proportions. Either may be 0."""
    critical, cases = ndtri((1 + level) / 2) ** 2, top_cases + base_cases
    events = top * top_cases + base * base_cases

    def fits(ratio: float) -> bool:
        # The most likely proportions with this ratio solve a quadratic.
        linear = ratio * (top_cases + base * base_cases) + top * top_cases + base_cases
        root = math.sqrt(max(linear**2 - 4 * ratio * cases * events, 0))
        likely_base = 2 * events / (linear + root)
        likely_top = ratio * likely_base
        variance = likely_top * (1 - likely_top) / top_cases
        variance += ratio**2 * likely_base * (1 - likely_base) / base_cases
        return bool((top - ratio * base) ** 2 <= critical * variance)

    def edge(inside: float, outside: float) -> float:
        for _ in range(60):
            middle = math.sqrt(inside * outside)
            inside, outside = (middle, outside) if fits(middle) else (inside, middle)
        return inside

    estimate = top / base if base else math.inf
    start = float(np.clip(estimate, 1e-30, 1e30))
    low, high = edge(start, 1e-30) if top else 0.0, edge(start, 1e30) if base else math.inf
    return Interval(estimate, low, high, level, "Koopman")


def _mixed(negative: Interval, positive: Interval, prior: float) -> Interval:
    """A weighted sum of two independent proportions (Zou and Donner's MOVER)."""
    parts = ((1 - prior, negative), (prior, positive))
    estimate = sum(weight * part.estimate for weight, part in parts)
    down = math.hypot(*(weight * (part.estimate - part.low) for weight, part in parts))
    up = math.hypot(*(weight * (part.high - part.estimate) for weight, part in parts))
    return Interval(
        estimate, max(estimate - down, 0), min(estimate + up, 1), positive.level, "MOVER"
    )


def _posterior(ratio: float, prior: float) -> float:
    return 1.0 if ratio == math.inf else ratio * prior / (ratio * prior + 1 - prior)
