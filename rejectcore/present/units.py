"""Figures in the user's own units: their currency, their period, and cases or weight."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.result import Mistakes
from rejectcore.analysis.settings import Settings
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, counted, joined, percent

NOUNS = ("miss", "false alarm", "review")  # of `Mistakes`


def money(analysis: Analysis, value: float, digits: int = 3) -> str:
    return in_currency(analysis.settings, value, digits)


def in_currency(settings: Settings, value: float, digits: int = 3) -> str:
    currency = settings.volume.currency if settings.volume else ""
    digits += bool(currency) and 10 <= abs(value) < 100  # not $31.6
    if len(currency) == 1 and not currency.isalpha():
        return f"{'−' if value < 0 else ''}{currency}{amount(abs(value), digits)}"
    return f"{amount(value, digits)} {currency}".rstrip()


def total(analysis: Analysis, per_case: float) -> str:
    """A cost for a period's cases where there is a volume, and else for one case."""
    return money(analysis, per_case * (analysis.settings.cases_a_period or 1))


def period(analysis: Analysis) -> str:
    volume = analysis.settings.volume
    return f"a {volume.period if volume and volume.cases else 'case'}"


def among(analysis: Analysis, *, held_out: bool = False) -> str:
    """What `Analysis.mistakes` are counted in."""
    if analysis.settings.cases_a_period:
        return period(analysis)
    return f"in {counted(analysis.size(held_out=held_out), 'case')}"


def basis(analysis: Analysis, evidence: Evidence) -> str:
    """Which cases some figures are from."""
    if evidence.basis != "held_out":
        return "on fresh cases" if evidence.basis == "fresh" else "on the fitting data"
    return {None: "held out", "split": "held out: the test rows", "latest": "held out: the latest"}[
        analysis.parts.tested_on
    ]


def by_weight(analysis: Analysis) -> str:
    return ", by weight" if analysis.cases.has_own_weights else ""


def share_of(analysis: Analysis, share: float) -> str:
    return f"{percent(share)} of {whole_of(analysis)}"


def whole_of(analysis: Analysis) -> str:
    """A weighted share is not one of cases: a weight may be an amount of money."""
    return "the weight" if analysis.cases.has_own_weights else "cases"


def whole(count: float) -> str:
    """A number of cases. Only one below 1 has decimals."""
    return f"{_rounded(count):,.12g}"


def _rounded(count: float) -> float:
    return round(count) if count >= 1 else float(f"{count:.2g}")


def how_many(count: float, noun: str, kind: str = "") -> str:
    """
    >>> how_many(1, "miss"), how_many(1200.2, "miss", "more")
    ('1 miss', '1,200 more misses')
    """
    ending = "" if whole(count) == "1" else "es" if noun.endswith("s") else "s"
    return " ".join(filter(None, (whole(count), kind, noun + ending)))


def changes(before: Mistakes, after: Mistakes) -> str:
    """Such as "3 fewer misses and 10 more reviews". Empty if no count changes."""
    steps = (
        (_rounded(new) - _rounded(old), noun)
        for old, new, noun in zip(before, after, NOUNS, strict=True)
    )
    parts = [
        how_many(abs(step), noun, "more" if step > 0 else "fewer")
        for step, noun in steps
        if abs(step) > 1e-9
    ]
    return joined(parts) if parts else ""


def in_brackets(interval: Interval) -> str:
    return f"(95% interval {amount(interval.low)} to {amount(interval.high)})"


def span(interval: Interval) -> str:
    return f"{percent(interval.estimate)} ({percent(interval.low)} to {percent(interval.high)})"


def worth(analysis: Analysis, per_case: float) -> str:
    """A cost with its period, such as "€1,200 a month"."""
    return f"{total(analysis, per_case)} {period(analysis)}"


def with_ends(analysis: Analysis, value: Interval) -> str:
    """A cost for what `period` names, with its interval if it has one."""
    estimate, low, high = (total(analysis, x) for x in (value.estimate, value.low, value.high))
    if value.is_bounds and low != high:
        return f"{low} to {high}"
    return f"{estimate} ({low} to {high})" if low != high else estimate


def told_apart(share: float, limit: float) -> str:
    """A percentage with enough digits that it does not read as the limit that it passes.

    >>> told_apart(0.05004, 0.05), told_apart(0.062, 0.05)
    ('5.004%', '6.2%')
    """
    if percent(share) != percent(limit) or share == limit:
        return percent(share)
    decimals = next((n for n in range(2, 9) if round(100 * share, n) != round(100 * limit, n)), 8)
    return f"{100 * share:.{decimals}f}%"
