"""The blended rule: Chow's thresholds on an average of several calibrations."""

from rejectcore.core import Cases, CostBatch, Floats, Rule, prior_of
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class Blended(Method):
    key, name, phrase, short_name = "blended", "Blended rule", "the blended rule", "Blend"
    colour, marker = "#B82088", "cross"
    keeps_cap = True
    why_no_band = "no score leaves enough doubt to be worth one"

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        from rejectcore.stats.blended_rule import blended_rule

        costs, prior = problem.required_costs, problem.prior
        return problem.fit_under_cap(
            cases, lambda cap: blended_rule(cases.curve, costs, prior, cap, cases.scale)
        )

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        from rejectcore.stats.blended_rule import blended_thresholds

        if problem.max_reject_rate is not None:
            return super().thresholds(cases, problem, costs)
        prior = prior_of(cases.curve, problem.prior)
        return blended_thresholds(cases.curve, costs, prior, cases.scale)


BLENDED: Method = Blended()
