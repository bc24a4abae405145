"""Widgets that show a setting and write it back. The setting, not the widget, owns the value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from rejectcore.analysis.settings import SETTINGS
from rejectcore.dashboard import live, state, typed, widget_sync

_FINE = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
_COARSE = (1, 2, 3, 5)


def ladder(first_power: int, last_power: int, rungs: Sequence[float] = _FINE) -> list[float]:
    """Round numbers from 10**first to 10**last, about evenly spaced on a log scale."""
    powers = range(first_power, last_power)
    return [*(float(f"{rung}e{power}") for power in powers for rung in rungs), 10.0**last_power]


def steps(start: float, end: float, step: float) -> list[float]:
    return [round(start + step * index, 10) for index in range(round((end - start) / step) + 1)]


COST_STOPS = [0.0, *ladder(-2, 0, _COARSE)[:-1], *ladder(0, 5)]
_GAINS = [*ladder(-1, 0, _COARSE)[:-1], *range(1, 10), *ladder(1, 5, _COARSE)]
SIGNED_COST_STOPS = [*(-gain for gain in reversed(_GAINS)), 0.0, *_GAINS]
_RARE = ladder(-4, -2, (1, 1.5, 2, 3, 4, 5, 7))[:-1]
PRIOR_STOPS = [*_RARE, *steps(0.01, 0.1, 0.01), *steps(0.12, 0.9, 0.02), 0.95, 0.98, 0.99, 0.999]


def slider(name: str, stops: Sequence[float], **words: str) -> None:
    """A live slider."""
    words = words_of(name) | words
    label, on_change = words.pop("label"), lambda new: state.update(**{name: new})
    live.slider(label, stops, state.get(name), on_change, key=name, **words)


def percent_slider(
    name: str,
    stops: Sequence[float],
    value: float | str | None,
    on_change: Callable[[float | str | None], None],
    *,
    resting: float,
    placeholder: str,
) -> None:
    """A slider and a box for a share. The thumb is at `resting` while the box is empty."""
    with st.container(key=f"slider-{name}"):
        _text_box(name, f"box-{name}", value, on_change, placeholder=placeholder)
        live.track(
            SETTINGS[name].label,
            [typed.as_percent(stop) for stop in stops],
            typed.as_percent(value if isinstance(value, float) else resting),
            lambda percent: on_change(typed.as_share(percent)),
            key=name,
        )


def number_box(name: str, **options: Any) -> None:
    """A share or a threshold. Clearing the box gives it its default."""

    def changed(new: float | str | None) -> None:
        state.update(**{name: SETTINGS[name].default if new is None and name in SETTINGS else new})

    _text_box(name, f"box-{name}", state.get(name), changed, **options)


def _text_box(
    name: str,
    key: str,
    value: float | str | None,
    on_change: Callable[[float | str | None], None],
    **options: Any,
) -> None:
    """Streamlit's number box would drop a typed % without a word."""
    words: dict[str, Any] = words_of(name) or {"label": typed.THRESHOLD_LABELS[name]}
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


def words_of(name: str) -> dict[str, str]:
    """A declared setting's label and help. The page's own settings bring theirs."""
    setting = SETTINGS.get(name)
    return {"label": setting.label, "help": setting.help} if setting else {}
