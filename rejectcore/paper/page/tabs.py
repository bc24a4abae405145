"""The page's tabs. The address names the open one."""

import streamlit as st

from rejectcore.dashboard import place
from rejectcore.dashboard.render import open_tab
from rejectcore.paper.page.blended import show_blended
from rejectcore.paper.page.real_data import show_real_data
from rejectcore.paper.page.simulated import show_simulated
from rejectcore.paper.page.verdicts import show_claims
from rejectcore.paper.page.winners import show_winners

_KEY = "paper-part"
_TABS = {
    "claims": ("Claims", show_claims),
    "simulated": ("Simulated data", show_simulated),
    "real": ("Real data", show_real_data),
    "map": ("When each rule wins", show_winners),
    "blended": ("The blended rule", show_blended),
}


def show_tabs() -> None:
    names = {title: name for name, (title, _) in _TABS.items()}
    if _KEY not in st.session_state:  # Streamlit forgets it whenever the page is left
        st.session_state[_KEY] = _TABS[place.wanted("tab", list(_TABS))][0]
    place.keep("tab", names[st.session_state[_KEY]])
    open_tab(dict(_TABS.values()), _KEY)
