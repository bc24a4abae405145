"""A promise about a model and its fallback together: at most so many of all cases end up wrong.

It starts by deferring everything, and answers from the surest case down. Each threshold is tested
in turn, and the walk ends before the first that fails, so no risk is spent on the search.
"""

import numpy as np
from scipy.special import betainc

from rejectcore.core import MEASURES, Cases, Floats
from rejectcore.core.deferral import answering_from
from rejectcore.core.memo import cache_per_object
from rejectcore.core.targets import Targets
from rejectcore.stats.blend import fit_blend
from rejectcore.stats.blended_rule import cut_among
from rejectcore.stats.guarantee import Guarantee, Promise, voided_by
from rejectcore.stats.predictive import fewest_cases
from rejectcore.stats.related import independent_cases


@cache_per_object
def system_guarantee(cases: Cases, targets: Targets) -> Guarantee:
    """Its promise goes by the name "ppv", as that on the answers alone does."""
    assert targets.ppv is not None
    pools, risk = fit_blend(cases.curve, cases.scale).pools, 1 - targets.confidence
    places = pools.lowest.searchsorted(cases.scores * cases.curve.sign, "right") - 1
    weights = np.ones(len(places)) if cases.weights is None else cases.weights
    fallback = cases.columns["fallback"]
    of_model, of_fallback = weights * ~cases.is_positive, weights * np.nan_to_num(fallback, nan=1)

    def at_each_cut(power: int) -> Floats:
        """The errors if the pools below the cut are deferred, from none of them to all."""
        deferred, answered = (
            np.append(0, np.bincount(places, each**power, len(pools)).cumsum())
            for each in (of_fallback, of_model)
        )
        return np.asarray(deferred + answered[-1] - answered)

    errors, squares = at_each_cut(1), at_each_cut(2)
    largest = float(max(weights.max(), of_fallback.max()))
    chances = _chances(errors, squares, weights, largest, targets.ppv, independent_cases(cases))
    # Where the fallback's answers are known only up to some confidence, the walk starts there.
    start = int(places[~np.isnan(fallback)].max()) + 1
    passing = int(np.append(chances[start::-1] <= risk, False).argmin())
    cut = start - passing + 1 if passing else len(pools)
    promise = Promise(
        targets.ppv,
        targets.confidence,
        cases.count,
        fewest_cases(targets.ppv, risk),
        round(errors[cut] / weights.mean()) if passing else None,
        1 - float(errors[min(cut, start)] / weights.sum()),
        None if cases.groups is None else int(cases.members.max()) + 1,
        voided_by(cases, MEASURES["ppv"]),
    )
    rule = answering_from(cut_among(pools, cut, cut), cases.direction)
    return Guarantee(rule, None, None, crossed=False, ppv=promise)


def _chances(
    errors: Floats, squares: Floats, weights: Floats, largest: float, target: float, worth: float
) -> Floats:
    """The test of `weighted_test`, which is the binomial one where all weights are 1."""
    effect = len(weights) / worth
    rights = np.maximum(weights.sum() - errors, 0)
    of_right = effect * (weights @ weights) / weights.sum()
    errors, squares = errors + effect * largest, effect * squares + (effect * largest) ** 2
    of_error = squares / errors
    level = (1 - target) * of_right / ((1 - target) * of_right + target * of_error)
    with np.errstate(invalid="ignore"):
        chances = betainc(rights / of_right, errors / of_error, 1 - level)
    return np.asarray(np.nan_to_num(chances, nan=1.0))
