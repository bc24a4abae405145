"""The sidebar's choice of an amount column, and the costs for each unit of it."""

import streamlit as st

from rejectcore.dashboard import link, state, widgets
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.io.meaning.examples import PAYMENTS_KEY

TITLE = "Costs by amount"
_STOPS = [0.0, *widgets.ladder(-3, -1, (1, 1.5, 2, 3, 5, 7))[:-1], *widgets.steps(0.1, 2, 0.05)]
_SIGNED_STOPS = [*(-stop for stop in _STOPS[:0:-1] if stop <= 1), *(s for s in _STOPS if s <= 1)]
_PURPOSE = "Where a miss loses a payment or a loan, each size of case gets its own thresholds."


def cost_controls() -> None:
    for name in ("fp_per_amount", "fn_per_amount"):
        widgets.slider(name, _STOPS)
    widgets.slider("reject", widgets.COST_STOPS)
    for name, label in (("fp", "False positive, fixed part"), ("fn", "False negative, fixed part")):
        widgets.slider(name, widgets.COST_STOPS, label=label)


def further_costs() -> None:
    for name in ("tp_per_amount", "tn_per_amount"):
        widgets.slider(name, _SIGNED_STOPS)


def choose_column() -> None:
    st.caption(_PURPOSE)
    file: OpenFile | None = st.session_state.get("open_file")
    if state.get("data") != state.UPLOADED or file is None or file.table is None:
        example = {"data": PAYMENTS_KEY, "rule": None}
        st.button("Try it on simulated payments", on_click=lambda: state.update(**example))
        return
    proposal, key = file.reading().proposal, f"file-{file.id}-sidebar-amount"
    taken = {proposal.label, *proposal.scores[:1], *(proposal.counts or ())}
    columns = {at + 1: name for at, name in enumerate(file.table.names) if at not in taken}
    chosen = proposal.roles.get("amount")

    def changed() -> None:
        file.choose(amount=st.session_state[key])
        state.update(rule=None, way=link.COSTS)

    st.session_state[key] = None if chosen is None else chosen + 1
    st.selectbox(
        "Amount column",
        columns,
        None,
        columns.__getitem__,
        key=key,
        on_change=changed,
        placeholder="None",
    )


def rule_in_use() -> None:
    names = {"": "The table, unless it gains nothing"}
    names |= {key: each.name for key, each in state.methods().items() if state.is_given(each.needs)}
    widgets.choice(
        "rule",
        names,
        show=lambda _: state.adopted() or "",
        read=lambda kind: kind or None,
        help="Every page follows it. Validate tells which one to trust.",
    )
