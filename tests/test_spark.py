"""Real local PySpark against the library in memory."""

import doctest
import math
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import beta

import rejectcore as rc
from tests.deploy.test_comparisons import EXPECTED, ROWS, ByAmount
from tests.support import NEEDS_SPARK

pytest.importorskip("pyspark", reason=NEEDS_SPARK)
from pyspark.errors import AnalysisException
from pyspark.ml.functions import array_to_vector
from pyspark.sql import functions

from rejectcore import spark
from rejectcore.deploy.apply import apply_policy
from rejectcore.deploy.names import Names
from rejectcore.deploy.sql import case_expression, policy_expression
from rejectcore.io.meaning.reader import read_cases
from tests.deploy.support import LECTURE_POLICY, awkward_rules, by_the_table, scores_around
from tests.deploy.test_notation import confident
from tests.deploy.test_sql import ODD_COLUMNS, ODD_NAMES, RULE
from tests.docs import python_blocks
from tests.samples.amounts import on_the_edges
from tests.samples.deferral import FORMS, answers
from tests.support import LECTURE_LABELS, LECTURE_SCORES

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
COSTS = rc.Costs(fp=5, fn=10, reject=1)


@pytest.fixture(scope="module")
def session(spark_session):
    return spark_session


def frame_of(session, **columns):
    return session.createDataFrame(pa.table(columns))


@pytest.fixture(scope="module")
def cases():
    generator = np.random.default_rng(0)
    labels = generator.random(30_000) < 0.3
    margins = generator.normal(size=len(labels)) + 1.5 * labels
    wild = np.where(np.abs(margins) > 2.5, np.copysign(np.inf, margins), np.exp(60 * margins))
    return {
        "label": labels.astype(int),
        "word": np.where(labels, "it's fraud", generator.choice(["ok", "fine"], len(labels))),
        "score": margins,
        "falling": -margins.astype(np.float32),
        "grade": np.round(2 * margins).astype(np.int64),
        "wild": wild,
        "weight": generator.lognormal(size=len(labels)) * (generator.random(len(labels)) > 0.1),
    }


@pytest.fixture(scope="module")
def frame(session, cases):
    return frame_of(session, **cases).repartition(2).localCheckpoint()


def in_memory(cases, label="label", score="score", weight=None, prior=None, **options):
    cap = options.pop("max_reject_rate", None)
    curve = rc.roc(cases[label], cases[score], sample_weight=cases.get(weight), **options)
    rule = rc.roc_rule(curve, COSTS, prior=prior, max_reject_rate=cap)
    return curve, rc.evaluate(rule, curve, COSTS, prior=prior), rule


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"label": "word", "pos_label": "it's fraud", "weight": "weight", "prior": 0.1},
        {"score": "falling", "direction": "lower", "max_reject_rate": 0.1},
        {"score": "grade"},
        {"score": "wild"},
    ],
    ids=str,
)
def test_fit_has_the_very_thresholds_of_the_rule_in_memory(frame, cases, options):
    on_sample = {"cap_confidence": "none"} if "max_reject_rate" in options else {}
    found = spark.fit(frame, COSTS, **options, **on_sample)
    _, outcome, rule = in_memory(cases, **options)
    assert (found.rule, found.exact, found.max_excess_cost) == (rule, True, 0)
    np.testing.assert_allclose(found.outcome.counts, outcome.counts)
    assert found.outcome.cost == pytest.approx(outcome.cost)


@pytest.mark.parametrize(
    ("score", "weight", "prior"),
    [("score", None, None), ("score", "weight", 0.1), ("grade", None, None)],
)
def test_a_cap_gives_the_rule_of_a_policy_in_memory(frame, cases, score, weight, prior):
    limits = {"max_reject_rate": 0.2, "prior": prior}
    found = spark.fit(frame, COSTS, score=score, weight=weight, **limits)
    curve = rc.roc(cases["label"], cases[score], sample_weight=cases.get(weight))
    assert (found.rule, found.exact) == (
        rc.Policy.fit(curve, COSTS, rule="roc", **limits).rule,
        True,
    )
    assert 0 < found.outcome.reject_rate < 0.2


