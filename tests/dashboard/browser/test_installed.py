"""The built wheel works from any folder, with nothing of the checkout."""

import json
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.dashboard.browser.driver import serve, settle
from tests.support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def rejectcore_in(site):
    program = (
        f"import sys; sys.path = [{str(site)!r}, *(p for p in sys.path if p != {str(ROOT)!r})]; "
        "from rejectcore.cli.main import main; main()"
    )
    return [sys.executable, "-P", "-c", program]


def test_the_wheel_adds_one_package_and_fits_an_example(installed):
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"rejectcore"}
    example = installed / "rejectcore" / "_app" / "data" / "lecture_cases.csv"
    costs = ["--fp", "10", "--fn", "10", "--reject", "3", "--json"]
    printed = subprocess.check_output([*rejectcore_in(installed), "fit", example, *costs])
    assert json.loads(printed)["rules"]["roc"]["upper"] == 0.535


def test_the_wheel_serves_every_page(installed, page):
    with serve(command=[*rejectcore_in(installed), "app", "--no-browser", "--port"]) as address:
        for name in ("paper", "learn", "validate", "deploy", "?data=margin"):
            page.goto(f"{address}/{name}")
            settle(page)
            expect(page.get_by_test_id("stMain").get_by_role("heading").first).to_be_visible()
            expect(page.get_by_test_id("stException")).to_have_count(0)
        expect(page.locator(".rc-answer")).to_contain_text("svm_margin")
