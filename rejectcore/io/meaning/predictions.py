"""Predicted classes: never the truth, and sometimes the key to a score that is a confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.core import Flags, InputError, listed, shown
from rejectcore.core.errors import Control, Notice, Part, aside
from rejectcore.core.notation import Confidence
from rejectcore.io import names
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.classes import Classes, read_classes
from rejectcore.io.meaning.profile import SURE, Profile, association
from rejectcore.io.questions import Question

FEWEST_TO_DOUBT = 6  # fewer cases are separable by chance too often to mention
_CLEAR_GAIN = 0.05  # of AUC


@dataclass(frozen=True)
class Truth:
    """The chosen labels, in the rows of the sample."""

    label: Profile
    classes: Classes
    positive: int

    @property
    def is_positive(self) -> Flags:
        return self.label.is_class(self.classes.keys[self.positive])

    def positive_among(self, keys: Sequence[str]) -> str | None:
        """Which of a prediction's classes is the positive one by its name; empty if none is."""
        plain = [key.removeprefix("label_") for key in keys]  # as Hugging Face numbers them
        for written in (keys, plain):
            codes = [self.classes.match(key) for key in written]
            if None not in codes and len(set(codes)) == len(codes):
                return keys[codes.index(self.positive)] if self.positive in codes else ""
        own, theirs = names.usual_positive(self.classes.keys), names.usual_positive(plain)
        if own is None or theirs is None:
            return None
        return keys[plain.index(theirs) ^ (own != self.classes.keys[self.positive])]

    def calls_of(self, other: Profile) -> Flags:
        """Where a column of two classes says positive: by their names, or else by agreement."""
        positive = self.positive_among(other.distinct)
        if positive is not None:
            return other.is_class(positive)
        first = other.is_class(other.distinct[0])
        return first if association(self.is_positive, first).auc >= 0.5 else ~first


def confidence_of(
    truth: Truth, score: Profile, predicted: Profile, choices: Choices
) -> tuple[Confidence, list[str]]:
    """How to read a score as the confidence in this column's class, and what to say about it."""
    table, described = predicted.table, predicted.table.describe(predicted.column)
    if choices.direction == "lower" or choices.scale not in (None, "probability", "percent"):
        raise InputError(
            "A confidence in the predicted class becomes the probability of the positive one",
            "leave out the direction and the scale",
        )
    found = read_classes(table, predicted.column, choices.codes, "predicted classes")
    if len(truth.classes.keys) > 2 or not 1 <= len(found.keys) <= 2:
        raise InputError(
            f"A confidence gives the positive class's probability only with two classes, and the "
            f"labels are {listed(truth.classes.names)} and the predictions in {described} "
            f"{listed(found.names) or 'missing'}",
            "save that probability in a column of its own",
            "predicted",
        )
    key, remarks = truth.positive_among(found.keys), []
    if key is None and len(predicted.distinct) < 2:
        raise InputError(
            f"The predictions in {described} are {listed(found.names)}, and the labels "
            f"{listed(truth.classes.names)}",
            "give the classes the same names in both",
        )
    if key is None:
        key = predicted.keys[int((truth.calls_of(predicted) & predicted.is_given).argmax())]
        remarks.append(
            f"The classes in {described} are named unlike the labels. "
            f"{shown(found.names[found.keys.index(key)])} is read as positive, since it goes with "
            f"{shown(truth.classes.names[truth.positive])}."
        )
    sides = {own == key: name for own, name in zip(found.keys, found.names, strict=True)}
    negative = sides.get(False, truth.classes.names[1 - truth.positive])
    positive = sides.get(True, truth.classes.names[truth.positive])
    is_percent = choices.scale == "percent" or (not choices.scale and score.certainty == 100)
    certain = 100 if is_percent else 1
    if len(score.numbers) and score.numbers.min() < certain / 2:
        remarks.append(
            f"Some scores in {score.described} are below one half, which a confidence seldom is. "
            "Check that they are not already the probability of the positive class."
        )
    return Confidence(negative, positive, certain), remarks


