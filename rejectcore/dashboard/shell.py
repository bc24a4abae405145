"""What surrounds every page: the navigation, the sidebar, and the one place that shows errors."""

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
    by_hand,
    data_controls,
    deferral_controls as deferral,
    live,
    models,
    place,
    preview,
    questions,
    restoring,
    rows,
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
from rejectcore.present import first_look
from rejectcore.present.document import Text

_PAGES_WITH_DATA = ("Explore", "Validate", "Deploy")
_PAGES = (*_PAGES_WITH_DATA, "Evaluate", "Learn", "Paper")
_PURPOSE = (
    "A classifier should not decide every case. This finds the two thresholds that send the "
    "doubtful ones to a person."
)
_NO_SIDEBAR = (ASSETS / "no_sidebar.css").read_text(encoding="utf-8")


@dataclass(frozen=True, eq=False)
class Inputs:
    """The data and the settings that the user has chosen."""

    cases: Cases
    settings: Settings
    simulation: Simulation | None
    tries_hand: bool  # whether dragged thresholds are the rule even before they are in use

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.cases, self.settings, self.simulation)

    def reanalyse(self) -> Analysis:
        """The same source of data, under the settings as they are now."""
        cases, simulation = simulate(state.scenario()) if self.simulation else (self.cases, None)
        return _inputs_of(cases, simulation, self.tries_hand).analysis


class _NoDataYet(Exception):
    """The page has nothing to show, and the reason is on screen already."""


# Set only while `run` is running a page.
_inputs: ContextVar[Inputs | Exception] = ContextVar("inputs")


def run() -> None:
    """Draws the frame, and the chosen page inside it."""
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
        is_new = "desk" not in st.session_state
        for complaint in state.read_url():
            st.warning(text.literal(complaint))
        if is_new:
            _open_given()
        visit.arrive(is_new=is_new, has_data=has_data)
        purpose = st.empty()
        if unmet := has_data and restoring.restore_loaded_policy():
            st.warning(text.literal(unmet))
        is_bare = not has_data or (page.title == "Deploy" and awaits_a_policy())
        is_explore = page.title == "Explore"
        inputs, cases = (_hidden_sidebar(), None) if is_bare else _sidebar(is_explore)
        if not is_explore:
            rows.close()
        if isinstance(inputs, Inputs) and not is_explore:
            by_hand.show_reminder()
        if is_explore and state.get("data") == state.SIMULATED and not state.desk().own:
            purpose.html(f'<p class="rc-purpose">{_PURPOSE}</p>')
        if isinstance(inputs, Inputs) and page.title == "Validate":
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
    if is_explore and cases and isinstance(inputs, _NoDataYet | state.Incomplete):
        show_blocks([first_look.charts(cases, defers=state.defers())], live.view_of(cases))
    preview.offer(inputs.reanalyse if isinstance(inputs, Inputs) else None)
    with st.sidebar:
        view = f"{page.title} {place.url_query().get('lesson')} {id(state.workspace())}"
        live.finish_run(visit.url_query() | place.url_query(), view)
    widget_sync.finish_run()


def open_page() -> Inputs:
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
    space = state.workspace()
    is_wanted = space.values and not (space.policy or space.awaited_policy)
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


def _open_given() -> None:
    try:
        upload.open_given()
    except InputError as error:  # the policy has changed since the server started
        text.error(error)


def _sidebar(is_explore: bool) -> tuple[Inputs | Exception, Cases | None]:
    """Draws the settings, and whatever must be asked before the page can answer."""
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
    visit.offer_earlier_settings()
    if cases is None:
        return problem, None
    if state.way() is None:
        st.html(text.paragraphs([first_look.sentence(cases, defers=state.defers())]))
        cautions = (each for each in cases.notices if not isinstance(each, Remark))
        st.html(text.paragraphs(cautions, "caution") or "<span hidden></span>")
        (deferral if state.defers() else questions).ask_way()
        return problem, cases
    try:
        inputs = _inputs_of(cases, simulation, is_explore)
    except (InputError, state.Incomplete) as error:
        return error, cases
    if (wanted := state.methods().get(state.get("rule"))) and wanted.why_not(cases):
        used = inputs.settings.method.phrase
        st.warning(f"{wanted.name} does not apply to these scores, so {used} is in use.")
    return inputs, cases


def _inputs_of(cases: Cases, simulation: Simulation | None, tries_hand: bool) -> Inputs:
    settings = state.settings(cases, tries_hand=tries_hand)
    if cases.amounts is not None and settings.amount_costs is None:
        cases = _without_amounts(cases)
    if settings.method.why_not(cases):
        settings = replace(settings, rule=state.usual_method().key)
    return Inputs(cases, settings, simulation, tries_hand)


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
        (ASSETS / name).read_text(encoding="utf-8")
        for name in ("page.css", "answer.css", "explore.css")
    )
