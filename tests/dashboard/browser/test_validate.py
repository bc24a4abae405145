from playwright.sync_api import expect

import rejectcore as rc
from tests.dashboard.browser.driver import chart, click_on, settle, type_number
from tests.dashboard.browser.sliders import PARTS, SHOWS, hold, parts_at


def visit(page, server, query=""):
    page.goto(f"{server}/validate?{query}")
    settle(page)
    return page.locator(".rc-answer")


def test_the_verdict_comes_first_and_the_figures_are_the_librarys(page, server):
    answer = visit(page, server, "seed=1&fp=5&fn=10&reject=1")
    expect(answer).to_be_in_viewport(ratio=1)
    expect(chart(page, "differences")).to_be_in_viewport(ratio=1)
    sample = rc.GaussianScenario(distance=2, seed=1).sample()
    held = rc.compare_rules(*sample, rc.Costs(fp=5, fn=10, reject=1), prior=0.5)["roc"]
    row = page.get_by_role("row", name="ROC rule").first
    expect(row).to_contain_text(f"{held.low:.3f} to {held.high:.3f}")


def test_an_adopted_rule_follows_to_explore(page, server):
    visit(page, server)
    click_on(page.get_by_role("radio", name="Calibrated Chow"))
    click_on(page.get_by_role("link", name="Explore"))
    expect(chart(page, "roc")).to_be_visible()
    expect(page.get_by_role("rowheader", name="Calibrated Chow (in use)")).to_be_visible()


def test_every_question_is_answered(page, server):
    visit(page, server, "data=overconfident")
    for tab, key, words in (
        ("Why?", "why-1", "miscalibration costs"),
        ("How steady?", "steady-1", "In 95% of 1,000 refits"),
        ("Where does each rule win?", "where-1", "settings of the costs"),
        ("Which model?", "models-2", "the 1,000 rows that all of them scored"),
    ):
        click_on(page.get_by_role("tab", name=tab))
        expect(page.get_by_text(words)).to_be_visible()
        expect(chart(page, key).locator(".main-svg").first).to_be_visible()


def test_the_verdict_follows_a_held_slider_and_the_evidence_fades(page, server):
    visit(page, server)
    before = page.evaluate(PARTS)
    value = hold(page, "Review cost", 0.15)
    wanted = parts_at(page, f"{server}/validate?reject={value}")
    wanted = {key: wanted[key] for key in ("verdict", "held-out", "differences")}
    assert wanted["held-out"] != before["held-out"]
    page.wait_for_function(SHOWS, arg=wanted)
    evidence = page.locator(".st-key-validate-question")
    expect(evidence).to_have_css("opacity", "0.45")
    page.mouse.up()
    expect(evidence).to_have_css("opacity", "1")
    page.wait_for_function(SHOWS, arg=wanted)


def test_on_other_folds_a_held_slider_waits_and_its_release_updates(page, server):
    visit(page, server)
    answer = page.locator(".st-key-validate-verdict .rc-table").first
    click_on(page.get_by_text("The seed", exact=True))
    type_number(page, "Seed of the folds and the refits", 1)
    before = answer.inner_text()
    hold(page, "Review cost", 0.15)
    waiting = page.get_by_text("Let go of the slider to update")
    expect(waiting.first).to_be_visible()
    expect(page.locator(".st-key-validate-verdict")).to_have_css("opacity", "0.45")
    assert answer.inner_text() == before
    page.mouse.up()
    expect(waiting).to_have_count(0)
    expect(answer).not_to_have_text(before, use_inner_text=True)
    expect(page.locator(".st-key-validate-verdict")).to_have_css("opacity", "1")


def test_too_few_cases_are_said_to_be(page, server):
    answer = visit(page, server, "data=lecture")
    expect(answer).to_contain_text("needs 20 positives, and you have 10")
    answer = visit(page, server, "size=100")
    type_number(page, "Prevalence (%)", 3)
    expect(answer).to_contain_text("Too few cases to hold any out")
    click_on(page.get_by_role("tab", name="Where does each rule win?"))
    expect(page.get_by_role("tabpanel").get_by_text("Too few cases")).to_be_visible()
