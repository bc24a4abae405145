"""The number formats that every page, command and report shares."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from rejectcore.core import Rule, oriented


def exact(threshold: float) -> str:
    """The shortest text that reads back as this very number.

    >>> exact(0.535), exact(40.0), exact(-math.inf)
    ('0.535', '40', '-inf')
    """
    return repr(float(threshold)).removesuffix(".0")


def brief(threshold: float) -> str:
    """A threshold that came from a formula, such as 1/3, marked where it is rounded."""
    short = f"{threshold:.4g}"
    return exact(threshold) if len(exact(threshold)) <= 8 else f"≈{short}"


def amount(value: float, digits: int = 3) -> str:
    """A cost or a count, to a few significant digits and with thousands separated.

    >>> amount(2.45), amount(-0.0123456), amount(123456.7), amount(0)
    ('2.45', '−0.0123', '123,457', '0')
    """
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0)
    return f"{value:,.{decimals}f}".replace("-", "−")


def percent(share: float) -> str:
    """Never rounds a share to 0% or 100% unless it is.

    >>> percent(0.65), percent(0.5473), percent(0.000123), percent(0.99996)
    ('65%', '54.7%', '0.012%', '99.996%')
    """
    margin = 100 * min(abs(share), abs(1 - share))
    decimals = 1 if margin < 1e-10 or margin >= 1 else 1 - math.floor(math.log10(margin))
    return f"{100 * share:,.{decimals}f}".rstrip("0").rstrip(".") + "%"


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def joined(words: Iterable[str], conjunction: str = "and") -> str:
    """
    >>> joined("abc"), joined("a")
    ('a, b and c', 'a')
    """
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def places(unit: str, first: Iterable[int], count: int) -> str:
    """
    >>> places("line", [3, 8], 12)
    'lines 3, 8 and 10 more'
    """
    named = [*map(str, first)]
    named += [f"{count - len(named):,} more"] * (count > len(named))
    return f"{unit}{'s' * (len(named) > 1)} {joined(named)}"


def zone_ranges(rule: Rule, show: Callable[[float], str] = exact) -> tuple[str, str, str]:
    """The scores of the negative, the reject and the positive zone, in words.

    >>> zone_ranges(Rule(0.2, 0.535))
    ('below 0.2', 'from 0.2 to below 0.535', 'from 0.535')
    """
    first, second = oriented(rule)
    higher = rule.direction == "higher"
    near, far = (show(cut if higher else 0.0 - cut) for cut in (first, second))
    short_of, reaching = ("below", "from") if higher else ("above", "up to")

    def zone(start: float, end: float, start_text: str, end_text: str) -> str:
        if start == end:
            return "none"
        if start == -math.inf:
            return "every score" if end == math.inf else f"{short_of} {end_text}"
        if end == math.inf:
            return f"{reaching} {start_text}"
        if higher:
            return f"from {start_text} to below {end_text}"
        return f"above {end_text}, up to {start_text}"

    return (
        zone(-math.inf, first, "", near),
        zone(first, second, near, far),
        zone(second, math.inf, far, ""),
    )


def time_of(time: float, is_date: bool) -> str:
    """A time as `Cases.times` has it.

    >>> time_of(86_400, True), time_of(12, False)
    ('1970-01-02', '12')
    """
    return str(np.datetime64(int(time), "s").astype("datetime64[D]")) if is_date else exact(time)
