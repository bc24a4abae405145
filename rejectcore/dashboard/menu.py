"""The menu of rules for a review capacity: one curve, and a row for each of its points."""

from functools import partial
from string import ascii_uppercase
from typing import Any

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.dashboard import clicks
from rejectcore.dashboard.markup import Button
from rejectcore.dashboard.render import Extras, show_document
from rejectcore.methods import CAPACITY, CURRENT
from rejectcore.present import units
from rejectcore.present.document import Block, Chart, Row, Section, Table, note
from rejectcore.present.figures.menu import menu_figure
from rejectcore.present.rules import OVER_CAP
from rejectcore.present.terms import MISTAKES
from rejectcore.stats.folds import is_weighted
from rejectcore.wording import exact


def _pick(point: dict[str, Any]) -> None:
    if point.get("customdata"):
        clicks.use_menu_row(float(point["customdata"]))


ON_PICK = {"menu-curve": _pick}


def menu_sections(analysis: Analysis) -> list[Section]:
    chart = Chart(
        "menu-curve",
        lambda: menu_figure(analysis, ascii_uppercase[: len(analysis.menu)]),
        "Misses against false alarms, for each rule that fills the capacity",
        270,
        top_margin=36,
    )
    return [Section("menu", partial(_blocks, analysis)), Section("menu-chart", lambda: [chart])]


def show_menu(analysis: Analysis) -> None:
    def document(shown: Analysis) -> list[Block]:
        return [Row("menu", [[section] for section in menu_sections(shown)])]

    show_document(document, analysis, Extras(on_pick=ON_PICK))


def _blocks(analysis: Analysis) -> list[Block]:
    settings, rows, kinds = analysis.settings, [], list[str | None]()
    for letter, offer in zip(ascii_uppercase, analysis.menu, strict=False):
        is_adopted = offer.miss_weight == settings.miss_weight and settings.kind == CAPACITY.key
        use = Button.of("Use", f"menu {offer.miss_weight!r}", f"Use rule {letter}")
        counts = map(units.whole, analysis.mistakes(offer.table))
        rows.append([letter, *counts, "in use" if is_adopted else use])
        kinds.append(CAPACITY.key if is_adopted else None)
    if today := analysis.results.get(CURRENT.key):
        name = "Today" + (OVER_CAP if today.exceeds_cap else "")
        rows.append([name, *map(units.whole, analysis.mistakes(today.table)), ""])
        kinds.append(CURRENT.key)
    by_weight = ", by weight" if is_weighted(analysis.cases.curve) else ""
    return [
        Table(["Rule", *MISTAKES, ""], rows, kinds, settings.kind),
        note(
            "Each rule fits your capacity. Fewer misses take more false alarms.",
            f"Counts are {units.among(analysis)}{by_weight}, from the fitting data.",
            _when_best(analysis),
        ),
    ]


def _when_best(analysis: Analysis) -> str | None:
    weight = analysis.settings.miss_weight
    if weight is None or analysis.settings.kind != CAPACITY.key:
        return None
    return f"The one in use is best if a miss is {exact(weight)}× as bad as a false alarm."


def show_choices(analysis: Analysis) -> None:
    """One button for each row of the menu, for a page that shows the rows' figures itself."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Use the rule for a miss that is, beside a false alarm,", width="content")
        for weight in (offer.miss_weight for offer in analysis.menu):
            st.button(f"{exact(weight)}× as bad", on_click=clicks.use_menu_row, args=(weight,))
