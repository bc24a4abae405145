"""What the adopted rule loses if all the costs are off together, each by up to a factor."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.settings import Settings
from rejectcore.core import Control, CostBatch, Costs, Floats, InputError, inputs
from rejectcore.core.amount_costs import PER_AMOUNT, AmountCosts
from rejectcore.core.costs import COST_NAMES
from rejectcore.core.memo import cache_per_object
from rejectcore.methods.by_amount import TABLE
from rejectcore.stats.excess_cost import ExpectedAmounts, ExpectedClasses

USUAL_FACTOR, LARGEST_FACTOR = 2.0, 100.0
_POINTS = 128
_ROUNDING = 1e-9  # of the largest cost that is compared

AnyCosts = TypeVar("AnyCosts", Costs, AmountCosts)


@dataclass(frozen=True)
class CostsWithin:
    """An excess is the cost above that of the best rule for the true costs, as a share of it."""

    factor: float
    mean_excess: float
    worst_excess: float
    worst_costs: dict[str, float]  # by option, those that vary
    # The shares of the settings in which the rule is cheaper than today's thresholds, and dearer.
    beats_current: float | None
    loses_to_current: float | None
    left_out: float  # the share of the settings that are no valid costs


def require_costs_within(analysis: Analysis, factor: object) -> float | None:
    """The factor that a user gave, if any. It refuses one that `costs_within` cannot answer for."""
    if factor is None:
        return None
    value = inputs.finite_number(factor, "The factor for the costs", "costs_within")
    if not 1 <= value <= LARGEST_FACTOR:
        raise InputError(
            f"The factor for the costs is {value:g}",
            f"give one from 1 to {LARGEST_FACTOR:g}, such as 2 for half to double",
            "costs_within",
        )
    return costs_within(analysis, float(value)).factor


def why_not_on_curve(analysis: Analysis) -> str | None:
    """Why the scores and labels alone do not tell what a rule costs, without a full stop."""
    if analysis.settings.has_fallback:
        return "Other costs cannot be tried with a fallback's own errors"
    if analysis.cases.blind is not None:
        return "Other costs cannot be tried where some rows have no labelled case to stand for them"
    return None


@cache_per_object
def costs_within(analysis: Analysis, factor: float) -> CostsWithin:
    """Keeps the rule, and prices it on the blended curve at other costs. A cost of 0 stays 0.

    The mean is over points spread evenly in the logarithms of the costs. The worst is sought at
    the corners too, where every cost is at an end of its range.
    """
    settings = analysis.settings
    leave_out = ("leave out ", Control("costs_within"))
    if problem := why_not_on_curve(analysis):
        raise InputError(problem, leave_out)
    if not analysis.chosen.keeps_cap:
        raise InputError(
            "This rule breaks the cap, so it cannot be set against the best one that keeps it",
            ("use ", Control("rule", settings.methods.recommended), ", or raise the cap"),
        )
    guesses = _guesses(settings)
    values = np.array([*guesses.values()]) * factor ** _exponents(len(guesses))
    tried = [dict(zip(guesses, row, strict=True)) for row in values.tolist()]
    priced = _by_amount if settings.amount_costs else _same_costs
    valid, (best, ours, *today) = priced(analysis, tried)
    is_inner, rounding = np.array(valid) < _POINTS, _ROUNDING * np.maximum(ours, best)
    if not is_inner.any():
        raise InputError("Hardly any costs within this factor are valid", "give a smaller one")
    loses = ours - best > rounding
    if (loses & (best <= rounding)).any():
        problem = "The best rule costs next to nothing, so a loss is no share of its cost"
        raise InputError(problem, leave_out)
    excess = np.divide(ours - best, best, out=np.zeros(len(best)), where=loses)
    beats = loses_to = None
    if today:
        beats = float((today[0] - ours > rounding)[is_inner].mean())
        loses_to = float((ours - today[0] > rounding)[is_inner].mean())
    return CostsWithin(
        factor=factor,
        mean_excess=float(excess[is_inner].mean()),
        worst_excess=float(excess.max()),
        # The last of equals, which is a corner.
        worst_costs=tried[valid[np.flatnonzero(excess == excess.max())[-1]]],
        beats_current=beats,
        loses_to_current=loses_to,
        left_out=1 - int(is_inner.sum()) / _POINTS,
    )


def _guesses(settings: Settings) -> dict[str, float]:
    """The costs that the user gave, by option, but for those of 0."""
    options = settings.options
    return {
        name: options[name] for name in ("error", *COST_NAMES, *PER_AMOUNT) if options.get(name)
    }


def _exponents(costs: int) -> Floats:
    """From −1 to 1: Sobol points, each at the centre of its cell, and then the corners."""
    from scipy.stats import qmc  # slow to import, and an ordinary answer does not need it

    points = qmc.Sobol(costs, scramble=False).random(_POINTS) + 0.5 / _POINTS
    return np.vstack([2 * points - 1, [*product((-1, 1), repeat=costs)]])


def _valid(costs: AnyCosts, tried: list[dict[str, float]]) -> dict[int, AnyCosts]:
    """By their place among those tried. An error must cost more than the right decision."""
    found = {}
    for place, changes in enumerate(tried):
        if "error" in changes:
            changes = {"fp": changes["error"], "fn": changes["error"], "reject": changes["reject"]}
        with suppress(InputError):
            found[place] = replace(costs, **changes)
    return found


def _same_costs(analysis: Analysis, tried: list[dict[str, float]]) -> tuple[list[int], Floats]:
    """The valid settings, and in each the cost of the best rule, the adopted one and today's."""
    cases, settings = analysis.cases, analysis.settings
    valid = _valid(settings.required_costs, tried)
    costs, expected = CostBatch.stack(valid.values()), ExpectedClasses.of(cases, settings.prior)
    if (cap := settings.cap_on(cases)) is not None:
        cap = max(cap, expected.share_reviewed(analysis.chosen.pair))
    best = expected.least_cost(costs, cap, defers=bool(settings.defer))
    rules = (result.pair for result in (analysis.chosen, analysis.today) if result)
    return [*valid], np.array([best, *(expected.cost(rule, costs) for rule in rules)])


def _by_amount(analysis: Analysis, tried: list[dict[str, float]]) -> tuple[list[int], Floats]:
    """The same, where the best rule is the table by amount that is fitted to each setting."""
    cases, settings = analysis.cases, analysis.settings
    assert settings.amount_costs is not None
    valid, expected = (
        _valid(settings.amount_costs, tried),
        ExpectedAmounts.of(cases, settings.prior),
    )
    kept = [expected.zones(result.rule) for result in (analysis.chosen, analysis.today) if result]
    columns = []
    with threadpool_limits(1, "blas"):  # on matrices of a few rows, more threads only spin
        for costs in valid.values():
            refit = TABLE.fit(cases, replace(settings, amount_costs=costs), shortened=False)
            columns.append(expected.cost([expected.zones(refit), *kept], costs))
    return [*valid], np.array(columns).T
