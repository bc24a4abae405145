"""The Evaluate page: a file, and thresholds or a policy to judge on it. It needs no costs.

Its inputs are the options of `rejectcore evaluate`, and are kept apart from the other pages'.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from rejectcore.analysis.evaluation import Evaluation
from rejectcore.analysis.evaluation_options import EVALUATION_SETTINGS, OWN
from rejectcore.core import MEASURES, InputError
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.setting import NONE
from rejectcore.dashboard import (
    asking,
    downloads,
    evaluate_link,
    link,
    sections,
    state,
    text,
    typed,
)
from rejectcore.dashboard.deploy.new_file import uploader
from rejectcore.dashboard.handed_over import FROM_NOTEBOOK
from rejectcore.dashboard.naming import LABELS
from rejectcore.dashboard.render import show_blocks
from rejectcore.deploy.evaluation import evaluate_table
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes, Source
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import CHOICES, ROLES
from rejectcore.io.questions import AmbiguousFile, Answer
from rejectcore.locations import DATA_FOLDER
from rejectcore.present.document import note
from rejectcore.present.evaluation import evaluation_document
from rejectcore.present.records.evaluation import evaluation_record
from rejectcore.present.report import evaluation_report_html

_KEY = "evaluation-inputs"
_EXAMPLE = DATA_FOLDER / "marker_validation.csv"
_PURPOSE = (
    "Upload scores with their true labels, for the AUC and the curves. Add two thresholds or a "
    "saved policy, for each zone's sensitivity, specificity and predictive values. Nothing is "
    "fitted, and no costs are needed."
)
_BOXES = typed.THRESHOLDS
_TWO_CLASSES = (*MEASURES, "max_reject_rate", "confidence", "prior", "fp", "fn", "reject")
_NO_NUMBERS = ("defer", "currency")
_DEFERRING = ("max_error", "max_reject_rate", "confidence", "error", "reject")


@dataclass(eq=False)
class Inputs:
    """What the user has given. `options` has it as flags do, but the thresholds box by box."""

    source: Source | None = None
    options: dict[str, Any] = field(default_factory=dict)
    policy: Policy | None = None
    policy_name: str = ""
    policy_problem: str = ""
    fingerprint: str = ""  # of the upload; before there is one, of the file that a link is about
    _table: tuple[object, Table] | None = None
    _evaluation: tuple[object, Evaluation] | None = None

    @property
    def name(self) -> str:
        return (
            self.source.name if isinstance(self.source, NamedBytes) else Path(str(self.source)).name
        )

    @property
    def defers(self) -> bool:
        return bool(self.policy.settings.defer if self.policy else self.options.get("defer"))

    def open(self, source: Source) -> None:
        """What was said of another file's columns does not carry over, nor that it defers."""
        fingerprint = link.fingerprint(source.data) if isinstance(source, NamedBytes) else ""
        if fingerprint != self.fingerprint or not fingerprint:
            is_afresh = self.source is None or self.options.get("defer")
            self.clear(*(self.options if is_afresh else CHOICES))
        self.source, self.fingerprint = source, fingerprint
        self._table, self._evaluation = None, None

    def load_policy(self, file: NamedBytes) -> None:
        try:
            self.policy, self.policy_problem = Policy.from_json(file.data), ""
        except InputError as error:
            self.policy_problem = f"{file.name}: {text.for_page(error)}"
            return
        self.policy_name = file.name
        self.clear(*_BOXES, *EVALUATION_SETTINGS)  # which would override the policy's own

    def clear(self, *names: str) -> None:
        self.options = {name: each for name, each in self.options.items() if name not in names}

    def answer(self, answer: Answer) -> None:
        if answer.setting == "score":
            answer = answer._replace(value=[*answer.values])
        elif answer.setting == "direction" and isinstance(answer.value, tuple):
            answer = answer._replace(value=[*answer.value])
        elif answer.value is None:
            answer = answer._replace(value=True)
        self.options = asking.with_answer(self.options, answer)

    def table(self) -> Table:
        assert self.source is not None
        part = self.options.get("sheet"), self.options.get("skip")
        if self._table is None or self._table[0] != part:
            self._table = part, read_table(self.source, *part)
        return self._table[1]

    def evaluation(self) -> Evaluation:
        """It is worked out again only when an input has changed."""
        given = self._given()
        key = repr(sorted(given.items())), self.policy and self.policy.file_digest
        if self._evaluation is None or self._evaluation[0] != key:
            self._evaluation = key, evaluate_table(self.table(), given, self.policy)
        return self._evaluation[1]

    def _given(self) -> dict[str, Any]:
        given = dict(self.options)
        for name in given.keys() & {*_BOXES, *EVALUATION_SETTINGS}:
            typed.check(name, None if (name, given[name]) == ("prior", NONE) else given[name])
        cuts = [given.pop(box) for box in _BOXES if box in given]
        if len(cuts) == 1 and not self.defers:
            raise InputError("There is only one threshold", "type the other, or the same one twice")
        return given | ({"thresholds": (cuts[0], cuts[-1])} if cuts else {})


