"""The glaucoma example of Swets, Dawes and Monahan (2000), on simulated eye pressures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rejectcore.core import Cases, Costs, Floats, Integers
from rejectcore.core.roc_rule import no_reject_rule
from rejectcore.learn.cases import by_class, of_classes
from rejectcore.learn.confusion import Confusion
from rejectcore.learn.contest import iso_slope, without_review

# The means and standard deviations are made up for the lesson, as is the clinic's prior.
HEALTHY, GLAUCOMA = (16, 3.5), (23, 4.5)
LOWEST, HIGHEST = 5, 45
CLINIC_PRIOR = 0.1


@lru_cache(maxsize=32)
def eye_pressures(per_group: int) -> Cases:
    """Simulated pressures in whole mmHg. A larger sample adds people to a smaller one."""
    means, deviations = zip(GLAUCOMA, HEALTHY, strict=True)
    drawn = np.random.default_rng(0).normal(means, deviations, (per_group, 2))
    return of_classes(*drawn.round().clip(LOWEST, HIGHEST).T)


def people_by_pressure(pressures: Floats) -> tuple[Integers, Integers]:
    """Every pressure on the scale, and how many people have it."""
    scale = np.arange(LOWEST, HIGHEST + 1)
    return scale, np.count_nonzero(pressures[:, None] == scale, axis=0)


def overlap(cases: Cases) -> tuple[float, float]:
    """The lowest score of a positive and the highest of a negative."""
    return float(by_class(cases).positives[-1]), float(by_class(cases).negatives[0])


@dataclass(frozen=True)
class Choice:
    costs: Costs
    slope: float
    threshold: float  # the lowest whole pressure that is flagged; infinite for none or all
    counts: Confusion


def choose(cases: Cases, miss_cost: float) -> Choice:
    """The cheapest threshold for the clinic, where a false alarm costs 1."""
    costs = without_review(fp=1, fn=miss_cost)
    threshold = float(np.ceil(no_reject_rule(cases.curve, costs, prior=CLINIC_PRIOR).upper))
    return Choice(
        costs, iso_slope(costs, CLINIC_PRIOR), threshold, Confusion.at(cases.curve, threshold)
    )
