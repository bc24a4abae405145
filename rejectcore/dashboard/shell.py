"""What surrounds every page: the navigation, the sidebar, and the one place that shows errors."""

import gc
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.simulation import Simulation, simulate
from rejectcore.core import Cases, InputError
from rejectcore.core.errors import Remark
from rejectcore.core.memo import cache_per_object
from rejectcore.dashboard import (
    data_controls,
    deferral_controls as deferral,
    live,
    models,
    place,
    preview,
    questions,
    state,
    text,
    upload,
    visit,
    widget_sync,
)
from rejectcore.dashboard.components import ASSETS
from rejectcore.dashboard.limit_controls import way_controls
from rejectcore.dashboard.menu import show_menu
from rejectcore.dashboard.render import show_blocks
from rejectcore.locations import APP_FOLDER
from rejectcore.present.document import Text

_PAGES_WITH_DATA = ("Explore", "Validate", "Deploy")
_PAGES = (*_PAGES_WITH_DATA, "Learn", "Paper")
LOADED_POLICY = "deploy-loaded"  # its key in the session
_PURPOSE = (
    "A classifier should not decide every case. This finds the two thresholds that send the "
    "doubtful ones to a person."
)
_NO_SIDEBAR = (ASSETS / "no_sidebar.css").read_text(encoding="utf-8")


@dataclass(frozen=True, eq=False)
class Workspace:
    """The data and the settings that the user has chosen."""

    cases: Cases
    settings: Settings
    simulation: Simulation | None

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.cases, self.settings, self.simulation)

    def reanalyse(self) -> Analysis:
        """The same source of data, under the settings as they are now."""
        if self.simulation is None:
            return _workspace(self.cases, None).analysis
        return _workspace(*simulate(state.scenario())).analysis


class _NoDataYet(Exception):
    """The page has nothing to show, and the reason is on screen already."""


# Set only while `run` is running a page.
_inputs: ContextVar[Workspace | Exception] = ContextVar("inputs")


def run() -> None:
    """Draws the frame, and the chosen page inside it."""
    _freeze_imports()
    widget_sync.start_run()
    live.start_run()
    preview.start_run()
    place.start_run()
    page = _navigation()
    st.set_page_config(
        page_title=f"{page.title} · rejectcore", layout="wide", initial_sidebar_state=340
    )
    st.logo(str(ASSETS / "logo.svg"))
    has_data = page.title in _PAGES_WITH_DATA
    st.html(f"<style>{_styles()}{'' if has_data else _NO_SIDEBAR}</style>")
    # One container whatever it holds, so that the page's charts keep their place and their zoom.
    with st.container(key="notices"):
        is_new = "settings" not in st.session_state
        for complaint in state.read_url():
            st.warning(text.literal(complaint))
        visit.arrive(is_new=is_new, has_data=has_data)
        purpose = st.empty()
        is_bare = not has_data or (page.title == "Deploy" and awaits_a_policy())
        inputs = _hidden_sidebar() if is_bare else _sidebar()
        is_at_work = state.get("way") and state.get("data") != state.SIMULATED
        if page.title == "Explore" and not (is_at_work or state.defers() or state.by_amount()):
            purpose.html(f'<p class="rc-purpose">{_PURPOSE}</p>')
        if isinstance(inputs, Workspace) and page.title == "Validate":
            show_blocks(
                Text([each], "caution")
                for each in inputs.cases.notices
                if not isinstance(each, Remark)
            )
    with st.sidebar:  # before the page, which may take long
        widget_sync.ask_for_receipt()

    token = _inputs.set(inputs)
    try:
        page.run()
    except InputError as error:
        text.error(error)
        inputs = error
    except state.Incomplete as incomplete:
        st.info(str(incomplete))
    except _NoDataYet:
        pass
    finally:
        _inputs.reset(token)
    preview.offer(inputs.reanalyse if isinstance(inputs, Workspace) else None)
    with st.sidebar:
        live.finish_run(visit.url_query() | place.url_query())
    widget_sync.finish_run()


