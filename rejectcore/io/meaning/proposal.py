"""Which columns and which class to use: what the user said, else what is plain, else a question."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rejectcore.core import listed, shown
from rejectcore.core.errors import InputError, controls
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.column import Column
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import codes
from rejectcore.io.meaning.candidates import MOST_CLASSES, label_among, score_among
from rejectcore.io.meaning.choices import CHOICES, COUNTS, DECLINABLE, ROLES, Choices
from rejectcore.io.meaning.class_columns import (
    Family,
    families_of,
    family_of,
    gives_a_score,
    is_pattern,
)
from rejectcore.io.meaning.class_scale import step_of
from rejectcore.io.meaning.classes import Classes, class_key, read_classes
from rejectcore.io.meaning.nested_columns import passed_over
from rejectcore.io.meaning.predictions import Truth
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.shapes import require_a_row_a_case
from rejectcore.io.questions import Question


@dataclass
class Proposal:
    """Columns are indices from 0. What is still open is None, and has its question."""

    label: int | None = None
    classes: Classes | None = None
    positive: int | None = None  # a code of `classes`
    scores: list[int] = field(default_factory=list)
    counts: tuple[int, int] | None = None  # of positives and of negatives
    roles: dict[str, int] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)  # of every column
    passed_over: frozenset[int] = frozenset()  # the columns that are never proposed
    families: dict[int, Family] = field(default_factory=dict)  # of the scores that are in one

    @property
    def free(self) -> list[Profile]:
        taken = {*self.columns.values(), *self.scores, *self.passed_over}
        return [each for each in self.profiles if each.column not in taken]

    @property
    def truth(self) -> Truth:
        assert self.label is not None
        assert self.classes is not None
        assert self.positive is not None
        return Truth(self.profiles[self.label], self.classes, self.positive)

    def settled(self, answer: Profile | Question) -> list[int]:
        """The column, or none and its question."""
        if isinstance(answer, Question):
            self.questions.append(answer)
            return []
        return [answer.column]

    @property
    def columns(self) -> dict[str, int]:
        """Every column in use but the scores, by the name of its choice."""
        label = {} if self.label is None else {"label": self.label}
        return dict(zip(COUNTS, self.counts or (), strict=False)) | self.roles | label


def propose(
    table: Table,
    choices: Choices,
    *,
    needs_label: bool = True,
    on_rows: Callable[[int], None] = lambda rows: None,
    into: Proposal | None = None,
) -> Proposal:
    """`into` is filled step by step, so after an error it still holds what was settled."""
    found = into or Proposal()
    require_a_row_a_case(table)
    plain_scores = tuple(each for each in choices.scores if not is_pattern(table, each))
    take_choices(table, replace(choices, scores=plain_scores), found)
    found.profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
    found.passed_over = passed_over(found.profiles, choices)
    if needs_label and len(table.titles) == 1:
        raise InputError(
            f"The file has only one column, {table.describe(0)}",
            "give one with a label and a score in each row",
        )
    if needs_label and found.label is None and found.counts is None:
        plain = choices.positive is None and not found.roles
        found.counts = _counts(found.free) if plain else None
        if found.counts is None:
            chosen = [found.profiles[at] for at in found.scores]
            found.label = next(iter(found.settled(label_among(table, found.free, chosen))), None)
    label = None if found.label is None else found.profiles[found.label]
    if found.label is not None:
        found.classes = read_classes(
            table, found.label, choices.codes, on_rows=on_rows, aliases=_aliases(choices)
        )
    sources = _sources(table, choices, found, label)
    if needs_label and found.classes is not None:
        found.positive = choose_positive(table, found, found.classes, choices.positive)
    if sources and found.classes is not None:
        code = found.positive if needs_label else found.classes.match(choices.positive or "1")
        if code is not None:
            positive = found.classes.names[code]
            found.scores = [_score_in(found, each, positive, choices) for each in sources]
        elif not needs_label:
            found.scores = found.settled(score_among(table, found.free, label))
    return found


def _sources(
    table: Table, choices: Choices, found: Proposal, label: Profile | None
) -> list[int | Family]:
    """Each model's column or family, if any has a family. Otherwise it settles the scores."""
    free, classes = found.free, found.classes.names if found.classes else ()
    if any(is_pattern(table, each) for each in choices.scores):
        if label is None and not found.questions:
            raise InputError("A column for each class needs the true classes", "name them", "label")
        return [
            family_of(str(each), label, classes, free)
            if is_pattern(table, each)
            else table.find(each, "score")
            for each in choices.scores
        ]
    if found.scores:
        return []
    has_score = any(names.is_only_score(each.title) and each.is_fractional for each in free)
    is_open = not has_score and 2 <= len(classes) <= MOST_CLASSES
    families = families_of(label, classes, free) if is_open else []
    families = [
        each
        for each in families
        if label is not None
        and set(each.classes.values()) >= set(classes)
        and (len(classes) > 2 or len(each.classes) == 2)  # 0 and 1 may mean any one of many
        and gives_a_score(each, label, found.profiles)
    ]
    members = {at for each in families for at in (*each.classes, *each.twins)}
    rivals = [each for each in free if each.column not in members]
    rivals = [each for each in rivals if names.is_score(each.title) and each.is_fractional]
    if not families:
        found.scores = found.settled(score_among(table, free, label))
    elif len(families) > 1 or rivals:
        options = (*(each.option for each in rivals), *(each.pattern for each in families))
        plain = score_among(table, free, label)
        is_plain = isinstance(plain, Profile) and plain.column not in members
        question = Question("score", "Which column holds the scores?", options)
        found.scores = found.settled(plain if is_plain else question)
    else:
        return [*families]
    return []


