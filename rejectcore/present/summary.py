"""An analysis as plain data, for `fit --json`."""

from dataclasses import asdict
from typing import Any

from rejectcore.analysis.menu import Offer
from rejectcore.analysis.result import Analysis, Result
from rejectcore.core import ZONES, Rule
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.errors import worded
from rejectcore.core.outcome import rule_counts
from rejectcore.methods import METHODS
from rejectcore.present import answer
from rejectcore.present.cautions import cautions
from rejectcore.present.flags import as_flag
from rejectcore.present.terminal import adopting
from rejectcore.present.voices import or_by_amount, or_deferring
from rejectcore.stats.interval import Interval


@or_deferring("terminal")
@or_by_amount("terminal")
def summary(analysis: Analysis) -> dict[str, Any]:
    settings = analysis.settings
    costs, effect, has_rule = settings.costs, analysis.cap_effect, analysis.has_rule
    rules: dict[str, Any] = dict.fromkeys(each.key for each in METHODS.from_costs if each.is_quick)
    rules |= {kind: _rule(analysis, result) for kind, result in analysis.results.items()}
    return about_cases(analysis) | {
        "costs": costs and asdict(costs),
        "slopes": costs and dict(zip(("m1", "m2"), costs.slopes(analysis.prior), strict=True)),
        "rule": settings.kind if has_rule else None,
        "rules": rules,
        "zones": {
            name: zone and asdict(zone) for name, zone in zip(ZONES, analysis.zones, strict=True)
        }
        if has_rule
        else None,
        "headline": answer.headline(analysis),
        "held_out": held_out_summary(analysis),
        "menu": [_offer(analysis, offer) for offer in analysis.menu] or None,
        "cap": effect and asdict(effect),
        "targets": _targets(analysis),
        "notes": [worded(each, as_flag) for each in _notes(analysis)],
    }


def about_cases(analysis: Analysis) -> dict[str, Any]:
    cases, curve = analysis.cases, analysis.cases.curve
    return {
        "rows": cases.count,
        "positives": curve.positives,
        "dropped_rows": cases.dropped_rows,
        "auc": curve.auc,
        "label": cases.label_name or "label",
        "score": cases.score_name,
        "positive": cases.positive_name,
        "direction": curve.direction,
        "prior": analysis.prior,
        **about_capacity(analysis),
    }


def about_capacity(analysis: Analysis) -> dict[str, Any]:
    use, group = analysis.capacity, analysis.cases.column_names.get("group")
    return {"group": group, "capacity": use and asdict(use) | {"used": use.of_capacity}}


def thresholds_of(rule: AnyRule) -> dict[str, Any]:
    if isinstance(rule, Rule):
        return {"lower": rule.lower, "upper": rule.upper}
    bands = [{"amount_from": start, **thresholds_of(pair)} for start, _, pair in rule.bands]
    return {"bands": bands}


def _notes(analysis: Analysis) -> list[str]:
    notes: list[str] = [each.with_remedies for each in cautions(analysis)]
    if not analysis.has_rule:
        return notes
    band = filter(None, [answer.empty_band(analysis)])
    return [
        *band,
        *answer.explanation(analysis),
        *notes,
        *answer.about_other_rules(analysis),
        *about_groups(analysis),
    ]


def about_groups(analysis: Analysis) -> list[str]:
    name = analysis.cases.column_names.get("group")
    return [f"Rows with the same “{name}” are taken as related."] if name else []


def held_out_summary(analysis: Analysis) -> dict[str, Any] | None:
    prospect = analysis.prospect
    if prospect is None or prospect.basis != "held_out":
        return None
    saving = interval_as("saving", prospect.saving)
    return interval_as("cost", prospect.cost) | {"baseline": {"rule": prospect.baseline, **saving}}


def interval_as(name: str, interval: Interval) -> dict[str, Any]:
    return {name: interval.estimate, "low": interval.low, "high": interval.high}


def _offer(analysis: Analysis, offer: Offer) -> dict[str, Any]:
    return {
        "lower": offer.rule.lower,
        "upper": offer.rule.upper,
        **analysis.mistakes(offer.table)._asdict(),
        "reject_rate": float(offer.table[:, 1].sum()),
        "costs": {"fp": 1, "fn": offer.miss_weight, "reject": offer.dearest_review},
        "flags": worded(adopting(analysis, offer), as_flag),
    }


def _targets(analysis: Analysis) -> dict[str, Any] | None:
    """They are about the rule that they name, which need not be the adopted one."""
    result = analysis.promising
    if result is None or result.guarantee is None:
        return None
    described: dict[str, Any] = asdict(result.guarantee) | {"rule": result.kind}
    for name, promise in result.promises.items():
        described[name]["holds"] = promise.holds and result is analysis.chosen
        described[name]["reach"] = None if promise.holds else asdict(analysis.reach(name))
    if analysis.settings.max_reject_rate is not None:
        described["within_cap"] = analysis.targets_fit_cap
    return described


def _rule(analysis: Analysis, result: Result) -> dict[str, Any]:
    outcome = result.outcome
    described: dict[str, Any] = {
        "lower": result.rule.lower,
        "upper": result.rule.upper,
        "cost": outcome and outcome.cost,
        "reject_rate": result.reject_rate,
        "error_rate": outcome and outcome.error_rate,
        "table": result.table.tolist(),
        "counts": rule_counts(result.rule, analysis.cases.curve).tolist(),
    }
    if analysis.settings.max_reject_rate is not None:
        described["exceeds_cap"] = result.exceeds_cap
    if analysis.settings.cases_a_period is not None:
        described["reviews_per_period"] = analysis.per_period(result.reject_rate)
        described["cost_per_period"] = outcome and analysis.per_period(outcome.cost)
    return described
