"""The tables of a rule for two classes: its outcomes, its zones, its menu and its costs' ranges."""

import math
import re
from itertools import zip_longest

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.menu import Offer
from rejectcore.core import Cases, Control, Rule
from rejectcore.core.costs import COST_NAMES
from rejectcore.core.errors import Notice
from rejectcore.core.outcome import rule_counts
from rejectcore.methods import CAPACITY, CURRENT
from rejectcore.present import units
from rejectcore.present.document import Block, Table, note
from rejectcore.present.rules import IN_USE, OVER_CAP, thresholds
from rejectcore.present.terms import MISTAKES
from rejectcore.stats.zones import ZoneStatistics
from rejectcore.wording import amount, counted, exact, percent, zone_ranges

_CODE = re.compile(r"[-+.\d]+|true|false|yes|no|.", re.IGNORECASE)


def true_classes(cases: Cases) -> tuple[str, str]:
    """Such as "Truly fraud". A label that is only a code says less than its role."""
    negative, positive = (
        f"Truly {role if _CODE.fullmatch(name) else name}"
        for name, role in ((cases.negative_name, "negative"), (cases.positive_name, "positive"))
    )
    return negative, positive


def menu_table(analysis: Analysis) -> Table:
    """One row an offer, and then today's thresholds."""
    rows, kinds = [], list[str | None]()
    for offer in analysis.menu:
        costs = f"{in_false_alarms(offer.miss_weight)} (review ≤ {exact(offer.dearest_review)})"
        counts = [*map(units.whole, analysis.mistakes(offer.table))]
        rows.append([costs, *counts, thresholds(offer.rule, CAPACITY)])
        kinds.append(CAPACITY.key if offer.miss_weight == analysis.settings.miss_weight else None)
    if today := analysis.results.get(CURRENT.key):
        counts = [*map(units.whole, analysis.mistakes(today.table))]
        counts[-1] += OVER_CAP if today.exceeds_cap else ""
        rows.append([CURRENT.name, *counts, thresholds(today.rule, CURRENT)])
        kinds.append(CURRENT.key)
    return Table(["Best if a miss costs", *MISTAKES, "Thresholds"], rows, kinds)


def in_false_alarms(weight: float) -> str:
    return f"{exact(weight)} false alarm{'' if weight == 1 else 's'}"


def menu_note(analysis: Analysis) -> str:
    by_weight = units.by_weight(analysis)
    return (
        f"Counts are {units.among(analysis)}{by_weight}, from the fitting data. A row is the "
        "cheapest rule if a miss costs as much as so many false alarms, and a review no more than "
        "it says."
    )


def zones_table(analysis: Analysis) -> Table:
    """What a clinical paper reports of each zone, with Youden's single cut for reference."""
    chosen, single = analysis.chosen, analysis.youden
    (first, review, last), (near, _, far) = (
        chosen.method.actions,
        zone_ranges(chosen.pair, chosen.method.show),
    )
    names = [
        f"{first}: {near}",
        "Grey zone (review)" if chosen.guarantee else review,
        f"{last}: {far}",
    ]
    if analysis.cases.blind is not None:
        counts = rule_counts(chosen.pair, analysis.cases.curve)[::-1].T
        cells = [[name, *map(units.whole, row)] for name, row in zip(names, counts, strict=True)]
        return Table(["Zone (labelled cases)", *true_classes(analysis.cases)[::-1]], cells)
    rows = _zone_rows(analysis, chosen.pair, names, analysis.zones)
    if math.isfinite(single.lower):
        names = [f"Youden's cut: {scores}" for scores in zone_ranges(single)]
        rows += _zone_rows(analysis, single, names, analysis.youden_zones)[::2]
    negatives, positives = true_classes(analysis.cases)
    predictive = f"Predictive value at {percent(analysis.prior)} prevalence"
    return Table(
        ["Zone (95% intervals)", positives, negatives, predictive, "Likelihood ratio"], rows
    )


