"""A check as a document: its verdict and the next step, then the evidence."""

from collections.abc import Iterator
from functools import partial

from rejectcore.core import MEASURES, Control
from rejectcore.core.errors import Notice, aside
from rejectcore.deploy.check import Check
from rejectcore.present import breakdown
from rejectcore.present.check_terms import check_terms, finding_terms, limit_terms
from rejectcore.present.document import Block, Callout, Code, Headline, Section, Table, Text, filled
from rejectcore.present.units import in_brackets, told_apart
from rejectcore.stats.drift import COST_FLOOR, FALSE_ALARMS, RELATIVE_FLOOR, SHARE_FLOOR, Finding
from rejectcore.stats.limits import CAP, GROSS_CHANGE, Limit, cells_of
from rejectcore.wording import amount, capitalised, counted, joined, percent

_MOST_REASONS = 3
# Only "holds" is green.
COLOURS = {
    "holds": "#009E73",
    "too_few_cases": "#8A8F98",
    "cap_explained": "#E69F00",
    "drift": "#D55E00",
    "broken_limit": "#D55E00",
}


def headline(check: Check) -> str:
    cases = "this case" if check.rows == 1 else f"these {counted(check.rows, 'case')}"
    if check.verdict == "broken_limit":
        return _breach(check, check.broken[0])
    if check.verdict == "drift":
        return f"The rule has drifted: it does not hold on {cases}."
    if check.verdict == "cap_explained":
        assert check.cap is not None
        return f"Nothing has changed, but {_against(check, check.cap)}."
    if check.verdict == "too_few_cases":
        return f"Too few cases to tell: it would take about {check.cases_needed:,}."
    if not check.is_whole:
        return f"The rule holds on {cases}, as far as a selection can show."
    if check.sample.is_labelled:
        return f"The rule holds on {cases}."
    labels = "with these labels" if check.sample.table.any() else "without labels"
    return f"The rule holds on {cases}, as far as can be told {labels}."


def reasons(check: Check) -> list[str]:
    """What stands behind the headline; then what refitting would save."""
    sentences = [*(_breach(check, each) for each in check.broken[1:]), *_about_cap(check)]
    sentences += [
        finding_terms(check, each).sentence.format(_number(check, each, each.observed))
        + f", where the policy expects {_expected(check, each)}."
        for each in _shown(check)
        if each.drifted and finding_terms(check, each).sentence
    ]
    if check.verdict == "too_few_cases":
        sentences.append(_shortage(check))
    elif check.verdict == "holds" and any(each.is_large for each in check.findings):
        sentences.append(
            "Some figures have moved, but no further than chance allows with this many cases "
            "in the file and behind the policy."
        )
    if check.verdict == "broken_limit" and not check.drifted and not check.is_as_fitted:
        sentences.append("No other figure has moved enough to count as drift.")
    # What a refit would save decides the next step, so it stays among the first.
    return [*sentences[: _MOST_REASONS - 1], *_saving(check), *sentences[_MOST_REASONS - 1 :]]


def _about_cap(check: Check) -> Iterator[str]:
    cap, policy = check.cap, check.policy
    if cap is None or not cap.is_broken:
        return
    fitted = percent(policy.expected.share_under_cap)
    if check.was_over_cap:
        yield f"The rule was over the cap when it was fitted, at {fitted}."
    elif check.fit_explains_cap:
        yield (
            f"The fit explains the excess: the rule took up {fitted} of the "
            f"{counted(sum(policy.expected.cases), 'case')} that it was fitted on, which left no "
            "room under the cap for the luck of that sample."
        )
    if check.cap_is_broken_by_gaps:
        yield "The cases without a score make up the excess."
    if check.verdict == "drift":
        yield f"{capitalised(_against(check, cap))}."


def _shortage(check: Check) -> str:
    limit, has = check.shortage[0], f"The file has {counted(check.rows, 'case')}"
    if check.groups is not None:
        has += f" in {counted(check.groups, 'group')}"
    if 0 < check.labelled_rows < check.rows:
        has += f", {check.labelled_rows:,} of them with a label"
    if limit is None:
        return f"{has}, so even a change of {100 * GROSS_CHANGE:g} points could pass unseen."
    if limit.is_passed:
        return f"{has}. {capitalised(_against(check, limit))}, but that could be chance."
    return (
        f"{has}, so y{limit_terms(check, limit).title[1:]} could be badly broken without showing "
        "it."
    )


