"""Explore: from scores and costs to a reject rule."""

import streamlit as st

from rejectcore.dashboard import explore, glossary, shell
from rejectcore.dashboard.answer import show_answer

analysis = shell.open_page().analysis
places = explore.Places()
places.keep(show_answer)

left, right = explore.side_by_side("rule")
with left:
    places.keep(explore.roc_chart)
    glossary.explain("roc", "auc", "hull")
with right:
    places.keep(explore.rule_costs)
    places.keep(explore.scores_chart)
    glossary.explain("reject")

left, right = explore.side_by_side("outcomes")
with left:
    st.subheader("Where the cases go", anchor=False)
    places.keep(explore.outcomes)
    glossary.explain("outcomes")
with right:
    st.subheader("If a review cost more, or less", anchor=False)
    places.keep(explore.reject_cost_chart)

shell.follow_sliders(places.fill)
explore.further_questions(analysis)
