"""Whether scores mean what they say: the share of positives at each score, and the Brier score."""

from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Curve, Floats, Scale, SortedClass, prior_of
from rejectcore.core.chow import chow_rule, scale_of
from rejectcore.core.rule import Rule, from_oriented
from rejectcore.methods import CHOW
from rejectcore.stats.calibration import fit_calibrator
from rejectcore.stats.interval import Interval
from rejectcore.stats.zones import zone_statistics

_MOST_BINS = 16
_LINE_POINTS = 120
_CHUNK = 1 << 20
Fault = Literal["sharp", "flat", "high", "low"]


@dataclass(frozen=True)
class Bin:
    score: float  # the mean of its finite scores
    share: float  # of all cases
    positives: Interval  # their share of the bin


@dataclass(frozen=True, eq=False)
class Reliability:
    """Everything is at the prior. What needs probabilities is None for other scores."""

    bins: list[Bin]
    scores: Floats  # ascending, for the two lines
    calibrated: Floats
    stated: Floats | None  # the probability that Chow's rule reads in each score
    worth_reviewing: Rule  # Chow's thresholds on the true probability
    chow: Rule | None  # the same, as the scores that state those probabilities
    brier: float | None
    brier_of_prior: float  # of giving every case the prior
    # How the probabilities are clearly off, with what they say and what is so where it is worst.
    fault: tuple[Fault, float, float] | None


def reliability(cases: Cases, settings: Settings) -> Reliability:
    curve, scale = cases.curve, cases.scale
    prior = prior_of(curve, settings.prior)
    bins = _bins(cases, settings.prior)
    scores = _line_scores(curve)
    calibrated = _shifted(fit_calibrator(curve, scale).probabilities(scores), curve.prior, prior)
    stated, chow, brier, fault = None, None, None, None
    if not CHOW.why_not(cases):
        reading = _Reading(scale_of(curve, scale), settings.score_prior, prior)
        stated, chow = reading.of(scores), CHOW.fit(cases, settings)
        brier = (1 - prior) * _squared_error(curve.sides.negatives, 0, reading)
        brier += prior * _squared_error(curve.sides.positives, 1, reading)
        fault = _fault(bins, reading)
    ideal = chow_rule(settings.required_costs)
    return Reliability(
        bins, scores, calibrated, stated, ideal, chow, brier, prior * (1 - prior), fault
    )


@dataclass(frozen=True)
class _Reading:
    scale: Scale
    score_prior: float | None
    prior: float

    def of(self, scores: Floats) -> Floats:
        if self.scale == "likelihood_ratio":
            return _shifted(1 - 1 / (1 + scores), 0.5, self.prior)
        stated = scores / 100 if self.scale == "percent" else scores
        return _shifted(stated, self.score_prior or self.prior, self.prior)


def _fault(bins: list[Bin], reading: _Reading) -> tuple[Fault, float, float] | None:
    stated = reading.of(np.array([each.score for each in bins]))
    observed, low, high = np.reshape([astuple(each.positives)[:3] for each in bins], (-1, 3)).T
    is_off = (stated < low) | (stated > high)
    if np.count_nonzero(is_off) < max(len(bins) / 4, 2):  # one in twenty is off by chance
        return None
    too_high, too_low = stated > high, stated < low
    worst = int((np.abs(stated - observed) * is_off).argmax())
    kind: Fault = "high" if too_high[worst] else "low"
    if too_high.any() and too_low.any():  # then neither word is true of all the scores
        kind = "sharp" if stated[too_high].mean() > stated[too_low].mean() else "flat"
    return kind, float(stated[worst]), float(observed[worst])


def _shifted(probabilities: Floats, old_prior: float, new_prior: float) -> Floats:
    if old_prior == new_prior:
        return probabilities
    shifted: Floats = expit(logit(probabilities) + logit(new_prior) - logit(old_prior))
    return shifted


def _squared_error(side: SortedClass, label: int, reading: _Reading) -> float:
    total = 0.0
    for start in range(0, len(side), _CHUNK):
        scores, shares = _chunk(side, start, start + _CHUNK)
        total += float((np.square(reading.of(scores) - label) * shares).sum())
    return total


def _chunk(side: SortedClass, start: int, end: int) -> tuple[Floats, Floats]:
    """Some oriented scores, and each one's share of the class."""
    scores = side.values[start:end].astype(np.float64)
    return scores, np.diff(side.mass_below(np.arange(start, start + len(scores) + 1))) / side.mass


def _marks(curve: Curve, count: int) -> Floats:
    """Oriented scores at even steps through both classes alike, so that a rare one is seen."""
    levels = (np.arange(50 * count) + 0.5) / (50 * count)
    sides = curve.sides
    scores = np.sort(np.concatenate([side.values[side.rows_at(levels)] for side in sides]))
    return scores[100::100].astype(np.float64)


def _bins(cases: Cases, given_prior: float | None) -> list[Bin]:
    curve = cases.curve
    prior = prior_of(curve, given_prior)
    count = int(np.clip(np.sqrt(min(curve.positives, curve.negatives)), 4, _MOST_BINS))
    marks = _marks(curve, count)
    # A score that fills a bin by itself, such as a grade or a clipped 0, gets its own.
    heavy = np.nextafter(marks[1:][marks[1:] == marks[:-1]], np.inf)
    edges = np.unique(np.concatenate([[-np.inf], marks, heavy, [np.inf]]))
    bins = []
    for start, end in pairwise(edges.tolist()):
        zone = zone_statistics(from_oriented(start, end, curve.direction), cases, given_prior)[1]
        total, weight = 0.0, 0.0
        for side, share in ((curve.sides.negatives, 1 - prior), (curve.sides.positives, prior)):
            first = int(max(side.position(start), side.position(-np.inf, "right")))
            last = int(side.position(end))
            for row in range(first, last, _CHUNK):
                scores, shares = _chunk(side, row, min(row + _CHUNK, last))
                total += share * float((scores * shares).sum())
                weight += share * float(shares.sum())
        if zone and weight:
            bins.append(Bin(curve.sign * total / weight, zone.share.estimate, zone.positive_share))
    return bins[:: curve.sign]


def _line_scores(curve: Curve) -> Floats:
    """Dense where the cases are, and without long gaps elsewhere."""
    marks = np.clip(_marks(curve, _LINE_POINTS), -1e300, 1e300)
    marks = marks[np.abs(marks) < 1e300]
    if not marks.size:
        return marks
    scores = np.concatenate([marks, np.linspace(marks[0], marks[-1], _LINE_POINTS)])
    return np.unique(curve.sign * scores)
