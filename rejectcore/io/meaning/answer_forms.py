"""Which columns tell whether a model's answer was right, and how sure it was.

The model gives a number for each class, or a confidence. Beside that stands the true class, with
the predicted one where only a confidence is given, or else a verdict such as `correct`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from rejectcore.core import Control, InputError, listed
from rejectcore.core.curve import sign_of
from rejectcore.core.notation import number_of
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import verdicts
from rejectcore.io.meaning.candidates import score_among
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.class_columns import (
    Family,
    families_of,
    family_of,
    has_fractions,
    is_pattern as is_pattern,
)
from rejectcore.io.meaning.class_scale import step_of
from rejectcore.io.meaning.classes import Classes, read_classes
from rejectcore.io.meaning.nested_columns import passed_over
from rejectcore.io.meaning.profile import SURE, Profile
from rejectcore.io.meaning.proposal import Proposal, take_choices
from rejectcore.io.meaning.shapes import require_a_row_a_case
from rejectcore.io.meaning.verdicts import RIGHT_WORDS, WRONG_WORDS, is_verdict, value_meaning_yes
from rejectcore.io.questions import AmbiguousFile, Question

_FEWEST_TO_TELL = 30
_MOST_COMPARED = 60  # columns, in looking for classes that look like fractions
_ALSO_A_CLASS = ("none",)  # among many classes, as in "none of these"
_FORMS = (
    "give the true class and a column for each class, named after it as in prob_cat; or the true "
    "class, the predicted class and a confidence; or 'correct' and a confidence"
)


@dataclass(frozen=True)
class Form:
    """Where the label is a verdict, `found.positive` is its value for a right answer."""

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
    found.profiles = _profiles(table, choices)
    found.passed_over = passed_over(found.profiles, choices)
    if pattern and "predicted" in found.roles:
        raise InputError("A column for each class tells the prediction", "give none", "predicted")
    if found.label is None:
        found.label = _label(found, seeks_family="predicted" not in found.roles).column
        _prefer_verdict(found, choices)
    label = found.profiles[found.label]
    found.classes = true_classes(table, found.label, choices.codes)
    if not found.classes.keys:
        raise InputError(f"Every label in {label.described} is missing", "fill them in", "label")
    if _judges_answers(found, label):
        found.classes = read_classes(table, found.label, choices.codes)
        found.positive = _right_answer_code(found, label, found.classes, choices)
        return _by_verdict(found, pattern, choices)
    free, classes, sign = found.free, found.classes.names, sign_of(choices.way)
    families = [] if "predicted" in found.roles else families_of(label, classes, free, sign)
    if pattern:
        return _on_family(found, family_of(pattern, label, classes, free, sign), choices)
    if families and not found.scores:
        return _on_family(found, _only_family(found, families), choices)
    if "predicted" not in found.roles and choices.predicted != NONE:
        if len(options := _of_this_model(found, _predictions(label, free))) > 1:
            raise _ask("predicted", "Which column holds the predicted classes?", options)
        if options:
            found.roles["predicted"] = options[0].column
    if "predicted" not in found.roles and found.scores:
        _refuse_one_class(found, label, sign)
        if len(families) == 1:
            _refuse_positive(choices)
            return Form(found, families[0])
    if "predicted" not in found.roles:
        found.classes = read_classes(table, found.label, choices.codes)
        found.positive = _right_answer_code(found, label, found.classes, choices)
        return _by_verdict(found, None, choices)
    _refuse_positive(choices)
    _settle_confidence(found, found.free)
    if len(found.classes.keys) == 2:
        _refuse_one_sided(found.profiles[found.scores[0]], found.profiles[found.roles["predicted"]])
    return Form(found)


def _profiles(table: Table, choices: Choices) -> list[Profile]:
    """Codes such as 250.1 are classes where two columns often agree on them, and they repeat."""
    profiles = [Profile(table, at, choices.codes) for at in range(len(table.titles))]
    heads = {
        each: [number_of(cell) or np.nan for cell in table.head(each.column, _FEWEST_TO_TELL)]
        for each in profiles[:_MOST_COMPARED]
    }
    heads = {each: head for each, head in heads.items() if any(n > 1 and n % 1 for n in head)}
    for one, other in combinations(heads, 2):
        agree = 4 * np.count_nonzero(np.equal(heads[one], heads[other])) >= len(heads[one])
        if not agree or _are_alike_named(one, other):
            continue
        if all(2 * len(each.distinct) <= len(each.cells) for each in (one, other)):
            for each in (one, other):
                profiles[each.column] = replace(each, holds_classes=True)
    return profiles


def _are_alike_named(one: Profile, other: Profile) -> bool:
    """Two scores may agree too, as `logit_1` and `logit_max` do."""
    return all(names.is_score(c.title) and not names.is_prediction(c.title) for c in (one, other))


def _prefer_verdict(found: Proposal, choices: Choices) -> None:
    """A grader may pass "C)" for "C", so its verdict comes before comparing the two columns."""
    assert found.label is not None
    label, free = found.profiles[found.label], found.free
    verdict, predictions = verdict_among(free), _predictions(label, free)
    if is_verdict(label) or verdict is None or len(predictions) != 1 or choices.predicted == NONE:
        return
    if verdicts.differs(verdict, label, predictions[0]) and "predicted" not in found.roles:
        found.label = verdict.column
        if not families_of(None, (), free):
            found.roles["predicted"] = predictions[0].column


def _judges_answers(found: Proposal, label: Profile) -> bool:
    """Whether the label says if each answer was right: by its name, or else by its values."""
    if is_verdict(label):
        if "predicted" in found.roles:
            return not verdicts.may_be_true_class(label)
        for each in families_of(label, label.distinct, found.free):
            pair = [found.profiles[at] for at in each.classes]
            if len(pair) == 2 and not each.remark:  # OpenML calls the true class `correct`
                as_class, as_verdict = verdicts.strengths(label, verdicts.lead_of(pair))
                return as_class <= as_verdict + 2 * SURE
        return True
    if "predicted" in found.roles or value_meaning_yes(label.distinct) is None:
        return False
    return any(
        verdicts.judges(
            label, [found.profiles[at] for at in each.classes], [*each.classes.values()]
        )
        for each in families_of(label, label.distinct, found.free)
        or families_of(None, (), found.free)
    )


def _by_verdict(found: Proposal, pattern: str | None, choices: Choices) -> Form:
    """The form in which a column says whether each answer was right."""
    assert found.label is not None
    free = found.free
    if pattern:
        return _on_family(found, family_of(pattern, None, (), free), choices)
    is_open = not found.scores and "predicted" not in found.roles and not _plain_confidences(free)
    if is_open and (families := families_of(None, (), free)):
        return _on_family(found, _only_family(found, families), choices)
    _settle_confidence(found, free)
    label, score = found.profiles[found.label], found.profiles[found.scores[0]]
    others = _of_classes([each for each in found.profiles if each not in (label, score)])
    for each in (each for each in others if names.is_surely_prediction(each.title)):
        _refuse_one_sided(score, each)
    for each in others:
        if verdicts.implied_by(label, score, each):
            raise _one_sided(f"By {label.described}, one cut of {score.described} is the answer")
    if found.classes and choices.direction is None and len(label.distinct) == 2:
        is_right = label.is_class(found.classes.keys[found.positive or 0])
        if verdicts.is_surer_at_both_ends(is_right, score, label.is_given):
            raise InputError(
                f"Answers are most often right where {score.described} is near 0 or near 1, so it "
                "is one class's probability and no confidence",
                "add a column for the other class, or one with the larger of the two",
            )
    return Form(found)


def _on_family(found: Proposal, family: Family, choices: Choices) -> Form:
    if found.positive is None:
        _refuse_positive(choices)
    found.scores = list(family.classes)
    step = step_of(family.pattern, [found.profiles[at] for at in family.classes], choices)
    found.families[found.scores[0]] = family = replace(family, step=step)
    return Form(found, family)


def _refuse_one_class(found: Proposal, label: Profile, sign: int) -> None:
    """Refuses a confidence that is one of the columns for each class."""
    score = found.profiles[found.scores[0]]
    among = sorted([score, *found.free], key=lambda each: each.column)
    for family in families_of(label, label.distinct, among, sign):
        if score.column in family.classes:
            raise InputError(
                f"{score.described} is one class's score and no confidence",
                ("give all the classes with ", Control("score", family.pattern)),
            )


def confidences_in(found: Proposal) -> list[str]:
    """All that could be one: each model's pattern, and the other columns of fractions."""
    used = {*found.columns.values(), *found.passed_over}
    unused = [each for each in found.profiles if each.column not in used]
    families = families_of(None, (), unused) if found.positive is not None else []
    if found.label is not None and found.classes and found.positive is None:
        families = families_of(found.profiles[found.label], found.classes.names, unused)
    taken = {at for family in families for at in (*family.classes, *family.twins)}
    return [family.pattern for family in families] + [
        each.table.names[each.column]
        for each in unused
        if each.column not in taken and each.is_fractional and not names.is_bookkeeping(each.title)
    ]


