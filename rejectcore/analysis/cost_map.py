"""Which rule wins on held-out cases, over the reject cost and the ratio of the error costs."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.verdict import Verdict, judge, rules_within_cap
from rejectcore.core import Cases, CostBatch, Costs, Floats, InputError, Progress, oriented
from rejectcore.methods import METHODS
from rejectcore.stats.folds import plan_for
from rejectcore.stats.tally import tally

_RATIO_FACTORS = 2.0 ** np.arange(-4, 5)
_COLUMNS = 10
_REJECT_COST_SPAN = 30  # the dearest review on the map over the cheapest


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    costs: Costs
    held_out: dict[str, float]
    verdict: Verdict


@dataclass(frozen=True)
class CostMap:
    """Rows vary the cost of a miss, and columns that of a review. Invalid costs have no cell."""

    ratios: list[float]  # (fn − tp) / (fp − tn)
    reject_costs: list[float]
    cells: list[Cell]
    present: Cell


def winners(analysis: Analysis, progress: Progress | None = None) -> CostMap:
    """All cells share their folds with a validation at the same seed."""
    cases, settings = analysis.parts.tested.alone(), analysis.settings
    plan, given = plan_for(cases, analysis.seed), settings.required_costs
    misses = [given.fn + (given.fn - given.tp) * (factor - 1) for factor in _RATIO_FACTORS.tolist()]
    reject_costs = _reject_costs(given, misses[-1])
    matrices: dict[tuple[int, int], Costs] = {}
    for row, miss in enumerate(misses):
        for column, reject in enumerate(reject_costs):
            with contextlib.suppress(InputError):
                matrices[row, column] = dataclasses.replace(given, fn=miss, reject=reject)

    methods = [each for each in METHODS.usable(cases, settings) if each.follows_costs]
    kinds = [method.key for method in methods]
    batch, present = CostBatch.stack(matrices.values()), list(matrices.values()).index(given)

    def fit(parts: Sequence[Cases]) -> Floats:
        cuts = np.array([method.thresholds(parts[0], settings, batch) for method in methods])
        # Shortened to decimals, as elsewhere, so that this cell repeats the verdict's figures.
        cuts[..., present] = [oriented(method.fit(parts[0], settings)) for method in methods]
        return cuts.transpose(2, 0, 1)

    searched = [rule for rule, method in enumerate(methods) if method.searches]
    sums = tally(
        cases, plan, fit, batch.table, settings.prior, searched=searched, progress=progress
    )
    allowed = rules_within_cap(methods, fit([analysis.cases]), analysis.cases, settings)
    costs = np.array([sums.estimate(pick).value for pick in np.eye(len(kinds))]).T.tolist()
    cells = [
        Cell(*place, matrix, dict(zip(kinds, values, strict=True)), verdict)
        for (place, matrix), values, verdict in zip(
            matrices.items(), costs, judge(sums, methods, allowed), strict=True
        )
    ]
    ratios = [(miss - given.tp) / (given.fp - given.tn) for miss in misses]
    return CostMap(ratios, reject_costs, cells, cells[present])


def _reject_costs(costs: Costs, dearest_miss: float) -> list[float]:
    """The present one among round numbers, up to where no row could gain from a review."""
    floor = max(costs.tp, costs.tn, 0.0)
    miss, alarm = dearest_miss - costs.tp, costs.fp - costs.tn
    top = miss * alarm / (miss + alarm)
    above = costs.reject - floor
    bottom = top / _REJECT_COST_SPAN
    steps = np.geomspace(min(bottom, above) if above > 0 else bottom, max(top, above), _COLUMNS)
    if above > 0:
        steps = np.delete(steps, np.abs(np.log(steps / above)).argmin())
    return sorted({costs.reject, *(floor + float(f"{step:.2g}") for step in steps)})