def _first_inputs() -> Inputs:
    """What a notebook judged, or else the file that the other pages have open, as they read it."""
    if FROM_NOTEBOOK and (given := FROM_NOTEBOOK[0]).settings is None:
        options = dict(given.options)
        cuts = dict(zip(_BOXES, options.pop("thresholds", ()), strict=False))
        if options.get("defer"):
            cuts.pop("current_lower", None)
        return Inputs(given.source, options | cuts, given.policy, "the policy from Python")
    if (file := state.own_file()) is None:
        fingerprint, options = evaluate_link.read()
        return Inputs(options=options, fingerprint=fingerprint)
    columns = {name: each for name, each in file.options().items() if name not in ("amount", "by")}
    columns |= {"defer": True} if file.choices.defer else {}
    return Inputs(file.source, columns, fingerprint=state.workspace().fingerprint)


def show_evaluate() -> None:
    if _KEY not in st.session_state or st.session_state[_KEY].source is None:
        st.session_state[_KEY] = _first_inputs()
    inputs: Inputs = st.session_state[_KEY]
    controls, results = st.container(key="evaluate").columns([1, 3], gap="large")
    with results:
        _show_results(inputs)
    with controls:
        _show_controls(inputs)
    if inputs.fingerprint:
        evaluate_link.write(inputs.fingerprint, inputs.options)


def _show_results(inputs: Inputs) -> None:
    if inputs.source is None:
        st.html('<div class="rc-question"><h2>Judge thresholds that you already have.</h2></div>')
        st.html(text.paragraphs([_PURPOSE]))
        if inputs.fingerprint:
            st.info("This link has the settings for a file. Upload that file again to use them.")
        st.button("Try it on a simulated cohort", on_click=_open_example, args=(inputs,))
        return
    try:
        with st.spinner("Reading the file"):
            evaluation = inputs.evaluation()
    except AmbiguousFile as ambiguity:
        asking.ask(ambiguity.questions[0], inputs.answer, "evaluate")
        return
    except InputError as error:
        text.error(error)
        return
    show_blocks([note(evaluation.cases.reading), *evaluation_document(evaluation)], id(evaluation))
    with st.container(horizontal=True):
        downloads.button(
            "Download the report",
            lambda: evaluation_report_html(evaluation, inputs.policy),
            "evaluation.html",
        )
        downloads.button(
            "Download the figures as JSON",
            lambda: json.dumps(evaluation_record(evaluation), indent=2, allow_nan=False),
            "evaluation.json",
        )


def _open_example(inputs: Inputs) -> None:
    inputs.open(_EXAMPLE)
    inputs.policy = None
    inputs.options = {"score": ["marker"], "current_lower": 15.0, "current_upper": 30.0}


