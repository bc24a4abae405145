"""A document as HTML, for the page, a notebook and the report."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import chain, zip_longest

from rejectcore.core.errors import Naming, worded
from rejectcore.methods import METHODS
from rejectcore.present.document import (
    Block,
    Callout,
    Cautions,
    Chart,
    Code,
    Detail,
    Facts,
    Headline,
    Metric,
    Metrics,
    Row,
    Section,
    Table,
    Text,
    Zone,
    Zones,
    filled,
)
from rejectcore.present.figures.style import zone_colours

_TEXT_STYLES = {"plain": "", "note": "rc-note", "step": "rc-step", "caution": "rc-caution"}
_CELL = "padding:0.15em 0.6em;text-align:"
# A notebook that is not trusted drops style sheets, so there each element carries its own.
_INLINE = {
    "h2": "margin:0.3em 0 0.5em;font-size:1.25em;font-weight:600",
    "p": "margin:0.5em 0",
    "rc-note": "margin:0.5em 0;font-size:0.9em",
    "rc-caution": "margin:0.5em 0;padding:0.2em 0.7em;border-left:4px solid #e69f00",
    "rc-zones": "display:flex;flex-wrap:wrap;gap:0.5em",
    "rc-zone": (
        "flex:1 1 10em;padding:0.35em 0.7em;border-top:4px solid var(--zone);background:#8881"
    ),
    "rc-figures": "display:flex;flex-wrap:wrap;gap:0.3em 2em;margin:0.6em 0",
    "strong": "display:block",
    "table": "margin:0.5em 0;table-layout:auto",
    "th": f"{_CELL}left",
    "td": f"{_CELL}right",
}


@dataclass(frozen=True)
class Html:
    naming: Naming  # this medium's words for a control
    up_to: Detail = Detail.WHAT_IF
    is_inline: bool = False
    has_charts: bool = False  # whether the page around it runs `charts.js`
    has_remedies: bool = False  # whether a caution spells them out

    def __call__(self, blocks: Iterable[Block | None]) -> str:
        return "".join(map(self._block, filled(blocks)))

    def text(self, sentence: str) -> str:
        return escape(worded(sentence, self.naming))

    def _tag(self, name: str, content: str, kind: str = "", style: str = "", more: str = "") -> str:
        if self.is_inline:
            style = ";".join(filter(None, [style, _INLINE.get(kind) or _INLINE.get(name)]))
        attributes = {"class": kind, "style": style}
        given = "".join(f' {key}="{value}"' for key, value in attributes.items() if value)
        return f"<{name}{given}{more}>{content}</{name}>"

    def _block(self, block: Block) -> str:
        match block:
            case Section():
                return self._section(block) if block.detail <= self.up_to else ""
            case Row():
                return self(chain(*block.columns))
            case Headline():
                return self._tag("h2", self.text(block.text), "rc-headline")
            case Text():
                sentences = " ".join(map(self.text, block.written))
                return self._tag("p", sentences, _TEXT_STYLES[block.style])
            case Callout():
                label = f"<span>{self.text(block.label)}</span>" if block.label else ""
                content, colour = label + self(block.blocks), f"--zone:{block.colour}"
                return self._tag("div", content, "rc-zone rc-verdict", colour, ' role="status"')
            case Cautions():
                texts = (
                    each.with_remedies if self.has_remedies else each.text
                    for each in block.cautions
                )
                return self(Text([each], "caution") for each in texts)
            case Zones():
                return self._zones(block.zones)
            case Metrics():
                return self._tag("div", "".join(map(self._metric, block.metrics)), "rc-figures")
            case Table():
                return self._table(block)
            case Facts():
                pairs = (
                    f"<div><dt>{self.text(name)}</dt><dd>{self.text(value)}</dd></div>"
                    for name, value in block.pairs
                )
                return self._tag("dl", "".join(pairs), f"rc-{block.style}")
            case Code():
                return f"<pre><code>{escape(block.text)}</code></pre>"
            case Chart():
                return _chart(block) if self.has_charts else ""

    def _section(self, section: Section) -> str:
        content = self(section.blocks)
        title = self._tag("h3", self.text(section.title)) if section.title else ""
        return content and f'<section id="{escape(section.key)}">{title}{content}</section>'

    def _zones(self, zones: Sequence[Zone]) -> str:
        cards = (
            self._tag(
                "div",
                f"<span><b>{escape(zone.title)}</b> <span>{escape(zone.share)}</span></span> "
                + self._tag("strong", escape(zone.scores)),
                "rc-zone",
                f"--zone:{colour}",
            )
            for zone, colour in zip(zones, zone_colours(len(zones)), strict=True)
        )
        return self._tag("div", "".join(cards), "rc-zones")

    def _metric(self, metric: Metric) -> str:
        value = self._tag("strong", escape(metric.value))
        return (
            f"<div><span>{escape(metric.label)}</span> {value} "
            f"<small>{escape(metric.note)}</small></div>"
        )

    def _table(self, table: Table) -> str:
        header = (self._tag("th", self.text(cell), more=' scope="col"') for cell in table.header)
        rows = []
        for at, ((name, *cells), kind) in enumerate(zip_longest(table.rows, table.kinds)):
            dot = (
                self._tag("span", "", "rc-dot", f"background:{METHODS[kind].colour}")
                if kind
                else ""
            )
            first = self._tag("th", dot + self.text(name), more=' scope="row"')
            data = "".join(self._tag("td", self.cell(cell)) for cell in cells)
            look = "rc-chosen" if kind and kind == table.chosen else ""
            rows.append(self._tag("tr", first + data, "rc-alert" if at in table.alerts else look))
        body = f"<thead><tr>{''.join(header)}</tr></thead><tbody>{''.join(rows)}</tbody>"
        markup = self._tag("div", self._tag("table", body), "rc-table")
        return self._tag("div", markup, f"rc-{table.style}") if table.style else markup

    def cell(self, cell: str) -> str:
        """A narrow cell breaks before its interval, and not inside it."""
        unbroken = r'<span style="white-space:nowrap">\g<0></span>'
        return re.sub(r"\([^()]{1,30}\)$", unbroken, self.text(cell))


def _chart(chart: Chart) -> str:
    from plotly.io.json import to_json_plotly

    figure, description = to_json_plotly(chart.draw(), engine="json"), escape(chart.description)
    return (
        f'<figure><div class="chart" role="img" aria-label="{description}" '
        f'style="height:{chart.height}px" data-figure="{escape(figure)}"></div>'
        f"<figcaption>{description}</figcaption></figure>"
    )
