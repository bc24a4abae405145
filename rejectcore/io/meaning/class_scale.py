"""Whether a model's numbers for its classes are probabilities, their logarithms or logits."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from rejectcore.core import Control, Flags, Floats, InputError, shown
from rejectcore.core.class_scores import Step
from rejectcore.io import names
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.questions import Answer, asking

# "shares" lie from 0 to 1 without adding up, and the exp of "likelihoods" adds up to less than 1.
Kind = Literal["probabilities", "logarithms", "shares", "likelihoods", "counts", "unbounded"]
ADDING_UP = ("probabilities", "logarithms")
_ROUNDING = 0.03
_MOST = 0.9  # of the rows, since the others may hold codes for a gap


def numbers_of(columns: Sequence[Profile]) -> Floats:
    """A row for each sampled case that has a number for every class."""
    values = np.array([each.values for each in columns]).T
    complete: Floats = values[~np.isnan(values).any(axis=1)]
    return complete


def kind_of(columns: Sequence[Profile]) -> Kind:
    values = numbers_of(columns)

    def mostly(rows: Flags) -> bool:
        return bool(np.count_nonzero(rows) >= _MOST * len(rows) > 0)

    if not len(values):
        return "shares"
    lowest, highest = values.min(axis=1), values.max(axis=1)
    totals = np.clip(values, -1e100, 1e100).sum(axis=1)
    if any(mostly((lowest >= 0) & (abs(totals / top - 1) <= _ROUNDING)) for top in (1, 100)):
        return "probabilities"
    if mostly((lowest >= 0) & (highest <= 1)):
        return "shares"
    totals = np.exp(np.minimum(values, 1)).sum(axis=1)
    if mostly(abs(totals - 1) <= _ROUNDING):
        return "logarithms"
    if mostly(totals <= 1 + _ROUNDING):
        return "likelihoods"
    return "counts" if (values == np.floor(values)).all() and lowest.min() >= 0 else "unbounded"


def says_logits(pattern: str) -> bool:
    return bool({"logit", "logits"}.intersection(names.words(pattern)))


def step_of_one(choices: Choices) -> Step | None:
    """The step for a score that is one number a case. It is taken only where the user says so."""
    steps: dict[str | None, Step] = {"logit": "logistic", "log_probability": "exp"}
    return steps.get(choices.scale)


def step_of(pattern: str, columns: Sequence[Profile], choices: Choices) -> Step | None:
    """The step for a number a class. Where they may be logits or margins, it asks."""
    kind, is_turned = kind_of(columns), choices.defer and choices.way == "lower"
    if step_of_one(choices) and (is_turned or kind == "probabilities"):
        problem = f"The numbers in {shown(pattern)} are probabilities already"
        problem = "The surest class has the largest logit" if is_turned else problem
        raise InputError(problem, ("leave out ", Control("direction" if is_turned else "scale")))
    if choices.scale in ("logit", "log_probability"):
        return "softmax" if choices.scale == "logit" else "exp"
    if choices.scale == "raw" and not choices.defer and len(columns) == 2:
        return None if kind in ("probabilities", "shares") else "difference"
    if choices.scale or is_turned or kind in ("probabilities", "shares", "counts"):
        return None
    if kind == "logarithms":
        return "exp"
    if kind == "likelihoods" or says_logits(pattern):
        return "softmax"
    raise asking(
        f"The numbers in {shown(pattern)} are no probabilities. What are they?",
        Answer("scale", "logit", "they are logits, which softmax makes probabilities", "Logits"),
        Answer("scale", "raw", "they are margins, which only rank", "Margins"),
    )
