"""Rules and models on held-out cases as plain data, for `compare --json`."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, cast

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.by_amount import AmountComparison
from rejectcore.analysis.models.deferring import DeferringComparison
from rejectcore.analysis.models.two_classes import ModelComparison
from rejectcore.analysis.settings import TaskName
from rejectcore.analysis.validation import (
    has_clear_winner,
    menu_tables,
    miscalibration,
    paired_differences,
    target_checks,
    tested_rules,
)
from rejectcore.core import prior_of
from rejectcore.methods import METHODS
from rejectcore.present import validation
from rejectcore.present.document import Headline, Section
from rejectcore.present.explanation import about_choice_of_model
from rejectcore.present.models import by_amount, deferring, two_classes
from rejectcore.present.records import Record, interval_as, strict, thresholds_of
from rejectcore.present.records.fit import (
    about_amounts,
    about_answers,
    about_classes,
    answering_record,
    capacity_record,
    gain_of_table,
    held_out_record,
    rule_record,
)
from rejectcore.present.records.history import history_record
from rejectcore.stats.crossval import HeldOut


def compare_record(analysis: Analysis, models: Any) -> Record:
    """`models` is the task's comparison of them, or None."""
    return cast(Record, strict(_RECORDS[analysis.settings.task](analysis, models)))


def _about_rules(analysis: Analysis) -> Record:
    cases, evidence, advice = analysis.cases, analysis.hold_out(), analysis.recommendation
    plan, settings = evidence.plan, analysis.settings
    assert plan is not None
    use = advice.use if advice else settings.methods.recommended if settings.has_costs else None
    return {
        **history_record(analysis),
        "rows": analysis.source.count,
        "dropped_rows": cases.dropped_rows,
        "score": cases.score_name,
        "method": {name: getattr(plan, name) for name in ("folds", "repeats", "seed", "groups")}
        | {"split": plan.is_split, "tested": sum(plan.tested)},
        "verdict": {
            "sentence": validation.verdict(analysis),
            "use": None if evidence.has_too_few and not (advice and advice.instead_of) else use,
            "clear": has_clear_winner(analysis),
            "over_the_cap": _over_the_cap(analysis),
        },
        "rules": {
            kind: thresholds_of(rule) | held_out_record(analysis, evidence, kind)
            for kind, rule in tested_rules(analysis).items()
        },
        "differences": [
            {"cheaper": cheaper, "dearer": dearer, **interval_as("saving", saving)}
            for cheaper, dearer, saving in paired_differences(analysis)
        ],
        "notes": validation.notes(analysis),
    }


def _over_the_cap(analysis: Analysis) -> list[str]:
    """The rules that follow from the costs come first, from the cheapest."""
    over = {key: each.method for key, each in analysis.all_results.items() if not each.keeps_cap}
    priced = [key for key, method in over.items() if method.follows_costs]
    priced.sort(key=lambda key: analysis.hold_out().cost(key).estimate)
    return [*priced, *(key for key in over if key not in priced)]


def _of_two_classes(analysis: Analysis, models: ModelComparison | None) -> Record:
    record, costs, priced = (
        _about_rules(analysis),
        analysis.settings.costs,
        miscalibration(analysis),
    )
    if models and len(models.models) > 1:
        flags = two_classes.direction_flags(analysis, models)
        about = [two_classes.models_sentences(analysis, models)[0], *flags] if flags else []
        record["notes"] = [
            *about,
            *filter(None, [about_choice_of_model(analysis)]),
            *record["notes"],
        ]
    menu = zip(analysis.menu, menu_tables(analysis) if analysis.menu else [], strict=True)
    return (
        record
        | about_classes(analysis)
        | {
            "prior": prior_of(analysis.source.curve, analysis.settings.prior),  # as `rows` is
            "costs": costs and asdict(costs),
            "rules": dict.fromkeys(method.key for method in METHODS.from_costs) | record["rules"],
            "miscalibration": priced and interval_as("cost", priced[1]),
            "targets": {
                check.measure: {"target": check.target, **interval_as("held_out", check.held_out)}
                for check in target_checks(analysis, analysis.promising)
            },
            "models": models and _models(models),
            "menu": [
                {"miss_weight": offer.miss_weight, **analysis.mistakes(table)._asdict()}
                for offer, table in menu
            ]
            or None,
        }
    )


