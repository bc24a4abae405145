"""Parts of a page that follow a held slider without a rerun.

Streamlit's front end goes over every element as a run is asked for, starts and ends, which takes
longer than computing and drawing together. So the browser asks `server.py` for the parts in view,
and the page reruns only on release. A preview works on a copy of the settings, with the page's own
callbacks and figures. Its address holds a secret of the tab, and ends with the tab's session.
"""

import secrets
import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.dashboard import components, live, server, state

_PARTS, _OWN, _PREVIEW, _SECRET = "preview_parts", "preview_own", "preview", "preview_secret"


def follow(key: str, text_of: Callable[[Analysis], str | None]) -> None:
    """Lets a held slider replace a part. Where there is no such part any more, it gives None."""
    st.session_state[_PARTS][key] = text_of


def replaceable(markup: str, key: str, **options: Any) -> None:
    st.html(f'<div data-part="{key}" data-stamp="{live.stamp()}">{markup}</div>', **options)


def start_run() -> None:
    st.session_state[_PARTS], st.session_state[_OWN] = {}, None


def answer_with(parts_after: server.PartsAfter) -> None:
    """Sets the preview of a page that has no analysis. `parts_after` may not use the session."""
    st.session_state[_OWN] = parts_after


def offer(analyse: Callable[[], Analysis] | None) -> None:
    """Lets the browser ask for this run's parts. Without any, each step of a slider reruns.

    `analyse`, the parts and the sliders' callbacks may use `state`, but nothing else of a session.
    """
    parts, sliders, settings = st.session_state[_PARTS], live.sliders(), state.workspace().copy()

    def analysed_after(moves: dict[str, float], keys: list[str]) -> dict[str, str]:
        assert analyse is not None
        with state.temporary(settings):
            for slider, value in moves.items():
                sliders[slider](value)
            analysis = analyse()
            texts = {key: part(analysis) for key, part in parts.items() if key in keys}
            return {key: text for key, text in texts.items() if text is not None}

    parts_after = analysed_after if analyse and parts else st.session_state[_OWN]
    secret = st.session_state.setdefault(_SECRET, secrets.token_urlsafe())
    if parts_after is None:
        server.previews.pop(secret, None)
        st.session_state[_PREVIEW] = None
        return
    offered = server.Preview(frozenset(sliders), parts_after)
    server.previews[secret] = st.session_state[_PREVIEW] = offered
    data = {"address": f"{server.PREVIEW_PATH}/{secret}", "at": time.monotonic()}
    components.mount("preview", key="previewer", data=data)
