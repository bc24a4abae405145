"""The sidebar below the data: what the user knows, that way's controls, and the rest on demand."""

from collections.abc import Callable

import streamlit as st

from rejectcore.analysis.settings import CONFIDENCE
from rejectcore.core import MEASURES, Cases
from rejectcore.dashboard import (
    amount_controls as amounts,
    link,
    state,
    typed,
    widget_sync,
    widgets,
)
from rejectcore.dashboard.cost_controls import cost_controls, further_costs
from rejectcore.io.meaning.examples import PAYMENTS_KEY
from rejectcore.wording import percent

WAYS = {link.COSTS: "Costs", link.TARGETS: "Targets", link.CAPACITY: "Capacity"}
_CAP_STOPS = [
    0,
    0.001,
    0.002,
    0.005,
    0.01,
    0.015,
    *widgets.steps(0.02, 0.29, 0.01),
    *widgets.steps(0.3, 1, 0.05),
]
_OF_RIGHT_DECISIONS = ("tp", "tn", "tp_per_amount", "tn_per_amount")
_EXAMPLE_TARGETS = dict(zip(MEASURES, (95, 90, 99, 80), strict=True))


def choose_way(ways: dict[str, str]) -> str | None:
    way = state.way()
    widget_sync.show("way", way)
    st.segmented_control(
        "What do you know?",
        list(ways),
        format_func=ways.__getitem__,
        key="way",
        # No click can empty it, but after an interrupted run the browser may send its default.
        on_change=widget_sync.on_edit("way", lambda new: state.choose_way(new) if new else None),
        required=True,
        width="stretch",
    )
    return way


def way_controls(cases: Cases | None) -> None:
    if (way := choose_way(WAYS)) is not None:
        costs = amounts.cost_controls if state.by_amount() else cost_controls
        if state.has_amounts() and way != link.COSTS:
            st.caption("The amounts count only under Costs. Here every case counts the same.")
        {link.COSTS: costs, link.TARGETS: _targets, link.CAPACITY: cap}[way]()
    _prevalence(cases)
    if way is None:
        return
    has_costs = state.is_given("costs")
    capacity_section(way)
    if way == link.COSTS and state.get("data") != PAYMENTS_KEY:
        section(amounts.TITLE, amounts.choose_column, "amount")
    section("Today's thresholds", _current, *state.CURRENT)
    section("Volume", volume, "volume", "currency")
    if way == link.TARGETS:
        section("Costs as well", costs_as_well, "with_costs")
    if has_costs:
        section("Costs of right decisions", _further_costs, *_OF_RIGHT_DECISIONS)
        section("Reviewers who err", _reviewers, "reviewer_miss", "reviewer_false_alarm")
    (amounts.rule_in_use if state.by_amount() else rule_in_use)()


def _further_costs() -> None:
    further_costs()
    if state.by_amount():
        amounts.further_costs()


def capacity_section(way: str) -> None:
    if way == link.CAPACITY:
        section("How sure must the capacity be?", _cap_confidence, "cap_confidence")
    else:
        section("Review capacity", _optional_cap, "max_reject_rate")


def section(title: str, draw: Callable[[], None], *names: str) -> None:
    key = f"section-{names[0]}"
    st.session_state.setdefault(key, any(map(state.get, names)))
    part = st.expander(title, key=key, on_change="rerun", type="compact")
    if part.open:  # every widget that is drawn slows a rerun
        with part:
            draw()


def _prevalence(cases: Cases | None) -> None:
    is_simulated = state.get("data") == state.SIMULATED

    def changed(new: float | str | None) -> None:
        """One that is typed before an upload is meant for that file too."""
        state.update(prior=new, **({"sim_prior": new or 0.5} if is_simulated else {}))

    sample = float(f"{cases.curve.prior:.3g}") if cases else 0.5
    value = state.get("sim_prior" if is_simulated else "prior")
    hint = f"data: {percent(sample)[:-1]}" if cases else ""
    widgets.percent_slider(
        "prior", widgets.PRIOR_STOPS, value, changed, resting=sample, placeholder=hint
    )
    if cases is None or is_simulated or value is None:
        return
    st.button(
        f"Use the data's prevalence, {percent(sample)}",
        type="tertiary",
        icon=":material/undo:",
        on_click=lambda: state.update(prior=None, score_prior=None),
    )
    if state.get("score_prior") is not None and state.method().trusts_scores:
        st.button(
            "Ask again what the probabilities assume",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: state.update(score_prior=None),
        )


def cap() -> None:
    def changed(new: float | str | None) -> None:
        state.update(max_reject_rate=None if new == 1 and state.way() != link.CAPACITY else new)

    limit = state.get("max_reject_rate")
    widgets.percent_slider(
        "max_reject_rate", _CAP_STOPS, limit, changed, resting=1.0, placeholder="such as 10"
    )


def _optional_cap() -> None:
    cap()
    _cap_confidence()


def _cap_confidence() -> None:
    usual = state.get("confidence") if state.way() == link.TARGETS else CONFIDENCE
    hint = f"{typed.shown('cap_confidence', usual)}, or type none"
    widgets.number_box("cap_confidence", placeholder=hint)


def _reviewers() -> None:
    widgets.number_box("reviewer_miss")
    widgets.number_box("reviewer_false_alarm")


def _targets() -> None:
    for name, example in _EXAMPLE_TARGETS.items():
        widgets.number_box(name, placeholder=f"such as {example}")
    widgets.number_box("confidence")
    if sum(state.get(name) is not None for name in MEASURES) > 1:
        widgets.bound(st.checkbox, "joint")


def costs_as_well(draw: Callable[[], None] = cost_controls) -> None:
    widgets.bound(st.checkbox, "with_costs", label="Price the rule with these costs", show=bool)
    if state.get("with_costs"):
        draw()


def _current() -> None:
    for name in state.CURRENT:
        widgets.number_box(name)
    if sum(state.get(name) is None for name in state.CURRENT) == 1:
        st.caption("Type the other one too. For a single threshold, type it in both boxes.")


def volume() -> None:
    widgets.bound(
        st.number_input,
        "volume",
        value=None,
        format="%.0f",
        step=1000.0,
        placeholder="such as 200000",
    )
    widgets.bound(st.text_input, "period", read=lambda word: word.strip() or "month")
    if state.is_given("costs"):
        widgets.bound(st.text_input, "currency", placeholder="such as €")


def rule_in_use() -> None:
    methods = state.methods().items()
    names = {key: method.name for key, method in methods if state.is_given(method.needs)}
    if len(names) > 1 and (in_use := state.method().key) in names:
        widgets.choice(
            "rule",
            names,
            show=lambda _: in_use,
            help="Every page follows it. Validate tells which one to trust.",
        )
