"""Deploy with no rule yet: the way in for someone who comes back with a policy."""

import streamlit as st

from rejectcore.dashboard import shell, state, text
from rejectcore.dashboard.deploy.choice import policy_uploader

_INVITATION = (
    "Load your saved policy to decide a file, check last month's cases, or take the rule as SQL, "
    "Python or a formula. It needs no other data."
)


def show_policy_loader() -> None:
    if shell.awaits_a_policy():
        st.html('<div class="rc-question"><h2>Put a rule to work.</h2></div>')
    st.html(text.paragraphs([_INVITATION]))
    with st.container(key="deploy-loader", width=560):
        policy_uploader("Load a policy")
    if shell.awaits_a_policy():
        st.html(text.paragraphs(["No policy yet? Upload your scores in the settings."], "note"))
        st.button("Try it with simulated data", on_click=lambda: state.update(data=state.SIMULATED))
