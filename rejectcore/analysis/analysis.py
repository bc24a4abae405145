"""The one analysis that every task has, and that every page, command and report shows."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

from rejectcore.analysis import what_if
from rejectcore.analysis.breakdown import Breakdown, breakdown_of
from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.menu import Offer, menu_of
from rejectcore.analysis.on_all_rows import OnAllRows
from rejectcore.analysis.parts import Parts, parts_of
from rejectcore.analysis.plot_data import cost_lines
from rejectcore.analysis.recommendation import Recommendation, recommend
from rejectcore.analysis.result import Mistakes, Result
from rejectcore.analysis.routing import task_of, with_fallback
from rejectcore.analysis.savings import Savings, savings_of
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.simulation import Simulation
from rejectcore.analysis.tasks import Fit, Task
from rejectcore.core import (
    MEASURES,
    Cases,
    Control,
    Costs,
    Floats,
    InputError,
    Progress,
    Rule,
    inputs,
    prior_of,
)
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.curve import score_range
from rejectcore.core.outcome import Outcome, at_prior, evaluate, rule_rates, within_cap
from rejectcore.core.roc_rule import no_reject_rule
from rejectcore.methods import CURRENT
from rejectcore.stats.attainable import AttainableTarget, attainable_target
from rejectcore.stats.blind_rows import blind_shares
from rejectcore.stats.capacity import CapUse, share_reviewed
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.guarantee import guarantee_for
from rejectcore.stats.zones import ZoneStatistics, wilson, zone_statistics


@dataclass(frozen=True, eq=False)
class Analysis:
    cases: Cases  # that the rules are fitted on
    settings: Settings
    results: dict[str, Result]  # by key: the adopted method's, and every quick one's that applies
    simulation: Simulation | None = None
    seed: int = 0  # of the folds
    # Where a split or a time sets some cases apart: all that were read, and how they are parted.
    parted: tuple[Cases, Parts] | None = None

    @property
    def source(self) -> Cases:
        """All the cases, as they were read."""
        return self.parted[0] if self.parted else self.cases

    @cached_property
    def parts(self) -> Parts:
        return self.parted[1] if self.parted else Parts(self.cases, self.cases)

    @property
    def task(self) -> Task:
        return task_of(self.settings)

    @property
    def chosen(self) -> Result:
        if not self.has_rule:
            raise InputError(*self.settings.method.missing_message)
        return self.results[self.settings.kind]

    @property
    def rule(self) -> AnyRule:
        return self.chosen.rule

    @property
    def has_rule(self) -> bool:
        """Whether a rule is adopted. With a capacity alone, a row of the menu must be chosen."""
        return self.settings.kind in self.results

    @property
    def capacity(self) -> CapUse | None:
        """What the adopted rule takes of the cap, where there is one."""
        return self.chosen.capacity if self.has_rule else None

    @property
    def today(self) -> Result | None:
        """Today's thresholds, unless they are the adopted rule."""
        return None if self.settings.kind == CURRENT.key else self.results.get(CURRENT.key)

    @cached_property
    def all_results(self) -> dict[str, Result]:
        """`results`, with the methods added that are too slow to fit unasked."""
        fresh = self.simulation.fresh if self.simulation else None
        others = (
            self.task.fit(method, self.cases, self.settings, fresh, None, self.results)
            for method in self.settings.methods.usable(self.cases, self.settings)
            if method.key not in self.results
        )
        return self.results | {
            each.kind: each for each in others if self.task.can_measure(each, self.cases)
        }

    def hold_out(
        self, also: Mapping[str, Fit] | None = None, progress: Progress | None = None
    ) -> Evidence:
        """Every rule, and `also` some further fits, on cases that had no part in fitting them.

        It raises `TooFewCases` for a tiny sample.
        """
        if not also and (known := vars(self).get("held_out")):
            return cast(Evidence, known)
        results = {key: r for key, r in self.all_results.items() if r.method.can_be_held_out}
        found = self.hold_out_only(results, also or {}, self.seed, progress)
        if (
            self.has_rule
            and self.today
            and self.today.decides_as(self.chosen)
            and self.settings.kind in found
        ):
            found = replace(found, same_as={CURRENT.key: self.settings.kind})
        if not also:
            vars(self)["held_out"] = found
        return found

    def hold_out_only(
        self,
        results: Mapping[str, Result],
        also: Mapping[str, Fit],
        seed: int,
        progress: Progress | None,
    ) -> Evidence:
        parts, settings = self.parts, self.settings
        found = self.task.hold_out(parts.tested, settings, results, also, seed or None, progress)
        if parts.test.all_rows is None or settings.prior is not None:
            return found
        rules = {key: fit(parts.training) for key, fit in also.items()}
        return self._on_all_rows(found, parts.test, self.tested_results, rules)

    @cached_property
    def tested_results(self) -> dict[str, Result]:
        """The rules that held-out cases judge. The latest cases judge those from before them."""
        if self.parts.training is self.cases:
            return self.all_results
        return analyse(self.parts.training, replace(self.settings, rule=self._rule_key)).all_results

    @property
    def _rule_key(self) -> str | None:
        return self.settings.kind if self.has_rule else self.settings.rule

    def _on_all_rows(
        self,
        evidence: Evidence,
        cases: Cases,
        results: Mapping[str, Result],
        further: Mapping[str, AnyRule],
    ) -> Evidence:
        rules = {key: each.rule for key, each in results.items()} | dict(further)
        return OnAllRows(
            basis=evidence.basis,
            labelled=evidence,
            cases=cases,
            costs=self.settings.any_costs,
            rule_of=(
                self.task.baseline_rules(self.parts.training, self.settings) | rules
            ).__getitem__,
        )

    @cached_property
    def held_out(self) -> Evidence | None:
        """None with too few cases. The first call for some cases takes the time to make folds."""
        with suppress(TooFewCases):
            return self.hold_out()
        return None

    @cached_property
    def evidence(self) -> Evidence:
        """What the answer's figures rest on. Without costs, a rule is shown as it was fitted."""
        fresh = self.simulation.fresh if self.simulation else None
        held_out = self.held_out if self.settings.has_costs and not fresh else None
        if held_out and self.settings.kind in held_out:
            return held_out
        found = self.task.measure(self.cases, self.settings, self.results, fresh)
        if self.cases.for_shares(self.settings.prior) is self.cases:
            return found
        return self._on_all_rows(found, self.cases, self.results, {})

    @cached_property
    def savings(self) -> Savings | None:
        if not self.settings.has_costs:
            return None
        return savings_of(self.evidence, self.settings, self.task.baselines(self.settings))

    @cached_property
    def recommendation(self) -> Recommendation | None:
        """What to do next. None without costs, or where no cases can be held out."""
        if not self.settings.has_costs or self.held_out is None:
            return None
        usual = self.task.usual_rule(self.settings, self.results)
        return recommend(self.all_results, self.settings.kind, usual, self.held_out)

    @property
    def targets_fit_cap(self) -> bool:
        return self.promising is None or self.promising.keeps_cap

    @property
    def is_over_cap(self) -> bool:
        """Whether the share that is shown for the adopted rule exceeds the cap."""
        cap = self.settings.max_reject_rate
        if self.simulation is None or cap is None:
            return self.chosen.exceeds_cap
        return not within_cap(self.chosen.reject_rate, cap)

    @property
    def share_of_rows_reviewed(self) -> float | None:
        """Where the cases have weights, the share reviewed if each row counted once."""
        if not self.cases.has_own_weights:
            return None
        prior = self.settings.prior
        return share_reviewed(self.rule, self.cases.for_shares(prior).unweighted, prior)

    @property
    def blind_zones(self) -> list[int]:
        """The adopted rule's zones that hold rows for which no label stands."""
        return [zone for zone, share in enumerate(blind_shares(self.rule, self.cases)) if share]

    @property
    def prior(self) -> float:
        return prior_of(self.cases.curve, self.settings.prior)

    @property
    def promising(self) -> Result | None:
        """The rule that is fitted to the targets, whether or not it is adopted."""
        return next((result for result in self.results.values() if result.guarantee), None)

    def attainable(self, measure: str) -> AttainableTarget:
        assert self.settings.targets is not None
        return attainable_target(self.cases, self.settings.targets, measure)

    def is_reached_by_labelled(self, measure: str) -> bool:
        """Whether a target would have its threshold if the labelled cases were all the rows."""
        assert self.settings.targets is not None
        cases = replace(self.cases, all_rows=None, known_curve=self.cases.curve)
        return guarantee_for(cases, self.settings.targets).promises[measure].is_reached

    def observed(self, measure: str) -> float:
        """What the adopted rule reaches on the test rows or the latest cases, or else on all."""
        curve = self.parts.test.curve
        return MEASURES[measure].of(at_prior(rule_rates(self.chosen.pair, curve), curve.prior))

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
        """Whether the luck of the fresh cases gives some rule a cost below the Bayes cost."""
        bayes, costs = self.bayes, (result.cost for result in self.results.values())
        return bayes is not None and any(cost is not None and cost < bayes.cost for cost in costs)

    @property
    def cost_lines(self) -> list[tuple[str, float, float, float]]:
        """Each iso-cost line's name and slope, and the FPR and TPR where it touches the hull."""
        if self.settings.costs is None:
            return []
        return cost_lines(self.cases.curve, self.settings.costs, self.prior)

    @cached_property
    def menu(self) -> list[Offer]:
        return menu_of(self.cases, self.settings) if self.settings.has_menu else []

    @cached_property
    def breakdown(self) -> Breakdown | None:
        """The adopted rule by group or by month. None unless the cases were read with `by`."""
        cases, settings = self.source, self.settings
        if cases.segments is None or not self.has_rule:
            return None
        return breakdown_of(self.rule, cases, settings)

    def per_period(self, per_case: float) -> float | None:
        volume = self.settings.cases_a_period
        return None if volume is None else per_case * volume

    def mistakes(self, table: Floats, *, held_out: bool = False) -> Mistakes:
        """In a period's cases where there is a volume, and else in those that were measured."""
        counts = table * (self.settings.cases_a_period or self.size(held_out=held_out))
        return Mistakes(float(counts[1, 0]), float(counts[0, 2]), float(counts[:, 1].sum()))

    def size(self, *, held_out: bool = False) -> int:
        return (self.parts.test if held_out else self.cases).rows

    @property
    def curve_tells_cost(self) -> bool:
        """Whether the cost of any other rule can be read off the ROC curve, as a what-if needs."""
        return self.cases.blind is None and not self.settings.has_fallback

    @cached_property
    def cap_effect(self) -> what_if.CapEffect | None:
        settings = self.settings
        if settings.max_reject_rate is None or settings.costs is None or not self.curve_tells_cost:
            return None
        return what_if.cap_effect(self.cases, self.settings)

    @cached_property
    def zones(self) -> list[ZoneStatistics | None]:
        """The chosen rule's zones on the fitting data."""
        cases, prior = self.cases, self.settings.prior
        found = zone_statistics(self.chosen.pair, cases, prior)
        if (counted := cases.for_shares(prior)) is cases:
            return found
        size = sum(side.effective_cases for side in counted.curve.sides)
        return [
            zone and replace(zone, share=wilson(share, size))
            for zone, share in zip(found, self.chosen.zone_shares, strict=True)
        ]

    @cached_property
    def youden(self) -> Rule:
        """The single cut with the greatest sum of sensitivity and specificity."""
        return no_reject_rule(self.cases.curve, Costs(fp=1, fn=1, reject=1), prior=0.5)

    @cached_property
    def youden_zones(self) -> list[ZoneStatistics | None]:
        return zone_statistics(self.youden, self.cases, self.settings.prior)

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
        if not self.curve_tells_cost:
            return None
        return what_if.cost_ranges(self.chosen.pair, self.cases, self.settings)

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
            kind: evaluate(result.pair, curve, costs, prior=self.prior)
            for kind, result in self.results.items()
        }


