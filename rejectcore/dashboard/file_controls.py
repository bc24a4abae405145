"""The questions about a file, the boxes that change how it is read, and its first rows."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from rejectcore.core.setting import NONE
from rejectcore.dashboard import asking, state
from rejectcore.dashboard.open_file import OpenFile, Reading
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.answer_forms import confidences_in, is_pattern
from rejectcore.io.meaning.choices import CHOICES, COUNTS, DECLINABLE, ROLES
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.questions import Answer, Question

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 5, 30, 80
_NONE = 0  # positions start at 1
_DIRECTIONS = {"higher": "Higher scores", "lower": "Lower scores"}
_SCALES = {
    "": "Judge by their range",
    "probability": "Probabilities",
    "percent": "Percentages, 0 to 100",
    "likelihood_ratio": "Likelihood ratios",
    "raw": "Only a ranking",
}


def ask(file: OpenFile, question: Question) -> None:
    def reply(answer: Answer) -> None:
        if answer.setting == "defer":
            state.choose_defer(True)
        else:
            file.answer(answer)

    asking.ask(question, reply, f"file-{file.id}")


def draw(file: OpenFile, reading: Reading) -> None:
    table, proposal = file.table, reading.proposal
    if table is not None:
        st.dataframe(_preview(table, proposal), hide_index=True, row_height=28)
    with st.container(horizontal=True):
        if len(file.sheets) > 1:
            sheet = table.sheet if table else file.choices.sheet
            _box(file, "sheet", {name: name for name in file.sheets}, sheet)
        if table is None:
            _skip(file)
            return
        if file.choices.defer:
            _deferring_choices(file, table, reading)
            return
        _main_choices(file, table, proposal)
    with st.container(horizontal=True):
        _further_choices(file, table, proposal)
        _codes(file)
        _skip(file)
    _switches(file, table, proposal)


def _main_choices(file: OpenFile, table: Table, proposal: Proposal) -> None:
    columns = dict(enumerate(table.names, 1))
    _box(
        file,
        "score",
        columns,
        _position(proposal.scores[0] if proposal.scores else None),
        file.with_score,
    )
    if proposal.counts is not None:
        counts = {name: at + 1 for name, at in zip(COUNTS, proposal.counts, strict=True)}
        for name, other in (COUNTS, COUNTS[::-1]):
            _box(
                file, name, columns, counts[name], _counts(name, counts[name], other, counts[other])
            )
    else:
        _box(file, "label", columns, _position(proposal.label))
        classes = proposal.classes.names if proposal.classes else ()
        positive = None if proposal.positive is None else classes[proposal.positive]
        _box(file, "positive", {name: name for name in classes}, positive)
    _box(file, "direction", _DIRECTIONS, file.choices.way)
    _box(file, "scale", _SCALES, file.choices.scale or "")


def _deferring_choices(file: OpenFile, table: Table, reading: Reading) -> None:
    proposal, columns = reading.proposal, dict(enumerate(table.names, 1))
    in_use = reading.cases.score_name if reading.cases else None
    patterns = [each for each in confidences_in(proposal) if is_pattern(table, each)]
    others = (name for at, name in enumerate(table.names) if at != proposal.label)
    sources = {name: name for name in (*patterns, *others)}
    _box(file, "score", sources, in_use, lambda new: {"scores": (new,)}, "Confidence")
    _box(file, "label", columns, _position(proposal.label))
    ways = {"higher": "Higher values", "lower": "Lower values"}
    _box(file, "direction", ways, file.choices.way, label="Surer answers have")
    for role in (role for role in ROLES if role != "amount"):
        _box(file, role, {_NONE: "None", **columns}, _position(proposal.roles.get(role)) or _NONE)
    _codes(file)
    _skip(file)


def _counts(name: str, own: int, other_name: str, other: int) -> Callable[[int], dict[str, Any]]:
    """Choosing the other box's column swaps the two."""
    return lambda new: {name: new, other_name: own if new == other else other}