def _plain_confidences(among: list[Profile]) -> list[Profile]:
    return [each for each in among if names.words(each.title) == ("confidence",)]


def _settle_confidence(found: Proposal, among: list[Profile]) -> None:
    plain = _plain_confidences(among)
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
        raise _one_sided(f"One cut of {score.described} gives {predicted.described}")


def _one_sided(cause: str) -> InputError:
    return InputError(
        f"{cause}, so it is one class's score and no confidence",
        ("add a column for the other class, or leave out ", Control("defer")),
    )


def verdict_among(free: list[Profile]) -> Profile | None:
    """The one column that says whether each answer was right, if there is one."""
    found = [each for each in _of_classes(free) if is_verdict(each)]
    return found[0] if len(found) == 1 else None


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
    return named or [each for each in unnamed if not is_verdict(each)]


def _truths(free: list[Profile], *, seeks_family: bool = True) -> list[Profile]:
    """The columns of classes that a model's columns go with."""
    return [
        each
        for each in _of_classes(free)
        if not names.is_prediction(each.title)
        and not names.is_bookkeeping(each.title)
        and not is_verdict(each)
        and (others := [other for other in free if other is not each])
        and ((seeks_family and _is_scored(each, others)) or _predictions(each, others))
    ]


def _is_scored(label: Profile, free: list[Profile]) -> bool:
    """Whether a model has a column for each of this column's classes."""
    if len(label.distinct) == len(label.cells) > _FEWEST_TO_TELL:
        return False
    return bool(families_of(label, label.distinct, [each for each in free if each is not label]))


