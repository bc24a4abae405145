"""What the user has asked for, the same on the page, in a command and in a policy file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from rejectcore.analysis import amount_options, deferral_options
from rejectcore.core import inputs, setting
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.costs import CostBatch, Costs
from rejectcore.core.errors import Control, InputError, controls
from rejectcore.core.setting import COST, NONE, SWITCH, WORD, Unit, declared
from rejectcore.core.targets import MEASURES, Targets
from rejectcore.methods import (
    BY_AMOUNT,
    BY_HAND,
    CAPACITY,
    DEFERRING,
    GUARANTEED,
    METHODS,
    ROC,
    Method,
    Registry,
)
from rejectcore.methods.problem import Problem, deferring, general, population
from rejectcore.wording import joined

_RULES = (
    f"{joined(METHODS, 'or')}. By default {METHODS.recommended}, or {GUARANTEED.key} with targets."
)
CONFIDENCE = 0.95  # of a cap, unless the user gives another
TaskName = Literal["two_classes", "by_amount", "deferring"]
_METHODS: dict[TaskName, Registry] = {
    "two_classes": METHODS,
    "by_amount": BY_AMOUNT,
    "deferring": DEFERRING,
}
_CASES = Unit("CASES", float, inputs.finite_number)


@dataclass(frozen=True)
class Volume:
    """How many cases arrive, so that figures per case become totals, and the costs' currency."""

    cases: float | None = population(
        _CASES, "volume", "Cases a period, for totals.", name="volume", label="Cases"
    )
    period: str = population(WORD, "period", "By default, month.", "month", label="Per")
    currency: str = population(WORD, "currency of the costs", "The costs' unit, such as €.", "")

    def __post_init__(self) -> None:
        setting.check_values(self)
        if self.cases is not None and self.cases <= 0:
            raise InputError(f"The volume is {self.cases:g}", "give a number of cases above 0")


