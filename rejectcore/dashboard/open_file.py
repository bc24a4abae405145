"""A file that one session has open: parsed once, and read again only when a choice changes."""

from dataclasses import dataclass, field, replace
from typing import Any

from rejectcore.core import Cases, Direction, InputError
from rejectcore.core.notation import Notation
from rejectcore.core.setting import NONE
from rejectcore.dashboard.text import for_page
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import Source
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.answer_forms import is_pattern
from rejectcore.io.meaning.answers import RIGHT
from rejectcore.io.meaning.choices import CHOICES, COUNTS, REPEATABLE, ROLES, Choices
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.reader import cases_in
from rejectcore.io.names import is_bookkeeping
from rejectcore.io.questions import AmbiguousFile, Answer, Question

_NO_COUNTS = dict.fromkeys(COUNTS)
_MOST_COLUMNS = 100  # that are offered as other models' scores
_ROLES = ("label", *ROLES, *COUNTS)


@dataclass(frozen=True, eq=False)
class Reading:
    """The outcome of reading a file: its cases, or questions, or a problem."""

    choices: Choices
    proposal: Proposal = field(default_factory=Proposal)
    cases: Cases | None = None
    questions: tuple[Question, ...] = ()
    problem: str = ""  # only the sentence, since an exception would keep its frames' arrays alive
    spare_scores: dict[int, bool] = field(default_factory=dict)
    about_by: Question | str = ""  # why the cases lack the breakdown that was chosen


