"""How many of a file's rows were left out, and why, for the flow of cases in a paper."""

import numpy as np

from rejectcore.core import Cases, Flags
from rejectcore.core.history import Flow
from rejectcore.io.meaning.classes import MISSING
from rejectcore.io.meaning.inspection import Inspection


def flow_of(inspection: Inspection, read: Cases) -> Flow:
    """`read` are the cases as they were before the checks of their values."""
    found, rows = inspection.found, inspection.table.rows
    is_counted = found.counts is not None or "count" in found.roles
    set_aside = _usable(read) - _usable(inspection.cases)
    if inspection.purpose == "fit":
        is_blank = np.broadcast_to(False, rows)
        if found.classes is not None and found.counts is None:
            is_blank = found.classes.codes == MISSING
        no_label, kept = int(is_blank.sum()), inspection.table_rows
        used = rows - read.dropped_rows if kept is None else int((kept & ~is_blank).sum())
        no_score, ruled_out = read.dropped_rows - no_label, rows - read.dropped_rows - used
        return Flow(rows, no_label, no_score, ruled_out, set_aside, is_counted)
    # A policy's file is kept whole, and with its counts spelled out, so these count cases.
    every, has_score = np.ones(len(read.scores), np.bool_), ~np.isnan(read.scores)
    total, no_label = _cases_in(read, every), _cases_in(read, ~read.is_labelled)
    no_score = _cases_in(read, read.is_labelled & ~has_score)
    return Flow(total, no_label, no_score, total - no_label - no_score - _usable(read), set_aside)


def _usable(cases: Cases) -> int:
    if not len(cases.scores):
        return cases.count if cases.known_curve else 0
    counts = True if cases.weights is None else cases.weights > 0
    return _cases_in(cases, cases.is_labelled & ~np.isnan(cases.scores) & counts)


def _cases_in(cases: Cases, rows: Flags) -> int:
    if cases.is_counted and cases.weights is not None:
        return int(cases.weights[rows].sum())
    return int(np.count_nonzero(rows))
