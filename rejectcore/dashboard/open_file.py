"""A file that one session has open: parsed once, and read again only when a choice changes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rejectcore.core import Cases, Direction, InputError
from rejectcore.core.history import UNKNOWN
from rejectcore.core.notation import Notation
from rejectcore.core.setting import COLUMN, NONE
from rejectcore.dashboard.naming import for_page
from rejectcore.deploy.policy import Policy
from rejectcore.io.column import Column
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
COLUMN_CHOICES = [name for name, each in CHOICES.items() if each.unit.word == COLUMN.word]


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
    _numbered: Cases | None = None

    @property
    def is_read(self) -> bool:
        return self._reading is not None and self._reading.choices == self.choices

    def reading(self) -> Reading:
        if self._reading is None or not self.is_read:
            self._reading = self._numbered = None  # frees the old arrays first
            self._reading = self._read()
        return self._reading

    def numbered_cases(self) -> Cases:
        """The cases that were read, with each one's row of the table in the column "row"."""
        choices = self.choices
        if self.reading().about_by:
            choices = replace(choices, by=None, dates=self._dates_of_time)
        assert self.table is not None
        self._numbered = self._numbered or cases_in(self.table, replace(choices, numbers_rows=True))
        return self._numbered

    def take(self, options: Mapping[str, Any]) -> None:
        """Reads the file with these options, which are as the flags have them."""
        old, self.choices = self.choices, Choices.of(options)
        if (old.sheet, old.skip) != (self.choices.sheet, self.choices.skip):
            self.table = None

    def options(self) -> dict[str, Any]:
        """The choices as the flags have them, with columns by name. Once the file is read, the
        score and the label are among them even where nobody chose them."""
        choices, found = self.choices, dict[str, Any]()
        cases = self._reading.cases if self._reading and self.is_read else None
        if cases is not None and not choices.defer:
            found["score"] = [cases.score_name]
            if cases.label_name is not None:
                found |= {"label": cases.label_name, "positive": cases.positive_name}
        for name, setting in CHOICES.items():
            value = getattr(choices, setting.field)
            named = self._name_of if name in COLUMN_CHOICES else lambda each: each
            if value:
                found[name] = [*map(named, value)] if isinstance(value, tuple) else named(value)
        if others := dict(choices.other_directions):
            found["direction"] = [others.get(score, choices.way) for score in choices.scores]
        return found

    def _name_of(self, column: Column) -> Column:
        return self.table.names[column - 1] if self.table and isinstance(column, int) else column

    def has_columns(self, options: Mapping[str, Any]) -> bool:
        """Whether the file has the sheet and every column that these options name."""
        table = self.table
        if table is None:
            return options.get("sheet") in self.sheets
        given = (options[name] for name in options.keys() & COLUMN_CHOICES)
        names = [name for each in given for name in (each if isinstance(each, list) else [each])]
        return options.get("sheet") in (None, *self.sheets) and all(
            name in (NONE, UNKNOWN) or table.has(name) or is_pattern(table, name) for name in names
        )

    def _by_position(self) -> Choices:
        """A link names its columns, and the boxes number them."""
        choices, table = self.choices, self.table

        def position(column: Any) -> Any:
            if table is not None and isinstance(column, str) and column != NONE:
                with suppress(InputError):
                    return table.find(column, "column") + 1
            return column

        choices = replace(choices, **{role: position(getattr(choices, role)) for role in _ROLES})
        if choices.defer:  # a confidence may be a pattern, so those keep their names
            return choices
        others = tuple((position(score), way) for score, way in choices.other_directions)
        return replace(choices, scores=(*map(position, choices.scores),), other_directions=others)

    def choose(self, **changes: Any) -> None:
        """Changes some choices, and lets go of those that they contradict."""
        old = self._by_position()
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

    def read_answers_as(self, policy: Policy) -> bool:
        """Reads this file as a deferring policy read its own, and tells if the columns allow it."""
        earlier, notation = self.choices, policy.notation
        columns: dict[str, Any] = dict(policy.column_names)
        is_stated = policy.scale == "percent" or (policy.scale == "raw" and notation.classes)
        self.choices = replace(
            Choices(sheet=earlier.sheet, skip=earlier.skip, defer=True, **columns),
            scores=(policy.score_name,),
            label=policy.label_name,
            positive=None if policy.positive_name == RIGHT else policy.positive_name,
            direction=policy.rule.direction,
            scale=notation.stated_scale or (policy.scale if is_stated else None),
            missing=missing_for(notation) or earlier.missing,
            **remembered_answers(policy),
        )
        if problem := self.reading().problem:
            self.choices = earlier
        return not problem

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
        others = dict(self._by_position().other_directions)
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
        plain = self._read_with(replace(self.choices, by=None, dates=self._dates_of_time))
        return plain if plain.cases is None else replace(plain, about_by=trouble)

    @property
    def _dates_of_time(self) -> Any:
        """The order of dates, unless only the breakdown needs it."""
        return None if self.choices.time in (None, NONE) else self.choices.dates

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
