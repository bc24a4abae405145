"""The lessons' prose and formulas, as HTML."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal

from rejectcore.dashboard.markup import with_tools
from rejectcore.learn.numbers import decimal, relation


def rich(text: str) -> str:
    """Plain text in which **this** is bold. Lines do not break at a sign such as × or =."""
    text = re.sub(r" ([−×=]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", text)
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", escape(text, quote=False)).replace("\n", " <br>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> str:
    """The first cell of each row is its name. Cells may be `rich`."""

    def cells(texts: Sequence[object], tag: str) -> str:
        return "".join(f"<{tag}>{rich(str(text))}</{tag}>" for text in texts)

    body = "".join(f"<tr>{cells(row[:1], 'th')}{cells(row[1:], 'td')}</tr>" for row in rows)
    return with_tools(
        f'<div class="rc-facts"><table><caption>{rich(caption)}</caption>'
        f"<thead><tr>{cells(header, 'th')}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def fraction(top: object, bottom: object) -> str:
    parts = f"<span>{escape(str(top))}</span><i> / </i><span>{escape(str(bottom))}</span>"
    return f'<span class="rc-fraction">{parts}</span>'


def formula(name: str, *sides: str, value: float | None, note: str = "") -> str:
    """A named chain of equal things, which ends in its value. The sides are HTML."""
    sign, result = ("is", "undefined") if value is None else (relation(value), decimal(value))
    return (
        f'<div class="rc-formula"><div><b>{escape(name)}</b> <small>{escape(note)}</small></div>'
        f"<div>{' = '.join(sides)} {sign}&nbsp;<strong>{result}</strong></div></div>"
    )


def formulas(cards: Iterable[str], layout: Literal["pairs", "list", "row"] = "pairs") -> str:
    return f'<div class="rc-formulas rc-{layout}">{"".join(cards)}</div>'


def toolkit(lines: Iterable[str]) -> str:
    """Formulas in words, each a name, an equals sign and its sum."""
    parts = (line.partition(" = ") for line in lines)
    items = (f"<li><b>{escape(name)}</b> = {escape(sums)}</li>" for name, _, sums in parts)
    return f'<ul class="rc-toolkit" aria-label="The formulas that you need">{"".join(items)}</ul>'


def notes(sections: dict[str, str]) -> str:
    cards = (
        f"<section><h2>{escape(heading)}</h2><p>{rich(text)}</p></section>"
        for heading, text in sections.items()
    )
    return f'<div class="rc-lesson-notes">{"".join(cards)}</div>'
