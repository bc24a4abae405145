"""What `fit` and `compare` print where costs grow with an amount, as text and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rejectcore.analysis.amount_contest import Contest
from rejectcore.analysis.by_amount import ByAmount
from rejectcore.analysis.result import Analysis
from rejectcore.core.errors import worded
from rejectcore.methods import TABLE
from rejectcore.present.amounts import contest as contest_words, tables, words
from rejectcore.present.amounts.cautions import cautions, unreliable
from rejectcore.present.flags import as_flag
from rejectcore.present.summary import about_cases, about_groups, interval_as, thresholds_of
from rejectcore.present.terminal import Block, Opening, caution_lines, sizes


def opening(analysis: Analysis, *, with_notices: bool = False) -> Opening:
    return Opening(
        words.headline(analysis),
        [analysis.settings.method.name, analysis.cases.score_title, ""],
        words.zones(analysis),
        words.figures(analysis),
        cautions(analysis, with_notices=with_notices),
        tables.bands(analysis),
    )


def evidence(analysis: Analysis) -> Iterator[Block]:
    found = analysis.amounts
    yield [words.source(analysis), *words.explanation(analysis)]
    yield tables.rules_table(analysis, found)
    yield tables.spending_table(analysis, found)
    yield [words.basis(analysis, found), sizes(analysis)]


def compared(contest: Contest) -> Iterator[Block]:
    analysis, found = contest.analysis, contest.found
    yield contest_words.models_sentences(contest)
    yield contest_words.models_table(contest)
    yield [contest_words.headline(contest), *contest_words.notes(contest)]
    yield caution_lines([*unreliable(found)])
    yield tables.rules_table(analysis, found)
    yield tables.spending_table(analysis, found)
    yield [contest_words.method_sentence(contest)]


def summary(analysis: Analysis) -> dict[str, Any]:
    found = analysis.amounts
    notes = [
        *words.explanation(analysis),
        *(each.with_remedies for each in cautions(analysis)),
        *about_groups(analysis),
    ]
    held_out = None
    if found.tested is not None:
        saving = found.tested.saving(found.kind, found.baseline)
        baseline = {"rule": found.baseline, **interval_as("saving", saving)}
        held_out = interval_as("cost", found.cost) | {"baseline": baseline, **_gain(found)}
    return _question(analysis) | {
        "rule": found.kind,
        "rules": {kind: _rule(analysis, kind) for kind in found.rules},
        "headline": words.headline(analysis),
        "held_out": held_out,
        "notes": [worded(each, as_flag) for each in notes],
    }


def _question(analysis: Analysis) -> dict[str, Any]:
    costs, column = analysis.settings.amount_costs, analysis.cases.column_names["amount"]
    return about_cases(analysis) | {"amount": column, "costs": costs and costs.options}


def _gain(found: ByAmount) -> dict[str, Any]:
    gain = found.gain and interval_as("saving", found.gain)
    return {"table_over_pair": gain, "reliable": not found.dominant}


def _rule(analysis: Analysis, kind: str) -> dict[str, Any]:
    """On the fitting data."""
    found = analysis.amounts
    cost, reviewed = found.fitted.cost(kind).estimate, found.zone_shares(kind)[1]
    described: dict[str, Any] = thresholds_of(found.rules[kind]) | {
        "cost": cost,
        "reject_rate": reviewed,
        "table": found.fitted.table(kind).tolist(),
        "counts": found.fitted.counts(kind).tolist(),
    }
    if kind == TABLE.key:
        shares = [{"share_of_cases": b.cases, "share_of_reviews": b.reviews} for b in found.bands]
        described["without_amount"] = shares.pop()
        described["bands"] = [a | b for a, b in zip(described["bands"], shares, strict=True)]
    if analysis.settings.max_reject_rate is not None:
        described["exceeds_cap"] = found.exceeds_cap(kind)
    if analysis.settings.cases_a_period is not None:
        described["reviews_per_period"] = analysis.per_period(reviewed)
        described["cost_per_period"] = analysis.per_period(cost)
    return described


def contest_summary(contest: Contest) -> dict[str, Any]:
    found, losses, plan = contest.found, contest.losses, contest.plan
    said = [*contest_words.models_sentences(contest), *contest_words.notes(contest)]
    said += [each.text for each in unreliable(found)]
    scores = {
        model.name: {
            "auc": model.auc,
            "runs_backwards": model.is_backwards,
            **interval_as("cost", model.cost),
            "over_cheapest": interval_as("cost", model.excess),
        }
        for model in contest.models
    }
    ranking = [contest.models[at].name for at in contest.ranking]
    return _question(contest.analysis) | {
        "method": {name: asdict(plan)[name] for name in ("folds", "repeats", "seed", "groups")}
        | {"split": plan.is_split, "tested": sum(plan.tested)},
        "verdict": {"sentence": contest_words.headline(contest), "use": found.advised},
        **_gain(found),
        "rules": {
            kind: thresholds_of(rule)
            | interval_as("cost", losses.cost(kind))
            | {"reject_rate": float(losses.table(kind)[:, 1].sum())}
            | {"counts": losses.counts(kind).tolist()}
            for kind, rule in found.rules.items()
        },
        "models": {"cheapest": ranking[0], "ranking": ranking, "scores": scores}
        if scores
        else None,
        "notes": [worded(each, as_flag) for each in said],
    }
