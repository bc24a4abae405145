"""The Evaluate page with a second file after the first."""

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
