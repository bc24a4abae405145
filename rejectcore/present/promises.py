"""What a rule promises, in words. Only the rule that keeps a promise is ever passed in."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.result import Result
from rejectcore.core import MEASURES
from rejectcore.present.units import share_of
from rejectcore.stats import weighted_test
from rejectcore.stats.attainable import POWER, AttainableTarget
from rejectcore.stats.guarantee import Promise
from rejectcore.wording import capitalised, counted, joined, percent

_FARTHEST = 100  # times the cases at hand
_UNEVEN = "The weights are uneven, which makes these cases worth fewer; more of them would help."


def kept(analysis: Analysis) -> list[str]:
    """The adopted rule's promises."""
    targets = analysis.settings.targets
    if targets is None or (result := analysis.chosen).guarantee is None:
        return []
    holding = [name for name, promise in result.promises.items() if promise.holds]
    sentences = [_kept(analysis, result, name) for name in holding]
    if len(holding) > 1 and not targets.joint:
        sentences.append("The confidence is per target, not for all together.")
    return sentences


def _kept(analysis: Analysis, result: Result, name: str) -> str:
    measure, promise = MEASURES[name], result.promises[name]
    title, target = capitalised(measure.name), percent(promise.target)
    confidence, sample = percent(promise.confidence), _sample(promise, name)
    if not result.fitted_rates[:, measure.zone].any():
        if any(MEASURES[other].zone == measure.zone for other in result.unmet_targets):
            return f"With nothing {measure.decided}, the {measure.name} says nothing."
        return (
            f"{title} of {target} at {confidence} confidence holds only if nothing is "
            f"{measure.decided}."
        )
    claim = f"{title} is at least {target} on new cases, with {confidence} confidence"
    if measure.is_predictive:
        return (
            f"{claim}, at this sample's prevalence of {percent(analysis.cases.curve.prior)} "
            f"({percent(promise.observed)} among the {sample} {measure.decided} here)."
        )
    claim += f" ({percent(promise.observed)} among these {sample})."
    if reviewed := in_review(result, name):
        claim += f" {reviewed}, and count as not {measure.decided}."
    return claim


def _sample(promise: Promise, name: str) -> str:
    cases = counted(promise.cases, "case" if MEASURES[name].is_predictive else MEASURES[name].among)
    return cases if promise.groups is None else f"{cases} in {counted(promise.groups, 'group')}"


def shortfall(analysis: Analysis, result: Result, name: str) -> str:
    """What can be promised instead, and how many cases the target would take."""
    if depends_on_blind_rows(analysis, name):
        target = f"{capitalised(MEASURES[name].name)} of {percent(result.promises[name].target)}"
        return f"{target} cannot be promised, since it depends on the cases without a label."
    measure, promise, reach = MEASURES[name], result.promises[name], analysis.attainable(name)
    opening = (
        f"{capitalised(measure.name)} of {percent(promise.target)} cannot be promised with "
        f"{percent(promise.confidence)} confidence"
    )
    if not measure.is_predictive:
        opening += f" from {_sample(promise, name)}"
    if reach.best_target is not None:
        opening += f", but {percent(reach.best_target)} can"
    if measure.is_predictive:
        surest = f"even the surest scores seem to reach only {percent(reach.assumed)}"
        return f"{opening}. {cases_needed(analysis, reach, surest)}"
    if weighted_test.is_needed(analysis.cases, measure):
        return f"{opening}. {_UNEVEN}"
    assert reach.cases_for_power is not None
    noun = measure.among if promise.groups is None else f"independent {measure.among}"
    return (
        f"{opening}. About {counted(reach.cases_for_power, noun)} would give an {percent(POWER)} "
        f"chance for a threshold that truly reaches {percent(reach.assumed)}; with "
        f"{promise.cases_needed:,}, not one may be {measure.decided}."
    )


def cases_needed(analysis: Analysis, reach: AttainableTarget, why_never: str) -> str:
    """How many cases a target on a zone would take. A small sample gives a range, or no number."""
    least, likely = reach.cases_at_least, reach.cases_for_power
    noun = "case" if analysis.cases.groups is None else "independent case"
    if least is None:
        return f"More cases are unlikely to help: {why_never}."
    if weighted_test.is_needed(analysis.cases, MEASURES["ppv"]):
        return _UNEVEN
    if likely is None or likely > _FARTHEST * analysis.cases.count:
        return f"These cases are too few to tell how many it would take: at least {least:,}."
    chance = f"would give an {percent(POWER)} chance, if these are typical"
    if likely > 2 * least:
        return f"About {counted(likely, noun)} {chance}; as few as {least:,} might do."
    return f"About {counted(likely, noun)} {chance}."


def in_review(result: Result, name: str) -> str:
    """What a sensitivity or a specificity leaves unsaid: it counts the reviews as right."""
    measure = MEASURES[name]
    share = float(result.fitted_rates[measure.label, 1])
    return f"{percent(share)} of {measure.among}s go to review" if share else ""


def with_cap(analysis: Analysis) -> str | None:
    """Whether the targets and the cap can both hold."""
    settings, result = analysis.settings, analysis.promising
    if result is None or settings.max_reject_rate is None:
        return None
    cap, need = (
        percent(settings.max_reject_rate),
        share_of(analysis, result.capacity.share if result.capacity else 0),
    )
    if settings.cap_confidence is not None and not analysis.cases.drift:
        cap += f" with {percent(settings.cap_confidence)} confidence"
    if result.unmet_targets or result.voided_targets or analysis.cases.drift:
        side = "within" if analysis.targets_fit_cap else "over"
        return f"This leaves {need} for review, {side} the cap of {cap}."
    if analysis.targets_fit_cap:
        return f"The targets and the cap of {cap} can both hold: they leave {need} for review."
    return f"The targets and the cap of {cap} cannot both hold: they need {need} in review."


def depends_on_blind_rows(analysis: Analysis, name: str) -> bool:
    """Whether an unmet target would be met if the labelled cases were all there is."""
    return analysis.cases.blind is not None and analysis.is_reached_by_labelled(name)


def voided(analysis: Analysis) -> str:
    """Which targets have a threshold and no promise, and why, as part of a sentence."""
    chosen = analysis.chosen
    names = chosen.voided_targets
    subject = "nothing is"
    if len(names) < len(chosen.promises):
        subject = f"the {joined(MEASURES[name].name for name in names)} cannot be"
    if chosen.promises[names[0]].voided_by == "drift":
        return f"{subject} promised while the cases drift"
    return f"{subject} promised without knowing what chose the labels"


def observed_instead(analysis: Analysis, name: str) -> str:
    """What stands in the place of a voided promise."""
    observed, where = analysis.observed(name), "among the labelled cases"
    if analysis.chosen.promises[name].voided_by == "drift":
        where = "on the test rows" if analysis.parts.tested_on == "split" else "on the latest cases"
    if analysis.settings.defer:
        return f"{percent(1 - observed)} {where}"
    return f"{percent(observed)} {where}; target {percent(analysis.chosen.promises[name].target)}"
