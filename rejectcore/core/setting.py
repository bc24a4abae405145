"""How a setting is declared: once, on the field that holds it.

Its flag, its link parameter, its policy field, its control's label and its help all follow.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache, partial
from typing import Any

from rejectcore.core import inputs


@dataclass(frozen=True)
class Unit:
    word: str | None  # stands for the value in a command's help
    type: Any
    check: Callable[..., object] | None = None  # takes the value, its subject and its setting
    takes_none: bool = False  # whether the user may give `NONE` in place of a number


NONE = "none"  # as a user says that there is no such column, code or margin

COST = Unit("COST", float, inputs.finite_number)
SHARE = Unit("SHARE", float, inputs.share)
SHARE_OR_END = Unit("SHARE", float, partial(inputs.share, closed=True))
SHARE_OR_NONE = Unit("SHARE|none", float, inputs.share, takes_none=True)
THRESHOLDS = Unit("LOWER UPPER", tuple[float, float])
SWITCH = Unit(None, bool)
WORD = Unit("WORD", str)
COLUMN = Unit("COLUMN", str)
REQUIRED = MISSING  # in place of a default


@dataclass(frozen=True)
class Setting:
    unit: Unit
    noun: str  # as it reads in a sentence
    help: str
    panel: str = ""  # its heading in a command's help
    label: str = ""  # of its control on the page; by default the noun
    name: str = ""  # the keyword, the link parameter and the flag; by default the field's
    holds: str = ""  # for a column's role: a reader in `io.meaning.columns.read_further`
    is_remembered: bool = False  # for a role: whether a policy keeps the column's name
    field: str = ""
    default: Any = None
    is_required: bool = False


def panel(title: str) -> Callable[..., Any]:
    """Declares fields whose flags stand under this heading. It takes what a `Setting` does."""

    def declare(unit: Unit, noun: str, help: str, default: Any = None, **more: Any) -> Any:
        return field(
            default=default, metadata={"setting": Setting(unit, noun, help, title, **more)}
        )

    return declare


@cache
def declared(holder: type) -> dict[str, Setting]:
    """A dataclass's own settings, by name."""
    settings = [
        replace(
            setting,
            name=setting.name or each.name,
            label=setting.label or setting.noun.capitalize(),
            field=each.name,
            default=None if each.default is MISSING else each.default,
            is_required=each.default is MISSING,
        )
        for each in fields(holder)
        if (setting := each.metadata.get("setting"))
    ]
    return {setting.name: setting for setting in settings}


def check_values(holder: Any) -> None:
    """Refuses a value that its unit does not allow."""
    for name, setting in declared(holder.__class__).items():
        value = getattr(holder, setting.field)
        is_absent = value is None and setting.default is None and not setting.is_required
        if setting.unit.check and not is_absent:
            setting.unit.check(value, f"The {setting.noun}", setting=name)
