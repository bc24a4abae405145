"""Costs against the reject cost, and against the reject rate."""

from typing import Any, Literal

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.what_if import RejectCostSweep
from rejectcore.methods import METHODS
from rejectcore.present.figures import Figure, style
from rejectcore.wording import amount


def reject_cost_figure(sweep: RejectCostSweep) -> Figure:
    traces = [
        style.rule_line(
            sweep.reject_costs, costs, METHODS[kind], width=2.5, hovertemplate="%{y:.4g}"
        )
        for kind, costs in sweep.rule_costs.items()
    ]
    stops = f"Review pays below {amount(sweep.break_even)}"
    return style.figure(
        traces,
        xaxis=style.axis("Cost of a review", hoverformat=".4g"),
        yaxis=style.axis("Cost per case"),
        hovermode="x unified",
        hoverlabel={"bgcolor": "#FFFFFF", "font": {"color": "#222222"}},
        shapes=[_mark(sweep.present, "Now", "solid"), _mark(sweep.break_even, stops, "2px,5px")],
    )


def trade_off_figure(analysis: Analysis, measure: Literal["cost", "error_rate"]) -> Figure:
    """The cheapest rule at each reject rate. Each point carries that rate, for a click to pick."""
    title, number = ("Cost per case", ".4g") if measure == "cost" else ("Error rate", ".1%")
    hover = f"%{{x:.1%}} reviewed<br>{title} %{{y:{number}}}"
    frontier = style.line(
        [outcome.reject_rate for outcome in analysis.trade_off],
        [getattr(outcome, measure) for outcome in analysis.trade_off],
        "Cheapest rule",
        style.INK,
        width=1.5,
        mode="lines+markers",
        marker={"size": 6},
        showlegend=False,
        hovertemplate=f"{hover}<extra>Click to set the cap</extra>",
    )
    marks = [
        style.rule_marks(
            [outcome.reject_rate],
            [getattr(outcome, measure)],
            METHODS[kind],
            size=13,
            hovertemplate=hover,
        )
        for kind, outcome in analysis.fitted_outcomes.items()
    ]
    cap = analysis.settings.max_reject_rate
    return style.figure(
        [frontier, *marks],
        xaxis=style.axis("Share reviewed", tickformat="~%"),
        yaxis=style.axis(title, tickformat="" if measure == "cost" else "~%"),
        shapes=[] if cap is None else [_mark(cap, "Cap", "dash")],
    )


def _mark(x: float, name: str, dash: str) -> dict[str, Any]:
    """An upright line that the legend names, since a label beside it could land on a curve."""
    return style.upright(x, width=1, dash=dash) | {"name": name, "showlegend": True}
