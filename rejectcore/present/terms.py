"""The words in which the tasks differ, for the sentences that they otherwise share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.settings import Settings, TaskName
from rejectcore.analysis.tasks import ALL_NEGATIVE, ALL_POSITIVE, NEVER_ROUTE, REVIEW_ALL
from rejectcore.core import Floats
from rejectcore.core.deferral import error_among_answers
from rejectcore.methods import NO_REJECT
from rejectcore.present.units import whole
from rejectcore.wording import percent


@dataclass(frozen=True)
class Terms:
    review: str  # one case that is sent on
    sends: str  # what a rule does with a `{share}`
    sent: str  # follows a share of cases that were sent on
    threshold: str  # or several
    baselines: Mapping[str, str]  # for those that are no method
    # The columns that describe a rule, from its 2×3 table of shares and whether that is held out.
    columns: Callable[[Analysis, Floats, bool], dict[str, str]]


def _of_two_classes(analysis: Analysis, table: Floats, held_out: bool) -> dict[str, str]:
    if analysis.settings.has_costs:
        return {"Reviewed": percent(float(table[:, 1].sum()))}
    counts = map(whole, analysis.mistakes(table, held_out=held_out))
    return dict(zip(titles_of_mistakes(analysis), counts, strict=True))


def titles_of_mistakes(analysis: Analysis) -> tuple[str, str, str]:
    if analysis.cases.blind is None:
        return MISTAKES
    return "Known misses", "Known false alarms", MISTAKES[-1]


def _of_answers(analysis: Analysis, table: Floats, held_out: bool) -> dict[str, str]:
    wrong = "Wrong" if analysis.cases.blind is None else "Known wrong"
    wrong += " among the model's answers" * analysis.settings.has_fallback
    return {"Answered": percent(float(table[:, 2].sum())), wrong: share_wrong(table)}


def share_wrong(table: Floats) -> str:
    error = error_among_answers(table)
    return "no answers" if error is None else percent(error)


MISTAKES = ("Misses", "False alarms", "Reviews")
_TWO_CLASSES = Terms(
    review="review",
    sends="sends {share} to review",
    sent="in review",
    threshold="Thresholds",
    baselines={
        REVIEW_ALL: "reviewing everything",
        ALL_NEGATIVE: "calling every case negative",
        ALL_POSITIVE: "calling every case positive",
    },
    columns=_of_two_classes,
)
_DEFERRING = Terms(
    review="deferral",
    sends="defers {share}",
    sent="deferred",
    threshold="Threshold",
    baselines={
        REVIEW_ALL: "deferring everything",
        ALL_NEGATIVE: "answering nothing",
        ALL_POSITIVE: "answering everything",
    },
    columns=_of_answers,
)
_ROUTING = {REVIEW_ALL: "always routing"} | dict.fromkeys(
    (NO_REJECT.key, NEVER_ROUTE), "never routing"
)
_TERMS: dict[TaskName, Terms] = {
    "two_classes": _TWO_CLASSES,
    "by_amount": _TWO_CLASSES,
    "deferring": _DEFERRING,
}


def terms_of(settings: Settings) -> Terms:
    terms = _TERMS[settings.task]
    if not settings.has_fallback:
        return terms
    return replace(terms, baselines={**terms.baselines, **_ROUTING})


def phrase_of(settings: Settings, key: str) -> str:
    """A rule's or a baseline's name inside a sentence."""
    return terms_of(settings).baselines.get(key) or settings.methods[key].phrase