def next_step(check: Check) -> str:
    """The one thing to do."""
    if check.step == "nothing":
        return "Next: nothing. Keep the rule, and check it again on the next cases."
    if check.step == "wait":
        return f"Next: wait for more cases, and check again with about {check.cases_needed:,}."
    if check.step == "keep":
        return (
            "Next: find out what has changed, and plan with this file's figures. The thresholds "
            "can stay, since a refit would gain nothing clear or large enough to matter."
        )
    if check.step == "source":
        return f"Next: look at the scores' source. {_what_to_look_for(check)}"
    data = "on this file"
    if check.cannot_refit:
        name = check.policy.data_name
        data = f"on labelled cases, such as “{name}”" if name else "on labelled cases"
    parts: list[str | Control] = [f"Next: refit {data}"]
    if sure := check.changes.get("cap_confidence"):
        parts += [f", keeping the cap with {percent(sure)} confidence"]
    if (prior := check.changes.get("prior")) and check.prior is None:
        parts += [f", at its prevalence of {percent(prior)}"]
    if check.is_as_fitted and check.policy.promised:
        return (
            "Next: refit with a lower target or a higher cap, since the two could not both hold "
            "on the fitting data either."
        )
    return Notice.of(*parts, ".")


def can_refit_as_it_is(check: Check) -> bool:
    """Whether the policy's own settings can mend what was found."""
    return check.step == "refit" and not (check.is_as_fitted and check.policy.promised)


def _what_to_look_for(check: Check) -> str:
    if check.scores_are_suspect:
        return f"{check.scores_are_suspect} New thresholds would not mend that."
    if not check.cannot_refit or check.cap_is_broken_by_gaps or _found(check, "missing", True):
        return f"Find out why {counted(check.missing_scores, 'case')} came without one."
    reason = check.cannot_refit.rstrip(".")
    return f"Has the model, its input or the mix of cases changed? {reason}."


def _shown(check: Check) -> list[Finding]:
    """A target has one row, its limit's, unless only its fall from the fitted rate is sure."""
    broken = {each.name for each in check.broken}
    return [
        each
        for each in check.findings
        if each.measure not in MEASURES or (each.drifted and each.measure not in broken)
    ]


def findings_table(check: Check) -> Table:
    limits = [
        [
            terms.title,
            f"at {'most' if each.name == CAP or terms.is_complement else 'least'} "
            f"{percent(terms.value(each.limit))}",
            "unknown" if each.observed is None else percent(terms.value(each.observed)),
            _limit_result(check, each),
        ]
        for each in check.limits
        for terms in [limit_terms(check, each)]
    ]
    volume = check.policy.settings.volume
    unit = f", in {volume.currency}" if volume and volume.currency else ""
    findings = [
        [
            finding_terms(check, each).title + (unit if each.measure == "cost" else ""),
            _expected(check, each),
            _number(check, each, each.observed),
            _result(check, each),
        ]
        for each in _shown(check)
    ]
    is_amiss = [each in check.broken for each in check.limits]
    is_amiss += [each.drifted for each in _shown(check)]
    alerts = [at for at, applies in enumerate(is_amiss) if applies]
    return Table(["Measure", "Expected", "This file", "Result"], limits + findings, alerts=alerts)


def notes(check: Check) -> list[str]:
    """What was assumed, and what could not be checked."""
    sentences = [
        *check_terms(check).about_labels(check),
        *_about_limits(check),
        *_about_prior(check),
    ]
    settings = check.policy.settings
    if settings.has_fallback and check.cost is None and check.system_error is None:
        name = check.policy.column_names["fallback"]
        sentences.append(f"The fallback's errors are not checked without labels and “{name}”.")
    if check.why_no_saving and check.step != "source":
        sentences.append(f"What refitting would save is not estimated. {check.why_no_saving}")
    return sentences


def method(check: Check) -> str:
    cost = f", or a cost {percent(COST_FLOOR)} higher" if _found(check, "cost") else ""
    runs = f" over {check.checks:,} checks" if check.checks > 1 else ""
    floor = f"{100 * SHARE_FLOOR:g} percentage points or {percent(RELATIVE_FLOOR)} of the share"
    if check.floor is not None:
        floor = f"{100 * check.floor:.6g} percentage points"
    sentence = (
        f"Drift is a change beyond chance, at {percent(FALSE_ALARMS)} for all the tests together"
        f"{runs}, of at least {floor}{cost}."
    )
    if check.limits:
        sentence += " Your own limits are broken by any excess beyond chance."
    if any(" to " in _expected(check, each) for each in _shown(check)):
        sentence += " An expected range spans the fitted and the held-out figure."
    if check.new.related:
        sentence += " Related rows count as one observation."
    return sentence


