"""Which scores have labels, and the cases along time."""

from typing import Any

import numpy as np

from rejectcore.analysis.plot_data import histogram
from rejectcore.analysis.timeline import Timeline
from rejectcore.core import Cases
from rejectcore.present.figures import Figure, style

_GAP = 0.09  # between the panels of a timeline


def labels_figure(cases: Cases) -> Figure:
    """Each bin of scores, as the share of its rows that have a label."""
    rows = cases.all_rows
    assert rows is not None
    bins = histogram(cases.for_shares(None).curve)
    places = bins.edges[1:-1].searchsorted(rows.scores, "right")
    sizes, labels = (
        np.bincount(places, each, len(bins.edges) - 1) for each in (None, rows.is_labelled)
    )
    shares = np.divide(labels, sizes, out=np.full(len(sizes), np.nan), where=sizes > 0)
    traces = [
        style.line(
            np.column_stack(
                [bins.edges[:-1], bins.edges[:-1], bins.edges[1:], bins.edges[1:]]
            ).ravel(),
            np.outer(np.nan_to_num(values), [0, 1, 1, 0]).ravel(),
            name,
            colour,
            width=0,
            fill="tozeroy",
            fillcolor=style.faded(colour, opacity),
            hoverinfo="skip" if name == "No label" else "x+y",
        )
        for name, values, colour, opacity in (
            ("No label", 1.0 * (sizes > 0), style.MUTED, 0.22),
            ("Labelled", shares, style.NEGATIVE, 0.8),
        )
    ]
    scale = {"type": "log", "exponentformat": "power"} if bins.logarithmic else {}
    return style.figure(
        traces,
        xaxis=style.axis(style.short(cases.score_title), showgrid=False, **scale),
        yaxis=style.axis("Share of the rows", tickformat=".0%", range=[0, 1]),
    )


def timeline_figure(timeline: Timeline, prevalence: str, actions: tuple[str, ...]) -> Figure:
    """A panel each for the prevalence, the zones and the cost. The latest cases are shaded."""
    colours = style.ZONE_COLOURS if actions[0] else ("", style.REJECT, style.ANSWER)
    zones = [each for each in zip(actions, colours, timeline.shares, strict=True) if each[0]]
    panels: list[tuple[str, str, list[tuple[str, str, Any]]]] = [
        (prevalence, ".1~%", [(prevalence, style.INK, timeline.prevalence)]),
        ("Share of cases", ".0%", zones),
    ]
    if timeline.cost is not None:
        panels.append(("Cost a case", ".3~r", [("Cost a case", style.INK, timeline.cost)]))
    places, height = [*range(len(timeline.periods))], (1 + _GAP) / len(panels) - _GAP
    traces, axes = [], {}
    for at, (title, digits, lines) in enumerate(panels):
        number, top = str(at + 1) if at else "", 1 - at * (height + _GAP)
        domain = [max(top - height, 0), top]
        axes[f"yaxis{number}"] = style.axis(
            title, domain=domain, tickformat=digits, rangemode="tozero", nticks=4
        )
        traces += [
            style.line(
                places,
                [None if np.isnan(value) else float(value) for value in values],
                name,
                colour,
                mode="lines+markers",
                yaxis=f"y{number}",
                showlegend=len(lines) > 1,
                text=timeline.periods,
                hovertemplate=f"%{{text}}: %{{y:{digits}}}<extra>{name}</extra>",
            )
            for name, colour, values in lines
        ]
    step, shapes = -(-len(places) // 8), []
    if (first := timeline.first_of_latest) is not None:
        label = {"text": "latest", "textposition": "bottom center", "font": {"color": style.INK}}
        shade = style.faded(style.MUTED, 0.15)
        shapes = [
            style.box((first - 0.5, len(places) - 0.5), (0, 1), shade, yref="paper", label=label)
        ]
    xaxis = style.axis(
        timeline.unit.capitalize(),
        anchor=f"y{len(panels)}",
        tickvals=places[::step],
        ticktext=timeline.periods[::step],
        showgrid=False,
    )
    return style.figure(traces, xaxis=xaxis, shapes=shapes, **axes)
