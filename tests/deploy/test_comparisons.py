"""A rule on two columns, which no export knows of, decides alike in each."""

import itertools
import sqlite3

import duckdb
import pytest

from rejectcore.core.comparisons import Branch, Chain, Condition
from rejectcore.deploy.exports import python_function, spreadsheet_formula
from rejectcore.deploy.sql import case_expression
from tests.deploy.support import for_numbers

ROWS = list(itertools.product([0.1, 0.2, 0.5, 0.7, 0.9, None], [99.0, 100.0, None]))


class ByAmount:
    """Below 100, one threshold at 0.5; from 100, review from 0.2 to below 0.7."""

    def comparisons(self):
        small = Condition("amount", "<", 100.0)
        branches = (
            Branch((small, Condition("score", "<", 0.5)), 0),
            Branch((small,), 2),
            Branch((Condition("score", "<", 0.2),), 0),
            Branch((Condition("score", ">=", 0.7),), 2),
        )
        return Chain(("score", "amount"), branches, 1)


def by_hand(score, amount):
    if score is None or amount is None:
        return "review"
    lower, upper = (0.5, 0.5) if amount < 100 else (0.2, 0.7)
    return "negative" if score < lower else "review" if score < upper else "positive"


EXPECTED = [by_hand(*row) for row in ROWS]


@pytest.mark.parametrize(
    ("engine", "dialect"), [(sqlite3, "sqlite"), (duckdb, "duckdb"), (duckdb, "standard")]
)
def test_sql(engine, dialect):
    database = engine.connect(":memory:")
    database.execute("CREATE TABLE cases (p DOUBLE, eur DOUBLE)")
    database.executemany("INSERT INTO cases VALUES (?, ?)", ROWS)
    expression = case_expression(ByAmount(), "p", "eur", dialect=dialect)
    assert [
        word for (word,) in database.execute(f"SELECT {expression} FROM cases").fetchall()
    ] == EXPECTED


def test_python():
    names = {}
    exec(python_function(ByAmount()), names)
    assert [names["decide"](*row) for row in ROWS] == EXPECTED


def test_the_formula():
    assert for_numbers(spreadsheet_formula(ByAmount(), "A2", "B2")) == (
        '=IF(AND(ISNUMBER(A2),ISNUMBER(B2)),IF(AND(B2<100,A2<0.5),"negative",IF(B2<100,"positive",'
        'IF(A2<0.2,"negative",IF(A2>=0.7,"positive","review")))),"review")'
    )
