"""A document as plain text, for the terminal and for Python's prompt."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from rich.cells import cell_len

from rejectcore.core.errors import Naming, worded
from rejectcore.present.document import (
    Block,
    Callout,
    Cautions,
    Code,
    Detail,
    Document,
    Facts,
    Headline,
    Metric,
    Metrics,
    Row,
    Section,
    Table,
    Text,
    Zones,
    filled,
)


def as_text(
    document: Document, naming: Naming, *, up_to: Detail = Detail.ANSWER, width: float = math.inf
) -> str:
    """A table is cut into parts that fit the `width`. Sentences are left to wrap by themselves."""
    return "\n\n".join("\n".join(lines) for lines in _paragraphs(document, naming, up_to, width))


def _paragraphs(
    blocks: Iterable[Block], naming: Naming, up_to: Detail, width: float
) -> Iterator[list[str]]:
    def readable(sentence: str) -> str:
        return harmless(worded(sentence, naming))

    for block in filled(blocks):
        match block:
            case Section() if block.detail <= up_to:
                paragraphs = [*_paragraphs(block.blocks, naming, up_to, width)]
                if paragraphs and block.title:
                    paragraphs[0].insert(0, readable(block.title))
                yield from paragraphs
            case Row():
                yield from _paragraphs(chain(*block.columns), naming, up_to, width)
            case Callout():
                yield [*chain(*_paragraphs(block.blocks, naming, up_to, width))]
            case Headline():
                yield [readable(block.text)]
            case Text():
                yield [*map(readable, block.written)]
            case Code():
                yield [f"  {line}" for line in harmless(block.text).splitlines()]
            case Cautions() if block.cautions:
                yield [f"Caution: {readable(each.with_remedies)}" for each in block.cautions]
            case Metrics():
                yield [readable(_metric(each)) for each in block.metrics]
            case Facts():
                yield [readable(f"  {name}: {value}") for name, value in block.pairs]
            case Zones():
                rows = [[zone.title, zone.scores, zone.share] for zone in block.zones]
                lines = [[block.rule_name, block.score_name, ""], *rows]
                yield _table([[*map(readable, line)] for line in lines], width)
            case Table():
                yield _table(
                    [[*map(readable, line)] for line in (block.header, *block.rows)], width
                )


def _metric(metric: Metric) -> str:
    line = f"  {metric.label}: {metric.value}"
    return f"{line} ({metric.note})" if metric.note else line


def _table(lines: list[list[str]], width: float) -> list[str]:
    """No cell is wrapped or cut, so a threshold can be copied whole. Rich's tables do both.

    The columns that do not fit follow below, beside the first one again.
    """
    names, *columns = (_padded(column, at) for at, column in enumerate(zip(*lines, strict=True)))
    parts = [names]
    for column in columns:
        if parts[-1] is not names and cell_len(parts[-1][0] + column[0]) > width:
            parts.append(names)
        parts[-1] = [left + cell for left, cell in zip(parts[-1], column, strict=True)]
    return [line.rstrip() for part in parts for line in ("", *part)][1:]


def _padded(column: tuple[str, ...], position: int) -> list[str]:
    width = max(map(cell_len, column))
    gaps = (" " * (width - cell_len(cell)) for cell in column)
    return [
        f"   {gap}{cell}" if position else f"  {cell}{gap}"
        for gap, cell in zip(gaps, column, strict=True)
    ]


def harmless(text: str) -> str:
    """Shows control characters from a user's file, which a terminal would obey."""
    return "".join(
        repr(letter)[1:-1] if letter != "\n" and unicodedata.category(letter) == "Cc" else letter
        for letter in text
    )
