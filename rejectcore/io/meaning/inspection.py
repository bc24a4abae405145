"""What a check of the input is given: a file as far as it has been read, and what it is for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Curve, Flags, Floats, Scale, Scores
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.notation import Notation
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.columns import read_counts
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.scores import ScoreColumn

# To fit a first rule, to fit a policy again, to check a policy, or to decide cases with one.
Purpose = Literal["fit", "refit", "check", "decide"]


@dataclass(frozen=True, kw_only=True)
class FittedFile:
    """What a policy knows of the file that it was fitted on."""

    rule: AnyRule
    scale: Scale
    notation: Notation
    zone_shares: Floats
    classes: tuple[str, str] | None  # negative and positive; None for a table of counts
    columns: Mapping[str, str]  # by role
    answers: Mapping[str, str]
    median_amount: float | None


@dataclass
class Inspection:
    """A check that corrects the reading changes `found` or `cases`."""

    table: Table
    found: Proposal
    choices: Choices
    purpose: Purpose = "fit"
    fitted: FittedFile | None = None
    cases: Cases = field(init=False)  # once the rows are read

    # The rows of the table that `rows` are. None where they are all of them.
    table_rows: Flags | None = None

    @property
    def rows(self) -> Cases:
        """Every row that counts, labelled or not."""
        return self.cases.all_rows or self.cases

    def replace_rows(self, rows: Cases) -> None:
        """A first fit has only the labelled ones as its cases, and a policy's file all."""
        cases = replace(
            self.cases,
            is_positive=rows.is_positive,
            scores=rows.scores,
            columns=rows.columns,
            rivals=rows.rivals,
            is_counted=rows.is_counted,
            selection=rows.selection,
            known_curve=None,
            all_rows=None,
        )
        self.cases = cases.usable() if self.purpose == "fit" else cases

    def for_rows(self, values: NDArray[Any], rows: Cases) -> NDArray[Any] | None:
        """A whole column of the table, as one of these rows. None if they are no longer kept."""
        kept = slice(None) if self.table_rows is None else self.table_rows
        if len(rows.scores) != len(values[kept]) and "count" in self.found.roles:
            counts = read_counts(self.table, self.found.roles["count"])[kept].astype(np.int64)
            return values[kept].repeat(counts) if counts.sum() == len(rows.scores) else None
        return values[kept] if len(rows.scores) == len(values[kept]) else None

    def note(self, **notation: Any) -> None:
        """Adds to what a policy will remember of how the file is written."""
        self.cases = replace(self.cases, notation=replace(self.cases.notation, **notation))

    @cached_property
    def written_scores(self) -> Scores:
        """The first model's scores without the gaps, but with any off a policy's scale."""
        scores, notation = self.cases.scores, self.cases.notation
        if notation.top is not None and np.isnan(scores).any():
            plain = replace(notation, top=None, confidence=None)
            column = ScoreColumn(self.found.scores[0], plain, None, self.cases.direction)
            scores = column.fitted(self.table).read(self.table)
        is_gap = np.isnan(scores)
        return scores[~is_gap] if is_gap.any() else scores

    @cached_property
    def curve(self) -> Curve | None:
        """The ROC curve of the cases with a label and a score, if they hold both classes."""
        if self.purpose == "fit":
            return self.cases.curve
        cases = self.cases.usable(True if self.cases.weights is None else self.cases.weights > 0)
        return cases.curve if 0 < cases.is_positive.sum() < len(cases.scores) else None
