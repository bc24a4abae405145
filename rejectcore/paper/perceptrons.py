"""Many small multi-layer perceptrons, trained side by side by plain back-propagation.

Trained one at a time, networks this small spend nearly all their time in Python. Here the first
axis of every array is the hold-out run, and a run's networks lie beside each other in its matrices.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rejectcore.core import Flags, Floats


@dataclass(frozen=True, eq=False)
class Perceptrons:
    """One hidden layer of logistic units and one logistic output each. Training changes them."""

    hidden_weights: Floats  # (runs, features + 1, units of all networks); the bias comes last
    output_weights: Floats  # (runs, units, networks); 0 where the unit is another network's
    output_biases: Floats  # (runs, 1, networks)
    owns: Flags  # (units, networks)

    @staticmethod
    def random(
        runs: int, features: int, sizes: Sequence[int], generator: np.random.Generator
    ) -> "Perceptrons":
        owns = np.repeat(np.eye(len(sizes), dtype=np.bool_), sizes, axis=0)
        return Perceptrons(
            generator.uniform(-0.5, 0.5, (runs, features + 1, len(owns))),
            generator.uniform(-0.5, 0.5, (runs, *owns.shape)) * owns,
            generator.uniform(-0.5, 0.5, (runs, 1, len(sizes))),
            owns,
        )

    def probabilities(self, features: Floats) -> Floats:
        """Probabilities of shape (runs, cases, networks), from (runs, cases, features)."""
        hidden = expit(_with_ones(features) @ self.hidden_weights)
        outputs: Floats = expit(hidden @ self.output_weights + self.output_biases)
        return outputs

    def train(
        self,
        features: Floats,
        is_positive: Flags,
        *,
        epochs: int,
        rate: float,
        batch: int,
        generator: np.random.Generator | None = None,
    ) -> None:
        """Each step moves by `rate` times the log loss's gradient, summed over `batch` cases.

        With a generator, the cases are shuffled before each epoch.
        """
        values, targets = _with_ones(features), is_positive[..., None].astype(np.float64)
        cases = values.shape[1]
        for _ in range(epochs):
            if generator is not None:
                order = generator.permutation(cases)
                values, targets = values.take(order, axis=1), targets.take(order, axis=1)
            for start in range(0, cases, batch):
                rows = slice(start, start + batch)
                self._step(values[:, rows], targets[:, rows], rate)

    def _step(self, values: Floats, targets: Floats, rate: float) -> None:
        hidden = _logistic_in_place(values @ self.hidden_weights)
        outputs = _logistic_in_place(hidden @ self.output_weights + self.output_biases)
        output_errors = rate * (outputs - targets)
        hidden_errors = output_errors @ self.output_weights.mT
        hidden_errors *= hidden
        hidden_errors *= 1 - hidden
        self.output_weights[...] -= (hidden.mT @ output_errors) * self.owns
        self.output_biases[...] -= np.ones((1, values.shape[1])) @ output_errors
        self.hidden_weights[...] -= values.mT @ hidden_errors


def _with_ones(features: Floats) -> Floats:
    return np.concatenate([features, np.ones((*features.shape[:-1], 1))], axis=-1)


def _logistic_in_place(values: Floats) -> Floats:
    """Through tanh, which NumPy vectorises. Gradients do not need the far tails' digits."""
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values
