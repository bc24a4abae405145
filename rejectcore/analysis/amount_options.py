"""The options of costs that grow with an amount, and those that do not go with them."""

from collections.abc import Mapping
from typing import Any

from rejectcore.core import MEASURES, Control, Costs, InputError
from rejectcore.core.amount_costs import PER_AMOUNT, AmountCosts
from rejectcore.core.errors import controls
from rejectcore.core.setting import declared
from rejectcore.methods import BY_AMOUNT, CURRENT, PAIR, TABLE

_FOREIGN = ("defer", "max_error", "error", *MEASURES, "joint", "miss_weight")
_EXAMPLE = (Control("fn_per_amount", 1), " and ", Control("fp_per_amount", 0.1))


def amount_costs(options: Mapping[str, Any]) -> AmountCosts | None:
    """None unless an amount or a cost per amount is among the options."""
    given = {name: each for name, each in options.items() if each is not None and each is not False}
    if not given.keys() & {"amount", *PER_AMOUNT}:
        return None
    if foreign := [name for name in _FOREIGN if name in given]:
        own = [name for name in ("amount", *PER_AMOUNT) if name in given]
        fix = ("leave out ", *controls(foreign), ", or else ", *controls(own))
        raise InputError("A table by amount follows from the costs of two classes alone", fix)
    if not given.keys() & PER_AMOUNT.keys():
        raise InputError("No cost grows with the amount", ("add some, such as ", *_EXAMPLE))
    if "reject" not in given:
        raise InputError("The costs are incomplete", ("add ", Control("reject")))
    if given.get("rule", TABLE.key) not in BY_AMOUNT:
        ways = (
            *(Control("rule", TABLE.key), " for the table, ", Control("rule", PAIR.key)),
            *(" for the best single pair or ", Control("rule", CURRENT.key), " for today's"),
        )
        raise InputError("That rule takes no costs by amount", ("leave it out, or give ", *ways))
    return AmountCosts(
        **{name: given[name] for name in given.keys() & {*declared(Costs), *PER_AMOUNT}}
    )
