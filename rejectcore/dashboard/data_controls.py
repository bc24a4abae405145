"""The choice of data."""

import streamlit as st

from rejectcore.analysis.simulation import Simulation, simulate
from rejectcore.core import Cases
from rejectcore.dashboard import state, text, upload, widget_sync, widgets
from rejectcore.dashboard.sections import Folded, summary
from rejectcore.io.meaning.examples import (
    DIGITS,
    DIGITS_KEY,
    EXAMPLES,
    PAYMENTS,
    PAYMENTS_BY,
    PAYMENTS_KEY,
    digits_cases,
    example_cases,
    payments_cases,
)

_NOISES = {
    "gaussian": "Gaussian, of this variance",
    "uniform": "Uniform from 0, of this width",
    "uniform_centred": "Uniform around 0, of this width",
}
_ABOUT_THE_SIMULATION = (
    "The distance M lies between the class means, in standard deviations; further is easier. The "
    "noise is added to the exact probabilities."
)
_DISTANCES = widgets.steps(0.1, 6, 0.1)
_LEVELS = [0, 0.001, 0.002, 0.005, *widgets.steps(0.01, 0.09, 0.01), *widgets.steps(0.1, 1, 0.05)]


def choose_source() -> None:
    place = st.container()
    upload.upload_controls()
    sources = {state.SIMULATED: "Simulated: two Gaussians"}
    examples = EXAMPLES | {PAYMENTS_KEY: PAYMENTS, DIGITS_KEY: DIGITS}
    sources |= {key: example.title for key, example in examples.items()}
    if cases := state.workspace().cases:
        sources[state.HANDED_OVER] = cases.name
    if state.desk().upload:
        sources[state.UPLOADED] = "Your file"
    with place:
        widgets.choice("data", sources, label="Data")
        if state.get("data") in examples:
            st.caption(text.literal(examples[state.get("data")].story))
    if state.own_file():
        widget_sync.show("defer", state.defers())
        switch = widget_sync.on_edit("defer", state.choose_defer)
        st.toggle(key="defer", on_change=switch, **widgets.words_of("defer"))
    if state.get("data") == state.SIMULATED:
        widgets.slider("distance", _DISTANCES)
        widgets.slider("level", _LEVELS)


def further_scenario_section() -> list[Folded]:
    def controls() -> None:
        st.caption(_ABOUT_THE_SIMULATION)
        widgets.choice("noise", _NOISES, label="Kind of noise")
        widgets.required_box("size")
        widgets.required_box("seed")

    changed = (
        _NOISES[state.get("noise")].split(",")[0] if state.is_set("noise") else "",
        summary("size") and f"{summary('size')} cases",
        summary("seed") and f"seed {summary('seed')}",
    )
    part = Folded("simulation", "The simulation", controls, ", ".join(filter(None, changed)))
    return [part] if state.get("data") == state.SIMULATED else []


def load() -> tuple[Cases | None, Simulation | None]:
    """The chosen data. There is none while an upload is awaited or has an open question."""
    source = state.get("data")
    if source == state.SIMULATED:
        return simulate(state.scenario())
    if source == state.UPLOADED:
        return upload.uploaded_cases(), None
    if source == PAYMENTS_KEY:
        by = state.workspace().columns.get("by")
        return payments_cases(by if by in PAYMENTS_BY else None), None
    if source == DIGITS_KEY:
        return digits_cases(), None
    return state.workspace().cases or example_cases(source), None
