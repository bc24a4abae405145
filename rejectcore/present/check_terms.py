"""The words of a check, in which answering or deferring differs from two classes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rejectcore.analysis.settings import TaskName
from rejectcore.core import MEASURES
from rejectcore.deploy.check import Check
from rejectcore.stats.drift import Finding
from rejectcore.stats.limits import CAP, Limit
from rejectcore.wording import joined

_ZONE_WORDS = ("negative", "review", "positive")


class Measured(NamedTuple):
    key: str  # in JSON
    title: str  # of its row
    sentence: str  # around what was observed
    is_complement: bool = False  # the tests count right answers, and users count wrong ones

    def value(self, tested: float) -> float:
        return round(1 - tested, 15) if self.is_complement else tested


@dataclass(frozen=True)
class CheckTerms:
    findings: Mapping[tuple[str, int | None], Measured]  # by measure and zone
    limits: Mapping[str, Measured]  # their sentences also take the limit
    about_labels: Callable[[Check], Iterable[str]]


def _about_labels(check: Check) -> Iterator[str]:
    zones = check.sample.weights[:, :3]
    labelled, unlabelled = zones[:2].sum(axis=0) > 0, zones[2] > 0

    def named(chosen: Any) -> str:
        words = [_ZONE_WORDS[zone] for zone in np.flatnonzero(chosen)]
        return f"the {joined(words)} zone{'s' if len(words) > 1 else ''}"

    if not check.is_whole:
        yield (
            f"These cases were selected by their decision, so they show how common positives are "
            f"in {named(labelled)}, and nothing about the zones' shares or the other cases."
        )
        return
    if not labelled.any():
        yield (
            "Without labels only the zones' shares are checked, and a model can grow worse while "
            "they stay the same."
        )
        return
    if not check.sample.is_labelled:
        if (blind := unlabelled & ~labelled).any():
            yield f"There are no labels in {named(blind)}, so errors there go unseen."
        if (unlabelled & labelled).any():
            yield (
                f"Only some cases in {named(unlabelled & labelled)} have a label; they are taken "
                "to be a random sample of their zone."
            )
        if check.policy.settings.has_costs and check.sample.completed() is None:
            yield "The cost is checked once every zone has some labels."
    elif unlabelled.any():
        yield "The few cases without a label count only in the zones' shares."
    if unknown := check.policy.expected.history.blind_zones:
        yield (
            f"The policy's own file lacked labels in {named(np.isin(range(3), unknown))}, so it "
            "expects no cost, and no share of positives there."
        )
    if check.policy.expected.held_out is None:
        yield (
            "The policy was fitted on too few cases to hold any out, so it cannot tell what cost "
            "or what share of positives to expect; fit it again on more."
        )


def _about_verdicts(check: Check) -> Iterator[str]:
    if not check.is_whole:
        yield "These cases were selected by their decision, so the share answered is not checked."
    elif not check.sample.table.any():
        yield (
            f"Without labels, such as “{check.policy.label_name}”, only the share answered is "
            "checked, and a model can grow worse while that stays the same."
        )
    elif not check.sample.weights[:, 2].any():
        yield "The rule answers none of these cases."
    elif not check.sample.table[:, 2].any():
        yield "No answered case has a label, so wrong answers go unseen."
    elif not check.sample.is_labelled:
        yield "The answers that have a label are taken to be a random sample of all answers."


_COST = Measured("cost", "Cost per case", "A case costs {}")
_TWO_CLASSES = CheckTerms(
    {
        ("missing", None): Measured(
            "missing", "Cases without a score", "{} of cases have no score and go to review"
        ),
        **{
            ("zone_share", zone): Measured(
                "zone_share", f"Cases in the {word} zone", f"{{}} of cases fall in the {word} zone"
            )
            for zone, word in enumerate(_ZONE_WORDS)
        },
        **{
            ("positives", zone): Measured(
                "positives",
                f"Positives in the {word} zone",
                f"{{}} of the {word} zone is truly positive",
            )
            for zone, word in enumerate(_ZONE_WORDS)
        },
        ("sensitivity", None): Measured("sensitivity", "Sensitivity", "The sensitivity is {}"),
        ("specificity", None): Measured("specificity", "Specificity", "The specificity is {}"),
        ("cost", None): _COST,
    },
    {
        CAP: Measured(CAP, "Your cap on review", "review gets {} of cases, above the cap of {}"),
        **{
            name: Measured(
                name, f"Your {each.name}", f"the {each.name} is {{}}, below the target of {{}}"
            )
            for name, each in MEASURES.items()
        },
    },
    _about_labels,
)
_DEFERRING = CheckTerms(
    {
        ("missing", None): Measured(
            "missing", "Cases without a confidence", "{} of cases have no confidence"
        ),
        ("zone_share", 1): Measured("deferred", "Cases deferred", "{} of cases are deferred"),
        ("zone_share", 2): Measured(
            "answered", "Cases answered", ""
        ),  # the share deferred tells it
        ("positives", 1): Measured(
            "error_if_answered",
            "Wrong among the deferred",
            "{} of the deferred cases would have been wrong",
            True,
        ),
        ("positives", 2): Measured(
            "error", "Wrong among the answers", "{} of the answers are wrong", True
        ),
        ("cost", None): _COST,
    },
    {
        CAP: Measured(
            CAP, "Your cap on deferrals", "{} of cases are deferred, above the cap of {}"
        ),
        "ppv": Measured(
            "max_error",
            "Your limit on wrong answers",
            "{} of the answers are wrong, above your limit of {}",
            True,
        ),
    },
    _about_verdicts,
)
_TERMS: dict[TaskName, CheckTerms] = {
    "two_classes": _TWO_CLASSES,
    "by_amount": _TWO_CLASSES,
    "deferring": _DEFERRING,
}


def check_terms(check: Check) -> CheckTerms:
    return _TERMS[check.policy.settings.task]


def finding_terms(check: Check, finding: Finding) -> Measured:
    return check_terms(check).findings[finding.measure, finding.zone]


def limit_terms(check: Check, limit: Limit) -> Measured:
    if check.policy.promises_on_system and limit.name != CAP:
        sentence = "{} of all cases end up wrong, above your limit of {}"
        return Measured("max_error", "Your limit on errors in the end", sentence, True)
    return check_terms(check).limits[limit.name]
