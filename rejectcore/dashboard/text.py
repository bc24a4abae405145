"""Users' text stays text. Every column name, label and file name goes through here."""

import re
from collections.abc import Iterable
from typing import Literal

import streamlit as st

from rejectcore.core.errors import InputError
from rejectcore.dashboard.markup import PageHtml
from rejectcore.dashboard.naming import for_page as for_page, on_page
from rejectcore.present.document import Text

# Streamlit finds links, emoji and arrows after it has resolved backslashes, so these need breaking.
_ACTIVE = re.compile(
    r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE
)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_WORD_JOINER = "\u2060"


def literal(text: str) -> str:
    """Escapes text for where Streamlit reads Markdown: alerts, captions, labels, radio options.

    Select boxes, `st.text`, `st.code` and `st.dataframe` are safe as they are.
    """
    return _PUNCTUATION.sub(r"\\\g<0>", _ACTIVE.sub(_WORD_JOINER, " ".join(text.split())))


as_html = PageHtml(on_page)


def paragraphs(
    sentences: Iterable[str], style: Literal["plain", "note", "step", "caution"] = "plain"
) -> str:
    """One HTML paragraph for each sentence."""
    return as_html(Text([sentence], style) for sentence in sentences)


def error(problem: InputError | str) -> None:
    st.error(literal(for_page(problem)), icon=":material/error:")
