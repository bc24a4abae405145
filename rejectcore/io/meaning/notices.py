"""What the reader says about a file: its reading, the rows it left out, and its hints."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from rejectcore.core import Flags, listed, shown
from rejectcore.core.class_scores import Step
from rejectcore.core.errors import InputError, Remark, aside
from rejectcore.core.notation import Notation
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import ROLES, Choices
from rejectcore.io.meaning.class_scale import step_of_one
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.wording import counted, places

_NAMED_ROWS = 5


@dataclass
class Gaps:
    """The rows that lack a score or a label, gathered a batch at a time."""

    table: Table
    strict: bool
    count: int = 0
    first: list[int] = field(default_factory=list)
    missing_roles: set[str] = field(default_factory=set)
    top: float | None = None  # of a policy's scale, off which a score counts as missing

    def add(self, start: int, **missing: Flags) -> Flags:
        """Notes the gaps in the rows from `start`, by what is missing, and returns them all."""
        either: Flags = reduce(np.logical_or, missing.values())
        rows = np.flatnonzero(either)
        if rows.size and self.strict:
            what = next(what for what, flags in missing.items() if flags[rows[0]])
            where = places(self.table.unit, self.table.locate([start + int(rows[0])]), 1)
            raise InputError(
                f"The {what} is missing {'on' if self.table.unit == 'line' else 'in'} {where}",
                ("fill it in, or let such rows be left out", aside("strict", False)),
            )
        self.count += rows.size
        self.first += (start + rows[: _NAMED_ROWS - len(self.first)]).tolist()
        self.missing_roles.update(what for what, flags in missing.items() if flags.any())
        return either

    def notices(self, verb: str = "Left out") -> list[str]:
        if not self.count:
            return []
        missing_roles = " or ".join(sorted(self.missing_roles, reverse=True))
        missing_roles += f", or one outside 0 to {self.top:g}" if self.top else ""
        where = places(self.table.unit, self.table.locate(self.first), self.count)
        return [
            Remark.of(
                f"{verb} {counted(self.count, 'row')} with a missing {missing_roles}: {where}."
            )
        ]


def after_step(column: str, step: Step | None, pattern: str | None = None) -> str:
    """The words for a column, with how its numbers became the score."""
    words: dict[Step | None, str] = {
        "exp": " (log-probabilities, made probabilities by exp)",
        "logistic": " (logits, made probabilities)",
        "softmax": f" (logits, made probabilities by softmax over {shown(pattern)})",
        "difference": f" less the other margin of {shown(pattern)}",
    }
    return column + words.get(step, "")


def reading(table: Table, found: Proposal, choices: Choices, notation: Notation) -> str:
    """One sentence that states every choice."""
    scores = [table.describe(column) for column in found.scores]
    for at, column in enumerate(found.scores):
        family = found.families.get(column)
        step = family.step if family else notation.step if at == 0 else step_of_one(choices)
        scores[at] = after_step(scores[at], step, family.pattern if family else None)
    parts = [f"scores from {', '.join(scores)}"]
    if notation.unit:
        parts[0] += f" in {shown(notation.unit)}"
    if choices.scale == "percent":
        parts[0] += " as percentages"
    ways = [choices.way, *(way for _, way in choices.other_directions)]
    if set(ways) == {"lower"}:
        parts[0] += " (lower is more positive)"
    elif "lower" in ways:
        turned = [score for score, way in zip(scores, ways, strict=False) if way == "lower"]
        parts[0] += f" (for {' and '.join(turned)}, lower is more positive)"
    if found.counts is not None:
        positives, negatives = map(table.describe, found.counts)
        parts.append(f"counts of positives from {positives} and of negatives from {negatives}")
    roles = {role: table.describe(at) for role, at in found.roles.items()}
    if notation.confidence:
        whose = ", the first" if len(scores) > 1 else ""
        parts[0] += f"{whose} as the confidence in the class in {roles.pop('predicted')}"
    parts += [f"{ROLES[role].noun} from {column}" for role, column in roles.items()]
    if choices.codes:
        parts.append(f"{listed(choices.codes)} as missing")
    if found.label is not None:
        parts.append(f"labels from {table.describe(found.label)}")
    if found.classes is not None and found.positive is not None:
        others = list(found.classes.names)
        parts.append(f"with {shown(others.pop(found.positive))} as positive")
        if choices.also_positive:
            parts[-1] = parts[-1].replace(
                " as positive", f" or {listed(choices.also_positive, 'or')} as positive"
            )
        if others:
            parts[-1] += f" and {listed(others)} as negative"
    sheet = f"in {table.where}, " if table.where else ""
    sentence = sheet + ", ".join(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."