def _score_in(found: Proposal, source: int | Family, positive: str, choices: Choices) -> int:
    """The positive class's column, which stands for its family."""
    if isinstance(source, int):
        return source
    columns = [at for at, name in source.classes.items() if name == positive]
    if not columns:
        problem = f"No column of {shown(source.pattern)} is for the class {shown(positive)}"
        raise InputError(problem, "name the column with that class's score", "score")
    step = step_of(source.pattern, [found.profiles[at] for at in source.classes], choices)
    found.families[columns[0]] = replace(source, step=step)
    return columns[0]


def _aliases(choices: Choices) -> dict[str, str]:
    if choices.also_positive and choices.positive is None:
        raise InputError("Further positive labels need a first one", "name it", "positive")
    return {class_key(label): str(choices.positive) for label in choices.also_positive}


def take_choices(table: Table, choices: Choices, found: Proposal) -> None:
    roles: dict[int, str] = {}

    def find(column: Column, role: str) -> int:
        at = table.find(column, role)
        if at in roles:
            twice = (
                "twice as a score" if roles[at] == role else f"as the {roles[at]} and the {role}"
            )
            raise InputError(f"{table.describe(at)} is given {twice}", "choose another for one")
        roles[at] = role
        return at

    def optional(column: Column | None, role: str) -> int | None:
        return None if column is None else find(column, role)

    found.label = optional(choices.label, "label")
    found.scores = [find(column, "score") for column in choices.scores]
    for role in ROLES:
        column = getattr(choices, role)
        is_declined = column == NONE and role in DECLINABLE and NONE not in table.names
        if column is not None and not is_declined:
            found.roles[role] = find(column, "predicted class" if role == "predicted" else role)
    positives, negatives = (optional(getattr(choices, name), CHOICES[name].noun) for name in COUNTS)
    if positives is not None and negatives is not None:
        found.counts = (positives, negatives)
        for role in ("label", "positive", *ROLES):
            if getattr(choices, role) not in (None, NONE):
                raise InputError(
                    f"A file of counts has no row for each case, so it takes no {role}",
                    "leave out one or the other",
                )
    elif positives is not None or negatives is not None:
        raise InputError("Counts need two columns", ("give both ", *controls(COUNTS)))


def _counts(free: list[Profile]) -> tuple[int, int] | None:
    if any(names.label_rank(each.title) for each in free):
        return None
    positives, negatives = (
        [each.column for each in free if names.counted_class(each.title) is side and each.is_whole]
        for side in (True, False)
    )
    return (positives[0], negatives[0]) if len(positives) == len(negatives) == 1 else None


def choose_positive(
    table: Table, found: Proposal, classes: Classes, given: str | None
) -> int | None:
    assert found.label is not None
    label = table.describe(found.label)
    if not classes.keys:
        raise InputError(f"Every label in {label} is missing", "choose the column with the labels")
    if len(classes.keys) == 1:
        gaps = " or missing" if classes.codes.min() < 0 else ""
        raise InputError(
            f"There is only one class, since every label in {label} is "
            f"{listed(classes.names)}{gaps}",
            "add rows of the other class",
        )
    if given is not None:
        return classes.find(given)
    if usual := names.usual_positive(classes.keys):
        return classes.keys.index(usual)
    if found.scores and len(classes.keys) == 2:
        # A column such as `prob_cat` says which class it scores. A digit may only number a model.
        title = table.titles[found.scores[0]]
        scored = [
            code
            for code, name in enumerate(classes.names)
            if len(name) > 1
            and not name.isdecimal()
            and (rest := names.without_class(title, name)) is not None
            and (not rest or names.is_only_score(" ".join(rest)))
        ]
        if len(scored) == 1:
            return scored[0]
    if unlabelled := codes.label_codes(classes):
        text = f"Does {shown(unlabelled[0])} in {label} mean that a case has no label?"
        found.questions.append(Question("missing", text, tuple(unlabelled[:1])))
    rest_is = " The others will be negative." if len(classes.keys) > 2 else ""
    text = f"Which class in {label} is the positive one?{rest_is}"
    found.questions.append(Question("positive", text, classes.names))
    return None