def _show_controls(inputs: Inputs) -> None:
    uploader("Cases with scores and labels", "evaluate-file", inputs.open)
    if inputs.source is None:
        return
    st.text(f"{inputs.name} (simulated)" if inputs.source is _EXAMPLE else inputs.name)
    if inputs.policy:
        st.text(f"Judging {inputs.policy_name}")
        st.button("Remove the policy", on_click=lambda: setattr(inputs, "policy", None))
    else:
        if inputs.defers:
            _number_box(inputs, "current_upper", "Threshold")
        else:
            st.markdown(f"**{LABELS['thresholds']}**")
            for place, name in zip(st.columns(2), _BOXES, strict=True):
                with place:
                    _number_box(inputs, name, LABELS[name])
        uploader(LABELS["policy"], "evaluate-policy-file", inputs.load_policy)
    if inputs.policy_problem:
        text.error(inputs.policy_problem)
    for title, show, summary in (
        ("Targets, a cap or costs", _show_limits, _limits_given(inputs)),
        ("Columns", _show_columns, ""),  # the answer's first line names them
    ):
        key = f"evaluate-{show.__name__}"
        section = sections.expander(title, summary, key=key, is_compact=False)
        if section.open:
            with section:
                show(inputs)


def _limits_given(inputs: Inputs) -> str:
    return ", ".join(
        f"{LABELS[name]} {typed.shown_with_percent(name, value)}"
        for name, value in inputs.options.items()
        if name in EVALUATION_SETTINGS and name not in _NO_NUMBERS
    )


def _show_limits(inputs: Inputs) -> None:
    usual = _DEFERRING if inputs.defers else _TWO_CLASSES
    by_amount = [*PER_AMOUNT][:2] if "amount" in inputs.options else []
    given = [
        name for name in EVALUATION_SETTINGS if name in inputs.options and name not in _NO_NUMBERS
    ]
    for name in dict.fromkeys([*usual, *by_amount, *given]):
        _number_box(inputs, name, f"{LABELS[name]}{', %' if typed.is_percent(name) else ''}")
    if not inputs.defers:
        st.checkbox(
            LABELS["grey_zone"], help=OWN["grey_zone"].help, **_bound(inputs, "grey_zone", False)
        )


def _show_columns(inputs: Inputs) -> None:
    if not inputs.policy:
        st.toggle("Answer or defer", **_bound(inputs, "defer", False))
    try:
        columns = list(inputs.table().names)
    except InputError:  # which stands beside these controls
        return
    scores = [*inputs.options.get("score", ())]
    st.multiselect("Scores", [*dict.fromkeys([*columns, *scores])], **_bound(inputs, "score", []))
    for name in ("label", *ROLES, "labelled_by", "by"):
        offered = [*dict.fromkeys([*columns, *filter(None, [inputs.options.get(name)])])]
        label = CHOICES[name].label
        st.selectbox(label, offered, None, placeholder="As detected", **_bound(inputs, name, None))
    st.text_input(CHOICES["positive"].label, **_bound(inputs, "positive", ""))
    way = _bound(inputs, "direction", None)
    if not isinstance(inputs.options.get("direction"), list):  # one for each of several scores
        st.selectbox("Positives have scores that are", ["higher", "lower"], None, **way)
    st.button("Read the file afresh", on_click=inputs.clear, args=tuple(CHOICES), type="tertiary")


def _bound(inputs: Inputs, name: str, empty: Any) -> dict[str, Any]:
    """The arguments that make a widget show an option, and change it."""
    key = f"evaluate-{name}"
    value = inputs.options.get(name, empty)
    st.session_state[key] = list(value) if isinstance(value, tuple) else value

    def changed() -> None:
        inputs.clear(name)
        if name == "defer":  # the columns and the limits then mean other things
            inputs.options = {}
        if st.session_state[key] != empty:
            inputs.options[name] = st.session_state[key]

    return {"key": key, "on_change": changed}


def _number_box(inputs: Inputs, name: str, label: str) -> None:
    key = f"evaluate-{name}"
    st.session_state[key] = typed.shown(name, inputs.options.get(name))

    def changed() -> None:
        inputs.clear(name)
        if (value := typed.read(name, st.session_state[key])) is not None:
            inputs.options[name] = value

    st.text_input(label, key=key, on_change=changed)
