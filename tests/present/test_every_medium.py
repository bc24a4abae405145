"""An answer is written once, so the page, the terminal, a notebook and the report say the same."""

import html
import json
import re

import pytest
from streamlit.testing.v1 import AppTest

import rejectcore as rc
from rejectcore.present import answer
from rejectcore.present.document import Section, Text
from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

# The page's example, its file, how that is read, and the settings.
TASKS = {
    "two classes": (
        "calibrated",
        "credit_scores.csv",
        {"score": "logistic"},
        {"fp": 5, "fn": 20, "reject": 2},
    ),
    "by amount": (
        "payments",
        "payments.csv",
        {"amount": "amount"},
        {"fp": 5, "fn": 0, "reject": 2, "max_reject_rate": 0.05}
        | {"fn_per_amount": 1, "fp_per_amount": 0.1},
    ),
    "answer or defer": (
        "digits",
        "digit_probabilities.csv",
        {},
        {"defer": True, "error": 10, "reject": 1},
    ),
}


def as_flags(options):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


def words_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def in_every_medium(command, task):
    example, name, reading, settings = TASKS[task]
    file, options = ROOT / "data" / name, reading | settings
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update({key: str(value) for key, value in settings.items()}, data=example)
    app.query_params["way"] = "costs"
    assert not app.run().exception
    advice = rc.advise(file, **options)
    return {
        "terminal": " ".join(command("fit", file, *as_flags(options)).out.split()),
        "prompt": " ".join(repr(advice).split()),
        "notebook": words_of(advice._repr_html_()),
        "page": words_of(" ".join(part.proto.body for part in app.get("html"))),
        "report": words_of(command("report", file, *as_flags(options), "-o", "-").out),
    }


@pytest.mark.parametrize("task", TASKS)
def test_a_section_and_the_headline_are_the_same_in_every_medium(command, monkeypatch, task):
    def toy(analysis):
        return Section("toy", lambda: [Text([f"The toy counts {analysis.cases.count} cases."])])

    monkeypatch.setattr(answer, "SECTIONS", [*answer.SECTIONS, toy])
    texts = in_every_medium(command, task)
    headline = re.match(r".*?\.(?= )", texts["terminal"]).group()
    assert "saves" in headline
    for medium, text in texts.items():
        assert re.search(r"The toy counts \d+ cases", text), medium
        assert headline in text, medium


@pytest.mark.parametrize("task", TASKS)
def test_to_dict_gives_what_fit_prints(command, task):
    _, name, reading, settings = TASKS[task]
    file, options = ROOT / "data" / name, reading | settings
    printed = json.loads(command("fit", file, *as_flags(options), "--json").out)
    assert rc.advise(file, **options).to_dict() == printed


@pytest.mark.parametrize("task", TASKS)
def test_an_ordinary_fit_fits_one_screen(command, task):
    _, name, reading, settings = TASKS[task]
    result = command("fit", ROOT / "data" / name, *as_flags(reading | settings))
    rows = sum(-(-max(len(line), 1) // 100) for line in (result.err + result.out).splitlines())
    assert rows <= 30
