"""A method is one file: this one, which every front end then offers with no other edit."""

import json

import pytest
from sklearn.linear_model import LogisticRegression
from streamlit.testing.v1 import AppTest

import rejectcore as rc
from rejectcore.methods import METHODS, Method
from tests.support import LECTURE_LABELS, LECTURE_SCORES, ROOT, letters

FILE = ROOT / "data" / "lecture_cases.csv"
COSTS = ["--fp", "10", "--fn", "10", "--reject", "3"]


class MiddleThird(Method):
    key, name, colour = "thirds", "Middle third", "#123456"

    def why_not(self, cases):
        return "Thirds need high scores to be positive." if cases.direction == "lower" else None

    def fit(self, cases, problem):
        return rc.Rule(0.335, 0.665)


@pytest.fixture(autouse=True)
def _registered():
    METHODS.register(MiddleThird())
    yield
    del METHODS["thirds"]


def test_fit_lists_it_adopts_it_and_saves_it(command, tmp_path):
    assert "Middle third" in command("fit", FILE, *COSTS).out
    done = command("fit", FILE, *COSTS, "--rule", "thirds", "--json", "--save", tmp_path / "p")
    # By hand: 14 reviews, one false alarm and one miss in 20 cases.
    assert json.loads(done.out)["rules"]["thirds"]["cost"] == pytest.approx((14 * 3 + 20) / 20)
    policy = rc.Policy.load(tmp_path / "p")
    assert (policy.settings.kind, letters(policy.decide([0.3, 0.5, 0.7]))) == ("thirds", "NRP")
    assert command("check", tmp_path / "p", FILE).code == 0


def test_compare_and_the_report_hold_cases_out_for_it(command, tmp_path):
    held = json.loads(command("compare", FILE, *COSTS, "--json").out)["rules"]["thirds"]
    assert held["cost"] == pytest.approx(3.1)
    costs = rc.Costs(fp=10, fn=10, reject=3)
    assert rc.compare_rules(LECTURE_LABELS, LECTURE_SCORES, costs)["thirds"].cost == held["cost"]
    page = command("report", FILE, *COSTS, "--rule", "thirds", "-o", "-").out
    assert "from Middle third" in page
    assert "Middle third (in use)" in page


def test_the_estimator_takes_it():
    model = rc.RejectClassifier(
        LogisticRegression(), rc.Costs(fp=1, fn=1, reject=0.2), rule="thirds"
    )
    model.fit([[score] for score in LECTURE_SCORES], LECTURE_LABELS)
    assert model.to_policy().rule == rc.Rule(0.335, 0.665)


def test_its_own_reason_is_given_where_it_does_not_apply(command):
    done = command("fit", FILE, *COSTS, "--rule", "thirds", "--direction", "lower")
    assert (done.code, done.err.splitlines()[-1]) == (
        2,
        "Error: Thirds need high scores to be positive.",
    )


@pytest.mark.parametrize("page", ["explore", "validate", "deploy"])
def test_each_page_shows_it(page):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(data="calibrated", rule="thirds")
    app.run().switch_page(f"pages/{page}.py")
    app.session_state["section-rule"] = True
    app.run()
    assert not app.exception
    assert "Middle third" in app.selectbox(key="widget-rule").options
    shown = "".join(part.proto.body for part in app.get("html"))
    assert "Middle third" in shown
    assert "0.665" in shown


def test_an_unknown_key_is_an_error_everywhere(command):
    curve, costs = rc.roc(LECTURE_LABELS, LECTURE_SCORES), rc.Costs(fp=10, fn=10, reject=3)
    text = rc.Policy.fit(curve, costs, rule="thirds").to_json()
    with pytest.raises(rc.InputError, match="the rule is 'fourths'"):
        rc.Policy.from_json(text.replace('"thirds"', '"fourths"'))
    with pytest.raises(rc.InputError, match="The rule is 'fourths'"):
        rc.Policy.fit(curve, costs, rule="fourths")
    assert command("fit", FILE, *COSTS, "--rule", "fourths").code == 2
