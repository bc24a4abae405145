"""Clicks on the page's own HTML, which come from `assets/clicks.js` as a few words."""

import streamlit as st

from rejectcore.dashboard import state
from rejectcore.methods import CAPACITY

ROWS, SYNCED = "rows-wanted", "synced"


def take(asked: str) -> None:
    match asked.split():
        case ["rows", *numbers]:
            st.session_state[ROWS] = [*map(int, numbers)]
        case ["menu", weight]:
            use_menu_row(float(weight))
        case ["sync", mark]:  # a copy waits for the run that has whatever was just typed
            st.session_state[SYNCED] = mark


def use_menu_row(weight: float) -> None:
    state.update(miss_weight=weight, rule=CAPACITY.key)