def _label(found: Proposal, *, seeks_family: bool) -> Profile:
    free = found.free
    if (predicted := found.roles.get("predicted")) is not None:
        truths, judging = _truths([*free, found.profiles[predicted]], seeks_family=False), []
        truths = [each for each in truths if each in free] or _of_classes(free)
    else:
        truths = _truths(free, seeks_family=seeks_family)
        judging = [each for each in _of_classes(free) if is_verdict(each)]
    best = max((names.label_rank(each.title) for each in truths), default=0)
    likeliest = [each for each in truths if names.label_rank(each.title) == best]
    # A prediction that is only known by its name may belong with any column.
    is_sure = best or (seeks_family and any(_is_scored(c, free) for c in likeliest))
    options = likeliest if is_sure or not judging else judging
    if len(options) > 1 and len(judging) == 1:
        options = judging
    if options == judging:
        options = _of_this_model(found, options)
    options = options or [each for each in _of_classes(free) if names.label_rank(each.title)]
    options = options or _of_classes(free)
    if not options:
        raise InputError("No column says what the right answer was", _FORMS)
    if len(options) > 1:
        text = "Which column holds the true class, or says whether the answer was right?"
        raise _ask("label", text, options)
    return options[0]


def _only_family(found: Proposal, families: list[Family]) -> Family:
    """A confidence that stands beside the classes' columns is a rival, unless it is their top."""
    options = [family.pattern for family in families]
    if len(families) == 1:
        columns = families[0].classes
        rest = [each for each in found.free if each.column not in {*columns, *families[0].twins}]
        label = found.profiles[found.label or 0]
        has_answers = _predictions(label, rest) or any(map(is_verdict, _of_classes(rest)))
        if has_answers or found.positive is not None:
            top = np.max([found.profiles[at].values for at in columns], axis=0)
            named = [each for each in rest if each.is_fractional and names.is_score(each.title)]
            if not any(np.allclose(c.values, top, atol=0.005, equal_nan=True) for c in named):
                options += [each.option for each in named]
    if len(options) > 1:
        raise AmbiguousFile(Question("score", "Which holds the confidence?", tuple(options)))
    return families[0]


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
    yes = value_meaning_yes(classes.keys)
    is_meant = is_verdict(label) or (choices.label and not names.label_rank(label.title))
    if yes is None or not is_meant:
        text = (
            f"No column holds predicted classes. If {label.described} says whether each answer "
            "was right, which value means right?"
        )
        raise AmbiguousFile(Question("positive", text, classes.names))
    is_turned = WRONG_WORDS.intersection(names.words(label.title)) and not RIGHT_WORDS & {
        *classes.keys
    }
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
        passed = passed_over(profiles, replace(choices, defer=True))
        profiles = [each for each in profiles if each.column not in passed]
        many = [each for each in _truths(profiles) if _has_many_answers(each, profiles)]
        many = [each for each in many if not each.is_identifier and _is_meant(each, choices)]
        if choices.label is None:  # a plain label of two classes beside, say, a column of balances
            pairs = (each for each in profiles if len(each.distinct) == 2 and not is_verdict(each))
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


def _has_many_answers(label: Profile, profiles: list[Profile]) -> bool:
    """Whether a column has many classes, and so has the model. Users' names have no answers."""
    others = [each for each in profiles if each is not label]
    return len(label.distinct) > 2 and (
        any(len(each.distinct) > 2 for each in _predictions(label, others))
        or _is_scored(label, others)
    )


def _is_meant(column: Profile, choices: Choices) -> bool:
    return choices.label is None or column.table.find(choices.label, "label") == column.column
