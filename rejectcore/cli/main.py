"""The `rejectcore` command's start and end. It imports little, so that Ctrl+C is clean at once."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rejectcore.cli.alarm import Alarm

_ALARM, _FAILED, _INTERRUPTED = 1, 2, 130
_FIXES = {
    errno.ENOSPC: "free some space, or write elsewhere",
    errno.EDQUOT: "free some space, or write elsewhere",
    errno.EFBIG: "write to a disk that takes larger files",
    errno.ELOOP: "check where the link leads",
    errno.EBADF: "check the redirections",
    errno.EPIPE: "check the command that reads the output",
}


def main() -> None:
    # On its way out, Python would spend a tenth of a second looking for garbage among the modules.
    atexit.register(gc.freeze)
    # Our matrices have few rows, so NumPy's further threads would only spin. It reads this once.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        _prepare_streams()
        with _exiting_on_signals():
            _run()
    except Alarm:
        sys.exit(_ALARM)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SystemExit as stop:
        # Typer and Rich exit 1 when their reader has gone, and so does any exit with a message.
        if isinstance(stop.code, str):
            _fail(stop.code)
        sys.exit(_FAILED if stop.code == _ALARM else stop.code)
    except MemoryError:
        _fail("There is not enough memory; give a smaller file, or one with fewer columns.")
    except BaseException as error:  # a library in Rust panics with no `Exception`
        if os.environ.get("REJECTCORE_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        _fail(f"rejectcore failed with {error!r:.300}; set REJECTCORE_TRACEBACK=1 to see where.")


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """These stop a job from outside. As an exit, they let a half-written file be removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [
        each for each in numbers if signal.getsignal(each) == signal.SIG_DFL
    ]  # not under nohup
    for each in fatal:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def _fail(sentence: str) -> None:
    with suppress(OSError, ValueError, MemoryError):  # standard error may be what failed
        print(f"Error: {sentence}", file=sys.stderr, flush=True)
    sys.exit(_FAILED)


def _prepare_streams() -> None:
    if sys.stderr is None:  # `print` would send the notices to standard output instead
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would redirect in its code page. A terminal may lack a label's letters.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _run() -> None:
    from rejectcore.cli.commands import cli
    from rejectcore.cli.output import notice
    from rejectcore.core import InputError

    try:
        try:
            # On Windows, Typer would expand a pattern of columns such as prob_* to file names.
            cli(prog_name="rejectcore", windows_expand_args=False)
        finally:
            _flush()
    except InputError as error:
        notice(error, "Error")
        sys.exit(_FAILED)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        fix = _FIXES.get(error.errno or 0, "check the path and its permissions")
        notice(f"Error: {error.strerror or error}{place}; {fix}.")
        sys.exit(_FAILED)


def _flush() -> None:
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
