"""Logits on the page: the question, the formula's cells, and a policy that is loaded again."""

import sys

import pandas as pd
import pytest

import rejectcore as rc
from tests.dashboard.pages import Tab
from tests.samples.written_forms import LABELS, LOGITS, TRUTH, TWO_LOGITS
from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.mark.parametrize(
    ("labels", "logits", "options", "cells"),
    [
        (TRUTH, LOGITS, {"defer": True, "error": 4, "reject": 1}, "COUNT(B2:D2)=3"),
        (LABELS, TWO_LOGITS, {"fp": 5, "fn": 8, "reject": 1.5}, "COUNT(B2:C2)=2"),
    ],
)
def test_a_policy_for_logits_opens_and_its_formula_has_the_files_cells(
    tmp_path, monkeypatch, labels, logits, options, cells
):
    frame = pd.DataFrame(logits).add_prefix("score_")
    frame.insert(0, "label", labels)
    frame.to_csv(file := tmp_path / "cases.csv", index=False)
    policy = rc.advise(file, scale="logit", **options).policy
    policy.save(path := tmp_path / "policy.json")
    monkeypatch.setattr(sys, "argv", [str(ROOT / "app.py"), str(file), f"--policy={path}"])
    tab = Tab()
    assert f"from {policy.rule.upper}" in tab.text
    assert cells in tab.go("deploy").set("deploy-use-tab", "Spreadsheet").app.code[0].value
