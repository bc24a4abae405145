"""Figures 4 to 6: the rules on exact posteriors with more and more noise added."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import get_args

import numpy as np
import pandas as pd

from rejectcore.core import Floats, inputs, roc
from rejectcore.methods import BLENDED, CHOW, NO_REJECT, ROC
from rejectcore.paper import protocol
from rejectcore.paper.leads import blended_leads
from rejectcore.paper.running import Runner
from rejectcore.stats.scenario import GaussianScenario, Noise
from rejectcore.wording import counted

RULES: tuple[str, ...] = (CHOW.key, ROC.key, NO_REJECT.key, BLENDED.key)
FIGURE_NUMBERS = {4.5: 4, 3.0: 5, 1.5: 6}
NOISE_NAMES: dict[Noise, str] = {
    "gaussian": "Gaussian noise",
    "uniform": "Uniform noise",
    "uniform_centred": "Centred uniform noise",
}


@dataclass(frozen=True, kw_only=True)
class SyntheticSettings:
    """The settings of the simulated experiment. By default they are the paper's."""

    distances: tuple[float, ...] = tuple(FIGURE_NUMBERS)
    noises: tuple[Noise, ...] = get_args(Noise)
    levels: tuple[float, ...] = tuple(step / 10 for step in range(11))
    size: int = 1000
    validation_share: float = 0.23
    repeats: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        inputs.whole_number(self.repeats, "The number of repeats", least=1)
        inputs.share(self.validation_share, "The validation share")
        for cell in self.cells:
            self.scenario(*cell)

    @property
    def label(self) -> str:
        return (
            f"Simulated data: {counted(self.repeats, 'data set')} of {self.size:,} cases, with "
            f"{protocol.RUNS} hold-out runs and {protocol.MATRICES:,} cost matrices a data set."
        )

    @property
    def cells(self) -> list[tuple[float, Noise, float]]:
        return list(product(self.distances, self.noises, self.levels))

    def scenario(self, distance: float, noise: Noise, level: float) -> GaussianScenario:
        """A cell's source of data: repeat r uses its draw r."""
        return GaussianScenario(
            distance=distance, noise=noise, level=level, size=self.size, seed=self.seed
        )


@dataclass(frozen=True, eq=False)
class SyntheticResult:
    costs: pd.DataFrame  # distance, noise, level, rule, mean_cost, standard_error
    leads: pd.DataFrame  # distance, noise, level, roc_lead, standard_error: Chow's cost − ROC's
    blended: pd.DataFrame  # distance, noise, level, and the blended rule's lead over each rival


def run_synthetic(settings: SyntheticSettings, runner: Runner | None = None) -> SyntheticResult:
    """Standard errors are across repeats, and NaN for one: its 12 runs share their data."""
    tasks = {
        f"{repeat}-{index}": partial(_costs_of_cells, settings, repeat, distance, noise)
        for repeat in range(settings.repeats)
        for index, (distance, noise) in enumerate(product(settings.distances, settings.noises))
    }
    results = (runner or Runner()).run(tasks)
    costs = np.reshape(list(results.values()), (settings.repeats, -1, len(RULES)))
    leads = costs[..., RULES.index(CHOW.key)] - costs[..., RULES.index(ROC.key)]
    cells = pd.DataFrame(settings.cells, columns=["distance", "noise", "level"])
    return SyntheticResult(
        cells.merge(pd.DataFrame({"rule": RULES}), how="cross").assign(
            mean_cost=costs.mean(axis=0).ravel(),
            standard_error=protocol.standard_error(costs).ravel(),
        ),
        cells.assign(roc_lead=leads.mean(axis=0), standard_error=protocol.standard_error(leads)),
        blended_leads(cells, costs, RULES),
    )


def distinct_settings(table: pd.DataFrame) -> pd.DataFrame:
    """At level 0 every kind of noise is the same setting, which a count must hold once."""
    is_first_kind: pd.Series[bool] = table["noise"] == table["noise"].iloc[0]
    return table[is_first_kind | (table["level"] > 0)]


def _costs_of_cells(
    settings: SyntheticSettings, repeat: int, distance: float, noise: Noise
) -> Floats:
    """Mean costs of shape (levels, rules). All cells of a repeat share cases, splits and costs."""
    costs = protocol.random_costs(settings.seed, repeat)
    validation_size = round(settings.validation_share * settings.size)
    sizes = (validation_size, settings.size - validation_size)
    means = np.empty((len(settings.levels), protocol.RUNS, len(RULES)))
    for row, level in enumerate(settings.levels):
        is_positive, scores = settings.scenario(distance, noise, level).sample(repeat)
        splits = protocol.generator_for("splits", settings.seed, repeat)
        for run in range(protocol.RUNS):
            validation, test = (
                roc(is_positive[rows], scores[rows])
                for rows in protocol.random_split(is_positive, sizes, splits)
            )
            means[row, run] = [
                protocol.held_out_costs(rule, validation, test, costs).mean() for rule in RULES
            ]
    by_level: Floats = means.mean(axis=1)
    return by_level
