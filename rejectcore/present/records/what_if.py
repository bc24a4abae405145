"""Other costs and other capacities, as plain data."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.reviewers import CapacityCost, reviewers
from rejectcore.present.records import Record, interval_as


def reviewers_record(analysis: Analysis) -> Record | None:
    """Per case, and for a period's cases. A cap of 1 is no cap."""
    found = reviewers(analysis)
    if found is None:
        return None

    def row_record(row: CapacityCost) -> Record:
        return {
            "cap": row.cap,
            "reject_rate": row.reviewed,
            "cost": row.cost,
            **interval_as("saving", row.saving),
            "reviews_per_period": analysis.per_period(row.reviewed),
            "cost_per_period": analysis.per_period(row.cost),
        }

    return {
        "rule": found.method.key,
        "stops_paying_at": found.uncapped.reviewed,
        "capacities": [row_record(row) for row in found.rows],
    }