def _about_prior(check: Check) -> Iterator[str]:
    table, stated = check.sample.table, check.policy.settings.prior
    if not check.sample.is_labelled or not check.is_whole:
        return
    share = float(table[1].sum() / table.sum())
    if check.prior is not None:
        yield f"The file's {percent(share)} positives were weighted to {percent(check.prior)}."
    elif stated is not None and not check.holds and check.other_prevalence is not None:
        yield Notice.of(
            f"The policy assumes {percent(stated)} positives, and this file has {percent(share)}. "
            "If it was down-sampled, give the real share as the prevalence",
            aside("prior"),
            ".",
        )


def _about_limits(check: Check) -> Iterator[str]:
    untested = [each for each in check.limits if each.errors is None and each.name != CAP]
    if untested:
        names = joined(limit_terms(check, each).title.removeprefix("Your ") for each in untested)
        yield f"Your {names} cannot be judged here, for want of the labelled cases that count."
    mentioned = check.shortage[0] if check.verdict == "too_few_cases" else None
    for each in check.limits:
        if each.is_passed and not each.is_broken and each is not mentioned:
            yield f"{capitalised(_against(check, each))}, though that could be chance."
    settings, completed = check.policy.settings, check.is_whole and check.weighted.completed()
    if settings.max_error is not None and not check.policy.promised:
        yield "This rule does not promise your largest error, so that is not checked."
    if settings.targets is None or settings.method.needs == "targets" or settings.defer:
        return
    reached = [
        f"{MEASURES[name].name} {percent(1 - errors.value)} (target {percent(target)})"
        for name, target in settings.targets.asked.items()
        if completed and (errors := completed.share(*cells_of(MEASURES[name])))
    ]
    here = f" Here it reaches {joined(reached)}." if reached else ""
    yield f"Your targets were never promised by {settings.method.phrase}, so raise no alarm.{here}"


def _found(check: Check, measure: str, drifted: bool = False) -> bool:
    return any(each.measure == measure and each.drifted >= drifted for each in check.findings)


def _result(check: Check, finding: Finding) -> str:
    if finding.p_value is None:
        return "not tested"
    if finding.drifted:
        return "DRIFTED"
    if check.verdict == "too_few_cases":
        return "too few"
    return "within chance" if finding.is_large else "holds"


def _limit_result(check: Check, limit: Limit) -> str:
    if limit.errors is None:
        return "not tested"
    if limit.is_broken:
        return "BROKEN" if limit in check.broken else "over, as fitted"
    if check.verdict == "too_few_cases":
        return "too few"
    return "within chance" if limit.is_passed else "holds"


def _breach(check: Check, limit: Limit) -> str:
    opening = "Your cap is exceeded" if limit.name == CAP else "Your target is missed"
    return f"{opening}: {_against(check, limit)}."


def _against(check: Check, limit: Limit) -> str:
    terms = limit_terms(check, limit)
    observed, bound = terms.value(limit.observed or 0), terms.value(limit.limit)
    return terms.sentence.format(told_apart(observed, bound), percent(bound))


def _number(check: Check, finding: Finding, value: float) -> str:
    return (
        amount(value)
        if finding.measure == "cost"
        else percent(finding_terms(check, finding).value(value))
    )


def _expected(check: Check, finding: Finding) -> str:
    known = (each for each in (finding.expected, finding.held_out) if each is not None)
    values = sorted(known, key=finding_terms(check, finding).value)
    text = (
        " to ".join(dict.fromkeys(_number(check, finding, value) for value in values)) or "unknown"
    )
    return f"at least {text}" if finding.measure in ("sensitivity", "specificity") else text


def _saving(check: Check) -> Iterator[str]:
    saving = check.saving
    if saving and saving.is_worthwhile and check.verdict != "too_few_cases":
        rule = check.policy.settings.methods[saving.kind].phrase
        size = (
            f"{amount(saving.per_case.estimate)} a case on held-out cases "
            f"{in_brackets(saving.per_case)}"
        )
        yield f"Refitting {rule} on this file would save {size}."


def verdict_blocks(check: Check, file_name: str = "") -> list[Block]:
    blocks: list[Block] = [
        Headline(headline(check)),
        Text(reasons(check)[:_MOST_REASONS]),
        Text([next_step(check)], "step"),
    ]
    return [Callout(file_name, filled(blocks), COLOURS[check.verdict])]


def evidence_blocks(check: Check) -> list[Block]:
    small_print = [*reasons(check)[_MOST_REASONS:], *notes(check), method(check)]
    return [findings_table(check), Text(small_print, "note")]


def check_document(check: Check, command: str | None) -> list[Block]:
    """`command` is the refit's, where that is the next step."""
    blocks = [*verdict_blocks(check), Code(command) if command else None, *evidence_blocks(check)]
    if by := check.breakdown:
        blocks.append(Section("by", partial(breakdown.blocks, by), breakdown.heading(by.by)))
    return filled(blocks)
