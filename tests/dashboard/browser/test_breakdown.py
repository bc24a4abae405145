"""By group and by month, on Explore and under a check."""

import pandas as pd
from playwright.sync_api import expect

from tests.dashboard.browser.driver import chart, click, click_on, settle, type_number, upload
from tests.dashboard.browser.test_monitor import open_tab
from tests.dashboard.browser.test_screens import PHONE, serious_faults
from tests.dashboard.browser.test_upload import choose, start
from tests.samples.breakdown import payments, written

ODD = "<img src=x><b>%{x}</b> $a$"


def test_a_risk_lead_sees_each_country_and_month_and_checks_them(page, server, tmp_path):
    def break_down(column):
        # A list closes if the page scrolls while it is open.
        main.get_by_role("combobox", name="Break down by").scroll_into_view_if_needed()
        settle(page)
        choose(page, "Break down by", column)

    frame = payments(2000, blurred=0.8)
    frame["country"] = frame.country.replace("FR", ODD)
    frame["date"] = pd.to_datetime(frame.date).dt.strftime("09/%m/%Y")
    file = written(frame.rename(columns={"y": "label", "p": "score"}), tmp_path)
    main = start(page, f"{server}/?way=costs&fp=5&fn=20&reject=1&max_reject_rate=0.2")
    upload(page, file)
    expect(main).to_contain_text("2,000 cases")
    settle(page)
    click(page, "By group", "tab")
    break_down("country")
    expect(main).to_contain_text(f"The cap of 20% does not hold in “{ODD}”")
    expect(chart(page, "by")).to_contain_text(ODD)
    assert main.locator("img[src=x]").count() == 0
    with page.expect_download() as download:
        main.locator(".rc-by").hover()
        click_on(main.locator(".rc-by").locator("..").get_by_label("Download the table as CSV"))
    table = pd.read_csv(download.value.path())
    assert table.Cases.tolist()[-1] == table.Cases[:-1].sum() == 2000
    assert (table["Reviewed, low"] < table.Reviewed).all()
    before = main.locator(".rc-by").inner_text()
    type_number(page, "Review cost", 3)
    assert main.locator(".rc-by").inner_text() != before

    break_down("date")
    expect(main).to_contain_text("Is '09/")
    expect(main.locator(".rc-answer")).to_be_visible()  # the question holds up nothing else
    click(page, "Day first")
    expect(main).to_contain_text("allowing for 6 months")
    expect(chart(page, "by")).to_contain_text("Jun")

    click_on(page.get_by_test_id("stTopNavLink").filter(has_text="Deploy"))
    open_tab(page, "Check new cases")
    page.locator(".st-key-check-upload input[type=file]").set_input_files(file)
    expect(main.locator(".rc-verdict")).to_be_visible()
    break_down("country")
    expect(main.locator(".rc-by")).to_contain_text(ODD)
    page.set_viewport_size(PHONE)
    settle(page)
    assert main.locator(".rc-by .rc-table").evaluate("it => it.scrollWidth <= it.clientWidth + 1")
    assert serious_faults(page) == []
