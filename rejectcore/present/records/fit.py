"""An analysis as plain data: what `fit --json` prints, and `advice.to_dict()` returns."""

from collections.abc import Callable
from dataclasses import asdict
from typing import cast

from rejectcore.analysis.amount_bands import band_shares
from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.costs_within import costs_within
from rejectcore.analysis.deferral import best_error, by_class
from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.menu import Offer
from rejectcore.analysis.result import Result
from rejectcore.analysis.settings import TaskName
from rejectcore.core import Floats
from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.core.rule import ZONES
from rejectcore.methods import METHODS, PAIR, TABLE
from rejectcore.present import answer, breakdown, reviewers
from rejectcore.present.explanation import about_other_rules
from rejectcore.present.records import Record, interval_as, strict, thresholds_of
from rejectcore.present.records.history import history_record
from rejectcore.present.records.what_if import reviewers_record
from rejectcore.present.tables import adopting_offer


def fit_record(
    analysis: Analysis, *, with_ranges: bool = False, factor: float | None = None
) -> Record:
    """`rules` are on the fitting data, and each has its own figures `held_out` too."""
    cases, settings = analysis.cases, analysis.settings
    notes: list[str] = [
        each.with_remedies for each in answer.cautions(analysis, with_notices=False)
    ]
    if analysis.has_rule:
        notes = [*answer.source(analysis), *answer.details(analysis), *notes]
    record = {
        "rows": analysis.source.count,
        "dropped_rows": cases.dropped_rows,
        "auc": cases.curve.auc,
        "label": cases.label_name or "label",
        "score": cases.score_name,
        "direction": cases.direction,
        "group": cases.column_names.get("group"),
        "rule": settings.kind if analysis.has_rule else None,
        "rules": {kind: rule_record(analysis, result) for kind, result in analysis.results.items()},
        "headline": answer.headline(analysis),
        "held_out": _held_out(analysis),
        "capacity": capacity_record(analysis),
        "notes": notes,
    }
    _ADDITIONS[settings.task](analysis, record)
    record |= history_record(analysis)
    if with_ranges:
        record["cost_ranges"] = analysis.cost_ranges
    if factor is not None:
        record["costs_within"] = asdict(costs_within(analysis, factor))
    if reviewers.is_asked(analysis):
        record["reviewers"] = reviewers_record(analysis)
    if cases.segments:
        record |= breakdown.summary(analysis.breakdown)
    return cast(Record, strict(record))


def capacity_record(analysis: Analysis) -> Record | None:
    use = analysis.capacity
    return None if use is None else asdict(use) | {"used": use.of_capacity}


def rule_record(analysis: Analysis, result: Result) -> Record:
    settings, evidence = analysis.settings, analysis.evidence if analysis.has_rule else None
    record = thresholds_of(result.rule) | {
        "cost": result.cost,
        "reject_rate": result.reject_rate,
        "table": result.table.tolist(),
        "counts": result.counts.tolist(),
        "held_out": None,
    }
    if evidence and evidence.basis == "held_out" and result.kind in evidence:
        record["held_out"] = held_out_record(analysis, evidence, result.kind)
    if settings.max_reject_rate is not None:
        record |= {"exceeds_cap": result.exceeds_cap, "keeps_cap": result.keeps_cap}
    if settings.cases_a_period is not None:
        record["reviews_per_period"] = analysis.per_period(result.reject_rate)
        record["cost_per_period"] = (
            None if result.cost is None else analysis.per_period(result.cost)
        )
    return record


def held_out_record(analysis: Analysis, evidence: Evidence, kind: str) -> Record:
    cost = interval_as("cost", evidence.cost(kind))
    return (cost if analysis.settings.has_costs else dict.fromkeys(cost)) | {
        "reject_rate": float(evidence.table(kind)[:, 1].sum()),
        "counts": evidence.counts(kind).tolist(),
    }


def _held_out(analysis: Analysis) -> Record | None:
    savings, advice = analysis.savings, analysis.recommendation
    if savings is None or analysis.evidence.basis != "held_out":
        return None
    baseline = {"rule": savings.baseline, **interval_as("saving", savings.saving)}
    baseline |= {
        "share": savings.share,
        "clear": analysis.evidence.is_beyond_chance(savings.saving),
    }
    return interval_as("cost", savings.cost) | {"baseline": baseline, "use": advice and advice.use}


def about_classes(analysis: Analysis) -> Record:
    cases = analysis.cases
    return {
        "positives": analysis.source.curve.positives,
        "positive": cases.positive_name,
        "prior": analysis.prior,
    }


