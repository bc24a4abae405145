"""The four counts at one threshold, and the measures made from them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rejectcore.core import Cases, Curve, Rule
from rejectcore.core.outcome import rule_counts
from rejectcore.learn.cases import of_classes

SCORE_STEP = 0.05


@dataclass(frozen=True)
class Confusion:
    tp: int
    fp: int
    fn: int
    tn: int

    @staticmethod
    def at(curve: Curve, threshold: float) -> "Confusion":
        """Scores from the threshold up are flagged."""
        counts = rule_counts(Rule(threshold, threshold), curve).round().astype(int)
        (tn, _, fp), (fn, _, tp) = counts.tolist()
        return Confusion(tp, fp, fn, tn)

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.fp + self.tn

    @property
    def flagged(self) -> int:
        return self.tp + self.fp

    @property
    def errors(self) -> int:
        return self.fp + self.fn

    @property
    def total(self) -> int:
        return self.positives + self.negatives

    @property
    def prevalence(self) -> float:
        return self.positives / self.total

    @property
    def tpr(self) -> float:
        return self.tp / self.positives

    @property
    def fpr(self) -> float:
        return self.fp / self.negatives

    @property
    def specificity(self) -> float:
        return self.tn / self.negatives

    @property
    def precision(self) -> float | None:
        """The share of flagged cases that are positive. None where nothing is flagged."""
        return self.tp / self.flagged if self.flagged else None

    @property
    def accuracy(self) -> float:
        return (self.tp + self.tn) / self.total

    @property
    def f_measure(self) -> float:
        """The harmonic mean of precision and recall, in the form that holds where either is 0."""
        return 2 * self.tp / (2 * self.tp + self.errors)

    @property
    def negated(self) -> "Confusion":
        """The matrix of the classifier that always gives the other answer."""
        return Confusion(tp=self.fn, fp=self.tn, fn=self.tp, tn=self.fp)

    @property
    def cases(self) -> Cases:
        """Cases with these counts, scored 1 where flagged and otherwise 0."""
        return of_classes(
            np.repeat([1, 0], [self.tp, self.fn]), np.repeat([1, 0], [self.fp, self.tn])
        )


@cache
def first_cases() -> Cases:
    """Simulated scores. They lie between the round numbers, so none hides under a threshold."""
    generator = np.random.default_rng(2)
    drawn = of_classes(generator.beta(4, 2.4, 16), generator.beta(2.4, 4, 24))
    return drawn.rescored(((drawn.scores // SCORE_STEP + 0.5) * SCORE_STEP).round(3))
