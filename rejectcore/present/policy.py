"""A policy in plain words, from its own file and without the cases that it was fitted on."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rejectcore.analysis.settings import TaskName
from rejectcore.core import MEASURES, Costs, Floats, Rule, oriented
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.costs import COST_NAMES
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.core.history import UNKNOWN
from rejectcore.core.outcome import within_cap
from rejectcore.core.setting import declared
from rejectcore.deploy.policy import Policy
from rejectcore.methods import CURRENT
from rejectcore.methods.by_amount import cost_formula
from rejectcore.present import rules
from rejectcore.present.document import Block, Caution, Metric, Metrics, Zones, note
from rejectcore.present.terms import terms_of
from rejectcore.present.units import in_currency, whole
from rejectcore.wording import capitalised, counted, exact, percent, zone_ranges


@dataclass(frozen=True, kw_only=True)
class PolicyView:
    """What differs between the tasks."""

    headline: Callable[[Policy], str]
    zones: Callable[[Policy], Sequence[Block]]  # with the shares of the fitting data
    gaps: Callable[[Policy], str]  # what becomes of a case that cannot be decided
    errors: Callable[[Policy, Floats], str]  # what it did on held-out cases, from their shares
    promises: Callable[[Policy], Iterable[Metric]]
    unpromised: Callable[[Policy], str]
    assumptions: Callable[[Policy], Iterable[tuple[str, str]]]


def policy_view(policy: Policy) -> PolicyView:
    return _VIEWS[policy.settings.task]


def headline(policy: Policy) -> str:
    return policy_view(policy).headline(policy)


def policy_blocks(policy: Policy) -> list[Block]:
    """The rule, and what to expect of it."""
    view = policy_view(policy)
    sentences = note(origin(policy), expectation(policy), view.gaps(policy))
    return [*view.zones(policy), Metrics([*metrics(policy)][:4]), sentences]


def origin(policy: Policy) -> str:
    data = counted(sum(policy.expected.cases), "case")
    data += f" of “{policy.data_name}”" if policy.data_name else ""
    return policy.settings.method.origin(policy.settings, data)


def _whole(policy: Policy) -> str:
    return "cases" if policy.weight_name is None else "the weight"


def expected_table(policy: Policy) -> Floats:
    """Shares of all new cases; the fitting data's where none could be held out."""
    expected = policy.expected
    if expected.held_out is None:
        return expected.fitted.table(expected.prior)
    return expected.held_out.table(expected.held_out_prior)


def export_cautions(policy: Policy) -> list[str]:
    """Cautions where an export cannot read numbers as the fitting file wrote them."""
    unit = policy.notation.unit
    scores = f"This takes plain numbers in “{unit}”, without the unit or a limit."
    amounts = "This takes amounts as plain numbers, without a currency or a mark for thousands."
    commas = "This takes numbers with a decimal point. In a column of text, 12.500 is ambiguous."
    has_commas = "score" in policy.notation.decimal_comma
    cautions = ((scores, unit), (commas, has_commas), (amounts, policy.roles))
    return [each for each, applies in cautions if applies]


def against_refit(saved: Policy, refit: Policy) -> str:
    """How a loaded policy compares with the rule for the data and the settings now open."""
    if saved.rule == refit.rule:
        return "The data and the settings now open give the same thresholds."
    if saved.digest != refit.digest:
        cause = "The data now open is not the data that it was fitted on"
    elif saved.settings != refit.settings:
        cause = "The settings now differ from those that it was saved with"
    else:
        cause = "Its thresholds do not follow from its settings, so it may have been edited"
    return f"{cause}, and a refit gives other thresholds."


def expectation(policy: Policy) -> str:
    if not policy.settings.method.can_be_held_out:
        return "No case was held out from that choice, so the shares are the fitting data's."
    if policy.expected.held_out is None:
        return "There were too few cases to hold any out, so the shares are the fitting data's."
    return on_held_out(policy, expected_table(policy))


def on_held_out(policy: Policy, table: Floats) -> str:
    history, errors = policy.expected.history, policy_view(policy).errors(policy, table)
    if history.blind_zones:
        errors = terms_of(policy.settings).sends.format(share=percent(float(table[:, 1].sum())))
        return f"It {errors}. Its errors are not known, since some rows had no chance of a label."
    cases = {None: "held-out cases", "split": "the test rows", "latest": "the latest cases"}
    return f"On {cases[history.tested_on]} it {errors}. The zones' shares are the fitting data's."


