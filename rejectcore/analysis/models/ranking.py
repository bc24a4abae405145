"""What every task's comparison of models tells, so that a page can offer the same choices."""

from typing import Protocol

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Cases
from rejectcore.stats.folds import TooFewCases


class Ranked(Protocol):
    @property
    def names(self) -> list[str]:
        """The models' names, in the order in which the scores were given."""

    @property
    def are_backwards(self) -> list[bool]: ...

    @property
    def ranking(self) -> list[int]:
        """Places in that order, the best first. Empty where that cannot be told."""


def cases_to_compare(analysis: Analysis) -> Cases:
    """All that are held out. It raises `TooFewCases` where the labels cannot rank the models."""
    cases = analysis.parts.tested
    if analysis.settings.has_fallback and (cases.rivals or cases.compared):
        raise TooFewCases("Models are not compared with a fallback", "fit each one in turn")
    is_blind = cases.rivals and cases.blind is not None
    if is_blind or (cases.compared and cases.selection is not None):
        raise TooFewCases(
            "Models cannot be compared on labels that something chose, unless labels stand for "
            "every row and the models share them",
            "label a random sample of the cases",
        )
    return cases
