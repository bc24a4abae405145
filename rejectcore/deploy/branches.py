"""A rule as an if-else chain, from which every export is written."""

import math
from dataclasses import dataclass

from rejectcore.core.rule import Rule, oriented
from rejectcore.deploy.names import Names


@dataclass(frozen=True)
class Branch:
    comparison: str  # one of <, <=, > and >=, with the score on the left
    threshold: float  # finite
    name: str


def branches(rule: Rule, names: Names) -> tuple[list[Branch], str]:
    """The tests for a score that is not missing, and the decision where none of them is met.

    An empty zone has no test, so no export needs a way to spell infinity.
    """
    first, second = oriented(rule)
    if first == math.inf:
        return [], names.negative
    if second == -math.inf:
        return [], names.positive
    if rule.direction == "higher":
        both = Branch("<", rule.lower, names.negative), Branch(">=", rule.upper, names.positive)
    else:
        both = Branch(">", rule.upper, names.negative), Branch("<=", rule.lower, names.positive)
    return [branch for branch in both if math.isfinite(branch.threshold)], names.reject
