"""The report in a browser, and the check and the report on Deploy."""

import re

import pandas as pd
from playwright.sync_api import expect

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.present.command_line import Origin
from rejectcore.present.report import report_html
from tests.dashboard.browser.driver import click_on, settle
from tests.dashboard.browser.test_deploy import downloaded
from tests.dashboard.browser.test_screens import PHONE, serious_faults
from tests.deploy.support import run
from tests.release.record import FROZEN
from tests.support import from_lists

ODD = "<img src=x onerror=alert(1)><b>%{x}</b></script> $a$"


def test_the_report_draws_offline_keeps_text_as_text_and_prints(page, tmp_path):
    names = {"score_name": ODD, "positive_name": ODD, "label_name": ODD}
    cases = from_lists(ODD, *rc.GaussianScenario().sample(), **names)
    html = report_html(analyse(cases, Settings(costs=rc.Costs(fp=5, fn=10, reject=1))), Origin(ODD))
    path = tmp_path / "report.html"
    path.write_text(html, encoding="utf-8")
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.context.set_offline(True)
    page.goto(path.as_uri())

    titles = ["Extra cost a case", "False positive rate", "Share of the class", "Net benefit"]
    expect(page.locator(".chart:has(.scatterlayer .trace)")).to_contain_text(titles)
    expect(page.locator(".chart")).to_have_count(len(titles))
    expect(page.locator("#cases .xtitle")).to_contain_text(ODD[:12])  # long ones are cut
    expect(page.locator("header")).to_contain_text(ODD)
    assert (asked, complaints, page.locator("img").count()) == ([path.as_uri()], [], 0)
    for width in (1440, 400):
        page.set_viewport_size({"width": width, "height": 900})
        expect(page.locator("html")).to_have_js_property("scrollWidth", width)
    assert printed_pages(page) <= 5
    page.locator(".evidence").evaluate("evidence => evidence.remove()")
    assert printed_pages(page) == 1  # all that is signed


def printed_pages(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


def open_tab(page, name):
    click_on(page.get_by_role("tab", name=name))


def test_a_returning_user_checks_and_refits_with_only_a_policy(page, server, tmp_path):
    def send(name, frame):
        frame.to_csv(tmp_path / name, index=False)
        settle(page)
        page.locator(".st-key-check-upload input[type=file]").set_input_files(tmp_path / name)
        expect(main).to_contain_text(name)

    old = FROZEN / "policy_calibrated.json"  # of version 1
    same, main = pd.read_csv(FROZEN / "cases.csv"), page.get_by_test_id("stMain")
    same, verdict = same[["label", "score", "weight"]], main.locator(".rc-verdict")
    page.goto(f"{server}/deploy")
    main.locator("input[type=file]").set_input_files(old)
    open_tab(page, "Check new cases")
    send("same.csv", same)
    expect(verdict).to_contain_text(re.compile("The rule holds on these 200 cases.*Next: nothing"))
    assert "imulat" not in page.locator("body").inner_text()

    is_reviewed = rc.Policy.load(old).decide(same.score) == -1
    send("some.csv", same.assign(label=same.label.astype(str).where(is_reviewed, "not reviewed")))
    expect(verdict).to_contain_text(re.compile("told with these labels.*Next: nothing"))
    send("few.csv", same[:3])
    expect(verdict).to_contain_text(re.compile("Too few cases.*Next: wait"))

    send("moved.csv", same.assign(score=100 * same.score**3).rename(columns={"score": ODD}))
    click_on(main.get_by_role("combobox", name="Scores", exact=True))
    click_on(page.get_by_role("option", name=ODD))
    click_on(main.get_by_role("button", name="In percent"))
    expect(verdict).to_contain_text(re.compile("The rule has drifted.*Next: refit"))
    assert main.locator("img[src=x]").count() == 0

    open_tab(page, "Report")
    assert rc.Policy.load(old).file_digest.encode() in downloaded(page, "Download the report")
    # The file and the answers outlast a visit to another tab.
    open_tab(page, "Check new cases")
    assert b"Next: refit" in downloaded(page, "Download the check's report")
    click_on(main.get_by_role("button", name="Refit on this file"))
    expect(main).to_contain_text("Old rule")
    (tmp_path / "new.json").write_bytes(downloaded(page, "Download the new policy"))
    run("apply", "new.json", "moved.csv", "-o", "decided.csv", cwd=tmp_path)
    assert rc.Policy.load(tmp_path / "new.json").settings == rc.Policy.load(old).settings

    page.set_viewport_size(PHONE)
    settle(page)
    assert serious_faults(page) == []

    click_on(main.get_by_role("button", name="Use it on this page"))
    expect(main).to_contain_text("-refit.json")
    assert downloaded(page, "Download the policy") == (tmp_path / "new.json").read_bytes()
