"""A check as plain data, for `check --json`."""

from typing import Any

from rejectcore.core import ZONES
from rejectcore.core.errors import worded
from rejectcore.deploy.check import Check
from rejectcore.present.check_text import headline, next_step, notes, reasons
from rejectcore.present.flags import as_flag
from rejectcore.present.voices import or_deferring
from rejectcore.stats.drift import SHARE_FLOOR


@or_deferring("check")
def summary(check: Check, command: str | None) -> dict[str, Any]:
    saving = check.saving
    said = [headline(check), *reasons(check), next_step(check), *check.notices, *notes(check)]
    return {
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
        "limits": [
            {
                "measure": each.name,
                "limit": each.limit,
                "observed": each.observed,
                "p_value": each.p_value,
                "broken": each in check.broken,
            }
            for each in check.limits
        ],
        "findings": [
            {
                "measure": each.measure,
                "zone": None if each.zone is None else ZONES[each.zone],
                "expected": each.expected,
                "expected_held_out": each.held_out,
                "observed": each.observed,
                "p_value": each.p_value,
                "large": each.is_large,
                "drifted": each.drifted,
            }
            for each in check.findings
        ],
        "refit": saving
        and {
            "rule": saving.kind,
            "saving": saving.per_case.estimate,
            "low": saving.per_case.low,
            "high": saving.per_case.high,
        },
        "notes": [worded(each, as_flag) for each in said],
    }
