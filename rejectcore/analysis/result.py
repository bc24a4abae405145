"""The one result that the page, the command and the report all show."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rejectcore.analysis import what_if
from rejectcore.analysis.breakdown import Breakdown
from rejectcore.analysis.by_amount import ByAmount, by_amount
from rejectcore.analysis.capacity import capacity_of
from rejectcore.analysis.menu import Offer, menu_of
from rejectcore.analysis.outlines import cost_lines
from rejectcore.analysis.prospect import Prospect, prospect_of
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.simulation import Simulation
from rejectcore.core import Cases, Costs, Floats, InputError, Rule, prior_of
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.curve import score_range
from rejectcore.core.outcome import Outcome, at_prior, evaluate, row_rates, rule_rates, within_cap
from rejectcore.core.roc_rule import no_reject_rule
from rejectcore.methods import Method
from rejectcore.stats.capacity import CapUse
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.guarantee import Guarantee, Promise, guarantee_for
from rejectcore.stats.reach import Reach, reach_of
from rejectcore.stats.zones import ZoneStatistics, zone_statistics


class Mistakes(NamedTuple):
    """Numbers of cases."""

    misses: float
    false_alarms: float
    reviews: float


@dataclass(frozen=True, eq=False)
class Result:
    """One rule's result: on fresh cases in a simulation, and otherwise on the fitting data."""

    method: Method
    rule: Rule
    guarantee: Guarantee | None  # what this rule promises
    table: Floats  # 2×3 shares of all cases
    outcome: Outcome | None  # None without costs
    fitted_rates: Floats  # 2×3 shares of each class, always on the fitting data
    fitted_reject_rate: float
    capacity: CapUse | None  # on the fitting data

    @property
    def exceeds_cap(self) -> bool:
        return self.capacity is not None and self.capacity.is_exceeded

    @property
    def kind(self) -> str:
        return self.method.key

    @property
    def promises(self) -> dict[str, Promise]:
        return self.guarantee.promises if self.guarantee else {}

    @property
    def zone_shares(self) -> list[float]:
        return [float(share) for share in self.table.sum(axis=0)]

    @property
    def reject_rate(self) -> float:
        return self.zone_shares[1]

    @property
    def roc_points(self) -> tuple[list[float], list[float]]:
        """The FPR and TPR of the cut beside the negative zone, then beside the positive one."""
        fpr, tpr = ([float(1 - first), float(last)] for first, _, last in self.fitted_rates)
        return fpr, tpr


