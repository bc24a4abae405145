"""`rejectcore report`: one HTML page for someone who must approve the rule."""

from dataclasses import replace
from typing import Annotated

from rejectcore.analysis.options import parsed_options
from rejectcore.analysis.settings import SETTINGS
from rejectcore.cli import options, output
from rejectcore.cli.options import FileArgument, Given, SeedOption, with_flags
from rejectcore.cli.sql import NamesOption
from rejectcore.io.meaning.choices import CHOICES


@with_flags(CHOICES.values(), SETTINGS.values())
def report(
    file: FileArgument,
    out: Annotated[str, options.output_option("The HTML file")],
    given: Given,
    seed: SeedOption = 0,
    names: NamesOption = None,
) -> None:
    """Write one self-contained HTML page for someone who must approve the rule."""
    from rejectcore.analysis.analysis import analyse
    from rejectcore.deploy.names import usual_names
    from rejectcore.deploy.policy import described_policy
    from rejectcore.present.command_line import Origin
    from rejectcore.present.report import refuse_as_report, report_html

    settings, choices = parsed_options(given)
    options.require_one_score(choices)
    refuse_as_report(file, out)
    words = usual_names(settings.defer).or_given(names)
    analysis = analyse(options.read(file, choices), settings, seed=seed)
    with output.progress("Comparing rules") as progress:
        policy = replace(described_policy(analysis, progress), names=words)
        page = report_html(analysis, Origin(file, choices), policy)
    write_report(page, out)


def write_report(page: str, out: str) -> None:
    from rejectcore.present.report import report_bytes, save_report

    if out == "-":
        output.as_bytes().write(report_bytes(page))
        return
    save_report(page, out)
    output.notice(f"Wrote {out}.")
