"""What only a validation asks of an analysis: its targets and its menu on held-out cases."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from rejectcore.analysis import refits
from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.result import Result
from rejectcore.core import MEASURES, Floats, Progress
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.memo import cache_per_object
from rejectcore.methods import BLENDED, CALIBRATED, CAPACITY, CHOW, ROC
from rejectcore.methods.method import Method
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.interval import Interval
from rejectcore.stats.zones import wilson

_REPLICATES = 1000
# Weights and groups make every resample a pass over the rows, and a blend is a fit of several
# models, so long files get fewer.
_FEWER_REPLICATES, _MANY_ROWS, _MANY_TO_BLEND = 200, 200_000, 2000


@dataclass(frozen=True)
class TargetCheck:
    """How a rule met one target on held-out cases."""

    measure: str  # a key of `MEASURES`
    target: float
    held_out: Interval


def target_checks(analysis: Analysis, result: Result | None) -> list[TargetCheck]:
    """For each target but those that the rule was fitted to and could not promise."""
    evidence, targets = analysis.held_out, analysis.settings.targets
    if result is None or targets is None or evidence is None or result.kind not in evidence:
        return []
    counts, cases = evidence.counts(result.kind), np.array(evidence.effective_cases)
    checks = []
    for name, target in targets.asked.items():
        measure = MEASURES[name]
        is_known = not evidence.has_bounds or measure.zone not in analysis.blind_zones
        if name not in result.unmet_targets and measure.whole(counts) and is_known:
            size = cases[measure.label]
            if measure.is_predictive:
                size = cases @ (counts[:, measure.zone] / counts.sum(axis=1))
            checks.append(TargetCheck(name, target, wilson(measure.of(counts), size)))
    return checks


@cache_per_object
def menu_tables(analysis: Analysis) -> list[Floats]:
    """Each row of the menu on held-out cases, as 2×3 shares."""
    fits = {
        str(offer.miss_weight): partial(
            CAPACITY.fit, problem=replace(analysis.settings, miss_weight=offer.miss_weight)
        )
        for offer in analysis.menu
    }
    evidence = analysis.hold_out(fits)
    return [evidence.table(key) for key in fits]


def tested_rules(analysis: Analysis) -> dict[str, AnyRule]:
    """The thresholds that the held-out cases judged."""
    evidence, results = analysis.hold_out(), analysis.tested_results
    return {
        key: results[key].rule for key in analysis.all_results if key in evidence and key in results
    }


def miscalibration(analysis: Analysis) -> tuple[Method, Interval] | None:
    """What Chow's rule costs more than a rule that repairs the probabilities, and that rule.

    That is calibrated Chow, unless its logistic curve suits the scores so badly that the ROC rule,
    which amounts to isotonic calibration, is clearly cheaper.
    """
    evidence = analysis.held_out
    if evidence is None or CHOW.key not in evidence or CALIBRATED.key not in evidence:
        return None
    repair = ROC if evidence.saving(ROC.key, CALIBRATED.key).low > 0 else CALIBRATED
    return repair, evidence.saving(repair.key, CHOW.key)


def paired_differences(analysis: Analysis) -> list[tuple[str, str, Interval]]:
    """The cheaper rule, the dearer one and the saving. Rules not from costs meet only the best."""
    evidence, methods, advice = (
        analysis.hold_out(),
        analysis.settings.methods,
        analysis.recommendation,
    )
    keys = [key for key in analysis.all_results if key in evidence and analysis.settings.has_costs]
    ranked = sorted(keys, key=lambda key: evidence.cost(key).estimate)
    best = advice.use if advice else methods.recommended
    return [
        (cheaper, dearer, evidence.saving(cheaper, dearer))
        for cheaper, dearer in combinations(ranked, 2)
        if best in (cheaper, dearer)
        or (methods[cheaper].follows_costs and methods[dearer].follows_costs)
    ]


def has_clear_winner(analysis: Analysis) -> bool:
    """Whether, within the cap, one rule from the costs beats every one that decides otherwise."""
    evidence, results = analysis.hold_out(), analysis.all_results
    keys = [key for key, each in results.items() if each.method.follows_costs and each.keeps_cap]
    if not keys or evidence.has_too_few:
        return False
    best = min(keys, key=lambda key: evidence.cost(key).estimate)
    others = (key for key in keys if not np.allclose(evidence.counts(key), evidence.counts(best)))
    return all(evidence.is_beyond_chance(evidence.saving(best, key)) for key in others)


def steadiness(analysis: Analysis, method: Method, progress: Progress | None = None) -> Bootstrap:
    """Where one rule lands on resamples of all the cases."""
    cases = analysis.cases.alone()
    slow = (cases.groups is not None or is_weighted(cases.curve)) and cases.count > _MANY_ROWS
    slow |= method is BLENDED and cases.count > _MANY_TO_BLEND
    replicates = _FEWER_REPLICATES if slow else _REPLICATES
    return refits.resampled(
        cases,
        analysis.settings,
        method,
        replicates=replicates,
        seed=analysis.seed,
        progress=progress,
    )
