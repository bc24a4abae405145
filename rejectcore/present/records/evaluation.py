"""An evaluation as plain data."""

from typing import Any, cast

from rejectcore.analysis.evaluation import Claim, Evaluation, ModelFigures
from rejectcore.analysis.plot_data import curve_outline, evenly_spread
from rejectcore.core import MEASURES, ZONES, Floats
from rejectcore.present import breakdown, claims, evaluation as words, study
from rejectcore.present.records import Record, interval_as, strict, thresholds_of
from rejectcore.stats.drift import zones_of
from rejectcore.stats.interval import Interval

_MOST_POINTS = 1000


def evaluation_record(evaluation: Evaluation) -> Record:
    """What `rejectcore evaluate --json` prints. A key that does not apply holds null."""
    cases, rule, first = evaluation.cases, evaluation.rule, evaluation.models[0]
    defers, names = evaluation.settings.defer, [each.cases.score_name for each in evaluation.models]
    models = [_model(evaluation, at, model) for at, model in enumerate(evaluation.models)]
    record = {
        "rows": first.cases.count,
        "positives": first.cases.curve.positives,
        "dropped_rows": cases.dropped_rows,
        "label": cases.label_name,
        "positive": cases.positive_name,
        "prior": evaluation.prior,
        **models[0],
        "models": models,
        "paired_tests": [
            {"first": names[one], "second": names[other]}
            | interval_as("difference", test.difference)
            | {"z": test.z, "p_value": test.p_value}
            for (one, other), test in evaluation.paired_tests.items()
        ],
        "thresholds": rule and thresholds_of(rule),
        "counts": rule and _whole_where_possible(evaluation.counts),
        "table": rule and evaluation.table.tolist(),
        "reject_rate": rule and evaluation.zone_shares[1].estimate,
        "zones": rule and {name: _zone(evaluation, at) for at, name in enumerate(ZONES)},
        "cost": evaluation.cost and evaluation.cost.estimate,
        "cost_interval": _ends(evaluation.cost),
        "verdict": evaluation.verdict,
        "cases_needed": evaluation.cases_needed,
        "limits": [_claim(evaluation, each) for each in evaluation.claims if each.is_limit],
        "expected": [_claim(evaluation, each) for each in evaluation.claims if not each.is_limit],
        "grey_zones": {
            zone.kind: thresholds_of(zone.rule)
            | {"reject_rate": float(zone.table[:, 1].sum())}
            | {name: MEASURES[name].of(zone.table) for name in ("sensitivity", "specificity")}
            for zone in evaluation.grey_zones
        },
        "points": {
            name: values.tolist() for name, values in points(evaluation, _MOST_POINTS).items()
        },
        "decision_curve": None if defers else _decision_curve(evaluation),
        "headline": words.headline(evaluation),
        "notes": [each.text for each in words.cautions(evaluation)],
        "methods": " ".join(study.methods_of_evaluation(evaluation)),
    }
    by = breakdown.summary(evaluation.breakdown) if evaluation.breakdown else {}
    if groups := evaluation.auc_by_group:
        by["by"] = [
            {"value": value, "cases": size, "positives": positives, "auc": auc}
            | {"auc_interval": _ends(interval)}
            for value, size, positives, auc, interval in groups
        ]
    return cast(Record, strict(record | by))


def points(evaluation: Evaluation, most: int | None = None) -> dict[str, Floats]:
    """The first score's curve, by column: all its points, or about the `most` that outline it."""
    curve = evaluation.models[0].cases.curve
    if evaluation.settings.defer:
        found = evaluation.risk_coverage[0]
        kept = evenly_spread(len(found.risk), most) if most else slice(None)
        columns = {"threshold": found.thresholds, "coverage": found.coverage, "risk": found.risk}
        return {name: values[kept] for name, values in columns.items()}
    source = curve_outline(curve) if most else curve
    return {"threshold": source.thresholds, "fpr": source.fpr, "tpr": source.tpr}


def zone_rows(evaluation: Evaluation) -> list[Record]:
    """One flat row a zone, for a data frame."""
    rows = []
    for at, name in enumerate(ZONES):
        negatives, positives = evaluation.counts[:, at].tolist()
        row: Record = {"zone": name, "negatives": negatives, "positives": positives}
        for measure, figure in _zone(evaluation, at).items():
            for end, suffix in (("estimate", ""), ("low", "_low"), ("high", "_high")):
                row[measure + suffix] = figure and figure[end]
        rows.append(row)
    return rows


def _whole_where_possible(counts: Floats) -> list[list[float]]:
    return [[int(each) if each.is_integer() else each for each in row] for row in counts.tolist()]


def _ends(interval: Interval | None) -> Record | None:
    return None if interval is None else {"low": interval.low, "high": interval.high}


def _model(evaluation: Evaluation, at: int, model: ModelFigures) -> Record:
    return {
        "score": model.cases.score_name,
        "direction": model.cases.direction,
        "auc": model.cases.curve.auc,
        "auc_interval": _ends(model.auc),
        "average_precision": model.average_precision,
        "aurc": evaluation.risk_coverage[at].area if evaluation.settings.defer else None,
    }


def _zone(evaluation: Evaluation, zone: int) -> dict[str, Any]:
    assert evaluation.rule is not None
    found, has_cut = evaluation.zones[zone], zone != 1 and zone in zones_of(evaluation.rule)
    sensitivity, specificity = evaluation.accuracy(zone) if has_cut else (None, None)
    figures = {
        "share": evaluation.zone_shares[zone],
        "sensitivity": sensitivity,
        "specificity": specificity,
        "npv": found.positive_share.complement if found else None,
        "ppv": found.positive_share if found else None,
        "likelihood_ratio": found.likelihood_ratio if found else None,
    }
    return {name: each and interval_as("estimate", each) for name, each in figures.items()}


def _claim(evaluation: Evaluation, claim: Claim) -> Record:
    terms, test = claims.terms_of(evaluation, claim), claim.test
    low, high = sorted(map(terms.value, (test.low, test.high))) if test else (None, None)
    stated = terms.value(claim.stated)
    limit = stated if claim.is_limit else test and terms.value(test.limit)
    return {
        "measure": terms.key,
        **({} if claim.is_limit else {"expected": stated}),
        "limit": limit,
        "found": test and terms.value(test.found),
        "low": low,
        "high": high,
        "confidence": claim.confidence,
        "verdict": claim.verdict,
        "why_not": claim.obstacle,
        "cases_needed": claim.cases_needed,
    }


def _decision_curve(evaluation: Evaluation) -> Record:
    curve = evaluation.decision_curve
    lines = {
        "threshold_probability": curve.probabilities,
        "best_cut" if curve.is_hindsight else "model": curve.model,
        "treat_all": curve.treat_all,
        "rule_out": curve.rule_out,
        "rule_in": curve.rule_in,
    }
    return {name: values.tolist() for name, values in lines.items() if values is not None}
