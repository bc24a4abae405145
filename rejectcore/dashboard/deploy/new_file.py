"""A file of new cases. It is kept apart from its uploader, which forgets when the tab changes."""

from collections.abc import Callable

import streamlit as st

from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.source import NamedBytes


def model_of(policy: Policy) -> object:
    """What tells one model's policies from another's, whatever their thresholds."""
    return policy.score_name, policy.label_name, policy.other_columns, policy.settings.task


def uploader(label: str, key: str, take: Callable[[NamedBytes], object]) -> None:
    """Puts what `take` makes of an upload in the session, under `key`, and is empty again."""
    turn = st.session_state.get(f"{key}-turn", 0)

    def changed() -> None:
        if upload := st.session_state[f"{key}-{turn}"]:
            st.session_state[key] = take(NamedBytes(upload.name, upload.getvalue()))
            st.session_state[f"{key}-turn"] = turn + 1

    with st.container(key=key.replace("file", "upload")):
        st.file_uploader(label, key=f"{key}-{turn}", on_change=changed)
