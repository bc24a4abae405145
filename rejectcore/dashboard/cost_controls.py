"""The sidebar's costs."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rejectcore.core.costs import COST_NAMES
from rejectcore.dashboard import state, widget_sync, widgets


@dataclass(frozen=True)
class Preset:
    story: str
    costs: tuple[float, float, float, float, float]  # fp, fn, reject, tp, tn
    simulation: dict[str, Any] = field(default_factory=dict)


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


def cost_controls() -> None:
    _presets()
    for name in ("fp", "fn", "reject"):
        widgets.slider(name, widgets.COST_STOPS)


def further_costs() -> None:
    for name in ("tp", "tn"):
        widgets.slider(name, widgets.SIGNED_COST_STOPS)


def _presets() -> None:
    def apply(title: str) -> None:
        if preset := PRESETS.get(title):
            state.update(**dict(zip(COST_NAMES, map(float, preset.costs), strict=True)))
            if state.get("data") == state.SIMULATED:
                state.update(**preset.simulation)

    costs = tuple(state.get(name) for name in COST_NAMES)
    active = next((name for name, preset in PRESETS.items() if preset.costs == costs), None)
    widget_sync.show("preset", active)
    on_change = widget_sync.on_edit("preset", apply)
    stories = "\n\n".join(f"**{title}:** {preset.story}" for title, preset in PRESETS.items())
    st.pills(
        "Set your costs, or try an example's",
        list(PRESETS),
        key="preset",
        on_change=on_change,
        wrap=False,
        size="small",
        help=stories,
    )
