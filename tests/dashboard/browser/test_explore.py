import re

import pytest
from playwright.sync_api import expect

import rejectcore as rc
from rejectcore.io.meaning.examples import example_cases
from tests.dashboard.browser.driver import (
    STREAMLIT_RUN,
    chart,
    click,
    click_on,
    link_with,
    open_section,
    serve,
    settle,
    slider,
    type_number,
    upload,
    visit,
)
from tests.dashboard.browser.sliders import hold, point_on
from tests.support import ROOT

SLIDERS = ["False positive cost", "False negative cost", "Review cost", "Distance M", "Noise level"]
LECTURE = "/?data=lecture&fp=10&fn=10&reject=3"


def test_the_purpose_the_controls_the_answer_and_the_curve_are_in_view_together(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    answer = visit(page, server)
    expect(answer).to_contain_text(re.compile(r"from [\d.]+ to below [\d.]+"))
    purpose = page.get_by_text("A classifier should not decide every case")
    for part in (purpose, answer, chart(page, "roc"), *(slider(page, name) for name in SLIDERS)):
        expect(part).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("width", "height", "least"), [(1440, 900, 400), (1280, 720, 280)])
def test_the_roc_plot_is_large_and_its_lines_have_their_names(page, server, width, height, least):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, server + "/?data=calibrated")
    plot = chart(page, "roc").locator(".nsewdrag")
    box = plot.bounding_box()
    assert min(box["width"], box["height"]) >= least
    review = page.get_by_role("textbox", name="Review cost", exact=True)
    for part in (plot, review, slider(page, "Review cost")):
        expect(part).to_be_in_viewport(ratio=1)
    names = chart(page, "roc").locator(".annotation-text")
    expect(names).to_have_text([re.compile("m1 = "), re.compile("m2 = ")])


def test_with_every_limit_set_the_answer_and_the_curve_are_still_in_view(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    limits = "prior=0.1&max_reject_rate=0.1&volume=20000&current_lower=0.2&current_upper=0.7"
    answer = visit(page, f"{server}/?fn=100&{limits}")
    upload(page, ROOT / "data" / "lecture_cases.csv")
    expect(answer).to_contain_text("The prevalence is your 10%")
    settle(page)
    expect(page.locator(".rc-caution:visible")).to_have_count(1)
    for part in (answer, chart(page, "roc").locator(".nsewdrag")):
        expect(part).to_be_in_viewport(ratio=1)


def test_an_upload_is_asked_its_way_in_and_gives_the_worked_thresholds(page, server):
    answer = visit(page, server)
    upload(page, ROOT / "data" / "lecture_cases.csv")
    expect(page.get_by_text("What do you know about your decision?")).to_be_visible()
    expect(answer).to_have_count(0)
    expect(chart(page, "roc")).to_contain_text("AUC 0.68")
    expect(chart(page, "scores")).to_be_in_viewport(ratio=1)
    expect(page).to_have_url(link_with(way="open"))
    click(page, "Costs")
    for name, value in zip(SLIDERS, (10, 10, 3), strict=False):
        type_number(page, name, value)
    expect(page.get_by_role("rowheader", name="Blended rule (in use)")).to_be_visible()
    expect(page).to_have_url(link_with(way="costs", fp=10, fn=10, reject=3, rule="blended"))
    # The worked costs are those on the fitting data, which are shown beside an adopted ROC rule.
    click(page, "Validate", "link")
    click(page, "ROC rule", "radio")
    click(page, "Explore", "link")
    row = page.get_by_role("row", name="ROC rule")
    expect(row).to_contain_text(re.compile("0.2 and 0.535.*2.45"))
    expect(page.get_by_role("row", name="Chow's rule")).to_contain_text("2.90")


def test_the_held_out_cost_follows_a_held_slider(page, server):
    visit(page, server + "/?data=calibrated")
    cases, value = example_cases("calibrated"), hold(page, "False negative cost", 0.6)
    assert value != "40"
    costs = rc.Costs(fp=25, fn=float(value), reject=5)
    cost = rc.compare_rules(cases.is_positive, cases.scores, costs)["blended"].cost
    expect(page.locator(".rc-figures > div").first).to_contain_text(f"{cost:.2f} held out")


def test_the_page_follows_a_held_slider_and_keeps_its_zoom(page, server):
    answer = visit(page, server)
    plot = chart(page, "roc")
    box = plot.bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 250, steps=4)
    page.mouse.up()
    page.wait_for_function("plot => plot.layout.xaxis.range[0] > 0", arg=plot.element_handle())
    zoom, element = plot.evaluate("plot => plot.layout.xaxis.range"), plot.element_handle()

    traces = "plot => JSON.stringify(plot.data)"  # the lines and their names leave a zoomed view
    hold(page, "False negative cost", 0.4)
    for position in (0.5, 0.25):
        before = answer.inner_text(), plot.evaluate(traces)
        page.mouse.move(*point_on(page, "False negative cost", position))
        expect(answer).not_to_have_text(before[0], use_inner_text=True)
        page.wait_for_function(
            f"([plot, old]) => ({traces})(plot) !== old", arg=[element, before[1]]
        )
    assert "fn=" not in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile("fn="))
    assert element.evaluate("plot => plot.isConnected && plot.layout.xaxis.range") == zoom


