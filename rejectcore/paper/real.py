"""Figures 7 and 8: the rules on twelve trained classifiers and four real data sets."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from rejectcore.core import Floats, Integers, inputs, roc
from rejectcore.paper import classifiers, protocol
from rejectcore.paper.lineup import CLASSIFIERS, FAMILY_OF, HIDDEN_UNITS, KERNELS, READINGS
from rejectcore.paper.provenance import versions
from rejectcore.paper.real_result import RULES, RealResult
from rejectcore.paper.running import Runner, Task
from rejectcore.paper.uci import DataSet

_MEASURES = ("auc", *RULES)
_EPOCHS_AS_LONG_AS_A_RUN = 5000  # of the other classifiers, roughly; for the progress bar


@dataclass(frozen=True, kw_only=True)
class RealSettings:
    """The settings of the experiment on real data. By default they are the paper's."""

    runs: int = protocol.RUNS
    epochs: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        inputs.whole_number(self.seed, "The seed", least=0)

    @property
    def label(self) -> str:
        is_full = self == RealSettings(seed=self.seed)
        kind = "The paper's settings" if is_full else "Quick trial, not the paper's settings"
        return (
            f"{kind}: {self.runs} hold-out runs, {self.epochs:,} epochs and "
            f"{protocol.MATRICES:,} cost matrices."
        )

    @staticmethod
    def quick(seed: int) -> "RealSettings":
        return RealSettings(runs=2, epochs=200, seed=seed)


def run_real(
    datasets: Sequence[DataSet],
    settings: RealSettings,
    runner: Runner | None = None,
    checkpoints: Path | None = None,
) -> RealResult:
    """Finished parts wait in `checkpoints`, for these very settings, data and versions only."""
    tasks: dict[str, Task] = {}
    labels: list[tuple[str, int, str, str]] = []
    # The long tasks come first, so that no worker is left alone with one at the end.
    for cases, reading in product(datasets, READINGS["MLP"]):
        name = cases.source.name
        tasks[f"{name}-{reading}"] = partial(_measure_mlps, cases, settings, reading)
        labels += product([name], range(settings.runs), CLASSIFIERS["MLP"], [reading])
    weights = dict.fromkeys(tasks, settings.runs * settings.epochs / _EPOCHS_AS_LONG_AS_A_RUN)
    for cases, run in product(datasets, range(settings.runs)):
        name = cases.source.name
        tasks[f"{name}-{run}"] = partial(_measure_others, cases, settings, run)
        for family in ("RBF network", "SVM"):
            labels += product([name], [run], CLASSIFIERS[family], READINGS[family])

    identity = repr((settings, [cases.digest for cases in datasets], versions()))
    folder = checkpoints and checkpoints / hashlib.sha256(identity.encode()).hexdigest()[:16]
    results = (runner or Runner()).run(tasks, folder, weights)
    if folder:
        shutil.rmtree(folder, ignore_errors=True)

    runs = pd.DataFrame(labels, columns=["dataset", "run", "classifier", "reading"])
    runs[list(_MEASURES)] = np.concatenate(list(results.values()))
    order = [*(cases.source.name for cases in datasets), *FAMILY_OF]
    runs = runs.sort_values(
        ["dataset", "classifier"], key=lambda names: names.map(order.index), ignore_index=True
    )
    return RealResult(runs)


def split_of(cases: DataSet, seed: int, run: int) -> list[Integers]:
    """The rows of the training, validation and test part. All classifiers get the same."""
    generator = protocol.generator_for("splits", seed, run)
    return protocol.random_split(cases.is_positive, cases.source.parts, generator)


def _measure_mlps(cases: DataSet, settings: RealSettings, reading: str) -> Floats:
    scores = classifiers.mlp_scores(
        cases.features,
        cases.is_positive,
        [split_of(cases, settings.seed, run)[0] for run in range(settings.runs)],
        reading=reading,
        epochs=settings.epochs,
        generator=protocol.generator_for("weights", settings.seed),
    )
    return np.concatenate(
        [_measure(cases, settings.seed, run, list(each)) for run, each in enumerate(scores)]
    )


def _measure_others(cases: DataSet, settings: RealSettings, run: int) -> Floats:
    training, *_ = split_of(cases, settings.seed, run)
    scaled = classifiers.standardised(cases.features, training)
    seed = int(protocol.generator_for("centres", settings.seed, run).integers(2**31))
    scores = [
        classifiers.rbf_network_scores(scaled, cases.is_positive, training, units, seed)
        for units in HIDDEN_UNITS
    ]
    for kernel in KERNELS:
        by_reading = classifiers.svm_scores(scaled, cases.is_positive, training, kernel)
        scores += [by_reading[reading] for reading in READINGS["SVM"]]
    return _measure(cases, settings.seed, run, scores)


def _measure(cases: DataSet, seed: int, run: int, scores: Sequence[Floats]) -> Floats:
    """For each classifier's scores, the test part's AUC and each rule's mean cost."""
    costs = protocol.random_costs(seed)
    _, *parts = split_of(cases, seed, run)
    measures = []
    for each in scores:
        validation, test = (roc(cases.is_positive[rows], each[rows]) for rows in parts)
        means = [protocol.held_out_costs(rule, validation, test, costs).mean() for rule in RULES]
        measures.append([test.auc, *means])
    return np.array(measures)
