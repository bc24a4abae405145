"""One call from a table, or from arrays, to the answer, for notebooks and scripts."""

import difflib
import inspect
import os
import re
import textwrap
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Never

from numpy.typing import ArrayLike

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.costs_within import require_costs_within
from rejectcore.analysis.evaluation import Evaluation
from rejectcore.analysis.evaluation_options import OWN
from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import Control, Costs, Direction, InputError, Rule, Scale, inputs
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.deferral import threshold_of
from rejectcore.core.errors import controls, worded
from rejectcore.deploy.evaluation import evaluate_table
from rejectcore.deploy.names import Names, usual_names
from rejectcore.deploy.policy import Policy, described_policy, policy_for
from rejectcore.io.formats.frames import table_of
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning.choices import (
    CHOICES,
    AmountUnit,
    Choices,
    DateOrder,
    FallbackBlank,
    NegativeAmounts,
)
from rejectcore.io.meaning.given_arrays import arrays_among, with_arrays
from rejectcore.io.meaning.reader import cases_in
from rejectcore.notebook_server import Handover, as_source, serve
from rejectcore.present import answer, breakdown, decision_curve, evaluation, history, report
from rejectcore.present.command_line import Origin
from rejectcore.present.document import Block, Chart, Document, note
from rejectcore.present.flags import as_keyword
from rejectcore.present.records.evaluation import evaluation_record, points, zone_rows
from rejectcore.present.records.fit import fit_record
from rejectcore.present.records.frame import rule_rows
from rejectcore.present.render.notebook import as_notebook_html, as_notebook_text
from rejectcore.present.views import view_of

if TYPE_CHECKING:
    from pandas import DataFrame

Values = str | int | ArrayLike  # a column's name, its position from 1, or a value for each case
PathLike = str | os.PathLike[str]
_DECLARED = CHOICES | SETTINGS | OWN
_OPTIONS = {*_DECLARED, "cost_ranges", "costs_within", "names", "policy"}


@dataclass(frozen=True, eq=False, repr=False)
class Advice(ABC):
    """What `advise` returns. It shows itself as the answer, in Jupyter and as plain text."""

    _path: str  # of the cases; empty if they were given in memory
    _table: Table | None  # those in memory
    _given: Mapping[str, Any]

    @property
    @abstractmethod
    def rule(self) -> AnyRule:
        """The adopted rule, or the one that was judged.

        With a capacity alone, `miss_weight` must first choose it. A table by amount has `bands`,
        and decides from scores and amounts.
        """

    @property
    @abstractmethod
    def policy(self) -> Policy:
        """That rule with all that is needed to save, apply and check it."""

    @abstractmethod
    def to_frame(self) -> "DataFrame":
        """One row for each rule compared. For a rule that was judged, one row a zone."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `rejectcore fit --json` prints, or for a judged rule `rejectcore evaluate`."""

    @cached_property
    def figures(self) -> Mapping[str, Any]:
        """Plotly figures by name, such as "roc", "decision-curve" and, with `by`, "by"."""
        from plotly.graph_objects import Figure

        charts = {block.key: block for block in self._charts() if isinstance(block, Chart)}
        figures = {key: Figure(chart.draw()) for key, chart in charts.items()}
        if "by" in charts:
            figures["by"].update_layout(height=charts["by"].height)
        return figures

    def report(self, path: PathLike) -> None:
        """Writes the report as one HTML file. It replaces only an earlier report."""
        with _naming_keywords():
            report.refuse_as_report(self._path or None, os.fspath(path))
            report.save_report(self._page(), path)

    def dashboard(self, *, port: int | None = None, open_browser: bool = True) -> str:
        """Opens the page on these cases and settings, and returns its address once it is up.

        The server listens on 127.0.0.1, by default on any free port, and ends with this process.
        It gets the cases through a pipe, so no copy of them is written anywhere.
        """
        source = Path(self._path).resolve() if self._table is None else as_source(self._table)
        with _naming_keywords():
            return serve(self._handover(source), port, open_browser=open_browser)

    def __repr__(self) -> str:
        return as_notebook_text(self._document())

    def _repr_html_(self) -> str:
        return as_notebook_html(self._document())

    @abstractmethod
    def _document(self) -> Document: ...

    @abstractmethod
    def _charts(self) -> Iterator[Block]:
        """Its charts, perhaps among other blocks."""

    @abstractmethod
    def _page(self) -> str: ...

    @abstractmethod
    def _handover(self, source: Path | NamedBytes) -> Handover:
        """What the dashboard opens with."""


