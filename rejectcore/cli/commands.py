"""The commands. They import their work when they run, so `--help` stays quick."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from rejectcore.cli import app, apply, check, compare, evaluate, fit, refit, report, sql
from rejectcore.core import InputError
from rejectcore.core.notation import number_of
from rejectcore.paper.command import reproduce
from rejectcore.version import __version__

_FIXES = {
    "float_parsing": "give a plain number, such as 0.02 or 50000",
    "int_parsing": "give a whole number",
    "greater_than_equal": "give {ge} or more",
    "less_than_equal": "give {le} or less",
}


class _Commands(TyperGroup):
    """Where Typer leaves numbers to Pydantic, its complaints do not name the value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _show_switches_bare(self, ctx)
        if "--defer" in args:
            for flag in ("--current", "--by-hand", "--thresholds"):
                args = _doubled(args, flag)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            for cause in getattr(error.__cause__, "errors", list)():
                if error.param is not None and cause["type"] in _FIXES:
                    fix = _FIXES[cause["type"]].format(**cause.get("ctx", {}))
                    flag = error.param.opts[0]
                    raise InputError(f"{flag} cannot be {cause['input']!r}", f"{fix}") from None
            raise


def _doubled(args: list[str], flag: str) -> list[str]:
    """Answer or defer has one threshold, which stands for both of a flag that takes two."""
    args = [
        part
        for word in args
        for part in (word.split("=", 1) if word.startswith(f"{flag}=") else [word])
    ]
    if flag in args[:-1]:
        at = args.index(flag) + 1
        if number_of("".join(args[at + 1 : at + 2])) is None:
            return [*args[:at], args[at], *args[at:]]
    return args


def _show_switches_bare(command: Any, ctx: Any) -> None:
    """Typer's help would put <bool> after a flag that takes no value."""
    for parameter in command.get_params(ctx):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _show_switches_bare(each, ctx)


cli = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
cli.command()(app.app)
cli.command()(fit.fit)
cli.command()(compare.compare)
cli.command()(evaluate.evaluate)
cli.add_typer(reproduce)
cli.command()(apply.apply)
cli.command()(sql.sql)
cli.command()(check.check)
cli.command()(refit.refit)
cli.command()(report.report)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rejectcore {__version__}")
        raise typer.Exit


@cli.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the two thresholds that split cases into negative, review and positive."""
