"""From a table, the user's options and perhaps a policy, to their evaluation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rejectcore.analysis.evaluation import COST, REJECT_RATE, SYSTEM, Evaluation
from rejectcore.analysis.evaluation_options import EVALUATION_SETTINGS, evaluation_settings
from rejectcore.analysis.routing import with_fallback
from rejectcore.analysis.settings import Settings
from rejectcore.core import MEASURES, Cases, Control, InputError, Progress
from rejectcore.core.setting import NONE
from rejectcore.deploy import refit
from rejectcore.deploy.check import about_sampling, is_sampled_as_fitted
from rejectcore.deploy.check_file import read_new_cases
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import cases_in
from rejectcore.stats.drift import zones_of
from rejectcore.stats.limits import CAP
from rejectcore.stats.sample import sample_of


def settings_for(given: Mapping[str, Any], policy: Policy | None = None) -> Settings:
    """The costs, the targets and the cap to judge by. It needs no file, so it can refuse early."""
    if given.get("prior") == NONE:
        given = {**given, "prior": None}
    if policy is None:
        return evaluation_settings(given)
    if given.get("defer") and not policy.settings.defer:
        raise InputError("The policy is for two classes", ("leave out ", Control("defer")))
    own = policy.settings.options
    # These cases have a prevalence of their own, and a target that no zone keeps is no promise.
    unkept = {"prior"}
    if policy.settings.method.needs == "targets":
        unkept |= {
            name for name, each in MEASURES.items() if each.zone not in zones_of(policy.rule)
        }
        unkept |= {"max_error"} if "ppv" in unkept else set()
    kept = {*EVALUATION_SETTINGS, "cap_confidence"} - unkept
    return evaluation_settings(given, {name: own[name] for name in own if name in kept})


def choices_for(given: Mapping[str, Any]) -> Choices:
    return replace(Choices.of(given), fits=False)


def evaluate_table(
    table: Table,
    given: Mapping[str, Any],
    policy: Policy | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """`given` has the options by name. It raises `AmbiguousFile` where the file leaves a doubt."""
    settings, choices = settings_for(given, policy), choices_for(given)
    if policy is None:
        return evaluate_cases(cases_in(table, choices, progress=progress), given)
    policy, rows = read_new_cases(policy, table, choices, purpose="refit", progress=progress)
    sample = sample_of(policy.rule, rows)
    if given.get("prior") is None and is_sampled_as_fitted(policy, sample):
        raise about_sampling(policy, sample)
    cases, method = _test_part(_labelled(policy, rows)), policy.settings.method
    settings = _with_policys_fallback(policy, settings, cases)
    has_seen_cases = method.learns or not method.can_be_held_out
    is_fitted_here = has_seen_cases and cases.digest == policy.digest
    return Evaluation(
        cases=cases,
        settings=settings,
        rule=policy.rule,
        expected={} if is_fitted_here else _expected(policy, settings),
        fitted_on=policy.data_name,
        is_fitted_here=is_fitted_here,
        proved_here=_proved(policy, settings),
        has_grey_zones=bool(given.get("grey_zone")),
    )


def evaluate_cases(cases: Cases, given: Mapping[str, Any]) -> Evaluation:
    """Cases that are read already, alone or under the thresholds among the options."""
    cases, settings = _test_part(cases), with_fallback(settings_for(given), cases)
    if settings.amount_costs and not cases.has_amounts:
        fix = ("choose their column with ", Control("amount"))
        raise InputError("Costs per amount need each case's amount", fix)
    has_rule = given.get("thresholds") is not None
    return Evaluation(
        cases=cases,
        settings=settings,
        rule=settings.method.fit(cases, settings) if has_rule else None,
        has_grey_zones=bool(given.get("grey_zone")),
    )


def _with_policys_fallback(policy: Policy, settings: Settings, cases: Cases) -> Settings:
    if policy.settings.has_fallback:
        return replace(settings, has_fallback=True)
    if policy.settings.defer and policy.promised and cases.fallback_errors is not None:
        problem = "The policy's promise is about the model's own answers, and not a fallback's"
        raise InputError(problem, ("leave out ", Control("fallback")))
    return with_fallback(settings, cases)


def _test_part(cases: Cases) -> Cases:
    """The rows that a split calls the test part, or all if there is no split."""
    if cases.is_test is None:
        return cases
    tested = cases.part(lambda rows: rows.columns["split"]).without("split")
    if tested.is_positive.all() or not tested.is_positive.any():
        raise InputError(
            "The test part does not hold both classes", "put some of each there", "split"
        )
    flow = cases.flow and replace(cases.flow, untested=cases.count - tested.count)
    return replace(tested, flow=flow, compared=tuple(map(_test_part, cases.compared)))


def _labelled(policy: Policy, rows: Cases) -> Cases:
    cases = refit.labelled(policy, rows)
    if not len(cases.scores):
        problem = "No case has both a label and a score, so there is nothing to judge by"
        raise InputError(problem, "add the labels, or watch the zones with 'rejectcore check'")
    if cases.is_positive.all() or not cases.is_positive.any():
        kinds = ("wrong", "right") if policy.settings.defer else ("negative", "positive")
        problem = f"Every labelled case is {kinds[bool(cases.is_positive[0])]}"
        raise InputError(problem, "add cases until there are some of both kinds")
    assert cases.flow is not None
    return replace(cases, dropped_rows=cases.flow.without_label + cases.flow.without_score)


def _expected(policy: Policy, settings: Settings) -> dict[str, float]:
    """What the policy's own page says to expect: the shares of reviews and of errors, and cost."""
    expected, zones = policy.expected, zones_of(policy.rule)
    figures = {REJECT_RATE: expected.reject_rate} if 1 in zones else {}
    if expected.history.blind_zones:  # its errors are those of some rows only
        return figures
    table = expected.fitted.table(expected.prior)
    if expected.held_out:
        table = expected.held_out.table(expected.held_out_prior)
    for name in ["ppv"] if settings.defer else MEASURES:
        measure = MEASURES[name]
        if measure.zone in zones and measure.whole(table):
            figures[name] = 1 - measure.of(table)
    own = policy.settings
    has_own_costs = (settings.any_costs, settings.has_fallback) == (own.any_costs, own.has_fallback)
    if expected.held_out_cost and has_own_costs:
        figures[COST] = expected.held_out_cost.mean
    return figures


def _proved(policy: Policy, settings: Settings) -> set[str]:
    """The limits that the fit chose its thresholds to prove, which therefore flatters none."""
    own, asked = policy.settings, settings.targets.asked if settings.targets else {}
    proved = {name for name, target in policy.promised.items() if asked.get(name) == target}
    if (
        own.method.learns
        and own.cap_confidence is not None
        and own.max_reject_rate == settings.max_reject_rate
    ):
        proved.add(CAP)
    if policy.promises_on_system and "ppv" in proved:
        proved.add(SYSTEM)
    return proved
