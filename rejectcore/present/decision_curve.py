"""The decision curve as a chart, a table and a note, for an answer and for an evaluation."""

from functools import partial

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Floats
from rejectcore.core.outcome import rule_rates
from rejectcore.present.document import Block, Chart, Detail, Section, Table, note
from rejectcore.present.figures import style
from rejectcore.present.figures.style import Figure
from rejectcore.stats.decision_curve import DecisionCurve, decision_curve
from rejectcore.wording import percent

KEY, TITLE = "decision-curve", "Decision curve: is acting on the score worth it?"
_HOVER = "At %{x:.1%}: net benefit %{y:.4f}"
_TABULATED = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7)


def section_of_answer(analysis: Analysis) -> Section | None:
    """For an adopted rule of two classes, with the same costs for every case."""
    if analysis.settings.task != "two_classes" or not analysis.has_rule:
        return None

    def build() -> list[Block]:
        cases, pair = analysis.cases, analysis.chosen.pair
        curve = decision_curve(cases, analysis.settings.prior, rule_rates(pair, cases.curve), pair)
        return decision_blocks(curve, "It is drawn on the fitting data, which flatters the cuts.")

    return Section(KEY, build, TITLE, Detail.BACKGROUND)


def decision_blocks(curve: DecisionCurve, remark: str = "") -> list[Block]:
    chart = Chart(
        KEY,
        partial(decision_figure, curve),
        "The net benefit at each threshold probability, beside treating all and treating none",
        340,
    )
    lines = _lines(curve)
    rows = [
        [percent(curve.probabilities[at]), *(_benefit(each[at]) for each in lines.values())]
        for at in np.flatnonzero(np.isin(curve.probabilities, _TABULATED))
    ]
    about = note(
        "The threshold probability is the risk at which you would just act. The net benefit is "
        "the true positives per case, less the false positives weighed by the odds of that risk; "
        "treating none has 0.",
        "The scores are no probabilities, so their line takes the best cut in hindsight, which "
        "flatters them."
        if curve.is_hindsight
        else "The scores are taken as probabilities.",
        "The rule-out cut treats the review zone too, and the rule-in cut does not."
        if curve.rule_out is not None
        else "",
        remark,
    )
    return [chart, Table(["Threshold probability", *lines], rows), about]


def _benefit(value: float) -> str:
    return f"{value:z.4f}".replace("-", "−")


def _lines(curve: DecisionCurve) -> dict[str, Floats]:
    lines = {
        "Best cut in hindsight" if curve.is_hindsight else "The model": curve.model,
        "Rule-out cut": curve.rule_out,
        "Rule-in cut": curve.rule_in,
        "Treat all": curve.treat_all,
    }
    return {name: values for name, values in lines.items() if values is not None}


def decision_figure(curve: DecisionCurve) -> Figure:
    looks = {
        "Rule-out cut": (style.NEGATIVE, "dash"),
        "Rule-in cut": (style.POSITIVE, "dashdot"),
        "Treat all": (style.MUTED, "solid"),
    }
    x, lines, traces = curve.probabilities, _lines(curve), []
    for name, values in lines.items():
        colour, dash = looks.get(name, (style.INK, "solid"))
        traces.append(style.line(x, values, name, colour, dash=dash, hovertemplate=_HOVER))
    traces.append(
        style.line([0, 1], [0, 0], "Treat none", style.MUTED, dash="dot", hoverinfo="skip")
    )
    if curve.points:
        at, benefits = map(list, zip(*curve.points, strict=True))
        marks = style.points(at, benefits, "The rule's thresholds", style.REJECT, size=12)
        traces.append(marks | {"hovertemplate": _HOVER, "cliponaxis": True})
    # Beyond the last probability at which anything beats treating none, there is nothing to see.
    useful = x[np.max([*lines.values()], axis=0) > 0.02 * curve.prior]
    end = 1.15 * max(useful.max(initial=curve.prior), *(at for at, _ in curve.points), x[0])
    return style.figure(
        traces,
        xaxis=style.axis("Threshold probability", tickformat="~%", range=[0, min(end, 1)]),
        yaxis=style.axis("Net benefit", range=[-0.2 * curve.prior, 1.08 * curve.prior]),
        legend=style.LEGEND_BESIDE,
    )
