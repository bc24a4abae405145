"""Where the two rules for review come from, and when each goes wrong."""

import math
from itertools import pairwise

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Costs, Rule
from rejectcore.learn import duel, review
from rejectcore.learn.figures import parts
from rejectcore.learn.numbers import decimal
from rejectcore.methods import CHOW, ROC
from rejectcore.present.figures import Figure, style
from rejectcore.present.figures.roc import curve_trace, hull_trace, rule_points

_CHOW, _ROC = CHOW.colour, ROC.colour


def one_case_figure(costs: Costs, probability: float) -> Figure:
    """Each answer's expected cost for one case. The cheapest is solid."""
    best = review.cheapest(costs, probability)
    colours = [
        style.faded(colour, 1 if name in best else 0.3)
        for name, colour in zip(review.ANSWERS, style.ZONE_COLOURS, strict=True)
    ]
    axis = style.axis("Expected cost", range=[0, 1.15 * max(costs.fp, costs.fn)])
    cost_of = review.answer_costs(costs, probability)
    figure = parts.cost_bars(f"Three answers at p = {probability:g}", cost_of, colours, axis)
    return parts.stating(figure, parts.costs_in_words(costs))


def chow_figure(costs: Costs, rule: Rule) -> Figure:
    """Each decision's cost against the probability, drawn heavy where it is the cheapest."""
    edges = np.clip([0, rule.lower, rule.upper, 1], 0, 1)
    heights = review.decision_costs(costs, edges)
    hover = "Costs %{y:.3g} at p = %{x:.3g}"
    traces, shapes = [], []
    for zone, (name, colour) in enumerate(zip(review.ANSWERS, style.ZONE_COLOURS, strict=True)):
        x, y = edges[zone : zone + 2], heights[zone, zone : zone + 2]
        traces.append(style.line(edges, heights[zone], name, colour, hovertemplate=hover))
        if x[0] < x[1]:
            traces.append(style.line(x, y, f"{name}, cheapest", colour, width=7, **parts.QUIET))
            title = {"text": name * bool(x[1] - x[0] > 0.17), "textposition": "top center"}
            fill = style.faded(colour, 0.12)
            shapes.append(style.box(tuple(x), (0, 1), fill, yref="paper", label=title))
    top = float(heights.max())
    cuts = {cut: decimal(cut) for cut in (rule.lower, rule.upper)}
    labels = [
        style.label(0.86, 0.93 * top, "clear", style.NEGATIVE, xanchor="right"),
        style.label(0.14, 0.93 * top, "flag", style.POSITIVE, xanchor="left"),
        style.label(0.01, costs.reject, "review", style.REJECT, xanchor="left", yanchor="bottom"),
        *(
            style.label(cut, 0, f"<b>{name}</b>", yanchor="bottom", xanchor=side)
            for (cut, name), side in zip(cuts.items(), ("right", "left"), strict=False)
        ),
    ]
    # They end at the lowest line, below the labels.
    guides = [
        style.upright(cut, style.MUTED, dash="dot") | {"yref": "y", "y1": float(height)}
        for cut, height in zip(cuts, heights.min(axis=0)[1:], strict=False)
    ]
    figure = parts.slide(
        "Chow's rule: the lowest line",
        traces,
        xaxis=style.axis("Probability p of a positive", range=[0, 1], dtick=0.2, showgrid=False),
        yaxis=style.axis("Expected cost", range=[0, 1.14 * top]),
        shapes=[*shapes, *guides],
        annotations=labels,
    )
    return parts.stating(figure, parts.costs_in_words(costs))


def two_lines_figure(costs: Costs, analysis: Analysis) -> Figure:
    """The lines on the hull, and between their points the stretch of curve that is reviewed."""
    curve, rule = analysis.cases.curve, analysis.chosen.pair
    reviewed = np.flatnonzero((curve.thresholds >= rule.lower) & (curve.thresholds < rule.upper))
    traces = [hull_trace(curve) | parts.QUIET, curve_trace(curve) | {"showlegend": False}]
    for (name, slope, fpr, tpr), dash in zip(analysis.cost_lines, ("dash", "dot"), strict=False):
        traces.append(parts.iso_line(slope, fpr, tpr, dash) | {"name": name, "showlegend": True})
    if reviewed.size:
        stretch = slice(reviewed[0] - 1, reviewed[-1] + 1)
        x, y = curve.fpr[stretch], curve.tpr[stretch]
        traces.append(style.line(x, y, "Reviewed", style.REJECT, width=6, hoverinfo="skip"))
    traces.append(rule_points(analysis.chosen) | {"showlegend": False})
    legend = {"orientation": "v", "x": 0.92, "xanchor": "right", "y": 0.18, "yanchor": "bottom"}
    figure = parts.square("The ROC rule: lines on the hull", traces, showlegend=True, legend=legend)
    return parts.stating(figure, parts.costs_in_words(costs))


