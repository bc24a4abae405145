"""Lesson 7: costs and the prevalence pick a classifier from the hull."""

from dataclasses import replace

from rejectcore.dashboard.widgets import ladder, steps
from rejectcore.learn import contest, cost_questions
from rejectcore.learn.figures.classifiers import contest_costs_figure, hull_figure
from rejectcore.learn.numbers import decimal
from rejectcore.learn.page.markup import formula, formulas, fraction
from rejectcore.learn.page.stage import Knob, Stage

CASE = (
    "The bank is offered five fraud detectors, A to E. A false alarm costs it 1, for a phone call. "
    "A miss costs more: the money is gone. Which detector is the cheapest to run?"
)
IDEA = (
    "Points that cost the same lie on an **iso-performance line**. Push it up and to the left: "
    "the last point that it touches is the cheapest. That is always a corner of the **convex "
    "hull**, a band stretched over the points."
)
NOTES = {
    "The slope": (
        "A step to the right adds false alarms, and a step up saves misses. The **slope** of the "
        "line is the climb that just pays for one step to the right. Rare positives or costly "
        "false alarms make it steep, and costly misses make it flat."
    ),
    "Some can never win": (
        "A line coming from the top left always meets the hull first, so "
        f"{' and '.join(contest.under_hull())} lose under any costs and any prevalence, though no "
        "single rival beats them on both rates."
    ),
    "Between the corners": (
        "Toss a weighted coin to choose between two classifiers, and you can reach any point on "
        "the edge between them. Curves work the same way, since every threshold is a point: take "
        "the hull of them all, and the line picks the cheapest threshold."
    ),
}
QUESTIONS = (cost_questions.slope_of_the_line, cost_questions.cost_of_a_point)
MISS = Knob("miss", "Cost of a miss", ladder(-1, 2), 4)
PRIOR = Knob("prior", "Prevalence", steps(0.01, 0.99, 0.01), 0.25)


def show(stage: Stage) -> None:
    stage.explain(IDEA)
    costs = contest.without_review(fp=1, fn=stage.slider(MISS))
    match = contest.ClassifierComparison(costs, stage.slider(PRIOR))
    first, *tied = match.winners
    cost = f"at {decimal(match.cost_of[first])} a case."
    if tied:
        stage.say(
            f"**{_named(first)} and {_named(tied[0])} tie**, {cost} The line lies along their edge."
        )
    else:
        stage.say(f"**{_named(first)} is cheapest**, {cost}", _why(match.slope))
    stage.split()
    description = "The classifiers, their convex hull and the line of least cost"
    stage.chart("left", "hull", hull_figure(match), description)
    stage.chart("right", "costs", contest_costs_figure(match), "Each classifier's cost per case")
    symbols = fraction("(1 − prevalence) × false alarm cost", "prevalence × miss cost")
    numbers = fraction(
        f"(1 − {match.prior:g}) × {decimal(costs.fp)}", f"{match.prior:g} × {costs.fn:g}"
    )
    slope = formula("Slope", symbols, numbers, value=match.slope)
    stage.html("wide", formulas([slope], "row"))
    name = "Lesson 7: the made-up classifiers as one curve"
    stage.offer(lambda: replace(contest.graded_cases(), name=name), costs, match.prior)


def _named(classifier: str) -> str:
    return classifier if len(classifier) == 1 else f"“{classifier}”"


def _why(slope: float) -> str:
    if round(slope, 9) == 1:
        return "The costs and the prevalence cancel out, so both rates weigh the same."
    if slope > 1:
        return "The line is steep: false alarms weigh more, which favours the conservative."
    return "The line is shallow: misses weigh more, which favours the liberal."
