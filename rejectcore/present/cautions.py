"""What could make the adopted rule's answer mislead, the gravest first, each with its remedy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from rejectcore.analysis.capacity import breach
from rejectcore.analysis.result import Analysis
from rejectcore.core import MEASURES, Control
from rejectcore.core.curve import score_range
from rejectcore.core.errors import Notice, Part
from rejectcore.core.types import other_way
from rejectcore.methods import BLENDED, CAPACITY, CURRENT, GUARANTEED, METHODS
from rejectcore.present import answer, promises, units
from rejectcore.present.voices import or_by_amount
from rejectcore.stats.delong import runs_backwards
from rejectcore.wording import brief, capitalised, counted, joined, percent

# With fewer cases of a class than this, thresholds are mostly luck.
_FEW_CASES = 10
_DEAR_MARGIN = 0.25  # of the cases
NONE_HELD_OUT = "There are too few cases to hold any out, so expect a higher cost on new ones."


@dataclass(frozen=True)
class Caution:
    text: str
    # By purpose, as in "use the blended rule": the setting to change, and its new value.
    remedies: Mapping[str, Control] = field(default_factory=dict)

    @property
    def with_remedies(self) -> Notice:
        """For a front end without buttons."""
        parts: list[Part] = [*getattr(self.text, "parts", [self.text])]
        for purpose, control in self.remedies.items():
            parts += [f" To {purpose}, give ", control, "."]
        return Notice.of(*parts)


@or_by_amount("cautions")
def cautions(
    analysis: Analysis, *, with_notices: bool = False, with_headline: bool = False
) -> list[Caution]:
    """The options add what the reader said about the file, and a caution that is the answer's
    headline, for a place that shows neither."""
    notices = notices_of(analysis) if with_notices else []
    if not analysis.has_rule:
        return [*about_direction(analysis), *about_today(analysis), *notices]
    grave = (
        *about_direction(analysis),
        *_targets(analysis),
        *about_today(analysis),
        *(() if analysis.chosen.guarantee else over_cap(analysis)),
    )
    said = None if with_headline else answer.headline(analysis)
    found = (*grave, *notices, *_worth(analysis), *about_sample(analysis))
    found += (*_dear_guarantee(analysis),)
    return [each for each in found if each.text != said]


def notices_of(analysis: Analysis) -> list[Caution]:
    return [
        Caution(each)
        for each in analysis.cases.notices
        if not (_is_about_direction(each) and runs_backwards(analysis.cases.curve))
    ]


def adopting(kind: str) -> dict[str, Control]:
    return {f"use {METHODS[kind].phrase}": Control("rule", kind)}


def _is_about_direction(notice: str) -> bool:
    parts = getattr(notice, "parts", ())
    return any(isinstance(part, Control) and part.setting == "direction" for part in parts)


def about_direction(analysis: Analysis) -> Iterator[Caution]:
    cases = analysis.cases
    if runs_backwards(cases.curve):
        other = other_way(cases.direction)
        yield Caution(
            f"The scores run backwards (AUC {cases.curve.auc:.2f}), so any rule on them is upside "
            f"down: {other} scores point to “{cases.positive_name}”.",
            {f"take {other} scores as positive": Control("direction", other)},
        )


def _targets(analysis: Analysis) -> Iterator[Caution]:
    chosen, targets = analysis.chosen, analysis.settings.targets
    if targets is None:
        return
    if chosen.guarantee is None:
        measures = {MEASURES[name]: target for name, target in targets.asked.items()}
        reached = joined(
            f"{measure.name} {percent(measure.of(chosen.table))} (target {percent(target)})"
            for measure, target in measures.items()
        )
        yield Caution(
            f"Your targets are not guaranteed by {chosen.method.phrase}, which reaches {reached}.",
            adopting(GUARANTEED.key),
        )
        return
    for name in promises.unmet(chosen):
        best = analysis.reach(name).best_target
        remedy = {} if best is None else {f"ask for {percent(best)}": Control(name, best)}
        yield Caution(promises.shortfall(analysis, chosen, name), remedy)
    both = promises.with_cap(analysis)
    if both and not analysis.targets_fit_cap:
        yield Caution(both)


def _dear_guarantee(analysis: Analysis) -> Iterator[Caution]:
    chosen = analysis.chosen
    if chosen.guarantee is None or promises.unmet(chosen):
        return
    if (bare := analysis.review_without_margin) < chosen.fitted_reject_rate - _DEAR_MARGIN:
        yield Caution(
            "With so few cases, much of the grey zone is a margin for chance: at 50% confidence "
            f"it would hold {units.share_of(analysis, bare)}. More cases would narrow it."
        )


def about_today(analysis: Analysis) -> Iterator[Caution]:
    if analysis.current_is_off_scale:
        low, high = (f"{end:.4g}" for end in score_range(analysis.cases.curve))
        cuts = joined(map(brief, dict.fromkeys(analysis.settings.current or ())))
        yield Caution(
            f"{CURRENT.name} are {cuts}, but the scores run from {low} to {high}; give them in the "
            "scores' own unit."
        )


def over_cap(analysis: Analysis) -> Iterator[Caution]:
    capacity, settings = analysis.capacity, analysis.settings
    if capacity is None or capacity.holds:
        return
    keeper = settings.methods[settings.methods.recommended if settings.has_costs else CAPACITY.key]
    can_switch = not settings.method.keeps_cap and (settings.has_costs or settings.defer)
    remedy = {f"use {keeper.phrase}": Control("rule", keeper.key)} if can_switch else {}
    yield Caution(f"{breach(capacity, settings)}, so it cannot become a policy.", remedy)


def _worth(analysis: Analysis) -> Iterator[Caution]:
    prospect, chosen = analysis.prospect, analysis.chosen
    if prospect is None:
        return
    if prospect.basis == "fitting":
        yield Caution(NONE_HELD_OUT)
    elif chosen.method.follows_costs:
        saving, cheaper = prospect.saving, prospect.baseline
        if saving.estimate < -prospect.rounding and cheaper in METHODS and chosen.reject_rate > 0:
            lead = "costs less" if saving.high < 0 else "did no worse, though that could be chance"
            yield Caution(
                f"On new cases, keeping to {answer.BASELINES[cheaper]} {lead}.", adopting(cheaper)
            )
        if prospect.earned.low <= prospect.rounding:
            yield Caution(answer.earns_nothing(analysis, prospect))
    if prospect.switching and prospect.switching.low > 0:
        worth = f"{units.total(analysis, prospect.switching.estimate)} {units.period(analysis)}"
        yield Caution(f"Switching to {BLENDED.phrase} would save {worth}.", adopting(BLENDED.key))
    if chosen.method.trusts_scores and analysis.prior_is_unanswered:
        sample = analysis.cases.curve.prior
        yield Caution(
            f"{capitalised(chosen.method.phrase)} needs to know which prevalence the probabilities "
            f"assume; until then its thresholds have not shifted. Was it the data's "
            f"{percent(sample)}, or your {percent(analysis.prior)}?",
            {
                "take the data's": Control("score_prior", float(f"{sample:.6g}")),
                "take yours": Control("score_prior", analysis.prior),
            },
        )


def about_sample(analysis: Analysis) -> Iterator[Caution]:
    settings, curve = analysis.settings, analysis.cases.curve
    if (of_rows := analysis.share_of_rows_reviewed) is not None:
        reviews = analysis.per_period(of_rows)
        is_capped = settings.max_reject_rate is not None and not analysis.cases.cap_counts_rows
        count = (
            f", or {units.how_many(reviews, 'review')} {units.period(analysis)}" if reviews else ""
        )
        yield Caution(
            f"Shares{' and the cap' * is_capped} are by weight. If "
            f"each row is one case, {percent(of_rows)} of cases go to review{count}."
        )
    if settings.method.learns and (analysis.by_amount or not analysis.chosen.guarantee):
        for cases, noun in ((curve.positives, "positive"), (curve.negatives, "negative")):
            if cases < _FEW_CASES:
                yield Caution(f"With only {counted(cases, noun)}, the thresholds owe much to luck.")
