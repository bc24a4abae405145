"""The ways to choose the one threshold between answering and deferring.

Each has the key and the look of its counterpart for two classes.
"""

import math
from functools import partial
from typing import TYPE_CHECKING

from rejectcore.core import Cases, Costs, Rule
from rejectcore.core.chow import chow_rule, scale_of, why_no_chow
from rejectcore.core.curve import sign_of
from rejectcore.core.deferral import answering_from, cheapest_deferral, fullest_deferral
from rejectcore.methods.capacity import CAPACITY
from rejectcore.methods.chow import CHOW
from rejectcore.methods.current import CURRENT
from rejectcore.methods.guaranteed import GUARANTEED
from rejectcore.methods.method import Method
from rejectcore.methods.no_reject import NO_REJECT
from rejectcore.methods.problem import Problem
from rejectcore.methods.roc import ROC
from rejectcore.wording import exact, percent

if TYPE_CHECKING:
    from rejectcore.stats.guarantee import Guarantee


class Deferring(Method):
    actions = ("", "Defer", "Answer")
    missing_message: tuple[str, ...] = (
        "This needs costs",
        "give those of a wrong answer and a deferral",
    )
    counterpart: Method

    def __init__(self) -> None:
        for trait in ("key", "colour", "marker", "dash"):
            setattr(self, trait, getattr(self.counterpart, trait))

    def aim(self, problem: Problem) -> str:
        costs, cap = problem.required_costs, problem.max_reject_rate
        aim = f"costs of {exact(costs.fp)} a wrong answer and {exact(costs.reject)} a deferral"
        if self.keeps_cap and cap is not None:
            return f"{aim}, with at most {percent(cap)} deferred"
        return aim

    def origin(self, problem: Problem, data: str) -> str:
        return f"This is {self.phrase} for {self.aim(problem)}, on {data}."


class WithinError(Deferring):
    """At most so many answers are wrong: that is a PPV, with a right answer as the positive."""

    counterpart, name, phrase = GUARANTEED, "Guaranteed threshold", "the guaranteed threshold"
    needs = "targets"
    missing_message = (
        "The guaranteed threshold needs a target",
        "give the largest error",
        "max_error",
    )

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        return GUARANTEED.fit(cases, problem)

    def promise(self, cases: Cases, problem: Problem) -> "Guarantee":
        return GUARANTEED.promise(cases, problem)

    def aim(self, problem: Problem) -> str:
        return f"at most {percent(problem.max_error or 0)} wrong answers"


class Cheapest(Deferring):
    counterpart, name, phrase = ROC, "Cheapest threshold", "the cheapest threshold"
    keeps_cap = searches = True

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        fit = partial(cheapest_deferral, cases.curve, problem.required_costs)
        return problem.fit_under_cap(cases, fit)


class ChowsOwn(Deferring):
    """Answer from a probability of 1 − reject / error (Chow 1970)."""

    counterpart, name = CHOW, "Chow's threshold"
    trusts_scores = is_formula = True
    learns = False

    def why_not(self, cases: Cases) -> str | None:
        if cases.scale != "likelihood_ratio" and not why_no_chow(cases.curve, cases.scale):
            return None
        return "Chow's threshold does not apply: it needs the probability that the answer is right."

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        error, reject = problem.required_costs.fp, problem.required_costs.reject
        if reject >= error:
            return answering_from(-math.inf, "higher")
        # A choice between two actions, of which the "negative" one is to defer.
        choice = Costs(fp=error, fn=reject, tn=reject, reject=error)
        rule = chow_rule(choice, scale=scale_of(cases.curve, cases.scale))
        return answering_from(rule.upper, "higher")


class AnswerAll(Deferring):
    counterpart, name, phrase = NO_REJECT, "Answer everything", "answering everything"
    reviews = learns = False

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        return answering_from(-math.inf, cases.direction)


class FillingCap(Deferring):
    counterpart, name, phrase = CAPACITY, "Threshold at the cap", "the threshold at the cap"
    needs, keeps_cap = "max_reject_rate", True
    missing_message = ("This needs a cap", "give the most that may be deferred", needs)

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        # The band starts at the least sure case, so no search can favour a lucky one.
        allowed = problem.cap_on(cases, is_searched=False)
        return fullest_deferral(cases.as_the_cap_counts(None).curve, allowed or 0)

    def aim(self, problem: Problem) -> str:
        return f"at most {percent(problem.max_reject_rate or 0)} deferred"


class Today(Deferring):
    counterpart, name, phrase = CURRENT, "Today's threshold", "today's threshold"
    needs, learns = "current", False
    missing_message = ("There is no current threshold to adopt", "give the one in use today", needs)

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        assert problem.current is not None
        return answering_from(problem.current[0] * sign_of(cases.direction), cases.direction)

    def origin(self, problem: Problem, data: str) -> str:
        return f"This is your own threshold, tried on {data}."


WAYS_TO_DEFER = (WithinError(), Cheapest(), ChowsOwn(), AnswerAll(), FillingCap(), Today())
