"""`rejectcore app`: the dashboard."""

import errno
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from rejectcore.core import InputError
from rejectcore.locations import APP_FOLDER


def app(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A score file to open at the start.")
    ] = None,
    policy: Annotated[
        Path | None,
        typer.Option(
            "--policy", metavar="POLICY", help="Open FILE with this policy's columns and settings."
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=65535, help="By default the first free one from 8501."
        ),
    ] = None,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="The address to listen on. The dashboard has no login."
        ),
    ] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a tab.")] = False,
) -> None:
    """Open the dashboard."""
    if file is not None and not (file.is_file() or file.is_dir()):
        raise InputError(f"There is no file {str(file)!r}", "check the path")
    if policy is not None:
        from rejectcore.deploy.policy import Policy

        Policy.load(policy)  # so that a wrong file is refused here, and not in the browser
    _require_free(host, port or 0)
    from streamlit.web import cli as streamlit

    arguments = ["run", str(APP_FOLDER / "app.py"), f"--server.address={host}"]
    # As flags, these win over a user's own Streamlit settings.
    arguments += ["--browser.gatherUsageStats=false", f"--browser.serverAddress={host}"]
    arguments += [f"--server.port={port}"] if port else []
    arguments += ["--server.headless=true"] if no_browser else []
    arguments += ["--", str(file.resolve())] if file else ["--"]
    arguments += [f"--policy={policy.resolve()}"] if policy else []
    # The server stops on Ctrl+C and then raises the signal again, which would count as a failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    streamlit.main(arguments, prog_name="rejectcore app")


def _require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"Port {port} is not free", "choose another with --port") from None
        raise InputError(
            f"This machine cannot listen on {host!r}", "give one of its own addresses with --host"
        ) from None
