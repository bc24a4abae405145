"""Settings as a command line, and Python, spell them."""

import os
import shlex
import subprocess
from collections.abc import Callable

from rejectcore.core import Control
from rejectcore.wording import exact


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def quoted(word: str) -> str:
    """For this machine's shell. cmd.exe would keep single quotes as part of the word."""
    if os.name != "nt":
        return shlex.quote(word)
    spelled = subprocess.list2cmdline([word])
    return spelled if shlex.quote(word) == word or spelled.endswith('"') else f'"{spelled}"'


def as_flag(control: Control, quote: Callable[[str], str] = quoted) -> str:
    """

    >>> as_flag(Control("score_prior", 0.5)), as_flag(Control("positive", "-it is"))
    ('--score-prior 0.5', "--positive='-it is'")
    """
    name, value = flag(control.setting), control.value
    if value is None or isinstance(value, bool):
        return f"without {name}" if value is False else name
    if isinstance(value, tuple):
        return f"{name} {' '.join(map(exact, value))}"
    text = exact(value) if isinstance(value, float) else str(value)
    return f"{name}{'=' if text.startswith('-') else ' '}{quote(text)}"


def as_keyword(control: Control) -> str:
    """
    >>> as_keyword(Control("rule", "roc")), as_keyword(Control("prior"))
    ("rule='roc'", 'prior')
    """
    return control.setting if control.value is None else f"{control.setting}={control.value!r}"
