"""Inputs of the kinds that broke other tools."""

import itertools
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rejectcore as rc
from rejectcore.core.chow import why_no_chow
from tests.support import letters

COSTS = rc.Costs(fp=5, fn=5, reject=1)
CURVE = rc.roc([0, 1], [0.1, 0.9])
ONE_32 = np.float32(1)


@pytest.mark.parametrize(
    ("labels", "scores", "costs", "decisions", "total"),
    [
        ([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8], COSTS, "NRRP", 2),
        ([0, 0, 1, 1], [1e-15, 2e-15, 3e-15, 4e-15], COSTS, "NNPP", 0),
        ([0, 1], [1.0, 1.0000000000000002], COSTS, "NP", 0),
        ([0, 1], [ONE_32, np.nextafter(ONE_32, np.float32(2))], COSTS, "NP", 0),
        ([0, 0, 1, 1], [40, 41, 42, 43], COSTS, "NNPP", 0),
        ([1, 0, 0], [0.2, 0.6, 1.0], rc.Costs(fp=10, fn=1, reject=5), "NNN", 1),
        ([0, 0, 1, 1], [0.70001, 0.70002, 0.70003, 0.70004], COSTS, "NNPP", 0),
        ([0, 1, 0, 1], [1, 2, 3, 4], rc.Costs(fp=1, fn=1, reject=0.5), "NNNP", 1),
        ([0, 0, 1, 1], [-math.inf, 3, 3, math.inf], COSTS, "NRRP", 2),
    ],
)
def test_decisions_in_any_row_order(labels, scores, costs, decisions, total):
    for order in itertools.permutations(range(len(labels))):
        curve = rc.roc(np.take(labels, order), np.take(scores, order))
        rule = rc.roc_rule(curve, costs)
        assert letters(rule.decide(np.array(scores))) == decisions
        assert rc.evaluate(rule, curve, costs).cost * len(labels) == pytest.approx(total)


def test_margins_and_reversed_scores_have_no_chow_rule():
    assert "40 to 43" in why_no_chow(rc.roc([0, 1], [40, 43]))
    assert "low scores" in why_no_chow(rc.roc([1, 0], [0.1, 0.9], direction="lower"))
    assert why_no_chow(rc.roc([0, 1], [40, 43]), "percent") is None


def test_reversed_scores_are_never_flipped():
    assert rc.roc([1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9]).auc == 0


@pytest.mark.parametrize(
    ("labels", "positive"),
    [([-1, 1], None), ([False, True], None), ([0.0, 1.0], None), (["None", "Fraud"], "Fraud")],
)
def test_labels(labels, positive):
    assert rc.roc(labels, [0.1, 0.9], pos_label=positive).auc == 1


def test_a_zero_weight_removes_its_row():
    curve = rc.roc([0, 1, 0], [0.1, 0.6, 0.9], sample_weight=[1, 1, 0])
    assert curve.thresholds.tolist() == [math.inf, 0.6, 0.1]
    assert rc.roc_rule(curve, COSTS) == rc.roc_rule(rc.roc([0, 1], [0.1, 0.6]), COSTS)


