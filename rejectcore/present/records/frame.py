"""The rules as rows of a data frame, measured on the fitting data."""

from collections.abc import Callable

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.settings import TaskName
from rejectcore.core import Floats, Rule
from rejectcore.core.amount_rule import AnyRule, pairs_of
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.methods import CAPACITY
from rejectcore.present.records import Record, thresholds_of
from rejectcore.wording import exact


def rule_rows(analysis: Analysis) -> list[Record]:
    """One for each row of a menu, and for each rule."""
    settings, measures = analysis.settings, _MEASURES[analysis.settings.task]
    offers = [
        {
            "rule": f"miss_weight={exact(offer.miss_weight)}",
            "adopted": offer.miss_weight == settings.miss_weight and settings.method is CAPACITY,
            **measures(analysis, offer.rule, offer.table),
        }
        for offer in analysis.menu
    ]
    return offers + [
        {"rule": kind, "adopted": kind == settings.kind}
        | measures(analysis, result.rule, result.table)
        | ({} if result.cost is None else {"cost": result.cost})
        for kind, result in analysis.results.items()
        if kind != CAPACITY.key or not offers
    ]


def _of_two_classes(analysis: Analysis, rule: AnyRule, table: Floats) -> Record:
    ends = thresholds_of(rule) if isinstance(rule, Rule) else {"lower": None, "upper": None}
    return {**ends, "reject_rate": float(table[:, 1].sum()), **analysis.mistakes(table)._asdict()}


def _by_amount(analysis: Analysis, rule: AnyRule, table: Floats) -> Record:
    return {"bands": len(pairs_of(rule)), **_of_two_classes(analysis, rule, table)}


def _of_answers(analysis: Analysis, rule: AnyRule, table: Floats) -> Record:
    answered, error = float(table[:, 2].sum()), error_among_answers(table) or 0.0
    return {"threshold": threshold_of(pairs_of(rule)[0]), "answered": answered, "error": error}


_MEASURES: dict[TaskName, Callable[[Analysis, AnyRule, Floats], Record]] = {
    "two_classes": _of_two_classes,
    "by_amount": _by_amount,
    "deferring": _of_answers,
}
