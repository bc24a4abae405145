"""Flags from the declarations of the settings, and the score file that they describe."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from rejectcore.cli import output
from rejectcore.core import Cases, InputError
from rejectcore.core.setting import NONE, Setting
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.meaning.choices import HOLDING_OUT, Choices
from rejectcore.present.flags import flag

Command = Callable[..., None]
Given = dict[str, Any]  # by name; a flag that was left out is absent


def file_argument(content: str) -> Any:
    formats = "CSV or other text, xlsx, Parquet (a folder too), JSON or ARFF. - is standard input."
    return typer.Argument(metavar="FILE", show_default=False, help=f"{content}: {formats}")


def output_option(content: str) -> Any:
    return typer.Option("--output", "-o", metavar="OUT", help=f"{content}. - is standard output.")


FileArgument = Annotated[str, file_argument("Labels and scores")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print strict JSON.")]
SeedOption = Annotated[
    int,
    typer.Option(
        metavar="NUMBER", help="The same seed gives the same folds.", rich_help_panel=HOLDING_OUT
    ),
]


def with_flags(*groups: Iterable[Setting]) -> Callable[[Command], Command]:
    """Gives a command a flag for each setting. It receives them together, as `given`."""
    settings = [setting for group in groups for setting in group]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> None:
            values = {each.name: options.pop(each.name) for each in settings}
            values |= {
                each.name: share_or_none(values[each.name], each.name)
                for each in settings
                if each.unit.takes_none
            }
            given = {name: value for name, value in values.items() if value is not None}
            command(**options, given=given)

        own = dict(inspect.signature(command).parameters)
        del own["given"]
        # The help lists them in this order: the flags take the place of `given`.
        at = [*inspect.signature(command).parameters].index("given")
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own.values()]
        parameters[at:at] = map(_parameter, settings)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def share_or_none(text: str | None, setting: str) -> float | str | None:
    if text is None or text.lower() == NONE:
        return text and NONE
    try:
        return float(text)
    except ValueError:
        problem = f"{flag(setting)} cannot be {text!r}"
        raise InputError(problem, "give a plain number, such as 0.95, or none") from None


def _parameter(setting: Setting) -> inspect.Parameter:
    option = typer.Option(
        flag(setting.name),
        help=setting.help,
        metavar=setting.unit.word,
        show_default=False,
        rich_help_panel=setting.panel or None,
    )
    taken = str if setting.unit.takes_none else setting.unit.type
    kind = Annotated[taken | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
    )


def read(file: str, choices: Choices) -> Cases:
    """Reads the file, and tells standard error how."""
    from rejectcore.io.meaning.reader import read_cases

    refuse_overwriting(file, "-")
    with output.progress("Reading") as progress:
        cases = read_cases(file, choices, progress=progress)
    output.reading(cases.reading, cases.notices)
    return cases


def require_one_score(choices: Choices) -> None:
    if len(choices.scores) > 1:
        raise InputError("This command takes one score", "choose one, with 'rejectcore compare'")