def metrics(policy: Policy) -> Iterator[Metric]:
    settings, cost = policy.settings, policy.expected.held_out_cost
    yield from policy_view(policy).promises(policy)
    volume, cases = settings.volume, settings.cases_a_period
    period = volume.period if volume and cases else "case"
    if cost is not None:
        yield Metric(
            f"Cost a {period}", in_currency(settings, cost.mean * (cases or 1)), "held out"
        )
    if bounds := policy.expected.history.cost_bounds:
        low, high = (in_currency(settings, end * (cases or 1)) for end in bounds)
        yield Metric(f"Cost a {period}", f"{low} to {high}", "bounds; held out")
    if cases and policy.weight_name is None:
        reviews = whole(cases * float(expected_table(policy)[:, 1].sum()))
        label = f"{capitalised(terms_of(settings).review)}s a {period}"
        yield Metric(label, reviews, "held out" if policy.expected.held_out else "")


def cautions(policy: Policy) -> list[Caution]:
    """Cautions where the rule does not keep one of the limits that are saved with it."""
    cap, share = policy.settings.max_reject_rate, policy.expected.share_under_cap
    notices = [policy_view(policy).unpromised(policy)]
    if policy.expected.history.drift:
        notices.append("The cases were drifting when it was fitted, so check it often.")
    if cap is not None and not within_cap(share, cap):
        sends = terms_of(policy.settings).sends.format(share=percent(share))
        notices.append(f"It {sends}, which is over the cap of {percent(cap)}.")
    return [Caution(text) for text in notices if text]


def assumptions(policy: Policy) -> Iterator[tuple[str, str]]:
    """What the policy assumes: only what the user gave, and the cases."""
    settings, columns = policy.settings, policy.column_names
    yield from policy_view(policy).assumptions(policy)
    if settings.max_reject_rate is not None:
        sure, by_rows = settings.cap_confidence, dict(policy.answers).get("cap_counts") == "rows"
        where = "in the data" if sure is None else f"with {percent(sure)} confidence"
        if sure is not None and policy.expected.history.drift:
            where = "with a margin for chance, and none for drift"
        share = f"{percent(settings.max_reject_rate)} of {'cases' if by_rows else _whole(policy)}"
        yield f"Cap on {terms_of(settings).review}s", f"{share}, {where}"
    if settings.miss_weight is not None:
        yield "A miss weighs", f"{exact(settings.miss_weight)} false alarms"
    if settings.current is not None:
        today = settings.methods[CURRENT.key]
        yield today.name, rules.thresholds(Rule(*settings.current, policy.rule.direction), today)
    if settings.has_fallback:
        yield "Fallback", f"errs as “{columns['fallback']}” did in these cases"
    yield from _about_history(policy)
    if "group" in columns:
        yield "Related rows", f"those with the same “{columns['group']}”"
    if (volume := settings.volume) and volume.cases:
        yield "Volume", f"{counted(volume.cases, 'case')} a {volume.period}"


def _about_history(policy: Policy) -> Iterator[tuple[str, str]]:
    history, time = policy.expected.history, policy.column_names.get("time")
    if history.labelled_by:
        chooser = "something unknown" if history.labelled_by == UNKNOWN else history.labelled_by
        effect = "no label stands for some rows" if history.blind_zones else "corrected by weights"
        yield "Labels", f"chosen by {chooser}; {effect}"
    if time:
        drift = f"a drift of the {history.drift}" if history.drift else "no drift"
        recent = f", so fitted from {history.fitted_from}" if history.fitted_from else ""
        yield "Time", f"“{time}” shows {drift}{recent}"


def zones_in_a_line(policy: Policy) -> str:
    if policy.roles or policy.settings.defer:
        return headline(policy)
    negative, _, positive = zone_ranges(policy.pair)
    parts = [
        f"{decision} {scores}".replace("every score", "for every score")
        for decision, scores in (("negative", negative), ("positive", positive))
        if scores != "none"
    ]
    return ", ".join(parts) or "review for every score"


def _shares(policy: Policy) -> list[float]:
    return [*map(float, policy.expected.fitted.table(policy.expected.prior).sum(axis=0))]


def _shares_in_words(policy: Policy) -> list[str]:
    return [f"{percent(share)} of {_whole(policy)}" for share in _shares(policy)]


