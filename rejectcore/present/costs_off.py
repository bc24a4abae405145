"""“What if my costs are off?”: all of them together, and then one at a time."""

from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.costs_within import (
    USUAL_FACTOR,
    CostsWithin,
    costs_within,
    why_not_on_curve,
)
from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import InputError
from rejectcore.present import tables
from rejectcore.present.document import Block, Detail, Section, Text, note
from rejectcore.present.terms import terms_of
from rejectcore.wording import exact, joined, percent

KEY = "cost-ranges"


def section(analysis: Analysis, factor: float | None = None) -> Section | None:
    if not (analysis.settings.has_costs and analysis.has_rule):
        return None
    detail = Detail.WHAT_IF if analysis.chosen.guarantee else Detail.BACKGROUND
    build = partial(_blocks, analysis, factor or USUAL_FACTOR)
    return Section(KEY, build, "What if my costs are off?", detail)


def _blocks(analysis: Analysis, factor: float) -> list[Block]:
    blocks: list[Block]
    try:
        found = costs_within(analysis, factor)
        blocks = [Text(_sentences(analysis, found)), note(*_method(analysis, found))]
    except InputError as refusal:
        blocks = [Text([f"{refusal.problem}."])]
    if analysis.settings.task == "two_classes" and not why_not_on_curve(analysis):
        blocks += tables.cost_ranges_blocks(analysis)
    return blocks


def _sentences(analysis: Analysis, found: CostsWithin) -> list[str | None]:
    opening = f"If all the costs are off at once, each by up to a factor of {exact(found.factor)}"
    today = _against_today(analysis, found)
    if not found.worst_excess:
        return [f"{opening}, no refit would be cheaper.", today]
    review = terms_of(analysis.settings).review
    where = joined(
        f"the {SETTINGS[name].noun.replace('reject', review)} is {_short(value)}"
        for name, value in found.worst_costs.items()
    )
    return [
        f"{opening}, this rule costs on average {percent(found.mean_excess)} more than the best "
        "one for the true costs.",
        f"At worst it costs {_large_percent(found.worst_excess)} more, where {where}.",
        today,
    ]


def _short(cost: float) -> str:
    return exact(float(f"{cost:.3g}"))


def _large_percent(share: float) -> str:
    return percent(share) if share < 1 else f"{share:,.0%}"


def _against_today(analysis: Analysis, found: CostsWithin) -> str | None:
    today = analysis.today
    if today is None or found.beats_current is None or found.loses_to_current is None:
        return None
    if not (found.beats_current or found.loses_to_current):
        return f"It costs the same as {today.method.phrase} in all of those settings."
    over_cap = " (over the cap)" if today.exceeds_cap else ""
    return (
        f"It beats {today.method.phrase}{over_cap} in {found.beats_current:.0%} of those settings."
    )


def _method(analysis: Analysis, found: CostsWithin) -> list[str]:
    sentences = ["These costs are expected from the fitting data, and are not held out."]
    if analysis.chosen.guarantee:
        sentences.append("The best rule need not keep the targets.")
    if analysis.evidence.floor:
        sentences.append("The shares are of the avoidable cost.")
    if found.left_out:
        sentences.append(
            f"That leaves out {found.left_out:.0%} of the settings, which are no valid costs: an "
            "error must cost more than the right decision, for example."
        )
    return sentences
