import numpy as np
import pyarrow as pa
import pytest

from rejectcore.deploy.apply import apply_policy
from rejectcore.deploy.sql import case_expression
from tests.deploy.support import LECTURE_POLICY, awkward_rules, by_the_table, scores_around
from tests.deploy.test_sql import ODD_COLUMNS, ODD_NAMES, RULE
from tests.test_spark import session  # noqa: F401


@pytest.fixture
def spark(request):
    return request.getfixturevalue("session")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_spark_decides_by_the_table(spark, dtype):
    rules = list(awkward_rules(10, seed=1))
    scores = list(dict.fromkeys(score for rule in rules for score in scores_around(rule, dtype)))
    frame = spark.createDataFrame(pa.table({"s": pa.array(scores, pa.from_numpy_dtype(dtype))}))
    expressions = [case_expression(rule, "s", dialect="spark") for rule in rules]
    rows = frame.selectExpr(*(f"{text} AS d{n}" for n, text in enumerate(expressions))).collect()
    assert [list(row) for row in rows] == [
        [by_the_table(rule, score) for rule in rules] for score in scores
    ]


def test_names_and_words_stay_text_on_spark(spark):
    frame = spark.createDataFrame(pa.table({name: [0.1, 0.5, 0.9] for name in ODD_COLUMNS}))
    frame.createOrReplaceTempView("cases")
    for column in ODD_COLUMNS:
        expression = case_expression(RULE, column, dialect="spark", names=ODD_NAMES)
        rows = spark.sql(f"SELECT {expression} FROM cases").collect()
        assert [word for (word,) in rows] == list(ODD_NAMES)


def test_spark_reads_its_own_file_back_with_the_decisions(spark, tmp_path):
    frame = spark.sql("SELECT 0.9D AS score, TIMESTAMP '9999-12-30 01:02:03.456789' AS until")
    frame.write.parquet(str(tmp_path / "cases"))
    (part,) = (tmp_path / "cases").glob("*.parquet")
    apply_policy(LECTURE_POLICY, part, tmp_path / "decided.parquet")
    (row,) = spark.read.parquet(str(tmp_path / "decided.parquet")).collect()
    assert tuple(row) == (*frame.first(), "positive")
