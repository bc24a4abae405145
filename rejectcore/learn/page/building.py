"""Lesson 3: the walk down the scores that draws a curve."""

from dataclasses import replace
from typing import Any

import streamlit as st

from rejectcore.core import Cases, InputError
from rejectcore.dashboard.markup import with_tools
from rejectcore.dashboard.widgets import steps
from rejectcore.learn import curve_questions
from rejectcore.learn.cases import lecture_cases
from rejectcore.learn.figures.curves import walk_figure
from rejectcore.learn.figures.parts import CLASS_COLOURS
from rejectcore.learn.numbers import decimal, read_number
from rejectcore.learn.page.stage import Knob, Stage
from rejectcore.learn.walk import TIED_ROWS, Row, Walk, step_past_tie, with_case, with_tie
from rejectcore.wording import counted, exact

CASE = (
    f"Here are {len(lecture_cases().scores)} scored payments, from the highest score down: p is a "
    "positive, a fraud, and n a negative. Each threshold would give one point in ROC space. "
    "Rather than guess at one, the bank draws them all."
)
IDEA = (
    "Lower the threshold past the cases, one at a time. Each p that it passes is one more hit, so "
    "step up. Each n is one more false alarm, so step to the right. The path is the **ROC curve**."
)
NOTES = {
    "From corner to corner": (
        "Above the highest score nothing is flagged, which is (0, 0). Below the lowest everything "
        "is, which is (1, 1). A step up is 1/P high and a step to the right 1/N wide. The sooner "
        "the positives come, the nearer the curve runs to the perfect corner, (0, 1)."
    ),
    "What a tie does": (
        "Cases with the same score **tie**, and pass the threshold together. Taking the "
        "positives first would flatter the classifier, and the negatives first would wrong it. "
        "The curve crosses the grey box diagonally, which is the average over every order."
    ),
    "Make it your own": (
        "Edit the cases. Change a score without changing the order, and nothing moves. A perfect "
        "curve needs every p above every n, which takes six edits: make case 3 a p, and every p "
        "after case 6 an n. The scores are from Fawcett's introduction to ROC analysis."
    ),
}
QUESTIONS = (curve_questions.height_of_the_walk, curve_questions.points_with_ties)
STEP = Knob("step", "Cases passed", steps(0, len(lecture_cases().scores), 1), 6, step=1)


def show(stage: Stage) -> None:
    stage.explain(IDEA)

    def tie() -> None:
        stage.values["cases"] = with_tie(_cases(stage))
        _renew_editor(stage)
        stage.values["step"] = step_past_tie(_cases(stage))

    def go_to(point: dict[str, Any]) -> None:
        stage.values["step"] = point["customdata"]

    step = round(stage.slider(STEP))
    editing = stage.widget(st.toggle, "Edit the cases", "editing", False)
    label = f"Give cases {TIED_ROWS[0]} to {TIED_ROWS[-1]} one score"
    stage.draw("controls", lambda: st.button(label, on_click=tie))
    stage.split((2, 3))
    if editing:
        stage.draw("left", lambda: _editor(stage))
    walk = Walk(_cases(stage), step)
    if not editing:
        stage.html("left", _table(walk))
    stage.say(_reading(walk))
    description = "The ROC curve as far as the threshold has come"
    stage.chart("right", "curve", walk_figure(walk), description, height=490, on_pick=go_to)
    stage.offer(lambda: replace(walk.cases, name="Lesson 3: the cases as you left them"))


def _cases(stage: Stage) -> Cases:
    cases: Cases = stage.values.get("cases", lecture_cases())
    return cases


def _editor(stage: Stage) -> None:
    cases, key = _cases(stage), stage.fresh_key(f"editor-{stage.values.get('editors', 0)}")

    def edited() -> None:
        for row, cells in st.session_state[key]["edited_rows"].items():
            label = {"p": True, "n": False}.get(cells.get("Class"))
            try:
                score = read_number(cells["Score"] or "") if "Score" in cells else None
            except InputError as error:
                stage.complain(f"The score of case {int(row) + 1} stays as it was. {error}")
                _renew_editor(stage)
                continue
            stage.values["cases"] = with_case(
                _cases(stage), int(row), is_positive=label, score=score
            )

    st.data_editor(
        {
            "Case": range(1, len(cases.scores) + 1),
            "Class": ["p" if positive else "n" for positive in cases.is_positive],
            "Score": [exact(score) for score in cases.scores.tolist()],
        },
        key=key,
        on_change=edited,
        disabled=["Case"],
        hide_index=True,
        row_height=23,
        height="content",
        column_config={
            "Class": st.column_config.SelectboxColumn(options=["p", "n"], required=True),
            # A column of numbers would drop a typed 0,75 without a word.
            "Score": st.column_config.TextColumn(required=True),
        },
    )


def _renew_editor(stage: Stage) -> None:
    """Otherwise it would lay its own edits over the cases again."""
    stage.values["editors"] = stage.values.get("editors", 0) + 1


def _table(walk: Walk) -> str:
    def line(place: int, row: Row) -> str:
        passed = row.score >= walk.threshold
        styles = {
            "rc-passed": passed,
            "rc-latest": row in walk.latest,
            "rc-last": place == walk.counts.flagged,
        }
        dot = f'<span class="rc-dot" style="background:{CLASS_COLOURS[row.is_positive]}"></span>'
        rates = [decimal(rate, 2) * passed for rate in (row.counts.fpr, row.counts.tpr)]
        cells = [row.number, dot + "np"[row.is_positive], exact(row.score), *rates]
        names = " ".join(name for name, applies in styles.items() if applies)
        return f'<tr class="{names}">{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'

    header = "".join(f"<th>{name}</th>" for name in ("Case", "Class", "Score", "FPR", "TPR"))
    body = "".join(line(place, row) for place, row in enumerate(walk.rows, 1))
    return with_tools(
        f'<table class="rc-walk"><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>'
    )


def _reading(walk: Walk) -> str:
    if not walk.latest:
        return "The threshold is above every score. Nothing is flagged, so we start at **(0, 0)**."
    right, up = walk.latest_move
    point = f"({decimal(walk.counts.fpr)},\N{NO-BREAK SPACE}{decimal(walk.counts.tpr)})"
    score = exact(walk.threshold)
    if len(walk.latest) == 1:
        kind, way = ("positive", "up") if up else ("negative", "to the right")
        return (
            f"Case {walk.latest[0].number}, at {score}, is {kind}: **one step {way}**, to {point}."
        )
    return (
        f"{len(walk.latest)} cases tie at {score} and pass together: "
        f"**{counted(up, 'step')} up and {right} to the right in one move**, to {point}."
    )
