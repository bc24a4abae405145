"""A policy that answers or defers, in plain words."""

from collections.abc import Iterator

from rejectcore.core.deferral import error_among_answers, threshold_of
from rejectcore.core.outcome import within_cap
from rejectcore.deploy.policy import Policy
from rejectcore.present import policy_text
from rejectcore.present.answer import Figure, Zone
from rejectcore.present.deferral import words
from rejectcore.present.units import in_currency, whole
from rejectcore.wording import counted, exact, percent


def _confidence(policy: Policy) -> str:
    has_columns = bool(policy.notation.classes)
    return words.confidence_name(policy.score_name, policy.pair, has_class_columns=has_columns)


def _whole(policy: Policy) -> str:
    return "cases" if policy.weight_name is None else "the weight"


def headline(policy: Policy) -> str:
    answering, deferring = (zone.scores for zone in zones(policy))
    if "none" in (answering, deferring):
        return "Defer every case." if answering == "none" else "Answer every case."
    end = "least" if policy.rule.direction == "higher" else "most"
    cut = policy.settings.method.show(threshold_of(policy.pair))
    return f"Answer if {_confidence(policy)} is at {end} {cut}, and otherwise defer."


def no_score(policy: Policy) -> str:
    return words.NO_CONFIDENCE


def zones(policy: Policy) -> list[Zone]:
    """With the shares of the fitting data."""
    _, deferred, answered = policy.expected.fitted.table(policy.expected.prior).sum(axis=0)
    first, second = (f"{percent(share)} of {_whole(policy)}" for share in (answered, deferred))
    return [
        Zone(zone.action, f"“{name}”" * (name != zone.action.lower()), zone.scores, zone.share)
        for zone, name in zip(
            words.zones_of(policy.pair, policy.settings.method, (first, second)),
            (policy.names.positive, policy.names.reject),
            strict=True,
        )
    ]


def zones_in_a_line(policy: Policy) -> str:
    return headline(policy)


def expectation(policy: Policy) -> str:
    if policy.expected.held_out is None:
        return "There were too few cases to hold any out, so the shares are the fitting data's."
    table = policy_text.expected_table(policy)
    if (error := error_among_answers(table)) is None:
        return "On held-out cases it answered nothing."
    return (
        f"On held-out cases it answered {percent(table[:, 2].sum())} of {_whole(policy)}, and "
        f"{percent(error)} of those wrongly. The zones' shares are the fitting data's."
    )


def figures(policy: Policy) -> list[Figure]:
    settings, cost, found = policy.settings, policy.expected.held_out_cost, []
    if policy.promised and settings.targets:
        note = f"{percent(settings.targets.confidence)} confidence; over all classes together"
        limit = f"at most {percent(settings.max_error or 0)}"
        found.append(Figure("Wrong among the answers", limit, note))
    volume, cases = settings.volume, settings.cases_a_period
    period = volume.period if volume and cases else "case"
    if cost is not None:
        total = in_currency(settings, cost.mean * (cases or 1))
        found.append(Figure(f"Cost a {period}", total, "held out"))
    if cases and policy.weight_name is None:
        deferrals = whole(cases * float(policy_text.expected_table(policy)[:, 1].sum()))
        found.append(Figure(f"Deferrals a {period}", deferrals))
    return found


def cautions(policy: Policy) -> list[str]:
    settings, share, found = policy.settings, policy.expected.share_under_cap, []
    if settings.max_error is not None and not policy.promised:
        found.append(
            f"This rule does not promise an error of at most {percent(settings.max_error)}."
        )
    if (cap := settings.max_reject_rate) is not None and not within_cap(share, cap):
        found.append(f"It defers {percent(share)}, which is over the cap of {percent(cap)}.")
    return found


def assumptions(policy: Policy) -> Iterator[tuple[str, str]]:
    """Only what the user gave, and the cases."""
    settings, columns, (wrong, right) = policy.settings, policy.column_names, policy.expected.cases
    weighted = f", weighted by “{columns['weight']}”" if "weight" in columns else ""
    yield "Fitted on", f"{counted(wrong + right, 'answer')}, {wrong:,} of them wrong{weighted}"
    yield "Confidence", f"{_confidence(policy)}, where {policy.rule.direction} is surer"
    if settings.targets:
        sure = f"with {percent(settings.targets.confidence)} confidence, over all classes together"
        kept = sure if policy.promised else "which this rule does not promise"
        yield "Largest error", f"{percent(settings.max_error or 0)}, {kept}"
    if costs := settings.costs:
        unit = f" ({volume.currency})" if (volume := settings.volume) and volume.currency else ""
        yield f"Cost of a wrong answer{unit}", exact(costs.fp)
        yield f"Cost of a deferral{unit}", exact(costs.reject)
    if settings.max_reject_rate is not None:
        yield "Cap on deferrals", words.cap(settings)
    if settings.current is not None:
        yield "Today's threshold", exact(settings.current[0])
    if "group" in columns:
        yield "Related rows", f"those with the same “{columns['group']}” count as one observation"
    if (volume := settings.volume) and volume.cases:
        yield "Volume", f"{counted(volume.cases, 'case')} a {volume.period}"
