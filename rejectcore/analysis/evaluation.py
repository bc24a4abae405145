"""The evaluation of a score, and of thresholds that were chosen elsewhere. It fits no rule."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from rejectcore.analysis.breakdown import MOST_TESTED, Breakdown, breakdown_of
from rejectcore.analysis.routing import routes_unknown, system_error
from rejectcore.analysis.settings import CONFIDENCE, Settings
from rejectcore.core import MEASURES, Cases, Floats, InputError, Rule, prior_of
from rejectcore.core.amount_costs import tables_of
from rejectcore.core.amount_rule import AnyRule, pairs_of, zones_of_cases
from rejectcore.core.curve import score_range
from rejectcore.core.history import Drift
from rejectcore.core.outcome import at_prior, row_rates, rule_counts, rule_rates
from rejectcore.stats.amount_losses import Losses
from rejectcore.stats.confirmation import LimitTest, Verdict, judge_mean, judge_share
from rejectcore.stats.decision_curve import DecisionCurve, decision_curve
from rejectcore.stats.delong import AucTest, Placements, auc_interval
from rejectcore.stats.drift import zones_of
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.grey_zone import observed_grey_zone
from rejectcore.stats.guarantee import Guarantee, guarantee_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.limits import CAP, REVIEWED, cells_of
from rejectcore.stats.precision_recall import average_precision
from rejectcore.stats.risk_coverage import RiskCoverage, risk_coverage
from rejectcore.stats.sample import Sample, Share, sample_of
from rejectcore.stats.trend import drift_of
from rejectcore.stats.variance import LEVEL, margin_of
from rejectcore.stats.zones import ZoneStatistics, wilson, zone_statistics

REJECT_RATE, COST = "reject_rate", "cost"
SYSTEM = "system_error"  # of a deferring model and its fallback together
# An expected figure holds unless it is worse by more than this. A share of errors or of reviews
# may grow by half of itself, but by no more and no less than these points.
_MOST_SLACK, _LEAST_SLACK, COST_SLACK = 0.05, 0.005, 0.1
_EMPTY = Interval(0.0, 0.0, 0.0, LEVEL, "none")
# Why a claim has no verdict, however many such cases there were.
Obstacle = Literal["empty_zone", "unlabelled", "no_fallback", "fitted_here"]


@dataclass(frozen=True)
class Claim:
    """A target, the cap or an expected figure, beside what these cases show.

    Its numbers are those of which less is better: for a sensitivity, the share missed.
    """

    measure: str  # a key of `MEASURES`, or `CAP`, `REJECT_RATE`, `COST` or `SYSTEM`
    stated: float
    is_limit: bool  # a target or the cap, and not a figure that is merely expected
    confidence: float
    test: LimitTest | None
    obstacle: Obstacle | None = None
    cases_needed: int | None = None  # in all, for a verdict, rounded up to two digits

    @property
    def verdict(self) -> Verdict:
        return "cannot_tell" if self.test is None or self.obstacle else self.test.verdict


class ModelFigures(NamedTuple):
    cases: Cases
    auc: Interval | None  # None with a single case of a class
    average_precision: float


class GroupFigures(NamedTuple):
    value: str | None  # of the column that the cases are broken down by
    cases: int
    positives: int
    auc: float | None  # None for a group of one class
    interval: Interval | None


class GreyZone(NamedTuple):
    kind: Literal["given", "observed", "guaranteed"]
    rule: Rule
    table: Floats  # 2×3 shares of all cases


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    cases: Cases  # those with a label and a score
    settings: Settings  # the task, and whatever costs, targets and cap there are
    rule: AnyRule | None = None
    expected: Mapping[str, float] = field(default_factory=dict)  # by measure, as in a `Claim`
    fitted_on: str | None = None  # for a policy: the name of its data, which may be empty
    is_fitted_here: bool = False  # whether the rule was fitted on these very cases
    proved_here: Collection[str] = ()  # the limits that its fit proves on those
    has_grey_zones: bool = False

    @property
    def prior(self) -> float:
        return prior_of(self.cases.curve, self.settings.prior)

    @cached_property
    def models(self) -> list[ModelFigures]:
        """Each score's figures. Several are measured on the rows that all of them scored."""
        cases = self.cases.complete() if self.cases.rivals else self.cases
        each = list(cases.compared) or (cases.models if cases.rivals else [cases])
        return [
            ModelFigures(model, _auc(model), average_precision(model.curve, self.prior))
            for model in each
        ]

    @cached_property
    def paired_tests(self) -> dict[tuple[int, int], AucTest]:
        """DeLong's, for each two models. Models that answer differently have no common labels."""
        if not self.cases.rivals:
            return {}
        with suppress(TooFewCases):
            placements = Placements(self.cases.complete())
            return {
                pair: placements.test(*pair) for pair in combinations(range(len(self.models)), 2)
            }
        return {}

    @cached_property
    def risk_coverage(self) -> list[RiskCoverage]:
        return [risk_coverage(model.cases.curve) for model in self.models]

    @cached_property
    def _by_pair(self) -> tuple[Rule, Cases]:
        """The rule as one pair. Under a table by amount, each case's score is its zone."""
        assert self.rule is not None
        if isinstance(self.rule, Rule):
            return self.rule, self.cases
        zones = zones_of_cases(self.rule, self.cases).astype(np.float64)
        return Rule(0.5, 1.5), replace(self.cases.rescored(zones), direction="higher")

    @cached_property
    def counts(self) -> Floats:
        """The 2×3 table of these cases, weighted."""
        rule, cases = self._by_pair
        return rule_counts(rule, cases.curve)

    @cached_property
    def unweighted_counts(self) -> Floats:
        rule, cases = self._by_pair
        if all(side.counted or side.weights is None for side in cases.curve.sides):
            return self.counts
        return np.rint(row_rates(rule, cases.curve) * [[len(side)] for side in cases.curve.sides])

    @cached_property
    def rates(self) -> Floats:
        """The share of either class in each zone."""
        rule, cases = self._by_pair
        return rule_rates(rule, cases.curve)

    @property
    def table(self) -> Floats:
        """Shares of all cases, at the prior."""
        return at_prior(self.rates, self.prior)

    @cached_property
    def zones(self) -> list[ZoneStatistics | None]:
        return zone_statistics(*self._by_pair, self.settings.prior)

    @cached_property
    def zone_shares(self) -> list[Interval]:
        """Each zone's share of all cases with a score, labelled or not."""
        if self._rows is self.cases and self.settings.prior is not None:
            return [each.share if each else _EMPTY for each in self.zones]
        sample = self._sample_of(self._rows)
        shares = (sample.share(np.s_[:, zone], np.s_[:, :3]) for zone in range(3))
        return [wilson(each.value, each.cases, LEVEL) for each in shares if each]

    @property
    def _rows(self) -> Cases:
        """Those that the zones' shares are counted on. A stated prior needs their labels."""
        rows = self.cases.all_rows
        return self.cases if rows is None or self.settings.prior is not None else rows

    def share_of_class(self, label: int, zone: int) -> Interval:
        """Wilson's interval for the share of the negatives, or of the positives, in a zone."""
        share = self._sample.share(np.s_[label, zone], np.s_[label, :3])
        assert share is not None
        return wilson(share.value, share.cases, LEVEL)

    def accuracy(self, zone: int) -> tuple[Interval, Interval]:
        """The sensitivity and the specificity of the cut that bounds an outer zone."""
        negatives, positives = (self.share_of_class(label, zone) for label in (0, 1))
        return (positives, negatives.complement) if zone else (positives.complement, negatives)

    @cached_property
    def _sample(self) -> Sample:
        return self._sample_of(self.cases)

    def _sample_of(self, cases: Cases) -> Sample:
        assert self.rule is not None
        if len(cases.scores):
            sample = sample_of(self.rule, cases)
        else:
            assert isinstance(self.rule, Rule)
            negatives, positives = (side.effective_cases for side in cases.curve.sides)
            sample = Sample.of(rule_counts(self.rule, cases.curve), (negatives, positives))
        return sample if self.settings.prior is None else sample.at_prior(self.settings.prior)

    @property
    def lacks_fallback(self) -> bool:
        """Whether the rule counts on a fallback whose answers to its cases are not in the file."""
        if self.rule is None or not self.settings.has_fallback:
            return False
        return self.cases.fallback_errors is None or routes_unknown(self.rule, self.cases)

    @cached_property
    def _cost_moments(self) -> tuple[float, float] | None:
        settings = self.settings
        if self.rule is None:
            return None
        if self.lacks_fallback or (settings.amount_costs and not self.cases.has_amounts):
            return None
        if settings.any_costs and (settings.amount_costs or settings.has_fallback):
            losses = Losses.of({"": self.rule}, self.cases, settings.any_costs, settings.prior)
            return losses.moments("")
        return self._sample.cost(settings.costs) if settings.costs else None

    @cached_property
    def cost(self) -> Interval | None:
        """Per case. It is None without costs."""
        if self._cost_moments is None:
            return None
        cases, (mean, variance) = self.cases, self._cost_moments
        units = cases.count if cases.groups is None else int(cases.members.max()) + 1
        margin = float(margin_of(variance, max(units, 2)))
        assert self.settings.any_costs is not None
        least = 0.0 if tables_of(self.settings.any_costs).min() >= 0 else -math.inf
        return Interval(mean, max(mean - margin, least), mean + margin, LEVEL, "normal")

    @property
    def limits(self) -> dict[str, float]:
        """The most errors that each target allows, and the cap."""
        targets, cap = self.settings.targets, self.settings.max_reject_rate
        asked = targets.asked if targets else {}
        allowed = {name: round(1 - target, 15) for name, target in asked.items()}
        if allowed and self.settings.defer and self.settings.has_fallback:
            allowed = {SYSTEM: allowed["ppv"]}
        return allowed | ({} if cap is None else {CAP: cap})

    @cached_property
    def claims(self) -> list[Claim]:
        """The targets and the cap, and then what a policy expects."""
        return [*self._claims()] if self.rule else []

    def _claims(self) -> Iterator[Claim]:
        settings = self.settings
        for measure, limit in self.limits.items():
            confidence = settings.targets.confidence if settings.targets else CONFIDENCE
            if measure == CAP:
                confidence = settings.cap_confidence or CONFIDENCE
            yield self._claim(measure, limit, limit, confidence, is_limit=True)
        for measure, stated in self.expected.items():
            slack = min(max(min(stated, 1 - stated) / 2, _LEAST_SLACK), _MOST_SLACK)
            if measure == COST:
                slack = COST_SLACK * abs(stated)
            if measure != COST or self._cost_moments:
                limit = stated + slack if measure == COST else min(stated + slack, 1.0)
                yield self._claim(measure, stated, limit, CONFIDENCE, is_limit=False)

    def _claim(
        self, measure: str, stated: float, limit: float, confidence: float, *, is_limit: bool
    ) -> Claim:
        claim = Claim(measure, stated, is_limit, confidence, None)
        among = len(self.limits if is_limit else self.expected)
        if self._needs_blind_rows(measure):
            return replace(claim, obstacle="unlabelled")
        if measure == SYSTEM and self.lacks_fallback:
            return replace(claim, obstacle="no_fallback")
        if measure == COST:
            assert self._cost_moments is not None
            test = judge_mean(*self._cost_moments, limit, confidence, among)
        elif (share := self._share(measure)) is None:
            return replace(claim, obstacle="empty_zone")
        elif self._cannot_fail(measure, share):
            return replace(claim, test=LimitTest(limit, 0, 0, 0))
        else:
            test = judge_share(share, limit, confidence, among)
        if self.is_fitted_here and measure not in self.proved_here and test.verdict != "refuted":
            return replace(claim, test=test, obstacle="fitted_here")
        needed = test.times_needed and _two_digits(test.times_needed * self.cases.count)
        return replace(claim, test=test, cases_needed=needed or None)

    def _share(self, measure: str) -> Share | None:
        if measure == SYSTEM:
            assert self.rule is not None
            return system_error(self.rule, self.cases)
        if measure in MEASURES:
            return self._sample.share(*cells_of(MEASURES[measure]))
        if measure == REJECT_RATE:
            return self._sample_of(self._rows).share(np.s_[:, 1], np.s_[:, :3])
        rows = self._rows.without("weight") if self.cases.cap_counts_rows else self._rows
        sample = self._sample_of(rows)
        return sample.with_unscored(self.cases.unscored_share(self.prior)).share(*REVIEWED)

    def _needs_blind_rows(self, measure: str) -> bool:
        """Whether rows that no label stands for have a part in this measure."""
        assert self.rule is not None
        if (blind := self.cases.blind) is None:
            return False
        if measure in (CAP, REJECT_RATE):
            return self.settings.prior is not None
        if measure in MEASURES and MEASURES[measure].is_predictive and self.settings.prior is None:
            return bool((zones_of_cases(self.rule, blind) == MEASURES[measure].zone).any())
        return True

    def _cannot_fail(self, measure: str, share: Share) -> bool:
        """Whether the rule has no zone in which such an error, or a review, could occur."""
        assert self.rule is not None
        zone = MEASURES[measure].zone if measure in MEASURES else 1
        return share.value == 0 and measure != SYSTEM and zone not in zones_of(self.rule)

    @property
    def verdict(self) -> Verdict | None:
        """On the targets and the cap together. It is None where there are none."""
        verdicts = {claim.verdict for claim in self.claims if claim.is_limit}
        order: tuple[Verdict, ...] = ("refuted", "cannot_tell", "confirmed")
        return next((verdict for verdict in order if verdict in verdicts), None)

    @property
    def cases_needed(self) -> int | None:
        """For a verdict on all the targets and the cap, where more cases would bring one."""
        undecided = [each for each in self.claims if each.is_limit and each.verdict != "confirmed"]
        needs = [each.cases_needed for each in undecided]
        if self.verdict != "cannot_tell" or None in needs:
            return None
        return max(filter(None, needs))

    @cached_property
    def guarantee(self) -> Guarantee | None:
        """For the grey zone that stands beside the observed one. Some weights allow none."""
        assert self.settings.targets is not None
        with suppress(InputError):
            return guarantee_for(self.cases, self.settings.targets)
        return None

    @cached_property
    def grey_zones(self) -> list[GreyZone]:
        """Those that these cases would give for the targets, after the one that is judged."""
        targets, curve = self.settings.targets, self.cases.curve
        if not self.has_grey_zones or targets is None:
            return []
        rules: dict[Literal["given", "observed", "guaranteed"], AnyRule | None] = {
            "given": self.rule,
            "observed": observed_grey_zone(curve, targets.sensitivity, targets.specificity),
            "guaranteed": self.guarantee.rule if self.guarantee else None,
        }
        return [
            GreyZone(kind, rule, at_prior(rule_rates(rule, curve), self.prior))
            for kind, rule in rules.items()
            if isinstance(rule, Rule)
        ]

    @cached_property
    def decision_curve(self) -> DecisionCurve:
        pair = self.rule if isinstance(self.rule, Rule) else None
        rates = None if self.rule is None else self.rates
        return decision_curve(self.cases, self.settings.prior, rates, pair)

    @cached_property
    def breakdown(self) -> Breakdown | None:
        if self.rule is None or self.cases.segments is None:
            return None
        return breakdown_of(self.rule, self.cases, self.settings, is_fitted=self.is_fitted_here)

    @cached_property
    def auc_by_group(self) -> list[GroupFigures]:
        """Where there is no rule to break down: the largest groups, in their own order."""
        cases, found = self.cases, []
        if self.rule is not None or cases.segments is None:
            return []
        codes, counts = cases.columns["by"], cases.weights if cases.is_counted else None
        sizes, positives = (
            np.bincount(codes, rows if counts is None else rows * counts)
            for rows in (np.ones(len(codes)), cases.is_positive)
        )
        largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_TESTED)]
        for code in np.sort(largest).tolist():
            part = cases.take(codes == code) if 0 < positives[code] < sizes[code] else None
            figures = (part.curve.auc, _auc(part)) if part else (None, None)
            value = cases.segments.values[code]
            found.append(GroupFigures(value, int(sizes[code]), int(positives[code]), *figures))
        return found

    @cached_property
    def drift(self) -> Drift:
        """What changes along the cases' times, if they have any."""
        return drift_of(self.cases)

    @property
    def stray_thresholds(self) -> list[float]:
        """Those that lie far from every score, as in another unit."""
        low, high = score_range(self.cases.curve)
        pairs = pairs_of(self.rule) if self.rule else ()
        cuts = sorted({cut for pair in pairs for cut in (pair.lower, pair.upper)})
        reach = low - (high - low), high + (high - low)
        return [cut for cut in cuts if math.isfinite(cut) and not reach[0] <= cut <= reach[1]]


def _auc(cases: Cases) -> Interval | None:
    with suppress(TooFewCases):
        return auc_interval(cases.curve) if cases.groups is None else Placements(cases).auc(0)
    return None


def _two_digits(number: float) -> int:
    unit = 10 ** max(math.floor(math.log10(number)) - 1, 0)
    return int(math.ceil(number / unit) * unit)
