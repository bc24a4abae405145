"""A slider keeps the value that it was given, however soon the user goes on."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import (
    link_with,
    next_frame,
    settle,
    slider,
    type_number,
    until,
    visit,
)
from tests.dashboard.browser.sliders import Gate, hold, point_on


@pytest.mark.parametrize("then", ["another slider", "a section"])
def test_a_request_that_overtakes_a_rerun_undoes_nothing(page, server, then):
    gate = Gate(page)
    visit(page, server + "/?fp=40&fn=500&reject=4")
    value = gate.click_and_delay(page, "False negative cost", 0.7)
    gate.await_end_of_run(page)
    if then == "a section":
        page.get_by_text("More: capacity").click()
    else:
        page.mouse.click(*point_on(page, "Review cost", 0.3))
    gate.await_end_of_run(page)
    gate.open()
    type_number(page, "Distance M", 3)
    reject = slider(page, "Review cost").get_attribute("aria-valuetext")
    assert (reject == "4") == (then == "a section")
    expect(page).to_have_url(link_with(fp=40, fn=value, reject=reject, distance=3))

    # Once the browser has seen the new value, the old one is the user's own choice.
    type_number(page, "False negative cost", 500)
    expect(page).to_have_url(link_with(fn=500))


def test_the_value_before_a_move_can_be_typed_straight_back(page, server):
    visit(page, server + "/?reject=4")
    slider(page, "Review cost").press("ArrowRight")
    expect(page).to_have_url(link_with(reject=4.5))
    type_number(page, "Review cost", 4)
    expect(page).to_have_url(link_with(reject=4))


def test_a_slider_that_is_held_still_through_a_rerun_follows_its_box_afterwards(page, server):
    gate = Gate(page)
    visit(page, server)
    value = gate.click_and_delay(page, "False negative cost")
    page.mouse.down()
    gate.open()
    expect(page).to_have_url(link_with(fn=value))
    page.mouse.up()
    type_number(page, "False negative cost", 77)
    expect(slider(page, "False negative cost")).to_have_attribute("aria-valuetext", "77")


def test_a_second_press_before_the_preview_arrives_loses_no_value(page, server):
    answer, asked = visit(page, server), []
    page.route("**/_preview/*", lambda route: asked.append(route), times=1)
    value = hold(page, "Review cost", 0.9)
    page.mouse.up()
    page.mouse.down()
    until(page, lambda: asked)
    asked[0].continue_()
    expect(answer).to_contain_text("The costs rule out review")
    next_frame(page)  # with which the preview ends
    page.mouse.up()
    expect(page).to_have_url(link_with(reject=value))


def test_a_key_counts_though_the_page_is_left_at_once(page, server):
    visit(page, server)
    slider(page, "Review cost").press("ArrowRight")
    page.get_by_role("link", name="Learn").click()
    expect(page).to_have_url(re.compile(r"/learn\?.*reject=6"))


def test_a_finger_taps_and_drags_but_a_scroll_changes_nothing(page, server):
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.set_viewport_size({"width": 1024, "height": 780})
    visit(page, server)

    def swipe(name, right, up):
        x, y = point_on(page, name, 0.25)
        moves = [("touchMove", step) for step in range(1, 8) if right or up]
        for kind, step in [("touchStart", 0), *moves]:
            points = [{"x": x + step * right, "y": y - step * up}]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe("False positive cost", 0, 0)
    expect(page).to_have_url(link_with(fn=40))
    tapped = float(slider(page, "False positive cost").get_attribute("aria-valuetext"))
    swipe("False negative cost", 12, 0)
    expect(page).not_to_have_url(link_with(fn=40))
    assert float(slider(page, "False negative cost").get_attribute("aria-valuetext")) > 10 * tapped
    settle(page)
    thumb = slider(page, "Prevalence").input_value()
    swipe("Prevalence", 0, 15)
    type_number(page, "Review cost", 1)
    expect(page).to_have_url(link_with(reject=1))
    assert "prior" not in page.url
    expect(slider(page, "Prevalence")).to_have_value(thumb)
