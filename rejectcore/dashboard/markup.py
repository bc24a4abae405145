"""Blocks as the page's own HTML, in which zones and cells can be clicked and tables taken away.

`assets/clicks.js` listens for the clicks, and `clicks.py` acts on them.
"""

from dataclasses import dataclass
from html import escape
from typing import Self

from rejectcore.present.document import Block, Table, Zones
from rejectcore.present.render.html import Html

_TOOLS = (
    '<div class="rc-tools">'
    '<button data-table="copy" aria-label="Copy the table as text"></button>'
    '<button data-table="csv" aria-label="Download the table as CSV"></button></div>'
)


class Button(str):
    """A table's cell that asks the page for something."""

    asks: str
    hint: str

    @classmethod
    def of(cls, label: str, asks: str, hint: str) -> Self:
        button = cls(label)
        button.asks, button.hint = asks, hint
        return button


@dataclass(frozen=True)
class OpeningZones(Zones):
    """Zones, of which a click on each opens its cases."""


def asking_for_rows(zone: int, label: int | None = None) -> str:
    return f"rows {zone}" if label is None else f"rows {zone} {label}"


def with_tools(table: str) -> str:
    """A table's HTML with its two buttons, which show on hover or focus."""
    return f'<div class="rc-with-tools">{table}{_TOOLS}</div>'


class PageHtml(Html):
    def text(self, sentence: str) -> str:
        shown = super().text(sentence)
        if not isinstance(sentence, Button):
            return shown
        asks, hint = escape(sentence.asks), escape(sentence.hint)
        return f'<button class="rc-cell" data-ask="{asks}" title="{hint}">{shown}</button>'

    def _table(self, table: Table) -> str:
        return with_tools(super()._table(table))

    def _block(self, block: Block) -> str:
        markup = super()._block(block)
        if not isinstance(block, OpeningZones):
            return markup
        # To answer or defer, the zone that answers comes first. It is the positive one.
        numbers = (0, 1, 2) if len(block.zones) == 3 else (2, 1)
        *cards, end = markup.split("</strong>")
        for at, (zone, number) in enumerate(zip(block.zones, numbers, strict=True)):
            hint = escape(f"Show the cases of the zone {zone.action}")
            cards[at] += (
                f'</strong><button data-ask="{asking_for_rows(number)}" aria-label="{hint}" '
                f'title="{hint}"></button>'
            )
        return "".join([*cards, end])
