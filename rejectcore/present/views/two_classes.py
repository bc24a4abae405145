"""The view of a rule for two classes, from costs, from targets or from a capacity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.two_classes import compare_models
from rejectcore.analysis.tasks import REVIEW_ALL
from rejectcore.analysis.validation import target_checks
from rejectcore.analysis.what_if import EXTRA_CAPACITY
from rejectcore.core import MEASURES, Control
from rejectcore.core.amount_rule import pairs_of
from rejectcore.core.types import other_way
from rejectcore.deploy.names import Names
from rejectcore.methods import CURRENT, GUARANTEED, ROC
from rejectcore.present import (
    cautions as shared,
    decision_curve,
    explanation,
    promises,
    rules,
    savings,
    tables,
    units,
)
from rejectcore.present.document import (
    Block,
    Caution,
    Chart,
    Detail,
    Metric,
    Row,
    Section,
    Zones,
    note,
)
from rejectcore.present.figures.roc import roc_figure
from rejectcore.present.figures.scores import scores_figure
from rejectcore.present.figures.what_if import reject_cost_figure, trade_off_figure
from rejectcore.present.models import two_classes as models
from rejectcore.present.terms import titles_of_mistakes
from rejectcore.present.views import two_class_questions
from rejectcore.present.views.view import View
from rejectcore.stats.delong import runs_backwards
from rejectcore.wording import capitalised, counted, joined, percent

_DEAR_MARGIN = 0.25  # of the cases
_TRADE_OFFS: tuple[tuple[Literal["cost", "error_rate"], str], ...] = (
    ("cost", "cost"),
    ("error_rate", "error rate"),
)


def headline(analysis: Analysis) -> str:
    if not analysis.has_rule:
        room = units.share_of(analysis, analysis.settings.max_reject_rate or 0)
        return f"With up to {room} in review, choose between misses and false alarms."
    today = analysis.today
    if analysis.chosen.guarantee and not today:
        return _for_targets(analysis)
    if analysis.savings:
        return savings.with_its_worth(analysis, action(analysis))
    if today is None:
        return f"{action(analysis)}."
    changes = units.changes(*(analysis.mistakes(each.table) for each in (today, analysis.chosen)))
    effect = f"gives {changes} {units.among(analysis)}" if changes else "changes nothing"
    return f"Switching from {CURRENT.phrase} {effect}."


def action(analysis: Analysis) -> str:
    chosen, capacity = analysis.chosen, analysis.capacity
    share = units.share_of(analysis, chosen.reject_rate)
    if capacity and analysis.is_over_cap:
        share = share if analysis.simulation else units.share_of(analysis, capacity.share)
        return f"This rule sends {share} to review, over the cap of {percent(capacity.cap)}"
    if all(pair.lower == pair.upper for pair in pairs_of(chosen.rule)):
        return "Send nothing to review"
    if chosen.reject_rate == 0:
        return "None of these cases falls in the review zone"
    if capacity and capacity.unscored:
        return f"Send {share} to review, beside the {percent(capacity.unscored)} without a score"
    return f"Send {share} to review"


def _for_targets(analysis: Analysis) -> str:
    chosen = analysis.chosen
    if unmet := chosen.unmet_targets:
        asked = (
            f"{MEASURES[name].name} of {percent(chosen.promises[name].target)}" for name in unmet
        )
        decided = joined(dict.fromkeys(MEASURES[name].decided for name in unmet), "or")
        return f"{capitalised(joined(asked))} cannot be promised, so nothing is {decided}."
    if chosen.voided_targets:
        share, void = units.share_of(analysis, chosen.reject_rate), promises.voided(analysis)
        return f"These thresholds leave {share} for review, but {void}."
    plain = f"These targets leave {units.share_of(analysis, chosen.reject_rate)} for review."
    return promises.with_cap(analysis) or plain


def zones(analysis: Analysis, names: Names) -> list[Block]:
    cases, chosen = analysis.cases, analysis.chosen
    shares = [units.share_of(analysis, share) for share in chosen.zone_shares]
    found = rules.zones_of(
        chosen.pair, chosen.method, shares, (cases.negative_name, cases.positive_name), names
    )
    return [Zones(found, chosen.method.name, cases.score_title)]


def metrics(analysis: Analysis) -> list[Metric]:
    chosen, settings = analysis.chosen, analysis.settings
    promised = [_promised(analysis, name) for name in chosen.promises]
    misses, false_alarms, reviews = counts(analysis)
    if settings.has_costs:
        return [
            *promised,
            *savings.cost_metrics(analysis),
            *([reviews] if settings.cases_a_period else []),
        ]
    if not promised:
        return [misses, reviews, false_alarms]  # each under its zone
    if not settings.cases_a_period and not settings.current:
        return promised
    return [*promised, *[misses, false_alarms, reviews][min(len(promised), 3) - 1 :]]


def _promised(analysis: Analysis, name: str) -> Metric:
    result = analysis.chosen
    measure, promise = MEASURES[name], result.promises[name]
    title, sure = capitalised(measure.name), f"{percent(promise.confidence)} confidence"
    if not promise.is_reached:
        return Metric(title, "not promised", f"target {percent(promise.target)}")
    if not promise.holds:
        return Metric(title, "not promised", promises.observed_instead(analysis, name))
    if not result.fitted_rates[:, measure.zone].any():
        return Metric(title, "100%", f"since nothing is {measure.decided}")
    if not measure.is_predictive and (reviewed := promises.in_review(result, name)):
        sure += f"; {reviewed}, and count as right"
    return Metric(title, f"at least {percent(promise.target)}", sure)


def counts(analysis: Analysis) -> list[Metric]:
    """Misses, false alarms and reviews, each beside today's."""
    by_weight = units.by_weight(analysis)
    before = analysis.mistakes(analysis.today.table) if analysis.today else (None,) * 3
    return [
        Metric(
            f"{title} {units.among(analysis)}{by_weight}",
            units.whole(count),
            "" if today is None else f"today {units.whole(today)}",
        )
        for title, count, today in zip(
            titles_of_mistakes(analysis),
            analysis.mistakes(analysis.chosen.table),
            before,
            strict=True,
        )
    ]