def bands_figure(costs: Costs, analysis: Analysis) -> Figure:
    """The same cases in a row for each rule, on that rule's three zones."""
    cases, traces, shapes = analysis.cases, [], []
    rows = range(len(review.COMPARED))
    for row, method in enumerate(review.COMPARED):
        rule = analysis.results[method.key].pair
        edges = np.clip([0, rule.lower, rule.upper, 1], 0, 1).tolist()
        shapes += [
            style.box(zone, (row - 0.42, row + 0.42), style.faded(colour, opacity))
            for zone, colour, opacity in zip(
                pairwise(edges), style.ZONE_COLOURS, (0.1, 0.4, 0.1), strict=True
            )
        ]
    for is_positive, name, lift in ((True, "Fraud", -0.15), (False, "Honest", 0.15)):
        scores = cases.scores[cases.is_positive == is_positive]
        x, y = np.tile(scores, len(rows)), np.repeat(rows, len(scores)) + lift
        colour = parts.CLASS_COLOURS[is_positive]
        traces.append(style.points(x, y, name, colour, size=10, hovertemplate="Score %{x}"))
    names = [f"{method.name} " for method in review.COMPARED]
    figure = parts.slide(
        "The amber band is reviewed",
        traces,
        xaxis=style.axis("Score", range=[0, 1], dtick=0.2, showgrid=False),
        yaxis={
            "tickvals": list(rows),
            "ticktext": names,
            "range": [len(rows), -0.5],
            "showgrid": False,
            "zeroline": False,
        },
        shapes=shapes,
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 0, "yanchor": "bottom"},
    )
    return parts.stating(figure, parts.costs_in_words(costs))


def reliability_figure(match: duel.Duel) -> Figure:
    """What the scores claim against the truth, and where Chow's thresholds really fall."""
    scores = np.linspace(0, 1, 401)
    cuts = match.chow_thresholds
    truths = match.truth(cuts)
    hover = "Of cases scored %{x:.2f}, %{y:.0%} are positive<extra></extra>"
    traces = [
        style.line(scores, match.truth(scores), "Truth", style.INK, hovertemplate=hover),
        *(
            style.line(
                [cut, cut, -1], [-1, truth, truth], "Guide", _CHOW, dash="dot", **parts.QUIET
            )
            for cut, truth in zip(cuts, truths, strict=True)
        ),
        style.rule_marks(cuts, truths, CHOW, size=15, hovertemplate=hover),
    ]
    worth = style.box((0, 1), tuple(cuts), style.faded(style.REJECT, 0.13))
    label = style.label(0, cuts[1], "Worth a review", xanchor="left", yanchor="top", opacity=0.8)
    figure = parts.square(
        "Where Chow's thresholds fall",
        traces,
        shapes=[worth],
        annotations=[label],
        **parts.square_axes("Score", "True probability"),
    )
    return parts.stating(figure, _terms(match))


def duel_figure(match: duel.Duel) -> Figure:
    """Each rule's cost above the best possible, as the validation set grows."""
    sizes, fitted = list(match.by_size), match.by_size.values()
    means = [duel.excess(each.mean) for each in fitted]
    lows, highs = [duel.excess(f.low) for f in fitted], [duel.excess(f.high) for f in fitted]
    chow, now = duel.excess(match.chow_cost), duel.excess(match.roc_cost.mean)
    hover = "%{y:.1%} above the best, with %{x:,} cases"
    traces = [
        parts.area([*sizes, *sizes[::-1]], [*lows, *highs[::-1]], "Spread", _ROC, 0.14),
        style.line(sizes, means, ROC.name, _ROC, width=3, hovertemplate=hover),
        style.line(sizes, [chow] * len(sizes), "Chow", _CHOW, width=3, dash="dash", **parts.QUIET),
        style.rule_marks([match.size], [chow], CHOW, size=15, hovertemplate=hover),
        parts.marker(match.size, now, "Now", hover + "<extra></extra>"),
    ]
    top = max(0.3, 1.15 * chow)
    ends = [math.log10(size) for size in (sizes[0], sizes[-1])]
    labels = [
        style.label(ends[0] + 0.1, means[0], "<b>ROC rule</b>", _ROC, xanchor="left", yshift=8),
        style.label(ends[1], chow, "<b>Chow's rule</b>", _CHOW, xanchor="right", yshift=26),
    ]
    figure = parts.slide(
        "Simulated cost above the best",
        traces,
        xaxis=style.axis(
            "Validation cases",
            type="log",
            tickvals=[20, 100, 500, 5000],
            range=[ends[0] - 0.05, ends[1] + 0.1],
        ),
        yaxis={"tickformat": "+.0%", "range": [-0.03 * top, top]},
        annotations=labels,
    )
    return parts.stating(figure, _terms(match))


def _terms(match: duel.Duel) -> str:
    costs = duel.COSTS
    return f"Costs: mistake {costs.fp:g}, review {costs.reject:g}; confidence {match.confidence:g}"
