"""Reads new cases for a policy that answers or defers. They need no true class."""

from dataclasses import replace
from typing import Any

import numpy as np

from rejectcore.core import Cases, InputError, Progress
from rejectcore.core.setting import NONE
from rejectcore.deploy.check_labels import missing_column_notices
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
    scores = tuple(at + 1 for at in column.columns(table))
    choices = inspection.choices = replace(given, scores=scores, **roles)
    form = _form(policy, table, choices)
    proposal = inspection.found = form.found
    proposal.profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
    if notation.needs_prediction and choices.predicted not in (None, NONE):
        proposal.roles.setdefault(
            "predicted", table.find(choices.predicted or "", "predicted class")
        )
    about_columns = inspect_columns(inspection)
    notation = replace(
        notation, needs_prediction=notation.needs_prediction and "predicted" in proposal.roles
    )
    cases = answers.with_gaps(table, form, choices, progress or (lambda done: None), notation)
    gaps = Gaps(table, strict=False, top=notation.top)
    is_scored = ~gaps.add(0, confidence=np.isnan(cases.scores))
    cases, _ = answers.with_roles(inspection, cases, is_scored)
    notices = (
        *gaps.notices("Deferred"),
        *cases.notices,
        *about_columns,
        *missing_column_notices(policy, proposal),
    )
    return replace(answers.spelled_out(cases), notices=notices)


def _form(policy: Policy, table: Table, choices: Choices) -> Form:
    take_choices(table, choices, proposal := Proposal())
    if proposal.label is not None and verdict_among(
        [Profile(table, proposal.label, choices.codes)]
    ):
        return _by_verdict(policy, table, choices, proposal)
    labels = None if proposal.label is None else true_classes(table, proposal.label, choices.codes)
    if labels is None or not labels.keys:
        proposal.label = labels = None
    if family := _family(policy, proposal):
        proposal.classes = labels
        return Form(proposal, family)
    if labels is None:
        return Form(proposal)
    is_verdict = len(labels.keys) <= 2 and labels.match(policy.positive_name) is not None
    if is_verdict and choices.predicted is None:
        return _by_verdict(policy, table, choices, proposal)
    return form_of(table, choices)


def _by_verdict(policy: Policy, table: Table, choices: Choices, proposal: Proposal) -> Form:
    """A column such as `correct` serves any policy, whatever the form that it was fitted on."""
    assert proposal.label is not None
    is_own = table.names[proposal.label] == policy.label_name
    knows = is_own and read_classes(table, proposal.label).match(policy.positive_name) is not None
    positive = choices.positive or (policy.positive_name if knows else None)
    proposal = form_of(
        table, replace(choices, predicted=NONE, positive=positive, scores=choices.scores[:1])
    ).found
    proposal.scores = [table.find(each, "score") for each in choices.scores]
    return Form(proposal, _family(policy, proposal))


def _family(policy: Policy, proposal: Proposal) -> Family | None:
    classes = [name for name, _ in policy.notation.classes]
    return (
        Family(policy.score_name, dict(zip(proposal.scores, classes, strict=True)))
        if classes
        else None
    )
