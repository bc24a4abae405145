"""Numbers as a student would write them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from rejectcore.core import InputError

_NUMBER = r"[-+]?(?:\d{1,15}(?:[.,]\d{0,20})?|[.,]\d{1,20})"
_TYPED = re.compile(rf"({_NUMBER})\s*(?:(%)|/\s*({_NUMBER}))?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def decimal(value: float, places: int = 3) -> str:
    """Halves round up, as they do by hand, and trailing zeros go."""
    rounded = Decimal(f"{value:.12g}").quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    return f"{rounded:,f}".rstrip("0").rstrip(".").replace("-", "−")


def relation(value: float) -> str:
    """The sign that belongs in front of `decimal(value)`."""
    return "=" if abs(round(value, 3) - value) < 1e-9 else "≈"


def read_number(text: str, *, is_count: bool = False) -> float:
    """A decimal, with a point or a comma; a fraction; or a percentage. A count may be 1,000."""
    text = text.strip().replace("−", "-")
    if is_count and _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    if typed := _TYPED.fullmatch(text):
        top, percent, bottom = typed.groups()
        divisor = 100 if percent else float((bottom or "1").replace(",", "."))
        if divisor:
            # 0.7% is then the float 0.007, and not the one beside it.
            return float(f"{float(top.replace(',', '.')) / divisor:.15g}")
    raise InputError("That is not a number", "write it like 0.75, 3/4 or 75%")
