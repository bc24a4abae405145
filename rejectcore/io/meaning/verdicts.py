"""Columns that say whether an answer was right, such as `correct` or `acc`. They are no class."""

from collections.abc import Sequence

import numpy as np

from rejectcore.core import Flags, Floats
from rejectcore.io import names
from rejectcore.io.meaning.profile import SURE, Profile, association

RIGHT_WORDS = frozenset(
    {"correct", "iscorrect", "correctness", "right", "accurate", "accuracy", "acc", "hit", "match"}
)
WRONG_WORDS = frozenset({"incorrect", "wrong", "error", "mistake", "misclassified", "not"})
_CLASSES = frozenset({"positive", "negative", "pos", "neg"})  # as OpenML has them under `correct`
_FEWEST_TO_TELL = 30
_MANY_LOW = 0.1  # the share of the scores, below a quarter
_STRANGE = 0.2  # the share of answers that may name a class which is never the true one


def is_verdict(column: Profile) -> bool:
    """Whether a column marks right answers: `is_correct`, but not `correct_answer` with A to D."""
    is_named = (RIGHT_WORDS | WRONG_WORDS - {"not"}).intersection(names.words(column.title))
    if not is_named or _CLASSES.intersection(column.distinct):
        return False
    return value_meaning_yes(column.distinct) is not None


def may_be_true_class(verdict: Profile) -> bool:
    """`correct_label` may hold the true one of two classes, and `label_correct` may not."""
    return names.words(verdict.title)[-1] in ("label", "class", "answer", "option", "choice")


def value_meaning_yes(keys: Sequence[str]) -> str | None:
    """Which of one or two values such as 0 and 1 means yes. Empty if the only one means no."""
    yes = [key for key in keys if key in RIGHT_WORDS or names.is_yes(key)]
    no = [key for key in keys if key in WRONG_WORDS or names.is_no(key)]
    is_plain = keys and len(yes) <= 1 >= len(no) and len(yes + no) == len(keys)
    return "".join(yes) if is_plain else None


def judges(label: Profile, columns: Sequence[Profile], classes: Sequence[str]) -> bool:
    """Whether by its values a column of yes and no is a verdict on a model with these columns."""
    if len(label.distinct) != 2 or value_meaning_yes(label.distinct) is None:
        return False
    values = np.array([each.values for each in columns]).T
    rows = label.is_given & ~np.isnan(values).any(axis=1)
    values = values[rows]
    if len(columns) > 2:
        is_true = np.isin([names.folded(name) for name in classes], label.distinct)
        return bool(np.count_nonzero(~is_true[values.argmax(axis=1)]) > _STRANGE * len(values))
    as_class, as_verdict = strengths(label, lead_of(columns))
    return as_verdict > max(as_class, SURE)


def lead_of(pair: Sequence[Profile]) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        return pair[1].values - pair[0].values


def strengths(label: Profile, lead: Floats) -> tuple[float, float]:
    """How clearly two values go with a model's lead for one class, and with that lead's size.

    A true class follows the first, and a verdict the second. Both are in standard errors.
    """
    rows = label.is_given & ~np.isnan(lead)
    is_first = label.is_class(label.distinct[0])[rows]
    as_class, as_verdict = (abs(association(is_first, x[rows]).z) for x in (lead, abs(lead)))
    return as_class, as_verdict


def judges_a_cut(verdict: Profile, predicted: Profile, score: Profile) -> bool:
    """Whether by its values a column says if this cut of the score was right."""
    if not predicted.is_cut_from(score, _FEWEST_TO_TELL):
        return False
    cut = max(np.nanmin(score.values[predicted.is_class(key)]) for key in predicted.distinct)
    as_class, as_verdict = strengths(verdict, score.values - cut)
    return as_verdict > max(as_class, SURE)


def differs(verdict: Profile, truth: Profile, predicted: Profile) -> bool:
    """Whether the verdict is not just the two columns' being equal, as after a lenient grading."""
    rows = verdict.is_given & truth.is_given & predicted.is_given
    is_equal = np.equal(np.array(truth.keys, object), np.array(predicted.keys, object))[rows]
    is_first = verdict.is_class(verdict.distinct[0])[rows]
    return bool((is_equal != is_first).any() and (is_equal == is_first).any())


def implied_by(verdict: Profile, score: Profile, truth: Profile) -> bool:
    """Whether the verdict says that one cut of the score gives the truth's class."""
    if len(truth.distinct) != 2 or len(verdict.distinct) != 2:
        return False
    rows = verdict.is_given & truth.is_given & ~np.isnan(score.values)
    calls: Flags = verdict.is_class(verdict.distinct[0]) ^ truth.is_class(truth.distinct[0])
    one, other = score.values[rows & calls], score.values[rows & ~calls]
    if min(len(one), len(other)) < 2 or len(one) + len(other) < _FEWEST_TO_TELL:
        return False
    return bool(one.max() < other.min() or other.max() < one.min())


def is_surer_at_both_ends(is_right: Flags, score: Profile, rows: Flags) -> bool:
    """Whether answers are right near 0 and near 1, as they are for one class's probability."""
    if not score.is_probability or np.mean(score.numbers < 0.25) < _MANY_LOW:
        return False
    low, high = (rows & side for side in (score.values < 0.5, score.values >= 0.5))
    below, above = (association(is_right[each], score.values[each]).z for each in (low, high))
    return below < -SURE and above > SURE
