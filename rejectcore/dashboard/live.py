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
from rejectcore.dashboard import clicks, components, server
from rejectcore.dashboard.link import Query
from rejectcore.present.figures.style import INK, PLOTLY_CONFIG, Figure

_MOVES, _IS_DRAGGING, _SLIDERS = "moves", "is_dragging", "sliders"


def track(
    label: str,
    stops: Sequence[float],
    value: float,
    on_change: Callable[[float], None],
    *,
    key: str,
    caption: str = "",
) -> None:
    """A slider over ascending `stops`.

    The caller owns the value: `on_change` receives each new one before the page reruns.
    """
    data = {"label": label, "caption": caption, "value": value, "stops": list(stops)}
    _mount("slider", f"track-{key}", key, data | {"position": nearest(stops, value)}, on_change)


def handle(label: str, side: str, chart: str, on_change: Callable[[float], None]) -> None:
    """A slider that stands on a chart, on the upright line that is named "lower" or "upper"."""
    key = f"handle-{side}"
    _mount("handle", key, key, {"label": label, "side": side, "chart": chart}, on_change)


def _mount(
    name: str, widget: str, key: str, data: dict[str, Any], on_change: Callable[[float], None]
) -> None:
    def moved() -> None:
        move = st.session_state[widget]["move"]
        st.session_state[_MOVES][key], st.session_state[_IS_DRAGGING] = move["id"], move["held"]
        on_change(float(move["value"]))

    st.session_state[_SLIDERS][key] = on_change
    components.mount(name, key=widget, data=data | {"key": key}, on_move_change=moved)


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


def finish_run(query: Query, view: str) -> None:
    """Lets the sliders send their next value, and puts `query` in the address bar.

    A new `view` starts at the top of the page.
    """
    # Browsers limit how often an address may change. The time makes every run's data new.
    data = {
        "moves": st.session_state[_MOVES],
        "query": {} if is_dragging() else query,
        "view": view,
        "csv": server.CSV_PATH,
        "synced": st.session_state.get(clicks.SYNCED, ""),
        "at": time.monotonic(),
    }

    def asked() -> None:
        clicks.take(st.session_state["drawn"].get("ask") or "")

    components.mount("drawn", key="drawn", data=data, on_ask_change=asked)
    st.session_state[_IS_DRAGGING] = False


def nearest(stops: Sequence[float], value: float) -> int:
    after = min(bisect_left(stops, value), len(stops) - 1)
    return min(max(after - 1, 0), after, key=lambda index: abs(stops[index] - value))
