"""Results as plain data, for `--json` and `to_dict`. They hold numbers, where blocks hold text."""

import math
from typing import Any

import numpy as np

from rejectcore.core import Rule
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.errors import worded
from rejectcore.present.flags import as_flag
from rejectcore.stats.interval import Interval

Record = dict[str, Any]


def strict(value: Any) -> Any:
    """As JSON holds it: tuples are lists, infinite numbers are text, and controls are flags."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, float) and math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if isinstance(value, str):
        return str(worded(value, as_flag))
    return value.item() if isinstance(value, np.generic) else value


def interval_as(name: str, interval: Interval) -> Record:
    """Bounds have no estimate."""
    return {
        name: None if interval.is_bounds else interval.estimate,
        "low": interval.low,
        "high": interval.high,
    }


def thresholds_of(rule: AnyRule) -> Record:
    if isinstance(rule, Rule):
        return {"lower": rule.lower, "upper": rule.upper}
    bands = [{"amount_from": start, **thresholds_of(pair)} for start, _, pair in rule.bands]
    return {"bands": bands}
