"""A model's answers as cases: the confidence is the score, and a right answer is positive."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from rejectcore.core import Cases, Control, Flags, InputError, Progress, listed, shown
from rejectcore.core.class_scores import Chosen
from rejectcore.core.errors import Part, Remark
from rejectcore.core.notation import Notation
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.answer_forms import Form, form_of, true_classes, verdict_among
from rejectcore.io.meaning.choices import ROLES, Choices
from rejectcore.io.meaning.class_columns import Family, spelled
from rejectcore.io.meaning.classes import MISSING, Classes
from rejectcore.io.meaning.columns import read_further
from rejectcore.io.meaning.counts import counted, in_use
from rejectcore.io.meaning.input_checks import inspect_columns, inspect_values
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.notation import notation_of
from rejectcore.io.meaning.notices import Gaps, after_step
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.scores import ScoreColumn, by_class, without_prediction
from rejectcore.io.meaning.segments import with_segments

WRONG, RIGHT = "wrong", "right"
_NO_CLASS = -2  # equals neither a true class nor a missing one
_NO_ANSWER = "(no answer)"
_ALIKE = 0.75  # of two spellings


def answers_of(
    table: Table,
    choices: Choices,
    *,
    into: Proposal | None = None,
    progress: Progress | None = None,
) -> Cases:
    """The first model's cases. With several, `compared` has each on the rows that all scored."""
    models = choices.each_model()
    forms = [form_of(table, each, None if at else into) for at, each in enumerate(models)]
    inspections = [
        Inspection(table, form.found, each) for form, each in zip(forms, models, strict=True)
    ]
    remarks, *_ = [inspect_columns(each) for each in inspections]
    read = [
        with_gaps(table, form, each, _progress_between(progress, at, len(models)))
        for at, (form, each) in enumerate(zip(forms, models, strict=True))
    ]
    cases = _without_gaps(inspections[0], read[0], read[0].scores)
    if len(read) > 1:
        lacks = np.any([np.isnan(each.scores) | ~each.is_labelled for each in read], axis=0)
        compared = [
            _without_gaps(replace(inspection), each, np.where(lacks, np.nan, 0))
            for inspection, each in zip(inspections, read, strict=True)
        ]
        compared = [replace(each, chosen_among=len(read)) for each in compared]
        cases = replace(cases, compared=tuple(compared), chosen_among=len(read))
    return inspect_values(inspections[0], replace(cases, notices=(*cases.notices, *remarks)))


def _progress_between(progress: Progress | None, at: int, models: int) -> Progress:
    return lambda done: progress((at + done) / models) if progress else None


def with_gaps(
    table: Table,
    form: Form,
    choices: Choices,
    progress: Progress = lambda done: None,
    known: Notation | None = None,
) -> Cases:
    """Every row. `known` is a policy's notation; its cases may lack labels, or have new classes."""
    found, family, truth = form.found, form.family, form.found.classes
    remarks: list[str] = []
    notation = known or notation_of(found, found.scores[0], choices, remarks)
    chosen = None
    if family and form.takes_surest:
        pairs = tuple((name, table.names[at]) for at, name in family.classes.items())
        notation = replace(notation, classes=pairs, header=None)
        scores, chosen = by_class(table, notation, choices.way, progress)
    else:
        scores = ScoreColumn(found.scores[0], notation).fitted(table).read(table)
        if family:
            chosen = _answers_by_class(table, family, notation, progress)
            remarks += [Remark.of(family.remark)] if family.remark else []
    predicted = found.roles.get("predicted")
    if predicted is not None and (known is None or known.needs_prediction):
        notation = replace(notation, needs_prediction=True)
        scores = np.where(without_prediction(table, predicted, notation), np.nan, scores)
    is_right = is_labelled = np.zeros(table.rows, np.bool_)
    columns: dict[str, np.ndarray] = {}
    class_names: tuple[str, ...] = ()
    if truth is not None and found.label is not None:
        is_labelled, label = truth.codes != MISSING, table.describe(found.label)
        complain = _refuse if known is None else lambda error: remarks.append(_as_wrong(error))
        if found.positive is not None:
            is_right = truth.codes == found.positive
        elif family and chosen is not None:
            answers = _codes_of_columns(list(family.classes.values()), truth, label, complain)
            is_right = np.append(answers, _NO_CLASS)[chosen] == truth.codes
        else:
            is_right = _is_prediction_right(table, found, truth, label, choices, remarks)
    if answered := _answered_classes(table, form, chosen, choices):
        columns, class_names = {"class": answered[0]}, answered[1]
    right = truth.names[found.positive :][:1] if truth and found.positive is not None else ()
    column_names = {role: table.names[at] for role, at in found.columns.items()}
    cases = Cases(
        is_right,
        scores,
        columns | {"labelled": is_labelled},
        direction=choices.way,
        scale=choices.score_scale,
        name=table.name,
        score_name=family.pattern if family and form.takes_surest else table.names[found.scores[0]],
        score_position=None if table.is_named(found.scores[0]) else found.scores[0] + 1,
        notation=notation,
        label_name=column_names.pop("label", None),
        positive_name=right[0] if right else RIGHT,
        negative_name=WRONG,
        column_names=column_names,
        reading=_reading(table, form, choices, right, notation),
        notices=(*table.notices, *remarks),
        class_names=class_names,
        answers=choices.remembered,
    )
    return with_segments(cases, table, found, choices)


