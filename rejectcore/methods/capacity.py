"""The rule for a team that knows only how much it can review."""

from rejectcore.core import Cases, Costs, Rule
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem
from rejectcore.wording import exact, percent


class Capacity(Method):
    key, name, phrase = "capacity", "Capacity rule", "the capacity rule"
    colour, marker, dash = "#1BA3B5", "hexagram", "longdash"
    needs, keeps_cap = "miss_weight", True
    missing_message = ("No rule is chosen yet", "choose a row of the menu for your capacity", needs)

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        """The blended rule with free reviews, which therefore fills the capacity."""
        from rejectcore.stats.blended_rule import blended_rule

        assert problem.miss_weight is not None
        weights, prior = Costs(fp=1, fn=problem.miss_weight, reject=0), problem.prior
        return problem.fit_under_cap(
            cases, lambda cap: blended_rule(cases.curve, weights, prior, cap, cases.scale)
        )

    def origin(self, problem: Problem, data: str) -> str:
        cap, weight = percent(problem.max_reject_rate or 0), exact(problem.miss_weight or 0)
        return (
            f"This is {self.phrase} for at most {cap} in review, with a miss weighed as {weight} "
            f"false alarms, on {data}."
        )


CAPACITY: Method = Capacity()
