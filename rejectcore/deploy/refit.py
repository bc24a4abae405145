"""A policy fitted again on new cases with its own settings, and set beside the old one."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.capacity import require_within_cap
from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.settings import Settings, confidence_of_cap
from rejectcore.analysis.tasks import fixed
from rejectcore.core import Cases, Control, Floats, InputError, Progress, shown
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.setting import NONE
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.deploy.score_range import top_of_scale
from rejectcore.io.meaning.counts import spelled_out_counts
from rejectcore.methods import CAPACITY, GUARANTEED, TABLE, Method
from rejectcore.stats.drift import chance_of_difference
from rejectcore.stats.folds import FEWEST_CASES, TooFewCases, plan_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.sample import Sample, sample_of
from rejectcore.stats.selection import strata_of_categories, with_selection

_OLD, _UNLIKELY = "old", 0.001


@dataclass(frozen=True, eq=False)
class Refit:
    """The old rule and the new one on the same held-out cases."""

    old: Policy
    analysis: Analysis  # of the new rule
    evidence: Evidence

    @cached_property
    def new(self) -> Policy:
        return _successor(self.old, self.analysis)

    @property
    def kind(self) -> str:
        return self.analysis.settings.kind

    @property
    def is_held_out(self) -> bool:
        """False where the folds are too small for a promise that all the cases allow."""
        return self.kind in self.evidence

    @property
    def tables(self) -> tuple[Floats, Floats]:
        """The old and the new rule's 2×3 shares of all cases."""
        new = self.evidence.table(self.kind) if self.is_held_out else self.analysis.chosen.table
        return self.evidence.table(_OLD), new

    @property
    def costs(self) -> tuple[float, float] | None:
        if not self.analysis.settings.has_costs or not self.is_held_out:
            return None
        old, new = self.intervals
        return old.estimate, new.estimate

    @property
    def system_errors(self) -> tuple[float, float] | None:
        """Each rule's share of cases that end up wrong, with a fallback's answers."""
        if not self.analysis.settings.has_fallback or not self.is_held_out:
            return None
        old, new = (self.evidence.system_error(key).estimate for key in (_OLD, self.kind))
        return old, new

    @property
    def intervals(self) -> tuple[Interval, Interval]:
        return self.evidence.cost(_OLD), self.evidence.cost(self.kind)

    @property
    def saving(self) -> Interval | None:
        return self.costs and self.evidence.saving(self.kind, _OLD)

    @property
    def is_worthwhile(self) -> bool:
        """Whether the refit's saving is both clear and large enough to matter."""
        return self.costs is not None and self.evidence.is_worth_changing(self.kind, _OLD)

    def to_save(self) -> Policy:
        """The new policy, unless it breaks its own cap."""
        require_within_cap(self.analysis.capacity, self.analysis.settings)
        return self.new


def labelled(policy: Policy, cases: Cases) -> Cases:
    """Those that a rule can be fitted on. Unless the user says, the policy's zones chose them."""
    sample = sample_of(policy.rule, cases)
    if cases.selection is None and sample.table.any() and not _is_evenly_labelled(sample):
        cases = spelled_out_counts(cases)
        zones = zones_of_cases(policy.rule, cases).astype(np.int64)
        strata = strata_of_categories(zones, cases.is_labelled)
        cases = with_selection(cases, strata, "the policy's zones")
    return cases.usable(True if cases.weights is None else cases.weights > 0)


def method_for(policy: Policy) -> Method:
    """The refit's method: the policy's, unless that learns nothing or would pass the cap."""
    settings = policy.settings
    if settings.amount_costs:
        return settings.method if settings.method.learns else TABLE
    if not settings.method.follows_costs and settings.method.learns:
        return settings.method
    if settings.costs is not None:
        method = settings.refit_method
        ignores_cap = method.reviews and not method.keeps_cap
        capped = settings.methods[settings.methods.recommended]
        return capped if ignores_cap and settings.max_reject_rate is not None else method
    if settings.targets is None and settings.miss_weight is None and not settings.defer:
        raise InputError(
            "The policy has your own thresholds, and no costs or targets to find others by",
            "fit a new one with costs, targets or a capacity",
        )
    return settings.methods[(GUARANTEED if settings.targets else CAPACITY).key]


