"""Whether a rule does on new cases what it did on those that it came from.

Both sides are samples, so every test is a two-sample test, and all are Bonferroni-corrected
together. An alarm needs a change that is both beyond chance and large enough to matter.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr, xlogy

from rejectcore.core import Costs, Targets, inputs, oriented
from rejectcore.core.amount_rule import AnyRule, pairs_of
from rejectcore.stats.sample import Sample, Share

FALSE_ALARMS = 0.05  # for all the tests together
# By default a share must move by two points, or by a quarter of itself if that is less.
SHARE_FLOOR, RELATIVE_FLOOR = 0.02, 0.25
COST_FLOOR = 0.05  # of the expected cost

Measure = Literal["missing", "zone_share", "positives", "sensitivity", "specificity", "cost"]


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What to expect of a rule, with the classes weighted to the prior."""

    rule: AnyRule
    fitted: Sample
    held_out: Sample | None  # without it, nothing that needs labels can be judged
    is_reweighted: bool = False  # whether the prior was given, and not the sample's
    costs: Costs | None = None
    cost: tuple[float, float] | None = None  # held out: the mean and its variance
    targets: Targets | None = None


@dataclass(frozen=True)
class Finding:
    measure: Measure
    zone: int | None  # the column, for a zone's share of all cases or its share of positives
    expected: float | None  # None where the policy cannot tell
    observed: float
    p_value: float | None  # corrected for the number of tests; None where there was no test
    is_large: bool
    held_out: float | None = None  # a second expectation, where the change must exceed both

    @property
    def is_beyond_chance(self) -> bool:
        return self.p_value is not None and self.p_value <= FALSE_ALARMS

    @property
    def drifted(self) -> bool:
        return self.is_large and self.is_beyond_chance


def find_drift(
    baseline: Baseline,
    new: Sample,
    *,
    floor: float | None = None,
    prior: float | None = None,
    checks: int = 1,
    is_whole: bool = True,
    cost: tuple[float, float] | None = None,
) -> tuple[Finding, ...]:
    """Every test that the new cases allow. With `prior`, their classes are weighted to it.

    The rate of false alarms holds over so many `checks`. Cases that are not `is_whole` were
    selected by their zone, and so tell only about each zone's own cases. `cost` is theirs with its
    variance, where it does not follow from their table.
    """
    floor = None if floor is None else inputs.share(floor, "The floor", closed=True)
    weighted = new if prior is None else new.at_prior(prior)
    findings = [*_positives_in_zones(baseline, weighted, floor)]
    if is_whole:
        shares = [*_missing_scores(baseline, new, floor), *_zone_shares(baseline, weighted, floor)]
        findings = shares + findings
    # The rule's own zones chose the labels, so each zone's labelled cases stand for all of it.
    if is_whole and (complete := weighted if weighted.is_labelled else weighted.completed()):
        findings += [*_promises(baseline, complete, floor), *_cost(baseline, complete, cost)]
    tests = checks * sum(finding.p_value is not None for finding in findings)
    return tuple(
        each if each.p_value is None else replace(each, p_value=min(each.p_value * tests, 1.0))
        for each in findings
    )


def chance_of_difference(first: Share, second: Share) -> float:
    """The two-sided p-value of the likelihood ratio test with Yates's correction.

    It follows Fisher's exact test closely, also for rare events, where the usual z-test gives too
    many alarms. Unlike Fisher's, it takes the fractions of cases that weights lead to.

    >>> round(chance_of_difference(Share(0.1, 100), Share(0.2, 300)), 3)
    0.026
    """
    sizes = np.array([[first.cases], [second.cases]])
    seen = sizes * [[first.value, 1 - first.value], [second.value, 1 - second.value]]
    due = sizes * seen.sum(axis=0) / sizes.sum()
    if abs(seen[0, 0] - due[0, 0]) <= 0.5 or not due.all():
        return 1.0
    seen = np.maximum(seen - np.copysign(0.5, seen - due), 0)
    deviance = 2 * (xlogy(seen, seen / due) - seen + due).sum()
    return float(2 * ndtr(-math.sqrt(max(deviance, 0))))


def compared(
    measure: Measure, zone: int | None, expected: list[Share], observed: Share, floor: float | None
) -> Finding:
    """A change counts only where it lies to one side of every expectation, so by the nearest."""
    gaps = [observed.value - each.value for each in expected]
    one_side = min(gaps) > 0 or max(gaps) < 0
    chance = max(chance_of_difference(each, observed) for each in expected) if one_side else 1.0
    is_large = one_side and _reaches(min(map(abs, gaps)), _floor_at(expected[0].value, floor))
    first, *second = (each.value for each in expected)
    return Finding(measure, zone, first, observed.value, chance, is_large, *second)


