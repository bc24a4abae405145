"""Thresholds that the user set while looking at the cases."""

from rejectcore.core import Cases, InputError, Rule
from rejectcore.core.curve import sign_of
from rejectcore.core.deferral import answering_from
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class ByHand(Method):
    """Whoever set it has seen every case, so no case can be held out from it."""

    key, name, phrase, short_name = "by_hand", "Your own rule", "your own rule", "Yours"
    colour, marker, dash = "#E0452F", "star-diamond", "dot"
    needs, learns, can_be_held_out = "by_hand", False, False
    missing_message = ("No thresholds are set by hand", "give them", needs)

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        assert problem.by_hand is not None
        return Rule(*problem.by_hand, cases.direction)

    def origin(self, problem: Problem, data: str) -> str:
        return f"This rule was set by hand, on {data}."


class DeferringByHand(ByHand):
    actions = ("", "Defer", "Answer")

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        assert problem.by_hand is not None
        threshold, other = problem.by_hand
        if threshold != other:
            raise InputError("Answering or deferring has one threshold", "give it twice", "by_hand")
        return answering_from(threshold * sign_of(cases.direction), cases.direction)


BY_HAND: Method = ByHand()
DEFERRING_BY_HAND: Method = DeferringByHand()
