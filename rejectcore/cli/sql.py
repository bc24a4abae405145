"""`rejectcore sql`: a policy as a CASE expression."""

from pathlib import Path
from typing import Annotated

import typer

from rejectcore.cli.output import notice

PolicyArgument = Annotated[
    Path, typer.Argument(metavar="POLICY", help="A file saved by 'fit --save'.")
]
NamesOption = Annotated[
    str,
    typer.Option(
        metavar="N,R,P",
        help="The words for negative, reject and positive, such as approve,review,decline.",
    ),
]


def sql(
    policy: PolicyArgument,
    dialect: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="standard, sqlite, duckdb, postgresql, mysql, spark or bigquery."
        ),
    ] = "standard",
    names: NamesOption = "negative,reject,positive",
    score: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The table's score column, if not the policy's."),
    ] = None,
) -> None:
    """Print a policy as one SQL CASE expression."""
    from rejectcore.deploy.names import Names
    from rejectcore.deploy.policy import Policy
    from rejectcore.deploy.sql import case_expression

    loaded = Policy.load(policy)
    column = loaded.score_name if score is None else score
    dialect = {"postgres": "postgresql"}.get(dialect.lower(), dialect.lower())
    print(case_expression(loaded.rule, column, dialect=dialect, names=Names.parse(names)))
    if score is None and loaded.score_position is not None:
        notice(
            "The policy was fitted on a file without a header; "
            "name the table's score column with --score."
        )
