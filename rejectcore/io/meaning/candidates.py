"""Which of a file's columns could be the true labels, and which the scores."""

from itertools import pairwise

import numpy as np

from rejectcore.core import InputError, listed, shown
from rejectcore.io import names
from rejectcore.io.formats import measures
from rejectcore.io.formats.arrays import NESTED
from rejectcore.io.formats.numbers import UNCALCULATED, bare, uncalculated
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import verdicts
from rejectcore.io.meaning.profile import SURE, Association, Profile, association, rough_numbers
from rejectcore.io.meaning.shapes import STACK_THEM
from rejectcore.io.questions import Question

MOST_CLASSES = 20  # in a column that is proposed as the label
_MOST_COMPARED = 30  # columns, in looking for predicted classes
_MOST_GRADES = 10


def label_among(table: Table, free: list[Profile], scores: list[Profile]) -> Profile | Question:
    """`scores` are those that the user chose."""

    def rank(each: Profile) -> int:
        return names.label_rank(each.title)

    for each in free:
        if rank(each) and UNCALCULATED in each.cells:
            raise uncalculated(each.described)
    discrete = [
        each
        for each in free
        if (not each.is_fractional or rank(each)) and each.classes <= MOST_CLASSES
    ]
    named = [each for each in discrete if rank(each) and not each.is_fractional]
    if any(each.classes > 1 for each in named):
        named = [each for each in named if each.classes > 1]
    plausible = [each for each in discrete if each.classes and each.could_be_truth]
    binary = [each for each in plausible if each.classes == 2]
    best = [each for each in named if rank(each) == max(map(rank, named))]
    if best and max(map(rank, best)) < 3 and best[0].classes != 2:
        best += [each for each in binary if each not in best and rank(each)]
    best = best or binary or plausible
    scores = [*(each for each in free if each.is_fractional), *scores][-_MOST_COMPARED:]

    def is_predicted(each: Profile, fewest: int = 30) -> bool:
        return any(each.is_cut_from(score, fewest) for score in scores)

    def is_surely_predicted(each: Profile) -> bool:
        is_named = names.is_prediction(each.title)
        return names.is_surely_prediction(each.title) or (is_named and is_predicted(each, 1))

    predicted = [each for each in discrete[:_MOST_COMPARED] if is_surely_predicted(each)]
    if len(best) == 1 and verdicts.is_verdict(best[0]) and not verdicts.may_be_true_class(best[0]):
        # It says whether a prediction was right, if one cut of a score is that prediction.
        verdict = best[0]
        best = [
            c for c in binary if any(verdicts.implied_by(verdict, s, c) for s in scores)
        ] or best
        calls = [c for c in predicted if any(verdicts.judges_a_cut(verdict, c, s) for s in scores)]
        if best[0] is verdict and calls:
            raise InputError(
                f"{verdict.described} says whether {calls[0].described} was right, and is no "
                "true class",
                "add a column with each case's real outcome",
            )
    if len(best) == 1 and not (predicted and best[0].classes > 2 and not rank(best[0])):
        rivals = [each for each in (*binary, *named) if each is not best[0]]
        if rank(best[0]) == 3 or not rivals or not is_predicted(best[0]):
            return best[0]
    options = [each for each in discrete if each not in predicted and not each.is_identifier]
    options = [each for each in options if each.classes > 1] or options
    if predicted and not any(each.classes <= 2 or not each.is_numeric for each in options):
        raise InputError(
            f"The file has predictions, in {predicted[0].described}, but no true labels",
            "add a column with each case's real outcome",
        )
    if not options:
        is_all_scores = len(free) == len(table.titles) and all(c.is_fractional for c in free)
        each_a_class = f"; if each column has the scores of one class, {STACK_THEM}"
        raise InputError(
            f"No column holds classes such as 0 and 1, among {listed(table.names)}",
            "add each case's true label, or name the column that has it"
            + (each_a_class if is_all_scores else ""),
            None if is_all_scores else "label",
        )
    options.sort(key=lambda each: (not each.could_be_truth, each.classes != 2, -rank(each)))
    options[:_MOST_COMPARED] = sorted(
        options[:_MOST_COMPARED], key=lambda each: not each.could_be_truth or is_predicted(each)
    )
    text = "Which column holds the true labels?"
    return Question("label", text, tuple(each.option for each in options))


