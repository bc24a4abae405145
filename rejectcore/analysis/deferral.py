"""What is worked out for a rule that answers or defers: its classes and its curve."""

from typing import NamedTuple

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Curve, Floats
from rejectcore.core.deferral import ladder_of
from rejectcore.core.rule import POSITIVE
from rejectcore.stats.interval import Interval

_POINTS = 400


class ClassResult(NamedTuple):
    name: str
    cases: int
    deferred: float
    error: float | None  # among its answered cases


def by_class(analysis: Analysis) -> list[ClassResult]:
    """By predicted class, the worst error first. Empty where the file does not say which."""
    cases = analysis.cases
    if not cases.class_names:
        return []
    codes, size = cases.columns["class"], len(cases.class_names)
    weights = np.ones(len(codes)) if cases.weights is None else cases.weights
    is_answered = analysis.chosen.pair.decide(cases.scores) == POSITIVE
    deferred, answered, wrong = (
        np.bincount(codes, weights * rows, size).tolist()
        for rows in (~is_answered, is_answered, is_answered & ~cases.is_positive)
    )
    counts = np.bincount(codes, minlength=size).tolist()
    found = [
        ClassResult(name, count, left / (left + done), errors / done if done else None)
        for name, count, left, done, errors in zip(
            cases.class_names, counts, deferred, answered, wrong, strict=True
        )
        if count
    ]
    return sorted(found, key=lambda each: (-(each.error or 0), -each.deferred, each.name))


def error_curve(curve: Curve) -> tuple[Floats, Floats]:
    """The share answered and the error among those answers, at some hundreds of cuts."""
    ladder = ladder_of(curve)
    spread = ladder.deferred.searchsorted(np.linspace(0, 1, _POINTS))
    cuts = np.unique(np.minimum(spread, len(ladder.deferred) - 2))
    answered = np.maximum(1 - ladder.deferred[cuts], np.finfo(float).tiny)
    return answered, np.minimum(ladder.wrong[cuts] / answered, 1)


def error_interval(analysis: Analysis) -> Interval | None:
    """Of the adopted rule's error on the fitting data, with its threshold taken as given."""
    answered = analysis.zones[2]
    return answered.positive_share.complement if answered else None


def best_error(analysis: Analysis) -> float | None:
    """The least error that can be promised, where the one that was asked for cannot."""
    target = analysis.attainable("ppv").best_target
    return None if target is None else round(1 - target, 12)
