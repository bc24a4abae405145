"""Every page on a tablet and on a phone, light and dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.dashboard.browser.driver import chart, click_on, settle, slider, upload, visit
from tests.support import ROOT

PAGES = {
    "Explore": "",
    "Validate": "validate",
    "Deploy": "deploy",
    "Evaluate": "evaluate",
    "Learn": "learn?lesson=4",
    "Paper": "paper",
}
PHONE, TABLET = {"width": 390, "height": 800}, {"width": 800, "height": 900}

# Code may scroll sideways, and a data frame draws its own grid.
_CUT_OFF = """() => [...document.querySelectorAll(
    '[data-testid=stMain], .rc-table, .rc-facts, [role=tablist], [data-testid=stButtonGroup] > div'
  )].filter((part) => part.getBoundingClientRect().right > 0) // not in a closed sidebar or tab
    .filter((part) => part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.textContent.slice(0, 60))"""
_COVERED = """() => [...document.querySelectorAll('.rc-chart:has(.modebar)')].flatMap((plot) => {
  const [whole, bar] = [plot, plot.querySelector('.modebar')].map((e) => e.getBoundingClientRect());
  return [...plot.querySelectorAll('.infolayer text')].filter((text) => {
    const { left, right, top, bottom, width } = text.getBoundingClientRect();
    const isOut = left < whole.left - 1 || right > whole.right + 1 || bottom > whole.bottom + 1;
    return width && (isOut || top < bar.bottom - 2);
  }).map((text) => text.textContent);
})"""


def serious_faults(page):
    rules = {"resultTypes": ["violations"]}
    # Axe spends most of its time on the charts' paths, which it cannot judge.
    found = Axe().run(page, {"exclude": [[".main-svg"]]}, rules).response["violations"]
    return [
        (fault["id"], node["html"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


def use_theme(page, scheme):
    page.emulate_media(color_scheme=scheme)
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", scheme)
    settle(page)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_narrow_screens_and_is_accessible(page, server, name):
    page.set_viewport_size(TABLET)
    visit(page, f"{server}/{PAGES[name]}")
    if name == "Explore":  # a file adds its own panel
        upload(page, ROOT / "data" / "lecture_cases.csv")
        click_on(page.get_by_test_id("stMain").get_by_role("button", name="Costs"))
        expect(chart(page, "roc")).to_contain_text("AUC 0.68")
    if name == "Deploy":
        policy = ROOT / "tests" / "deploy" / "policy_version_1.json"
        page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(policy)
        expect(page.get_by_role("tab", name="Report")).to_be_visible()
    for size, scheme in ((TABLET, "light"), (PHONE, "dark")):
        page.set_viewport_size(size)
        use_theme(page, scheme)
        assert page.get_by_test_id("stMain").bounding_box()["width"] >= 2 / 3 * size["width"]
        assert page.evaluate(_CUT_OFF) == []
        assert page.evaluate(_COVERED) == []
        assert serious_faults(page) == []
    click_on(page.get_by_test_id("stExpandSidebarButton"))
    for other in PAGES:
        link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=other)
        expect(link).to_be_in_viewport(ratio=1)


@pytest.fixture
def phone(browser):
    context = browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def test_on_a_phone_another_page_opens_at_its_top(phone, server):
    visit(phone, f"{server}/validate")
    main = phone.get_by_test_id("stMain")
    main.evaluate("main => main.scrollTo(0, 600)")
    phone.get_by_test_id("stExpandSidebarButton").tap()
    phone.get_by_test_id("stSidebarNav").get_by_role("link", name="Explore").tap()
    expect(chart(phone, "roc")).to_be_attached()
    settle(phone)
    assert main.evaluate("main => main.scrollTop") == 0


def test_on_a_phone_a_swipe_scrolls_and_a_slider_leaves_the_answer_in_view(phone, server):
    answer = visit(phone, server)
    phone.get_by_test_id("stExpandSidebarButton").tap()
    slider(phone, "False negative cost").scroll_into_view_if_needed()
    settle(phone)
    headline = answer.locator("h2").bounding_box()
    assert (
        0
        < headline["y"] + headline["height"]
        < phone.get_by_test_id("stSidebar").bounding_box()["y"]
    )
    phone.get_by_test_id("stSidebarCollapseButton").get_by_role("button").tap()

    plot, main = chart(phone, "roc"), phone.get_by_test_id("stMain")
    plot.evaluate("plot => plot.scrollIntoView({block: 'end'})")
    settle(phone)
    box, top = plot.locator(".nsewdrag").bounding_box(), main.evaluate("main => main.scrollTop")
    whole = plot.evaluate("plot => plot.layout.yaxis.range")
    touch = phone.context.new_cdp_session(phone)
    for step in range(8):
        finger = {"x": box["x"] + 50 + 3 * step, "y": box["y"] + box["height"] - 10 - 20 * step}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.wait_for_function(
        "([main, top]) => main.scrollTop > top", arg=[main.element_handle(), top]
    )
    assert plot.evaluate("plot => plot.layout.yaxis.range") == whole