@dataclass(frozen=True, eq=False, repr=False)
class _Fitted(Advice):
    _analysis: Analysis
    _names: Names
    _cost_factor: float | None

    @property
    def rule(self) -> AnyRule:
        return self._analysis.rule

    @cached_property
    def policy(self) -> Policy:
        with _naming_keywords():
            return replace(policy_for(self._analysis), names=self._names)

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(rule_rows(self._analysis)).set_index("rule")

    def to_dict(self) -> dict[str, Any]:
        with_ranges = "cost_ranges" in self._given
        return fit_record(self._analysis, with_ranges=with_ranges, factor=self._cost_factor)

    def _document(self) -> Document:
        analysis, factor = self._analysis, self._cost_factor
        are_doubted = "cost_ranges" in self._given or bool(factor)
        asked = answer.asked_sections(analysis, costs_are_doubted=are_doubted)
        document = answer.answer_document(analysis, asked=asked, costs_within=factor)
        return [*document, note(self._analysis.cases.reading)]

    def _charts(self) -> Iterator[Block]:
        yield from view_of(self._analysis).charts(self._analysis)
        further = (
            decision_curve.section_of_answer,
            history.labels_section,
            history.timeline_section,
        )
        for section in filter(None, (each(self._analysis) for each in further)):
            yield from section.blocks
        if by := self._analysis.breakdown:
            yield from breakdown.blocks(by)

    def _page(self) -> str:
        policy = replace(described_policy(self._analysis), names=self._names)
        origin = Origin(self._path, Choices.of(self._given))
        return report.report_html(self._analysis, origin, policy)

    def _handover(self, source: Path | NamedBytes) -> Handover:
        return Handover(source, self._given, settings=self._analysis.settings)


@dataclass(frozen=True, eq=False, repr=False)
class _Judged(Advice):
    _evaluation: Evaluation
    _policy: Policy | None

    @property
    def rule(self) -> AnyRule:
        if self._evaluation.rule is None:
            raise InputError("No rule was judged", "give thresholds or a policy")
        return self._evaluation.rule

    @property
    def policy(self) -> Policy:
        if self._policy is None:
            fix = "to make one, give them as current, with rule='current' and your costs or targets"
            raise InputError("Thresholds that were only judged are no policy", fix)
        return self._policy

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        if self._evaluation.rule is None:
            return DataFrame(points(self._evaluation))
        return DataFrame(zone_rows(self._evaluation)).set_index("zone").astype(float)

    def to_dict(self) -> dict[str, Any]:
        return evaluation_record(self._evaluation)

    def _document(self) -> Document:
        document = evaluation.evaluation_document(self._evaluation)
        return [*document, note(self._evaluation.cases.reading)]

    def _charts(self) -> Iterator[Block]:
        for section in evaluation.evidence(self._evaluation):
            if section.key in ("curve", decision_curve.KEY, "by"):
                yield from section.blocks

    def _page(self) -> str:
        return report.evaluation_report_html(self._evaluation, self._policy)

    def _handover(self, source: Path | NamedBytes) -> Handover:
        return Handover(source, self._given, policy=self._policy)