def source(analysis: Analysis) -> list[str | None]:
    chosen, targets = analysis.chosen, analysis.settings.targets
    holding = len(chosen.promises) - len(chosen.unmet_targets)
    is_one = chosen.guarantee and chosen.guarantee.crossed and holding > 1
    return [
        empty_band(analysis),
        _beyond_cap(analysis),
        "One threshold meets the targets, so nothing needs review." if is_one else None,
        f"The targets hold together with {percent(targets.confidence)} confidence."
        if holding > 1 and targets and targets.joint
        else None,
    ]


def _beyond_cap(analysis: Analysis) -> str | None:
    """Under a cap the baseline is one that keeps it, which must not make the cap look a gain."""
    evidence, settings = analysis.evidence, analysis.settings
    if not settings.has_costs or settings.max_reject_rate is None or REVIEW_ALL not in evidence:
        return None
    if analysis.is_over_cap or not evidence.is_worth_changing(REVIEW_ALL, settings.kind):
        return None
    cost = units.worth(analysis, evidence.cost(REVIEW_ALL).estimate)
    return f"But for the cap, reviewing everything would cost only {cost}."


def explain(analysis: Analysis) -> list[str | None]:
    return [*promises.kept(analysis), _cost_of_cap(analysis), _reviewers(analysis)]