def _floor_at(share: float, given: float | None) -> float:
    """A rare event's share can vanish whole and still move by less than two points."""
    return min(SHARE_FLOOR, RELATIVE_FLOOR * min(share, 1 - share)) if given is None else given


def _reaches(change: float, floor: float) -> bool:
    return change > 0 and change >= floor * (1 - 1e-9)


def _missing_scores(baseline: Baseline, new: Sample, floor: float | None) -> Iterator[Finding]:
    """Such cases go to review, so a rise matters by how much it adds to the reviews."""
    expected, observed = (each.share(np.s_[:, 3], np.s_[:]) for each in (baseline.fitted, new))
    if expected and observed and observed.value > 0:
        reviewed = baseline.fitted.share(np.s_[:, [1, 3]], np.s_[:])
        least = _floor_at(reviewed.value if reviewed and reviewed.value else 0.5, floor)
        finding = compared("missing", None, [expected], observed, least)
        yield replace(finding, is_large=finding.is_large and observed.value > expected.value)


def zones_of(rule: AnyRule) -> list[int]:
    """Those that a score can fall in."""
    edges = [(-math.inf, *oriented(pair), math.inf) for pair in pairs_of(rule)]
    return [zone for zone in range(3) if any(each[zone] < each[zone + 1] for each in edges)]


def _zone_shares(baseline: Baseline, new: Sample, floor: float | None) -> Iterator[Finding]:
    for zone in zones_of(baseline.rule):
        cells = np.s_[:, zone], np.s_[:, :3]
        expected, observed = baseline.fitted.share(*cells), new.share(*cells)
        held_out = baseline.held_out.share(*cells) if baseline.held_out else None
        if expected and observed:
            # Weighted to a prior, the shares depend on the labels, and the fit flatters them too.
            both = [expected, held_out] if held_out and baseline.is_reweighted else [expected]
            yield compared("zone_share", zone, both, observed, floor)


def _positives_in_zones(baseline: Baseline, new: Sample, floor: float | None) -> Iterator[Finding]:
    """The fitted shares flatter the rule, and the held-out ones belong to other thresholds."""
    for zone in zones_of(baseline.rule):
        cells = np.s_[1, zone], np.s_[:2, zone]
        observed, fitted = new.share(*cells), baseline.fitted.share(*cells)
        held_out = baseline.held_out.share(*cells) if baseline.held_out else None
        if observed and fitted and held_out:
            yield compared("positives", zone, [fitted, held_out], observed, floor)
        elif observed:
            yield Finding("positives", zone, None, observed.value, None, False)


def _promises(baseline: Baseline, new: Sample, floor: float | None) -> Iterator[Finding]:
    """A target is broken where the rate is well below it, and surely below the fitted rate."""
    if baseline.targets is None:
        return
    promises: tuple[tuple[Measure, float | None, tuple[object, object]], ...] = (
        ("sensitivity", baseline.targets.sensitivity, (np.s_[1, 1:3], np.s_[1, :3])),
        ("specificity", baseline.targets.specificity, (np.s_[0, :2], np.s_[0, :3])),
    )
    for measure, target, cells in promises:
        fitted, observed = baseline.fitted.share(*cells), new.share(*cells)
        if target is not None and fitted and observed:
            chance = chance_of_difference(fitted, observed) if observed.value < fitted.value else 1
            is_large = _reaches(target - observed.value, _floor_at(target, floor))
            yield Finding(measure, None, target, observed.value, float(chance), is_large)


def _cost(baseline: Baseline, new: Sample, cost: tuple[float, float] | None) -> Iterator[Finding]:
    """The test of the cost per case, where only a rise is drift."""
    if baseline.costs is not None:
        cost = new.cost(baseline.costs)
    if cost is None:
        return
    observed, variance = cost
    if baseline.cost is None:
        yield Finding("cost", None, None, observed, None, False)
        return
    expected, uncertainty = baseline.cost
    rise = observed - expected
    error = math.sqrt(variance + uncertainty)  # 0 only where the squares of tiny costs underflow
    chance = float(min(2 * ndtr(-rise / error), 1)) if error else None
    is_large = _reaches(rise, COST_FLOOR * abs(expected))
    yield Finding("cost", None, expected, observed, chance, is_large)
