from playwright.sync_api import expect

from tests.dashboard.browser.driver import link_with, upload


def test_ten_tabs_with_files_of_one_name_never_see_each_others_data(page, server):
    tabs = [page, *(page.context.new_page() for _ in range(9))]
    for number, tab in enumerate(tabs):
        tab.goto(f"{server}/?way=costs&rule=no_reject")
        rows = f"label,score\n0,{number}1\n1,{number}3\n".encode()
        upload(tab, {"name": "scores.csv", "mimeType": "text/csv", "buffer": rows})
    for number, tab in enumerate(tabs):
        tab.get_by_role("slider", name="Review cost").press("End")
        expect(tab).to_have_url(link_with(reject=100000))
        expect(tab.locator(".rc-zone strong").first).to_have_text(f"below {10 * number + 2}")
