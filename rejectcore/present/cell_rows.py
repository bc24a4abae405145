"""The cases behind a zone or a cell of the table, each with its row of the file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.cell_rows import CellRows
from rejectcore.core import Integers
from rejectcore.io.formats.table import Table, take_texts
from rejectcore.present.tables import true_classes
from rejectcore.wording import counted

# By the true class, and then by the zone.
_OUTCOMES = (("right", "reviewed", "false alarm"), ("miss", "reviewed", "right"))
_OF_ANSWERS = (("", "deferred, wrong", "wrong"), ("", "deferred, right", "right"))
# The table that the cases were read from, and each case's row in it.
Origin = tuple[Table, Integers]


def class_names(analysis: Analysis) -> tuple[str, str]:
    if analysis.settings.defer:
        return "The model is wrong", "The model is right"
    return true_classes(analysis.cases)


def summary(analysis: Analysis, found: CellRows, zone: int, label: int | None) -> str:
    action, size = analysis.chosen.method.actions[zone], counted(len(found.places), "case")
    subject = f"{size} in the zone {action}"
    if label is not None:
        subject += f" ({class_names(analysis)[label]})"
    if not found.errors:
        return f"{subject}."
    is_alike = found.costs is None or np.ptp(found.costs[: found.errors]) == 0
    first = "the most confident" if is_alike else "the costliest"
    if found.errors == len(found.places):
        return f"{subject}, with {first} first."
    return f"{subject}. It has {counted(found.errors, 'error')}, with {first} first."


def columns(
    analysis: Analysis, found: CellRows, zone: int, origin: Origin | None, most: int | None = None
) -> dict[str, Sequence[Any]]:
    """What the rule made of each case, of which there is at least one, and its cells as written."""
    cases, places = analysis.cases, found.places[:most]
    outcomes = _OF_ANSWERS if analysis.settings.defer else _OUTCOMES
    shown: dict[str, Sequence[Any]] = {
        "Outcome": [outcomes[label][zone] for label in cases.is_positive[places].tolist()]
    }
    if found.costs is not None:
        shown["Cost"] = [float(f"{cost:.12g}") for cost in found.costs[:most].tolist()]
    shown["Score"] = cases.scores[places].tolist()
    if origin is None:
        return shown | {"Truly positive": cases.is_positive[places].astype(int).tolist()}
    table, rows = origin
    ascending, back = np.unique(rows[places], return_inverse=True)

    def in_order(cells: Sequence[Any]) -> list[Any]:
        return [cells[at] for at in back.tolist()]

    shown[table.unit.capitalize()] = in_order(table.locate(ascending.tolist()))
    for column, name in enumerate(table.names):
        if name != cases.score_title:
            title = f"{name} (in the file)" if name in shown else name
            shown[title] = in_order(take_texts(table.batches(column), ascending))
    return shown
