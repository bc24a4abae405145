"""One rule's result for each value of a column. The rule stays the same for everybody."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, CostBatch, Flags, Floats, Integers
from rejectcore.core.amount_rule import AnyRule, zones_of_cases
from rejectcore.core.segments import Segments
from rejectcore.core.unsorted_class import chunks
from rejectcore.stats.binned_amounts import filled_amounts
from rejectcore.stats.interval import Interval
from rejectcore.stats.limits import Limit, judge_limits
from rejectcore.stats.sample import Related, Share
from rejectcore.stats.segments import Gap, Segmented, gaps_among, shares_of
from rejectcore.stats.variance import LEVEL
from rejectcore.stats.zones import wilson

MOST_SHOWN, MOST_PERIODS_SHOWN = 12, 24
MOST_TESTED = 200  # the largest. Each more would weaken every test, and slow a slider.


@dataclass(frozen=True, eq=False)
class Segment:
    """The cases with one value, or with several together."""

    values: tuple[str | None, ...]
    cases: int
    counts: Floats  # 2×3, weighted, as the file has them. A case without a score is reviewed.
    unlabelled: Floats  # by decision
    shares: dict[str, Share | None]  # at the prior
    cost: Interval | None
    limits: tuple[Limit, ...]

    def interval(self, measure: str) -> Interval | None:
        if measure == "cost":
            return self.cost
        share = self.shares[measure]
        return wilson(share.value, share.cases, LEVEL) if share else None

    @property
    def broken(self) -> list[Limit]:
        return [each for each in self.limits if each.is_broken]


@dataclass(frozen=True, eq=False, kw_only=True)
class Breakdown:
    rule: AnyRule
    cases: Cases
    settings: Settings
    prior: float | None = None  # that the classes are weighted to
    checks: int = 1  # the runs that share the risk of a false alarm
    is_fitted: bool = True  # whether the rule came from these very cases
    untrusted: tuple[int, ...] = ()  # the zones whose labels say nothing of their other cases
    has_own_weights: bool = True  # false where any weights only correct for chosen labels
    like: Related | None = None  # how the rows are related, if the cases have no groups to tell

    @property
    def by(self) -> Segments:
        assert self.cases.segments is not None
        return self.cases.segments

    @property
    def compared(self) -> tuple[str, ...]:
        """What the rule does, as against what the cases are. A gap is sought in these."""
        errors = ("errors",) if self.settings.defer else ("misses", "false_alarms")
        return ("reviewed", *errors) if self.has_labels else ("reviewed",)

    @property
    def measures(self) -> tuple[str, ...]:
        if not self.has_labels:
            return self.compared
        measures = ("prevalence", *self.compared)
        return measures if self._prices is None else (*measures, "cost")

    @cached_property
    def has_labels(self) -> bool:
        return bool((self._cells < 8).any())

    @cached_property
    def segments(self) -> list[Segment]:
        """One segment for each value that occurs, in the order of the values."""
        return [*map(self.segment, range(len(self._values)))]

    def segment(self, at: int) -> Segment:
        return self.tested.get(at) or self._each.segment(at, (self._values[at],))

    @cached_property
    def tested(self) -> dict[int, Segment]:
        largest = sorted(self._by_size[:MOST_TESTED])
        risks = self.checks * len(largest)
        return {at: self._each.segment(at, (self._values[at],), risks) for at in largest}

    @cached_property
    def whole(self) -> Segment:
        return self._together(range(len(self._values)))

    @cached_property
    def gaps(self) -> list[Gap]:
        """The gaps between segments, the largest first. A single segment has none."""
        shares = {at: each.shares for at, each in self.tested.items()}
        return gaps_among(self._each.segmented, shares, self.compared, self.checks)

    @cached_property
    def shown(self) -> list[Segment]:
        """The smallest values fold together, or the earliest periods.

        The largest gap, a broken limit and the missing value stay in view.
        """
        order, most = self._by_size, MOST_SHOWN
        if self.by.period:
            order, most = sorted(order, reverse=True), MOST_PERIODS_SHOWN
        if len(order) > most:
            notable = {gap.segment for gap in self.gaps[:1]}
            notable |= {at for at in order if self._values[at] is None}
            is_broken = {at for at, each in self.tested.items() if each.broken}
            order = sorted(order, key=lambda at: (at not in notable, at not in is_broken))
            most -= 1
        kept, folded = order[:most], order[most:]
        is_by_size = not (self.by.period or self.by.are_bands)
        sizes = self._each.sizes
        kept.sort(key=lambda at: (self._values[at] is None, -sizes[at] if is_by_size else 0, at))
        rows, rest = [*map(self.segment, kept)], [self._together(folded)] if folded else []
        return [*rest, *rows] if self.by.period else [*rows, *rest]

    def _together(self, places: Sequence[int]) -> Segment:
        codes = np.isin(self._coded[1], places).astype(np.int64)
        return _Counted(self, codes, 2).segment(1, tuple(self._values[at] for at in sorted(places)))

    @cached_property
    def _rows(self) -> Cases:
        """The cases. Of very many, those that differ in nothing that is measured become one row."""
        cases = self.cases
        is_by_amount = self.settings.amount_costs is not None
        if not cases.is_long or is_by_amount or cases.columns.keys() & {"weight", "group"}:
            return cases
        size = 12 * len(self.by.values)
        counts, standing_for = np.zeros(size), np.zeros(size, np.int64)
        for chunk in chunks(len(cases.scores)):
            kinds = 12 * cases.columns["by"][chunk] + _cells_of(self.rule, cases, chunk)
            counts += np.bincount(kinds, minlength=size)
            standing_for[kinds] = chunk.start + np.arange(len(kinds))
        few = cases.picked(lambda values: values[standing_for[counts > 0]])
        return replace(few, columns={**few.columns, "weight": counts[counts > 0]}, is_counted=True)

    @cached_property
    def _coded(self) -> tuple[Flags, Integers]:
        """Which values some case has, and each row's place among those."""
        codes, weights = self._rows.columns["by"], self._rows.weights
        is_present = np.bincount(codes, weights, len(self.by.values)) > 0
        return is_present, np.maximum(is_present.cumsum() - 1, 0)[codes]

    @cached_property
    def _values(self) -> list[str | None]:
        return [self.by.values[at] for at in np.flatnonzero(self._coded[0])]

    @cached_property
    def _each(self) -> "_Counted":
        return _Counted(self, self._coded[1], len(self._values))

    @cached_property
    def _by_size(self) -> list[int]:
        return [*map(int, np.argsort(-self._each.sizes, kind="stable"))]

    @cached_property
    def _written_cells(self) -> Integers:
        return _cells_of(self.rule, self._rows, slice(None))

    @cached_property
    def _cells(self) -> Integers:
        cells = self._written_cells
        return np.where(np.isin(cells % 4, self.untrusted), 8 + cells % 4, cells)

    @cached_property
    def _prices(self) -> Floats | None:
        """What each outcome costs: in every row, or with amounts in each."""
        if self.settings.has_fallback:  # a review's cost then differs from case to case
            return None
        if self.settings.amount_costs and self.cases.has_amounts:
            return self.settings.amount_costs.at(filled_amounts(self.cases)).table
        costs = self.settings.costs
        return None if costs is None else CostBatch.of(costs).table[0]


