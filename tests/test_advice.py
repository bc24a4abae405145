"""One call gives what the command gives, and shows itself without noise."""

import ast
import inspect
import json
import re
import subprocess
import sys
import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rejectcore as rc
from tests.support import ROOT

FILE = ROOT / "data" / "credit_scores.csv"
LOANS, COSTS = pd.read_csv(FILE), rc.Costs(fp=5, fn=20, reject=2)
ODD = "<img src=x onerror=alert(1)> $a$ " + "long " * 25 + "\x1b[31m"
WAYS = {
    "costs": {"fp": 5, "fn": 20, "reject": 2, "rule": "blended"},
    "everything": {"fp": 5, "fn": 20, "reject": 2, "rule": "roc", "prior": 0.05, "volume": 9000}
    | {"max_reject_rate": 0.1, "current": (0.2, 0.6), "currency": "€"},
    "targets": {"sensitivity": 0.95, "ppv": 0.5},
    "capacity": {"max_reject_rate": 0.1, "miss_weight": 5},
}


def flags(options):
    return [
        word
        for name, value in options.items()
        for word in ("--" + name.replace("_", "-"), *np.atleast_1d(value))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("options", WAYS.values(), ids=WAYS)
def test_it_gives_the_answer_and_the_policy_of_the_command(command, tmp_path, options):
    saved = tmp_path / "policy.json"
    run = command("fit", FILE, "--score", "logistic", *flags(options), "--json", "--save", saved)
    printed, advice = json.loads(run.out), rc.advise(FILE, score="logistic", **options)
    assert advice.policy.to_json() == saved.read_text(encoding="utf-8")
    assert " ".join(repr(advice).split()).startswith(printed["headline"])
    (adopted,) = advice.to_frame().query("adopted").itertuples()
    rule = printed["rules"][printed["rule"]]
    assert (adopted.lower, adopted.reject_rate) == (float(rule["lower"]), rule["reject_rate"])


@pytest.mark.parametrize("data", [LOANS, pl.read_csv(FILE), LOANS.to_dict("list"), str(FILE)])
def test_any_table_gives_the_blended_rule(data):
    curve = rc.roc(LOANS.label, LOANS.logistic)
    assert rc.advise(data, score="logistic", costs=COSTS).rule == rc.blended_rule(curve, COSTS)


def test_the_frame_has_each_rule_at_its_cost_by_hand():
    frame = rc.advise(LOANS, score="logistic", costs=COSTS).to_frame()
    assert {"blended", "roc", "chow", "no_reject"} <= set(frame.index)
    is_bad = LOANS.label == 1
    for row in frame.itertuples():
        misses = (is_bad & (LOANS.logistic < row.lower)).sum()
        alarms = (~is_bad & (LOANS.logistic >= row.upper)).sum()
        reviews = LOANS.logistic.between(row.lower, row.upper, "left").sum()
        assert (row.misses, row.false_alarms, row.reviews) == pytest.approx(
            (misses, alarms, reviews)
        )
        assert row.cost == pytest.approx((20 * misses + 5 * alarms + 2 * reviews) / len(LOANS))


def test_a_capacity_gives_a_menu_whose_rows_adopt_themselves():
    advice = rc.advise(LOANS, score="logistic", max_reject_rate=0.1)
    with pytest.raises(rc.InputError):
        _ = advice.policy
    assert "miss_weight=" in repr(advice)
    for name, row in advice.to_frame().iterrows():
        weight = float(name.removeprefix("miss_weight="))
        chosen = rc.advise(LOANS, score="logistic", max_reject_rate=0.1, miss_weight=weight)
        assert chosen.rule == rc.Rule(row.lower, row.upper)


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", WAYS.values(), ids=WAYS)
def test_it_is_quiet_narrow_and_keeps_text_as_text(capsys, options):
    labels = np.where(LOANS.label == 1, ODD, "fine")
    advice = rc.advise({"y": labels, ODD: LOANS.logistic}, positive=ODD, score=ODD, **options)
    text, html = repr(advice), Markup(advice._repr_html_())
    assert max(map(len, text.splitlines())) <= 100
    assert "\x1b" not in text
    assert not re.search(r"--\w", text + html.text)
    assert ODD[:40] in html.text
    assert "img" not in html.tags
    assert "<img" not in advice.figures["scores"].to_json()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivty": 0.9}, "no option sensitivty; try sensitivity"),
        ({"costs": (5, 20, 2)}, "give Costs"),
        ({"costs": COSTS, "fp": 3}, "fp is given twice"),
        ({"costs": COSTS, "score": ["logistic", "naive_bayes"]}, "There are 2 scores"),
        ({"costs": COSTS, "score": "nope"}, "nope"),
        ({"costs": COSTS, "current": (0.1, 0.2, 0.3)}, "two"),
        ({"costs": COSTS, "prior": "5%"}, "prior"),
        ({}, "There are no costs"),
    ],
)
def test_bad_input_gets_a_sentence(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.advise(LOANS, **{"score": "logistic"} | options)


def test_it_imports_no_streamlit():
    script = (
        "import sys, rejectcore as rc\n"
        f"advice = rc.advise({str(FILE)!r}, score='logistic', sensitivity=0.9)\n"
        "advice._repr_html_(), advice.figures, advice.policy\n"
        "assert 'streamlit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


@pytest.mark.filterwarnings("error")
def test_the_example_notebook_runs_and_holds_no_output(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / "examples" / "thresholds.ipynb").read_bytes())["cells"]
    names, shown, warned = {}, [], []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert (cell["outputs"], cell["execution_count"]) == ([], None)
        *statements, last = map(ast.unparse, ast.parse("".join(cell["source"])).body)
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            exec("\n".join(statements), names)
            shown.append(eval(last, names))
        warned += [str(each.message) for each in caught]
    (caution,) = warned
    assert "holds only over all classes together" in caution
    answers = [each._repr_html_() for each in shown if hasattr(each, "dashboard")]
    assert len(set(answers)) == 5
    assert rc.Policy.load("policy.json").rule == names["advice"].rule
    assert "confirm the cap of 20%" in answers[1]


@pytest.mark.parametrize("name", [n for n in rc.__all__ if inspect.isfunction(getattr(rc, n))])
def test_a_public_function_documents_each_parameter(name):
    function = getattr(rc, name)
    sections = re.split(r"^(\w+)\n-+\n", inspect.getdoc(function), flags=re.MULTILINE)
    assert sections[1::2] == ["Parameters", "Returns", "Examples"]
    entries = " ".join(re.findall(r"^\**(\w[\w, ]*)", sections[2], re.MULTILINE))
    assert re.findall(r"\w+", entries) == list(inspect.signature(function).parameters)
    assert ">>>" in sections[-1]