@dataclass(frozen=True, eq=False)
class Analysis:
    cases: Cases
    settings: Settings
    results: dict[str, Result]
    simulation: Simulation | None
    by_amount: ByAmount | None = None  # in place of the results, where costs grow with an amount

    @property
    def rule(self) -> AnyRule:
        """The adopted one."""
        return self.by_amount.rule if self.by_amount else self.chosen.rule

    @property
    def amounts(self) -> ByAmount:
        """For a caller that knows that the costs grow with an amount."""
        assert self.by_amount is not None
        return self.by_amount

    @property
    def chosen(self) -> Result:
        if self.by_amount:
            raise InputError("This is for costs that are the same at any amount", "give such costs")
        if not self.has_rule:
            raise InputError(*self.settings.method.lacking)
        return self.results[self.settings.kind]

    @property
    def has_rule(self) -> bool:
        """False until a row of the menu is chosen."""
        return self.settings.kind in self.results or self.by_amount is not None

    @property
    def prior(self) -> float:
        return prior_of(self.cases.curve, self.settings.prior)

    @property
    def promising(self) -> Result | None:
        """The rule that is fitted to the targets, whether or not it is adopted."""
        return next((result for result in self.results.values() if result.guarantee), None)

    @property
    def targets_fit_cap(self) -> bool:
        """With the cap's confidence, where it has one."""
        capacity = self.promising and self.promising.capacity
        return not capacity or capacity.holds

    @cached_property
    def capacity(self) -> CapUse | None:
        """What the adopted rule takes of the cap, where there is one."""
        return capacity_of(self.rule, self.cases, self.settings) if self.has_rule else None

    def reach(self, measure: str) -> Reach:
        assert self.settings.targets is not None
        return reach_of(self.cases, self.settings.targets, measure)

    @property
    def review_without_margin(self) -> float:
        """The share that the targets would leave if each held only as likely as not."""
        assert self.settings.targets is not None
        even = guarantee_for(
            self.cases, replace(self.settings.targets, confidence=0.5, joint=False)
        )
        return float(at_prior(rule_rates(even.rule, self.cases.curve), self.prior)[:, 1].sum())

    @property
    def why_not_others(self) -> list[str]:
        """Why each method that does not apply to these scores does not."""
        if self.settings.costs is None:
            return []
        methods = self.settings.methods.values()
        return [reason for each in methods if (reason := each.why_not(self.cases))]

    @property
    def bayes(self) -> Outcome | None:
        if self.simulation is None or self.settings.costs is None:
            return None
        return self.simulation.scenario.bayes_outcome(self.settings.costs)

    @property
    def bayes_is_undercut(self) -> bool:
        """Whether a rule's cost on the fresh cases lies below the best possible one."""
        bayes, outcomes = self.bayes, [result.outcome for result in self.results.values()]
        return bayes is not None and any(each and each.cost < bayes.cost for each in outcomes)

    @property
    def cost_lines(self) -> list[tuple[str, float, float, float]]:
        """Each iso-cost line's name and slope, and the FPR and TPR where it touches the hull."""
        if self.settings.costs is None:
            return []
        return cost_lines(self.cases.curve, self.settings.costs, self.prior)

    @cached_property
    def prospect(self) -> Prospect | None:
        """None without costs. The first call for some cases takes the time of a validation."""
        if self.settings.costs is None:
            return None
        rules = {kind: result.rule for kind, result in self.results.items()}
        fresh = self.simulation.fresh if self.simulation else None
        return prospect_of(self.cases, self.settings, rules, fresh)

    @cached_property
    def menu(self) -> list[Offer]:
        return menu_of(self.cases, self.settings) if self.settings.has_menu else []

    @cached_property
    def breakdown(self) -> Breakdown | None:
        """The adopted rule by group or by month. None unless the cases were read with `by`."""
        cases, settings = self.cases, self.settings
        if cases.segments is None or not self.has_rule:
            return None
        return Breakdown(rule=self.rule, cases=cases, settings=settings, prior=settings.prior)

    def per_period(self, per_case: float) -> float | None:
        volume = self.settings.cases_a_period
        return None if volume is None else per_case * volume

    def mistakes(self, table: Floats) -> Mistakes:
        """In a period's cases where there is a volume, and else in as many as there are here."""
        counts = table * (self.settings.cases_a_period or self.cases.count)
        return Mistakes(float(counts[1, 0]), float(counts[0, 2]), float(counts[:, 1].sum()))

    @cached_property
    def cap_effect(self) -> what_if.CapEffect | None:
        if self.settings.max_reject_rate is None or self.settings.costs is None:
            return None
        return what_if.cap_effect(self.cases, self.settings)

    @cached_property
    def zones(self) -> list[ZoneStatistics | None]:
        """The chosen rule's zones on the fitting data."""
        return zone_statistics(self.chosen.rule, self.cases, self.settings.prior)

    @cached_property
    def youden(self) -> Rule:
        """The single cut with the greatest sum of sensitivity and specificity."""
        return no_reject_rule(self.cases.curve, Costs(fp=1, fn=1, reject=1), prior=0.5)

    @cached_property
    def youden_zones(self) -> list[ZoneStatistics | None]:
        return zone_statistics(self.youden, self.cases, self.settings.prior)

    @property
    def share_of_rows_reviewed(self) -> float | None:
        """Where the cases have weights, the share reviewed if each row counted once."""
        curve, prior = self.cases.curve, self.settings.prior
        if not is_weighted(curve):
            return None
        if self.by_amount:
            return self.by_amount.share_of_rows_reviewed
        rates = row_rates(self.chosen.rule, curve)
        return float(at_prior(rates, prior or curve.positives / self.cases.count)[:, 1].sum())

    @property
    def is_over_cap(self) -> bool:
        """Whether the share that is shown for the adopted rule exceeds the cap."""
        cap = self.settings.max_reject_rate
        if self.simulation is None or cap is None:
            return self.chosen.exceeds_cap
        return not within_cap(self.chosen.reject_rate, cap)

    @property
    def may_be_percent(self) -> bool:
        low, high = score_range(self.cases.curve)
        is_open = self.cases.scale is None and self.cases.direction == "higher"
        return is_open and 0 <= low < 50 < high <= 100

    @property
    def prior_is_unanswered(self) -> bool:
        """Whether the prior was changed without saying which prior the probabilities assume."""
        return (
            any(result.method.trusts_scores for result in self.results.values())
            and self.simulation is None
            and self.cases.scale != "likelihood_ratio"
            and self.settings.score_prior is None
            and abs(self.prior - self.cases.curve.prior) > 1e-6 * self.prior
        )

    @property
    def current_is_off_scale(self) -> bool:
        """Whether one of today's thresholds lies far from every score, as in another unit."""
        low, high = score_range(self.cases.curve)
        cuts = [cut for cut in self.settings.current or () if math.isfinite(cut)]
        return any(not low - (high - low) <= cut <= high + (high - low) for cut in cuts)

    @cached_property
    def cost_ranges(self) -> dict[str, tuple[float, float]] | None:
        return what_if.cost_ranges(self.chosen.rule, self.cases, self.settings)

    @cached_property
    def reject_cost_sweep(self) -> what_if.RejectCostSweep:
        fresh = self.simulation.fresh if self.simulation else None
        return what_if.sweep_reject_cost(self.cases, self.settings, fresh)

    @cached_property
    def trade_off(self) -> list[Outcome]:
        return what_if.trade_off(self.cases.curve, self.settings.required_costs, self.prior)

    @property
    def fitted_outcomes(self) -> dict[str, Outcome]:
        curve, costs = self.cases.curve, self.settings.required_costs
        return {
            kind: evaluate(result.rule, curve, costs, prior=self.prior)
            for kind, result in self.results.items()
        }


