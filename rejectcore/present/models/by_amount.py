"""Which model costs least, where costs grow with an amount."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.by_amount import AmountComparison
from rejectcore.core import Control
from rejectcore.core.errors import Notice
from rejectcore.present import units
from rejectcore.present.document import Block, Headline, Table, Text
from rejectcore.stats.interval import Interval
from rejectcore.wording import counted


def model_sentences(analysis: Analysis, found: AmountComparison) -> list[str]:
    if not found.models:
        return []
    best, second = (found.models[at] for at in found.ranking[:2])
    lead = f"“{best.name}” leads “{second.name}”, but that could be chance"
    if analysis.hold_out().is_beyond_chance(second.excess):
        lead = (
            f"“{best.name}” costs {units.worth(analysis, second.excess.estimate)} less than "
            f"“{second.name}”"
        )
    sentences = [f"With a table by amount each, {lead}."]
    sentences += [
        Notice.of(
            f"“{model.name}” runs backwards (AUC {model.auc:.2f}), so give it the other ",
            *(Control("direction"), "."),
        )
        for model in found.models
        if model.is_backwards
    ]
    if found.rows_left_out:
        sentences.append(
            f"This leaves out {counted(found.rows_left_out, 'row')} that a model did not score."
        )
    return sentences


def model_blocks(analysis: Analysis, found: AmountComparison) -> list[Block]:
    if not found.models:
        return []

    def shown(value: Interval) -> str:
        is_reliable = not analysis.hold_out().dominant_cases
        return (
            units.with_ends(analysis, value)
            if is_reliable
            else units.total(analysis, value.estimate)
        )

    rows = [
        [model.name, f"{model.auc:.3f}", shown(model.cost), shown(model.excess) if place else ""]
        for place, model in enumerate(found.models[at] for at in found.ranking)
    ]
    header = ["Score", "AUC", f"Cost {units.period(analysis)}", "More than the cheapest"]
    first, *others = model_sentences(analysis, found)
    return [Headline(first), Text(others), Table(header, rows)]
