"""Each task's view again, where the file has the fallback's own answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import MATERIAL_GAIN
from rejectcore.analysis.routing import never_routing
from rejectcore.analysis.tasks import REVIEW_ALL
from rejectcore.analysis.validation import tested_rules
from rejectcore.core import Control
from rejectcore.core.errors import Notice
from rejectcore.present import cautions as shared, promises, rules, savings, units
from rejectcore.present.document import Block, Caution, Chart, Detail, Metric, Row, Section, Table
from rejectcore.present.figures.routing import fallback_errors_figure, routing_figure
from rejectcore.present.terms import phrase_of, terms_of
from rejectcore.present.views.view import View
from rejectcore.wording import brief, capitalised, percent

_WRONG = "Wrong in the end"


def with_fallback(plain: View) -> View:
    return replace(
        plain,
        headline=partial(headline, plain),
        metrics=lambda analysis: [*metrics(plain, analysis)],
        source=lambda analysis: [*plain.source(analysis), known_range(analysis)],
        explanation=explain,
        cautions=partial(cautions, plain),
        body=body,
        charts=charts,
        verdict=partial(verdict, plain),
        about_promise=lambda analysis: (
            [] if _is_on_system(analysis) else plain.about_promise(analysis)
        ),
        tested_table=partial(rules_table, as_tested=True),
        questions=lambda analysis: {},
    )


def headline(plain: View, analysis: Analysis) -> str:
    chosen, name = analysis.chosen, _name(analysis)
    action = f"Route {units.share_of(analysis, chosen.reject_rate)} to {name}"
    if _is_on_system(analysis):
        limit = percent(analysis.settings.max_error or 0)
        if chosen.unmet_targets:
            return (
                f"An error of at most {limit} cannot be promised, even if {name} takes every case."
            )
        if chosen.voided_targets:
            return f"{action}, but {promises.voided(analysis)}."
        return f"{action}; at most {limit} of all cases then end up wrong."
    if analysis.is_over_cap or (chosen.guarantee and not analysis.today):
        return plain.headline(analysis)
    if analysis.savings is None:
        return f"{action}; here {percent(_error(analysis))} of all cases then end up wrong."
    if does_not_pay(analysis) and not analysis.today:
        return _not_paying(analysis)
    return savings.with_its_worth(analysis, action)


def does_not_pay(analysis: Analysis) -> bool:
    if analysis.savings is None or not analysis.chosen.method.reviews:
        return False
    evidence, kind = analysis.evidence, analysis.settings.kind
    never = never_routing(analysis.settings)
    saving, avoidable = evidence.saving(kind, never), evidence.cost(never).estimate - evidence.floor
    is_slight = saving.estimate <= MATERIAL_GAIN * avoidable
    return not analysis.chosen.reject_rate or (is_slight and not evidence.is_beyond_chance(saving))


def _not_paying(analysis: Analysis) -> str:
    opening, share = f"Routing to {_name(analysis)} does not pay", analysis.chosen.reject_rate
    if not share:
        return f"{opening} at these costs, so the model decides every case."
    return (
        f"{opening}: sending it {units.share_of(analysis, share)} shows no saving over never "
        "routing."
    )


def metrics(plain: View, analysis: Analysis) -> Iterator[Metric]:
    chosen, evidence = analysis.chosen, analysis.evidence
    if chosen.guarantee and not _is_on_system(analysis):
        yield from plain.metrics(analysis)
        return
    promise, error = chosen.promises.get("ppv"), percent(_error(analysis))
    basis = units.basis(analysis, evidence)
    if promise and promise.holds:
        limit, sure = percent(analysis.settings.max_error or 0), percent(promise.confidence)
        yield Metric(_WRONG, f"at most {limit}", f"{sure} confidence; {error} {basis}")
    yield from savings.cost_metrics(analysis)
    if not promise or (promise.is_reached and not promise.holds):
        yield Metric(_WRONG, error, f"model and fallback together; {basis}")
    if analysis.settings.cases_a_period:
        routed = units.whole(analysis.mistakes(chosen.table).reviews)
        yield Metric(f"Routed {units.period(analysis)}", routed)


def known_range(analysis: Analysis) -> str:
    cases = analysis.cases
    is_known = ~np.isnan(cases.columns["fallback"])
    if is_known.all():
        return ""
    low, high = (brief(float(end(cases.scores[is_known]))) for end in (np.min, np.max))
    return (
        f"The answers of {_name(analysis)} are known only for scores from {low} to {high}, so no "
        "rule that routes others is fitted or measured."
    )


def explain(analysis: Analysis) -> list[str]:
    sentences = [f"Every figure counts the errors that {_name(analysis)} really made in each case."]
    if "fallback_weight" in analysis.cases.columns:
        sentences.append("Each answer that is known is weighted by the cases that it stands for.")
    return sentences if _is_on_system(analysis) else [*promises.kept(analysis), *sentences]


def cautions(plain: View, analysis: Analysis) -> Iterator[Caution]:
    if not _is_on_system(analysis):
        if does_not_pay(analysis):
            yield Caution(_not_paying(analysis))
        yield from plain.cautions(analysis)
        return
    promise = analysis.chosen.promises["ppv"]
    if not promise.is_reached:
        error, limit = 1 - promise.observed, analysis.settings.max_error or 0
        near = f", too near {percent(limit)} for so few cases" if error < limit else ""
        yield Caution(
            Notice.of(
                f"With every case that it can take, {percent(error)} end up wrong{near}. Raise ",
                Control("max_error"),
                ", add cases, or find a better fallback.",
            )
        )
    yield from shared.about_cap(analysis)
    yield from shared.about_weights(analysis)


def charts(analysis: Analysis) -> list[Chart]:
    return [
        Chart(
            "routing",
            partial(routing_figure, analysis),
            "The errors of model and fallback together against the share routed, on the fitting "
            "data",
            340,
            top_margin=36,
        ),
        Chart(
            "fallback",
            partial(fallback_errors_figure, analysis),
            "Where along the score the fallback errs, beside the model, with 95% intervals",
            300,
            top_margin=36,
        ),
    ]


def body(analysis: Analysis) -> list[Block]:
    routing, errors = charts(analysis)
    picture = Section("picture", lambda: [routing], detail=Detail.EVIDENCE)
    table = Section("rule-costs", lambda: [rules_table(analysis)])
    return [
        Row("rule", [[picture], [table]]),
        Section("fallback-errors", lambda: [errors], "Where the fallback errs", Detail.EVIDENCE),
    ]


def rules_table(analysis: Analysis, *, as_tested: bool = False) -> Table:
    """The rules between the two baselines. `as_tested` gives held-out figures, with intervals."""
    evidence = analysis.hold_out() if as_tested else analysis.evidence
    settings, never = analysis.settings, never_routing(analysis.settings)
    listed = tested_rules(analysis) if as_tested else rules.listed_rules(analysis)
    has_ends = as_tested and not evidence.dominant_cases
    keys = [key for key in dict.fromkeys([*listed, never, REVIEW_ALL]) if key in evidence]
    header = [
        capitalised(units.basis(analysis, evidence)),
        terms_of(settings).threshold,
        "Routed",
        _WRONG,
    ]
    rows = []
    for key in keys:
        result = analysis.all_results[key] if key in listed else None
        name = (
            result.method.name if result and key != never else capitalised(phrase_of(settings, key))
        )
        name += rules.IN_USE if key == settings.kind else ""
        routed = float(evidence.table(key)[:, 1].sum())
        is_over = (
            not result.keeps_cap if result else routed > (settings.max_reject_rate or 1) + 1e-9
        )
        cells = [rules.thresholds(listed[key], result.method) if result else "", percent(routed)]
        cells.append(percent(evidence.system_error(key).estimate))
        if settings.has_costs:
            cost = evidence.cost(key)
            cells.append(
                units.with_ends(analysis, cost)
                if has_ends
                else units.total(analysis, cost.estimate)
            )
        rows.append([name + (rules.OVER_CAP if is_over else ""), *cells])
    if settings.has_costs:
        header.append(f"Cost {units.period(analysis)}" + " (95% interval)" * has_ends)
    return Table(header, rows, [key if key in listed else None for key in keys], settings.kind)


def verdict(plain: View, analysis: Analysis) -> str:
    if not analysis.settings.defer:
        return plain.verdict(analysis)
    evidence, chosen = analysis.hold_out(), analysis.chosen
    if chosen.unmet_targets:
        return headline(plain, analysis)
    routed, error = evidence.table(chosen.kind)[:, 1].sum(), evidence.system_error(chosen.kind)
    return (
        f"On held-out cases, {chosen.method.phrase} routes {percent(routed)}, and "
        f"{percent(error.estimate)} of all cases end up wrong."
    )


def _name(analysis: Analysis) -> str:
    return f"“{analysis.cases.column_names.get('fallback', 'the fallback')}”"


def _is_on_system(analysis: Analysis) -> bool:
    """Whether the adopted rule's promise is about model and fallback together."""
    return bool(analysis.settings.defer and analysis.chosen.guarantee)


def _error(analysis: Analysis) -> float:
    return analysis.evidence.system_error(analysis.settings.kind).estimate
