"""What a reviewer, a second test or a bigger model decided, set against the true labels."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rejectcore.core import Cases, Control, InputError, listed
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.errors import Remark
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.meaning import verdicts
from rejectcore.io.meaning.classes import MISSING, Classes, class_key, read_classes
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.label_checks import means_unlabelled
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.questions import Answer, asking
from rejectcore.stats import selection
from rejectcore.wording import counted

Errors = NDArray[np.int8]  # for each row of the table: 1 wrong, 0 right, or `MISSING`
_WHO = {
    *("reviewer", "review", "fallback", "analyst", "expert", "human", "reader", "radiologist"),
    *("clinician", "underwriter", "manual", "second", "big", "bigger", "large", "larger", "strong"),
}
_NO_DECISION = {"id", "name", "time", "date", "cost", "seconds", "needs", "sent", "is", "flag"}
_FEWEST_ANSWERS, _FEWEST_BLANKS, _MOST_COLUMNS = 20, 5, 60
_MOST_WRONG = 0.45  # a column that disagrees with the labels more often is taken for no reviewer's


def fallback_answers(inspection: Inspection) -> list[str]:
    """It reads the column that was named, and asks about one that seems to be a reviewer's."""
    found, choices = inspection.found, inspection.choices
    if (column := found.roles.get("fallback")) is None:
        if choices.fallback is None and choices.can_route and inspection.fitted is None:
            _ask_about_likely_column(inspection)
        return []
    rows, described = inspection.rows, inspection.table.describe(column)
    errors = (
        None if found.classes is None else inspection.for_rows(_errors(inspection, column), rows)
    )
    counts = rows.is_labelled & ~np.isnan(rows.scores)
    is_known = counts & (False if errors is None else errors != MISSING)
    known = int(np.count_nonzero(is_known))
    if errors is None or known < (1 if inspection.purpose == "check" else _FEWEST_ANSWERS):
        if inspection.purpose == "check":
            inspection.cases = inspection.cases.without("fallback")
            return []
        problem = f"{described} has the fallback's answer for {counted(known, 'labelled case')}"
        raise InputError(problem, f"give at least {_FEWEST_ANSWERS}", "fallback")
    is_wrong, notices = is_known & (errors == 1), list[str]()
    if (is_failure := _failures(inspection, column, counts, is_known)).any():
        failures = counted(int(is_failure.sum()), "labelled case")
        notices.append(f"{described} is blank in {failures}, which count as the fallback's errors.")
        is_wrong, is_known = is_wrong | is_failure, is_known | is_failure
    columns = {**rows.columns, "fallback": is_wrong.astype(np.float32)}
    missing = int(np.count_nonzero(counts & ~is_known))
    if missing:
        strata = _strata(inspection, rows.take(counts), is_known[counts]) - selection.BLIND
        answers = np.bincount(strata, is_known[counts])
        factors = np.where(answers > 0, np.bincount(strata) / np.maximum(answers, 1), np.nan)[
            strata
        ]
        columns["fallback"][counts] *= factors
        columns["fallback_weight"] = np.zeros(len(counts), np.float32)
        columns["fallback_weight"][counts] = np.nan_to_num(factors) * is_known[counts]
    curve = inspection.cases.known_curve  # which the fallback leaves as it is
    inspection.replace_rows(replace(rows, columns=columns))
    inspection.cases = replace(inspection.cases, known_curve=curve)
    remark = f"{described} has no answer in {counted(missing, 'labelled case')}."
    return [*notices, Remark.of(remark)] if missing else notices


