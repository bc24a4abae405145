"""Several yes-or-no classifiers, and which is cheapest under given costs and prior."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from rejectcore.core import Cases
from rejectcore.core.costs import ROUNDING, CostBatch, Costs
from rejectcore.core.outcome import expected_cost
from rejectcore.learn.cases import of_classes

NEVER, ALWAYS = "Never flag", "Always flag"
# Made-up classifiers by FPR and TPR, from left to right.
CLASSIFIERS = {
    NEVER: (0.0, 0.0),
    "A": (0.05, 0.4),
    "B": (0.15, 0.45),
    "C": (0.25, 0.75),
    "D": (0.45, 0.8),
    "E": (0.6, 0.95),
    ALWAYS: (1.0, 1.0),
}
_PER_CLASS = 100


def without_review(*, fp: float, fn: float) -> Costs:
    """A review as dear as an error never pays, so these costs give one threshold."""
    return Costs(fp=fp, fn=fn, reject=min(fp, fn))


def iso_slope(costs: Costs, prior: float) -> float:
    """The slope of the lines of equal cost, without rejects."""
    return float(CostBatch.of(costs).slopes(prior)[2][0])


def cost_at(fpr: float, tpr: float, costs: Costs, prior: float) -> float:
    rates = np.array([[1 - fpr, 0, fpr], [1 - tpr, 0, tpr]])
    return float(expected_cost(rates, CostBatch.of(costs), prior)[0])


@cache
def graded_cases() -> Cases:
    """Cases whose ROC curve runs through every classifier. A score counts those that flag it."""
    fp, tp = (np.diff(list(CLASSIFIERS.values()), axis=0) * _PER_CLASS).round().astype(int).T
    grades = np.arange(len(fp))[::-1]
    return of_classes(np.repeat(grades, tp), np.repeat(grades, fp))


def on_hull() -> list[str]:
    hull = graded_cases().curve.hull
    vertices = set(zip(hull.fpr.round(9).tolist(), hull.tpr.round(9).tolist(), strict=True))
    return [name for name, point in CLASSIFIERS.items() if point in vertices]


def under_hull() -> list[str]:
    vertices = on_hull()
    return [name for name in CLASSIFIERS if name not in vertices]


@dataclass(frozen=True)
class ClassifierComparison:
    costs: Costs
    prior: float

    @property
    def slope(self) -> float:
        return iso_slope(self.costs, self.prior)

    @cached_property
    def cost_of(self) -> dict[str, float]:
        return {name: cost_at(*at, self.costs, self.prior) for name, at in CLASSIFIERS.items()}

    @property
    def winners(self) -> list[str]:
        """Two, where the line lies along an edge of the hull."""
        least = min(self.cost_of.values())
        return [name for name, cost in self.cost_of.items() if cost <= least * (1 + ROUNDING)]
