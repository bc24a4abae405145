"""The view of a rule whose costs grow with an amount."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rejectcore.analysis.amount_bands import band_shares
from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.by_amount import compare_tables
from rejectcore.core import Control, Rule
from rejectcore.core.amount_rule import pairs_of
from rejectcore.deploy.names import Names
from rejectcore.methods import BY_AMOUNT, PAIR, TABLE
from rejectcore.methods.by_amount import in_words
from rejectcore.present import cautions as shared, explanation, rules, savings, units
from rejectcore.present.document import (
    Block,
    Caution,
    Chart,
    Detail,
    Metric,
    Row,
    Section,
    Table,
    note,
)
from rejectcore.present.figures import amounts as figure
from rejectcore.present.models import by_amount as models
from rejectcore.present.terms import MISTAKES
from rejectcore.present.views import two_classes
from rejectcore.present.views.view import View
from rejectcore.wording import exact, percent

_DEAREST_RATE = 5  # times the amount; fees and fines can come to a few
_FORGONE = "What a right decision costs or earns does not apply to a case in review."


def headline(analysis: Analysis) -> str:
    action = two_classes.action(analysis)
    if action.startswith("Send") and analysis.settings.method.learns:
        opening = (
            "Decide by amount"
            if analysis.settings.method is TABLE
            else "Use one pair at any amount"
        )
        action = f"{opening}, and s{action[1:]}"
    return savings.with_its_worth(analysis, action)


def zones(analysis: Analysis, names: Names) -> list[Block]:
    rule, whole = analysis.rule, units.whole_of(analysis)
    if isinstance(rule, Rule):
        return two_classes.zones(analysis, names)
    table, bands = (
        rules.bands_table(rule, analysis.cases.column_names["amount"], names),
        band_shares(analysis),
    )
    rows = [
        [*cells, percent(band.cases), "–" if band.reviews is None else percent(band.reviews)]
        for cells, band in zip([*table.rows, ["missing", "never", "never"]], bands, strict=True)
    ]
    header = [*table.header, f"Share of {whole}", "Share of reviews"]
    return [
        replace(table, header=header, rows=rows if bands[-1].cases else rows[:-1]),
        rules.bands_note(analysis.chosen.zone_shares, whole, names),
    ]


def metrics(analysis: Analysis) -> list[Metric]:
    reviews = two_classes.counts(analysis)[-1:] if analysis.settings.cases_a_period else []
    return [*savings.cost_metrics(analysis), *reviews]


def source(analysis: Analysis) -> list[str]:
    costs = analysis.settings.amount_costs
    assert costs is not None
    is_about_table = analysis.settings.method is not TABLE
    return [f"For {in_words(costs)}.", against_the_pair(analysis) if is_about_table else ""]


def explain(analysis: Analysis) -> list[str | None]:
    settings, costs, chosen = analysis.settings, analysis.settings.amount_costs, analysis.chosen
    assert costs is not None
    sentences: list[str | None] = []
    if chosen.method is TABLE:
        sentences += [against_the_pair(analysis), "A case without an amount goes to review."]
    if chosen.method is TABLE and settings.max_reject_rate is not None:
        sentences.append("All bands share the cap, and a review counts the same at any amount.")
    if chosen.reject_rate:
        sentences.append(
            explanation.about_reviewers(costs.reviewer_miss, costs.reviewer_false_alarm)
        )
        sentences.append(_FORGONE if costs.tp_per_amount or costs.tn_per_amount else None)
    return sentences


def against_the_pair(analysis: Analysis) -> str:
    """What the amounts themselves are worth, whichever rule is in use."""
    evidence = analysis.held_out
    if len(pairs_of(analysis.results[TABLE.key].rule)) == 1:
        return "At these costs every amount gets the same thresholds, or as good as."
    if evidence is None:
        return ""
    gain, loss = evidence.saving(TABLE.key, PAIR.key), evidence.saving(PAIR.key, TABLE.key)
    for saving, side in ((gain, "less"), (loss, "more")):
        if evidence.is_beyond_chance(saving):
            worth = f"{units.with_ends(analysis, saving)} {units.period(analysis)}"
            return f"On held-out cases {TABLE.phrase} costs {worth} {side} than {PAIR.phrase}."
    return f"These cases cannot tell what {TABLE.phrase} saves over {PAIR.phrase}."


def cautions(analysis: Analysis) -> Iterator[Caution]:
    yield from two_classes.about_direction(analysis)
    yield from shared.about_today(analysis)
    yield from _in_percent(analysis)
    missing = band_shares(analysis)[-1].cases
    if missing and not analysis.results[TABLE.key].keeps_cap:
        yield Caution(
            f"A table by amount cannot keep the cap, since {units.share_of(analysis, missing)} "
            "have no amount and would go to review; fill in their amounts, or raise the cap."
        )
    yield from shared.about_cap(analysis)
    yield from shared.about_worth(analysis)
    yield from shared.about_weights(analysis)
    yield from shared.about_few_cases(analysis, "negative", "positive")


def _in_percent(analysis: Analysis) -> Iterator[Caution]:
    for name, error in (("fn_per_amount", "A miss"), ("fp_per_amount", "A false alarm")):
        if _DEAREST_RATE <= (rate := getattr(analysis.settings.amount_costs, name)) <= 100:
            share = Control(name, float(f"{rate / 100:.12g}"))
            text = f"{error} is taken to cost {exact(rate)} times the amount."
            yield Caution(text, {f"make it {exact(rate)}% of the amount": share})


def charts(analysis: Analysis) -> list[Chart]:
    return [
        Chart(
            "amounts",
            partial(figure.amounts_figure, analysis),
            figure.DESCRIPTION,
            340,
            top_margin=36,
        )
    ]


def body(analysis: Analysis) -> list[Block]:
    def rule_costs() -> list[Block]:
        return [
            rules.rules_table(
                analysis, analysis.evidence, rules.listed_rules(analysis), with_intervals=True
            )
        ]

    picture = Section(
        "picture",
        lambda: [*charts(analysis), note(figure.caption(analysis))],
        detail=Detail.EVIDENCE,
    )
    spending = Section("spending", lambda: [spending_table(analysis)], detail=Detail.EVIDENCE)
    return [Row("amounts", [[picture], [Section("rule-costs", rule_costs), spending]])]


def spending_table(analysis: Analysis) -> Table:
    """What makes up each rule's cost. That of reviews includes the reviewers' errors."""
    evidence = analysis.evidence
    if evidence.has_bounds:
        return Table([], [])
    parts = {kind: evidence.spending(kind) for kind in analysis.results}
    titles = (
        [*MISTAKES, "Right decisions"] if any(each[-1] for each in parts.values()) else [*MISTAKES]
    )
    rows = [
        [BY_AMOUNT[kind].name, *(units.total(analysis, part) for part in each[: len(titles)])]
        for kind, each in parts.items()
    ]
    return Table(
        [f"Spent {units.period(analysis)} on", *titles], rows, [*parts], analysis.settings.kind
    )


VIEW = View(
    headline=headline,
    zones=zones,
    metrics=metrics,
    source=source,
    explanation=explain,
    cautions=cautions,
    body=body,
    charts=charts,
    verdict=two_classes.verdict,
    about_promise=two_classes.about_promise,
    compare_models=compare_tables,
    model_blocks=models.model_blocks,
)
