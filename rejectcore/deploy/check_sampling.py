"""Signs that a file is not what it is taken for. The wrong file is no drift."""

from typing import Literal

import numpy as np

from rejectcore.core import Cases, Curve, Floats
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.curve import roc
from rejectcore.deploy.policy import Policy
from rejectcore.deploy.refit import labelled
from rejectcore.io.questions import AmbiguousFile, Answer, Question
from rejectcore.stats.drift import chance_of_difference
from rejectcore.stats.sample import Sample

Rows = Literal["all", "selected"]

_TOPS = {"probability": 1, "percent": 100}
_STRAY = 0.01  # of the scores
_FEWEST_TO_DOUBT = 10
_ENOUGH_OF_A_CLASS = 30
_UNLIKELY = 0.001
_USUAL_TIE = 0.99  # allowed for where a policy does not tell
_LEAST_SKEW = 0.05  # in the AUC that tells labelled from unlabelled cases


def _expected_shares(policy: Policy) -> Floats:
    shares: Floats = policy.expected.fitted.table(policy.expected.prior).sum(axis=0)
    return shares


def ask_about_selection(policy: Policy, cases: Cases, sample: Sample) -> None:
    """A review tool's export has no case of the negative zone, and the others as they were."""
    present, scores = sample.weights[:, :3].sum(axis=0) > 0, cases.scores
    expected = _expected_shares(policy)
    absent = expected[~present].sum()
    if present[0] or (1 - absent) ** len(scores) > 0.05 or not present.any():
        return
    if np.nanmin(scores) == np.nanmax(scores) or (expected[1] > 0 and not present[1]):
        return  # a model that is stuck, or far off
    if present[1] and present[2]:
        fitted = Sample.of(
            policy.expected.fitted.table(policy.expected.prior), policy.expected.effective_cases
        )
        then, now = (each.share(np.s_[:, 1], np.s_[:, 1:3]) for each in (fitted, sample))
        if not then or not now or chance_of_difference(then, now) < _UNLIKELY:
            return
    zones = " or the ".join(np.array(["review", "positive"])[present[1:]])
    text = (
        f"Every score lies in the {zones} zone, as if the other cases had been left out. Are "
        "these rows selected by their decision, or all the cases?"
    )
    raise AmbiguousFile(
        Question.offering(
            text,
            Answer("rows", "selected", label="Selected by their decision"),
            Answer("rows", "all", label="All the cases"),
        )
    )


def without_lopsided_labels(policy: Policy, sample: Sample) -> tuple[Sample, list[str]]:
    """Labels of one class among blanks, such as chargebacks, are no sample of their zone."""
    classes, partial = sample.table.sum(axis=1) > 0, np.append(sample.lacks_labels, False)
    if classes.sum() != 1 or not sample.weights[:2, partial].any():
        return sample, []
    nouns = ("wrong answer", "right answer") if policy.settings.defer else ("negative", "positive")
    only, other = nouns[::-1] if classes[1] else nouns
    notice = (
        f"Only {only}s have a label, which says nothing of how common they are, so those among "
        f"blanks were set aside. If every blank is a {other}, fill it in."
    )
    return sample.without_labels(partial), [notice]


def without_chosen_labels(policy: Policy, cases: Cases, sample: Sample) -> tuple[Sample, list[str]]:
    """Nor are labels that go with the score, as when only a zone's highest were looked into."""
    partial = sample.lacks_labels & sample.table.any(axis=0)
    if not partial.any():
        return sample, []
    zones, chosen = zones_of_cases(policy.rule, cases), np.zeros(4, np.bool_)
    for zone in np.flatnonzero(partial):
        rows = (zones == zone) & ~np.isnan(cases.scores)
        curve = roc(cases.is_labelled[rows], cases.scores[rows])
        chosen[zone] = abs(curve.auc - 0.5) > max(_LEAST_SKEW, 3 * _error_by_chance(curve))
    if not chosen.any():
        return sample, []
    notice = (
        "Among cases with the same decision, having a label goes with the score, so those labels "
        "are no random sample, and were set aside. Label all cases, or a random sample."
    )
    return sample.without_labels(chosen), [notice]


def _error_by_chance(curve: Curve) -> float:
    """The AUC's standard error where the scores know nothing."""
    negatives, positives = (side.effective_cases for side in curve.sides)
    return float(np.sqrt((negatives + positives + 1) / (12 * negatives * positives)))


def is_stuck(policy: Policy, cases: Cases) -> bool:
    """Whether more cases share one score than the fitting file's ties could explain."""
    scores = cases.scores[~np.isnan(cases.scores)]
    tied = _USUAL_TIE if policy.expected.commonest is None else max(policy.expected.commonest, 0.5)
    return bool(tied ** len(scores) < _UNLIKELY and scores.min() == scores.max())


def suspicion(policy: Policy, cases: Cases, sample: Sample) -> str | None:
    """A fault of the scores themselves, which new thresholds would only hide."""
    scores = cases.scores
    scored = np.count_nonzero(~np.isnan(scores))
    if scored >= _FEWEST_TO_DOUBT and np.nanmin(scores) == np.nanmax(scores):
        return "Every case has the same score."
    top = _TOPS.get(policy.scale)
    if top and np.count_nonzero((scores < 0) | (scores > top)) > _STRAY * scored:
        return (
            f"The policy is for scores from 0 to {top}, and these run from "
            f"{np.nanmin(scores):.4g} to {np.nanmax(scores):.4g}."
        )
    if sample.completed() is None or not sample.table.sum(axis=1).all():
        return None
    curve = labelled(policy, cases).curve
    fewest, error = min(side.effective_cases for side in curve.sides), _error_by_chance(curve)
    if fewest < _ENOUGH_OF_A_CLASS or curve.auc > 0.5 + 3 * error:
        return None
    apart = "right from wrong answers" if policy.settings.defer else "the classes apart"
    how = "run backwards" if curve.auc < 0.5 - 3 * error else f"do not tell {apart}"
    return f"The scores {how} here (AUC {curve.auc:.2f})."
