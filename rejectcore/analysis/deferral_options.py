"""The options of answer or defer, and the costs and the target that they come to."""

from collections.abc import Mapping
from typing import Any

from rejectcore.core import MEASURES, Control, InputError, inputs
from rejectcore.core.errors import controls

OWN = ("max_error", "error")
# These have no meaning without a positive class.
OF_TWO_CLASSES = (
    *("fp", "fn", "tp", "tn", "reviewer_miss", "reviewer_false_alarm", *MEASURES, "joint"),
    *("prior", "score_prior", "miss_weight"),
)
_WAYS = (Control("max_error", 0.02), ", or ", *controls(["error", "reject"]))


def translated(options: Mapping[str, Any]) -> dict[str, Any]:
    """A wrong answer is a false positive, so the share of right answers is a PPV."""
    given = {name: value for name, value in options.items() if value is not None}
    if not given.get("defer"):
        if own := [name for name in OWN if name in given]:
            fix = ("add ", Control("defer"), ", or leave out ", *controls(own))
            raise InputError("Wrong answers belong to answering or deferring", fix)
        return given | {"defer": None}
    if foreign := [name for name in OF_TWO_CLASSES if name in given]:
        fix = ("leave out ", *controls(foreign), ", and give ", *_WAYS)
        raise InputError("Answering or deferring takes no option that is for two classes", fix)
    if "max_error" in given:
        error = inputs.share(given["max_error"], "The largest error", setting="max_error")
        if not 1e-9 <= error <= 1 - 1e-9:
            problem = f"The largest error is {error:g}"
            raise InputError(problem, "give a share such as 0.02", "max_error")
        given["ppv"] = round(1 - error, 15)
    elif "confidence" in given and "max_reject_rate" not in given:
        fix = ("add ", *controls(["max_error", "max_reject_rate"], "or"))
        raise InputError("A confidence belongs to a target or a cap", fix)
    if given.keys() & {"error", "reject"}:
        _check_costs(given)
        given |= {"fp": given["error"], "fn": given["error"]}
    elif not given.keys() & {"max_error", "max_reject_rate"}:
        capacity = (", or only a cap such as ", Control("max_reject_rate", 0.1))
        raise InputError("Nothing says when to defer", ("give ", *_WAYS, *capacity))
    if len(set(given.get("current", ()))) > 1:
        raise InputError("Answering or deferring has one threshold", "give only that", "current")
    return given


def _check_costs(given: Mapping[str, Any]) -> None:
    for name, noun in (("error", "a wrong answer"), ("reject", "a deferral")):
        if name not in given:
            raise InputError("The costs are incomplete", ("add ", Control(name)))
        cost = inputs.finite_number(given[name], f"The cost of {noun}", name)
        if not 1e-100 <= cost <= 1e100:
            fix = "give all costs in a larger unit" if cost > 1 else "give a cost above 0"
            raise InputError(f"The cost of {noun} is {cost:g}", fix, name)
