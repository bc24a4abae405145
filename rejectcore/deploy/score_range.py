"""Whether a policy's scores have a range, so that one outside it cannot be the policy's."""

import numpy as np

from rejectcore.core import Cases, Curve
from rejectcore.core.chow import scale_of
from rejectcore.core.curve import score_range
from rejectcore.core.notation import Notation
from rejectcore.io.names import is_probability_name

_TOPS = {"probability": 1, "percent": 100}
_FEWEST_TO_CALIBRATE, _PARTS = 200, 5


def top_of_scale(cases: Cases, is_trusted: bool) -> float | None:
    """1 or 100, where the scale was stated or is plain. `is_trusted`: the rule takes it as given.

    A laboratory's value that happens to lie below 1 is no probability.
    """
    top = _TOPS.get(scale_of(cases.curve, cases.scale))
    low, high = score_range(cases.curve)
    if top is None or np.isnan(Notation(top=top).without_codes(np.array([low, high]))).any():
        return None
    notation = cases.notation
    if cases.scale or is_trusted or notation.confidence or notation.classes or notation.step:
        return top
    is_plain = notation.unit is None and (
        is_probability_name(cases.score_name) or _is_calibrated(cases.curve)
    )
    return top if is_plain else None


def _is_calibrated(curve: Curve) -> bool:
    """Whether in each fifth of the scores their mean is about the share of positives."""
    count = curve.positives + curve.negatives
    if curve.direction == "lower" or count < _FEWEST_TO_CALIBRATE:
        return False
    marks = (np.arange(1000) + 0.5) / 1000
    scores = np.concatenate([side.values[side.rows_at(marks)] for side in curve.sides])
    weights = np.repeat([1 - curve.prior, curve.prior], len(marks)) / len(marks)
    order = scores.argsort(kind="stable")
    part = np.empty(len(scores), np.int64)
    part[order] = np.minimum(weights[order].cumsum() * _PARTS, _PARTS - 1)
    is_positive = np.arange(len(scores)) >= len(marks)
    stated, observed = (
        _PARTS * np.bincount(part, weights * each) for each in (scores, is_positive)
    )
    error = np.sqrt(np.abs(stated * (1 - stated)) * _PARTS / count)
    return bool((np.abs(stated - observed) <= 3 * error + 0.01).all())
