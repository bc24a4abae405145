import re

import pytest
from playwright.sync_api import expect

import rejectcore as rc
from tests.dashboard.browser.driver import click_on, settle, type_number, upload
from tests.dashboard.browser.sliders import PARTS, SHOWS, hold, parts_at
from tests.dashboard.browser.test_upload import choose
from tests.deploy.support import run

SCORE = "<b>risk</b> *1*"
NEW_CASES = f"\ufeffid;{SCORE}\r\n007;0,01\r\n9007199254740993;\r\n=1+1;0,99\r\n"
COSTS = ["--fp", 25, "--fn", 40, "--rule", "blended"]


@pytest.fixture
def claims(tmp_path):
    labels, scores = rc.GaussianScenario(size=300, prior=0.3).sample()
    rows = [f"{int(label)},{score!r}" for label, score in zip(labels, scores.tolist(), strict=True)]
    (tmp_path / "claims.csv").write_text("\n".join([f"label,{SCORE}", *rows]))
    (tmp_path / "new.csv").write_bytes(NEW_CASES.encode())
    return tmp_path / "claims.csv"


def open_with(page, server, path):
    page.goto(f"{server}/deploy?way=costs")
    settle(page)
    upload(page, path)
    expect(headline(page)).to_contain_text(SCORE)


def headline(page):
    return page.locator(".rc-answer h2")


def downloaded(page, button):
    with page.expect_download() as download:
        click_on(page.get_by_role("button", name=button))
    return download.value.path().read_bytes()


def decide(page, path):
    page.get_by_role("tabpanel").locator("input[type=file]").set_input_files(path)


def load(page, path):
    click_on(page.get_by_role("button", name="Load a policy"))
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(path)


def test_the_command_line_reproduces_the_policy_and_the_decided_file(page, server, claims):
    folder = claims.parent
    open_with(page, server, claims)
    type_number(page, "Review cost", 3)
    expect(page.locator(".rc-answer")).to_contain_text("and 3 a review")
    click_on(page.get_by_role("button", name="Name the decisions"))
    page.get_by_placeholder("approve, review, decline").fill("pay, ask, refuse")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    settle(page)
    decide(page, folder / "new.csv")
    expect(page.get_by_text("Decided 3 rows: 1 pay, 1 ask, 1 refuse.")).to_be_visible()
    unscored = "Sent 1 row to review with a missing score: line 3."
    expect(page.get_by_text(unscored)).to_be_visible()
    policy = downloaded(page, "Download the policy")
    decided = downloaded(page, "Download the decided file")
    command = page.get_by_role("tabpanel").locator("code").inner_text().split()
    click_on(page.get_by_role("tab", name="SQL"))
    expect(page.get_by_role("tabpanel").locator("code")).to_contain_text("CASE")
    expression = page.get_by_role("tabpanel").locator("code").inner_text()

    run(
        "fit",
        claims,
        *COSTS,
        "--reject",
        3,
        "--names",
        "pay,ask,refuse",
        "--save",
        "policy.json",
        cwd=folder,
    )
    assert (folder / "policy.json").read_bytes() == policy
    run(*command[1:], cwd=folder)
    assert (folder / "new-decided.csv").read_bytes() == decided
    assert decided.endswith(b"\r\n9007199254740993;;ask\r\n=1+1;0,99;refuse\r\n")
    printed = run("sql", "policy.json", cwd=folder).stdout
    assert printed.strip() == expression.strip()


def test_a_download_holds_a_cost_that_was_typed_and_not_confirmed(page, server, claims):
    open_with(page, server, claims)
    click_on(page.get_by_role("tab", name="Report"))
    for cost, button in ((3, "the policy"), (4, "the policy"), (6, "the report")):
        settle(page)
        page.get_by_role("textbox", name="Review cost", exact=True).fill(str(cost))
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download {button}").click()
        text = download.value.path().read_text(encoding="utf-8")
        assert f'"reject": {cost},' in text or f"--reject {cost} " in text


