"""What changes along the time of some cases: their prevalence, their scores, or their labels."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from rejectcore.core import Cases, Flags, Floats, Integers, Scores
from rejectcore.core.history import Drift
from rejectcore.stats.related import independent_cases

LATEST = 0.2  # of the cases
FALSE_ALARMS = 0.005  # for all the tests of drift together
# From the first cases to the latest: the prevalence as a share of itself, and a class's scores in
# ranks from 0 to 1, where 0.04 is a seventh of a standard deviation.
_LEAST_CHANGE, _LEAST_SHIFT = 0.15, 0.04
_MOST_ROWS, _FEWEST_OF_A_CLASS = 400_000, 10
_PERIODS, _SCORE_BINS = 52, 10
_LONGEST_IMMATURE = 0.6  # of the cases


def drift_of(cases: Cases, risk: float = FALSE_ALARMS) -> Drift:
    """It looks for a steady trend, and for a difference between the latest cases and the others."""
    cases = _dated(cases)
    if cases.times is None or min(cases.class_sizes()) < _FEWEST_OF_A_CLASS:
        return Drift()
    order, critical = _ranks(cases.times), -ndtri(risk / 16)  # eight tests, each with two sides
    contrasts = (order / (1 - LATEST), (order > 1 - LATEST).astype(np.float64))
    labels, ones = cases.is_positive.astype(np.float64), np.ones(len(order))
    weights = ones if cases.weights is None else cases.weights / cases.weights.max()

    def changes(values: Floats, weights: Floats, rows: slice | Integers, least: float) -> bool:
        slopes = (
            _slope(each[rows], values, weights[rows], cases.members[rows]) for each in contrasts
        )
        return any(abs(slope) >= max(least, critical * error) for slope, error in slopes)

    def prevalence_changes(values: Floats, weights: Floats) -> bool:
        share = float(np.average(labels, weights=weights))
        return changes(values, weights, slice(None), _LEAST_CHANGE * min(share, 1 - share))

    prevalence = prevalence_changes(labels, weights)
    if cases.weights is not None and not prevalence:
        # Heavy weights hide a change. Among cases with like scores it shows without them.
        bins = _score_bins(cases)
        usual = np.bincount(bins, labels) / np.maximum(np.bincount(bins), 1)
        prevalence = prevalence_changes(labels - usual[bins], ones)
    classes = (np.flatnonzero(cases.is_positive == label) for label in (False, True))
    scores = any(
        changes(_ranks(cases.scores[rows]), weights, rows, _LEAST_SHIFT) for rows in classes
    )
    return Drift(prevalence, scores)


def start_of_latest(cases: Cases, share: float = LATEST) -> float | None:
    """The time from which about this share of the cases came, or more if a class needs more.

    None if all came at one time.
    """
    assert cases.times is not None
    dated = ~np.isnan(cases.times)
    first = cases.times.min(where=dated, initial=np.inf)
    second = cases.times.min(where=cases.times > first, initial=np.inf)
    if second == np.inf:
        return None
    sizes = cases.class_sizes(dated)
    start = _time_at(cases, dated, math.ceil((sum(sizes) - 1) * (1 - share)))
    later = cases.class_sizes(cases.times >= start)
    for label, size in enumerate(sizes):
        if later[label] < min(size, _FEWEST_OF_A_CLASS):
            own = dated & (cases.is_positive == label)
            start = min(start, _time_at(cases, own, max(size - _FEWEST_OF_A_CLASS, size // 2)))
    return float(max(start, second))


def _time_at(cases: Cases, rows: Flags, place: int) -> float:
    """The time of the case that has this place, from 0, among these rows in order of time."""
    assert cases.times is not None
    times = cases.times[rows]
    if cases.counts is None:
        times.partition(place)
        return float(times[place])
    order = times.argsort()
    return float(times[order[cases.counts[rows][order].cumsum().searchsorted(place, "right")]])


def last_mature_time(cases: Cases) -> tuple[float, float] | None:
    """Where the latest labels seem not to have arrived: the time up to which they have.

    With it comes the share of the expected positives that the later cases show. Positives that are
    still called negative leave the scores as they were, which a real fall would not.
    """
    cases = _dated(cases)
    if cases.times is None or min(cases.class_sizes()) < 2 * _FEWEST_OF_A_CLASS:
        return None
    starts = np.unique(np.quantile(cases.times, np.arange(_PERIODS) / _PERIODS, method="lower"))
    rows, positives = _by_period_and_score(cases, starts.searchsorted(cases.times, "right") - 1)
    found = _shortfall(rows, positives, _LONGEST_IMMATURE, most=0.7, critical=3.9)
    if found is None:
        return None
    first, seen = found
    # Labels arrive by degrees, so the periods just before may lack some too.
    if earlier := _shortfall(rows[:first], positives[:first], 0.2, most=0.8, critical=2.5):
        first = earlier[0]
    if len(starts) > _PERIODS / 2:
        first = max(first - 1, 1)
    return float(cases.times[cases.times < starts[first]].max()), seen


def _dated(cases: Cases) -> Cases:
    """The cases that have a time; of very many, an even sample."""
    if "time" not in cases.columns:
        return cases
    sample = replace(cases, rivals={}).thinned(_MOST_ROWS)
    return sample.take(~np.isnan(sample.columns["time"]))


def _ranks(values: Scores) -> Floats:
    """From 0 to 1. Ties share their middle one."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(((ties.cumsum() - ties / 2) / len(values))[places])


