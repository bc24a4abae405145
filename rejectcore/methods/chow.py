"""Chow's rule: thresholds from the costs alone, for scores that mean what they say."""

import numpy as np

from rejectcore.core import Cases, CostBatch, Floats, Rule, prior_of
from rejectcore.core.chow import chow_thresholds, scale_of, why_no_chow
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class Chow(Method):
    key, name, short_name = "chow", "Chow's rule", "Chow"
    colour, marker, dash = "#A39200", "diamond", "dash"
    trusts_scores = is_formula = True
    learns, freedom = False, 1

    def why_not(self, cases: Cases) -> str | None:
        return why_no_chow(cases.curve, cases.scale)

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        return Rule(*self.thresholds(cases, problem, CostBatch.of(problem.required_costs))[:, 0])

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        prior, scale = prior_of(cases.curve, problem.prior), scale_of(cases.curve, cases.scale)
        return np.array(chow_thresholds(costs, prior, problem.score_prior, scale))


CHOW: Method = Chow()
