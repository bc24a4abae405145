"""Labels that something chose, such as an old rule: how to notice that, and how to correct it.

The rows are sorted into strata in which a label is about equally likely, and each labelled row is
weighted by its stratum's rows over its labelled rows. docs/history.md has the method.
"""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import kolmogorov, xlogy

from rejectcore.core import Cases, Flags, Floats, Integers, Scores
from rejectcore.core.curve import sign_of
from rejectcore.core.history import Selection
from rejectcore.stats.placing import places_among
from rejectcore.stats.zones import wilson

BLIND = -1  # the stratum of the rows that no label stands for
UNLIKELY = 0.001
_FEWEST_BLANKS, _LEAST_BLANK_SHARE, _LEAST_DISTANCE = 10, 0.02, 0.05  # that matter
_FEWEST_LABELS = 10  # in a stratum
_MOST_CUTS, _MOST_TESTED, _MOST_RANGES, _MOST_CATEGORIES = 2_000, 1_000_000, 5, 12
_MARGIN = 0.05  # to which a sample from the blind rows is to tell their share of positives


def goes_with(values: NDArray[Any], is_labelled: Flags, rare: int, effect: float = 1.0) -> bool:
    """Whether having a label depends on these values, beyond chance and by enough to matter.

    That is Kolmogorov and Smirnov's test, and one for a run without labels. Few blanks matter if
    they lie at one end, among as many rows as the `rare` class has. `effect` is the design effect.
    """
    step = -(-len(values) // _MOST_TESTED)
    labelled, blank = _sorted_apart(values[::step], is_labelled[::step])
    if len(blank) < _FEWEST_BLANKS or not len(labelled):
        return False
    every, rare = np.sort(np.concatenate([labelled, blank])), max(rare // step, 20)
    rare = min(rare, len(every))
    at_ends = (blank < every[rare - 1]).sum(), (blank > every[-rare]).sum()
    if max(len(blank) / len(every), max(at_ends) / rare) < _LEAST_BLANK_SHARE:
        return False
    distance = np.abs(_share_up_to(labelled, every) - _share_up_to(blank, every)).max()
    size = len(labelled) * len(blank) / len(every) / effect
    if distance >= _LEAST_DISTANCE and kolmogorov(distance * math.sqrt(size)) < UNLIKELY:
        return True
    return _run_without_labels(labelled, blank, effect) is not None


def weights_stand_for_blanks(values: NDArray[Any], is_labelled: Flags, weights: Floats) -> bool:
    """Whether the labelled rows, once weighted, are distributed as all the rows are."""
    order = values[is_labelled].argsort()
    labelled, own = values[is_labelled][order], weights[is_labelled][order]
    weighted = (own.cumsum() / own.sum())[labelled.searchsorted(labelled, "right") - 1]
    distance = np.abs(weighted - _share_up_to(np.sort(values), labelled)).max()
    return bool(kolmogorov(distance * own.sum() / math.sqrt(own @ own)) > 0.05)


def strata_of(values: NDArray[Any], is_labelled: Flags) -> Integers:
    """Each row's stratum by a number, such as an older score. Those without one form their own."""
    is_known = ~np.isnan(values)
    probed = np.unique(values[:: -(-len(values) // 10_000)])
    if len(probed) <= _MOST_CATEGORIES:
        return strata_of_categories(np.unique(values, return_inverse=True)[1], is_labelled)
    labelled, blank = _sorted_apart(values, is_labelled)
    runs: list[tuple[float, float]] = []
    while True:
        cuts = _cuts(labelled, blank)
        parts = (np.split(each, each.searchsorted(cuts)) for each in (labelled, blank))
        found = [*filter(None, map(_run_without_labels, *parts))]
        if not found or len(runs) >= _MOST_RANGES:
            break
        runs += found
        for low, high in found:
            blank = blank[(blank < low) | (blank > high)]
    strata = np.where(is_known, places_among(cuts, values), len(cuts) + 1)
    for low, high in runs:
        strata[(low <= values) & (values <= high)] = BLIND
    if not is_labelled[~is_known].any():
        strata[~is_known] = BLIND
    return strata


def strata_of_categories(codes: Integers, is_labelled: Flags) -> Integers:
    """Each category is a stratum. One that may lack labels by chance joins the largest."""
    rows, labels = np.bincount(codes), np.bincount(codes, is_labelled)
    strata = np.arange(len(rows))
    is_sure = (1 - is_labelled.mean()) ** rows < UNLIKELY
    strata[labels == 0] = np.where(is_sure, BLIND, labels.argmax())[labels == 0]
    return strata[codes]


def with_selection(rows: Cases, strata: Integers, by: str | None) -> Cases:
    """These rows, labelled or not, with what `Cases.usable` needs to correct for the selection."""
    is_labelled, is_scored = rows.is_labelled, ~np.isnan(rows.scores)
    is_blind, places = (strata == BLIND) & is_scored, strata - BLIND
    sizes, labels = np.bincount(places, is_scored), np.bincount(places, is_labelled & is_scored)
    factors = np.where(labels > 0, sizes / np.maximum(labels, 1), 1)
    columns = dict(rows.columns)
    if (factors != 1).any():
        columns["label_weight"] = factors[places]
    ranges: tuple[tuple[float, float], ...] = ()
    if is_blind.any():
        weighted = replace(rows, columns=columns).usable()
        least, most, ranges = _bounds(weighted, rows.scores[is_blind], is_ordered=by is not None)
        for role, bound in (("least", least), ("most", most)):
            columns[role] = np.full(len(strata), np.nan, np.float32)
            columns[role][is_blind] = bound
    return replace(rows, columns=columns, selection=Selection(by, ranges))


def cases_to_label(blind_rows: int) -> int:
    """A random sample of so many tells their share of positives to five points, at 95%.

    >>> cases_to_label(100), cases_to_label(1022), cases_to_label(10**6)
    (80, 280, 390)
    """
    unlimited = (1.96 * 0.5 / _MARGIN) ** 2
    return min(10 * math.ceil(unlimited / (1 + unlimited / blind_rows) / 10), blind_rows)


def _sorted_apart(values: NDArray[Any], is_labelled: Flags) -> tuple[Floats, Floats]:
    is_known = ~np.isnan(values)
    return np.sort(values[is_labelled & is_known]), np.sort(values[~is_labelled & is_known])


def _share_up_to(ascending: Floats, marks: Floats) -> Floats:
    return ascending.searchsorted(marks, "right") / len(ascending)


def _run_without_labels(
    labelled: Floats, blank: Floats, effect: float = 1.0
) -> tuple[float, float] | None:
    """The ends of the longest run of blanks, if labels at random would hardly leave one so long."""
    starts = np.append(0, blank.searchsorted(labelled, "right"))
    ends = np.append(blank.searchsorted(labelled, "left"), len(blank))
    at, labels = int((ends - starts).argmax()), len(labelled)
    run = int(ends[at] - starts[at])
    chance = (labels + 1) * (1 - run / (labels + len(blank) or 1)) ** (labels / effect)
    if run < _FEWEST_BLANKS or chance >= UNLIKELY:
        return None
    return float(blank[starts[at]]), float(blank[ends[at] - 1])


def _cuts(labelled: Floats, blank: Floats) -> Floats:
    """Where strata start. A split must gain log(rows) in the log likelihood of a label."""
    quantiles = (each[:: -(-len(each) // _MOST_CUTS) or 1] for each in (labelled, blank))
    marks = np.unique(np.concatenate([*quantiles]))
    labels, blanks = (np.append(each.searchsorted(marks), len(each)) for each in (labelled, blank))
    penalty = math.log(len(labelled) + len(blank) or 1)

    def likelihood(start: Any, end: Any) -> Any:
        some, none = labels[end] - labels[start], blanks[end] - blanks[start]
        rows = np.maximum(some + none, 1)
        return xlogy(some, some / rows) + xlogy(none, none / rows)

    cuts, spans = [], [(0, len(marks))]
    while spans:
        start, end = spans.pop()
        inner = np.arange(start + 1, end)
        fewest = np.minimum(labels[inner] - labels[start], labels[end] - labels[inner])
        inner = inner[fewest >= _FEWEST_LABELS]
        gains = likelihood(start, inner) + likelihood(inner, end) - likelihood(start, end)
        if len(gains) and gains.max() > penalty:
            cuts.append(best := int(inner[gains.argmax()]))
            spans += pairwise((start, best, end))
    return marks[sorted(cuts)]


def _bounds(
    labelled: Cases, blind_scores: NDArray[Any], *, is_ordered: bool
) -> tuple[Floats, Floats, tuple[tuple[float, float], ...]]:
    """The least and the most that each blind row's chance of being positive may be, and the ranges.

    Where the blind rows fill ranges of scores, a range is taken to have no fewer positives than the
    tenth of the labelled rows just below it, and no more than the tenth just above.
    """
    sign = sign_of(labelled.direction)
    scores, blind = labelled.scores * sign, blind_scores * sign
    ascending, least, most = np.sort(scores), np.zeros(len(blind)), np.ones(len(blind))
    places = ascending.searchsorted(blind)
    gaps = np.flatnonzero(np.bincount(places))
    is_apart = not (ascending.take(places, mode="clip") == blind).any()
    if not (is_ordered and is_apart and len(gaps) <= _MOST_RANGES):
        return least, most, ()
    weights = np.ones(len(scores)) if labelled.weights is None else labelled.weights
    tenth, ranges = max(len(scores) // 10, 1), []

    def share_of_positives(neighbours: Scores) -> tuple[float, float]:
        if not len(neighbours):
            return 0.0, 1.0
        rows = (neighbours[0] <= scores) & (scores <= neighbours[-1])
        own = weights[rows]
        share = wilson(own @ labelled.is_positive[rows] / own.sum(), own.sum() ** 2 / (own @ own))
        return share.low, share.high

    for gap in gaps.tolist():
        low = share_of_positives(ascending[max(gap - tenth, 0) : gap])[0]
        high = share_of_positives(ascending[gap : gap + tenth])[1]
        inside = places == gap
        least[inside], most[inside] = sorted((low, high))
        ranges.append((float(blind_scores[inside].min()), float(blind_scores[inside].max())))
    return least, most, tuple(sorted(ranges))
