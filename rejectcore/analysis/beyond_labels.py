"""Thresholds for the highest or the lowest scores, where none of those has a label.

A fit leaves a threshold infinite if no labelled score reaches it. A lender's rule would then
approve every loan that was never tried. Such a threshold comes from a logistic curve in its place.
"""

import math
from dataclasses import replace

import numpy as np

from rejectcore.analysis.capacity import capacity_of
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Costs, Rule
from rejectcore.core.amount_rule import AmountRule, AnyRule, as_table
from rejectcore.core.decimals import threshold_between
from rejectcore.core.rule import from_oriented, oriented
from rejectcore.stats.calibration import fit_calibrator

_BISECTIONS = 16


def beyond_labels(rule: AnyRule, cases: Cases, settings: Settings) -> AnyRule:
    """Every labelled case keeps its decision. Under a cap, reviews get dearer until it fits."""
    ranges = cases.selection.ranges if cases.selection else ()
    if not ranges or cases.blind is None:
        return rule
    table, sign = as_table(rule), cases.curve.sign
    scores, blind = cases.scores * sign, np.multiply(ranges, sign)
    top, bottom = float(scores.max()), float(scores.min())
    above = threshold_between(top, blind[blind > top].min()) if blind.max() > top else None
    below = threshold_between(blind[blind < bottom].max(), bottom) if blind.min() < bottom else None
    calibrator, typical = fit_calibrator(cases.curve, cases.scale), _costs(table, cases, settings)

    def moved(cut: float, guess: float) -> float:
        if cut == math.inf and above is not None:
            return max(guess, above)
        return min(guess, below) if cut == -math.inf and below is not None else cut

    def extended(pair: Rule, costs: Costs, surcharge: float) -> Rule:
        costs = replace(costs, reject=costs.reject + surcharge)
        if settings.defer and costs.reject >= costs.fp:
            guesses = (-math.inf, -math.inf)
        else:
            if settings.defer:  # a choice between two actions, of which the negative is to defer
                costs = Costs(fp=costs.fp, fn=costs.reject, tn=costs.reject, reject=costs.fp)
            guesses = oriented(calibrator.rule(costs, cases.curve.prior))
        lower, upper = map(moved, oriented(pair), guesses)
        return from_oriented(-math.inf if settings.defer else lower, upper, cases.direction)

    def at(surcharge: float) -> AnyRule:
        pairs = [extended(*each, surcharge) for each in zip(table.rules, typical, strict=True)]
        return pairs[0] if isinstance(rule, Rule) else AmountRule(table.starts, tuple(pairs))

    def keeps_cap(tried: AnyRule) -> bool:
        use = capacity_of(tried, cases, settings)
        return use is None or use.holds

    if keeps_cap(free := at(0.0)):
        return free
    low, high, best = 0.0, 2 * max(abs(each.fp) + abs(each.fn) for each in typical), rule
    for _ in range(_BISECTIONS):
        if keeps_cap(tried := at(middle := (low + high) / 2)):
            high, best = middle, tried
        else:
            low = middle
    return best


def _costs(table: AmountRule, cases: Cases, settings: Settings) -> list[Costs]:
    """For each band, at the mean of its amounts."""
    if settings.amount_costs is None:
        return [settings.required_costs]
    amounts = cases.columns["amount"]
    bands, amounts = table.band_of(amounts[amounts >= 0]), amounts[amounts >= 0]
    totals, sizes = (np.bincount(bands, each, len(table.starts)) for each in (amounts, None))
    batch = settings.amount_costs.at(np.maximum(totals / np.maximum(sizes, 1), 1e-6))
    return [batch[band] for band in range(len(table.starts))]
