"""Targets, the cap and expected figures beside what a second cohort shows, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from rejectcore.analysis.evaluation import COST, COST_SLACK, REJECT_RATE, SYSTEM, Claim, Evaluation
from rejectcore.core import MEASURES
from rejectcore.present import units
from rejectcore.present.document import Block, Table, note
from rejectcore.stats.limits import CAP
from rejectcore.wording import capitalised, counted, joined, percent

_OBSTACLES = {
    "empty_zone": "no case falls in its zone",
    "unlabelled": "it depends on cases without a label",
    "no_fallback": "the file lacks the fallback's answers",
    "fitted_here": "the rule was fitted on these cases",
}


class Terms(NamedTuple):
    key: str  # in JSON
    name: str  # as it reads in a sentence
    is_complement: bool = False  # a claim counts the errors, and users count the others

    def value(self, counted: float) -> float:
        return round(1 - counted, 15) if self.is_complement else counted


_TWO_CLASSES = {name: Terms(name, each.name, True) for name, each in MEASURES.items()} | {
    CAP: Terms(CAP, "share reviewed"),
    REJECT_RATE: Terms(REJECT_RATE, "share reviewed"),
    COST: Terms(COST, "cost a case"),
}
_DEFERRING = _TWO_CLASSES | {
    SYSTEM: Terms(SYSTEM, "share wrong, with the fallback's"),
    "ppv": Terms("error", "share of wrong answers"),
    CAP: Terms(CAP, "share deferred"),
    REJECT_RATE: Terms(REJECT_RATE, "share deferred"),
}


def terms_of(evaluation: Evaluation, claim: Claim) -> Terms:
    return (_DEFERRING if evaluation.settings.defer else _TWO_CLASSES)[claim.measure]


def headline(evaluation: Evaluation) -> str:
    """The verdict on the targets and the cap, of which there must be one."""
    verdict, cases = evaluation.verdict, counted(evaluation.cases.count, "case")
    claims = [each for each in evaluation.claims if each.is_limit and each.verdict == verdict]
    named = joined(_phrase(evaluation, each) for each in claims)
    if verdict == "confirmed":
        return f"These {cases} confirm {named}."
    if verdict == "refuted":
        found = joined(_shown(evaluation, each, each.test.found) for each in claims if each.test)
        return f"These {cases} refute {named}: they show {found}."
    if obstacle := next((each.obstacle for each in claims if each.obstacle), None):
        named = joined(_phrase(evaluation, each) for each in claims if each.obstacle == obstacle)
        return f"These cases cannot confirm {named}: {_OBSTACLES[obstacle]}."
    needed = evaluation.cases_needed
    enough = f"it would take about {needed:,}" if needed else "what they show is right at the limit"
    return f"These {cases} are too few to confirm or refute {named}; {enough}."


def _phrase(evaluation: Evaluation, claim: Claim) -> str:
    terms, limit = terms_of(evaluation, claim), _shown(evaluation, claim, claim.stated)
    if claim.measure == CAP:
        return f"the cap of {limit}"
    return f"the {terms.name} of {limit}" if terms.is_complement else f"the error limit of {limit}"


def _shown(evaluation: Evaluation, claim: Claim, value: float) -> str:
    if claim.measure == COST:
        return units.in_currency(evaluation.settings, value)
    return percent(terms_of(evaluation, claim).value(value))


def claims_blocks(evaluation: Evaluation) -> Iterator[Block]:
    limits = [each for each in evaluation.claims if each.is_limit]
    figures = [each for each in evaluation.claims if not each.is_limit]
    headers = (["Target or cap", "Limit"], ["Expected figure", "Expected", "Holds if"])
    for header, claims in zip(headers, (limits, figures), strict=True):
        header += ["Found", "Bounds", "Verdict"]
        rows = [_row(evaluation, each) for each in claims]
        if any(each.cases_needed for each in claims):
            header.append("Cases needed")
            for row, claim in zip(rows, claims, strict=True):
                row.append(f"{claim.cases_needed:,}" if claim.cases_needed else "")
        yield Table(header, rows)
    levels = joined(dict.fromkeys(percent(each.confidence) for each in evaluation.claims), "or")
    has_cost = any(each.measure == COST for each in figures)
    unscored = evaluation.cases.unscored_share(evaluation.prior)
    yield note(
        f"A figure is confirmed where its {levels} one-sided bound keeps the limit, and refuted "
        "where the other bound, which allows for the number of figures, breaks it.",
        "An expected share holds unless it is worse by over 5 points, or less for a rare one"
        + (f", and the cost unless by over {percent(COST_SLACK)}." if has_cost else ".")
        if figures
        else "",
        f"The cap also counts the {percent(unscored)} of rows without a score."
        if unscored and CAP in evaluation.limits
        else "",
    )


def _row(evaluation: Evaluation, claim: Claim) -> list[str]:
    terms, test = terms_of(evaluation, claim), claim.test
    side = "at least" if terms.is_complement else "at most"
    stated = [f"{side} {_shown(evaluation, claim, claim.stated)}"]
    if not claim.is_limit:
        limit = f"{side} {_shown(evaluation, claim, test.limit)}" if test else ""
        stated = [_shown(evaluation, claim, claim.stated), limit]
    found = ["", ""]
    if test:
        ends = (test.high, test.low) if terms.is_complement else (test.low, test.high)
        bounds = " to ".join(_shown(evaluation, claim, end) for end in ends)
        found = [_shown(evaluation, claim, test.found), "" if claim.obstacle else bounds]
    return [capitalised(terms.name), *stated, *found, _verdict(claim)]


def _verdict(claim: Claim) -> str:
    if claim.obstacle:
        return f"cannot tell: {_OBSTACLES[claim.obstacle]}"
    if claim.verdict != "cannot_tell":
        return claim.verdict
    if claim.cases_needed is None:
        return "too near the limit to tell"
    return "too few cases"