def _weighted(policy: Policy) -> str:
    return "" if policy.weight_name is None else f", weighted by “{policy.weight_name}”"


def _in_currency(policy: Policy) -> str:
    volume = policy.settings.volume
    return f" ({volume.currency})" if volume and volume.currency else ""


def _off_scale(policy: Policy) -> str:
    top = policy.notation.top
    return f" So is one outside 0 to {top:g}." if top else ""


# Two classes, with or without amounts.


def _score(policy: Policy) -> str:
    """What the thresholds are on."""
    if policy.notation.step == "difference":
        return f"the difference of “{policy.score_name}”"
    if policy.notation.confidence or policy.notation.step:
        return f"the probability of “{policy.positive_name}”"
    return f"“{policy.score_name}”"


def _headline(policy: Policy) -> str:
    if policy.roles:
        amount = policy.column_names["amount"]
        return f"Decide a case by {_score(policy)}, with thresholds that depend on “{amount}”."
    band = zone_ranges(policy.pair, policy.settings.method.show)[1]
    if band == "none":
        return f"Decide every case by {_score(policy)}, with no review."
    if band == "every score":
        return "Send every case to review."
    return f"Review a case if {_score(policy)} is {band}."


def _zones(policy: Policy) -> list[Block]:
    rule, names, method = policy.rule, policy.names, policy.settings.method
    if isinstance(rule, AmountRule):
        table = rules.bands_table(rule, policy.column_names["amount"], names)
        return [table, rules.bands_note(_shares(policy), _whole(policy), names)]
    classes = (policy.negative_name, policy.positive_name)
    return [
        Zones(
            rules.zones_of(rule, method, _shares_in_words(policy), classes, names),
            method.name,
            policy.score_name,
        )
    ]


def _gaps(policy: Policy) -> str:
    amount = " or an amount, or with a negative amount," if policy.roles else ""
    return f"A case without a score{amount} is reviewed.{_off_scale(policy)}"


def _errors(policy: Policy, table: Floats) -> str:
    missed, alarmed = table[1, 0] / table[1].sum(), table[0, 2] / table[0].sum()
    return (
        f"reviewed {percent(float(table[:, 1].sum()))} of {_whole(policy)}, called "
        f"{percent(missed)} of positives negative, and called {percent(alarmed)} of negatives "
        "positive"
    )


def _promises(policy: Policy) -> Iterator[Metric]:
    targets = policy.settings.targets
    for name, target in policy.promised.items():
        sure = f"{percent(targets.confidence if targets else 0)} confidence"
        sure += "" if MEASURES[name].is_predictive else "; a case in review counts as right"
        yield Metric(capitalised(MEASURES[name].name), f"at least {percent(target)}", sure)


def _unpromised(policy: Policy) -> str:
    asked = policy.settings.targets.asked if policy.settings.targets else {}
    unkept = " or your ".join(MEASURES[name].name for name in asked if name not in policy.promised)
    return unkept and f"This rule does not promise your {unkept}."


def _assumptions(policy: Policy) -> Iterator[tuple[str, str]]:
    settings, expected = policy.settings, policy.expected
    negatives, positives = expected.cases
    yield (
        "Fitted on",
        f"{counted(positives, 'positive')} (“{policy.positive_name}”) and "
        f"{counted(negatives, 'negative')} (“{policy.negative_name}”){_weighted(policy)}",
    )
    yield "Score", f"{_score(policy)}, where {policy.rule.direction} means positive"
    weights = expected.fitted.counts.sum(axis=1)
    given = f"given; the data has {percent(weights[1] / weights.sum())}"
    found = (
        "corrected for what chose the labels" if expected.history.labelled_by else "as in the data"
    )
    prevalence = f"{percent(expected.prior)}, {found if settings.prior is None else given}"
    yield "Prevalence", "not known" if expected.history.blind_zones else prevalence
    if settings.score_prior is not None:
        yield "The scores assume", f"{percent(settings.score_prior)} positives"
    if amount := policy.column_names.get("amount"):
        yield "Amount", f"“{amount}”"
    if costs := settings.costs or settings.amount_costs:
        for field, name in COST_NAMES.items():
            if (cost := cost_formula(costs, field)) != "0" or declared(Costs)[field].is_required:
                yield name + _in_currency(policy), cost
        errors = (
            f"miss {percent(costs.reviewer_miss)} of positives, and flag "
            f"{percent(costs.reviewer_false_alarm)} of negatives"
        )
        if not settings.has_fallback:
            errs = costs.reviewer_miss or costs.reviewer_false_alarm
            yield "Reviewers", f"{errors} among the reviewed cases" if errs else "never err"
    for name, target in settings.targets.asked.items() if settings.targets else ():
        yield f"Target {MEASURES[name].name}", f"{percent(target)}, {_how_sure(policy, name)}"


