"""Cuts beyond which at most a given share of the cases is wrong: a guaranteed NPV or PPV.

The cuts are chosen without the labels, and tested from the surest inwards. A cut that passes hands
its risk on to the next, so with the stated confidence all that pass are right at once.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import betainc

from rejectcore.core import Cases, Curve, Flags, Floats, Integers
from rejectcore.core.cuts import Cuts
from rejectcore.core.targets import Measure
from rejectcore.stats import weighted_test
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.related import chance_of_so_few, independent_cases, relatedness

_CUTS = 100


def fewest_cases(target: float, risk: float) -> int:
    """The fewest cases with which a target can be promised, if not one of them is wrong.

    >>> fewest_cases(0.98, 0.05)
    149
    """
    return max(math.ceil(math.log(risk) / math.log(target) - 1e-9), 1)


def starts_among(cases: float, target: float, risk: float) -> Integers:
    """The zone sizes that share the risk. With one start, an early error would end the walk.

    >>> starts_among(2000, 0.98, 0.05).tolist(), starts_among(200, 0.98, 0.05).tolist()
    ([298, 596, 1192], [149])
    """
    fewest = fewest_cases(target, risk)
    doublings = max(math.floor(math.log2(cases / fewest)), 0)
    return fewest * 2 ** np.arange(min(doublings, 1), doublings + 1)


def passing_cuts(cases: Cases, measure: Measure, target: float, risk: float) -> Cuts:
    """The cuts that pass, from the smallest zone."""
    worth = independent_cases(cases)
    starts = np.ceil(starts_among(worth, target, risk) * (cases.count / worth))
    sizes = np.concatenate([starts, np.linspace(0, cases.count, _CUTS + 1)[1:]])
    cuts, counts = _zones_of_sizes(cases.curve, measure.zone, sizes)
    in_zone, errors = counts.sum(axis=0), counts[measure.label]
    at_starts = np.minimum(in_zone.searchsorted(starts), len(in_zone) - 1)
    risks = np.bincount(at_starts, np.full(len(starts), risk / len(starts)), len(in_zone))

    by_weights = None
    if weighted_test.is_needed(cases, measure):
        # A zone that runs to the end of the labelled cases takes in every score beyond.
        thresholds = cuts.thresholds(np.arange(len(cuts)))
        by_weights = weighted_test.chances_of_so_few(cases, measure, target, thresholds)

    def chance(cut: int) -> float:
        if by_weights is None:
            return by_rows(cut)
        return float(
            by_weights[cut] if cases.groups is None else max(by_weights[cut], by_rows(cut))
        )

    def by_rows(cut: int) -> float:
        if cases.groups is None:
            right = in_zone[cut] - errors[cut]
            return float(betainc(right, errors[cut] + 1, target)) if right else 1.0
        beyond = cases.scores.astype(np.float64) * cases.curve.sign >= cuts.threshold(cut)
        inside = beyond if measure.zone else ~beyond
        wrong = inside & (cases.is_positive == measure.label)
        return chance_of_so_few(
            cases.by_member(wrong), cases.by_member(inside), 1 - target, relatedness(cases)
        )

    return cuts[_walk(chance, risks.tolist())]


def _walk(chance: Callable[[int], float], risks: list[float]) -> Flags:
    passed, in_hand = np.zeros(len(risks), np.bool_), 0.0
    for cut, fresh in enumerate(risks):
        in_hand += fresh
        passed[cut] = in_hand > 0 and chance(cut) <= in_hand
        in_hand *= passed[cut]
    return passed


def _zones_of_sizes(curve: Curve, zone: int, sizes: Floats) -> tuple[Cuts, Floats]:
    """The smallest zone of at least each size, and its cases by class. They grow along the list."""
    cuts = Cuts.below(*curve.sides, np.union1d(*(side.values for side in curve.sides)))
    counts = np.rint([cuts.tnr * curve.negatives, cuts.fnr * curve.positives])
    if is_weighted(curve):
        counts = np.array([cuts.negative_rows, cuts.positive_rows], np.float64)
    if zone:
        cuts, counts = cuts[::-1], (counts[:, -1:] - counts)[:, ::-1]
    chosen = np.unique(np.minimum(counts.sum(axis=0).searchsorted(sizes - 1e-6), len(cuts) - 1))
    return cuts[chosen], counts[:, chosen]
