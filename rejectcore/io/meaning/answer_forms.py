"""Which columns tell whether a model's answer was right, and how sure it was.

There are three forms: the true class and a column for each class; the true class, the predicted
class and a confidence; or `correct` and a confidence.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from rejectcore.core import Control, InputError, listed, shown
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.column import Column
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.candidates import score_among
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.class_columns import (
    ANY_CLASS,
    Family,
    family_of,
    has_fractions,
    patterns_for,
)
from rejectcore.io.meaning.classes import Classes, read_classes
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.proposal import Proposal, take_choices
from rejectcore.io.meaning.shapes import require_a_row_a_case
from rejectcore.io.questions import AmbiguousFile, Question

_RIGHT = frozenset({"correct", "iscorrect", "correctness", "right", "accurate", "hit", "match"})
_WRONG = frozenset({"incorrect", "wrong", "error", "mistake", "misclassified", "not"})
_FEWEST_TO_TELL = 30
_ALSO_A_CLASS = ("none",)  # among many classes, as in "none of these"
_FORMS = (
    "give the true class and a column for each class, named after it as in prob_cat; or the true "
    "class, the predicted class and a confidence; or 'correct' and a confidence"
)


@dataclass(frozen=True)
class Form:
    """Without a family or predicted classes, `found.positive` is the label of a right answer."""

    found: Proposal
    family: Family | None = None

    @property
    def takes_surest(self) -> bool:
        """Otherwise a family only tells the answers, and the confidence has its own column."""
        return self.family is not None and self.found.scores == list(self.family.classes)


def form_of(table: Table, choices: Choices, into: Proposal | None = None) -> Form:
    """For the first of the chosen scores. It raises `AmbiguousFile` where it cannot tell."""
    found = into or Proposal()
    require_a_row_a_case(table)
    if choices.positive_counts is not None or choices.negative_counts is not None:
        fix = ("give 'correct', a confidence and ", Control("count"))
        raise InputError("Counts of two classes do not say which answers were right", fix)
    score = next(iter(choices.scores), None)
    pattern = str(score) if is_pattern(table, score) else None
    take_choices(table, replace(choices, scores=() if pattern else choices.scores[:1]), found)
    found.profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
    seeks_family = "predicted" not in found.roles
    if found.label is None:
        found.label = _label(found, seeks_family=seeks_family).column
    label = found.profiles[found.label]
    found.classes = true_classes(table, found.label, choices.codes)
    if not found.classes.keys:
        raise InputError(f"Every label in {label.described} is missing", "fill them in", "label")
    is_verdict = _is_verdict(label) and "predicted" not in found.roles
    if pattern and not seeks_family:
        raise InputError("A column for each class tells the prediction", "give none", "predicted")
    if seeks_family and not (pattern or found.scores or is_verdict):
        pattern = _pattern(found, found.classes)
    if pattern:
        _refuse_positive(choices)
        family = family_of(pattern, found.classes.names, found.free)
        found.scores = list(family.classes)
        if len(family.classes) < 2:
            problem = f"Fewer than two columns match {shown(pattern)}"
            raise InputError(problem, "write * in the place of the class, as in prob_*", "score")
        return Form(found, family)
    if "predicted" not in found.roles and not is_verdict and choices.predicted != NONE:
        if len(options := _of_this_model(found, _predictions(label, found.free))) > 1:
            raise _ask("predicted", "Which column holds the predicted classes?", options)
        if options:
            found.roles["predicted"] = options[0].column
    if "predicted" not in found.roles and not is_verdict and found.scores:
        patterns = patterns_for(found.classes.names, found.free)
        if len(patterns) == 1:
            _refuse_positive(choices)
            return Form(found, family_of(patterns[0], found.classes.names, found.free))
    if "predicted" in found.roles:
        _refuse_positive(choices)
    else:
        found.classes = read_classes(table, found.label, choices.codes)
        found.positive = _right_answer_code(found, label, found.classes, choices)
    _settle_confidence(found, found.free)
    if "predicted" in found.roles and len(found.classes.keys) == 2:
        _refuse_one_sided(found.profiles[found.scores[0]], found.profiles[found.roles["predicted"]])
    return Form(found)


def confidences_in(found: Proposal) -> list[str]:
    """All that could be one: each model's pattern, and the other columns of fractions."""
    unused = [each for each in found.profiles if each.column not in found.columns.values()]
    classes = found.classes.names if found.classes else ()
    patterns = patterns_for(classes, unused)
    taken = {at for pattern in patterns for at in family_of(pattern, classes, unused).classes}
    return patterns + [
        each.table.names[each.column]
        for each in unused
        if each.column not in taken and each.is_fractional and not names.is_bookkeeping(each.title)
    ]


