"""How the server starts and stops."""

import json
import os
import re
import signal
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import (
    STREAMLIT_RUN,
    serve,
    settle,
    slider,
    until,
    upload,
    visit,
)
from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for Linux's xdg-open")
@pytest.mark.parametrize("wanted", [True, False])
def test_the_command_opens_one_tab_unless_told_not_to(page, tmp_path, monkeypatch, wanted):
    opener, opened = tmp_path / "xdg-open", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" >> "{opened}"\n')
    opener.chmod(0o755)
    opened.touch()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DISPLAY", ":0")  # without one, Streamlit opens nothing
    flags = ["--port"] if wanted else ["--no-browser", "--port"]
    with serve(command=(sys.executable, "-m", "rejectcore", "app", *flags)) as address:
        visit(page, address)
    assert opened.read_text().split() == [f"{address}/"] * wanted


def test_the_command_says_its_address_and_shows_no_advert(tmp_path):
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["logger"]["hideWelcomeMessage"]
    command = [sys.executable, "-m", "rejectcore", "app", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            first = process.stdout.readline()
        finally:
            process.kill()
    assert re.fullmatch(r"The dashboard is at http://127\.0\.0\.1:\d+/\n", first)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_is_no_failure(page):
    with serve() as address:
        visit(page, address)
        address.process.send_signal(signal.SIGINT)
        assert address.process.wait(timeout=60) == 0


def test_previews_work_under_a_base_path(page):
    options = ("--server.baseUrlPath=tools/rc", "--server.port")
    with serve(command=(*STREAMLIT_RUN, *options)) as address:
        answer = visit(page, f"{address}/tools/rc/")
        with page.expect_response("**/tools/rc/_preview/*") as preview:
            slider(page, "Review cost").press("End")
        assert preview.value.status == 200
        expect(answer).to_contain_text("The costs rule out review")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count freed memory as in use")
def test_a_closed_tab_gives_its_memory_back_with_no_other_visitor(page, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "2")
    scores = np.random.default_rng(0).random(4_000_000)
    labels = scores[::-1] < scores
    pd.DataFrame({"label": labels, "score": scores}).to_parquet(path := tmp_path / "large.parquet")
    with serve() as address:
        tab, process = page.context.new_page(), psutil.Process(address.process.pid)
        visit(tab, address)
        upload(tab, ROOT / "data" / "lecture_cases.csv")  # which loads the libraries that read
        expect(tab.get_by_text("has an AUC of")).to_be_visible()
        settle(tab)
        before = process.memory_info().rss
        upload(tab, path)
        expect(tab.get_by_text("Of 4,000,000 cases")).to_be_visible()
        settle(tab)
        taken = process.memory_info().rss - before
        assert taken > 2 * scores.nbytes
        tab.close()
        until(page, lambda: process.memory_info().rss < before + taken / 4)


def test_the_command_opens_a_file_on_its_policy(page, command, tmp_path):
    file, saved = ROOT / "data" / "credit_scores.csv", tmp_path / "policy.json"
    flags = ("--score", "svm_margin", "--fp", 2, "--fn", 9, "--reject", 1)
    headline = json.loads(command("fit", file, *flags, "--json", "--save", saved).out)["headline"]
    with serve(file, "--policy", saved) as address:
        expect(visit(page, address)).to_contain_text(headline)
    assert "is not a rejectcore policy" in command("app", file, "--policy", file).err
