"""What the answer says of a file that is no plain random sample: its labels, time and split."""

from collections.abc import Iterator

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.timeline import timeline_of
from rejectcore.core import Control
from rejectcore.core.errors import Notice
from rejectcore.core.history import Drift
from rejectcore.present.document import Block, Caution, Chart, Detail, Section, note
from rejectcore.present.figures.history import labels_figure, timeline_figure
from rejectcore.stats.plausibility import OVERSAMPLED, plausibility_of
from rejectcore.stats.selection import cases_to_label
from rejectcore.wording import brief, counted, joined, percent, time_of

_DAY = 86_400


def about_labels(analysis: Analysis) -> str:
    cases = analysis.source
    if not cases.selection or not cases.selection.by or not _is_weighted(analysis):
        return ""
    return (
        f"The labelled cases were chosen by {cases.selection.by}, so each is weighted by the rows "
        "that it stands for."
    )


def about_parts(analysis: Analysis) -> str:
    """Which cases fitted the rule, and which tested it."""
    parts = analysis.parts
    if parts.tested_on is None:
        return ""
    fitted, tested = counted(analysis.cases.count, "case"), f"{parts.test.count:,}"
    if parts.tested_on == "split":
        return (
            f"The rule is fitted on {fitted}, and every held-out figure is the {tested} test rows'."
        )
    latest = f"the latest {tested}, from {start_of_latest(analysis)}"
    if parts.is_recent:
        why = ", because older cases make it worse" if _was_tried(analysis) else ""
        return (
            f"The rule is fitted on {latest}{why}. For the held-out figures, these cases test a "
            "rule from those just before."
        )
    why = "did as well as the recent ones" if _was_tried(analysis) else "all serve"
    why = f"which {why}" if analysis.cases.drift else "which show no drift"
    return f"The rule is fitted on all {fitted}, {why}. Held out are {latest}."


def start_of_latest(analysis: Analysis) -> str | None:
    start = analysis.parts.start_of_latest
    return None if start is None else time_of(start, _has_dates(analysis))


def cautions(analysis: Analysis, known_prior: float | None = None) -> Iterator[Caution]:
    """Each of these puts every figure in doubt, so they come before all others.

    A sample that has about the `known_prior` of an earlier policy was not rebalanced.
    """
    if analysis.simulation is None and not analysis.settings.defer:
        yield from _about_plausibility(analysis, known_prior or 0)
    if analysis.cases.blind is not None:
        yield Caution(about_blind_rows(analysis))
    if analysis.cases.drift:
        yield Caution(_about_drift(analysis))


def about_blind_rows(analysis: Analysis) -> str:
    cases, selection = analysis.source, analysis.source.selection
    assert selection is not None
    assert cases.blind is not None
    share, needed = percent(cases.blind_share), cases_to_label(len(cases.blind.scores))
    if selection.ranges:
        ranges = joined(
            (f"from {brief(low)} to {brief(high)}" for low, high in selection.ranges), "or"
        )
        opening = f"No case with a score {ranges} has a label, which is {share} of the rows"
    elif selection.by:
        opening = f"By {selection.by}, {share} of the rows had no chance of a label"
    else:
        opening = f"Nothing tells why {share} of the rows have no label"
    unknown = "the cost has bounds only, and " if analysis.settings.has_costs else ""
    return (
        f"{opening}, so {unknown}curves and counts of errors leave them out. Label about "
        f"{needed:,} of them, drawn at random."
    )


def changes(drift: Drift, *, defers: bool) -> str:
    prevalence = "the share of right answers" if defers else "the prevalence"
    if drift.scores:
        return f"the scores and {prevalence} change" if drift.prevalence else "the scores change"
    return f"{prevalence} changes"


def _about_drift(analysis: Analysis) -> str:
    cases, settings = analysis.cases, analysis.settings
    what = changes(cases.drift, defers=bool(settings.defer))
    is_voided = analysis.has_rule and analysis.chosen.voided_targets
    effect = "what was observed lately is no promise" if is_voided else "the figures will move on"
    return (
        f"Along “{cases.column_names['time']}” {what}, so {effect}. Check the rule again "
        f"{next_check(analysis)}."
    )


def next_check(analysis: Analysis) -> str:
    """After half as long as the latest cases span."""
    start, times = analysis.parts.start_of_latest, analysis.source.times
    if start is None or times is None or not _has_dates(analysis):
        return f"after about {counted(float(f'{analysis.parts.test.count / 2:.1g}'), 'case')}"
    days = max((float(np.nanmax(times)) - start) / _DAY / 2, 1)
    unit, length = ("month", 30) if days > 75 else ("week", 7) if days > 10 else ("day", 1)
    return f"within {counted(round(days / length), unit)}"


def _about_plausibility(analysis: Analysis, known_prior: float) -> Iterator[Caution]:
    cases = analysis.cases
    found = plausibility_of(cases.curve, cases.scale)
    if found.is_memorised:
        yield Caution(
            "These look like the model's own training cases: it is right far more often than its "
            "probabilities claim. If so, every figure is too good. Score cases that it has not "
            "seen, or use out-of-fold scores."
        )
    is_as_known = cases.curve.prior < OVERSAMPLED * known_prior
    if found.mean_probability is not None and analysis.settings.prior is None and not is_as_known:
        likely = percent(float(f"{found.likely_prior:.2g}"))
        yield Caution(
            Notice.of(
                f"This looks like a rebalanced sample: {percent(cases.curve.prior)} of its cases "
                f"are positive, and the probabilities suggest about {likely}. If so, the rule is "
                "for the wrong prevalence; give the real one with ",
                Control("prior"),
                ".",
            )
        )


def labels_section(analysis: Analysis) -> Section | None:
    cases = analysis.source
    if cases.selection is None or cases.all_rows is None:
        return None
    description = "The share of the rows that have a label, along the score"
    chart = Chart("labels", lambda: labels_figure(cases), description, 240)
    return Section("labels", lambda: [chart], "Which scores have labels", Detail.EVIDENCE)


def timeline_section(analysis: Analysis) -> Section | None:
    if analysis.source.times is None or not analysis.has_rule:
        return None

    def blocks() -> list[Block]:
        timeline, settings = timeline_of(analysis), analysis.settings
        title = "Right answers" if settings.defer else "Prevalence"
        chart = Chart(
            "timeline",
            lambda: timeline_figure(timeline, title, settings.method.actions),
            "The prevalence, the zones' shares and the cost of the rule in each period",
            300 if timeline.cost is None else 420,
        )
        return [chart, note("The rule in use is tried on every period, its own cases among them.")]

    return Section("timeline", blocks, "The cases along time", Detail.EVIDENCE)


def _has_dates(analysis: Analysis) -> bool:
    return analysis.source.columns["time"].dtype.kind == "M"


def _was_tried(analysis: Analysis) -> bool:
    return analysis.settings.has_costs and analysis.settings.method.needs != "targets"


def _is_weighted(analysis: Analysis) -> bool:
    rows = analysis.source.all_rows
    return rows is not None and "label_weight" in rows.columns
