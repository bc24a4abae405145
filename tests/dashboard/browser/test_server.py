"""How the server starts and stops."""

import os
import re
import signal
import subprocess
import sys
import tomllib

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import STREAMLIT_RUN, serve, slider, visit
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
