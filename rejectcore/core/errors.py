"""What users are told about their input, in parts, so that each front end names its own control."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self


class Control(NamedTuple):
    """A setting within a sentence: a flag in the terminal, a box on the page, or a keyword."""

    setting: str
    value: object = None  # the one to give it
    is_aside: bool = False  # in brackets, where the sentence is whole without it


Part = str | Control
# A front end's words for a control. An aside that it has no words for is left out.
Naming = Callable[[Control], str]


class InputError(ValueError):
    """Input that cannot be used: the problem, its fix, and the setting concerned.

    >>> print(InputError("The seed is -1", "give 0 or more", setting="seed"))
    The seed is -1; give 0 or more.
    """

    def __init__(
        self, problem: str = "", fix: str | Sequence[Part] = "", setting: str | None = None
    ) -> None:
        self.problem, self.fix, self.setting = problem, fix, setting
        super().__init__(worded(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """In a pickle, each control of the fix is a plain tuple."""
        return type(self), self.args, vars(self) | {"fix": _with_controls_as(tuple, self.fix)}

    def __setstate__(self, state: dict[str, Any] | None) -> None:
        vars(self).update(state or {})
        self.fix = _with_controls_as(Control._make, self.fix)

    @property
    def parts(self) -> Sequence[Part]:
        if not self.fix:
            return [str(self.problem)]
        fix = [self.fix] if isinstance(self.fix, str) else self.fix
        return [self.problem, "; ", *fix, *([aside(self.setting)] if self.setting else []), "."]


class Notice(str):
    """A remark that names controls. As plain text it reads as it does in Python."""

    parts: Sequence[Part]

    @classmethod
    def of(cls, *parts: Part) -> Self:
        notice = cls(_joined(parts, _keyword))
        notice.parts = parts
        return notice


class Remark(Notice):
    """A fact about how a file was read. It changes no decision, so it is never the caution."""


def aside(setting: str, value: object = None) -> Control:
    return Control(setting, value, is_aside=True)


def controls(settings: Iterable[str], conjunction: str = "and") -> list[Part]:
    """Such as "fp, fn and reject"."""
    *others, last = map(Control, settings)
    listed: list[Part] = [part for each in others for part in (", ", each)]
    return [*listed[1:], f" {conjunction} ", last] if others else [last]


def _with_controls_as(
    convert: Callable[[Any], Any], fix: str | Sequence[Any]
) -> str | Sequence[Any]:
    if isinstance(fix, str):
        return fix
    return tuple(part if isinstance(part, str) else convert(part) for part in fix)


def _keyword(control: Control) -> str:
    value = "" if control.value is None else f"={control.value!r}"
    return "" if control.is_aside else control.setting + value


def worded(message: str | InputError, naming: Naming = _keyword) -> str:
    """The message, with each control as this front end calls it."""
    return _joined(message.parts, naming) if isinstance(message, InputError | Notice) else message


def _joined(parts: Iterable[Part], naming: Naming) -> str:
    def named(control: Control) -> str:
        name = naming(control)
        return f" ({name})" if name and control.is_aside else name

    return "".join(part if isinstance(part, str) else named(part) for part in parts)
