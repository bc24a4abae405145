"""The choice of an amount column, and the costs for each unit of it."""

import streamlit as st

from rejectcore.dashboard import cost_controls as costs, link, state, widgets

TITLE = "Costs by amount"
_STOPS = [0.0, *widgets.ladder(-3, -1, (1, 1.5, 2, 3, 5, 7))[:-1], *widgets.steps(0.1, 2, 0.05)]
_PURPOSE = "Where a miss loses a payment or a loan, each size of case gets its own thresholds."


def cost_controls() -> None:
    costs.matrix("Fixed cost")
    costs.matrix("Plus, per amount", per_amount=True)
    with st.container(key="tracks", gap=None):
        for name in ("fp", "fn"):
            widgets.track(
                f"{name}_per_amount", _STOPS, caption=f"{costs.CAPTIONS[name]}, per amount"
            )
        widgets.track("reject", widgets.COST_STOPS, caption=costs.CAPTIONS["reject"])


def column_name() -> str:
    return str(state.workspace().columns.get("amount") or "")


def choose_column() -> None:
    st.caption(_PURPOSE)
    file = state.own_file()
    if file is None or file.table is None:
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
