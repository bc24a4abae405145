"""The top of the page: the rule in plain words, and the policy file."""

from dataclasses import replace
from html import escape

import streamlit as st

from rejectcore.analysis.result import Analysis
from rejectcore.dashboard import downloads, preview, state
from rejectcore.dashboard.answer import (
    bands_html,
    figure_tiles,
    show_caution_row,
    show_cautions,
    zone_cards,
)
from rejectcore.dashboard.deploy.choice import NAMES, POLICY_FILE, Choice, load_control
from rejectcore.dashboard.text import paragraphs
from rejectcore.deploy.names import usual_names
from rejectcore.deploy.policy import draft_policy
from rejectcore.io.examples import PAYMENTS_KEY
from rejectcore.present import answer, policy_text, promises
from rejectcore.present.amounts import tables as amount_tables
from rejectcore.present.cautions import Caution, cautions
from rejectcore.present.deferral import words as deferring
from rejectcore.present.deferral.cautions import cautions as deferring_cautions

_SIMULATED = (
    "This rule comes from simulated data. Upload your own scores in the sidebar, or load a policy, "
    "before you decide real cases."
)


def show_rule(choice: Choice) -> None:
    analysis = choice.analysis
    if choice.saved or analysis is None:
        st.html(_rule(choice))
        show_cautions([*map(Caution, policy_text.cautions(choice.policy))])
        return

    def markup(shown: Analysis) -> str:
        return _rule(replace(choice, analysis=shown, refit=draft_policy(shown)))

    preview.html(markup, analysis, key="answer")
    show_caution_row(analysis, _cautions, [])


def _rule(choice: Choice) -> str:
    policy, analysis = choice.policy, choice.analysis
    sentences, zones, tiles = [policy_text.origin(policy)], policy_text.zones(policy), ""
    bands = policy_text.bands(policy)
    if choice.saved or analysis is None:
        tiles = figure_tiles(policy_text.figures(policy))
        sentences.append(policy_text.expectation(policy))
    elif policy.settings.defer:
        sentences += deferring.explanation(analysis)[:-1]
    elif analysis.by_amount:
        bands = amount_tables.bands(analysis, policy.names)
    else:
        zones = policy_text.named(answer.zones(analysis), policy.names)
        sentences += [*promises.kept(analysis), answer.empty_band(analysis) or ""]
    sentences.append(policy_text.no_score(policy))
    rule = bands_html(bands) if bands else zone_cards(zones)
    return (
        f'<div class="rc-answer" aria-live="polite">'
        f"<h2>{escape(policy_text.headline(policy))}</h2>{rule}{tiles}"
        f"{paragraphs([' '.join(sentences)], 'rc-source')}</div>"
    )


def _cautions(analysis: Analysis) -> list[Caution]:
    if analysis.settings.defer:
        return deferring_cautions(analysis, with_notices=True)
    simulated = [Caution(_SIMULATED)] * bool(
        analysis.simulation or state.get("data") == PAYMENTS_KEY
    )
    return simulated + cautions(analysis, with_notices=True, with_headline=True)


def show_actions(choice: Choice) -> None:
    """The download, the loader and the names of the decisions."""
    defers = choice.policy.settings.defer
    decisions, example = "negative, review and positive", "approve, review, decline"
    if defers:
        decisions, example = "answer and defer", "auto, human"
    if choice.saved and choice.saved.names != usual_names(defers):
        example = choice.saved.names.text
    with st.container(horizontal=True):
        with st.container(width="content", gap=None):  # keeps its progress out of the row
            downloads.button(
                "Download the policy",
                lambda: choice.whole().to_json(),
                POLICY_FILE,
                type="secondary" if choice.saved else "primary",
                help="The thresholds, the settings and what to expect. It holds no rows.",
                disabled=choice.breaks_cap and not choice.saved,
            )
        load_control()
        with st.popover("Name the decisions", icon=":material/edit:"):
            st.text_input(
                f"The words for {decisions}. The policy keeps them.",
                placeholder=example,
                key=NAMES,
                persist_state="session",
            )
