import json

from playwright.sync_api import expect

from tests.dashboard.browser.driver import (
    chart,
    click,
    click_on,
    open_section,
    settle,
    upload,
    visit,
)
from tests.dashboard.browser.sliders import hold
from tests.samples.amounts import fitted, payments, written

SHAPES = "plot => plot.layout.shapes.map(shape => shape.path).join()"


def test_a_file_of_payments_leads_to_a_table_and_its_sql(page, server, command, tmp_path):
    path = written(payments(3000).rename(columns={"fraud": "label", "amount": "<b>eur"}), tmp_path)
    starting = {"label": "label", "amount": "<b>eur", "fp": None, "reject": 5}
    due, main = fitted(command, path, **starting), page.get_by_test_id("stMain")
    visit(page, server)
    upload(page, path)
    click_on(main.get_by_role("button", name="Costs", exact=True))
    open_section(page, "Costs by amount")
    click_on(page.get_by_role("combobox", name="Amount column"))
    click(page, "<b>eur", "option")
    expect(main).to_contain_text(due["headline"])
    settle(page)
    table, picture = page.locator(".rc-bands"), chart(page, "amounts")
    expect(table).to_contain_text("<b>eur")
    expect(picture.locator(".nsewdrag")).to_be_in_viewport(ratio=1)
    expect(table.locator("tbody tr")).to_have_count(len(due["rules"]["blended"]["bands"]))

    text, shapes = table.inner_text(), picture.evaluate(SHAPES)
    rate = hold(page, "False negative, per amount", 0.5)
    expect(table).not_to_have_text(text, use_inner_text=True)
    page.wait_for_function(
        f"([plot, old]) => ({SHAPES})(plot) !== old", arg=[picture.element_handle(), shapes]
    )
    page.mouse.up()
    settle(page)
    due = fitted(command, path, **starting, fn_per_amount=float(rate))
    expect(main).to_contain_text(due["headline"])

    click_on(page.get_by_role("link", name="Validate"))
    expect(main).to_contain_text("Keep the table by amount")

    click_on(page.get_by_role("link", name="Deploy"))
    with page.expect_download() as download:
        click_on(main.get_by_role("button", name="Download the policy"))
    saved = json.loads(download.value.path().read_text())["rule"]["bands"]
    assert [
        {name: band[name] for name in saved[0]} for band in due["rules"]["blended"]["bands"]
    ] == saved
    click(page, "SQL", "tab")
    expect(main).to_contain_text('CAST("<b>eur" AS DOUBLE PRECISION) < ')
