"""Gives back the memory of closed tabs, even if nobody else comes.

Streamlit keeps a closed tab's session for two minutes, and then drops it only when it next looks
at its sessions. An upload belongs to its session, so this looks now and then, and empties those
that have expired.
"""

import asyncio
import ctypes
import gc
from contextlib import suppress

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.state import SessionState

_LONGEST_WAIT_SECONDS = 30


async def release_closed_tabs() -> None:
    kept_for = st.get_option("server.disconnectedSessionTTL")
    wait = min(max(kept_for, 1) / 2, _LONGEST_WAIT_SECONDS)  # so each closed tab is seen
    known: dict[str, AppSession] = {}
    while True:
        await asyncio.sleep(wait)
        listed = runtime.get_instance()._session_mgr.list_sessions()  # without the expired ones
        earlier, known = known, {each.session.id: each.session for each in listed}
        if expired := [earlier[name] for name in earlier.keys() - known.keys()]:
            for session in expired:
                _empty(session)
            _give_back()


def _empty(session: AppSession) -> None:
    """Streamlit's own loop goes on referring to its last session, so that is never collected."""
    session.shutdown()
    session._session_state = SessionState()
    session._fragment_storage.clear()


def _give_back() -> None:
    gc.collect()  # its callbacks refer to one another
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc keeps freed memory so long
        ctypes.CDLL(None).malloc_trim(0)
