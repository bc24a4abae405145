"""“How many reviewers?”: the cost at a few capacities, and where more review stops paying."""

from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.reviewers import (
    NO_CAP,
    CapacityCost,
    Reviewers,
    has_capacity_to_plan,
    reviewers,
)
from rejectcore.present import units
from rejectcore.present.document import Block, Detail, Section, Table, Text, note
from rejectcore.present.terms import terms_of
from rejectcore.wording import percent

KEY = "reviewers"


def section(analysis: Analysis) -> Section | None:
    if not has_capacity_to_plan(analysis):
        return None
    return Section(KEY, partial(_blocks, analysis), "How many reviewers?", Detail.BACKGROUND)


def is_asked(analysis: Analysis) -> bool:
    """Whether even a short answer has it. Whoever gives a volume with a cap is planning a team."""
    return has_capacity_to_plan(analysis) and analysis.settings.cases_a_period is not None


def _blocks(analysis: Analysis) -> list[Block]:
    found = reviewers(analysis)
    if analysis.cases.blind is not None:
        return [Text(["What another capacity would cost depends on the rows that have no label."])]
    if found is None:
        return [Text(["There are too few cases to tell what another capacity would cost."])]
    return [Text(_verdict(analysis, found)), _table(analysis, found), _note(analysis, found)]


def _verdict(analysis: Analysis, found: Reviewers) -> list[str]:
    free, review = found.uncapped, terms_of(analysis.settings).review
    if not free.reviewed:
        return [f"At these costs no {review} pays, whatever the capacity."]
    count = analysis.per_period(free.reviewed)
    level = (
        f"{percent(free.reviewed)} of {_whole(analysis)}"
        if count is None
        else f"{units.how_many(count, review)} {units.period(analysis)}"
    )
    stops = f"More {review} stops paying at about {level}"
    if not found.binds:
        return [f"{stops}, which your capacity allows already."]
    if free.is_clear:
        return [f"{stops}, which would save {units.worth(analysis, free.saving.estimate)}."]
    return [f"{stops}, but these cases show no clear saving from going there."]


def _whole(analysis: Analysis) -> str:
    return "cases" if analysis.cases.cap_counts_rows else units.whole_of(analysis)


def _table(analysis: Analysis, found: Reviewers) -> Table:
    period, present = units.period(analysis), analysis.settings.max_reject_rate

    def size(share: float) -> str:
        count = analysis.per_period(share)
        return percent(share) if count is None else units.whole(count)

    def cells(row: CapacityCost) -> list[str]:
        capacity = "No cap" if row.cap == NO_CAP else size(row.cap)
        used, cost = size(row.reviewed), units.total(analysis, row.cost)
        if row.cap == present:
            return [f"{capacity} (now)", used, cost, ""]
        return [capacity, used, cost, units.with_ends(analysis, row.saving)]

    capacity = f"Capacity {period}" if analysis.settings.cases_a_period else "Capacity"
    header = [capacity, "Used", f"Cost {period}", "Saving (95% interval)"]
    return Table(header, [cells(row) for row in found.rows])


def _note(analysis: Analysis, found: Reviewers) -> Text:
    review = terms_of(analysis.settings).review
    on_rows = "" if found.is_use_held_out else "; its use is counted on the file's rows"
    return note(
        f"Each row refits {found.method.phrase}. Its cost is held out, and includes the {review}s"
        f"{on_rows}."
    )
