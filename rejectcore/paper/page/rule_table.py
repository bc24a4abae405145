"""A table with a row for each of the experiments' rules, registered as a method or not."""

from dataclasses import replace

from rejectcore.dashboard.text import as_html
from rejectcore.paper.protocol import COMPARED
from rejectcore.present.document import Table

_ROW_HEAD = '<th scope="row">'


def rule_table_html(table: Table) -> str:
    """The usual table would look each row's colour up in the registry."""
    start, *rows = as_html([replace(table, kinds=[])]).split(_ROW_HEAD)
    colours = (COMPARED[str(rule)].colour for rule in table.kinds)
    return start + "".join(
        f'{_ROW_HEAD}<span class="rc-dot" style="background:{colour}"></span>{row}'
        for colour, row in zip(colours, rows, strict=True)
    )
