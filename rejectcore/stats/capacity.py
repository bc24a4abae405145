"""A cap on rejects that holds on new data, not only on the sample."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import betainc

from rejectcore.core import Cases, Curve, Floats, Rule, Scores, SortedClass, prior_of
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import at_prior, rule_rates, within_cap
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.related import design_effect_of_bands

_MOST_PROBES = 100_000
_SEARCHES, _FULL = 14, 0.99  # a search for a cap ends once so much of the room is used
Fitted = TypeVar("Fitted", bound=AnyRule)


def most_events(cases: float, rate: float, risk: float) -> int:
    """The largest k with BinomCDF(k; cases, rate) <= risk, or -1 if there is none.

    >>> [most_events(n, 0.02, 0.05) for n in (148, 149, 236, 313)]
    [-1, 0, 1, 2]
    """
    allowed, too_many = -1, int(cases)
    while too_many - allowed > 1:
        middle = (allowed + too_many) // 2
        if betainc(cases - middle, middle + 1, 1 - rate) <= risk:
            allowed = middle
        else:
            too_many = middle
    return allowed


def effective_cases(by_class: Iterable[float], prior: float) -> float:
    """The size of a plain sample that is as precise as these negatives and positives at a prior."""
    negatives, positives = by_class
    return round(float(1 / ((1 - prior) ** 2 / negatives + prior**2 / positives)), 6)


@cache_per_object
def cap_on_sample(
    cases: Cases, prior: float | None, cap: float, confidence: float | None, is_searched: bool
) -> float:
    """The share of the scored cases that a rule may review, so that the cap holds.

    With a `confidence` it holds on new cases, and otherwise on these. Rows without a score go to
    review whatever the rule, so they come off first; below 0, they alone exceed the cap. A band
    that `is_searched` for among many may look small by luck, which takes a wider margin.
    """
    counted = cases.as_the_cap_counts(prior)
    prior = prior_of(counted.curve, prior)
    unscored = counted.unscored_share(prior)
    if confidence is not None and 0 < cap < 1:
        size = effective_cases((side.effective_cases for side in counted.curve.sides), prior)
        bands = 1.0
        if is_searched:
            bands = searched_bands(cap, size, counted.count, _heavy_ties(counted.curve, cap))
        size /= (1 - unscored) * design_effect_of_bands(cases, cap, confidence)
        cap = allowed_share(cap, confidence, size, bands)
    return (cap - unscored) / (1 - unscored) if unscored else cap


def share_reviewed(rule: AnyRule, cases: Cases, prior: float | None) -> float:
    """The share of the scored cases in the rule's review zone, as the cap counts them."""
    return float(zone_shares(rule, cases.as_the_cap_counts(prior), prior)[1])


def zone_shares(rule: AnyRule, counted: Cases, prior: float | None) -> Floats:
    if isinstance(rule, Rule):
        rates = rule_rates(rule, counted.curve)
    else:
        counts, weights = np.zeros((2, 3)), counted.weights
        for chunk in chunks(len(counted.scores)):
            cells = 3 * counted.is_positive[chunk] + zones_of_cases(rule, counted, chunk)
            counts += np.bincount(cells, None if weights is None else weights[chunk], 6).reshape(
                2, 3
            )
        rates = counts / counts.sum(axis=1, keepdims=True)
    return np.asarray(at_prior(rates, prior_of(counted.curve, prior)).sum(axis=0))


def fit_within_rows(
    fit: Callable[[float | None], Fitted], cases: Cases, prior: float | None, allowed: float
) -> Fitted:
    """A rule that keeps a cap which is not counted on the weighted cases that it is fitted on.

    `fit` caps the share of those, so this searches for the largest such cap that will do.
    """
    if within_cap(share_reviewed(free := fit(None), cases, prior), allowed):
        return free
    low, high, tried, best = 0.0, 1.0, allowed, None
    for step in range(_SEARCHES):
        share = share_reviewed(rule := fit(tried), cases, prior)
        if not within_cap(share, allowed):
            high = tried
        elif share >= _FULL * allowed:
            return rule
        else:
            low, best = tried, rule
        scaled = tried * (1 + _FULL) / 2 * allowed / share if share else high
        tried = scaled if low < scaled < high and step < _SEARCHES / 3 else (low + high) / 2
    return best or fit(0.0)


