"""Widgets that mirror a value which is kept elsewhere.

Every request from the browser repeats the value of every widget. One that is sent before an
overwrite arrives repeats the old value, and Streamlit reports that as the user's change.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

_RUN, _RECEIPT, _OVERWRITTEN, _UNDELIVERED = "run", "receipt", "overwritten", "undelivered"


def show(key: str, value: object) -> None:
    """Sets a widget's value only where it differs, which leaves alone what the user is typing."""
    session = st.session_state
    differs = key in session and session[key] != value
    if differs:
        session[_OVERWRITTEN].append((session[_RUN], key, session[key]))
    # An interrupted run may never deliver the value, and the widget would then report its default.
    if differs or key not in session or key in session[_UNDELIVERED]:
        session[_UNDELIVERED].add(key)
        session[key] = value


def on_edit(key: str, take: Callable[[Any], None]) -> Callable[[], None]:
    """A widget's `on_change`. `take` receives each new value, but no echo of an overwritten one."""

    def changed() -> None:
        new = st.session_state[key]
        if not any((name, old) == (key, new) for _, name, old in _still_on_the_way()):
            take(new)

    return changed


def start_run() -> None:
    st.session_state[_RUN] = st.session_state.get(_RUN, 0) + 1
    st.session_state[_OVERWRITTEN] = _still_on_the_way()
    st.session_state.setdefault(_UNDELIVERED, set())


def ask_for_receipt() -> None:
    """A hidden widget with this run's number, so that each request tells which run has arrived."""
    st.session_state[_RECEIPT] = str(st.session_state[_RUN])
    st.text_input("Receipt", key=_RECEIPT)


def finish_run() -> None:
    st.session_state[_UNDELIVERED] = set()


def _still_on_the_way() -> list[tuple[int, str, object]]:
    arrived = int(st.session_state.get(_RECEIPT) or 0)
    return [each for each in st.session_state.get(_OVERWRITTEN, []) if each[0] > arrived]
