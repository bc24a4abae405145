import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.reviewers import reviewers
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.present import answer, reviewers as section_of
from rejectcore.present.document import Detail, sections
from rejectcore.present.flags import as_flag
from rejectcore.present.render.text import as_text

COSTS = {"fp": 5, "fn": 20, "reject": 1}
TASKS = {
    "two_classes": COSTS,
    "deferring": {"defer": True, "error": 10, "reject": 5},
    "by_amount": {"fp": 5, "fn_per_amount": 1, "reject": 1, "rule": "blended"},
}


def simulated(rows=500, task="two_classes"):
    generator = np.random.default_rng(0)
    scores = expit(generator.normal(0, 2, rows))
    columns = {"amount": generator.lognormal(3, 1, rows)} if task == "by_amount" else {}
    return Cases(generator.random(rows) < scores, scores, columns)


def analysed(cases, cap, **options):
    return analyse(cases, Settings.of((options or COSTS) | {"max_reject_rate": cap}))


def text_of(analysis):
    return as_text(section_of.section(analysis).blocks, as_flag)


@pytest.mark.parametrize("task", TASKS)
def test_each_row_costs_what_the_answer_would_at_that_cap(task):
    cases = simulated(task=task)
    analysis = analysed(cases, 0.1, **TASKS[task])
    found, key = reviewers(analysis), analysis.settings.kind
    assert [row.cap for row in found.rows] == [0.05, 0.075, 0.1, 0.15, 0.2, 1]
    now = analysis.evidence.cost(key).estimate
    # The answer's own folds leave a table's thresholds unrounded.
    tolerance = 0.02 if task == "by_amount" else 1e-9
    for row in found.rows:
        alone = analysed(cases, None if row.cap == 1 else row.cap, **TASKS[task]).evidence
        assert row.cost == pytest.approx(alone.cost(key).estimate, rel=tolerance)
        assert row.reviewed == pytest.approx(alone.table(key)[:, 1].sum(), rel=5 * tolerance)
        assert row.saving.estimate == pytest.approx(now - row.cost)
        assert row.reviewed <= row.cap


def test_review_stops_paying_at_the_share_between_chows_thresholds():
    cases = simulated(20_000)
    found = reviewers(analysed(cases, 0.1))
    doubtful = np.mean((cases.scores >= 1 / 20) & (cases.scores < 4 / 5))
    assert found.uncapped.reviewed == pytest.approx(doubtful, abs=0.02)
    assert found.binds
    assert found.uncapped.is_clear


@pytest.mark.parametrize(
    ("cap", "options", "words"),
    [
        (0.1, {}, "which would save"),
        (0, {}, "which would save"),
        (0.95, {}, "your capacity allows already"),
        (1, {}, "No cap (now)"),
        (0.1, {"reject": 9}, "no review pays"),
        (0.1, {"rule": "chow"}, "refits the blended rule"),
        (0.1, {"rule": "roc"}, "refits the ROC rule"),
    ],
)
def test_the_sentence_fits_the_case(cap, options, words):
    assert words in text_of(analysed(simulated(), cap, **COSTS | options))


def test_rows_without_a_score_take_capacity_and_rule_out_a_smaller_one():
    analysis = analysed(replace(simulated(), unscored=(0.06, 0.06)), 0.1)
    rows = reviewers(analysis).rows
    assert rows[0].cap > 0.06
    assert all(0.06 - 1e-9 <= row.reviewed <= row.cap for row in rows)


def test_too_few_cases_give_a_sentence():
    assert "too few cases" in text_of(analysed(Cases(np.arange(3) > 1, np.arange(3) / 4), 0.1))


def test_it_is_folded_and_needs_both_costs_and_a_cap():
    def found(**options):
        document = answer.answer_document(analyse(simulated(), Settings.of(options)))
        return [each.detail for each in sections(document) if each.key == "reviewers"]

    assert found(**COSTS, max_reject_rate=0.1, volume=1000) == [Detail.BACKGROUND]
    assert found(**COSTS) == found(max_reject_rate=0.1) == []


def test_a_volume_brings_it_to_the_terminal_in_reviews_and_money(command, tmp_path):
    cases, file = simulated(), tmp_path / "cases.csv"
    pd.DataFrame({"label": 1 * cases.is_positive, "score": cases.scores}).to_csv(file, index=False)
    flags = (file, "--fp=5", "--fn=20", "--reject=1", "--max-reject-rate=0.1")
    assert "How many reviewers?" not in command("fit", *flags).out
    assert command("report", *flags, "-o", tmp_path / "report.html").code == 0
    assert "How many reviewers?" in (tmp_path / "report.html").read_text(encoding="utf-8")

    flags += ("--volume=20000", "--currency=€")
    record, text = json.loads(command("fit", *flags, "--json").out), command("fit", *flags).out
    (now,) = (row for row in record["reviewers"]["capacities"] if row["cap"] == 0.1)
    assert now["cost"] == record["held_out"]["cost"]
    assert now["cost_per_period"] == pytest.approx(20_000 * now["cost"])
    (line,) = (line for line in text.splitlines() if "2,000 (now)" in line)
    assert line.split()[2:] == [
        f"{now['reviews_per_period']:,.0f}",
        f"€{now['cost_per_period']:,.0f}",
    ]
    advice = rc.advise(file, **COSTS, max_reject_rate=0.1, volume=20_000, currency="€")
    assert "2,000 (now)" in repr(advice)
