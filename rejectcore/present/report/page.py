"""The report on a rule and the cases that it was fitted on."""

import math
from dataclasses import dataclass
from typing import Any

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from rejectcore.analysis.result import Analysis
from rejectcore.analysis.validation import Validation, validate
from rejectcore.core import Progress
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.present import answer, policy_text, promises, tables, validation_text
from rejectcore.present.figures import style
from rejectcore.present.figures.roc import roc_figure
from rejectcore.present.figures.scores import scores_figure
from rejectcore.present.figures.validation import differences_figure
from rejectcore.present.report import breakdown, content
from rejectcore.present.report.command import Origin, command_for
from rejectcore.present.report.sheet import render
from rejectcore.present.voices import or_by_amount, or_deferring
from rejectcore.stats.folds import TooFewCases
from rejectcore.wording import exact


@dataclass(frozen=True)
class _Chart:
    figure: str  # as JSON
    caption: str
    height: int


@or_deferring("report")
@or_by_amount("report")
def report_html(
    analysis: Analysis,
    origin: Origin,
    *,
    policy: Policy | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> str:
    """The same data and settings always give the same text. `policy` is the analysis's own."""
    cases, settings = analysis.cases, analysis.settings
    rule, validation, held_out = analysis.chosen.rule, None, {}
    try:
        validation = validate(analysis, seed=seed, progress=progress)
        held_out = _held_out(analysis, validation)
    except TooFewCases as error:
        held_out = {"sentences": [str(error)], "tables": [], "method": "", "chart": None}
    policy = policy or described_policy(analysis)
    kept = promises.kept(analysis)
    rest = [each for each in answer.explanation(analysis) if each not in kept]
    return render(
        "report.html",
        policy,
        cases=cases,
        source=answer.source(analysis),
        headline=answer.headline(analysis),
        zones=policy_text.named(answer.zones(analysis), policy.names),
        baseline=content.baseline(analysis, policy),
        figures=answer.figures(analysis),
        objection=content.objection(analysis, validation),
        explanation=[*filter(None, [answer.empty_band(analysis)]), *rest],
        promises=kept,
        cautions=content.cautions(analysis, validation),
        cost_ranges=tables.cost_ranges_table(analysis)
        if settings.costs and not analysis.chosen.guarantee
        else None,
        held_out=held_out,
        basis=answer.basis(analysis),
        zones_table=tables.zones_table(analysis),
        zones_note=tables.zones_note(analysis),
        outcomes=tables.outcomes_table(analysis),
        charts=_charts(analysis),
        by=breakdown.section(analysis.breakdown),
        thresholds=[
            exact(each) for each in sorted({rule.lower, rule.upper}) if math.isfinite(each)
        ],
        command=command_for(origin, cases, settings, seed, policy.names),
        plotly=get_plotlyjs(),
        plotly_config={**style.PLOTLY_CONFIG, "displayModeBar": False},
    )


def _held_out(analysis: Analysis, validation: Validation) -> dict[str, Any]:
    found = (
        validation_text.held_out_table(analysis, validation),
        validation_text.targets_table(validation),
    )
    chart = None
    if validation.verdict is not None:
        caption = (
            "Paired differences with 95% intervals. A bar that crosses 0 is too close to call."
        )
        chart = chart_of(differences_figure(validation), caption, 70 + 28 * len(validation.rules))
    return {
        "sentences": content.held_out_sentences(analysis, validation),
        "tables": [table for table in found if table.rows],
        "method": validation_text.method_sentence(validation),
        "chart": chart,
    }


def _charts(analysis: Analysis) -> list[_Chart]:
    return [
        chart_of(
            scores_figure(analysis.cases, analysis.chosen.rule, analysis.chosen.method.actions),
            "The scores of either class, and the rule's zones.",
            270,
        ),
        chart_of(
            roc_figure(analysis),
            "The ROC curve: what each possible threshold catches, against its false alarms. "
            "The marks are the rules' thresholds.",
            400,
        ),
    ]


def chart_of(figure: style.Figure, caption: str, height: int) -> _Chart:
    return _Chart(to_json_plotly(figure, engine="json"), caption, height)
