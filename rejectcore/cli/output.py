"""Printing. Results go to standard output, all else to standard error, and text stays text."""

import json
import math
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from rejectcore.core import Progress
from rejectcore.core.errors import InputError, worded
from rejectcore.present.document import Document
from rejectcore.present.flags import as_flag
from rejectcore.present.render.text import as_text, harmless

_QUIET_SECONDS = 1.0


def say(text: str = "") -> None:
    print(harmless(worded(text, as_flag)))


def notice(message: str | InputError, kind: str = "") -> None:
    text = worded(message, as_flag)
    print(harmless(f"{kind}: {text}" if kind else text), file=sys.stderr)


def as_bytes() -> IO[bytes]:
    if sys.stdout is None:
        raise InputError("Standard output is closed", "name a file to write")
    return sys.stdout.buffer


def reading(sentence: str, notices: Iterable[str]) -> None:
    """Tells standard error how a file was read."""
    notice(sentence)
    for each in notices:
        notice(each, "Note")


def show(document: Document) -> None:
    # A terminal would wrap each line of a wide table by itself.
    width = shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else math.inf
    print(as_text(document, as_flag, width=width))


def strict_json(record: Mapping[str, Any]) -> None:
    """Prints a record as JSON. A NaN raises, since JSON has none."""
    print(json.dumps(record, indent=2, allow_nan=False))


@contextmanager
def progress(description: str) -> Iterator[Progress]:
    """A bar that appears once the work has taken a second. A log gets none of it."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    bar = Bar(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(description, total=1.0)
    started = time.monotonic()

    def report(done: float) -> None:
        if console.is_terminal and time.monotonic() - started >= _QUIET_SECONDS:
            bar.start()
            bar.update(task, completed=done)

    try:
        yield report
    finally:
        if console.is_terminal:
            bar.stop()
