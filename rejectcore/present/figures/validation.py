"""The rules on held-out cases: their differences, the reasons, and how steady they are."""

import math
from typing import Any

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.plot_data import histogram
from rejectcore.analysis.reliability import Reliability
from rejectcore.core import Cases, Rule
from rejectcore.methods import CALIBRATED, CHOW, Method
from rejectcore.present.figures import Figure, Trace, style
from rejectcore.present.figures.scores import scores_figure
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, brief, percent

_REFITS_DRAWN = 300


def differences_figure(analysis: Analysis) -> Figure:
    """Each rule against the recommended one. A bar that crosses 0 is too close to call."""
    evidence, advice, traces = analysis.hold_out(), analysis.recommendation, []
    base = analysis.all_results[
        advice.use if advice else analysis.settings.methods.recommended
    ].method
    for kind, result in analysis.all_results.items():
        if kind not in evidence:
            continue
        extra, method = evidence.saving(base.key, kind), result.method
        span = f"{amount(extra.estimate)} ({amount(extra.low)} to {amount(extra.high)})"
        trace = style.rule_marks(
            [extra.estimate],
            [method.name if result.keeps_cap else f"{method.name} (over cap)"],
            method,
            symbol=method.marker if result.keeps_cap else f"{method.marker}-open",
            size=12,
            hovertemplate="The others are measured from here" if method is base else span,
        )
        if method is not base:
            trace["error_x"] = _bars([extra], method.colour, thickness=2.5, width=5)
        traces.append(trace)
    return style.figure(
        traces,
        xaxis=style.axis("Extra cost a case", zeroline=True, zerolinecolor=style.MUTED),
        yaxis={"type": "category", "range": [len(traces) - 0.5, -0.5], "showgrid": False},
        showlegend=False,
    )


def reliability_figure(cases: Cases, reliability: Reliability) -> Figure:
    """The share of positives at each score. A threshold belongs where it crosses a level line."""
    chow_colour, shares = CHOW.colour, [each.positives for each in reliability.bins]
    traces: list[Trace] = []
    if reliability.stated is not None:
        name = "If the scores were right"
        traces.append(
            style.line(reliability.scores, reliability.stated, name, style.MUTED, dash="dot")
        )
    colour = CALIBRATED.colour
    traces.append(
        style.line(reliability.scores, reliability.calibrated, "Fitted calibrator", colour)
    )
    for trace in traces:
        trace["hovertemplate"] = "Score %{x:.4g}: %{y:.1%} positive"
    traces.append(
        style.points(
            [each.score for each in reliability.bins],
            [share.estimate for share in shares],
            "Observed",
            style.INK,
            size=8,
            error_y=_bars(shares, style.MUTED, thickness=1.2, width=0),
            text=[
                f"{percent(each.positives.estimate)} positive ({percent(each.positives.low)} to "
                f"{percent(each.positives.high)})<br>{percent(each.share)} of all cases"
                for each in reliability.bins
            ],
            hovertemplate="Mean score %{x:.4g}<br>%{text}<extra></extra>",
        )
    )

    # Probabilities keep their diagonal, so only other scores are ever drawn on a log axis.
    logarithmic = reliability.stated is None and histogram(cases.curve).logarithmic
    shapes, labels = [], []
    for level, name in _named_cuts(reliability.worth_reviewing):
        shapes.append(style.level(level, chow_colour, width=1.2, dash="dash") | {"layer": "below"})
        place = {"xref": "paper", "xanchor": "left", "yanchor": "middle"}
        labels.append(style.label(1, level, f"{name} = {amount(level)}", **place))
    cuts = [cut for cut, _ in _named_cuts(reliability.chow)] if reliability.chow else []
    if cuts:
        x, y, name = np.repeat(cuts, 3), [0, 1, None] * len(cuts), "Chow's thresholds"
        traces.append(style.line(x, y, name, chow_colour, width=1.5, hovertemplate="%{x:.4g}"))
    return style.figure(
        traces,
        xaxis=style.axis(style.short(cases.score_title), type="log" if logarithmic else "linear"),
        yaxis=style.axis("Share that is truly positive", tickformat=".0%", range=[-0.03, 1.03]),
        shapes=shapes,
        annotations=labels,
        margin={"l": 10, "r": 84, "t": 10, "b": 10},
    )


def _named_cuts(rule: Rule) -> list[tuple[float, str]]:
    cuts = (
        [(rule.lower, "t")]
        if rule.lower == rule.upper
        else [(rule.lower, "t1"), (rule.upper, "t2")]
    )
    return [(cut, name) for cut, name in cuts if math.isfinite(cut)]


def steadiness_figure(cases: Cases, method: Method, spread: Bootstrap) -> Figure:
    """The score distribution, under a strip with each refit's thresholds and their 95% range."""
    rule = Rule(spread.lower.estimate, spread.upper.estimate, cases.curve.direction)
    figure, edges = scores_figure(cases, rule), histogram(cases.curve).edges
    colour, limits = method.colour, (float(edges[0]), float(edges[-1]))
    rows = [("Lower", spread.lower), ("Upper", spread.upper)]
    rows = rows if method.reviews else [("Threshold", spread.lower)]
    for shape in figure["layout"]["shapes"]:
        shape["y1"] = 0.74
    for column, (name, interval) in enumerate(rows):
        low, high, fitted = np.clip([interval.low, interval.high, interval.estimate], *limits)
        refits = np.clip(spread.thresholds[:_REFITS_DRAWN, column], *limits)
        strip: dict[str, Any] = {"yaxis": "y2", "showlegend": False}
        hover = f"95% of refits: {brief(interval.low)} to {brief(interval.high)}<extra></extra>"
        ticks = style.points(refits, [name] * len(refits), "Refits", colour, **strip)
        ticks["marker"] |= {"symbol": "line-ns-open", "size": 20, "opacity": 0.15}
        bar = style.line([low, high], [name] * 2, "95% of refits", colour, width=5, **strip)
        point = style.points([fitted], [name], "Fitted", style.INK, size=9, **strip)
        figure["data"] += [
            ticks | {"hoverinfo": "skip"},
            bar | {"showlegend": column == 0, "hovertemplate": hover},
            point | {"showlegend": column == 0, "hovertemplate": brief(interval.estimate)},
        ]
    figure["layout"]["yaxis"]["domain"] = [0, 0.74]
    figure["layout"]["yaxis2"] = {
        "domain": [0.77, 1],
        "type": "category",
        "range": [len(rows) - 0.5, -0.5],
        "fixedrange": True,
    }
    return figure


def _bars(intervals: list[Interval], colour: str, **more: Any) -> dict[str, Any]:
    above = [each.high - each.estimate for each in intervals]
    below = [each.estimate - each.low for each in intervals]
    return {"type": "data", "array": above, "arrayminus": below, "color": colour, **more}
