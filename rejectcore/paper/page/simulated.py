"""Figures 4 to 6, a rerun of them with other settings, and the way from a cell to Explore."""

from typing import Any

import streamlit as st

from rejectcore.core import InputError
from rejectcore.dashboard import live, state, text, visit
from rejectcore.dashboard.render import side_by_side
from rejectcore.dashboard.typed import required_number
from rejectcore.dashboard.workspace import Workspace
from rejectcore.paper import findings, storage, synthetic
from rejectcore.paper.figures.experiments import synthetic_figure
from rejectcore.paper.page.rule_table import rule_table_html
from rejectcore.paper.page.shipped import shipped, show_provenance
from rejectcore.paper.running import Runner
from rejectcore.paper.synthetic import FIGURE_NUMBERS, NOISE_NAMES, SyntheticSettings
from rejectcore.stats.scenario import GaussianScenario

_OWN_RUN = "paper-own-run"  # an option beside the distances, and where its result is kept
_COSTS = {"fp": 25.0, "fn": 40.0, "reject": 5.0, "tp": -5.0, "tn": -2.0}
_FORM = {"Distance": "3", "Cases": "1000", "Validation, %": "23", "Data sets": "3", "Seed": "0"}
_MOST = {"Distance": 6, "Cases": 20_000, "Validation, %": 95, "Data sets": 30, "Seed": 10**9}
_FIGURE, _LEVEL = "paper-figure", "paper-level"


def show_simulated() -> None:
    with st.container(horizontal=True, gap="medium"):
        chosen = _choose_figure()
        noise = st.segmented_control(
            "Added to the exact probabilities",
            list(NOISE_NAMES),
            format_func=NOISE_NAMES.__getitem__,
            default="gaussian",
            required=True,
            key="paper-noise",
            persist_state="session",
        )
    if chosen == _OWN_RUN:
        settings, result = st.session_state[_OWN_RUN]
        label = settings.label
    else:
        record = storage.load_provenance("synthetic")
        settings = SyntheticSettings(distances=(chosen,), seed=record.seed)
        result, label = shipped().synthetic, record.label
    (distance,) = settings.distances

    left, right = side_by_side("simulated")
    with right:
        st.session_state.setdefault(_LEVEL, 0.5)
        level = st.select_slider(
            "Noise level (or click the chart)", settings.levels, key=_LEVEL, persist_state="session"
        )
        _show_cell(result, settings.scenario(distance, noise, level))
    with left:
        live.chart(
            synthetic_figure(result, distance, noise, level),
            key="simulated",
            description="Each rule's mean cost as the noise grows",
            height=400,
            view=(settings, noise),
            on_pick=lambda point: st.session_state.update({_LEVEL: float(point["x"])}),
        )
        st.caption(f"Lower is better; a negative cost is a gain. {label}")
    with st.expander("Rerun with other settings"):
        _rerun_form()
    show_provenance("synthetic")


def _choose_figure() -> Any:
    names: dict[Any, str] = {
        distance: f"{distance:g} (figure {number})" for distance, number in FIGURE_NUMBERS.items()
    }
    if _OWN_RUN in st.session_state:
        names[_OWN_RUN] = f"{st.session_state[_OWN_RUN][0].distances[0]:g} (your run)"
    # A widget's value can only be set before it is drawn, and a run ends further down.
    if st.session_state.pop("paper-just-ran", False):
        st.session_state[_FIGURE] = _OWN_RUN
    st.session_state.setdefault(_FIGURE, 3.0)
    return st.segmented_control(
        "Distance between the classes",
        list(names),
        format_func=names.__getitem__,
        required=True,
        key=_FIGURE,
        persist_state="session",
    )


def _show_cell(result: synthetic.SyntheticResult, scenario: GaussianScenario) -> None:
    st.html(
        text.paragraphs(findings.cell_sentences(result, scenario))
        + rule_table_html(findings.cell_table(result, scenario))
    )
    if st.button("Open this cell in Explore", type="primary"):
        example = Workspace(state.scenario_values(scenario) | _COSTS | {"way": "costs"})
        visit.begin(example, "the paper", "paper", {"tab": "simulated"})
        st.switch_page("pages/explore.py")
    st.caption(
        "Explore opens the cell's first data set under one matrix of costs from the paper's "
        "range. The costs here are means over its random ones."
    )


def _read(label: str, entered: str) -> float:
    number = required_number(label, entered, is_count=label not in ("Distance", "Validation, %"))
    if number > _MOST[label] or (number <= 0 and label != "Seed"):
        raise InputError(
            f"“{label}” is {entered}", f"type a number above 0, up to {_MOST[label]:,}"
        )
    return number


def _rerun_form() -> None:
    with st.form("paper-rerun", border=False):
        with st.container(horizontal=True):
            entered = {
                label: st.text_input(label, usual, key=f"paper-{label}", persist_state="session")
                for label, usual in _FORM.items()
            }
        if not st.form_submit_button("Run"):
            return
    place = st.empty()

    def show_progress(done: float) -> None:
        place.progress(done, "Simulating")

    try:
        distance, size, share, repeats, seed = (_read(*each) for each in entered.items())
        settings = SyntheticSettings(
            distances=(distance,),
            size=int(size),
            validation_share=share / 100,
            repeats=int(repeats),
            seed=int(seed),
        )
        show_progress(0.0)
        result = synthetic.run_synthetic(settings, Runner(progress=show_progress))
    except InputError as error:
        with place:
            text.error(error)
        return
    st.session_state.update({_OWN_RUN: (settings, result), "paper-just-ran": True})
    st.rerun()
