"""Deciding an uploaded file. It and its copy live in this session's state, and nowhere else."""

import io
from dataclasses import dataclass, field
from html import escape
from typing import Any

import streamlit as st

from rejectcore.core import InputError
from rejectcore.core.setting import NONE
from rejectcore.dashboard import asking, downloads, live, state, text
from rejectcore.dashboard.asking import with_answer
from rejectcore.dashboard.deploy import new_file
from rejectcore.dashboard.naming import on_page
from rejectcore.deploy.apply import apply_policy, decided_name
from rejectcore.deploy.decider import Decided
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes, Source
from rejectcore.io.meaning.choices import CHOICES, REPEATABLE, Choices
from rejectcore.io.questions import AmbiguousFile, Answer, Question
from rejectcore.present.document import Table
from rejectcore.present.flags import flag, quoted
from rejectcore.present.render.html import Html

_FILE = "deploy-file"
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_LETTERS = 5, 7, 40
_PREVIEW_BYTES = 10_000_000  # a larger file is not read a second time just to be shown


@dataclass(frozen=True)
class _Copy:
    data: bytes
    decided: Decided
    preview: Table | None


@dataclass(eq=False)
class _File:
    """Kept apart from the widgets, which forget when the tab or the page changes."""

    name: str
    source: Source
    chosen: dict[str, str | None] = field(default_factory=dict)  # by the name of a flag
    offered: dict[str, tuple[str, ...]] = field(default_factory=dict)
    asked: object = None
    copy: _Copy | None = None
    problem: str = ""
    question: Question | None = None
    answers: dict[str, Any] = field(default_factory=dict)  # to the questions that it raised
    model: object = None  # whose columns were chosen

    def reply(self, answer: Answer) -> None:
        self.answers = with_answer(self.answers, answer)

    def belong_to(self, policy: Policy) -> None:
        """What was said of one model's columns would give its thresholds another's scores."""
        if self.model not in (None, model := new_file.model_of(policy)):
            kept = self.chosen.keys() & {"sheet", "skip", "column"}
            self.chosen, self.answers = {name: self.chosen[name] for name in kept}, {}
            self.offered = {name: self.offered[name] for name in self.offered.keys() & kept}
        self.model = model


def show_decide(policy: Policy, policy_file: str) -> None:
    file: _File | None = st.session_state.get(_FILE)
    with st.container(key="deploy-result"):
        if file is not None:
            _show_file(file, policy, policy_file)
    first = (
        "New cases with scores; labels are not needed. You get the same file back, with a decision "
        "column."
    )
    label = first if file is None else "Decide another file"
    new_file.uploader(label, _FILE, lambda source: _File(source.name, source))
    if file is None:
        _offer_open_file()


def _show_file(file: _File, policy: Policy, policy_file: str) -> None:
    file.belong_to(policy)
    asked = (
        policy.rule,
        policy.score_name,
        policy.other_columns,
        policy.scale,
        policy.notation,
        policy.names,
        dict(file.chosen),
        file.answers,
    )
    if file.asked is None or (file.asked != asked and not live.is_dragging()):
        with st.spinner("Deciding"):
            _decide(file, policy)
        file.asked = asked
    if file.question is not None:
        asking.ask(file.question, file.reply, "decide", file.name)
    elif file.copy is None:
        text.error(f"{file.name}: {file.problem}")
    _choices(file)
    if file.copy is not None:
        _show(file, file.copy, policy_file)


def _offer_open_file() -> None:
    if (opened := state.own_file()) is None:
        return
    file = _File(opened.name, opened.source, {"sheet": opened.choices.sheet})
    file.chosen["skip"] = str(opened.choices.skip or "")
    st.button(
        text.literal(f"Or decide {opened.name}, the file now open"),
        on_click=lambda: st.session_state.update({_FILE: file}),
    )


