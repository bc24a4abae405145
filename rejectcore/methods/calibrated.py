"""Calibrated Chow: Chow's rule after a logistic fit to the cases."""

import numpy as np

from rejectcore.core import Cases, CostBatch, Floats, Rule, prior_of
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class Calibrated(Method):
    key, name, phrase, short_name = "calibrated", "Calibrated Chow", "calibrated Chow", "Cal."
    colour, marker, dash = "#7B61D9", "triangle-up", "dashdot"
    is_quick = False
    why_no_band = "the calibrated scores never reach the doubtful range"

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        from rejectcore.stats.calibration import calibrated_rule

        costs = problem.required_costs
        return calibrated_rule(cases.curve, costs, prior=problem.prior, scale=cases.scale)

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        from rejectcore.stats.calibration import fit_calibrator

        prior = prior_of(cases.curve, problem.prior)
        lower, upper = fit_calibrator(cases.curve, cases.scale).thresholds(costs, prior)
        return np.array([np.minimum(lower, upper), upper])


CALIBRATED = Calibrated()
