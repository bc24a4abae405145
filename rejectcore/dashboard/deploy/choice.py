"""Which policy the page is about: the adopted rule, or one loaded from a file."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.capacity import require_within_cap
from rejectcore.core import Cases, InputError
from rejectcore.dashboard import state, text
from rejectcore.dashboard.kept import kept
from rejectcore.dashboard.restoring import has_own_data
from rejectcore.dashboard.workspace import Loaded
from rejectcore.deploy import policy_file
from rejectcore.deploy.policy import Policy, described_policy, draft_policy
from rejectcore.present import policy as policy_text

POLICY_FILE = "policy.json"
_PROBLEM, _LOADS = "deploy-load-problem", "deploy-loads"


@dataclass(frozen=True, eq=False)
class Choice:
    """What Deploy works from: an analysis, a loaded policy, or both."""

    analysis: Analysis | None
    refit: Policy | None  # a draft
    loaded: Loaded | None
    cases: Cases | None  # as they were read, of which the analysis may have fitted a part
    typed_names: str | None = None
    lacks_names: bool = False  # whether the typed ones are refused, so that nothing may leave

    @property
    def saved(self) -> Policy | None:
        """The loaded policy, if it is the one in use."""
        is_in_use = self.loaded and (self.loaded.in_use or self.refit is None)
        return self.loaded.policy if self.loaded and is_in_use else None

    @property
    def file_name(self) -> str:
        return self.loaded.name if self.loaded and self.saved else POLICY_FILE

    @property
    def policy(self) -> Policy:
        """Enough to decide with, at no cost in time."""
        policy = self.saved or self.refit
        assert policy is not None
        return self._named(policy)

    @property
    def is_refit(self) -> bool:
        """Whether the policy in use follows from the data and the settings now open."""
        mine, open_now = (
            each and (each.rule, each.digest, each.settings) for each in (self.policy, self.refit)
        )
        return mine == open_now

    def require_within_cap(self) -> None:
        """Before the policy is saved or exported."""
        if self.saved or self.analysis is None:
            self.policy.require_within_cap()
        else:
            require_within_cap(self.analysis.capacity, self.analysis.settings)

    @property
    def breaks_cap(self) -> bool:
        try:
            self.require_within_cap()
        except InputError:
            return True
        return False

    def whole(self) -> Policy:
        """The policy with its held-out figures, which a draft lacks."""
        if self.saved or self.analysis is None:
            return self.policy
        return self._named(self._held_out)

    @cached_property
    def _held_out(self) -> Policy:
        assert self.analysis is not None
        work, kind = partial(described_policy, self.analysis), self.analysis.settings.kind
        return kept("policy", self.analysis, "Holding cases out", work, kind)

    def _named(self, policy: Policy) -> Policy:
        names = policy.names
        if self.loaded and self.loaded.policy.names.are_deferring == names.are_deferring:
            names = self.loaded.policy.names
        names = names.or_given(self.typed_names)
        return policy if names == policy.names else replace(policy, names=names)


def choose(analysis: Analysis | None, cases: Cases | None) -> Choice | None:
    """Draws the state of a loaded policy, and lets the user pick. None without any rule."""
    space = state.workspace()
    loaded, refit = space.policy, draft_policy(analysis) if analysis else None
    with st.container(key="deploy-loaded-policy"):
        if problem := st.session_state.pop(_PROBLEM, None):
            text.error(problem)
        if loaded is not None:
            _show_loaded(loaded, refit)
        elif space.awaited_policy:
            _ask_for_policy(space.awaited_policy, has_other=refit is not None)
            return None
        if refit is None and loaded is None:
            return None
        return _with_typed_names(Choice(analysis, refit, loaded, cases))


def _ask_for_policy(name: str, *, has_other: bool) -> None:
    """After a reload, another rule must not take a loaded policy's place unseen."""
    sentence = f"This page was using {name}, which a link cannot hold. Load it again."
    st.html(text.paragraphs([sentence], "caution"))
    if has_other:
        forget = (state.workspace(), "awaited_policy", None)
        st.button("Use the rule for the data now open", on_click=setattr, args=forget)


def _with_typed_names(choice: Choice) -> Choice:
    typed = state.get("names") or None
    try:
        choice.policy.names.or_given(typed)
    except InputError as error:  # the page goes on, or the box to mend them would be gone
        text.error(error)
        return replace(choice, lacks_names=True)
    return replace(choice, typed_names=typed)


def _show_loaded(loaded: Loaded, refit: Policy | None) -> None:
    differs = refit is not None and loaded.policy.rule != refit.rule
    sentence = f"Loaded {loaded.name}."
    if refit is not None:
        sentence = f"Loaded {loaded.name}. "
        sentence += policy_text.against_refit(loaded.policy, refit)
    with st.container(border=refit is not None, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(text.paragraphs([sentence], "caution" if differs else "note"))
            unload = (state.workspace(), "policy", None)
            st.button("Unload", type="tertiary", on_click=setattr, args=unload)
        if refit is None or (not differs and loaded.in_use):
            return

        def picked() -> None:
            loaded.in_use = st.session_state["deploy-use"]

        options = {
            True: (text.literal(loaded.name), loaded.policy),
            False: (text.literal(f"The rule for {refit.data_name}, with these settings"), refit),
        }
        st.session_state["deploy-use"] = loaded.in_use
        st.radio(
            "The policy to use on this page",
            list(options),
            format_func=lambda is_loaded: options[is_loaded][0],
            captions=[text.literal(policy_text.zones_in_a_line(p)) for _, p in options.values()],
            key="deploy-use",
            on_change=picked,
            horizontal=True,
        )


def take_up(loaded: Loaded) -> None:
    space = state.workspace()
    space.policy, space.awaited_policy = loaded, None
    space.values.pop("names", None)


def load_control() -> None:
    key = f"deploy-load-{st.session_state.get(_LOADS, 0)}"
    with st.popover("Load a policy", icon=":material/upload:", key=key):
        label = "A saved policy"
        if has_own_data():
            label += ". Its costs and limits replace your settings."
        policy_uploader(label)


def policy_uploader(label: str) -> None:
    # A new key after each load empties the uploader and closes the panel around it.
    loads = st.session_state.get(_LOADS, 0)
    key = f"deploy-policy-upload-{loads}"

    def load() -> None:
        upload = st.session_state[key]
        if upload is None:
            return
        st.session_state[_LOADS] = loads + 1
        try:
            policy = policy_file.parsed(
                Policy, upload.read(policy_file.LARGEST_FILE), repr(upload.name)
            )
        except InputError as error:
            st.session_state[_PROBLEM] = str(error)
            return
        take_up(Loaded(upload.name, policy))

    st.file_uploader(label, key=key, on_change=load, max_upload_size=1)
