"""One call from a table to the answer, for notebooks and scripts."""

import difflib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.costs_within import require_costs_within
from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import Cases, Costs, InputError, Rule, inputs
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.errors import controls, worded
from rejectcore.deploy.names import Names, usual_names
from rejectcore.deploy.policy import Policy, policy_for
from rejectcore.io.formats.frames import table_of
from rejectcore.io.meaning.choices import CHOICES, Choices
from rejectcore.io.meaning.reader import cases_in, read_cases
from rejectcore.present import answer, breakdown
from rejectcore.present.document import Chart, Document, note
from rejectcore.present.flags import as_keyword
from rejectcore.present.records.fit import fit_record
from rejectcore.present.records.frame import rule_rows
from rejectcore.present.render.notebook import as_notebook_html, as_notebook_text
from rejectcore.present.views import view_of

if TYPE_CHECKING:
    from pandas import DataFrame

_OPTIONS = {*SETTINGS, *CHOICES, "cost_ranges", "costs_within", "names"} - {"split"}


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """What `advise` returns. It shows itself as the answer, in Jupyter and as plain text."""

    _analysis: Analysis
    _names: Names
    _with_ranges: bool = False
    _cost_factor: float | None = None

    @property
    def rule(self) -> AnyRule:
        """The adopted rule. With a capacity alone, `miss_weight` must first choose it.

        A table by amount has `bands`, and decides from scores and amounts.
        """
        return self._analysis.rule

    @cached_property
    def policy(self) -> Policy:
        """That rule with all that is needed to save, apply and check it."""
        with _naming_keywords():
            return replace(policy_for(self._analysis), names=self._names)

    @cached_property
    def figures(self) -> Mapping[str, Any]:
        """Plotly figures by name, such as "roc", "scores" and, with `by`, "by"."""
        from plotly.graph_objects import Figure

        charts = [*view_of(self._analysis).charts(self._analysis)]
        if by := self._analysis.breakdown:
            charts += [block for block in breakdown.blocks(by) if isinstance(block, Chart)]
        figures = {chart.key: Figure(chart.draw()) for chart in charts}
        if by:
            figures["by"].update_layout(height=charts[-1].height)
        return figures

    def to_frame(self) -> "DataFrame":
        """One row for each rule compared, measured on the fitting data."""
        from pandas import DataFrame

        return DataFrame(rule_rows(self._analysis)).set_index("rule")

    def to_dict(self) -> dict[str, Any]:
        """What `rejectcore fit --json` prints."""
        return fit_record(self._analysis, with_ranges=self._with_ranges, factor=self._cost_factor)

    @property
    def _document(self) -> Document:
        analysis, factor = self._analysis, self._cost_factor
        asked = answer.asked_sections(analysis, costs_are_doubted=self._with_ranges or bool(factor))
        document = answer.answer_document(analysis, asked=asked, costs_within=factor)
        return [*document, note(self._analysis.cases.reading)]

    def __repr__(self) -> str:
        return as_notebook_text(self._document)

    def _repr_html_(self) -> str:
        return as_notebook_html(self._document)


def advise(data: Any, *, costs: Costs | None = None, **options: Any) -> Advice:
    """The answer that the dashboard and `rejectcore fit` give, in one call.

    Parameters
    ----------
    data : data frame, dict of columns, or path
        One case a row. A frame may be pandas' or Polars'.
    costs : Costs, optional
        With costs, the blended rule is adopted unless `rule` names another. With `amount` and a
        cost such as `fn_per_amount`, it is a table by amount, unless that has one band or one pair
        clearly costs less.
    **options
        Those of `rejectcore fit`, with _ for -. Among them are the columns `label`, `score`,
        `group`, `amount` and `by`; the targets `sensitivity`, `specificity`, `npv` and `ppv`; the
        capacity `max_reject_rate`; `prior`; `current`; and `defer` with `max_error`.

    Returns
    -------
    Advice
        With `rule`, `policy`, `figures`, `to_frame()` and `to_dict()`.

    Examples
    --------
    >>> from rejectcore import GaussianScenario
    >>> labels, scores = GaussianScenario().sample()
    >>> cases = {"y": labels, "p": scores}
    >>> advice = advise(cases, label="y", score="p", costs=Costs(fp=10, fn=10, reject=3))
    >>> advice.rule.decide([0.1, 0.5, 0.9]).tolist()
    [0, -1, 1]
    """
    with _naming_keywords():
        given = _as_flags_have_them(options | _spelled_out(costs, options))
        settings, choices = parsed_options(given)
        words = given.get("names")
        names = usual_names(settings.defer).or_given(
            words if isinstance(words, str | None) else ",".join(words)
        )
        analysis = analyse(_read(data, choices), settings)
        factor = require_costs_within(analysis, given.get("costs_within"))
    for caution in answer.cautions(analysis, with_notices=False):
        warnings.warn(worded(caution.with_remedies, as_keyword), stacklevel=2)
    return Advice(analysis, names, bool(given.get("cost_ranges")), factor)


@contextmanager
def _naming_keywords() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (worded(error, as_keyword),)
        raise


def _read(data: Any, choices: Choices) -> Cases:
    if len(choices.scores) > 1:
        problem = f"There are {len(choices.scores)} scores"
        raise InputError(problem, "give one; 'rejectcore compare' finds the best of several")
    if isinstance(data, str | os.PathLike):
        return read_cases(os.fspath(data), choices)
    if idle := [name for name in ("skip", "sheet") if getattr(choices, name)]:
        raise InputError(
            "A table in memory has no lines or sheets", ("leave out ", *controls(idle))
        )
    return cases_in(table_of(data), choices)


def _spelled_out(costs: Costs | None, options: Mapping[str, Any]) -> dict[str, float]:
    if costs is None:
        return {}
    if not isinstance(costs, Costs):
        raise InputError(f"The costs are {inputs.shown(costs)}", "give Costs(fp=…, fn=…, reject=…)")
    fields = asdict(costs)
    if twice := sorted(name for name in fields if options.get(name) is not None):
        raise InputError(f"The cost {twice[0]} is given twice", "give it inside Costs alone")
    return fields


def _as_flags_have_them(options: Mapping[str, Any]) -> dict[str, Any]:
    for name in options.keys() - _OPTIONS:
        likely = difflib.get_close_matches(name, _OPTIONS, 1)
        fix = f"try {likely[0]}" if likely else "use those of 'rejectcore fit'"
        raise InputError(f"There is no option {name}", fix)
    given = {name: value for name, value in options.items() if value is not None}
    for name, times in (("score", 1), ("missing", 1), ("also_positive", 1), ("current", 2)):
        value: Any = given.get(name)
        if isinstance(value, Rule):
            given[name] = (value.lower, value.upper)
        elif name in given:
            is_one = isinstance(value, str) or not isinstance(value, Iterable)
            given[name] = (value,) * times if is_one else tuple(value)
    if "current" in given and len(given["current"]) != 2:
        raise InputError(f"Today's thresholds are {given['current']}", "give one or two")
    return given | ({"positive": str(given["positive"])} if "positive" in given else {})
