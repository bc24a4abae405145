"""The cheapest single threshold, against which review is measured."""

import numpy as np

from rejectcore.core import Cases, CostBatch, Floats, Rule, prior_of
from rejectcore.core.roc_rule import no_reject_rule, no_reject_thresholds
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class NoReject(Method):
    key, name, phrase, short_name = "no_reject", "No review", "the best single threshold", "None"
    colour, marker, dash = "#8A8F98", "square", "dot"
    reviews, searches, freedom = False, True, 0

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        return no_reject_rule(cases.curve, problem.required_costs, prior=problem.prior)

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        prior = prior_of(cases.curve, problem.prior)
        return np.array([no_reject_thresholds(cases.curve, costs, prior)] * 2)

    def hull_slopes(self, problem: Problem, prior: float) -> tuple[float, float]:
        *_, (slope,) = CostBatch.of(problem.required_costs).slopes(prior)
        return float(slope), float(slope)


NO_REJECT = NoReject()
