"""Lesson 5: the area is a share of pairs."""

from dataclasses import replace

import streamlit as st

from rejectcore.dashboard.widgets import ladder
from rejectcore.learn import curve_questions
from rejectcore.learn.cases import lecture_cases
from rejectcore.learn.figures.curves import convergence_figure, pairs_figure
from rejectcore.learn.numbers import decimal
from rejectcore.learn.page.markup import formula, formulas, fraction
from rejectcore.learn.page.stage import Knob, Stage
from rejectcore.learn.pairs import Pairs, draw_pairs, one_decimal
from rejectcore.wording import counted

CASE = (
    "Take the payments of lesson 3, and pick one fraud and one honest payment at random. If the "
    "fraud scores 0.6 and the other 0.39, the positive **wins** that **pair**. How often does it "
    "win?"
)
IDEA = (
    "Give every pair a cell, and shade those that the positive wins. They fill exactly the area "
    "under the curve. So the **AUC** is the chance that a positive outscores a negative. Each dot "
    "is one random pair."
)
NOTES = {
    "Why the cells fit": (
        "This is the curve of lesson 3. Each step to the right passes one negative, at a height "
        "that counts the positives above it. So the column under that step holds just the pairs "
        "which that negative loses."
    ),
    "Ties count half": (
        "Round the scores and some pairs tie, in amber. The curve crosses each tied block "
        "diagonally and takes half of it. The area falls here, because more wins than losses "
        "became ties. Statisticians know this count of pairs as the Mann–Whitney U."
    ),
    "What the AUC leaves out": (
        "Guessing has an AUC of 0.5 and a perfect ranking has 1. It sums up every threshold, "
        "and you will use only one or two. So the classifier with the larger area can still be "
        "the worse one where it matters to you."
    ),
}
QUESTIONS = (curve_questions.auc_from_ranks, curve_questions.auc_with_ties)
DRAWS = Knob("draws", "Random pairs drawn", [*range(1, 10), *ladder(1, 4)], 30, step=1)


def show(stage: Stage) -> None:
    stage.explain(IDEA)
    count = round(stage.slider(DRAWS))
    tied = stage.widget(st.toggle, "Round the scores, to make ties", "tied", False)
    cases = one_decimal(lecture_cases()) if tied else lecture_cases()
    pairs, auc = Pairs(cases), cases.curve.auc
    draws = draw_pairs(pairs, count)
    stage.say(
        f"The positive won {decimal(draws.credit.sum())} of {counted(count, 'random pair')}"
        f"{', with ties as half' if tied else ''}: a share of **{draws.share:.3f}**.",
        f"Draw more, and it settles on the area, **{decimal(auc)}**.",
    )
    stage.split()
    description = "A grid of all pairs, shaded under the ROC curve, with a dot for each one drawn"
    stage.chart("left", "pairs", pairs_figure(pairs, draws), description)
    description = "The share of random pairs won, against the number drawn"
    stage.chart("right", "draws", convergence_figure(draws, auc), description)
    symbols = fraction("pairs won + ½ × pairs tied", "P × N")
    numbers = fraction(f"{pairs.won} + ½ × {pairs.tied}", "{} × {}".format(*pairs.credit.shape))
    stage.html("wide", formulas([formula("AUC", symbols, numbers, value=auc)], "row"))
    name = "Lesson 5: the lecture's cases" + (", with ties" if tied else "")
    stage.offer(lambda: replace(cases, name=name))
