"""How the cases and the reviews are spread over the bands of a table by amount."""

from typing import NamedTuple

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core.amount_rule import as_table
from rejectcore.core.comparisons import REVIEW_ZONE
from rejectcore.core.memo import cache_per_object
from rejectcore.methods import TABLE
from rejectcore.stats.amount_losses import Losses


class Band(NamedTuple):
    """A band of amounts, with its shares of the fitting data at the prior."""

    cases: float
    reviews: float | None  # of all reviews; None if there are none


@cache_per_object
def band_shares(analysis: Analysis) -> list[Band]:
    """Those of the table's bands, and then of the cases without an amount."""
    table, settings = as_table(analysis.results[TABLE.key].rule), analysis.settings
    assert settings.amount_costs is not None
    losses = Losses.of({TABLE.key: table}, analysis.cases, settings.amount_costs, settings.prior)
    count = len(table.rules) + 1
    cases, reviews = np.zeros((2, count))
    for run in losses.runs():
        places = table.band_of(run.cases.columns["amount"])
        places[places < 0] = count - 1
        cases += np.bincount(places, run.shares, count)
        reviews += np.bincount(places, run.shares * (run.zones[TABLE.key][0] == REVIEW_ZONE), count)
    total = float(reviews.sum())
    return [
        Band(each, reviewed / total if total else None)
        for each, reviewed in zip(cases.tolist(), reviews.tolist(), strict=True)
    ]
