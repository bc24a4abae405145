"""Thresholds by hand: the handles on the scores' chart, and the way to keep or leave their pair."""

from functools import partial
from typing import Literal

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.by_hand import HandComparison
from rejectcore.core import Rule
from rejectcore.dashboard import live, state
from rejectcore.dashboard.text import paragraphs
from rejectcore.methods import BY_HAND, PAIR


def is_by_hand(analysis: Analysis) -> bool:
    return analysis.settings.kind == BY_HAND.key


def pair_to_move(analysis: Analysis) -> Rule:
    """A table by amount has no one pair, so there the handles start from the best single pair."""
    rule = analysis.rule
    return rule if isinstance(rule, Rule) else analysis.results[PAIR.key].pair


def show_handles(analysis: Analysis, chart: str) -> None:
    rule = pair_to_move(analysis)
    labels = {"lower": "Lower threshold", "upper": "Upper threshold"}
    if analysis.settings.defer:
        labels = {"upper" if rule.direction == "higher" else "lower": "Threshold"}
    for side, label in labels.items():
        moved = partial(state.move_by_hand, side, (rule.lower, rule.upper))
        live.handle(label, side, chart, moved)
    with st.container(key="by-hand", horizontal=True, vertical_alignment="center"):
        if is_by_hand(analysis):
            _show_choice(analysis)
        else:
            st.html(paragraphs([_invitation(analysis)], "note"))


def _invitation(analysis: Analysis) -> str:
    if analysis.settings.defer:
        return "Drag the handle to try your own threshold."
    if isinstance(analysis.rule, Rule):
        return "Drag a handle to try your own thresholds."
    return "This is the best single pair. Drag a handle to try your own, for every amount."


def _show_choice(analysis: Analysis) -> None:
    if state.uses_hand():
        st.html(paragraphs(["Every page now uses your own rule."], "note"), width="content")
    else:
        _adopt_button("secondary" if analysis.is_over_cap else "primary")
    advised = HandComparison(analysis, state.adopted()).advised
    label = f"Back to {advised.method.phrase}" if advised else "Back to the menu"
    st.button(label, key="drop-hand", icon=":material/undo:", on_click=state.drop_hand)


def show_reminder() -> None:
    """On another page, which shows the rule in use."""
    if state.hand_pair() and not state.uses_hand():
        with st.container(key="by-hand", horizontal=True, vertical_alignment="center"):
            sentence = "The rule that you dragged on Explore is not in use, so this is not it."
            st.html(paragraphs([sentence], "caution"), width="content")
            _adopt_button("secondary")


def _adopt_button(look: Literal["primary", "secondary"]) -> None:
    adopt = partial(state.adopt, BY_HAND.key)
    st.button("Use my own rule", key="adopt-hand", type=look, on_click=adopt)
