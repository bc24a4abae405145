"""Widgets that show a setting and write it back. The setting, not the widget, owns the value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from rejectcore.analysis.settings import SETTINGS
from rejectcore.dashboard import live, state, typed, widget_sync
from rejectcore.dashboard.naming import LABELS

Typed = float | str | None  # text is what a box could not read
_FINE = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
_COARSE = (1, 2, 3, 5)


def ladder(first_power: int, last_power: int, rungs: Sequence[float] = _FINE) -> list[float]:
    """Round numbers from 10**first to 10**last, about evenly spaced on a log scale."""
    powers = range(first_power, last_power)
    return [*(float(f"{rung}e{power}") for power in powers for rung in rungs), 10.0**last_power]


def steps(start: float, end: float, step: float) -> list[float]:
    return [round(start + step * index, 10) for index in range(round((end - start) / step) + 1)]


COST_STOPS = [0.0, *ladder(-2, 0, _COARSE)[:-1], *ladder(0, 5)]
_RARE = ladder(-4, -2, (1, 1.5, 2, 3, 4, 5, 7))[:-1]
PRIOR_STOPS = [*_RARE, *steps(0.01, 0.1, 0.01), *steps(0.12, 0.9, 0.02), 0.95, 0.98, 0.99, 0.999]


def slider(name: str, stops: Sequence[float], **words: Any) -> None:
    """A live slider, with a box that takes any number."""
    with st.container(key=f"slider-{name}"):
        required_box(name, help=None, **words)
        track(name, stops, words.get("label"))


def track(name: str, stops: Sequence[float], label: str | None = None, caption: str = "") -> None:
    """A live slider alone. With a `caption` beside it, its box may stand elsewhere."""
    value = state.get(name)
    live.track(
        label or LABELS[name],
        stops,
        stops[0] if isinstance(value, str) else value,
        lambda new: state.update(**{name: new}),
        key=name,
        caption=caption,
    )


def percent_slider(
    name: str,
    stops: Sequence[float],
    value: Typed,
    on_change: Callable[[Typed], None],
    *,
    resting: float,
    **options: Any,
) -> None:
    """A slider and a box for a share. The thumb is at `resting` while the box is empty."""
    with st.container(key=f"slider-{name}"):
        _text_box(name, value, on_change, **options)
        live.track(
            LABELS[name],
            [typed.as_percent(stop) for stop in stops],
            typed.as_percent(value if isinstance(value, float) else resting),
            lambda percent: on_change(typed.as_share(percent)),
            key=name,
        )


def number_box(name: str, **options: Any) -> None:
    """Clearing the box gives the setting its default."""

    def changed(new: Typed) -> None:
        state.update(**{name: SETTINGS[name].default if new is None and name in SETTINGS else new})

    _text_box(name, state.get(name), changed, **options)


def required_box(name: str, **options: Any) -> None:
    """Clearing the box changes nothing."""

    def changed(new: Typed) -> None:
        if new is not None:
            state.update(**{name: new})

    _text_box(name, state.get(name), changed, **options)


def _text_box(name: str, value: Typed, on_change: Callable[[Typed], None], **options: Any) -> None:
    """Streamlit's number box would drop the comma of 2,5 and the k of 200k without a word."""
    key, words = f"box-{name}", words_of(name)
    if typed.is_percent(name):
        words["label"] += " (%)"
    widget_sync.show(key, typed.shown(name, value))
    edited = widget_sync.on_edit(key, lambda text: on_change(typed.read(name, text)))
    st.text_input(key=key, on_change=edited, autocomplete="off", **words | options)


def choice(name: str, options: Mapping[Any, str], **more: Any) -> None:
    bound(st.selectbox, name, options=list(options), format_func=options.get, **more)


def bound(
    widget: Callable[..., Any],
    name: str,
    *,
    show: Callable[[Any], Any] = lambda value: value,
    read: Callable[[Any], Any] = lambda value: value,
    **options: Any,
) -> None:
    key = f"widget-{name}"

    def changed(new: Any) -> None:
        state.update(**{name: read(new)})

    widget_sync.show(key, show(state.get(name)))
    widget(key=key, on_change=widget_sync.on_edit(key, changed), **words_of(name) | options)


def words_of(name: str) -> dict[str, Any]:
    """A setting's label, and its help if it is a declared one."""
    return {"label": LABELS.get(name), "help": SETTINGS[name].help if name in SETTINGS else None}
