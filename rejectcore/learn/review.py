"""Review, on the lecture's 20 cases."""

import numpy as np

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import CostBatch, Costs, Floats
from rejectcore.core.costs import ROUNDING
from rejectcore.core.outcome import rule_counts
from rejectcore.io.meaning.examples import example_cases
from rejectcore.methods import CHOW, NO_REJECT, ROC, Method

ERROR_COST = 10
ANSWERS = ("Clear", "Review", "Flag")
COMPARED = (NO_REJECT, CHOW, ROC)


def costs_with(reject: float) -> Costs:
    return Costs(fp=ERROR_COST, fn=ERROR_COST, reject=reject)


def analysis_with(reject: float) -> Analysis:
    return analyse(example_cases("lecture"), Settings(costs=costs_with(reject), rule=ROC.key))


def cases_reviewed(analysis: Analysis, method: Method) -> int:
    return int(_counts(analysis, method)[:, 1].sum())


def mistakes(analysis: Analysis, method: Method) -> int:
    (_, _, false_alarms), (misses, _, _) = _counts(analysis, method)
    return int(false_alarms + misses)


def _counts(analysis: Analysis, method: Method) -> Floats:
    return rule_counts(analysis.results[method.key].pair, analysis.cases.curve).round()


def decision_costs(costs: Costs, probabilities: Floats) -> Floats:
    """The expected cost of each of `ANSWERS`, a row each."""
    expected: Floats = CostBatch.of(costs).table[0].T @ np.array([1 - probabilities, probabilities])
    return expected


def answer_costs(costs: Costs, probability: float) -> dict[str, float]:
    expected = decision_costs(costs, np.array([probability]))[:, 0].tolist()
    return dict(zip(ANSWERS, expected, strict=True))


def cheapest(costs: Costs, probability: float) -> list[str]:
    """Several, at a threshold."""
    cost_of = answer_costs(costs, probability)
    least = min(cost_of.values())
    return [name for name, cost in cost_of.items() if cost <= least * (1 + ROUNDING)]
