"""`fit --by` and `rc.advise(by=...)` against pandas, with each other option."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy.stats import binomtest

import rejectcore as rc
from rejectcore.present import breakdown
from tests.cli.safety.support import simulated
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
from tests.samples.history import thinned

PRICES = rc.Costs(fp=5, fn=20, reject=1)


@pytest.fixture
def frame():
    frame, generator = payments(), np.random.default_rng(1)
    return frame.assign(
        w=generator.uniform(0.2, 3, len(frame)).round(2),
        n=generator.integers(1, 5, len(frame)),
        who=generator.integers(0, 200, len(frame)),
        against=1 - frame.p,
    )


@pytest.fixture
def fit(command, frame, tmp_path):
    def run(*flags, cases=frame):
        return command("fit", written(cases, tmp_path), *COLUMNS, *flags)

    return run


def adopted(found):
    return found["rules"][found["rule"]]


def advised(frame, **options):
    return rc.advise(frame, label="y", score="p", **{"costs": PRICES, "by": "country"} | options)


NAMES = st.sampled_from(["", "a", "A", "NA", "1", "01", "é", "<b>", "a, b", *"cdefghijkl"])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 8), NAMES, st.integers(1, 9)), max_size=60))
@settings(max_examples=40)
def test_the_counts_equal_a_groupby(rows):
    rows = [(False, 1, "a", 1), (True, 7, "a", 1), *rows]
    frame = pd.DataFrame(rows, columns=["y", "p", "country", "w"]).astype({"y": int})
    frame["p"] /= 8
    stated = {"weight": "w", "direction": "higher", "cap_counts": "weight", **CAP}
    advice = advised(frame, costs=None, rule="current", current=(0.25, 0.625), **stated)
    frame["country"] = frame.country.replace("A", "a")  # one value, as it was first written
    found = breakdown.summary(advice._analysis.breakdown)
    assert_counts(found, grouped(frame, zones_of(frame.p, 0.25, 0.625), weight="w"))
    sizes = {each["value"] or "": each["cases"] for each in found["by"]}
    assert sizes == frame.groupby("country").size().to_dict()


CAP = {"max_reject_rate": 0.5}
OPTIONS = {
    **{kind: (*COSTS, "--rule", kind) for kind in ("roc", "chow", "calibrated", "blended")},
    "no review": (*COSTS, "--rule", "no_reject"),
    "current": (*COSTS, "--rule", "current", "--current", 0.2, 0.6),
    "targets": ("--sensitivity", 0.9, "--ppv", 0.7),
    "capacity": ("--max-reject-rate", 0.1, "--miss-weight", 4),
    "cap": (*COSTS, "--max-reject-rate", 0.1, "--cap-confidence", 0.9),
    "prior": (*COSTS, "--prior", 0.05, "--volume", 1e5, "--currency", "€"),
    "reviewers": (*COSTS, "--reviewer-miss", 0.05, "--reviewer-false-alarm", 0.1),
    "lower": (*COSTS, "--direction", "lower"),
    "group": (*COSTS, "--group", "who"),
    "weight": (*COSTS, "--weight", "w", "--prior", 0.1),
    "count": (*COSTS, "--count", "n"),
    "count and group": (*COSTS, "--count", "n", "--group", "who"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIONS)
def test_the_groups_add_up_to_an_answer_that_they_do_not_change(fit, frame, name):
    flags = OPTIONS[name]
    cases = frame.assign(p=frame.against) if name == "lower" else frame
    plain = json_of(fit(*flags, "--json", cases=cases))
    found = json_of(fit(*flags, "--by", "country", "--json", cases=cases))
    assert {key: found[key] for key in plain} == plain

    rule, weight = adopted(found), {"w": "w", "n": "n"}.get(flags[7] if flags[7:] else "")
    zones = zones_of(cases.p, rule["lower"], rule["upper"], found["direction"])
    assert_counts(found, grouped(cases, zones, weight=weight))
    assert sum(each["cases"] for each in found["by"]) == found["rows"]

    counts = np.array([each["counts"] for each in found["by"]])
    if "--prior" in flags:
        prior = flags[flags.index("--prior") + 1]
        counts *= ([1 - prior, prior] / counts.sum(axis=(0, 2)))[:, None]
    sizes = counts.sum(axis=(1, 2))
    for key, due in {
        "prevalence": counts[:, 1].sum(axis=1) / sizes,
        "reviewed": counts[:, :, 1].sum(axis=1) / sizes,
        "misses": counts[:, 1, 0] / counts[:, 1].sum(axis=1),
        "false_alarms": counts[:, 0, 2] / counts[:, 0].sum(axis=1),
    }.items():
        assert [each[key]["estimate"] for each in found["by"]] == pytest.approx(due)
    if "--fp" in flags:
        costs = [each["cost"]["estimate"] for each in found["by"]]
        assert np.average(costs, weights=sizes) == pytest.approx(rule["cost"])
    else:
        assert "cost" not in str([found["by"], found["breakdown"]]).lower()
        assert "cost" not in fit(*flags, "--by", "country").out.split("By “country”")[1].lower()


def test_the_intervals_are_wilsons(fit):
    for each in json_of(fit(*COSTS, "--by", "country", "--json"))["by"]:
        missed, *others = map(int, each["counts"][1])
        due = binomtest(missed, missed + sum(others)).proportion_ci(method="wilson")
        assert (each["misses"]["low"], each["misses"]["high"]) == pytest.approx(tuple(due))


def test_a_real_gap_is_named_and_a_broken_limit_is_flagged(fit):
    flags = ("--sensitivity", 0.93, "--specificity", 0.9, "--by", "country")
    cases = payments(4000, blurred=0.7)
    found, text = json_of(fit(*flags, "--json", cases=cases)), fit(*flags, cases=cases).out
    gap = found["breakdown"]["gap"]
    assert (gap["value"], gap["beyond_chance"]) == ("FR", True)
    broken = [each["value"] for each in found["by"] if any(it["broken"] for it in each["limits"])]
    assert broken == ["FR"]
    assert "allowing for 4 groups, that is more than chance explains" in text
    assert "The target sensitivity of 93% does not hold in “FR”" in text
    assert "fair" not in text


def test_small_groups_fold_on_screen_but_not_the_missing_one_nor_in_json(fit, frame):
    shops = [f"shop {int(at**0.5)}" for at in range(len(frame) - 1)]
    cases = frame.assign(shop=["", *shops])
    assert len(json_of(fit(*COSTS, "--by", "shop", "--json", cases=cases))["by"]) == 26
    table = fit(*COSTS, "--by", "shop", cases=cases).out.split("By “shop”")[1].split("\n\n")[1]
    names = [line.strip().split("  ")[0] for line in table.splitlines()[1:]]
    assert (names[0], names[10:]) == ("shop 23", ["(missing)", "(15 other groups)", "All cases"])


def test_a_capacity_alone_says_that_a_rule_must_be_adopted(fit, frame):
    flags = ("--max-reject-rate", 0.1, "--by", "country")
    assert breakdown.NO_RULE in fit(*flags).out
    assert json_of(fit(*flags, "--json"))["by"] is None
    advice = advised(frame, costs=None, max_reject_rate=0.1)
    assert breakdown.NO_RULE in advice._repr_html_()
    assert "by" not in advice.figures


def test_rows_without_a_score_are_in_no_group_and_those_without_a_label_count(fit, frame):
    cases = frame.assign(p=frame.p.mask(frame.index < 20, -999), y=frame.y.mask(frame.index > 590))
    found = json_of(fit(*COSTS, "--missing", -999, "--by", "country", "--json", cases=cases))
    kept, rule = frame[20:591], adopted(found)
    assert_counts(found, grouped(kept, zones_of(kept.p, rule["lower"], rule["upper"])))


def test_a_table_of_counts_is_broken_down_as_its_cases_are(command, fit, frame, tmp_path):
    cases = frame.assign(p=frame.p.round(1))
    table = cases.groupby(["country", "p"]).y.agg(bad="sum", good=lambda y: (1 - y).sum())
    file = written(table.reset_index(), tmp_path, "counts.csv")
    flags = (*COSTS, "--by", "country", "--json")
    counts = ("--score", "p", "--positive-counts", "bad", "--negative-counts", "good")
    found = pd.json_normalize(json_of(command("fit", file, *counts, *flags))["by"])
    pd.testing.assert_frame_equal(found, pd.json_normalize(json_of(fit(*flags, cases=cases))["by"]))


@pytest.mark.parametrize("by", ["country", "date"])
def test_advise_shows_it_as_text_as_html_and_as_a_figure(frame, by):
    odd = "<img src=x>%{x}\x1b[2J"
    cases = frame.assign(country=frame.country.replace("FR", odd), date=pd.to_datetime(frame.date))
    advice = advised(cases, by=by)
    text, html, figure = repr(advice), advice._repr_html_(), advice.figures["by"]
    assert max(map(len, text.splitlines())) <= 100
    assert "The largest gap" in text
    assert html.index("The largest gap") < html.index("<details>")
    assert (figure.layout.xaxis.type == "date") == (by == "date")
    assert "\x1b" not in text
    assert "<img" not in html + str(figure.to_dict())
    assert advice.rule == advised(cases, by=None).rule


def test_with_chosen_labels_each_groups_share_in_review_is_that_of_all_its_rows():
    cases = simulated(40_000)
    cases["site"] = np.where(cases.index % 3, "A", "B")
    advice = rc.advise(thinned(cases), fp=5, fn=20, reject=1, labelled_by="score", by="site")
    decided = advice.rule.decide(cases.score)
    for found in advice._analysis.breakdown.segments:
        here = (cases.site == found.values[0]).to_numpy()
        assert found.cases == here.sum()
        assert found.shares["reviewed"].value == pytest.approx((decided[here] == -1).mean())
        alarms = (decided[here & (cases.label == 0)] == 1).mean()
        assert found.interval("false_alarms").low < alarms < found.interval("false_alarms").high
