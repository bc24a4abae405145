"""The adopted rule in plain words, as plain text: each front end escapes it its own way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rejectcore.analysis.prospect import ALL_NEGATIVE, ALL_POSITIVE, REVIEW_ALL, Prospect
from rejectcore.analysis.result import Analysis, Result
from rejectcore.analysis.what_if import EXTRA_CAPACITY
from rejectcore.core import MEASURES, Cases
from rejectcore.core.errors import Notice, aside
from rejectcore.methods import CURRENT, NO_REJECT
from rejectcore.present import promises, units
from rejectcore.present.units import money, share_of
from rejectcore.stats.interval import Interval
from rejectcore.wording import capitalised, counted, joined, percent, zone_ranges

_CODE = re.compile(r"[-+.\d]+|true|false|yes|no|.", re.IGNORECASE)
_MOST_FIGURES = 4
BASELINES = {
    CURRENT.key: CURRENT.phrase,
    NO_REJECT.key: NO_REJECT.phrase,
    REVIEW_ALL: "reviewing everything",
    ALL_NEGATIVE: "calling every case negative",
    ALL_POSITIVE: "calling every case positive",
}
_BASES = {"held_out": "held out", "fresh": "on fresh cases", "fitting": "on the fitting data"}

NO_COST_RANGES = "This rule already costs over 1% more than the best one, so it has no such range."


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Zone:
    action: str  # such as "Review"
    class_name: str  # the user's own word for it, where they have one
    scores: str  # such as "below 0.2"
    share: str  # such as "12% of cases"

    @property
    def title(self) -> str:
        return f"{self.action} ({self.class_name})" if self.class_name else self.action


def zones(analysis: Analysis) -> list[Zone]:
    """The chosen rule's negative, reject and positive zone."""
    return zones_with(analysis, ranges_of(analysis.chosen), analysis.chosen.zone_shares)


def zones_with(analysis: Analysis, ranges: Sequence[str], zone_shares: list[float]) -> list[Zone]:
    cases, actions = analysis.cases, analysis.settings.method.actions
    names = [
        "" if name.lower() == plain else name
        for name, plain in (
            (cases.negative_name, "negative"),
            ("", ""),
            (cases.positive_name, "positive"),
        )
    ]
    shares = (share_of(analysis, share) for share in zone_shares)
    return [Zone(*parts) for parts in zip(actions, names, ranges, shares, strict=True)]


def true_classes(cases: Cases) -> tuple[str, str]:
    """Such as "Truly fraud". A label that is only a code says less than its role."""
    negative, positive = (
        f"Truly {role if _CODE.fullmatch(name) else name}"
        for name, role in ((cases.negative_name, "negative"), (cases.positive_name, "positive"))
    )
    return negative, positive


def ranges_of(result: Result) -> tuple[str, str, str]:
    return zone_ranges(result.rule, result.method.show)


def headline(analysis: Analysis) -> str:
    """What the adopted rule does, and what that is worth."""
    if not analysis.has_rule:
        room = share_of(analysis, analysis.settings.max_reject_rate or 0)
        return f"With up to {room} in review, choose between misses and false alarms."
    chosen, prospect, today = analysis.chosen, analysis.prospect, analysis.results.get(CURRENT.key)
    if today and today is not chosen:
        return _switching(analysis, today)
    if chosen.guarantee:
        return _for_targets(analysis)
    action = _action(analysis)
    if prospect is None or prospect.basis == "fitting":
        return f"{action}."
    if prospect.earns_nothing:
        return earns_nothing(analysis, prospect)
    if chosen.reject_rate == 0:
        return f"{action}."
    saving, baseline = prospect.saving.estimate, BASELINES[prospect.baseline]
    worth = f"{units.total(analysis, abs(saving))} {units.period(analysis)}"
    if saving > prospect.rounding:
        return f"{action}: that saves {worth} over {baseline}."
    if saving < -prospect.rounding:
        return f"This rule does not pay: it costs {worth} more than {baseline}."
    return f"This rule saves nothing over {baseline}."


def _action(analysis: Analysis) -> str:
    chosen, cap = analysis.chosen, analysis.settings.max_reject_rate
    if chosen.rule.lower == chosen.rule.upper:
        return "Send nothing to review"
    if chosen.reject_rate == 0:
        return "None of these cases falls in the review zone"
    share = share_of(analysis, chosen.reject_rate)
    if analysis.is_over_cap:
        if chosen.capacity and not analysis.simulation:
            share = share_of(analysis, chosen.capacity.share)
        return f"This rule sends {share} to review, over the cap of {percent(cap or 0)}"
    unscored = analysis.cases.unscored_share(analysis.prior)
    if cap is not None and unscored:
        return f"Send {share} to review, beside the {percent(unscored)} without a score"
    return f"Send {share} to review"


