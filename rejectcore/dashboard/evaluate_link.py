"""Evaluate's own settings in the address, so that a reload and the same file give the same answer.

They are one parameter, since the rest of the address belongs to the other pages.
"""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from rejectcore.analysis.evaluation_options import EVALUATION_SETTINGS
from rejectcore.dashboard import link, place, typed

_PARAMETER, _GREY_ZONE = "judge", "grey_zone"
_SETTINGS = {*EVALUATION_SETTINGS, *typed.THRESHOLDS}


def read() -> tuple[str, dict[str, Any]]:
    """The fingerprint of the file that the link is about, and the options for it."""
    query = parse_qs(st.query_params.get(_PARAMETER, ""))
    values, columns, _ = link.read(query)
    options = columns | {name: each for name, each in values.items() if name in _SETTINGS}
    if _GREY_ZONE in query:
        options[_GREY_ZONE] = True
    return query.get(link.FILE, [""])[-1], options


def write(fingerprint: str, options: Mapping[str, Any]) -> None:
    query = link.written_columns(options) | {link.FILE: fingerprint}
    query |= {name: link.written(name, options[name]) for name in options.keys() & _SETTINGS}
    query[_GREY_ZONE] = "True" if options.get(_GREY_ZONE) else None
    given = sorted((name, each) for name, each in query.items() if each)
    place.keep(_PARAMETER, urlencode(given, doseq=True))
