"""Data that needs no file: the paper's simulation, the shipped examples, and plain arrays."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rejectcore.analysis.result import Simulation
from rejectcore.core import inputs
from rejectcore.core.curve import roc
from rejectcore.io.dataset import Dataset, Rows
from rejectcore.locations import DATA_FOLDER
from rejectcore.stats.scenario import GaussianScenario

_FRESH_CASES_PER_CLASS = 50_000
_LABEL = "label"  # the column of 0 and 1 in every example


def dataset_of(name: str, labels: ArrayLike, scores: ArrayLike, **names: Any) -> Dataset:
    """From 0/1 labels and scores; `names` are further fields of `Dataset`."""
    dataset = Dataset(name, roc(labels, scores), **names)
    columns = {dataset.score_name: inputs.numbers(scores, "scores")}
    return replace(dataset, rows=Rows(inputs.positive_flags(labels), columns))


@lru_cache(maxsize=8)
def simulate(scenario: GaussianScenario) -> tuple[Dataset, Simulation]:
    """The sample to fit on, and fresh cases to cost on."""
    fresh = roc(*scenario.sample(1, per_class=_FRESH_CASES_PER_CLASS))
    return dataset_of("Simulated Gaussian scores", *scenario.sample()), Simulation(scenario, fresh)


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    file: str
    score: str


def _credit(title: str, model: str, score: str) -> Example:
    story = f"Out-of-fold scores of {model} for 1,000 real loans; 1 is a bad risk."
    story += " Data: H. Hofmann, CC BY 4.0."
    return Example(f"Credit: {title}", story, "credit_scores.csv", score)


EXAMPLES = {
    "lecture": Example(
        "The lecture's 20 cases",
        "Ten positives and ten negatives, from Fawcett's introduction to ROC analysis.",
        "lecture_cases.csv",
        "score",
    ),
    "calibrated": _credit("well calibrated", "a logistic regression", "logistic"),
    "overconfident": _credit("over-confident", "naive Bayes", "naive_bayes"),
    "margin": _credit("SVM margin", "a support vector machine", "svm_margin"),
}


@lru_cache(maxsize=len(EXAMPLES))
def example_dataset(key: str) -> Dataset:
    example = EXAMPLES[key]
    table = np.genfromtxt(DATA_FOLDER / example.file, delimiter=",", names=True)
    # The file's other models come along, for Validate to compare.
    others = [name for name in table.dtype.names or () if name not in (_LABEL, example.score)]
    scores = {name: table[name].copy() for name in (example.score, *others)}
    return Dataset(
        example.title,
        roc(table[_LABEL], scores[example.score]),
        Rows(table[_LABEL] == 1, scores),
        score_name=example.score,
        label_name=_LABEL,
        negative_name="0",
        positive_name="1",
    )
