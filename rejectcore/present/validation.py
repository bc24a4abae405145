"""The rules on held-out cases, as one document for Validate, `compare` and the report."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import FEWEST_FOR_A_VERDICT, Evidence
from rejectcore.analysis.models.ranking import Ranked
from rejectcore.analysis.recommendation import Recommendation
from rejectcore.analysis.validation import (
    menu_tables,
    paired_differences,
    target_checks,
    tested_rules,
)
from rejectcore.core import MEASURES
from rejectcore.core.outcome import within_cap
from rejectcore.methods import CAPACITY, CURRENT
from rejectcore.present import history, rules, units
from rejectcore.present.document import (
    Block,
    Chart,
    Detail,
    Headline,
    Row,
    Section,
    Table,
    Text,
    filled,
    note,
)
from rejectcore.present.explanation import about_large_cases, about_other_rules, how_held_out
from rejectcore.present.figures.validation import differences_figure
from rejectcore.present.terms import phrase_of, terms_of, titles_of_mistakes
from rejectcore.present.views import view_of
from rejectcore.stats.folds import FEWEST_CASES, TooFewCases
from rejectcore.wording import amount, capitalised, counted, exact, joined, percent

_READING = (
    "Each rule's extra held-out cost, with paired 95% intervals. A bar that crosses 0 is too "
    "close to call"
)


def validation_document(analysis: Analysis, *, names_model: bool = True) -> list[Block]:
    """The verdict and its tables, or a sentence that there are too few cases to hold any out.

    With `names_model`, the verdict says which of several scores it is about.
    """
    try:
        evidence = analysis.hold_out()
    except TooFewCases as error:
        return [Section("verdict", partial(list, [Headline(too_few_to_hold_out(analysis, error))]))]
    opening = headline if names_model else verdict
    verdict_section = Section(
        "verdict", lambda: [Headline(opening(analysis)), Text(notes(analysis))]
    )
    tables = Section("held-out", partial(_tables, analysis))
    if not analysis.settings.has_costs or evidence.dominant_cases or evidence.has_bounds:
        return [verdict_section, tables]
    height = 70 + 28 * len(analysis.all_results)
    chart = Chart("differences", partial(differences_figure, analysis), _READING, height)
    paired = Section(
        "differences-table",
        lambda: [differences_table(analysis)],
        "Every paired difference",
        Detail.WHAT_IF,
    )
    return [verdict_section, Row("held-out", [[tables], [chart]], (4, 3)), paired]


def too_few_to_hold_out(analysis: Analysis, error: TooFewCases) -> str:
    if not analysis.settings.defer or error.setting:
        return str(error)
    unit = "cases" if analysis.cases.groups is None else "groups"
    return (
        f"There are too few cases to hold any out: that needs {FEWEST_CASES} {unit} with a wrong "
        "answer and as many with a right one."
    )


def verdict(analysis: Analysis) -> str:
    """The answer to the user's own question on held-out cases."""
    advice = analysis.recommendation
    return _which_rule(analysis, advice) if advice else view_of(analysis).verdict(analysis)


def headline(analysis: Analysis) -> str:
    """The verdict, which names its model where there are others."""
    sentence, cases = verdict(analysis), analysis.cases
    if not cases.rivals and not cases.compared:
        return sentence
    return f"For “{cases.score_name}”, {sentence[0].lower()}{sentence[1:]}"


def _which_rule(analysis: Analysis, advice: Recommendation) -> str:
    settings, evidence = analysis.settings, analysis.hold_out()
    use, in_use = phrase_of(settings, advice.use), settings.method.phrase
    if advice.saving:
        worth = f"{units.with_ends(analysis, advice.saving)} {units.period(analysis)}"
        return f"Use {use}: on held-out cases that saves {worth} over {in_use}."
    if advice.instead_of:
        return f"Use {use}: the cap is not kept by {in_use}."
    if evidence.has_too_few:
        return _too_few(analysis, evidence)
    if evidence.dominant_cases or evidence.has_bounds:
        return f"Keep {use}: these cases cannot show that another rule does better."
    is_excluded = any(not each.keeps_cap for each in analysis.all_results.values())
    others = "no other rule within the cap" if is_excluded else "no other rule"
    results = analysis.all_results
    if advice.allowed[1:] and all(
        results[key].decides_as(results[advice.use]) for key in advice.allowed
    ):
        every = "every other rule within the cap" if is_excluded else "every other rule"
        return f"Keep {use}: on these cases {every} decides just as it does."
    if any(evidence.is_beyond_chance(evidence.saving(key, advice.use)) for key in advice.allowed):
        return f"Keep {use}: on held-out cases {others} does better by enough to matter."
    return f"Keep {use}: on held-out cases {others} clearly does better."


