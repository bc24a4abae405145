"""Does a policy still hold on new cases, and what is to be done next?"""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from rejectcore.analysis.breakdown import Breakdown
from rejectcore.analysis.evidence import COUNTING_ERRORS
from rejectcore.analysis.routing import routes_unknown, system_error
from rejectcore.core import MEASURES, Cases, Costs, Flags, InputError, Progress, inputs
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.outcome import within_cap
from rejectcore.core.setting import NONE
from rejectcore.deploy import check_sampling, refit
from rejectcore.deploy.check_sampling import Rows
from rejectcore.deploy.expected import ZoneCounts
from rejectcore.deploy.policy import Policy
from rejectcore.io.questions import AmbiguousFile, Answer, asking
from rejectcore.stats import drift, limits
from rejectcore.stats.amount_losses import Losses
from rejectcore.stats.drift import FALSE_ALARMS, Baseline, Finding, find_drift
from rejectcore.stats.interval import Interval
from rejectcore.stats.limits import CAP, GROSS_CHANGE, REVIEWED, Limit
from rejectcore.stats.sample import Related, Sample, Share, sample_of
from rejectcore.wording import percent

SURE_CAP = 0.95
# Two shares of positives are told apart only on strong evidence.
_SURELY_DIFFERENT = 0.001

Verdict = Literal["holds", "too_few_cases", "cap_explained", "drift", "broken_limit"]
Step = Literal["nothing", "wait", "source", "refit", "keep"]


