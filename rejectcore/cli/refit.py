"""`rejectcore refit`: a policy's own settings on new cases, beside the old rule."""

from dataclasses import replace
from typing import Annotated

import typer

from rejectcore.analysis.settings import SETTINGS
from rejectcore.cli import output
from rejectcore.cli.check import NEW_FILE, read_both
from rejectcore.cli.options import Given, JsonOption, file_argument, with_flags
from rejectcore.cli.sql import PolicyArgument
from rejectcore.core import InputError
from rejectcore.io.formats.atomic import refuse_overwriting
from rejectcore.io.meaning.choices import CHOICES


@with_flags(
    NEW_FILE,
    [
        CHOICES["cap_counts"],
        CHOICES["labelled_by"],
        CHOICES["dates"],
        replace(SETTINGS["cap_confidence"], panel=""),
    ],
)
def refit(
    policy: PolicyArgument,
    file: Annotated[str, file_argument("New cases with their labels")],
    given: Given,
    save: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Save the new policy, beside the old one.")
    ] = None,
    prior: Annotated[
        float | None, typer.Option(metavar="SHARE", help="The prevalence, if not the policy's.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Fit a policy again on new cases, and show the old and the new rule side by side."""
    from rejectcore.deploy.policy import refuse_to_replace_other
    from rejectcore.deploy.refit import refit_policy
    from rejectcore.present.records.monitoring import refit_record
    from rejectcore.present.refit import refit_document

    if save == "-":
        raise InputError("Standard output carries the answer", "name a file for the policy", "save")
    if save is not None:
        refuse_overwriting(file, save)
        refuse_overwriting(policy, save, "old policy")
        refuse_to_replace_other(save)
    cap_confidence = given.pop("cap_confidence", None)
    loaded, cases = read_both(policy, file, given, "refit")
    output.reading(cases.reading, cases.notices)
    with output.progress("Holding cases out") as progress:
        result = refit_policy(
            loaded, cases, prior=prior, cap_confidence=cap_confidence, progress=progress
        )
    if save is not None:
        result.to_save().save(save)
    if json:
        output.strict_json(refit_record(result))
    else:
        output.show(refit_document(result))
    saved = "Nothing was saved; to keep the new rule, add --save and a new file's name."
    output.notice(saved if save is None else f"Saved the new policy in {save}.")
