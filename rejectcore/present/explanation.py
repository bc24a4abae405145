"""What stands behind an answer, in the sentences that several tasks share."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Control
from rejectcore.core.errors import Notice, aside
from rejectcore.present import units
from rejectcore.stats.folds import Plan
from rejectcore.wording import counted, percent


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
    if analysis.cases.drift:
        return f"{sentence}, on the latest cases. Its margin allows for chance, and not for drift."
    return f"{sentence} that holds on new cases with {percent(use.confidence)} confidence."


def about_reviewers(miss: float, false_alarm: float) -> str:
    return "" if miss or false_alarm else "Reviewers are taken never to err."


def about_reviewers_rates(analysis: Analysis) -> str:
    costs = analysis.settings.any_costs
    if costs is None or not (costs.reviewer_miss or costs.reviewer_false_alarm):
        return ""
    return (
        f"Reviewers are taken to miss {percent(costs.reviewer_miss)} of positives, and to flag "
        f"{percent(costs.reviewer_false_alarm)} of negatives. These must be the rates on the "
        "reviewed cases, which are the hard ones: overall rates overstate the saving."
    )


def about_prior(analysis: Analysis) -> str:
    prior = analysis.settings.prior
    if prior is None or analysis.simulation:
        return ""
    return (
        f"The prevalence is your {percent(prior)}, not the data's "
        f"{percent(analysis.cases.curve.prior)}."
    )


def about_groups(analysis: Analysis) -> str:
    name = analysis.cases.column_names.get("group")
    return f"Rows with the same “{name}” are taken as related." if name else ""


def about_large_cases(count: int) -> str:
    return (
        f"The saving is unreliable: {counted(count, 'large case')} "
        f"{'carries' if count == 1 else 'carry'} most of the cost, so no interval can be "
        "trusted. Add cases, or check those amounts."
    )


def about_other_rules(analysis: Analysis) -> list[str]:
    """Notes under the table of rules. They are no cautions, since those rules are not in use."""
    notes: list[str] = [*analysis.why_not_others]
    if notes and analysis.may_be_percent:
        fix = ("If they are probabilities in percent, say so", aside("scale", "percent"), ".")
        notes.append(Notice.of(*fix))
    if analysis.prior_is_unanswered and not analysis.chosen.method.trusts_scores:
        notes.append("Chow's thresholds take the probabilities to assume your prevalence.")
    return notes


def about_choice_of_model(analysis: Analysis) -> str:
    """A promise that is fitted while several models are compared allows for that choice."""
    models, targets = analysis.cases.chosen_among, analysis.settings.targets
    if models == 1 or targets is None:
        return ""
    return Notice.of(
        f"The promise holds for whichever of the {models} models you choose. To keep it when you "
        "fit that one alone, give ",
        Control("confidence", targets.confidence_among(models)),
        ".",
    )


def how_held_out(analysis: Analysis, plan: Plan) -> str:
    cases = counted(sum(plan.tested), "case")
    if plan.groups:
        cases += f" in {counted(plan.groups, 'group')}"
    if analysis.parts.tested_on == "latest":
        return (
            f"Tested on the latest {cases}, after fitting on earlier ones. The thresholds shown "
            "are "
            "the ones tested; the rule in use has learnt from the latest cases too."
        )
    if plan.is_split:
        return f"Tested on your test part, {cases}, after fitting on the other rows."
    times = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
    return (
        f"Stratified {plan.folds}-fold cross-validation of {cases}{times}, with seed {plan.seed}. "
        "The thresholds shown are fitted on all of them."
    )
