"""Numbers as people type them into a box. A share is typed in percent, and is refused in percent.

What is no number stays in the settings as text, so that the box keeps it and the page can say why.
"""

import math
import re
from decimal import Decimal

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import MEASURES, InputError
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.setting import NONE, SHARE, SHARE_OR_END, SHARE_OR_NONE
from rejectcore.dashboard.naming import LABELS
from rejectcore.wording import exact

THRESHOLDS = ("current_lower", "current_upper")
_WHOLE = ("size", "seed")
_COUNTS = (*_WHOLE, "volume")
# A bare 0.95 in these boxes is far more likely a share than a percentage.
_NEAR_100 = (*MEASURES, "confidence", "cap_confidence")
_POWERS = {"": 0, "k": 3, "m": 6, "bn": 9}
_TYPED = re.compile(
    r"(?P<sign>[-+]?)[$€£¥]? ?(?P<digits>[\d.,' ]*?\d[.,]?)(?P<exponent>e[-+]?\d{1,3})?"
    r" ?(?P<suffix>k|m|bn|) ?[$€£¥]?",
    re.ASCII,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,' ])\d{3}(?P<more>((?P=mark)\d{3})*)(?P<rest>.*)")
_SPELLINGS = str.maketrans({"−": "-", "’": "'", "\xa0": " ", "\u202f": " ", "∞": "inf"})


def number(text: str, *, is_count: bool = False) -> Decimal | None:
    """None for what is no number, or could be two. In a count, 1,500 has a mark for thousands.

    >>> [float(number(each)) for each in ("2,5", "0,050", "200k", "1.5M", "1.234,5", "€1 200")]
    [2.5, 0.05, 200000.0, 1500000.0, 1234.5, 1200.0]
    >>> number("1,500"), number("1,500", is_count=True)
    (None, Decimal('1500'))
    """
    typed = _TYPED.fullmatch(text.translate(_SPELLINGS).strip().lower())
    if typed is None:
        return None
    digits = typed["digits"]
    if (grouped := _GROUPED.fullmatch(digits)) and not grouped["rest"][:1].isdigit():
        mark, is_alone = grouped["mark"], not (grouped["more"] or grouped["rest"])
        if mark in ".," and is_alone and not (is_count and not typed["suffix"]):
            if mark == ",":
                return None
        elif mark not in grouped["rest"]:
            digits = digits.replace(mark, "")
    if not re.fullmatch(r"\d*[.,]?\d*", digits):
        return None
    found = Decimal(typed["sign"] + digits.replace(",", ".") + (typed["exponent"] or ""))
    found = found.scaleb(_POWERS[typed["suffix"]])
    return found if abs(found.adjusted()) < 300 else None


def is_percent(name: str) -> bool:
    return (
        name in SETTINGS
        and name != "score_prior"
        and SETTINGS[name].unit in (SHARE, SHARE_OR_END, SHARE_OR_NONE)
    )


def read(name: str, text: str) -> float | str | None:
    """A setting's value from its box. A threshold in percent waits, as text, for the scores.

    >>> read("prior", "0,5 %"), read("sensitivity", "0.95"), read("fp", "5%"), read("volume", "")
    (0.005, '0.95', '5%', None)
    """
    plain = text.translate(_SPELLINGS).strip().lower()
    if not plain:
        return None
    if plain == NONE:
        return NONE
    if name in THRESHOLDS and plain.lstrip("+-") == "inf":
        return -math.inf if plain.startswith("-") else math.inf
    has_sign = plain.endswith("%")
    found = number(plain.removesuffix("%"), is_count=name in _COUNTS)
    if found is None or (has_sign and not is_percent(name) and name not in PER_AMOUNT):
        return text
    if name in _NEAR_100 and 0 < found < 1 and not has_sign:
        return text
    if name in _WHOLE:
        return int(found) if found == int(found) and abs(found) < 2**53 else text
    return float(found.scaleb(-2) if is_percent(name) or has_sign else found)


def threshold_in_percent(text: str, lowest: float, highest: float) -> float | str:
    """20% is 0.2 among probabilities and 20 among percentages. Among other scores it stays text."""
    plain = text.strip()
    found = number(plain.removesuffix("%")) if plain.endswith("%") else None
    if found is None or lowest < 0 or highest > 100:
        return text
    return float(found.scaleb(-2) if highest <= 1 else found)


def shown(name: str, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return exact(as_percent(value) if is_percent(name) else value)


def shown_with_percent(name: str, value: float | str | None) -> str:
    """For a place outside its box, where no label says that it is in percent."""
    return shown(name, value) + ("%" if is_percent(name) and value != NONE else "")


def as_percent(share: float) -> float:
    return float(Decimal(repr(share)).scaleb(2))  # 0.07 * 100 is not 7


def as_share(percent: float) -> float:
    return float(Decimal(repr(percent)).scaleb(-2))


def refusal(label: str, text: str, fix: str = "type a number, such as 2.5 or 200k") -> InputError:
    """Why a box's text is not taken."""
    plain = text.strip()
    if number(plain) is None and (thousands := number(plain, is_count=True)) is not None:
        fraction = exact(float(thousands.scaleb(-3)))
        return InputError(f"“{label}” holds “{plain}”", f"type {thousands:f} or {fraction}")
    return InputError(f"“{label}” holds “{plain}”", fix)


def check(name: str, value: object) -> None:
    """Refuses the text that `read` left, and a share outside its range."""
    setting = SETTINGS.get(name)
    if value is None or (setting and value == NONE and setting.unit.takes_none):
        return
    is_number = name != "score_prior" and (setting is None or setting.unit.type is float)
    if is_percent(name):
        _check_percent(name, value)
    elif isinstance(value, str) and name in THRESHOLDS:
        raise refusal(LABELS[name], value, "type a number in the scores' own unit")
    elif isinstance(value, str) and name in _WHOLE:
        raise refusal(LABELS[name], value, "type a whole number")
    elif isinstance(value, str) and is_number:
        raise refusal(LABELS[name], value)


def _check_percent(name: str, value: object) -> None:
    label, has_ends = f"“{LABELS[name]}”", SETTINGS[name].unit is SHARE_OR_END
    if isinstance(value, str):
        if name in _NEAR_100 and (found := number(value)) is not None:
            meant = exact(as_percent(float(found)))
            raise InputError(
                f"{label} takes percent, and holds {value}", f"for {meant}%, type {meant}"
            )
        raise InputError(f"{label} holds “{value}”", "type a percentage, such as 5 or 0.5%")
    assert isinstance(value, int | float)
    if not (0 <= value <= 1 if has_ends else 0 < value < 1):
        limits = "from 0 to 100" if has_ends else "above 0 and below 100"
        given = exact(as_percent(value)) if math.isfinite(value) else "infinite "
        raise InputError(f"{label} is {given}%", f"type a percentage {limits}")


def required_number(label: str, text: str, *, is_count: bool = False) -> float:
    """For a box that is no setting of the rule. A label that ends in % or (%) takes that sign."""
    plain = text.strip().removesuffix("%") if label.rstrip(")").endswith("%") else text
    found = number(plain, is_count=is_count)
    if found is None or (is_count and (found != int(found) or found < 0)):
        raise refusal(label, text, "type a whole number" if is_count else "type a number")
    return float(found)