def score_among(table: Table, free: list[Profile], label: Profile | None) -> Profile | Question:
    numeric = [each for each in free if each.is_numeric and not each.is_identifier]
    usable = [
        each
        for each in numeric
        if names.is_score(each.title) or not names.is_bookkeeping(each.title)
    ]
    # Two whole values are a predicted class or a flag, unless the name says otherwise.
    graded = [
        each
        for each in usable
        if each.is_fractional or each.classes > 2 or "score" in names.words(each.title)
    ]
    plain = [each for each in graded if measures.unit_in(each.cells[:20]) is None]
    if len(plain) == 1:  # a column with a unit has to show that it is more than a term or a height
        graded = [each for each in graded if each in plain or _rivals(each, plain[0], label)]
    named = [each for each in graded if _is_named_as_score(each)]
    shares = [each for each in graded if each.is_probability]
    if not named:
        # A column called `score` that is empty or full of text is still the one that was meant.
        for each in free:
            if set(names.words(each.title)) in ({"score"}, {"probability"}) and not each.is_numeric:
                return each
    if len(named) == 1 and (names.is_only_score(named[0].title) or named[0].is_probability):
        return named[0]
    if named:
        best = named + [each for each in shares if each not in named]
    else:
        best = shares if len(shares) == 1 else graded
    if not best and len(free) == 1 and label is not None:
        best = [each for each in usable if not names.is_prediction(each.title)]
    options = graded or [each for each in numeric if not names.is_prediction(each.title)]
    options.sort(key=lambda each: (each not in named, not each.is_probability))
    unread = _unreadable(free, label, best[0] if len(best) == 1 else None)
    if unread and not options:
        return unread  # reading it gives the error, with its line
    if unread:
        text = (
            f"{unread.described} may be the score, but {_why_unreadable(unread)}. Or does another "
            "column hold the scores?"
        )
        return Question("score", text, tuple(each.option for each in options))
    if len(best) == 1:
        return best[0]
    if not options:
        raise InputError(
            f"The file has no scores among {listed(table.names)}",
            "add a column of numbers, such as each case's predicted probability, or name the "
            "column that has them",
        )
    return Question("score", "Which column holds the scores?", tuple(c.option for c in options))


def _is_named_as_score(column: Profile) -> bool:
    """A lone p marks a score only where that could be a probability: p-tau is a protein."""
    title = column.title
    if column.is_probability or names.is_only_score(title) or names.is_probability_name(title):
        return names.is_score(title)
    return names.is_score(" ".join(word for word in names.words(title) if word != "p"))


def _unreadable(
    free: list[Profile], label: Profile | None, proposed: Profile | None
) -> Profile | None:
    """A column of text that is likelier to be the score than the proposed one."""
    for each in free:
        if each.is_numeric or names.is_identifier(each.title) or not each.distinct:
            continue
        if UNCALCULATED in each.cells or (NESTED in each.cells and names.is_score(each.title)):
            return each
        if len(each.distinct) <= 2 or names.is_bookkeeping(each.title):
            continue
        if any(_is_band_of(each, other) for other in free if other.is_numeric):
            continue
        is_graded = bool(names.ordered_words(each.distinct) or measures.unit_in(each.cells))
        if names.is_score(each.title):
            if is_graded or not names.is_prediction(each.title):
                return each
        elif is_graded and (proposed is None or _rivals(each, proposed, label)):
            return each
        elif proposed and not proposed.is_probability:
            # Any words, once they are ranked by their own share of positives, look somewhat good.
            is_telling = abs(_strength(each, label).z) > SURE + len(each.distinct) ** 0.5
            if is_telling and _rivals(each, proposed, label, by_far=True):
                return each
    return None


def _is_band_of(words: Profile, numbers: Profile) -> bool:
    """Whether each word stands for a stretch of the numbers, which then say more than it does."""
    if len(words.distinct) > _MOST_GRADES or len(numbers.distinct) < 2 * len(words.distinct):
        return False
    bands = [
        numbers.values[words.is_class(key) & ~np.isnan(numbers.values)] for key in words.distinct
    ]
    ends = sorted((band.min(), band.max()) for band in bands if len(band))
    return len(ends) > 1 and all(low[1] <= high[0] for low, high in pairwise(ends))


def _rivals(
    column: Profile, proposed: Profile, label: Profile | None, *, by_far: bool = False
) -> bool:
    if names.is_score(column.title) or names.is_personal(proposed.title):
        return True
    if proposed.is_probability:
        return False
    own, other = abs(_strength(column, label).z), abs(_strength(proposed, label).z)
    return own > max(other, SURE) and not (by_far and other > SURE)


def _digits(column: Profile) -> np.ndarray:
    return rough_numbers([measures.number_in(cell, any_unit=True) for cell in column.cells])


def _strength(column: Profile, label: Profile | None) -> Association:
    if label is None or not label.distinct:
        return Association()
    is_first = label.is_class(label.distinct[0])
    values = column.values if column.is_numeric else _digits(column)
    if not column.is_numeric and len(column.distinct) <= _MOST_GRADES:
        for key in column.distinct:
            values[column.is_class(key)] = is_first[column.is_class(key)].mean()
    rows = label.is_given & ~np.isnan(values)
    return association(is_first[rows], values[rows])


def _why_unreadable(column: Profile) -> str:
    if UNCALCULATED in column.cells:
        return "its formulas have no stored values; open and save it in a spreadsheet program"
    if any(cell.startswith("[") for cell in column.cells):
        return "it holds vectors; save the positive class's number in a column of its own"
    if np.isnan(_digits(column)).all():
        words = names.ordered_words(column.distinct) or column.distinct
        return f"it holds words; {names.how_to_number(words)}"
    odd = (cell for cell, n in zip(column.cells, column.digits, strict=True) if cell and not n)
    example = shown(bare(next(odd, "")))
    return f"it holds cells such as {example}; write every score as a number in one unit"
