"""Dates as people write them. The order of day and month is never guessed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

import pyarrow.compute as pc

from rejectcore.core import Control, InputError, shown
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.arrays import Cells
from rejectcore.io.questions import AmbiguousFile, Question

_TIME = r"(\d)(T|,? +)\d{1,2}:\d\d.*$"
_WEEKDAY = re.compile(r"^(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?,? +", re.IGNORECASE)
_SEPARATORS = re.compile(r"[-/., ]+")
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b")
_ORDERS = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}
_ONLY_NUMBERS = re.compile(r"\d\d?[-/.]\d\d?[-/.](\d\d){1,2}")
_DATE_WORDS = {"date", "day", "month", "dt", "datum", "period", "yyyymm", "yyyymmdd"}
# A spreadsheet's date that has lost its format: the days since this one, for 1982 to 2064.
_SERIAL, _SERIAL_ZERO = re.compile(r"[3-5]\d{4}([.,]\d+)?"), date(1899, 12, 30)
_PROBED = 50


def without_times(texts: Cells) -> Cells:
    """A day is the one that is written, in whatever time zone that is."""
    return pc.replace_substring_regex(texts, _TIME, r"\1", max_replacements=1)


def are_dates(texts: Sequence[str], title: str) -> bool:
    """Whether most of these texts are dates, in some order of day and month."""
    probed = texts[:: max(len(texts) // _PROBED, 1)]
    found = sum(any(_day(text, title, order) for order in _ORDERS) for text in probed)
    return 2 * found > len(probed)


def days_of(
    texts: Sequence[str], title: str, order: str | None, place: Callable[[int], str]
) -> list[date]:
    """`place` starts a sentence about the first cell with one of the texts."""
    orders = [order] if order else [*_ORDERS]
    if order is None and not all("-" in text for text in texts):
        orders.remove("year-first")  # nobody writes 15/01/24 for 2015
    readings = {each: [_day(text, title, each) for text in texts] for each in orders}
    whole = {each: [*filter(None, days)] for each, days in readings.items() if None not in days}
    if not whole:
        order, days = min(readings.items(), key=lambda reading: reading[1].count(None))
        at = days.index(None)
        kind = f"{order} " if _ONLY_NUMBERS.fullmatch(texts[at]) else ""
        problem = f"{place(at)} holds {shown(texts[at])}, which is no {kind}date"
        as_text = (", or read the column as text with ", Control("dates", NONE))
        raise InputError(problem, ("correct it, empty it if the date is not known", *as_text))
    first, *others = whole.values()
    for at, day in enumerate(first):
        if any(other[at] != day for other in others):
            meant = {days[at]: None for days in whole.values()}
            spelled = " or ".join(f"{each.day} {each:%B %Y}" for each in meant)
            text = f"Is {shown(texts[at])} in {shown(title)} {spelled}?"
            raise AmbiguousFile(Question("dates", text, tuple(whole), "these are no dates"))
    return first


def _day(text: str, title: str, order: str) -> date | None:
    text = _WEEKDAY.sub("", text)
    formats: tuple[str, ...] = _PLAIN + _MONTHS
    is_named = not _DATE_WORDS.isdisjoint(names.words(title))
    if is_named and _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(int(text[:5]))
    if _ONLY_NUMBERS.fullmatch(text):
        formats = _ORDERS[order]
    elif text.replace(".", "", 1).isdecimal():  # a number, unless its column's name says otherwise
        digits = len(text) if is_named and text.isdecimal() else 0
        formats = {8: ("%Y%m%d",), 6: ("%Y%m",)}.get(digits, ())
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(_SEPARATORS.sub(" ", text), each).date()
    return None