def _of_two_classes(analysis: Analysis, record: Record) -> None:
    costs, effect = analysis.settings.costs, analysis.cap_effect
    for kind, result in analysis.results.items():
        record["rules"][kind]["error_rate"] = result.outcome and result.outcome.error_rate
    record["rules"] = (
        dict.fromkeys(each.key for each in METHODS.from_costs if each.is_quick) | record["rules"]
    )
    zones = zip(ZONES, analysis.zones, strict=True) if analysis.has_rule else ()
    record |= about_classes(analysis) | {
        "costs": costs and asdict(costs),
        "slopes": costs and dict(zip(("m1", "m2"), costs.slopes(analysis.prior), strict=True)),
        "zones": {name: zone and asdict(zone) for name, zone in zones} or None,
        "menu": [_offer(analysis, offer) for offer in analysis.menu] or None,
        "cap": effect and asdict(effect),
        "targets": _targets(analysis),
    }
    if analysis.cases.blind is not None:
        unknown = dict.fromkeys(("positive_share", "likelihood_ratio"))
        for zone in filter(None, (record["zones"] or {}).values()):
            zone |= unknown
        for rule in filter(None, record["rules"].values()):
            rule["error_rate"] = None
    record["notes"] += about_other_rules(analysis) if analysis.has_rule else []


def _offer(analysis: Analysis, offer: Offer) -> Record:
    return {
        "lower": offer.rule.lower,
        "upper": offer.rule.upper,
        **analysis.mistakes(offer.table)._asdict(),
        "reject_rate": float(offer.table[:, 1].sum()),
        "costs": {"fp": 1, "fn": offer.miss_weight, "reject": offer.dearest_review},
        "flags": adopting_offer(analysis, offer),
    }


def _targets(analysis: Analysis) -> Record | None:
    """They are about the rule that they name, which need not be the adopted one."""
    result = analysis.promising
    if result is None or result.guarantee is None:
        return None
    described: Record = asdict(result.guarantee) | {"rule": result.kind}
    for name, promise in result.promises.items():
        described[name]["holds"] = promise.holds and result is analysis.chosen
        described[name]["reach"] = None if promise.is_reached else asdict(analysis.attainable(name))
    if analysis.settings.max_reject_rate is not None:
        described["within_cap"] = analysis.targets_fit_cap
    return described


def about_amounts(analysis: Analysis) -> Record:
    costs = analysis.settings.amount_costs
    return about_classes(analysis) | {
        "amount": analysis.cases.column_names["amount"],
        "costs": costs and costs.options,
    }


def gain_of_table(evidence: Evidence) -> Record:
    gain = interval_as("saving", evidence.saving(TABLE.key, PAIR.key))
    return {"table_over_pair": gain, "reliable": not evidence.dominant_cases}


def _by_amount(analysis: Analysis, record: Record) -> None:
    record |= about_amounts(analysis)
    if record["held_out"]:
        record["held_out"] |= gain_of_table(analysis.evidence)
    table = record["rules"][TABLE.key]
    shares = [
        {"share_of_cases": band.cases, "share_of_reviews": band.reviews}
        for band in band_shares(analysis)
    ]
    table["without_amount"] = shares.pop()
    table["bands"] = [band | more for band, more in zip(table["bands"], shares, strict=True)]


def about_answers(table: Floats) -> Record:
    return {"answered": float(table[:, 2].sum()), "error": error_among_answers(table)}


def answering_record(result: Result) -> Record:
    return {"threshold": threshold_of(result.pair), **about_answers(result.table)}


def _of_answers(analysis: Analysis, record: Record) -> None:
    costs = analysis.settings.costs
    for kind, result in analysis.results.items():
        record["rules"][kind] |= answering_record(result)
    record |= answering_record(analysis.chosen) | {
        "wrong": analysis.cases.curve.negatives,
        "costs": costs and {"error": costs.fp, "reject": costs.reject},
        "guarantee": _guarantee(analysis),
        "classes": [each._asdict() for each in by_class(analysis)],
    }
    if analysis.cases.blind is not None:
        for each in (record, *record["rules"].values()):
            each["error"] = None


def _guarantee(analysis: Analysis) -> Record | None:
    if (result := analysis.promising) is None:
        return None
    is_short = bool(result.unmet_targets) and not analysis.settings.has_fallback
    return {
        "max_error": analysis.settings.max_error,
        "confidence": result.promises["ppv"].confidence,
        "holds": result.promises["ppv"].holds and result is analysis.chosen,
        "best_error": best_error(analysis) if is_short else None,
        "cases_needed": analysis.attainable("ppv").cases_for_power if is_short else None,
        "cases_at_least": analysis.attainable("ppv").cases_at_least if is_short else None,
    }


# What each task adds to the record that they share.
_ADDITIONS: dict[TaskName, Callable[[Analysis, Record], None]] = {
    "two_classes": _of_two_classes,
    "by_amount": _by_amount,
    "deferring": _of_answers,
}