@dataclass(frozen=True)
class CapUse:
    """What a rule takes of a cap on review. Shares are of all rows, with and without a score."""

    cap: float
    confidence: float | None
    share: float  # that goes to review
    unscored: float  # the part of it that has no score
    holds: bool  # on new cases with that confidence, or else on the sample
    is_by_weight: bool = False  # whether the shares are of the weight, and not of rows

    @property
    def is_exceeded(self) -> bool:
        """Whether the rule is over the cap on the sample already."""
        return not within_cap(self.share, self.cap)

    @property
    def of_capacity(self) -> float:
        return self.share / self.cap if self.cap else 0.0


def cap_use(
    rule: AnyRule, cases: Cases, prior: float | None, cap: float, confidence: float | None
) -> CapUse:
    counted, scored = cases.as_the_cap_counts(prior), share_reviewed(rule, cases, prior)
    unscored = counted.unscored_share(prior_of(counted.curve, prior))
    allowed = cap_on_sample(cases, prior, cap, confidence, False)
    holds = allowed >= 0 and within_cap(scored, allowed)
    share = unscored + (1 - unscored) * scored
    return CapUse(cap, confidence, share, unscored, holds, is_weighted(counted.curve))


def allowed_share(cap: float, confidence: float, size: float, bands: float) -> float:
    """The largest share of a plain sample that shows each of so many bands to be under the cap."""
    return max(most_events(size, cap, (1 - confidence) / bands), 0) / size


def searched_bands(cap: float, size: float, count: int, ties: Floats) -> float:
    """How many chances a search has to pass a band that is truly too large.

    A band of distinct scores is filled to a set number of cases wherever it lies, so choosing
    among such bands favours none. A band of tied scores is taken only if it happens to fit, so
    each one that holds about as many cases as the cap allows is one more chance. `ties` has the
    number of cases at each heavily tied score, in order, and `size` is the effective `count`.
    """
    if size < 0.99 * count:  # any of some 1 / cap bands may hold too few of the heavy cases
        return 1 / cap
    noise = math.sqrt(cap * count)  # what a band's count varies by
    sizes = np.append(ties, ties[1:] + ties[:-1])  # a band of one tied score, or of two
    nearly_fit = (sizes >= cap * count - 3 * noise) & (sizes <= cap * count + 2 * noise)
    return float(np.clip(np.count_nonzero(nearly_fit) / 2, 1, max(1 / cap, 1)))


def heavy_tie(cap: float, count: int) -> float:
    """From how many cases on a tied score matters to a cap."""
    return max(math.sqrt(cap * count) / 2, 2)


def _heavy_ties(curve: Curve, cap: float) -> Floats:
    fewest = heavy_tie(cap, curve.positives + curve.negatives)
    tied = np.unique(np.concatenate([_tied_scores(side, fewest / 2) for side in curve.sides]))
    sizes = np.zeros(len(tied))
    for side in curve.sides:
        first, last = (side.mass_below(side.position(tied, end)) for end in ("left", "right"))
        sizes += (last - first) * (side.cases / side.mass)
    return np.asarray(sizes[sizes >= fewest - 1e-9])


def _tied_scores(side: SortedClass, size: float) -> Scores:
    """The scores that about `size` or more cases of a class share."""
    probes = int(min(2 * side.cases / max(size, 2), _MOST_PROBES)) + 1
    scores = side.values[side.rows_at(np.linspace(0, 1, probes))]
    return np.asarray(scores[1:][scores[1:] == scores[:-1]])
