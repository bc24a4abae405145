"""The settings below the data: what the user knows, that way's controls, and the rest on demand."""

from collections.abc import Callable

import streamlit as st

from rejectcore.analysis.settings import CONFIDENCE
from rejectcore.core import MEASURES, Cases
from rejectcore.dashboard import (
    amount_controls as amounts,
    data_controls,
    link,
    sections,
    state,
    typed,
    widget_sync,
    widgets,
)
from rejectcore.dashboard.cost_controls import cost_controls
from rejectcore.dashboard.sections import Folded, summary
from rejectcore.methods import BY_HAND
from rejectcore.wording import percent

WAYS = {link.COSTS: "Costs", link.TARGETS: "Targets", link.CAPACITY: "Capacity"}
_CAP_STOPS = [
    *(0, 0.001, 0.002, 0.005, 0.01, 0.015),
    *widgets.steps(0.02, 0.29, 0.01),
    *widgets.steps(0.3, 1, 0.05),
]
_EXAMPLE_TARGETS = dict(zip(MEASURES, (95, 90, 99, 80), strict=True))
_REVIEWERS = {"reviewer_miss": "misses", "reviewer_false_alarm": "false alarms"}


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
    parts = [capacity_section(way)]
    if way == link.COSTS and state.get("data") == state.UPLOADED:
        parts.append(Folded("amount", amounts.TITLE, amounts.choose_column, amounts.column_name()))
    parts.append(Folded("current", "Today's thresholds", _current, summary(*state.CURRENT)))
    parts.append(volume_section())
    if way == link.TARGETS:
        parts.append(costs_section(cost_controls, "fp", "fn", "reject"))
    if state.is_given("costs"):
        errors = (f"{summary(name)} {noun}" for name, noun in _REVIEWERS.items() if summary(name))
        parts.append(Folded("reviewers", "Reviewers who err", _reviewers, ", ".join(errors)))
    parts += [*rule_section(), *data_controls.further_scenario_section()]
    sections.show(parts)


def capacity_section(way: str) -> Folded:
    sure = summary("cap_confidence")
    if way == link.CAPACITY:
        return Folded("cap_confidence", "How sure must the capacity be?", _cap_confidence, sure)
    limit = summary("max_reject_rate")
    shown = f"{limit}, confidence {sure}" if limit and sure else limit
    return Folded("max_reject_rate", "Review capacity", _optional_cap, shown)


def volume_section() -> Folded:
    cases, currency = state.get("volume"), state.get("currency") if state.is_given("costs") else ""
    size = f"{cases:,.15g}" if isinstance(cases, float) else cases
    shown = [f"{size} a {state.get('period')}" if cases else "", currency and f"in {currency}"]
    return Folded("volume", "Volume", _volume, ", ".join(filter(None, shown)))


def costs_section(draw: Callable[[], None], *names: str) -> Folded:
    def controls() -> None:
        widgets.bound(st.checkbox, "with_costs", label="Price the rule with these costs", show=bool)
        if state.get("with_costs"):
            draw()

    counted = (*names, *filter(state.is_set, ("tp", "tn")))
    costs = ", ".join(typed.shown(name, state.get(name)) for name in counted)
    return Folded("with_costs", "Costs as well", controls, costs if state.get("with_costs") else "")


def rule_section() -> list[Folded]:
    """None where there is only one rule."""
    names = {key: each.name for key, each in state.methods().items() if state.is_given(each.needs)}
    in_use = state.adopted() or ""
    if state.by_amount():
        names = {"": "The table, unless it gains nothing"} | names
    if state.uses_hand():
        names[in_use := BY_HAND.key] = BY_HAND.name
    if len(names) < 2 or in_use not in names:
        return []

    def controls() -> None:
        widgets.choice(
            "rule",
            names,
            show=lambda _: in_use,
            read=lambda kind: kind or None,
            help="Every page follows it. Validate tells which one to trust.",
        )

    is_usual = in_use == ("" if state.by_amount() else state.usual_method().key)
    return [Folded("rule", "Rule", controls, "" if is_usual else names[in_use])]


def _prevalence(cases: Cases | None) -> None:
    is_simulated = state.get("data") == state.SIMULATED

    def changed(new: widgets.Typed) -> None:
        own = {"sim_prior": 0.5 if new is None else new} if is_simulated else {}
        state.update(prior=new, **own)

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
    if (assumed := state.get("score_prior")) is not None and state.method().trusts_scores:
        words = {"sample": "the data's", "real": "your prevalence"}.get(assumed) or percent(assumed)
        st.button(
            f"The probabilities assume {words}; ask again",
            type="tertiary",
            icon=":material/undo:",
            on_click=lambda: state.update(score_prior=None),
        )


def cap() -> None:
    def changed(new: widgets.Typed) -> None:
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
    hint = f"{typed.shown('cap_confidence', usual)}, or none"
    widgets.number_box("cap_confidence", placeholder=hint)


def _reviewers() -> None:
    for name in _REVIEWERS:
        widgets.number_box(name)
    st.caption("Reviewers get the hard cases, so their rates over all cases would be too low.")


def _targets() -> None:
    for name, example in _EXAMPLE_TARGETS.items():
        widgets.number_box(name, placeholder=f"such as {example}")
    widgets.number_box("confidence")
    if sum(state.get(name) is not None for name in MEASURES) > 1:
        widgets.bound(st.checkbox, "joint")


def _current() -> None:
    for name in state.CURRENT:
        widgets.number_box(name)
    if sum(state.get(name) is None for name in state.CURRENT) == 1:
        st.caption("Type the other one too. For a single threshold, type it in both boxes.")


def _volume() -> None:
    widgets.number_box("volume", placeholder="such as 200k")
    widgets.bound(st.text_input, "period", read=lambda word: word.strip() or "month")
    if state.is_given("costs"):
        widgets.bound(st.text_input, "currency", placeholder="such as €")
