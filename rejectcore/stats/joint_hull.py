"""The hull around several models' ROC curves, and which model owns each part of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejectcore.core import Curve, Floats
from rejectcore.core.hull import monotone_chain


@dataclass(frozen=True, eq=False)
class JointHull:
    """Vertices from (0, 0) to (1, 1). For any costs, the best threshold is at one of them."""

    fpr: Floats
    tpr: Floats
    owners: list[frozenset[int]]  # the models that reach each vertex; none for the two ends

    def parts(self, model: int) -> list[slice]:
        """The runs of vertices that one model reaches."""
        owned = [model in owners for owners in self.owners]
        edges = np.flatnonzero(np.diff(owned)) + 1
        return [slice(int(start), int(end)) for start, end in edges.reshape(-1, 2)]


def joint_hull(curves: Sequence[Curve]) -> JointHull:
    """The convex hull of several curves on the same cases, whose masses share their units."""
    width, height = curves[0].sides.negatives.mass, curves[0].sides.positives.mass
    reached: dict[tuple[int, int], set[int]] = {}
    for model, curve in enumerate(curves):
        cuts = curve.hull.cuts
        for x, y in zip(cuts.negative_mass.tolist(), cuts.positive_mass.tolist(), strict=True):
            # Weights summed in another order may differ in scale by a factor of two.
            point = (x * width // cuts.negatives.mass, y * height // cuts.positives.mass)
            reached.setdefault(point, set()).add(model)
    points = sorted(reached)
    chain = monotone_chain([x for x, _ in points], [y for _, y in points])
    vertices = [points[index] for index in reversed(chain)]
    owners = [frozenset(reached[vertex]) for vertex in vertices[1:-1]]
    fpr, tpr = np.array([((width - x) / width, (height - y) / height) for x, y in vertices]).T
    return JointHull(fpr, tpr, [frozenset(), *owners, frozenset()])
