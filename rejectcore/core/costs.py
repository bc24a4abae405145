"""What each outcome costs, and all that follows from the costs alone."""

from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass
from functools import cached_property, lru_cache, partial

import numpy as np

from rejectcore.core import inputs
from rejectcore.core.errors import InputError
from rejectcore.core.setting import COST, REQUIRED, SHARE_OR_END, check_values, declared, panel
from rejectcore.core.types import Flags, Floats

# Two results this close, relative to their size, differ only by rounding.
ROUNDING = 1e-12
# Products of two costs must stay finite.
_LARGEST_COST = 1e100

_cost = partial(panel("Costs, in any one unit"), COST)
review_limit = panel("Limits of review")


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The cost of each outcome, in any one unit. A negative cost is a benefit.

    `reviewer_miss` is the share of reviewed positives that the reviewer calls negative, and
    `reviewer_false_alarm` the share of reviewed negatives called positive.

    >>> Costs(fp=10, fn=10, reject=3).break_even
    5.0
    """

    fp: float = _cost(
        "false positive cost", "A false alarm: a negative decided positive.", REQUIRED
    )
    fn: float = _cost("false negative cost", "A miss: a positive decided negative.", REQUIRED)
    reject: float = _cost(
        "reject cost", "A review: the case is sent to a person.", REQUIRED, label="Review cost"
    )
    tp: float = _cost("true positive cost", "A positive decided positive; below 0, a gain.", 0)
    tn: float = _cost("true negative cost", "A negative decided negative; below 0, a gain.", 0)
    reviewer_miss: float = review_limit(
        SHARE_OR_END,
        "reviewers' miss rate",
        "The share of reviewed positives that review misses.",
        0,
        label="Positives that review misses",
    )
    reviewer_false_alarm: float = review_limit(
        SHARE_OR_END,
        "reviewers' false alarm rate",
        "The share of reviewed negatives that review flags.",
        0,
        label="Negatives that review flags",
    )

    def __post_init__(self) -> None:
        check_values(self)
        for name, setting in declared(Costs).items():
            value = float(getattr(self, name))
            if abs(value) > _LARGEST_COST:
                raise InputError(
                    f"The {setting.noun} is {value:g}", "give all costs in a larger unit"
                )
            object.__setattr__(self, name, value)
        for wrong, right in (("fp", "tn"), ("fn", "tp")):
            if getattr(self, wrong) <= getattr(self, right):
                raise InputError(
                    f"The {self._named(wrong)} must be above the {self._named(right)}",
                    "raise it, so that an error costs more than the right decision",
                )
        if self._batch.misordered[0]:
            error, right = ("fn", "tn") if self.reject < self.tn else ("fp", "tp")
            raise InputError(
                f"With the {self._named('reject')} below the {self._named(right)}, and a review "
                f"no cheaper than the {self._named(error)}, review would not lie between the two "
                "decisions",
                f"raise the reject cost to {getattr(self, right):.12g} or more",
            )

    def __getstate__(self) -> dict[str, float]:
        """A pickle holds the costs, and nothing that was worked out from them."""
        return asdict(self)

    def _named(self, name: str) -> str:
        return f"{declared(Costs)[name].noun} ({getattr(self, name):.12g})"

    @cached_property
    def _batch(self) -> "CostBatch":
        return CostBatch(*(np.array([getattr(self, name)]) for name in declared(Costs)))

    @property
    def break_even(self) -> float:
        """The reject cost from which rejecting cannot pay, whatever the classifier."""
        return float(self._batch.break_even[0])

    @property
    def rejecting_pays(self) -> bool:
        """Whether a review is the cheapest choice for a doubtful enough case."""
        return bool(self._batch.rejecting_pays[0])

    def slopes(self, prior: float) -> tuple[float, float]:
        """The paper's m1 and m2 (eq. 12): the lines that find `lower` and `upper` on the hull.

        >>> Costs(fp=5, fn=9, reject=1).slopes(0.5)
        (0.125, 4.0)
        """
        m1, m2, _ = self._batch.slopes(inputs.share(prior, "The prior"))
        return float(m1[0]), float(m2[0])


COST_NAMES = {name: each.label for name, each in declared(Costs).items() if each.unit is COST}


@dataclass(frozen=True, eq=False)
class CostBatch:
    """Many valid cost matrices, one an element. `Costs` uses these formulas as a batch of one."""

    fp: Floats
    fn: Floats
    reject: Floats
    tp: Floats
    tn: Floats
    reviewer_miss: Floats | float = 0.0
    reviewer_false_alarm: Floats | float = 0.0

    @staticmethod
    def of(costs: Costs) -> "CostBatch":
        if isinstance(costs, Costs):
            return costs._batch
        raise InputError(
            f"The costs are {inputs.shown(costs)}", "give Costs(fp=..., fn=..., reject=...)"
        )

    @staticmethod
    def stack(matrices: Iterable[Costs]) -> "CostBatch":
        return CostBatch(*np.array([astuple(costs) for costs in matrices]).T)

    def __len__(self) -> int:
        return len(self.reject)

    def __getitem__(self, index: int) -> Costs:
        columns = {
            name: np.broadcast_to(getattr(self, name), len(self)) for name in declared(Costs)
        }
        return Costs(**{name: column[index] for name, column in columns.items()})

    @cached_property
    def reject_positive(self) -> Floats:
        """What rejecting a positive costs, the reviewer's misses included."""
        return self.reject + self.reviewer_miss * (self.fn - self.tp)

    @cached_property
    def reject_negative(self) -> Floats:
        return self.reject + self.reviewer_false_alarm * (self.fp - self.tn)

    @cached_property
    def table(self) -> Floats:
        """Shape (matrices, 2, 3): true negative, positive × decided negative, reject, positive."""
        cells = [self.tn, self.reject_negative, self.fp, self.fn, self.reject_positive, self.tp]
        return np.array(cells).T.reshape(-1, 2, 3)

    @property
    def misordered(self) -> Flags:
        """Where review would be cheapest at one end of the scores, with the decisions swapped."""
        rp, rn = self.reject_positive, self.reject_negative
        return ((rp >= self.fn) & (rn < self.tn)) | ((rn >= self.fp) & (rp < self.tp))

    @cached_property
    def break_even(self) -> Floats:
        miss, alarm = self.fn - self.tp, self.fp - self.tn
        reviewer_errors = (self.reviewer_miss + self.reviewer_false_alarm) * miss * alarm
        return (self.fn * self.fp - self.tp * self.tn - reviewer_errors) / (miss + alarm)

    @cached_property
    def rejecting_pays(self) -> Flags:
        # The paper's test, m1 < m2, holds only where a review is cheaper than both errors.
        return (
            (self.reject < self.break_even - ROUNDING * np.abs(self.break_even))
            & (self.reject_positive < self.fn)
            & (self.reject_negative < self.fp)
        )

    @lru_cache(maxsize=32)  # noqa: B019 (a hundred folds share a few priors)
    def slopes(self, prior: float) -> tuple[Floats, Floats, Floats]:
        """m1, m2 and the slope without rejects. Where a denominator is 0 the line is vertical."""
        rp, rn = self.reject_positive, self.reject_negative
        rises = np.array([rn - self.tn, self.fp - rn, self.fp - self.tn]) * (1 - prior)
        runs = np.array([self.fn - rp, rp - self.tp, self.fn - self.tp]) * prior
        with np.errstate(over="ignore"):
            m1, m2, single = np.divide(rises, runs, out=np.full_like(runs, np.inf), where=runs != 0)
        return m1, m2, single