def advise(
    data: Any = None,
    *,
    label: Values | None = None,
    score: Values | None = None,
    costs: Costs | None = None,
    # Targets and a capacity
    sensitivity: float | None = None,
    specificity: float | None = None,
    npv: float | None = None,
    ppv: float | None = None,
    confidence: float | None = None,
    joint: bool = False,
    max_reject_rate: float | None = None,
    cap_confidence: float | Literal["none"] | None = None,
    cap_counts: Literal["rows", "weight"] | None = None,
    miss_weight: float | None = None,
    # A rule to judge, in place of a fit
    policy: Policy | PathLike | None = None,
    thresholds: Rule | float | tuple[float, float] | None = None,
    grey_zone: bool = False,
    # The costs one by one, and those that grow with an amount
    fp: float | None = None,
    fn: float | None = None,
    reject: float | None = None,
    tp: float | None = None,
    tn: float | None = None,
    reviewer_miss: float | None = None,
    reviewer_false_alarm: float | None = None,
    amount: Values | None = None,
    amount_unit: AmountUnit | None = None,
    negative_amounts: NegativeAmounts | None = None,
    fp_per_amount: float | None = None,
    fn_per_amount: float | None = None,
    tp_per_amount: float | None = None,
    tn_per_amount: float | None = None,
    cost_ranges: bool = False,
    costs_within: float | None = None,
    # Answer or defer
    defer: bool = False,
    max_error: float | None = None,
    error: float | None = None,
    predicted: Values | None = None,
    # The rule, and the real cases
    rule: str | None = None,
    current: Rule | float | tuple[float, float] | None = None,
    by_hand: Rule | float | tuple[float, float] | None = None,
    names: str | Sequence[str] | None = None,
    prior: float | Literal["none"] | None = None,
    score_prior: float | None = None,
    volume: float | None = None,
    period: str | None = None,
    currency: str | None = None,
    # What the columns mean
    positive: object = None,
    also_positive: object = None,
    missing: object = None,
    direction: Direction | None = None,
    scale: Scale | None = None,
    weight: Values | None = None,
    count: Values | None = None,
    positive_counts: Values | None = None,
    negative_counts: Values | None = None,
    group: Values | None = None,
    by: Values | None = None,
    dates: DateOrder | None = None,
    split: Values | None = None,
    test_part: str | None = None,
    labelled_by: Values | None = None,
    time: Values | None = None,
    mature_until: str | None = None,
    fallback: Values | None = None,
    fallback_threshold: float | None = None,
    fallback_blank: FallbackBlank | None = None,
    sheet: str | None = None,
    skip: int | None = None,
    strict: bool = False,
    **misspelled: Never,
) -> Advice:
    """The answer that the dashboard and `rejectcore fit` give, in one call.

    With `policy` or `thresholds` it fits nothing, and judges those as `rejectcore evaluate` does.
    A column, such as `label`, `score`, `weight` or `group`, is a name in `data`, or else an array
    or a series with a value for each case. Series must share one index.

    Parameters
    ----------
    data : data frame, dict of columns, or path, optional
        One case a row. A frame may be pandas' or Polars'. Arrays need none.
    score
        The scores. With `defer`, it may be a matrix such as `predict_proba(X)`, whose columns are
        the classes in ascending order, or a data frame with the classes as its columns.
    costs : Costs, optional
        With costs, the blended rule is adopted unless `rule` names another. With `amount` and a
        cost such as `fn_per_amount`, it is a table by amount, unless that has one band or one pair
        clearly costs less.
    policy : Policy or path, optional
        A policy to judge on these cases, with its promises and the figures that it expects.
    cost_ranges
        Show how far one cost at a time may be off.
    costs_within
        Show what is lost if all costs are off by up to this factor.
    names
        The words for negative, review and positive, which a policy keeps.
    **misspelled
        Any other keyword is refused, with the nearest one that exists.

    Returns
    -------
    Advice
        With `rule`, `policy`, `figures`, `to_frame()`, `to_dict()`, `report(path)` and
        `dashboard()`.

    Examples
    --------
    >>> from rejectcore import GaussianScenario
    >>> labels, scores = GaussianScenario().sample()
    >>> advice = advise(label=labels, score=scores, costs=Costs(fp=10, fn=10, reject=3))
    >>> advice.rule.decide([0.1, 0.5, 0.9]).tolist()
    [0, -1, 1]
    """
    options = {name: value for name, value in locals().items() if name in _KEYWORDS} | misspelled
    with _naming_keywords():
        advice, cautions = _advised(data, options | _spelled_out(costs, options))
    for caution in cautions:
        warnings.warn(worded(caution, as_keyword), stacklevel=2)
    return advice


def _with_every_keyword(documentation: str) -> str:
    """A keyword that the docstring leaves out gets the help of its flag, so the two never part."""
    opening, entries, rest = re.split(
        r"(?<=-{10}\n)|(?=\nReturns\n)", inspect.cleandoc(documentation)
    )
    written = {entry[1]: entry[0] for entry in re.finditer(r"\**(\w+).*\n(?: .*\n)+", entries)}
    for name in _KEYWORDS:
        if name in _DECLARED and name not in written:
            words = _DECLARED[name].help.replace("--", "").replace("Repeatable.", "Or a list.")
            written[name] = f"{name}\n{textwrap.indent(textwrap.fill(words, 88), '    ')}\n"
    names = inspect.signature(advise).parameters
    return opening + "".join(written.get(name, "") for name in names) + rest


_KEYWORDS = [name for name in advise.__kwdefaults__ or () if name != "costs"]
if advise.__doc__:
    advise.__doc__ = _with_every_keyword(advise.__doc__)


