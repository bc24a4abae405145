"""The breakdown under a check, in the reports, and for a rule that answers or defers."""

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from tests.present.test_report import ODD, Page
from tests.samples.breakdown import (
    COLUMNS,
    COSTS,
    assert_counts,
    grouped,
    json_of,
    payments,
    written,
    zones_of,
)
from tests.samples.deferral import FORMS, TWO_CLASS_WORDS, answers

NEW = payments(2000, seed=1)


def policy_of(frame, **options):
    costs = rc.Costs(fp=5, fn=20, reject=1)
    return rc.advise(frame, label="y", score="p", costs=costs, rule="roc", **options).policy


@pytest.fixture(scope="module")
def policy():
    return policy_of(payments(), max_reject_rate=0.25)


@pytest.fixture
def zones(policy):
    return zones_of(NEW.p, policy.rule.lower, policy.rule.upper)


@pytest.fixture
def check(command, policy, tmp_path):
    def run(frame, *flags, policy=policy):
        policy.save(tmp_path / "policy.json")
        file = written(frame, tmp_path)
        return command("check", tmp_path / "policy.json", file, "--by", "country", *flags)

    return run


def estimates(found, measure):
    return {each["value"] or "": (each[measure] or {}).get("estimate") for each in found["by"]}


def test_a_case_without_a_score_is_reviewed_in_its_group(check, zones):
    is_gap = NEW.index < 10
    found = json_of(check(NEW.assign(p=NEW.p.mask(is_gap)), "--json"), (0, 1))
    assert_counts(found, grouped(NEW, zones.mask(is_gap, 1)))


def test_without_labels_there_are_only_reviews(check, zones):
    found = json_of(check(NEW.drop(columns="y"), "--json"))
    due = (zones == 1).groupby(NEW.country).mean().to_dict()
    assert estimates(found, "reviewed") == pytest.approx(due)
    assert not {"misses", "prevalence", "cost"} & found["by"][0].keys()
    assert "Errors need labels." in check(NEW.drop(columns="y")).out


def test_labels_of_reviewed_cases_alone_give_no_error_rate(check, zones):
    some = NEW.assign(y=NEW.y.where(zones == 1))
    found = json_of(check(some, "--json"))
    for measure in ("misses", "false_alarms", "prevalence", "cost"):
        assert set(estimates(found, measure).values()) == {None}
    (table,) = (part for part in check(some).out.split("\n\n") if "All cases" in part)
    assert " 0 " not in table  # no miss is known, which is not to say that there is none


def test_chargebacks_alone_are_no_sample(check):
    found = json_of(check(NEW.assign(y=NEW.y.where(NEW.y == 1)), "--json"))
    assert "misses" not in found["by"][0]


def test_an_audit_stands_for_its_decision(check, zones):
    is_labelled = (zones == 1) | (NEW.index % 4 == 0)
    found = json_of(check(NEW.assign(y=NEW.y.where(is_labelled)), "--json"), (0, 1))
    weights = 1 / is_labelled.groupby([NEW.country, zones]).transform("mean")
    due = grouped(NEW.assign(w=weights * is_labelled), zones, weight="w")
    rates = {value or "": counts[1][0] / sum(counts[1]) for value, counts in due.items()}
    assert estimates(found, "misses") == pytest.approx(rates)
    assert_counts(found, grouped(NEW[is_labelled], zones[is_labelled]))


def test_a_selection_by_decision_is_refused(check, zones):
    done = check(NEW[zones == 1], "--rows", "selected")
    assert (done.code, done.out) == (2, "")
    assert "give all the cases" in done.err


def test_rows_are_as_related_as_the_policys_where_the_file_does_not_say(check):
    def repeated(frame):
        return frame.assign(who=frame.index).loc[frame.index.repeat(10)]

    policy, new = policy_of(repeated(payments(200)), group="who"), repeated(payments(200, seed=2))
    files = new, new.drop(columns="who")
    named, unnamed = (json_of(check(each, "--json", policy=policy), (0, 1)) for each in files)
    assert not unnamed["breakdown"]["gap"]["beyond_chance"]
    for measure in ("reviewed", "cost"):
        first, second = (found["by"][0][measure] for found in (named, unnamed))
        assert second["high"] - second["low"] > 0.7 * (first["high"] - first["low"])


@pytest.mark.slow
def test_both_reports_flag_a_group_and_keep_its_name_as_text(command, check, tmp_path):
    frame, out = payments(2000, blurred=0.9), tmp_path / "out.html"
    frame = frame.assign(country=frame.country.replace("FR", ODD[:40]))
    flags = (*COLUMNS, *COSTS, "--max-reject-rate", 0.25, "--by", "country", "-o", out)
    for write in (
        lambda: check(frame, "--report", out),
        lambda: command("report", written(frame, tmp_path), *flags),
    ):
        assert write().code in (0, 1)
        page = Page(out.read_text(encoding="utf-8"))
        assert f"The cap of 25% does not hold in “{ODD[:40]}”" in page.text["by"]
        assert page.html.index("does not hold in") < page.html.index('id="by"')
        assert ("img" in page.tags, page.tags.count("script")) == (False, 2)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["columns", "correct"])
def test_answer_or_defer_has_its_own_words(command, tmp_path, form):
    frame = answers(900, skill=1.5).assign(country=np.tile(["DE", "FR", ""], 300))
    file, policy = written(frame[[*FORMS[form], "country"]], tmp_path), tmp_path / "policy.json"
    flags = (file, "--defer", "--max-error", 0.1, "--by", "country")
    found = json_of(command("fit", *flags, "--json", "--save", policy))
    checked = json_of(command("check", policy, file, "--by", "country", "--json"))
    is_answered = frame.confidence >= found["threshold"]
    due = (1 - frame.correct)[is_answered].groupby(frame.country).mean().to_dict()
    for each in (found, checked):
        assert estimates(each, "error") == pytest.approx(due)
        assert_counts(each, grouped(frame.assign(y=frame.correct), 1 + is_answered))

    command("report", *flags, "-o", tmp_path / "out.html")
    advice = rc.advise(pd.read_csv(file), defer=True, max_error=0.1, by="country")
    for text in (
        command("fit", *flags).out,
        command("check", policy, file, "--by", "country").out,
        Page((tmp_path / "out.html").read_text(encoding="utf-8")).text["by"],
        advice._repr_html_(),
    ):
        assert "Wrong answers" in text.partition("largest gap")[2]
        assert not TWO_CLASS_WORDS.search(text)
        assert "cost" not in text.partition("largest gap")[2].lower()
    assert not TWO_CLASS_WORDS.search(str([found["by"], advice.figures["by"].data]))
