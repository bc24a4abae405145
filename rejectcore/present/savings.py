"""What a rule costs and saves, in words. A saving is a fact only where chance cannot explain it."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.result import Result
from rejectcore.analysis.savings import Savings
from rejectcore.analysis.tasks import REVIEW_ALL
from rejectcore.methods import CURRENT
from rejectcore.present import units
from rejectcore.present.document import Metric
from rejectcore.present.terms import phrase_of, terms_of
from rejectcore.stats.interval import Interval
from rejectcore.wording import percent


def with_its_worth(analysis: Analysis, action: str) -> str:
    """The headline of a rule that has costs: what it does, and what that is worth."""
    savings, evidence = analysis.savings, analysis.evidence
    assert savings is not None
    if analysis.is_over_cap:  # what it would save is not to be had
        return f"{action}."
    if evidence.has_bounds and savings.baseline != analysis.settings.kind:
        return _within_bounds(analysis, savings, action)
    if savings.baseline == CURRENT.key and analysis.today:
        return _switching(analysis, savings, analysis.today)
    if evidence.basis == "fitting" or savings.baseline == analysis.settings.kind:
        return f"{action}."
    if earns_nothing(analysis):
        return about_earning(analysis)
    baseline = phrase_of(analysis.settings, savings.baseline)
    if evidence.dominant_cases:
        return f"{action}; these cases cannot tell what that saves."
    if evidence.is_beyond_chance(savings.saving):
        return f"{action}: that saves {_size(analysis, savings)} over {baseline}."
    if savings.saving.high < -evidence.rounding:
        return f"This rule does not pay: it costs {_size(analysis, savings)} more than {baseline}."
    if not analysis.chosen.reject_rate:
        return f"{action}."
    if savings.saving.estimate > evidence.rounding:
        return f"{action}; its lead over {baseline} could be chance."
    return f"{action}; that shows no saving over {baseline}."


def _within_bounds(analysis: Analysis, savings: Savings, action: str) -> str:
    baseline, today = phrase_of(analysis.settings, savings.baseline), analysis.today
    if today and today.rule == analysis.rule:
        return f"Switching from {baseline} changes nothing."
    if analysis.evidence.is_beyond_chance(savings.saving):
        least = units.worth(analysis, savings.saving.low)
        return f"{action}: that saves at least {least} over {baseline}."
    return f"{action}; without more labels, these cases cannot tell what that saves."


def _size(analysis: Analysis, savings: Savings) -> str:
    worth = units.worth(analysis, abs(savings.saving.estimate))
    if savings.share is None:
        return worth
    share = abs(savings.share)
    share_text = f"{share:.0%}" if 0.095 <= share < 0.995 else percent(share)
    # Where right decisions earn something, a cost can be 0 or less, and has no share of its own.
    return f"{worth} ({share_text}{' of the avoidable cost' if analysis.evidence.floor else ''})"


def _switching(analysis: Analysis, savings: Savings, today: Result) -> str:
    evidence, opening = analysis.evidence, f"Switching from {today.method.phrase}"
    if today.decides_as(analysis.chosen):
        return f"{opening} changes nothing."
    if today.exceeds_cap and analysis.chosen.keeps_cap and savings.saving.low <= 0:
        opening += f" brings the {terms_of(analysis.settings).review}s under the cap, and"
    if evidence.is_beyond_chance(savings.saving):
        return f"{opening} saves {_size(analysis, savings)}."
    is_measured = evidence.basis != "fitting" and not evidence.dominant_cases
    if is_measured and savings.saving.high < -evidence.rounding:
        return f"{opening} costs an extra {_size(analysis, savings)}."
    if not is_measured:
        return f"{opening} has an effect on the cost that these cases cannot tell."
    return f"{opening} makes no clear difference to the cost."


def earns_nothing(analysis: Analysis) -> bool:
    earned = analysis.savings and analysis.savings.earned
    if not earned:
        return False
    return (earned.high if earned.is_bounds else earned.estimate) <= analysis.evidence.rounding


def about_earning(analysis: Analysis) -> str:
    """That the scores earn nothing; or, for a small gain, that it may be chance."""
    savings, settings, method = analysis.savings, analysis.settings, analysis.chosen.method
    assert savings is not None
    assert savings.blind is not None
    blind = phrase_of(settings, savings.blind)
    if savings.blind == REVIEW_ALL and (settings.max_reject_rate or 1) < 1:
        blind = blind.replace("everything", "cases at random").replace(
            "always routing", "routing at random"
        )
    if not earns_nothing(analysis):
        return f"The scores may earn nothing: their lead over {blind} could be chance."
    if method.learns and method.follows_costs:
        return f"At these costs the scores earn nothing: {blind} costs no more."
    return f"This rule earns nothing: {blind} costs no more."


def cost_metrics(analysis: Analysis) -> list[Metric]:
    """The cost, and the saving over the baseline. None without costs."""
    savings, evidence = analysis.savings, analysis.evidence
    if savings is None:
        return []
    cost = savings.cost
    if evidence.has_bounds:
        return _bounds(analysis, savings)
    metrics = [
        Metric(
            f"Cost {units.period(analysis)}",
            units.total(analysis, cost.estimate),
            _measured(analysis, cost),
        )
    ]
    if savings.baseline != analysis.settings.kind:
        saving = savings.saving
        is_certain = saving.low == saving.high and evidence.basis != "fitting"
        is_clear = evidence.is_beyond_chance(saving) or (
            saving.high < 0 and not evidence.dominant_cases and evidence.basis != "fitting"
        )
        estimate = saving.estimate if abs(saving.estimate) > evidence.rounding else 0.0
        value = units.total(analysis, estimate) if is_certain or is_clear else "not clear"
        label = f"Saving over {phrase_of(analysis.settings, savings.baseline)}"
        metrics.append(Metric(label, value, _measured(analysis, saving)))
    return metrics


def _bounds(analysis: Analysis, savings: Savings) -> list[Metric]:
    figures = {f"Cost {units.period(analysis)}": savings.cost}
    if savings.baseline != analysis.settings.kind:
        figures[f"Saving over {phrase_of(analysis.settings, savings.baseline)}"] = savings.saving
    about = f"bounds; {units.basis(analysis, analysis.evidence)}"
    return [
        Metric(label, units.with_ends(analysis, ends), about) for label, ends in figures.items()
    ]


def _measured(analysis: Analysis, value: Interval) -> str:
    basis = units.basis(analysis, analysis.evidence)
    if analysis.evidence.dominant_cases and analysis.evidence.basis == "held_out":
        return f"{basis}; unreliable"
    low, high = (units.total(analysis, end) for end in (value.low, value.high))
    return basis if low == high else f"{basis}; 95% interval {low} to {high}"


def about_baseline(analysis: Analysis) -> str:
    savings = analysis.savings
    if savings is None or savings.baseline == analysis.settings.kind:
        return ""
    found = analysis.evidence.cost(savings.baseline)
    cost = units.worth(analysis, found.estimate)
    if found.is_bounds:
        cost = f"{units.with_ends(analysis, found)} {units.period(analysis)}"
    return f"The baseline is {phrase_of(analysis.settings, savings.baseline)}, at {cost}."
