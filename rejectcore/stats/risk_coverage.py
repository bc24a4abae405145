"""The risk–coverage curve of a model that may defer: its error against the share it answers."""

from dataclasses import dataclass

import numpy as np

from rejectcore.core import Curve, Floats


@dataclass(frozen=True, eq=False)
class RiskCoverage:
    """One point a distinct confidence, from the surest. A right answer is the positive class."""

    thresholds: Floats  # each answers the cases that are at least this sure
    coverage: Floats
    risk: Floats  # the share of wrong answers among them

    @property
    def area(self) -> float:
        """The AURC: the mean, over all cases, of the risk among those at least as sure."""
        return float(np.diff(self.coverage, prepend=0) @ self.risk)


def risk_coverage(curve: Curve) -> RiskCoverage:
    """The curve at every distinct confidence.

    >>> from rejectcore import roc
    >>> risk_coverage(roc([0, 1], [0.6, 0.9])).area
    0.25
    """
    wrong = (1 - curve.prior) * curve.fpr[1:]
    coverage = wrong + curve.prior * curve.tpr[1:]
    return RiskCoverage(curve.thresholds[1:], coverage, wrong / coverage)
