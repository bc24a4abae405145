"""Each task again, where the file has the fallback's own answers. Every case then has its loss."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rejectcore.analysis.capacity import capacity_of
from rejectcore.analysis.evidence import COUNTING_ERRORS, Evidence, FromLosses
from rejectcore.analysis.result import Result
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.tasks import (
    NEVER_ROUTE,
    REVIEW_ALL,
    TASKS,
    Fit,
    Results,
    Task,
    fixed,
    rules_without_scores,
)
from rejectcore.core import Cases, Control, Curve, InputError, Progress, Rule, prior_of
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.methods import BLENDED, GUARANTEED, NO_REJECT, ROC, TABLE
from rejectcore.methods.method import Method
from rejectcore.stats.amount_losses import Losses, held_out_losses
from rejectcore.stats.blind_rows import on_all_rows
from rejectcore.stats.guarantee import guarantee_for
from rejectcore.stats.related import independent_cases
from rejectcore.stats.routing import routing_pair, routing_table
from rejectcore.stats.sample import Share
from rejectcore.stats.system_promise import system_guarantee


@dataclass(frozen=True)
class WithFallback(Task):
    plain: Task

    def fit(
        self,
        method: Method,
        cases: Cases,
        settings: Settings,
        fresh: Curve | None,
        rule: Rule | None,
        earlier: Results,
    ) -> Result:
        key, guarantee = method.key, None
        if settings.amount_costs and not cases.has_amounts:
            self.plain.fit(method, cases, settings, fresh, rule, earlier)  # which says what lacks
        if key == GUARANTEED.key and settings.targets:
            method.check(cases, settings)
            guarantee = (system_guarantee if settings.defer else guarantee_for)(
                cases, settings.targets
            )
        fitted = rule or _fit(method, settings, cases)
        losses = _losses({key: fitted}, cases, settings)
        return Result(
            method,
            fitted,
            guarantee,
            on_all_rows(losses.table(key), fitted, cases, settings.prior),
            losses.mean(key) if settings.has_costs else None,
            losses.counts(key),
            capacity_of(fitted, cases, settings),
        )

    def can_measure(self, result: Result, cases: Cases) -> bool:
        return bool(result.unmet_targets) or not routes_unknown(result.rule, cases)

    def hold_out(
        self,
        cases: Cases,
        settings: Settings,
        results: Results,
        also: Mapping[str, Fit],
        seed: int | None,
        progress: Progress | None,
    ) -> Evidence:
        fits = {key: partial(_fit, each.method, settings) for key, each in results.items()}
        losses = held_out_losses(
            cases,
            _baselines(cases, settings) | fits | dict(also),
            settings.any_costs or COUNTING_ERRORS,
            settings.prior,
            searched=[key for key in (ROC.key, NO_REJECT.key) if key in results],
            seed=seed,
            progress=progress,
        )
        return FromLosses(losses=losses)

    def measure(
        self, cases: Cases, settings: Settings, results: Results, fresh: Curve | None
    ) -> Evidence:
        rules = self.baseline_rules(cases, settings) | {k: each.rule for k, each in results.items()}
        return FromLosses(basis="fitting", losses=_losses(rules, cases, settings))

    def baselines(self, settings: Settings) -> list[str]:
        is_capped = settings.max_reject_rate is not None and settings.max_reject_rate < 1
        return [never_routing(settings)] if is_capped else [never_routing(settings), REVIEW_ALL]

    def baseline_rules(self, cases: Cases, settings: Settings) -> dict[str, AnyRule]:
        return {key: fit(cases) for key, fit in _baselines(cases, settings).items()}

    def rule_for(self, cases: Cases, settings: Settings) -> AnyRule:
        return _fit(settings.methods[settings.methods.recommended], settings, cases)

    def usual_rule(self, settings: Settings, results: Results) -> str:
        return self.plain.usual_rule(settings, results)

    def settles_rule(self, settings: Settings) -> bool:
        return settings.rule is None and settings.method.follows_costs


def task_of(settings: Settings) -> Task:
    task = TASKS[settings.task]
    return WithFallback(task) if settings.has_fallback else task


def with_fallback(settings: Settings, cases: Cases) -> Settings:
    """The settings for these cases. A fallback matters only to costs, and to answer or defer."""
    is_used = cases.fallback_errors is not None and bool(settings.has_costs or settings.defer)
    costs = settings.any_costs
    if is_used and costs and (costs.reviewer_miss or costs.reviewer_false_alarm):
        fix = ("leave out ", Control("reviewer_miss"), " and ", Control("reviewer_false_alarm"))
        raise InputError("The fallback's own answers already tell how often it errs", fix)
    if is_used and cases.blind is not None:
        raise InputError(
            "A fallback cannot be judged where no label stands for some of the rows",
            ("label a random sample of those, or give ", Control("fallback", "none")),
        )
    return settings if is_used == settings.has_fallback else replace(settings, has_fallback=is_used)


def never_routing(settings: Settings) -> str:
    return NO_REJECT.key if settings.costs else NEVER_ROUTE


def routes_unknown(rule: AnyRule, cases: Cases) -> bool:
    """Whether the rule routes cases for which no answer of the fallback stands."""
    is_unknown = np.isnan(cases.columns["fallback"])
    return bool(is_unknown.any() and (zones_of_cases(rule, cases.take(is_unknown)) == 1).any())


def system_error(rule: AnyRule, cases: Cases) -> Share:
    """The share of all cases that end up wrong, by the model or by the fallback."""
    error, variance = Losses.of({"": rule}, cases, COUNTING_ERRORS, None).moments("")
    size = independent_cases(cases)
    if cases.weights is not None or "fallback_weight" in cases.columns:
        size = min(size, max(error * (1 - error), 1 / size) / variance)
    return Share(min(error, 1.0), size)


def _fit(method: Method, settings: Settings, cases: Cases) -> AnyRule:
    """The rules that follow from the costs are fitted to the fallback's errors."""
    costs, prior = settings.any_costs, prior_of(cases.curve, settings.prior)
    if method.key == GUARANTEED.key and settings.defer and settings.targets:
        return system_guarantee(cases, settings.targets).rule
    if costs is None or method.key not in (BLENDED.key, ROC.key):
        return method.fit(cases, settings)
    if settings.amount_costs and method is TABLE:
        starts = TABLE.fit(cases, settings, shortened=False).starts
        table = partial(routing_table, cases, starts, settings.amount_costs, prior)
        return settings.fit_under_cap(cases, table)
    shape = {"is_smoothed": method is BLENDED, "defers": bool(settings.defer)}
    return settings.fit_under_cap(cases, partial(routing_pair, cases, costs, prior, **shape))


def _baselines(cases: Cases, settings: Settings) -> dict[str, Fit]:
    rules = rules_without_scores(cases)
    if np.isnan(cases.columns["fallback"]).any():
        del rules[REVIEW_ALL]
    fits = {key: fixed(rule) for key, rule in rules.items()}
    if settings.amount_costs:
        unrouted = replace(settings, max_reject_rate=0.0, cap_confidence=None)
        fits[NEVER_ROUTE] = partial(TABLE.fit, problem=unrouted, shortened=False)
    elif settings.costs is None:
        fits[NEVER_ROUTE] = partial(settings.methods[NO_REJECT.key].fit, problem=settings)
    return fits


def _losses(rules: Mapping[str, AnyRule], cases: Cases, settings: Settings) -> Losses:
    return Losses.of(rules, cases, settings.any_costs or COUNTING_ERRORS, settings.prior)