def earns_nothing(analysis: Analysis, prospect: Prospect) -> str:
    """Or, for a small gain, that it may be chance."""
    blind = BASELINES[prospect.blind]
    if prospect.blind == REVIEW_ALL and (analysis.settings.max_reject_rate or 1) < 1:
        blind = "reviewing cases at random"
    if not prospect.earns_nothing:
        return f"The scores may earn nothing: their lead over {blind} could be chance."
    if analysis.chosen.method.learns and analysis.chosen.method.follows_costs:
        return f"At these costs the scores earn nothing: {blind} costs no more."
    return f"These thresholds earn nothing: {blind} costs no more."


def _switching(analysis: Analysis, today: Result) -> str:
    prospect, opening = analysis.prospect, f"Switching from {CURRENT.phrase}"
    if prospect is None:
        before, after = (analysis.mistakes(each.table) for each in (today, analysis.chosen))
        changes = units.changes(before, after)
        return (
            f"{opening} gives {changes} {units.among(analysis)}."
            if changes
            else f"{opening} changes nothing."
        )
    saving = prospect.saving.estimate
    if abs(saving) <= prospect.rounding:
        return f"{opening} saves nothing."
    worth = f"{units.total(analysis, abs(saving))} {units.period(analysis)}"
    if prospect.basis == "fitting":
        worth += " on the fitting data"
    return f"{opening} saves {worth}." if saving > 0 else f"{opening} would cost an extra {worth}."


def _for_targets(analysis: Analysis) -> str:
    chosen = analysis.chosen
    if unmet := promises.unmet(chosen):
        asked = (
            f"{MEASURES[name].name} of {percent(chosen.promises[name].target)}" for name in unmet
        )
        decided = joined(dict.fromkeys(MEASURES[name].decided for name in unmet), "or")
        return f"{capitalised(joined(asked))} cannot be promised, so nothing is {decided}."
    plain = f"These targets leave {share_of(analysis, chosen.reject_rate)} for review."
    return promises.with_cap(analysis) or plain


def figures(analysis: Analysis) -> list[Figure]:
    """The few that the user's question turns on."""
    chosen, prospect = analysis.chosen, analysis.prospect
    counts = _counts(analysis)
    shown = [_promised(chosen, name) for name in chosen.promises]
    if prospect is None:
        has_no_counts = (
            shown and not analysis.settings.cases_a_period and not analysis.settings.current
        )
        shown += [] if has_no_counts else counts[-max(_MOST_FIGURES - len(shown), 1) :]
        if shown == counts:  # each under its zone
            return [counts[0], counts[2], counts[1]]
        return shown[:_MOST_FIGURES]
    shown.append(priced(analysis, prospect, f"Cost {units.period(analysis)}", prospect.cost))
    if prospect.baseline != chosen.kind:
        label = f"Saving over {BASELINES[prospect.baseline]}"
        shown.append(priced(analysis, prospect, label, prospect.saving))
    return [*shown, *counts[-1:] * bool(analysis.settings.cases_a_period)][:_MOST_FIGURES]


def _promised(result: Result, name: str) -> Figure:
    measure, promise = MEASURES[name], result.promises[name]
    title, note = capitalised(measure.name), f"{percent(promise.confidence)} confidence"
    if not promise.holds:
        return Figure(title, "not promised", f"target {percent(promise.target)}")
    if not result.fitted_rates[:, measure.zone].any():
        return Figure(title, "100%", f"since nothing is {measure.decided}")
    if not measure.is_predictive:
        note += f". {promises.decided_rightly(result, name)}; those in review count too"
    return Figure(title, f"at least {percent(promise.target)}", note)


def priced(analysis: Analysis, prospect: Prospect, label: str, value: Interval) -> Figure:
    note = _BASES[prospect.basis]
    if prospect.basis == "held_out":
        low, high = (units.total(analysis, end) for end in (value.low, value.high))
        note += f"; 95% interval {low} to {high}"
    estimate = value.estimate if abs(value.estimate) > prospect.rounding else 0.0
    return Figure(label, units.total(analysis, estimate), note)


def _counts(analysis: Analysis) -> list[Figure]:
    chosen, today = analysis.chosen, analysis.results.get(CURRENT.key)
    notes = [""] * len(units.NOUNS)
    if today and today is not chosen:
        notes = [f"today {units.whole(count)}" for count in analysis.mistakes(today.table)]
    by_weight = "" if analysis.share_of_rows_reviewed is None else ", by weight"
    titles = (
        f"{title} {units.among(analysis)}{by_weight}"
        for title in ("Misses", "False alarms", "Reviews")
    )
    counts = map(units.whole, analysis.mistakes(chosen.table))
    return [Figure(*parts) for parts in zip(titles, counts, notes, strict=True)]


def source(analysis: Analysis) -> str:
    """One line: which rule this is, on which score, and at which prevalence if one was given."""
    settings, method = analysis.settings, analysis.chosen.method
    words = f"Thresholds on “{analysis.cases.score_title}”, from {method.phrase}"
    if method is CURRENT:
        words = f"{CURRENT.name} on “{analysis.cases.score_title}”"
    if settings.costs is None and analysis.simulation is None:
        words += ". Shares and counts are the fitting data's"
    if settings.prior is not None and analysis.simulation is None:
        sample = percent(analysis.cases.curve.prior)
        return (
            f"{words}. The prevalence is your {percent(settings.prior)}, not the data's {sample}."
        )
    return f"{words}."


