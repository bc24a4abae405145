"""Decides a file's rows a batch at a time, and keeps count of what it has seen."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Flags, Floats, InputError, Integers, Scores, listed, shown
from rejectcore.core.amount_rule import zones_for
from rejectcore.core.class_scores import Chosen, probabilities
from rejectcore.core.comparisons import POSITIVE_ZONE, REVIEW_ZONE
from rejectcore.core.errors import Control, Notice
from rejectcore.core.setting import NONE
from rejectcore.deploy.amount_column import AmountColumn
from rejectcore.deploy.names import Names
from rejectcore.deploy.overrides import fitted_file, with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.io.column import Column
from rejectcore.io.formats.arrays import texts_of
from rejectcore.io.formats.measures import open_ends
from rejectcore.io.formats.table import Table, joined
from rejectcore.io.formats.unfolding import reaching
from rejectcore.io.formats.writing import Words
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.codes import looks_like_code
from rejectcore.io.meaning.input_checks import inspect_values
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.notices import after_step
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.scores import ScoreColumn, by_class, without_prediction
from rejectcore.io.names import folded
from rejectcore.wording import counted, exact, places

_TOP_OF_SCALE = {"probability": 1, "percent": 100}
_NAMED_ROWS = 5
_LOWEST_CODE, _HIGHEST_CODE = -99, 999  # between them, a code could well be a score


@dataclass(frozen=True)
class Decided:
    counts: dict[str, int]  # by name, in the order negative, reject, positive
    missing: int  # rows without a score, which are among the rejects
    reading: str
    notices: tuple[str, ...]

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def sentence(self) -> str:
        parts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
        return f"Decided {counted(self.rows, 'row')}: {parts}."


@dataclass
class Decider:
    """A policy's `Decisions`, as the writers in `io` ask for them."""

    policy: Policy
    names: Names
    score: Column | None = None  # where the file calls it otherwise than the policy does
    title: str = "decision"
    answers: Choices = field(default_factory=Choices)
    notices: list[str] = field(default_factory=list)
    comments: list[int] = field(default_factory=list)
    _counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(3, np.int64))
    _missing: int = 0
    _first_missing: list[int] = field(default_factory=list)
    _lowest: float = np.inf
    _highest: float = -np.inf
    _column: ScoreColumn = ScoreColumn(0)
    _amounts: AmountColumn | None = None
    _predicted: int | None = None  # where an answer without a prediction is deferred
    _wanted: list[str] = field(default_factory=list)  # the columns' names, which may be nested
    _causes: set[str] = field(default_factory=set)  # for which rows have no score
    _reading: str = ""
    _unit: str = "line"

    @property
    def titles(self) -> list[str]:
        """A policy that answers or defers also writes the class, where it can tell which."""
        has_classes = self._column.notation.classes or self._predicted is not None
        is_written = self.policy.settings.defer and has_classes
        return [self.title, f"{self.title}_class"] if is_written else [self.title]

    @property
    def score_name(self) -> str | None:
        """What a header should call the score column; None where a position was given."""
        policy, score = with_class_columns(self.policy, self.score)
        if score is None:
            name = next(iter(policy.notation.class_columns), policy.score_name)
            return str(dict(policy.notation.paths).get(name, (name,))[0])
        return None if str(self.score).isdecimal() else str(self.score)

    def columns_in(self, table: Table) -> list[int]:
        policy, score_name = with_class_columns(self.policy, self.score)
        wanted = policy.notation.class_columns or [str(score_name or policy.score_name)]
        further = (policy.column_names[role] for role in policy.roles + policy.notation.roles)
        self._wanted = [*wanted, *further]
        table = reaching(table, self._wanted, dict(policy.notation.paths))
        self._column = score = score_column(self.policy, table, self.score)
        needed, step = score.columns(table), score.notation.step
        source = f"Scores from {after_step(table.describe(score.column), step, policy.score_name)}"
        if score.notation.classes and policy.settings.defer:
            source = f"Confidence from the surest of {len(needed):,} classes"
            source = after_step(source, step, policy.score_name)
        sheet = f" in {table.where}" if table.where else ""
        self._reading, self._unit = f"{source}{sheet}.", table.unit
        if score.predicted is not None:
            classes = table.describe(score.predicted)
            self._reading = f"{self._reading[:-1]}, as the confidence in the class in {classes}."
            needed.append(score.predicted)
        name = self.policy.column_names.get("predicted", "")
        if self.policy.notation.needs_prediction and (table.has(name) or self.answers.predicted):
            self._predicted = table.find(name, "predicted classes")
            needed.append(self._predicted)
        if self.policy.roles:
            self._amounts = amounts = AmountColumn.of(self.policy, table)
            if amounts.column in needed:
                problem = f"{table.describe(amounts.column)} is given as the score and the amount"
                raise InputError(problem, "choose another for one", "amount")
            self._reading = f"{self._reading[:-1]}, amounts from {table.describe(amounts.column)}."
            needed.append(amounts.column)
        for title in table.titles:
            if folded(title) in map(folded, self.titles):
                raise InputError(
                    f"The file already has a column {shown(title)}",
                    "give the new one another name",
                    "column",
                )
        return [*dict.fromkeys(table.outer.get(column, column) for column in needed)]

    def decide(self, table: Table) -> list[Words]:
        table = reaching(table, self._wanted, dict(self.policy.notation.paths))
        is_first = not self._counts.any()
        if is_first:
            self._column = self._column.fitted(table)
        column, chosen = self._column, None
        if column.notation.classes:
            scores, chosen = by_class(table, column.notation, column.direction)
        else:
            scores = column.read(table)
        amounts = self._amounts.read(table) if self._amounts else None
        if is_first and table.rows:
            self._check(table, scores, amounts)
        self._note_causes(table, np.isnan(scores))
        if self._predicted is not None:
            is_empty = without_prediction(table, self._predicted, self.policy.notation)
            self._causes |= {"prediction"} if is_empty.any() else set()
            scores = np.where(is_empty, np.nan, scores)
        zones = zones_for(self.policy.rule, scores, amounts)
        zones[self._is_undecided(table, scores, amounts)] = REVIEW_ZONE
        self._counts += np.bincount(zones, minlength=3)
        gaps = np.flatnonzero(np.isnan(scores))
        self._missing += gaps.size
        if named := gaps[: _NAMED_ROWS - len(self._first_missing)].tolist():
            self._first_missing += table.locate(named)
        self._lowest = float(np.fmin.reduce(scores, initial=self._lowest))
        self._highest = float(np.fmax.reduce(scores, initial=self._highest))
        added = [Words(zones, self.names)]
        if len(self.titles) > 1:
            codes, classes = self._classes(table, chosen)
            added.append(
                Words(np.where(zones == POSITIVE_ZONE, codes, len(classes)), [*classes, ""])
            )
        return added

    def _classes(self, table: Table, chosen: Chosen | None) -> Words:
        """The class that the model gave in each row."""
        if chosen is not None or self._predicted is None:
            assert chosen is not None
            return Words(chosen, [name for name, _ in self._column.notation.classes])
        texts = (
            text.strip() for cells in table.batches(self._predicted) for text in texts_of(cells)
        )
        found: dict[str, int] = {}
        codes = np.array([found.setdefault(text, len(found)) for text in texts], np.int64)
        return Words(codes, [*found])

    def _note_causes(self, table: Table, has_no_score: Flags) -> None:
        """Notes whether the rows without a score lack one, or have one that is off the scale."""
        notation = self._column.notation
        if not has_no_score.any():
            return
        is_missing = has_no_score
        if notation.score_range is not None:
            is_missing = np.isnan(
                replace(self._column, notation=replace(notation, top=None)).read(table)
            )
        self._causes |= {"score"} if is_missing.any() else set()
        self._causes |= {"scale"} if (has_no_score & ~is_missing).any() else set()

    def _check(self, table: Table, scores: Scores, amounts: Floats | None) -> None:
        """A file that cannot be the policy's gets a question before anything is written."""
        proposal = Proposal(scores=self._column.columns(table))
        proposal.roles = {"amount": self._amounts.column} if self._amounts else {}
        inspection = Inspection(table, proposal, self.answers, "decide", fitted_file(self.policy))
        cases = Cases(
            np.zeros(len(scores), np.bool_),
            scores,
            {} if amounts is None else {"amount": amounts},
            direction=self.policy.rule.direction,
            notation=self._column.notation,
        )
        self.notices += inspect_values(inspection, cases).notices

    def _is_undecided(self, table: Table, scores: Scores, amounts: Floats | None) -> Integers:
        """The rows whose limit lies beyond a threshold, as <5 does for one at 3."""
        if self._column.notation.classes:
            return np.empty(0, np.int64)
        ends = joined(map(open_ends, table.batches(self._column.column)), table.rows)
        rows = np.flatnonzero(~np.isnan(ends) & (self._column.predicted is None))
        amounts = None if amounts is None else amounts[rows]
        ends = probabilities(ends, self._column.notation.step)
        near, far = (zones_for(self.policy.rule, each[rows], amounts) for each in (scores, ends))
        return rows[np.not_equal(near, far)]

    def result(self) -> Decided:
        counts = dict(zip(self.names, self._counts.tolist(), strict=True))
        notices = [self._about_gaps(), self._about_scale(), self._about_comments(), *self.notices]
        notices += [self._about_unit(), self._about_codes()]
        notices += self._amounts.notices("Sent {rows} to review") if self._amounts else []
        return Decided(counts, self._missing, self._reading, tuple(filter(None, notices)))

    def _about_gaps(self) -> str | None:
        if not self._missing:
            return None
        where = places(self._unit, self._first_missing, self._missing)
        rows, top = counted(self._missing, "row"), self.policy.notation.top
        score = "confidence" if self.names.are_deferring else "score"
        nouns = {"prediction": "prediction", "score": score}
        missing = " or ".join(noun for cause, noun in nouns.items() if cause in self._causes)
        causes = [f"a missing {missing}"] if missing else []
        if "scale" in self._causes:
            causes.append(f"{'one' if missing == score else f'a {score}'} outside 0 to {top:g}")
        fate = f"Deferred {rows}" if self.names.are_deferring else f"Sent {rows} to review"
        return f"{fate} with {', or '.join(causes)}: {where}."

    def _about_comments(self) -> str | None:
        if not self.comments:
            return None
        where = places(self._unit, self.comments[:_NAMED_ROWS], len(self.comments))
        return f"Copied {counted(len(self.comments), 'comment')} without a decision: {where}."

    def _about_unit(self) -> str | None:
        if (unit := self._column.notation.unit) == self.policy.notation.unit:
            return None
        return f"The scores are in {shown(unit)}. Check that the policy's plain numbers were too."

    def _about_codes(self) -> str | None:
        if NONE in self.answers.missing:
            return None
        for end in (self._lowest, self._highest):
            if (
                exact(end) not in self.policy.notation.real_codes
                and not _LOWEST_CODE < end < _HIGHEST_CODE
                and looks_like_code(end)
            ):
                return Notice.of(
                    f"The score {exact(end)} was decided like any other. If it is a code for a "
                    "gap, send such rows to review with ",
                    Control("missing", exact(end)),
                    ".",
                )
        return None

    def _about_scale(self) -> str | None:
        top = _TOP_OF_SCALE.get(self.policy.scale)
        if top is None or self._lowest > self._highest:
            return None
        is_outside = not self.policy.notation.top and (self._lowest < 0 or self._highest > top)
        # Too few rows get no question, and may still be probabilities for a policy in percent.
        is_small = top > 1 >= self._highest and self.answers.scale is None
        if not (is_outside or is_small):
            return None
        return (
            f"The policy was fitted on scores from 0 to {top}, and these run from "
            f"{self._lowest:.6g} to {self._highest:.6g}. Check that they are on the same scale."
        )


