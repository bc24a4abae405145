"""Explore: the answer's document, with the controls that only a page has."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.costs_within import USUAL_FACTOR
from rejectcore.analysis.what_if import cap_allowing
from rejectcore.dashboard import breakdown, downloads, glossary, models, state
from rejectcore.dashboard.menu import show_menu
from rejectcore.dashboard.render import Draw, Extras, show_document
from rejectcore.dashboard.text import paragraphs
from rejectcore.present import answer, costs_off, tables
from rejectcore.present.document import Document, Section, note
from rejectcore.wording import exact

_EXAMPLE_COSTS = "The costs are an example; set yours in the sidebar."
_FACTORS = (1.25, 1.5, USUAL_FACTOR, 3.0, 5.0)


def show_explore(analysis: Analysis) -> None:
    is_priced = analysis.settings.costs is not None and not analysis.settings.defer
    after: dict[str, Draw] = {
        "curve": partial(glossary.explain, "curve", "auc", *(["hull"] if is_priced else [])),
        "outcomes": partial(glossary.explain, "outcomes"),
        "zones": partial(
            downloads.table,
            "Download this table",
            partial(tables.zones_table, analysis),
            "zones.csv",
        ),
        "trade-off": partial(st.caption, "Click a point to make it the cap."),
        costs_off.KEY: _choose_factor,
    }
    if is_priced:
        after["rule-costs"] = partial(glossary.explain, "rules")
    extras = Extras(
        after=after,
        # The details are beside the cautions, and the breakdown has a column to choose first.
        instead={"menu": partial(show_menu, analysis), "details": lambda: None, "by": lambda: None},
        beside_cautions=partial(_beside_cautions, analysis),
        on_pick=dict.fromkeys(("trade-off-cost", "trade-off-error_rate"), _set_cap),
    )
    with st.spinner("Holding cases out"):
        answer.headline(analysis)
    factor = st.session_state.get("costs-within")
    show_document(partial(_document, factor=factor), analysis, extras)
    if analysis.has_rule:
        breakdown.show_section(analysis)


def _choose_factor() -> None:
    st.radio(
        "All the costs may be off by a factor of",
        _FACTORS,
        _FACTORS.index(USUAL_FACTOR),
        format_func=exact,
        key="costs-within",
        horizontal=True,
    )


def _document(analysis: Analysis, factor: float | None) -> Document:
    opening, *rest = answer.answer_document(analysis, costs_within=factor)
    assert isinstance(opening, Section)
    if not state.has_example_costs():
        return [opening, *rest]
    return [replace(opening, build=lambda: [*opening.blocks, note(_EXAMPLE_COSTS)]), *rest]


def _beside_cautions(analysis: Analysis) -> None:
    if details := answer.details(analysis):
        with st.popover("Details", type="tertiary"):
            st.html(paragraphs(details))
    models.offer_comparison(analysis)


def _set_cap(point: dict[str, Any]) -> None:
    state.update(max_reject_rate=cap_allowing(point["x"]))
    st.session_state["section-max_reject_rate"] = True
