"""A refit in plain words, as a table, as plain data and as a command."""

from collections.abc import Mapping
from typing import Any

from rejectcore.core import MEASURES, Control
from rejectcore.core.amount_rule import common_bands
from rejectcore.core.errors import worded
from rejectcore.core.setting import NONE
from rejectcore.deploy.check import Check
from rejectcore.deploy.refit import Refit
from rejectcore.io.choices import BREAKDOWN
from rejectcore.methods import PAIR
from rejectcore.present import policy_text, promises, units
from rejectcore.present.amounts.bands import amounts_of
from rejectcore.present.cautions import cautions
from rejectcore.present.flags import as_flag, quoted
from rejectcore.present.summary import interval_as, thresholds_of
from rejectcore.present.tables import MISTAKES, Table, thresholds
from rejectcore.present.voices import or_deferring
from rejectcore.wording import capitalised, counted, percent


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


@or_deferring("refit")
def headline(refit: Refit) -> str:
    analysis, saving = refit.analysis, refit.saving
    if refit.new.rule == refit.old.rule:
        return "The refit gives the same thresholds."
    if saving is None or not analysis.settings.method.follows_costs:
        old, new = (percent(float(table[:, 1].sum())) for table in refit.tables)
        errors = (analysis.mistakes(table)._replace(reviews=0) for table in refit.tables)
        changes = units.changes(*errors)
        price = f" It gives {changes} {units.among(analysis)}." * bool(changes)
        return f"The new rule sends {new} to review, where the old one sends {old}.{price}"
    worth = f"{units.total(analysis, abs(saving.estimate))} {units.period(analysis)}"
    if saving.low > 0:
        return f"The new rule saves {worth} over the old one."
    if saving.high < 0:
        return f"The new rule costs {worth} more than the old one."
    return "The new rule's cost cannot be told from the old one's."


@or_deferring("refit")
def side_by_side(refit: Refit) -> Table:
    analysis, tables = refit.analysis, refit.tables
    rows = _thresholds(refit)
    for name, target in refit.new.promised.items():
        reached = (percent(MEASURES[name].of(table)) for table in tables)
        rows.append([f"{capitalised(MEASURES[name].name)} (target {percent(target)})", *reached])
    cap = analysis.settings.max_reject_rate
    title = "Share in review" + ("" if cap is None else f" (cap {percent(cap)})")
    rows.append([title, *(percent(float(table[:, 1].sum())) for table in tables)])
    titles = (f"{title} {units.among(analysis)}" for title in MISTAKES)
    counts = (map(units.whole, analysis.mistakes(table)) for table in tables)
    rows += [[*row] for row in zip(titles, *counts, strict=True)]
    if refit.costs is not None:
        costs = (units.total(analysis, cost) for cost in refit.costs)
        rows.append([f"Cost {units.period(analysis)}", *costs])
    return Table([analysis.cases.score_title, "Old rule", "New rule"], rows)


def _thresholds(refit: Refit) -> list[list[str]]:
    """A row a zone; for a table by amount, a row for each range in which neither rule changes."""
    policies = refit.old, refit.new
    if not any(each.roles for each in policies):
        ranges = map(policy_text.ranges, policies)
        return [[*row] for row in zip(refit.new.settings.method.actions, *ranges, strict=True)]
    return [
        [f"Amount {amounts_of(start, end)}", *(thresholds(pair, PAIR) for pair in pairs)]
        for start, end, pairs in common_bands(*(each.rule for each in policies))
    ]


@or_deferring("refit")
def notes(refit: Refit) -> list[str]:
    """How it was measured, what was changed, and what the new rule promises."""
    analysis, old, new = refit.analysis, refit.old.settings, refit.new.settings
    cases = counted(analysis.cases.count, "labelled case")
    found = [
        f"Both are measured on the same {cases}, each held out from the fit that decides it."
        if refit.is_held_out
        else f"The {cases} are too few to hold any out, so the new rule's figures flatter it."
    ]
    if refit.saving is not None and refit.new.rule != refit.old.rule:
        saving = units.money(analysis, refit.saving.estimate)
        found.append(f"The saving is {saving} a case {units.in_brackets(refit.saving)}.")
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
    but = f", except that {' and '.join(changes)}" if changes else ""
    return [*found, f"It keeps the policy's settings{but}.", *promises.kept(analysis)]


@or_deferring("refit")
def warnings(refit: Refit, *, with_flags: bool = True) -> list[str]:
    """A remedy that would change one of the policy's settings is left out."""
    found = cautions(refit.analysis, with_headline=True)
    return [
        each.with_remedies
        if with_flags
        and [control.setting for control in each.remedies.values()] == ["cap_confidence"]
        else each.text
        for each in found
    ]


def summary(refit: Refit) -> dict[str, Any]:
    """For `refit --json`."""
    rules = {
        name: {
            "rule": policy.settings.kind,
            **thresholds_of(policy.rule),
            "table": refit.tables[at].tolist(),
            "cost": refit.costs and refit.costs[at],
        }
        for at, (name, policy) in enumerate({"old": refit.old, "new": refit.new}.items())
    }
    said = (headline(refit), *warnings(refit), *notes(refit))
    return rules | {
        "held_out": refit.is_held_out,
        "saving": refit.saving and interval_as("saving", refit.saving),
        "notes": [worded(each, as_flag) for each in said],
    }