def _held_out(held: HeldOut) -> Record:
    numbers = {name: getattr(held, name) for name in ("cost", "low", "high", "reject_rate")}
    return {**numbers, "counts": held.counts.tolist()}


def _models(found: ModelComparison) -> Record:
    names = [model.name for model in found.models]
    return {
        "rows": found.rows,
        "best_auc": names[found.best_auc],
        "cheapest": None if found.too_few else names[found.by_cost[0]],
        "ranking": [names[index] for index in found.ranking],
        "scores": {
            model.name: {
                **interval_as("auc", model.auc),
                "average_precision": model.average_precision,
                "runs_backwards": model.is_backwards,
                "grey_zone": model.grey_zone and interval_as("share", model.grey_zone),
                **(thresholds_of(model.rule) if model.rule else {}),
                "on_joint_hull": bool(found.hull.parts(index)),
                "rules": {kind: held and _held_out(held) for kind, held in model.held_out.items()},
            }
            for index, model in enumerate(found.models)
        },
        "tests": [
            {
                "first": names[first],
                "second": names[second],
                **interval_as("difference", test.difference),
                "z": test.z,
                "p_value": test.p_value,
            }
            for (first, second), test in found.tests.items()
        ],
    }


def _by_amount(analysis: Analysis, found: AmountComparison | None) -> Record:
    models = found or AmountComparison([], 0)
    record, cases = _about_rules(analysis), analysis.cases
    scores = {
        model.name: {
            "auc": model.auc,
            "runs_backwards": model.is_backwards,
            **interval_as("cost", model.cost),
            "over_cheapest": interval_as("cost", model.excess),
        }
        for model in models.models
    }
    ranking = [models.names[at] for at in models.ranking]
    return (
        record
        | about_amounts(analysis)
        | gain_of_table(analysis.hold_out())
        | {
            "auc": cases.curve.auc,
            "label": cases.label_name,
            "direction": cases.direction,
            "group": cases.column_names.get("group"),
            "capacity": capacity_record(analysis),
            "verdict": record["verdict"]
            | {"use": record["verdict"]["use"] or analysis.settings.kind},
            "models": {"cheapest": ranking[0], "ranking": ranking, "scores": scores}
            if scores
            else None,
            "notes": [*by_amount.model_sentences(analysis, models), *record["notes"]],
        }
    )


def _of_answers(analysis: Analysis, models: DeferringComparison) -> Record:
    """Answer or defer has a record even where no cases can be held out."""
    plan, is_single = analysis.held_out and analysis.held_out.plan, len(models.analyses) == 1
    (verdict, *_) = validation.validation_document(analysis)
    assert isinstance(verdict, Section)
    return (_about_rules(analysis) if plan else {}) | {
        "headline": cast(Headline, verdict.blocks[0]).text
        if is_single
        else deferring.model_headline(analysis, models),
        "measure": models.measure,
        "lead": models.lead and interval_as("lead", models.lead),
        "folds": plan and {name: getattr(plan, name) for name in ("folds", "repeats", "seed")},
        "models": [*map(_answering_model, models.ranked)],
        "notes": deferring.model_notes(analysis, models),
    }


def _answering_model(model: Analysis) -> Record:
    evidence = model.held_out
    held_out = {
        kind: about_answers(evidence.table(kind))
        | (interval_as("cost", evidence.cost(kind)) if model.settings.costs else {})
        for kind in model.results
        if evidence and kind in evidence
    }
    own = rule_record(model, model.chosen) | answering_record(model.chosen)
    return {"score": model.cases.score_name, **own, "held_out": held_out}


_RECORDS: dict[TaskName, Callable[[Analysis, Any], Record]] = {
    "two_classes": _of_two_classes,
    "by_amount": _by_amount,
    "deferring": _of_answers,
}
