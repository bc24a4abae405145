"""Which rule wins where, and by how much."""

from typing import Any

from rejectcore.paper.figures.experiments import rule_series
from rejectcore.paper.miscalibration import Miscalibration
from rejectcore.paper.protocol import COMPARED
from rejectcore.paper.winner_map import RULES, MapResult
from rejectcore.present.figures import Figure, Trace, style

_SIZE_AXIS = "Cases in the validation set"
# Far apart, or a close call for the blended rule looks like a win for Chow's.
_CLOSE_OPACITY, _CLEAR_OPACITY = 0.09, 0.65


def winner_figure(result: MapResult, distance: float) -> Figure:
    """A cell has the cheapest rule's colour and name; it is faint, with ≈, if too close to call."""
    cells: list[Any] = result.cells[result.cells["distance"] == distance].to_dict("records")
    plain = {"type": "category", "showgrid": False, "showline": False, "fixedrange": True}
    return style.figure(
        [_heatmap(cells)],
        xaxis=style.axis(_SIZE_AXIS, side="top", **plain),
        yaxis={"autorange": "reversed", "dtick": 1, "tickfont": {"size": 13}, **plain},
    )


def _heatmap(cells: list[Any]) -> Trace:
    colours = [
        style.faded(COMPARED[rule].colour, opacity)
        for rule in RULES
        for opacity in (_CLEAR_OPACITY, _CLOSE_OPACITY)
    ]
    return {
        "type": "heatmap",
        "x": [f"{cell['size']:,}" for cell in cells],
        "y": [Miscalibration(cell["kind"], cell["degree"]).name for cell in cells],
        "z": [2 * RULES.index(cell["winner"]) + cell["too_close"] for cell in cells],
        "zmin": 0,
        "zmax": len(colours) - 1,
        "colorscale": [[step / (len(colours) - 1), each] for step, each in enumerate(colours)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": [
            ("≈" if cell["too_close"] else "") + COMPARED[cell["winner"]].short_name
            for cell in cells
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": style.INK, "size": 11},
        "hovertext": [_hover_text(cell) for cell in cells],
        "hovertemplate": "%{y}, %{x} cases<br>%{hovertext}<extra></extra>",
    }


def _hover_text(cell: Any) -> str:
    verdict = "Too close to call" if cell["too_close"] else f"{COMPARED[cell['winner']].name} wins"
    costs = (f"{COMPARED[rule].phrase} {cell[rule]:.3f}" for rule in RULES)
    return "<br>".join([f"<b>{verdict}</b>", "Excess over the Bayes rule:", *costs])


def excess_figure(result: MapResult, distance: float, fault: Miscalibration) -> Figure:
    """One row of the map: each rule's excess cost as the validation set grows."""
    costs = result.costs
    row = costs[
        (costs["distance"] == distance)
        & (costs["kind"] == fault.kind)
        & (costs["degree"] == fault.degree)
    ]
    sizes = row["size"].unique().tolist()
    return style.figure(
        [rule_series(row[row["rule"] == rule], rule, "size", "excess_cost") for rule in RULES],
        xaxis=style.axis(_SIZE_AXIS, type="log", tickvals=sizes, tickformat=","),
        yaxis=style.axis("Excess cost per case over the Bayes rule", rangemode="tozero"),
        hovermode="x unified",
    )
