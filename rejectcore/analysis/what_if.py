"""How the answer moves when the reject cost, the review capacity or a guessed cost does."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

import numpy as np

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Curve, Floats, InputError, prior_of
from rejectcore.core.costs import COST_NAMES, ROUNDING, CostBatch, Costs
from rejectcore.core.outcome import Outcome, evaluate, expected_cost, zone_rates
from rejectcore.core.roc_rule import roc_rule, roc_thresholds
from rejectcore.core.rule import Rule, from_oriented
from rejectcore.methods import METHODS

NEARLY_BEST = 0.01
EXTRA_CAPACITY = 0.01


@dataclass(frozen=True)
class RejectCostSweep:
    reject_costs: Floats
    rule_costs: dict[str, Floats]
    present: float
    break_even: float


def sweep_reject_cost(
    cases: Cases, settings: Settings, costed_on: Curve | None = None
) -> RejectCostSweep:
    """Each rule's cost, refitted as the reject cost runs from nothing to past the break-even."""
    curve, costs, cap = cases.curve, settings.required_costs, settings.max_reject_rate
    prior = prior_of(curve, settings.prior)
    marks = [costs.reject, costs.break_even]
    start, end = min(0.0, *marks), max(marks)
    steps = np.linspace(start, end + ((end - start) / 5 or 1), 60 if cap is None else 20)
    batch = _at_reject_costs(costs, np.union1d(steps, marks))

    thresholds = {
        method.key: method.thresholds(cases, settings, batch)
        for method in METHODS.usable(cases, settings)
        if method.follows_costs and method.is_quick
    }
    rule_costs = {
        kind: expected_cost(zone_rates(costed_on or curve, *pair), batch, prior)
        for kind, pair in thresholds.items()
    }
    return RejectCostSweep(batch.reject, rule_costs, costs.reject, costs.break_even)


def trade_off(curve: Curve, costs: Costs, prior: float | None = None) -> list[Outcome]:
    """The cheapest rule at each reject rate, from none to far more than pays."""
    prior = prior_of(curve, prior)
    best = evaluate(roc_rule(curve, costs, prior=prior), curve, costs, prior=prior)
    # Denser near 0, where real capacities lie; short decimals, since a click makes one the cap.
    caps = {float(f"{cap:.2g}") for cap in best.reject_rate * np.linspace(0, 1, 30) ** 1.5}
    rules = {roc_rule(curve, costs, prior=prior, max_reject_rate=cap) for cap in [*caps, None]}
    # Wider bands than the best are those that a cheaper review would justify.
    free = min(costs.reject, costs.break_even - min(costs.fp - costs.tn, costs.fn - costs.tp))
    cheaper = _at_reject_costs(costs, np.linspace(free, min(costs.reject, costs.break_even), 40))
    for lower, upper in zip(*roc_thresholds(curve, cheaper, prior), strict=True):
        rules.add(from_oriented(lower, upper, curve.direction))
    outcomes = (evaluate(rule, curve, costs, prior=prior) for rule in rules)
    return sorted(outcomes, key=lambda outcome: (outcome.reject_rate, outcome.cost))


def cap_allowing(reject_rate: float) -> float:
    """The shortest cap, of up to three digits, that lets this reject rate through.

    >>> cap_allowing(0.12345), cap_allowing(0.07)
    (0.124, 0.07)
    """
    return min(float(Context(3, ROUND_CEILING).create_decimal(f"{reject_rate:.12g}")), 1.0)


@dataclass(frozen=True)
class CapEffect:
    """What the cap on reviews costs, per case and on the fitting data."""

    allowed: float  # the share of this sample that may be rejected
    binds: bool
    cost: float  # of having the cap
    extra_capacity_saves: float


def cap_effect(cases: Cases, settings: Settings) -> CapEffect | None:
    curve, cap, allowed = cases.curve, settings.max_reject_rate, settings.cap_on(cases)
    if allowed is None or cap is None:
        return None
    caps = (cap, min(cap + EXTRA_CAPACITY, 1), 1)
    rules = [
        settings.best_method.fit(cases, replace(settings, max_reject_rate=each)) for each in caps
    ]
    capped, roomier, free = (
        evaluate(rule, curve, settings.required_costs, prior=settings.prior).cost for rule in rules
    )
    return CapEffect(allowed, rules[0] != rules[2], max(capped - free, 0), max(capped - roomier, 0))


def cost_ranges(
    rule: Rule, cases: Cases, settings: Settings
) -> dict[str, tuple[float, float]] | None:
    """For each cost, the range over which this rule stays within 1% of a refit for that cost.

    Costs can be negative, so both rules are measured above the cost of giving every case its
    cheapest outcome. None if the rule is not that close even now.
    """
    curve, costs = cases.curve, settings.required_costs

    def nearly_best(**changed: float) -> bool:
        try:
            guess = replace(costs, **changed)
        except InputError:
            return False
        best = settings.best_method.fit(cases, replace(settings, costs=guess))
        ours, least = (evaluate(each, curve, guess, prior=settings.prior) for each in (rule, best))
        floor = CostBatch.of(guess).table[0].min(axis=1) @ [1 - ours.prior, ours.prior]
        slack = ROUNDING * (abs(ours.cost) + abs(floor))
        return bool(ours.cost - floor <= (1 + NEARLY_BEST) * (least.cost - floor) + slack)

    def reach(name: str, sign: int) -> float:
        start = getattr(costs, name)
        step = abs(start) or min(costs.fp - costs.tn, costs.fn - costs.tp)
        return _last_holding(lambda value: nearly_best(**{name: value}), start, sign * step / 64)

    if not nearly_best():
        return None
    return {name: (reach(name, -1), reach(name, 1)) for name in COST_NAMES}


def _last_holding(holds: Callable[[float], bool], start: float, step: float) -> float:
    """Walks out in growing steps until `holds` fails, then bisects the last step."""
    inside = start
    for power in range(15):
        outside = start + step * 4.0**power
        if not holds(outside):
            break
        inside = outside
    else:
        return math.copysign(math.inf, step)
    for _ in range(14):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _at_reject_costs(costs: Costs, reject_costs: Floats) -> CostBatch:
    """These costs at each of the reject costs that keeps them valid."""

    def batch(rejects: Floats) -> CostBatch:
        fp, fn, tp, tn = (
            np.full(len(rejects), cost) for cost in (costs.fp, costs.fn, costs.tp, costs.tn)
        )
        return CostBatch(fp, fn, rejects, tp, tn, costs.reviewer_miss, costs.reviewer_false_alarm)

    return batch(reject_costs[~batch(reject_costs).misordered])
