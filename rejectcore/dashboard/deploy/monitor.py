"""The check on new cases, and the refit that it may end in."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from rejectcore.core import Cases, InputError
from rejectcore.core.errors import Remark
from rejectcore.core.setting import NONE
from rejectcore.dashboard import asking, breakdown, downloads, live, text
from rejectcore.dashboard.deploy import new_file
from rejectcore.dashboard.deploy.choice import take_up
from rejectcore.dashboard.render import show_blocks
from rejectcore.dashboard.typed import as_percent, as_share, required_number
from rejectcore.dashboard.workspace import Loaded
from rejectcore.deploy.check import Check, check_policy
from rejectcore.deploy.check_file import read_new_cases
from rejectcore.deploy.policy import Policy
from rejectcore.deploy.refit import Refit, refit_name, refit_policy
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import BREAKDOWN, CHOICES, REMEMBERED, REPEATABLE, Choices
from rejectcore.io.questions import AmbiguousFile, Answer, Question
from rejectcore.present.check import can_refit_as_it_is, evidence_blocks, verdict_blocks
from rejectcore.present.document import Text, note
from rejectcore.present.refit import command_after, refit_document
from rejectcore.present.report import check_report_html
from rejectcore.wording import exact

_FILE = "check-file"
_NUMBERS = {
    "prior": "Prevalence (%)",
    "floor": "Smallest change, in points",
    "checks": "Checks in a year",
}


@dataclass(eq=False)
class _Answer:
    check: Check | None = None
    cases: Cases | None = None
    problem: str = ""
    question: Question | None = None
    about_by: Question | str = ""  # why the check lacks the breakdown that was chosen
    wants_refit: bool = False
    refit: Refit | None = None


@dataclass(eq=False)
class _NewFile:
    source: NamedBytes
    table: Table | None = None
    sheets: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # widgets forget when the tab changes
    asked: object = None
    answer: _Answer = field(default_factory=_Answer)
    model: object = None  # whose columns were chosen

    @property
    def reading(self) -> dict[str, Any]:
        """The user's answers about the file, in the form of the command's flags."""
        given = {name: value for name, value in self.options.items() if value and name in CHOICES}
        if "score" in given:
            given["score"] = [given["score"]]
        for name in given.keys() & REPEATABLE:
            given[name] = [code.strip() for code in given[name].split(";")]
        return given

    def choose(self, name: str, value: Any) -> None:
        if name == "sheet":
            self.table, self.options = None, {}
        if name == "by":
            self.options.pop("dates", None)
        self.options[name] = value

    def reply(self, answer: Answer) -> None:
        name, value = answer.setting, answer.value
        if name in REPEATABLE:
            value = "; ".join(filter(None, [self.options.get(name), *answer.values]))
        if name == "prior":
            self.options["is_whole"], value = (
                value == NONE,
                None if value == NONE else exact(as_percent(value)),
            )
        self.choose(name, value)


def check_panel(policy: Policy, policy_file: str) -> None:
    """Does the policy hold on an uploaded file of new cases?"""
    file: _NewFile | None = st.session_state.get(_FILE)
    with st.container(key="check-result"):
        if file is not None:
            _show_file(file, policy, policy_file)
    first = "New cases, with labels for all, some or none of them"
    new_file.uploader(first if file is None else "Check another file", _FILE, _NewFile)


def _show_file(file: _NewFile, policy: Policy, policy_file: str) -> None:
    if file.model not in (None, model := new_file.model_of(policy)):
        file.options = {name: file.options[name] for name in file.options.keys() & {"sheet"}}
    file.model, asked = model, (policy, dict(file.options))
    if file.asked is None or (file.asked != asked and not live.is_dragging()):
        with st.spinner("Checking"):
            is_refitting = file.answer.wants_refit and file.answer.refit is None
            file.answer, file.asked = _answer(policy, file), asked
            file.answer.wants_refit = is_refitting  # which only waited for an answer
    answer = file.answer
    if answer.question is not None:
        asking.ask(answer.question, file.reply, "check", file.source.name)
    elif answer.check is None or answer.cases is None:
        text.error(f"{file.source.name}: {answer.problem}")
    else:
        _show(file, answer.check, answer.cases, policy_file)
        _show_breakdown(file, answer.check)
    if file.table is not None or file.sheets:
        with st.expander("Columns and limits", expanded=bool(answer.problem), type="compact"):
            _options(file, policy)


def _answer(policy: Policy, file: _NewFile) -> _Answer:
    """What is amiss with the breakdown alone does not hold up the check."""
    answer = _checked(policy, file, file.reading)
    if answer.check is not None or "by" not in file.reading:
        return answer
    plain = _checked(policy, file, file.reading | dict.fromkeys(BREAKDOWN))
    return replace(plain, about_by=answer.question or answer.problem)


def _checked(policy: Policy, file: _NewFile, reading: dict[str, Any]) -> _Answer:
    given = file.options
    try:
        if file.table is None:
            file.table = read_table(file.source, given.get("sheet"))
            file.sheets = file.table.sheets
        policy, cases = read_new_cases(policy, file.table, Choices.of(reading))
        prior, floor = (
            as_share(required_number(_NUMBERS[name], given[name])) if given.get(name) else None
            for name in ("prior", "floor")
        )
        checks = required_number(_NUMBERS["checks"], given.get("checks") or "1", is_count=True)
        check = check_policy(
            policy,
            cases,
            prior=NONE if prior is None and given.get("is_whole") else prior,
            floor=floor,
            checks=int(checks),
            rows=given.get("rows"),
        )
        return _Answer(check, cases)
    except AmbiguousFile as ambiguity:
        question = ambiguity.questions[0]
        if question.about == "sheet":
            file.sheets = question.options
        return _Answer(question=question)
    except InputError as error:
        return _Answer(problem=text.for_page(error))


def _show(file: _NewFile, check: Check, cases: Cases, policy_file: str) -> None:
    name, saved_as, command = file.source.name, refit_name(policy_file), None
    if can_refit_as_it_is(check):
        command = command_after(check, policy_file, name, file.reading, saved_as)
    st.html(text.as_html(verdict_blocks(check, name)))
    answer = file.answer
    with st.container(horizontal=True):
        if command and not check.cannot_refit and not answer.wants_refit:
            wish = (answer, "wants_refit", True)
            st.button("Refit on this file", type="primary", on_click=setattr, args=wish)
        downloads.button(
            "Download the check's report",
            lambda: check_report_html(check, cases, command),
            f"{Path(name).stem}-check.html",
        )
    if answer.wants_refit:
        with st.container(border=True):
            _show_refit(file, check, saved_as)
    cautions = (
        Text([notice], "caution") for notice in check.notices if not isinstance(notice, Remark)
    )
    remarks = (notice for notice in check.notices if isinstance(notice, Remark))
    show_blocks([*cautions, *evidence_blocks(check), note(cases.reading, *remarks)])
    if command:
        st.html(text.paragraphs(["The refit from a terminal:"], "note"))
        st.code(command, None, wrap_lines=True)


def _show_breakdown(file: _NewFile, check: Check) -> None:
    cases, trouble = file.answer.cases, file.answer.about_by
    assert cases is not None
    taken = (cases.score_name, cases.label_name, *(name for _, name in cases.notation.classes))
    spare = [name for name in (file.table.names if file.table else ()) if name not in taken]
    if spare:
        breakdown.column_box(spare, file.options.get("by"), partial(file.choose, "by"), "check-by")
    if trouble:
        breakdown.show_trouble(trouble, partial(file.choose, "dates"))
    elif check.breakdown is not None:
        breakdown.show_breakdown(check.breakdown)


def _show_refit(file: _NewFile, check: Check, saved_as: str) -> None:
    answer = file.answer
    assert file.table is not None
    try:
        if answer.refit is None:
            with st.spinner("Refitting"):
                prior, sure = map(check.changes.get, ("prior", "cap_confidence"))
                # The check's policy is in the file's unit of amounts already.
                given = Choices.of(
                    file.reading
                    | ({"amount_unit": "same"} if "amount_unit" in file.reading else {})
                )
                policy, cases = read_new_cases(check.policy, file.table, given, purpose="refit")
                answer.refit = refit_policy(policy, cases, prior=prior, cap_confidence=sure)
    except AmbiguousFile as ambiguity:
        asking.ask(ambiguity.questions[0], file.reply, "refit", file.source.name)
        return
    except InputError as error:
        text.error(error)
        return
    refit = answer.refit
    st.html(f'<div role="status">{text.as_html(refit_document(refit))}</div>')
    if refit.analysis.capacity and not refit.analysis.capacity.holds:
        return  # as a caution has said
    with st.container(horizontal=True):
        downloads.button("Download the new policy", refit.new.to_json, saved_as, type="primary")
        st.button(
            "Use it on this page",
            help="Decisions and exports then follow the new rule. Download it to keep it.",
            on_click=_take_up,
            args=(refit.new, saved_as),
        )


def _take_up(policy: Policy, name: str) -> None:
    take_up(Loaded(name, policy, is_restored=True))
    del st.session_state[_FILE]  # a check on the cases that it was fitted on would say nothing


def _options(file: _NewFile, policy: Policy) -> None:
    def bound(name: str, default: object = None) -> dict[str, Any]:
        key = f"check-{name}"
        st.session_state[key] = file.options.get(name) or default
        return {
            "key": key,
            "on_change": lambda: file.choose(name, st.session_state[key]),
            "width": 190,
        }

    if len(file.sheets) > 1:
        st.selectbox("Sheet", file.sheets, None, **bound("sheet"))
    if file.table is None:
        return
    usual, columns = "As in the policy", file.table.names
    row = st.container(horizontal=True)
    row.selectbox(CHOICES["score"].label, columns, None, placeholder=usual, **bound("score"))
    for role in ("label", *REMEMBERED):
        if role == "amount" and policy.settings.amount_costs is None:
            continue
        offered = [*columns]
        if role not in ("weight", "amount") and NONE not in offered:
            offered.append(NONE)
        row.selectbox(CHOICES[role].label, offered, None, placeholder=usual, **bound(role))
    row.text_input(CHOICES["missing"].label, placeholder="-999; open", **bound("missing", ""))
    if not policy.settings.defer:
        row.text_input("Positive class", placeholder=usual, **bound("positive", ""))
        row.text_input(
            _NUMBERS["prior"],
            placeholder="If down-sampled",
            help="The real percentage of positives. It needs a label in every row.",
            **bound("prior", ""),
        )
    row.text_input(
        _NUMBERS["floor"],
        placeholder="2, or less if rare",
        help="By default a share must move by 2 points, or by a quarter of itself if that is less.",
        **bound("floor", ""),
    )
    row.text_input(
        _NUMBERS["checks"],
        placeholder="1",
        help="False alarms stay under 5% over so many checks: 52 if you check weekly.",
        **bound("checks", ""),
    )
