"""What a rule did on the data that it came from, which is what to expect of it later."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Cases, Curve, Floats, Progress, prior_of
from rejectcore.core.history import UNKNOWN
from rejectcore.core.outcome import at_prior
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.sample import Related, Sample, sample_of
from rejectcore.wording import time_of

Row = tuple[float, float, float]
_LABELLED = np.ix_(*[[0, 1, 2, 4, 5, 6]] * 2)  # the 2×3 table among a sample's twelve cells


@dataclass(frozen=True)
class ZoneCounts:
    """The weighted cases of each true class that were decided negative, reject and positive."""

    negatives: Row
    positives: Row

    @staticmethod
    def of(counts: Floats) -> "ZoneCounts":
        negatives, positives = (
            (_short(first), _short(second), _short(third)) for first, second, third in counts
        )
        return ZoneCounts(negatives, positives)

    @property
    def counts(self) -> Floats:
        """The 2×3 table, laid out as in an `Outcome`."""
        return np.array([self.negatives, self.positives], np.float64)

    @property
    def rates(self) -> Floats:
        """Shares of each class: both rows sum to 1."""
        rates: Floats = self.counts / self.counts.sum(axis=1, keepdims=True)
        return rates

    def table(self, prior: float) -> Floats:
        """Shares of all cases."""
        return at_prior(self.rates, prior)


@dataclass(frozen=True)
class HeldOutCost:
    mean: float  # per case
    variance: float  # of that mean, so its root is the standard error


@dataclass(frozen=True, kw_only=True)
class History:
    """How the fitting file differed from a plain random sample."""

    labelled_by: str | None = None  # what chose its labels, as it reads in a sentence
    blind_zones: tuple[int, ...] = ()  # that hold rows for which no label stood
    cost_bounds: tuple[float, ...] = ()  # in place of a held-out cost, with such rows
    voided: tuple[str, ...] = ()  # the targets that have their threshold, and no promise
    drift: str | None = None  # what changed with time, such as "scores"
    fitted_from: str | None = None  # where only the latest cases were fitted on
    tested_on: Literal["split", "latest"] | None = None
    # Of that part: its prior, and its effective negatives and positives.
    tested: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Expected:
    prior: float  # the given one, or else the sample's
    cases: tuple[int, int]  # negatives and positives, unweighted
    effective_cases: tuple[float, float]  # Kish's, which weights make smaller
    fitted: ZoneCounts
    held_out: ZoneCounts | None = None  # absent with too few cases to hold any out
    held_out_cost: HeldOutCost | None = None  # absent also without costs
    # For each two cells of `fitted`, a group's shares of all cases in them multiplied, and summed.
    group_products: tuple[tuple[float, ...], ...] | None = None
    unscored: float = 0  # the share of rows without a score, which the counts leave out
    capacity: float | None = None  # the share that the cap counts, where it is not `reject_rate`
    commonest: float | None = None  # the share of cases with the median score
    median_amount: float | None = None
    history: History = History()

    @property
    def held_out_prior(self) -> float:
        return self.history.tested[0] if self.history.tested else self.prior

    @property
    def share_under_cap(self) -> float:
        return self.reject_rate if self.capacity is None else self.capacity

    @property
    def reject_rate(self) -> float:
        """The share reviewed on the fitting data."""
        return float(self.fitted.table(self.prior)[:, 1].sum())

    @property
    def related(self) -> Related | None:
        if self.group_products is None:
            return None
        rows, products = Sample.of(self.fitted.counts, self.effective_cases), np.zeros((12, 12))
        products[_LABELLED] = self.group_products
        return replace(rows, related=Related(rows, products)).at_prior(self.prior).related


def expected_of(analysis: Analysis) -> Expected:
    cases, curve, capacity = analysis.cases, analysis.cases.curve, analysis.capacity
    counts_otherwise = cases.cap_counts_rows or any(cases.unscored)
    prior, counts, sizes = _as_counted(
        cases, analysis.chosen.table, analysis.chosen.counts, analysis
    )
    return Expected(
        prior=prior,
        cases=(curve.negatives, curve.positives),
        effective_cases=sizes,
        fitted=ZoneCounts.of(counts),
        group_products=_group_products(analysis),
        unscored=_short(cases.unscored_share(analysis.prior)),
        capacity=_short(capacity.share) if capacity and counts_otherwise else None,
        commonest=_share_at_median(curve),
        median_amount=cases.median_amount if analysis.settings.amount_costs else None,
        history=_history(analysis),
    )


def _as_counted(
    cases: Cases, table: Floats, counts: Floats, analysis: Analysis
) -> tuple[float, Floats, tuple[float, float]]:
    """The prior, the counts and the classes' effective sizes, with each zone at its real share."""
    stated, fewer = analysis.settings.prior, min(cases.rows / cases.count, 1)
    negatives, positives = (_short(side.effective_cases * fewer) for side in cases.curve.sides)
    if cases.for_shares(stated) is cases:
        return prior_of(cases.curve, stated), counts, (negatives, positives)
    return _short(table[1].sum()), table * cases.rows, (negatives, positives)


