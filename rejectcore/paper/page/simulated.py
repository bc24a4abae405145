"""Figures 4 to 6, a rerun of them with other settings, and the way from a cell to Explore."""

from typing import Any

import streamlit as st

from rejectcore.core import InputError
from rejectcore.dashboard import live, state, text, visit
from rejectcore.dashboard.render import side_by_side
from rejectcore.paper import findings, storage, synthetic
from rejectcore.paper.figures.experiments import synthetic_figure
from rejectcore.paper.page.rule_table import rule_table_html
from rejectcore.paper.page.shipped import shipped, show_provenance
from rejectcore.paper.running import Runner
from rejectcore.paper.synthetic import FIGURE_NUMBERS, NOISE_NAMES, SyntheticSettings
from rejectcore.stats.scenario import GaussianScenario

_OWN_RUN = "paper-own-run"  # an option beside the distances, and where its result is kept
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
        visit.begin("the paper", "paper", {"tab": "simulated"})
        state.use_scenario(scenario)
        st.switch_page("pages/explore.py")
    st.caption(
        "Explore opens the cell's first data set under your own costs. "
        "The costs here are means over the paper's random ones."
    )


def _rerun_form() -> None:
    with st.form("paper-rerun", border=False):
        with st.container(horizontal=True):
            kept: dict[str, Any] = {"persist_state": "session"}
            distance = st.number_input("Distance", 0.1, 6.0, 3.0, 0.5, "%g", "paper-m", **kept)
            size = st.number_input("Cases", 20, 20_000, 1000, 100, key="paper-size", **kept)
            share = st.number_input("Validation, %", 1, 95, 23, key="paper-share", **kept)
            repeats = st.number_input("Data sets", 1, 30, 3, key="paper-repeats", **kept)
            seed = st.number_input("Seed", 0, 10**9, 0, key="paper-seed", **kept)
        if not st.form_submit_button("Run"):
            return
    place = st.empty()

    def show_progress(done: float) -> None:
        place.progress(done, "Simulating")

    try:
        settings = SyntheticSettings(
            distances=(distance,),
            size=size,
            validation_share=share / 100,
            repeats=repeats,
            seed=seed,
        )
        show_progress(0.0)
        result = synthetic.run_synthetic(settings, Runner(progress=show_progress))
    except InputError as error:
        with place:
            text.error(error)
        return
    st.session_state.update({_OWN_RUN: (settings, result), "paper-just-ran": True})
    st.rerun()
