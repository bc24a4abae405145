"""A cap on rejects that holds on new data, not only on the sample."""

from scipy.special import betainc

from rejectcore.core import inputs
from rejectcore.core.curve import Curve


def most_events(cases: float, rate: float, risk: float) -> int:
    """The largest k with BinomCDF(k; cases, rate) <= risk, or -1 if there is none.

    >>> [most_events(n, 0.02, 0.05) for n in (148, 149, 236, 313)]
    [-1, 0, 1, 2]
    """
    allowed, too_many = -1, int(cases)
    while too_many - allowed > 1:
        middle = (allowed + too_many) // 2
        if betainc(cases - middle, middle + 1, 1 - rate) <= risk:
            allowed = middle
        else:
            too_many = middle
    return allowed


def effective_cases(curve: Curve, prior: float) -> float:
    """Kish's effective sample size, with the classes weighted to this prior."""
    negatives, positives = curve._negatives.effective_cases, curve._positives.effective_cases
    return 1 / ((1 - prior) ** 2 / negatives + prior**2 / positives)


def cap_on_sample(curve: Curve, prior: float, cap: float, confidence: float) -> float:
    """The share of the sample to allow, so that `cap` holds on new data with this confidence."""
    cap = inputs.share(cap, "The cap on the reject rate", closed=True)
    confidence = inputs.share(confidence, "The confidence of the cap")
    if cap in (0, 1):
        return cap
    cases = round(effective_cases(curve, prior), 6)
    # The search picks among some 1 / cap separate bands, and may pick one that is full by luck.
    return max(most_events(cases, cap, (1 - confidence) * cap), 0) / cases
