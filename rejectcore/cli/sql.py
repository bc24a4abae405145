"""`rejectcore sql`: a policy as a CASE expression."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rejectcore.cli.options import Given, with_flags
from rejectcore.cli.output import notice
from rejectcore.core import InputError, shown
from rejectcore.core.errors import controls
from rejectcore.core.setting import COLUMN
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.meaning.choices import CHOICES, Choices

if TYPE_CHECKING:
    from rejectcore.deploy.policy import Policy

PolicyArgument = Annotated[
    Path, typer.Argument(metavar="POLICY", help="A file saved by 'fit --save'.")
]
NamesOption = Annotated[
    str | None,
    typer.Option(
        metavar="N,R,P",
        help="The words for negative, review and positive, such as approve,review,decline; or "
        "two, for answer and defer. A policy keeps them.",
    ),
]
AS_IN_THE_POLICY = [
    replace(CHOICES["score"], unit=COLUMN, help="The score column, if not the policy's."),
    replace(CHOICES["predicted"], help="The predicted classes, if not the policy's; or none."),
    replace(CHOICES["amount"], help="The amount column, if not the policy's."),
    replace(CHOICES["missing"], help="A further code for a missing score. Repeatable."),
    replace(CHOICES["scale"], help="The scale of the scores, if not the policy's."),
    replace(CHOICES["amount_unit"], help="same, cents or hundreds, beside the policy's amounts."),
]


def answers_for(policy: "Policy", given: Given) -> Choices:
    """What the flags say of the cases to be decided."""
    if not policy.roles and (idle := given.keys() & {"amount", "amount_unit"}):
        problem = "The policy's thresholds are the same at any amount"
        raise InputError(problem, ("leave out ", *controls(sorted(idle))))
    return Choices.of({name: value for name, value in given.items() if name != "score"})


@with_flags(replace(each, panel="") for each in AS_IN_THE_POLICY)
def sql(
    policy: PolicyArgument,
    given: Given,
    dialect: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="standard, sqlite, duckdb, postgresql, mysql, spark, bigquery, snowflake or "
            "oracle.",
        ),
    ] = "standard",
    names: NamesOption = None,
) -> None:
    """Print a policy as one SQL CASE expression."""
    from rejectcore.deploy.overrides import adapted
    from rejectcore.deploy.policy import Policy
    from rejectcore.deploy.sql import policy_expression
    from rejectcore.present.policy import export_cautions

    refuse_overwriting(policy, "-", "policy file")
    loaded = Policy.load(policy)
    loaded = adapted(loaded, answers_for(loaded, given))
    dialect, score = (
        {"postgres": "postgresql"}.get(dialect.lower(), dialect.lower()),
        given.get("score"),
    )
    print(policy_expression(loaded, score, dialect=dialect, names=loaded.names.or_given(names)))
    if score is None and loaded.score_position is not None:
        notice(
            "The policy was fitted on a file without a header; "
            "name the table's score column with --score."
        )
    if score is None and (header := loaded.notation.header):
        notice(
            f"The file's header is {shown(header)}, with those spaces; if the table calls it "
            "otherwise, name the column with --score."
        )
    for caution in export_cautions(loaded):
        notice(caution)
