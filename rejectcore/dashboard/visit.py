"""An example from Learn or Paper, open on the other pages while the user's own work waits."""

import streamlit as st

from rejectcore.dashboard import state
from rejectcore.present.syllabus import TITLES

_ORIGIN, _EXAMPLE = "visit-origin", "example"


def begin(name: str, page: str, query: dict[str, str]) -> None:
    """Call it before any setting changes. The rest says where the way back leads."""
    state.set_aside()
    st.session_state[_ORIGIN] = name, page, query


def arrive(*, is_new: bool, has_data: bool) -> None:
    """Above every page. One without data, such as Learn, is the end of a visit."""
    if not has_data:
        state.put_back()
    elif is_new:
        _explain_link()
    else:
        _show_way_back()


def _show_way_back() -> None:
    if (own := state.own_work()) is None:
        return
    name, page, query = st.session_state[_ORIGIN]
    with st.container(key="visit", horizontal=True, vertical_alignment="center"):
        sentence = f"An example from {name}."
        st.markdown(f"{sentence} Your own work is kept as it was." if own else sentence)
        st.page_link(f"pages/{page}.py", label=f"Back to {name}", query_params=query)
        if own:
            st.button("Back to my work", type="tertiary", on_click=state.put_back)
    if page == "learn":
        st.caption(
            "A lesson costs a rule on the fitting data, as the table's last column does. The other "
            "figures are for new cases, where a rule from so few does worse."
        )


def _explain_link() -> None:
    """Acts on the link that opened this tab. A lesson's cases are in no link."""
    if (lesson := st.query_params.get(_EXAMPLE, "")) in map(str, TITLES):
        st.info(f"A link cannot hold the example from lesson {lesson}, so it is closed.")
        st.page_link(
            "pages/learn.py", label=f"Back to lesson {lesson}", query_params={"lesson": lesson}
        )
    elif st.query_params.get("data") == state.HANDED_OVER:
        st.info("A link cannot hold a lesson's example, so this is simulated data.")


def url_query() -> dict[str, str | None]:
    """While a lesson's example is open, the address holds the user's own work, for a reload."""
    own = state.own_work()
    if own is None or state.get("data") != state.HANDED_OVER:
        return state.url_query() | {_EXAMPLE: None}
    with state.temporary(own):
        return state.url_query() | {_EXAMPLE: st.session_state[_ORIGIN][2]["lesson"]}
