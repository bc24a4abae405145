"""The view of a rule that answers or defers. None of it speaks of two classes."""

from collections.abc import Iterator
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.deferral import best_error, by_class, error_interval
from rejectcore.analysis.models.deferring import compare_confidences
from rejectcore.core import Control
from rejectcore.core.deferral import error_among_answers
from rejectcore.core.types import other_way
from rejectcore.deploy.names import Names
from rejectcore.methods import GUARANTEED
from rejectcore.present import cautions as shared, promises, rules, savings, units
from rejectcore.present.document import (
    Block,
    Caution,
    Chart,
    Detail,
    Metric,
    Row,
    Section,
    Table,
    Zones,
    note,
)
from rejectcore.present.figures import deferral as figure
from rejectcore.present.models import deferring as models
from rejectcore.present.terms import share_wrong
from rejectcore.present.views.view import View
from rejectcore.stats.delong import runs_backwards
from rejectcore.stats.zones import wilson
from rejectcore.wording import counted, percent

_MOST_CLASSES = 10


def headline(analysis: Analysis) -> str:
    chosen, limit = analysis.chosen, percent(analysis.settings.max_error or 0)
    if chosen.unmet_targets:
        return f"An error of at most {limit} cannot be promised, so every case is deferred."
    if (error := error_among_answers(chosen.table)) is None:
        return "Defer every case."
    share = units.share_of(analysis, chosen.zone_shares[2])
    action = f"Answer {share}" if chosen.reject_rate else "Answer every case"
    if chosen.voided_targets:
        return f"{action}, but {promises.voided(analysis)}."
    if chosen.guarantee:
        return f"{action}; at most {limit} of those are wrong."
    if analysis.savings and (chosen.reject_rate or analysis.today):
        return savings.with_its_worth(analysis, action)
    if 2 in analysis.blind_zones:
        return f"{action}; without more labels, these cases cannot tell how many are wrong."
    return f"{action}; here {percent(error)} of those are wrong."


def zones(analysis: Analysis, names: Names) -> list[Block]:
    chosen = analysis.chosen
    shares = [units.share_of(analysis, share) for share in chosen.zone_shares]
    found = rules.answering_zones(chosen.pair, chosen.method, shares, names)
    return [Zones(found, chosen.method.name, analysis.cases.score_title)]


def metrics(analysis: Analysis) -> Iterator[Metric]:
    chosen, settings, today = analysis.chosen, analysis.settings, analysis.today
    title, wrong = "Wrong among the answers", share_wrong(chosen.table)
    if promise := chosen.promises.get("ppv"):
        sure = f"{percent(promise.confidence)} confidence, over all classes; {wrong} on these cases"
        if promise.holds:
            yield Metric(title, f"at most {percent(settings.max_error or 0)}", sure)
        elif promise.is_reached:
            yield Metric(title, "not promised", promises.observed_instead(analysis, "ppv"))
    elif 2 in analysis.blind_zones:
        yield Metric(title, "not known", f"at least {wrong}")
    elif analysis.evidence.basis == "held_out":  # as the cost beside it is
        wrong = share_wrong(analysis.evidence.table(chosen.kind))
        yield Metric(title, wrong, units.basis(analysis, analysis.evidence))
    elif interval := error_interval(analysis):
        yield Metric(
            title, wrong, f"here; 95% interval {percent(interval.low)} to {percent(interval.high)}"
        )
    yield from savings.cost_metrics(analysis)
    if settings.cases_a_period:
        deferrals = units.whole(analysis.mistakes(chosen.table).reviews)
        yield Metric(f"Deferrals {units.period(analysis)}", deferrals)
    if today:
        answered = today.zone_shares[2]
        yield Metric(
            "Answered today",
            percent(answered),
            f"{share_wrong(today.table)} of those wrong" if answered else "",
        )
    if analysis.cases.blind is None:
        yield Metric("Wrong with no deferral", percent(1 - analysis.prior), "on these cases")


def source(analysis: Analysis) -> list[str]:
    cases, costs, sentences = analysis.cases, analysis.settings.costs, []
    if cases.notation.classes:
        end = "largest" if cases.direction == "higher" else "smallest"
        after = ", as a probability" if cases.notation.step else ""
        sentences.append(f"The confidence is the {end} of “{cases.score_name}”{after}.")
    if costs and costs.reject >= costs.fp:
        sentences.append("A deferral costs no less than a wrong answer, so it never pays.")
    return sentences


def explain(analysis: Analysis) -> list[str]:
    chosen, settings, sentences = analysis.chosen, analysis.settings, []
    if (promise := chosen.promises.get("ppv")) and promise.holds:
        groups = "" if promise.groups is None else f" in {counted(promise.groups, 'group')}"
        sentences.append(
            f"With {percent(promise.confidence)} confidence, at most "
            f"{percent(settings.max_error or 0)} of the answers to new cases are wrong, if these "
            f"cases are a random sample of those. Here {promise.errors_allowed:,} of "
            f"{counted(promise.cases, 'answer')}{groups} are."
        )
    if settings.costs and chosen.reject_rate:
        sentences.append("Whoever takes a deferred case is taken never to err.")
    return [*sentences, "A case without a confidence is deferred."]


