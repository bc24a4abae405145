"""Which model or confidence can answer most."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.models.deferring import DeferringComparison
from rejectcore.present import units
from rejectcore.present.document import Block, Headline, Table, Text, drawn
from rejectcore.present.explanation import about_choice_of_model
from rejectcore.present.figures import deferral as figure
from rejectcore.present.rules import thresholds
from rejectcore.present.terms import share_wrong
from rejectcore.wording import amount, counted, percent


def model_headline(analysis: Analysis, found: DeferringComparison) -> str:
    first, second = (f"“{found.names[at]}”" for at in found.ranking[:2])
    limit = percent(analysis.settings.max_error or 0)
    if all(model.chosen.unmet_targets for model in found.analyses):
        return f"An error of at most {limit} cannot be promised with any of them."
    values = (found.values[at] for at in found.ranking[:2])
    ours, theirs = (
        units.money(analysis, each) if found.measure == "cost" else percent(each) for each in values
    )
    return {
        "answered": f"With at most {limit} wrong, {first} answers {ours} of cases",
        "cost": f"{first} costs {ours} a case",
        "error": f"Within the cap, {first} gets {ours} of its answers wrong",
    }[found.measure] + f", and {second} {theirs}."


def model_notes(analysis: Analysis, found: DeferringComparison) -> list[str]:
    if len(found.analyses) == 1:
        return []
    lead, cases, sentences = found.lead, found.analyses[0].cases, []
    if lead and lead.high > 0:
        low, high = (
            amount(end, 2) if found.measure == "cost" else f"{100 * end:.1f}".replace("-", "−")
            for end in (lead.low, lead.high)
        )
        unit = "a case" if found.measure == "cost" else "points"
        verdict = "is beyond chance" if lead.low > 0 else "could be chance"
        sentences.append(f"That lead {verdict} (95% interval {low} to {high} {unit}).")
    sentences += [
        f"“{name}” runs backwards; give it the other direction."
        for name, is_backwards in zip(found.names, found.are_backwards, strict=True)
        if is_backwards
    ]
    if all((model.cases.is_positive == cases.is_positive).all() for model in found.analyses):
        sentences.append("They are confidences in the same answers.")
    where = "held out from" if found.is_held_out else "measured on"
    sentences.append(f"The figures are {where} the {counted(cases.count, 'case')} that all scored.")
    return [*sentences, *filter(None, [about_choice_of_model(analysis)])]


def model_blocks(analysis: Analysis, found: DeferringComparison) -> list[Block]:
    chart = drawn("contest", figure.models_figure(found.ranked), figure.DESCRIPTION, 320)
    if len(found.analyses) == 1:
        return [chart]
    rows = []
    for model in found.ranked:
        chosen = model.chosen
        table = model.hold_out().table(chosen.kind) if found.is_held_out else chosen.table
        cells = [
            thresholds(chosen.rule, chosen.method),
            percent(float(table[:, 2].sum())),
            share_wrong(table),
        ]
        rows.append([model.cases.score_name, percent(1 - model.prior), *cells])
    basis = "Held out" if found.is_held_out else "On the fitting data"
    header = [basis, "Wrong with no deferral", "Threshold", "Answered", "Wrong"]
    return [
        Headline(model_headline(analysis, found)),
        Text(model_notes(analysis, found)),
        Table(header, rows),
        chart,
    ]
