"""Which cases fit a rule and which test it: folds, the user's own split, or the latest cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Flags, InputError, Rule, prior_of
from rejectcore.core.amount_costs import tables_of
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.memo import cache_per_object
from rejectcore.core.outcome import at_prior
from rejectcore.core.rule import oriented
from rejectcore.core.targets import MEASURES
from rejectcore.stats import trend
from rejectcore.stats.amount_losses import Losses
from rejectcore.stats.blend import fit_blend
from rejectcore.stats.folds import FEWEST_CASES

_FEWEST_TO_FIT_ALONE = 10  # of each class, among the recent cases


@dataclass(frozen=True, eq=False)
class Parts:
    fitting: Cases  # what the adopted rule is fitted on
    tested: Cases  # what is held out: in folds, or by its column "split"
    tested_on: Literal["split", "latest"] | None = None
    start_of_latest: float | None = None
    is_recent: bool = False  # whether the rule is fitted on the latest cases alone

    @cached_property
    def training(self) -> Cases:
        """What the tested rules are fitted on."""
        if self.tested_on != "latest":
            return self.fitting
        cases = _bare(self.tested.part(lambda rows: ~rows.columns["split"]))
        return replace(cases, all_rows=self.test.all_rows or self.test) if cases.drift else cases

    @cached_property
    def test(self) -> Cases:
        if self.tested_on is None:
            return self.fitting
        return _bare(self.tested.part(lambda rows: rows.columns["split"]))


def parts_of(source: Cases, settings: Settings, fit: Callable[[Cases], AnyRule]) -> Parts:
    """`fit` gives the adopted method's rule, by which recent cases are set against all."""
    if source.is_test is not None:
        return _own_split(source)
    if source.times is None:
        return Parts(source, source)
    whole = _by_time(source)
    if not whole.fitting.drift or (recent := _recent(source)) is None:
        return whole
    return recent if _recent_wins(whole, recent, settings, fit) else whole


@cache_per_object
def _own_split(source: Cases) -> Parts:
    tested = replace(source.without("time"), drift=trend.drift_of(source))
    fitting = _bare(tested.part(lambda rows: ~rows.columns["split"]))
    if not _has_enough(fitting, 1):
        problem = "The cases outside the test part do not hold both classes"
        raise InputError(problem, "put some of each there", "split")
    return Parts(fitting, tested, "split")


@cache_per_object
def _by_time(source: Cases) -> Parts:
    """Fitted on all cases. Under drift, the latest rows are what the shares and the cap count."""
    if (start := trend.start_of_latest(source)) is None:
        raise InputError("All cases have the same time", "choose another column, or none", "time")
    cases = replace(source, drift=trend.drift_of(source))
    parts = Parts(_bare(cases), _split_at(cases, start), "latest", start)
    if not cases.drift:
        return parts
    latest = parts.test.all_rows or parts.test
    return replace(parts, fitting=replace(parts.fitting, all_rows=latest))


@cache_per_object
def _recent(source: Cases) -> Parts | None:
    """Fitted on the latest cases, and tested by fitting on as many just before them."""
    whole = _by_time(source)
    assert whole.start_of_latest is not None
    earlier = source.part(lambda rows: ~_is_from(rows, whole.start_of_latest))
    before = trend.start_of_latest(earlier, trend.LATEST / (1 - trend.LATEST))
    cases = replace(source, drift=whole.fitting.drift)
    if before is not None:
        cases = cases.part(lambda rows: _is_from(rows, before))
    tested = _split_at(cases, whole.start_of_latest)
    parts = Parts(whole.test, tested, "latest", whole.start_of_latest, is_recent=True)
    is_enough = _has_enough(parts.fitting, _FEWEST_TO_FIT_ALONE)
    return parts if is_enough and _has_enough(parts.training, FEWEST_CASES) else None


def _recent_wins(
    whole: Parts, recent: Parts, settings: Settings, fit: Callable[[Cases], AnyRule]
) -> bool:
    drift, targets = whole.fitting.drift, settings.targets
    if targets and settings.method.needs == "targets":
        # A sensitivity or a specificity outlasts a change of prevalence, so every case serves it.
        return drift.scores or all(MEASURES[name].is_predictive for name in targets.asked)
    is_capped_at_prior = settings.max_reject_rate is not None and settings.prior is not None
    if not settings.has_costs or (is_capped_at_prior and drift.scores):
        return True
    old, new = (_cost_on(fit(each.training), whole.test, settings) for each in (whole, recent))
    return new < old


def _cost_on(rule: AnyRule, cases: Cases, settings: Settings) -> float:
    """On the blended curve where that tells the cost, since it has less luck than the labels."""
    assert settings.any_costs is not None
    if not isinstance(rule, Rule) or settings.costs is None or settings.has_fallback:
        return Losses.of({"": rule}, cases, settings.any_costs, settings.prior).mean("")
    blend = fit_blend(cases.curve, cases.scale)
    zones = np.searchsorted(oriented(rule), blend.pools.lowest, "right")
    rates = np.array([np.bincount(zones, shares, 3) for shares in blend.shares], np.float64)
    table = at_prior(rates, prior_of(cases.curve, settings.prior))
    return float((table * tables_of(settings.costs)[0]).sum())


def _is_from(rows: Cases, start: float | None) -> Flags:
    assert rows.times is not None
    assert start is not None
    return rows.times >= start


def _split_at(cases: Cases, start: float) -> Cases:
    def marked(rows: Cases) -> Cases:
        columns = {**rows.without("time").columns, "split": _is_from(rows, start)}
        return replace(rows, columns=columns)

    return replace(marked(cases), all_rows=cases.all_rows and marked(cases.all_rows))


def _bare(cases: Cases) -> Cases:
    return cases.without("split", "time")


def _has_enough(cases: Cases, fewest: int) -> bool:
    return min(cases.class_sizes()) >= fewest
