"""The Evaluate page with a second file after the first."""

from urllib.parse import parse_qs

import pandas as pd

from tests.cli.safety.support import simulated
from tests.dashboard.pages import Tab
from tests.support import ROOT

BOX = "Cases with scores and labels"


def test_a_second_file_is_not_read_as_answers_because_the_first_was():
    answers = pd.read_csv(ROOT / "data" / "digit_routing.csv")[["label", "predicted", "confidence"]]
    tab = Tab(page="evaluate").upload("digits.csv", answers, BOX)
    tab.app.session_state["evaluation-inputs"].options = {"defer": True}
    assert "The model is wrong in" in tab.run().text
    text = tab.upload("loans.csv", simulated(500), BOX).text
    assert "AUC" in text
    assert "The model is wrong in" not in text


def test_a_reload_and_the_same_file_give_the_same_answer_and_another_file_starts_afresh():
    cases = simulated(500)
    tab = Tab(page="evaluate").upload("cohort.csv", cases, BOX)
    for box, cut in (("lower", "0.2"), ("upper", "0.6")):
        tab.app.text_input(key=f"evaluate-current_{box}").set_value(cut).run()
    tab.app.session_state["evaluation-inputs"].options |= {"sensitivity": 0.9, "label": "label"}
    answer, judge = tab.run().text, parse_qs(tab.link)["judge"][0]
    assert "90%" in answer
    again = Tab().go("evaluate", judge=judge)
    assert again.upload("cohort.csv", cases, BOX).text == answer
    other = Tab().go("evaluate", judge=judge).upload("other.csv", cases[1:], BOX)
    assert other.app.session_state["evaluation-inputs"].options == {}
