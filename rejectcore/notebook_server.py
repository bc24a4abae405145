"""Starts the dashboard beside a notebook, as a process of its own that ends with the kernel."""

import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from rejectcore.analysis.settings import Settings
from rejectcore.core import InputError, inputs
from rejectcore.deploy.policy import Policy
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.formats.table import Table

HOST = "127.0.0.1"
_MOST_SECONDS_TO_START = 120
# A server ends when its standard input closes, so each is held for as long as this process lives.
_servers: list["subprocess.Popen[bytes]"] = []


@dataclass(frozen=True)
class Handover:
    """What the page opens with."""

    source: Path | NamedBytes
    options: Mapping[str, Any]  # as `advise` was given them, with every array named
    settings: Settings | None = None  # of a fit; None where a rule is judged
    policy: Policy | None = None  # to judge


def as_source(table: Table) -> NamedBytes:
    """A table in memory as the bytes of a Parquet file, which keeps every value exactly."""
    import pyarrow.parquet

    own = (at for at in range(len(table.titles)) if at not in table.outer)
    columns = {table.names[at]: pa.chunked_array(table.batches(at)) for at in own}
    content = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.table(columns), content)
    return NamedBytes("Cases from Python", content.getvalue().to_pybytes())


def serve(handover: Handover, port: int | None, *, open_browser: bool) -> str:
    """Returns the page's address as soon as the server listens."""
    port = _free_port(port)
    server = subprocess.Popen(
        [sys.executable, "-m", "rejectcore.dashboard.from_notebook", str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # so that interrupting a cell does not stop it
    )
    try:
        _hand_over(server, handover, port)
    except BaseException:
        server.kill()
        server.communicate()
        raise
    _servers.append(server)
    address = f"http://{HOST}:{port}/{'evaluate' if handover.settings is None else ''}"
    if open_browser:
        import webbrowser

        webbrowser.open(address)
    return address


def _hand_over(server: "subprocess.Popen[bytes]", handover: Handover, port: int) -> None:
    failure = InputError("The dashboard did not start", "run 'rejectcore app' to see why")
    assert server.stdin is not None
    try:
        pickle.dump(handover, server.stdin)
        server.stdin.flush()
    except BrokenPipeError:
        raise failure from None
    deadline = time.monotonic() + _MOST_SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.1)
    raise failure


def _free_port(wanted: int | None) -> int:
    if wanted is not None and inputs.whole_number(wanted, "The port", least=1) > 65535:
        raise InputError(f"The port is {wanted}", "give one up to 65535")
    try:
        with socket.create_server((HOST, wanted or 0)) as listener:
            return int(listener.getsockname()[1])
    except OSError:
        raise InputError(f"Port {wanted} is not free", "leave it out, or give another") from None
