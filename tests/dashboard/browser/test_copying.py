"""What is copied is the rule on screen, also just after a box was typed in."""

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import click, settle, until, visit


def copied(page, press):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('')")
    press()
    until(page, lambda: page.evaluate("navigator.clipboard.readText()"))
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("tab", ["SQL", "Python", "Spreadsheet"])
def test_code_is_copied_with_a_cost_that_was_typed_and_not_confirmed(page, server, tab):
    visit(page, f"{server}/deploy?data=calibrated")
    click(page, tab, "tab")
    block = page.get_by_test_id("stCode").first
    before = block.locator("code").text_content()
    page.get_by_role("textbox", name="Review cost").fill("2,5")
    block.hover()
    text = copied(page, block.get_by_role("button").click)
    settle(page)
    assert text == block.locator("code").text_content() != before


def test_a_table_is_copied_as_text_and_its_tools_wait_for_the_pointer(page, server):
    visit(page, server)
    place = page.locator("[data-part=rule-costs]")
    expect(place.locator(".rc-tools")).to_have_css("opacity", "0")
    page.get_by_role("textbox", name="False negative cost").fill("50")
    place.locator("table").hover()
    expect(place.locator(".rc-tools")).to_have_css("opacity", "1")
    lines = copied(page, place.get_by_label("Copy the table as text").click).splitlines()
    assert lines[0].split("\t")[1:] == ["Thresholds", "Reviewed", "Cost a case"]
    assert lines[3].startswith("Chow's rule\t0.1 and 0.8\t")  # 5 / 50, and 1 - 5 / 25
