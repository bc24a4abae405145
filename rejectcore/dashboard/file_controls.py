"""The questions about a file, the boxes that change how it is read, and its first rows."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, get_args, get_origin

import pandas as pd
import streamlit as st

from rejectcore.core import InputError
from rejectcore.core.history import UNKNOWN
from rejectcore.core.setting import NONE
from rejectcore.dashboard import asking, sections, state, text, typed
from rejectcore.dashboard.open_file import COLUMN_CHOICES, OpenFile, Reading
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.answer_forms import confidences_in, is_pattern
from rejectcore.io.meaning.choices import CHOICES, COUNTS, DECLINABLE, REPEATABLE, ROLES
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.questions import Answer, Question

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 5, 30, 80
_NONE = 0  # positions start at 1
# These choices have their control in the first row, or beside what they change.
_ELSEWHERE = ("score", "label", "positive", "direction", "scale", "sheet", "by", *COUNTS)
_OF_TWO_CLASSES = ("amount", "amount_unit", "negative_amounts", "also_positive")
_BESIDE_COLUMNS = {"labelled_by": {NONE: "Chance", UNKNOWN: "Something not in the file"}}
_DIRECTIONS = {"higher": "Higher scores", "lower": "Lower scores"}
_SCALES = {
    "": "Judge by their range",
    "probability": "Probabilities",
    "percent": "Percentages, 0 to 100",
    "logit": "Logits",
    "log_probability": "Log-probabilities",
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


def show_first_rows(file: OpenFile, reading: Reading) -> None:
    if file.table is not None:
        st.dataframe(_preview(file.table, reading.proposal), hide_index=True, row_height=28)


def draw(file: OpenFile, reading: Reading) -> None:
    table, proposal = file.table, reading.proposal
    show_first_rows(file, reading)
    with st.container(horizontal=True):
        if len(file.sheets) > 1:
            sheet = table.sheet if table else file.choices.sheet
            _box(file, "sheet", {name: name for name in file.sheets}, sheet)
        if table is None:
            _typed_box(file, "skip")
            return
        if file.choices.defer:
            _deferring_choices(file, table, reading)
        else:
            _main_choices(file, table, proposal)
    _further_choices(file, table, proposal)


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
    _box(file, "scale", _SCALES, file.choices.scale or "")


def _counts(name: str, own: int, other_name: str, other: int) -> Callable[[int], dict[str, Any]]:
    """Choosing the other box's column swaps the two."""
    return lambda new: {name: new, other_name: own if new == other else other}


def _further_choices(file: OpenFile, table: Table, proposal: Proposal) -> None:
    """Every other declared choice has its control here, so a new one needs no code."""
    unfit = _OF_TWO_CLASSES if file.choices.defer else ()
    names = [name for name in CHOICES if name not in (*_ELSEWHERE, *unfit)]
    values = {role: table.names[at] for role, at in proposal.roles.items()} | file.options()
    given = ", ".join(
        f"{CHOICES[name].label.lower()} {_as_typed(values[name])}".removesuffix(" True")
        for name in names
        if name in values
    )
    place = sections.expander("More columns and answers", given, key=f"file-{file.id}-further")
    if not place.open:
        return
    with place:
        with st.container(horizontal=True, vertical_alignment="bottom", key="further-choices"):
            if not file.choices.defer and proposal.scores and proposal.counts is None:
                _more_scores(file, table, proposal)
            for name in names:
                _control(file, name, table, proposal, values.get(name))
        if not file.choices.defer and len(table.names) > 2:
            _counts_switch(file, table, proposal)


def _control(file: OpenFile, name: str, table: Table, proposal: Proposal, value: Any) -> None:
    setting, kind = CHOICES[name], CHOICES[name].unit.type
    if name in ROLES:
        in_use = (proposal.label, *proposal.scores[:1])
        spare = {at + 1: each for at, each in enumerate(table.names) if at not in in_use}
        if proposal.counts is None:
            _box(file, name, {_NONE: "None", **spare}, _position(proposal.roles.get(name)) or _NONE)
    elif name in COLUMN_CHOICES:
        words = {"": "Not said", **_BESIDE_COLUMNS.get(name, {NONE: "None"})}
        _box(file, name, words | {each: each for each in table.names}, value or "")
    elif get_origin(kind) is Literal:
        _box(file, name, {"": "Not said"} | {each: each for each in get_args(kind)}, value or "")
    elif kind is bool:
        key = f"file-{file.id}-{name}"
        st.session_state[key] = bool(value)
        st.checkbox(setting.label, key=key, on_change=partial(file.choose, **{name: not value}))
    else:
        _typed_box(file, name)


def _more_scores(file: OpenFile, table: Table, proposal: Proposal) -> None:
    key, main = f"file-{file.id}-more", proposal.scores[0]
    spare = {
        at + 1: name for at, name in enumerate(table.names) if at not in (main, proposal.label)
    }
    st.session_state[key] = [at + 1 for at in proposal.scores[1:]]
    st.multiselect(
        "More scores",
        spare,
        format_func=spare.__getitem__,
        key=key,
        on_change=lambda: file.choose(scores=(main + 1, *st.session_state[key])),
        placeholder="None",
        help="Other models' scores for the same cases, which Validate compares.",
    )


def _as_typed(value: Any) -> str:
    return "; ".join(value) if isinstance(value, list | tuple) else str(value or "")


def _typed_box(file: OpenFile, name: str) -> None:
    key, setting = f"file-{file.id}-{name}", CHOICES[name]

    def changed() -> None:
        entered = st.session_state[key].strip()
        value: Any = entered or None
        if name in REPEATABLE:
            value = tuple(filter(None, map(str.strip, entered.split(";"))))
        elif entered and setting.unit.type is int:
            try:
                value = int(typed.required_number(setting.label, entered, is_count=True))
            except InputError as error:
                st.session_state[f"{key}-refused"] = error
                return
        file.choose(**{name: value})

    st.session_state[key] = _as_typed(getattr(file.choices, setting.field))
    hint = setting.help.replace("Repeatable.", "Part several with semicolons.")
    st.text_input(setting.label, key=key, on_change=changed, help=hint, width=200)
    if refusal := st.session_state.pop(f"{key}-refused", None):
        text.error(refusal)


def _counts_switch(file: OpenFile, table: Table, proposal: Proposal) -> None:
    def switch() -> None:
        main = tuple(at + 1 for at in proposal.scores[:1])
        spare = [at + 1 for at in range(len(table.names)) if at + 1 not in main]
        if proposal.counts is None:
            file.choose(positive_counts=spare[-2], negative_counts=spare[-1], scores=main)
        else:
            file.choose(label=proposal.counts[0] + 1)

    key = f"file-{file.id}-counts"
    st.session_state[key] = proposal.counts is not None
    label = "Each row counts the positives and negatives of one score"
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
        format_func=lambda option: options.get(option, str(option)),
        key=key,
        on_change=changed,
        placeholder="Choose",
        help=None if name in _ELSEWHERE else CHOICES[name].help,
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