def _answers_by_class(table: Table, family: Family, like: Notation, progress: Progress) -> Chosen:
    """Each row's largest column. With a gap in any, it is the place after the last."""
    pairs = tuple((name, table.names[at]) for at, name in family.classes.items())
    commas = ("score",) if any(table.marks[at] == "," for at in family.classes) else ()
    notation = Notation(missing=like.missing, classes=pairs, decimal_comma=commas)
    top, chosen = by_class(table, notation, "higher", progress)
    chosen[np.isnan(top)] = len(pairs)
    return chosen


def _answered_classes(
    table: Table, form: Form, chosen: Chosen | None, choices: Choices
) -> tuple[np.ndarray, tuple[str, ...]] | None:
    """The class that the model answered in each row, and the names of those codes."""
    if form.family and chosen is not None:
        return chosen, (*form.family.classes.values(), _NO_ANSWER)
    if (column := form.found.roles.get("predicted")) is None:
        return None
    try:
        predicted = true_classes(table, column, choices.codes)
    except InputError:  # free text
        return None
    truth = form.found.classes if form.found.positive is None else None
    written = list(predicted.names)
    if truth is not None:
        written = [n if (at := truth.match(n)) is None else truth.names[at] for n in written]
    codes = np.where(predicted.codes == MISSING, len(written), predicted.codes.astype(np.int16))
    return codes, (*written, _NO_ANSWER)


def _refuse(error: InputError) -> None:
    raise error


def _as_wrong(error: InputError) -> str:
    return f"{error.problem}, so every answer for it counts as wrong."


def _codes_of_columns(
    classes: Sequence[str], truth: Classes, label: str, complain: Callable[[InputError], None]
) -> np.ndarray:
    """Each column's class, as a code of the true ones."""
    known = {spelled(name): code for code, name in enumerate(truth.names)}
    answers = [known.get(spelled(name), _NO_CLASS) for name in classes]
    if absent := [name for code, name in enumerate(truth.names) if code not in answers]:
        (complain if len(absent) < len(truth.names) else _refuse)(
            InputError(
                f"The true class {listed(absent, 'or')} in {label} has no column of its own",
                (
                    "add that column, spell the class as the header does, or leave its rows out "
                    "with ",
                    Control("missing", "None" if absent[0] == NONE else absent[0]),
                ),
            )
        )
    return np.array(answers)


def _is_prediction_right(
    table: Table, found: Proposal, truth: Classes, label: str, choices: Choices, remarks: list[str]
) -> Flags:
    """Where the predicted class is the true one. A missing prediction is wrong."""
    column = found.roles["predicted"]
    predicted, described = true_classes(table, column, choices.codes), table.describe(column)
    matches = [truth.match(name) for name in predicted.names]
    strange = [code for code, match in enumerate(matches) if match is None]
    fix: list[Part] = ["spell each class alike in both, or give "]
    if verdict := verdict_among(found.free):
        fix.append(Control("label", verdict.option))
    else:
        fix.append("a column 'correct' in their place")
    if len(strange) == len(matches):
        raise InputError(
            f"The predicted classes in {described} are {listed(predicted.names) or 'missing'}, "
            f"and the true ones in {label} are {listed(truth.names)}",
            fix,
        )
    for code in strange:
        meant = truth.codes[(predicted.codes == code) & (truth.codes != MISSING)]
        times = np.bincount(meant, minlength=1)
        usual, name = int(times.argmax()), predicted.names[code]
        stands_in = usual not in matches and times[usual] >= max(3, len(meant) / 2)
        if len(meant) and (stands_in or _look_alike(name, truth.names[usual])):
            raise InputError(
                f"The predicted class {shown(name)} in {described} seems to be "
                f"{shown(truth.names[usual])} in {label}, spelled another way",
                fix,
            )
    if strange:
        remarks.append(
            f"No true class is {listed([predicted.names[code] for code in strange], 'or')}, so "
            f"those answers in {described} count as wrong. If that is a spelling, correct it."
        )
    answers = np.array([_NO_CLASS if match is None else match for match in [*matches, None]])
    is_right: Flags = answers[predicted.codes] == truth.codes
    return is_right


