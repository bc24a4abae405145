"""How the rules do on held-out cases: one result for the page, the command and the report."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rejectcore.analysis import refits
from rejectcore.analysis.result import Analysis, Result
from rejectcore.analysis.verdict import Verdict, judge, rules_within_cap
from rejectcore.core import MEASURES, Progress, Rule, oriented
from rejectcore.methods import BLENDED, CALIBRATED, CAPACITY, CHOW, METHODS, ROC, Method
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.crossval import Comparison, HeldOut
from rejectcore.stats.folds import Plan, are_kept, is_weighted
from rejectcore.stats.interval import Interval
from rejectcore.stats.zones import wilson

_REPLICATES = 1000
# Weights and groups make every resample a pass over the rows, and a blend is a fit of several
# models, so long files get fewer.
_FEWER_REPLICATES, _MANY_ROWS, _MANY_TO_BLEND = 200, 200_000, 2000


@dataclass(frozen=True)
class TargetCheck:
    """How the guaranteed rule met one target on held-out cases."""

    measure: str  # a key of `MEASURES`
    target: float
    held_out: Interval


@dataclass(frozen=True, eq=False)
class Validation:
    """It holds no cases, so keeping it costs next to no memory."""

    comparison: Comparison
    rules: dict[str, Rule]  # those tested, as fitted on all cases but a split's test part
    verdict: Verdict | None  # None without costs
    over_cap: tuple[str, ...]
    targets: list[TargetCheck]
    # Whether the training parts were too small for a promise that the whole sample allows.
    folds_fall_short: bool
    menu: list[HeldOut]  # for each row of the analysis's menu

    @property
    def plan(self) -> Plan:
        return self.comparison._tally.plan

    @property
    def held_out(self) -> dict[str, HeldOut]:
        return {kind: self.comparison._tested[kind] for kind in self.rules}

    @property
    def effective_cases(self) -> tuple[float, float]:
        """The independent negatives and positives that the held-out cases are worth."""
        negatives, positives = self.comparison._tally.effective_units.tolist()
        return negatives, positives

    @property
    def repair(self) -> Method | None:
        """The rule whose lead over Chow's is the cost of miscalibration.

        That is calibrated Chow, unless its logistic curve suits the scores so badly that the ROC
        rule, which amounts to isotonic calibration, is clearly cheaper.
        """
        if CHOW.key not in self.rules:
            return None
        is_beaten = self.comparison.difference(ROC.key, CALIBRATED.key).high < 0
        return ROC if is_beaten else CALIBRATED

    @property
    def miscalibration_cost(self) -> Interval | None:
        return self.comparison.difference(CHOW.key, self.repair.key) if self.repair else None


def validate(analysis: Analysis, *, seed: int = 0, progress: Progress | None = None) -> Validation:
    """Tests every rule that the settings allow. It raises `TooFewCases` for a tiny sample."""
    cases, settings, results = analysis.cases.alone(), analysis.settings, analysis.results
    methods = sorted(METHODS.usable(cases, settings), key=lambda each: not each.follows_costs)
    offers = {
        str(offer.miss_weight): partial(
            CAPACITY.fit, problem=replace(settings, miss_weight=offer.miss_weight)
        )
        for offer in analysis.menu
    }
    source, own_seed = (analysis.cases, None) if are_kept(cases, seed) else (cases, seed)
    comparison, fell_short = refits.held_out(
        source, settings, methods, also=offers, seed=own_seed, progress=progress
    )
    whole = {
        each.key: results[each.key].rule if each.key in results else each.fit(cases, settings)
        for each in methods
        if each.key not in fell_short
    }
    rules = whole
    if cases.is_test is not None:  # the test part judged these, and not a refit on all rows
        fitting = cases.take(~cases.is_test)
        rules = {kind: METHODS[kind].fit(fitting, settings) for kind in whole}
    verdict, rivals = None, [method for method in methods if method.follows_costs]
    if rivals:
        cuts = np.array([[oriented(whole[method.key]) for method in rivals]])
        allowed = rules_within_cap(comparison._tally, rivals, cuts, cases, settings)
        (verdict,) = judge(comparison._tally, rivals, allowed)
    promising = analysis.promising
    checks = _checks(promising, comparison) if promising and promising.kind in rules else []
    over_cap = (
        *(verdict.excluded if verdict else ()),
        *(kind for kind in rules if METHODS[kind] not in rivals and results[kind].exceeds_cap),
    )
    menu = [comparison._tested[key] for key in offers]
    return Validation(comparison, rules, verdict, over_cap, checks, bool(fell_short), menu)


def steadiness(
    analysis: Analysis, method: Method, *, seed: int = 0, progress: Progress | None = None
) -> Bootstrap:
    """Where one rule lands on resamples of all the cases."""
    cases = analysis.cases.alone()
    slow = (cases.groups is not None or is_weighted(cases.curve)) and cases.count > _MANY_ROWS
    slow |= method is BLENDED and cases.count > _MANY_TO_BLEND
    replicates = _FEWER_REPLICATES if slow else _REPLICATES
    return refits.resampled(
        cases, analysis.settings, method, replicates=replicates, seed=seed, progress=progress
    )


def _checks(result: Result, comparison: Comparison) -> list[TargetCheck]:
    counts, cases = comparison._tested[result.kind].counts, comparison._tally.effective_units
    checks = []
    for name, promise in result.promises.items():
        measure = MEASURES[name]
        if promise.holds and measure.whole(counts):
            size = cases[measure.label]
            if measure.is_predictive:
                size = cases @ (counts[:, measure.zone] / counts.sum(axis=1))
            checks.append(TargetCheck(name, promise.target, wilson(measure.of(counts), size)))
    return checks
