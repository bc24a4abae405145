"""The facts that the page needs before it can answer. Each is one question, with buttons."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape

import streamlit as st

from rejectcore.dashboard import link, state, text, typed


def ask_way() -> None:
    fp, fn, review = (typed.shown(name, state.get(name)) for name in ("fp", "fn", "reject"))
    costs = f"{fp} a false alarm, {fn} a miss and {review} a review"
    if state.has_amounts():
        costs = "a miss that loses the whole amount"
    answers = {
        "Costs": (link.COSTS, f"Find the cheapest rule. Start from {costs}, and type in your own."),
        "Targets": (link.TARGETS, "Guarantee a sensitivity, a specificity, an NPV or a PPV."),
        "Only the review capacity": (link.CAPACITY, "Choose from a few rules that each fill it."),
    }
    ask(
        "What do you know about your decision?",
        {label: (partial(state.choose_way, way), note) for label, (way, note) in answers.items()},
    )


def ask(question: str, answers: Mapping[str, tuple[Callable[[], None], str]]) -> None:
    st.html(f'<div class="rc-question"><h2>{escape(question)}</h2></div>')
    with st.container(horizontal=True, key="question"):
        for label, (choose, note) in answers.items():
            with st.container(border=True, width=270, height="stretch", gap="xsmall"):
                st.button(text.literal(label), on_click=choose, width="stretch")
                st.html(text.paragraphs([note], "note"))
