"""Methods fitted again and again: on folds, to hold cases out, and on resamples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Progress, Rule, prior_of
from rejectcore.methods import Method
from rejectcore.stats.bootstrap import Bootstrap, refit_on_resamples
from rejectcore.stats.crossval import Comparison, Contender, Fitter, hold_out
from rejectcore.stats.folds import kept_folds
from rejectcore.stats.guarantee import Guarantee


class Tested(NamedTuple):
    comparison: Comparison
    # The methods whose training parts were too small for a promise that the whole sample allows.
    # Such a part leaves a zone empty that the whole sample fills, and so says nothing about it.
    fell_short: set[str]


def held_out(
    cases: Cases,
    settings: Settings,
    methods: Sequence[Method],
    *,
    also: Mapping[str, Fitter] | None = None,
    seed: int | None = 0,
    progress: Progress | None = None,
) -> Tested:
    """Each method on each model's scores. It raises `TooFewCases` for a tiny sample.

    Without a seed it uses the folds that are kept with the cases, and only the first model.
    """
    folds = kept_folds(cases) if seed is None else None
    models = [cases] if folds or not cases.rivals else cases.models
    fell_short: set[str] = set()

    def kept(guarantee: Guarantee) -> list[bool]:
        return [promise.is_reached for promise in guarantee.promises.values()]

    def refit(method: Method, promised: Guarantee | None, part: Cases) -> Rule:
        guarantee = promised and method.promise(part, settings)
        is_adopted = "split" in cases.column_names  # the user's fitting part gives the very rule
        if promised and guarantee and not is_adopted and kept(guarantee) != kept(promised):
            fell_short.add(method.key)
        return guarantee.rule if guarantee else method.fit(part, settings)

    def contender(method: Method, model: int, whole: Cases) -> Contender:
        if method.why_not(whole):
            return Contender(None)
        return Contender(
            partial(refit, method, method.promise(whole, settings)), method.searches, model
        )

    contenders = {
        key_of(method.key, model): contender(method, model, whole)
        for model, whole in enumerate(models)
        for method in methods
    }
    contenders |= {name: Contender(fit) for name, fit in (also or {}).items()}
    costs, prior = settings.costs, settings.prior
    found = hold_out(cases, contenders, costs, prior, seed=seed or 0, kept=folds, progress=progress)
    return Tested(found, fell_short)


def key_of(kind: str, model: int) -> str:
    return f"{kind} of model {model}" if model else kind


def resampled(
    cases: Cases,
    settings: Settings,
    method: Method,
    *,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress | None = None,
) -> Bootstrap:
    """Where a rule lands on resamples, at the prior and the cap of the whole sample."""
    prior, cap = prior_of(cases.curve, settings.prior), settings.cap_on(cases)
    fixed = replace(settings, prior=prior, max_reject_rate=cap, cap_confidence=None)
    if any(cases.unscored):  # which that cap allows for already
        cases = replace(cases, unscored=(0.0, 0.0), known_curve=cases.curve)
    return refit_on_resamples(
        cases,
        partial(method.fit, problem=fixed),
        fixed.required_costs,
        prior,
        slopes=method.hull_slopes(fixed, prior),
        replicates=replicates,
        seed=seed,
        progress=progress,
    )