def test_a_cap_holds_on_new_cases_by_default(frame, cases):
    def upper_bound(rule):
        reviewed = int((rule.decide(cases["score"]) == -1).sum())
        return beta.ppf(0.95, reviewed + 1, len(cases["score"]) - reviewed)

    held = spark.fit(frame, COSTS, max_reject_rate=0.1).rule
    on_sample = spark.fit(frame, COSTS, max_reject_rate=0.1, cap_confidence="none").rule
    assert 0.098 < upper_bound(held) <= 0.1 < upper_bound(on_sample)


def test_the_driver_collects_no_more_than_the_budget(frame, cases, monkeypatch):
    collect, sizes = type(frame).collect, []

    def counting(self):
        rows = collect(self)
        sizes.append(len(rows))
        return rows

    monkeypatch.setattr(type(frame), "collect", counting)
    found = spark.fit(frame, COSTS, max_rows=100)
    curve, best, _ = in_memory(cases)
    assert (found.rows_collected, found.passes) == (sum(sizes), len(sizes))
    assert sum(sizes) <= 100
    assert not found.exact
    assert 0 < rc.evaluate(found.rule, curve, COSTS).cost - best.cost <= found.max_excess_cost
    assert found.max_excess_cost < 0.2 * best.cost


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"score": [0.1, None, math.nan]}, {}, "score is missing in 2 rows"),
        ({"label": [0.0, 1.0, math.nan]}, {}, "label is missing in 1 row;"),
        ({"w": [1.0, 1.0, -1.0]}, {"weight": "w"}, "negative or infinite in 1 row"),
        ({"w": [1.0, 0.0, 1.0]}, {"weight": "w"}, "only one class"),
        ({"label": ["ok", "fraud", "ok"]}, {"pos_label": "frod"}, "'fraud' and 'ok'"),
        ({"score": [0, 2**53 + 1, 2**63 - 1]}, {}, "too large to keep exactly in 2 rows"),
        ({"score": ["0.1", "0.2", "0.3"]}, {}, "has the type string"),
        ({}, {"score": "p"}, "'p' is not in the DataFrame; choose among 'label' and 'score'"),
    ],
)
def test_bad_input_gets_a_sentence(session, columns, options, words):
    frame = frame_of(session, **{"label": [0, 1, 0], "score": [0.1, 0.9, 0.5], **columns})
    with pytest.raises(rc.InputError, match=words):
        spark.fit(frame, COSTS, **options)


EDGES = [-math.inf, -0.7, 0.0, 5e-324, 0.002877, 0.7, float(np.float32(0.7)), math.inf]
RULES = [
    rc.Rule(lower, upper, direction)
    for lower in EDGES
    for upper in EDGES
    for direction in ("higher", "lower")
    if lower <= upper
]


def awkward_scores(kind):
    edges = np.array([*EDGES, -0.0, math.nan], kind)
    neighbours = [np.nextafter(edges, kind(end)) for end in (-np.inf, np.inf)]
    return pa.array([*np.concatenate([edges, *neighbours]), None], pa.from_numpy_dtype(kind))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_column_decides_as_the_rule_does(session, kind):
    scores = awkward_scores(kind)
    decided = frame_of(session, score=scores).select(*[spark.decide(rule) for rule in RULES])
    expected = [rule.decide(scores.to_numpy(zero_copy_only=False)) for rule in RULES]
    np.testing.assert_array_equal(np.array(decided.collect()).T, expected)


def test_the_column_takes_names_and_an_expression(session):
    frame = frame_of(session, points=[10, 50, 90, None])
    words = ["approve", "it's `unclear`", "decline"]
    column = spark.decide(rc.Rule(0.3, 0.7), functions.col("points") / 100, names=words)
    assert [row.decision for row in frame.select(column).collect()] == [*words, words[1]]
    with pytest.raises(rc.InputError, match="give three"):
        spark.decide(rc.Rule(0.3, 0.7), names="abc")


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_sql_decides_as_the_rule_does(session, kind):
    column, names = "it's a `risk`.v2 \\ %", Names("no\\ne's", 'ask ${me} "x"\n', "yes \\' é")
    scores = awkward_scores(kind)
    frame_of(session, score=scores).toDF(column).createOrReplaceTempView("cases")
    expressions = [case_expression(rule, column, dialect="spark", names=names) for rule in RULES]
    decided = session.sql(f"SELECT {', '.join(expressions)} FROM cases").collect()
    words = dict(zip([0, -1, 1], names, strict=True))
    for position, rule in enumerate(RULES):
        expected = rule.decide(scores.to_numpy(zero_copy_only=False))
        assert [row[position] for row in decided] == [words[code] for code in expected], rule


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_sql_decides_by_the_table(session, dtype):
    rules = list(awkward_rules(10, seed=1))
    scores = list(dict.fromkeys(score for rule in rules for score in scores_around(rule, dtype)))
    frame = frame_of(session, s=pa.array(scores, pa.from_numpy_dtype(dtype)))
    expressions = [case_expression(rule, "s", dialect="spark") for rule in rules]
    rows = frame.selectExpr(*(f"{text} AS d{n}" for n, text in enumerate(expressions))).collect()
    assert [list(row) for row in rows] == [
        [by_the_table(rule, score) for rule in rules] for score in scores
    ]


