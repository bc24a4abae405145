"""What the JSON says of chosen labels, time, a split and a fallback."""

from dataclasses import asdict

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.routing import never_routing
from rejectcore.analysis.tasks import REVIEW_ALL
from rejectcore.analysis.timeline import timeline_of
from rejectcore.core import Floats
from rejectcore.present import history
from rejectcore.present.records import Record
from rejectcore.stats.selection import cases_to_label


def history_record(analysis: Analysis) -> Record:
    """Each key is there only where it applies."""
    source, parts, record = analysis.source, analysis.parts, Record()
    if source.all_rows is not None:
        selection, blind = source.selection, source.blind
        record["labels"] = {
            "rows": source.rows,
            "labelled": source.count,
            "chosen_by": selection and (selection.by or "unknown").strip("“”"),
            "blind_share": source.blind_share,
            "blind_ranges": selection.ranges if selection else [],
            "cases_to_label": blind and cases_to_label(len(blind.scores)),
        }
    if parts.tested_on is not None:
        record["parts"] = {
            "tested_on": parts.tested_on,
            "fitted_on": "latest"
            if parts.is_recent
            else "rest"
            if source.is_test is not None
            else "all",
            "fitted": analysis.cases.count,
            "tested": parts.test.count,
            "latest_from": history.start_of_latest(analysis),
        }
    if source.times is not None:
        record["time"] = {
            "column": source.column_names["time"],
            "drift": asdict(analysis.cases.drift),
        }
        record["time"]["timeline"] = _timeline(analysis) if analysis.has_rule else None
    if analysis.settings.has_fallback:
        record["fallback"] = fallback_record(analysis)
    return record


def fallback_record(analysis: Analysis) -> Record:
    """The shares routed and wrong in the end, for the rule in use and both baselines."""
    evidence, settings = analysis.evidence, analysis.settings
    keys = {"in_use": settings.kind, "never": never_routing(settings), "always": REVIEW_ALL}

    def figures(key: str) -> Record:
        return {
            "routed": float(evidence.table(key)[:, 1].sum()),
            "error": evidence.system_error(key).estimate,
            "cost": evidence.cost(key).estimate if settings.has_costs else None,
        }

    record = {name: figures(key) if key in evidence else None for name, key in keys.items()}
    return {"column": analysis.cases.column_names["fallback"], "basis": evidence.basis, **record}


def _timeline(analysis: Analysis) -> list[Record]:
    found = timeline_of(analysis)

    def known(values: Floats | None, at: int) -> float | None:
        return None if values is None or np.isnan(values[at]) else float(values[at])

    return [
        {
            "period": period,
            "prevalence": known(found.prevalence, at),
            "shares": found.shares[:, at].tolist(),
            "cost": known(found.cost, at),
        }
        for at, period in enumerate(found.periods)
    ]
