"""`rejectcore apply`: a file plus a column of decisions."""

from pathlib import Path
from typing import Annotated

import typer

from rejectcore.cli import output
from rejectcore.cli.options import Given, file_argument, output_option, with_flags
from rejectcore.cli.sql import AS_IN_THE_POLICY, NamesOption, PolicyArgument, answers_for
from rejectcore.io.formats.atomic import refuse_overwriting, stream_named
from rejectcore.io.meaning.choices import CHOICES


@with_flags(AS_IN_THE_POLICY, [CHOICES["sheet"], CHOICES["skip"]])
def apply(
    policy: PolicyArgument,
    file: Annotated[str, file_argument("Cases with scores")],
    out: Annotated[str, output_option("The file to write, in the format of the input")],
    given: Given,
    names: NamesOption = None,
    column: Annotated[
        str, typer.Option(metavar="NAME", help="What to call the new column.")
    ] = "decision",
) -> None:
    """Add a decision column to a file of scores. It needs no labels."""
    from rejectcore.deploy.apply import apply_policy
    from rejectcore.deploy.policy import Policy

    loaded = Policy.load(policy)
    answers = answers_for(loaded, given)
    words = loaded.names.or_given(names)
    refuse_overwriting(policy, out, "policy file")
    refuse_overwriting(file, "-")
    with output.progress("Deciding") as progress:
        target = output.as_bytes() if out == "-" else out
        decided = apply_policy(
            loaded,
            file,
            target,
            names=words,
            column=column,
            progress=progress,
            score=given.get("score"),
            sheet=answers.sheet,
            skip=answers.skip,
            answers=answers,
        )
    output.reading(decided.reading, decided.notices)
    # Standard output may be carrying the file itself.
    is_apart = out != "-" and Path(out).is_file() and stream_named(out) is None
    (output.say if is_apart else output.notice)(decided.sentence)
