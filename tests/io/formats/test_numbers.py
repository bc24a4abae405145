import math
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from rejectcore import InputError
from rejectcore.io.formats.numbers import to_numbers
from tests.io.files import cases, parquet, read


def numbers(cells, mark=None):
    return to_numbers(pa.array(cells), mark, lambda row: f"Row {row}").tolist()


@pytest.mark.parametrize(
    ("cell", "mark", "number"),
    [
        ("87%", None, 0.87),
        ("8.3E-7%", None, 8.3e-9),
        ("0.07%", ".", 0.0007),
        ("1,1 %", ",", 0.011),
        ("−1,5E−3", ",", -0.0015),
        ("9,05443e-05", None, 9.05443e-05),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("1.234", ",", 1234),
        ("1.234", None, 1.234),
        ("0,123", None, 0.123),
        ("1.234.567,8", None, 1234567.8),
        ("1\u202f234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        (" +.5 ", None, 0.5),
        ("-Inf", ",", -math.inf),
        ("9007199254740992", None, 2**53),
        ("1e300", None, 1e300),
    ],
)
def test_a_cell_reads_the_same_alone_and_among_others(cell, mark, number):
    assert numbers([cell], mark) == [number]
    assert numbers(["5%", cell], mark) == [0.05, number]


def test_digits_are_exact_as_in_python():
    values = np.random.default_rng(0).random(5000).tolist()
    assert numbers([repr(value) for value in values]) == values
    assert numbers([f"{value:.30f}".replace(".", ",") for value in values], ",") == values
    assert numbers([f"{Decimal(repr(value)).scaleb(2):f}%" for value in values]) == values


@pytest.mark.parametrize("gap", ["", " ", "NA", "NaN", "null", "NULL", "?", "#N/A", "None", None])
def test_gaps(gap):
    first, second = numbers(["0.5", gap])
    assert first == 0.5
    assert math.isnan(second)


@pytest.mark.parametrize(
    ("cell", "mark", "objection"),
    [
        ("high", None, "not a number"),
        ("1_000", None, "not a number"),
        ("0x10", None, "not a number"),
        ("1,2,3", ",", "not a number"),
        ("<0.01", ".", "not a number"),
        ("1,234", None, "decimals or thousands"),
        ("0,5", ".", "decimal point"),
        ("0.5", ",", "decimal comma"),
        ("9007199254740993", None, "too large"),
        ("9007199254740993,0", ",", "too large"),
        ("1e999", None, "too large"),
    ],
)
def test_what_cannot_be_read_is_named(cell, mark, objection):
    with pytest.raises(InputError, match=f"Row 2 holds '{cell}'.*{objection}"):
        numbers(["1", "", cell], mark)


@pytest.mark.parametrize(
    "content",
    [
        "label,score\n0,9007199254740992\n1,9007199254740993\n",
        '{"label":0,"score":1}\n' * 400 + '{"label":1,"score":9007199254740993}',
        parquet(label=[0, 1], score=[2**53, 2**53 + 1]),
        parquet(label=[0, 1], score=[Decimal(2**53), Decimal(2**53 + 1)]),
    ],
    ids=["csv", "jsonl", "parquet", "decimal"],
)
def test_integers_above_2_to_the_53_are_never_merged(content):
    with pytest.raises(InputError, match=r"9007199254740993.*too large"):
        read(content)


def test_each_column_has_its_own_decimal_mark():
    text = "label;amount;score\n0;12,50;1.234\n1;3,10;0.5\n"
    assert cases(read(text))[1] == [1.234, 0.5]


def test_a_doubtful_comma_follows_the_rest_of_the_file():
    assert cases(read("label;score\n0;1,234\n1;2,345\n"))[1] == [1.234, 2.345]
    assert cases(read("label\tscore\tx\n0\t1,234\t0.5\n1\t2,345\t1\n"))[1] == [1234, 2345]
    with pytest.raises(InputError, match=r"line 2.*'1,234'.*decimals or thousands"):
        read("label\tscore\n0\t1,234\n1\t2,345\n")


def test_float32_stays_float32():
    neighbours = np.array([1, np.nextafter(np.float32(1), np.float32(2))], np.float32)
    dataset = read(parquet(label=[0, 1], score=neighbours))
    assert dataset.scores.dtype == dataset.curve._positives.values.dtype == np.float32
    assert dataset.curve.auc == 1
