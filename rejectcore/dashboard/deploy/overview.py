"""The top of the page: the rule in plain words, and the policy file."""

from dataclasses import replace
from functools import partial

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.dashboard import downloads, state, widgets
from rejectcore.dashboard.deploy.choice import Choice, load_control
from rejectcore.dashboard.render import show_blocks, show_document
from rejectcore.deploy.names import usual_names
from rejectcore.deploy.policy import Policy, draft_policy
from rejectcore.io.meaning.examples import PAYMENTS_KEY
from rejectcore.present import answer, policy as described
from rejectcore.present.cautions import about_file
from rejectcore.present.document import Block, Caution, Cautions, Document, Headline, Section, note
from rejectcore.present.views import view_of

_SIMULATED = (
    "This rule comes from simulated data. Upload your own scores in the settings, or load a "
    "policy, before you decide real cases."
)


def show_rule(choice: Choice) -> None:
    policy, analysis = choice.policy, choice.analysis
    if choice.saved or analysis is None:
        rule = [Headline(described.headline(policy)), *described.policy_blocks(policy)]
        show_blocks([Section("answer", lambda: rule), Cautions(described.cautions(policy))])
        return

    def document(shown: Analysis) -> Document:
        draft = replace(choice, analysis=shown, refit=draft_policy(shown)).policy
        return [Section("answer", partial(_rule, shown, draft))]

    show_document(document, analysis)
    # The cautions rest on held-out cases, which would slow a held slider, so they wait for it.
    with st.container(key="deploy-cautions"):
        show_blocks([Cautions(_cautions(analysis))])


def _rule(analysis: Analysis, policy: Policy) -> list[Block]:
    view = view_of(analysis)
    promised = view.explanation(analysis)[: len(policy.promised)]
    gaps = described.policy_view(policy).gaps(policy)
    origin = described.origin(policy)
    # With amounts both name the costs.
    source = [each for each in answer.source(analysis) if each[1:-1] not in origin]
    sentences = note(origin, *promised, *source, gaps)
    return [Headline(described.headline(policy)), *view.zones(analysis, policy.names), sentences]


def _cautions(analysis: Analysis) -> list[Caution]:
    """Every caution, even one that Explore has as its headline, since Deploy's differs."""
    is_simulated = analysis.simulation or state.get("data") == PAYMENTS_KEY
    cautions = [*view_of(analysis).cautions(analysis), *about_file(analysis)]
    return [Caution(_SIMULATED), *cautions] if is_simulated else cautions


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
                choice.file_name,
                type="secondary" if choice.saved else "primary",
                help="The thresholds, the settings and what to expect. It holds no rows.",
                disabled=choice.lacks_names or (choice.breaks_cap and not choice.saved),
            )
        load_control()
        with st.popover("Name the decisions", icon=":material/edit:"):
            widgets.bound(
                st.text_input,
                "names",
                show=lambda words: words or "",
                read=lambda words: words.strip() or None,
                label=f"The words for {decisions}. The policy keeps them.",
                placeholder=example,
            )