def _further_choices(file: OpenFile, table: Table, proposal: Proposal) -> None:
    in_use = (proposal.label, *proposal.scores[:1])
    spare = {at + 1: name for at, name in enumerate(table.names) if at not in in_use}
    if proposal.counts is not None or not spare:
        return
    for role in ROLES:
        chosen = _position(proposal.roles.get(role)) or _NONE
        _box(file, role, {_NONE: "None", **spare}, chosen)
    if not proposal.scores:
        return
    key, main = f"file-{file.id}-more", proposal.scores[0] + 1
    st.session_state[key] = [at + 1 for at in proposal.scores[1:]]
    st.multiselect(
        "More scores",
        spare,
        format_func=spare.__getitem__,
        key=key,
        on_change=lambda: file.choose(scores=(main, *st.session_state[key])),
        placeholder="None",
        help="Other models' scores for the same cases, which Validate compares.",
    )


def _codes(file: OpenFile) -> None:
    key, setting = f"file-{file.id}-missing", CHOICES["missing"]

    def changed() -> None:
        codes = [code.strip() for code in st.session_state[key].split(";") if code.strip()]
        file.choose(missing=tuple(codes))

    st.session_state[key] = "; ".join(file.choices.codes)
    hint = "Scores or labels that mean none, separated by semicolons."
    st.text_input(
        setting.label, key=key, on_change=changed, placeholder="Such as -999", help=hint, width=200
    )


def _skip(file: OpenFile) -> None:
    key, setting = f"file-{file.id}-skip", CHOICES["skip"]
    st.session_state[key] = file.choices.skip or 0
    st.number_input(
        setting.label,
        min_value=0,
        key=key,
        on_change=lambda: file.choose(skip=st.session_state[key]),
        help=setting.help,
        width=160,
    )


def _switches(file: OpenFile, table: Table, proposal: Proposal) -> None:
    def switch_counts() -> None:
        spare = [at + 1 for at in range(len(table.names)) if at not in proposal.scores[:1]]
        if proposal.counts is None:
            file.choose(positive_counts=spare[-2], negative_counts=spare[-1], scores=main)
        else:
            file.choose(label=proposal.counts[0] + 1)

    main = tuple(at + 1 for at in proposal.scores[:1])
    switches = {
        CHOICES["strict"].label: (
            file.choices.strict,
            lambda: file.choose(strict=not file.choices.strict),
        )
    }
    if len(table.names) > 2:
        switches["Each row counts the positives and negatives of one score"] = (
            proposal.counts is not None,
            switch_counts,
        )
    with st.container(horizontal=True):
        for label, (is_on, switch) in switches.items():
            key = f"file-{file.id}-{label}"
            st.session_state[key] = is_on
            st.checkbox(label, key=key, on_change=switch)


def _box(
    file: OpenFile,
    name: str,
    options: Mapping[Any, str],
    chosen: Any,
    changes: Callable[[Any], dict[str, Any]] | None = None,
    label: str = "",
) -> None:
    """The reading owns the value, so the box shows what was proposed as well as what was chosen."""
    key = f"file-{file.id}-{name}"

    nothing = NONE if name in DECLINABLE else None  # or the question would come again

    def changed() -> None:
        new = st.session_state[key]
        if new is not None:
            file.choose(**(changes(new) if changes else {name: new or nothing}))

    st.session_state[key] = chosen if chosen in options else None
    st.selectbox(
        label or CHOICES[name].label,
        options,
        format_func=lambda option: options.get(option, ""),
        key=key,
        on_change=changed,
        placeholder="Choose",
        help=CHOICES[name].help if name in ROLES else None,
    )


def _position(column: int | None) -> int | None:
    return None if column is None else column + 1


def _preview(table: Table, proposal: Proposal) -> pd.DataFrame:
    """The cells as they are written, with the columns in use first."""
    roles = dict.fromkeys(proposal.scores, "score")
    roles |= {at: role.replace("_counts", "s") for role, at in proposal.columns.items()}
    others = [at for at in range(len(table.names)) if at not in roles]
    return pd.DataFrame(
        {
            table.names[at] + (f" (as {roles[at]})" if at in roles else ""): [
                cell[:_PREVIEW_LETTERS] for cell in table.head(at, _PREVIEW_ROWS)
            ]
            for at in [*roles, *others][:_PREVIEW_COLUMNS]
        }
    )
