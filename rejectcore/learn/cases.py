"""Cases few enough to look at one by one."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rejectcore.core import Cases, Floats
from rejectcore.io.meaning.examples import example_cases


def of_classes(positives: ArrayLike, negatives: ArrayLike) -> Cases:
    scores = np.concatenate([positives, negatives], dtype=np.float64)
    return Cases(np.arange(len(scores)) < np.size(positives), scores)


class ByClass(NamedTuple):
    positives: Floats
    negatives: Floats


def by_class(cases: Cases) -> ByClass:
    """Each class's scores, from the highest."""
    return ByClass(
        *(np.sort(cases.scores[cases.is_positive == label])[::-1] for label in (True, False))
    )


@cache
def lecture_cases() -> Cases:
    """The 20 cases of Fawcett (2006), from the highest score."""
    lecture = example_cases("lecture")
    return Cases(lecture.is_positive, lecture.scores)
