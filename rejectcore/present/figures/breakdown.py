"""A breakdown as one small panel a measure: a timeline for dates, and dots for other values."""

from datetime import date, timedelta
from typing import Any

from rejectcore.analysis.breakdown import Breakdown, Segment
from rejectcore.present.breakdown_terms import figure_text, name_of, words_of
from rejectcore.present.figures import style
from rejectcore.present.figures.style import Figure, Trace

_USUAL, _NOTABLE = style.NEGATIVE, style.POSITIVE
_MOST_TICKS = 12


def description(breakdown: Breakdown) -> str:
    has_limits = any(_limit(breakdown, measure) is not None for measure in breakdown.compared)
    return (
        "Bars are 95% intervals, and a dotted line is all cases together"
        f"{'; a dashed one is your limit' * has_limits}. "
        "A diamond differs from the rest beyond chance; a red one is higher, or breaks a limit."
    )


def height_of(breakdown: Breakdown) -> int:
    if _periods(breakdown):
        return 40 + 115 * len(breakdown.measures)
    return 70 + 38 * len(breakdown.shown)


def breakdown_figure(breakdown: Breakdown) -> Figure:
    return _timeline(breakdown) if _periods(breakdown) else _dots(breakdown)


def _periods(breakdown: Breakdown) -> list[Segment]:
    """All of them, as a timeline has room."""
    return [each for each in breakdown.segments if each.values[0]] if breakdown.by.period else []


def _dots(breakdown: Breakdown) -> Figure:
    shown, measures = breakdown.shown, breakdown.compared
    places = [*range(len(shown))]  # two names may look alike once they are cut
    traces, layout, shapes = [], {}, []
    # A name stands above its row. Beside it, it would leave a phone no room for the panels.
    above: dict[str, Any] = {"xref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 3}
    titles = [
        style.label(0, at, style.literal(name_of(breakdown, each)), **above)
        for at, each in enumerate(shown)
    ]
    for at, measure in enumerate(measures):
        axis = f"x{at + 1 if at else ''}"
        traces.append(_marks(breakdown, measure, shown, places, "x") | {"xaxis": axis})
        domain = [at / len(measures), (at + 0.8) / len(measures)]
        place = {"domain": domain, "anchor": "y", "tickangle": 0, "nticks": 3}
        layout[f"xaxis{axis[1:]}"] = _scale(measure) | place
        shapes += [
            style.upright(value, **look) | {"xref": axis}
            for value, look in _lines(breakdown, measure)
        ]
        titles.append(_title(breakdown, measure, domain[0], 1))
    rows = {"tickvals": places, "showticklabels": False, "range": [len(shown) - 0.7, -0.8]}
    return _figure(traces, layout | {"yaxis": rows | {"fixedrange": True}}, shapes, titles)


def _timeline(breakdown: Breakdown) -> Figure:
    periods, measures = _periods(breakdown), breakdown.measures
    days = [f"{each.values[0]}-01"[:10] for each in periods]
    traces, layout, shapes, titles = [], {}, [], []
    for at, measure in enumerate(measures):
        axis = f"y{at + 1 if at else ''}"
        line = {"yaxis": axis, "mode": "lines+markers", "line": {"color": _USUAL, "width": 1.5}}
        traces.append(_marks(breakdown, measure, periods, days, "y") | line)
        domain = [1 - (at + 1) / len(measures), 1 - (at + 0.27) / len(measures)]
        layout[f"yaxis{axis[1:]}"] = _scale(measure) | {"domain": domain}
        shapes += [
            style.level(value, **look) | {"yref": axis}
            for value, look in _lines(breakdown, measure)
        ]
        titles.append(_title(breakdown, measure, 0, domain[1]))
    first, last = map(date.fromisoformat, (days[0], days[-1]))
    room = timedelta({"day": 1, "week": 4}.get(breakdown.by.period or "", 15))
    time = {
        "type": "date",
        "anchor": axis,
        "tickvals": days[:: -(-len(days) // _MOST_TICKS)],
        "tickformat": "%b<br>%Y" if breakdown.by.period == "month" else "%-d %b<br>%Y",
        "range": [str(max(first, date.min + room) - room), str(min(last, date.max - room) + room)],
        "showgrid": False,
    }
    return _figure(traces, layout | {"xaxis": time}, shapes, titles, top=4)


def _figure(
    traces: list[Trace], axes: dict[str, Any], shapes: list[Any], titles: list[Any], top: int = 28
) -> Figure:
    margin = {"l": 10, "r": 12, "t": top, "b": 10}
    return style.figure(
        traces, **axes, shapes=shapes, annotations=titles, showlegend=False, margin=margin
    )


def _marks(
    breakdown: Breakdown, measure: str, segments: list[Segment], places: list[Any], along: str
) -> Trace:
    intervals = [each.interval(measure) for each in segments]
    values = [each and each.estimate for each in intervals]
    is_higher = {
        breakdown.segment(gap.segment): gap.own > gap.rest
        for gap in breakdown.gaps
        if gap.is_beyond_chance and gap.measure == measure
    }
    limit = _LIMITS.get(measure)
    worse = [
        is_higher.get(each) or any(broken.name == limit for broken in each.broken)
        for each in segments
    ]
    notable = [
        is_worse or each in is_higher for each, is_worse in zip(segments, worse, strict=True)
    ]
    x, y = (values, places) if along == "x" else (places, values)
    return style.points(x, y, words_of(breakdown, measure).title, _USUAL) | {
        "marker": {
            "color": [_NOTABLE if each else _USUAL for each in worse],
            "symbol": ["diamond" if each else "circle" for each in notable],
            "size": [11 if each else 8 for each in notable],
            "opacity": 1,
            "line": {"width": 0},
        },
        f"error_{along}": {
            "array": [each and each.high - each.estimate for each in intervals],
            "arrayminus": [each and each.estimate - each.low for each in intervals],
            "color": style.MUTED,
            "thickness": 1.5,
            "width": 0,
        },
        "hovertext": [
            style.literal(f"{name_of(breakdown, one)}: {figure_text(breakdown, measure, each)}")
            for one, each in zip(segments, intervals, strict=True)
        ],
        "hoverinfo": "text",
    }


# The limit that bounds each share.
_LIMITS = {
    "reviewed": "cap",
    "misses": "sensitivity",
    "false_alarms": "specificity",
    "errors": "ppv",
}


def _limit(breakdown: Breakdown, measure: str) -> float | None:
    limits = next(iter(breakdown.tested.values())).limits
    return next((each.allowed for each in limits if each.name == _LIMITS.get(measure)), None)


def _lines(breakdown: Breakdown, measure: str) -> list[tuple[float, dict[str, Any]]]:
    whole, limit = breakdown.whole.interval(measure), _limit(breakdown, measure)
    lines: list[tuple[float | None, dict[str, Any]]] = [
        (whole.estimate if whole else None, {"colour": style.MUTED, "dash": "2px,3px"}),
        (limit, {"colour": style.REJECT, "dash": "7px,4px"}),
    ]
    return [(value, look) for value, look in lines if value is not None]


def _scale(measure: str) -> dict[str, Any]:
    ticks = "" if measure == "cost" else "~%"
    return {"tickformat": ticks, "nticks": 4, "rangemode": "tozero", "fixedrange": True}


def _title(breakdown: Breakdown, measure: str, x: float, y: float) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return style.label(x, y, f"<b>{words_of(breakdown, measure).title}</b>", **place)