def _settle_confidence(found: Proposal, among: list[Profile]) -> None:
    plain = [each for each in among if names.words(each.title) == ("confidence",)]
    if not found.scores and len(plain) == 1:
        found.scores = [plain[0].column]
    elif not found.scores:
        if isinstance(confidence := score_among(found.profiles[0].table, among, None), Question):
            raise AmbiguousFile(replace(confidence, text="Which column holds the confidence?"))
        found.scores = [confidence.column]


def _of_this_model(found: Proposal, options: list[Profile]) -> list[Profile]:
    """Of `pred_a` and `pred_b`, the first goes with `confidence_a`."""
    if len(options) < 2:
        return options
    fractions = [*filter(has_fractions, found.free)]
    shared = set.intersection(*(set(names.words(each.title)) for each in options))
    if not shared or not (found.scores or fractions):
        return options
    _settle_confidence(found, fractions)
    own = set(names.words(found.profiles[found.scores[0]].title)) - shared
    return [each for each in options if own.intersection(names.words(each.title))] or options


def is_pattern(table: Table, score: Column | None) -> bool:
    return isinstance(score, str) and ANY_CLASS in score and not table.has(score)


def true_classes(table: Table, column: int, codes: tuple[str, ...]) -> Classes:
    return read_classes(table, column, codes, "classes", also=_ALSO_A_CLASS)


def _ask(about: str, text: str, options: list[Profile]) -> AmbiguousFile:
    return AmbiguousFile(Question(about, text, tuple(each.option for each in options)))


def _refuse_positive(choices: Choices) -> None:
    if choices.positive is not None:
        problem = "Answering or deferring treats all classes alike"
        raise InputError(problem, ("leave out ", Control("positive")))


def _refuse_one_sided(score: Profile, predicted: Profile) -> None:
    if predicted.is_cut_from(score, _FEWEST_TO_TELL):
        raise InputError(
            f"One cut of {score.described} gives {predicted.described}, so it is one class's score "
            "and no confidence",
            ("add a column for the other class, or leave out ", Control("defer")),
        )


def verdict_among(free: list[Profile]) -> Profile | None:
    """The one column that says whether each answer was right, if there is one."""
    verdicts = [each for each in _of_classes(free) if _is_verdict(each)]
    return verdicts[0] if len(verdicts) == 1 else None


def _is_verdict(column: Profile) -> bool:
    """Whether a column marks right answers: `is_correct`, but not `correct_answer` with A to D."""
    is_named = (_RIGHT | _WRONG - {"not"}).intersection(names.words(column.title))
    return bool(is_named) and _value_meaning_yes(column.distinct) is not None


def _value_meaning_yes(keys: list[str] | tuple[str, ...]) -> str | None:
    """Which of one or two values such as 0 and 1 means yes. Empty if the only one means no."""
    yes = [key for key in keys if key in _RIGHT or names.is_yes(key)]
    no = [key for key in keys if key in _WRONG or names.is_no(key)]
    is_plain = keys and len(yes) <= 1 >= len(no) and len(yes + no) == len(keys)
    return "".join(yes) if is_plain else None


def _of_classes(free: list[Profile]) -> list[Profile]:
    return [
        each
        for each in free
        if not has_fractions(each) and each.distinct and not names.is_identifier(each.title)
    ]


def _predictions(label: Profile, free: list[Profile]) -> list[Profile]:
    """The columns of predicted classes, found by name or by having the label's classes."""
    columns, own = _of_classes(free), set(label.distinct)
    alike = [each for each in columns if 2 * len(own & {*each.distinct}) > len(each.distinct)]
    named = [each for each in alike if names.is_prediction(each.title)]
    named = named or [each for each in columns if names.is_surely_prediction(each.title)]
    unnamed = [each for each in alike if not names.is_bookkeeping(each.title) and len(own) > 2]
    return named or [each for each in unnamed if not _is_verdict(each)]


def _truths(free: list[Profile], *, seeks_family: bool = True) -> list[Profile]:
    """The columns of classes that a model's columns go with."""
    return [
        each
        for each in _of_classes(free)
        if not names.is_prediction(each.title)
        and not names.is_bookkeeping(each.title)
        and not _is_verdict(each)
        and (others := [other for other in free if other is not each])
        and ((seeks_family and patterns_for(each.distinct, others)) or _predictions(each, others))
    ]


