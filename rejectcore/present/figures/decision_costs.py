"""The expected cost of each decision along the score, with the thresholds."""

import math
from collections.abc import Sequence

from rejectcore.analysis.decision_costs import DecisionCosts
from rejectcore.present.figures import Figure, style
from rejectcore.wording import brief

_HEADROOM = 2.5  # times the height of the cheapest line, which keeps the crossings large


def decision_costs_figure(found: DecisionCosts, actions: Sequence[str], score_name: str) -> Figure:
    """A decision without a name in `actions` is not on offer."""
    offered = [zone for zone, action in enumerate(actions) if action]
    colours = style.ZONE_COLOURS if actions[0] else (style.MUTED, style.REJECT, style.ANSWER)
    hover = "%{y:.3~r} at a score of %{x:.4g}"
    traces = [
        style.line(
            found.scores,
            found.costs[zone],
            actions[zone],
            colours[zone],
            width=2.5,
            dash=("dash", "solid", "dashdot")[zone],
            hovertemplate=hover,
        )
        for zone in offered
    ]
    cheapest = found.costs[offered].min(axis=0)
    band = style.faded(style.MUTED, 0.3)
    traces.insert(
        0, style.line(found.scores, cheapest, "The cheapest", band, width=10, hoverinfo="skip")
    )
    place = math.log10 if found.is_logarithmic else float
    start, end = float(found.scores[0]), float(found.scores[-1])
    cuts = [cut for cut in sorted({found.rule.lower, found.rule.upper}) if start <= cut <= end]
    floor = min(float(cheapest.min()), 0)
    height = _HEADROOM * (float(cheapest.max()) - floor) or 1
    return style.figure(
        traces,
        xaxis=style.axis(
            style.short(score_name),
            type="log" if found.is_logarithmic else "linear",
            range=[place(start), place(end)],
            exponentformat="power",
            showgrid=False,
        ),
        yaxis=style.axis("Expected cost of one case", range=[floor - height / 30, floor + height]),
        shapes=[style.upright(cut, width=1) for cut in cuts],
        annotations=[
            style.label(place(cut), 1, brief(cut), yref="paper", yanchor="top", xanchor=side)
            for cut, side in zip(cuts, ("right", "left"), strict=False)
        ],
    )
