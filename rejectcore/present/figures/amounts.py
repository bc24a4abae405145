"""The cases by amount and score, with the three zones stepping across them."""

import math
from typing import Any

from rejectcore.analysis.amount_plot_data import Scatter, scatter_of
from rejectcore.analysis.analysis import Analysis
from rejectcore.core.amount_rule import AnyRule, as_table
from rejectcore.present.figures import Figure, style
from rejectcore.present.tables import true_classes

DESCRIPTION = "The cases by amount and score, with the negative, review and positive zones"
_ZONES, _TINT = ("Negative", "Review", "Positive"), (0.13, 0.3, 0.16)


def amounts_figure(analysis: Analysis) -> Figure:
    """Only its shapes depend on the settings, which keeps a drag quick."""
    cases, scatter = analysis.cases, scatter_of(analysis.cases)
    looks = ((style.NEGATIVE, 0.45, "circle", 3.5), (style.POSITIVE, 0.85, "diamond", 5))
    traces = [
        style.points(
            *drawn,
            style.wrapped(name),
            style.faded(colour, opacity),
            symbol=symbol,
            size=size,
            cliponaxis=True,
            hovertemplate="Amount %{x:,.2f}, score %{y:.4g}<extra></extra>",
        )
        for drawn, name, (colour, opacity, symbol, size) in zip(
            scatter.classes, true_classes(cases), looks, strict=True
        )
    ]
    traces += [
        style.points([None], [None], zone, style.faded(colour, 2 * tint), symbol="square", size=14)
        for zone, colour, tint in zip(_ZONES, style.ZONE_COLOURS, _TINT, strict=True)
    ]
    across = style.short(cases.column_names["amount"])
    return style.figure(
        traces,
        xaxis=style.axis(across, **_scale(scatter.amounts, is_logarithmic=True)),
        yaxis=style.axis(
            style.short(cases.score_title, 24),
            **_scale(scatter.scores, is_logarithmic=scatter.is_logarithmic),
        ),
        legend={"font": {"size": 13}},
        shapes=_zones(analysis.rule, scatter),
    )


def caption(analysis: Analysis) -> str:
    scatter = scatter_of(analysis.cases)
    negatives, positives = (
        f"{len(drawn):,} of the {total:,}" if len(drawn) < total else f"all {total:,}"
        for (drawn, _), total in zip(scatter.classes, scatter.totals, strict=True)
    )
    return f"The marks are {positives} positives and {negatives} negatives."


def _scale(ends: tuple[float, float], *, is_logarithmic: bool) -> dict[str, Any]:
    if not is_logarithmic:
        return {"type": "linear", "range": [*ends], "showgrid": False}
    low, high = map(math.log10, ends)
    ticks: dict[str, Any] = {"nticks": 5}
    if high - low > 2.3:
        ticks = {"dtick": math.ceil((high - low) / 6)}
    elif high - low > 0.7:  # Plotly would label all nine digits, over each other
        powers = range(math.floor(low), math.ceil(high) + 1)
        ticks = {"tickvals": [float(f"{digit}e{power}") for power in powers for digit in "125"]}
    spelling = {"exponentformat": "power"} if low < -5 or high > 7 else {"tickformat": ",~r"}
    return {"type": "log", "range": [low, high], "showgrid": False, **ticks, **spelling}


def _zones(rule: AnyRule, scatter: Scatter) -> list[dict[str, Any]]:
    (left, right), (bottom, top) = scatter.amounts, scatter.scores

    def steps(end: str) -> list[str]:
        return [
            f"{min(max(amount, left), right)!r},{min(max(getattr(pair, end), bottom), top)!r}"
            for *amounts, pair in as_table(rule).bands
            for amount in amounts
        ]

    floor, ceiling = ([f"{left!r},{score!r}", f"{right!r},{score!r}"] for score in (bottom, top))
    edges = [floor, steps("lower"), steps("upper"), ceiling]
    fills = [*map(style.faded, style.ZONE_COLOURS, _TINT)][
        :: 1 if rule.direction == "higher" else -1
    ]
    areas = [
        _path([*below, *reversed(above)], "Z", fillcolor=fill, line={"width": 0}, layer="below")
        for below, above, fill in zip(edges, edges[1:], fills, strict=False)
    ]
    return areas + [_path(edge, "", line={"color": style.INK, "width": 1.2}) for edge in edges[1:3]]


def _path(corners: list[str], end: str, **look: Any) -> dict[str, Any]:
    return {"type": "path", "path": f"M{'L'.join(corners)}{end}", **look}
