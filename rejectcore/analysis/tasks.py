"""The three tasks. Each knows how to fit a method, and how to measure rules on some cases."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from rejectcore.analysis.beyond_labels import beyond_labels
from rejectcore.analysis.capacity import capacity_of
from rejectcore.analysis.evidence import Evidence, FromCounts, FromLosses, OnCurve
from rejectcore.analysis.refits import held_out
from rejectcore.analysis.result import Result
from rejectcore.analysis.settings import Settings, TaskName
from rejectcore.core import Cases, Control, Curve, InputError, Progress, Rule, prior_of
from rejectcore.core.amount_rule import AnyRule, pairs_of
from rejectcore.core.outcome import at_prior, evaluate, rule_counts, rule_rates
from rejectcore.core.rule import from_oriented
from rejectcore.methods import NO_REJECT, PAIR, TABLE
from rejectcore.methods.method import Method
from rejectcore.stats.amount_losses import Losses, held_out_losses
from rejectcore.stats.blind_rows import on_all_rows

Fit = Callable[[Cases], Any]
Results = Mapping[str, Result]
_PROHIBITIVE = 1e100
# What can be done without any score, as oriented thresholds.
REVIEW_ALL, ALL_NEGATIVE, ALL_POSITIVE = "review_all", "all_negative", "all_positive"
NEVER_ROUTE = "never_route"  # with a fallback, for a task that has no such method of its own
_WITHOUT_SCORES = {
    ALL_NEGATIVE: (math.inf, math.inf),
    ALL_POSITIVE: (-math.inf, -math.inf),
    REVIEW_ALL: (-math.inf, math.inf),
}


class Task(ABC):
    @abstractmethod
    def fit(
        self,
        method: Method,
        cases: Cases,
        settings: Settings,
        fresh: Curve | None,
        rule: Rule | None,
        earlier: Results,
    ) -> Result:
        """`rule` is the method's where that is known, and `earlier` has the methods before it."""

    @abstractmethod
    def hold_out(
        self,
        cases: Cases,
        settings: Settings,
        results: Results,
        also: Mapping[str, Fit],
        seed: int | None,
        progress: Progress | None,
    ) -> Evidence:
        """These rules, and `also` some further fits. It raises `TooFewCases` for a tiny sample.

        Without a seed it uses the folds that are kept with the cases.
        """

    @abstractmethod
    def measure(
        self, cases: Cases, settings: Settings, results: Results, fresh: Curve | None
    ) -> Evidence:
        """The fitted rules on fresh cases, or else on their own."""

    @abstractmethod
    def baselines(self, settings: Settings) -> list[str]:
        """What a user could do with none of this. The cheapest is what a saving is over."""

    def baseline_rules(self, cases: Cases, settings: Settings) -> dict[str, AnyRule]:
        """Those of the baselines that are no method."""
        return {**rules_without_scores(cases)}

    def can_measure(self, result: Result, cases: Cases) -> bool:
        """Whether these cases tell what the rule costs."""
        return True

    def rule_for(self, cases: Cases, settings: Settings) -> AnyRule:
        """A rule from the costs, to try one set of cases against another."""
        method = settings.method if settings.method.learns else None
        method = method or settings.methods[settings.methods.recommended]
        return method.fit(cases, settings)

    def usual_rule(self, settings: Settings, results: Results) -> str:
        """The rule to use unless another clearly beats it."""
        return settings.methods.recommended

    def settles_rule(self, settings: Settings) -> bool:
        """Whether held-out cases have a say in which rule is adopted."""
        return False


class SameCosts(Task):
    """Two classes, and answer or defer: every case has the same costs, so a curve tells all."""

    def fit(
        self,
        method: Method,
        cases: Cases,
        settings: Settings,
        fresh: Curve | None,
        rule: Rule | None,
        earlier: Results,
    ) -> Result:
        method.check(cases, settings)
        guarantee, prior = method.promise(cases, settings), prior_of(cases.curve, settings.prior)
        if rule is None:
            rule = guarantee.rule if guarantee else method.fit(cases, settings)
            rule = cast(Rule, _reaching_beyond_labels(rule, method, cases, settings))
        curve = fresh or cases.curve
        outcome = evaluate(rule, curve, settings.costs, prior=prior) if settings.costs else None
        table = outcome.table if outcome else at_prior(rule_rates(rule, curve), prior)
        table = on_all_rows(table, rule, cases, settings.prior)
        counts, capacity = rule_counts(rule, cases.curve), capacity_of(rule, cases, settings)
        return Result(
            method,
            rule,
            guarantee,
            table,
            outcome.cost if outcome and cases.blind is None else None,
            counts,
            capacity,
            outcome,
        )

    def hold_out(
        self,
        cases: Cases,
        settings: Settings,
        results: Results,
        also: Mapping[str, Fit],
        seed: int | None,
        progress: Progress | None,
    ) -> Evidence:
        blind = {key: fixed(rule) for key, rule in _priced_without_scores(cases, settings).items()}
        methods = [result.method for result in results.values()]
        if not methods:  # a menu with no row chosen has no rule yet, but still needs its folds
            blind[REVIEW_ALL] = fixed(from_oriented(*_WITHOUT_SCORES[REVIEW_ALL], cases.direction))
        source = cases if seed is None else cases.alone("class")
        comparison, untested = held_out(
            source, settings, methods, also=blind | dict(also), seed=seed, progress=progress
        )
        prior = prior_of(cases.curve, settings.prior)
        if cases.is_test is not None:
            prior = float(comparison._tally._class_shares[1])
        return FromCounts(comparison=comparison, prior=prior, untested=untested)

    def measure(
        self, cases: Cases, settings: Settings, results: Results, fresh: Curve | None
    ) -> Evidence:
        return OnCurve(
            basis="fresh" if fresh else "fitting",
            rules={key: each.pair for key, each in results.items()}
            | _priced_without_scores(cases, settings),
            curve=fresh or cases.curve,
            costs=settings.costs,
            prior=prior_of(cases.curve, settings.prior),
        )

    def baselines(self, settings: Settings) -> list[str]:
        is_capped = settings.max_reject_rate is not None and settings.max_reject_rate < 1
        return [NO_REJECT.key] if is_capped else [NO_REJECT.key, REVIEW_ALL]


