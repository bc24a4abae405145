"""Costs that grow with an amount: the table, the single pair, and which of them to adopt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rejectcore.analysis.capacity import capacity_of
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Control, Floats, InputError, Progress
from rejectcore.core.amount_rule import AmountRule, AnyRule
from rejectcore.core.costs import ROUNDING
from rejectcore.methods import CURRENT, PAIR, TABLE
from rejectcore.stats.amount_losses import Losses, held_out_losses
from rejectcore.stats.folds import TooFewCases
from rejectcore.stats.interval import Interval

_FEW = 10  # cases, which then decide any average by themselves
_OUTSIZED = 2  # times the mean amount
_Fit = Callable[[Cases], AnyRule]


@dataclass(frozen=True)
class Band:
    """Shares of the fitting data, at the prior."""

    cases: float
    reviews: float | None  # of all reviews; None if there are none


@dataclass(frozen=True, eq=False)
class ByAmount:
    settings: Settings
    rules: Mapping[str, AnyRule]  # by their methods' keys
    fitted: Losses
    tested: Losses | None  # None with too few cases to hold any out

    @property
    def table(self) -> AmountRule:
        table = self.rules[TABLE.key]
        assert isinstance(table, AmountRule)
        return table

    @cached_property
    def gain(self) -> Interval | None:
        """What the table saves over the pair."""
        return self.tested.saving(TABLE.key, PAIR.key) if self.tested else None

    @cached_property
    def rounding(self) -> float:
        return 1e3 * ROUNDING * float(self.fitted.shares @ self.fitted.stakes)

    @cached_property
    def dominant(self) -> int | None:
        """How few large cases carry most of the cost, where that makes any saving unreliable."""
        losses = self.tested or self.fitted
        usual = losses.shares @ losses.amounts
        sets = [losses.stakeholders, *map(losses.carriers, self.rules)]
        few = [rows for rows in sets if len(rows) <= _FEW]
        return min(
            (len(rows) for rows in few if losses.amounts[rows].mean() > _OUTSIZED * usual),
            default=None,
        )

    @property
    def gains_nothing(self) -> bool:
        """Where a few cases dominate, held-out costs cannot overrule what the amounts imply."""
        if len(self.table.rules) == 1:
            return True
        return self.gain is not None and self.gain.estimate <= self.rounding and not self.dominant

    @cached_property
    def advised(self) -> str:
        capacity = capacity_of(self.table, self.fitted.cases, self.settings)
        return (PAIR if self.gains_nothing or (capacity and not capacity.holds) else TABLE).key

    @property
    def kind(self) -> str:
        """The adopted rule's."""
        return self.settings.rule or self.advised

    @property
    def rule(self) -> AnyRule:
        return self.rules[self.kind]

    @property
    def baseline(self) -> str:
        is_today = CURRENT.key in self.rules and self.kind != CURRENT.key
        return (CURRENT if is_today else PAIR).key

    @cached_property
    def cost(self) -> Interval:
        return (self.tested or self.fitted).cost(self.kind)

    @cached_property
    def saving(self) -> Interval | None:
        """Held out, over the baseline, unless that is the adopted rule itself."""
        if self.tested is None or self.kind == self.baseline:
            return None
        return self.tested.saving(self.kind, self.baseline)

    def zone_shares(self, kind: str) -> list[float]:
        return [float(share) for share in self.fitted.table(kind).sum(axis=0)]

    @property
    def share_of_rows_reviewed(self) -> float:
        """If each row counted once, whatever its weight."""
        unweighted = replace(self.fitted, cases=self.fitted.cases.alone("weight"))
        return float(unweighted.table(self.kind)[:, 1].sum())

    def exceeds_cap(self, kind: str) -> bool:
        capacity = capacity_of(self.rules[kind], self.fitted.cases, self.settings)
        return capacity is not None and capacity.is_exceeded

    @cached_property
    def bands(self) -> list[Band]:
        """Those of the table, and then the cases without an amount."""
        count, shares = len(self.table.rules) + 1, self.fitted.shares
        places = self.table.band_of(self.fitted.cases.columns["amount"]) % count
        cases: Floats = np.bincount(places, shares, count).astype(np.float64)
        reviews = np.bincount(places, shares * (self.fitted.zones[TABLE.key][0] == 1), count)
        total = float(reviews.sum())
        return [
            Band(each, reviewed / total if total else None)
            for each, reviewed in zip(cases.tolist(), reviews.tolist(), strict=True)
        ]


def by_amount(cases: Cases, settings: Settings) -> ByAmount:
    assert settings.amount_costs is not None
    if cases.amounts is None:
        fix = ("choose their column with ", Control("amount"))
        raise InputError("Costs per amount need each case's amount", fix)
    if not cases.has_amounts:
        raise InputError("No case has an amount above 0", "choose another column", "amount")
    table = TABLE.fit(cases, settings)
    fits = _fits(cases, settings, table)
    rules = {key: table if key == TABLE.key else fit(cases) for key, fit in fits.items()}
    fitted = Losses.of(rules, cases, settings.amount_costs, settings.prior)
    try:
        return ByAmount(settings, rules, fitted, held_out(cases, settings, table=table))
    except TooFewCases:
        return ByAmount(settings, rules, fitted, None)


def held_out(
    cases: Cases,
    settings: Settings,
    *,
    table: AmountRule | None = None,
    also: Mapping[str, _Fit] | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Losses:
    """Every rule on held-out cases. With a seed, the user's own split counts.

    `table` is the one for all the cases, where it was fitted earlier.
    """
    assert settings.amount_costs is not None
    fits = _fits(cases, settings, table or TABLE.fit(cases, settings)) | dict(also or {})
    return held_out_losses(
        cases, fits, settings.amount_costs, settings.prior, seed=seed, progress=progress
    )


def _fits(cases: Cases, settings: Settings, table: AmountRule) -> dict[str, _Fit]:
    methods = settings.methods.usable(cases, settings)
    fits: dict[str, _Fit] = {each.key: partial(each.fit, problem=settings) for each in methods}
    fits[TABLE.key] = partial(TABLE.fit, problem=settings, shortened=False)
    # A table of one band is a pair already, and a steadier one than a search would find.
    if len(table.rules) == 1 and (cases.columns["amount"] >= 0).all():
        fits[PAIR.key] = lambda part: TABLE.fit(part, settings, is_flat=True).rules[0]
    return fits