def _label(found: Proposal, *, seeks_family: bool) -> Profile:
    free = found.free
    if (predicted := found.roles.get("predicted")) is not None:
        truths, verdicts = _truths([*free, found.profiles[predicted]], seeks_family=False), []
        truths = [each for each in truths if each in free] or _of_classes(free)
    else:
        truths = _truths(free, seeks_family=seeks_family)
        verdicts = [each for each in _of_classes(free) if _is_verdict(each)]
    best = max((names.label_rank(each.title) for each in truths), default=0)
    likeliest = [each for each in truths if names.label_rank(each.title) == best]
    # A prediction that is only known by its name may belong with any column.
    is_sure = best or (seeks_family and any(patterns_for(c.distinct, free) for c in likeliest))
    options = likeliest if is_sure or not verdicts else verdicts
    if len(options) > 1 and len(verdicts) == 1:
        options = verdicts
    if options == verdicts:
        options = _of_this_model(found, options)
    options = options or [each for each in _of_classes(free) if names.label_rank(each.title)]
    options = options or _of_classes(free)
    if not options:
        raise InputError("No column says what the right answer was", _FORMS)
    if len(options) > 1:
        text = "Which column holds the true class, or says whether the answer was right?"
        raise _ask("label", text, options)
    return options[0]


def _pattern(found: Proposal, classes: Classes) -> str | None:
    """A confidence that stands beside the classes' columns is a rival, unless it is their top."""
    patterns = patterns_for(classes.names, found.free)
    options = list(patterns)
    if len(patterns) == 1:
        columns = family_of(patterns[0], classes.names, found.free).classes
        rest = [each for each in found.free if each.column not in columns]
        label = found.profiles[found.label or 0]
        if _predictions(label, rest) or any(map(_is_verdict, _of_classes(rest))):
            top = np.max([found.profiles[at].values for at in columns], axis=0)
            named = [each for each in rest if each.is_fractional and names.is_score(each.title)]
            if not any(np.allclose(c.values, top, atol=0.005, equal_nan=True) for c in named):
                options += [each.option for each in named]
    if len(options) > 1:
        raise AmbiguousFile(Question("score", "Which holds the confidence?", tuple(options)))
    return next(iter(patterns), None)


def _right_answer_code(found: Proposal, label: Profile, classes: Classes, choices: Choices) -> int:
    """The class code of a right answer. If every answer is wrong, it is past the last class."""
    if len(classes.keys) > 2:
        if verdict := verdict_among(found.free):
            raise InputError(
                f"No column holds the class that was predicted for {label.described}",
                ("add one, or give ", Control("label", verdict.option)),
            )
        raise InputError(
            f"No column holds the model's answers for the classes {listed(classes.names)} in "
            f"{label.described}",
            _FORMS,
        )
    if choices.positive is not None:
        return classes.find(choices.positive)
    yes = _value_meaning_yes(classes.keys)
    is_meant = _is_verdict(label) or (choices.label and not names.label_rank(label.title))
    if yes is None or not is_meant:
        text = (
            f"No column holds predicted classes. If {label.described} says whether each answer "
            "was right, which value means right?"
        )
        raise AmbiguousFile(Question("positive", text, classes.names))
    is_turned = _WRONG.intersection(names.words(label.title)) and not _RIGHT & {*classes.keys}
    right = [code for code, key in enumerate(classes.keys) if (key == yes) != bool(is_turned)]
    return right[0] if right else len(classes.keys)


@contextmanager
def pointing_to_defer(table: Table, choices: Choices) -> Iterator[None]:
    """Where a file cannot be read as two classes, and holds a model of many, this says so."""
    try:
        yield
    except InputError as error:
        asks = isinstance(error, AmbiguousFile)
        if choices.positive is not None and asks:
            raise
        profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
        many = [each for each in _truths(profiles) if len(each.distinct) > 2]
        many = [each for each in many if not each.is_identifier and _is_meant(each, choices)]
        if choices.label is None:  # a plain label of two classes beside, say, a column of balances
            pairs = (each for each in profiles if len(each.distinct) == 2 and not _is_verdict(each))
            best = max((names.label_rank(each.title) for each in pairs), default=0)
            many = [each for each in many if names.label_rank(each.title) >= best]
        if not many or not (asks or error.setting in ("label", "predicted")):
            raise
        text = (
            f"{many[0].described} holds many classes. Should the model answer where it is sure, "
            "and defer the rest?"
        )
        others = error.questions if isinstance(error, AmbiguousFile) else ()
        raise AmbiguousFile(Question("defer", text, ()), *others) from None


def _is_meant(column: Profile, choices: Choices) -> bool:
    return choices.label is None or column.table.find(choices.label, "label") == column.column