def test_a_loaded_policy_restores_its_settings_and_can_stand_against_a_refit(page, server, claims):
    saved = claims.with_name("saved.json")
    backwards = ["--positive", 0, "--direction", "lower"]
    run("fit", claims, *COSTS, "--reject", 7, "--prior", 0.6, *backwards, "--save", saved)
    band = f"above {rc.Policy.load(saved).rule.lower},"
    open_with(page, server, claims)
    load(page, claims)
    expect(page.get_by_role("alert")).to_contain_text("is not a rejectcore policy")

    load(page, saved)
    expect(page.get_by_text("now open give the same thresholds")).to_be_visible()
    expect(page.get_by_role("textbox", name="Review cost", exact=True)).to_have_value("7")
    expect(page.get_by_role("textbox", name="Prevalence (%)")).to_have_value("60")

    type_number(page, "Review cost", 100)
    expect(page.get_by_text("The settings now differ")).to_be_visible()
    expect(headline(page)).to_contain_text(band)
    assert downloaded(page, "Download the policy") == saved.read_bytes()
    click_on(page.get_by_role("button", name="the file now open"))
    expect(page.get_by_text("Decided 300 rows")).not_to_contain_text(re.compile(r"\b0 review"))
    with page.expect_download() as download:
        click_on(page.get_by_role("button", name="Download the policy"))
    assert download.value.suggested_filename == "saved.json"  # as the command beside it says
    expect(page.get_by_role("radiogroup").last).to_contain_text("saved.json")
    click_on(page.get_by_text("with these settings"))
    expect(headline(page)).to_contain_text("with no review")
    expect(page.get_by_text("Decided 300 rows")).to_contain_text(re.compile(r"\b0 review"))


def test_a_file_with_other_names_is_asked_about_and_outlives_its_tab(page, server, claims):
    page.goto(f"{server}/deploy")
    click_on(page.get_by_role("button", name="Try it with simulated data"))
    claims.with_name("new.csv").write_bytes(NEW_CASES.replace("id;", "Decision;").encode())
    decide(page, claims.with_name("new.csv"))
    expect(page.get_by_role("alert")).to_contain_text("The policy takes its scores from 'score'")
    choose(page, "Scores", SCORE)
    page.get_by_role("textbox", name="Name of the new column").fill("route")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Decided 3 rows: 1 negative, 1 review, 1 positive.")).to_be_visible()
    for tab, content in (
        ("Python", "def decide(score):"),
        ("Spreadsheet", "=IF(ISNUMBER(A2)"),
        ("Check new cases", "with labels for all, some or none"),
        ("Report", "Download the report"),
        ("Decide a file", "Decided 3 rows"),
    ):
        click_on(page.get_by_role("tab", name=tab))
        expect(page.get_by_role("tabpanel")).to_contain_text(content)


def test_the_rule_follows_a_held_slider(page, server):
    page.goto(f"{server}/deploy?data=calibrated")
    settle(page)
    before = page.evaluate(PARTS)["answer"]
    value = hold(page, "Review cost", 0.15)
    wanted = parts_at(page, f"{server}/deploy?data=calibrated&reject={value}")["answer"]
    assert wanted != before
    page.wait_for_function(SHOWS, arg={"answer": wanted})
    expect(page.locator(".st-key-deploy-use-tab")).to_have_css("opacity", "0.45")
    page.mouse.up()
    expect(page.locator(".st-key-deploy-use-tab")).to_have_css("opacity", "1")


def test_downloading_the_policy_moves_nothing(page, server, claims):
    open_with(page, server, claims)
    settle(page)
    beside = page.get_by_role("button", name="Name the decisions")
    below = page.get_by_role("tablist").first
    before = beside.bounding_box(), below.bounding_box()
    downloaded(page, "Download the policy")
    settle(page)
    assert (beside.bounding_box(), below.bounding_box()) == before
