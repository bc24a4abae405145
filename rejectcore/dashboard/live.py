"""A slider that reports while it is held, and a chart that redraws in place.

Streamlit's own slider waits for the release, and its chart remounts on every change.
"""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from plotly.io.json import to_json_plotly

from rejectcore.core import Cases
from rejectcore.dashboard import components, widget_sync
from rejectcore.present.figures.style import INK, PLOTLY_CONFIG, Figure

_MOVES, _IS_DRAGGING, _SLIDERS = "moves", "is_dragging", "sliders"


def slider(
    label: str,
    stops: Sequence[float],
    value: float,
    on_change: Callable[[float], None],
    *,
    key: str,
    help: str | None = None,
) -> None:
    """A slider over ascending `stops`, with a box that takes any number.

    The caller owns the value: `on_change` receives each new one before the page reruns.
    """
    box_key = f"box-{key}"

    def typed(new: float | None) -> None:
        if new is not None and new != value:
            on_change(new)

    widget_sync.show(box_key, float(value))
    with st.container(key=f"slider-{key}"):
        # After an interrupted run the browser may send the box's default, which must not be 0.
        st.number_input(
            label,
            value=None,
            key=box_key,
            on_change=widget_sync.on_edit(box_key, typed),
            format="%g",
            step=_step(stops),
            help=help,
        )
        track(label, stops, value, on_change, key=key)


def track(
    label: str,
    stops: Sequence[float],
    value: float,
    on_change: Callable[[float], None],
    *,
    key: str,
) -> None:
    """A slider without its box."""
    track_key = f"track-{key}"

    def moved() -> None:
        move = st.session_state[track_key]["move"]
        st.session_state[_MOVES][key], st.session_state[_IS_DRAGGING] = move["id"], move["held"]
        on_change(float(move["value"]))

    st.session_state[_SLIDERS][key] = on_change
    data = {"key": key, "label": label, "value": value, "stops": list(stops)}
    data["position"] = nearest(stops, value)
    components.mount("slider", key=track_key, data=data, on_move_change=moved)


def chart(
    figure: Figure,
    *,
    key: str,
    description: str,
    height: int = 380,
    view: object = None,
    on_pick: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """Draws a figure. Its zoom lasts until `view` changes; `description` is for screen readers.

    `on_pick` receives the `x`, `y` and `customdata` of a clicked point before the page reruns.
    """

    def picked() -> None:
        if on_pick and (point := st.session_state[f"chart-{key}"].get("pick")):
            on_pick(point)

    data = {
        "figure": figure_text(figure),
        "stamp": stamp(),
        "name": key,
        "description": description,
        "height": height,
        "view": f"view {view}",
        "pickable": on_pick is not None,
        "ink": INK,
        "config": PLOTLY_CONFIG,
        "plotly": components.plotly_address(),
    }
    components.mount("chart", key=f"chart-{key}", data=data, height=height, on_pick_change=picked)


def view_of(cases: Cases) -> tuple[str, str]:
    """The `view` of a chart whose zoom lasts until the data changes."""
    return cases.name, cases.score_name


def figure_text(figure: Figure) -> str:
    return str(to_json_plotly(figure, engine="json"))


def is_dragging() -> bool:
    """Whether this run was started by a slider that is still held. Slow work can wait for it."""
    return bool(st.session_state.get(_IS_DRAGGING))


def stamp() -> int:
    """Changes with every move, so a part that carries it is sent anew and replaces its preview."""
    return hash(tuple(st.session_state[_MOVES].values()))


def sliders() -> dict[str, Callable[[float], None]]:
    """The `on_change` of each slider in this run."""
    return dict(st.session_state[_SLIDERS])


def start_run() -> None:
    st.session_state.setdefault(_MOVES, {})
    st.session_state[_SLIDERS] = {}


def finish_run(query: dict[str, str | None]) -> None:
    """Lets the sliders send their next value, and puts `query` in the address bar."""
    # Browsers limit how often an address may change. The time makes every run's data new.
    query = {} if is_dragging() else query
    data = {"moves": st.session_state[_MOVES], "query": query, "at": time.monotonic()}
    components.mount("drawn", key="drawn", data=data)
    st.session_state[_IS_DRAGGING] = False


def nearest(stops: Sequence[float], value: float) -> int:
    after = min(bisect_left(stops, value), len(stops) - 1)
    return min(max(after - 1, 0), after, key=lambda index: abs(stops[index] - value))


def _step(stops: Sequence[float]) -> float:
    """What an arrow key adds in the number box."""
    return 1.0 if stops[-1] - stops[0] > 10 else 0.01
