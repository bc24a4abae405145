"""Gives back the memory of closed tabs, even if nobody else comes.

Streamlit keeps a closed tab's session for two minutes, and then drops it only when it next looks
at its sessions. An upload belongs to its session, so this looks at them now and then.
"""

import asyncio
import ctypes
import gc
from contextlib import suppress

import pyarrow as pa
import streamlit as st
from streamlit import runtime

_LONGEST_WAIT_SECONDS = 30


async def release_closed_tabs() -> None:
    kept_for = st.get_option("server.disconnectedSessionTTL")
    wait = min(max(kept_for, 1) / 2, _LONGEST_WAIT_SECONDS)  # so each closed tab is seen
    had_closed_tabs = False
    while True:
        await asyncio.sleep(wait)
        sessions = runtime.get_instance()._session_mgr
        # Listing the sessions drops the expired ones.
        has_closed_tabs = len(sessions.list_sessions()) > sessions.num_active_sessions()
        if had_closed_tabs or has_closed_tabs:
            _give_back()
        had_closed_tabs = has_closed_tabs


def _give_back() -> None:
    gc.collect()  # a session refers to itself
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # only glibc keeps freed memory so long
        ctypes.CDLL(None).malloc_trim(0)
