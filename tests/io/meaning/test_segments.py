"""Dates, bands and other values of the column, in each kind of file."""

import numpy as np
import pandas as pd
import pytest

from rejectcore.core import InputError
from rejectcore.io.formats.frames import table_of
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import cases_in, read_cases
from rejectcore.io.questions import AmbiguousFile
from tests.samples.breakdown import COLUMNS, COSTS, payments, written

FRAME = payments(200)
DAYS = pd.to_datetime(FRAME.date)
MONTHS = DAYS.dt.strftime("%Y-%m").tolist()


def values_in(cases):
    return [cases.segments.values[code] for code in cases.columns["by"]]


def read(values, name="date", **choices):
    frame = FRAME[["y", "p"]][: len(values)].assign(**{name: values})
    return cases_in(table_of(frame), Choices(label="y", scores=("p",), by=name, **choices))


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT23:30:00-08:00", "%d.%m.%Y", "%m/%d/%y 1:05 PM"),
        *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%Y%m%d", "%Y-%m", "%m/%Y", "%Y%m", "%b %Y"),
        *("%A, %d %B %Y", "%a %m/%d/%Y"),
    ],
)
def test_dates_are_read_as_people_write_them(form):
    assert values_in(read(DAYS.dt.strftime(form))) == MONTHS


def test_a_spreadsheets_day_numbers_are_dates_under_such_a_name():
    numbers = [45292, 45322.99, 45323, 45382] * 5  # 1 January 2024 is 45292
    assert values_in(read(numbers))[:4] == ["2024-01", "2024-01", "2024-02", "2024-03"]
    assert read(numbers, "postcode").segments.period is None


def test_dates_keep_their_day_in_workbooks_parquet_and_frames(tmp_path):
    late = DAYS + pd.Timedelta(hours=23)
    frame = FRAME.assign(date=late, zoned=late.dt.tz_localize("Etc/GMT+8"), day=DAYS.dt.date)
    frame.drop(columns="zoned").to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    for column in ("date", "zoned", "day"):
        choices = Choices(label="y", scores=("p",), by=column)
        assert values_in(cases_in(table_of(frame), choices)) == MONTHS
        for name in ("a.parquet", "a.xlsx")[: 1 if column == "zoned" else 2]:
            assert values_in(read_cases(tmp_path / name, choices)) == MONTHS


@pytest.mark.parametrize(("span", "period", "code"), [(14, "day", "D"), (40, "week", "W")])
def test_a_short_span_goes_by_week_or_day(span, period, code):
    days = pd.Series(pd.date_range("2024-12-20", periods=span))
    cases = read(days.mask(days.index == 3))
    due = days.dt.to_period(code).dt.start_time.dt.strftime("%Y-%m-%d").tolist()
    assert (cases.segments.period, values_in(cases)) == (period, [*due[:3], None, *due[4:]])


def test_dates_that_could_be_in_either_order_get_a_question():
    texts = ["03/04/2025", "11/01/2025", "05/09/2025"] * 10
    with pytest.raises(AmbiguousFile, match="3 April 2025 or 4 March 2025"):
        read(texts)
    assert values_in(read(texts, dates="day-first"))[:3] == ["2025-04", "2025-01", "2025-09"]
    assert values_in(read(texts, dates="month-first"))[:3] == ["2025-03", "2025-11", "2025-05"]
    assert values_in(read(texts, dates="none")) == texts


@pytest.mark.parametrize("odd", ["31/02/2025", "12/25/2025", "soon"])
def test_a_broken_date_is_named_by_its_row(odd):
    with pytest.raises(InputError, match=f"row 21.*{odd}.*correct it"):
        read(["25/12/2025", "26/01/2025"] * 10 + [odd])


@pytest.mark.parametrize("values", [["18-25", "26-40"], ["20240101", "20240301"], ["1.5", "2"]])
def test_codes_are_no_dates(values):
    assert values_in(read(values * 10, "kind")) == values * 10


def test_a_measurement_is_cut_into_bands():
    ages = np.random.default_rng(0).uniform(18, 90, 200)
    named = values_in(read(ages, "age"))
    assert len(set(named)) == 10
    for age, name in zip(ages, named, strict=True):
        low, _, high = name.removeprefix("from ").replace(" to ", "").partition("below ")
        assert float(low or "-inf") <= age < float(high or "inf")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--by", "land"), "There is no column 'land'"),
        (("--by", "y"), "holds the labels"),
        (("--by", "p"), "holds the scores"),
        (("--dates", "day-first"), "--by"),
        (("--by", "country", "--dates", "day-first"), "holds no dates"),
    ],
)
def test_a_wrong_column_gets_one_sentence(command, tmp_path, flags, cause):
    done = command("fit", written(FRAME, tmp_path), *COLUMNS, *COSTS, *flags)
    assert (done.code, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert cause in done.err