def analyse(
    cases: Cases,
    settings: Settings,
    simulation: Simulation | None = None,
    *,
    adopted: Rule | None = None,
    seed: int = 0,
) -> Analysis:
    """Fits the adopted method, and every quick one that applies. This is the only way to a rule.

    `adopted` is that method's rule, where it was fitted earlier.
    """
    settings.method.require(cases)
    seed = inputs.whole_number(seed, "The seed", least=0)
    settings = with_fallback(settings, cases)
    task, fresh = task_of(settings), simulation.fresh if simulation else None
    if cases.blind is not None and settings.prior is not None:
        raise InputError(
            "A prevalence cannot weight the classes, since no label stands for some of the rows",
            ("label a random sample of those, or leave out ", Control("prior")),
        )
    source, parts = cases, parts_of(cases, settings, partial(task.rule_for, settings=settings))
    cases, parted = parts.fitting, (source, parts) if parts.tested_on else None
    results: dict[str, Result] = {}
    for method in settings.methods.usable(cases, settings):
        if method is settings.method or method.is_quick:
            known = adopted if method is settings.method else None
            results[method.key] = task.fit(method, cases, settings, fresh, known, results)
    results = {key: each for key, each in results.items() if task.can_measure(each, cases)}
    if settings.has_fallback and settings.kind not in results:
        raise InputError(
            "This rule routes cases for which the fallback's answers are not known",
            "choose a rule that is fitted, or add its answers for a sample of those scores",
            "rule",
        )
    results = dict(sorted(results.items(), key=lambda item: item[1].guarantee is None))
    analysis = Analysis(cases, settings, results, simulation, seed, parted)
    is_open = task.settles_rule(settings) and settings.by_hand is None
    return _with_settled_rule(analysis) if is_open else analysis


def _with_settled_rule(analysis: Analysis) -> Analysis:
    """The usual rule gives way to another that is fitted only where that is worth a change."""
    usual = analysis.task.usual_rule(analysis.settings, analysis.results)
    analysis = replace(analysis, settings=replace(analysis.settings, rule=usual))
    if analysis.held_out is None:
        return analysis
    fitted = {key: each for key, each in analysis.results.items() if each.method.learns}
    advice = recommend(fitted, usual, usual, analysis.held_out)
    if advice is None or advice.use == usual:
        return analysis
    return replace(analysis, settings=replace(analysis.settings, rule=advice.use))
