"""Three users, each from an upload to a downloaded policy and report."""

import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import rejectcore as rc
from tests.dashboard.browser.driver import click, click_on, open_section, type_number, upload, visit
from tests.present.test_claims import plain

MONEY = re.compile(r"cost|saving|saves|cheap", re.IGNORECASE)


def open_file(page, path, *answers):
    upload(page, path)
    for answer in answers:
        click_on(
            page.get_by_test_id("stMain").get_by_role("button", name=re.compile(f"(^| ){answer}$"))
        )


def downloads(page):
    """The policy, and the report's text."""
    click(page, "Deploy", "link")
    with page.expect_download() as policy:
        click_on(page.get_by_role("button", name="Download the policy"))
    deploy = page.get_by_test_id("stMain").inner_text()
    click(page, "Report", "tab")
    with page.expect_download() as report:
        click_on(page.get_by_role("button", name="Download the report"))
    return (
        rc.Policy.load(policy.value.path()),
        deploy,
        plain(report.value.path().read_text("utf-8")),
    )


def test_a_clinical_researcher_with_a_backward_marker_and_targets(page, server, shared):
    answer, main = visit(page, server), page.get_by_test_id("stMain")
    open_file(page, shared / "scores" / "alzheimer_csf.csv", "Ab_42", "Impaired")
    expect(main).to_contain_text("Do lower or higher values of “Ab_42” point to “Impaired”?")
    click(page, "Lower scores")
    click(page, "Targets")
    type_number(page, "Sensitivity (%)", 90)
    type_number(page, "Specificity (%)", "90%")
    expect(answer).to_contain_text("These targets leave")
    expect(page.get_by_role("row", name="Grey zone")).to_be_visible()
    explore = main.inner_text()
    with page.expect_download() as table:
        main.get_by_label("Download the table as CSV").first.press("Enter")
    assert pd.read_csv(table.value.path())["Truly Impaired"][:3].sum() == 91
    click(page, "Validate", "link")
    expect(answer).to_contain_text("On held-out cases the guaranteed rule")
    validate = main.inner_text()
    policy, deploy, report = downloads(page)

    frame = pd.read_csv(shared / "scores" / "alzheimer_csf.csv")
    curve = rc.roc(frame.Class, frame.Ab_42, pos_label="Impaired", direction="lower")
    assert policy.rule == rc.guaranteed_rule(curve, sensitivity=0.9, specificity=0.9).rule
    assert policy.settings.costs is None
    assert "Sensitivity is at least 90%" in report
    assert [MONEY.findall(text) for text in (explore, validate, deploy, report)] == [[]] * 4


def test_an_operations_lead_with_a_capacity_a_volume_and_todays_thresholds(page, server, shared):
    answer = visit(page, server)
    open_file(page, shared / "scores" / "lending_club.csv", "bad")
    click(page, "Only the review capacity")
    type_number(page, "Review capacity (%)", 10)
    open_section(page, "Volume")
    type_number(page, "Cases", 20000)
    open_section(page, "Today's thresholds")
    type_number(page, "Lower threshold", 0.05)
    type_number(page, "Upper threshold", 0.3)
    expect(answer).to_contain_text("choose between misses and false alarms")
    click_on(page.get_by_role("button", name="Use", exact=True).nth(2))
    expect(answer).to_contain_text("Switching from today's thresholds gives")
    headline = answer.locator("h2").inner_text()
    policy, _, report = downloads(page)

    frame = pd.read_csv(shared / "scores" / "lending_club.csv")
    reviewed, today = (
        (rule.decide(frame.score) == -1).mean() for rule in (policy.rule, rc.Rule(0.05, 0.3))
    )
    # The cap holds on new cases, so the sample stays below it by a margin for chance.
    standard_error = (0.1 * 0.9 / len(frame)) ** 0.5
    assert 1.645 < (0.1 - reviewed) / standard_error < 2.5
    assert f"{round(20000 * today) - round(20000 * reviewed):,} fewer reviews a month" in headline
    assert policy.settings.costs is None
    assert headline in report


def test_costs_with_a_prevalence_typed_before_the_upload_and_taken_over(page, server, shared):
    answer = visit(page, server)
    type_number(page, "Prevalence (%)", "0.5%")
    type_number(page, "False negative cost", 900)
    open_file(page, shared / "scores" / "lending_club.csv", "bad", "Use my earlier settings")
    expect(answer).to_contain_text("The prevalence is your 0.5%, not the data's 5.2%")
    policy, _, report = downloads(page)

    frame = pd.read_csv(shared / "scores" / "lending_club.csv")
    costs = rc.Costs(fp=25, fn=900, reject=5)
    assert policy.rule == rc.blended_rule(rc.roc(frame.bad, frame.score), costs, 0.005)
    assert policy.expected.prior == pytest.approx(0.005)
    assert "0.5%" in report


def test_the_best_of_several_models_is_a_click_from_being_in_use(page, server, shared):
    answer = visit(page, server + "/?fp=1&fn=5&reject=0.4&current_lower=0.2&current_upper=0.6")
    open_file(page, shared / "scores" / "phoneme.parquet", "naive_bayes")
    click(page, "Compare models")  # which must keep the answer about the score column
    click_on(page.get_by_role("button", name="Compare with all"))
    expect(answer).to_contain_text("rows that all of them scored")
    winner = page.get_by_role("rowheader").first.inner_text()
    click(page, f"Use “{winner}”")
    expect(page.get_by_role("rowheader", name="naive_bayes")).to_be_visible()
    click(page, "Does the rule hold?", "tab")
    expect(answer).to_contain_text(f"For “{winner}”")

    # Today's thresholds are in the unit of the score that they were given for.
    main = page.get_by_test_id("stMain")
    click(page, "Explore", "link")
    expect(main).to_contain_text("Today's thresholds are for “naive_bayes”")
    expect(answer).not_to_contain_text("Switching from")
    click(page, f"Apply them to “{winner}”")
    expect(answer).to_contain_text("Switching from today's thresholds")


def test_costs_and_a_cap_give_the_thresholds_of_the_command(
    page, server, shared, command, tmp_path
):
    path, saved = shared / "scores" / "lending_club.csv", tmp_path / "policy.json"
    flags = ("--label", "bad", "--fp", 10, "--fn", 100, "--reject", 2, "--max-reject-rate", 0.1)
    run = command("fit", path, *flags, "--json", "--save", saved)
    assert run.code == 0, run.err
    rule = rc.Policy.load(saved).rule
    assert rule.lower < rule.upper

    answer = visit(page, server + "/?fp=10&fn=100&reject=2&max_reject_rate=0.1")
    open_file(page, path, "bad")
    expect(answer).to_contain_text(json.loads(run.out)["headline"])
    expect(answer).to_contain_text(f"from {rule.lower} to below {rule.upper}")
    click(page, "Deploy", "link")
    with page.expect_download() as policy:
        click_on(page.get_by_role("button", name="Download the policy"))
    assert rc.Policy.load(policy.value.path()).rule == rule