def _zone_rows(
    analysis: Analysis, rule: Rule, names: list[str], found: list[ZoneStatistics | None]
) -> list[list[str]]:
    rows, counts = [], rule_counts(rule, analysis.cases.curve)
    for zone, (name, numbers) in enumerate(zip(names, found, strict=True)):
        cells = ["", ""]
        if numbers is not None:
            share, ratio = numbers.positive_share, numbers.likelihood_ratio
            title = ("NPV", "positive", "PPV")[zone]
            ends = (ratio.estimate, ratio.low, ratio.high)
            cells = [
                f"{title} {units.span(share if zone else share.complement)}",
                "{} ({} to {})".format(*(amount(each, 2 if each < 1 else 3) for each in ends)),
            ]
        rows.append([name, *map(units.whole, counts[::-1, zone]), *cells])
    return rows


def zones_note(analysis: Analysis) -> str:
    if analysis.cases.blind is not None:
        return "Predictive values and likelihood ratios need labels along the whole score."
    by_weight = units.by_weight(analysis)
    return (
        f"On the fitting data{by_weight}. Youden's single cut is for comparison, and promises "
        "nothing."
    )


def adopting_offer(analysis: Analysis, offer: Offer) -> Notice:
    cap = Control("max_reject_rate", analysis.settings.max_reject_rate)
    return Notice.of(cap, " ", Control("miss_weight", offer.miss_weight))


def menu_blocks(analysis: Analysis) -> list[Block]:
    """For a medium without buttons: each row says how to adopt it."""
    table = menu_table(analysis)
    ways = (Notice.of(Control("miss_weight", offer.miss_weight)) for offer in analysis.menu)
    rows = [
        [first + (IN_USE if kind == analysis.settings.kind else ""), *cells, way or ""]
        for (first, *cells), kind, way in zip_longest(table.rows, table.kinds, ways)
    ]
    return [Table([*table.header, "To adopt it"], rows), note(menu_note(analysis))]


def outcomes_table(analysis: Analysis) -> Table:
    """The adopted rule's 2×3 table: how many cases each cell has, and their share of the class."""
    chosen, rows = analysis.chosen, []
    total = analysis.settings.cases_a_period or analysis.size()
    table = chosen.table
    if analysis.cases.blind is not None:  # only the labelled cases have a row here
        total, table = analysis.cases.count, chosen.counts / chosen.counts.sum()
    for name, shares in zip(true_classes(analysis.cases), table, strict=True):
        cells = (
            f"{units.whole(total * share)} ({percent(share / shares.sum())})" for share in shares
        )
        rows.append([name, *cells])
    outcome = chosen.outcome
    if outcome and (outcome.costs.reviewer_miss or outcome.costs.reviewer_false_alarm):
        rows.append(["Missed in review", "", units.whole(total * outcome.reviewer_misses), ""])
        rows.append(
            ["False alarm in review", "", units.whole(total * outcome.reviewer_false_alarms), ""]
        )
    cases = (
        f"Cases {units.period(analysis)}"
        if analysis.settings.cases_a_period
        else f"Of {counted(total, 'case')}"
    )
    if analysis.cases.blind is not None:
        cases = f"Of {counted(total, 'labelled case')}"
    return Table([f"{cases} (share of the row)", *chosen.method.actions], rows)


def cost_ranges_blocks(analysis: Analysis) -> list[Block]:
    if analysis.cost_ranges is None:
        return [
            note(
                "For one cost at a time, it has no range in which it stays within 1% of a refit: "
                "it costs over 1% more than that already."
            )
        ]
    rows = []
    for name, (low, high) in analysis.cost_ranges.items():
        start, end = ("any" if math.isinf(end) else amount(end) for end in (low, high))
        rows.append([COST_NAMES[name], start, exact(getattr(analysis.settings.costs, name)), end])
    return [
        Table(["One cost at a time", "From", "Your guess", "To"], rows),
        note(
            "While one cost stays in its range and all the others stay put, these thresholds cost "
            "within 1% of a refit on this data."
        ),
    ]
