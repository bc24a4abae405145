"""The table, the single pair and their costs, against brute force and closed forms."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.methods import PAIR, TABLE
from tests.samples.amounts import COSTS, advised, decided, fitted, flags, losses, payments, written

ERRING = {"reviewer_miss": 0.2, "reviewer_false_alarm": 0.1}
EARNING = {"tn_per_amount": -0.02, "tp": 1.0, "fn": 4.0}
NEW = payments(60_000, seed=99)


def cases_of(frame, **columns):
    columns = {"amount": frame.amount.to_numpy(), **columns}
    return Cases(frame.fraud.to_numpy() == 1, frame.score.to_numpy(), columns)


def fit(method, frame, **options):
    return method.fit(cases_of(frame), Settings.of(COSTS | options))


def shares(frame, prior):
    if prior is None:
        return np.full(len(frame), 1 / len(frame))
    return np.where(frame.fraud, prior / frame.fraud.sum(), (1 - prior) / (1 - frame.fraud).sum())


def expected(frame, **costs):
    """Each case's expected cost if negative, reviewed and positive; its score is exact."""
    return np.array(
        [
            frame.score * losses(np.int8(code), frame.assign(fraud=1), **costs)
            + (1 - frame.score) * losses(np.int8(code), frame.assign(fraud=0), **costs)
            for code in (0, -1, 1)
        ]
    )


@pytest.mark.parametrize(
    ("costs", "cap", "prior"),
    [({}, None, None), ({}, 0.1, None), (ERRING, 0.3, 0.4), (EARNING, None, 0.05), ({}, 0, None)],
)
def test_the_pair_is_the_cheapest_of_all_pairs(costs, cap, prior):
    frame = payments(120, seed=3).round({"score": 2})
    weights, cuts = shares(frame, prior), [*np.unique(frame.score), np.inf]
    each = np.array([losses(np.int8(code), frame, **costs) for code in (0, 1, -1)]) * weights

    def cost(rule):
        decisions = rule.decide(frame.score)
        fits = cap is None or weights[decisions == -1].sum() <= cap + 1e-12
        return each[decisions, np.arange(len(frame))].sum() if fits else np.inf

    least = min(cost(rc.Rule(*pair)) for pair in itertools.combinations_with_replacement(cuts, 2))
    found = fit(PAIR, frame, **costs, max_reject_rate=cap, cap_confidence="none", prior=prior)
    assert cost(found) == pytest.approx(least)


@pytest.mark.parametrize("costs", [{}, ERRING, EARNING])
@pytest.mark.parametrize("cap", [None, 0.05])
def test_the_table_has_most_of_the_gain_of_the_best_decision_for_each_case(costs, cap):
    frame, options = payments(20_000), costs | {"max_reject_rate": cap}
    each = expected(NEW, **costs)
    # The optimum under a cap reviews the cases in which a review gains most.
    unaided = each[[0, 2]].min(axis=0)
    gains = np.sort(np.maximum(unaided - each[1], 0))[::-1]
    best = unaided.mean() - gains[: round((cap or 1) * len(NEW))].sum() / len(NEW)
    table, pair = (
        each[[0, 2, 1]][decided(fit(method, frame, **options), NEW), np.arange(len(NEW))].mean()
        for method in (TABLE, PAIR)
    )
    assert abs(table - best) < 0.15 * (pair - best)


@pytest.mark.parametrize("seed", range(6))
def test_a_cap_counts_rows_and_is_kept_with_ties_gaps_and_a_prior(seed):
    frame = payments(800, seed).round({"score": 2 + seed % 3})
    frame.loc[: 3 * seed, "amount"] = np.nan
    for cap, prior in itertools.product((0.04, 0.15), (None, 0.3)):
        table = fit(TABLE, frame, max_reject_rate=cap, cap_confidence="none", prior=prior)
        assert cap / 2 < shares(frame, prior)[decided(table, frame) == -1].sum() <= cap + 1e-12
        assert all(one != other for one, other in itertools.pairwise(table.rules))
        assert len(table.rules) <= 12