def require_refittable(policy: Policy, cases: Cases, sample: Sample, *, is_whole: bool) -> None:
    method_for(policy)
    if policy.settings.amount_costs and cases.amounts is None:
        raise InputError("A refit needs each case's amount", "name their column", "amount")
    is_declined = cases.answers.get("fallback") == NONE
    if policy.settings.has_fallback and cases.fallback_errors is None and not is_declined:
        name = policy.column_names["fallback"]
        fix = ("name their column with ", Control("fallback"), ", or give none")
        raise InputError(f"A refit needs the answers of the fallback, {shown(name)}", fix)
    if not is_whole:
        raise InputError("A refit needs the cases of every zone", "give a file that has them")
    if not sample.table.any():
        raise InputError("A refit needs cases with both a score and a label", "add some")
    try:
        if not sample.table.sum(axis=1).all():
            raise TooFewCases("The file has only one class", "add cases of the other")
        plan_for(labelled(policy, cases), 0)
    except TooFewCases as error:
        if not policy.settings.defer or error.setting:
            raise
        problem = f"A refit needs {FEWEST_CASES} independent wrong answers, and as many right ones"
        raise TooFewCases(problem, "add cases") from None


def refuse_idle_prior(policy: Policy, prior: float | None) -> None:
    if prior is not None and policy.settings.defer:
        raise InputError("Answering or deferring takes no prevalence", "leave it out", "prior")


def _is_evenly_labelled(sample: Sample) -> bool:
    if sample.is_labelled:
        return True
    shares = [*filter(None, (sample.share(np.s_[:2, z], np.s_[:, z]) for z in range(3)))]
    if not shares:  # no case has a score
        return False
    least, most = (pick(shares, key=lambda each: each.value) for pick in (min, max))
    return least.value > 0 and chance_of_difference(least, most) > _UNLIKELY


def refit_policy(
    policy: Policy,
    cases: Cases,
    *,
    prior: float | None = None,
    cap_confidence: float | str | None = None,
    progress: Progress | None = None,
) -> Refit:
    """Fits a policy again on new cases. Only the settings given here differ from its own."""
    refuse_idle_prior(policy, prior)
    require_refittable(policy, cases, sample_of(policy.rule, cases), is_whole=True)
    return _refit(policy, cases, _settings(policy, prior, cap_confidence), progress)


def trial_refit(
    policy: Policy, cases: Cases, prior: float | None, progress: Progress | None
) -> Refit:
    """The refit that a check tries, with the classes weighed to its own prior or not at all."""
    return _refit(policy, cases, replace(_settings(policy, None, None), prior=prior), progress)


def _refit(policy: Policy, cases: Cases, settings: Settings, progress: Progress | None) -> Refit:
    analysis = analyse(labelled(policy, cases), settings)
    evidence = analysis.hold_out({_OLD: fixed(policy.rule)}, progress)
    if analysis.rule == policy.rule and settings.kind in evidence:
        evidence = replace(evidence, same_as={**evidence.same_as, _OLD: settings.kind})
    return Refit(policy, analysis, evidence)


def _successor(policy: Policy, analysis: Analysis) -> Policy:
    """The new policy, with the old one's decision names, and a score range if that had one."""
    cases, new = analysis.cases, described_policy(analysis)
    unstated = top_of_scale(replace(cases, scale=None), analysis.settings.method.trusts_scores)
    top = new.notation.top if policy.notation.top or unstated else None
    return replace(new, names=policy.names, notation=replace(new.notation, top=top))


def _settings(policy: Policy, prior: float | None, cap_confidence: float | str | None) -> Settings:
    settings, method = policy.settings, method_for(policy)
    # Beside an NPV or a PPV, a prior could only repeat the fitting sample's share.
    is_tied = method is GUARANTEED and settings.targets and settings.targets.is_predictive
    kept = None if is_tied else settings.prior
    if cap_confidence is None:
        cap_confidence = settings.cap_confidence or dict(policy.answers).get("cap_confidence")
    confidence = settings.targets.confidence if settings.targets else None
    return replace(
        settings,
        rule=method.key,
        by_hand=None,
        prior=kept if prior is None else prior,
        cap_confidence=confidence_of_cap(settings.max_reject_rate, cap_confidence, confidence),
    )


def refit_name(policy_file: str, number: int = 1) -> str:
    """The file name to offer for a refitted policy.

    >>> refit_name("policy.json"), refit_name("policy-refit.json", 2)
    ('policy-refit.json', 'policy-refit-refit-2.json')
    """
    suffix = f"-{number}" if number > 1 else ""
    return f"{Path(policy_file).stem}-refit{suffix}.json"
