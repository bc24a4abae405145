"""The address of a view: how each parameter is read and written, and what a link leaves unsaid."""

import math
from collections.abc import Callable, Mapping
from typing import Any, get_args

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import MEASURES, Costs
from rejectcore.core.setting import NONE, declared
from rejectcore.io.meaning.examples import DIGITS_KEY, EXAMPLES, PAYMENTS_KEY
from rejectcore.methods import METHODS
from rejectcore.stats.scenario import Noise
from rejectcore.wording import exact

SIMULATED, UPLOADED, HANDED_OVER = "simulated", "file", "lesson"
# What the user knows. A link says "open" while they have not told.
COSTS, TARGETS, CAPACITY, OPEN = "costs", "targets", "capacity", "open"


def _choice(*options: str) -> Callable[[str], str]:
    return lambda text: options[options.index(text)]


def _number(text: str) -> float:
    if math.isnan(float(text)):
        raise ValueError(text)
    return float(text)


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def _whole(text: str) -> int:
    if abs(int(text)) >= 2**53:  # more than a browser holds
        raise ValueError(text)
    return int(text)


_PARSERS: dict[object, Callable[[str], Any]] = {
    float: _finite,
    str: str,
    bool: lambda text: _choice("True", "False")(text) == "True",
}
# The page's own parameters, then the declared settings.
PARAMETERS: dict[str, Callable[[str], Any]] = {
    "data": _choice(SIMULATED, *EXAMPLES, DIGITS_KEY, PAYMENTS_KEY, UPLOADED, HANDED_OVER),
    "distance": _finite,
    "sim_prior": _finite,  # apart from `prior`, so that a story's never leaks onto a file
    "size": _whole,
    "noise": _choice(*get_args(Noise)),
    "level": _finite,
    "seed": _whole,
    "way": _choice(COSTS, TARGETS, CAPACITY, OPEN),
    **{name: _PARSERS[each.unit.type] for name, each in SETTINGS.items() if each.unit.type in _PARSERS},
    "score_prior": lambda text: text if text in ("sample", "real") else _finite(text),
    "cap_confidence": lambda text: text if text == NONE else _finite(text),
    "current_lower": _number,
    "current_upper": _number,
    "rule": lambda text: METHODS.named(text).key,
}


def read(query: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The settings of a link, and a sentence on each that it could not take."""
    values, ignored = {}, []
    for name, text in query.items():
        try:
            if name in PARAMETERS:
                values[name] = PARAMETERS[name](text)
        except ValueError:
            ignored.append(
                f"The link sets {name} to {text[:40]!r}, which is not possible; "
                "check that setting in the sidebar."
            )
    rule = METHODS.get(values.get("rule", ""))
    has_costs = bool(values.keys() & {*declared(Costs), "error"} or (rule and rule.follows_costs))
    if values and "way" not in values:  # from before there were three ways in
        values["way"] = TARGETS if values.keys() & {*MEASURES, "max_error"} else COSTS
        if (values.get("defer") or values.get("data") == DIGITS_KEY) and not has_costs:
            has_only_cap = "max_reject_rate" in values and "max_error" not in values
            values["way"] = TARGETS if "max_error" in values else CAPACITY if has_only_cap else OPEN
        if "miss_weight" in values and not has_costs:
            values["way"] = CAPACITY
    if values.get("way") == TARGETS:
        values["with_costs"] = has_costs
    if values.get("way") == OPEN:
        del values["way"]
    return values, ignored


def written(name: str, value: object) -> str | None:
    """A value as a link holds it, or None if it could not be read back from there."""
    text = exact(value) if isinstance(value, float) else str(value)
    try:
        PARAMETERS[name](text)
    except ValueError:
        return None
    return None if value is None else text
