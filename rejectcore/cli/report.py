"""`rejectcore report`: one HTML page for someone who must approve the rule."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from rejectcore.cli import output
from rejectcore.cli.file_options import FileOptions
from rejectcore.cli.groups import with_option_groups
from rejectcore.cli.settings_options import CurrentOption, RuleOption, SettingsOptions
from rejectcore.core.errors import InputError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Holding cases out")


@with_option_groups
def report(
    file: FileOptions,
    out: Annotated[
        str,
        typer.Option("--output", "-o", metavar="OUT", help="The HTML file. - is standard output."),
    ],
    options: SettingsOptions,
    rule: RuleOption = None,
    current: CurrentOption = None,
    group: Annotated[str | None, _option("COLUMN", "Rows that stay in one fold.")] = None,
    split: Annotated[str | None, _option("COLUMN", "Your own marks of the test rows.")] = None,
    seed: Annotated[int, _option("NUMBER", "The same seed gives the same report.")] = 0,
) -> None:
    """Write one self-contained HTML page for someone who must approve the rule."""
    from rejectcore.deploy.atomic import replacing
    from rejectcore.report.command import Origin
    from rejectcore.report.page import report_html

    settings = options.settings(rule=rule, current=current)
    if Path(out).is_file() and Path(file.file).is_file() and Path(out).samefile(file.file):
        raise InputError(
            f"The output {out!r} is the input file, which is never overwritten; give another name."
        )
    if Path(out).suffix.lower() == ".pdf":
        raise InputError("The report is HTML; end its name in .html, and print that to a PDF.")
    if len(file.score or ()) > 1:
        raise InputError("A report is about one score; choose one, with 'rejectcore compare'.")
    dataset = file.read(group=group, split=split)
    origin = Origin(file.file, replace(file.choices, group=group, split=split))
    with output.progress("Comparing rules") as progress:
        page = report_html(dataset, settings, origin, seed=seed, progress=progress)
    content = page.encode(errors="backslashreplace")  # a file's name need not be Unicode
    if out == "-":
        sys.stdout.buffer.write(content)
        return
    with replacing(out) as stream:
        stream.write(content)
    output.notice(f"Wrote {out}.")
