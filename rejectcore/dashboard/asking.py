"""A question about a file, with a button for each answer. Every page asks in this one way."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import streamlit as st

from rejectcore.dashboard.naming import LABELS
from rejectcore.dashboard.text import literal
from rejectcore.io.meaning.choices import REPEATABLE
from rejectcore.io.questions import Answer, Question
from rejectcore.wording import capitalised

_MOST_BUTTONS = 10


def ask(question: Question, reply: Callable[[Answer], None], key: str, about: str = "") -> None:
    """`about` names the file, where the page has several."""
    if about:
        st.html(f'<p role="status"><b>{escape(about)}</b>: {escape(question.text)}</p>')
    else:
        st.html(f'<div class="rc-answer"><h2>{escape(question.text)}</h2></div>')
    answers, key = question.answers, f"{key}-ask-{question.about}-{hash(question)}"
    labels = [_label(question, each) for each in answers]
    if len(answers) > _MOST_BUTTONS:

        def chosen() -> None:
            if (place := st.session_state[key]) is not None:
                reply(answers[place])

        st.selectbox(
            literal(question.text),
            range(len(answers)),
            None,
            labels.__getitem__,
            key=key,
            on_change=chosen,
            label_visibility="collapsed",
            width=400,
        )
        return
    with st.container(horizontal=True, key=f"{key}-answers"):
        for place, (answer, label) in enumerate(zip(answers, labels, strict=True)):
            st.button(literal(label), key=f"{key}-{place}", on_click=reply, args=(answer,))


def _label(question: Question, answer: Answer) -> str:
    if answer.label or answer.meaning:
        return answer.label or capitalised(answer.meaning)
    if answer.value is None:
        return LABELS[answer.setting]
    is_yes_or_no = question.otherwise and len(question.options) == 1
    return f"Yes, {answer.value}" if is_yes_or_no else str(answer.value)


def with_answer(options: Mapping[str, Any], answer: Answer) -> dict[str, Any]:
    """Options as flags have them, with one more answer."""
    if answer.setting in REPEATABLE:
        return {**options, answer.setting: [*options.get(answer.setting, ()), *answer.values]}
    return {**options, answer.setting: answer.value}
