"""The names and figures of a breakdown, which its sentences, its table and its chart share."""

from typing import NamedTuple

from rejectcore.analysis.breakdown import Breakdown, Segment
from rejectcore.present import units
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, percent

_LONGEST_NAME = 40


class Words(NamedTuple):
    title: str  # of a chart
    column: str
    phrase: str = ""  # follows a share
    errors: tuple[int, int] | None = None  # the cell that it counts


_TWO_CLASSES = {
    "prevalence": Words("Prevalence", "Prevalence"),
    "reviewed": Words("Reviewed", "Reviewed", "of cases go to review"),
    "misses": Words("Misses", "Miss rate", "of positives are missed", (1, 0)),
    "false_alarms": Words(
        "False alarms", "False alarm rate", "of negatives are false alarms", (0, 2)
    ),
    "cost": Words("Cost a case", "Cost a case"),
}


_DEFERRING = _TWO_CLASSES | {
    "prevalence": Words("Model is right", "Model is right"),
    "reviewed": Words("Deferred", "Deferred", "of cases are deferred"),
    "errors": Words("Wrong answers", "Error rate", "of answers are wrong", (0, 2)),
}


def words_of(breakdown: Breakdown, measure: str) -> Words:
    return (_DEFERRING if breakdown.settings.defer else _TWO_CLASSES)[measure]


def name_of(breakdown: Breakdown, segment: Segment) -> str:
    if len(segment.values) > 1:
        return f"({len(segment.values):,} other {noun_of(breakdown)}s)"
    if (value := segment.values[0]) is None:
        return "(missing)"
    value, half = " ".join(value.split()), _LONGEST_NAME // 2
    return value if len(value) <= _LONGEST_NAME else f"{value[:half]}…{value[1 - half :]}"


def noun_of(breakdown: Breakdown) -> str:
    return breakdown.by.period or ("band" if breakdown.by.are_bands else "group")


def figure_text(breakdown: Breakdown, measure: str, found: Interval | None) -> str:
    if found is None:
        return "–"
    if measure == "cost":
        cost = units.in_currency(breakdown.settings, found.estimate)
        return f"{cost} ({amount(found.low)} to {amount(found.high)})"
    return f"{percent(found.estimate)} ({percent(found.low)[:-1]}–{percent(found.high)[:-1]})"
