"""Numbers as people type them into a box. A share is typed in percent, and is refused in percent.

What is no number stays in the settings as text, so that the box keeps it and the page can say why.
"""

import math
from decimal import Decimal, InvalidOperation

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import MEASURES, InputError
from rejectcore.core.setting import NONE, SHARE, SHARE_OR_END, SHARE_OR_NONE
from rejectcore.wording import exact

THRESHOLD_LABELS = {"current_lower": "Lower threshold", "current_upper": "Upper threshold"}
# A bare 0.95 in these boxes is far more likely a share than a percentage.
_NEAR_100 = (*MEASURES, "confidence", "cap_confidence")


def is_percent(name: str) -> bool:
    return (
        name in SETTINGS
        and name != "score_prior"
        and SETTINGS[name].unit in (SHARE, SHARE_OR_END, SHARE_OR_NONE)
    )


def read(name: str, text: str) -> float | str | None:
    """
    >>> read("prior", "0,5 %"), read("sensitivity", "0.95"), read("current_lower", "")
    (0.005, '0.95', None)
    """
    plain = text.strip().replace("−", "-").replace("∞", "inf")
    if not plain:
        return None
    if plain.lower() == NONE:
        return NONE
    number = _decimal(plain.removesuffix("%"))
    if number is None or (name in _NEAR_100 and 0 < number < 1 and not plain.endswith("%")):
        return text
    return float(number.scaleb(-2) if is_percent(name) or plain.endswith("%") else number)


def _decimal(text: str) -> Decimal | None:
    whole, _, rest = text.strip().partition(",")
    if len(rest) == 3 and whole.lstrip("-") not in ("", "0"):  # 1,500 could be either
        return None
    try:
        number = Decimal(text.replace(",", "."))
    except InvalidOperation:
        return None
    return None if number.is_nan() or abs(number.adjusted()) > 400 else number


def shown(name: str, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return exact(as_percent(value) if is_percent(name) else value)


def as_percent(share: float) -> float:
    return float(Decimal(repr(share)).scaleb(2))  # 0.07 * 100 is not 7


def as_share(percent: float) -> float:
    return float(Decimal(repr(percent)).scaleb(-2))


def check(name: str, value: object) -> None:
    if name in THRESHOLD_LABELS and isinstance(value, str):
        raise InputError(
            f"“{THRESHOLD_LABELS[name]}” holds “{value}”", "type a number, such as 0.35"
        )
    if value is None or not is_percent(name) or (value == NONE and SETTINGS[name].unit.takes_none):
        return
    label, has_ends = f"“{SETTINGS[name].label}”", SETTINGS[name].unit is SHARE_OR_END
    if isinstance(value, str):
        if name in _NEAR_100 and (number := _decimal(value)) is not None:
            meant = exact(as_percent(float(number)))
            raise InputError(
                f"{label} takes percent, and holds {value}", f"for {meant}%, type {meant}"
            )
        raise InputError(f"{label} holds “{value}”", "type a percentage, such as 5 or 0.5%")
    assert isinstance(value, int | float)
    if not (0 <= value <= 1 if has_ends else 0 < value < 1):
        limits = "from 0 to 100" if has_ends else "above 0 and below 100"
        given = exact(as_percent(value)) if math.isfinite(value) else "infinite "
        raise InputError(f"{label} is {given}%", f"type a percentage {limits}")
