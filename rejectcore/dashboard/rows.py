"""The 2×3 table whose cells open, and the window that shows the cases behind one."""

import numpy as np
import pandas as pd
import streamlit as st

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.cell_rows import rows_behind
from rejectcore.dashboard import clicks, state, text
from rejectcore.dashboard.markup import Button, asking_for_rows
from rejectcore.io.formats.opening import read_table
from rejectcore.io.meaning.examples import DIGITS, DIGITS_KEY, EXAMPLES, PAYMENTS, PAYMENTS_KEY
from rejectcore.locations import DATA_FOLDER
from rejectcore.present import cell_rows, units
from rejectcore.present.document import Table
from rejectcore.present.render.spreadsheet import rows_as_csv
from rejectcore.stats.folds import is_weighted
from rejectcore.wording import counted, percent

_MOST_SHOWN = 500
_NO_ROWS = "This file holds counts, or is too long to keep row by row, so it has no rows to show."


def cases_table(analysis: Analysis) -> Table:
    """The cases at hand, whatever the prevalence or the volume, so a count is that of its rows."""
    actions, counts = analysis.chosen.method.actions, analysis.chosen.counts
    zones, hint = [zone for zone in range(3) if actions[zone]], "Show these cases"
    rows = [
        [
            name,
            *(
                Button.of(
                    f"{units.whole(row[zone])} ({percent(row[zone] / row.sum())})",
                    asking_for_rows(zone, label),
                    hint,
                )
                for zone in zones
            ),
        ]
        for label, (name, row) in enumerate(
            zip(cell_rows.class_names(analysis), counts, strict=True)
        )
    ]
    by_weight = ", by weight" if is_weighted(analysis.cases.curve) else ""
    heads = (Button.of(actions[zone], asking_for_rows(zone), hint) for zone in zones)
    size = counted(analysis.cases.count, "case")
    return Table([f"These {size}{by_weight} (share of the row)", *heads], rows)


def show_if_asked(analysis: Analysis) -> None:
    if (asked := st.session_state.get(clicks.ROWS)) and analysis.has_rule:
        _window(analysis, *asked)


def close() -> None:
    st.session_state.pop(clicks.ROWS, None)


@st.dialog("The cases", width="large", on_dismiss=close)
def _window(analysis: Analysis, zone: int, label: int | None = None) -> None:
    cases = analysis.cases
    if cases.is_counted or not len(cases.scores):
        st.html(text.paragraphs([_NO_ROWS]))
        return
    found = rows_behind(analysis, zone, label)
    st.html(text.paragraphs([cell_rows.summary(analysis, found, zone, label)]))
    if not len(found.places):
        return
    with st.spinner("Finding their rows"):
        origin = _origin(analysis)
        shown = cell_rows.columns(analysis, found, zone, origin, _MOST_SHOWN)
    st.dataframe(pd.DataFrame(shown), hide_index=True, row_height=28, height="auto")

    def content() -> bytes:
        columns = cell_rows.columns(analysis, found, zone, origin)
        return rows_as_csv([[*columns], *zip(*columns.values(), strict=True)])

    with st.container(horizontal=True, vertical_alignment="center"):
        # No box can be typed in behind this window, so the rule is the one on screen.
        name = f"cases-{analysis.chosen.method.actions[zone].lower()}.csv"
        title = f"Download {counted(len(found.places), 'row')}"
        st.download_button(title, content, name, on_click="ignore", icon=":material/download:")
        if len(found.places) > _MOST_SHOWN:
            st.caption(f"The first {_MOST_SHOWN} are shown.")


def _origin(analysis: Analysis) -> cell_rows.Origin | None:
    size = len(analysis.cases.scores)
    if (file := state.own_file()) and file.table:
        numbered = file.numbered_cases()
        if len(numbered.scores) != size:  # a part of them fits the rule
            numbered = analyse(numbered, analysis.settings).cases
        return file.table, numbered.columns["row"]
    shipped = (EXAMPLES | {PAYMENTS_KEY: PAYMENTS, DIGITS_KEY: DIGITS}).get(state.get("data"))
    table = read_table(DATA_FOLDER / shipped.file) if shipped else None
    return (table, np.arange(size)) if table and table.rows == size else None
