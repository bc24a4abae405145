"""A comparison of models in plain words and tables."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.two_classes import ModelComparison
from rejectcore.core.errors import Control, Notice, Part
from rejectcore.core.outcome import within_cap
from rejectcore.core.types import other_way
from rejectcore.methods import CURRENT, METHODS
from rejectcore.present.document import Block, Headline, Row, Table, Text, drawn
from rejectcore.present.explanation import about_choice_of_model
from rejectcore.present.figures.models import joint_hull_figure, precision_recall_figure
from rejectcore.present.tables import in_false_alarms
from rejectcore.present.terms import MISTAKES
from rejectcore.present.units import among, changes, in_brackets, money, span, whole
from rejectcore.stats.crossval import HeldOut
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, counted, joined, percent

_MOST_PARTS_NAMED = 3
_MOST_IN_DETAIL = 4


def models_sentences(analysis: Analysis, found: ModelComparison) -> list[str]:
    if len(found.models) == 1:
        (model,) = found.models
        return [
            f"The AUC is {model.auc.estimate:.3f} (95% interval {_ends(model.auc)}). With "
            f"{percent(found.prior)} positives, the average precision is "
            f"{model.average_precision:.3f}."
        ]
    left_out = f"; that leaves out {found.rows_left_out:,}" if found.rows_left_out else ""
    part = " of the test part" if analysis.parts.tested_on else ""
    backwards = [_name(found, at) for at, model in enumerate(found.models) if model.is_backwards]
    unfair: list[str] = []
    if backwards:
        verb = "runs" if len(backwards) == 1 else "run"
        cure = "so the comparison is unfair until each score has its own direction"
        unfair = [f"{joined(backwards)} {verb} the other way, {cure}."]
    return [
        *unfair,
        *_best(analysis, found),
        *_against_today(analysis, found),
        f"The models are compared on the {counted(found.rows, 'row')}{part} that all of them "
        f"scored{left_out}.",
    ]


def direction_flags(analysis: Analysis, found: ModelComparison) -> list[str]:
    """For a command: the flags that turn each backward score round."""
    if len(found.models) == 1 or not any(model.is_backwards for model in found.models):
        return []
    parts: list[Part] = []
    for model, direction in zip(found.models, analysis.cases.all_directions, strict=True):
        parts += [
            " ",
            Control("direction", other_way(direction) if model.is_backwards else direction),
        ]
    return [Notice.of("Give one direction for each score, in their order:", *parts, ".")]


def _best(analysis: Analysis, found: ModelComparison) -> list[str]:
    """Which model is best: by its cost, by its grey zone, or by its errors at a capacity."""
    if found.models[0].table is None:
        return _cheapest(analysis, found)
    first, second = (found.models[index] for index in found.ranking[:2])
    if first.grey_zone and second.grey_zone:
        return [
            f"“{first.name}” leaves the smallest grey zone for these targets: "
            f"{span(first.grey_zone)}, against {span(second.grey_zone)} for “{second.name}”."
        ]
    verdict = f"“{first.name}” makes the fewest errors at this capacity"
    weight = f"A miss counts as {in_false_alarms(found.miss_weight or 0)}"
    if (lead := found.saving(*found.ranking[:2])) is None:
        return [f"{verdict}.", f"{weight}, and the counts are the fitting data's."]
    chance = "" if lead.low > 0 else f", but its lead over “{second.name}” could be chance"
    return [f"{verdict}{chance}.", f"{weight}. Counts are held out, {among(analysis)}."]


def _against_today(analysis: Analysis, found: ModelComparison) -> list[str]:
    """Today's thresholds belong to the score in use, so no other model is judged by them."""
    today, best = analysis.results.get(CURRENT.key), found.ranking[:1]
    if today is None or not best or found.rows != analysis.cases.count:
        return []
    todays, model = f"{CURRENT.phrase} on “{analysis.cases.score_name}”", found.models[best[0]]
    if model.table is None:
        return [] if today.cost is None else [f"With {todays} a case costs {amount(today.cost)}."]
    steps = changes(analysis.mistakes(today.table), analysis.mistakes(model.table))
    return [f"Against {todays}, “{model.name}” gives {steps} {among(analysis)}."] if steps else []


def _cheapest(analysis: Analysis, found: ModelComparison) -> list[str]:
    best_auc = _name(found, found.best_auc)
    if found.too_few:
        reason = ", but there are too few cases to tell the cheapest model"
        choose = "Choose a row of the menu to rank the models by their errors."
        verdict = f"{best_auc} has the best AUC{reason if analysis.settings.costs else ''}."
        return [verdict] if analysis.has_rule else [verdict, choose]
    cheapest, second, *_ = found.by_cost
    rival = second if cheapest == found.best_auc else found.best_auc
    saving = found.saving(cheapest, rival)
    assert saving is not None
    lead = (
        f"saves {money(analysis, saving.estimate)} a case {in_brackets(saving)} over "
        f"{_name(found, rival)}"
    )
    if saving.low <= 0:
        lead = f"leads {_name(found, rival)} by too little to call {in_brackets(saving)}"
    if cheapest == found.best_auc:
        return [f"{best_auc} has the best AUC and the lowest held-out cost: it {lead}."]
    outcome = "is not the cheapest" if saving.low > 0 else "did not come out cheapest"
    return [
        f"{best_auc} has the best AUC, but {outcome} at these costs: "
        f"{_name(found, cheapest)} {lead}."
    ]