def test_lower_scores_mirror_higher_ones():
    frame = payments()
    up = advised(frame.assign(score=frame.score * 7 + 3), max_reject_rate=0.1).rule
    down = advised(frame.assign(score=-frame.score * 7 - 3), max_reject_rate=0.1, direction="lower")
    assert down.rule.starts == up.starts
    assert [(-r.upper, -r.lower) for r in down.rule.rules] == [(r.lower, r.upper) for r in up.rules]


def test_counts_stand_for_repeated_rows():
    frame = payments(400).assign(n=np.tile([1, 3], 200))
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    assert advised(frame, count="n").rule == advised(repeated).rule


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, ERRING | EARNING, {"prior": 0.02}, {"weight": "w"}])
def test_each_rules_figures_follow_from_its_decisions(command, tmp_path, options):
    frame = payments().assign(w=np.tile([1, 2.5, 0.2], 500))
    if "weight" not in options:
        frame.loc[:6, "amount"] = np.nan
    given = options | {"current": (0.1, 0.6), "max_reject_rate": 0.2, "volume": 1000}
    found = fitted(command, written(frame, tmp_path), **given)
    weights = frame.w / frame.w.sum() if "weight" in options else shares(frame, given.get("prior"))
    for kind, said in found["rules"].items():
        decisions = decided(advised(frame, **given, rule=kind).rule, frame)
        assert said["cost"] == pytest.approx(weights @ losses(decisions, frame, **options))
        assert said["reviews_per_period"] == pytest.approx(1000 * weights @ (decisions == -1))
    table = found["rules"]["blended"]
    starts = [band["amount_from"] for band in table["bands"]]
    rows = pd.DataFrame(
        {"cases": weights, "band": pd.cut(frame.amount, [*starts, 1e9], right=False)}
    )
    rows["reviews"] = weights * (decided(advised(frame, **given, rule="blended").rule, frame) == -1)
    sums = rows.groupby("band", observed=False).sum()
    assert [band["share_of_cases"] for band in table["bands"]] == pytest.approx([*sums.cases])
    reviews = sums.reviews / rows.reviews.sum()
    assert [band["share_of_reviews"] for band in table["bands"]] == pytest.approx([*reviews])
    assert found["held_out"]["baseline"]["rule"] == "current"


def test_a_split_tests_rules_that_never_saw_its_test_part(command, tmp_path):
    frame = payments(2000).assign(part=np.tile(["train", "test"], 1000))
    done = command("compare", written(frame, tmp_path), "--json", *flags(split="part"))
    found, train, test = json.loads(done.out), frame[::2], frame[1::2]
    cost = losses(decided(fit(PAIR, train), test), test).mean()
    assert found["rules"]["roc"]["cost"] == pytest.approx(cost)
    assert (found["method"]["split"], found["method"]["tested"]) == (True, 1000)


@pytest.mark.slow
def test_the_interval_of_the_saving_covers():
    each, covered = expected(NEW)[[0, 2, 1]], []
    for seed in range(60):
        analysis = analyse(cases_of(payments(1000, seed)), Settings.of(COSTS))
        table, pair = (
            each[decided(analysis.results[kind].rule, NEW), np.arange(len(NEW))].mean()
            for kind in (TABLE.key, PAIR.key)
        )
        saving = analysis.held_out.saving(TABLE.key, PAIR.key)
        covered.append(saving.low <= pair - table <= saving.high)
    assert np.mean(covered) >= 0.9


def test_copies_of_a_case_add_no_certainty_once_they_are_grouped():
    frame = payments(500)
    copies, groups = frame.loc[frame.index.repeat(9)], {"group": np.arange(500).repeat(9)}
    settings = Settings.of(COSTS | {"current": (0.1, 0.6), "rule": "current"})
    once, grouped, ungrouped = (
        (cost := analyse(cases, settings).held_out.cost("current")).high - cost.estimate
        for cases in (cases_of(frame), cases_of(copies, **groups), cases_of(copies))
    )
    assert grouped > 0.8 * once > 2 * ungrouped
