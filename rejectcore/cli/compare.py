"""`rejectcore compare`: which rule, and which model, costs least on held-out cases."""

from dataclasses import replace

from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.cli import options, output
from rejectcore.cli.options import FileArgument, Given, JsonOption, SeedOption, with_flags
from rejectcore.core.setting import Unit
from rejectcore.io.meaning.choices import BREAKDOWN, CHOICES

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
OF_SEVERAL_MODELS = _OF_EACH_MODEL | {"direction": _DIRECTIONS}


@with_flags(
    (each for name, each in (CHOICES | OF_SEVERAL_MODELS).items() if name not in BREAKDOWN),
    SETTINGS.values(),
)
def compare(
    file: FileArgument, given: Given, seed: SeedOption = 0, json: JsonOption = False
) -> None:
    """Find which rule, and which model, costs least on held-out cases."""
    from rejectcore.analysis.analysis import analyse
    from rejectcore.present.records.compare import compare_record
    from rejectcore.present.validation import comparison_document
    from rejectcore.present.views import view_of
    from rejectcore.stats.folds import TooFewCases

    settings, choices = parsed_options(given)
    analysis = analyse(options.read(file, choices), settings, seed=seed)
    try:
        with output.progress("Comparing rules") as progress:
            analysis.hold_out(progress=progress)
    except TooFewCases:
        if not settings.defer:  # a guarantee ranks confidences with no held-out case
            raise
    models = None
    try:
        with output.progress("Comparing models") as progress:
            models = view_of(analysis).compare_models(analysis, progress)
    except TooFewCases as error:
        output.notice(error, "Note")
    if json:
        output.strict_json(compare_record(analysis, models))
    else:
        output.show(comparison_document(analysis, models))
