"""Reads new cases as the policy's own file was read, as far as they have the same columns."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from rejectcore.core.errors import InputError
from rejectcore.core.inputs import shown
from rejectcore.core.types import Progress
from rejectcore.deploy.decider import Decider
from rejectcore.deploy.names import DEFAULT_NAMES
from rejectcore.deploy.policy import Policy
from rejectcore.io import columns, notices
from rejectcore.io.choices import Choices
from rejectcore.io.names import counted_class, folded
from rejectcore.io.proposal import Proposal, propose
from rejectcore.io.reader import ScoredCases, read_scores
from rejectcore.io.table import Table


class CountedCases(ScoredCases):
    """From a table of counts: the weights are numbers of cases."""


def read_new_cases(
    policy: Policy, table: Table, given: Choices, *, progress: Progress | None = None
) -> ScoredCases:
    """What the user has `given` comes before what the policy remembers."""
    scores = given.scores or (Decider(policy, DEFAULT_NAMES)._usual(table) + 1,)
    given = replace(given, scores=scores, direction=policy.rule.direction)
    if counted := _counted(table, given):
        return counted
    # A policy from a table of counts never saw a label, and has only these stand-ins.
    has_classes = (policy.negative_name, policy.positive_name) != ("negative", "positive")
    choices = replace(
        given,
        label=given.label or _if_present(table, policy.label_name),
        weight=given.weight or _if_present(table, policy.weight_name),
        positive=given.positive or (policy.positive_name if has_classes else None),
    )
    cases = read_scores(table, choices, progress=progress)
    said = list(cases.notices)
    if policy.weight_name is not None and choices.weight is None:
        said.append(
            f"The policy was fitted with weights from {shown(policy.weight_name)}, which this file "
            "lacks, so every row counts once."
        )
    if cases.is_labelled.any() and not cases.is_positive.any():
        said.append(f"No label is {shown(choices.positive or '1')}, so all count as negative.")
    weights = cases.weights
    if weights is not None:  # a row without a score need not have a weight either
        weights = np.where((weights > 0) & (weights < np.inf), weights, 0)
    return replace(cases, weights=weights, notices=tuple(said))


def _counted(table: Table, given: Choices) -> CountedCases | None:
    """A table with one row a score, where the user says so or `fit` would read it so."""
    found = Proposal()
    if (given.positive_counts, given.negative_counts) != (None, None):
        found = propose(table, given)
    elif {True, False} <= set(map(counted_class, table.titles)):
        with suppress(InputError):  # it looks for labels too, and need not find any
            found = propose(table, given)
    if found.counts is None:
        return None
    counts = np.concatenate([columns.read_counts(table, column) for column in found.counts])
    return CountedCases(
        name=table.name,
        score_name=table.names[found.scores[0]],
        scores=np.tile(columns.read_numbers(table, found.scores[0]), 2),
        is_labelled=np.ones(len(counts), np.bool_),
        is_positive=np.arange(len(counts)) < table.rows,
        label_name=None,
        weights=counts,
        reading=notices.reading(table, found, given),
        notices=table.notices,
    )


def _if_present(table: Table, name: str | None) -> str | None:
    if name is None or (name not in table.names and folded(name) not in map(folded, table.titles)):
        return None
    return name