def test_a_drag_that_returns_to_its_start_leaves_the_first_answer(page, server):
    answer = visit(page, server + "/?fp=100000")
    first = answer.inner_text()
    hold(page, "False positive cost", 0.3)
    expect(answer).not_to_have_text(first, use_inner_text=True)
    page.mouse.move(*point_on(page, "False positive cost", 0))
    expect(page.get_by_role("alert")).to_contain_text("must be above the true negative cost")
    page.mouse.move(*point_on(page, "False positive cost", 0.4))
    expect(answer).to_be_visible()
    page.mouse.move(*point_on(page, "False positive cost", 1.1), steps=5)
    page.mouse.up()
    expect(answer).to_have_text(first, use_inner_text=True)


def test_a_link_restores_the_view(page, server):
    answer = visit(page, server + LECTURE)
    slider(page, "Review cost").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"reject=3\.5"))
    type_number(page, "Prevalence (%)", 0.01)
    type_number(page, "False negative cost", 50000)
    expect(page).to_have_url(re.compile("fn=50000"))
    link, shown = page.url, answer.inner_text()
    expect(visit(page, link)).to_have_text(shown, use_inner_text=True)
    expect(page.get_by_role("textbox", name="Prevalence (%)")).to_have_value("0.01")


def test_settings_follow_to_the_next_page_and_back_returns(page, server):
    answer = visit(page, server + LECTURE)
    type_number(page, "Review cost", 4)
    click_on(page.get_by_role("link", name="Deploy"))
    expect(page).to_have_url(re.compile(r"/deploy\?.*reject=4"))
    expect(page.get_by_role("button", name="Download the policy")).to_be_visible()
    page.go_back()
    expect(chart(page, "roc")).to_be_visible()
    expect(answer).to_contain_text("35% of cases")


def test_a_fast_drag_ends_on_the_value_where_it_was_released(page, server):
    visit(page, server)
    hold(page, "False positive cost", 0.3)
    for position in (0.9, 0.2, 1.1):
        page.mouse.move(*point_on(page, "False positive cost", position), steps=25)
    page.mouse.up()
    expect(page).to_have_url(link_with(fp=100000))
    type_number(page, "Review cost", 4)
    expect(page).to_have_url(link_with(fp=100000, reject=4))


def test_impossible_settings_get_a_sentence_and_lose_nothing(page, server):
    answer = visit(page, server + LECTURE + "&seed=oops")
    expect(page.get_by_role("alert")).to_contain_text("The link sets seed to 'oops'")
    for name, value, words in [
        ("False positive cost", 0, "must be above the true negative cost (0)"),
        ("Prevalence (%)", 150, "is 150%; type a percentage above 0 and below 100"),
        ("Prevalence (%)", "half", "holds “half”; type a percentage"),
    ]:
        type_number(page, name, value)
        expect(page.get_by_role("alert")).to_contain_text(words)
        type_number(page, name, 10 if "cost" in name else "50%")
    expect(answer).to_contain_text("from 0.2 to below 0.535")


def test_a_click_on_the_trade_off_sets_the_cap(page, server):
    visit(page, server + "/?data=calibrated")
    click(page, "How much review is enough?", "tab")
    point = (
        chart(page, "trade-off-cost").locator(".scatterlayer .trace").first.locator(".point").nth(9)
    )
    point.scroll_into_view_if_needed()
    settle(page)
    point.hover(force=True)
    expect(page.get_by_text("Click to set the cap")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(page).to_have_url(re.compile("max_reject_rate="))
    click(page, "Details")
    expect(page.get_by_text("more of the cases in review would save")).to_be_visible()


def test_todays_thresholds_are_never_invented_and_a_caution_has_its_remedy(page, server):
    answer = visit(page, server + "/?data=calibrated&fp=25")
    first = answer.inner_text()
    open_section(page, "Today's thresholds")
    type_number(page, "Lower threshold", 30)
    expect(page.get_by_text("Type the other one too")).to_be_visible()
    expect(answer).to_have_text(first, use_inner_text=True)
    type_number(page, "Upper threshold", 70)
    expect(answer).to_contain_text("Switching from today's thresholds saves")
    expect(page.locator(".rc-caution").first).to_contain_text("but the scores run from")
    type_number(page, "Upper threshold", "")
    expect(answer).to_have_text(first, use_inner_text=True)

    click(page, "Targets", "radio")
    expect(page.get_by_text("Type at least one target")).to_be_visible()
    type_number(page, "Sensitivity (%)", 0.995)
    expect(page.get_by_role("alert")).to_contain_text("for 99.5%, type 99.5")
    type_number(page, "Sensitivity (%)", 99.5)
    expect(answer).to_contain_text("Sensitivity of 99.5% cannot be promised")
    click(page, "Ask for 99%")
    expect(answer).to_contain_text("at least 99%")
    assert "fp=" not in page.url
    click(page, "Costs", "radio")
    expect(answer).to_have_text(first, use_inner_text=True)


def test_plain_streamlit_serves_a_narrow_window(page):
    page.set_viewport_size({"width": 800, "height": 900})
    with serve(command=(*STREAMLIT_RUN, "--server.port")) as address:
        expect(visit(page, address)).to_be_in_viewport(ratio=1)
        assert page.get_by_test_id("stMain").evaluate(
            "main => main.scrollWidth <= main.clientWidth"
        )
