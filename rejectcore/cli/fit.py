"""`rejectcore fit`: thresholds and costs for a file."""

from dataclasses import replace
from typing import Annotated

import typer

from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.cli import options, output
from rejectcore.cli.help_layout import COSTS, by_job
from rejectcore.cli.options import FileArgument, Given, JsonOption, with_flags
from rejectcore.cli.sql import NamesOption
from rejectcore.core import InputError
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.meaning.choices import CHOICES

_USUAL = (
    *("label", "score", "positive", "fp", "fn", "reject"),
    *("sensitivity", "specificity", "max_reject_rate"),
)


@with_flags(by_job([*SETTINGS.values(), *CHOICES.values()], _USUAL))
def fit(
    file: FileArgument,
    given: Given,
    cost_ranges: Annotated[
        bool,
        typer.Option(
            "--cost-ranges",
            help="Show how far one cost at a time may be off.",
            rich_help_panel=COSTS,
        ),
    ] = False,
    costs_within: Annotated[
        float | None,
        typer.Option(
            metavar="FACTOR",
            help="Show what is lost if all costs are off by up to this factor.",
            rich_help_panel=COSTS,
        ),
    ] = None,
    json: JsonOption = False,
    save: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Save the adopted rule as a policy file.")
    ] = None,
    names: NamesOption = None,
) -> None:
    """Find the thresholds for a file of scores and labels, and what they cost.

    \b
    Costs:     rejectcore fit cases.csv --fp 5 --fn 20 --reject 2
    Targets:   rejectcore fit cases.csv --sensitivity 0.95 --specificity 0.9
    Capacity:  rejectcore fit cases.csv --max-reject-rate 0.1
    By amount: rejectcore fit cases.csv --amount amount --fn-per-amount 1 \\
                 --fp 5 --reject 2
    Deferring: rejectcore fit answers.csv --defer --max-error 0.02
    """
    from rejectcore.analysis.analysis import analyse
    from rejectcore.analysis.costs_within import require_costs_within
    from rejectcore.deploy.names import usual_names
    from rejectcore.deploy.policy import policy_for, refuse_to_replace_other
    from rejectcore.present.answer import answer_document, asked_sections
    from rejectcore.present.records.fit import fit_record

    doubts = {"cost_ranges": cost_ranges, "costs_within": costs_within}
    settings, choices = parsed_options(given | doubts)
    options.require_one_score(choices)
    words = usual_names(settings.defer).or_given(names)
    if names is not None and save is None:
        raise InputError("The decisions' names belong to a policy", "save one", "save")
    if save == "-":
        raise InputError("Standard output carries the answer", "name a file for the policy", "save")
    if save is not None:
        refuse_overwriting(file, save)
        refuse_to_replace_other(save)
    analysis = analyse(options.read(file, choices), settings)
    factor = require_costs_within(analysis, costs_within)
    asked = asked_sections(analysis, costs_are_doubted=any(doubts.values()))
    document = answer_document(analysis, asked=asked, with_notices=False, costs_within=factor)
    if save is not None:
        if not json and not (analysis.has_rule and analysis.chosen.keeps_cap):
            output.show(document)  # which has the menu, or shows what is refused
        with output.progress("Holding cases out") as progress:
            policy = replace(policy_for(analysis, progress), names=words)
        policy.save(save)
        output.notice(f"Saved the policy in {save}.")
    if json:
        output.strict_json(fit_record(analysis, with_ranges=cost_ranges, factor=factor))
    else:
        output.show(document)
