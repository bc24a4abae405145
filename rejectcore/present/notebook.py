"""An analysis as Python shows it: plain text, HTML, records and figures."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from rejectcore.analysis.menu import Offer
from rejectcore.analysis.result import Analysis
from rejectcore.core import Control, Floats, Rule
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.core.errors import worded
from rejectcore.methods import CAPACITY
from rejectcore.present import breakdown, plain, tables, terminal
from rejectcore.present.deferral.figure import error_figure
from rejectcore.present.figures import style
from rejectcore.present.figures.breakdown import breakdown_figure, height_of
from rejectcore.present.figures.roc import roc_figure
from rejectcore.present.figures.scores import scores_figure
from rejectcore.present.report.sheet import TEMPLATES
from rejectcore.present.tables import Table
from rejectcore.present.voices import or_by_amount
from rejectcore.wording import exact

WIDTH = 100


def keyword(control: Control) -> str:
    return control.setting + ("" if control.value is None else f"={control.value!r}")


def _said(sentences: Iterable[str]) -> list[str]:
    return [worded(sentence, keyword) for sentence in sentences]


def _evidence(analysis: Analysis, with_ranges: bool) -> Iterator[list[str] | Table]:
    ranges = [tables.cost_ranges_table(analysis)] if with_ranges else []
    for block in (*terminal.evidence(analysis), *ranges, [analysis.cases.reading]):
        if isinstance(block, Table) and block.rows:
            yield block
        elif isinstance(block, list) and block:
            yield _said(block)


def _menu(analysis: Analysis) -> Iterator[list[str] | Table]:
    if analysis.menu:
        way = f"To adopt a row, give its cost of a miss, as in {_adopting(analysis.menu[0])}."
        yield from (tables.menu_table(analysis), [way, tables.menu_note(analysis)])


def _breakdown(analysis: Analysis) -> list[list[str] | Table]:
    return breakdown.blocks(analysis.breakdown) if analysis.cases.segments else []


def _adopting(offer: Offer) -> str:
    return f"miss_weight={exact(offer.miss_weight)}"


def as_text(analysis: Analysis, *, with_ranges: bool = False) -> str:
    """No line is longer than `WIDTH`."""
    opening = terminal.opening(analysis, with_notices=True)
    blocks = (
        *opening.blocks,
        *_menu(analysis),
        *_breakdown(analysis),
        *_evidence(analysis, with_ranges),
    )
    return "\n\n".join("\n".join(_lines(block)) for block in plain.filled(blocks))


def _lines(block: list[str] | Table) -> Iterator[str]:
    lines = _said(block) if isinstance(block, list) else plain.table_lines(block, WIDTH)
    for line in map(plain.harmless, lines):
        indent = "    " if line.startswith(" ") else ""
        wrapped = textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
        yield from wrapped or [""]


def as_html(analysis: Analysis, *, with_ranges: bool = False) -> str:
    opening = terminal.opening(analysis, with_notices=True)
    return TEMPLATES.get_template("notebook.html").render(
        opening=opening,
        colours=style.zone_colours(len(opening.zones)),
        cautions=_said(each.with_remedies for each in opening.cautions),
        menu=list(_menu(analysis)),
        by=_breakdown(analysis),
        evidence=list(_evidence(analysis, with_ranges)),
    )


@or_by_amount("notebook")
def records(analysis: Analysis) -> list[dict[str, Any]]:
    """One for each rule, and for each row of a menu."""
    found = [
        {"rule": kind, "adopted": kind == analysis.settings.kind}
        | _measures(analysis, result.rule, result.table)
        | ({"cost": result.outcome.cost} if result.outcome else {})
        for kind, result in analysis.results.items()
        if kind != CAPACITY.key or not analysis.menu
    ]
    offers = [
        {
            "rule": _adopting(offer),
            "adopted": offer.miss_weight == analysis.settings.miss_weight
            and analysis.settings.method is CAPACITY,
        }
        | _measures(analysis, offer.rule, offer.table)
        for offer in analysis.menu
    ]
    return offers + found


def _measures(analysis: Analysis, rule: Rule, table: Floats) -> dict[str, Any]:
    if analysis.settings.defer:
        answered, error = float(table[:, 2].sum()), error_among_answers(table) or 0.0
        return {"threshold": threshold_of(rule), "answered": answered, "error": error}
    shares = {"reject_rate": float(table[:, 1].sum()), **analysis.mistakes(table)._asdict()}
    return {"lower": rule.lower, "upper": rule.upper, **shares}


def figures(analysis: Analysis) -> dict[str, style.Figure]:
    found = rule_figures(analysis)
    if by := analysis.breakdown:
        found["by"] = breakdown_figure(by)
        found["by"]["layout"]["height"] = height_of(by)
    return found


@or_by_amount("notebook")
def rule_figures(analysis: Analysis) -> dict[str, style.Figure]:
    if analysis.settings.defer:
        return {"error": error_figure(analysis)}
    rule = analysis.chosen.rule if analysis.has_rule else None
    scores = scores_figure(analysis.cases, rule, analysis.settings.method.actions)
    return {"roc": roc_figure(analysis), "scores": scores}
