"""Downloads that hold what the screen shows.

Streamlit's own button fetches a file of the last run, and so misses a box that was typed in and
not confirmed. Here a click starts a run, which makes the file, and the browser then fetches it.
"""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from rejectcore.dashboard import components
from rejectcore.present.document import Table
from rejectcore.present.render.spreadsheet import as_csv

_WANTED, _READY = "download-wanted", "download-ready"


def button(
    label: str,
    make: Callable[[], str | bytes],
    name: str,
    *,
    type: Literal["primary", "secondary", "tertiary"] = "secondary",
    help: str | None = None,
    disabled: bool = False,
) -> None:
    # A callback, since a click is forgotten if its run is interrupted.
    st.button(
        label,
        key=f"download-{label}",
        icon=":material/download:",
        type=type,
        help=help,
        disabled=disabled,
        on_click=lambda: st.session_state.update({_WANTED: label}),
    )
    if st.session_state.get(_WANTED) == label and not disabled:
        with st.spinner("Preparing it"):
            content = make()
            data = (
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )
            st.session_state[_READY] = (f"ready-{uuid.uuid4().hex}", name, data)
            del st.session_state[_WANTED]


def table(label: str, make: Callable[[], Table], name: str) -> None:
    """For a table that is too long to show. Those on the page have their own button."""
    button(label, lambda: as_csv(make()), name, type="tertiary")


@contextmanager
def serving() -> Iterator[None]:
    """Around a page with such buttons. A wish that the page could not meet is dropped."""
    try:
        yield
    except Exception:
        st.session_state.pop(_WANTED, None)
        raise
    st.session_state.pop(_WANTED, None)
    if ready := st.session_state.get(_READY):
        key, name, data = ready
        with st.container(key="delivery"):
            st.download_button("Save", data, name, key=key, on_click="ignore")
            components.mount("deliver", key="deliver", data={"key": key})
