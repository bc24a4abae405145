"""A document as Python shows it: HTML in a notebook, and text at the prompt."""

import textwrap
from dataclasses import replace

from rejectcore.present.document import Detail, Document, sections
from rejectcore.present.flags import as_keyword
from rejectcore.present.render.html import Html
from rejectcore.present.render.text import as_text

WIDTH = 100
_HTML = Html(as_keyword, Detail.EVIDENCE, is_inline=True, has_remedies=True)


def as_notebook_text(document: Document) -> str:
    """The document as text whose lines are no longer than `WIDTH`."""
    lines = []
    for line in as_text(document, as_keyword, width=WIDTH).splitlines():
        indent = "    " if line.startswith(" ") else ""
        lines += textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False) or [
            ""
        ]
    return "\n".join(lines)


def as_notebook_html(document: Document) -> str:
    """The answer, with the evidence folded. The two classes keep MathJax from reading a $."""
    answer = replace(_HTML, up_to=Detail.ANSWER)(document)
    evidence = _HTML(each for each in sections(document) if each.detail == Detail.EVIDENCE)
    summary = '<summary style="display:list-item;cursor:pointer">The evidence</summary>'
    folded = f"<details>{summary}{evidence}</details>" if evidence else ""
    frame = 'class="tex2jax_ignore mathjax_ignore" style="max-width:52em;line-height:1.4"'
    return f"<div {frame}>{answer}{folded}</div>"
