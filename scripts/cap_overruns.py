"""How often a cap on review is exceeded on new cases, and how much of the capacity is used.

Each trial fits a rule with a cap on cases drawn with replacement from a file of real scores. The
whole file is then the population, so the share that the rule reviews there is exact.
Run: python scripts/cap_overruns.py FOLDER [TRIALS] [DESIGN ...]

FOLDER holds adult.parquet, bank.parquet, lending_club.csv, cifar10_probs.csv.gz and
mmlu_llama13b.csv.
"""

import sys
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rejectcore.analysis.settings import Settings
from rejectcore.core.cases import Cases
from rejectcore.core.rule import REJECT

SIZES, CAPS = (300, 1000, 3000, 10_000), (0.05, 0.1)
# Review is so cheap that every rule would take more of it than the cap allows.
COSTS = {"fp": 5, "fn": 20, "reject": 0.5}
BY_AMOUNT = {"fp": 100, "fp_per_amount": 0.05, "fn_per_amount": 0.7, "fn": 0, "reject": 20}


class Design(NamedTuple):
    populations: list[Cases]
    options: dict[str, Any]


def designs(folder: Path) -> dict[str, Design]:
    files = [pd.read_parquet(folder / f"{name}.parquet") for name in ("adult", "bank")]

    def of_models(*models: str, decimals: int = 20) -> list[Cases]:
        return [
            Cases(file["label"].to_numpy(bool), file[model].to_numpy(float).round(decimals))
            for file, model in product(files, models)
        ]

    distinct = of_models("logistic", "boosting")
    tied = of_models("knn", "forest") + of_models("logistic", decimals=2)
    loans = pd.read_csv(folder / "lending_club.csv")
    amounts = {"amount": loans["amount"].to_numpy(float)}
    lending = [Cases(loans["bad"].to_numpy(bool), loans["score"].to_numpy(), amounts)]
    deferring = {"defer": True, "error": 10, "reject": 0.5}
    return {
        "Blended rule": Design(distinct, COSTS),
        "ROC rule": Design(distinct, COSTS | {"rule": "roc"}),
        "A row of the menu": Design(distinct, {"miss_weight": 5}),
        "Table by amount": Design(lending, BY_AMOUNT),
        "Pair by amount": Design(lending, BY_AMOUNT | {"rule": "roc"}),
        "Answer or defer": Design(list(_answers(folder)), deferring),
        "Blended rule, tied scores": Design(tied, COSTS),
        "ROC rule, tied scores": Design(tied, COSTS | {"rule": "roc"}),
    }


def _answers(folder: Path) -> Iterator[Cases]:
    """A right answer is the positive class, and the confidence is the score."""
    images = pd.read_csv(folder / "cifar10_probs.csv.gz")
    shares = images.drop(columns="label")
    is_right = shares.idxmax(axis=1) == "prob_" + images["label"]
    yield Cases(is_right.to_numpy(bool), shares.max(axis=1).to_numpy())
    questions = pd.read_csv(folder / "mmlu_llama13b.csv")
    yield Cases(questions["correct"].to_numpy(bool), questions["confidence"].to_numpy())


def capacity_used(design: Design, size: int, trials: int, **options: Any) -> list[float]:
    """For each trial, the share of the population in review, divided by the cap."""
    generator, used = np.random.default_rng(size), []
    for population, cap in islice(cycle(product(design.populations, CAPS)), trials):
        rows = generator.integers(len(population.scores), size=size)
        columns = {role: values[rows] for role, values in population.columns.items()}
        sample = Cases(population.is_positive[rows], population.scores[rows], columns)
        settings = Settings.of(design.options | options | {"max_reject_rate": cap})
        rule: Any = settings.method.fit(sample, settings)
        amounts = [population.amounts] if hasattr(rule, "starts") else []
        used.append(float(np.mean(rule.decide(population.scores, *amounts) == REJECT)) / cap)
    return used


def show(folder: Path, trials: int, names: list[str], **options: Any) -> None:
    titles = " | ".join(f"{size:,} cases" for size in SIZES)
    print(f"| exceeded, capacity used | {titles} |\n{'|---' * (1 + len(SIZES))}|")
    for name, design in designs(folder).items():
        if not names or name in names:
            runs = (np.array(capacity_used(design, size, trials, **options)) for size in SIZES)
            cells = " | ".join(f"{np.mean(used > 1):.1%}, {used.mean():.0%}" for used in runs)
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    show(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 720, sys.argv[3:])
