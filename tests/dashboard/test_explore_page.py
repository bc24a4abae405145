"""What Explore says and asks, without a browser."""

import colorsys
import io
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from rejectcore.dashboard import clicks
from rejectcore.learn.page import reject
from rejectcore.methods import BLENDED, CHOW, ROC
from rejectcore.present.document import Table
from rejectcore.present.render.spreadsheet import as_csv
from tests.dashboard.pages import Tab
from tests.dashboard.test_workspace import FILES, at_work
from tests.samples.breakdown import payments
from tests.support import ROOT


@pytest.mark.slow
def test_an_upload_shows_its_curve_before_the_costs_and_a_question_opens_no_controls():
    frame = FILES["a.csv"].rename(columns={"label": "first"}).assign(second=lambda f: f.index % 2)
    tab = Tab().upload("a.csv", frame)
    assert tab.headline == "Which column holds the true labels?"
    assert (tab.app.main.selectbox, tab.app.main.text_input) == ([], [])
    ranks = frame.score.rank()[frame["first"] == 1]
    auc = (ranks.mean() - (len(ranks) + 1) / 2) / (len(frame) - len(ranks))
    assert f"has an AUC of {auc:.3f}" in tab.click("first").text
    assert sum('"figure"' in each.proto.json for each in tab.app.get("bidi_component")) == 2


@pytest.mark.slow
def test_the_answer_names_its_rule_and_its_score():
    assert "The blended rule, on “score”." in at_work().text


@pytest.mark.slow
def test_the_rows_behind_a_cell_are_the_files_own_even_where_some_were_left_out():
    frame = FILES["a.csv"].assign(note=[f"007-{at}" for at in range(300)])
    frame.loc[::25, "score"] = np.nan
    tab = Tab("data=file&fp=25&fn=40&reject=9").upload("a.csv", frame).set(clicks.ROWS, [0, 1])
    lower = float(re.search(r"below ([\d.]+)", tab.text)[1])
    missed = frame[(frame.label == 1) & (frame.score < lower)].sort_values("score", kind="stable")
    shown = tab.app.dataframe[-1].value
    assert shown.note.tolist() == missed.note.tolist() != []
    assert shown.Line.tolist() == (missed.index + 2).tolist()


@pytest.mark.slow
def test_refunds_are_left_out_by_a_button():
    frame = FILES["a.csv"].copy()
    frame.loc[[3, 70], "eur"] *= -1
    tab = Tab("amount=eur&fn_per_amount=1&reject=2").upload("a.csv", frame).click("Leave them out")
    assert any("298 cases" in title for title in tab.titles)
    assert "negative_amounts=leave-out" in tab.link


@pytest.mark.slow
def test_of_several_markers_none_is_taken_for_the_p_in_its_name():
    frame = FILES["a.csv"].assign(p_tau=lambda f: 5 * f.score, tau=lambda f: 7 * f.other)
    tab = Tab().upload("markers.csv", frame[["label", "tau", "p_tau"]])
    assert tab.headline == "Which column holds the scores?"


@pytest.mark.slow
def test_the_menu_has_one_meaning_for_each_number():
    tab = Tab("data=calibrated&way=capacity&max_reject_rate=0.2")
    menu = re.search(r'data-part="menu".*?</table>', tab.markup)[0]
    assert menu.lower().count("false alarm") == 1
    assert len(re.findall('data-ask="menu', menu)) > 2


@pytest.mark.slow
def test_a_broken_limit_has_a_colour():
    tab = Tab("label=y&score=p&by=country&fp=5&fn=20&reject=1&max_reject_rate=0.2")
    tab.upload("payments.csv", payments(2000, blurred=0.8))
    rows = re.findall(r"<tr.*?</tr>", tab.set("explore-tab", "By group").markup)
    assert (
        [row for row in rows if "rc-alert" in row] == [r for r in rows if ": over cap" in r] != []
    )


def test_the_rules_on_the_roc_chart_differ_in_hue():
    hues = [
        colorsys.rgb_to_hsv(*bytes.fromhex(method.colour[1:]))[0] for method in (BLENDED, ROC, CHOW)
    ]
    assert min(min(abs(a - b), 1 - abs(a - b)) for a, b in combinations(hues, 2)) > 1 / 6


def test_no_sentence_names_the_sidebar_which_a_phone_does_not_have():
    sources = (path.read_text("utf-8") for path in (ROOT / "rejectcore").rglob("*.py"))
    assert [
        found
        for each in sources
        for found in re.findall(r'"[^"\n]* the sidebar[^"\n]*"(?!")', each)
    ] == []


def test_lesson_9_explains_a_word_where_it_first_uses_it():
    words = " ".join([reject.CASE, *reject.IDEAS.values(), *reject.NOTES.values()])
    for word in ("labelled", "fitting", "m1", "m2"):
        assert words.index(word) == words.index(f"**{word}**") + 2


def test_a_table_downloads_with_numbers_as_numbers():
    rows = [
        ["DE", "1,200", "15.4% (6.2–33.5)", "−€3.08 (−4 to 1,200.5)", "0.2 and ≈0.3333", "12 (4%)"],
        ["=1", "–", "NPV 97% (94% to 99%)", "29,551 EUR", "never", "5 (over cap)"],
    ]
    found = pd.read_csv(io.BytesIO(as_csv(Table(["By", "n", "Rate", "Cost", "Cuts", "k"], rows))))
    assert found.astype(object).where(found.notna(), None).to_dict("list") == {
        "By": ["DE", "'=1"],
        "n": [1200, None],
        "Rate": [0.154, 0.97],
        "Rate, low": [0.062, 0.94],
        "Rate, high": [0.335, 0.99],
        "Rate, note": [None, "NPV"],
        "Cost": [-3.08, 29551],
        "Cost, low": [-4, None],
        "Cost, high": [1200.5, None],
        "Cuts": [None, "never"],
        "Cuts, lower": [0.2, None],
        "Cuts, upper": [0.3333, None],
        "k": [12, 5],
        "k, share": [0.04, None],
        "k, note": [None, "over cap"],
    }


@pytest.mark.slow
@pytest.mark.parametrize("column", ["time=day", "split=part", "fallback=second"])
def test_a_further_column_keeps_the_handles_and_the_rows(column):
    frame = FILES["a.csv"].assign(
        day=pd.date_range("2025-01-01", periods=300),
        part=np.where(np.arange(300) % 3, "train", "test"),
        second=lambda f: np.where(f.index % 10, f.label, 1 - f.label),
    )
    given = f"label=label&score=score&fp=25&fn=40&reject=5&{column}"
    tab = Tab(given).upload("a.csv", frame[["label", "score", column.split("=")[1]]])
    assert "Drag a handle" in tab.text
    shown = tab.set(clicks.ROWS, [1]).app.dataframe[-1].value
    assert frame.score[shown.Line - 2].tolist() == shown.Score.tolist() != []
    tab.app.session_state["desk"].current.values.update(hand_lower=0.3, hand_upper=0.6)
    assert tab.run().headline.startswith("Your own rule")
    assert "held out" not in tab.text
    for page in ("deploy", "validate"):
        assert tab.go(page).errors == []
        assert "Use my own rule" not in tab.buttons() or tab.click("Use my own rule").errors == []
