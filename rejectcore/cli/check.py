"""`rejectcore check`: does a policy still hold on a new file?"""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rejectcore.cli import output
from rejectcore.cli.alarm import Alarm
from rejectcore.cli.options import Given, JsonOption, file_argument, share_or_none, with_flags
from rejectcore.cli.sql import PolicyArgument
from rejectcore.core import Cases, InputError
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.meaning.choices import BREAKDOWN, CHOICES, COUNTS, REMEMBERED, Choices

if TYPE_CHECKING:
    from rejectcore.deploy.check import Check
    from rejectcore.deploy.policy import Policy

_PANEL = "The file, where it differs from the policy's (a COLUMN is a name or a position)"
_FLAGS = (
    "score",
    "label",
    "positive",
    "also_positive",
    *REMEMBERED,
    "amount_unit",
    "mature_until",
    "fallback_threshold",
    "fallback_blank",
    "missing",
    "direction",
    "scale",
)
NEW_FILE = [replace(CHOICES[name], panel=_PANEL) for name in (*_FLAGS, "sheet", "skip", *COUNTS)]
PriorOption = Annotated[
    str | None,
    typer.Option(
        metavar="SHARE|none", help="The real share of positives, if the file is down-sampled."
    ),
]


@with_flags(NEW_FILE, (CHOICES[name] for name in BREAKDOWN))
def check(
    policy: PolicyArgument,
    file: Annotated[str, file_argument("New cases, with labels for all, some or none of them")],
    given: Given,
    prior: PriorOption = None,
    floor: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="The least change that matters. By default 2 points, or less for a rare share.",
        ),
    ] = None,
    checks: Annotated[
        int,
        typer.Option(metavar="N", help="Keep false alarms to 5% over so many runs: 52 if weekly."),
    ] = 1,
    rows: Annotated[
        Literal["all", "selected"] | None,
        typer.Option(help="Whether the file has all cases, or only those of some decisions."),
    ] = None,
    report: Annotated[
        str | None, typer.Option(metavar="HTML", help="Write the check as a page to sign.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Check a policy on new cases. Exits 1 on drift or a broken limit, and 2 on any error."""
    from rejectcore.cli.report import write_report
    from rejectcore.deploy.check import check_policy
    from rejectcore.present.check import check_document
    from rejectcore.present.records.monitoring import check_record
    from rejectcore.present.report import check_report_html, refuse_as_report

    if report == "-":
        raise InputError("Standard output carries the verdict", "name a file", "report")
    if report is not None:
        refuse_as_report(file, report)
        refuse_overwriting(policy, report, "policy file")
    loaded, cases = read_both(policy, file, given, "check")
    with output.progress("Refitting") as progress:
        result = check_policy(
            loaded,
            cases,
            prior=share_or_none(prior, "prior"),
            floor=floor,
            checks=checks,
            rows=rows,
            progress=progress,
        )
    output.reading(cases.reading, result.notices)
    command = _refit_command(result, policy, file, given)
    if report is not None:
        write_report(check_report_html(result, cases, command), report)
    if json:
        output.strict_json(check_record(result, command))
    else:
        output.show(check_document(result, command))
    if not result.holds:
        raise Alarm


def read_both(
    policy: Path, file: str, given: Given, purpose: Literal["check", "refit"]
) -> tuple["Policy", Cases]:
    from rejectcore.deploy.check_file import read_new_cases
    from rejectcore.deploy.policy import Policy
    from rejectcore.io.formats.opening import read_table

    refuse_overwriting(file, "-")
    refuse_overwriting(policy, "-", "policy file")
    loaded, choices = Policy.load(policy), Choices.of(given)
    with output.progress("Reading") as progress:
        table = read_table(file, choices.sheet, choices.skip)
        return read_new_cases(loaded, table, choices, purpose=purpose, progress=progress)


def _refit_command(result: "Check", policy: Path, file: str, given: Given) -> str | None:
    from rejectcore.deploy.refit import refit_name
    from rejectcore.present.check import can_refit_as_it_is
    from rejectcore.present.refit import command_after

    if not can_refit_as_it_is(result):
        return None
    paths = (policy.with_name(refit_name(policy.name, number)) for number in count(1))
    save = next(path for path in paths if not path.exists())
    return command_after(result, str(policy), file, given, str(save))
