"""The server behind `advice.dashboard()`. It reads its cases from a pipe, and ends with that."""

import os
import pickle
import sys
import threading

from rejectcore.dashboard import handed_over
from rejectcore.locations import APP_FOLDER
from rejectcore.notebook_server import HOST


def main(port: str) -> None:
    handed_over.FROM_NOTEBOOK.append(pickle.load(sys.stdin.buffer))
    threading.Thread(target=_end_with_the_notebook, daemon=True).start()
    from streamlit.web import cli as streamlit

    # As flags, these win over a user's own Streamlit settings.
    options = {
        "server.address": HOST,
        "server.port": port,
        "server.baseUrlPath": "",
        "server.headless": "true",
        "browser.serverAddress": HOST,
        "browser.gatherUsageStats": "false",
    }
    flags = (f"--{name}={value}" for name, value in options.items())
    streamlit.main(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="rejectcore app")


def _end_with_the_notebook() -> None:
    """The system closes the pipe however the kernel ends, even if it is killed."""
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
