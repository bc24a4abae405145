"""Real databases behind one call, an obvious decider, and rules and scores that are awkward."""

import io
import math
import re
import sqlite3
import struct
import subprocess
import sys
from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

import rejectcore as rc
from rejectcore.deploy.apply import apply_policy
from rejectcore.io.formats.source import NamedBytes
from tests.support import LECTURE_LABELS, LECTURE_SCORES

COSTS = rc.Costs(fp=10, fn=10, reject=3)
LECTURE_POLICY = rc.Policy.fit(rc.roc(LECTURE_LABELS, LECTURE_SCORES), COSTS, rule="roc")
# The same thresholds for scores without a range, so that any number is decided.
RAW_POLICY = rc.Policy.fit(rc.roc(LECTURE_LABELS, LECTURE_SCORES), COSTS, rule="roc", scale="raw")
WORDS = {0: "negative", -1: "review", 1: "positive"}

# SQLite 3.40 reads the first three one bit off.
AWKWARD = [0.002877, 0.005754, 0.011227, 0.0, 0.1, 0.7, 1 / 3, 1.0, 1.0000000000000002, -0.3, 40.0]
AWKWARD += [2.5e-15, 1e-300, 5e-324, sys.float_info.min, 2.0**53, 1e22, 1e23, sys.float_info.max]
AWKWARD += [float(np.float32(0.7)), -sys.float_info.max, math.inf, -math.inf]


def policy_with(rule, **changes):
    return replace(RAW_POLICY, rule=rule, **changes)


def words(decisions):
    return [WORDS[decision] for decision in decisions.tolist()]


def by_the_table(rule, score):
    """The table of zones in the docs, one score at a time."""
    if score is None or math.isnan(score):
        return "review"
    lower, upper = rule.lower, rule.upper
    if rule.direction == "higher":
        if lower == math.inf or score < lower:
            return "negative"
        return "positive" if upper != math.inf and score >= upper else "review"
    if upper == -math.inf or score > upper:
        return "negative"
    return "positive" if lower != -math.inf and score <= lower else "review"


def awkward_rules(count, seed):
    """Every way to empty a zone and every awkward threshold first, then random ones."""
    generator = np.random.default_rng(seed)
    ends = (-math.inf, 0.5, math.inf)
    pairs = [(a, b) for a in ends for b in ends if a <= b] + [(cut, cut) for cut in AWKWARD]
    yield from (rc.Rule(*pair, direction) for pair in pairs for direction in ("higher", "lower"))

    def threshold():
        any_bits = struct.unpack("d", generator.bytes(8))[0]
        short = round(generator.random(), int(generator.integers(1, 8)))
        drawn = [generator.choice(AWKWARD), short, generator.normal(), any_bits]
        return float(np.nan_to_num(drawn[generator.integers(4)], posinf=np.inf, neginf=-np.inf))

    for _ in range(count):
        direction = ("higher", "lower")[generator.integers(2)]
        yield rc.Rule(*sorted([threshold(), threshold()]), direction)


def scores_around(rule, dtype):
    """Each threshold and its neighbouring floats, the ends of the scale, and what is missing."""
    with np.errstate(over="ignore"):
        on = np.array([rule.lower, rule.upper, 0.0, -0.0, 0.5, np.inf, -np.inf]).astype(dtype)
        beside = [np.nextafter(on, dtype(end)) for end in (-np.inf, np.inf)]
    return [*np.concatenate([on, *beside]).tolist(), math.nan, None]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def in_sqlite(expression, scores, column="score", kind="REAL"):
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE cases (place INTEGER, {quoted(column)} {kind})")
    database.executemany("INSERT INTO cases VALUES (?, ?)", enumerate(scores))
    return _decided(database, expression)


_DUCKDB = duckdb.connect(config={"threads": 1})


def in_duckdb(expression, scores, column="score", kind="DOUBLE"):
    # Through Arrow, because a bound NaN would arrive as NULL.
    _DUCKDB.register("given", pa.table({"place": range(len(scores)), "value": scores}))
    _DUCKDB.execute(
        f"CREATE OR REPLACE TABLE cases AS SELECT place, CAST(value AS {kind}) AS {quoted(column)} "
        "FROM given"
    )
    return _decided(_DUCKDB, expression)


def in_postgres(database, expression, scores, column="score", kind="DOUBLE PRECISION"):
    with database.transaction(force_rollback=True):
        database.execute(f"CREATE TEMPORARY TABLE cases (place int, {quoted(column)} {kind})")
        with database.cursor().copy("COPY cases FROM STDIN") as copy:
            for row in enumerate(scores):
                copy.write_row(row)
        return _decided(database, expression)


def _decided(database, expression):
    rows = database.execute(f"SELECT {expression} FROM cases ORDER BY place").fetchall()
    return [word for (word,) in rows]


def for_numbers(formula):
    """A formula without its test for text, which only a real spreadsheet can work out."""
    refusal = (
        r'(?:IF|WENN)\((?:(?:OR|AND|UND)\()*(?:SUMPRODUCT\()?ISTT?EXT.*number"\)[,;](".*")\)\)$'
    )
    shortened, count = re.subn(refusal, r"\1)", formula)
    assert count == 1
    return shortened


def applied(data, policy=RAW_POLICY, **options):
    """A file's bytes with their decisions, and what was said about them."""
    output = io.BytesIO()
    decided = apply_policy(policy, NamedBytes("cases", data), output, **options)
    return output.getvalue(), decided


def run(*arguments, **options):
    command = [sys.executable, "-m", "rejectcore", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, **{"text": True, **options})
