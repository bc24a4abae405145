"""Which rule is the cheapest on held-out cases, for each of many settings of the costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.analysis.evidence import FEWEST_FOR_A_VERDICT
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Flags, Floats, Integers, prior_of
from rejectcore.core.outcome import at_prior, within_cap, zone_rates
from rejectcore.methods import Method
from rejectcore.stats.tally import Tally


@dataclass(frozen=True)
class Verdict:
    too_few: bool  # whether there are too few cases to name a winner
    cheapest: str
    alike: tuple[str, ...]  # decided as the cheapest did
    close: tuple[str, ...]  # cost more, but not clearly; cheapest first
    beaten: tuple[str, ...]  # clearly cost more; cheapest first
    excluded: tuple[str, ...]  # break the cap on rejects

    @property
    def is_clear(self) -> bool:
        return not self.too_few and not self.close


def has_too_few(sums: Tally) -> bool:
    return bool(sums.effective_units.min().round(6) < FEWEST_FOR_A_VERDICT)


def judge(sums: Tally, methods: Sequence[Method], allowed: Flags) -> list[Verdict]:
    """One verdict a setting. The tally starts with these methods, as `allowed` does."""
    kinds = [method.key for method in methods]
    picks = np.eye(sums.zones.shape[2])[: len(kinds)]
    costs = np.array([sums.estimate(pick).value for pick in picks]).T
    lowest = np.where(allowed, costs, np.inf).argmin(axis=1)
    zones = sums.zones[:, :, : len(kinds)]
    alike = np.isclose(
        zones, zones[:, np.arange(len(costs)), lowest][:, :, None], rtol=1e-12, atol=0
    )
    alike = alike.all(axis=(0, 3, 4)) & allowed
    freedom = [method.freedom for method in methods]
    cheapest: Integers = np.where(alike, freedom, np.inf).argmin(axis=1)
    leads = [sums.estimate(pick - picks[cheapest]) for pick in picks]
    clear = np.array([lead.value > lead.margin for lead in leads]).T
    too_few = has_too_few(sums)

    def named(setting: int, chosen: Flags) -> tuple[str, ...]:
        order = costs[setting].argsort(kind="stable")
        return tuple(kinds[rule] for rule in order if chosen[rule] and rule != cheapest[setting])

    rivals = allowed & ~alike
    return [
        Verdict(
            too_few=too_few,
            cheapest=kinds[cheapest[setting]],
            alike=named(setting, alike[setting]),
            close=named(setting, rivals[setting] & ~clear[setting]),
            beaten=named(setting, rivals[setting] & clear[setting]),
            excluded=named(setting, ~allowed[setting]),
        )
        for setting in range(len(costs))
    ]


def rules_within_cap(
    methods: Sequence[Method], thresholds: Floats, cases: Cases, settings: Settings
) -> Flags:
    """Which rules may be recommended. `thresholds` holds them as fitted on the whole curve.

    A method that is not fitted under the cap must be seen to keep it, with the cap's confidence.
    """
    allowed = np.ones(thresholds.shape[:2], np.bool_)
    if (on_sample := settings.cap_on(cases, is_searched=False)) is None:
        return allowed
    curve = cases.as_the_cap_counts(settings.prior).curve
    prior = prior_of(curve, settings.prior)
    for rule, method in enumerate(methods):
        if not method.keeps_cap:
            rates = zone_rates(curve, thresholds[:, rule, 0], thresholds[:, rule, 1])
            fitted = at_prior(rates, prior)[..., 1].sum(axis=1)
            allowed[:, rule] = [within_cap(share, on_sample) for share in fitted]
    return allowed