def analyse(
    cases: Cases,
    settings: Settings,
    simulation: Simulation | None = None,
    *,
    adopted: Rule | None = None,
) -> Analysis:
    """Fits the adopted method, and every quick one that applies. This is the only way to a rule.

    `adopted` is that method's rule, where it was fitted earlier.
    """
    settings.method.require(cases)
    if settings.amount_costs:
        found = by_amount(cases, settings)
        return Analysis(cases, replace(settings, rule=found.kind), {}, None, found)
    curve = cases.curve
    prior, costed_on = prior_of(curve, settings.prior), simulation.fresh if simulation else curve

    def result(method: Method) -> Result:
        method.check(cases, settings)
        guarantee = method.promise(cases, settings)
        given = adopted if method is settings.method else None
        rule = given or (guarantee.rule if guarantee else method.fit(cases, settings))
        fitted_rates = rule_rates(rule, curve)
        rejected = float(at_prior(fitted_rates, prior)[:, 1].sum())
        outcome = evaluate(rule, costed_on, settings.costs, prior=prior) if settings.costs else None
        table = outcome.table if outcome else at_prior(rule_rates(rule, costed_on), prior)
        capacity = capacity_of(rule, cases, settings)
        return Result(method, rule, guarantee, table, outcome, fitted_rates, rejected, capacity)

    usable = settings.methods.usable(cases, settings)
    results = [result(each) for each in usable if each.is_quick or each is settings.method]
    results.sort(key=lambda each: each.guarantee is None)
    return Analysis(cases, settings, {each.kind: each for each in results}, simulation)
