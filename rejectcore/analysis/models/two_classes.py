"""Several models on the same cases: their curves, their AUCs and their held-out costs."""

import contextlib
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.ranking import cases_to_compare
from rejectcore.analysis.plot_data import CurveOutline, curve_outline
from rejectcore.analysis.refits import held_out, key_of
from rejectcore.analysis.verdict import has_too_few
from rejectcore.core import Cases, Costs, Floats, Progress, Rule, prior_of
from rejectcore.core.outcome import at_prior, rule_rates
from rejectcore.methods import CAPACITY, GUARANTEED, METHODS, Method
from rejectcore.stats.crossval import Comparison, HeldOut
from rejectcore.stats.delong import AucTest, Placements, auc_interval, runs_backwards
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.interval import Interval
from rejectcore.stats.joint_hull import JointHull, joint_hull
from rejectcore.stats.precision_recall import average_precision, precision_at
from rejectcore.stats.zones import wilson, zone_statistics


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    auc: Interval
    average_precision: float
    outline: CurveOutline
    precision: Floats  # at each point of the outline but the first
    held_out: dict[str, HeldOut | None]  # empty without costs, or with too few cases
    is_backwards: bool
    table: Floats | None  # the 2×3 shares under its own rule for the targets or the capacity
    grey_zone: Interval | None  # the share that the targets leave to review
    rule: Rule | None = None  # that leaves it


@dataclass(frozen=True, eq=False)
class ModelComparison:
    models: list[Candidate]
    hull: JointHull
    tests: dict[tuple[int, int], AucTest]
    rows: int  # that every model scored
    rows_left_out: int
    prior: float
    comparison: Comparison | None
    miss_weight: float | None
    method: Method  # by whose held-out cost the models are ranked
    weighed: Comparison | None = None  # for a capacity: held-out errors, with a miss at its weight

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    @property
    def are_backwards(self) -> list[bool]:
        return [model.is_backwards for model in self.models]

    @property
    def best_auc(self) -> int:
        return int(np.argmax([model.auc.estimate for model in self.models]))

    @property
    def by_cost(self) -> list[int]:
        """The models' places, from the lowest held-out cost."""
        costs = {
            index: (held.cost, -model.auc.estimate)
            for index, model in enumerate(self.models)
            if (held := model.held_out.get(self.method.key))
        }
        return sorted(costs, key=lambda index: costs[index])

    @property
    def ranking(self) -> list[int]:
        """From the best, by the user's own question. Empty where that cannot be told."""

        def loss(index: int) -> tuple[float, float]:
            model = self.models[index]
            assert model.table is not None
            errors = model.table[0, 2] + (self.miss_weight or 0) * model.table[1, 0]
            return (model.grey_zone.estimate if model.grey_zone else errors), -model.auc.estimate

        if self.models[0].table is not None:
            return sorted(range(len(self.models)), key=loss)
        return [] if self.too_few else self.by_cost

    @property
    def too_few(self) -> bool:
        return self.comparison is None or has_too_few(self.comparison._tally)

    def saving(self, model: int, over: int) -> Interval | None:
        """What one model saves over another: in costs, or for a capacity in false alarms."""
        found, method = (self.weighed, CAPACITY) if self.weighed else (self.comparison, self.method)
        return (
            found.difference(*(key_of(method.key, at) for at in (over, model))) if found else None
        )


def compare_models(analysis: Analysis, progress: Progress | None = None) -> ModelComparison:
    """For a single model, it gives the AUC's interval and the precision-recall curve.

    With the user's split, every figure is that of the test part.
    """
    settings, methods, seed = analysis.settings, METHODS.from_costs, analysis.seed
    source = cases_to_compare(analysis)
    cases = source.complete() if source.rivals else source
    judged = cases if cases.is_test is None else cases.take(cases.is_test)
    if judged is not source and len(np.unique(judged.is_positive)) < 2:
        raise TooFewCases(
            f"The {len(judged.is_positive):,} rows that every model scored do not hold both "
            "classes",
            "leave out the model with the most missing scores",
        )
    each = judged.models if judged.rivals else [judged]
    backwards, tests = [runs_backwards(model.curve) for model in each], {}
    if len(each) == 1 and judged.groups is None:
        aucs = [auc_interval(judged.curve)]
    else:
        placements, indices = Placements(judged), range(len(each))
        if progress:
            progress(0.0)
        aucs = [placements.auc(model) for model in indices]
        # A score that runs the other way would lose any test for that reason alone.
        pairs = (
            pair for pair in combinations(indices, 2) if backwards[pair[0]] == backwards[pair[1]]
        )
        tests = {pair: placements.test(*pair) for pair in pairs}
        del placements
    comparison = None
    if len(each) > 1 and settings.costs is not None:
        with contextlib.suppress(TooFewCases):
            comparison, _ = held_out(cases, settings, methods, seed=seed, progress=progress)

    weighed = None
    if len(each) > 1 and settings.has_menu and settings.miss_weight is not None:
        weights = replace(settings, costs=Costs(fp=1, fn=settings.miss_weight, reject=0))
        with contextlib.suppress(TooFewCases):
            weighed, _ = held_out(cases, weights, [CAPACITY], seed=seed, progress=progress)

    prior, models = prior_of(judged.curve, settings.prior), []
    fitting = cases if cases.is_test is None else cases.part(lambda rows: ~rows.columns["split"])
    for index, (model, auc) in enumerate(zip(each, aucs, strict=True)):
        outline = curve_outline(model.curve)
        precision = precision_at(outline.fpr[1:], outline.tpr[1:], prior)
        held = {m.key: comparison[key_of(m.key, index)] for m in methods} if comparison else {}
        own: tuple[Floats | None, Interval | None, Rule | None] = None, None, None
        if weighed and (errors := weighed[key_of(CAPACITY.key, index)]):
            own = errors.table(prior), None, None
        elif len(each) > 1:
            own = _own_rule(analysis, fitting.models[index], model)
        average = average_precision(model.curve, prior)
        models.append(
            Candidate(
                model.score_name, auc, average, outline, precision, held, backwards[index], *own
            )
        )
    hull, left_out = joint_hull([model.curve for model in each]), source.count - cases.count
    return ModelComparison(
        models,
        hull,
        tests,
        judged.count,
        left_out,
        prior,
        comparison,
        settings.miss_weight,
        settings.best_method,
        weighed,
    )


def _own_rule(
    analysis: Analysis, fitting: Cases, judged: Cases
) -> tuple[Floats | None, Interval | None, Rule | None]:
    """A model's outcome under a method that does not follow costs, and its grey zone."""
    settings, method = analysis.settings, analysis.settings.method
    if settings.costs and method is not GUARANTEED:
        return None, None, None
    if not method.learns or not analysis.has_rule:
        return None, None, None
    rule = method.fit(fitting, settings)
    table = at_prior(rule_rates(rule, judged.curve), prior_of(judged.curve, settings.prior))
    if method is not GUARANTEED:
        return table, None, rule
    zone = zone_statistics(rule, judged, settings.prior)[1]
    return table, zone.share if zone else wilson(0, judged.count), rule
