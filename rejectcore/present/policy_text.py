"""A policy in plain words. These are plain text: each front end escapes them its own way."""

from dataclasses import replace

from rejectcore.core import MEASURES, Floats
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.outcome import within_cap
from rejectcore.deploy.names import DEFAULT_NAMES, Names
from rejectcore.deploy.policy import Policy
from rejectcore.present.amounts.bands import Bands, bands_of
from rejectcore.present.answer import Figure, Zone
from rejectcore.present.units import in_currency, whole
from rejectcore.present.voices import or_deferring
from rejectcore.wording import capitalised, counted, percent, zone_ranges


def ranges(policy: Policy) -> tuple[str, str, str]:
    return zone_ranges(policy.pair, policy.settings.method.show)


def score(policy: Policy) -> str:
    """What the thresholds are on."""
    if policy.notation.confidence:
        return f"the probability of “{policy.positive_name}”"
    return f"“{policy.score_name}”"


@or_deferring("policy")
def headline(policy: Policy) -> str:
    if policy.roles:
        return (
            f"Decide a case by {score(policy)}, with thresholds that depend on {_amount(policy)}."
        )
    band = ranges(policy)[1]
    if band == "none":
        return f"Decide every case by {score(policy)}, with no review."
    if band == "every score":
        return "Send every case to review."
    return f"Review a case if {score(policy)} is {band}."


@or_deferring("policy")
def no_score(policy: Policy) -> str:
    top = policy.notation.top
    outside = f" So does one with a score outside 0 to {top:g}." if top else ""
    amount = " or an amount, or with a negative amount," if policy.roles else ""
    return f"A case without a score{amount} goes to review.{outside}"


def _amount(policy: Policy) -> str:
    return f"“{policy.column_names['amount']}”"


def bands(policy: Policy) -> Bands | None:
    """What a table by amount has in place of `zones`."""
    if not isinstance(policy.rule, AmountRule):
        return None
    shares = policy.expected.fitted.table(policy.expected.prior).sum(axis=0).tolist()
    return bands_of(
        policy.rule, policy.column_names["amount"], shares, _whole(policy), policy.names
    )


def origin(policy: Policy) -> str:
    data = counted(sum(policy.expected.cases), "case")
    data += f" of “{policy.data_name}”" if policy.data_name else ""
    return policy.settings.method.origin(policy.settings, data)


@or_deferring("policy")
def zones(policy: Policy) -> list[Zone]:
    """With the shares of the fitting data."""
    if policy.roles:
        return []
    shares = policy.expected.fitted.table(policy.expected.prior).sum(axis=0)
    classes = (policy.negative_name, "", policy.positive_name)
    found = [
        Zone(
            action,
            "" if name.lower() in ("negative", "positive") else name,
            scores,
            f"{percent(share)} of {_whole(policy)}",
        )
        for action, name, scores, share in zip(
            policy.settings.method.actions, classes, ranges(policy), shares, strict=True
        )
    ]
    return named(found, policy.names)


def named(zones: list[Zone], names: Names) -> list[Zone]:
    """The user's own words for the decisions take the place of the classes."""
    if names == DEFAULT_NAMES or not zones:
        return zones
    return [
        replace(zone, class_name="" if name.lower() == zone.action.lower() else f"“{name}”")
        for zone, name in zip(zones, names, strict=True)
    ]


def _whole(policy: Policy) -> str:
    return "cases" if policy.weight_name is None else "the weight"


def expected_table(policy: Policy) -> Floats:
    """Shares of all new cases; the fitting data's where none could be held out."""
    expected = policy.expected
    return (expected.held_out or expected.fitted).table(expected.prior)


@or_deferring("policy")
def expectation(policy: Policy) -> str:
    """What the policy's own file says of new cases."""
    if policy.expected.held_out is None:
        return "There were too few cases to hold any out, so the shares are the fitting data's."
    table = expected_table(policy)
    missed, alarmed = table[1, 0] / table[1].sum(), table[0, 2] / table[0].sum()
    return (
        f"On held-out cases it reviewed {percent(float(table[:, 1].sum()))} of {_whole(policy)}, "
        f"called {percent(missed)} of positives negative, and called {percent(alarmed)} of "
        "negatives positive. The zones' shares are the fitting data's."
    )


@or_deferring("policy")
def figures(policy: Policy) -> list[Figure]:
    """For a policy whose data is not at hand."""
    settings, cost = policy.settings, policy.expected.held_out_cost
    note = f"{percent(settings.targets.confidence)} confidence" if settings.targets else ""
    found = [
        Figure(
            capitalised(MEASURES[name].name),
            f"at least {percent(target)}",
            note + "; those in review count too" * (not MEASURES[name].is_predictive),
        )
        for name, target in policy.promised.items()
    ]
    volume, cases = settings.volume, settings.cases_a_period
    period = volume.period if volume and cases else "case"
    if cost is not None:
        total = in_currency(settings, cost.mean * (cases or 1))
        found.append(Figure(f"Cost a {period}", total, "held out"))
    if cases and policy.weight_name is None:
        is_held_out = policy.expected.held_out is not None
        reviews = whole(cases * float(expected_table(policy)[:, 1].sum()))
        found.append(Figure(f"Reviews a {period}", reviews, "held out" * is_held_out))
    return found[:4]


@or_deferring("policy")
def cautions(policy: Policy) -> list[str]:
    """Where the rule does not keep one of the limits that are saved with it."""
    settings, share = policy.settings, policy.expected.share_under_cap
    cap, found = settings.max_reject_rate, []
    asked = settings.targets.asked if settings.targets else {}
    if unkept := [MEASURES[name].name for name in asked if name not in policy.promised]:
        found.append(f"This rule does not promise your {' or your '.join(unkept)}.")
    if cap is not None and not within_cap(share, cap):
        found.append(f"It reviews {percent(share)}, which is over the cap of {percent(cap)}.")
    return found


def export_cautions(policy: Policy) -> list[str]:
    """Where an export cannot read numbers as the fitting file wrote them."""
    unit = policy.notation.unit
    scores = f"This takes plain numbers in “{unit}”, without the unit or a limit."
    amounts = "This takes amounts as plain numbers, without a currency or a mark for thousands."
    return [scores] * (unit is not None) + [amounts] * bool(policy.roles)


def against_refit(saved: Policy, refit: Policy) -> str:
    """How a loaded policy compares with the rule for the data and the settings now open."""
    if saved.rule == refit.rule:
        return "The data and the settings now open give the same thresholds."
    if saved.digest != refit.digest:
        cause = "The data now open is not the data that it was fitted on"
    elif saved.settings != refit.settings:
        cause = "The settings now differ from those that it was saved with"
    else:
        cause = "Its thresholds do not follow from its settings, so it may have been edited"
    return f"{cause}, and a refit gives other thresholds."


@or_deferring("policy")
def zones_in_a_line(policy: Policy) -> str:
    if isinstance(policy.rule, AmountRule):
        return f"{counted(len(policy.rule.rules), 'band')} of {_amount(policy)}"
    negative, _, positive = zone_ranges(policy.rule)
    parts = [
        f"{decision} {scores}".replace("every score", "for every score")
        for decision, scores in (("negative", negative), ("positive", positive))
        if scores != "none"
    ]
    return ", ".join(parts) or "review for every score"
