"""A policy for a source that writes its scores otherwise than the fitting file did."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from decimal import Decimal

from rejectcore.core import InputError, Rule
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.amount_rule import AmountRule, as_table
from rejectcore.core.class_scores import Step
from rejectcore.core.notation import Confidence
from rejectcore.core.setting import NONE
from rejectcore.core.types import WrittenScale
from rejectcore.deploy.policy import Policy
from rejectcore.io.column import Column
from rejectcore.io.meaning.choices import AmountUnit, Choices
from rejectcore.io.meaning.class_columns import ANY_CLASS
from rejectcore.io.meaning.codes import codes_of_amounts
from rejectcore.io.meaning.inspection import FittedFile

_FACTORS = {"cents": 2, "hundreds": -2}  # powers of ten from the policy's amounts to the file's


def adapted(policy: Policy, given: Choices) -> Policy:
    """The policy for a file of which the user has said this. It takes the file's units."""
    changed = with_amount(overridden(policy, given.predicted, given.missing), given.amount)
    changed = _in_amount_unit(on_scale(changed, given.scale), given.amount_unit)
    vars(changed)["file_digest"] = policy.file_digest  # a report names the file that was loaded
    return changed


def fitted_file(policy: Policy) -> FittedFile:
    expected, classes = policy.expected, (policy.negative_name, policy.positive_name)
    return FittedFile(
        rule=policy.rule,
        scale=policy.scale,
        notation=policy.notation,
        zone_shares=expected.fitted.table(expected.prior).sum(axis=0),
        classes=None if classes == ("negative", "positive") else classes,
        columns=policy.column_names,
        answers=dict(policy.answers),
        median_amount=expected.median_amount,
    )


def _shifted(number: float, places: int) -> float:
    """Shifts a number by powers of ten as a decimal, since 0.07 * 100 is not 7."""
    return float(Decimal(repr(number)).scaleb(places))


def _with_step(policy: Policy, scale: WrittenScale) -> Policy:
    """The policy for numbers on this scale, where they or its own need a step."""
    notation, takes_step = policy.notation, scale in ("logit", "log_probability")
    is_turned = notation.classes and policy.settings.defer and policy.rule.direction == "lower"
    if policy.scale != "probability" or notation.confidence or is_turned:
        problem = f"The policy is not for plain probabilities, so it cannot take {scale!r}"
        raise InputError(problem, "leave the scale out, or fit a policy for these scores", "scale")
    step: Step | None = "exp" if takes_step else None
    if scale == "logit":
        step = "softmax" if notation.classes else "logistic"
    elif notation.scored_place is not None:  # that class's column is then enough
        policy = replace(policy, score_name=notation.class_columns[notation.scored_place])
        notation = replace(notation, classes=(), scored_class=None)
    return replace(policy, notation=replace(notation, step=step))


def on_scale(policy: Policy, scale: WrittenScale | None) -> Policy:
    if scale is None or scale == policy.notation.stated_scale:
        return policy
    if scale == "logit" or scale == "log_probability":
        return _with_step(policy, scale)
    if policy.notation.step:
        policy = _with_step(policy, scale)
    if scale == policy.scale:
        return policy
    if (policy.scale, scale) == ("probability", "percent"):
        places, top = 2, 100
    elif scale == "probability" and policy.scale in ("percent", "raw"):
        places, top = -2, 1
    else:
        problem = f"The policy's scale is {policy.scale!r}, and {scale!r} cannot be turned into it"
        raise InputError(problem, "leave the scale out, or fit a policy for these scores", "scale")

    def moved(pair: Rule) -> Rule:
        return Rule(_shifted(pair.lower, places), _shifted(pair.upper, places), pair.direction)

    table, settings, notation = as_table(policy.rule), policy.settings, policy.notation
    rule = AmountRule(table.starts, tuple(map(moved, table.rules)))
    current = settings.current and astuple(moved(Rule(*settings.current)))[:2]
    confidence = notation.confidence and replace(notation.confidence, certain=top)
    return replace(
        policy,
        rule=rule.rules[0] if isinstance(policy.rule, Rule) else rule,
        scale=scale,
        settings=replace(settings, current=current),
        notation=replace(notation, top=notation.top and top, confidence=confidence),
    )


