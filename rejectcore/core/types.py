"""Names for the array types and the small vocabularies that every layer shares."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]  # float32 stays float32, which sorts twice as fast

Direction = Literal["higher", "lower"]
# What a score means. Chow's rule needs one of the first three.
Scale = Literal["probability", "percent", "likelihood_ratio", "raw"]
# What a file's numbers are. The last two become probabilities as they are read.
WrittenScale = Literal[
    "probability", "percent", "likelihood_ratio", "raw", "logit", "log_probability"
]

# Long work reports the share that is done, from 0 to 1.
Progress = Callable[[float], None]


def other_way(direction: Direction) -> Direction:
    return "lower" if direction == "higher" else "higher"
