"""Validate on folds of the user's own seed, where the verdict is kept between runs."""

import gc
import weakref

import pytest

import rejectcore as rc
from tests.dashboard.pages import Tab
from tests.dashboard.test_workspace import FILES


@pytest.mark.slow
def test_a_kept_verdict_follows_the_costs_and_lets_go_of_a_replaced_file():
    frame = FILES["a.csv"]
    tab = Tab("way=costs", "validate").upload("a.csv", frame).set("validate-seed", "1")
    for review in (3, 8):
        costs = rc.Costs(fp=25, fn=40, reject=review)
        held = rc.compare_rules(frame.label, frame.score, costs, seed=1)["blended"]
        assert f"{held.low:.2f} to {held.high:.2f}" in tab.type("reject", review).text

    cases = weakref.ref(tab.app.session_state["desk"].current.file.reading().cases)
    tab.go("explore").upload("other.csv", frame[1:]).run()
    gc.collect()
    assert "verdict" in tab.app.session_state["validate-results"]
    assert cases() is None
