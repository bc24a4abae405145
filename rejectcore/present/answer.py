"""The answer as one document, which the page, the terminal, a notebook and the report all show."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.core.errors import Remark
from rejectcore.deploy.names import Names, usual_names
from rejectcore.present import (
    breakdown,
    cautions as shared,
    costs_off,
    explanation,
    history,
    reviewers,
)
from rejectcore.present.document import (
    Block,
    Caution,
    Cautions,
    Detail,
    Headline,
    Metrics,
    Section,
    Text,
    note,
)
from rejectcore.present.views import view_of
from rejectcore.stats.delong import runs_backwards

_MOST_METRICS = 4


def answer_document(
    analysis: Analysis,
    *,
    asked: Collection[str] = (),
    with_notices: bool = True,
    costs_within: float | None = None,
) -> list[Block]:
    """`asked` names the sections to show everywhere, whatever their level of detail.

    Without notices it leaves out what the reader said, for a medium that has printed that already.
    `costs_within` is the factor by which the costs may be off, where the user gave one.
    """
    opening = Section("answer", partial(opening_blocks, analysis))
    found = Section("cautions", lambda: [Cautions(cautions(analysis, with_notices=with_notices))])
    blocks = [
        opening,
        found,
        *view_of(analysis).body(analysis),
        costs_off.section(analysis, costs_within),
        *(each(analysis) for each in SECTIONS),
    ]
    return [
        replace(block, detail=Detail.ANSWER)
        if isinstance(block, Section) and block.key in asked
        else block
        for block in blocks
        if block is not None
    ]


def asked_sections(analysis: Analysis, *, costs_are_doubted: bool) -> list[str]:
    """What the short answer of the terminal or a notebook adds for the options that were given."""
    is_asked = {costs_off.KEY: costs_are_doubted, reviewers.KEY: reviewers.is_asked(analysis)}
    return [key for key in is_asked if is_asked[key]]


def headline(analysis: Analysis) -> str:
    return view_of(analysis).headline(analysis)


def opening_blocks(analysis: Analysis) -> list[Block]:
    """One headline, the zones, and a few figures."""
    if not analysis.has_rule:
        return [Headline(headline(analysis))]
    return [
        Headline(headline(analysis)),
        *rule_blocks(analysis, usual_names(analysis.settings.defer)),
    ]


def rule_blocks(analysis: Analysis, names: Names) -> list[Block]:
    view = view_of(analysis)
    metrics = Metrics(view.metrics(analysis)[:_MOST_METRICS])
    return [*view.zones(analysis, names), metrics, note(*source(analysis))]


def source(analysis: Analysis) -> list[str]:
    """What a reader must know to read this answer, and would not take for granted."""
    sentences = (
        *view_of(analysis).source(analysis),
        history.about_parts(analysis),
        history.about_labels(analysis),
        explanation.about_reviewers_rates(analysis),
        explanation.about_prior(analysis),
        explanation.use_of_capacity(analysis),
        explanation.about_groups(analysis),
    )
    return [sentence for sentence in sentences if sentence]


def details(analysis: Analysis) -> list[str]:
    """What stands behind the answer, and how the file was read."""
    cases, sentences = analysis.cases, list[str | None]()
    if analysis.has_rule:
        sentences.append(f"The rule is {analysis.chosen.method.phrase}, on “{cases.score_title}”.")
        sentences += view_of(analysis).explanation(analysis)
    sentences += [notice for notice in cases.notices if isinstance(notice, Remark)]
    return [sentence for sentence in sentences if sentence]


def cautions(analysis: Analysis, *, with_notices: bool = True) -> list[Caution]:
    """The gravest first. None repeats the headline."""
    found = [*view_of(analysis).cautions(analysis)]
    if with_notices:
        place = sum(bool(each.remedies) for each in found[:1])  # what can be mended comes first
        found[place:place] = shared.about_file(analysis)
    if not runs_backwards(analysis.cases.curve):
        found[:0] = history.cautions(analysis)
    return [each for each in found if each.text != headline(analysis)]


def _on_test_rows(analysis: Analysis) -> Section | None:
    """A rule without costs is shown as it was fitted, so this tells how it did on the test."""
    if analysis.parts.tested_on is None or not analysis.has_rule:
        return None
    if analysis.settings.has_costs and not analysis.chosen.guarantee:
        return None
    verdict = view_of(analysis).verdict
    return Section("tested", lambda: [Text([verdict(analysis)])] if analysis.held_out else [])


def _by_group(analysis: Analysis) -> Section | None:
    if analysis.cases.segments is None:
        return None
    return Section(
        "by",
        lambda: breakdown.blocks(analysis.breakdown),
        breakdown.heading(analysis.cases.segments),
    )


def _details(analysis: Analysis) -> Section:
    return Section(
        "details", lambda: [Text(details(analysis))], "What stands behind the rule", Detail.EVIDENCE
    )


# What every task's answer ends with. A section that is added here is shown in every medium.
SECTIONS: list[Callable[[Analysis], Section | None]] = [
    _on_test_rows,
    history.labels_section,
    history.timeline_section,
    reviewers.section,
    _by_group,
    _details,
]