def _history(analysis: Analysis) -> History:
    cases, parts = analysis.cases, analysis.parts
    start = parts.start_of_latest if parts.is_recent else None
    is_date = cases.drift and analysis.source.columns["time"].dtype.kind == "M"
    changed = [name for name, changes in asdict(cases.drift).items() if changes]
    return History(
        labelled_by=(cases.selection.by or UNKNOWN) if cases.selection else None,
        blind_zones=tuple(analysis.blind_zones),
        voided=tuple(analysis.chosen.voided_targets),
        drift=" and ".join(changed) or None,
        fitted_from=None if start is None else time_of(start, bool(is_date)),
    )


def _share_at_median(curve: Curve) -> float:
    """The share of cases with the median score, which is the commonest where most tie."""
    larger = max(curve.sides, key=lambda side: side.cases)
    median = larger.values[larger.rows_at(np.array([0.5]))]
    first, last = (larger.mass_below(larger.position(median, end)) for end in ("left", "right"))
    return float(f"{(last - first)[0] / larger.mass:.3g}")


def _group_products(analysis: Analysis) -> tuple[tuple[float, ...], ...] | None:
    if analysis.cases.groups is None:
        return None
    sample = sample_of(analysis.rule, analysis.cases)
    assert sample.related is not None
    products = sample.related.products[_LABELLED] / sample.weights.sum() ** 2
    return tuple(tuple(float(f"{each:.6g}") for each in row) for row in products)


def with_held_out(expected: Expected, analysis: Analysis, progress: Progress | None) -> Expected:
    """Adds what the adopted method does on cases that had no part in fitting it."""
    settings, kind, parts = analysis.settings, analysis.settings.kind, analysis.parts
    if not settings.method.can_be_held_out:
        return expected
    # Only the adopted rule is refitted, but a pair by amount is fitted with the table in view.
    results = analysis.results if settings.amount_costs else {kind: analysis.chosen}
    try:  # on the same folds, whatever the seed
        evidence = analysis.hold_out_only(results, {}, 0, progress)
    except TooFewCases:
        return expected
    if kind not in evidence:
        return expected
    found, history = evidence.cost(kind), expected.history
    table, counts = evidence.table(kind), evidence.counts(kind)
    prior, counts, sizes = _as_counted(parts.test, table, counts, analysis)
    if parts.tested_on:
        history = replace(history, tested_on=parts.tested_on, tested=(prior, *sizes))
    if found.is_bounds:
        history = replace(history, cost_bounds=(_short(found.low), _short(found.high)))
    cost = HeldOutCost(_short(found.estimate), _short(evidence.variance(kind)))
    return replace(
        expected,
        held_out=ZoneCounts.of(counts),
        held_out_cost=cost if settings.has_costs and not found.is_bounds else None,
        history=history,
    )


def _short(number: float) -> float:
    """Twelve digits keep the file readable, and alike whatever the order of a sum."""
    return float(number) if float(number).is_integer() else float(f"{number:.12g}")
