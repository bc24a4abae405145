"""A slider that reports while it is held, and a chart that redraws in place.

Streamlit's own slider waits for the release, and its chart remounts on every change.
"""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from plotly.io.json import to_json_plotly
from streamlit import runtime
from streamlit.components import v1, v2

from rejectcore.figures.style import INK, PLOTLY_CONFIG, Figure

ASSETS = Path(__file__).parent / "assets"
_LAST_MOVE, _UNDELIVERED = "last_move", "undelivered"
_FOLLOWER, _FOLLOWING = "follower", "following"
_collected: ContextVar[dict[str, dict[str, str]]] = ContextVar("collected")


def slider(
    label: str,
    stops: Sequence[float],
    value: float,
    on_change: Callable[[float], None],
    *,
    key: str,
    help: str | None = None,
    boxed: bool = True,
) -> None:
    """A slider over ascending `stops`, with a box that takes any number.

    The caller owns the value: `on_change` receives each new one before the page reruns. The
    sidebar's own spacing lets it do without `boxed`, and every container slows a drag.
    """
    box_key, track_key = f"box-{key}", f"track-{key}"

    def moved() -> None:
        move = st.session_state[_LAST_MOVE] = {**st.session_state[track_key]["move"], "key": key}
        on_change(float(move["value"]))
        if move["held"] and st.session_state.get(_FOLLOWING):
            st.rerun(_FOLLOWER)

    def typed() -> None:
        # The browser also echoes what the box shows, which lags behind a moving slider.
        is_moving = st.session_state.get(_LAST_MOVE, {}).get("key") == key
        if not is_moving and st.session_state[box_key] not in (None, value):
            on_change(st.session_state[box_key])

    show_in_widget(box_key, float(value))
    with st.container(key=f"slider-{key}") if boxed else nullcontext():
        # After an interrupted run the browser may send the box's default, which must not be 0.
        st.number_input(
            label,
            value=None,
            key=box_key,
            on_change=typed,
            format="%g",
            step=_step(stops),
            help=help,
        )
        data = {
            "label": label,
            "value": value,
            "stops": list(stops),
            "position": _nearest(stops, value),
        }
        _components()["slider"](key=track_key, data=data, on_move_change=moved)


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

    text = to_json_plotly(figure, engine="json")
    if (parts := _collected.get(None)) is not None:
        parts["charts"][key] = text
        return
    components = _components()
    data = {
        "figure": text,
        "name": key,
        "description": description,
        "height": height,
        "view": f"view {view}",
        "pickable": on_pick is not None,
        "ink": INK,
        "config": PLOTLY_CONFIG,
        "plotly": components["plotly"],
    }
    components["chart"](key=f"chart-{key}", data=data, height=height, on_pick_change=picked)


def show_in_widget(key: str, value: object) -> None:
    """Sets a widget's value only where it differs, which leaves alone what the user is typing."""
    # An interrupted run may never deliver the value, and the widget would then report its default.
    undelivered = st.session_state.setdefault(_UNDELIVERED, set())
    if key in undelivered or key not in st.session_state or st.session_state[key] != value:
        undelivered.add(key)
        st.session_state[key] = value


def is_dragging() -> bool:
    """Whether this run was started by a slider that is still held. Slow work can wait for it."""
    return bool(st.session_state.get(_LAST_MOVE, {}).get("held"))


def html(markup: str, *, key: str) -> None:
    """Like `st.html`, for a part that follows a slider. Escape users' text first."""
    if (parts := _collected.get(None)) is not None:
        parts["html"][key] = markup
    else:
        st.html(f'<div data-live="{key}">{markup}</div>')


def follow(redraw: Callable[[], None]) -> None:
    """At each step of a held slider, runs only `redraw`, which may call `chart` and `html`.

    They then update the parts with their keys in place. All travel as one element, because
    Streamlit's front end goes over the whole page for every element that it receives.
    """
    is_step = False

    @st.fragment(key=_FOLLOWER)
    def follower() -> None:
        move = st.session_state.get(_LAST_MOVE, {})
        parts: dict[str, dict[str, str]] = {"charts": {}, "html": {}}
        # Also on release: Streamlit redraws nothing if the slider came back to where it started.
        if "key" in move:
            token = _collected.set(parts)
            try:
                redraw()
            finally:
                _collected.reset(token)
        data = {**parts, "move": move.get("id") if is_step else None, "at": time.monotonic()}
        _components()["drawn"](key="followed", data=data)

    follower()
    is_step = st.session_state[_FOLLOWING] = True


def start_run() -> None:
    st.session_state[_FOLLOWING] = False


def finish_run(query: dict[str, str | None]) -> None:
    """Lets the sliders send their next value, and puts `query` in the address bar."""
    move = st.session_state.get(_LAST_MOVE, {})
    # Browsers limit how often an address may change. The time makes every run's data new.
    data = {"move": move.get("id"), "query": {} if is_dragging() else query, "at": time.monotonic()}
    _components()["drawn"](key="drawn", data=data)
    st.session_state[_LAST_MOVE] = {"id": move.get("id")}
    st.session_state[_UNDELIVERED] = set()


def _components() -> dict[str, Any]:
    return _register(runtime.get_instance())


@lru_cache(maxsize=1)
def _register(_server: object) -> dict[str, Any]:
    """Components belong to a server, and tests start several in one process."""

    def asset(name: str) -> str:
        return (ASSETS / name).read_text(encoding="utf-8")

    # This serves the installed package's plotly.min.js, so no CDN and no copy is needed.
    folder = v1.declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
    return {
        "plotly": f"component/{folder.name}/plotly.min.js",
        "drawn": v2.component("rejectcore_drawn", js=asset("drawn.js")),
        "slider": v2.component(
            "rejectcore_slider",
            html='<input type="range" min="0" step="1"><span aria-hidden="true" hidden></span>',
            css=asset("slider.css"),
            js=asset("slider.js"),
        ),
        "chart": v2.component(
            "rejectcore_chart",
            html='<div class="rc-chart" role="figure"></div>',
            js=asset("chart.js"),
            isolate_styles=False,  # Plotly puts its styles in the page's head
        ),
    }


def _nearest(stops: Sequence[float], value: float) -> int:
    after = min(bisect_left(stops, value), len(stops) - 1)
    return min(max(after - 1, 0), after, key=lambda index: abs(stops[index] - value))


def _step(stops: Sequence[float]) -> float:
    """What an arrow key adds in the number box."""
    return 1.0 if stops[-1] - stops[0] > 10 else 0.01
