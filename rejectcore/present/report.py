"""The reports: on a rule and its cases, on a policy alone, on a check and on an evaluation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evaluation import Evaluation
from rejectcore.core import Cases, InputError
from rejectcore.deploy.check import Check, digest_of_new_cases
from rejectcore.deploy.policy import Policy, described_policy
from rejectcore.io.formats.atomic import Name, refuse_overwriting, refuse_replacing, replacing
from rejectcore.present import (
    answer,
    breakdown,
    check as checked,
    evaluation as evaluated,
    policy as described,
    savings,
    study,
)
from rejectcore.present.command_line import Origin, command_for
from rejectcore.present.document import (
    Block,
    Callout,
    Caution,
    Cautions,
    Code,
    Facts,
    Row,
    Section,
    Text,
    note,
)
from rejectcore.present.render.sheet import Sheet, as_page
from rejectcore.present.validation import validation_document
from rejectcore.wording import counted, exact, joined

_STANDING = (
    "Every figure assumes that new cases are like those that the rule was fitted on. Check it from "
    "time to time (rejectcore check), and refit it when the model changes."
)
_ON_THE_FIRST_PAGE = ("answer", "cautions")


def report_html(analysis: Analysis, origin: Origin, policy: Policy | None = None) -> str:
    """For someone who must approve the rule. `policy` is the analysis's own."""
    policy = policy or described_policy(analysis)
    found = answer.cautions(analysis)
    flags = breakdown.flags(analysis.breakdown)[:1] if analysis.breakdown else []
    gravest, further = [*found[:1], *map(Caution, flags)], found[1:]
    (further if gravest else gravest).append(Caution(_STANDING))
    origin_of_rule = f"The figures are from {analysis.chosen.method.phrase}."
    recommendation = [
        Text([described.headline(policy), described.policy_view(policy).gaps(policy)]),
        *answer.rule_blocks(analysis, policy.names),
        Text([origin_of_rule, _expectation(analysis, policy), savings.about_baseline(analysis)]),
    ]
    more = f"{counted(len(further), 'more caution')} on the next page." if further else None
    first_page = [
        _section("recommendation", recommendation),
        _section("caution", [Cautions(gravest), note(more)]),
        *_signed_for(policy),
    ]
    in_memory = (
        "" if origin.file else "The cases were given in Python; save them as cases.csv first."
    )
    origin = replace(origin, file=origin.file or "cases.csv")
    command = command_for(origin, analysis.source, analysis.settings, analysis.seed, policy.names)
    held_out = _section(
        "validation",
        validation_document(analysis, names_model=False),
        "How the rules do on held-out cases",
    )
    evidence = [
        _section("cautions", [Cautions(further)] if further else [], "Further cautions"),
        held_out,
        Section("fitted", partial(_evidence, analysis), "What the rule does on these cases"),
        *study.sections_of_analysis(analysis),
        _section(
            "reproduce",
            [Code(command), note(in_memory, _exact_thresholds(policy))],
            "Reproduce this report",
        ),
    ]
    return as_page(
        Sheet(_subject(policy), policy.data_name, answer.headline(analysis), first_page, evidence)
    )


def _expectation(analysis: Analysis, policy: Policy) -> str:
    """In the figures of the page's own held-out cases, which a split or a seed may change."""
    evidence, kind = analysis.held_out, analysis.settings.kind
    if evidence is None or kind not in evidence:
        return "Nothing here was tested on held-out cases, so expect worse on new ones."
    return described.on_held_out(policy, evidence.table(kind))


def _evidence(analysis: Analysis) -> Iterator[Block]:
    """The answer's own sections, but for those that the report has said in full."""
    for block in answer.answer_document(analysis):
        for part in chain(*block.columns) if isinstance(block, Row) else [block]:
            if not isinstance(part, Section) or part.key not in (*_ON_THE_FIRST_PAGE, "rule-costs"):
                yield part


def _exact_thresholds(policy: Policy) -> str:
    """A formula's thresholds are shown rounded elsewhere."""
    if not policy.settings.method.is_formula:
        return ""
    cuts = [
        exact(cut) for cut in sorted({policy.pair.lower, policy.pair.upper}) if math.isfinite(cut)
    ]
    return f"To the last digit, the rule decides at {joined(cuts)}." if cuts else ""


