"""Other models' scores for the same cases: finding them, and making one the score in use."""

import streamlit as st

from rejectcore.analysis.analysis import Analysis
from rejectcore.core.types import Direction, other_way
from rejectcore.dashboard import state
from rejectcore.dashboard.text import literal, paragraphs
from rejectcore.io.meaning.answer_forms import confidences_in
from rejectcore.io.meaning.examples import EXAMPLES
from rejectcore.locations import APP_FOLDER
from rejectcore.stats.delong import runs_backwards

TAB_KEY, TAB = "validate-topic", "Which model?"
_MOST_AT_ONCE = 20


def can_compare(analysis: Analysis) -> bool:
    file = state.own_file()
    if analysis.settings.defer:
        return bool(
            analysis.cases.compared or (file and len(confidences_in(file.reading().proposal)) > 1)
        )
    return bool(analysis.cases.rivals or (file and file.spare_scores))


def offer_comparison(analysis: Analysis) -> None:
    if can_compare(analysis) and st.button(
        "Compare models", type="tertiary", icon=":material/compare_arrows:"
    ):
        st.session_state[TAB_KEY] = TAB
        st.switch_page(APP_FOLDER / "pages" / "validate.py")


def choose_rivals() -> None:
    """The file's other numeric columns, any of which may be a model."""
    file = state.own_file()
    if file is None or file.table is None:
        return
    main, *rivals = (at + 1 for at in file.reading().proposal.scores)
    spare, names, key = file.spare_scores, file.table.names, f"file-{file.id}-rivals"
    st.session_state[key] = rivals
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Other scores to compare",
            sorted({*spare, *rivals}),
            format_func=lambda position: names[position - 1],
            key=key,
            on_change=lambda: file.choose(scores=(main, *st.session_state[key])),
            placeholder="Choose columns",
            wrap=True,
        )
        likely = [position for position, is_likely in spare.items() if is_likely][:_MOST_AT_ONCE]
        if likely and not rivals:
            label = (
                f"Compare with all {len(likely)}"
                if len(likely) > 1
                else f"Compare with “{names[likely[0] - 1]}”"
            )
            st.button(
                literal(label), type="primary", on_click=lambda: file.choose(scores=(main, *likely))
            )


def show_actions(
    analysis: Analysis, names: list[str], are_backwards: list[bool], ranking: list[int]
) -> None:
    """Turns a score that runs backwards round, or else offers the winner."""
    file, directions = state.own_file(), analysis.cases.all_directions
    backwards = [index for index, is_backwards in enumerate(are_backwards) if is_backwards]
    with st.container(horizontal=True):
        for index in backwards if file else ():
            assert file is not None
            other = other_way(directions[index])
            label = f"Take {other} values of “{names[index]}” as positive"
            position = file.reading().proposal.scores[index] + 1
            st.button(
                literal(label), type="primary", on_click=file.set_direction, args=(position, other)
            )
        if not backwards and ranking and (winner := ranking[0]):
            name = names[winner]
            st.button(literal(f"Use “{name}”"), type="primary", on_click=_use, args=(winner, name))


def show_set_aside(owner: str, score: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        sentence = f"Today's thresholds are for “{owner}”, so they are no baseline for “{score}”."
        st.html(paragraphs([sentence], "caution"), width="content")
        st.button(literal(f"Apply them to “{score}”"), on_click=state.claim_todays)


def _use(index: int, name: str) -> None:
    if file := state.own_file():
        file.choose(**file.with_score(file.reading().proposal.scores[index] + 1))
        return
    shown = EXAMPLES[state.get("data")].file
    state.update(
        data=next(key for key, each in EXAMPLES.items() if (each.file, each.score) == (shown, name))
    )


def choose_confidences(analysis: Analysis, winner: str) -> None:
    file = state.own_file()
    if file is None or file.table is None:
        return
    models = analysis.cases.compared or (analysis.cases,)
    directions = {cases.score_name: cases.direction for cases in models}
    main, *rivals = directions
    options = [name for name in confidences_in(file.reading().proposal) if name != main]
    if not options:
        return

    def use(names: list[str], turned: dict[str, Direction] | None = None) -> None:
        ways = [(name, (directions | (turned or {})).get(name, "higher")) for name in names]
        file.choose(scores=tuple(names), direction=ways[0][1], other_directions=tuple(ways[1:]))

    key = f"file-{file.id}-confidences"
    st.session_state[key] = [name for name in rivals if name in options]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Other confidences or models to compare",
            options,
            key=key,
            on_change=lambda: use([main, *st.session_state[key]]),
            placeholder="Choose columns",
            width=420,
        )
        for cases in models:
            if runs_backwards(cases.curve):
                name, other = cases.score_name, other_way(cases.direction)
                label = literal(f"Take {other} values of “{name}” as surer")
                st.button(label, on_click=use, args=([*directions], {name: other}))
        if winner != main and winner in rivals:
            order = [*dict.fromkeys([winner, *directions])]
            st.button(literal(f"Use “{winner}”"), type="primary", on_click=use, args=(order,))
