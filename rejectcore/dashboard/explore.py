"""Explore: the answer's document, with the controls that only a page has."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.costs_within import USUAL_FACTOR
from rejectcore.analysis.what_if import cap_allowing
from rejectcore.dashboard import breakdown, by_hand, glossary, menu, models, rows, state
from rejectcore.dashboard.explore_layout import Layout
from rejectcore.dashboard.render import Draw, Extras, open_tab, show_document
from rejectcore.dashboard.text import paragraphs
from rejectcore.present import answer, costs_off
from rejectcore.wording import exact

_FACTORS = (1.25, 1.5, USUAL_FACTOR, 3.0, 5.0)


def show_explore(analysis: Analysis) -> None:
    after: dict[str, Draw] = {
        "trade-off": partial(st.caption, "Click a point to make it the cap."),
        costs_off.KEY: _choose_factor,
    }
    if analysis.has_rule:
        after["scores"] = partial(by_hand.show_handles, analysis, "scores")
    extras = Extras(
        after=after,
        beside_cautions=partial(_beside_cautions, analysis),
        on_pick=menu.ON_PICK | dict.fromkeys(("trade-off-cost", "trade-off-error_rate"), _set_cap),
    )
    with st.spinner("Holding cases out"):
        answer.headline(analysis)
    layout = partial(Layout, costs_within=st.session_state.get("costs-within"))
    show_document(lambda shown: layout(shown).top(), analysis, extras)

    def show_tab(title: str) -> None:
        show_document(lambda shown: layout(shown).tabs().get(title, []), analysis, extras)

    tabs: dict[str, Callable[[], None]] = {
        title: partial(show_tab, title) for title in layout(analysis).tabs()
    }
    if tabs:
        open_tab(tabs | {breakdown.TITLE: partial(breakdown.show_section, analysis)}, "explore-tab")
    show_document(lambda shown: layout(shown).bottom(), analysis, extras)
    rows.show_if_asked(analysis)


def _choose_factor() -> None:
    st.radio(
        "All the costs may be off by a factor of",
        _FACTORS,
        _FACTORS.index(USUAL_FACTOR),
        format_func=exact,
        key="costs-within",
        horizontal=True,
    )


def _beside_cautions(analysis: Analysis) -> None:
    details = st.popover("Details", type="tertiary", key="details", on_change="rerun")
    if details.open:
        with details:
            if sentences := answer.details(analysis):
                st.html(paragraphs(sentences))
            if analysis.settings.task == "two_classes":
                glossary.explain("outcomes", "curve", "auc")
            if analysis.settings.task == "two_classes" and analysis.settings.costs:
                glossary.explain("hull", "rules")
    models.offer_comparison(analysis)


def _set_cap(point: dict[str, Any]) -> None:
    state.update(max_reject_rate=cap_allowing(point["x"]))