def _slope(x: Floats, y: Floats, weights: Floats, members: Integers) -> tuple[float, float]:
    """The least-squares slope, and the larger of its plain and its cluster-robust error."""
    x, y = (each - np.average(each, weights=weights) for each in (x, y))
    if (spread := float(weights @ x**2)) < 1e-12 * weights.sum():
        return 0.0, np.inf
    terms = np.bincount(members, weights * x * y)
    plain = np.square(weights * x).sum() * np.average(y**2, weights=weights)
    return float(terms.sum() / spread), float(np.sqrt(max(terms @ terms, plain)) / spread)


def _score_bins(cases: Cases) -> Integers:
    """They are cut at the deciles of either class."""
    levels = np.arange(1, _SCORE_BINS) / _SCORE_BINS
    classes = (cases.scores[cases.is_positive == label] for label in (False, True))
    edges = np.unique([np.quantile(each, levels, method="lower") for each in classes])
    return edges.searchsorted(cases.scores, "right")


def _by_period_and_score(cases: Cases, periods: Integers) -> tuple[Floats, Floats]:
    """The independent cases and positives in each period and bin of scores.

    Weights are left out: they would only blur a comparison among cases with like scores.
    """
    bins = _score_bins(cases)
    shape = periods.max() + 1, bins.max() + 1
    cells, worth = (
        np.ravel_multi_index((periods, bins), shape),
        independent_cases(cases) / len(bins),
    )
    rows, positives = (
        worth * np.bincount(cells, each, np.prod(shape)).astype(np.float64).reshape(shape)
        for each in (None, cases.is_positive)
    )
    return rows, positives


def _shortfall(
    rows: Floats, positives: Floats, longest: float, *, most: float, critical: float
) -> tuple[int, float] | None:
    """The first of the last periods that surely show at `most` that share of their positives."""
    found, surest = None, critical
    for first in range(len(rows) - 1, 0, -1):
        before, after = rows[:first].sum(axis=0), rows[first:].sum(axis=0)
        if after.sum() > longest * rows.sum():
            break
        earlier = positives[:first].sum(axis=0)
        prevalence, size = earlier.sum() / before.sum(), after.sum()
        rates, more = (earlier + prevalence) / (before + 1), 1 + size / before.sum()
        seen, by_scores, by_count = positives[first:].sum(), after @ rates, size * prevalence
        if not 0 < prevalence < 1 or seen > most * by_scores or seen > (most + 0.1) * by_count:
            continue
        # What the scores would suggest if the positives had really become so few.
        of_positives = earlier @ rates / earlier.sum()
        of_negatives = (before - earlier) @ rates / (before - earlier).sum()
        if_real = seen * of_positives + (size - seen) * of_negatives
        noise = np.sqrt(size * more * np.average((rates - prevalence) ** 2, weights=before))
        if by_scores < min((by_count + if_real) / 2, by_count - 2 * noise):
            continue
        # Risen scores also suggest more positives than there are, but those are no fewer.
        if by_count - seen < (critical - 1) * np.sqrt(by_count * (1 - prevalence) * more):
            continue
        sureness = (by_scores - seen) / np.sqrt(after @ (rates * (1 - rates)) * more)
        if sureness > surest:
            found, surest = (first, float(seen / by_scores)), sureness
    return found
