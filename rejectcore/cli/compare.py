"""`rejectcore compare`: which rule, and which model, costs least on held-out cases."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.cli import options, output
from rejectcore.cli.options import FileArgument, Given, JsonOption, SeedOption, with_flags
from rejectcore.core.setting import Unit
from rejectcore.io.choices import BREAKDOWN, CHOICES

if TYPE_CHECKING:
    from rejectcore.analysis.result import Analysis

_DIRECTIONS = replace(
    CHOICES["direction"],
    unit=Unit("higher|lower", list[str]),
    help="Which scores are positive: one for all, or one for each score in their order.",
)
_OF_EACH_MODEL = {
    name: replace(
        CHOICES[name],
        unit=Unit("COLUMN", list[str]),
        help=f"{CHOICES[name].help} With --defer, one for all or one for each score.",
    )
    for name in ("label", "predicted")
}


@with_flags(
    (
        each
        for name, each in (CHOICES | _OF_EACH_MODEL | {"direction": _DIRECTIONS}).items()
        if name not in BREAKDOWN
    ),
    SETTINGS.values(),
)
def compare(
    file: FileArgument, given: Given, seed: SeedOption = 0, json: JsonOption = False
) -> None:
    """Find which rule, and which model, costs least on held-out cases."""
    from rejectcore.analysis.models import compare_models
    from rejectcore.analysis.result import analyse
    from rejectcore.analysis.validation import validate
    from rejectcore.present import terminal
    from rejectcore.present.validation_summary import validation_summary
    from rejectcore.stats.folds import TooFewCases

    settings, choices = parsed_options(given)
    analysis = analyse(options.read(file, choices), settings)
    if settings.defer:
        _compare_deferring(analysis, seed, json=json)
        return
    if settings.amount_costs:
        _compare_by_amount(analysis, seed, json=json)
        return
    with output.progress("Comparing rules") as progress:
        validation = validate(analysis, seed=seed, progress=progress)
    models = None
    try:
        with output.progress("Comparing models") as progress:
            models = compare_models(analysis, seed=seed, progress=progress)
    except TooFewCases as error:
        output.notice(error, "Note")
    if json:
        output.strict_json(validation_summary(analysis, validation, models))
        return
    output.show(terminal.compared(analysis, validation, models))


def _compare_by_amount(analysis: "Analysis", seed: int, *, json: bool) -> None:
    from rejectcore.analysis.amount_contest import contest_of
    from rejectcore.present.amounts import terminal

    with output.progress("Comparing") as progress:
        contest = contest_of(analysis, seed=seed, progress=progress)
    if json:
        output.strict_json(terminal.contest_summary(contest))
    else:
        output.show(terminal.compared(contest))


def _compare_deferring(analysis: "Analysis", seed: int, *, json: bool) -> None:
    from rejectcore.analysis.deferral import contest_of
    from rejectcore.present.deferral import terminal

    with output.progress("Comparing") as progress:
        contest = contest_of(analysis, seed=seed, progress=progress)
    if json:
        output.strict_json(terminal.contest_summary(contest))
    else:
        output.show(terminal.compared(contest))
