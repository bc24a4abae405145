"""The answer for a teaching example, whose few cases show how a rule works and prove nothing."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.methods import NO_REJECT
from rejectcore.present import units
from rejectcore.present.document import Caution, Metric
from rejectcore.present.views.two_classes import action
from rejectcore.wording import counted


def is_too_small_to_test(analysis: Analysis) -> bool:
    """Whether it is a plain rule from costs, with too few cases for a held-out verdict."""
    settings = analysis.settings
    if settings.task != "two_classes" or not settings.method.follows_costs or analysis.today:
        return False
    return analysis.held_out is None or analysis.held_out.has_too_few


def headline(analysis: Analysis) -> str:
    cost = units.worth(analysis, analysis.chosen.cost or 0)
    size = counted(analysis.cases.count, "case")
    return f"{action(analysis)}: on these {size}, the rule costs {cost}."


def metrics(analysis: Analysis) -> list[Metric]:
    costs = {f"Cost {units.period(analysis)}": analysis.chosen}
    if analysis.chosen.reject_rate:
        costs["With the best single threshold"] = analysis.results[NO_REJECT.key]
    return [
        Metric(label, units.total(analysis, each.cost or 0), "on the fitting data")
        for label, each in costs.items()
    ]


def caution() -> Caution:
    return Caution("So few cases show how a rule works. On new cases, expect it to cost more.")
