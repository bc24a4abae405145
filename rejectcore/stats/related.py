"""Shares of rows that come in groups, such as a patient's visits. A group is one observation."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from rejectcore.core import Cases, Floats, Integers
from rejectcore.core.memo import cache_per_object

_MOST_BANDS = 100
_SAMPLED_ROWS, _FEWEST_SAMPLED_GROUPS = 500_000, 20_000


def chance_of_so_few(errors: Floats, sizes: Floats, rate: float, relatedness: float) -> float:
    """A p-value against "at least `rate` of all rows are errors", from each group's rows.

    This is Gaffke's (2005) test. It gives each group a random exponential weight, adds one unseen
    cluster of errors, and asks how often the errors then reach the rate. That cluster grows with
    the `relatedness`, from one row to a whole group. Where a group's rows are all alike, it is the
    binomial test on the groups.
    """
    from scipy.optimize import brentq

    row = sizes[sizes > 0].min(initial=1.0)
    unseen = row + relatedness * (_usual_size(sizes) - row)
    excess = np.append((errors - rate * sizes)[sizes > 0], (1 - rate) * unseen)
    if excess.sum() >= -1e-3 * math.sqrt(excess @ excess):
        return 1.0
    # The tail of a sum of exponentials, by the saddlepoint (Barndorff-Nielsen's r*).
    values, times = np.unique(excess / excess.max(), return_counts=True)
    tilt = brentq(lambda t: times @ (values / (1 - t * values)), 0, 1 - 1e-15)
    signed = math.sqrt(2 * times @ np.log1p(-tilt * values))
    scaled = tilt * math.sqrt(times @ np.square(values / (1 - tilt * values)))
    return float(ndtr(-signed - math.log(scaled / signed) / signed))


def effective_size(hits: Floats, sizes: Floats) -> float:
    """The plain random sample that would measure the share of hits as precisely as these groups.

    Half an unseen group of hits, and half of one without, keep it honest where hits are rare.
    """
    hits, sizes = hits / sizes.max(), sizes / sizes.max()
    unseen = _usual_size(sizes)
    total = sizes.sum() + unseen
    share = (hits.sum() + unseen / 2) / total
    squares = np.square(hits - share * sizes).sum() + unseen**2 * (0.5 - share * (1 - share))
    return float(share * (1 - share) * total**2 / squares)


def intraclass_correlation(
    values: NDArray[Any], groups: Integers, counts: Floats | None = None
) -> float:
    """How alike the values of one group are, from 0 to 1, by the analysis of variance.

    It is raised by one standard error, so that a few groups cannot pass for unrelated by luck.
    """
    times = np.ones(len(values)) if counts is None else counts
    sizes = np.bincount(groups, times)
    rows, count = float(sizes.sum()), np.count_nonzero(sizes)
    centred = values - np.average(values, weights=counts) if rows else values
    total = float(centred @ (times * centred))
    if count < 2 or rows == count or total == 0:
        return 1.0
    between = float((np.bincount(groups, times * centred) ** 2 / np.maximum(sizes, 1)).sum())
    within = max(total - between, 0) / (rows - count)
    between *= (1 + math.sqrt(2 / (count - 1) + 2 / (rows - count))) / (count - 1)
    size = (rows - sizes @ sizes / rows) / (count - 1)
    return float(np.clip((between - within) / (between + (size - 1) * within), 0, 1))


@cache_per_object
def relatedness(cases: Cases, label: int | None = None) -> float:
    """How alike a group's rows are: in one class's scores, or else in scores and labels."""
    cases = _some_groups(cases)
    rows = slice(None) if label is None else cases.is_positive == label
    ranks = np.unique(cases.scores[rows], return_inverse=True)[1].astype(np.float64)
    measures = [ranks] if label is not None else [ranks, cases.is_positive.astype(np.float64)]
    counts = None if cases.counts is None else cases.counts[rows]
    return max(intraclass_correlation(values, cases.members[rows], counts) for values in measures)


def _some_groups(cases: Cases) -> Cases:
    """Of very many rows in many groups, a random sample of whole groups."""
    if not cases.is_long:
        return cases
    groups = int(cases.members.max()) + 1
    share = max(_SAMPLED_ROWS / len(cases.scores), _FEWEST_SAMPLED_GROUPS / groups)
    return cases.take((np.random.default_rng(0).random(groups) < share)[cases.members])


def independent_cases(cases: Cases) -> float:
    """What the rows are worth as a plain random sample: from one a group, up to one a row."""
    if cases.groups is None:
        return cases.count
    sizes = np.bincount(cases.members, cases.counts).astype(np.float64)
    return round(cases.count / (1 + relatedness(cases) * (_usual_size(sizes) - 1)), 6)


def design_effect_of_bands(cases: Cases, share: float, confidence: float) -> float:
    """How many times the groups multiply the variance of a band that holds this share of the rows.

    The band is not known yet, so this measures each of the bands that tile the scores, and takes
    the largest effect that is beyond chance. Few groups measure it poorly, which Korn and
    Graubard's (1998) factor allows for.
    """
    if cases.groups is None:
        return 1.0
    from scipy.sparse import csr_array

    cases = _some_groups(cases)
    members, rows = cases.members, sum(cases.class_sizes())
    times = np.ones(len(members)) if cases.counts is None else cases.counts
    sizes = np.bincount(members, times).astype(np.float64)
    pairs = float(sizes @ sizes - rows)
    if pairs == 0 or len(sizes) < 2:
        return _usual_size(sizes)
    bands = min(max(round(1 / share), 2), _MOST_BANDS)
    places = np.unique(cases.scores, return_inverse=True)[1]
    ties = np.bincount(places, times)
    band = ((ties.cumsum() - ties) * bands // rows).astype(np.int64)[places]
    hits = csr_array((times, (band, members)), shape=(bands, len(sizes)))
    shares = hits.sum(axis=1) / rows
    spread = hits.power(2).sum(axis=1) - 2 * shares * (hits @ sizes) + shares**2 * (sizes @ sizes)
    is_used = (shares > 0) & (shares < 1)
    if not is_used.any():
        return _usual_size(sizes)
    effects = spread[is_used] / (rows * shares * (1 - shares))[is_used]
    by_chance = 2 * math.sqrt(2 * pairs) / rows
    effect = max(float(effects.mean()), float(effects.max()) - by_chance, 1.0)
    if confidence > 0.5:
        effect *= (stdtrit(len(sizes) - 1, confidence) / ndtri(confidence)) ** 2
    return min(effect, _usual_size(sizes))


def _usual_size(sizes: Floats) -> float:
    """The mean size of the group that a random row belongs to."""
    return float(sizes @ (sizes / sizes.sum())) if sizes.any() else 1.0
