import json

from playwright.sync_api import expect

from tests.dashboard.browser.driver import chart, click_on, settle, upload, visit
from tests.samples.deferral import FORMS, TWO_CLASS_WORDS, answers, fitted, written


def test_a_file_of_many_classes_leads_to_a_policy(page, server, command, tmp_path):
    cases = answers()
    path = written(cases[FORMS["columns"]].assign(doubt=1 - cases.confidence), tmp_path)
    due, main = fitted(command, path, "--max-error", 0.02), page.get_by_test_id("stMain")
    visit(page, server)
    upload(page, path)
    click_on(main.get_by_role("button", name="Answer or defer"))
    click_on(main.get_by_role("button", name="The error that I can accept"))
    expect(main).to_contain_text(due["headline"])
    expect(main.get_by_role("tabpanel")).to_contain_text("<b>dog's</b>")
    settle(page)
    assert "Its bound" in chart(page, "error").evaluate("plot => plot.data.map(one => one.name)")
    assert not TWO_CLASS_WORDS.search(page.inner_text("body"))

    click_on(page.get_by_role("link", name="Validate"))
    click_on(page.get_by_role("tab", name="Which model?"))
    click_on(main.get_by_role("combobox", name="Other confidences or models to compare"))
    click_on(page.get_by_role("option", name="doubt"))
    page.keyboard.press("Escape")
    click_on(main.get_by_role("button", name="Take lower values of “doubt” as surer"))
    share = f"{due['answered']:.0%}"
    expect(main).to_contain_text(f"answers {share} of cases, and “doubt” {share}")

    click_on(page.get_by_role("link", name="Deploy"))
    with page.expect_download() as download:
        click_on(main.get_by_role("button", name="Download the policy"))
    assert json.loads(download.value.path().read_text())["rule"]["upper"] == due["threshold"]
    assert not TWO_CLASS_WORDS.search(page.inner_text("body"))
