"""What a few review capacities around the present one would cost, on held-out cases."""

from dataclasses import dataclass, replace
from functools import partial

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import Evidence
from rejectcore.analysis.result import Result
from rejectcore.core import Cases
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.memo import cache_per_object
from rejectcore.methods.method import Method
from rejectcore.stats.interval import Interval

NO_CAP = 1.0
_MULTIPLES = (0.5, 0.75, 1.5, 2)


@dataclass(frozen=True)
class CapacityCost:
    """Per case, on held-out cases."""

    cap: float
    reviewed: float  # the share that the rule takes, the rows without a score included
    cost: float
    saving: Interval  # over the present capacity, paired case by case
    is_clear: bool  # whether that saving is beyond chance


@dataclass(frozen=True)
class Reviewers:
    method: Method
    rows: list[CapacityCost]  # by rising capacity. The last has no cap
    binds: bool  # whether the present cap changes the rule
    is_use_held_out: bool  # or else counted on the rows that the cap counts

    @property
    def uncapped(self) -> CapacityCost:
        """Where more review stops paying: no further case is worth its review."""
        return self.rows[-1]


def has_capacity_to_plan(analysis: Analysis) -> bool:
    return analysis.settings.has_costs and analysis.settings.max_reject_rate is not None


@cache_per_object
def reviewers(analysis: Analysis) -> Reviewers | None:
    """Refits the rule for each capacity. None where held-out cases cannot tell the cost."""
    settings, present = analysis.settings, analysis.settings.max_reject_rate
    if present is None or not settings.has_costs:
        return None
    if analysis.cases.blind is not None or analysis.held_out is None:
        return None
    method = settings.method
    if not (method.keeps_cap and method.follows_costs):
        method = settings.methods[settings.methods.recommended]

    def fitted(cap: float, cases: Cases) -> Result:
        capped = replace(settings, max_reject_rate=cap)
        return analysis.task.fit(method, cases, capped, None, None, analysis.results)

    def rule(cap: float, cases: Cases) -> AnyRule:
        return fitted(cap, cases).rule

    results = {cap: fitted(cap, analysis.cases) for cap in (present, NO_CAP)}
    free = results[NO_CAP]
    for cap in _capacities(present, _share_of_cap(free)):
        result = fitted(cap, analysis.cases)
        if result.keeps_cap and not result.decides_as(free):
            results[cap] = result
    # The present capacity is measured as the answer measures it, so that the two agree.
    keys = {cap: method.key if cap == present else f"cap of {cap}" for cap in sorted(results)}
    evidence = analysis.hold_out({keys[cap]: partial(rule, cap) for cap in keys if cap != present})
    rows, is_held_out = [], analysis.cases.as_the_cap_counts(settings.prior) is analysis.cases
    for cap, key in keys.items():
        saving = evidence.saving(key, method.key)
        reviewed = (
            _reviewed(analysis, evidence, key) if is_held_out else _share_of_cap(results[cap])
        )
        cost, is_clear = evidence.cost(key).estimate, evidence.is_beyond_chance(saving)
        rows.append(CapacityCost(cap, reviewed, cost, saving, is_clear))
    return Reviewers(method, rows, not results[present].decides_as(free), is_held_out)


def _capacities(present: float, uncapped: float) -> list[float]:
    """Short decimals around the present cap, or around what the rule takes if that is less."""
    middle = min(present, uncapped) or uncapped / 2
    caps = {float(f"{middle * multiple:.2g}") for multiple in _MULTIPLES}
    return sorted(cap for cap in caps if 0 < cap < uncapped and cap != present)


def _share_of_cap(result: Result) -> float:
    assert result.capacity is not None
    return result.capacity.share


def _reviewed(analysis: Analysis, evidence: Evidence, key: str) -> float:
    unscored = analysis.cases.unscored_share(analysis.prior)
    return unscored + (1 - unscored) * float(evidence.table(key)[:, 1].sum())
