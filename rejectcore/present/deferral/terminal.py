"""What `fit` and `compare` print for a rule that answers or defers, as text and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rejectcore.analysis.deferral import Contest, Trial, best_error, by_class, is_unmet
from rejectcore.analysis.result import Analysis, Result
from rejectcore.core import Floats
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.core.errors import worded
from rejectcore.core.outcome import rule_counts
from rejectcore.present.deferral import contest as contest_words, tables, words
from rejectcore.present.deferral.cautions import cautions
from rejectcore.present.flags import as_flag
from rejectcore.present.summary import about_capacity, about_groups, held_out_summary, interval_as
from rejectcore.present.terminal import Block, Opening, caution_lines


def opening(analysis: Analysis, *, with_notices: bool = False) -> Opening:
    return Opening(
        words.headline(analysis),
        [analysis.chosen.method.name, analysis.cases.score_name, ""],
        words.zones(analysis),
        words.figures(analysis),
        cautions(analysis, with_notices=with_notices),
    )


def evidence(analysis: Analysis) -> Iterator[Block]:
    yield [words.source(analysis), *words.explanation(analysis)]
    if rules := tables.rules_table(analysis):
        yield from (rules, [tables.rules_note(analysis)])
    if classes := tables.classes_table(analysis):
        yield from (classes, [tables.classes_note(analysis)])


def compared(contest: Contest) -> Iterator[Block]:
    yield [contest_words.headline(contest), *contest_words.notes(contest)]
    yield caution_lines(cautions(contest.trials[0].analysis))
    yield contest_words.models_table(contest)
    yield contest_words.held_out_table(contest)
    yield [*filter(None, [contest_words.method_sentence(contest)])]


def summary(analysis: Analysis) -> dict[str, Any]:
    cases, settings = analysis.cases, analysis.settings
    notes = [
        *words.explanation(analysis),
        *(each.with_remedies for each in cautions(analysis)),
        *about_groups(analysis),
    ]
    return {
        "rows": cases.count,
        "wrong": cases.curve.negatives,
        "dropped_rows": cases.dropped_rows,
        "auc": cases.curve.auc,
        "label": cases.label_name,
        "score": cases.score_name,
        "direction": cases.direction,
        "costs": settings.costs and {"error": settings.costs.fp, "reject": settings.costs.reject},
        **about_capacity(analysis),
        "rule": settings.kind,
        **_shares(analysis.chosen.table),
        "threshold": threshold_of(analysis.chosen.rule),
        "rules": {kind: _rule(analysis, result) for kind, result in analysis.results.items()},
        "guarantee": _guarantee(analysis),
        "held_out": held_out_summary(analysis),
        "classes": [each._asdict() for each in by_class(analysis)],
        "headline": words.headline(analysis),
        "notes": [worded(each, as_flag) for each in notes],
    }


def _shares(table: Floats) -> dict[str, float | None]:
    return {"answered": float(table[:, 2].sum()), "error": error_among_answers(table)}


def _rule(analysis: Analysis, result: Result) -> dict[str, Any]:
    described = {
        "threshold": threshold_of(result.rule),
        **_shares(result.table),
        **{end: getattr(result.rule, end) for end in ("lower", "upper")},
        "reject_rate": result.reject_rate,
        "cost": result.outcome and result.outcome.cost,
        "counts": rule_counts(result.rule, analysis.cases.curve).tolist(),
    }
    if analysis.settings.max_reject_rate is not None:
        described["exceeds_cap"] = result.exceeds_cap
    if analysis.settings.cases_a_period is not None:
        described["reviews_per_period"] = analysis.per_period(result.reject_rate)
        described["cost_per_period"] = result.outcome and analysis.per_period(result.outcome.cost)
    return described


def _guarantee(analysis: Analysis) -> dict[str, Any] | None:
    if (result := analysis.promising) is None:
        return None
    is_short = is_unmet(result)
    return {
        "max_error": analysis.settings.max_error,
        "confidence": result.promises["ppv"].confidence,
        "holds": not is_short and result is analysis.chosen,
        "best_error": best_error(analysis) if is_short else None,
        "cases_needed": analysis.reach("ppv").cases_for_power if is_short else None,
    }


def contest_summary(contest: Contest) -> dict[str, Any]:
    plan = contest.trials[0].plan
    return {
        "headline": contest_words.headline(contest),
        "measure": contest.measure,
        "lead": contest.lead and interval_as("lead", contest.lead),
        "folds": plan and {name: asdict(plan)[name] for name in ("folds", "repeats", "seed")},
        "models": [_trial(trial) for trial in contest.trials],
        "notes": contest_words.notes(contest),
    }


def _trial(trial: Trial) -> dict[str, Any]:
    analysis = trial.analysis
    held = {
        kind: _shares(each.table(analysis.prior))
        | (interval_as("cost", each.interval) if analysis.settings.costs else {})
        for kind, each in trial.held.items()
    }
    return {"score": trial.name, **_rule(analysis, analysis.chosen), "held_out": held}