class CostsByAmount(Task):
    """Each case has costs of its own, and each band of amounts its own thresholds."""

    def fit(
        self,
        method: Method,
        cases: Cases,
        settings: Settings,
        fresh: Curve | None,
        rule: Rule | None,
        earlier: Results,
    ) -> Result:
        if cases.amounts is None:
            fix = ("choose their column with ", Control("amount"))
            raise InputError("Costs per amount need each case's amount", fix)
        if not cases.has_amounts:
            raise InputError("No case has an amount above 0", "choose another column", "amount")
        key = method.key
        fit = (
            partial(TABLE.fit, problem=settings)
            if method is TABLE
            else self._fit_of(method, cases, settings, earlier)
        )
        fitted = _reaching_beyond_labels(fit(cases), method, cases, settings)
        losses = _losses({key: fitted}, cases, settings)
        capacity = capacity_of(fitted, cases, settings)
        table = on_all_rows(losses.table(key), fitted, cases, settings.prior)
        cost = losses.mean(key) if cases.blind is None else None
        return Result(method, fitted, None, table, cost, losses.counts(key), capacity)

    def hold_out(
        self,
        cases: Cases,
        settings: Settings,
        results: Results,
        also: Mapping[str, Fit],
        seed: int | None,
        progress: Progress | None,
    ) -> Evidence:
        assert settings.amount_costs is not None
        fits = {
            key: self._fit_of(each.method, cases, settings, results)
            for key, each in results.items()
        }
        if "split" in cases.column_names:  # the very rules that are shown
            fits = {key: fixed(each.rule) for key, each in results.items()}
        losses = held_out_losses(
            cases,
            fits | dict(also),
            settings.amount_costs,
            settings.prior,
            searched=[PAIR.key] if _has_bands(results) else [],
            seed=seed,
            progress=progress,
        )
        return FromLosses(losses=losses)

    def measure(
        self, cases: Cases, settings: Settings, results: Results, fresh: Curve | None
    ) -> Evidence:
        rules = {key: each.rule for key, each in results.items()}
        return FromLosses(basis="fitting", losses=_losses(rules, cases, settings))

    def baselines(self, settings: Settings) -> list[str]:
        return [PAIR.key]

    def usual_rule(self, settings: Settings, results: Results) -> str:
        return TABLE.key if _has_bands(results) and results[TABLE.key].keeps_cap else PAIR.key

    def settles_rule(self, settings: Settings) -> bool:
        return settings.rule is None

    @staticmethod
    def _fit_of(method: Method, cases: Cases, settings: Settings, results: Results) -> Fit:
        if method is TABLE:  # a fold's thresholds are never shown
            return partial(TABLE.fit, problem=settings, shortened=False)
        # A table of one band is a pair already, and a steadier one than a search would find.
        if method is PAIR and not _has_bands(results) and (cases.columns["amount"] >= 0).all():
            return lambda part: TABLE.fit(part, settings, is_flat=True).rules[0]
        return partial(method.fit, problem=settings)


def _reaching_beyond_labels(
    rule: AnyRule, method: Method, cases: Cases, settings: Settings
) -> AnyRule:
    is_fitted = method.learns and method.follows_costs
    if not is_fitted or cases.blind is None:
        return rule
    if not method.reviews:  # at such a price no review pays
        settings = replace(settings, costs=replace(settings.required_costs, reject=_PROHIBITIVE))
    return beyond_labels(rule, cases, settings)


def _has_bands(results: Results) -> bool:
    return len(pairs_of(results[TABLE.key].rule)) > 1


def _losses(rules: Mapping[str, AnyRule], cases: Cases, settings: Settings) -> Losses:
    assert settings.amount_costs is not None
    return Losses.of(rules, cases, settings.amount_costs, settings.prior)


def rules_without_scores(cases: Cases) -> dict[str, Rule]:
    return {key: from_oriented(*pair, cases.direction) for key, pair in _WITHOUT_SCORES.items()}


def _priced_without_scores(cases: Cases, settings: Settings) -> dict[str, Rule]:
    return rules_without_scores(cases) if settings.costs else {}


def fixed(rule: AnyRule) -> Fit:
    """A fit that gives this rule whatever the cases."""
    return lambda _: rule


TASKS: dict[TaskName, Task] = {
    "two_classes": SameCosts(),
    "by_amount": CostsByAmount(),
    "deferring": SameCosts(),
}
