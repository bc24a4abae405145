"""Where a workspace's settings come from: an example of Learn or Paper, or earlier work."""

import streamlit as st

from rejectcore.dashboard import link, state, text
from rejectcore.dashboard.workspace import Workspace
from rejectcore.present.syllabus import TITLES

_ORIGIN, _EXAMPLE = "visit-origin", "example"


def begin(example: Workspace, name: str, page: str, query: dict[str, str]) -> None:
    """Opens an example while the user's own work waits. The rest says where the way back leads."""
    state.desk().visit(example)
    st.session_state[_ORIGIN] = name, page, query


def arrive(*, is_new: bool, has_data: bool) -> None:
    """Above every page. One without data, such as Learn, is the end of a visit."""
    if not has_data:
        state.desk().end_visit()
    elif is_new:
        _explain_link()
    else:
        _show_way_back()


def _show_way_back() -> None:
    if (own := state.desk().own) is None:
        return
    name, page, query = st.session_state[_ORIGIN]
    with st.container(key="visit", horizontal=True, vertical_alignment="center"):
        sentence = f"An example from {name}."
        st.markdown(f"{sentence} Your own work is kept as it was." if own.values else sentence)
        st.page_link(f"pages/{page}.py", label=f"Back to {name}", query_params=query)
        if own.values:
            st.button("Back to my work", type="tertiary", on_click=state.desk().end_visit)


def _explain_link() -> None:
    """Acts on the link that opened this tab. A lesson's cases are in no link."""
    if (lesson := st.query_params.get(_EXAMPLE, "")) in map(str, TITLES):
        st.info(f"A link cannot hold the example from lesson {lesson}, so it is closed.")
        st.page_link(
            "pages/learn.py", label=f"Back to lesson {lesson}", query_params={"lesson": lesson}
        )
    elif st.query_params.get("data") == state.HANDED_OVER:
        st.info("A link cannot hold a lesson's example, so this is simulated data.")


def offer_earlier_settings() -> None:
    if (earlier := state.desk().offer) is None:
        return
    source = f" for {earlier.title}" if earlier.title else ""
    st.button(
        text.literal(f"Use my earlier settings{source}"),
        key="take-offer",
        icon=":material/history:",
        on_click=state.desk().take_offer,
    )


def url_query() -> link.Query:
    """While a lesson's example is open, the address holds the user's own work, for a reload."""
    own = state.desk().own
    if own is None or state.get("data") != state.HANDED_OVER:
        return state.url_query() | {_EXAMPLE: None}
    with state.temporary(own):
        return state.url_query() | {_EXAMPLE: st.session_state[_ORIGIN][2]["lesson"]}
