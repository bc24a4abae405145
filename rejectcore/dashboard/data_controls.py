"""The sidebar's choice of data."""

import streamlit as st

from rejectcore.analysis.simulation import Simulation, simulate
from rejectcore.core import Cases
from rejectcore.dashboard import state, text, upload, widget_sync, widgets
from rejectcore.io.meaning.examples import (
    DIGITS,
    DIGITS_KEY,
    EXAMPLES,
    PAYMENTS,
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
_DISTANCES = widgets.steps(0.1, 6, 0.1)
_LEVELS = [0, 0.001, 0.002, 0.005, *widgets.steps(0.01, 0.09, 0.01), *widgets.steps(0.1, 1, 0.05)]


def choose_source() -> None:
    place = st.container()
    upload_name = upload.upload_controls()
    sources = {state.SIMULATED: "Simulated: two Gaussians"}
    examples = EXAMPLES | {PAYMENTS_KEY: PAYMENTS, DIGITS_KEY: DIGITS}
    sources |= {key: example.title for key, example in examples.items()}
    if state.get("defer") and "data" not in state.snapshot():  # from a link
        state.update(data=DIGITS_KEY)
    if cases := state.handed_over():
        sources[state.HANDED_OVER] = cases.name
    elif state.get("data") == state.HANDED_OVER:  # a link holds no data
        state.update(data=state.SIMULATED)
    if upload_name or state.get("data") == state.UPLOADED:
        sources[state.UPLOADED] = "Your file"
    with place:
        widgets.choice("data", sources, label="Data")
        if state.get("data") in examples:
            st.caption(text.literal(examples[state.get("data")].story))
    if upload_name and state.get("data") == state.UPLOADED:
        widget_sync.show("defer", state.defers())
        switch = widget_sync.on_edit("defer", state.choose_defer)
        st.toggle(key="defer", on_change=switch, **widgets.words_of("defer"))  # type: ignore[arg-type]
    if state.get("data") == state.SIMULATED:
        _scenario_controls()


def _scenario_controls() -> None:
    help_distance = "Between the class means, in standard deviations. Further is easier."
    widgets.slider("distance", _DISTANCES, label="Distance M", help=help_distance)
    help_level = "Added to the exact probabilities, so that they stop being exact."
    widgets.slider("level", _LEVELS, label="Noise level", help=help_level)


def further_scenario_controls() -> None:
    if state.get("data") != state.SIMULATED:
        return
    section = st.expander(
        "More of the simulation", key="section-simulation", on_change="rerun", type="compact"
    )
    if section.open:
        with section:
            widgets.choice("noise", _NOISES, label="Kind of noise")
            widgets.bound(st.number_input, "size", label="Sample size", step=100)
            widgets.bound(st.number_input, "seed", label="Seed", step=1)


def load() -> tuple[Cases | None, Simulation | None]:
    """The chosen data. There is none while an upload is awaited or has an open question."""
    source = state.get("data")
    if source == state.SIMULATED:
        return simulate(state.scenario())
    if source == state.UPLOADED:
        cases = upload.uploaded_cases()
        state.note_amounts(cases is not None and cases.amounts is not None)
        return cases, None
    if source == PAYMENTS_KEY:
        return payments_cases(state.get("by")), None
    if source == DIGITS_KEY:
        return digits_cases(), None
    return state.handed_over() if source == state.HANDED_OVER else example_cases(source), None
