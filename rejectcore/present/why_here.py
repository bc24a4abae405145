"""Why the thresholds lie where they do: the cost of each decision along the score."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.decision_costs import Source, decision_costs_of
from rejectcore.present.document import Block, Chart, Text, note
from rejectcore.present.figures.decision_costs import decision_costs_figure
from rejectcore.wording import amount

TITLE = "Why here?"
_SOURCES: dict[Source, str] = {
    "blend": "the blended curve, which smooths what these cases show",
    "hull": "these very cases, pooled into steps that never fall",
    "scores": "the score itself, taken at its word",
}


def blocks(analysis: Analysis) -> list[Block]:
    """For an analysis that has costs."""
    found, settings = decision_costs_of(analysis), analysis.settings
    method = settings.method
    chart = Chart(
        "why",
        lambda: decision_costs_figure(found, method.actions, analysis.cases.score_title),
        "The expected cost of each decision along the score, with the thresholds",
        360,
        top_margin=36,
    )
    case = f"a case of the median amount, {amount(found.amount)}," if found.amount else "a case"
    chance = "an answer is right" if settings.defer else "a case is positive"
    return [
        Text(
            [
                f"Each line is what one decision costs on average for {case} at that score.",
                "The cheapest rule takes the lowest line, so it has a threshold where two cross.",
                _why_elsewhere(analysis),
            ]
        ),
        chart,
        note(f"The chance that {chance} comes from {_SOURCES[found.source]}."),
    ]


def _why_elsewhere(analysis: Analysis) -> str | None:
    method = analysis.settings.method
    if not method.follows_costs or not method.reviews:
        return f"The upright lines are those of {method.phrase}, which need not lie there."
    if analysis.settings.max_reject_rate is not None and method.keeps_cap:
        return "Where the cap leaves too little room, the thresholds move in from the crossings."
    if analysis.settings.amount_costs:
        return "Several amounts share one pair, which may lie a little off these crossings."
    return None
