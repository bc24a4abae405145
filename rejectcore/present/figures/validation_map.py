"""Which rule is cheapest on held-out cases, as the costs vary."""

from typing import Any

from rejectcore.analysis.cost_map import Cell, CostMap
from rejectcore.methods import METHODS
from rejectcore.present.figures import Figure, style
from rejectcore.present.figures.winners import winner_cells
from rejectcore.wording import amount, joined


def cost_map_figure(cost_map: CostMap) -> Figure:
    """A cell has the cheapest rule's colour and name; it is pale and has ≈ if too close to call."""
    cells = cost_map.cells
    heatmap = winner_cells(
        [(cell.verdict.cheapest, cell.verdict.is_clear) for cell in cells],
        x=[cell.column for cell in cells],
        y=[cell.row for cell in cells],
        hovertext=[_hover_text(cell) for cell in cells],
        hovertemplate="%{hovertext}<extra></extra>",
    )
    key = [
        style.rule_marks([None], [None], METHODS[kind], symbol="square")
        for kind in cost_map.present.held_out
    ]
    x, y = cost_map.present.column, cost_map.present.row
    frame = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    marked = {"line": {"color": style.INK, "width": 2.5}, "name": "Your costs", "showlegend": True}
    return style.figure(
        [heatmap, *key],
        xaxis=_steps("Cost of a review", cost_map.reject_costs),
        yaxis=_steps("Cost of a miss ÷ cost of a false alarm", cost_map.ratios),
        shapes=[frame | marked],
        legend={"itemclick": False, "itemdoubleclick": False},
    )


def _steps(title: str, values: list[float]) -> dict[str, Any]:
    return style.axis(
        title,
        tickvals=list(range(len(values))),
        ticktext=[f"{float(f'{value:.3g}'):,.12g}" for value in values],
        range=[-0.55, len(values) - 0.45],
        showgrid=False,
        fixedrange=True,
    )


def _hover_text(cell: Cell) -> str:
    verdict, costs = cell.verdict, cell.costs
    title = f"{METHODS[verdict.cheapest].name} wins"
    if verdict.too_few:
        title = "Too few cases to call"
    elif verdict.close:
        rivals = (METHODS[kind].phrase for kind in (verdict.cheapest, *verdict.close))
        title = f"Too close to call between<br>{joined(rivals)}"
    lines = [
        f"{METHODS[kind].name}: {amount(cost)}{' (over the cap)' * (kind in verdict.excluded)}"
        for kind, cost in cell.held_out.items()
    ]
    setting = (
        f"Review {amount(costs.reject)}, miss {amount(costs.fn)}, false alarm {amount(costs.fp)}"
    )
    return "<br>".join([f"<b>{title}</b>", setting, *lines])
