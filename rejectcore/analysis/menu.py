"""For a user who knows only the review capacity: a few rules that each fill it."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Costs, Floats, Rule, prior_of
from rejectcore.core.outcome import at_prior, rule_rates
from rejectcore.methods import BLENDED, CAPACITY
from rejectcore.stats.blind_rows import on_all_rows

_MOST_ROWS = 5
_ROUND = [float(f"{digit}e{power}") for power in range(-6, 12) for digit in (1, 2, 5)]
_LEAST_WEIGHT = 0.01
_PAST_BALANCE = 5  # times the weight at which both classes count alike


@dataclass(frozen=True, eq=False)
class Offer:
    """It is the cheapest rule if a false alarm costs 1, a miss its weight, and a review little."""

    miss_weight: float
    dearest_review: float  # a round number, up to which the rule stays as it is
    rule: Rule
    table: Floats  # 2×3 shares of the cases


def menu_of(cases: Cases, settings: Settings) -> list[Offer]:
    """From fewest misses to fewest false alarms. The adopted weight always has a row."""
    prior = prior_of(cases.curve, settings.prior)

    def offer(weight: float) -> Offer:
        rule = CAPACITY.fit(cases, replace(settings, miss_weight=weight))
        table = at_prior(rule_rates(rule, cases.curve), prior)
        return Offer(weight, 0.0, rule, on_all_rows(table, rule, cases, settings.prior))

    heaviest = _PAST_BALANCE * max((1 - prior) / prior, 1)
    lightest = _LEAST_WEIGHT * min((1 - prior) / prior, 1)
    distinct: list[Offer] = []
    for each in map(offer, (weight for weight in _ROUND if lightest <= weight <= heaviest)):
        if distinct and each.table[0, 2] <= distinct[-1].table[0, 2]:
            distinct.pop()  # this one has no more false alarms
        if not distinct or each.table[1, 0] < distinct[-1].table[1, 0]:
            distinct.append(each)
    spread = np.unique(np.linspace(0, len(distinct) - 1, _MOST_ROWS).round().astype(int))
    rows = {distinct[at].miss_weight: distinct[at] for at in spread}
    if settings.miss_weight is not None:
        rows[settings.miss_weight] = offer(settings.miss_weight)
    return [_priced(rows[weight], cases, settings) for weight in sorted(rows, reverse=True)]


def _priced(offer: Offer, cases: Cases, settings: Settings) -> Offer:
    def differs(price: float) -> bool:
        costs = Costs(fp=1, fn=offer.miss_weight, reject=price)
        return BLENDED.fit(cases, replace(settings, costs=costs, rule=None)) != offer.rule

    prices = [price for price in _ROUND if price < min(offer.miss_weight, 1)]
    alike = bisect_left(prices, True, key=differs)
    return replace(offer, dearest_review=prices[alike - 1] if alike else 0.0)