def test_names_and_words_stay_text_in_sql(session):
    frame = frame_of(session, **{name: [0.1, 0.5, 0.9] for name in ODD_COLUMNS})
    frame.createOrReplaceTempView("cases")
    for column in ODD_COLUMNS:
        expression = case_expression(RULE, column, dialect="spark", names=ODD_NAMES)
        rows = session.sql(f"SELECT {expression} FROM cases").collect()
        assert [word for (word,) in rows] == list(ODD_NAMES)


@pytest.mark.parametrize("partition", [[], ["site", "day"]])
def test_spark_reads_its_own_folder_back_with_the_decisions(session, tmp_path, partition):
    frame = session.range(0, 6, 1, 2).selectExpr(
        "id / 5 AS score",
        "TIMESTAMP '9999-12-30 01:02:03.456789' AS until",
        "TIMESTAMP_NTZ '2026-03-01 01:02:03' AS local",
        "parse_json('[1, 2]') AS doc",
        "INTERVAL '1-2' YEAR TO MONTH AS term",
        "INTERVAL '1 02:03:04' DAY TO SECOND AS wait",
        "CAST(id % 2 AS INT) AS site",
        "DATE '2026-03-01' AS day",
    )
    frame.write.parquet(str(tmp_path / "cases"), partitionBy=partition)
    apply_policy(LECTURE_POLICY, tmp_path / "cases", tmp_path / "decided.parquet")
    copy = session.read.parquet(str(tmp_path / "decided.parquet"))
    names = ["negative", "review", "positive"]
    right = frame.withColumn("decision", spark.decide(LECTURE_POLICY, names=names))
    assert copy.dtypes == right.dtypes
    as_text = [f"CAST({name} AS STRING)" for name in right.columns]
    assert sorted(copy.selectExpr(*as_text).collect()) == sorted(
        right.selectExpr(*as_text).collect()
    )


def test_sparks_csv_and_its_vectors_are_read(session, tmp_path):
    notes = ['said "hi", then left', '5"', "C:\\dir\\", 'a\\"b,', '"']
    labels, scores = [0, 1, 0, 1, 1], [0.25, 0.75, 0.5, 0.375, 1.0]
    frame = frame_of(session, note=notes, label=labels, p=scores).coalesce(1)
    frame.write.csv(str(tmp_path / "text"), header=True)
    (part,) = (tmp_path / "text").glob("*.csv")
    assert read_cases(part).scores.tolist() == scores
    vectors = array_to_vector(functions.array(1 - frame.p, frame.p)).alias("probability")
    frame.select("label", vectors).write.parquet(str(tmp_path / "vectors"))
    assert read_cases(tmp_path / "vectors").scores.tolist() == scores


def test_gaps_in_a_column_of_text_go_to_review(session):
    frame = frame_of(session, score=["0.1", "", " NA", "NaN", None, "0.9"])
    column = spark.decide(RULE, names=["negative", "review", "positive"])
    expression = functions.expr(case_expression(RULE, "score", dialect="spark"))
    right = [(word, word) for word in ("negative", *["review"] * 4, "positive")]
    assert list(map(tuple, frame.select(column, expression).collect())) == right


def test_a_policy_brings_its_predicted_classes_and_its_codes(session, command, tmp_path):
    policy, cases, right = confident(command, tmp_path, ("no", "yes"))
    frame = frame_of(session, said=list(cases.said.fillna("")), sure=list(cases.sure))
    column = spark.decide(policy, "sure", names=["negative", "review", "positive"])
    expression = functions.expr(policy_expression(policy, dialect="spark"))
    assert list(map(tuple, frame.select(column, expression).collect())) == [(w, w) for w in right]


