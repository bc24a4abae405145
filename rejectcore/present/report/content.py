"""What the report says beyond the words that it shares with the dashboard."""

from collections.abc import Iterator

from rejectcore.analysis.result import Analysis
from rejectcore.analysis.settings import Settings
from rejectcore.analysis.validation import Validation
from rejectcore.core import MEASURES, Costs, Rule
from rejectcore.core.costs import COST_NAMES
from rejectcore.core.errors import worded
from rejectcore.core.setting import declared
from rejectcore.deploy.policy import Policy
from rejectcore.methods import CURRENT, METHODS
from rejectcore.methods.by_amount import cost_formula
from rejectcore.present import answer, policy_text, tables, units, validation_text
from rejectcore.present.cautions import cautions as cautions_of
from rejectcore.present.flags import as_flag
from rejectcore.present.units import in_brackets, money
from rejectcore.present.voices import or_deferring
from rejectcore.wording import counted, exact, joined, percent


def objection(analysis: Analysis, validation: Validation | None) -> str | None:
    """Where the held-out cases speak clearly against the adopted rule."""
    kind, verdict = analysis.chosen.kind, validation.verdict if validation else None
    if validation is None or verdict is None or verdict.use is None:
        return None
    if analysis.chosen.guarantee or kind not in validation.rules:
        return None
    lead = validation.comparison.difference(kind, verdict.use)
    if lead.low <= 0:
        return None
    return (
        f"This is not the cheapest choice: on held-out cases {METHODS[verdict.use].phrase} saves "
        f"{money(analysis, lead.estimate)} a case {in_brackets(lead)} over {METHODS[kind].phrase}."
    )


@or_deferring("policy")
def assumptions(policy: Policy) -> Iterator[tuple[str, str]]:
    """Only what the user gave, and the cases."""
    settings, expected, columns = policy.settings, policy.expected, policy.column_names
    negatives, positives = expected.cases
    weighted = f", weighted by “{columns['weight']}”" if "weight" in columns else ""
    yield (
        "Fitted on",
        f"{counted(positives, 'positive')} (“{policy.positive_name}”) and "
        f"{counted(negatives, 'negative')} (“{policy.negative_name}”){weighted}",
    )
    yield "Score", f"{policy_text.score(policy)}, where {policy.rule.direction} means positive"
    weights = expected.fitted.counts.sum(axis=1)
    given = f"given; the data has {percent(weights[1] / weights.sum())}"
    source = "as in the data" if settings.prior is None else given
    yield "Prevalence", f"{percent(expected.prior)}, {source}"
    if settings.score_prior is not None:
        yield "The scores assume", f"{percent(settings.score_prior)} positives"
    if "amount" in columns:
        yield "Amount", f"“{columns['amount']}”"
    if costs := settings.costs or settings.amount_costs:
        unit = f" ({volume.currency})" if (volume := settings.volume) and volume.currency else ""
        for field, name in COST_NAMES.items():
            if (cost := cost_formula(costs, field)) != "0" or declared(Costs)[field].is_required:
                yield name + unit, cost
        errors = (
            f"miss {percent(costs.reviewer_miss)} of positives, and flag "
            f"{percent(costs.reviewer_false_alarm)} of negatives"
        )
        yield (
            "Reviewers",
            errors if costs.reviewer_miss or costs.reviewer_false_alarm else "never err",
        )
    if settings.max_reject_rate is not None:
        sure = settings.cap_confidence
        where = "in the data" if sure is None else f"with {percent(sure)} confidence"
        by_rows = dict(policy.answers).get("cap_counts") == "rows"
        whole = "the weight" if "weight" in columns and not by_rows else "cases"
        yield "Cap on reviews", f"{percent(settings.max_reject_rate)} of {whole}, {where}"
    if targets := settings.targets:
        for name, target in targets.asked.items():
            sure_of = f"with {percent(targets.confidence)} confidence"
            kept = sure_of if name in policy.promised else "which this rule does not promise"
            yield f"Target {MEASURES[name].name}", f"{percent(target)}, {kept}"
    if settings.miss_weight is not None:
        yield "A miss weighs", f"{exact(settings.miss_weight)} false alarms"
    if settings.current is not None:
        today = Rule(*settings.current, policy.rule.direction)
        yield CURRENT.name, tables.thresholds(today, CURRENT)
    if "group" in columns:
        yield "Related rows", f"those with the same “{columns['group']}” count as one observation"
    if (volume := settings.volume) and volume.cases:
        yield "Volume", f"{counted(volume.cases, 'case')} a {volume.period}"


def identities(policy: Policy) -> list[tuple[str, str]]:
    """What was signed for, by SHA-256."""
    return [("Policy file", policy.file_digest), ("Fitting cases", policy.digest)]


def baseline(analysis: Analysis, policy: Policy) -> str:
    """What the rule is measured against."""
    prospect, chosen = analysis.prospect, analysis.chosen
    if prospect is not None:
        cost = units.total(analysis, prospect.cost.estimate + prospect.saving.estimate)
        name = answer.BASELINES[prospect.baseline]
        if prospect.baseline == chosen.kind:
            return f"The baseline is this rule itself, {name}."
        return f"The baseline is {name}, at {cost} {units.period(analysis)}."
    today = analysis.results.get(CURRENT.key)
    if today and today is not chosen:
        counts = map(units.how_many, analysis.mistakes(today.table), units.NOUNS)
        return f"The baseline is {CURRENT.phrase}: {joined(counts)} {units.among(analysis)}."
    return against_reviewing_all(policy)


def against_reviewing_all(policy: Policy) -> str:
    decided = percent(1 - float(policy_text.expected_table(policy)[:, 1].sum()))
    whole = "cases" if policy.weight_name is None else "the weight"
    return f"Against a baseline of reviewing everything, it decides {decided} of {whole} unaided."


def held_out_sentences(analysis: Analysis, validation: Validation) -> list[str]:
    said = [each.text for each in cautions_of(analysis)]
    notes = [
        worded(each, as_flag)
        for each in validation_text.notes(analysis, validation)
        if each not in said
    ]
    return [validation_text.verdict_sentence(analysis, validation), *notes]


def cautions(analysis: Analysis, validation: Validation | None) -> list[str]:
    """The gravest first."""
    found = [worded(each.text, as_flag) for each in cautions_of(analysis, with_notices=True)]
    if validation is None and analysis.prospect is None:
        found.append("Nothing here was tested on held-out cases, so expect worse on new ones.")
    return [*found, *standing_cautions(analysis.settings)]


def standing_cautions(settings: Settings) -> list[str]:
    return [
        "Every figure assumes that new cases are like those that the rule was fitted on. Check it "
        "from time to time (rejectcore check), and refit it when the model changes.",
        *["The costs are assumptions, and other costs lead to other thresholds."]
        * settings.has_costs,
    ]
