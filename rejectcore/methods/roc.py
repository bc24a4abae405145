"""The ROC rule: the cheapest pair of thresholds on the cases at hand."""

import numpy as np

from rejectcore.core import Cases, CostBatch, Floats, Rule, oriented, prior_of
from rejectcore.core.outcome import at_prior, within_cap, zone_rates
from rejectcore.core.roc_rule import roc_rule, roc_thresholds
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class Roc(Method):
    key, name, phrase = "roc", "ROC rule", "the ROC rule"
    colour = "#009E73"
    keeps_cap = searches = True
    freedom = 3
    why_no_band = (
        "this classifier has no cases doubtful enough: "
        "both cost lines touch the same vertex of its ROC hull"
    )

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        costs, prior = problem.required_costs, problem.prior
        return problem.fit_under_cap(
            cases, lambda cap: roc_rule(cases.curve, costs, prior=prior, max_reject_rate=cap)
        )

    def thresholds(self, cases: Cases, problem: Problem, costs: CostBatch) -> Floats:
        if (
            problem.max_reject_rate is not None
            and cases.as_the_cap_counts(problem.prior) is not cases
        ):
            return super().thresholds(cases, problem, costs)
        curve, prior = cases.curve, prior_of(cases.curve, problem.prior)
        cuts = np.array(roc_thresholds(curve, costs, prior))
        if (cap := problem.cap_on(cases)) is not None:
            reviewed = at_prior(zone_rates(curve, *cuts), prior)[..., 1].sum(axis=1)
            for index, share in enumerate(reviewed):
                if not within_cap(share, cap):
                    rule = roc_rule(curve, costs[index], prior=prior, max_reject_rate=cap)
                    cuts[:, index] = oriented(rule)
        return cuts

    def hull_slopes(self, problem: Problem, prior: float) -> tuple[float, float] | None:
        if problem.max_reject_rate is not None:
            return None
        costs = problem.required_costs
        m1, m2, single = (float(slope[0]) for slope in CostBatch.of(costs).slopes(prior))
        return (m1, m2) if costs.rejecting_pays else (single, single)


ROC = Roc()
