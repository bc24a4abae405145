"""Both classes' scores, with a rule's three zones behind them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rejectcore.analysis.plot_data import histogram
from rejectcore.core import Cases, Curve, Rule
from rejectcore.methods import Method
from rejectcore.present.figures import Figure, style
from rejectcore.present.tables import true_classes


def scores_figure(
    cases: Cases, rule: Rule | None = None, actions: Sequence[str] = Method.actions
) -> Figure:
    return distributions(cases.curve, rule, true_classes(cases), cases.score_title, actions)


def confidences_figure(
    cases: Cases, rule: Rule | None = None, actions: Sequence[str] = Method.actions
) -> Figure:
    """For a model that answers or defers."""
    names, colours = ("Wrong", "Right"), (style.POSITIVE, style.ANSWER)
    return distributions(cases.curve, rule, names, cases.score_title, actions, colours)


def distributions(
    curve: Curve,
    rule: Rule | None,
    class_names: tuple[str, str],
    score_name: str,
    actions: Sequence[str] = Method.actions,
    colours: tuple[str, str] = (style.NEGATIVE, style.POSITIVE),
) -> Figure:
    bins = histogram(curve)
    start, end = float(bins.edges[0]), float(bins.edges[-1])
    traces = [
        style.line(
            bins.edges,
            np.append(shares, shares[-1]),
            style.wrapped(name),
            colour,
            fill="tozeroy",
            fillcolor=style.faded(colour, 0.22),
            hovertemplate="%{y:.1%} of the class, in the bin from %{x:.4g}<extra></extra>",
        )
        for name, shares, colour in (
            (class_names[0], bins.negative_shares, colours[0]),
            (class_names[1], bins.positive_shares, colours[1]),
        )
    ]
    for trace in traces:
        trace["line"]["shape"] = "hv"
    title = style.short(score_name)
    if bins.has_outliers:
        title = f"{style.short(score_name, 18)} (outliers in end bins)"
    scale = {"type": "linear", "range": [start, end]}
    if bins.logarithmic:
        scale = {"type": "log", "range": [math.log10(start), math.log10(end)]}
        scale["exponentformat"] = "power"  # not 1µ
    # The zones' names stand above the highest bin.
    top = 1.2 * float(max(bins.negative_shares.max(), bins.positive_shares.max()))
    return style.figure(
        traces,
        xaxis=style.axis(title, showgrid=False, **scale),
        yaxis=style.axis("Share of the class", tickformat=".0%", range=[0, top]),
        shapes=_zones(rule, actions, start, end, bins.logarithmic) if rule else [],
    )


def _zones(
    rule: Rule, actions: Sequence[str], start: float, end: float, logarithmic: bool
) -> list[dict[str, Any]]:
    place = math.log if logarithmic else float
    edges = [start, *(min(max(cut, start), end) for cut in (rule.lower, rule.upper)), end]
    last = style.POSITIVE if actions[0] else style.ANSWER
    zones = list(zip(actions, (style.NEGATIVE, style.REJECT, last), strict=True))
    if rule.direction == "lower":
        zones.reverse()
    shapes: list[dict[str, Any]] = []
    for (name, colour), left, right in zip(zones, edges, edges[1:], strict=False):
        has_room = place(right) - place(left) > 0.18 * (place(end) - place(start))
        label = {
            "text": name if has_room else "",
            "textposition": "top center",
            "font": {"color": style.INK, "size": 13},
        }
        fill = style.faded(colour, 0.13)
        shapes.append(style.box((left, right), (0, 1), fill, yref="paper", label=label))
    # The dashboard's handles stand on these lines, and find them by their names.
    for name, cut, edge in zip(
        ("lower", "upper"), (rule.lower, rule.upper), edges[1:], strict=False
    ):
        line = {"layer": "below", "name": name, "visible": cut == edge}
        shapes.append(style.upright(edge) | line)
    return shapes