def _how_sure(policy: Policy, name: str) -> str:
    targets = policy.settings.targets
    if targets is None or name not in policy.promised:
        return "which this rule does not promise"
    return f"with {percent(targets.confidence)} confidence"


# Answer or defer.


def _confidence(policy: Policy) -> str:
    end = "largest" if policy.rule.direction == "higher" else "smallest"
    if policy.notation.step:
        which = f"{end} " if policy.notation.classes else ""
        return f"the {which}probability from “{policy.score_name}”"
    return (
        f"the {end} of “{policy.score_name}”"
        if policy.notation.classes
        else f"“{policy.score_name}”"
    )


def _answering_headline(policy: Policy) -> str:
    cut = threshold_of(policy.pair)
    if math.isinf(cut):
        return "Defer every case." if oriented(policy.pair)[1] > 0 else "Answer every case."
    end = "least" if policy.rule.direction == "higher" else "most"
    return (
        f"Answer if {_confidence(policy)} is at {end} {policy.settings.method.show(cut)}, and "
        "otherwise defer."
    )


def _answering_zones(policy: Policy) -> list[Block]:
    method = policy.settings.method
    zones = rules.answering_zones(policy.pair, method, _shares_in_words(policy), policy.names)
    return [Zones(zones, method.name, policy.score_name)]


def _answering_gaps(policy: Policy) -> str:
    prediction = "a prediction or " if policy.notation.needs_prediction else ""
    return f"A case without {prediction}a confidence is deferred.{_off_scale(policy)}"


def _answering_errors(policy: Policy, table: Floats) -> str:
    if (error := error_among_answers(table)) is None:
        return "answered nothing"
    return (
        f"answered {percent(table[:, 2].sum())} of {_whole(policy)}, and {percent(error)} of those "
        "wrongly"
    )


def _answering_promises(policy: Policy) -> Iterator[Metric]:
    if policy.promised:
        limit = f"at most {percent(policy.settings.max_error or 0)}"
        title = "Wrong in the end" if policy.promises_on_system else "Wrong among the answers"
        scope = "model and fallback together" if policy.promises_on_system else "over all classes"
        yield Metric(title, limit, f"{_how_sure(policy, 'ppv')}, {scope}")


def _answering_unpromised(policy: Policy) -> str:
    limit = policy.settings.max_error
    return (
        ""
        if limit is None or policy.promised
        else f"This rule does not promise an error of at most {percent(limit)}."
    )


def _answering_assumptions(policy: Policy) -> Iterator[tuple[str, str]]:
    settings, (wrong, right) = policy.settings, policy.expected.cases
    yield (
        "Fitted on",
        f"{counted(wrong + right, 'answer')}, {wrong:,} of them wrong{_weighted(policy)}",
    )
    yield "Confidence", f"{_confidence(policy)}, where {policy.rule.direction} is surer"
    if settings.max_error is not None:
        scope = " of all cases, with the fallback" if policy.promises_on_system else ""
        yield "Largest error", f"{percent(settings.max_error)}{scope}, {_how_sure(policy, 'ppv')}"
    if costs := settings.costs:
        yield f"Cost of a wrong answer{_in_currency(policy)}", exact(costs.fp)
        yield f"Cost of a deferral{_in_currency(policy)}", exact(costs.reject)


_TWO_CLASSES = PolicyView(
    headline=_headline,
    zones=_zones,
    gaps=_gaps,
    errors=_errors,
    promises=_promises,
    unpromised=_unpromised,
    assumptions=_assumptions,
)
_DEFERRING = PolicyView(
    headline=_answering_headline,
    zones=_answering_zones,
    gaps=_answering_gaps,
    errors=_answering_errors,
    promises=_answering_promises,
    unpromised=_answering_unpromised,
    assumptions=_answering_assumptions,
)
_VIEWS: dict[TaskName, PolicyView] = {
    "two_classes": _TWO_CLASSES,
    "by_amount": _TWO_CLASSES,
    "deferring": _DEFERRING,
}
