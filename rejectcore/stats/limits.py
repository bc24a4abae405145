"""The user's own limits on new cases, and how many cases it takes to judge anything.

A limit is a fixed number, so its test has one sample, and no floor: any sure excess breaks it.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import betainc, ndtri

from rejectcore.core import MEASURES
from rejectcore.core.targets import Measure
from rejectcore.stats.attainable import POWER
from rejectcore.stats.drift import FALSE_ALARMS
from rejectcore.stats.sample import Sample, Share

CAP = "cap"
GROSS_CHANGE = 0.15  # of a share. A file that would likely miss this has too few cases.
_GROSS_EXCESS = 3  # times what a limit allows
_SLIGHT_EXCESS = 1.25
REVIEWED = np.s_[:, [1, 3]], np.s_[:]  # a case without a score goes to review too


@dataclass(frozen=True)
class Limit:
    name: str  # a key of `MEASURES`, or `CAP`
    limit: float
    errors: Share | None  # the share that it bounds from above; None where the file cannot tell
    multiplicity: int = 1  # the limits and the checks that share the risk of a false alarm

    @property
    def allowed(self) -> float:
        return self.limit if self.name == CAP else 1 - self.limit

    @property
    def observed(self) -> float | None:
        if self.errors is None:
            return None
        return self.errors.value if self.name == CAP else 1 - self.errors.value

    @property
    def is_passed(self) -> bool:
        """Whether the file lies on the wrong side of it, by chance or not."""
        return self.errors is not None and self.errors.value > self.allowed + 1e-12

    @property
    def p_value(self) -> float | None:
        """The exact binomial test's p-value, doubled as those of the tests of drift are."""
        if self.errors is None or not self.is_passed:
            return None if self.errors is None else 1.0
        seen = self.errors.value * self.errors.cases
        tail = betainc(seen, self.errors.cases - seen + 1, self.allowed)
        return min(2 * self.multiplicity * float(tail), 1.0)

    @property
    def is_broken(self) -> bool:
        return self.p_value is not None and self.p_value <= FALSE_ALARMS

    def cases_needed(self, *, to_settle: bool) -> float:
        """The cases needed to catch a gross excess, or with `to_settle` the one that was seen."""
        if not 0 < self.allowed < 1:
            return 0.0
        rate = min(_GROSS_EXCESS * self.allowed, self.allowed + GROSS_CHANGE, 1.0)
        if to_settle and self.errors and self.is_passed:
            rate = min(rate, max(self.errors.value, _SLIGHT_EXCESS * self.allowed))
        return cases_to_tell(self.allowed, rate, self.multiplicity)


def cases_to_tell(usual: float, changed: float, multiplicity: int) -> float:
    """The independent cases that show this change of a share with a chance of `POWER`.

    >>> round(cases_to_tell(0.5, 0.65, 1))
    85
    """
    critical = -ndtri(FALSE_ALARMS / (2 * multiplicity))
    before, after = (math.sqrt(share * (1 - share)) for share in (usual, changed))
    return float(((critical * before + ndtri(POWER) * after) / (changed - usual)) ** 2)


def cells_of(measure: Measure) -> tuple[Any, Any]:
    """A target's errors, and the cases that they are counted among."""
    whole = np.s_[:2, measure.zone] if measure.is_predictive else np.s_[measure.label, :3]
    return np.s_[measure.label, measure.zone], whole


def judge_limits(
    targets: Mapping[str, float],
    cap: float | None,
    new: Sample,
    *,
    checks: int,
    is_whole: bool,
    under_cap: Sample | None = None,
) -> tuple[Limit, ...]:
    """`is_whole` is false for a file that holds only some zones' cases.

    `under_cap` has the same cases as the cap counts them, where that is not by their weight.
    """

    def each() -> Iterator[Limit]:
        completed = new.completed() if is_whole else None
        for name, target in targets.items():
            source = new if MEASURES[name].is_predictive else completed
            errors = source.share(*cells_of(MEASURES[name])) if source else None
            yield Limit(name, target, errors)
        if cap is not None and cap < 1:
            yield Limit(CAP, cap, (under_cap or new).share(*REVIEWED) if is_whole else None)

    limits = list(each())
    tested = max(sum(limit.errors is not None for limit in limits), 1)
    return tuple(replace(limit, multiplicity=tested * checks) for limit in limits)
