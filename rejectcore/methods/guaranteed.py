"""A rule-out and a rule-in threshold that keep their targets on new cases."""

from typing import TYPE_CHECKING

from rejectcore.core import MEASURES, Cases, InputError, Rule
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem
from rejectcore.wording import joined, percent

if TYPE_CHECKING:
    from rejectcore.stats.guarantee import Guarantee


class Guaranteed(Method):
    key, name, phrase = "guaranteed", "Guaranteed rule", "the guaranteed rule"
    colour, marker, dash = "#1BA3B5", "star", "longdash"
    actions = ("Rule out", "Review", "Rule in")
    needs = "targets"
    missing_message = (
        "The guaranteed rule needs a target",
        "give a sensitivity, a specificity, an NPV or a PPV",
    )

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        return self.promise(cases, problem).rule

    def promise(self, cases: Cases, problem: Problem) -> "Guarantee":
        from rejectcore.stats.guarantee import guarantee_for

        assert problem.targets is not None
        return guarantee_for(cases, problem.targets)

    def check(self, cases: Cases, problem: Problem) -> None:
        assert problem.targets is not None
        prior, share = problem.prior, cases.curve.prior
        # The sample's own share may have been typed back in, rounded.
        rounding = max(0.005 * min(share, 1 - share), 0.5 / cases.count)
        if problem.targets.is_predictive and prior is not None and abs(prior - share) > rounding:
            raise InputError(
                f"NPV and PPV cannot be guaranteed at a prevalence of {percent(prior)}, since they "
                f"hold only for a random sample of the real cases, and {percent(share)} of these "
                "are positive",
                "ask for a sensitivity and a specificity, which hold at any prevalence, or leave "
                "the prevalence out",
                "prior",
            )

    def origin(self, problem: Problem, data: str) -> str:
        assert problem.targets is not None
        asked = problem.targets.asked.items()
        aims = joined(f"{percent(share)} {MEASURES[name].name}" for name, share in asked)
        return f"This is {self.phrase} for targets of {aims}, on {data}."


GUARANTEED = Guaranteed()