def empty_band(analysis: Analysis) -> str | None:
    """Why the chosen rule rejects nothing, unless that is what it is for."""
    chosen, costs = analysis.chosen, analysis.settings.costs
    method = chosen.method
    is_meant = not method.follows_costs or not method.reviews
    if chosen.pair.lower != chosen.pair.upper or costs is None or is_meant:
        return None
    if not costs.rejecting_pays:
        return (
            "The costs rule out review for any model: it costs "
            f"{units.money(analysis, costs.reject)}, "
            f"and pays only below {units.money(analysis, costs.break_even)}."
        )
    effect = analysis.cap_effect
    if not analysis.curve_tells_cost:
        return None
    if not method.keeps_cap or effect is None or not effect.binds:
        return f"The costs allow review, but {method.why_no_band}."
    cap, confidence = analysis.settings.max_reject_rate or 0, analysis.settings.cap_confidence
    if confidence is not None and cap > 0 and effect.allowed == 0:
        return (
            f"The sample is too small to permit a band that stays within {percent(cap)} with "
            f"{percent(confidence)} confidence; add cases, or lower the confidence."
        )
    return "Review would pay, but no band that fits within the cap does."


def _cost_of_cap(analysis: Analysis) -> str | None:
    effect, settings = analysis.cap_effect, analysis.settings
    if (
        effect is None
        or settings.max_reject_rate is None
        or analysis.chosen.method is not settings.best_method
    ):
        return None
    cap = percent(settings.max_reject_rate)
    if not effect.binds:
        return f"The cap of {cap} costs nothing: the rule stays within it."
    return (
        f"On the fitting data the cap of {cap} costs {units.money(analysis, effect.cost)} a case, "
        f"and {percent(EXTRA_CAPACITY)} more of the cases in review would save "
        f"{units.money(analysis, effect.extra_capacity_saves)} a case."
    )


def _reviewers(analysis: Analysis) -> str | None:
    costs = analysis.settings.costs
    if analysis.chosen.reject_rate == 0:
        return None
    if costs is None:
        return "Misses and false alarms are those decided by score; errors in review come on top."
    return explanation.about_reviewers(costs.reviewer_miss, costs.reviewer_false_alarm)


def cautions(analysis: Analysis) -> Iterator[Caution]:
    yield from about_direction(analysis)
    yield from shared.about_today(analysis)
    if not analysis.has_rule:
        return
    yield from _about_targets(analysis)
    if not analysis.chosen.guarantee:
        yield from shared.about_cap(analysis)
    yield from shared.about_worth(analysis)
    yield from _about_score_prior(analysis)
    yield from shared.about_weights(analysis)
    yield from shared.about_few_cases(analysis, "negative", "positive")
    yield from _about_margin(analysis)


def about_direction(analysis: Analysis) -> Iterator[Caution]:
    cases = analysis.cases
    if runs_backwards(cases.curve):
        other = other_way(cases.direction)
        yield Caution(
            f"The scores run backwards (AUC {cases.curve.auc:.2f}), so any rule on them is upside "
            f"down: {other} scores point to “{cases.positive_name}”.",
            {f"take {other} scores as positive": Control("direction", other)},
        )


def _about_targets(analysis: Analysis) -> Iterator[Caution]:
    chosen, targets = analysis.chosen, analysis.settings.targets
    if targets is None:
        return
    if chosen.guarantee is None:
        measures = {MEASURES[name]: target for name, target in targets.asked.items()}
        reached = joined(
            f"{measure.name} {percent(measure.of(chosen.table))} (target {percent(target)})"
            for measure, target in measures.items()
        )
        yield Caution(
            f"Your targets are not guaranteed by {chosen.method.phrase}. On the fitting data, that "
            f"gives {reached}.",
            shared.adopting(analysis.settings, GUARANTEED.key),
        )
        return
    for name in chosen.unmet_targets:
        is_blind = promises.depends_on_blind_rows(analysis, name)
        best = None if is_blind else analysis.attainable(name).best_target
        remedy = {} if best is None else {f"ask for {percent(best)}": Control(name, best)}
        yield Caution(promises.shortfall(analysis, chosen, name), remedy)
    both = promises.with_cap(analysis)
    if both and not analysis.targets_fit_cap:
        yield Caution(both)


