"""Trains the paper's classifiers. Each sees the training part alone, and scores every case."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rejectcore.core import Flags, Floats, Integers, roc
from rejectcore.paper.lineup import HIDDEN_UNITS
from rejectcore.paper.perceptrons import Perceptrons
from rejectcore.stats.calibration import fit_calibrator

_LEARNING_RATE = 0.01
_CASES_A_STEP = 32
_PLATT_FOLDS = 5
_KERNELS: dict[str, dict[str, Any]] = {
    "linear": {"kernel": "linear"},
    "polynomial": {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 1.0},
    "RBF": {"kernel": "rbf", "gamma": 0.5},  # 1 / (2σ²) with σ = 1
    "sigmoid": {"kernel": "sigmoid", "gamma": 0.01, "coef0": 0.0},
}


def standardised(features: Floats, training: Integers) -> Floats:
    """All cases, filled in and scaled by the training cases' medians, means and deviations."""
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    scaled: Floats = steps.fit(features[training]).transform(features)
    return scaled


def mlp_scores(
    features: Floats,
    is_positive: Flags,
    trainings: Sequence[Integers],
    *,
    reading: str,
    epochs: int,
    generator: np.random.Generator,
) -> Floats:
    """The networks' scores, of shape (runs, sizes, cases). All runs at once is far quicker."""
    scaled = np.array([standardised(features, rows) for rows in trainings])
    values = np.array([each[rows] for each, rows in zip(scaled, trainings, strict=True)])
    labels, cases = is_positive[np.array(trainings)], values.shape[1]
    networks = Perceptrons.random(len(trainings), features.shape[1], HIDDEN_UNITS, generator)
    if reading == "per_case":
        networks.train(
            values,
            labels,
            epochs=epochs,
            rate=_LEARNING_RATE,
            batch=_CASES_A_STEP,
            generator=generator,
        )
    else:
        networks.train(values, labels, epochs=epochs, rate=_LEARNING_RATE / cases, batch=cases)
    return networks.probabilities(scaled).mT


def rbf_network_scores(
    scaled: Floats, is_positive: Flags, training: Integers, units: int, seed: int
) -> Floats:
    """Gaussian units at k-means centres, under a least-squares output that is clipped to [0, 1].

    All units have one width: the root mean square distance from a case to its nearest centre.
    """
    clusters = KMeans(units, n_init=10, random_state=seed).fit(scaled[training])
    squared_width = clusters.inertia_ / len(training)
    distances = cdist(scaled, clusters.cluster_centers_, "sqeuclidean")
    design = np.column_stack([np.exp(-distances / (2 * squared_width)), np.ones(len(scaled))])
    weights, *_ = np.linalg.lstsq(design[training], is_positive[training].astype(np.float64))
    scores: Floats = np.clip(design @ weights, 0, 1)
    return scores


def svm_scores(
    scaled: Floats, is_positive: Flags, training: Integers, kernel: str
) -> dict[str, Floats]:
    """One machine's margins as probabilities, by each reading."""
    machine = SVC(C=1.0, **_KERNELS[kernel])
    values, labels = scaled[training], is_positive[training]
    margins = machine.fit(values, labels).decision_function(scaled)
    # A machine's margins on its own training cases are too wide to calibrate on.
    unseen = cross_val_predict(machine, values, labels, cv=_PLATT_FOLDS, method="decision_function")
    return {
        "logistic": expit(margins),
        "clipped": np.clip((margins + 1) / 2, 0, 1),
        "platt": fit_calibrator(roc(labels, unseen), "raw").probabilities(margins),
    }
