"""A rule that answers or defers, in plain words."""

import math

from rejectcore.analysis.deferral import best_error, error_interval, is_unmet
from rejectcore.analysis.prospect import REVIEW_ALL
from rejectcore.analysis.result import Analysis, Result
from rejectcore.analysis.settings import Settings
from rejectcore.core import Rule
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.methods import CURRENT, DEFERRING, Method
from rejectcore.present import units
from rejectcore.present.answer import Figure, Zone, priced, use_of_capacity
from rejectcore.present.promises import out_of_reach
from rejectcore.stats.reach import POWER
from rejectcore.wording import counted, percent, zone_ranges

NO_CONFIDENCE = "A case without a confidence is deferred."
_MOST_FIGURES = 4


def answered(result: Result) -> float:
    return result.zone_shares[2]


def headline(analysis: Analysis) -> str:
    chosen, settings = analysis.chosen, analysis.settings
    if is_unmet(chosen):
        limit = percent(settings.max_error or 0)
        return f"An error of at most {limit} cannot be promised, so every case is deferred."
    if (error := error_among_answers(chosen.table)) is None:
        return "Defer every case."
    share = units.share_of(analysis, answered(chosen))
    action = f"Answer {share}" if chosen.reject_rate else "Answer every case"
    if chosen.guarantee:
        return f"{action}; at most {percent(settings.max_error or 0)} of those are wrong."
    prospect = analysis.prospect
    if prospect and prospect.basis == "held_out" and prospect.saving.estimate > prospect.rounding:
        worth = f"{units.total(analysis, prospect.saving.estimate)} {units.period(analysis)}"
        if chosen.reject_rate or prospect.baseline == CURRENT.key:
            return f"{action}: that saves {worth} over {baseline(prospect.baseline)}."
    return f"{action}; here {percent(error)} of those are wrong."


def baseline(key: str) -> str:
    return "deferring everything" if key == REVIEW_ALL else DEFERRING[key].phrase


def zones_of(rule: Rule, method: Method, shares: tuple[str, str]) -> list[Zone]:
    """The zone that answers, then the one that defers."""
    _, deferring, answering = (
        each.replace("every score", "any confidence") for each in zone_ranges(rule, method.show)
    )
    return [Zone("Answer", "", answering, shares[0]), Zone("Defer", "", deferring, shares[1])]


def zones(analysis: Analysis) -> list[Zone]:
    chosen = analysis.chosen
    first, second = (units.share_of(analysis, s) for s in (answered(chosen), chosen.reject_rate))
    return zones_of(chosen.rule, chosen.method, (first, second))


def threshold(result: Result) -> str:
    cut = threshold_of(result.rule)
    return result.method.show(cut) if math.isfinite(cut) else "none"


def error_of(result: Result) -> str:
    error = error_among_answers(result.table)
    return "no answers" if error is None else percent(error)


def figures(analysis: Analysis) -> list[Figure]:
    chosen, settings, prospect = analysis.chosen, analysis.settings, analysis.prospect
    title, shown = "Wrong among the answers", []
    if promise := chosen.promises.get("ppv"):
        limit, sure = percent(settings.max_error or 0), percent(promise.confidence)
        note = f"{sure} confidence; {error_of(chosen)} on these cases"
        shown += [Figure(title, f"at most {limit}", note)] * promise.holds
    elif interval := error_interval(analysis):
        note = f"here; 95% interval {percent(interval.low)} to {percent(interval.high)}"
        shown.append(Figure(title, error_of(chosen), note))
    if prospect:
        shown.append(priced(analysis, prospect, f"Cost {units.period(analysis)}", prospect.cost))
        if prospect.baseline != chosen.kind:
            label = f"Saving over {baseline(prospect.baseline)}"
            shown.append(priced(analysis, prospect, label, prospect.saving))
    if settings.cases_a_period:
        deferrals = units.whole(analysis.mistakes(chosen.table).reviews)
        shown.append(Figure(f"Deferrals {units.period(analysis)}", deferrals))
    today = analysis.results.get(CURRENT.key)
    if today and today is not chosen:
        note = f"{error_of(today)} of those wrong" if answered(today) else ""
        shown.append(Figure("Answered today", percent(answered(today)), note))
    shown.append(Figure("Wrong with no deferral", percent(1 - analysis.prior), "on these cases"))
    return shown[:_MOST_FIGURES]


def confidence_name(name: str, rule: Rule, *, has_class_columns: bool) -> str:
    end = "largest" if rule.direction == "higher" else "smallest"
    return f"the {end} of “{name}”" if has_class_columns else f"“{name}”"


def source(analysis: Analysis) -> str:
    cases, chosen = analysis.cases, analysis.chosen
    has_columns = bool(cases.notation.classes)
    name = confidence_name(cases.score_name, chosen.rule, has_class_columns=has_columns)
    sentence = f"The confidence is {name}, and the rule is {chosen.method.phrase}."
    if chosen.guarantee and not is_unmet(chosen):
        sentence += " The guarantee is over all classes together, not for each."
    return sentence


def explanation(analysis: Analysis) -> list[str]:
    chosen, settings, sentences = analysis.chosen, analysis.settings, []
    if (promise := chosen.promises.get("ppv")) and promise.holds:
        groups = "" if promise.groups is None else f" in {counted(promise.groups, 'group')}"
        sentences.append(
            f"With {percent(promise.confidence)} confidence, at most "
            f"{percent(settings.max_error or 0)} of the answers to new cases are wrong, if these "
            f"cases are a random sample of those. Here {promise.errors_allowed:,} of "
            f"{counted(promise.cases, 'answer')}{groups} are."
        )
    sentences += filter(None, [use_of_capacity(analysis)])
    if settings.costs and settings.costs.reject >= settings.costs.fp:
        sentences.append("A deferral costs no less than a wrong answer, so it never pays.")
    elif settings.costs and chosen.reject_rate:
        sentences.append("Whoever takes a deferred case is taken never to err.")
    return [*sentences, NO_CONFIDENCE]


def cap(settings: Settings) -> str:
    limit, sure = settings.max_reject_rate or 0, settings.cap_confidence
    return percent(limit) + ("" if sure is None else f" with {percent(sure)} confidence")


def shortfall(analysis: Analysis) -> str:
    """Which error can be promised instead, and how many cases the target would take."""
    promise, reach, best = (
        analysis.chosen.promises["ppv"],
        analysis.reach("ppv"),
        best_error(analysis),
    )
    limit, sure = percent(analysis.settings.max_error or 0), percent(promise.confidence)
    opening = f"With {sure} confidence, these cases can promise " + (
        "no useful error" if best is None else f"an error of at most {percent(best)}"
    )
    opening += f", answering {units.share_of(analysis, reach.best_share)}" * (best is not None)
    if reach.cases_for_power is None:
        return (
            f"{opening}. More cases are unlikely to reach {limit}: even of the surest answers, "
            f"{percent(1 - reach.assumed)} seem to be wrong."
        )
    if far := out_of_reach(analysis, reach.cases_for_power):
        return f"{opening}. {far}"
    noun = "case" if promise.groups is None else "independent case"
    return (
        f"{opening}. About {counted(reach.cases_for_power, noun)} would give an {percent(POWER)} "
        f"chance of promising {limit}, if these are typical."
    )