def _about_margin(analysis: Analysis) -> Iterator[Caution]:
    chosen = analysis.chosen
    if chosen.guarantee is None or chosen.unmet_targets or analysis.cases.blind is not None:
        return
    if (bare := analysis.review_without_margin) < chosen.reject_rate - _DEAR_MARGIN:
        yield Caution(
            "With so few cases, much of the grey zone is a margin for chance: at 50% confidence "
            f"it would hold {units.share_of(analysis, bare)}. More cases would narrow it."
        )


def _about_score_prior(analysis: Analysis) -> Iterator[Caution]:
    method, sample = analysis.chosen.method, analysis.cases.curve.prior
    if method.trusts_scores and analysis.prior_is_unanswered:
        yield Caution(
            f"{capitalised(method.phrase)} needs to know which prevalence the probabilities "
            f"assume; until then its thresholds have not shifted. Was it the data's "
            f"{percent(sample)}, or your {percent(analysis.prior)}?",
            {
                "take the data's": Control("score_prior", float(f"{sample:.6g}")),
                "take yours": Control("score_prior", analysis.prior),
            },
        )


def charts(analysis: Analysis) -> list[Chart]:
    rule, actions = (
        analysis.chosen.pair if analysis.has_rule else None,
        analysis.settings.method.actions,
    )
    return [
        Chart(
            "roc",
            partial(roc_figure, analysis),
            "The ROC curve: what each threshold catches, against its false alarms",
            310,
            top_margin=10,
        ),
        Chart(
            "scores",
            partial(scores_figure, analysis.cases, rule, actions),
            "The scores of both classes, with the negative, review and positive zones",
            280,
            top_margin=36,
        ),
    ]


def body(analysis: Analysis) -> Iterator[Block]:
    roc, scores = charts(analysis)
    curve = Section("curve", lambda: [roc], detail=Detail.EVIDENCE)
    rule_costs = Section("rule-costs", partial(_rule_costs, analysis))
    zones = Section(
        "zones", lambda: [tables.zones_table(analysis), note(tables.zones_note(analysis))]
    )
    is_priced, has_promise = (
        analysis.settings.has_costs,
        analysis.has_rule and analysis.chosen.guarantee,
    )
    # For targets and for a capacity, the table is the answer, so it comes first.
    if analysis.menu:
        yield Row(
            "rule", [[Section("menu", partial(tables.menu_blocks, analysis))], [curve]], (6, 5)
        )
    elif has_promise or not is_priced:
        yield Row("rule", [[zones, rule_costs] if is_priced else [zones], [curve]], (6, 5))
    else:
        yield Row("rule", [[curve], [rule_costs]])
    if not analysis.has_rule:
        return
    outcomes = Row(
        "outcomes", [[scores], [Section("outcomes", lambda: [tables.outcomes_table(analysis)])]]
    )
    yield Section("cases", lambda: [outcomes], "Where the cases go", Detail.EVIDENCE)
    if is_priced and analysis.curve_tells_cost:
        yield from _what_if(analysis)
    if analysis.menu or (is_priced and not has_promise):
        yield replace(zones, title="What does each zone tell me?", detail=Detail.BACKGROUND)
    if net_benefit := decision_curve.section_of_answer(analysis):
        yield net_benefit


def _rule_costs(analysis: Analysis) -> Iterator[Block]:
    """The ROC rule wins on its own cases, so where it is adopted both costs are shown."""
    evidence = analysis.evidence
    with_fitted = analysis.chosen.method is ROC and evidence.basis == "held_out"
    table = rules.rules_table(
        analysis, evidence, rules.listed_rules(analysis), with_fitted=with_fitted
    )
    if bayes := analysis.bayes:
        row = ["Bayes cost", "", percent(bayes.reject_rate), units.total(analysis, bayes.cost)]
        table = replace(table, rows=[*table.rows, row])
    yield table
    yield note(_about_simulation(analysis), *explanation.about_other_rules(analysis))


