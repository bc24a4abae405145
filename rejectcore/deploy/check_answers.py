"""Reads new cases for a policy that answers or defers. They need no true class."""

from dataclasses import replace
from typing import Any

import numpy as np

from rejectcore.core import Cases, InputError, Progress
from rejectcore.core.setting import NONE
from rejectcore.deploy.check_labels import lacking_columns
from rejectcore.deploy.decider import score_column
from rejectcore.deploy.overrides import with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import answers
from rejectcore.io.meaning.answer_forms import Form, form_of, true_classes, verdict_among
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.class_columns import Family
from rejectcore.io.meaning.classes import read_classes
from rejectcore.io.meaning.input_checks import inspect_columns
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.notices import Gaps
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.proposal import Proposal, take_choices


def read_new_answers(policy: Policy, inspection: Inspection, progress: Progress | None) -> Cases:
    table, given = inspection.table, inspection.choices
    if given.positive_counts is not None or given.negative_counts is not None:
        raise InputError("Counts of two classes do not say which answers were right", "omit them")
    policy, score = with_class_columns(policy, next(iter(given.scores), None))
    column, notation = score_column(policy, table, score), policy.notation
    usual = {"label": policy.label_name, **policy.column_names}
    roles: dict[str, Any] = {
        role: getattr(given, role) or (name if table.has(name) else None)
        for role, name in usual.items()
    }
    if roles["label"] is None:
        verdict = verdict_among([Profile(table, at) for at in range(len(table.titles))])
        roles["label"] = verdict and verdict.option
    if roles["label"] == NONE and NONE not in table.names:
        roles["label"] = None
    scores = tuple(at + 1 for at in (column.column, *column.further))
    choices = inspection.choices = replace(given, scores=scores, **roles)
    form = _form(policy, table, choices)
    found = inspection.found = form.found
    found.profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
    if notation.needs_prediction and choices.predicted not in (None, NONE):
        found.roles.setdefault("predicted", table.find(choices.predicted or "", "predicted class"))
    said = inspect_columns(inspection)
    notation = replace(
        notation, needs_prediction=notation.needs_prediction and "predicted" in found.roles
    )
    cases = answers.with_gaps(table, form, choices, progress or (lambda done: None), notation)
    gaps = Gaps(table, strict=False, top=notation.top)
    is_scored = ~gaps.add(0, confidence=np.isnan(cases.scores))
    cases, _ = answers.with_roles(table, found, cases, is_scored)
    notices = (*gaps.notices("Deferred"), *cases.notices, *said, *lacking_columns(policy, found))
    return replace(answers.spelled_out(cases), notices=notices)


def _form(policy: Policy, table: Table, choices: Choices) -> Form:
    take_choices(table, choices, found := Proposal())
    if found.label is not None and verdict_among([Profile(table, found.label, choices.codes)]):
        return _by_verdict(policy, table, choices, found)
    labels = None if found.label is None else true_classes(table, found.label, choices.codes)
    if labels is None or not labels.keys:
        found.label = labels = None
    if family := _family(policy, found):
        found.classes = labels
        return Form(found, family)
    if labels is None:
        return Form(found)
    is_verdict = len(labels.keys) <= 2 and labels.match(policy.positive_name) is not None
    if is_verdict and choices.predicted is None:
        return _by_verdict(policy, table, choices, found)
    return form_of(table, choices)


def _by_verdict(policy: Policy, table: Table, choices: Choices, found: Proposal) -> Form:
    """A column such as `correct` serves any policy, whatever the form that it was fitted on."""
    assert found.label is not None
    is_own = table.names[found.label] == policy.label_name
    knows = is_own and read_classes(table, found.label).match(policy.positive_name) is not None
    positive = choices.positive or (policy.positive_name if knows else None)
    found = form_of(
        table, replace(choices, predicted=NONE, positive=positive, scores=choices.scores[:1])
    ).found
    found.scores = [table.find(each, "score") for each in choices.scores]
    return Form(found, _family(policy, found))


def _family(policy: Policy, found: Proposal) -> Family | None:
    classes = [name for name, _ in policy.notation.classes]
    return (
        Family(policy.score_name, dict(zip(found.scores, classes, strict=True)))
        if classes
        else None
    )
