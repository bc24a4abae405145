"""Where the user is within a page, such as a lesson or a tab. The address holds it."""

from collections.abc import Sequence

import streamlit as st

_LAST, _NOW = "places", "place"


def wanted(name: str, options: Sequence[str]) -> str:
    """The option in the link; or else the one that was open last, or the first."""
    linked, last = st.query_params.get(name, ""), st.session_state.get(_LAST, {}).get(name)
    return next(str(each) for each in (linked, last, *options) if each in options)


def keep(name: str, option: str) -> None:
    st.session_state.setdefault(_LAST, {})[name] = option
    st.session_state[_NOW] = {name: option}


def start_run() -> None:
    st.session_state[_NOW] = {}


def url_query() -> dict[str, str]:
    """The link's parameters for the place within the page that has just run."""
    return dict(st.session_state[_NOW])
