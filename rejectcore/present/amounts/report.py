"""The report where costs grow with an amount."""

from dataclasses import replace
from typing import Any

from plotly.offline import get_plotlyjs

from rejectcore.analysis.amount_contest import contest_of
from rejectcore.analysis.result import Analysis
from rejectcore.core import Progress
from rejectcore.core.errors import worded
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.methods import BY_AMOUNT
from rejectcore.present.amounts import contest as contest_words, figure, tables, words
from rejectcore.present.amounts.cautions import cautions
from rejectcore.present.figures import style
from rejectcore.present.flags import as_flag
from rejectcore.present.report import breakdown
from rejectcore.present.report.command import Origin, command_for
from rejectcore.present.report.content import standing_cautions
from rejectcore.present.report.page import chart_of
from rejectcore.present.report.sheet import render
from rejectcore.stats.folds import TooFewCases


def report_html(
    analysis: Analysis,
    origin: Origin,
    *,
    policy: Policy | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> str:
    """The same data and settings always give the same text."""
    policy = policy or described_policy(analysis, progress)
    said = [worded(each.text, as_flag) for each in cautions(analysis, with_notices=True)]
    caption = f"{figure.DESCRIPTION}. {figure.caption(analysis)}"
    return render(
        "amounts.html",
        policy,
        headline=words.headline(analysis),
        bands=tables.bands(analysis, policy.names),
        figures=words.figures(analysis),
        promises=[],
        baseline=_baseline(analysis),
        objection=None,
        cautions=[*said, *standing_cautions(analysis.settings)],
        explanation=[words.source(analysis), *words.explanation(analysis)],
        picture=chart_of(figure.amounts_figure(analysis), caption, 380),
        held_out=_held_out(analysis, seed, progress),
        by=breakdown.section(analysis.breakdown),
        command=command_for(origin, analysis.cases, analysis.settings, seed, policy.names),
        plotly=get_plotlyjs(),
        plotly_config={**style.PLOTLY_CONFIG, "displayModeBar": False},
    )


def _baseline(analysis: Analysis) -> str:
    found = analysis.amounts
    if found.baseline == found.kind:
        return ""
    cost = (found.tested or found.fitted).cost(found.baseline).estimate
    return f"The baseline is {BY_AMOUNT[found.baseline].phrase}, at {words.worth(analysis, cost)}."


def _held_out(analysis: Analysis, seed: int, progress: Progress | None) -> dict[str, Any]:
    alone = replace(analysis, cases=analysis.cases.alone())
    try:
        contest = contest_of(alone, seed=seed, progress=progress)
    except TooFewCases as error:
        return {"sentences": [str(error)], "tables": [], "method": ""}
    found = contest.found
    return {
        "sentences": [contest_words.headline(contest), *contest_words.notes(contest)],
        "tables": [tables.rules_table(analysis, found), tables.spending_table(analysis, found)],
        "method": contest_words.method_sentence(contest),
    }