def cautions(analysis: Analysis) -> Iterator[Caution]:
    cases = analysis.cases
    if runs_backwards(cases.curve):
        other = other_way(cases.direction)
        yield Caution(
            f"The confidence runs backwards: answers with {other} values are more often right.",
            {f"take {other} values as surer": Control("direction", other)},
        )
    yield from shared.about_today(analysis)
    yield from _about_target(analysis)
    yield from shared.about_cap(analysis)
    if not analysis.chosen.guarantee:
        yield from shared.about_worth(analysis)
    yield from shared.about_few_cases(analysis, "wrong answer")
    yield from shared.about_weights(analysis)
    yield from _about_classes(analysis)


def _about_target(analysis: Analysis) -> Iterator[Caution]:
    chosen, limit = analysis.chosen, analysis.settings.max_error
    if limit is not None and chosen.guarantee is None:
        yield Caution(
            f"An error of at most {percent(limit)} is not guaranteed by {chosen.method.phrase}.",
            shared.adopting(analysis.settings, GUARANTEED.key),
        )
    elif chosen.unmet_targets and not runs_backwards(analysis.cases.curve):
        best = None if promises.depends_on_blind_rows(analysis, "ppv") else best_error(analysis)
        remedy = {} if best is None else {f"allow {percent(best)}": Control("max_error", best)}
        yield Caution(shortfall(analysis), remedy)


def _about_classes(analysis: Analysis) -> Iterator[Caution]:
    """A class whose own error is over the limit beyond chance, with all the classes looked at."""
    limit = analysis.settings.max_error
    if limit is None or not analysis.chosen.guarantee:
        return
    classes = by_class(analysis)
    for each in classes:
        answers = each.cases * (1 - each.deferred)
        if each.error and wilson(each.error, answers, 1 - 0.05 / len(classes)).low > limit:
            yield Caution(
                f"Where the model answers “{each.name}”, {percent(each.error)} of the answers are "
                f"wrong; the {percent(limit)} holds only over all classes together."
            )
            return


def shortfall(analysis: Analysis) -> str:
    """Which error can be promised instead, and how many cases the target would take."""
    if promises.depends_on_blind_rows(analysis, "ppv"):
        return "The error among the answers depends on the cases without a label."
    reach, best = analysis.attainable("ppv"), best_error(analysis)
    possible = "no useful error"
    if best is not None:
        possible = (
            f"an error of at most {percent(best)}, answering "
            f"{units.share_of(analysis, reach.best_share)}"
        )
    sure = percent(analysis.chosen.promises["ppv"].confidence)
    surest = f"even of the surest answers, {percent(1 - reach.assumed)} seem to be wrong"
    needed = promises.cases_needed(analysis, reach, surest)
    limit = percent(analysis.settings.max_error or 0)
    return (
        f"With {sure} confidence, these cases can promise {possible}. For {limit}, "
        f"{needed[0].lower()}{needed[1:]}"
    )


def charts(analysis: Analysis) -> list[Chart]:
    return [
        Chart(
            "error", partial(figure.error_figure, analysis), figure.DESCRIPTION, 380, top_margin=36
        )
    ]


def body(analysis: Analysis) -> list[Block]:
    def rule_costs() -> list[Block]:
        listed = rules.listed_rules(analysis)
        table = rules.rules_table(analysis, analysis.evidence, listed)
        return [table, note(*analysis.why_not_others)] if len(listed) > 1 else []

    picture = Section("picture", partial(charts, analysis), detail=Detail.EVIDENCE)
    classes = Section("classes", partial(_classes, analysis), detail=Detail.EVIDENCE)
    return [Row("rule", [[picture], [Section("rule-costs", rule_costs), classes]], (3, 2))]


def _classes(analysis: Analysis) -> list[Block]:
    classes = by_class(analysis) if analysis.chosen.zone_shares[2] else []
    rows = [
        [name, f"{cases:,}", percent(deferred), "no answers" if error is None else percent(error)]
        for name, cases, deferred, error in classes[:_MOST_CLASSES]
    ]
    order = "The highest error comes first"
    if len(classes) > _MOST_CLASSES:
        order = f"These are the {_MOST_CLASSES} of {len(classes):,} classes with the highest error"
    about = (
        f"{order}. Wrong answers are a share of the class's answered cases, on the fitting data."
    )
    return (
        [Table(["Predicted class", "Cases", "Deferred", "Wrong answers"], rows), note(about)]
        if rows
        else []
    )


def verdict(analysis: Analysis) -> str:
    chosen, evidence = analysis.chosen, analysis.hold_out()
    if chosen.unmet_targets:
        return headline(analysis)
    if chosen.kind not in evidence:
        return "The guarantee needs all of these cases, so none can be held out to try it."
    table, opening = evidence.table(chosen.kind), f"On held-out cases, {chosen.method.phrase}"
    if (error := error_among_answers(table)) is None:
        return f"{opening} answers nothing."
    wrong = f"at least {percent(error)}" if evidence.has_bounds else percent(error)
    return f"{opening} answers {percent(table[:, 2].sum())}, and {wrong} of those are wrong."


def about_promise(analysis: Analysis) -> list[str]:
    sentences = [shortfall(analysis)] if analysis.chosen.unmet_targets else []
    return [*sentences, *(each.text for each in shared.about_cap(analysis))]


VIEW = View(
    headline=headline,
    zones=zones,
    metrics=lambda analysis: [*metrics(analysis)],
    source=source,
    explanation=explain,
    cautions=cautions,
    body=body,
    charts=charts,
    verdict=verdict,
    about_promise=about_promise,
    compare_models=compare_confidences,
    model_blocks=models.model_blocks,
)
