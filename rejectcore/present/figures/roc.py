"""The ROC plane: a curve, its hull, the cost lines and the points where rules sit."""

import math
from typing import Any

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.rate_axis import RateAxis, rate_axis
from rejectcore.analysis.result import Result
from rejectcore.core import Curve, Floats
from rejectcore.methods import BY_HAND, ROC
from rejectcore.present.figures import Figure, Trace, style
from rejectcore.wording import amount, brief

_LINEAR = RateAxis()
_LIMITS = {"range": [-0.02, 1.02]}
_RINGS = ("circle", "square", "diamond")
_LABEL_WIDTH = 0.27  # of the plane
_LEGEND_INSIDE = {
    **style.LEGEND_BESIDE,
    **{"x": 1, "xanchor": "right", "y": 0.02, "yanchor": "bottom"},
}
_HULL = style.faded("#56B4E9", 0.55)


def roc_plane(traces: list[Trace], axis: RateAxis = _LINEAR, **layout: Any) -> Figure:
    """The unit square with its diagonal of chance, under these traces."""
    # On a log axis the diagonal bends, and nobody would know it without its name.
    chance = _line(
        axis, [0, 1], [0, 1], "Chance", style.faded(style.MUTED, 0.5), showlegend=axis.is_log
    )
    chance["line"]["width"] = 1
    chance["legendrank"] = 1001  # after those that state none
    return style.figure(
        [chance, *traces],
        **{
            "xaxis": style.axis("False positive rate", **_LIMITS),
            "yaxis": style.axis("True positive rate", ticklabelstandoff=5, **_LIMITS),
            "legend": style.LEGEND_BESIDE,
            **(_log_layout(axis) if axis.is_log else {}),
            **layout,
        },
    )


def curve_trace(
    curve: Curve, name: str = "ROC curve", colour: str = style.INK, axis: RateAxis = _LINEAR
) -> Trace:
    outline = axis.outline(curve)
    hover = _hover(axis, outline.fpr, outline.threshold_texts)
    return style.line(axis.place(outline.fpr), outline.tpr, name, colour, **hover)


def hull_trace(curve: Curve, axis: RateAxis = _LINEAR) -> Trace:
    """A broad band, which still shows where the curve runs along it."""
    outline = axis.outline(curve)
    x, y = axis.place(outline.hull_fpr), outline.hull_tpr
    return style.line(x, y, "Convex hull", _HULL, width=6, hoverinfo="skip")


def rule_points(
    result: Result, direction: str = "higher", axis: RateAxis = _LINEAR, *, ring: int | None = None
) -> Trace:
    """Where a rule's two thresholds sit on the curve that it was fitted to.

    The adopted rule's marks are solid. Each other rule is an outline, larger with each `ring`, so
    that rules which coincide lie around one another.
    """
    fpr, tpr = result.roc_points
    thresholds = [result.pair.lower, result.pair.upper][:: 1 if direction == "higher" else -1]
    method = result.method
    hover = _hover(axis, fpr, [brief(threshold) for threshold in thresholds], method.name)
    marks = style.rule_marks(axis.place(fpr), tpr, method, size=12, legendgroup=method.key, **hover)
    if ring is None:
        marks["marker"]["line"] = {"color": style.INK, "width": 1.5}
        return marks | {"name": f"<b>{method.name}</b>", "legendrank": 0}
    outline = {"symbol": f"{_RINGS[ring % len(_RINGS)]}-open", "line": {"width": 2}}
    marks["marker"] |= outline | {"size": 21 + 8 * ring}
    return marks | {"legendrank": 1}


def curve_figure(curve: Curve) -> Figure:
    """The curve and its hull, before there is a rule."""
    axis = rate_axis(curve, curve.prior)
    return roc_plane(_curve_traces(curve, axis), axis, legend=_LEGEND_INSIDE)


def _curve_traces(curve: Curve, axis: RateAxis) -> list[Trace]:
    drawn = curve_trace(curve, f"Curve, AUC {curve.auc:.3f}", axis=axis)
    drawn["line"]["width"] = 1.5
    return [hull_trace(curve, axis), drawn | {"legendgroup": "curve", "legendrank": 2}]


