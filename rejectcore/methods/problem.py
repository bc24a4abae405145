"""What a method is given beside the cases: the costs, the targets and the limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from rejectcore.core import Cases, InputError, inputs, setting
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.costs import Costs, review_limit
from rejectcore.core.setting import SHARE, SHARE_OR_END, SHARE_OR_NONE, THRESHOLDS, Unit
from rejectcore.core.targets import Targets

population, general = setting.panel("The real cases"), setting.panel("")
deferring = setting.panel("Answer or defer, for any number of classes")
NO_COSTS = ("This needs costs", "give those of a false positive, a false negative and a reject")
Fitted = TypeVar("Fitted", bound=AnyRule)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What was not given is None. A cap without a confidence holds on the sample alone."""

    costs: Costs | None = None
    amount_costs: AmountCosts | None = None  # in place of `costs`
    prior: float | None = population(
        SHARE,
        "prior",
        "The prevalence: the share of positives among your real cases.",
        label="Prevalence",
    )
    score_prior: float | None = population(
        SHARE,
        "score prior",
        "The prevalence that the probabilities assume.",
        label="Prevalence in training",
    )
    max_reject_rate: float | None = review_limit(
        SHARE_OR_END,
        "cap on the reject rate",
        "The most that review can take.",
        label="Review capacity",
    )
    cap_confidence: float | None = review_limit(
        SHARE_OR_NONE,
        "confidence of the cap",
        "That the cap holds on new cases; by default the confidence. none keeps it on the sample.",
        label="Confidence that it holds on new cases",
    )
    miss_weight: float | None = review_limit(
        Unit("NUMBER", float, inputs.finite_number),
        "weight of a miss",
        "With only a cap, this adopts a row of the menu: a miss weighs so many false alarms.",
    )
    targets: Targets | None = None
    current: tuple[float, float] | None = general(
        THRESHOLDS,
        "current thresholds",
        "The thresholds you use today, to compare; one with --defer.",
    )
    by_hand: tuple[float, float] | None = general(
        THRESHOLDS,
        "thresholds by hand",
        "Adopt thresholds that you chose on these cases. They get no promise or held-out figure.",
    )
    max_error: float | None = deferring(
        SHARE,
        "largest error",
        "At most this share of the answers is wrong.",
        label="Largest error",
    )

    @property
    def any_costs(self) -> Costs | AmountCosts | None:
        return self.costs or self.amount_costs

    @property
    def required_costs(self) -> Costs:
        if self.costs is None:
            raise InputError(*NO_COSTS)
        return self.costs

    def cap_on(self, cases: Cases, *, is_searched: bool = True) -> float | None:
        """The share of this sample that a rule may send to review."""
        if self.max_reject_rate is None:
            return None
        from rejectcore.stats.capacity import cap_on_sample

        cap, confidence = self.max_reject_rate, self.cap_confidence
        return max(cap_on_sample(cases, self.prior, cap, confidence, is_searched), 0.0)

    def fit_under_cap(self, cases: Cases, fit: Callable[[float | None], Fitted]) -> Fitted:
        """`fit` takes the share of the sample's weight that it may send to review."""
        allowed = self.cap_on(cases)
        if allowed is None or cases.as_the_cap_counts(self.prior) is cases:
            return fit(allowed)
        from rejectcore.stats.capacity import fit_within_rows

        return fit_within_rows(fit, cases, self.prior, allowed)
