"""A breakdown in words, as a table and as plain data. It calls no rule fair or unfair."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rejectcore.analysis.breakdown import MOST_TESTED, Breakdown, Segment
from rejectcore.core import MEASURES
from rejectcore.core.segments import Segments
from rejectcore.present import units
from rejectcore.present.breakdown_terms import figure_text, name_of, noun_of, words_of
from rejectcore.present.document import Block, Chart, Table, Text
from rejectcore.present.figures import breakdown as figure
from rejectcore.stats.interval import Interval
from rejectcore.stats.limits import CAP, Limit
from rejectcore.wording import capitalised, counted, joined, percent

_MOST_NAMED = 3
NO_RULE = "The breakdown is of one rule, so it appears once you adopt one."


_DEFERRING_KEYS = {"prevalence": "right", "reviewed": "deferred", "errors": "error"}


def heading(by: Segments) -> str:
    return f"By {by.period} of “{by.column}”" if by.period else f"By “{by.column}”"


def _phrase(breakdown: Breakdown, segment: Segment) -> str:
    if segment.values == (None,):
        return f"the cases without “{breakdown.by.column}”"
    name, period = name_of(breakdown, segment), breakdown.by.period
    return f"the week of {name}" if period == "week" else name if period else f"“{name}”"


def headline(breakdown: Breakdown) -> str:
    """The largest gap, and whether chance could explain it."""
    noun, count = noun_of(breakdown), len(breakdown.tested)
    if count == 1:
        return f"All cases are in one {noun}, so there is nothing to compare."
    if not breakdown.gaps:
        return f"At most one {noun} has labelled cases, so there is nothing to compare."
    gap = breakdown.gaps[0]
    if not any(each.size for each in breakdown.gaps):
        return f"The rule does the same in all {counted(count, noun)}."
    place, others = _phrase(breakdown, breakdown.segment(gap.segment)), "the rest"
    if count == 2:
        others = _phrase(breakdown, breakdown.segment(1 - gap.segment))
    kind = (
        "that is more than chance explains" if gap.is_beyond_chance else "chance could explain it"
    )
    return (
        f"The largest gap is in {place}, where {'by weight ' * _is_weighted(breakdown)}"
        f"{percent(gap.own)} "
        f"{words_of(breakdown, gap.measure).phrase}, against {percent(gap.rest)} in {others}; "
        f"allowing for {counted(count, noun)}, {kind}."
    )


def flags(breakdown: Breakdown) -> list[str]:
    """Where a target or the cap surely does not hold."""
    return [
        f"{capitalised(_limit(breakdown, found[0][1]))} does not hold in "
        f"{_places(breakdown, broken)}."
        + " It is set for all cases together."
        * (found[0][1].name == CAP)
        for found in _limits(breakdown)
        if (broken := [pair for pair in found if pair[1].is_broken])
    ]


def excesses_within_chance(breakdown: Breakdown) -> list[str]:
    """Where a target or the cap is not met in these cases, by no more than chance explains."""
    sentences = []
    for found in _limits(breakdown):
        limit = _limit(breakdown, found[0][1])
        if near := [pair for pair in found if pair[1].is_passed and not pair[1].is_broken]:
            also = " also" if any(each.is_broken for _, each in found) else ""
            places = _places(breakdown, near)
            sentences.append(
                f"{capitalised(limit)} is{also} not met in {places}, but that may be chance."
            )
        elif not any(each.is_passed for _, each in found):
            sentences.append(f"No {noun_of(breakdown)} breaks {limit} in these cases.")
    return sentences


def _limits(breakdown: Breakdown) -> Iterator[list[tuple[Segment, Limit]]]:
    """For each limit, the segments that can tell, with the surest excess first."""
    segments = breakdown.tested.values()
    for limits in zip(*(each.limits for each in segments), strict=True):
        found = [pair for pair in zip(segments, limits, strict=True) if pair[1].errors]
        if found:
            yield sorted(found, key=lambda pair: (pair[1].p_value, -_excess(pair[1])))


def _excess(limit: Limit) -> float:
    """By how many cases a limit is passed. It orders segments with the same p-value."""
    return (limit.errors.value - limit.allowed) * limit.errors.cases if limit.errors else 0


def _limit(breakdown: Breakdown, limit: Limit) -> str:
    if limit.name == CAP:
        return f"the cap of {percent(limit.limit)}"
    if breakdown.settings.defer:
        return f"the largest error of {percent(limit.allowed)}"
    return f"the target {MEASURES[limit.name].name} of {percent(limit.limit)}"


def _bound(breakdown: Breakdown, limit: Limit) -> float:
    return limit.allowed if breakdown.settings.defer else limit.limit


def _observed(breakdown: Breakdown, limit: Limit) -> float | None:
    return limit.errors.value if breakdown.settings.defer and limit.errors else limit.observed


def _places(breakdown: Breakdown, found: list[tuple[Segment, Limit]]) -> str:
    named = [
        f"{_phrase(breakdown, segment)} "
        f"({units.told_apart(_observed(breakdown, limit) or 0, _bound(breakdown, limit))})"
        for segment, limit in found[:_MOST_NAMED]
    ]
    if len(found) > len(named):
        named.append(f"{len(found) - len(named):,} more")
    return joined(named)


def table(breakdown: Breakdown, *, folded: bool = True) -> Table:
    by = breakdown.by
    header = [{"week": "Week of"}.get(by.period or "") or (by.period or "").title() or by.column]
    header.append("Cases")
    for measure in breakdown.measures:
        words = words_of(breakdown, measure)
        header += [words.title, words.column] if words.errors else [words.column]
    segments = breakdown.shown if folded else breakdown.segments
    rows = [
        [name_of(breakdown, each) + _marks(breakdown, each), *_cells(breakdown, each)]
        for each in segments
    ]
    rows.append(["All cases", *_cells(breakdown, breakdown.whole)])
    return Table(header, rows, alerts=[at for at, each in enumerate(segments) if each.broken])


def _marks(breakdown: Breakdown, segment: Segment) -> str:
    marks = {"over cap" if each.name == CAP else "off target": 0 for each in segment.broken}
    return f": {', '.join(marks)}" if marks else ""


def _cells(breakdown: Breakdown, segment: Segment) -> Iterator[str]:
    yield f"{segment.cases:,}"
    for measure in breakdown.measures:
        if errors := words_of(breakdown, measure).errors:
            is_unknown = segment.unlabelled[errors[1]] and not segment.counts[:, errors[1]].any()
            yield "–" if is_unknown else units.whole(segment.counts[errors])
        yield figure_text(breakdown, measure, segment.interval(measure))


def table_note(breakdown: Breakdown) -> str:
    """How to read the table."""
    return " ".join((*_about_the_test(breakdown), *_about_the_figures(breakdown)))


def _about_the_test(breakdown: Breakdown) -> Iterator[str]:
    noun = noun_of(breakdown)
    yield f"The rule is the same in every {noun}. Brackets hold 95% intervals."
    if len(breakdown.tested) > 1:
        yield f"Each {noun} is set against the rest, and gaps are ranked with chance in mind."
    if len(breakdown.whole.values) > MOST_TESTED:
        yield f"Only the {MOST_TESTED} largest were tested."
    if breakdown.by.are_bands:
        yield "The column has too many numbers to list, so they are in bands."
    if breakdown.cases.groups is not None:
        yield "Related rows count as one observation."
    elif breakdown.like:
        yield "The rows are taken to be as related as those that the rule was fitted on."


def _about_the_figures(breakdown: Breakdown) -> Iterator[str]:
    settings = breakdown.settings
    costs = settings.costs or settings.amount_costs
    lacks_labels = bool(breakdown.whole.unlabelled.any() or breakdown.untrusted)
    if breakdown.has_labels and settings.defer:
        yield "The error rate is among the answers."
    elif breakdown.has_labels:
        yield "The miss rate is among positives, and the false alarm rate among negatives."
    if breakdown.is_fitted:
        yield "These are the fitting data, which may flatter the rule."
    if breakdown.prior is not None:
        yield f"Shares are at a prevalence of {percent(breakdown.prior)} overall."
    if "label_weight" in breakdown.cases.columns:
        yield "Errors are corrected for what chose the labels."
    elif breakdown.prior is not None or settings.cases_a_period:
        yield "Counts are the file's own."
    if _is_weighted(breakdown):
        yield "All but the number of cases is by weight."
    if not breakdown.has_labels:
        yield "Errors need labels."
    elif lacks_labels:
        yield "Errors are counted among labelled cases, which in a share stand for their decision."
    if breakdown.has_labels and costs and (costs.reviewer_miss or costs.reviewer_false_alarm):
        yield "Reviewers' errors are in the cost alone."
    if any(None in map(each.interval, breakdown.measures) for each in breakdown.shown):
        yield f"A dash means that there is no such case{', or no label' * lacks_labels}."


def _is_weighted(breakdown: Breakdown) -> bool:
    cases = breakdown.cases
    return breakdown.has_own_weights and cases.weights is not None and not cases.is_counted


def blocks(breakdown: Breakdown | None) -> list[Block]:
    if breakdown is None:
        return [Text([NO_RULE])]

    chart = Chart(
        "by",
        partial(figure.breakdown_figure, breakdown),
        figure.description(breakdown),
        figure.height_of(breakdown),
    )
    return [
        Text([headline(breakdown)], "step"),
        *(Text([flag], "caution") for flag in flags(breakdown)),
        Text(excesses_within_chance(breakdown), "note"),
        chart,
        replace(table(breakdown), style="by"),
        Text([table_note(breakdown)], "note"),
    ]


def summary(breakdown: Breakdown | None) -> dict[str, Any]:
    """What `--by` adds to a command's JSON."""
    if breakdown is None:
        return {"by": None, "breakdown": {"headline": NO_RULE}}
    keys = _DEFERRING_KEYS if breakdown.settings.defer else {}
    gaps = [
        {
            "value": breakdown.segment(gap.segment).values[0],
            "measure": keys.get(gap.measure, gap.measure),
            "share": gap.own,
            "rest": gap.rest,
            "p_value": gap.p_value,
            "beyond_chance": gap.is_beyond_chance,
        }
        for gap in breakdown.gaps[:1]
    ]
    about = {
        "column": breakdown.by.column,
        "period": breakdown.by.period,
        "headline": headline(breakdown),
        "gap": next(iter(gaps), None),
        "notes": [*flags(breakdown), *excesses_within_chance(breakdown), table_note(breakdown)],
    }
    return {"by": [_data(breakdown, each, keys) for each in breakdown.segments], "breakdown": about}


def _data(breakdown: Breakdown, segment: Segment, keys: dict[str, str]) -> dict[str, Any]:
    def ends(found: Interval | None) -> dict[str, float] | None:
        return {end: getattr(found, end) for end in ("estimate", "low", "high")} if found else None

    return {
        "value": segment.values[0],
        "cases": segment.cases,
        "counts": segment.counts.tolist(),
        **({} if breakdown.is_fitted else {"unlabelled": segment.unlabelled.tolist()}),
        **{keys.get(name, name): ends(segment.interval(name)) for name in breakdown.measures},
        "limits": [
            {
                "measure": "max_error" if is_error else each.name,
                "limit": breakdown.settings.max_error if is_error else each.limit,
                "observed": _observed(breakdown, each),
                "p_value": each.p_value,
                "broken": each.is_broken,
            }
            for each in segment.limits
            for is_error in [breakdown.settings.defer and each.name != CAP]
        ],
    }