def roc_figure(analysis: Analysis) -> Figure:
    """The legend lies under the diagonal, and each cost line has its name where it leaves."""
    curve, chosen = analysis.cases.curve, analysis.results.get(analysis.settings.kind)
    axis = rate_axis(curve, analysis.prior)
    traces = _curve_traces(curve, axis)
    if analysis.simulation:
        scenario = analysis.simulation.scenario
        name = f"Ideal, AUC {scenario.ideal_auc:.3f}"
        ideal = _line(axis, *scenario.ideal_curve(), name, style.MUTED, legendgroup="ideal")
        ideal["line"] |= {"width": 1.5, "dash": "dot"}
        traces.insert(1, ideal)

    lines = analysis.cost_lines
    traces += [_cost_line(axis, *line) for line in lines]

    others = [
        result
        for result in analysis.results.values()
        if result.method.reviews and result is not chosen
        if lines or not result.method.follows_costs
    ]
    if analysis.settings.kind == BY_HAND.key:  # so that no other rule changes its mark in a drag
        others.sort(key=lambda each: each.method.key == analysis.settings.methods.recommended)
    traces += [rule_points(each, curve.direction, axis, ring=at) for at, each in enumerate(others)]
    traces += [rule_points(chosen, curve.direction, axis)] if chosen else []
    return roc_plane(traces, axis, legend=_LEGEND_INSIDE, annotations=_line_labels(axis, lines))


def _line_labels(axis: RateAxis, lines: list[tuple[str, float, float, float]]) -> list[Any]:
    """A line that touches the hull leaves the plane at its top, where no curve can be."""
    left, right = (-axis.decades - axis.gap, 0) if axis.is_log else (0, 1)
    labels, room = [], 0.92
    for name, slope, fpr, tpr in lines:  # the shallower one, which leaves further right, first
        leaves = float(axis.place(min(fpr + (1 - tpr) / slope, 1) if slope > 0 else fpr))
        share = ((math.log10(leaves) if axis.is_log else leaves) - left) / (right - left)
        share = max(min(share, room), _LABEL_WIDTH if name == "m1" else 0)
        text, room = f"<b>{name}</b> = {amount(slope)}", share - _LABEL_WIDTH
        labels.append(
            style.label(left + share * (right - left), 1, text, yanchor="bottom", yshift=5)
        )
    return labels


def _cost_line(axis: RateAxis, name: str, slope: float, fpr: float, tpr: float) -> Trace:
    x, y = axis.cost_line(slope, fpr, tpr)
    return style.line(
        axis.place(x),
        y,
        f"Iso-cost {name} = {amount(slope)}",
        ROC.colour,
        width=1.5,
        dash="3px,3px" if name == "m2" else "9px,4px",
        showlegend=False,
        hoverinfo="skip",
    )


def _line(axis: RateAxis, fpr: Any, tpr: Any, name: str, colour: str, **more: Any) -> Trace:
    x, y = axis.path(fpr, tpr)
    return style.line(axis.place(x), y, name, colour, hoverinfo="skip", **more)


def _hover(
    axis: RateAxis, fpr: Floats | list[float], thresholds: list[str], name: str = ""
) -> dict[str, Any]:
    """Near 0 on a log axis, a point's x is not its rate."""
    rate = "%{customdata:.3~r}" if axis.is_log else "%{x:.3f}"
    template = f"Threshold %{{text}}<br>FPR {rate}, TPR %{{y:.3f}}<extra>{name}</extra>"
    rates = {"customdata": fpr} if axis.is_log else {}
    return {"text": thresholds, "hovertemplate": template, **rates}


def _log_layout(axis: RateAxis) -> dict[str, Any]:
    powers = range(-axis.decades, 1)
    texts = [
        f"10<sup>−{-power}</sup>" if power and axis.decades > 3 else f"{10.0**power:g}"
        for power in powers
    ]
    width = axis.decades + axis.gap
    scale = style.axis(
        "False positive rate (log scale)",
        type="log",
        range=[-1.02 * width, 0.02 * width],
        tickvals=axis.place([0, *(10.0**power for power in powers)]),
        ticktext=["0", *texts],
        tickangle=0,
    )
    # The dashboard's chart reads this, to carry a zoom from one scale to another.
    return {"xaxis": scale, "meta": {"xaxis": {"knee": axis.knee, "gap": axis.gap}}}
