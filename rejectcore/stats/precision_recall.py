"""Precision against recall. Unlike the ROC curve, it depends on the share of positives."""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Curve, Floats, prior_of
from rejectcore.core.cuts import Cuts

_CHUNK = 1 << 20


@dataclass(frozen=True, eq=False)
class PrecisionRecall:
    """One point a distinct score, from the most positive. `thresholds` holds those scores."""

    recall: Floats
    precision: Floats
    thresholds: Floats
    prior: float  # also the precision of a classifier that guesses
    average_precision: float


def precision_recall(curve: Curve, *, prior: float | None = None) -> PrecisionRecall:
    """The curve at a prior. Average precision is the sum of precision × the step in recall.

    >>> from rejectcore import roc
    >>> precision_recall(roc([0, 1, 0, 1], [1, 2, 3, 4])).precision.round(2).tolist()
    [1.0, 0.5, 0.67, 0.5]
    """
    prior = prior_of(curve, prior)
    recall = curve.tpr[1:]
    precision = precision_at(curve.fpr[1:], recall, prior)
    average = average_precision(curve, prior)
    return PrecisionRecall(recall, precision, curve.thresholds[1:], prior, average)


def average_precision(curve: Curve, prior: float) -> float:
    """The mean precision at the positives' scores, which needs none of the curve's points."""
    positives, total = curve.sides.positives, 0.0
    for start in range(0, len(positives), _CHUNK):
        scores = positives.values[start : start + _CHUNK]
        cuts = Cuts.below(curve.sides.negatives, positives, scores)[:-1]
        mass = np.diff(positives.mass_below(np.arange(start, start + len(scores) + 1)))
        total += float((precision_at(cuts.fpr, cuts.tpr, prior) * mass).sum())
    return total / positives.mass


def precision_at(fpr: Floats, tpr: Floats, prior: float) -> Floats:
    """The share of positives among the cases flagged, at ROC points other than (0, 0)."""
    true_positives = prior * tpr
    return true_positives / (true_positives + (1 - prior) * fpr)
