"""A chart keeps the user's zoom and hidden traces until the data changes."""

import re

from playwright.sync_api import expect

from tests.dashboard.browser.driver import chart, click_on, settle, type_number, visit
from tests.dashboard.browser.sliders import hold


def zoom_in(page, key):
    chart(page, key).scroll_into_view_if_needed()
    settle(page)
    box, whole = chart(page, key).bounding_box(), x_range(page, key)
    start = 70 if key == "scores" else 150  # left of any handle; right of the ROC axis's 0
    page.mouse.move(box["x"] + start, box["y"] + 70)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 200, steps=4)
    page.mouse.up()
    await_range(page, key, whole, same=False)
    return x_range(page, key)


def x_range(page, key):
    return chart(page, key).evaluate("plot => plot.layout.xaxis.range")


def await_range(page, key, wanted, *, same=True):
    page.wait_for_function(
        "([plot, range, same]) => (`${plot.layout?.xaxis.range}` === `${range}`) === same",
        arg=[chart(page, key).element_handle(), wanted, same],
    )


def move(page, name, position, setting):
    value = hold(page, name, position)
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"{setting}={value}"))
    settle(page)


def test_choices_outlast_a_new_sample_and_an_error(page, server):
    visit(page, server)
    zooms = {key: zoom_in(page, key) for key in ("roc", "scores")}
    hull = chart(page, "roc").locator(".legend .traces", has_text="Convex hull")
    click_on(hull.locator(".legendtoggle"))
    expect(hull).to_have_css("opacity", "0.5")

    def assert_kept():
        assert {key: x_range(page, key) for key in zooms} == zooms
        expect(hull).to_have_css("opacity", "0.5")

    move(page, "False negative cost", 0.5, "fn")
    move(page, "Distance M", 0.55, "distance")
    assert_kept()
    type_number(page, "False positive cost", 0)
    expect(chart(page, "roc")).to_have_count(0)
    type_number(page, "False positive cost", 25)
    expect(hull).to_be_visible()
    settle(page)
    assert_kept()
    click_on(hull.locator(".legendtoggle"))
    expect(hull).to_have_css("opacity", "1")


def test_other_data_ends_a_zoom_and_a_reset_shows_that_datas_range(page, server):
    visit(page, server + "/?data=margin")
    margins = x_range(page, "scores")
    visit(page, server)
    zoom_in(page, "scores")
    click_on(page.get_by_role("combobox", name="Data"))
    click_on(page.get_by_role("option", name="SVM margin"))
    await_range(page, "scores", margins)

    zoom_in(page, "scores")
    click_on(chart(page, "scores").locator("[data-title='Reset axes']"))
    await_range(page, "scores", margins)
    zoom_in(page, "scores")
    # On a clock that stands a minute later, the drag is no first click and the two are a pair.
    page.clock.set_fixed_time(page.evaluate("Date.now() / 1000 + 60"))
    chart(page, "scores").dblclick(delay=30, position={"x": 75, "y": 70})
    await_range(page, "scores", margins)