def _about_simulation(analysis: Analysis) -> str:
    if analysis.simulation is None:
        return ""
    fresh = analysis.simulation.fresh
    sentence = (
        f"Fitted on {counted(analysis.cases.count, 'case')} and measured on "
        f"{fresh.positives + fresh.negatives:,} others, all simulated."
    )
    if analysis.bayes is None:
        return sentence
    luck = "; one is below it only by luck" if analysis.bayes_is_undercut else ""
    return f"{sentence} The Bayes cost is the least that any rule can have{luck}."


def _what_if(analysis: Analysis) -> Iterator[Section]:
    def trade_off() -> list[Block]:
        sides = [
            [
                Chart(
                    f"trade-off-{measure}",
                    partial(trade_off_figure, analysis, measure),
                    f"The {name} against the share reviewed",
                    320,
                )
            ]
            for measure, name in _TRADE_OFFS
        ]
        return [
            note("The cheapest rule at each share reviewed, on the fitting data."),
            Row("trade-off", sides),
        ]

    sweep = Chart(
        "reject-cost",
        lambda: reject_cost_figure(analysis.reject_cost_sweep),
        "Each rule's cost per case as the review cost varies",
        300,
        top_margin=36,
    )
    yield Section("trade-off", trade_off, "How much review is enough?", Detail.WHAT_IF)
    yield Section(
        "review-cost", lambda: [sweep], "What if a review cost more, or less?", Detail.WHAT_IF
    )


def verdict(analysis: Analysis) -> str:
    if not analysis.has_rule:
        return "No row of the menu is chosen yet; this is how each does on held-out cases."
    chosen, evidence = analysis.chosen, analysis.hold_out()
    if chosen.kind not in evidence:
        return (
            "The guaranteed rule cannot be tested on held-out cases: without them, too few "
            "remain to promise the targets."
        )
    table, checks = evidence.table(chosen.kind), target_checks(analysis, chosen)
    if analysis.settings.targets is None:
        found = joined(map(units.how_many, analysis.mistakes(table, held_out=True), units.NOUNS))
        among = units.among(analysis, held_out=True)
        known = ", as far as there are labels" if evidence.has_bounds else ""
        return f"On held-out cases {chosen.method.phrase} gives {found} {among}{known}."
    if not checks:
        if len(chosen.unmet_targets) < len(chosen.promises) or chosen.guarantee is None:
            return "The targets cannot be tested, since some cases in their zones lack a label."
        return "No target can be promised from these cases, so there is no threshold to test."
    found = joined(
        f"{MEASURES[check.measure].name} {percent(check.held_out.estimate)} (target "
        f"{percent(check.target)})"
        for check in checks
    )
    found += f", with {units.share_of(analysis, float(table[:, 1].sum()))} in review"
    if chosen.guarantee is None or chosen.voided_targets:
        return f"With {chosen.method.phrase}, held-out cases have {found}; that is no promise."
    outcome = "meets its targets"
    if any(check.held_out.estimate < check.target for check in checks):
        is_clear = any(check.held_out.high < check.target for check in checks)
        outcome = "misses a target" if is_clear else "falls short of a target, within chance"
    return f"On held-out cases the guaranteed rule {outcome}: {found}."


def about_promise(analysis: Analysis) -> list[str | None]:
    chosen = analysis.chosen
    shortfalls = (promises.shortfall(analysis, chosen, name) for name in chosen.unmet_targets)
    return [*shortfalls, promises.with_cap(analysis)]


VIEW = View(
    headline=headline,
    zones=zones,
    metrics=metrics,
    source=source,
    explanation=explain,
    cautions=cautions,
    body=lambda analysis: [*body(analysis)],
    charts=charts,
    verdict=verdict,
    about_promise=about_promise,
    compare_models=compare_models,
    model_blocks=models.model_blocks,
    questions=two_class_questions.questions,
)
