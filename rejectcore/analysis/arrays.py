"""The library's calls on plain arrays and curves, which take the same path as a file does."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rejectcore.analysis.refits import held_out, resampled
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Costs, Curve, InputError, inputs, roc
from rejectcore.core.types import Direction, Flags, Integers, Scale
from rejectcore.methods import BLENDED, METHODS, ROC
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.crossval import Comparison


def compare_rules(
    y_true: ArrayLike,
    y_score: ArrayLike,
    costs: Costs,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    direction: Direction = "higher",
    prior: float | None = None,
    score_prior: float | None = None,
    max_reject_rate: float | None = None,
    cap_confidence: float | None = None,
    scale: Scale | None = None,
    groups: ArrayLike | None = None,
    is_test: ArrayLike | None = None,
    seed: int = 0,
) -> Comparison:
    """The held-out costs of "roc", "chow", "calibrated", "no_reject" and "blended", with intervals.

    It uses repeated stratified cross-validation, and learns every threshold and calibrator inside
    the training folds. A cap binds the ROC rule and the blended one, so check the others'
    `reject_rate`.

    Parameters
    ----------
    y_true : array-like
        The true classes.
    y_score : array-like
        A number for each case. Only their order matters to a curve.
    costs : Costs
        What each outcome costs.
    pos_label : optional
        The positive class; all others are negative. 0/1, ±1 and booleans need none.
    sample_weight : array-like, optional
        How much each case counts. Rows of weight 0 are left out.
    direction : {"higher", "lower"}
        Which scores point to the positive class.
    prior : float, optional
        The prevalence among your real cases; by default the sample's.
    score_prior : float, optional
        The prevalence at which the probabilities were calibrated.
    max_reject_rate : float, optional
        The largest share of these cases that may go to review.
    cap_confidence : float, optional
        Keeps that cap on new cases with this confidence.
    scale : {"probability", "percent", "likelihood_ratio", "raw"}, optional
        What the scores are; by default probabilities if all lie from 0 to 1, and else raw.
    groups : array-like, optional
        Rows with the same value stay in one fold.
    is_test : array-like of bool, optional
        The rules are tested on these rows, and fitted on the others.
    seed : int
        The same seed gives the same result.

    Returns
    -------
    Comparison
        By key, each rule's `cost`, `low`, `high` and `reject_rate`; "chow" is None where it does
        not apply. `difference(first, second)` is a paired interval.

    Examples
    --------
    >>> from rejectcore import GaussianScenario
    >>> labels, scores = GaussianScenario(noise="uniform", level=0.5).sample()
    >>> rules = compare_rules(labels, scores, Costs(fp=5, fn=10, reject=1))
    >>> rules.difference("roc", "chow").high < 0
    True
    """
    settings = Settings(
        costs=costs,
        prior=prior,
        score_prior=score_prior,
        max_reject_rate=max_reject_rate,
        cap_confidence=cap_confidence,
        rule=ROC.key,
    )
    curve = roc(
        y_true, y_score, pos_label=pos_label, sample_weight=sample_weight, direction=direction
    )
    cases = Cases.of_curve(curve, scale=scale)
    if groups is not None or is_test is not None:
        scores = inputs.numbers(y_score, "scores")
        is_positive, rows = inputs.positive_flags(y_true, pos_label), len(scores)
        columns: dict[str, Any] = {} if groups is None else {"group": _group_codes(groups, rows)}
        columns |= {} if is_test is None else {"split": _test_flags(is_test, rows)}
        columns |= {} if sample_weight is None else {"weight": inputs.weights(sample_weight, rows)}
        cases = Cases(is_positive, scores, columns, direction=direction, scale=scale)
        cases = cases if cases.weights is None else cases.take(cases.weights > 0)
    methods = sorted(METHODS.from_costs, key=lambda each: each is BLENDED)
    seed = inputs.whole_number(seed, "The seed", least=0)
    return held_out(cases, settings, methods, seed=seed).comparison


def bootstrap(
    curve: Curve,
    costs: Costs,
    *,
    prior: float | None = None,
    max_reject_rate: float | None = None,
    cap_confidence: float | None = None,
    replicates: int = 1000,
    seed: int = 0,
) -> Bootstrap:
    """Refits the ROC rule on stratified resamples. Counts are resampled as cases.

    The cost's range is the fitted cost plus the quantiles of (a refit's cost on the original
    cases − its cost on its resample). The interval of `compare_rules` covers more reliably.

    Parameters
    ----------
    curve : Curve
        The cases, from `roc` or `roc_from_counts`.
    costs : Costs
        What each outcome costs.
    prior : float, optional
        The prevalence among your real cases; by default the sample's.
    max_reject_rate : float, optional
        The largest share of these cases that may go to review.
    cap_confidence : float, optional
        Keeps that cap on new cases with this confidence.
    replicates : int
        How many resamples.
    seed : int
        The same seed gives the same result.

    Returns
    -------
    Bootstrap
        The ranges `lower`, `upper`, `reject_rate` and `cost`, and the share `empty_band`.

    Examples
    --------
    >>> from rejectcore import GaussianScenario, roc
    >>> spread = bootstrap(roc(*GaussianScenario().sample()), Costs(fp=10, fn=10, reject=3))
    >>> spread.lower.low < 0.3 < spread.lower.high
    True
    """
    cases = Cases.of_curve(curve)
    settings = Settings(
        costs=costs,
        prior=prior,
        max_reject_rate=max_reject_rate,
        cap_confidence=cap_confidence,
        rule=ROC.key,
    )
    return resampled(cases, settings, ROC, replicates=replicates, seed=seed)


def _group_codes(groups: ArrayLike, rows: int) -> Integers:
    values = inputs.column(groups, "groups")
    inputs.same_length(rows, values, "groups")
    codes: dict[object, int] = {}
    found = np.empty(rows, np.int64)
    for row, value in enumerate(values.tolist()):
        if inputs.is_missing(value):
            raise InputError(
                f"The group is missing in {inputs.row_name(row)}",
                "give that row a group of its own",
            )
        found[row] = codes.setdefault(value, len(codes))
    return found


def _test_flags(is_test: ArrayLike, rows: int) -> Flags:
    values = inputs.column(is_test, "test flags")
    inputs.same_length(rows, values, "test flags")
    if values.dtype != np.bool_:
        for row, value in enumerate(values.tolist()):
            if inputs.is_missing(value) or value not in (0, 1):
                raise InputError(
                    f"is_test holds {inputs.shown(value)} in {inputs.row_name(row)}",
                    "give True for the rows that test the rules, and False for those that fit them",
                )
    return values.astype(np.bool_)
