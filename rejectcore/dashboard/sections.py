"""The settings that few need. Each shows its value while it is closed, so none counts unseen."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import streamlit as st

from rejectcore.dashboard import state, typed
from rejectcore.dashboard.text import literal

_SHOWS_ALL, _SEEN = "more-settings", "sections-seen"
_NAMED = {"max_reject_rate": "capacity", "current": "today's rule", "volume": "volume"}


class Folded(NamedTuple):
    key: str
    title: str
    draw: Callable[[], None]
    summary: str  # of what it holds; empty while that has no effect


def summary(*names: str, between: str = " and ") -> str:
    """The values of those settings that the user has changed, as they stand in their boxes."""
    return between.join(
        typed.shown_with_percent(name, value)
        for name in names
        if state.is_set(name) and (value := state.get(name)) is not None
    )


def show(parts: list[Folded]) -> None:
    """Those without a value wait behind one button, which names the usual ones."""
    seen: set[str] = st.session_state.setdefault(_SEEN, set())
    seen.update(part.key for part in parts if part.summary)
    waiting = [] if st.session_state.get(_SHOWS_ALL) else [p for p in parts if p.key not in seen]
    for part in parts:
        if part not in waiting:
            _show(part)
    if waiting:
        named = [_NAMED[part.key] for part in waiting if part.key in _NAMED][:2]
        st.button(
            f"More: {', '.join(named)}…" if named else "More settings…",
            key="show-more-settings",
            type="tertiary",
            icon=":material/tune:",
            on_click=lambda: st.session_state.update({_SHOWS_ALL: True}),
        )


def expander(title: str, values: str, *, key: str, is_compact: bool = True) -> Any:
    """One that shows `values` after its title while it is closed."""
    # A new label makes a new widget, which has to be told whether it is open.
    is_open = st.session_state[key] = st.session_state.get(key, False)
    label = f"{title}: **{literal(values)}**" if values and not is_open else title
    kind: Literal["compact", "default"] = "compact" if is_compact else "default"
    return st.expander(label, key=key, on_change="rerun", type=kind)


def _show(part: Folded) -> None:
    place = expander(part.title, part.summary, key=f"section-{part.key}")
    if place.open:  # every widget that is drawn slows a rerun
        with place:
            part.draw()
