"""Rules for a fallback whose own answers are in the file: a reviewer, a test or a bigger model.

A fallback errs most on the hard cases, so its errors are followed along the score. A review then
costs its price, and the fallback's errors at that score.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from rejectcore.core import Cases, Costs, Flags, Floats, Integers, Rule, roc
from rejectcore.core.amount_costs import AmountCosts, tables_of
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import within_cap
from rejectcore.core.rule import from_oriented
from rejectcore.core.sorted_class import take_rows
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.amount_pair import cheapest_band
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.blend import fit_blend
from rejectcore.stats.blended_rule import cut_among
from rejectcore.stats.placing import places_among
from rejectcore.stats.pools import Pools

_FEWEST_FOR_A_CURVE = 3  # right answers of the fallback in a class, and wrong ones
_BISECTIONS = 16


@dataclass(frozen=True, eq=False)
class _Sums:
    """By band of amounts and pool of scores, as shares of each class's weight."""

    cases: Floats  # with shape (cases and amounts, classes, bands, pools)
    errors: Floats  # the same, of the cases in which the fallback errs
    is_unknown: Flags  # by pool: whether no answer of the fallback stands for some case in it
    without_amount: Floats  # by class


def routing_pair(
    cases: Cases,
    costs: Costs | AmountCosts,
    prior: float,
    cap: float | None,
    *,
    is_smoothed: bool,
    defers: bool = False,
) -> Rule:
    """The cheapest pair on three blended curves if it `is_smoothed`, and else on these cases.

    It never routes a range of scores in which the fallback's answers are not known.
    """
    sums = _sums(cases, None)
    losses, sizes = _losses(cases, sums, costs, prior, is_smoothed=is_smoothed)
    steps, pools = losses[:-1, 0] - losses[1:, 0], _pools(cases)
    # A pool that no rule may route is larger than any cap.
    room = 1.5 if cap is None or cap == 1 else cap
    band = cheapest_band(steps, sizes[0] + 2 * sums.is_unknown, room, starts_lowest=defers)
    return _pair(pools, *band, cases)


def routing_table(
    cases: Cases, starts: Sequence[float], costs: AmountCosts, prior: float, cap: float | None
) -> AmountRule:
    """A pair for each band of amounts. A cap is one surcharge on a review that all bands share."""
    sums, pools = _sums(cases, tuple(starts)), _pools(cases)
    losses, sizes = _losses(cases, sums, costs, prior, is_smoothed=True)
    prohibitive = 4 * float(np.abs(losses / np.where(sizes > 0, sizes, np.inf)).max()) + 1
    below = np.column_stack([np.zeros(len(sizes)), sizes.cumsum(axis=1)])
    bands, unrouted = np.arange(len(sizes)), np.array([1 - prior, prior]) @ sums.without_amount

    def cheapest(surcharge: float) -> tuple[Integers, Integers]:
        review = losses[1] + surcharge * sizes + 2 * np.abs(losses).sum() * sums.is_unknown
        steps = np.array([losses[0] - review, review - losses[2]]).cumsum(axis=2)
        as_lower, as_upper = np.pad(steps, ((0, 0), (0, 0), (1, 0)))
        lasts = (np.minimum.accumulate(as_lower, axis=1) + as_upper).argmin(axis=1)
        is_before = np.arange(as_lower.shape[1]) <= lasts[:, None]
        return np.where(is_before, as_lower, np.inf).argmin(axis=1), lasts

    def fits(firsts: Integers, lasts: Integers) -> bool:
        reviewed = float((below[bands, lasts] - below[bands, firsts]).sum() + unrouted)
        return cap is None or within_cap(reviewed, cap)

    if not fits(*(best := cheapest(0.0))):
        low, high, best = 1e-9 * prohibitive, prohibitive, cheapest(prohibitive)
        for _ in range(_BISECTIONS):
            if fits(*(tried := cheapest(middle := (low * high) ** 0.5))):
                high, best = middle, tried
            else:
                low = middle
    pairs = (_pair(pools, int(first), int(last), cases) for first, last in zip(*best, strict=True))
    return AmountRule(tuple(starts), tuple(pairs))


def chances_of_positive(cases: Cases, prior: float) -> Floats:
    """Each case's, on the blended curve."""
    return np.asarray(_chances_by_pool(cases, prior)[_places(cases)])


def _pair(pools: Pools, first: int, last: int, cases: Cases) -> Rule:
    lower, upper = (cut_among(pools, at, at) for at in (first, last))
    return from_oriented(lower, upper, cases.direction)