def _failures(
    inspection: Inspection, column: int, counts: NDArray[np.bool_], is_known: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The rows that the fallback got and failed to answer, as with a time-out.

    Only the user can tell those from rows that it never got. A fallback fails on the hard cases,
    so to let its answers stand for them would flatter it.
    """
    meaning: str | None = inspection.choices.fallback_blank
    is_failure = np.zeros_like(counts)
    if meaning is None and inspection.fitted is not None:
        meaning = inspection.fitted.answers.get("fallback_blank")
    if meaning == "unseen" or is_known[counts].all():
        return is_failure
    has_answer = is_known[counts]
    strata = _strata(inspection, inspection.rows.take(counts), has_answer) - selection.BLIND
    share = (np.bincount(strata, has_answer) / np.maximum(np.bincount(strata), 1))[strata]
    was_sent = (share > 0.5) | ((share > 0) & (has_answer.mean() > 0.5))
    blanks = int(np.count_nonzero(was_sent & ~has_answer))
    if meaning == "wrong":
        is_failure[counts] = was_sent & ~has_answer
    elif inspection.purpose != "check" and blanks >= max(_FEWEST_BLANKS, 0.01 * was_sent.sum()):
        raise asking(
            f"{inspection.table.describe(column)} is blank in {counted(blanks, 'labelled case')} "
            "among those that it mostly answered. Did the fallback fail on them?",
            Answer("fallback_blank", "wrong", "it gave no usable answer", "Yes, count them wrong"),
            Answer(
                "fallback_blank", "unseen", "they were never sent to it", "No, it never saw them"
            ),
        )
    return is_failure


def _strata(inspection: Inspection, rows: Cases, is_known: NDArray[np.bool_]) -> NDArray[np.int64]:
    """In a check, the policy's own zones chose which cases the fallback saw."""
    if inspection.purpose == "check" and inspection.fitted is not None:
        zones = zones_of_cases(inspection.fitted.rule, rows).astype(np.int64)
        return np.where(np.bincount(zones, is_known)[zones] > 0, zones, selection.BLIND)
    return selection.strata_of(rows.scores, is_known)


def _errors(inspection: Inspection, column: int) -> Errors:
    table, choices, truth = inspection.table, inspection.choices, inspection.found.classes
    assert truth is not None
    profile = Profile(table, column, choices.codes)
    threshold = choices.fallback_threshold
    if threshold is None and inspection.fitted and profile.is_fractional:
        remembered = inspection.fitted.answers.get("fallback_threshold")
        threshold = None if remembered is None else float(remembered)
    if not choices.defer and (threshold is not None or profile.is_fractional):
        return _by_threshold(inspection, profile, threshold)
    if profile.is_fractional and profile.classes > 2 * len(truth.keys):
        problem = f"{profile.described} holds scores, which do not tell what the fallback answered"
        raise InputError(
            problem, "give a column of its classes, or of whether it was right", "fallback"
        )
    said = read_classes(table, column, choices.codes, "fallback's decisions")
    said = said.without([name for name in said.names if _is_gap(name, truth)])
    if not said.keys:
        return np.full(table.rows, MISSING, np.int8)
    if choices.defer:
        is_wrong = _of_answers(inspection, profile, said, truth)
    else:
        says_positive = np.append(_meanings(inspection, profile, said, truth), False)[said.codes]
        is_wrong = says_positive != (truth.codes == inspection.found.positive)
    return np.where(said.codes == MISSING, np.int8(MISSING), is_wrong.astype(np.int8))


def _is_gap(name: str, truth: Classes) -> bool:
    return truth.match(name) is None and means_unlabelled(name)


def _by_threshold(inspection: Inspection, column: Profile, threshold: float | None) -> Errors:
    if threshold is None:
        usual = 0.5 if column.is_probability else 0 if column.numbers.min() < 0 else 50
        raise asking(
            f"{column.described} holds scores, and not decisions. From which score does the "
            "fallback decide positive?",
            Answer(
                "fallback_threshold",
                usual,
                f"it does from {usual}; any other number will do too",
                f"From {usual}",
            ),
        )
    assert inspection.found.classes is not None
    scores = inspection.table.numbers(column.column)
    is_positive = inspection.found.classes.codes == inspection.found.positive
    return np.where(np.isnan(scores), MISSING, (scores >= threshold) != is_positive).astype(np.int8)


def _meanings(inspection: Inspection, column: Profile, said: Classes, truth: Classes) -> list[bool]:
    """Whether each of the fallback's words is the positive class."""
    if verdicts.is_verdict(column) and not verdicts.may_be_true_class(column):
        problem = f"{column.described} seems to say whether the fallback was right"
        raise InputError(problem, "for two classes, give the class that it decided", "fallback")
    choices, positive = inspection.choices, inspection.found.positive
    further = {*map(class_key, (*choices.also_positive, choices.positive or ""))}
    matches = [truth.match(name) for name in said.names]
    if all(
        match is not None or key in further for match, key in zip(matches, said.keys, strict=True)
    ):
        return [
            key in further or match == positive
            for match, key in zip(matches, said.keys, strict=True)
        ]
    usual = names.usual_positive(said.keys)
    if usual is None or (positive is not None and names.is_no(truth.keys[positive])):
        raise InputError(
            f"The fallback's decisions in {column.described} are {listed(said.names)}, and the "
            f"labels are {listed(truth.names)}",
            ("spell them alike, or name one that means no decision with ", Control("missing")),
        )
    return [key == usual for key in said.keys]


def _of_answers(
    inspection: Inspection, column: Profile, said: Classes, truth: Classes
) -> NDArray[np.bool_]:
    """Whether it was wrong in each row, from its classes or from a verdict on them."""
    yes, has_classes = verdicts.value_meaning_yes(said.keys), inspection.found.positive is None
    matches = [truth.match(name) for name in said.names]
    could_be_classes = has_classes and any(match is not None for match in matches)
    is_named = verdicts.is_verdict(column)
    if yes is not None and (is_named or not could_be_classes or len(truth.keys) > 2):
        is_yes = said.codes == (said.keys.index(yes) if yes else -2)
        counts_errors = not verdicts.WRONG_WORDS.isdisjoint(names.words(column.title))
        return np.asarray(is_yes if counts_errors and yes not in verdicts.RIGHT_WORDS else ~is_yes)
    if not could_be_classes:
        wanted = "its classes as the true ones are spelled, or " if has_classes else ""
        problem = f"The fallback's answers in {column.described} are {listed(said.names)}"
        raise InputError(problem, f"give {wanted}whether it was right, as 1 and 0", "fallback")
    answers = np.array([-2 if match is None else match for match in (*matches, None)])
    return np.asarray(answers[said.codes] != truth.codes)


def _ask_about_likely_column(inspection: Inspection) -> None:
    found = inspection.found
    if found.classes is None or found.counts is not None:
        return
    for column in found.free[:_MOST_COLUMNS]:
        words = set(names.words(column.title))
        if not words & _WHO or words & _NO_DECISION - (
            {"is"} if verdicts.is_verdict(column) else set()
        ):
            continue
        # Free text, such as a product's reviews, holds no decisions and is not read.
        most = max(0.9 * len(column.cells), 2 * len(found.classes.keys), _FEWEST_ANSWERS)
        if column.is_fractional or len(column.distinct) > most:
            continue
        try:
            errors = _errors(inspection, column.column)[found.classes.codes != MISSING]
        except InputError:
            continue
        known = errors[errors != MISSING]
        if len(known) >= _FEWEST_ANSWERS and 0 < known.mean() < _MOST_WRONG:
            raise asking(
                f"Does {column.described} hold what the reviewer, a second test or a bigger model "
                "decided?",
                Answer("fallback", column.option, "it does", "Yes, count its errors"),
                Answer("fallback", NONE, "it does not", "No"),
            )
