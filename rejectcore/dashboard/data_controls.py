"""The sidebar's choice of data."""

import streamlit as st

from rejectcore.analysis.result import Simulation
from rejectcore.analysis.sources import EXAMPLES, example_dataset, simulate
from rejectcore.dashboard import state, text, upload, widgets
from rejectcore.io.dataset import Dataset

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
    sources |= {key: example.title for key, example in EXAMPLES.items()}
    if dataset := state.handed_over():
        sources[state.HANDED_OVER] = dataset.name
    elif state.get("data") == state.HANDED_OVER:  # a link holds no data
        state.update(data=state.SIMULATED)
    if upload_name or state.get("data") == state.UPLOADED:
        sources[state.UPLOADED] = "Your file"
    with place:
        widgets.choice("Data", "data", sources)
        if state.get("data") in EXAMPLES:
            st.caption(text.literal(EXAMPLES[state.get("data")].story))
    if state.get("data") == state.SIMULATED:
        _scenario_controls()


def _scenario_controls() -> None:
    section = st.expander(
        "Shape the simulation", key="section-simulation", on_change="rerun", type="compact"
    )
    if not section.open:  # every widget that is drawn slows a rerun
        return
    with section:
        help_distance = "Between the class means, in standard deviations. Further is easier."
        widgets.slider("Distance M", "distance", _DISTANCES, help=help_distance)
        help_level = "Added to the exact probabilities, so that they stop being exact."
        widgets.slider("Noise level", "level", _LEVELS, help=help_level)
        widgets.choice("Kind of noise", "noise", _NOISES)
        widgets.bound(st.number_input, "Sample size", "size", step=100)
        widgets.bound(st.number_input, "Seed", "seed", step=1)


def load() -> tuple[Dataset | None, Simulation | None]:
    """The chosen data. There is none while an upload is awaited or has an open question."""
    source = state.get("data")
    if source == state.SIMULATED:
        return simulate(state.scenario())
    if source == state.UPLOADED:
        return upload.uploaded_dataset(), None
    return state.handed_over() if source == state.HANDED_OVER else example_dataset(source), None
