"""A check and a refit as plain data."""

from typing import cast

from rejectcore.core.rule import ZONES
from rejectcore.deploy.check import Check
from rejectcore.deploy.refit import Refit
from rejectcore.present import breakdown, check as words, refit as refit_words
from rejectcore.present.check_terms import finding_terms, limit_terms
from rejectcore.present.records import Record, interval_as, strict, thresholds_of
from rejectcore.stats.drift import SHARE_FLOOR, Finding
from rejectcore.stats.limits import Limit


def check_record(check: Check, command: str | None) -> Record:
    saving = check.saving
    notes = [
        words.headline(check),
        *words.reasons(check),
        words.next_step(check),
        *check.notices,
        *words.notes(check),
    ]
    record = {
        "holds": check.holds,
        "verdict": check.verdict,
        "drifted": check.drifted,
        "next_step": check.step,
        "refit_command": command,
        "cases_needed": check.cases_needed,
        "rows": check.rows,
        "labelled_rows": check.labelled_rows,
        "missing_scores": check.missing_scores,
        "prior": check.prior,
        "floor": SHARE_FLOOR if check.floor is None else check.floor,
        "floor_is_relative": check.floor is None,
        "checks": check.checks,
        "groups": check.groups,
        "limits": [_limit(check, each) for each in check.limits],
        "findings": [_finding(check, each) for each in check.findings],
        "refit": saving
        and {
            "rule": saving.kind,
            "saving": saving.per_case.estimate,
            "low": saving.per_case.low,
            "high": saving.per_case.high,
            "worthwhile": saving.is_worthwhile,
        },
        "notes": notes,
    }
    return cast(
        Record, strict(record | (breakdown.summary(check.breakdown) if check.breakdown else {}))
    )


def _limit(check: Check, limit: Limit) -> Record:
    terms = limit_terms(check, limit)
    return {
        "measure": terms.key,
        "limit": terms.value(limit.limit),
        "observed": None if limit.observed is None else terms.value(limit.observed),
        "p_value": limit.p_value,
        "broken": limit in check.broken,
    }


def _finding(check: Check, finding: Finding) -> Record:
    terms = finding_terms(check, finding)
    values = {
        "expected": finding.expected,
        "expected_held_out": finding.held_out,
        "observed": finding.observed,
    }
    return {
        "measure": terms.key,
        "zone": None if finding.zone is None else ZONES[finding.zone],
        **{name: None if value is None else terms.value(value) for name, value in values.items()},
        "p_value": finding.p_value,
        "large": finding.is_large,
        "drifted": finding.drifted,
    }


def refit_record(refit: Refit) -> Record:
    rules = {
        name: {
            "rule": policy.settings.kind,
            **thresholds_of(policy.rule),
            "table": refit.tables[at].tolist(),
            "cost": None if refit.evidence.has_bounds else refit.costs and refit.costs[at],
        }
        for at, (name, policy) in enumerate({"old": refit.old, "new": refit.new}.items())
    }
    cautions = (each.text for each in refit_words.cautions(refit))
    record = rules | {
        "held_out": refit.is_held_out,
        "saving": refit.saving and interval_as("saving", refit.saving),
        "notes": [refit_words.headline(refit), *cautions, *filter(None, refit_words.notes(refit))],
    }
    return cast(Record, strict(record))
