"""The address of a view: how each parameter is read and written, and what a link leaves unsaid."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args, get_origin

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import MEASURES, Costs, InputError
from rejectcore.core.setting import NONE, declared
from rejectcore.io.meaning.choices import CHOICES, Choices
from rejectcore.io.meaning.examples import DIGITS_KEY, EXAMPLES, PAYMENTS_KEY
from rejectcore.methods import METHODS
from rejectcore.stats.scenario import Noise
from rejectcore.wording import exact

SIMULATED, UPLOADED, HANDED_OVER = "simulated", "file", "lesson"
# What the user knows. A link says "open" while they have not told.
COSTS, TARGETS, CAPACITY, OPEN = "costs", "targets", "capacity", "open"
SIMULATION = ("distance", "sim_prior", "size", "noise", "level", "seed")
BY_HAND = ("hand_lower", "hand_upper", "hand_in_use")
FILE, POLICY = "file", "policy"  # these two name what a link cannot hold

_FINGERPRINT_LETTERS = 10

Query = dict[str, str | list[str] | None]  # None takes a parameter out of the address


def fingerprint(content: bytes) -> str:
    """Stands for a file in a link, and tells nothing of its rows."""
    return hashlib.sha256(content).hexdigest()[:_FINGERPRINT_LETTERS]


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


def _switch(text: str) -> bool:
    return _choice("True", "False")(text) == "True"


def _parser(kind: Any) -> Callable[[str], Any]:
    """For one value of a declared type. A repeatable one is given several times."""
    if get_origin(kind) is Literal:
        return _choice(*get_args(kind))
    parsers: dict[object, Callable[[str], Any]] = {float: _finite, int: _whole, bool: _switch}
    return parsers.get(kind, str)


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
    **{
        name: _parser(each.unit.type)
        for name, each in SETTINGS.items()
        if get_origin(each.unit.type) is not tuple
    },
    "score_prior": lambda text: text if text in ("sample", "real") else _finite(text),
    "cap_confidence": lambda text: text if text == NONE else _finite(text),
    "current_lower": _number,
    "current_upper": _number,
    "rule": lambda text: METHODS.named(text).key,
    "hand_lower": _number,
    "hand_upper": _number,
    "hand_in_use": _switch,
    "names": str,
}


class Link(NamedTuple):
    values: dict[str, Any]
    columns: dict[str, Any]  # as `Choices.of` takes them
    ignored: list[str]  # a sentence on each parameter that it could not take


def read(query: Mapping[str, Sequence[str]]) -> Link:
    found = Link({}, {}, [])
    for name, texts in query.items():
        try:
            if name in PARAMETERS:
                found.values[name] = PARAMETERS[name](texts[-1])
            elif name in CHOICES:
                kind = CHOICES[name].unit.type
                given = [*map(_parser(kind), texts)]
                is_list = get_origin(kind) is list or (name == "direction" and len(given) > 1)
                found.columns[name] = given if is_list else given[-1]
        except ValueError:
            found.ignored.append(
                f"The link sets {name} to {texts[-1][:40]!r}, which is not possible; "
                "check that setting."
            )
    try:
        Choices.of(found.columns)
    except InputError as error:
        found.ignored.append(f"The link's columns are left aside: {error.problem}.")
        found.columns.clear()
    _fill_in_way(found)
    if found.columns:
        found.values.setdefault("data", UPLOADED)
    return found


def _fill_in_way(found: Link) -> None:
    values = found.values
    rule = METHODS.get(values.get("rule", ""))
    has_costs = bool(values.keys() & {*declared(Costs), "error"} or (rule and rule.follows_costs))
    has_settings = values.keys() - {"data"} if found.columns else values
    if has_settings and "way" not in values:  # from before there were three ways in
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
    if values.get("defer") and not found.columns:
        values.setdefault("data", DIGITS_KEY)


def written(name: str, value: object) -> str | None:
    """A value as a link holds it, or None if it could not be read back from there."""
    text = exact(value) if isinstance(value, float) else str(value)
    try:
        PARAMETERS[name](text)
    except ValueError:
        return None
    # Text that a box has refused, such as 0.95 for 95%, must not come back as a number.
    is_refused = isinstance(value, str) and not isinstance(PARAMETERS[name](text), str)
    return None if value is None or is_refused else text


def written_columns(columns: Mapping[str, Any]) -> Query:
    def texts(value: Any) -> str | list[str] | None:
        return [*map(str, value)] if isinstance(value, list) else value and str(value)

    return {name: texts(columns.get(name)) or None for name in CHOICES}
