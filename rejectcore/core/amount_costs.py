"""Costs that grow with a case's amount: a fixed part, and a part for each unit of it."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial

import numpy as np

from rejectcore.core import inputs
from rejectcore.core.costs import CostBatch, Costs
from rejectcore.core.errors import Control, InputError
from rejectcore.core.setting import COST, declared, panel
from rejectcore.core.types import Floats

# Products and squares of costs must stay finite.
LARGEST_AMOUNT, _LARGEST_COST = 1e18, 1e50

_rate = partial(panel("Costs that grow with an amount; a fixed part left out is 0"), COST)


@dataclass(frozen=True, kw_only=True)
class AmountCosts:
    """The fixed parts are named as in `Costs`. A review costs the same at any amount.

    >>> AmountCosts(reject=4, fp=5, fn_per_amount=0.75).at(np.array([100.0]))[0].fn
    75.0
    """

    fp: float = 0
    fn: float = 0
    reject: float
    tp: float = 0
    tn: float = 0
    reviewer_miss: float = 0
    reviewer_false_alarm: float = 0
    fp_per_amount: float = _rate(
        "false positive cost per amount",
        "What a false alarm costs for each unit of the amount.",
        0,
        label="False positive, per amount",
    )
    fn_per_amount: float = _rate(
        "false negative cost per amount",
        "What a miss costs for each unit: 1 loses it all.",
        0,
        label="False negative, per amount",
    )
    tp_per_amount: float = _rate(
        "true positive cost per amount",
        "The same for a positive decided positive.",
        0,
        label="True positive, per amount",
    )
    tn_per_amount: float = _rate(
        "true negative cost per amount",
        "The same for a negative decided negative.",
        0,
        label="True negative, per amount",
    )

    def __post_init__(self) -> None:
        for name, setting in (declared(Costs) | PER_AMOUNT).items():
            check, subject = setting.unit.check or inputs.finite_number, f"The {setting.noun}"
            check(getattr(self, name), subject, setting=name)
            value = float(getattr(self, name))
            if abs(value) > _LARGEST_COST:
                raise InputError(f"{subject} is {value:g}", "give all costs in a larger unit", name)
            object.__setattr__(self, name, value)
        for wrong, right, error in (("fp", "tn", "A false alarm"), ("fn", "tp", "A miss")):
            names = (wrong, right), (f"{wrong}_per_amount", f"{right}_per_amount")
            margins = [getattr(self, first) - getattr(self, second) for first, second in names]
            for (first, second), margin in zip(names, margins, strict=True):
                if margin < 0:
                    raise InputError(
                        f"{error} would cost less than the right decision at some amounts",
                        ("make ", Control(first), " at least as large as ", Control(second)),
                    )
            if not any(margins):
                fix = ("raise ", Control(wrong), " or ", Control(names[1][0]))
                raise InputError(f"{error} costs no more than the right decision", fix)

    @property
    def options(self) -> dict[str, float]:
        return asdict(self)

    def at(self, amounts: Floats, surcharge: Floats | float = 0.0) -> CostBatch:
        """One matrix for each amount. The `surcharge` makes a review dearer."""
        return CostBatch(
            self.fp + self.fp_per_amount * amounts,
            self.fn + self.fn_per_amount * amounts,
            np.full(len(amounts), self.reject) + surcharge,
            self.tp + self.tp_per_amount * amounts,
            self.tn + self.tn_per_amount * amounts,
            self.reviewer_miss,
            self.reviewer_false_alarm,
        )

    @cached_property
    def tables(self) -> Floats:
        """The fixed parts, then those per amount, each laid out as in an `Outcome`."""
        fixed = [self.fp, self.fn, self.reject, self.tp, self.tn]
        rates = [self.fp_per_amount, self.fn_per_amount, 0, self.tp_per_amount, self.tn_per_amount]
        fp, fn, reject, tp, tn = np.array([fixed, rates]).T
        return CostBatch(
            fp, fn, reject, tp, tn, self.reviewer_miss, self.reviewer_false_alarm
        ).table


PER_AMOUNT = declared(AmountCosts)


def median_amount(amounts: Floats | None) -> float | None:
    """The median of the amounts above 0, if there are any."""
    if amounts is None:
        return None
    amounts = amounts[:: max(len(amounts) // 1_000_000, 1)]
    return float(f"{np.median(amounts[amounts > 0]):.6g}") if (amounts > 0).any() else None


def tables_of(costs: Costs | AmountCosts) -> Floats:
    """`AmountCosts.tables`, where plain costs have no part per amount."""
    if isinstance(costs, AmountCosts):
        return costs.tables
    return np.array([CostBatch.of(costs).table[0], np.zeros((2, 3))])
