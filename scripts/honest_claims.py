"""How often two kinds of claim are false: a chosen model's promise, and a saving by amount.

Run: python scripts/honest_claims.py FOLDER [DRAWS]
FOLDER has Parquet files with a column `label` and a column of decimal scores for each model.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core.cases import Cases
from rejectcore.core.outcome import rule_rates
from rejectcore.methods import PAIR, TABLE
from rejectcore.stats.amount_losses import Losses

TARGET = 0.9
AMOUNT_COSTS = {"fn_per_amount": 1.0, "fp": 5.0, "fp_per_amount": 0.1, "reject": 2.0}


def missed_promises(frame: pd.DataFrame, rows: int, draws: int) -> dict[str, float]:
    """The share of draws in which the model with the smallest grey zone misses each target."""
    labels, generator = frame.label.to_numpy() == 1, np.random.default_rng(0)
    models = [frame[name].to_numpy(float) for name in frame.select_dtypes("float")]
    wholes = [Cases(labels, scores).curve for scores in models]
    settings = Settings.of({"sensitivity": TARGET, "specificity": TARGET})
    missed = Counter({"sensitivity": 0, "specificity": 0})
    for _ in range(draws):
        drawn = generator.integers(len(labels), size=rows)
        results = [
            analyse(Cases(labels[drawn], scores[drawn], chosen_among=len(models)), settings).chosen
            for scores in models
        ]
        best = int(np.argmin([result.reject_rate for result in results]))
        rates = rule_rates(results[best].pair, wholes[best])
        missed["sensitivity"] += int(1 - rates[1, 0] < TARGET)
        missed["specificity"] += int(1 - rates[0, 2] < TARGET)
    return {name: count / draws for name, count in missed.items()}


def simulated_payments(rows: int, spread: float, generator: np.random.Generator) -> Cases:
    """2% fraud, exact probabilities, and log-normal amounts whose logarithm has this spread."""
    labels = generator.random(rows) < 0.02
    scores = expit(2 * (generator.standard_normal(rows) + 2 * (labels - 0.5)) + logit(0.02))
    return Cases(labels, scores, {"amount": generator.lognormal(4, spread, rows).round(2)})


def savings_by_amount(spread: float, rows: int, draws: int) -> Counter[str]:
    """How many draws cannot tell the table's saving, cover it, and give way to a dearer pair."""
    generator, settings = np.random.default_rng(0), Settings.of(AMOUNT_COSTS)
    assert settings.amount_costs is not None
    population, found = simulated_payments(500_000, spread, generator), Counter[str]()
    for _ in range(draws):
        analysis = analyse(simulated_payments(rows, spread, generator), settings)
        rules = {key: analysis.results[key].rule for key in (TABLE.key, PAIR.key)}
        truth = Losses.of(rules, population, settings.amount_costs, None)
        true_saving = truth.mean(PAIR.key) - truth.mean(TABLE.key)
        found["dearer pair"] += analysis.settings.kind == PAIR.key and true_saving > 0
        evidence = replace(analysis, settings=replace(settings, rule=TABLE.key)).hold_out()
        if evidence.dominant_cases:
            found["cannot tell"] += 1
        else:
            saving = evidence.saving(TABLE.key, PAIR.key)
            found["covered" if saving.low <= true_saving <= saving.high else "missed"] += 1
    return found


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 200
    for path in sorted(Path(sys.argv[1]).glob("*.parquet")):
        print(path.stem, missed_promises(pd.read_parquet(path), 1000, count), flush=True)
    for sigma in (0.5, 1.0, 1.5, 2.0):
        print(f"amounts with spread {sigma}", dict(savings_by_amount(sigma, 3000, count)))