def _in_amount_unit(policy: Policy, unit: AmountUnit | None) -> Policy:
    costs, rule = policy.settings.amount_costs, policy.rule
    if unit is not None and costs is None:
        raise InputError("The policy takes no amounts", "leave their unit out", "amount_unit")
    if costs is None or not (places := _FACTORS.get(unit or "")):
        return policy
    if isinstance(rule, AmountRule):
        rule = AmountRule(tuple(_shifted(start, places) for start in rule.starts), rule.rules)
    rates = {name: _shifted(getattr(costs, name), -places) for name in PER_AMOUNT}
    median = policy.expected.median_amount
    return replace(
        policy,
        rule=rule,
        settings=replace(policy.settings, amount_costs=replace(costs, **rates)),
        expected=replace(policy.expected, median_amount=median and _shifted(median, places)),
    )


def overridden(policy: Policy, predicted: Column | None, missing: Sequence[str]) -> Policy:
    """Codes for a gap are added to the policy's own, and `NONE` stands for no predicted class."""
    notation, columns = policy.notation, dict(policy.other_columns)
    codes = [code for code in missing if code != NONE and code not in notation.unlabelled]
    notation = replace(notation, missing=(*dict.fromkeys([*notation.missing, *codes]),))
    if policy.settings.amount_costs:
        amounts = dict.fromkeys([*notation.missing_amounts, *codes_of_amounts(codes)])
        notation = replace(notation, missing_amounts=(*amounts,))
    if predicted == NONE:
        notation = replace(notation, confidence=None, needs_prediction=False)
        columns.pop("predicted", None)
    elif predicted is not None:
        columns["predicted"] = str(predicted)
        if not policy.settings.defer:
            notation = replace(notation, confidence=notation.confidence or _confidence(policy))
        elif notation.classes:
            problem = "The policy has a column for each class, which tells the prediction"
            raise InputError(problem, "give no predicted classes", "predicted")
        else:
            notation = replace(notation, needs_prediction=True)
    return replace(policy, notation=notation, other_columns=tuple(columns.items()))


def with_amount(policy: Policy, amount: Column | None) -> Policy:
    """The policy for a source that calls the amount column otherwise."""
    if amount is None:
        return policy
    if policy.settings.amount_costs is None:
        raise InputError("The policy takes no amounts", "leave the column out", "amount")
    columns = dict(policy.other_columns) | {"amount": str(amount)}
    return replace(policy, other_columns=tuple(columns.items()))


def with_class_columns(policy: Policy, score: Column | None) -> tuple[Policy, Column | None]:
    """For a policy with a column for each class, `score` is their pattern or one ready score.

    It returns the score that is still to be found.
    """
    if score is None or not policy.notation.classes:
        return policy, score
    if ANY_CLASS not in (pattern := str(score)):
        ready = replace(policy.notation, classes=(), scored_class=None, step=None)
        return replace(policy, notation=ready), score
    before, _, after = policy.score_name.partition(ANY_CLASS)
    classes = tuple(
        (name, pattern.replace(ANY_CLASS, column[len(before) : len(column) - len(after)], 1))
        for name, column in policy.notation.classes
    )
    return replace(
        policy, score_name=pattern, notation=replace(policy.notation, classes=classes)
    ), None


def _confidence(policy: Policy) -> Confidence:
    is_plain = policy.scale in ("probability", "percent") and not policy.notation.step
    if not is_plain or policy.rule.direction == "lower":
        raise InputError(
            "The policy is not for probabilities of the positive class, so it takes no confidence",
            "fit one on these scores",
            "predicted",
        )
    certain = 100 if policy.scale == "percent" else 1
    return Confidence(policy.negative_name, policy.positive_name, certain)