def _too_few(analysis: Analysis, evidence: Evidence) -> str:
    plan, worth = evidence.plan, evidence.effective_cases
    assert plan is not None
    label = int(worth[1] <= worth[0])
    nouns = (
        ("wrong answer", "right answer") if analysis.settings.defer else ("negative", "positive")
    )
    cases = plan.tested[label]
    have = f"the test part has {cases:,}" if plan.is_split else f"you have {cases:,}"
    if round(worth[label], 6) < cases:
        cause = "groups" if plan.groups else "weights"
        have += f", which the {cause} make worth {int(worth[label])} independent ones"
    needed = counted(FEWEST_FOR_A_VERDICT, nouns[label])
    return f"There are too few cases to choose a rule: that needs {needed}, and {have}."


def notes(analysis: Analysis) -> list[str]:
    """What belongs right after the verdict."""
    evidence, advice = analysis.hold_out(), analysis.recommendation
    assert evidence.plan is not None
    sentences: list[str | None] = (
        [*_about_rivals(analysis, advice)] if advice else [_switching(analysis)]
    )
    sentences += [each.text for each in history.cautions(analysis)]
    if evidence.dominant_cases:
        sentences.append(about_large_cases(evidence.dominant_cases))
    if advice and analysis.settings.targets:
        sentences.append(view_of(analysis).verdict(analysis))
    if analysis.has_rule and analysis.chosen.guarantee:
        sentences += view_of(analysis).about_promise(analysis)
    if (divided := evidence.plan.divided_groups) and analysis.parts.tested_on == "split":
        sentences.append(
            f"Your split divides {counted(divided, 'group')}, which flatters the fitted rules; "
            "put each group in one part."
        )
    others = about_other_rules(analysis) if analysis.has_rule else []
    return [sentence for sentence in (*sentences, *others) if sentence]


def _about_rivals(analysis: Analysis, advice: Recommendation) -> Iterator[str]:
    settings, evidence = analysis.settings, analysis.hold_out()
    if evidence.has_too_few:
        return
    others = (
        key for key in advice.allowed if key not in (advice.use, advice.instead_of, CURRENT.key)
    )
    if beaten := [
        key for key in others if evidence.is_beyond_chance(evidence.saving(advice.use, key))
    ]:
        yield f"It clearly beats {joined(phrase_of(settings, key) for key in beaten)}."
    if analysis.today and advice.use != CURRENT.key:
        saving, today = evidence.saving(advice.use, CURRENT.key), analysis.today.method.phrase
        if evidence.is_beyond_chance(saving):
            yield (
                f"It saves {units.with_ends(analysis, saving)} {units.period(analysis)} over "
                f"{today}."
            )
        elif analysis.today.keeps_cap:
            yield f"It shows no clear saving over {today}."
    yield from _about_cap(analysis, advice)


def _about_cap(analysis: Analysis, advice: Recommendation) -> Iterator[str]:
    """The rules that the cap rules out, and whether the advised one keeps it on held-out cases."""
    settings, evidence = analysis.settings, analysis.hold_out()
    cap, confidence = settings.max_reject_rate, settings.cap_confidence
    if cap is None:
        return
    terms, sure = (
        terms_of(settings),
        f" with {percent(confidence)} confidence" if confidence else "",
    )
    if over := [
        f"{each.method.phrase} ({percent(each.capacity.share)} {terms.sent})"
        for key, each in analysis.all_results.items()
        if each.capacity and not each.keeps_cap and key != settings.kind
    ]:
        yield f"Left out for not keeping the cap of {percent(cap)}{sure}: {joined(over)}."
    share = float(evidence.table(advice.use)[:, 1].sum())
    if not analysis.cases.cap_counts_rows and not within_cap(share, cap):
        sends = terms.sends.format(share=units.told_apart(share, cap))
        cure = "raise the cap's" if confidence else "give the cap a"
        yield (
            f"On held-out cases {phrase_of(settings, advice.use)} {sends}, over the cap of "
            f"{percent(cap)}; {cure} confidence to make it hold."
        )


