"""What a method is. Its file imports SciPy only inside a fit, so that `--help` stays quick."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rejectcore.core import Cases, CostBatch, Floats, InputError, Rule, oriented
from rejectcore.methods.problem import NO_COSTS, Problem
from rejectcore.wording import brief, exact, percent

if TYPE_CHECKING:
    from rejectcore.stats.guarantee import Guarantee


class Method(ABC):
    """One way to choose a rule. It needs a key, a name, a colour and a fit."""

    key: str
    name: str
    colour: str  # legible on white and on the dark theme, and to colour-blind readers
    marker = "circle"
    dash = "solid"
    actions = ("Negative", "Review", "Positive")

    needs = "costs"  # the setting that it follows from
    missing_message: tuple[str, ...] = NO_COSTS
    keeps_cap = False  # whether it is fitted under a cap on reviews
    reviews = True  # false for a single threshold
    learns = True  # whether its thresholds depend on the cases
    can_be_held_out = True  # false where no fold could repeat how its rule was chosen
    searches = False  # for the cheapest thresholds on the cases, and so depends on their luck
    trusts_scores = False  # to be probabilities
    is_quick = True  # enough to be fitted at each step of a slider, even where it is not adopted
    is_formula = False  # whether its thresholds can be long decimals, which are shown rounded
    freedom = 2  # of rules that decide alike, the one with the least stands for all
    why_no_band = "no score lies in the doubtful range"

    @property
    def phrase(self) -> str:
        """The method's name as it reads inside a sentence."""
        return self.name

    @property
    def short_name(self) -> str:
        return self.name.split()[0]

    @property
    def follows_costs(self) -> bool:
        return self.needs == "costs"

    def why_not(self, cases: Cases) -> str | None:
        """Why it does not apply to these scores, as a sentence; None if it does."""
        return None

    @abstractmethod
    def fit(self, cases: Cases, problem: Problem) -> Rule: ...

    def promise(self, cases: Cases, problem: Problem) -> "Guarantee | None":
        """What its rule is sure to do on new cases."""
        return None

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        """`fit` for many cost matrices, as oriented thresholds of shape (2, matrices)."""
        each = (replace(problem, costs=costs[index]) for index in range(len(costs)))
        return np.array([oriented(self.fit(cases, varied)) for varied in each]).T

    def hull_slopes(self, problem: Problem, prior: float) -> tuple[float, float] | None:
        """If its rule is where two lines touch the hull, their slopes: refits are then quicker."""
        return None

    def check(self, cases: Cases, problem: Problem) -> None:
        """Refuses problem under which it could not keep its word. Folds are not asked again."""
        return

    def require(self, cases: Cases) -> None:
        if reason := self.why_not(cases):
            raise InputError(reason)

    def show(self, threshold: float) -> str:
        return brief(threshold) if self.is_formula else exact(threshold)

    def origin(self, problem: Problem, data: str) -> str:
        """Which rule this is, for which problem, and from which data."""
        costs, cap = problem.required_costs, problem.max_reject_rate
        capped = (
            f", with at most {percent(cap)} in review" if self.keeps_cap and cap is not None else ""
        )
        return (
            f"This is {self.phrase} for costs of {exact(costs.fp)} a false alarm, "
            f"{exact(costs.fn)} a miss and {exact(costs.reject)} a review{capped}, "
            f"on {data}."
        )
