"""A grid of cells, each showing the rule that wins there."""

from collections.abc import Sequence
from typing import Any

from rejectcore.methods import METHODS
from rejectcore.present.figures import Trace, style

_CLOSE_OPACITY, _CLEAR_OPACITY = 0.2, 0.65


def winner_cells(winners: Sequence[tuple[str, bool]], **more: Any) -> Trace:
    """From each cell's cheapest rule and whether it leads clearly. A close call is pale, with ≈."""
    kinds = [method.key for method in METHODS.from_costs]
    colours = [
        style.faded(METHODS[kind].colour, opacity)
        for kind in kinds
        for opacity in (_CLOSE_OPACITY, _CLEAR_OPACITY)
    ]
    return {
        "type": "heatmap",
        "z": [2 * kinds.index(kind) + is_clear for kind, is_clear in winners],
        "text": [
            ("" if is_clear else "≈") + METHODS[kind].short_name for kind, is_clear in winners
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": style.INK},  # without a size, it shrinks to fit a narrow cell
        "hoverongaps": False,
        "zmin": 0,
        "zmax": len(colours) - 1,
        "colorscale": [[step / (len(colours) - 1), each] for step, each in enumerate(colours)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        **more,
    }
