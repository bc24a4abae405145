"""The costs as the matrix that they are: the true class down, and the decision across."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rejectcore.core.costs import COST_NAMES
from rejectcore.dashboard import state, widgets
from rejectcore.present.figures.style import ZONE_COLOURS


@dataclass(frozen=True)
class Preset:
    story: str
    costs: tuple[float, float, float, float, float]  # fp, fn, reject, tp, tn
    simulation: dict[str, Any] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(COST_NAMES, map(float, self.costs), strict=True))


PRESETS = {
    "The paper": Preset(
        "Costs from the paper's range: errors are dear, right decisions earn a little.",
        (25, 40, 3, -5, -2),
        {"distance": 1.5, "sim_prior": 0.5, "size": 1000},
    ),
    "Fraud review": Preset(
        "Missed fraud loses 500, a blocked customer 40, and an analyst's look costs 4.",
        (40, 500, 4, 0, 0),
        {"distance": 3.0, "sim_prior": 0.02, "size": 20_000},
    ),
    "Medical triage": Preset(
        "A missed illness costs 5,000, a needless work-up 400, and a second opinion 60.",
        (400, 5000, 60, 0, 0),
        {"distance": 2.5, "sim_prior": 0.1, "size": 2000},
    ),
}
CAPTIONS = {"fp": "False positive", "fn": "False negative", "reject": "Review cost"}


def cost_controls() -> None:
    matrix("Cost of deciding")
    with st.container(key="tracks", gap=None):
        for name, caption in CAPTIONS.items():
            widgets.track(name, widgets.COST_STOPS, caption=caption)
    _presets()


def matrix(title: str, *, per_amount: bool = False) -> None:
    """A review has one box for both rows, and none for each unit of an amount."""
    heads = "".join(
        f'<span class="rc-decision" style="--zone:{colour}">{decision}</span>'
        for decision, colour in zip(("Negative", "Review", "Positive"), ZONE_COLOURS, strict=True)
    )
    rows = "".join(
        f'<span class="rc-truth">Truly {each}</span>' for each in ("negative", "positive")
    )
    with st.container(key="matrix-per-amount" if per_amount else "matrix"):
        st.html(f'<b class="rc-corner">{title}</b>{heads}{rows}')
        for name in ("tn", "fp", "fn", "tp") if per_amount else ("tn", "reject", "fp", "fn", "tp"):
            box = widgets.number_box if name in ("tn", "tp") else widgets.required_box
            box(f"{name}_per_amount" if per_amount else name, label_visibility="collapsed")


def _presets() -> None:
    def apply(preset: Preset) -> None:
        is_simulated = state.get("data") == state.SIMULATED
        state.update(**preset.values, **(preset.simulation if is_simulated else {}))
        st.session_state["presets"] = False

    menu = st.popover("Try an example's costs", type="tertiary", key="presets", on_change="rerun")
    if menu.open:
        with menu:
            for title, preset in PRESETS.items():
                st.button(title, on_click=apply, args=(preset,))
                st.caption(preset.story)
