"""The error against the share answered."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.deferral import error_curve, error_interval
from rejectcore.analysis.result import Result
from rejectcore.core.deferral import error_among_answers
from rejectcore.present.figures import Figure, style
from rejectcore.present.rules import listed_rules
from rejectcore.wording import percent

DESCRIPTION = "The share of wrong answers against the share answered, from the surest cases on."
_HOVER = "%{x:.1%} answered<br>%{y:.2%} of those wrong"


def error_figure(analysis: Analysis) -> Figure:
    traces = [_curve(analysis, "Every threshold", style.INK)]
    for result in (analysis.all_results[key] for key in listed_rules(analysis)):
        is_chosen = result is analysis.chosen
        traces += [
            style.rule_marks(
                *point, result.method, size=15 if is_chosen else 10, hovertemplate=_HOVER
            )
            for point in _point(result)
        ]
        traces += _bound(analysis) if is_chosen else []
    return _framed(traces, [analysis])


def models_figure(models: list[Analysis]) -> Figure:
    traces = []
    for at, model in enumerate(models):
        colour = style.SERIES_COLOURS[at % len(style.SERIES_COLOURS)]
        name = style.wrapped(model.cases.score_name)
        traces.append(_curve(model, name, colour))
        traces += [
            style.points(*point, name, colour, size=13, showlegend=False, hovertemplate=_HOVER)
            for point in _point(model.chosen)
        ]
    return _framed(traces, models)


def _curve(analysis: Analysis, name: str, colour: str) -> style.Trace:
    return style.line(*error_curve(analysis.cases.curve), name, colour, hovertemplate=_HOVER)


def _point(result: Result) -> list[tuple[list[float], list[float]]]:
    error = error_among_answers(result.table)
    return [] if error is None else [([result.zone_shares[2]], [error])]


def _bound(analysis: Analysis) -> list[style.Trace]:
    """A bar from the adopted rule's point up to what is promised, or else to its interval's end."""
    chosen, interval = analysis.chosen, error_interval(analysis)
    if interval is None or chosen.unmet_targets:
        return []
    top, name = interval.high, "95% interval"
    bottom = interval.low
    if chosen.guarantee and not analysis.settings.has_fallback:
        bottom, top, name = interval.estimate, analysis.settings.max_error or 0, "Its bound"
    ends = {"symbol": "line-ew-open", "size": 14, "color": chosen.method.colour}
    bar = [chosen.zone_shares[2]] * 2, [bottom, top]
    more = {"mode": "lines+markers", "marker": ends, "hovertemplate": "%{y:.2%}"}
    return [style.line(*bar, name, chosen.method.colour) | more]


def _framed(traces: list[style.Trace], shown: list[Analysis]) -> Figure:
    limit, cap = shown[0].settings.max_error, shown[0].settings.max_reject_rate
    shapes = []
    if limit is not None and not shown[0].settings.has_fallback:  # whose limit is on all cases
        name = f"Limit of {percent(limit)}"
        shapes.append(style.level(limit, width=1, dash="dash") | {"name": name, "showlegend": True})
    if cap is not None:
        shapes.append(
            style.upright(1 - cap, width=1, dash="dot") | {"name": "Cap", "showlegend": True}
        )
    # The first few answers may all be wrong, which would flatten the rest.
    errors = [error_among_answers(each.chosen.table) or 0 for each in shown]
    top = 1.25 * max(limit or 0, *errors, *(1 - each.prior for each in shown))
    return style.figure(
        traces,
        xaxis=style.axis("Share answered", tickformat="~%", range=[0, 1.02]),
        yaxis=style.axis("Wrong among the answers", tickformat="~%", range=[0, min(top, 1)]),
        shapes=shapes,
    )
