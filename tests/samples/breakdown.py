"""Simulated cases with a country and a date, and what pandas counts in them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

COLUMNS = ("--label", "y", "--score", "p")
COSTS = ("--fp", 5, "--fn", 20, "--reject", 1)


def payments(rows=600, seed=0, blurred=0.0):
    """The countries are alike, but that the classes of FR lie closer together by `blurred`."""
    generator = np.random.default_rng(seed)
    country = generator.choice(["DE", "FR", "NL", ""], rows, p=[0.45, 0.3, 0.2, 0.05])
    y = generator.random(rows) < 0.3
    margin = (2 * y - 1) * (1.2 - blurred * (country == "FR")) + generator.normal(size=rows)
    days = np.datetime64("2024-01-01") + generator.integers(0, 182, rows)
    columns = {"y": y.astype(int), "p": expit(2 * margin - 1).round(3), "country": country}
    return pd.DataFrame(columns | {"date": days.astype(str)})


def written(frame, folder, name="cases.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def json_of(done, codes=(0,)):
    assert done.code in codes, done.err
    return json.loads(done.out, parse_constant=pytest.fail)


def zones_of(scores, lower, upper, direction="higher"):
    """0, 1 and 2 for negative, review and positive."""
    sign = 1 if direction == "higher" else -1
    first, second = sorted([sign * float(lower), sign * float(upper)])
    zones = (sign * scores >= first).astype(int) + (sign * scores >= second)
    return zones.where(scores.notna(), 1)


def grouped(frame, zones, by="country", weight=None):
    """Each value's 2×3 counts."""
    rows = frame.assign(zone=zones, weight=frame[weight] if weight else 1.0)
    sums = rows.groupby([by, "y", "zone"]).weight.sum()
    return {
        value or None: [[sums.get((value, y, zone), 0) for zone in range(3)] for y in (0, 1)]
        for value in frame[by].unique()
    }


def assert_counts(found, expected):
    assert sorted(str(each["value"]) for each in found["by"]) == sorted(map(str, expected))
    for each in found["by"]:
        np.testing.assert_allclose(each["counts"], expected[each["value"]], atol=1e-9)
