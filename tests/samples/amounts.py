"""Simulated payments with exact probabilities, and obvious twins of what the library does."""

import itertools
import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import rejectcore as rc
from rejectcore.core.amount_rule import AmountRule
from tests.deploy.support import by_the_table

COSTS = {"fp": 2.0, "fp_per_amount": 0.1, "fn_per_amount": 1.0, "reject": 3.0}
READING = {"label": "fraud", "score": "score", "amount": "amount"}


def payments(rows=1500, seed=0, spread=1.0):
    generator = np.random.default_rng(seed)
    scores = expit(generator.normal(-2.5, 2, rows)).round(5)
    return pd.DataFrame(
        {
            "fraud": (generator.random(rows) < scores).astype(int),
            "score": scores,
            "amount": generator.lognormal(4, spread, rows).round(2),
        }
    )


def advised(frame, **options):
    return rc.advise(frame, **READING | COSTS | options)


def flags(**options):
    given = (READING | COSTS | options).items()
    return [
        word
        for name, value in given
        if value is not None
        for word in (f"--{name.replace('_', '-')}", *np.atleast_1d(value).tolist())
    ]


def written(frame, folder, name="cases.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def fitted(command, path, **options):
    done = command("fit", path, "--json", *flags(**options))
    assert done.code == 0, done.err
    return json.loads(done.out)


def decided(rule, frame):
    arguments = [frame.score] if isinstance(rule, rc.Rule) else [frame.score, frame.amount]
    return rule.decide(*arguments)


def losses(decisions, frame, **costs):
    """Each case's cost, from the definition."""
    costs = COSTS | costs
    amounts = frame.amount.fillna(frame.amount.mean()).to_numpy()
    fp, fn, tp, tn = (
        costs.get(name, 0) + costs.get(f"{name}_per_amount", 0) * amounts
        for name in ("fp", "fn", "tp", "tn")
    )
    is_positive = frame.fraud.to_numpy() == 1
    flagged = np.where(is_positive, tp, fp)
    passed = np.where(is_positive, fn, tn)
    missed, alarmed = costs.get("reviewer_miss", 0), costs.get("reviewer_false_alarm", 0)
    reviewed = costs["reject"] + np.where(is_positive, missed * (fn - tp), alarmed * (fp - tn))
    return np.select([decisions == 0, decisions == 1], [passed, flagged], reviewed)


def by_hand(table, score, amount):
    if amount is None or not amount >= 0:
        return "review"
    *_, pair = (
        rule for start, rule in zip(table.starts, table.rules, strict=True) if start <= amount
    )
    return by_the_table(pair, score)


@cache
def on_the_edges(direction):
    """A policy with every kind of band, rows on and beside each edge, and their decisions."""
    pairs = [(math.inf, math.inf), (0.5, 0.5), (0.1, 0.7), (0.002877, math.inf), (-math.inf, 0.3)]
    pairs += [(-math.inf, -math.inf), (-math.inf, math.inf)]
    starts = (0.0, 0.07, 1.5, 30.0, 700.0, 15_000.0, 1e6)
    table = AmountRule(starts, tuple(rc.Rule(*pair, direction) for pair in pairs))

    def around(edges):
        beside = [math.nextafter(edge, end) for edge in edges for end in (-1e9, 1e9) if edge]
        return [*edges, *beside, math.nan, None]

    scores, amounts = around([0.0, 0.002877, 0.1, 0.3, 0.5, 0.7]), around([-1.0, *starts])
    rows = list(itertools.product(scores, amounts))
    policy = replace(advised(payments(300), rule="blended").policy, rule=table)
    return policy, rows, [by_hand(table, *row) for row in rows]