def score_column(policy: Policy, table: Table, given: Column | None = None) -> ScoreColumn:
    """Where a table has the policy's scores. `given` is what it calls them, if not the same."""
    policy, given = with_class_columns(policy, given)
    if titles := policy.notation.class_columns:
        if missing := [title for title in titles if not table.has(title)]:
            raise InputError(
                f"The policy takes a number for each of {len(titles):,} classes, and the file has "
                f"no column {listed(missing, 'or')}",
                "give the pattern of their names, such as p_*, or one column with the score",
                "score",
            )
        own = table.find(titles[policy.notation.scored_place or 0], "score")
        return ScoreColumn(own, policy.notation, None, policy.rule.direction)
    column = _usual(policy.score_name, table) if given is None else table.find(given, "score")
    if (name := policy.column_names.get("predicted")) is None or policy.settings.defer:
        return ScoreColumn(column, policy.notation)
    if not table.has(name) and not name.isdecimal():
        raise InputError(
            f"The policy reads a score as the confidence in the class in {shown(name)}, which the "
            "file lacks",
            "name the column of predicted classes, or give none for probabilities of the positive "
            "class",
            "predicted",
        )
    return ScoreColumn(column, policy.notation, table.find(name, "predicted classes"))


def _usual(name: str, table: Table) -> int:
    if table.titles == ("",):
        return 0
    if table.has(name):  # only by name: `find` would take a name such as "1" for a position
        return table.find(name, "score")
    has = f"only {listed(table.names)}" if any(table.titles) else "no header"
    raise InputError(
        f"The policy takes its scores from {shown(name)}, and the file has {has}",
        "give the score column's name or position",
        "score",
    )
