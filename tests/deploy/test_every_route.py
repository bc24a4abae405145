"""The promise: every route gives the same decision for every row."""

import io
import json
import math
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rejectcore as rc
from rejectcore.deploy.exports import python_function
from rejectcore.deploy.sql import case_expression
from rejectcore.io.meaning.choices import Choices
from tests.deploy.support import (
    applied,
    awkward_rules,
    by_the_table,
    in_duckdb,
    in_postgres,
    in_sqlite,
    policy_with,
    scores_around,
    words,
)

RULES = list(awkward_rules(60, seed=0))
USUAL = {"fp": 5, "fn": 5, "reject": 1}
# Labels, scores, costs and the right decisions, for inputs of the kinds that other tools get wrong.
KNOWN = {
    "ties across classes": ([0, 0, 1, 1], [0.2, 0.5, 0.5, 0.8], USUAL, "NRRP"),
    "tiny scores": ([0, 0, 1, 1], [1e-15, 2e-15, 3e-15, 4e-15], USUAL, "NNPP"),
    "neighbouring floats": ([0, 1], [1.0, 1.0000000000000002], USUAL, "NP"),
    "neighbouring float32s": ([0, 1], np.float32([1.0, 1.0000001]), USUAL, "NP"),
    "large margins": ([0, 0, 1, 1], [40, 41, 42, 43], USUAL, "NNPP"),
    "an empty zone": ([1, 0, 0], [0.2, 0.6, 1.0], {"fp": 10, "fn": 1, "reject": 5}, "NNN"),
    "close decimals": ([0, 0, 1, 1], [0.70001, 0.70002, 0.70003, 0.70004], USUAL, "NNPP"),
    "tied optima": ([0, 1, 0, 1], [1, 2, 3, 4], {"fp": 1, "fn": 1, "reject": 0.5}, "NNNP"),
}


def by_local_routes(policy, scores, dtype):
    """The decisions by each route's name. All but the first start from the saved policy."""
    array = np.array(scores, dtype)
    routes = {"decide": words(policy.rule.decide(array))}
    policy = rc.Policy.from_json(policy.to_json())
    routes["policy"] = words(policy.decide(scores))

    exported = {}
    exec(python_function(policy.rule), exported)
    routes["function"] = [exported["decide"](score) for score in scores]
    routes["function on NumPy"] = [exported["decide"](score) for score in array]

    stated = {"answers": Choices(missing=("none",), scale=policy.scale)}
    cells = ["" if score is None else repr(score) for score in scores]
    for separator, mark in ((",", "."), (";", ",")):
        lines = [f"id{separator}score", *(f"x{separator}{c.replace('.', mark)}" for c in cells)]
        text = applied("\n".join(lines).encode(), policy, **stated)[0].decode()
        routes[f"CSV with {mark}"] = [line.split(separator)[2] for line in text.split("\n")[1:]]
    records = json.dumps([{"score": score} for score in scores]).encode()
    routes["JSON"] = [
        record["decision"] for record in json.loads(applied(records, policy, **stated)[0])
    ]
    file = io.BytesIO()
    pq.write_table(pa.table({"score": pa.array(scores, pa.from_numpy_dtype(dtype))}), file)
    table = pq.read_table(io.BytesIO(applied(file.getvalue(), policy, **stated)[0]))
    routes["Parquet"] = table["decision"].to_pylist()

    routes |= by_sql("sqlite", in_sqlite, policy, scores, dtype)
    return routes | by_sql("duckdb", in_duckdb, policy, scores, dtype)


def by_sql(database, run, policy, scores, dtype):
    kind = "REAL" if dtype == np.float32 else "DOUBLE PRECISION"
    rule = rc.Policy.from_json(policy.to_json()).rule
    return {
        f"{dialect} on {database}": run(
            case_expression(rule, "score", dialect=dialect), scores, kind=kind
        )
        for dialect in (database, "standard")
    }


@pytest.fixture(
    params=["without a server", pytest.param("on PostgreSQL", marks=pytest.mark.postgres)]
)
def by_each_route(request):
    """In two parts, so that only one is skipped where there is no server."""
    if request.param == "without a server":
        return by_local_routes
    return partial(by_sql, "postgresql", partial(in_postgres, request.getfixturevalue("postgres")))


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_awkward_scores_get_one_answer(dtype, by_each_route):
    for rule in RULES:
        scores = scores_around(rule, dtype)
        right = [by_the_table(rule, score) for score in scores]
        for route, decided in by_each_route(policy_with(rule), scores, dtype).items():
            assert decided == right, (route, rule)


@pytest.mark.parametrize("name", KNOWN)
def test_fitted_policies_give_the_known_answers(name, by_each_route):
    labels, scores, costs, right = KNOWN[name]
    policy = rc.Policy.fit(rc.roc(labels, scores), rc.Costs(**costs), rule="roc")
    dtype = np.float32 if isinstance(scores, np.ndarray) else np.float64
    routes = by_each_route(policy, [*map(float, scores), math.nan], dtype)
    for route, decided in routes.items():
        assert "".join(word[0].upper() for word in decided) == right + "R", route