@dataclass(eq=False)
class OpenFile:
    id: str
    name: str
    source: Source
    choices: Choices = field(default_factory=Choices)
    table: Table | None = None
    sheets: tuple[str, ...] = ()
    _reading: Reading | None = None

    @property
    def is_read(self) -> bool:
        return self._reading is not None and self._reading.choices == self.choices

    def reading(self) -> Reading:
        if self._reading is None or not self.is_read:
            self._reading = None  # frees the old arrays before the new ones are made
            self._reading = self._read()
        return self._reading

    def choose(self, **changes: Any) -> None:
        """Changes some choices, and lets go of those that they contradict."""
        old = self.choices
        lasting: dict[str, Any] = {
            "direction": old.direction,
            "scale": old.scale,
            "defer": old.defer,
        }
        if "sheet" in changes:
            self.table, self.choices = None, Choices(**lasting, **changes)
            return
        if "skip" in changes:  # the columns may now be others
            self.table, self.choices = None, Choices(sheet=old.sheet, **lasting, **changes)
            return
        in_use = [at + 1 for at in self._reading.proposal.scores[:1]] if self._reading else []
        if in_use and not old.defer and [*changes.get("scores", in_use)[:1]] != in_use:
            changes = {"predicted": None} | changes  # it belonged to the other score
        if len(changes.get("scores", ())) > 1 and "direction" not in changes:
            # Validate shows a rival that runs backwards, and has a button to turn it round.
            changes = {"direction": old.way} | changes
        if "label" in changes:
            changes = {"positive": None, "also_positive": (), **_NO_COUNTS} | changes
        elif changes.get("positive_counts") is not None:
            changes = dict.fromkeys(("label", "positive", *ROLES)) | changes
        taken = {*changes.get("scores", ()), *(changes.get(role) for role in _ROLES)} - {NONE}
        released: dict[str, Any] = {role: None for role in _ROLES if getattr(old, role) in taken}
        if released.keys() & _NO_COUNTS.keys():
            released |= _NO_COUNTS
        if "label" in released and old.label is not None:
            released["positive"] = None
        released["scores"] = tuple(column for column in old.scores if column not in taken)
        self.choices = replace(old, **(released | changes))

    def answer(self, answer: Answer) -> None:
        """Settles a question about the file."""
        name, value, table = answer.setting, answer.value, self.table
        is_column = name in ("label", "score", *ROLES) and value != NONE
        if table is not None and is_column and not is_pattern(table, value):
            value = table.find(value, name) + 1
        if name in REPEATABLE:
            self.choose(**{name: (*getattr(self.choices, name), *answer.values)})
        elif name == "direction" and isinstance(value, tuple):
            scores = self.choices.scores
            self.choose(
                direction=value[0], other_directions=(*zip(scores[1:], value[1:], strict=True),)
            )
        else:
            self.choose(**({"scores": (value,)} if name == "score" else {name: value}))

    def read_for(self, *, defer: bool, has_cap: bool = False) -> None:
        """Answering or deferring gives the columns other meanings, so they are detected anew."""
        if defer != (old := self.choices).defer:
            self.choices = Choices(sheet=old.sheet, skip=old.skip, missing=old.missing, defer=defer)
        # Only weights make a cap matter to the reading, so no other file is read again for it.
        has_cap = has_cap and self.choices.weight is not None
        counts = self.choices.cap_counts if self.choices.weight is not None else None
        self.choices = replace(self.choices, has_cap=has_cap, cap_counts=counts)

    def read_answers_as(self, policy: Policy) -> None:
        """Reads this file as a deferring policy read its own, where the columns allow that."""
        earlier, notation = self.choices, policy.notation
        columns: dict[str, Any] = dict(policy.column_names)
        self.choices = replace(
            Choices(sheet=earlier.sheet, skip=earlier.skip, defer=True, **columns),
            scores=(policy.score_name,),
            label=policy.label_name,
            positive=None if policy.positive_name == RIGHT else policy.positive_name,
            direction=policy.rule.direction,
            scale="percent" if policy.scale == "percent" else None,
            missing=missing_for(notation) or earlier.missing,
            **remembered_answers(policy),
        )
        if self.reading().cases is None:
            self.choices = earlier

    def set_direction(self, position: int, direction: Direction) -> None:
        """Sets the direction of one score in use. The others keep theirs."""
        self.choose(**_arranged(self._directions() | {position: direction}))

    def with_score(self, position: int) -> dict[str, Any]:
        """The choices that put this score in use. In a comparison, the one it replaces stays."""
        directions = self._directions()
        kept = directions if len(directions) > 1 else {}
        return _arranged({position: directions.get(position)} | kept)

    def _directions(self) -> dict[int, Direction | None]:
        """By position, the score in use first."""
        others = dict(self.choices.other_directions)
        return {
            at + 1: others.get(at + 1, self.choices.direction)
            for at in self.reading().proposal.scores
        }

    @property
    def spare_scores(self) -> dict[int, bool]:
        """The positions of the unused numeric columns, and whether each looks like a model's."""
        return self.reading().spare_scores

    def _read(self) -> Reading:
        """What is amiss with the breakdown alone does not hold up the rest of the page."""
        reading = self._read_with(self.choices)
        if reading.cases is not None or self.choices.by is None:
            return reading
        trouble = next(iter(reading.questions), reading.problem)
        return replace(
            self._read_with(replace(self.choices, by=None, dates=None)), about_by=trouble
        )

    def _read_with(self, choices: Choices) -> Reading:
        proposal = Proposal()
        try:
            if self.table is None:
                self.table = read_table(self.source, self.choices.sheet, self.choices.skip)
                self.sheets = self.table.sheets
            cases = cases_in(self.table, choices, into=proposal)
            return Reading(
                self.choices, proposal, cases, spare_scores=_spare_scores(self.table, proposal)
            )
        except AmbiguousFile as ambiguity:
            if ambiguity.questions[0].about == "sheet":
                self.sheets = ambiguity.questions[0].options
            return Reading(self.choices, proposal, questions=ambiguity.questions)
        except InputError as error:
            return Reading(self.choices, proposal, problem=for_page(error))
        finally:
            if proposal.classes is not None:  # the page needs the classes' names alone
                proposal.classes = replace(
                    proposal.classes, codes=proposal.classes.codes[:0].copy()
                )


def missing_for(notation: Notation) -> tuple[str, ...]:
    real = (NONE,) if notation.real_codes else ()
    return (*dict.fromkeys(notation.missing + notation.unlabelled + real),)


def remembered_answers(policy: Policy) -> dict[str, Any]:
    return {name: answer for name, answer in policy.answers if name in CHOICES}


def _spare_scores(table: Table, proposal: Proposal) -> dict[int, bool]:
    if proposal.counts is not None:
        return {}
    in_use = {*proposal.scores, *proposal.columns.values()}
    spare = (
        Profile(table, at)
        for at in range(min(len(table.titles), _MOST_COLUMNS))
        if at not in in_use
    )
    numeric = (each for each in spare if each.is_numeric and not each.is_identifier)
    return {
        each.column + 1: each.is_fractional for each in numeric if not is_bookkeeping(each.title)
    }


def _arranged(directions: dict[int, Direction | None]) -> dict[str, Any]:
    (_, first), *others = directions.items()
    own = tuple((at, way or "higher") for at, way in others)
    first = first or ("higher" if own else None)
    return {"scores": tuple(directions), "direction": first, "other_directions": own}
