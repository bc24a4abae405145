"""The trade-off between misses and false alarms, among the rules that fill a review capacity."""

from collections.abc import Sequence

from rejectcore.analysis.analysis import Analysis
from rejectcore.methods import CAPACITY, CURRENT
from rejectcore.present import units
from rejectcore.present.figures import Figure, style

_HOVER = "%{y:,.0f} misses and %{x:,.0f} false alarms<extra></extra>"


def menu_figure(analysis: Analysis, names: Sequence[str]) -> Figure:
    """A point for each row of the menu, which carries its weight of a miss as `customdata`."""
    weights = [offer.miss_weight for offer in analysis.menu]
    found = [analysis.mistakes(offer.table) for offer in analysis.menu]
    chosen = analysis.settings.miss_weight
    curve = style.line(
        [each.false_alarms for each in found],
        [each.misses for each in found],
        "Rules that fill the capacity",
        CAPACITY.colour,
        mode="lines+markers+text",
        text=[f"<b>{name}</b>" for name in names],
        textposition="top right",
        marker={
            "size": [20 if weight == chosen else 13 for weight in weights],
            "line": {"color": style.INK, "width": [2 * (weight == chosen) for weight in weights]},
            "opacity": 1,
        },
        customdata=weights,
        cliponaxis=False,
        hovertemplate=_HOVER,
    )
    traces = [curve]
    if today := analysis.results.get(CURRENT.key):
        misses, false_alarms, _ = analysis.mistakes(today.table)
        traces.append(style.rule_marks([false_alarms], [misses], CURRENT, hovertemplate=_HOVER))
    return style.figure(
        traces,
        xaxis=style.axis(f"False alarms {units.among(analysis)}", rangemode="tozero"),
        yaxis=style.axis("Misses", rangemode="tozero", nticks=5),
        showlegend=True,
    )