def test_a_policy_reads_its_own_score_column(session):
    policy = replace(LECTURE_POLICY, rule=rc.Rule(0.3, 0.7), score_name="risk.v2")
    frame = frame_of(session, **{"score": [0.9, 0.9, 0.1], "risk.v2": [0.1, 0.5, 0.9]})
    assert [row.decision for row in frame.select(spark.decide(policy)).collect()] == [0, -1, 1]


def test_a_probability_outside_0_to_1_goes_to_review(session):
    curve = rc.roc(LECTURE_LABELS, LECTURE_SCORES)
    policy = rc.Policy.fit(curve, COSTS, rule=rc.Rule(0.3, 0.7), scale="probability")
    scores = [-999.0, -0.01, -1e-9, 0.0, 0.5, 1.0, 1 + 1e-9, 1.01, 85.0, math.inf]
    due = ["review"] * 2 + ["negative"] * 2 + ["review"] + ["positive"] * 2 + ["review"] * 3
    column = spark.decide(policy, names=policy.names)
    expression = functions.expr(policy_expression(policy, dialect="spark"))
    decided = frame_of(session, score=scores).select(column, expression)
    assert list(map(tuple, decided.collect())) == [(word, word) for word in due]


def test_an_empty_prediction_is_deferred(session):
    policy = rc.advise(answers()[FORMS["predicted"]], defer=True, max_error=0.02).policy
    predicted = ["cat", "none", "", " ", "NA", None, "cat"]
    frame = frame_of(session, predicted=predicted, confidence=[1.0] * 6 + [1.5])
    due = ["answer"] * 2 + ["defer"] * 5
    column = spark.decide(policy, names=["answer", "defer"])
    expression = functions.expr(policy_expression(policy, dialect="spark"))
    assert list(map(tuple, frame.select(column, expression).collect())) == [(w, w) for w in due]


def test_a_fit_goes_on_where_nothing_can_be_persisted(session, monkeypatch):
    def refuse(_):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE")

    frame = frame_of(session, label=[0, 0, 1, 1], score=[0.2, 0.5, 0.5, 0.8])
    for method in ("persist", "unpersist"):
        monkeypatch.setattr(type(frame), method, refuse)
    assert spark.fit(frame, COSTS).rule.decide([0.2, 0.5, 0.8]).tolist() == [0, -1, 1]


def test_the_code_in_the_docs_runs(frame):
    variables = {"claims": frame.selectExpr('word = "it\'s fraud" AS is_fraud', "score AS risk")}
    for block in python_blocks("spark.md"):
        exec(block, variables)
    words = {row.decision for row in variables["decided"].select("decision").distinct().collect()}
    assert words == {"approve", "review", "decline"}


def test_a_rule_on_two_columns_needs_only_its_comparisons(session):
    frame = session.createDataFrame(ROWS, "p double, amount double")
    decided = frame.select(spark.decide(ByAmount(), "p", names=["negative", "review", "positive"]))
    assert [row.decision for row in decided.collect()] == EXPECTED


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_table_by_amount_decides_its_edges_as_the_library_does(session, direction):
    policy, rows, due = on_the_edges(direction)
    frame = session.createDataFrame(rows, "score double, amount double")
    decided = frame.select(spark.decide(policy, names=["negative", "review", "positive"]))
    assert [row.decision for row in decided.collect()] == due
    renamed = frame.withColumnRenamed("amount", "eur")
    decided = renamed.select(spark.decide(policy, amount="eur", names=policy.names))
    assert [row.decision for row in decided.collect()] == due


@pytest.mark.parametrize("form", ["columns", "correct"])
def test_a_policy_that_defers_takes_the_largest_itself(session, form):
    policy = rc.advise(answers()[FORMS[form]], defer=True, max_error=0.02).policy
    new = answers(200, seed=1)[FORMS[form][1:]].copy()
    new.iloc[:5, 0] = math.nan
    due = np.where(new.max(axis=1, skipna=False) >= policy.rule.upper, "answer", "defer")
    frame = frame_of(session, **{name: new[name].to_numpy() for name in new})
    column = spark.decide(policy, names=["answer", "defer"])
    expression = functions.expr(policy_expression(policy, dialect="spark"))
    assert list(map(tuple, frame.select(column, expression).collect())) == [(w, w) for w in due]


def test_the_docstrings_examples_run(session):
    results = doctest.testmod(spark, extraglobs={"spark": session})
    assert results == (0, 5)
