"""Every way to choose a rule, by its key. Tables and figures list them in this order."""

from rejectcore.core import Cases, inputs
from rejectcore.methods.blended import BLENDED
from rejectcore.methods.by_amount import PAIR, TABLE
from rejectcore.methods.by_hand import BY_HAND, DEFERRING_BY_HAND
from rejectcore.methods.calibrated import CALIBRATED
from rejectcore.methods.capacity import CAPACITY
from rejectcore.methods.chow import CHOW
from rejectcore.methods.current import CURRENT
from rejectcore.methods.deferring import WAYS_TO_DEFER
from rejectcore.methods.guaranteed import GUARANTEED
from rejectcore.methods.method import Method
from rejectcore.methods.no_reject import NO_REJECT
from rejectcore.methods.problem import Problem
from rejectcore.methods.roc import ROC


class Registry(dict[str, Method]):
    def __init__(self, recommended: str) -> None:
        self.recommended = recommended  # the key of the one to switch to, given costs

    def register(self, *methods: Method) -> None:
        self.update((method.key, method) for method in methods)

    def named(self, key: object) -> Method:
        """The method with a key that a user gave, or an error that lists the keys."""
        inputs.one_of(key, "The rule", tuple(self))
        return self[str(key)]

    @property
    def from_costs(self) -> list[Method]:
        return [method for method in self.values() if method.follows_costs]

    def usable(self, cases: Cases, problem: Problem) -> list[Method]:
        """Those that have what they need, and that apply to these scores."""
        return [
            method
            for method in self.values()
            if getattr(problem, method.needs) is not None and not method.why_not(cases)
        ]


METHODS = Registry(BLENDED.key)
METHODS.register(BLENDED, ROC, CHOW, CALIBRATED, NO_REJECT, GUARANTEED, CAPACITY, CURRENT, BY_HAND)
DEFERRING = Registry(ROC.key)
DEFERRING.register(*WAYS_TO_DEFER, DEFERRING_BY_HAND)
BY_AMOUNT = Registry(TABLE.key)
BY_AMOUNT.register(TABLE, PAIR, CURRENT, BY_HAND)
