"""`rejectcore evaluate`: judge a score, or thresholds that you already have."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rejectcore.analysis.evaluation_options import EVALUATION_SETTINGS, OWN
from rejectcore.cli import output
from rejectcore.cli.alarm import Alarm
from rejectcore.cli.compare import OF_SEVERAL_MODELS
from rejectcore.cli.help_layout import by_job
from rejectcore.cli.options import FileArgument, Given, JsonOption, with_flags
from rejectcore.core import MEASURES, InputError
from rejectcore.core.errors import controls
from rejectcore.core.setting import SHARE_OR_NONE
from rejectcore.io.formats.atomic import refuse_overwriting, refuse_replacing, replacing
from rejectcore.io.meaning.choices import CHOICES

if TYPE_CHECKING:
    from rejectcore.analysis.evaluation import Evaluation

_CANNOT_TELL = 3
_SCORES = replace(
    CHOICES["score"],
    help="The scores; give it once for each model to compare. With --defer, 'prob_*' names a "
    "column for each class.",
)
_PRIOR = replace(EVALUATION_SETTINGS["prior"], unit=SHARE_OR_NONE)
_TIME = replace(CHOICES["time"], help="When each case arrived, to notice drift and late labels.")
_SPLIT = replace(CHOICES["split"], help="Judge only the rows that this column calls the test part.")
_FLAGS = EVALUATION_SETTINGS | CHOICES | OF_SEVERAL_MODELS | OWN
_FLAGS |= {"score": _SCORES, "prior": _PRIOR, "split": _SPLIT, "time": _TIME}


@with_flags(by_job(_FLAGS.values(), ("label", "score", "positive", *OWN)))
def evaluate(
    file: FileArgument,
    given: Given,
    policy: Annotated[
        Path | None,
        typer.Option("--policy", metavar="POLICY", help="The policy to judge, with its promises."),
    ] = None,
    require: Annotated[
        bool,
        typer.Option(
            "--require",
            help="Exit 0 if the file confirms every target and cap, 1 if it refutes one, and 3 if "
            "it cannot tell.",
        ),
    ] = False,
    report: Annotated[
        str | None,
        typer.Option(metavar="HTML", help="Write the tables, the figures and the methods."),
    ] = None,
    points: Annotated[
        str | None, typer.Option(metavar="CSV", help="Write every point of the curve.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Judge a score, or thresholds that you already have. It fits nothing, and needs no costs.

    \b
    A score:    rejectcore evaluate cases.csv
    Thresholds: rejectcore evaluate cases.csv --thresholds 0.2 0.8
    A gate:     rejectcore evaluate cases.csv --policy policy.json --require
    """
    from rejectcore.cli.report import write_report
    from rejectcore.deploy.evaluation import evaluate_table, settings_for
    from rejectcore.deploy.policy import Policy
    from rejectcore.io.formats.opening import read_table
    from rejectcore.present.evaluation import evaluation_document
    from rejectcore.present.records.evaluation import evaluation_record

    _refuse_outputs(file, policy, report, points)
    if points is not None and len(given.get("score", ())) > 1:
        raise InputError("The points are those of one score", "give only that one", "score")
    loaded = None if policy is None else Policy.load(policy)
    settings = settings_for(given, loaded)
    has_limit = settings.targets is not None or settings.max_reject_rate is not None
    if require and not (has_limit and (loaded or "thresholds" in given)):
        if loaded and loaded.settings.targets:
            problem = "The policy could not promise its target, so there is nothing to confirm"
            raise InputError(problem, "fit it on more cases, or with an easier target")
        limits = ["max_error"] if settings.defer else list(MEASURES)
        wanted = ["thresholds", "policy"] if has_limit else [*limits, "max_reject_rate"]
        raise InputError("There is nothing to confirm", ("add ", *controls(wanted, "or")))
    with output.progress("Reading") as progress:
        table = read_table(file, given.get("sheet"), given.get("skip"))
        evaluation = evaluate_table(table, given, loaded, progress)
    output.reading(evaluation.cases.reading, evaluation.cases.notices)
    if report is not None:
        from rejectcore.present.report import evaluation_report_html

        write_report(evaluation_report_html(evaluation, loaded), report)
    if points is not None:
        _write_points(evaluation, points)
    if json:
        output.strict_json(evaluation_record(evaluation))
    else:
        output.show(evaluation_document(evaluation, with_notices=False))
    if require and evaluation.verdict == "refuted":
        raise Alarm
    if require and evaluation.verdict != "confirmed":
        raise typer.Exit(_CANNOT_TELL)


def _refuse_outputs(file: str, policy: Path | None, report: str | None, points: str | None) -> None:
    from rejectcore.present.report import refuse_as_report

    for setting, name in (("report", report), ("points", points)):
        if name == "-":
            raise InputError("Standard output carries the evaluation", "name a file", setting)
    for name in filter(None, ("-", report, points)):
        refuse_overwriting(file, name)
        if policy is not None:
            refuse_overwriting(policy, name, "policy file")
    if report is not None:
        refuse_as_report(file, report)
    if points is not None:
        refuse_replacing(points, "a curve's points", rb"\Athreshold,(fpr|coverage),")
    if report is not None and points is not None and Path(report) == Path(points):
        raise InputError("The report and the points have the same name", "give each its own")


def _write_points(evaluation: "Evaluation", name: str) -> None:
    import pyarrow as pa
    import pyarrow.csv

    from rejectcore.present.records.evaluation import points

    with replacing(name) as stream:
        columns = points(evaluation)
        stream.write(f"{','.join(columns)}\n".encode())
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(columns), stream, options)
    output.notice(f"Wrote {name}.")
