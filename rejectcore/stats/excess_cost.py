"""What rules are expected to cost on the blended curve, and the least that any could.

Here costs count from the cheapest outcome of each class, so that none is below 0 and the ratio of
two has a meaning even where right decisions earn something.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from rejectcore.core import Cases, CostBatch, Floats, Rule, prior_of
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AnyRule, as_table
from rejectcore.core.cap import SHARE_ROUNDING, window_minima
from rejectcore.core.cuts import Cuts
from rejectcore.core.rule import oriented
from rejectcore.core.types import Integers
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.blend import Blend, fit_blend
from rejectcore.stats.blended_rule import running_sums


@dataclass(frozen=True, eq=False)
class ExpectedClasses:
    """The negatives and positives that the blended curve expects below each cut of the scores."""

    blend: Blend
    below: Floats  # shares of all cases, with shape (2, cuts)
    capped_below: Floats  # the share of the cases below each cut, as a cap counts them

    @staticmethod
    def of(cases: Cases, prior: float | None) -> "ExpectedClasses":
        blend, counted = fit_blend(cases.curve, cases.scale), cases.as_the_cap_counts(prior).curve
        share, counted_share = prior_of(cases.curve, prior), prior_of(counted, prior)
        sizes = np.array([1 - share, share]) @ blend.pools.shares
        # The cap may count rows whose scores are below those of every labelled case.
        cuts = Cuts.below(*counted.sides, np.append(-np.inf, blend.pools.lowest[1:]))
        return ExpectedClasses(
            blend,
            running_sums(sizes * _chances(blend, share)),
            (1 - counted_share) * cuts.tnr + counted_share * cuts.fnr,
        )

    def cost(self, rule: Rule, costs: CostBatch) -> Floats:
        """The rule's cost per case under each matrix."""
        zones = np.diff(self.below[:, [0, *self._cuts(rule), -1]])
        return np.asarray((zones * _above_cheapest(costs.table)).sum(axis=(1, 2)))

    def share_reviewed(self, rule: Rule) -> float:
        first, last = self.capped_below[self._cuts(rule)]
        return float(last - first)

    def least_cost(self, costs: CostBatch, cap: float | None, *, defers: bool) -> Floats:
        """Under each matrix, the cost of the cheapest pair of cuts that keeps the cap.

        A rule that `defers` has no negative zone.
        """
        count = len(self.capped_below)
        firsts = np.arange(1 if defers else count)
        room = 2 if cap is None else cap + SHARE_ROUNDING
        lasts = self.capped_below.searchsorted(self.capped_below[firsts] + room, "right") - 1
        least = []
        for table in _above_cheapest(costs.table):
            negative, review, positive = table.T @ self.below
            as_lower, as_upper = negative - review, review + (positive[-1] - positive)
            least.append((as_lower[firsts] + window_minima(as_upper, firsts, lasts)).min())
        return np.array(least)

    def _cuts(self, rule: Rule) -> Integers:
        return _first_pools(self.blend, np.array(oriented(rule)))


@dataclass(frozen=True, eq=False)
class ExpectedAmounts:
    """The same for costs that grow with an amount, with the cases in the order of their amounts."""

    blend: Blend
    amounts: Floats  # ascending, after a −1 for each case that has none
    pools: Integers
    expected: Floats  # each case's share of all, then times its amount, by class: (4, cases)

    @staticmethod
    def of(cases: Cases, prior: float | None) -> "ExpectedAmounts":
        blend, share = fit_blend(cases.curve, cases.scale), prior_of(cases.curve, prior)
        amounts = np.where(cases.columns["amount"] >= 0, cases.columns["amount"], -1.0)
        pools = blend.pools.lowest.searchsorted(cases.scores * cases.curve.sign, "right") - 1
        labels = cases.is_positive.astype(np.int64)
        weights = np.ones(len(labels)) if cases.weights is None else cases.weights
        sizes = weights * (np.array([1 - share, share]) / np.bincount(labels, weights, 2))[labels]
        classes = sizes * _chances(blend, share)[:, pools]
        expected = np.concatenate([classes, classes * filled_amounts(cases)])
        order = amounts.argsort()
        return ExpectedAmounts(blend, amounts[order], pools[order], expected.take(order, 1))

    def zones(self, rule: AnyRule) -> Floats:
        """What lies in each zone, laid out as `AmountCosts.tables`."""
        table, zones = as_table(rule), np.zeros((4, 3))
        starts = self.amounts.searchsorted([*table.starts, np.inf])
        if isinstance(rule, Rule):
            starts[0] = 0
        # A table sends the cases without an amount to review.
        zones[:, 1] = self.expected[:, : starts[0]].sum(axis=1)
        for start, end, pair in zip(starts[:-1], starts[1:], table.rules, strict=True):
            first, last = _first_pools(self.blend, np.array(oriented(pair)))
            pools = self.pools[start:end]
            inside = np.array([pools < first, (first <= pools) & (pools < last), last <= pools])
            zones += self.expected[:, start:end] @ inside.T.astype(np.float64)
        return zones.reshape(2, 2, 3)

    def cost(self, rules: Sequence[Floats], costs: AmountCosts) -> Floats:
        """The cost per case of each of some rules, given their `zones`."""
        floor = 0.0
        for label, (fixed, rates) in enumerate(costs.tables.transpose(1, 0, 2)):
            floor += (np.column_stack([fixed, rates]) @ self.expected[label::2]).min(axis=0).sum()
        return np.asarray((np.array(rules) * costs.tables).sum(axis=(1, 2, 3)) - floor)


def _chances(blend: Blend, prior: float) -> Floats:
    """Each pool's chance of a negative, and of a positive."""
    log_odds = blend.log_ratios + logit(prior)
    return np.asarray(expit([-log_odds, log_odds]))


def _first_pools(blend: Blend, thresholds: Floats) -> Integers:
    """A pool that a threshold divides goes with its lowest score."""
    pools = blend.pools
    return np.where(thresholds == np.inf, len(pools), pools.lowest.searchsorted(thresholds))


def _above_cheapest(tables: Floats) -> Floats:
    return np.asarray(tables - tables.min(axis=-1, keepdims=True))
