"""The paper's open question: when does each rule win?"""

from html import escape
from typing import Any

import streamlit as st

from rejectcore.dashboard import live
from rejectcore.dashboard.render import side_by_side
from rejectcore.dashboard.text import paragraphs
from rejectcore.paper.advice import advice, advice_scope, map_tally
from rejectcore.paper.figures.winner_map import excess_figure, winner_figure
from rejectcore.paper.miscalibration import KINDS_KEY, MISCALIBRATIONS
from rejectcore.paper.page.shipped import shipped, show_provenance
from rejectcore.paper.winner_map import MAP_KEY, separation_name

_FAULTS = {fault.name: fault for fault in MISCALIBRATIONS}
_ROW = "paper-map-row"


def show_winners() -> None:
    result = shipped().winner_map
    items = "".join(map(_as_item, advice(result)))
    st.html(f"<ul>{items}</ul>{paragraphs([advice_scope(result)], 'note')}")
    distances = result.winners["distance"].unique().tolist()
    distance = st.segmented_control(
        "Separation of the simulated, balanced classes",
        distances,
        format_func=separation_name,
        default=distances[1],
        required=True,
        key="paper-map-distance",
        persist_state="session",
    )
    left, right = side_by_side("winners")
    with left:
        live.chart(
            winner_figure(result, distance),
            key="winners",
            description="The cheapest rule for each miscalibration and size of validation set",
            height=540,
            on_pick=_choose_row,
        )
        st.caption(f"{map_tally(result, distance)} {MAP_KEY}")
    with right:
        st.session_state.setdefault(_ROW, "Over-confident ×1.5")
        name = st.selectbox(
            "By how much? Choose a row, or click the map",
            list(_FAULTS),
            key=_ROW,
            persist_state="session",
        )
        live.chart(
            excess_figure(result, distance, _FAULTS[name]),
            key="excess",
            description="Each rule's cost above the Bayes rule's as the validation set grows",
            height=400,
            view=(distance, name),
        )
        st.caption(f"The Bayes rule knows the true probabilities; no rule beats it. {KINDS_KEY}")
    show_provenance("map")


def _as_item(sentence: str) -> str:
    choice, colon, evidence = map(escape, sentence.partition(": "))
    return f'<li>{choice}{colon}<span class="rc-note">{evidence}</span></li>'


def _choose_row(point: dict[str, Any]) -> None:
    if point["y"] in _FAULTS:
        st.session_state[_ROW] = point["y"]
