"""Chow's rule against the ROC rule, on a simulation whose true costs are known exactly."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import logit

from rejectcore.core import Cases, CostBatch, Costs, Floats, roc
from rejectcore.core.chow import chow_rule
from rejectcore.core.outcome import expected_cost
from rejectcore.core.roc_rule import roc_rule
from rejectcore.methods import CHOW, ROC
from rejectcore.stats.scenario import GaussianScenario, distort, gaussian_rates

SCENARIO = GaussianScenario(distance=2)
COSTS = Costs(fp=10, fn=10, reject=2)
SIZES = (20, 30, 50, 100, 200, 300, 500, 1000, 2000, 5000)
REPEATS = 100
AGREEMENT = 0.01  # of the best possible cost
SPREAD = (0.1, 0.9)


def true_costs(thresholds: Floats) -> Floats:
    """The population's cost under each (lower, upper) row of thresholds on the exact posterior."""
    lower, upper = logit(np.clip(thresholds, 0, 1)).T
    rates = gaussian_rates(SCENARIO.distance, lower, upper)
    return expected_cost(rates, CostBatch.of(COSTS), SCENARIO.prior)


def best_cost() -> float:
    return SCENARIO.bayes_outcome(COSTS).cost


@dataclass(frozen=True)
class FittedCost:
    """The ROC rule's true cost over `REPEATS` validation sets of one size."""

    mean: float
    standard_error: float
    low: float  # the quantiles at `SPREAD`
    high: float


@lru_cache(maxsize=64)
def fitted_cost(size: int) -> FittedCost:
    """The rule parts the same cases however the scores are stretched, so one fit serves all."""
    scenario = replace(SCENARIO, size=size)
    rules = [roc_rule(roc(*scenario.sample(draw)), COSTS) for draw in range(REPEATS)]
    costs = true_costs(np.array([(rule.lower, rule.upper) for rule in rules]))
    low, high = np.quantile(costs, SPREAD).tolist()
    return FittedCost(float(costs.mean()), float(costs.std(ddof=1)) / math.sqrt(REPEATS), low, high)


@dataclass(frozen=True)
class Duel:
    confidence: float  # multiplies the log odds; 1 leaves the scores exact
    size: int

    def truth(self, scores: Floats) -> Floats:
        """The real share of positives among cases with these scores."""
        return distort(scores, confidence=1 / self.confidence)

    @property
    def chow_thresholds(self) -> Floats:
        rule = chow_rule(COSTS)
        return np.array([rule.lower, rule.upper])

    @cached_property
    def chow_cost(self) -> float:
        return float(true_costs(self.truth(self.chow_thresholds)[None])[0])

    @property
    def roc_cost(self) -> FittedCost:
        return fitted_cost(self.size)

    @property
    def by_size(self) -> dict[int, FittedCost]:
        return {size: fitted_cost(size) for size in sorted({*SIZES, self.size})}

    @property
    def winner(self) -> str | None:
        """The cheaper rule. None where the gap is too small to matter, or to tell from noise."""
        gap = self.chow_cost - self.roc_cost.mean
        if abs(gap) <= max(AGREEMENT * best_cost(), 2 * self.roc_cost.standard_error):
            return None
        return (ROC if gap > 0 else CHOW).key

    @property
    def validation_set(self) -> Cases:
        is_positive, exact = replace(SCENARIO, size=self.size).sample()
        return Cases(is_positive, distort(exact, confidence=self.confidence))


def excess(cost: float) -> float:
    """How far a cost lies above the best possible, as a share of it."""
    return max(round(cost / best_cost() - 1, 12), 0.0)
