"""Rules as people read them: their zones, their bands of amounts, and the table of them all."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import Evidence
from rejectcore.core import Rule, oriented
from rejectcore.core.amount_rule import AmountRule, AnyRule
from rejectcore.core.deferral import threshold_of
from rejectcore.deploy.names import DEFAULT_NAMES, Names
from rejectcore.methods import CAPACITY
from rejectcore.methods.method import Method
from rejectcore.present import units
from rejectcore.present.document import Table, Text, Zone, note
from rejectcore.present.terms import terms_of
from rejectcore.wording import capitalised, counted, exact, percent, zone_ranges

IN_USE, OVER_CAP = " (in use)", " (over cap)"


def thresholds(rule: AnyRule, method: Method) -> str:
    """An infinite threshold is no number to print, so this says what it means."""
    if isinstance(rule, AmountRule):
        return counted(len(rule.rules), "band")
    if not method.actions[0]:  # it has no negative zone, and so one threshold
        cut = threshold_of(rule)
        return method.show(cut) if math.isfinite(cut) else "none"
    first, second = oriented(rule)
    if math.isinf(first) and math.isinf(second):
        return "review all" if first < second else f"all {'negative' if first > 0 else 'positive'}"
    cuts = sorted({rule.lower, rule.upper})
    return " and ".join(method.show(cut) if math.isfinite(cut) else "none" for cut in cuts)


def rules_table(
    analysis: Analysis,
    evidence: Evidence,
    rules: Mapping[str, AnyRule],
    *,
    with_intervals: bool = False,
    with_fitted: bool = False,
) -> Table:
    """All its figures are the evidence's. `with_fitted` adds the cost on the fitting data."""
    settings, terms, rows = analysis.settings, terms_of(analysis.settings), []
    is_priced, cost_title = settings.has_costs, f"Cost {units.period(analysis)}"
    has_ends = with_intervals and evidence.basis == "held_out" and not evidence.dominant_cases
    for kind, rule in rules.items():
        result = analysis.results.get(kind) or analysis.all_results[kind]
        name = result.method.name + (IN_USE if kind == settings.kind else "")
        cells = {terms.threshold: thresholds(rule, result.method)} | terms.columns(
            analysis, evidence.table(kind), evidence.basis == "held_out"
        )
        if is_priced:
            cost = evidence.cost(kind)
            shown = (
                units.with_ends(analysis, cost)
                if has_ends or cost.is_bounds
                else units.total(analysis, cost.estimate)
            )
            ends = " (bounds)" if evidence.has_bounds else " (95% interval)" if has_ends else ""
            cells[cost_title + ends] = shown
        if with_fitted and result.cost is not None:
            cells["On the fitting data"] = units.total(analysis, result.cost)
        rows.append(
            {
                capitalised(units.basis(analysis, evidence)): name
                + ("" if result.keeps_cap else OVER_CAP)
            }
            | cells
        )
    header = [*rows[0]] if rows else []
    return Table(header, [[*row.values()] for row in rows], [*rules], settings.kind)


def listed_rules(analysis: Analysis) -> dict[str, AnyRule]:
    """Those that an answer sets beside its own. A slow method is among them only if advised."""
    evidence, settings = analysis.evidence, analysis.settings
    advice = None if analysis.simulation else analysis.recommendation
    results = analysis.results | ({advice.use: analysis.all_results[advice.use]} if advice else {})
    # Beside costs, a threshold that only fills the cap is of no interest.
    hidden = CAPACITY.key if settings.has_costs and settings.kind != CAPACITY.key else None
    return {key: each.rule for key, each in results.items() if key in evidence and key != hidden}


def zones_of(
    rule: Rule, method: Method, shares: Sequence[str], classes: tuple[str, str], names: Names | None
) -> list[Zone]:
    """The three zones in their order. Words for the decisions replace the classes."""
    words = [classes[0], "", classes[1]]
    words = ["" if word.lower() in ("negative", "positive") else word for word in words]
    if names is not None and names != DEFAULT_NAMES:
        pairs = zip(names, method.actions, strict=True)
        words = ["" if name.lower() == action.lower() else f"“{name}”" for name, action in pairs]
    parts = zip(method.actions, words, zone_ranges(rule, method.show), shares, strict=True)
    return [Zone(*each) for each in parts]


def answering_zones(rule: Rule, method: Method, shares: Sequence[str], names: Names) -> list[Zone]:
    """The zone that answers, then the one that defers."""
    _, deferring, answering = zones_of(rule, method, shares, ("", ""), names)
    return [
        replace(zone, scores=zone.scores.replace("every score", "any confidence"))
        for zone in (answering, deferring)
    ]


def amounts_of(start: float, end: float) -> str:
    """
    >>> amounts_of(0, 20), amounts_of(20, 1500), amounts_of(1500, math.inf)
    ('under 20', '20 to under 1,500', '1,500 or more')
    """
    low, high = (f"{edge:,.15g}" for edge in (start, end))
    if math.isinf(end):
        return f"{low} or more" if start else "any"
    return f"{low} to under {high}" if start else f"under {high}"


def _band_thresholds(rule: Rule) -> list[str]:
    """The one that bounds the negative zone, and then the positive one."""
    first, second = oriented(rule)
    near, far = (exact(cut if rule.direction == "higher" else 0.0 - cut) for cut in (first, second))
    return [
        near if math.isfinite(first) else "always" if first > 0 else "never",
        far if math.isfinite(second) else "always" if second < 0 else "never",
    ]


def bands_table(rule: AmountRule, column: str, names: Names) -> Table:
    """A row a band, with its two thresholds."""
    negative, _, positive = _decisions(names)
    short_of, reaching = ("below", "from") if rule.direction == "higher" else ("above", "up to")
    header = [column, capitalised(f"{negative} {short_of}"), capitalised(f"{positive} {reaching}")]
    rows = [[amounts_of(start, end), *_band_thresholds(pair)] for start, end, pair in rule.bands]
    return Table(header, rows, style="bands")


def bands_note(zone_shares: Sequence[float], whole: str, names: Names) -> Text:
    """`whole` is what the shares are of."""
    negative, review, positive = _decisions(names)
    first, second, third = map(percent, zone_shares)
    return note(
        f"Any other score goes to {review}. In all, that makes {first} of {whole} {negative}, "
        f"{second} {review} and {third} {positive}."
    )


def _decisions(names: Names) -> Sequence[str]:
    return names if names == DEFAULT_NAMES else [f"“{each}”" for each in names]
