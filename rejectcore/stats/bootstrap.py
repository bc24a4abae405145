"""How steady a rule is: where it lands when it is refitted on resamples of the cases."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rejectcore.core import Cases, CostBatch, Costs, Curve, SortedClass, inputs, oriented
from rejectcore.core.outcome import at_prior, evaluate, expected_cost, rule_rates, zone_rates
from rejectcore.core.types import Floats, Progress
from rejectcore.stats.crossval import Fitter
from rejectcore.stats.folds import Sorted, is_weighted, pooled
from rejectcore.stats.interval import Interval
from rejectcore.stats.lazy_resample import LazyResampler

_LEVEL = 0.95
_BATCH = 250  # resamples revealed together; more would leave the processor's cache
# Where every resample is drawn whole, a longer curve is pooled to this many scores a class.
_MOST_ROWS_DRAWN, _POOLS = 200_000, 1 << 13

# Oriented thresholds (2, refits), and each refit's zone rates on its own resample (refits, 2, 3).
_Batch = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """`lower`, `upper` and `reject_rate` say where 95% of the refits fell, around the fitted
    value. They are not confidence intervals. `cost` is corrected for the optimism of fitting."""

    lower: Interval
    upper: Interval
    reject_rate: Interval
    cost: Interval
    empty_band: float  # the share of refits that rejected nothing
    replicates: int
    thresholds: Floats = field(repr=False)  # each refit's lower and upper threshold


def refit_on_resamples(
    cases: Cases,
    fit: Fitter,
    costs: Costs,
    prior: float,
    *,
    slopes: tuple[float, float] | None = None,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress | None = None,
) -> Bootstrap:
    """Groups are resampled whole. `slopes` says that `fit` touches the hull with such lines."""
    replicates = inputs.whole_number(replicates, "The number of replicates", least=1)
    generator = np.random.default_rng(inputs.whole_number(seed, "The seed", least=0))
    original = curve = cases.curve
    if cases.groups is not None:
        batches = _refits(_regrouped(cases, replicates, generator), fit, cases)
    elif slopes and not is_weighted(curve):
        original = Curve(*pooled(curve), curve.direction)
        batches = _revealed(original, *slopes, replicates, generator)
    else:
        original = Curve(*pooled(curve, _MOST_ROWS_DRAWN, _POOLS), curve.direction)
        batches = _refits(_resamples(original, replicates, generator), fit, cases)

    parts, done = [], 0
    for batch in batches:
        parts.append(batch)
        done += len(batch[1])
        if progress:
            progress(done / replicates)
    cuts = np.concatenate([part[0] for part in parts], axis=1)
    rates = np.concatenate([part[1] for part in parts])

    rule = fit(cases)
    fitted = evaluate(rule, curve, costs, prior=prior)
    on_original = zone_rates(original, cuts[0], cuts[1])
    optimism = expected_cost(on_original - rates, CostBatch.of(costs), prior)
    reject_rates = at_prior(rates, prior)[..., 1].sum(axis=1)
    lowers, uppers = cuts if curve.direction == "higher" else 0.0 - cuts[::-1]
    return Bootstrap(
        lower=_middle(rule.lower, lowers),
        upper=_middle(rule.upper, uppers),
        reject_rate=_middle(fitted.reject_rate, reject_rates),
        cost=_middle(fitted.cost + optimism.mean(), fitted.cost + optimism, "bootstrap optimism"),
        empty_band=float(np.mean(reject_rates == 0)),
        replicates=replicates,
        thresholds=np.column_stack([lowers, uppers]),
    )


def _middle(estimate: float, values: Floats, method: str = "where refits fell") -> Interval:
    """Order statistics, since infinite thresholds cannot be interpolated."""
    outside = math.floor(len(values) * (1 - _LEVEL) / 2)
    low, high = np.sort(values)[[outside, -1 - outside]].tolist()
    return Interval(float(estimate), low, high, _LEVEL, method)


def _revealed(
    curve: Curve, m1: float, m2: float, replicates: int, generator: np.random.Generator
) -> Iterator[_Batch]:
    resampler = LazyResampler(curve)
    for start in range(0, replicates, _BATCH):
        first, second = resampler.touch(m1, m2, min(_BATCH, replicates - start), generator)
        cuts = np.array([first.thresholds, second.thresholds])
        below = np.array([first.shares_below, second.shares_below])
        # A negative slope means that a review beats even the right decision.
        if m1 < 0:
            cuts[0], below[0] = -np.inf, 0
        if m2 < 0:
            cuts[1], below[1] = np.inf, 1
        cuts[1], below[1] = cuts.max(axis=0), below.max(axis=0)
        yield cuts, np.diff(below, axis=0, prepend=0, append=1).transpose(2, 1, 0)


def _refits(resamples: Iterator[Curve], fit: Fitter, cases: Cases) -> Iterator[_Batch]:
    for resample in resamples:
        rule = fit(cases.on_curve(resample))
        yield np.array(oriented(rule))[:, None], rule_rates(rule, resample)[None]


def _resamples(curve: Curve, replicates: int, generator: np.random.Generator) -> Iterator[Curve]:
    for _ in range(replicates):
        negatives, positives = (_redrawn(side, generator) for side in curve.sides)
        yield Curve(negatives, positives, curve.direction)


def _regrouped(source: Cases, replicates: int, generator: np.random.Generator) -> Iterator[Curve]:
    rows = Sorted(source)
    sizes, positives = np.bincount(source.members), np.bincount(source.members, source.is_positive)
    make_up = np.sign(positives) + (positives == sizes)  # all negative, mixed, all positive
    strata = [np.flatnonzero(make_up == each) for each in np.unique(make_up)]
    for _ in range(replicates):
        drawn = np.concatenate([generator.choice(groups, len(groups)) for groups in strata])
        yield rows.curves(np.bincount(drawn, minlength=len(sizes))[source.members])[0]


def _redrawn(side: SortedClass, generator: np.random.Generator) -> SortedClass:
    """A resample as how often each sorted row was drawn, so that it needs no sort."""
    if side.counted and side.weights is not None:
        counts = generator.multinomial(side.cases, side.weights / side.weights.sum())
        kept = counts > 0
        return SortedClass.of_sorted(side.values[kept], counts[kept].astype(float), counted=True)
    times = np.bincount(generator.integers(len(side), size=len(side)), minlength=len(side))
    weights = None if side.weights is None else side.weights.repeat(times)
    return SortedClass.of_sorted(side.values.repeat(times), weights)