def explanation(analysis: Analysis) -> list[str]:
    """What stands behind the answer: the promises, the cap, and what it takes for granted."""
    both = promises.with_cap(analysis) if analysis.chosen.guarantee else None
    is_new = analysis.targets_fit_cap and both != headline(analysis)
    sentences = [
        *promises.kept(analysis),
        both if is_new else None,
        use_of_capacity(analysis),
        _cap(analysis),
        _reviewers(analysis),
    ]
    return [sentence for sentence in sentences if sentence]


def empty_band(analysis: Analysis) -> str | None:
    """Why the chosen rule rejects nothing, unless that is what it is for."""
    chosen, costs, effect = analysis.chosen, analysis.settings.costs, analysis.cap_effect
    method = chosen.method
    is_meant = not method.follows_costs or not method.reviews
    if chosen.rule.lower != chosen.rule.upper or costs is None or is_meant:
        return None
    if not costs.rejecting_pays:
        return (
            f"The costs rule out review for any model: it costs {money(analysis, costs.reject)}, "
            f"and pays only below {money(analysis, costs.break_even)}."
        )
    if not method.keeps_cap or effect is None or not effect.binds:
        return f"The costs allow review, but {method.why_no_band}."
    cap, confidence = analysis.settings.max_reject_rate or 0, analysis.settings.cap_confidence
    if confidence is not None and cap > 0 and effect.allowed == 0:
        return (
            f"The sample is too small to permit a band that stays within {percent(cap)} with "
            f"{percent(confidence)} confidence; add cases, or lower the confidence."
        )
    return "Review would pay, but no band that fits within the cap does."


def use_of_capacity(analysis: Analysis) -> str:
    """How much of the cap the adopted rule expects to use. Empty without one, or over it."""
    use = analysis.capacity
    if use is None or not use.holds or not use.share or use.cap == 1:
        return ""
    whole = "the rows" if analysis.cases.cap_counts_rows else units.whole_of(analysis)
    unscored = f", counting the {percent(use.unscored)} without a score" if use.unscored else ""
    sentence = (
        f"It expects to use {use.of_capacity:.0%} of the capacity: {percent(use.share)} of {whole}"
        f"{unscored}, under a cap of {percent(use.cap)}"
    )
    if use.confidence is None:
        return f"{sentence} that is kept on these cases only."
    return f"{sentence} that holds on new cases with {percent(use.confidence)} confidence."


def _cap(analysis: Analysis) -> str | None:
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
        f"On the fitting data the cap of {cap} costs {money(analysis, effect.cost)} a case, and "
        f"{percent(EXTRA_CAPACITY)} more of the cases in review would save "
        f"{money(analysis, effect.extra_capacity_saves)} a case."
    )


def _reviewers(analysis: Analysis) -> str | None:
    costs = analysis.settings.costs
    if analysis.chosen.reject_rate == 0:
        return None
    if costs is None:
        return "Misses and false alarms are those decided by score; errors in review come on top."
    return about_reviewers(costs.reviewer_miss, costs.reviewer_false_alarm)


def about_reviewers(miss: float, false_alarm: float) -> str:
    if not miss and not false_alarm:
        return "Reviewers are taken never to err."
    return (
        f"Reviewers are taken to miss {percent(miss)} of positives, and to flag "
        f"{percent(false_alarm)} of negatives."
    )


def basis(analysis: Analysis) -> str:
    """Which cases the tables were measured on."""
    fitted = counted(analysis.cases.count, "case")
    if analysis.simulation is None:
        at = f" at a prevalence of {percent(analysis.prior)}" * (
            analysis.settings.prior is not None
        )
        has_roc = analysis.settings.costs is not None
        flattery = ", where the ROC rule cannot lose and looks better than it will on new cases"
        return f"Measured on the fitting data ({fitted}){at}{flattery * has_roc}."
    fresh = analysis.simulation.fresh
    others = fresh.positives + fresh.negatives
    sentence = f"Fitted on {fitted} and measured on {others:,} others, all simulated."
    if analysis.bayes:
        sentence += " The Bayes cost is the least that any rule can have"
        sentence += "; one is below it only by luck." if analysis.bayes_is_undercut else "."
    return sentence


def about_other_rules(analysis: Analysis) -> list[str]:
    """Notes under the table of rules. They are no cautions, since those rules are not in use."""
    notes: list[str] = [*analysis.why_not_others]
    if notes and analysis.may_be_percent:
        fix = ("If they are probabilities in percent, say so", aside("scale", "percent"), ".")
        notes.append(Notice.of(*fix))
    if analysis.prior_is_unanswered and not analysis.chosen.method.trusts_scores:
        notes.append("Chow's thresholds take the probabilities to assume your prevalence.")
    return notes
