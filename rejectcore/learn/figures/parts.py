"""What the lessons' figures share."""

from typing import Any

from rejectcore.analysis.plot_data import cost_line
from rejectcore.core import Costs
from rejectcore.learn.confusion import Confusion
from rejectcore.learn.numbers import decimal
from rejectcore.methods import ROC
from rejectcore.present.figures import Figure, Trace, style
from rejectcore.present.figures.roc import roc_plane

ACCENT = ROC.colour  # whatever the student moves
CLASS_COLOURS = {True: style.POSITIVE, False: style.NEGATIVE}
UNIT_AXIS = {"range": [-0.03, 1.03], "dtick": 0.2, "constrain": "domain"}
QUIET: dict[str, Any] = {"showlegend": False, "hoverinfo": "skip"}
_RATES = "FPR %{x:.3f}, TPR %{y:.3f}<extra></extra>"


def slide(title: str, traces: list[Trace], **layout: Any) -> Figure:
    return style.figure(traces, **_slide_layout(title) | layout)


def square(title: str, traces: list[Trace], **layout: Any) -> Figure:
    """The ROC plane, kept square so that slopes look as steep as they are."""
    axes = square_axes("False positive rate", "True positive rate")
    return roc_plane(traces, **_slide_layout(title) | axes | layout)


def square_axes(x_title: str, y_title: str) -> dict[str, Any]:
    return {
        "xaxis": style.axis(x_title, constraintoward="left", **UNIT_AXIS),
        "yaxis": style.axis(y_title, scaleanchor="x", constraintoward="top", **UNIT_AXIS),
    }


def stating(figure: Figure, terms: str) -> Figure:
    """The figure with its assumptions under its title, so that it can stand alone."""
    if not terms:
        return figure
    layout = figure["layout"]
    title = layout["title"] | {"subtitle": {"text": terms, "font": {"size": 13}}}
    return figure | {"layout": layout | {"title": title, "margin": layout["margin"] | {"t": 68}}}


def costs_in_words(costs: Costs, prevalence: float | None = None) -> str:
    """The errors' costs, and the review's or, in a lesson without review, the prevalence."""
    mistakes = f"Costs: false alarm {costs.fp:g}, miss {costs.fn:g}"
    if prevalence is None:
        return f"{mistakes}, review {costs.reject:g}"
    return f"{mistakes}; prevalence {prevalence:g}"


def cost_bars(title: str, cost_of: dict[str, float], colours: list[str], axis: Any) -> Figure:
    bars = {
        "type": "bar",
        "name": "Cost",
        "orientation": "h",
        "x": list(cost_of.values()),
        "y": list(cost_of),
        "marker": {"color": colours},
        "text": [decimal(cost) for cost in cost_of.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    names = {"autorange": "reversed", "ticksuffix": " "}
    return slide(title, [bars], xaxis=axis, yaxis=names, bargap=0.4)


def _slide_layout(title: str) -> dict[str, Any]:
    heading = {"text": f"<b>{title}</b>", "font": {"size": 17}}
    return {
        "title": {**heading, "x": 0, "xref": "paper", "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "font": {"size": 16},
        "margin": {"l": 62, "r": 12, "t": 36, "b": 56},
        "showlegend": False,
        "dragmode": False,  # a stray drag in front of a class should not zoom
    }


def marker(x: float, y: float, name: str, hover: str = _RATES) -> Trace:
    """The point that follows the control."""
    return style.points([x], [y], name, ACCENT, size=17, hovertemplate=hover)


def operating_point(counts: Confusion) -> Trace:
    return marker(counts.fpr, counts.tpr, "Threshold")


def iso_line(slope: float, fpr: float, tpr: float, dash: str = "dash") -> Trace:
    x, y = cost_line(slope, fpr, tpr)
    return style.line(x, y, "Iso-performance line", ACCENT, width=2.5, dash=dash, **QUIET)


def area(x: Any, y: Any, name: str, colour: str, opacity: float) -> Trace:
    fill = {"fill": "toself", "fillcolor": style.faded(colour, opacity)}
    return style.line(x, y, name, colour, width=0, **fill, **QUIET)
