"""Any task's view, for a rule that was set by hand. It has no promise and no held-out figure."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.by_hand import HandComparison
from rejectcore.analysis.costs_within import why_not_on_curve
from rejectcore.analysis.result import Result
from rejectcore.present import rules, units
from rejectcore.present.document import Block, Metric, Row, Section, Table, note
from rejectcore.present.terms import MISTAKES, share_wrong, terms_of
from rejectcore.present.views.view import View
from rejectcore.stats.folds import is_weighted
from rejectcore.wording import amount, counted, percent

_ON_THE_CURVE = "on the blended curve"
_NOT_HELD_OUT = (
    "Your own rule was set with all of these cases in view, so none can be held out to test it. "
    "Check it on new cases."
)


def of_rule_by_hand(view: View, advised: str | None = None) -> View:
    """`advised` is the key of the rule to set it beside, if that is not the usual one."""

    def compared(analysis: Analysis) -> HandComparison:
        return HandComparison(analysis, advised)

    return replace(
        view,
        headline=lambda analysis: headline(compared(analysis)),
        metrics=lambda analysis: metrics(compared(analysis)),
        source=lambda analysis: [best_for(compared(analysis))],
        explanation=lambda analysis: [_NOT_HELD_OUT],
        verdict=lambda analysis: _NOT_HELD_OUT,
        body=lambda analysis: [
            _with_table(block, compared(analysis)) for block in view.body(analysis) if block
        ],
    )


def headline(found: HandComparison) -> str:
    analysis, advised = found.analysis, found.advised
    share = units.share_of(analysis, analysis.chosen.reject_rate)
    opening = f"Your own rule {terms_of(analysis.settings).sends.format(share=share)}"
    if analysis.capacity and analysis.is_over_cap:
        return f"{opening}, over the cap of {percent(analysis.capacity.cap)}."
    if found.costs is None or advised is None:
        return f"{opening}, and promises nothing." if analysis.settings.targets else f"{opening}."
    if not found.excess:
        return f"{opening}, and costs no more than {advised.method.phrase}."
    excess = units.worth(analysis, found.excess)
    return f"{opening}, and costs {excess} more than {advised.method.phrase}."


def metrics(found: HandComparison) -> list[Metric]:
    analysis = found.analysis
    if found.costs is None or found.advised is None:
        counts = _counts(analysis, analysis.chosen)
        return [Metric(title, count) for title, count in counts.items()]
    own, advised = (units.total(analysis, cost) for cost in found.costs)
    return [
        Metric(f"Cost {units.period(analysis)}", own, _ON_THE_CURVE),
        Metric(f"With {found.advised.method.phrase}", advised, _ON_THE_CURVE),
    ]


def best_for(found: HandComparison) -> str:
    """For which costs the rule would be the best."""
    analysis, settings = found.analysis, found.analysis.settings
    if why_not_on_curve(analysis):
        return ""
    if settings.defer:
        return _best_for_deferring(found)
    if found.implied is None:
        return "No costs would lead to just these thresholds."
    costs, pair = found.implied.costs, analysis.chosen.pair
    if pair.lower == pair.upper:
        ratio = amount((costs.fn - costs.tp) / (costs.fp - costs.tn), 2)
        return f"It is the best single threshold if a miss is {ratio}× as bad as a false alarm."

    def price(cost: float, is_least: bool) -> str:
        least = "at least " if is_least else ""
        return least + (units.money(analysis, cost, 2) if settings.costs else amount(cost, 2))

    miss = price(costs.fn, found.implied.is_least_miss)
    alarm = price(costs.fp, found.implied.is_least_false_alarm)
    if settings.costs:
        return f"It would be the best if a false alarm cost {alarm} and a miss {miss}."
    anywhere = ", at any amount" if settings.amount_costs else ""
    costs_in_reviews = f"a false alarm cost {alarm} reviews and a miss {miss}"
    return f"It would be the best if {costs_in_reviews}{anywhere}."


def _best_for_deferring(found: HandComparison) -> str:
    analysis, wrong = found.analysis, 1 - found.chances[1]
    if not 0 < analysis.chosen.reject_rate < 1:
        return "It gives every case the same decision."
    if analysis.settings.costs is None:
        return f"It would be the best if a wrong answer cost {amount(1 / wrong, 2)} deferrals."
    error = units.money(analysis, analysis.settings.costs.reject / wrong, 2)
    return f"It would be the best if a wrong answer cost {error}."


def _counts(analysis: Analysis, result: Result) -> dict[str, str]:
    """What the rule does to the cases at hand."""
    counts = result.counts
    if analysis.settings.defer:
        return {
            "Deferred": units.whole(counts[:, 1].sum()),
            "Wrong answers": units.whole(counts[0, 2]),
            "Wrong among the answers": share_wrong(counts),
        }
    found = counts[1, 0], counts[0, 2], counts[:, 1].sum()
    return dict(zip(MISTAKES, map(units.whole, found), strict=True))


def comparison_blocks(found: HandComparison) -> Iterator[Block]:
    analysis = found.analysis
    results = [analysis.chosen, *filter(None, [found.advised])]
    columns = [
        {terms_of(analysis.settings).threshold: rules.thresholds(each.rule, each.method)}
        | _counts(analysis, each)
        for each in results
    ]
    for column, cost in zip(columns, found.costs or (), strict=False):
        column[f"Cost {units.period(analysis)}"] = units.total(analysis, cost)
    by_weight = ", by weight" if is_weighted(analysis.cases.curve) else ""
    title = f"In these {counted(analysis.cases.count, 'case')}{by_weight}"
    yield Table(
        [title, *(each.method.name for each in results)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )
    if found.costs:
        yield note(
            "Both costs are from the blended curve, a smoothed share of "
            f"{'right answers' if analysis.settings.defer else 'positives'} at each score, so a "
            "lucky gap between these cases saves nothing."
        )


def _with_table(block: Block, found: HandComparison) -> Block:
    """The table of rules would set the luck of the fitting cases beside the other rules'."""
    if isinstance(block, Row):
        columns = [[_with_table(each, found) for each in column] for column in block.columns]
        return replace(block, columns=columns)
    if isinstance(block, Section) and block.key == "rule-costs":
        return replace(block, build=partial(comparison_blocks, found))
    return block
