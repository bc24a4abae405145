"""Which model costs least on held-out cases, where costs grow with an amount."""

from dataclasses import dataclass
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import point
from rejectcore.analysis.models.ranking import cases_to_compare
from rejectcore.core import Progress
from rejectcore.methods import TABLE
from rejectcore.stats.amount_losses import held_out_losses
from rejectcore.stats.delong import runs_backwards
from rejectcore.stats.interval import Interval


@dataclass(frozen=True)
class AmountCandidate:
    name: str
    auc: float
    is_backwards: bool
    cost: Interval
    excess: Interval  # over the cheapest model, case by case


@dataclass(frozen=True, eq=False)
class AmountComparison:
    models: list[AmountCandidate]  # in their given order; none for a single score
    rows_left_out: int  # for want of a score

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    @property
    def are_backwards(self) -> list[bool]:
        return [model.is_backwards for model in self.models]

    @property
    def ranking(self) -> list[int]:
        return sorted(range(len(self.models)), key=lambda at: self.models[at].cost.estimate)


def compare_tables(analysis: Analysis, progress: Progress | None = None) -> AmountComparison:
    """Each model is judged by its own table. It raises `TooFewCases` for a tiny sample."""
    cases, settings = cases_to_compare(analysis), analysis.settings
    assert settings.amount_costs is not None
    if not cases.rivals:
        return AmountComparison([], 0)
    scored, key = cases.complete(), TABLE.key
    fits = {key: partial(TABLE.fit, problem=settings, shortened=False)}
    held_out = [
        held_out_losses(
            model,
            fits,
            settings.amount_costs,
            settings.prior,
            seed=analysis.seed,
            progress=progress,
        )
        for model in scored.models
    ]
    best = min(held_out, key=lambda losses: losses.mean(key))
    models = [
        AmountCandidate(
            model.score_name,
            losses.cases.curve.auc,
            runs_backwards(model.curve),
            losses.cost(key),
            point(0.0) if losses is best else best.saving(key, key, of=losses),
        )
        for model, losses in zip(scored.models, held_out, strict=True)
    ]
    return AmountComparison(models, len(cases.scores) - len(scored.scores))