def policy_report_html(policy: Policy) -> str:
    """The first page alone, for a policy whose cases are not at hand."""
    alone = (
        "This page rests on the policy file alone. The comparison with other rules, and the "
        "charts, need the cases that it was fitted on."
    )
    first_page = [
        _section("recommendation", described.policy_blocks(policy)),
        _section(
            "caution", [Cautions([*described.cautions(policy), Caution(_STANDING)]), note(alone)]
        ),
        *_signed_for(policy),
    ]
    return as_page(
        Sheet(_subject(policy), policy.data_name, described.headline(policy), first_page)
    )


def check_report_html(check: Check, cases: Cases, command: str | None) -> str:
    """`command` is the refit's, where that is the next step."""
    policy, (verdict,) = check.policy, checked.verdict_blocks(check)
    assert isinstance(verdict, Callout)
    flags = breakdown.flags(check.breakdown)[:1] if check.breakdown else []
    gravest_first = [*flags, *checked.notes(check)[:1]]
    opening = [
        replace(verdict, blocks=verdict.blocks[1:]),
        Code(command) if command else None,
        Text(gravest_first[:1], "caution"),
        Text(gravest_first[1:]),
    ]
    rule = [Text([described.headline(policy)]), *described.policy_blocks(policy)]
    first_page = [
        _section("verdict", opening),
        _section("recommendation", rule, "The rule that was checked"),
        *_signed_for(policy, ("New cases", digest_of_new_cases(check, cases))),
    ]
    size = f"{counted(check.rows, 'case')}, {check.labelled_rows:,} with a label."
    findings = [Text([size, cases.reading, *check.notices]), *checked.evidence_blocks(check)]
    evidence = [_section("findings", findings, "These cases against what the policy expects")]
    if check.breakdown:
        evidence.append(
            _section("by", breakdown.blocks(check.breakdown), breakdown.heading(check.breakdown.by))
        )
    subject = f"Check of the decision rule for “{policy.score_name}”"
    return as_page(
        Sheet(subject, cases.name, checked.headline(check), first_page, evidence, "Seen by")
    )


def evaluation_report_html(evaluation: Evaluation, policy: Policy | None = None) -> str:
    """The tables, the figures, the flow of cases and the methods. `policy` is the judged one."""
    cases = evaluation.cases
    flags = breakdown.flags(evaluation.breakdown)[:1] if evaluation.breakdown else []
    cautions = Cautions([*evaluated.cautions(evaluation), *map(Caution, flags)])
    digests = [("Cases, SHA-256", cases.digest)]
    if policy is not None:
        digests.append(("Policy file, SHA-256", policy.file_digest))
    first_page = [
        _section("recommendation", evaluated.opening(evaluation)),
        _section("caution", [cautions] if cautions.cautions else []),
        *evaluated.findings(evaluation),
        _section("identity", [note(cases.reading), Facts(digests, "digests")]),
    ]
    subject, evidence = f"Evaluation of “{cases.score_name}”", [*evaluated.evidence(evaluation)]
    return as_page(
        Sheet(subject, cases.name, evaluated.headline(evaluation), first_page, evidence, "Seen by")
    )


def refuse_as_report(file: Name | None, out: str) -> None:
    """`file` holds the cases. A report replaces nothing but an earlier report."""
    if file is not None:
        refuse_overwriting(file, out)
    if Path(out).suffix.lower() == ".pdf":
        raise InputError("The report is HTML", "end its name in .html, and print that to a PDF")
    if out != "-":
        refuse_replacing(out, "a report", rb"Made by rejectcore ")


def report_bytes(page: str) -> bytes:
    return page.encode(errors="backslashreplace")  # a file's name need not be Unicode


def save_report(page: str, out: Name) -> None:
    with replacing(out) as stream:
        stream.write(report_bytes(page))


def _subject(policy: Policy) -> str:
    return f"Decision rule for “{policy.score_name}”"


def _section(key: str, blocks: Sequence[Block | None], title: str = "") -> Section:
    return Section(key, lambda: blocks, title)


def _signed_for(policy: Policy, *more: tuple[str, str]) -> list[Section]:
    digests = [("Policy file", policy.file_digest), ("Fitting cases", policy.digest), *more]
    return [
        _section("assumptions", [Facts([*described.assumptions(policy)])], "Assumptions"),
        _section(
            "identity",
            [Facts([(f"{name}, SHA-256", digest) for name, digest in digests], "digests")],
        ),
    ]
