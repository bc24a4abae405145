"""Labels that something chose: a lender knows the outcome only of the loans that it approved."""

from dataclasses import replace

import numpy as np

from rejectcore.core import Cases, Flags, InputError, Integers, shown
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.errors import Remark
from rejectcore.core.history import UNKNOWN
from rejectcore.core.setting import NONE
from rejectcore.io.meaning.counts import spelled_out_counts
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.segments import read_segments
from rejectcore.io.questions import AmbiguousFile, Answer, asking
from rejectcore.stats import selection
from rejectcore.wording import percent

_MOST_COLUMNS, _MOST_OFFERED, _MOST_CATEGORIES = 60, 2, 50


def chosen_labels(inspection: Inspection) -> list[str]:
    """It asks what chose them where the blanks go with the score, and corrects by the answer."""
    rows, answer = inspection.rows, inspection.choices.labelled_by
    is_named = answer is not None and (
        answer not in (NONE, UNKNOWN) or answer in inspection.table.names
    )
    column = inspection.table.find(answer, "chooser of the labels") if answer and is_named else None
    is_scored = ~np.isnan(rows.scores)
    if rows.is_labelled[is_scored].all() or not rows.is_labelled[is_scored].any():
        if column is None and answer != UNKNOWN:
            return []
        return [f"Every case has a label, so nothing was corrected for {shown(answer)}."]
    counting = Remark.of("Rows with a score and no label still count for the shares and the cap.")
    if answer == NONE and not is_named:
        return [counting]
    if answer is None:
        if not _goes_with_score(inspection, spelled_out_counts(rows, most=1_000_000)):
            return [counting]
        if _weights_correct_it(inspection):
            return [counting, Remark.of("The weights already stand for the rows without a label.")]
        raise _question(inspection)
    rows = spelled_out_counts(rows)
    if column is None:
        strata, by = np.where(rows.is_labelled, 0, selection.BLIND), None
    else:
        strata, by = _strata(inspection, column, rows), f"“{inspection.table.names[column]}”"
    inspection.replace_rows(selection.with_selection(rows, strata, by))
    return [counting]


def _goes_with_score(inspection: Inspection, rows: Cases) -> bool:
    """A policy's own zones explain its file's labels, so only a pattern within one is news."""
    is_labelled, labelled = rows.is_labelled, rows.usable()
    positives = int(np.count_nonzero(labelled.is_positive))
    rare = min(positives, len(labelled.scores) - positives)
    effect = 1.0 if rows.groups is None else len(rows.scores) / len(np.unique(rows.groups))
    parts: list[slice | Flags] = [slice(None)]
    if inspection.fitted is not None:
        zones = zones_of_cases(inspection.fitted.rule, rows)
        parts = [zones == zone for zone in range(3)]
    measures = [rows.scores] if rows.amounts is None else [rows.scores, rows.amounts]
    return any(
        selection.goes_with(values[part], is_labelled[part], rare, effect)
        for values in measures
        for part in parts
        if len(values[part])
    )


def _weights_correct_it(inspection: Inspection) -> bool:
    """Sampling weights that are given for every row must not be applied to every row."""
    rows = inspection.rows
    if inspection.purpose != "fit" or rows.weights is None or rows.is_counted:
        return False
    if not selection.weights_stand_for_blanks(rows.scores, rows.is_labelled, rows.weights):
        return False
    columns = {**rows.without("weight").columns, "label_weight": rows.weights}
    inspection.replace_rows(replace(rows, columns=columns))
    return True


def _strata(inspection: Inspection, column: int, rows: Cases) -> Integers:
    table, found = inspection.table, inspection.found
    if column in found.scores[: len(inspection.cases.notation.classes) or 1]:
        return selection.strata_of(rows.scores, rows.is_labelled)
    if column == found.label:
        problem = f"{table.describe(column)} holds the labels, so it cannot have chosen them"
        raise InputError(problem, "name the score or the decision that did", "labelled_by")
    if column == found.roles.get("amount") and rows.amounts is not None:
        return selection.strata_of(rows.amounts, rows.is_labelled)
    is_numeric = Profile(table, column).is_numeric
    read = table.numbers(column) if is_numeric else _categories(inspection, column)
    values = inspection.for_rows(read, rows)
    assert values is not None
    if is_numeric:
        return selection.strata_of(values, rows.is_labelled)
    return selection.strata_of_categories(values, rows.is_labelled)


def _categories(inspection: Inspection, column: int) -> Integers:
    segments, codes = read_segments(inspection.table, column, None)
    if len(segments.values) > _MOST_CATEGORIES:
        problem = f"{inspection.table.describe(column)} has too many values to be a decision"
        raise InputError(problem, "name the score or the decision that chose them", "labelled_by")
    return codes


def _question(inspection: Inspection) -> AmbiguousFile:
    table, found, rows = inspection.table, inspection.found, inspection.rows
    weights = rows.weights if rows.is_counted else None
    share = percent(1 - float(np.average(rows.is_labelled, weights=weights)))
    score = Profile(table, found.scores[0])
    others = (
        Answer("labelled_by", each.option, f"{each.described} did")
        for each in _likely_choosers(inspection)
    )
    return asking(
        f"{share} of the rows have no label, and they are not like the others. What chose the "
        "cases that have one?",
        *others,
        Answer("labelled_by", score.option, "this score did"),
        Answer("labelled_by", UNKNOWN, "something that is not in the file did"),
        Answer("labelled_by", NONE, "it was chance"),
    )


def _likely_choosers(inspection: Inspection) -> list[Profile]:
    """The columns that tell best, and better than the score, which rows have a label."""
    table, found = inspection.table, inspection.found
    assert found.label is not None
    label = Profile(table, found.label, inspection.choices.codes)
    is_labelled = label.is_given

    def misfit(column: Profile) -> float:
        if column.is_numeric:
            strata = selection.strata_of(column.values, is_labelled)
        elif len(column.distinct) <= _MOST_CATEGORIES // 5:
            strata = np.unique(column.keys, return_inverse=True)[1]
        else:
            return np.inf
        rows, labels = (np.bincount(strata + 1, each) for each in (None, is_labelled))
        return float((labels * (1 - labels / np.maximum(rows, 1))).sum())

    if is_labelled.all() or not is_labelled.any():
        return []
    taken = {found.label, *found.scores}
    free = [Profile(table, at) for at in range(len(table.titles)) if at not in taken]
    misfits = {each: misfit(each) for each in free[:_MOST_COLUMNS]}
    of_score = misfit(Profile(table, found.scores[0]))
    better = (each for each in misfits if misfits[each] < 0.9 * of_score - 1)
    return sorted(better, key=misfits.__getitem__)[:_MOST_OFFERED]
