"""The blended rule against the others, in each of the three experiments."""

import streamlit as st

from rejectcore.dashboard.render import side_by_side
from rejectcore.dashboard.text import paragraphs
from rejectcore.paper.blended_findings import BLENDED_KEY
from rejectcore.paper.page.rule_table import rule_table_html
from rejectcore.paper.page.shipped import shipped


def show_blended() -> None:
    for number, contest in enumerate(shipped().contests):
        st.subheader(contest.title, anchor=False)
        left, right = side_by_side(f"blended-{number}")
        left.html(rule_table_html(contest.table) + paragraphs([contest.scope], "note"))
        right.html(paragraphs(contest.losses))
    st.caption(BLENDED_KEY)