def breakdown_of(
    rule: AnyRule, cases: Cases, settings: Settings, *, is_fitted: bool = True
) -> Breakdown:
    """Rows without a label count too, so that each segment's share in review is the file's own."""
    if cases.all_rows is None or (settings.prior is not None and cases.blind is None):
        return Breakdown(
            rule=rule, cases=cases, settings=settings, prior=settings.prior, is_fitted=is_fitted
        )
    rows = replace(cases.all_rows, segments=cases.segments)
    blind = cases.blind
    blind_zones = () if blind is None else tuple(np.unique(zones_of_cases(rule, blind)).tolist())
    return Breakdown(
        rule=rule,
        cases=_weighted_within_zones(rule, rows),
        settings=settings,
        is_fitted=is_fitted and cases.blind is None,
        untrusted=blind_zones,
        has_own_weights=rows.weights is not None,
    )


def _weighted_within_zones(rule: AnyRule, rows: Cases) -> Cases:
    """Corrects for chosen labels inside each segment's zone, whose total weight stays as it is."""
    if (factors := rows.columns.get("label_weight")) is None:
        return rows
    weights = np.ones(len(factors)) if rows.weights is None else rows.weights
    cells = 4 * rows.columns["by"].astype(np.int64) + zones_of_cases(rule, rows)
    labelled = weights * rows.is_labelled
    corrected = np.bincount(cells, labelled * factors)
    scale = np.bincount(cells, labelled) / np.where(corrected > 0, corrected, 1)
    weights = np.where(rows.is_labelled, weights * factors * scale[cells], weights)
    return replace(rows, columns={**rows.columns, "weight": weights}, known_curve=None)


def _cells_of(rule: AnyRule, cases: Cases, rows: slice) -> Integers:
    """Each row's label and decision, as its place in a `Sample`'s table."""
    labels = np.where(cases.is_labelled[rows], cases.is_positive[rows], 2)
    return np.asarray(4 * labels + zones_of_cases(rule, cases, rows))


class _Counted:
    """The cases under one numbering of their segments."""

    def __init__(self, breakdown: Breakdown, codes: Integers, size: int) -> None:
        cases, prices, like = breakdown._rows, breakdown._prices, breakdown.like
        self.breakdown = breakdown
        self.segmented = Segmented(cases, breakdown._cells, codes, size, breakdown.prior, like)
        self.counts = replace(self.segmented, cells=breakdown._written_cells).sums(cases.weights)
        each_row = cases.weights if cases.weights is None or cases.is_counted else cases.weights > 0
        self.sizes = np.bincount(codes, each_row, size).astype(np.int64)
        costs = breakdown.settings.costs
        effect = like.effect_on_cost(costs) if like and costs else 1.0
        self.costs = [None] * size if prices is None else self.segmented.costs(prices, effect)

    def segment(self, at: int, values: tuple[str | None, ...], risks: int = 0) -> Segment:
        """Its limits are judged if it is one of so many `risks` of a false alarm."""
        settings, sample = self.breakdown.settings, self.segmented.sample(at)
        targets, cap = settings.targets.asked if settings.targets else {}, settings.max_reject_rate
        if settings.has_fallback and settings.defer:  # that promise is not about the answers alone
            targets = {}
        limits = judge_limits(targets, cap, sample, checks=risks, is_whole=True) if risks else ()
        shares = shares_of(sample, [name for name in self.breakdown.measures if name != "cost"])
        counts = self.counts[at, :, :3]
        size = int(self.sizes[at])
        return Segment(values, size, counts[:2], counts[2], shares, self.costs[at], limits)