@pytest.mark.parametrize("weight", [None, 4e9, 1e200, 1e-320])
def test_huge_counts_do_not_overflow(weight):
    labels = np.repeat([0, 1], 50_000)
    curve = rc.roc(labels, 0.25 + labels / 2, sample_weight=weight and np.full(100_000, weight))
    assert curve.auc == 1
    assert (curve.hull.fpr.tolist(), curve.hull.tpr.tolist()) == ([0, 0, 1], [0, 1, 1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rc.roc([0, 1, 0, 1], [0.1, math.nan, 0.4, 0.9]), "missing in row 2"),
        (lambda: rc.roc([0, 1], pd.Series([0.1, pd.NA], dtype=object)), "missing in row 2"),
        (lambda: rc.roc([0, 1], pl.Series([0.1, None])), "missing in row 2"),
        (lambda: rc.roc([0, 1], np.ma.array([0.1, 0.2], mask=[0, 1])), "missing in row 2"),
        (lambda: rc.roc([0, 1, None], [1, 2, 3]), "label is missing in row 3"),
        (lambda: rc.roc(["a", "b", math.nan], [1, 2, 3], pos_label="a"), "missing in row 3"),
        (lambda: rc.roc(pd.array([True, False, None]), [1, 2, 3]), "missing in row 3"),
        (lambda: rc.roc([1, 1, 1], [1, 2, 3]), "only one class"),
        (lambda: rc.roc([0, 1], [1, 2], sample_weight=[1, 0]), "only one class"),
        (lambda: rc.roc([], []), "no rows"),
        (lambda: rc.roc(["fraud", "ok"], [2, 1]), "'fraud' and 'ok'; name the positive"),
        (lambda: rc.roc([1, 2], [2, 1]), "1 and 2; name the positive"),
        (lambda: rc.roc([-1, 0, 1], [1, 2, 3]), "name the positive"),
        (lambda: rc.roc(["fraud", "ok"], [2, 1], pos_label="frod"), "'frod'.*'fraud' and 'ok'"),
        (lambda: rc.roc([0, 1], [1, 2, 3]), "2 labels and 3 scores"),
        (lambda: rc.roc([0, 1], [[0.9, 0.1], [0.2, 0.8]]), r"shape \(2, 2\)"),
        (lambda: rc.roc([0, 1], ["0.1", "high"]), "'0.1' in row 1"),
        (lambda: rc.roc([0, 1], [1, 2], sample_weight=[1, -1]), "-1 in row 2"),
        (lambda: rc.roc([0, 1], [1, 2], sample_weight=[1, math.nan]), "nan in row 2"),
        (lambda: rc.roc([0, 1], [1, 2], direction="up"), "'higher' or 'lower'"),
        (lambda: rc.roc([0, 1], [2**53, 2**53 + 1]), "9007199254740993"),
        (lambda: rc.roc([0, 1], [0.5, 2**53 + 1]), "9007199254740993"),
        (lambda: rc.roc([0, 1], [0, 10**400]), "too large"),
        (lambda: rc.roc([0, 1], [1.7976931348623157e308, math.inf]), "clip"),
        (lambda: rc.roc_from_counts([1, 2], [0, 1.5], [1, 0]), "1.5 in row 2"),
        (lambda: rc.Costs(fp=0, fn=1, reject=1), r"false positive cost \(0\) must be above"),
        (lambda: rc.Costs(fp=1, fn=1, reject=1, tp=2), "true positive cost"),
        (lambda: rc.Costs(fp=9, fn=1, reject=2, tn=3), "raise the reject cost to 3"),
        (lambda: rc.Costs(fp=1, fn=9, reject=2, tp=3), "raise the reject cost to 3"),
        (lambda: rc.Costs(fp=math.inf, fn=1, reject=1), "finite"),
        (lambda: rc.Costs(fp="5", fn=1, reject=1), "'5'"),
        (lambda: rc.Costs(fp=5, fn=1, reject=1, reviewer_miss=5), "miss rate is 5"),
        (lambda: rc.roc_rule(CURVE, COSTS, prior=1), "prior is 1"),
        (lambda: rc.roc_rule(CURVE, COSTS, max_reject_rate=2), "reject rate is 2"),
        (lambda: rc.roc_rule(CURVE, {"fp": 1}), "give Costs"),
        (lambda: rc.chow_rule(COSTS, prior=-0.1), "prior is -0.1"),
        (lambda: rc.chow_rule(COSTS, score_prior=0.5), "give the prior"),
        (lambda: rc.Rule(2, 1), "swap"),
        (lambda: rc.evaluate(rc.Rule(0, 1, "lower"), CURVE, COSTS), "direction"),
    ],
)
def test_bad_input_gets_one_sentence(call, words):
    with pytest.raises(rc.InputError, match=words) as error:
        call()
    assert "\n" not in str(error.value)