def hull_sentence(found: ModelComparison) -> str:
    """Who owns the joint hull, by false positive rate."""
    hull, claims, absent = found.hull, [], []
    for index in range(len(found.models)):
        spans = [
            " to ".join(dict.fromkeys(percent(rate) for rate in hull.fpr[part][[0, -1]]))
            for part in hull.parts(index)
        ]
        if len(spans) > _MOST_PARTS_NAMED:
            claims.append(f"{_name(found, index)} in {len(spans)} places")
        elif spans:
            claims.append(f"{_name(found, index)} at {joined(spans)}")
        else:
            absent.append(_name(found, index))
    if not claims:
        return "No model rises above the diagonal of chance."
    sentence = f"By false positive rate, the joint hull belongs to {'; '.join(claims)}."
    if absent:
        sentence += f" No part of it belongs to {' or '.join(absent)}."
    return sentence


def models_table(analysis: Analysis, found: ModelComparison) -> Table:
    """One row a model, the best first."""
    by_auc = sorted(found.models, key=lambda model: -model.auc.estimate)
    rows, more = [], {}
    for model in [found.models[index] for index in found.ranking] or by_auc:
        if model.grey_zone:
            more = {"Grey zone": span(model.grey_zone)}
        elif model.table is not None:
            more = dict(zip(MISTAKES, map(whole, analysis.mistakes(model.table)), strict=True))
        elif held := model.held_out.get(found.method.key):
            cost = f"{amount(held.cost)} ({amount(held.low)} to {amount(held.high)})"
            more = {f"Held-out cost of {found.method.phrase}": cost}
        auc = f"{model.auc.estimate:.3f} ({_ends(model.auc)})"
        rows.append([model.name, *more.values(), auc, f"{model.average_precision:.3f}"])
    return Table(["Model (95% intervals)", *more, "AUC", "Average precision"], rows)


def rules_by_model_table(analysis: Analysis, found: ModelComparison) -> Table | None:
    if found.comparison is None:
        return None
    cap, methods = analysis.settings.max_reject_rate, METHODS.from_costs

    def cell(held: HeldOut | None, capped: bool) -> str:
        if held is None:
            return "does not apply"
        over = not capped and cap is not None and not within_cap(held.reject_rate, cap)
        return amount(held.cost) + (" (over the cap)" if over else "")

    rows = [
        [model.name, *(cell(model.held_out[each.key], each.keeps_cap) for each in methods)]
        for model in found.models
    ]
    return Table(["Held-out cost", *(each.name for each in methods)], rows)


def tests_table(found: ModelComparison) -> Table:
    rows = [
        [
            f"{found.models[first].name} − {found.models[second].name}",
            f"{test.difference.estimate:.3f} ({_ends(test.difference)})".replace("-", "−"),
            amount(test.z),
            "below 0.0001" if test.p_value < 1e-4 else amount(test.p_value, 2),
        ]
        for (first, second), test in found.tests.items()
    ]
    return Table(["Paired DeLong test", "Difference in AUC", "z", "p, unadjusted"], rows)


def _name(found: ModelComparison, index: int) -> str:
    return f"“{found.models[index].name}”"


def _ends(interval: Interval) -> str:
    return f"{interval.low:.3f} to {interval.high:.3f}"


def model_blocks(analysis: Analysis, found: ModelComparison) -> list[Block | None]:
    """Past a few models it has only the ranking, since the rest would be hundreds of lines."""
    charts = Row(
        "models",
        [
            [
                drawn(
                    "models-1",
                    joint_hull_figure(found),
                    "Each model's ROC curve, and who owns the hull",
                    400,
                )
            ],
            [
                drawn(
                    "models-2",
                    precision_recall_figure(found),
                    "Each model's precision against its recall",
                    400,
                )
            ],
        ],
    )
    first, *others = models_sentences(analysis, found)
    if len(found.models) == 1:
        return [Text([first]), charts]
    flags, choice = direction_flags(analysis, found), about_choice_of_model(analysis)
    blocks: list[Block | None] = [
        Headline(first),
        Text([*flags, *others, choice]),
        models_table(analysis, found),
        charts,
    ]
    if len(found.models) <= _MOST_IN_DETAIL:
        blocks += [
            Text([hull_sentence(found)]),
            rules_by_model_table(analysis, found),
            tests_table(found),
        ]
    return blocks
