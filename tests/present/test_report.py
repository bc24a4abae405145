"""`rejectcore report`. tests/dashboard/browser/test_monitor.py opens the page."""

import hashlib
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import SETTINGS, Settings
from rejectcore.io.meaning.choices import CHOICES
from rejectcore.io.meaning.examples import example_cases
from rejectcore.present.command_line import Origin, cases_csv
from rejectcore.present.report import report_html

COSTS = ["--fp", "5", "--fn", "10", "--reject", "1"]
ODD = "</script><img src=x onerror=alert(1)> $(echo x) `y` 'z\" {{ 7 }}"


class Page(HTMLParser):
    """The text of each section, and the tags."""

    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.tags, self._inside = html, {}, [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag in ("section", "code", "h1"):
            self._inside.append(dict(attributes).get("id", tag))

    def handle_endtag(self, tag):
        if tag in ("section", "code", "h1"):
            self._inside.pop()

    def handle_data(self, data):
        for name in self._inside:
            self.text[name] = self.text.get(name, "") + data


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels, scores = rc.GaussianScenario(size=400, noise="uniform", level=0.5).sample()
    frame = pd.DataFrame({"label": 1 * labels, "score": scores})
    frame.to_csv("cases.csv", index=False)
    return frame


@pytest.fixture
def report(command):
    def report(*arguments):
        assert command("report", *arguments, "-o", "first.html").code == 0
        return Page(Path("first.html").read_text(encoding="utf-8"))

    return report


@pytest.fixture
def reproduced(command):
    def reproduced(page):
        """Lets a real shell split the page's command into words, and runs those."""
        script = "rejectcore() { printf '%s\\0' \"$@\"; }\n" + page.text["code"]
        words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
        assert command(*map(os.fsdecode, words.split(b"\0")[:-1])).code == 0
        return Page(Path("report.html").read_text(encoding="utf-8"))

    return reproduced


def test_it_leads_with_the_rule_and_its_held_out_cost(frame, report):
    page, costs = report("cases.csv", *COSTS), rc.Costs(fp=5, fn=10, reject=1)
    rule = rc.blended_rule(rc.roc(frame.label, frame.score), costs)
    held_out = rc.compare_rules(frame.label, frame.score, costs)
    assert f"from {rule.lower} to below {rule.upper}" in page.text["recommendation"]
    assert f"Cost a case {held_out['blended'].cost:#.3g} held out" in page.text["recommendation"]
    assert all(f"{each.cost:#.3g}" in page.text["held-out"] for each in held_out.values())
    assert "False negative cost10" in page.text["assumptions"]
    assert "from the blended rule" in page.text["recommendation"]
    assert "would save" not in page.text["caution"]
    lead = held_out["chow"].cost - held_out["blended"].cost
    chows = report("cases.csv", *COSTS, "--rule", "chow")
    assert f"the blended rule would save {lead:#.3g} a case" in chows.text["caution"]


@pytest.mark.slow
def test_the_command_makes_the_same_page_whatever_the_options(frame, report, reproduced):
    odd = pd.DataFrame(
        {
            "-the label\n": np.where(frame.label, ODD, "fine"),
            ODD: 100 * frame.score,
            "w w": 1 + frame.label,
            "who": frame.index // 2,
            "part": np.where(frame.index < 200, "validation", "test"),
            "when": [f"{1 + at % 12}/{1 + at % 5}/2025" for at in frame.index],
        }
    )
    with pd.ExcelWriter("-it's here.xlsx") as book:
        frame.to_excel(book, sheet_name="first", index=False)
        odd.to_excel(book, sheet_name="2 & 3", index=False)
    frame.assign(p=frame.label, n=1 - frame.label, label=None).to_csv("counts.csv", index=False)
    everything = [
        *("./-it's here.xlsx", "--sheet", "2 & 3", "--label", "1", "--score", "2"),
        *("--positive", ODD, "--weight", "3", "--group", "who", "--split", "part", "--strict"),
        *(*COSTS, "--tp", "-0.1", "--tn", "-1e-7", "--scale", "percent", "--seed", "3"),
        *("--prior", "0.123456789012", "--score-prior", "0.5", "--current", "-inf", "70"),
        *("--volume", "1e4", "--period", ODD, "--currency", "$", "--rule", "calibrated"),
        *("--max-reject-rate", "0.4", "--cap-confidence", "0.8"),
        *("--reviewer-miss", "0.01", "--reviewer-false-alarm", "0.02"),
        *("--sensitivity", "0.8", "--specificity", "0.7", "--confidence", "0.9", "--joint"),
        *("--by", "when", "--dates", "day-first", "--cap-counts", "weight"),
    ]
    counted = [
        *("counts.csv", "--positive-counts", "p", "--negative-counts", "n", "--score", "score"),
        *("--direction", "lower", *COSTS, "--max-reject-rate", "0"),
    ]
    targeted = ["cases.csv", "--npv", "0.8", "--ppv", "0.7"]
    capacity = ["cases.csv", "--max-reject-rate", "0.1", "--miss-weight", "2"]
    is_called = frame.score > 0.5
    sure = frame.assign(said=1 * is_called, score=frame.score.where(is_called, 1 - frame.score))
    sure.loc[:2, "score"], sure.loc[3:5, "label"] = -999, 9
    Path("sure.csv").write_text("1,2\n" + sure.assign(n=1 + frame.index % 3).to_csv(index=False))
    noted = ["sure.csv", "--skip", "1", "--score", "score", "--missing", "-999", "--missing", "9"]
    declined = [*noted, *COSTS, "--predicted", "none", "--count", "none"]
    noted += [*COSTS, "--predicted", "said", "--count", "n"]
    noted += ["--positive", "1", "--also-positive", "2"]
    deferring = ["cases.csv", "--defer", "--label", "label", "--score", "score"]
    deferring += ["--positive", "1", "--max-error", "0.3", "--error", "4", "--reject", "1"]
    frame.assign(**{ODD: 1 + frame.index % 90}).to_csv("sized.csv", index=False)
    sized = ["sized.csv", "--score", "score", "--amount", ODD, *COSTS, "--fn-per-amount", "1"]
    sized += ["--fp-per-amount", "0.1", "--tp-per-amount", "0.01", "--tn-per-amount", "-0.02"]
    sized += ["--amount-unit", "same"]
    sized += ["--negative-amounts", "size"]
    thinned = frame.label.where((frame.score < 0.5) | (frame.index % 2 == 0)).astype("Int64")
    past = frame.assign(label=thinned, week=frame.index // 10, big=frame.score.round(1) + 0.01)
    past.assign(site=np.where(frame.index % 3, "A", "B")).to_csv("past.csv", index=False)
    history = ["past.csv", "--score", "score", *COSTS, "--labelled-by", "score", "--time", "week"]
    history += ["--mature-until", "27", "--fallback", "big", "--fallback-threshold", "0.5"]
    history += ["--fallback-blank", "wrong", "--split", "site", "--test-part", "B"]
    by_hand = ["cases.csv", *COSTS, "--by-hand", "0.2", "0.6"]
    flags = {f"--{name}" for name in CHOICES | SETTINGS}
    assert {flag.replace("_", "-") for flag in flags} - {
        *everything,
        *counted,
        *noted,
        *targeted,
        *capacity,
        *deferring,
        *sized,
        *history,
        *by_hand,
    } == set()
    ways = (everything, counted, noted, declined, targeted, capacity, deferring, sized)
    for arguments in (*ways, history, by_hand):
        page = report(*arguments)
        assert reproduced(page).html == page.html
        assert "img" not in page.tags
        assert page.tags.count("script") == 2
    assert ODD in report(*everything).text["assumptions"]


def test_the_file_of_an_example_reproduces_its_report(frame, reproduced):
    dataset, settings = example_cases("margin"), Settings(costs=rc.Costs(fp=1, fn=5, reject=0.4))
    page = Page(report_html(analyse(dataset, settings), Origin("cases.csv")))
    Path("cases.csv").write_text(cases_csv(dataset))
    # A policy names its data, so only the digest of the cases is the same.
    assert reproduced(page).text | {"identity": ""} == page.text | {"identity": ""}
    assert dataset.digest in reproduced(page).text["identity"]


def test_the_first_page_names_the_baseline_and_the_policy_that_fit_saves(frame, report, command):
    flags = ["cases.csv", *COSTS, "--rule", "roc", "--names", "pay,ask,refuse"]
    page = report(*flags)
    assert command("fit", *flags, "--save", "policy.json").code == 0
    assert hashlib.sha256(Path("policy.json").read_bytes()).hexdigest() in page.text["identity"]
    assert rc.Policy.load("policy.json").digest in page.text["identity"]
    assert "The baseline is reviewing everything, at 1.00 a case." in page.text["recommendation"]
    assert "Review (“ask”)" in page.text["recommendation"]
    assert "True positive" not in page.text["assumptions"]
    assert "--names pay,ask,refuse" in page.text["code"]


def test_targets_without_costs(frame, report):
    page = report("cases.csv", "--sensitivity", "0.9", "--specificity", "0.999")
    assert "Sensitivity at least 90% 95% confidence" in page.text["recommendation"]
    assert "cannot be promised" in page.text["h1"]
    assert "cost" not in " ".join(page.text.values()).lower()


def test_too_few_cases_to_hold_out_is_said(frame, report):
    Path("few.csv").write_text("label,score\n0,1\n1,2\n0,\n0,3\n1,inf\n")
    page = report("few.csv", *COSTS)
    assert "Too few cases" in page.text["validation"]
    assert "too few cases to hold any out" in page.text["cautions"]
    assert "20% of the rows lack a score or a label" in page.text["caution"]
    assert "Left out 1 row" in page.text["details"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", "cases.csv"], "is the input file"),
        (["-o", "report.pdf"], "print that to a PDF"),
        (["-o", "nowhere/report.html"], "no folder"),
        (["-o", "report.html", "--score", "1", "--score", "2"], "takes one score"),
    ],
)
def test_bad_input_exits_2_and_changes_no_file(frame, command, flags, words):
    before = Path("cases.csv").read_bytes()
    refused = command("report", "cases.csv", *COSTS, *flags)
    assert refused.code == 2
    assert words in refused.err
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("cases.csv", before)]