@dataclass(frozen=True, kw_only=True)
class Settings(Problem):
    """The problem, with the task, the adopted rule and the units to report it in."""

    volume: Volume | None = None
    rule: str | None = general(Unit("RULE", str), "rule in use", _RULES)
    # `of` turns these into costs and targets; see `deferral_options`.
    defer: bool | None = deferring(
        SWITCH, "answer or defer", "The model answers where it is sure, and defers the rest."
    )
    error: float | None = deferring(
        COST, "cost of a wrong answer", "What a wrong answer costs, where a right one costs 0."
    )

    # Whether the cases have the fallback's own answers. It follows from them, and is no option.
    has_fallback: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        if self.prior is not None:
            inputs.share(self.prior, "The prior", setting="prior")
        awaits_a_choice = self.has_menu and self.method is CAPACITY
        if getattr(self, self.method.needs) is None and not awaits_a_choice:
            raise InputError(*self.method.missing_message)
        if self.costs is not None:
            CostBatch.of(self.costs)
        setting.check_values(self)
        if self.miss_weight is not None and not 1e-12 <= self.miss_weight <= 1e12:
            problem = f"A miss weighs {self.miss_weight:g} false alarms"
            raise InputError(problem, "give a weight from the menu, such as 5", "miss_weight")
        followers = {
            "confidence for the cap": self.cap_confidence,
            "weight of a miss": self.miss_weight,
        }
        for noun, value in followers.items():
            if value is not None and self.max_reject_rate is None:
                problem = f"There is a {noun} but no cap"
                raise InputError(problem, "set the cap too", "max_reject_rate")

    @staticmethod
    def of(options: Mapping[str, Any]) -> "Settings":
        """From the options that were given, by name, as flags and links have them."""
        by_amount = amount_options.amount_costs(options)
        options = deferral_options.translated(options)

        def fields(holder: type) -> dict[str, Any]:
            found = {each.field: options.get(name) for name, each in declared(holder).items()}
            return {name: value for name, value in found.items() if value is not None}

        costs, targets, volume = map(fields, PARTS.values())
        own, has_cap = fields(Settings), options.get("max_reject_rate") is not None
        own["cap_confidence"] = confidence_of_cap(
            options.get("max_reject_rate"), own.get("cap_confidence"), targets.get("confidence")
        )
        if targets.keys() == {"confidence"}:
            if not has_cap:
                fix = ("add ", *controls([*MEASURES, "max_reject_rate"], "or"))
                raise InputError("A confidence belongs to a target or a cap", fix)
            inputs.share(targets.pop("confidence"), "The confidence", setting="confidence")
        required = [name for name, each in declared(Costs).items() if each.is_required]
        missing = [name for name in required if name not in costs]
        has_costs = not by_amount and (missing != required or any(costs.values()))
        if has_costs and missing:
            raise InputError("The costs are incomplete", ("add ", *controls(missing)))
        if not (has_costs or by_amount or targets) and not has_cap:
            target = (", or a target such as ", Control("sensitivity", 0.95))
            capacity = (", or only a capacity such as ", Control("max_reject_rate", 0.1))
            many = (", or for many classes ", Control("defer"))
            ways = ("give ", *controls(required), *target, *capacity, *many)
            raise InputError("There are no costs", ways)
        return Settings(
            costs=Costs(**costs) if has_costs else None,
            amount_costs=by_amount,
            targets=Targets(**targets) if targets else None,
            volume=Volume(**volume) if volume.get("currency") or "cases" in volume else None,
            **own,
        )

    @property
    def options(self) -> dict[str, Any]:
        """These settings by the names of their options, as `Settings.of` takes them."""
        holders: tuple[Any, ...] = (self.costs, self, self.targets, self.volume)
        derived = deferral_options.OF_TWO_CLASSES if self.defer else ()
        on_sample = {} if self.max_reject_rate is None else {"cap_confidence": NONE}
        return (
            (self.amount_costs.options if self.amount_costs else {})
            | on_sample
            | {
                name: value
                for holder in filter(None, holders)
                for name, each in declared(holder.__class__).items()
                if (value := getattr(holder, each.field)) is not None and name not in derived
            }
        )

    @property
    def task(self) -> TaskName:
        """The one place that asks which task it is. What follows looks this up in a map."""
        return "deferring" if self.defer else "by_amount" if self.amount_costs else "two_classes"

    @property
    def methods(self) -> Registry:
        return _METHODS[self.task]

    @property
    def method(self) -> Method:
        """The method whose rule is adopted."""
        if self.rule:
            return self.methods.named(self.rule)
        if self.by_hand:
            return self.methods[BY_HAND.key]
        if self.targets:
            return self.methods[GUARANTEED.key]
        fills_cap = self._has_only_cap or self.miss_weight is not None
        return self.methods[CAPACITY.key if fills_cap else self.methods.recommended]

    @property
    def has_menu(self) -> bool:
        """Whether the user knows only the capacity, and has two kinds of error to weigh."""
        return self._has_only_cap and not self.defer

    @property
    def _has_only_cap(self) -> bool:
        return not (self.has_costs or self.targets) and self.max_reject_rate is not None

    @property
    def has_costs(self) -> bool:
        """Whether there are costs, fixed ones or ones that grow with an amount."""
        return self.costs is not None or self.amount_costs is not None

    @property
    def best_method(self) -> Method:
        """For asking what other costs or another cap would do: the adopted one, if it can tell."""
        return self.method if self.method.keeps_cap and self.method.follows_costs else ROC

    @property
    def cases_a_period(self) -> float | None:
        return self.volume.cases if self.volume else None

    @property
    def refit_method(self) -> Method:
        """The adopted one, or the ROC rule for thresholds that other cases would not move."""
        is_own = self.method.learns and self.method.follows_costs
        return self.method if is_own else self.methods[ROC.key]

    @property
    def kind(self) -> str:
        return self.method.key


def confidence_of_cap(cap: float | None, given: Any, confidence: float | None = None) -> Any:
    """`Settings.cap_confidence`, from what a user gives: a share, `NONE`, or nothing.

    >>> confidence_of_cap(0.1, None), confidence_of_cap(0.1, NONE), confidence_of_cap(None, None)
    (0.95, None, None)
    """
    if given is None and cap is not None:
        return CONFIDENCE if confidence is None else confidence
    return None if isinstance(given, str) and given.lower() == NONE else given


PARTS: dict[str, type] = {"costs": Costs, "targets": Targets, "volume": Volume}
SETTINGS = declared(Costs) | PER_AMOUNT | declared(Settings) | declared(Targets) | declared(Volume)
