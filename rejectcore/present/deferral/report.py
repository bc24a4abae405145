"""The report on a rule that answers or defers."""

import math
from dataclasses import replace

from plotly.offline import get_plotlyjs

from rejectcore.analysis.deferral import contest_of
from rejectcore.analysis.result import Analysis
from rejectcore.core import Progress
from rejectcore.core.deferral import threshold_of
from rejectcore.core.errors import worded
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.present.deferral import contest as contest_words, figure, tables, words
from rejectcore.present.deferral.cautions import cautions
from rejectcore.present.figures import style
from rejectcore.present.flags import as_flag
from rejectcore.present.report import breakdown
from rejectcore.present.report.command import Origin, command_for
from rejectcore.present.report.content import standing_cautions
from rejectcore.present.report.page import chart_of
from rejectcore.present.report.sheet import render
from rejectcore.wording import exact


def report_html(
    analysis: Analysis,
    origin: Origin,
    *,
    policy: Policy | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> str:
    """The same data and settings always give the same text."""
    analysis = replace(analysis, cases=replace(analysis.cases, compared=()))
    policy, contest = (
        policy or described_policy(analysis, progress),
        contest_of(analysis, seed=seed),
    )
    said = [worded(each.text, as_flag) for each in cautions(analysis, with_notices=True)]
    cut = threshold_of(policy.pair)
    return render(
        "deferral.html",
        policy,
        headline=words.headline(analysis),
        figures=words.figures(analysis),
        promises=[words.source(analysis), *words.explanation(analysis)[:-1]],
        baseline="",
        objection=None,
        cautions=[*said, *standing_cautions(analysis.settings)],
        errors=chart_of(figure.error_figure(analysis), figure.DESCRIPTION, 360),
        rules=tables.rules_table(analysis),
        rules_note=tables.rules_note(analysis),
        classes=tables.classes_table(analysis, None),
        classes_note=tables.classes_note(analysis, None),
        by=breakdown.section(analysis.breakdown),
        held_out=contest_words.held_out_table(contest),
        verdict=contest_words.headline(contest),
        method=contest_words.method_sentence(contest),
        threshold=exact(cut) if math.isfinite(cut) else None,
        command=command_for(origin, analysis.cases, analysis.settings, seed, policy.names),
        plotly=get_plotlyjs(),
        plotly_config={**style.PLOTLY_CONFIG, "displayModeBar": False},
    )
