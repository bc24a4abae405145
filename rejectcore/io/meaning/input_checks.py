"""The one list of what every command and page looks for in a file.

A check corrects the reading where the right one is plain, asks where one fact is missing, and
otherwise returns a notice. To ask, it raises `AmbiguousFile`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from rejectcore.core import Cases
from rejectcore.io.meaning import (
    amount_checks,
    column_checks,
    fallback_checks,
    label_checks,
    repeats,
    score_checks,
    selection_checks,
    time_checks,
)
from rejectcore.io.meaning.flow import flow_of
from rejectcore.io.meaning.inspection import Inspection, Purpose

_LABELLED: tuple[Purpose, ...] = ("fit", "refit", "check")
_ALL: tuple[Purpose, ...] = (*_LABELLED, "decide")


class InputCheck(NamedTuple):
    looks_for: str
    stage: Literal["columns", "values"]  # before the rows are read, or after
    purposes: tuple[Purpose, ...]
    run: Callable[[Inspection], Iterable[str] | None]


CHECKS = (
    InputCheck("a label of neither class", "columns", _LABELLED, label_checks.unknown_labels),
    InputCheck("an id that repeats", "columns", _LABELLED, repeats.repeating_id),
    InputCheck("a code among the scores", "values", _ALL, score_checks.codes_for_a_gap),
    InputCheck("scores on another scale", "values", _ALL[1:], score_checks.another_scale),
    InputCheck("a code among the amounts", "values", _ALL, amount_checks.codes_for_a_gap),
    InputCheck("mixed currencies", "values", _ALL, amount_checks.other_currencies),
    InputCheck("amounts in another unit", "values", _ALL[1:], amount_checks.another_unit),
    InputCheck(
        "a prediction taken for a score", "values", ("fit",), column_checks.about_predictions
    ),
    InputCheck("a table of counts", "values", _LABELLED, column_checks.about_counts),
    InputCheck("scores that run backwards", "values", ("fit",), score_checks.running_backwards),
    InputCheck("weights that are amounts", "values", ("fit", "refit"), amount_checks.as_weights),
    InputCheck("a fallback's answers", "values", _LABELLED, fallback_checks.fallback_answers),
    InputCheck("labels that were chosen", "values", _LABELLED[:2], selection_checks.chosen_labels),
    InputCheck("labels that have not matured", "values", _LABELLED, time_checks.immature_labels),
    InputCheck("cases that drift", "values", _LABELLED[:2], time_checks.drifting_cases),
    InputCheck("scores that say nothing", "values", ("fit",), column_checks.about_scores),
    InputCheck("weights that are not used", "values", ("fit",), column_checks.about_unused_weights),
)


def inspect_columns(inspection: Inspection) -> list[str]:
    """The notices. It may change which columns and classes the inspection has found."""
    return _run(inspection, "columns")


def inspect_values(inspection: Inspection, cases: Cases) -> Cases:
    """The cases with their notices, and with what a policy is to remember of them."""
    inspection.cases = cases
    notices = _run(inspection, "values")
    flow = None if inspection.purpose == "decide" else flow_of(inspection, cases)
    cases = label_checks.with_real_labels(inspection)
    return replace(cases, notices=(*cases.notices, *notices), flow=flow)


def _run(inspection: Inspection, stage: str) -> list[str]:
    due = (each for each in CHECKS if each.stage == stage and inspection.purpose in each.purposes)
    return [notice for check in due for notice in check.run(inspection) or ()]