def _decide(file: _File, policy: Policy) -> None:
    file.copy, file.question, output = None, None, io.BytesIO()
    sheet, score = file.chosen.get("sheet"), file.chosen.get("score")
    skip = int(file.chosen.get("skip") or 0)
    try:
        amount = file.chosen.get("amount") if policy.roles else None
        answers = Choices.of(
            file.answers | {"predicted": file.chosen.get("predicted"), "amount": amount}
        )
        decided = apply_policy(
            policy,
            file.source,
            output,
            column=file.chosen.get("column") or "decision",
            score=score,
            sheet=sheet,
            skip=skip,
            answers=answers,
        )
    except AmbiguousFile as ambiguity:
        (question,) = ambiguity.questions
        if question.about == "sheet":
            file.problem, file.offered["sheet"] = question.text, question.options
        else:
            file.question = question
    except InputError as error:
        file.problem = text.for_page(error)
        if error.setting == "column":
            file.problem = f"{error.problem}; {error.fix}."
            file.chosen.setdefault("column", "")
        if error.setting in ("score", "amount"):
            file.offered[error.setting] = _columns(file.source, sheet, skip)
        if error.setting == "predicted":
            file.offered["predicted"] = (*_columns(file.source, sheet, skip), NONE)
    else:
        data = output.getvalue()
        file.copy = _Copy(data, decided, _preview(data, sheet, skip))


def _columns(source: Source, sheet: str | None, skip: int) -> tuple[str, ...]:
    try:
        return read_table(source, sheet, skip).names
    except InputError as error:
        text.error(error)
        return ()


def _preview(data: bytes, sheet: str | None, skip: int) -> Table | None:
    if len(data) > _PREVIEW_BYTES:
        return None
    try:
        table = read_table(NamedBytes("", data), sheet, skip)
    except InputError:
        return None
    *others, last = range(len(table.names))
    shown = [*others[: _PREVIEW_COLUMNS - 1], last]
    cells = [[_short(cell) for cell in table.head(column, _PREVIEW_ROWS)] for column in shown]
    header = [_short(table.names[column]) for column in shown]
    return Table(header, [list(row) for row in zip(*cells, strict=True)])


def _short(cell: str) -> str:
    return cell if len(cell) <= _PREVIEW_LETTERS else cell[: _PREVIEW_LETTERS - 1] + "…"


def _choices(file: _File) -> None:
    """Only the questions that this file has raised."""
    labels = {
        "sheet": "Sheet",
        "score": CHOICES["score"].label,
        "amount": "Amount column",
        "predicted": CHOICES["predicted"].label,
    }
    for about, label in labels.items():
        if not file.offered.get(about):
            continue
        key = f"deploy-choose-{about}"

        def changed(about: str = about, key: str = key) -> None:
            if about == "sheet":
                file.chosen.clear()
                file.offered.pop("score", None)
                file.offered.pop("amount", None)
            file.chosen[about] = st.session_state[key]

        st.session_state[key] = file.chosen.get(about)
        st.selectbox(label, file.offered[about], None, key=key, on_change=changed, width=320)
    if "column" in file.chosen:
        title = "deploy-choose-column"
        st.session_state[title] = file.chosen["column"]
        st.text_input(
            "Name of the new column",
            key=title,
            on_change=lambda: file.chosen.update(column=st.session_state[title]),
            width=320,
        )


def _show(file: _File, copy: _Copy, policy_file: str) -> None:
    decided, name = copy.decided, decided_name(file.name)
    st.html(
        f'<p role="status" style="margin:0"><b>{escape(decided.sentence)}</b> '
        f"{escape(f'{file.name}: {decided.reading}')}</p>"
        f"{text.paragraphs(decided.notices, 'caution')}"
    )
    downloads.button("Download the decided file", lambda: copy.data, name, type="primary")
    if copy.preview is not None:
        st.html(Html(on_page)([copy.preview]))  # without tools, since the whole file is above
    command = ["rejectcore", "apply", policy_file, file.name, "-o", name]
    command += [f"--{about}={value}" for about, value in file.chosen.items() if value]
    for about, given in file.answers.items():
        command += [
            f"{flag(about)}={value}" for value in (given if about in REPEATABLE else [given])
        ]
    st.html(text.paragraphs(["The same from a terminal, for a file of any size:"], "note"))
    st.code(" ".join(map(quoted, command)), None, wrap_lines=True)
