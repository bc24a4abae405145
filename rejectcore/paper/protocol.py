"""What the experiments share: the paper's random costs, its hold-out runs and the rules."""

from collections.abc import Sequence

import numpy as np

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, CostBatch, Curve, Flags, Floats, InputError, Integers
from rejectcore.core.outcome import expected_cost, zone_rates
from rejectcore.methods import BLENDED, CALIBRATED, CHOW, NO_REJECT, ROC

RUNS = 12
MATRICES = 1000
# Named one by one, so that a method registered later changes no experiment.
COMPARED = {method.key: method for method in (CHOW, ROC, CALIBRATED, NO_REJECT, BLENDED)}

# From 1, since NumPy ignores a trailing 0 in a seed and a scenario draws from [seed, draw].
_STREAMS = {"costs": 1, "splits": 2, "weights": 3, "centres": 4, "noise": 5}
_SPLIT_ATTEMPTS = 200


def generator_for(purpose: str, seed: int, draw: int = 0) -> np.random.Generator:
    """A stream of its own for each purpose, so that no result depends on the order of work."""
    return np.random.default_rng([seed, draw, _STREAMS[purpose]])


def random_costs(seed: int, draw: int = 0, count: int = MATRICES) -> CostBatch:
    """The paper's cost model (section 4.3). Every matrix that it can give is valid."""
    generator = generator_for("costs", seed, draw)
    tp, tn = generator.uniform(-10, 0, (2, count))
    fp, fn = generator.uniform(0, 50, (2, count))
    return CostBatch(fp=fp, fn=fn, reject=generator.uniform(0, 30, count), tp=tp, tn=tn)


def random_split(
    is_positive: Flags, sizes: Sequence[int], generator: np.random.Generator
) -> list[Integers]:
    """The rows of each part, unstratified. A split that leaves a part one class is drawn again."""
    for _ in range(_SPLIT_ATTEMPTS):
        parts = np.split(generator.permutation(len(is_positive)), np.cumsum(sizes)[:-1])
        if all(0 < is_positive[rows].sum() < len(rows) for rows in parts):
            return parts
    raise InputError(
        f"Parts of {' and '.join(map(str, sizes))} cases cannot each hold both classes",
        "use more cases",
    )


def fitted_thresholds(rule: str, validation: Curve, costs: CostBatch) -> Floats:
    """The dashboard's own method, for every cost matrix at once."""
    return COMPARED[rule].thresholds(Cases.of_curve(validation), Settings(costs=costs[0]), costs)


def held_out_costs(rule: str, validation: Curve, test: Curve, costs: CostBatch) -> Floats:
    """For each matrix, the cost per test case of thresholds taken from the validation cases."""
    rates = zone_rates(test, *fitted_thresholds(rule, validation, costs))
    return expected_cost(rates, costs, test.prior)


def standard_error(values: Floats) -> Floats:
    """The standard error of the mean along the first axis; NaN for a single value."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    error: Floats = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    return error
