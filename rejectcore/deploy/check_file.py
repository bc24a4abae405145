"""Reads new cases as the policy's own file was read, as far as they have the same columns."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rejectcore.core import Cases, Floats, InputError, Progress, shown
from rejectcore.core.amount_costs import LARGEST_AMOUNT
from rejectcore.core.setting import NONE
from rejectcore.deploy import check_labels
from rejectcore.deploy.amount_column import AmountColumn
from rejectcore.deploy.check_answers import read_new_answers
from rejectcore.deploy.check_labels import missing_column_notices
from rejectcore.deploy.decider import score_column
from rejectcore.deploy.overrides import adapted, fitted_file, with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.classes import class_key
from rejectcore.io.meaning.input_checks import inspect_values
from rejectcore.io.meaning.inspection import Inspection, Purpose
from rejectcore.io.meaning.proposal import Proposal, propose
from rejectcore.io.meaning.reader import counted_rows, named, named_label, read_scores
from rejectcore.io.meaning.scores import ScoreColumn
from rejectcore.io.meaning.segments import column_of
from rejectcore.io.names import counted_class


def read_new_cases(
    policy: Policy,
    table: Table,
    given: Choices,
    *,
    purpose: Purpose = "check",
    progress: Progress | None = None,
) -> tuple[Policy, Cases]:
    """The policy in the file's own units, and every row of the file.

    What the user has `given` comes before what the policy remembers.
    """
    if given.direction not in (None, policy.rule.direction):
        raise InputError(
            f"The policy's thresholds are for the direction {policy.rule.direction!r}",
            "leave the direction out, or fit a policy for these scores",
            "direction",
        )
    if len(given.scores) > 1:
        raise InputError("A policy is for one score", "give only one", "score")
    is_declined = policy.settings.defer and (given.predicted is not None or policy.notation.classes)
    policy = adapted(policy, replace(given, predicted=None) if is_declined else given)
    inspection = Inspection(
        table, Proposal(), _with_answers(policy, given), purpose, fitted_file(policy)
    )
    read = read_new_answers if policy.settings.defer else _two_classes
    cases = read(policy, inspection, progress)
    if (weights := cases.weights) is not None:  # a row without a score need not have a weight
        weights = np.where((weights > 0) & (weights < np.inf), weights, 0)
        cases = replace(cases, columns={**cases.columns, "weight": weights})
    cases = inspect_values(inspection, cases)
    return policy, replace(cases, scale=policy.scale)


def _with_answers(policy: Policy, given: Choices) -> Choices:
    """What a policy remembers are answers that were given in advance."""
    notation, answers = policy.notation, dict(policy.answers)
    remembered: dict[str, Any] = {
        name: getattr(given, name) or answers.get(name)
        for name in ("group", "count", "cap_counts", "time", "fallback")
    }
    return replace(
        given,
        **remembered,
        direction=policy.rule.direction,
        missing=(*dict.fromkeys(given.missing + notation.unlabelled + notation.missing),),
        also_positive=(*dict.fromkeys(given.also_positive + notation.also_positive),),
        defer=bool(policy.settings.defer),
        has_cap=policy.settings.max_reject_rate is not None,
    )


def _two_classes(policy: Policy, inspection: Inspection, progress: Progress | None) -> Cases:
    table, given = inspection.table, inspection.choices
    score = score_column(policy, table, next(iter(given.scores), None))
    predicted = None if score.predicted is None else score.predicted + 1
    inspection.choices = replace(
        given, scores=(score.column + 1,), predicted=predicted, amount=None
    )
    counts = None if policy.settings.amount_costs else _counted(inspection, score)
    cases = counts or _rows(policy, inspection, score, progress)
    classes = [policy.negative_name, policy.positive_name]
    if given.positive is not None and class_key(given.positive) != class_key(classes[1]):
        is_swapped = class_key(given.positive) == class_key(classes[0])
        classes = [classes[is_swapped], given.positive]
    notation = replace(cases.notation, also_positive=given.also_positive)
    if notation.classes:
        scored, _ = with_class_columns(policy, next(iter(given.scores), None))
        cases = replace(cases, score_name=scored.score_name)
    return replace(cases, negative_name=classes[0], positive_name=classes[1], notation=notation)


def _rows(
    policy: Policy, inspection: Inspection, score: ScoreColumn, progress: Progress | None
) -> Cases:
    table, given = inspection.table, inspection.choices
    remembered: dict[str, Any] = {
        role: getattr(given, role) or _if_present(table, name)
        for role, name in policy.column_names.items()
    }
    label = _label_column(policy, table, given)
    own = policy.positive_name if check_labels.has_classes(policy) else None
    amounts, about_amounts = _amounts(policy, table)
    if amounts is not None:
        remembered["amount"] = policy.column_names["amount"]
    choices = inspection.choices = replace(
        given,
        **remembered,
        label=None if label is None else label + 1,
        positive=given.positive or own,
    )
    cases = read_scores(inspection, score.notation, amounts, progress)
    notices = [*cases.notices, *about_amounts, *missing_column_notices(policy, inspection.found)]
    if given.label is None and not cases.is_labelled.any():
        taken = {score.column, *inspection.found.columns.values()}
        taken |= set() if given.by is None else {column_of(table, given)}
        notices += check_labels.overlooked_labels(policy, table, score.column, taken)
    if cases.is_labelled.all() and not cases.is_positive.any():
        notices.append(f"No label is {shown(choices.positive or '1')}, so all count as negative.")
    return replace(cases, notices=tuple(notices))


def _amounts(policy: Policy, table: Table) -> tuple[Floats | None, list[str]]:
    """Reads the amounts as for a decision, which a refund does not stop."""
    if (name := policy.column_names.get("amount")) is None:
        return None, []
    if not policy.roles and not table.has(name) and not name.isdecimal():
        return None, [f"There is no column {shown(name)} of amounts, so the cost is not checked."]
    column = AmountColumn.of(policy, table)
    amounts = np.minimum(column.read(table), LARGEST_AMOUNT)
    fate = "Counted {rows} as sent to review" if policy.roles else "Took the mean for {rows}"
    return np.where(amounts >= 0, amounts, np.nan), column.notices(fate)


def _label_column(policy: Policy, table: Table, given: Choices) -> int | None:
    if given.label == NONE and NONE not in table.names:
        return None
    name = given.label or _if_present(table, policy.label_name) or named_label(table, None)
    return None if name is None else table.find(name, "label")


def _counted(inspection: Inspection, score: ScoreColumn) -> Cases | None:
    """A table with one row a score, where the user says so or `fit` would read it so."""
    table, given, proposal = inspection.table, inspection.choices, Proposal()
    if (given.positive_counts, given.negative_counts) != (None, None):
        proposal = propose(table, given)
    elif {True, False} <= set(map(counted_class, table.titles)):
        with suppress(InputError):  # it looks for labels too, and need not find any
            proposal = propose(table, given)
    if proposal.counts is None:
        return None
    inspection.found = proposal
    cases = counted_rows(table, proposal, score.fitted(table).read(table), given)
    return named(replace(cases, notices=table.notices), table, proposal, given, score.notation)


def _if_present(table: Table, name: str | None) -> str | None:
    return name if name is not None and table.has(name) else None
