"""A refit as a document, and as the command that makes it."""

from collections.abc import Mapping
from typing import Any

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import MEASURES, Control, Floats
from rejectcore.core.amount_rule import common_bands
from rejectcore.core.setting import NONE
from rejectcore.deploy.check import Check
from rejectcore.deploy.refit import Refit
from rejectcore.io.meaning.choices import BREAKDOWN
from rejectcore.methods import PAIR
from rejectcore.present import answer, history, rules, units
from rejectcore.present.document import Block, Caution, Cautions, Table, Text, filled, note
from rejectcore.present.flags import as_flag, quoted
from rejectcore.present.terms import terms_of, titles_of_mistakes
from rejectcore.present.views import view_of
from rejectcore.wording import capitalised, counted, percent, zone_ranges


def command_after(check: Check, policy: str, file: str, given: Mapping[str, Any], save: str) -> str:
    """`given` holds the file's flags by name; a list stands for a flag that is repeated."""
    if check.cannot_refit:
        file, given = check.policy.data_name or "labelled.csv", {}
    paths = (
        f"./{path}" if path.startswith("-") and path != "-" else path for path in (policy, file)
    )
    flags = (
        as_flag(Control(name, each))
        for name, value in {**given, **check.changes, "save": save}.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None and name not in BREAKDOWN
    )
    return " ".join(["rejectcore refit", *map(quoted, paths), *flags])


def refit_document(refit: Refit) -> list[Block]:
    warning = Cautions(cautions(refit))
    return filled(
        [Text([headline(refit)], "step"), warning, old_and_new(refit), note(*notes(refit))]
    )


def headline(refit: Refit) -> str:
    analysis, saving = refit.analysis, refit.saving
    terms = terms_of(analysis.settings)
    if analysis.chosen.unmet_targets or analysis.chosen.voided_targets:
        return answer.headline(analysis)
    if analysis.rule == refit.old.rule:
        return f"The refit gives the same {terms.threshold.lower()}."
    if saving is None or not analysis.settings.method.follows_costs:
        old, new = (percent(float(table[:, 1].sum())) for table in refit.tables)
        sentence = (
            f"The new rule {terms.sends.format(share=new)}, where the old one "
            f"{terms.sends.format(share=old)}."
        )
        errors = (
            analysis.mistakes(each, held_out=True)._replace(reviews=0) for each in refit.tables
        )
        is_known = not analysis.settings.defer and not refit.evidence.has_bounds
        changes, among = (
            units.changes(*errors) if is_known else "",
            units.among(analysis, held_out=True),
        )
        return f"{sentence} It gives {changes} {among}." if changes else sentence
    if saving.is_bounds:
        if saving.low > 0:
            return (
                f"The new rule saves at least {units.worth(analysis, saving.low)} over the old one."
            )
        return "Without more labels, the new rule's cost cannot be told from the old one's."
    worth, (old_cost, _) = units.worth(analysis, abs(saving.estimate)), refit.costs or (0, 0)
    if (avoidable := old_cost - refit.evidence.floor) > 0:
        worth += f" ({percent(abs(saving.estimate) / avoidable)})"
    if refit.evidence.is_beyond_chance(saving):
        return f"The new rule saves {worth} over the old one."
    if saving.high < 0 and not refit.evidence.dominant_cases:
        return f"The new rule costs {worth} more than the old one."
    return "The new rule's cost cannot be told from the old one's."


def old_and_new(refit: Refit) -> Table:
    analysis, tables, settings = refit.analysis, refit.tables, refit.analysis.settings
    rows = _thresholds(refit)
    for name, target in () if settings.defer else refit.new.promised.items():
        reached = (percent(MEASURES[name].of(table)) for table in tables)
        rows.append([f"{capitalised(MEASURES[name].name)} (target {percent(target)})", *reached])
    old, new = (terms_of(settings).columns(analysis, table, True) for table in tables)
    if not settings.defer:
        old, new = (_with_mistakes(analysis, table) for table in tables)
    rows += [[title, old[title], new[title]] for title in old]
    if refit.system_errors is not None:
        rows.append(["Wrong in the end, with the fallback", *map(percent, refit.system_errors)])
    if refit.costs is not None:
        costs = [units.total(analysis, cost) for cost in refit.costs]
        if refit.evidence.has_bounds:
            costs = [units.with_ends(analysis, each) for each in refit.intervals]
        rows.append([f"Cost {units.period(analysis)}", *costs])
    return Table([analysis.cases.score_title, "Old rule", "New rule"], rows)


def _with_mistakes(analysis: Analysis, table: Floats) -> dict[str, str]:
    cap = analysis.settings.max_reject_rate
    title = "Share in review" if cap is None else f"Share in review (cap {percent(cap)})"
    among = units.among(analysis, held_out=True)
    titles = (f"{noun} {among}" for noun in titles_of_mistakes(analysis))
    counts = map(units.whole, analysis.mistakes(table, held_out=True))
    return {title: percent(float(table[:, 1].sum())), **dict(zip(titles, counts, strict=True))}


def _thresholds(refit: Refit) -> list[list[str]]:
    """A row a zone; for a table by amount, a row for each range in which neither rule changes."""
    policies = refit.old, refit.new
    if any(each.roles for each in policies):
        return [
            [
                f"Amount {rules.amounts_of(start, end)}",
                *(rules.thresholds(pair, PAIR) for pair in pairs),
            ]
            for start, end, pairs in common_bands(*(each.rule for each in policies))
        ]
    ranges = (zone_ranges(each.pair, each.settings.method.show) for each in policies)
    return [
        [*row] for row in zip(refit.new.settings.method.actions, *ranges, strict=True) if row[0]
    ]


def notes(refit: Refit) -> list[str | None]:
    """How it was measured, what was changed, and what the new rule promises."""
    analysis, old, new = refit.analysis, refit.old.settings, refit.new.settings
    cases = counted(analysis.parts.test.count, "labelled case")
    sentences = [
        f"Both are measured on the same {cases}, each held out from the fit that decides it."
        if refit.is_held_out
        else f"The {cases} are too few to hold any out, so the new rule's figures flatter it."
    ]
    if refit.saving and not refit.saving.is_bounds and refit.new.rule != refit.old.rule:
        saving = units.money(analysis, refit.saving.estimate)
        sentences.append(
            f"The old cost less the new is {saving} a case {units.in_brackets(refit.saving)}."
        )
    changes = [
        f"{noun} is now {absent if value is None else percent(value)}"
        for name, noun, absent in (
            ("prior", "the prevalence", "that of this file"),
            ("cap_confidence", "the cap's confidence", NONE),
        )
        if (value := getattr(new, name)) != getattr(old, name)
    ]
    if new.kind != old.kind:
        changes.append(f"it uses {new.method.phrase} in place of {old.method.phrase}")
    promised = view_of(analysis).explanation(analysis)[: len(refit.new.promised)]
    but = f", except that {' and '.join(changes)}" if changes else ""
    return [
        *sentences,
        f"It keeps the policy's settings{but}.",
        *answer.source(analysis),
        *promised,
    ]


def cautions(refit: Refit) -> list[Caution]:
    """The new rule's cautions, without remedies that would change the policy's settings."""
    analysis = refit.analysis
    about_file = history.cautions(analysis, known_prior=refit.old.expected.prior)
    notices = [*about_file, *view_of(analysis).cautions(analysis)]
    return [Caution(each.text) for each in notices if each.text != headline(refit)]