def predicting(truth: Truth, score: Profile, free: Sequence[Profile]) -> list[Profile]:
    """The columns in whose class the score seems to be the confidence, the likeliest first.

    Among the cases that are predicted negative, a probability still rises with the truth, and a
    confidence falls.
    """
    if score.certainty is None:
        return []
    is_positive, gains = truth.is_positive, {}
    for each in free:
        is_named = names.is_prediction(each.title)
        if each.is_fractional or not each.distinct or each.is_cut_from(score, 1):
            continue
        if len(each.distinct) > 2:
            if is_named and set(each.distinct) <= set(truth.classes.keys):
                gains[each] = 0.0
            continue
        rows = truth.label.is_given & each.is_given & ~np.isnan(score.values)
        calls, values = truth.calls_of(each), score.values
        among_negative = association(is_positive[rows & ~calls], values[rows & ~calls]).z
        turned = np.where(calls, values, score.certainty - values)
        as_written = association(is_positive[rows], values[rows])
        gain = association(is_positive[rows], turned[rows]).auc - as_written.auc
        if len(each.distinct) == 1:
            is_likely = is_named and among_negative < 0
        elif is_named or (names.label_rank(each.title) and gain > 0):
            is_likely = among_negative < SURE
        else:
            # Less agreement will do where the score as it is written says nothing.
            needed = SURE if as_written.z > SURE else SURE / 2
            agrees = association(is_positive[rows], calls[rows]).z > needed
            is_likely = agrees and gain > _CLEAR_GAIN and among_negative < 1
        if is_likely:
            gains[each] = gain + is_named
    return sorted(gains, key=lambda each: -gains[each])


def about_confidence(
    truth: Truth, score: Profile, columns: list[Profile], *, is_label_chosen: bool
) -> list[Question]:
    """Two columns of classes agree whichever is the truth, so only a name can tell them apart."""
    label, first = truth.label, columns[0]
    never_low = f"{score.described} is never below one half"
    questions = []
    is_plain = names.label_rank(label.title) == 3 or names.is_prediction(first.title)
    if not is_label_chosen and not is_plain:
        # Tools call their prediction `label`, and leave the truth its own name.
        is_swapped = names.words(label.title) == ("label",)
        options = [first, label, *columns[1:]] if is_swapped else [label, *columns]
        text = (
            f"{never_low}, so {label.described} or {first.described} may be a model's predicted "
            "class. Which column holds the true labels?"
        )
        questions.append(Question("label", text, tuple(each.option for each in options)))
        columns = [options[1], options[0], *options[2:]]
    text = (
        "And in which column's class is the score the confidence?"
        if questions
        else f"{never_low}. Is it the confidence in the class that {first.described} predicts?"
    )
    otherwise = "it is the probability of the positive class"
    return [*questions, Question("predicted", text, tuple(c.option for c in columns), otherwise)]


def about_rival(score: Profile, predicted: Profile) -> Notice:
    return Notice.of(
        f"{score.described} is never below one half, and may be the confidence in the class that "
        f"{predicted.described} predicts. Only the first score can be read so",
        aside("predicted"),
        ".",
    )


def other_truths(truth: Truth, free: Sequence[Profile]) -> list[Profile]:
    """The columns that could be the truth, if the chosen labels are only the scores cut in two."""
    own = truth.is_positive

    def differs(each: Profile) -> bool:
        return 0 < association(own, each.is_class(each.distinct[0])).auc < 1

    least = 1 if names.label_rank(truth.label.title) == 3 else 0
    return [
        each
        for each in free
        if each.could_be_truth
        and names.label_rank(each.title) >= least
        and len(each.distinct) == 2
        and differs(each)
    ]


def about_cut(label: Profile, others: list[Profile]) -> Notice:
    instead: list[Part] = []
    if others:
        instead = [f" {others[0].described} may hold them", aside("label", others[0].option), "."]
    return Notice.of(
        f"One cut of the scores separates the classes perfectly. Check that {label.described} "
        "holds the true labels, and not the model's own predictions.",
        *instead,
    )


def about_lone_confidence(label: Profile, score: Profile) -> Notice:
    return Notice.of(
        f"{score.described} is never below one half, and says little about {label.described}. If "
        "these are a model's predicted class and its confidence, add a column of true labels, and "
        "give ",
        Control("predicted", label.option),
        ".",
    )
