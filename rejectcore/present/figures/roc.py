"""The ROC plane: a curve, its hull, the cost lines and the points where rules sit."""

from typing import Any

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.rate_axis import RateAxis, rate_axis
from rejectcore.analysis.result import Result
from rejectcore.core import Curve, Floats
from rejectcore.methods import ROC
from rejectcore.present.figures import Figure, Trace, style
from rejectcore.wording import amount, brief

_LINEAR = RateAxis()
_LIMITS = {"range": [-0.02, 1.02]}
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
    result: Result, direction: str = "higher", axis: RateAxis = _LINEAR, *, is_adopted: bool = True
) -> Trace:
    """Where a rule's two thresholds sit on the curve that it was fitted to."""
    fpr, tpr = result.roc_points
    thresholds = [result.pair.lower, result.pair.upper][:: 1 if direction == "higher" else -1]
    method = result.method
    hover = _hover(axis, fpr, [brief(threshold) for threshold in thresholds], method.name)
    marks = style.rule_marks(axis.place(fpr), tpr, method, size=8, legendgroup=method.key, **hover)
    if is_adopted:
        marks["marker"] |= {"size": 16, "line": {"color": style.INK, "width": 1.5}}
        marks |= {"name": f"<b>{method.name}</b>", "legendrank": 0}
    return marks


def roc_figure(analysis: Analysis) -> Figure:
    """Every name is in the legend, beside the plane: inside, some line would cross it."""
    curve, chosen = analysis.cases.curve, analysis.results.get(analysis.settings.kind)
    axis = rate_axis(curve, analysis.prior)
    traces = [hull_trace(curve, axis)]
    if analysis.simulation:
        scenario = analysis.simulation.scenario
        name = f"Ideal, AUC {scenario.ideal_auc:.3f}"
        ideal = _line(axis, *scenario.ideal_curve(), name, style.MUTED, legendgroup="ideal")
        ideal["line"] |= {"width": 1.5, "dash": "dot"}
        traces.append(ideal)
    drawn = curve_trace(curve, f"Curve, AUC {curve.auc:.3f}", axis=axis)
    drawn["line"]["width"] = 1.5
    traces.append(drawn | {"legendgroup": "curve", "legendrank": 2})

    lines = analysis.cost_lines
    traces += [_cost_line(axis, *line) for line in lines]

    # The others are small and come last, so that they show where they meet the adopted rule.
    traces += [rule_points(chosen, curve.direction, axis)] if chosen else []
    for result in analysis.results.values():
        is_shown = result.method.reviews and (lines or not result.method.follows_costs)
        if is_shown and result is not chosen:
            marks = rule_points(result, curve.direction, axis, is_adopted=False)
            traces.append(marks | {"legendrank": 1})
    return roc_plane(traces, axis)


def _cost_line(axis: RateAxis, name: str, slope: float, fpr: float, tpr: float) -> Trace:
    x, y = axis.cost_line(slope, fpr, tpr)
    return style.line(
        axis.place(x),
        y,
        f"Iso-cost {name} = {amount(slope)}",
        ROC.colour,
        width=1.5,
        dash="3px,3px" if name == "m2" else "9px,4px",
        legendgroup=name,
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
