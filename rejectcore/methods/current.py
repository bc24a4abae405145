"""The thresholds that the user has today."""

from rejectcore.core import Cases, Rule
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem


class Current(Method):
    key, name, phrase = "current", "Today's thresholds", "today's thresholds"
    colour, marker, dash = "#A0703C", "x", "longdashdot"
    needs, learns = "current", False
    missing_message = ("There are no current thresholds to adopt", "give the pair in use today")

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        assert problem.current is not None
        return Rule(*problem.current, cases.direction)

    def origin(self, problem: Problem, data: str) -> str:
        return f"These are your own thresholds, tried on {data}."


CURRENT: Method = Current()