def _advised(data: Any, options: Mapping[str, Any]) -> tuple[Advice, list[str]]:
    """The advice, and its cautions."""
    _refuse_unknown(options)
    given = {name: value for name, value in options.items() if value is not None}
    policy = _loaded(given.pop("policy", None))
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else ""
    if path and (arrays := arrays_among(given)):
        problem = "The rows of a file cannot be matched with an array"
        raise InputError(problem, ("give a column's name as ", *controls(arrays)))
    if not path:
        defers = policy.settings.defer if policy else given.get("defer")
        known = policy.notation.class_columns if policy else ()
        data, given = with_arrays(data, given, known if defers else None)
    given = _as_flags_have_them(given)
    if policy or "thresholds" in given or given.get("grey_zone"):
        table = _table(data, given)
        found = evaluate_table(table, given, policy)
        cautions = evaluation.cautions(found, with_notices=False)
        judged = _Judged(path, None if path else table, given, found, policy)
        return judged, [each.with_remedies for each in cautions]
    settings, choices = parsed_options(given)
    words = given.get("names")
    names = usual_names(settings.defer).or_given(
        words if isinstance(words, str | None) else ",".join(words)
    )
    if len(choices.scores) > 1:
        problem = f"There are {len(choices.scores)} scores"
        raise InputError(problem, "give one; 'rejectcore compare' finds the best of several")
    table = _table(data, given)
    analysis = analyse(cases_in(table, choices), settings)
    factor = require_costs_within(analysis, given.get("costs_within"))
    fitted = _Fitted(path, None if path else table, given, analysis, names, factor)
    return fitted, [each.with_remedies for each in answer.cautions(analysis, with_notices=False)]


@contextmanager
def _naming_keywords() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (worded(error, as_keyword),)
        raise


def _loaded(policy: object) -> Policy | None:
    if isinstance(policy, str | os.PathLike):
        return Policy.load(policy)
    if not isinstance(policy, Policy | None):
        raise InputError(f"The policy is a {type(policy).__name__}", "give a Policy, or its path")
    return policy


def _table(data: Any, given: Mapping[str, Any]) -> Table:
    if isinstance(data, str | os.PathLike):
        return read_table(os.fspath(data), given.get("sheet"), given.get("skip"))
    if data is None:
        fix = ("give a table, or arrays as ", Control("label"), " and ", Control("score"))
        raise InputError("There are no cases", fix)
    if idle := [name for name in ("skip", "sheet") if given.get(name)]:
        raise InputError(
            "A table in memory has no lines or sheets", ("leave out ", *controls(idle))
        )
    return table_of(data)


def _spelled_out(costs: Costs | None, options: Mapping[str, Any]) -> dict[str, float]:
    if costs is None:
        return {}
    if not isinstance(costs, Costs):
        raise InputError(f"The costs are {inputs.shown(costs)}", "give Costs(fp=…, fn=…, reject=…)")
    fields = asdict(costs)
    if twice := sorted(name for name in fields if options.get(name) is not None):
        raise InputError(f"The cost {twice[0]} is given twice", "give it inside Costs alone")
    return fields


_OF_SCIKIT_LEARN = {
    "pos_label": "positive",
    "y_true": "label",
    "y_score": "score",
    "sample_weight": "weight",
}


def _refuse_unknown(options: Mapping[str, Any]) -> None:
    for name in options.keys() - _OPTIONS:
        if options[name] is not None or name not in _KEYWORDS:
            likely = difflib.get_close_matches(_OF_SCIKIT_LEARN.get(name, name), _OPTIONS, 1)
            fix = f"try {likely[0]}" if likely else "use those of 'rejectcore fit'"
            raise InputError(f"There is no option {name}", fix)


def _as_flags_have_them(options: Mapping[str, Any]) -> dict[str, Any]:
    switches = {name for name, default in (advise.__kwdefaults__ or {}).items() if default is False}
    given = {
        name: value
        for name, value in options.items()
        if value is not None and (name not in switches or value)
    }
    pairs = {
        "current": "Today's thresholds",
        "by_hand": "The thresholds by hand",
        "thresholds": "The thresholds",
    }
    for name in ("score", "missing", "also_positive", *pairs):
        value: Any = given.get(name)
        if isinstance(value, Rule):
            is_one = given.get("defer") and name == "thresholds"
            given[name] = (threshold_of(value),) * 2 if is_one else (value.lower, value.upper)
            if name == "thresholds":
                given |= {"direction": "lower"} if value.direction == "lower" else {}
        elif name in given:
            is_one = isinstance(value, str) or not isinstance(value, Iterable)
            given[name] = (value,) * (2 if name in pairs else 1) if is_one else tuple(value)
        if name in pairs and name in given and len(given[name]) != 2:
            raise InputError(f"{pairs[name]} are {given[name]}", "give one or two")
    return given | {name: str(given[name]) for name in ("positive", "test_part") if name in given}
