"""The rule by group and by month: on Explore, and under a check."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.breakdown import Breakdown
from rejectcore.core.setting import NONE
from rejectcore.dashboard import downloads, state, text
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.dashboard.render import show_blocks, show_document
from rejectcore.io.meaning.choices import CHOICES
from rejectcore.io.meaning.examples import PAYMENTS_BY, PAYMENTS_KEY
from rejectcore.io.questions import Question
from rejectcore.present import breakdown as words
from rejectcore.present.document import Section
from rejectcore.wording import capitalised

TITLE = "By group"
_NO_COLUMN = (
    "Upload a file with a further column, such as a country or a date, to see what the rule does "
    "in each group or month. The simulated payments have both."
)


def show_section(analysis: Analysis) -> None:
    if state.get("data") == PAYMENTS_KEY:
        columns = state.workspace().saved_columns
        column_box([*PAYMENTS_BY], columns.get("by"), lambda new: columns.update(by=new), "by")
        if analysis.breakdown is not None:
            _follow_sliders(analysis)
        return
    file = state.own_file()
    if file is None or not (spare := _spare(file)):
        st.html(text.paragraphs([_NO_COLUMN]))
        return
    kept = {} if file.choices.time not in (None, NONE) else {"dates": None}
    column_box(spare, file.choices.by, lambda new: file.choose(by=new, **kept), "by")
    if trouble := file.reading().about_by:
        show_trouble(trouble, lambda order: file.choose(dates=order))
    elif analysis.breakdown is not None:
        _follow_sliders(analysis)


def _spare(file: OpenFile) -> list[str]:
    proposal = file.reading().proposal
    taken = {
        *proposal.scores,
        *(proposal.counts or ()),
        None if file.choices.defer else proposal.label,
    }
    return [
        name for at, name in enumerate(file.table.names if file.table else ()) if at not in taken
    ]


def column_box(
    columns: list[str], chosen: object, choose: Callable[[str | None], None], key: str
) -> None:
    key = f"column-{key}"
    st.session_state[key] = chosen if chosen in columns else None
    st.selectbox(
        CHOICES["by"].label,
        columns,
        None,
        key=key,
        on_change=lambda: choose(st.session_state[key]),
        placeholder="A column, such as a country or a date",
        width=340,
    )


def show_trouble(trouble: Question | str, reply: Callable[[str], None]) -> None:
    """A problem, or the question about the order of dates."""
    if isinstance(trouble, str):
        text.error(trouble)
        return
    st.html(f'<p role="status"><b>{escape(trouble.text)}</b></p>')
    answers = {each: each.replace("-", " ") for each in trouble.options}
    with st.container(horizontal=True):
        for value, label in (answers | {NONE: trouble.otherwise}).items():
            st.button(capitalised(label), key=f"dates-{value}", on_click=reply, args=(value,))


def _follow_sliders(analysis: Analysis) -> None:
    assert analysis.breakdown is not None
    show_document(
        lambda shown: [Section("by-group", lambda: words.blocks(shown.breakdown))], analysis
    )
    _offer_all(analysis.breakdown)


def show_breakdown(breakdown: Breakdown) -> None:
    """Shows a breakdown that no slider moves."""
    show_blocks(words.blocks(breakdown), words.heading(breakdown.by))
    _offer_all(breakdown)


def _offer_all(breakdown: Breakdown) -> None:
    if (count := len(breakdown.whole.values)) > len(breakdown.shown):
        every = partial(words.table, breakdown, folded=False)
        downloads.table(f"Download all {count:,} rows", every, "breakdown.csv")
