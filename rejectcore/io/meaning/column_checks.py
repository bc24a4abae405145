"""What the values say against a reading that the names allowed: a question, or else a notice."""

from collections.abc import Iterator

from rejectcore.core import shown
from rejectcore.core.curve import score_range
from rejectcore.core.errors import Control, Notice, Part, aside
from rejectcore.io import names
from rejectcore.io.formats.numbers import is_number
from rejectcore.io.meaning import counts, predictions
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.questions import AmbiguousFile, Question
from rejectcore.wording import exact

_USELESS_AUC = 0.6


def about_scores(inspection: Inspection) -> Iterator[str]:
    choices, (low, high) = inspection.choices, score_range(inspection.cases.curve)
    if low == high:
        yield f"Every score is the same, {exact(low)}, so no threshold can part the cases."
    if choices.scale == "percent" and low >= 0 and high <= 1:
        yield (
            "The scale is percent, yet no score is above 1. A cell such as 87% is already read "
            "as 0.87, and needs no scale."
        )
    if not choices.scores and not choices.defer:
        yield from _about_texts(inspection.found)


def about_unused_weights(inspection: Inspection) -> Iterator[str]:
    found = inspection.found
    if "weight" in found.roles or inspection.choices.count is not None or found.counts is not None:
        return
    for each in (each for each in found.free if names.is_weight(each.title) and each.is_numeric):
        as_counts: list[Part] = [", or as the count if a row is that many cases", aside("count")]
        yield Notice.of(
            f"{each.described} looks like weights, and is not used. To use it, choose it as the "
            "weight",
            aside("weight"),
            *(as_counts if names.is_count(each.title) else []),
            ".",
        )
        return


def _about_texts(found: Proposal) -> list[str]:
    """An age is seldom the score, so a column that was passed over for it is named."""
    score = found.profiles[found.scores[0]]
    if not names.is_personal(score.title):
        return []
    texts = (each for each in found.free if not each.is_numeric and each.could_be_truth)
    return [
        f"Only {score.described} holds plain numbers. If {each.described} is the score, write "
        f"cells such as {shown(next(c for c in each.cells if c and not is_number(c)))} as numbers."
        for each in texts
        if len(each.distinct) > 2
    ][:1]


def about_predictions(inspection: Inspection) -> list[str]:
    found, choices, cases = inspection.found, inspection.choices, inspection.cases
    if choices.defer or found.label is None or found.classes is None:
        return []
    truth, free = found.truth, found.free
    score, *rivals = (found.profiles[column] for column in found.scores)
    is_open = choices.predicted is None and choices.direction != "lower"
    if is_open and (columns := predictions.predicting(truth, score, free)):
        is_chosen = choices.label is not None
        raise AmbiguousFile(
            *predictions.about_confidence(truth, score, columns, is_label_chosen=is_chosen)
        )
    predicted = [found.profiles[at] for role, at in found.roles.items() if role == "predicted"]
    remarks: list[str] = [
        predictions.about_rival(rival, columns[0])
        for rival in rivals
        if (columns := predictions.predicting(truth, rival, [*predicted, *free]))
    ]
    if cases.count < predictions.FEWEST_TO_DOUBT:
        return remarks
    if cases.curve.auc in (0, 1):
        others = predictions.other_truths(truth, free)
        if others and choices.label is None:
            text = (
                f"One cut of {score.described} gives {truth.label.described}, as it gives a "
                "model's predicted class. Which column holds the true labels?"
            )
            options = tuple(each.option for each in (*others, truth.label))
            raise AmbiguousFile(Question("label", text, options))
        remarks.append(predictions.about_cut(truth.label, others))
    elif (
        is_open
        and score.certainty == 1
        and cases.curve.auc < _USELESS_AUC
        and len(score.distinct) > 2
    ):
        remarks.append(predictions.about_lone_confidence(truth.label, score))
    return remarks


def about_counts(inspection: Inspection) -> list[str]:
    found, cases = inspection.found, inspection.cases
    if inspection.choices.count is not None or found.counts is not None:
        return []
    score, rows = found.profiles[found.scores[0]], inspection.table.rows - cases.dropped_rows
    weights = [found.profiles[at] for role, at in found.roles.items() if role == "weight"]
    keys = [
        found.profiles[at]
        for role, at in found.columns.items()
        if role in ("label", "predicted")
        or (role == "amount" and len(found.profiles[at].distinct) <= counts.MOST_KEYS)
    ]
    others = [*weights, *found.free]
    columns = counts.counting(lambda: inspection.curve, keys, score, others)
    if columns and not weights:
        raise AmbiguousFile(counts.about_counts(columns))
    return [
        Notice.of(
            f"As weights, the numbers in {each.described} leave {rows:,} cases, one a row. "
            "If they count cases, give ",
            Control("count", each.option),
            " instead, which narrows the intervals and the guarantees.",
        )
        for each in weights
        if each in columns
    ]