@dataclass(frozen=True)
class Saving:
    """What a refit on the new cases would save."""

    kind: str
    per_case: Interval  # on held-out cases
    is_worthwhile: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    """What the tests find in a table of new cases, and the verdict that follows."""

    policy: Policy
    sample: Sample
    rows: int
    floor: float | None = None  # by default it is relative to each share
    checks: int = 1  # the runs that share the risk of a false alarm
    prior: float | None = None  # what the file's classes are weighted to, if they are
    is_whole: bool = True  # false where the file holds only some zones' cases
    by_rows: Sample | None = None  # the same cases unweighted, where the cap counts rows
    is_stuck: bool = False  # whether the model gives every case one score
    cost: tuple[float, float] | None = None  # with its variance, where each case has its own loss
    system_error: Share | None = None  # of model and fallback together

    @cached_property
    def baseline(self) -> Baseline:
        return baseline_of(self.policy, self.sample.related)

    @cached_property
    def new(self) -> Sample:
        """The new sample. Without groups of its own, it is given those of the fitting file."""
        related = self.sample.related or self.baseline.fitted.related
        return replace(self.sample, related=related)

    @cached_property
    def weighted(self) -> Sample:
        return self.new if self.prior is None else self.new.at_prior(self.prior)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return find_drift(
            self.baseline,
            self.new,
            floor=self.floor,
            prior=self.prior,
            checks=self.checks,
            is_whole=self.is_whole,
            cost=self.cost,
        )

    @cached_property
    def limits(self) -> tuple[Limit, ...]:
        found = limits.judge_limits(
            self.policy.promised,
            self.policy.settings.max_reject_rate,
            self.weighted,
            checks=self.checks,
            is_whole=self.is_whole,
            under_cap=self.by_rows,
        )
        if not self.policy.promises_on_system:
            return found
        return tuple(
            each if each.name == CAP else replace(each, errors=self.system_error) for each in found
        )

    @property
    def cap(self) -> Limit | None:
        return next((each for each in self.limits if each.name == CAP), None)

    @property
    def was_over_cap(self) -> bool:
        """Whether the rule exceeded the cap on the fitting data already."""
        cap = self.policy.settings.max_reject_rate
        return cap is not None and not within_cap(self.policy.expected.share_under_cap, cap)

    @property
    def fit_explains_cap(self) -> bool:
        """Whether the rule was fitted up to the cap, and reviews as its own sample allows."""
        settings, cap, baseline = self.policy.settings, self.cap, self.baseline
        if cap is None or cap.errors is None or self.was_over_cap:
            return False
        if not settings.method.keeps_cap or settings.cap_confidence is not None:
            return False
        scored = self.weighted.share(np.s_[:, 1], np.s_[:, :3])
        if scored is None or (cap.is_broken and not replace(cap, errors=scored).is_passed):
            return False  # the cases without a score are the excess
        shares = (each.share(*REVIEWED) for each in (baseline.fitted, baseline.held_out) if each)
        rise = drift.compared("zone_share", 1, [*filter(None, shares)], cap.errors, 0)
        return (rise.p_value or 0) * self._multiplicity > FALSE_ALARMS

    @property
    def broken(self) -> list[Limit]:
        broken = [each for each in self.limits if each.is_broken]
        return [each for each in broken if each.name != CAP or not self.fit_explains_cap]

    @property
    def drifted(self) -> bool:
        return self.is_stuck or any(finding.drifted for finding in self.findings)

    @property
    def holds(self) -> bool:
        """Whether there is no alarm."""
        return not self.drifted and not self.broken

    @cached_property
    def verdict(self) -> Verdict:
        if not self.holds:
            return "broken_limit" if self.broken else "drift"
        if self.cap and self.cap.is_broken:
            return "cap_explained"
        return "too_few_cases" if self.shortage[1] > 1 else "holds"

    @cached_property
    def shortage(self) -> tuple[Limit | None, float]:
        """What wants the most cases, a limit or else the shares, and how many times these."""
        if self.is_whole:
            shares = [self.weighted.share(np.s_[:, zone], np.s_[:, :3]) for zone in range(3)]
        else:
            shares = [self.weighted.share(np.s_[1, zone], np.s_[:2, zone]) for zone in range(3)]
        had = max((each.cases for each in shares if each), default=1.0)
        needed = limits.cases_to_tell(0.5, 0.5 + GROSS_CHANGE, self._multiplicity)
        wants = [(each, self._times_needed(each)) for each in self.limits]
        return max([(None, needed / had), *wants], key=lambda want: want[1])

    def _times_needed(self, limit: Limit) -> float:
        needed = limit.cases_needed(to_settle=limit.name != CAP or not self.fit_explains_cap)
        if limit.errors is not None:
            return needed / limit.errors.cases
        is_complete = self.is_whole and self.sample.is_labelled
        if limit.name == CAP or not is_complete or self.policy.promises_on_system:
            return 0.0  # more of such cases would not help
        among = self.baseline.fitted.weights[limits.cells_of(MEASURES[limit.name])[1]].sum()
        return max(needed / (among * self.rows), 2.0) if among else 0.0

    @property
    def cases_needed(self) -> int | None:
        """Rounded up to two digits. None unless there are too few."""
        if self.verdict != "too_few_cases":
            return None
        needed = min(self.rows * self.shortage[1], 1e15)
        unit = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
        return int(math.ceil(needed / unit) * unit)

    @property
    def _multiplicity(self) -> int:
        return self.checks * max(sum(each.p_value is not None for each in self.findings), 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Check(Findings):
    labelled_rows: int
    missing_scores: int
    groups: int | None
    notices: tuple[str, ...]  # about how the file was read
    scores_are_suspect: str | None  # why, as a sentence
    cannot_refit: str | None = None  # why, as a sentence
    saving: Saving | None = None
    why_no_saving: str | None = None  # where the file has all its labels and the policy has costs
    breakdown: Breakdown | None = None  # which has no say in the verdict

    @property
    def step(self) -> Step:
        if self.verdict in ("holds", "too_few_cases"):
            return "nothing" if self.verdict == "holds" else "wait"
        lacks_scores = any(each.measure == "missing" and each.drifted for each in self.findings)
        if lacks_scores or self.scores_are_suspect or self.cap_is_broken_by_gaps:
            return "source"
        is_over_cap = self.cap is not None and self.cap.is_broken
        if self.saving and not (self.saving.is_worthwhile or self.broken or is_over_cap):
            return "keep"
        return "refit" if self.is_as_fitted or not self.cannot_refit else "source"

    @property
    def cap_is_broken_by_gaps(self) -> bool:
        scored = self.weighted.share(np.s_[:, 1], np.s_[:, :3])
        cap = self.cap
        return bool(
            cap and cap.is_broken and not self.by_rows and not replace(cap, errors=scored).is_passed
        )

    @property
    def is_as_fitted(self) -> bool:
        """Whether only the cap is at fault, and by the fit. The fitting file can then mend it."""
        is_only_cap = self.was_over_cap and self.broken == [self.cap] and not self.drifted
        return is_only_cap or self.verdict == "cap_explained"

    @property
    def changes(self) -> dict[str, float]:
        """The settings that a refit needs if it is to mend what was found."""
        settings, changes = self.policy.settings, {}
        is_exceeded = self.cap is not None and self.cap.is_broken
        if is_exceeded and settings.method.needs != "targets" and settings.cap_confidence is None:
            changes["cap_confidence"] = SURE_CAP
        if self.prior is not None:
            changes["prior"] = self.prior
        elif self.other_prevalence is not None and not self.cannot_refit:
            changes["prior"] = float(f"{self.other_prevalence:.3g}")
        return {name: value for name, value in changes.items() if 0 < value < 1}

    @property
    def other_prevalence(self) -> float | None:
        """The file's share of positives, where it is surely not the one that the policy states."""
        stated, completed = self.policy.settings.prior, self.new.completed()
        if stated is None or self.prior is not None or not completed or not self.is_whole:
            return None
        share = completed.share(np.s_[1, :3], np.s_[:2, :3])
        return share.value if share and _differs(stated, share) else None


def check_policy(
    policy: Policy,
    cases: Cases,
    *,
    prior: float | str | None = None,
    floor: float | None = None,
    checks: int = 1,
    rows: Rows | None = None,
    progress: Progress | None = None,
) -> Check:
    """`prior` is the real share of positives, for a labelled file that was down-sampled.

    It raises `AmbiguousFile` where the file looks like a selection and `rows` does not say, or
    looks down-sampled and `prior` is not even `NONE`.
    """
    checks = inputs.whole_number(checks, "The number of checks", least=1)
    if checks > 10**9:
        raise InputError("The number of checks is too large", "give the runs in a year", "checks")
    is_as_it_comes = prior == NONE
    prior = None if prior is None or is_as_it_comes else inputs.share(prior, "The prior")
    refit.refuse_idle_prior(policy, prior)
    sample, notices = check_sampling.without_lopsided_labels(policy, sample_of(policy.rule, cases))
    sample, about_choice = check_sampling.without_chosen_labels(policy, cases, sample)
    is_whole = rows != "selected"
    if not is_whole and not sample.table.any():
        raise InputError(
            "A selection of cases without labels shows nothing about the rule",
            "add their labels, or give all the cases",
        )
    if prior is None and not is_as_it_comes and is_whole and is_sampled_as_fitted(policy, sample):
        raise about_sampling(policy, sample)
    has_both = is_whole and sample.is_labelled and sample.table.sum(axis=1).all()
    if prior is not None and not has_both:
        raise InputError(
            "A prior weights the two classes, so it needs a label in every row and cases of "
            "both, from every zone",
            "add the labels, or leave the prior out",
        )
    check = Check(
        policy=policy,
        sample=sample,
        rows=_how_many(cases, np.broadcast_to(True, len(cases.scores))),
        labelled_rows=_how_many(cases, cases.is_labelled),
        missing_scores=_how_many(cases, np.isnan(cases.scores)),
        groups=None if cases.groups is None else int(cases.members.max()) + 1,
        floor=floor,
        checks=checks,
        prior=prior,
        by_rows=_by_rows(policy, cases, prior) if cases.cap_counts_rows else None,
        is_stuck=is_whole and check_sampling.is_stuck(policy, cases),
        is_whole=is_whole,
        cost=_cost_by_case(policy, cases, prior) if sample.completed() else None,
        system_error=_system_error(policy, cases) if is_whole and sample.completed() else None,
        notices=(*cases.notices, *notices, *about_choice),
        scores_are_suspect=check_sampling.suspicion(policy, cases, sample) if is_whole else None,
    )
    if rows is None and not check.holds:
        check_sampling.ask_about_selection(policy, cases, sample)
    return _with_refit(_with_breakdown(check, cases), cases, progress)


def about_sampling(policy: Policy, sample: Sample) -> AmbiguousFile:
    share, stated = float(sample.table[1].sum() / sample.table.sum()), policy.settings.prior or 0
    return asking(
        f"This file has {percent(share)} positives, like the fitting file, and the policy assumes "
        f"{percent(stated)}. Was it down-sampled too?",
        Answer("prior", stated, "it was", f"Yes, the real share is {percent(stated)}"),
        Answer("prior", NONE, "these are the cases as they come", "No, these are all the cases"),
    )


def _by_rows(policy: Policy, cases: Cases, prior: float | None) -> Sample:
    columns = {role: values for role, values in cases.columns.items() if role != "weight"}
    sample = sample_of(policy.rule, replace(cases, columns=columns))
    return sample if prior is None else sample.at_prior(prior)


def _with_breakdown(check: Check, cases: Cases) -> Check:
    if cases.segments is None:
        return check
    if not check.is_whole:
        problem = "Cases that were selected by their decision do not show a group's shares"
        raise InputError(problem, "give all the cases, or ask for no breakdown", "by")
    breakdown = Breakdown(
        rule=check.policy.rule,
        cases=cases,
        settings=check.policy.settings,
        prior=check.prior,
        checks=check.checks,
        is_fitted=False,
        like=check.new.related if cases.groups is None else None,
        untrusted=tuple(
            zone
            for zone, weights in enumerate(check.sample.weights.T[:3])
            if weights[2] and not weights[:2].any()
        ),
    )
    return replace(check, breakdown=breakdown)


def _cost_by_case(policy: Policy, cases: Cases, prior: float | None) -> tuple[float, float] | None:
    """With amounts or a fallback, the zones' counts do not tell the cost."""
    settings = policy.settings
    if settings.any_costs is None or not (settings.amount_costs or settings.has_fallback):
        return None
    if settings.amount_costs and not cases.has_amounts:
        return None
    losses = _losses(policy, cases, settings.any_costs, prior)
    return losses.moments("") if losses else None


def _system_error(policy: Policy, cases: Cases) -> Share | None:
    losses = policy.promises_on_system and _losses(policy, cases, COUNTING_ERRORS, None)
    return system_error(policy.rule, losses.cases) if losses else None


def _losses(
    policy: Policy, cases: Cases, costs: Costs | AmountCosts, prior: float | None
) -> Losses | None:
    """None where the policy counts on a fallback whose answers are not in the file."""
    cases = refit.labelled(policy, cases)
    if not policy.settings.has_fallback:
        cases = cases.without("fallback")
    elif cases.fallback_errors is None or routes_unknown(policy.rule, cases):
        return None
    return Losses.of({"": policy.rule}, cases, costs, prior)


def _with_refit(check: Check, cases: Cases, progress: Progress | None) -> Check:
    policy = check.policy
    try:
        refit.require_refittable(policy, cases, check.sample, is_whole=check.is_whole)
    except InputError as error:
        check = replace(check, cannot_refit=str(error))
    if policy.promised and not check.cannot_refit and check.sample.completed() is None:
        reason = "A refit could not keep the promises until a sample of every zone has labels."
        check = replace(check, cannot_refit=reason)
    is_about_costs = policy.settings.has_costs and policy.settings.method.needs != "targets"
    if not (is_about_costs and check.is_whole and check.sample.completed()):
        return check
    if check.cannot_refit:
        return replace(check, why_no_saving=check.cannot_refit)
    try:
        trial = refit.trial_refit(policy, cases, check.prior, progress)
    except InputError as error:
        return replace(check, why_no_saving=str(error))
    if trial.saving is None:
        return check
    return replace(check, saving=Saving(trial.kind, trial.saving, trial.is_worthwhile))


def baseline_of(policy: Policy, like: Related | None = None) -> Baseline:
    """A policy that knows no groups is taken to have had rows as related as those in `like`."""
    expected, settings = policy.expected, policy.settings
    own = expected.related

    def sample(counts: ZoneCounts, prior: float, *sizes: float) -> Sample:
        rows = Sample.of(counts.table(prior), (sizes[0], sizes[1]))
        rows = rows.without_labels(np.isin(range(4), expected.history.blind_zones))
        return replace(rows.with_unscored(expected.unscored), related=own or like)

    fitted = (expected.prior, *expected.effective_cases)
    tested = expected.history.tested or fitted
    is_promise = settings.method.needs == "targets" and not expected.history.voided
    cost, weights = expected.held_out_cost, expected.fitted.counts.sum(axis=1)
    effect = like.effect_on_cost(settings.costs) if like and settings.costs and not own else 1.0
    return Baseline(
        rule=policy.rule,
        fitted=sample(expected.fitted, *fitted),
        held_out=sample(expected.held_out, *tested) if expected.held_out else None,
        is_reweighted=not np.isclose(expected.prior, weights[1] / weights.sum(), atol=0),
        costs=None if settings.has_fallback else settings.costs,
        cost=(cost.mean, effect * cost.variance) if cost else None,
        targets=settings.targets if is_promise else None,
    )


def _how_many(cases: Cases, rows: Flags) -> int:
    if cases.is_counted and cases.weights is not None:
        return int(cases.weights[rows].sum())
    return int(np.count_nonzero(rows))


def is_sampled_as_fitted(policy: Policy, sample: Sample) -> bool:
    """Whether a labelled file has the fitting sample's share of positives, and not the real one."""
    prior, expected = policy.settings.prior, policy.expected
    if prior is None or not sample.is_labelled or not sample.table.sum(axis=1).all():
        return False
    fitting = Sample.of(expected.fitted.counts, expected.effective_cases)
    fitted, new = (
        replace(each, related=sample.related).share(np.s_[1, :3], np.s_[:2, :3])
        for each in (fitting, sample)
    )
    assert fitted is not None
    assert new is not None
    return _differs(prior, new) and drift.chance_of_difference(fitted, new) > _SURELY_DIFFERENT


def _differs(prior: float, share: Share) -> bool:
    return drift.chance_of_difference(Share(prior, 1e12), share) < _SURELY_DIFFERENT


def digest_of_new_cases(check: Check, cases: Cases) -> str:
    """The cases' SHA-256. Where all can be fitted on, a policy from them has the same."""
    is_complete = check.labelled_rows == check.rows and not check.missing_scores
    weights = np.ones(len(cases.scores)) if cases.weights is None else cases.weights
    if is_complete and check.sample.table.sum(axis=1).all():
        return cases.complete().take(weights > 0).digest
    labels = np.where(cases.is_labelled, cases.is_positive, 2)
    rows = np.column_stack([labels, np.nan_to_num(cases.scores, nan=np.inf) + 0.0, weights])
    return hashlib.sha256(rows[np.lexsort(rows.T)].astype("<f8").tobytes()).hexdigest()
