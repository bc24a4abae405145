"""The Evaluate page, and the dashboard that a notebook opens."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import rejectcore as rc
from tests.dashboard.browser.driver import chart, click, click_on, settle, type_number, visit
from tests.support import ROOT

FIRST, SECOND = (ROOT / "data" / f"marker_{name}.csv" for name in ("derivation", "validation"))
NOTEBOOK = """
import json, sys
import pandas as pd
import rejectcore as rc

cases, options = pd.read_csv(sys.argv[1]), json.loads(sys.argv[2])
port, weights = options.pop("port"), 1.0 + cases.index % 2
advice = rc.advise(label=cases.disease, score=cases.marker, weight=weights, **options)
print(advice.dashboard(port=port, open_browser=False))
print(advice.to_dict()["headline"], flush=True)
sys.stdin.read()
"""


def headline(page):
    return page.locator(".rc-answer h2")


def upload(page, key, path):
    page.locator(f".st-key-evaluate-{key} input[type=file]").set_input_files(path)


def test_a_file_then_thresholds_then_a_policy_get_the_commands_answers(page, server, tmp_path):
    visit(page, f"{server}/evaluate")
    upload(page, "upload", SECOND)
    click(page, "marker")
    expect(headline(page)).to_contain_text("“marker” has an AUC of 0.898")
    type_number(page, "Lower threshold", 15)
    expect(page.get_by_test_id("stAlert")).to_contain_text("only one threshold")
    type_number(page, "Upper threshold", 30)
    known = rc.advise(SECOND, score="marker", thresholds=(15, 30)).to_dict()
    expect(headline(page)).to_have_text(known["headline"])
    expect(page.get_by_role("row").filter(has_text="Truly positive")).to_contain_text(
        "".join(map(str, known["counts"][1]))
    )
    assert "Treat none" in chart(page, "decision-curve").evaluate("c => c.data.map(t => t.name)")

    click_on(page.locator("summary").filter(has_text="Targets, a cap or costs"))
    type_number(page, "Sensitivity, %", 90)
    expect(headline(page)).to_have_text("These 1,200 cases confirm the sensitivity of 90%.")

    policy = tmp_path / "policy.json"
    upload(page, "policy-upload", FIRST)
    expect(page.get_by_test_id("stAlert")).to_contain_text(FIRST.name)
    rc.advise(FIRST, score="marker", sensitivity=0.9, specificity=0.9).policy.save(policy)
    upload(page, "policy-upload", policy)
    expect(headline(page)).to_have_text(rc.advise(SECOND, policy=policy).to_dict()["headline"])
    settle(page)
    with page.expect_download() as download:
        click_on(page.get_by_role("button", name="Download the report"))
    assert "The flow of cases" in download.value.path().read_text(encoding="utf-8")


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(address).port)) == 0


@contextmanager
def notebook(folder, options):
    """A Python process that stays alive, with every folder that it may write to in `folder`."""
    own = dict.fromkeys(("TMPDIR", "HOME", "XDG_CACHE_HOME"), str(folder))
    with subprocess.Popen(
        [sys.executable, "-c", NOTEBOOK, SECOND, json.dumps({"port": None} | options)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        cwd=folder,
        env=os.environ | own | {"PYTHONUTF8": "1"},
    ) as kernel:
        try:
            yield kernel, kernel.stdout.readline().strip(), kernel.stdout.readline().strip()
        finally:
            kernel.kill()


@pytest.mark.parametrize(
    "options",
    [
        {"fp": 5, "fn": 20, "reject": 1, "max_reject_rate": 0.3, "cap_counts": "weight"},
        {"thresholds": [15, 30], "sensitivity": 0.9},
    ],
    ids=["fitted", "judged"],
)
def test_a_notebooks_page_shows_its_answer_and_dies_with_it(page, tmp_path, options):
    with notebook(tmp_path, options) as (kernel, address, said):
        assert urlsplit(address).hostname == "127.0.0.1"
        visit(page, address)
        expect(headline(page)).to_have_text(said)
        page.reload()
        expect(headline(page)).to_have_text(said)
        page.goto("about:blank")
        sizes = [path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()]
        assert sum(sizes) < len(pd.read_csv(SECOND))  # under a byte a case
        kernel.kill()
        deadline = time.monotonic() + 60
        while is_listening(address):
            assert time.monotonic() < deadline, "the server outlived its notebook"
            time.sleep(0.1)
