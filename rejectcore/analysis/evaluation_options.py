"""The options of an evaluation, and the settings that they come to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rejectcore.analysis.settings import SETTINGS, Settings
from rejectcore.core import MEASURES, Control, Costs, InputError, Targets
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.errors import controls
from rejectcore.core.setting import SWITCH, THRESHOLDS, declared, panel
from rejectcore.io.meaning.choices import CHOICES
from rejectcore.methods import CURRENT

_own = panel("")


@dataclass(frozen=True, kw_only=True)
class _Judged:
    thresholds: tuple[float, float] | None = _own(
        THRESHOLDS, "thresholds", "The thresholds to judge; one with --defer."
    )
    grey_zone: bool = _own(
        SWITCH,
        "observed grey zone",
        "Show the plain grey zone at the observed sensitivity and specificity, beside the "
        "guaranteed one.",
        False,
    )


OWN = declared(_Judged)
_COSTS = (*declared(Costs), *PER_AMOUNT, "error")
_LIMITS = (*MEASURES, "max_error", "max_reject_rate")
_SHARED = (*_COSTS, *_LIMITS, "confidence", "prior", "defer", "currency")
EVALUATION_SETTINGS = {name: each for name, each in SETTINGS.items() if name in _SHARED}
_A_RULE = ("give ", *controls(["thresholds", "policy"], "or"))


def evaluation_settings(
    given: Mapping[str, Any], of_policy: Mapping[str, Any] | None = None
) -> Settings:
    """What was `given` comes before a policy's own options. An idle option is refused."""
    given = {name: each for name, each in given.items() if each is not None and each is not False}
    _refuse_idle(given, has_policy=of_policy is not None)
    options = {**(of_policy or {}), **given}
    if "confidence" in given:
        options.pop("cap_confidence", None)
    # With no thresholds of the user's, the settings still need some for their method.
    own = {"current": tuple(given.get("thresholds", [math.inf] * 2)), "rule": CURRENT.key}
    if options.get("defer") and len(set(own["current"])) > 1:
        raise InputError("Answering or deferring has one threshold", "give only that", "thresholds")
    # Any rule can be judged by targets, also one with costs by amount.
    asked = {} if options.get("defer") else {n: options.pop(n) for n in MEASURES if n in options}
    targets = Targets(**asked, confidence=options.get("confidence", 0.95)) if asked else None
    if "max_reject_rate" not in options and "max_error" not in options:
        options.pop("confidence", None)
    if not options.keys() & {*_COSTS, *_LIMITS, "amount"}:
        # A cap of all cases stands in for the goal that a fit would need.
        settings = Settings.of(options | own | {"max_reject_rate": 1})
        settings = replace(settings, max_reject_rate=None, cap_confidence=None)
    else:
        settings = Settings.of(options | own)
    settings = replace(settings, targets=targets or settings.targets)
    if given.get("grey_zone") and not (targets and (targets.sensitivity or targets.specificity)):
        fix = ("add ", *controls(["sensitivity", "specificity"]), ", or leave out ")
        problem = "A grey zone lies between a sensitivity and a specificity, for two classes"
        raise InputError(problem, (*fix, Control("grey_zone")))
    if "confidence" in given and settings.targets is None and settings.max_reject_rate is None:
        fix = ("add one, or leave out ", Control("confidence"))
        raise InputError("A confidence belongs to a target or a cap", fix)
    if "currency" in given and not settings.has_costs:
        fix = ("leave out ", Control("currency"))
        raise InputError("A currency belongs to costs, and there are none", fix)
    return settings


def _refuse_idle(given: Mapping[str, Any], *, has_policy: bool) -> None:
    known = {*OWN, *EVALUATION_SETTINGS, *CHOICES}
    if foreign := [name for name in given if name not in known]:
        problem = "Thresholds that are judged are not fitted, so an option of a fit has no effect"
        raise InputError(problem, ("leave out ", *controls(foreign)))
    if has_policy and "thresholds" in given:
        raise InputError("A policy has its own thresholds", (*_A_RULE, ", and not both"))
    if has_policy or "thresholds" in given:
        if len(given.get("score", ())) > 1:
            raise InputError("Thresholds are for one score", "give only that one", "score")
        return
    if "by" in given and len(given.get("score", ())) > 1:
        raise InputError("A breakdown is for one score", "give only that one", "score")
    usable = ("sensitivity", "specificity") if given.get("grey_zone") else ()
    if idle := [name for name in (*_COSTS, *_LIMITS) if name in given and name not in usable]:
        is_targets = set(idle) <= {"sensitivity", "specificity"}
        last = (
            (", or ", Control("grey_zone")) if is_targets else (", or leave out ", *controls(idle))
        )
        raise InputError("There are no thresholds to judge", (*_A_RULE, *last))
