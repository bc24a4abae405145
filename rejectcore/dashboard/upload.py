"""The user's own file."""

import streamlit as st

from rejectcore.dashboard import state
from rejectcore.io.dataset import Dataset


def upload_controls() -> str | None:
    """Draws the uploader, on every page so that it keeps its file. Returns the file's name."""
    file = st.file_uploader(
        "Or upload your scores",
        key="upload",
        label_visibility="collapsed",
        on_change=lambda: state.update(
            data=state.UPLOADED if st.session_state.upload else state.SIMULATED
        ),
    )
    return file.name if file else None


def uploaded_dataset() -> Dataset | None:
    """Draws the reading and any question in the main area. None until the reading is settled."""
    st.info("Upload a file of scores and true labels in the sidebar.")
    return None
