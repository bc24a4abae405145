"""Runs each guide's code and commands in an empty folder, and finds the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

WRITTEN = {
    "../README.md": ["policy.json", "decided.csv"],
    "costs.md": ["report.html", "decided.csv"],
    "targets.md": ["report.html", "policy.json"],
    "evaluate.md": ["validation.html", "zones.csv", "decision_curve.html"],
    "payments.md": ["report.html", "decision.sql", "decided.csv"],
    "defer.md": ["decided.csv"],
    "lender.md": ["report.html", "decision.sql"],
    "routing.md": ["routed.csv", "router.sql"],
    "later.md": ["check.html", "decided.csv"],
}


@pytest.mark.slow
@pytest.mark.parametrize("page", WRITTEN)
def test_a_guide_works_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    Path("data").symlink_to(ROOT / "data")
    guide = (ROOT / "docs" / page).read_text(encoding="utf-8")
    variables, printed = {}, None
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", guide, re.S | re.M):
        if language == "python":
            exec(block, variables)
        elif language == "sh":
            result = subprocess.run(["sh", "-ec", block], capture_output=True, encoding="utf-8")
            assert result.returncode == 0, (block, result.stderr)
            printed = result.stdout
        else:
            assert f"\n{block}" in f"\n{printed}"
    assert all(Path(name).stat().st_size for name in WRITTEN[page])


@pytest.mark.parametrize("page", WRITTEN)
def test_a_guide_has_small_pictures_with_descriptions(page):
    guide = ROOT / "docs" / page
    pictures = re.findall(r"!\[(.*?)\]\((.*?)\)", guide.read_text(encoding="utf-8"))
    assert pictures
    for description, name in pictures:
        assert description
        assert (guide.parent / name).stat().st_size < 150_000