def open_page() -> Workspace:
    """The first call of a page that shows the user's data.

    Any `InputError` that a page lets through is shown as a sentence, so pages need not catch it.
    """
    enter_page()
    inputs = _inputs.get()
    if isinstance(inputs, Exception):
        raise inputs
    return inputs


def awaits_a_policy() -> bool:
    """Whether Deploy has no data to show. The simulation is none until the user has touched it."""
    is_wanted = state.snapshot() and LOADED_POLICY not in st.session_state
    return state.get("data") == state.SIMULATED and not is_wanted


def analysis_if_any() -> Analysis | None:
    """The analysis, for a page that can do without one. If there is none, this shows why."""
    try:
        analysis = open_page().analysis
        return analysis if analysis.has_rule else ask_for_a_rule(analysis)
    except InputError as error:
        text.error(error)
    except state.Incomplete as incomplete:
        st.info(str(incomplete))
    except _NoDataYet:
        pass
    return None


def ask_for_a_rule(analysis: Analysis) -> NoReturn:
    """Shows the menu and stops a page that needs one of its rows to be chosen."""
    st.html(
        '<div class="rc-question"><h2>First choose one of the rules for your capacity.</h2></div>'
    )
    show_menu(analysis)
    raise _NoDataYet


def enter_page() -> None:
    """The first call of a page that needs no data."""
    # On a fresh server, Streamlit runs a linked page without app.py until navigation is declared.
    if _inputs.get(None) is None:
        _navigation()
        st.rerun()


def _navigation() -> StreamlitPage:
    pages = [
        st.Page(
            APP_FOLDER / "pages" / f"{title.lower()}.py", title=title, default=title == "Explore"
        )
        for title in _PAGES
    ]
    return st.navigation(pages, position="top")


def _sidebar() -> Workspace | Exception:
    with st.sidebar:
        data_place = st.container()
    with data_place:
        data_controls.choose_source()
    cases, simulation, problem = None, None, Exception()
    try:
        cases, simulation = data_controls.load()
        problem = _NoDataYet()
    except InputError as error:
        problem = error
    if cases is not None and (owner := state.note_score(cases)):
        models.show_set_aside(owner, cases.score_name)
    with st.sidebar:
        (deferral.way_controls if state.defers() else way_controls)(cases)
        data_controls.further_scenario_controls()
    if cases is None:
        return problem
    if state.way() is None:
        st.html(text.paragraphs(cases.notices, "caution") or "<span hidden></span>")
        (deferral if state.defers() else questions).ask_way()
        return problem
    try:
        workspace = _workspace(cases, simulation)
    except (InputError, state.Incomplete) as error:
        return error
    if (wanted := state.methods().get(state.get("rule"))) and wanted.why_not(cases):
        used = workspace.settings.method.phrase
        st.warning(f"{wanted.name} does not apply to these scores, so {used} is in use.")
    return workspace


def _workspace(cases: Cases, simulation: Simulation | None) -> Workspace:
    settings = state.settings(cases)
    if cases.amounts is not None and settings.amount_costs is None:
        cases = _without_amounts(cases)
    if settings.method.why_not(cases):
        settings = replace(settings, rule=state.usual_method().key)
    return Workspace(cases, settings, simulation)


@cache_per_object
def _without_amounts(cases: Cases) -> Cases:
    """So that no policy, report or command names a column that had no part in the rule."""
    columns = {role: values for role, values in cases.columns.items() if role != "amount"}
    names = {role: name for role, name in cases.column_names.items() if role != "amount"}
    return replace(cases, columns=columns, column_names=names, known_curve=cases.curve)


def _hidden_sidebar() -> Exception:
    # An uploader that is not drawn forgets its file.
    with st.sidebar:
        upload.upload_controls()
    return _NoDataYet()


@cache
def _styles() -> str:
    return "".join(
        (ASSETS / name).read_text(encoding="utf-8") for name in ("page.css", "answer.css")
    )


@cache
def _freeze_imports() -> None:
    """Streamlit collects garbage after every run; this spares it the libraries' objects."""
    gc.freeze()
