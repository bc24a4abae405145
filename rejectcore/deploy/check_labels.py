"""Columns that a later file has under another name than the policy's, or not at all."""

import numpy as np

from rejectcore.core import listed, shown
from rejectcore.core.errors import Control, Notice
from rejectcore.deploy.policy import Policy
from rejectcore.io import names
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import ROLES
from rejectcore.io.meaning.classes import Classes, class_key
from rejectcore.io.meaning.label_checks import means_unlabelled
from rejectcore.io.meaning.profile import Profile, association
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.questions import AmbiguousFile, Question

_MOST_COLUMNS, _MOST_VALUES = 200, 6
_SURE = 4.0  # standard errors


def has_classes(policy: Policy) -> bool:
    """A policy from a table of counts never saw a label, and has only these stand-ins."""
    return (policy.negative_name, policy.positive_name) != ("negative", "positive")


def _among(written: list[str]) -> Classes:
    return Classes(np.empty(0, np.int8), tuple(map(class_key, written)), tuple(written))


def overlooked_labels(policy: Policy, table: Table, score: int, taken: set[int]) -> list[str]:
    """Where no label was read, asks about a likely column and notes a possible one."""
    scores = Profile(table, score, policy.notation.missing)
    columns = (at for at in range(min(len(table.titles), _MOST_COLUMNS)) if at not in taken)
    possible = [
        candidate for at in columns if (candidate := _as_labels(policy, Profile(table, at), scores))
    ]
    likely = [
        column
        for column, is_named, is_alike in possible
        if is_named or (is_alike and len(possible) == 1)
    ]
    if likely:
        text = (
            f"The file has no labels in {shown(policy.label_name)}, but {likely[0].described} "
            "looks like labels. Which column holds the true ones?"
        )
        options = tuple(each.option for each in likely)
        raise AmbiguousFile(Question("label", text, options, "there are none yet"))
    if not possible:
        return []
    named = listed([table.names[column.column] for column, *_ in possible], "or")
    sentence = f"No labels were read. If {named} holds them, choose it with "
    return [Notice.of(sentence, Control("label"), ".")]


def _as_labels(
    policy: Policy, column: Profile, scores: Profile
) -> tuple[Profile, bool, bool] | None:
    """For a column that could hold labels: whether its words say so, and its scores agree."""
    if len(column.distinct) > _MOST_VALUES or names.is_surely_prediction(column.title):
        return None
    classes = map(class_key, (policy.negative_name, policy.positive_name))
    gaps = set(filter(means_unlabelled, column.distinct)).difference(classes)
    real = [key for key in column.distinct if key not in gaps]
    if not 1 <= len(real) <= 3 or names.is_bookkeeping(column.title):
        return None
    if names.is_prediction(column.title) and column.is_cut_from(scores, 1):
        return None
    own = (policy.negative_name, policy.positive_name) if has_classes(policy) else ("0", "1")
    codes = [_among(real).match(name) for name in own]
    usual = names.usual_positive(real)
    title = set(names.words(column.title))
    is_titled = names.label_rank(column.title) > 0 or any(
        set(names.words(name)) <= title
        for name in (policy.label_name, policy.positive_name)
        if names.words(name) and not name.isdecimal()
    )
    positive = usual if codes[1] is None else real[codes[1]]
    if positive is None or (len(real) == 3 and None in codes):
        return (column, False, False) if is_titled else None
    has_own_word = codes[1] is not None and not names.is_class_word(positive)
    if len(real) == 1 and not (is_titled or has_own_word):
        return None
    is_positive, rows = column.is_class(positive), np.isin(column.keys, real)
    rows &= ~np.isnan(scores.values)
    share, prior = is_positive[rows].mean() if rows.any() else 0.0, policy.expected.prior
    is_alike = abs(share - prior) < min(prior, 1 - prior) / 2
    is_alike |= abs(association(is_positive[rows], scores.values[rows]).z) > _SURE
    return column, is_titled or has_own_word, bool(is_alike)


def missing_column_notices(policy: Policy, proposal: Proposal) -> list[str]:
    fates = {
        "group": "the rows are taken to be as related as they were in the fitting file",
        "weight": "every row counts once",
        "count": "a row is one case",
    }
    return [
        f"The policy was fitted with {ROLES[role].noun} from {shown(name)}, and none were read "
        f"here, so {fates[role]}."
        for role, name in policy.column_names.items()
        if role in fates and role not in proposal.roles
    ]
