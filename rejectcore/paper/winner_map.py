"""The paper's open question: which rule wins, by sample size, separation and miscalibration."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np
import pandas as pd

from rejectcore.core import Floats, inputs, roc
from rejectcore.core.outcome import expected_cost
from rejectcore.methods import BLENDED, CALIBRATED, CHOW, ROC
from rejectcore.paper import protocol
from rejectcore.paper.leads import SMALLEST_LEAD, blended_leads, is_clear
from rejectcore.paper.miscalibration import MISCALIBRATIONS, Miscalibration
from rejectcore.paper.running import Runner
from rejectcore.stats.scenario import GaussianScenario

RULES: tuple[str, ...] = (CHOW.key, ROC.key, CALIBRATED.key, BLENDED.key)
CELL = ["distance", "kind", "degree", "size"]
FEW_CASES = 100
MAP_KEY = (
    "Each cell names the cheapest rule; Cal. is calibration followed by Chow's rule, and Blend the "
    "blended rule. Faint cells with ≈ are too close to call: the lead over a rival is within its "
    f"sampling error, or under {SMALLEST_LEAD:g} a case."
)

# Validation sets are the first rows of a larger sample, so their class counts vary as real ones do.
_POOL = 10


@dataclass(frozen=True, kw_only=True)
class MapSettings:
    distances: tuple[float, ...] = (0.75, 1.5, 3.0, 4.5)
    miscalibrations: tuple[Miscalibration, ...] = MISCALIBRATIONS
    sizes: tuple[int, ...] = (30, 100, 300, 1000, 3000, 10_000)
    repeats: int = 100
    seed: int = 0

    def __post_init__(self) -> None:
        inputs.whole_number(self.repeats, "The number of repeats", least=2)
        inputs.whole_number(self.seed, "The seed", least=0)

    @property
    def label(self) -> str:
        return (
            f"Simulated data with balanced classes: {self.repeats:,} validation sets a cell, "
            f"each with {protocol.MATRICES:,} cost matrices."
        )


@dataclass(frozen=True, eq=False)
class MapResult:
    costs: pd.DataFrame  # the cell, rule, excess_cost, standard_error
    winners: pd.DataFrame  # the cell, winner, runner_up, lead, standard_error, too_close
    winners_without_blended: pd.DataFrame  # likewise; programs read these from map_winners.csv
    blended: pd.DataFrame  # the cell, and the blended rule's lead over each rival

    @cached_property
    def cells(self) -> pd.DataFrame:
        """`winners`, with each rule's excess cost in a column of its name."""
        wide = self.costs.pivot_table(index=CELL, columns="rule", values="excess_cost")
        return self.winners.join(wide, on=CELL)


def separation_name(distance: float) -> str:
    return f"AUC {GaussianScenario(distance=distance).ideal_auc:.3f} (distance {distance:g})"


def run_map(settings: MapSettings, runner: Runner | None = None) -> MapResult:
    """Each repeat has fresh validation cases and cost matrices; its true costs are exact."""
    tasks = {
        f"{repeat}-{distance}": partial(_excess_costs, settings, repeat, distance)
        for repeat, distance in product(range(settings.repeats), settings.distances)
    }
    results = (runner or Runner()).run(tasks)
    excess = np.reshape(list(results.values()), (settings.repeats, -1, len(RULES)))
    grid = product(settings.distances, settings.miscalibrations, settings.sizes)
    cells = pd.DataFrame(
        [(distance, fault.kind, fault.degree, size) for distance, fault, size in grid], columns=CELL
    )
    costs = cells.merge(pd.DataFrame({"rule": RULES}), how="cross").assign(
        excess_cost=excess.mean(axis=0).ravel(),
        standard_error=protocol.standard_error(excess).ravel(),
    )
    return MapResult(
        costs,
        cells.join(winners_of(excess)),
        cells.join(winners_of(excess[..., : RULES.index(BLENDED.key)])),
        blended_leads(cells, excess, RULES),
    )


def winners_of(excess: Floats) -> pd.DataFrame:
    """Each cell's winner, from costs of shape (repeats, cells, rules).

    A win must be clear, in pairs at 95%, over every rival.
    """
    ranking = excess.mean(axis=0).argsort(axis=1, kind="stable")
    ranked = np.take_along_axis(excess, ranking[None], axis=2)
    leads = ranked[..., 1:] - ranked[..., :1]
    means, errors = leads.mean(axis=0), protocol.standard_error(leads)
    return pd.DataFrame(
        {
            "winner": np.take(RULES, ranking[:, 0]),
            "runner_up": np.take(RULES, ranking[:, 1]),
            "lead": means[:, 0],
            "standard_error": errors[:, 0],
            "too_close": ~is_clear(means, errors, len(excess)).all(axis=1),
        }
    )


def _excess_costs(settings: MapSettings, repeat: int, distance: float) -> Floats:
    """Over the Bayes rule, as means over the matrices, of shape (miscalibrations, sizes, rules)."""
    largest = max(settings.sizes)
    scenario = GaussianScenario(distance=distance, size=_POOL * largest, seed=settings.seed)
    is_positive, posterior = scenario.sample(repeat)
    costs = protocol.random_costs(settings.seed, repeat)
    bayes = expected_cost(scenario.bayes_rates(costs), costs, scenario.prior).mean()
    means = np.empty((len(settings.miscalibrations), len(settings.sizes), len(RULES)))
    for row, fault in enumerate(settings.miscalibrations):
        noise = protocol.generator_for("noise", settings.seed, repeat)
        scores = fault.scores(posterior[:largest], noise)
        for column, size in enumerate(settings.sizes):
            validation = roc(is_positive[:size], scores[:size])
            for index, rule in enumerate(RULES):
                thresholds = protocol.fitted_thresholds(rule, validation, costs)
                rates = fault.true_rates(distance, *thresholds)
                means[row, column, index] = expected_cost(rates, costs, scenario.prior).mean()
    excess: Floats = means - bayes
    return excess
