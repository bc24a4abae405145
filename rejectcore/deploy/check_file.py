"""Reads new cases as the policy's own file was read, as far as they have the same columns."""

from dataclasses import replace

from rejectcore.core.inputs import shown
from rejectcore.core.types import Progress
from rejectcore.deploy.decider import Decider
from rejectcore.deploy.names import DEFAULT_NAMES
from rejectcore.deploy.policy import Policy
from rejectcore.io.choices import Choices
from rejectcore.io.names import folded
from rejectcore.io.reader import ScoredCases, read_scores
from rejectcore.io.table import Table


def read_new_cases(
    policy: Policy, table: Table, given: Choices, *, progress: Progress | None = None
) -> ScoredCases:
    """What the user has `given` comes before what the policy remembers."""
    # A policy from a table of counts never saw a label, and has only these stand-ins.
    has_classes = (policy.negative_name, policy.positive_name) != ("negative", "positive")
    choices = replace(
        given,
        scores=given.scores or (Decider(policy, DEFAULT_NAMES)._usual(table) + 1,),
        label=given.label or _if_present(table, policy.label_name),
        weight=given.weight or _if_present(table, policy.weight_name),
        positive=given.positive or (policy.positive_name if has_classes else None),
        direction=policy.rule.direction,
    )
    cases = read_scores(table, choices, progress=progress)
    notices = list(cases.notices)
    if policy.weight_name is not None and choices.weight is None:
        notices.append(
            f"The policy was fitted with weights from {shown(policy.weight_name)}, which this file "
            "lacks, so every row counts once."
        )
    if cases.is_labelled.any() and not cases.is_positive.any():
        notices.append(f"No label is {shown(choices.positive or '1')}, so all count as negative.")
    return replace(cases, notices=tuple(notices))


def _if_present(table: Table, name: str | None) -> str | None:
    if name is None or (name not in table.names and folded(name) not in map(folded, table.titles)):
        return None
    return name
