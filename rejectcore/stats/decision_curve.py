"""Net benefit by threshold probability (Vickers and Elkin, 2006).

Whoever would act on a case at a risk of t holds a false alarm to be as bad as t/(1 − t) of a miss.
The net benefit of acting on some cases is their true positives less their false positives at that
rate, as a share of all cases. Treating none has a net benefit of 0.
"""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Cases, Floats, Rule, prior_of
from rejectcore.core.chow import scale_of, why_no_chow
from rejectcore.core.outcome import zone_rates

_RARE = 0.05  # a prevalence below which the probabilities under 1% matter


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Each array has the net benefit at each of the `probabilities`."""

    probabilities: Floats
    prior: float
    treat_all: Floats
    # Of treating the cases whose own probability reaches it. Where the scores are no
    # probabilities, it is that of the best cut on these very cases, which flatters.
    model: Floats
    is_hindsight: bool
    # Of treating every case that a rule does not rule out, and only those that it rules in.
    rule_out: Floats | None = None
    rule_in: Floats | None = None
    # The probability and the net benefit at each of the rule's thresholds, where it is one.
    points: tuple[tuple[float, float], ...] = ()


def net_benefit(
    fpr: Floats | float, tpr: Floats | float, prior: float, probability: Floats | float
) -> Floats:
    """Of treating these shares of the negatives and of the positives.

    >>> float(net_benefit(0.25, 0.75, 0.5, 0.5))
    0.25
    """
    return np.asarray(prior * tpr - (1 - prior) * fpr * probability / (1 - probability))


def decision_curve(
    cases: Cases, prior: float | None, rates: Floats | None = None, pair: Rule | None = None
) -> DecisionCurve:
    """`rates` is a rule's 2×3 shares of each class, and `pair` its thresholds if it has but two."""
    curve, prior = cases.curve, prior_of(cases.curve, prior)
    scale = None if why_no_chow(curve, cases.scale) else scale_of(curve, cases.scale)
    percents = np.arange(1.0, 100)
    if prior < _RARE:
        percents = np.append(np.geomspace(min(10 * prior, 0.1), 1, 20)[:-1], percents)
    grid = percents / 100
    points = []
    if scale is None:
        model = np.array(
            [net_benefit(curve.hull.fpr, curve.hull.tpr, prior, t).max() for t in grid]
        )
    else:
        odds, cuts = prior / (1 - prior), percents if scale == "percent" else grid
        if scale == "likelihood_ratio":
            cuts = grid / (1 - grid) / odds
        model = net_benefit(*zone_rates(curve, cuts, cuts)[:, :, 2].T, prior, grid)  # type: ignore[call-arg]
        for cut in sorted({pair.lower, pair.upper} - {np.inf}) if pair else ():
            at = cut / 100 if scale == "percent" else cut
            if scale == "likelihood_ratio" and cut > 0:
                at = cut * odds / (1 + cut * odds)
            if 0 < at < 1:
                fpr, tpr = zone_rates(curve, np.array([cut]), np.array([cut]))[0, :, 2]
                points.append((at, float(net_benefit(fpr, tpr, prior, at))))
    kept, flagged = (None, None) if rates is None else (1 - rates[:, 0], rates[:, 2])
    return DecisionCurve(
        grid,
        prior,
        net_benefit(1.0, 1.0, prior, grid),
        model,
        scale is None,
        None if kept is None else net_benefit(kept[0], kept[1], prior, grid),
        None if flagged is None else net_benefit(flagged[0], flagged[1], prior, grid),
        tuple(points),
    )