def _switching(analysis: Analysis) -> str:
    evidence, kind, today = analysis.hold_out(), analysis.settings.kind, analysis.today
    if today is None or kind not in evidence or analysis.settings.defer:
        return ""
    changes = units.changes(
        *(analysis.mistakes(evidence.table(key), held_out=True) for key in (today.kind, kind))
    )
    return changes and (
        f"On held-out cases, switching from {today.method.phrase} gives {changes} "
        f"{units.among(analysis, held_out=True)}."
    )


def _tables(analysis: Analysis) -> list[Block]:
    evidence = analysis.hold_out()
    assert evidence.plan is not None
    if own_table := view_of(analysis).tested_table:
        table = own_table(analysis)
    else:
        table = rules.rules_table(analysis, evidence, tested_rules(analysis), with_intervals=True)
    return [
        targets_table(analysis),
        _with_menu(analysis, table) if analysis.menu else table,
        note(how_held_out(analysis, evidence.plan)),
    ]


def _with_menu(analysis: Analysis, table: Table) -> Table:
    """The menu's rows take the place of the one that is adopted."""
    rows, kinds = [], list[str | None]()
    for offer, shares in zip(analysis.menu, menu_tables(analysis), strict=True):
        is_adopted = offer.miss_weight == analysis.settings.miss_weight
        name = f"If a miss is {exact(offer.miss_weight)}× as bad" + (
            rules.IN_USE if is_adopted else ""
        )
        rows.append(
            [
                name,
                rules.thresholds(offer.rule, CAPACITY),
                *map(units.whole, analysis.mistakes(shares, held_out=True)),
            ]
        )
        kinds.append(CAPACITY.key if is_adopted else None)
    for row, kind in zip(table.rows, table.kinds, strict=True):
        if kind != CAPACITY.key:
            rows, kinds = [*rows, row], [*kinds, kind]
    header = [
        f"Held out, {units.among(analysis, held_out=True)}",
        "Thresholds",
        *titles_of_mistakes(analysis),
    ]
    return Table(header, rows, kinds, analysis.settings.kind)


def targets_table(analysis: Analysis) -> Table:
    """For the rule in use. To answer or defer, the table of rules has the same figure."""
    is_shown = analysis.has_rule and not analysis.settings.defer
    rows = [
        [
            capitalised(MEASURES[check.measure].name),
            percent(check.target),
            percent(check.held_out.estimate),
            f"{percent(check.held_out.low)} to {percent(check.held_out.high)}",
        ]
        for check in target_checks(analysis, analysis.chosen if is_shown else None)
    ]
    return Table([analysis.settings.method.name, "Target", "Held out", "95% interval"], rows)


def differences_table(analysis: Analysis) -> Table:
    methods = analysis.settings.methods
    rows = [
        [
            f"{methods[cheaper].name} over {methods[dearer].phrase}",
            amount(saving.estimate),
            f"{amount(saving.low)} to {amount(saving.high)}",
        ]
        for cheaper, dearer, saving in paired_differences(analysis)
    ]
    return Table(["Paired differences", "Saving a case", "95% interval"], rows)


def comparison_document(analysis: Analysis, models: Ranked | None) -> list[Block]:
    """What `compare` prints. Several models come first, and a single one's AUC last."""
    about_models = filled(view_of(analysis).model_blocks(analysis, models)) if models else []
    about_rules = [
        replace(block, detail=Detail.ANSWER) if isinstance(block, Section) else block
        for block in validation_document(analysis)
    ]
    is_contest = models is not None and len(models.names) > 1
    return [*about_models, *about_rules] if is_contest else [*about_rules, *about_models]