def _pools(cases: Cases) -> Pools:
    return fit_blend(cases.curve, cases.scale).pools


def _places(cases: Cases) -> NDArray[np.int32]:
    places = places_among(_pools(cases).lowest, cases.scores, cases.curve.sign)
    places -= 1
    return places


def _chances_by_pool(cases: Cases, prior: float) -> Floats:
    log_ratios = fit_blend(cases.curve, cases.scale).log_ratios
    return np.asarray(expit(log_ratios + np.log(prior / (1 - prior))))


@cache_per_object
def _sums(cases: Cases, starts: tuple[float, ...] | None) -> _Sums:
    """Without `starts` there is one band, which takes the cases without an amount too."""
    errors, count, places = cases.columns["fallback"], len(_pools(cases)), _places(cases)
    bands = len(starts) if starts else 1
    cells = cases.is_positive * np.int32((bands + 1) * count) + places
    if starts:
        amounts = cases.columns["amount"]
        cells += count * np.where(
            amounts >= 0, np.searchsorted(starts, amounts, "right") - 1, bands
        )
    units = np.array([[[side.weight]] for side in cases.curve.sides])

    def summed(values: Floats | None) -> Floats:
        if cases.weights is not None:
            values = cases.weights if values is None else values * cases.weights
        sums = np.zeros(2 * (bands + 1) * count)
        for chunk in chunks(len(cells)):
            sums += np.bincount(cells[chunk], None if values is None else values[chunk], len(sums))
        return np.asarray(sums.reshape(2, bands + 1, count) / units)

    def with_amounts(values: Floats | None) -> Floats:
        plain = summed(values)
        if cases.amounts is None:
            return np.array([plain, np.zeros_like(plain)])
        amounts = filled_amounts(cases)
        return np.array([plain, summed(amounts if values is None else values * amounts)])

    is_unknown = np.isnan(errors)
    every, wrong = (
        with_amounts(None),
        with_amounts(np.where(is_unknown, 1, errors) if is_unknown.any() else errors),
    )
    unknown_pools = np.bincount(places[is_unknown], minlength=count) > 0
    return _Sums(every[:, :, :-1], wrong[:, :, :-1], unknown_pools, every[0, :, -1].sum(axis=1))


def _losses(
    cases: Cases, sums: _Sums, costs: Costs | AmountCosts, prior: float, *, is_smoothed: bool
) -> tuple[Floats, Floats]:
    """What each band and pool costs in each zone, and its share of all cases."""
    shares = np.array([1 - prior, prior])[:, None, None]
    every, wrong = sums.cases * shares, sums.errors * shares
    if is_smoothed:
        chances = _chances_by_pool(cases, prior)
        every = every.sum(axis=1, keepdims=True) * np.array([1 - chances, chances])[:, None]
        wrong = every * _error_rates(cases)[:, None]
    tables = tables_of(costs)
    stakes = tables[:, [0, 1], [2, 0]] - tables[:, [0, 1], [0, 2]]
    losses = np.einsum("kcz,kcbp->zbp", tables, every)
    losses[1] += np.einsum("kc,kcbp->bp", stakes, wrong)
    return losses, every[0].sum(axis=0)


@cache_per_object
def _error_rates(cases: Cases) -> Floats:
    """By class and pool: the blended chance that the fallback errs."""
    pools, errors = _pools(cases), cases.columns["fallback"]
    factors = cases.columns.get("fallback_weight")
    rates = np.empty((2, len(pools)))
    for label in (0, 1):
        rows = cases.is_positive == label
        rows &= True if factors is None else factors > 0
        is_wrong = take_rows(errors > 0, rows)
        weights = None if factors is None else factors[rows].astype(np.float64)
        if cases.weights is not None:
            weights = cases.weights[rows] * (1 if weights is None else weights)
        wrong = int(np.count_nonzero(is_wrong))
        if min(wrong, len(is_wrong) - wrong) < _FEWEST_FOR_A_CURVE:
            rates[label] = (wrong + 0.5) / (len(is_wrong) + 1)
            continue
        # The curve is of its saying positive, which rises with the score in either class.
        says_positive = is_wrong ^ bool(label)
        curve = roc(
            says_positive,
            take_rows(cases.scores, rows),
            sample_weight=weights,
            direction=cases.direction,
        )
        blend = fit_blend(curve, cases.scale)
        expected = blend.shares * [[1 - curve.prior], [curve.prior]]
        places = np.maximum(blend.pools.lowest.searchsorted(pools.lowest, "right") - 1, 0)
        rates[label] = (expected[1 - label] / expected.sum(axis=0))[places]
    return rates
