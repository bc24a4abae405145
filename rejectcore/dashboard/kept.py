"""Slow results, kept for this session until the data or a setting changes."""

import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Cases, InputError, Progress
from rejectcore.dashboard import live, typed

T = TypeVar("T")

SEED_LABEL = "Seed of the folds and the refits"
_QUIET_SECONDS = 0.4  # quicker work needs no progress bar
_STEP_SECONDS = 0.1
_WAITING = (
    '<p class="rc-note" style="position:fixed;top:4rem;right:2rem;z-index:9;opacity:1;margin:0;'
    'padding:0.2rem 0.7rem;border-radius:1rem;background:#5b616b;color:white" role="status">'
    "Let go of the slider to update</p>"
)


@dataclass(frozen=True)
class _Entry:
    cases: weakref.ref[Cases]  # a replaced upload must be free to go
    inputs: object
    result: Any


def seed(*, is_strict: bool = False) -> int:
    """Text that is no seed counts as 0, unless `is_strict` has it refused."""
    try:
        entered = st.session_state.get("validate-seed", "").strip() or "0"
        return int(typed.required_number(SEED_LABEL, entered, is_count=True))
    except InputError:
        if is_strict:
            raise
        return 0


def kept(
    name: str, analysis: Analysis, doing: str, work: Callable[[Progress], T], also: object = None
) -> T:
    """The result of `work`, which must not hold on to the data.

    While a slider is held, the last result stays, and the container keyed `validate-NAME` fades.
    """
    entries: dict[str, _Entry] = st.session_state.setdefault("validate-results", {})
    inputs = (analysis.settings.options | {"rule": None}, seed(), also)
    entry = entries.get(name)
    # Always one element, so that the charts below keep their place.
    place = st.container(key=f"status-{name}")
    status = place.empty()
    if entry is None or entry.cases() is not analysis.cases or entry.inputs != inputs:
        if entry is not None and live.is_dragging():
            status.html(_faded(name) + _WAITING)
        else:
            # The spinner covers the steps that cannot report, such as a sort.
            with place, st.spinner(doing):
                result = work(_progress_bar(status, name))
            entry = entries[name] = _Entry(weakref.ref(analysis.cases), inputs, result)
            status.empty()
    latest: T = entry.result
    return latest


def _progress_bar(status: DeltaGenerator, name: str) -> Progress:
    due, bar = time.monotonic() + _QUIET_SECONDS, None

    def report(done: float) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        due = time.monotonic() + _STEP_SECONDS
        if bar is None:
            place = status.container()
            place.html(_faded(name))
            bar = place.empty()
        # Drawing also lets Streamlit abandon this work for a newer setting.
        bar.progress(done)

    return report


def _faded(name: str) -> str:
    return f"<span hidden></span><style>.st-key-validate-{name} {{opacity: 0.45}}</style>"
