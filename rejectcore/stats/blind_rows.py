"""Rows that no label stands for: their share of each zone, and bounds on their cost."""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Cases, Costs, Floats
from rejectcore.core.amount_costs import AmountCosts, tables_of
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.capacity import zone_shares

_MOST_ROWS = 100_000  # an even sample of more bounds the cost as well


def on_all_rows(table: Floats, rule: AnyRule, cases: Cases, prior: float | None) -> Floats:
    """A 2×3 table of the labelled cases, with each zone scaled to its share of all the rows.

    Rows of which no label tells count as decided rightly, so the table holds only known errors.
    """
    if (counted := cases.for_shares(prior)) is cases:
        return table
    shares, seen = zone_shares(rule, counted, None), table.sum(axis=0)
    unknown = np.where(seen > 0, np.minimum(blind_shares(rule, cases), shares), shares)
    filled = table * (shares - unknown) / np.where(seen > 0, seen, 1)
    return np.asarray(filled + unknown * [[1, 0.5, 0], [0, 0.5, 1]])


def blind_shares(rule: AnyRule, cases: Cases) -> Floats:
    """The blind rows in each zone, as shares of all rows."""
    if (blind := cases.blind) is None:
        return np.zeros(3)
    weights = np.bincount(zones_of_cases(rule, blind), blind.weights, 3)
    return np.asarray(weights / weights.sum() * cases.blind_share)


@dataclass(frozen=True, eq=False)
class BlindLosses:
    """What each blind row costs in each zone, at its least and its most chance of a positive."""

    rows: Cases
    losses: Floats  # times the row's share of all rows, with shape (2, zones, rows)

    def under(self, rule: AnyRule) -> Floats:
        zones = zones_of_cases(rule, self.rows)
        return np.asarray(self.losses[:, zones, np.arange(len(zones))])

    @staticmethod
    def bounds(losses: Floats) -> tuple[float, float]:
        """Of a sum of `under`: a loss is linear in the chance, so it is extreme at an end."""
        return float(losses.min(axis=0).sum()), float(losses.max(axis=0).sum())


def blind_losses(cases: Cases, costs: Costs | AmountCosts) -> BlindLosses:
    assert cases.blind is not None
    rows = _sampled(cases.blind)
    weights = np.ones(len(rows.scores)) if rows.weights is None else rows.weights
    fixed, rates = tables_of(costs)[..., None]
    by_class = fixed + rates * (filled_amounts(rows) if rates.any() else 0)
    chances = np.array([rows.columns["least"], rows.columns["most"]], np.float64)[:, None]
    losses = (1 - chances) * by_class[0] + chances * by_class[1]
    return BlindLosses(rows, losses * weights / weights.sum() * cases.blind_share)


@cache_per_object
def _sampled(rows: Cases) -> Cases:
    step = -(-len(rows.scores) // _MOST_ROWS)
    return rows.without().take(np.arange(len(rows.scores)) % step == 0)
