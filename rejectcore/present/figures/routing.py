"""A model with its fallback: their errors by the share routed, and along the score."""

from typing import Any

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.routing_plot_data import errors_along_score, routing_curve
from rejectcore.present.figures import Figure, style
from rejectcore.wording import brief, percent

_HOVER = "%{x:.1%} routed, %{y:.1%} wrong<extra></extra>"


def routing_figure(analysis: Analysis) -> Figure:
    curve, method = routing_curve(analysis), analysis.chosen.method
    ends = {"Never": (0.0, float(curve.errors[0]))}
    traces = [
        style.line(
            curve.routed, curve.errors, "Most doubtful first", style.NEGATIVE, hovertemplate=_HOVER
        )
    ]
    if curve.is_whole:
        ends["Always"] = (1.0, float(curve.errors[-1]))
        x, y = zip(*ends.values(), strict=True)
        traces.append(style.line(x, y, "At random", style.MUTED, dash="dot", hoverinfo="skip"))
    x, y = zip(*ends.values(), strict=True)
    named = {"mode": "markers+text", "text": [*ends], "textposition": ["top right", "bottom left"]}
    routed, errors = curve.chosen
    traces += [
        style.points(x, y, "", style.INK, size=8, showlegend=False, hovertemplate=_HOVER) | named,
        style.points([routed], [errors], "In use", method.colour, size=14, hovertemplate=_HOVER),
    ]
    limit, shapes = analysis.settings.max_error, []
    if limit is not None:
        named_line = {"name": f"Limit of {percent(limit)}", "showlegend": True}
        shapes.append(style.level(limit, width=1, dash="dash") | named_line)
    top = 1.15 * max(float(curve.errors.max()), errors, limit or 0)
    return style.figure(
        traces,
        xaxis=style.axis("Share routed", tickformat=".0%", range=[-0.02, 1.02]),
        yaxis=style.axis("Wrong in the end", tickformat=".1~%", range=[0, top or 1]),
        shapes=shapes,
    )


def fallback_errors_figure(analysis: Analysis) -> Figure:
    found = errors_along_score(analysis)
    places = [*range(len(found))]
    ranges = [f"{brief(each.lowest)} to {brief(each.highest)}" for each in found]
    hover = {"text": ranges, "hovertemplate": "%{text}: %{y:.1%} wrong<extra></extra>"}
    bars = {
        "array": [each.fallback.high - each.fallback.estimate for each in found],
        "arrayminus": [each.fallback.estimate - each.fallback.low for each in found],
        "symmetric": False,
        "thickness": 1,
    }
    lines: tuple[tuple[str, str, list[float], dict[str, Any]], ...] = (
        ("The model alone", style.MUTED, [each.model for each in found], {}),
        (
            "The fallback",
            style.REJECT,
            [each.fallback.estimate for each in found],
            {"error_y": bars},
        ),
    )
    title = f"{style.short(analysis.cases.score_title, 20)}, in equally full ranges"
    return style.figure(
        [
            style.line(places, errors, name, colour) | {"mode": "lines+markers"} | hover | more
            for name, colour, errors, more in lines
        ],
        xaxis=style.axis(
            title,
            tickvals=places,
            ticktext=[f"{each.lowest:.3g}" for each in found],
            showgrid=False,
        ),
        yaxis=style.axis("Wrong", tickformat=".0%", rangemode="tozero"),
    )
