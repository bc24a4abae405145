"""A rule that was set by hand, beside the advised one. Both are judged on the blended curve."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.costs_within import why_not_on_curve
from rejectcore.analysis.result import Result
from rejectcore.core import Costs, oriented
from rejectcore.core.curve import score_range
from rejectcore.stats.expected_costs import blended_chances, blended_cost, costs_with_thresholds_at

_ALIKE = 0.001  # of the advised rule's avoidable cost; rounding a threshold can change that much
_IN_REVIEWS = Costs(fp=2, fn=2, reject=1)


class ImpliedCosts(NamedTuple):
    """The costs for which a pair would be the best. Without the user's own, a review costs 1."""

    costs: Costs
    # Whether a zone is empty, so that any dearer error gives the same rule.
    is_least_miss: bool
    is_least_false_alarm: bool


@dataclass(frozen=True, eq=False)
class HandComparison:
    """`analysis` has adopted the rule by hand. `key` names the other one, if not the usual."""

    analysis: Analysis
    key: str | None = None

    @cached_property
    def advised(self) -> Result | None:
        """None for a capacity whose menu has no row chosen."""
        analysis, usual = self.analysis, replace(self.analysis.settings, rule=None, by_hand=None)
        default = usual.kind
        if analysis.task.settles_rule(usual):
            default = analysis.task.usual_rule(usual, analysis.results)
        key = self.key or default
        return (
            analysis.results.get(key)
            or analysis.all_results.get(key)
            or analysis.results.get(default)
        )

    @cached_property
    def costs(self) -> tuple[float, float] | None:
        """Per case, of the rule by hand and of the advised one. None where that cannot be told."""
        analysis, settings = self.analysis, self.analysis.settings
        costs = settings.costs or settings.amount_costs
        if costs is None or self.advised is None or why_not_on_curve(analysis):
            return None
        own, advised = (
            blended_cost(each.rule, analysis.cases, costs, analysis.prior)
            for each in (analysis.chosen, self.advised)
        )
        return own, advised

    @property
    def excess(self) -> float:
        """What the rule by hand costs more. It is 0 where that is less, or within rounding."""
        assert self.costs is not None
        own, advised = self.costs
        avoidable = advised - self.analysis.evidence.floor
        return own - advised if own - advised > _ALIKE * abs(avoidable) else 0.0

    @cached_property
    def chances(self) -> tuple[float, float]:
        """P(positive) at the threshold beside the negative zone, and beside the positive one."""
        cases = self.analysis.cases
        cuts = cases.curve.sign * np.array(oriented(self.analysis.chosen.pair))
        first, second = blended_chances(cases, self.analysis.prior, cuts).tolist()
        return first, second

    @cached_property
    def implied(self) -> ImpliedCosts | None:
        """None where no costs make this pair the best, as when it gives all cases one decision."""
        analysis, curve = self.analysis, self.analysis.cases.curve
        lowest, highest = sorted(curve.sign * end for end in score_range(curve))
        first, second = oriented(analysis.chosen.pair)
        if first > highest or second <= lowest:
            return None
        costs = costs_with_thresholds_at(*self.chances, analysis.settings.costs or _IN_REVIEWS)
        return ImpliedCosts(costs, first <= lowest, second > highest) if costs else None
