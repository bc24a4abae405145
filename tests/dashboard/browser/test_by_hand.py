"""A threshold can be dragged, and a zone opened."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import rejectcore as rc
from tests.dashboard.browser.driver import (
    chart,
    click,
    click_on,
    link_with,
    settle,
    slider,
    upload,
    visit,
)
from tests.dashboard.browser.sliders import PARTS, SHOWS, Gate, drag, hold, parts_at
from tests.dashboard.test_workspace import FILES


def across(page, name):
    """The score at which the handle touches the chart's axis."""
    grip = slider(page, name).bounding_box()
    x = grip["x"] + (22 if name.startswith("Lower") else 4)
    return chart(page, "scores").evaluate(
        """(plot, x) => {
          const { xaxis } = plot._fullLayout;
          return xaxis.p2c(x - plot.getBoundingClientRect().x - xaxis._offset);
        }""",
        x,
    )


def test_a_new_user_uploads_drags_sees_the_errors_reloads_and_exports(page, server, tmp_path):
    frame, gate = FILES["a.csv"].assign(who=lambda f: "=c" + f.index.astype(str)), Gate(page)
    frame.to_csv(path := tmp_path / "mine.csv", index=False)
    answer = visit(page, server)
    upload(page, path)
    click_on(page.get_by_test_id("stMain").get_by_role("button", name="Costs", exact=True))
    expect(answer).to_contain_text("The blended rule")
    settle(page)

    asked, points = gate.asked, page.evaluate(PARTS)["roc"]
    lower = float(drag(page, "Lower threshold", 90))
    missed = frame[(frame.label == 1) & (frame.score < lower)].sort_values("score", kind="stable")
    expect(answer).to_contain_text(re.compile(f"a case more than the blended rule.*below {lower}"))
    expect(answer).to_contain_text("It would be the best if a false alarm cost")
    expect(page.get_by_role("row", name="Misses").locator("td").first).to_have_text(
        str(len(missed))
    )
    assert (gate.asked, page.evaluate(PARTS)["roc"] != points) == (asked, True)
    page.mouse.up()
    settle(page)
    assert across(page, "Lower threshold") == pytest.approx(lower, abs=0.005)

    click_on(page.get_by_role("button", name="Show the cases of the zone Negative"))
    expect(page.get_by_role("dialog")).to_contain_text(f"It has {len(missed)} errors")
    with page.expect_download() as download:
        click_on(
            page.get_by_role("dialog").get_by_role("button", name=re.compile("Download .* rows"))
        )
    rows = pd.read_csv(download.value.path())
    assert len(rows) == np.count_nonzero(frame.score < lower)
    assert rows.who[: len(missed)].tolist() == ("'" + missed.who).tolist()
    click(page, "Close")

    click(page, "Use my own rule")
    shown = answer.inner_text()
    page.reload()
    settle(page)
    upload(page, path)
    expect(answer).to_have_text(shown, use_inner_text=True)
    assert page.evaluate("JSON.stringify([localStorage, sessionStorage])").count("=c") == 0
    click(page, "Deploy", "link")
    with page.expect_download() as download:
        click_on(page.get_by_role("button", name="Download the policy"))
    policy = rc.Policy.load(download.value.path())
    assert (policy.rule.lower, policy.expected.held_out) == (lower, None)


def test_the_keys_move_a_handle_up_to_the_other_and_one_click_goes_back(page, server):
    answer = visit(page, server)
    first, upper = answer.inner_text(), slider(page, "Upper threshold")
    expect(upper).to_have_attribute("aria-valuenow", "0.821")
    upper.press("ArrowRight")
    expect(page).to_have_url(link_with(hand_lower=0.121, hand_upper=0.822))
    upper.press("Home")
    expect(page).to_have_url(link_with(hand_lower=0.121, hand_upper=0.121))
    settle(page)
    assert float(drag(page, "Lower threshold", -30)) < 0.1  # each can be taken where they meet
    page.mouse.up()
    click_on(page.get_by_role("button", name="Back to the ROC rule"))
    expect(answer).to_have_text(first, use_inner_text=True)
    expect(upper).to_have_attribute("aria-valuenow", "0.821")


def test_the_handles_follow_a_held_cost(page, server):
    visit(page, server)
    hold(page, "Review cost", 0.15)
    expect(slider(page, "Lower threshold")).not_to_have_attribute("aria-valuenow", "0.121")
    expect(page.get_by_role("textbox", name="Review cost")).not_to_have_value("5")
    now = float(slider(page, "Lower threshold").get_attribute("aria-valuenow"))
    assert across(page, "Lower threshold") == pytest.approx(now, abs=0.005)


@pytest.mark.parametrize(
    ("query", "name", "words"),
    [
        ("data=calibrated&way=targets&sensitivity=0.9", "Lower threshold", "promises nothing"),
        ("data=margin&way=capacity&max_reject_rate=0.2&miss_weight=5", "Upper threshold", "cap"),
        ("data=payments", "Lower threshold", "more than the table by amount"),
        ("data=digits&way=costs", "Threshold", "more than the cheapest threshold"),
    ],
)
def test_every_task_shows_while_held_what_its_link_shows(page, server, query, name, words):
    page.set_viewport_size({"width": 1440, "height": 1700})
    answer = visit(page, f"{server}/?{query}")
    drag(page, name, 60)
    expect(answer.locator("h2")).to_contain_text(re.compile(f"Your own rule.*{words}"))
    other = page.get_by_role("slider", name=re.compile("hreshold$"))
    cuts = [each.get_attribute("aria-valuenow") for each in other.all()]
    upper = "inf" if other.last.get_attribute("aria-valuetext") == "beyond the scores" else cuts[-1]
    wanted = parts_at(page, f"{server}/?{query}&hand_lower={cuts[0]}&hand_upper={upper}")
    page.wait_for_function(SHOWS, arg={key: wanted[key] for key in ("answer", "rule-costs")})


def test_a_point_of_the_trade_off_adopts_its_row(page, server):
    answer = visit(page, server + "/?data=calibrated&way=capacity&max_reject_rate=0.2")
    chart(page, "menu-curve").locator(".point").nth(1).hover(force=True)
    expect(chart(page, "menu-curve").locator(".hovertext")).to_contain_text("false alarms")
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("row", name="in use").get_by_role("rowheader")).to_have_text("B")
    expect(answer).to_contain_text("The capacity rule")


@pytest.mark.parametrize(("key", "sign"), [("ArrowRight", 1), ("ArrowLeft", -1)])
def test_every_press_of_an_arrow_key_moves_a_handle_by_the_same_step(page, server, key, sign):
    visit(page, server)
    upper, values = slider(page, "Upper threshold"), []
    for _ in range(20):
        upper.press(key)
        values.append(float(upper.get_attribute("aria-valuenow")))
    assert np.diff(values) == pytest.approx(sign * 0.002)  # the scores span a little less than 1
    settle(page)