def _look_alike(first: str, second: str) -> bool:
    """Whether two classes may be one, misspelled. `class_11` and `class_12` are two."""
    one, other = (names.words(name) for name in (first, second))
    if [*filter(str.isdecimal, one)] != [*filter(str.isdecimal, other)]:
        return False
    return SequenceMatcher(None, "".join(one), "".join(other)).ratio() >= _ALIKE


def with_roles(
    inspection: Inspection, cases: Cases, used: Flags, unlabelled: Flags | None = None
) -> tuple[Cases, Flags]:
    """The cases with their weights, counts, groups and split, and the rows still in use."""
    read, used, remarks = read_further(
        inspection.table, inspection.found.roles, used, inspection.choices, unlabelled
    )
    return replace(
        cases, columns={**cases.columns, **read}, notices=(*cases.notices, *remarks)
    ), used


def spelled_out(cases: Cases) -> Cases:
    columns = dict(cases.columns)
    counts = columns.pop("count", None)
    return cases if counts is None else counted(replace(cases, columns=columns), counts)


def _without_gaps(inspection: Inspection, cases: Cases, scores: np.ndarray) -> Cases:
    gaps = Gaps(inspection.table, inspection.choices.strict)
    absent = "confidence or prediction" if cases.notation.needs_prediction else "confidence"
    used = ~gaps.add(0, **{absent: np.isnan(scores)}, label=~cases.is_labelled)
    unlabelled = ~used & ~np.isnan(scores)
    cases, used = with_roles(inspection, cases, used, unlabelled)
    inspection.table_rows = used | unlabelled
    counts = cases.columns.get("count")
    every = cases if counts is None else replace(cases, columns={**cases.columns, "weight": counts})
    cases = in_use(replace(cases, unscored=every.share_without_score()), used, unlabelled)
    if not len(cases.scores):
        raise InputError("No row has both a label and a confidence", "fill them in")
    if cases.is_positive.all():
        raise InputError(
            "The model is right in every case, so nothing shows where it errs",
            "add cases until some are wrong, and check that the model was not trained on these",
        )
    if not cases.is_positive.any():
        raise InputError(
            "The model is wrong in every case, so no threshold can help",
            "check that the labels and the model's answers belong together",
        )
    notices = (*gaps.notices(), *cases.notices)
    return replace(cases, dropped_rows=gaps.count, notices=notices)


def _reading(
    table: Table, form: Form, choices: Choices, right: Sequence[str], notation: Notation
) -> str:
    """One sentence that states every choice."""
    found, is_lower = form.found, choices.way == "lower"
    source = table.describe(found.scores[0])
    if form.takes_surest:
        source = (
            f"the {'smallest' if is_lower else 'largest'} of the {len(found.scores):,} "
            f"columns {source} to {table.describe(found.scores[-1])}"
        )
    source = after_step(source, notation.step, form.family.pattern if form.family else None)
    parts = [f"Confidence from {source}"]
    if is_lower:
        parts[0] += " (lower is surer)"
    if form.family and not form.takes_surest:
        parts.append(f"answers from the largest of {shown(form.family.pattern)}")
    parts += [f"{ROLES[role].noun} from {table.describe(at)}" for role, at in found.roles.items()]
    if choices.codes:
        parts.append(f"{listed(choices.codes)} as missing")
    if found.label is not None:
        label = table.describe(found.label)
        verdict = f"where {label} is {shown(right[0])}" if right else f"from {label}"
        is_verdict = found.positive is not None
        parts.append(f"right answers {verdict}" if is_verdict else f"true classes from {label}")
    sheet = f", in {table.where}" if table.where else ""
    return f"{', '.join(parts)}{sheet}."
