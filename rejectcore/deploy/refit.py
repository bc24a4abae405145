"""A policy fitted again on new cases with its own settings, and set beside the old one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from rejectcore.analysis import by_amount
from rejectcore.analysis.capacity import require_within_cap
from rejectcore.analysis.refits import held_out
from rejectcore.analysis.result import Analysis, analyse
from rejectcore.analysis.settings import Settings, confidence_of_cap
from rejectcore.core import Cases, Floats, InputError, Progress
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.deploy.score_range import top_of_scale
from rejectcore.methods import CAPACITY, GUARANTEED, TABLE, Method
from rejectcore.stats.crossval import Contender, hold_out
from rejectcore.stats.drift import chance_of_difference
from rejectcore.stats.folds import FEWEST_CASES, TooFewCases, plan_for
from rejectcore.stats.interval import Interval
from rejectcore.stats.sample import Sample, sample_of

_OLD, _UNLIKELY = "old", 0.001


@dataclass(frozen=True)
class Saving:
    kind: str
    per_case: Interval  # on held-out cases


@dataclass(frozen=True, eq=False)
class Refit:
    old: Policy
    new: Policy
    analysis: Analysis  # of the new rule
    # The old and the new rule's 2×3 shares of all cases, on the same held-out ones.
    tables: tuple[Floats, Floats]
    costs: tuple[float, float] | None
    saving: Interval | None
    is_held_out: bool  # false where the folds are too small for a promise that all the cases allow

    def to_save(self) -> Policy:
        """The new policy, unless it breaks its own cap."""
        require_within_cap(self.analysis.capacity, self.analysis.settings)
        return self.new


def labelled(cases: Cases) -> Cases:
    """Those that a rule can be fitted on."""
    return cases.usable(True if cases.weights is None else cases.weights > 0)


def method_for(policy: Policy) -> Method:
    """Its own, unless other cases would not move its thresholds or it would pass the cap."""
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
    if not is_whole or not sample.table.any() or not is_evenly_labelled(sample):
        raise InputError(
            "A refit needs labels for all the cases, or for a random sample from every zone alike"
        )
    try:
        if not sample.table.sum(axis=1).all():
            raise TooFewCases("The file has only one class", "add cases of the other")
        plan_for(labelled(cases), 0)
    except TooFewCases as error:
        if not policy.settings.defer or error.setting:
            raise
        problem = f"A refit needs {FEWEST_CASES} independent wrong answers, and as many right ones"
        raise TooFewCases(problem, "add cases") from None


def refuse_idle_prior(policy: Policy, prior: float | None) -> None:
    if prior is not None and policy.settings.defer:
        raise InputError("Answering or deferring takes no prevalence", "leave it out", "prior")


def is_evenly_labelled(sample: Sample) -> bool:
    if sample.is_labelled:
        return True
    shares = [*filter(None, (sample.share(np.s_[:2, z], np.s_[:, z]) for z in range(3)))]
    if not shares:  # no case has a score
        return False
    least, most = (pick(shares, key=lambda each: each.value) for pick in (min, max))
    return least.value > 0 and chance_of_difference(least, most) > _UNLIKELY


def saving_of(
    policy: Policy, cases: Cases, prior: float | None, progress: Progress | None
) -> Saving:
    """The policy's thresholds against new ones that are fitted and tested on separate cases."""
    method, settings = method_for(policy), replace(_settings(policy, None, None), prior=prior)
    if settings.amount_costs:
        also = {_OLD: lambda _: policy.rule}
        losses = by_amount.held_out(labelled(cases), settings, also=also, progress=progress)
        return Saving(method.key, losses.saving(method.key, _OLD))
    new = Contender(partial(method.fit, problem=settings))
    both = {_OLD: Contender(lambda _: policy.pair), "new": new}
    tested = hold_out(labelled(cases), both, settings.costs, prior, progress=progress)
    return Saving(method.key, tested.difference(_OLD, "new"))


def refit_policy(
    policy: Policy,
    cases: Cases,
    *,
    prior: float | None = None,
    cap_confidence: float | str | None = None,
    progress: Progress | None = None,
) -> Refit:
    """Only the settings that are given here differ from the policy's."""
    refuse_idle_prior(policy, prior)
    require_refittable(policy, cases, sample_of(policy.rule, cases), is_whole=True)
    settings = _settings(policy, prior, cap_confidence)
    analysis = analyse(labelled(cases), settings)
    if analysis.by_amount:
        return _refit_by_amount(policy, analysis, progress)
    comparison, fell_short = held_out(
        analysis.cases,
        settings,
        [settings.method],
        also={_OLD: lambda _: policy.pair},
        seed=None,
        progress=progress,
    )
    old, new = comparison[_OLD], comparison[settings.kind]
    assert old is not None
    assert new is not None
    is_priced = settings.costs is not None and not fell_short
    new_table = analysis.chosen.table if fell_short else new.table(analysis.prior)
    return Refit(
        old=policy,
        new=_successor(policy, analysis),
        analysis=analysis,
        tables=(old.table(analysis.prior), new_table),
        costs=(old.cost, new.cost) if is_priced else None,
        saving=comparison.difference(_OLD, settings.kind) if is_priced else None,
        is_held_out=not fell_short,
    )


def _refit_by_amount(policy: Policy, analysis: Analysis, progress: Progress | None) -> Refit:
    kind, also = analysis.settings.kind, {_OLD: lambda _: policy.rule}
    losses = by_amount.held_out(analysis.cases, analysis.settings, also=also, progress=progress)
    return Refit(
        old=policy,
        new=_successor(policy, analysis),
        analysis=analysis,
        tables=(losses.table(_OLD), losses.table(kind)),
        costs=(losses.cost(_OLD).estimate, losses.cost(kind).estimate),
        saving=losses.saving(kind, _OLD),
        is_held_out=True,
    )


def _successor(policy: Policy, analysis: Analysis) -> Policy:
    """It keeps the words of the decisions. Its scores have a range where the old ones had."""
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
        prior=kept if prior is None else prior,
        cap_confidence=confidence_of_cap(settings.max_reject_rate, cap_confidence, confidence),
    )


def refit_name(policy_file: str, number: int = 1) -> str:
    """
    >>> refit_name("policy.json"), refit_name("policy-refit.json", 2)
    ('policy-refit.json', 'policy-refit-refit-2.json')
    """
    return f"{Path(policy_file).stem}-refit{f'-{number}' * (number > 1)}.json"
