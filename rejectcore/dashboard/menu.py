"""The menu of rules for a review capacity. A click adopts a row."""

from typing import Any

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.dashboard import state
from rejectcore.dashboard.text import as_html, paragraphs
from rejectcore.methods import CAPACITY
from rejectcore.present import tables


def show_menu(analysis: Analysis) -> None:
    table = tables.menu_table(analysis)
    weights = [offer.miss_weight for offer in analysis.menu]
    with st.container(key="menu", gap=None):
        with st.container(horizontal=True, wrap=False):
            st.html(_row(table.header, "rc-menu-head"))
        for number, (cells, kind) in enumerate(zip(table.rows, table.kinds, strict=True)):
            is_adopted = kind == analysis.settings.kind
            with st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key=f"menu-row-{number}"
            ):
                st.html(_row(cells, "rc-chosen" if is_adopted else ""))
                if number < len(weights):
                    _button("Use", weights[number], disabled=is_adopted, width=64)
    st.html(paragraphs([tables.menu_note(analysis)], "note"))


def show_choices(analysis: Analysis) -> None:
    """One button for each row of the menu, for a page that shows the rows' figures itself."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Use the rule for a miss that costs", width="content")
        for offer in analysis.menu:
            _button(tables.in_false_alarms(offer.miss_weight), offer.miss_weight)


def _button(label: str, weight: float, **look: Any) -> None:
    chosen = {"miss_weight": weight, "rule": CAPACITY.key}
    st.button(label, key=f"menu-{weight}", on_click=state.update, kwargs=chosen, **look)


def _row(cells: list[str], style: str) -> str:
    """A row of the menu as HTML, without the thresholds: the answer shows those once chosen."""
    spans = " ".join(f"<span>{as_html.cell(cell)}</span>" for cell in cells[:-1])
    return f'<div class="rc-menu {style}">{spans}</div>'
