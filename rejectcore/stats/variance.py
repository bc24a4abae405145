"""The one variance of a held-out cost or saving, whether it comes from counts or from losses.

It has three parts: the spread of the losses that were seen; one more error in each class, for
errors too rare to have been seen; and the selection variance of any rule that searched for
its thresholds.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import stdtrit

from rejectcore.core import Floats

LEVEL = 0.95
# Set so that the variance matches the squared error in simulations; see docs/validation.md.
_SELECTION_FACTOR = 0.7


def held_out_variance(
    spread: Any, unseen: Any, searches: Iterable[Any], can_err: Any = True
) -> Any:
    """The variance of a held-out cost or saving, from its three parts.

    `searches` has the spread of each searching rule's own cost, times its factor cubed. The folds
    share most of their cases, and so a chance dip in the cost. Like any minimum of a noisy curve,
    its depth grows as the cube root of the errors seen. Rules that review every case cannot err,
    seen or unseen.
    """
    selection_variance = sum(
        _SELECTION_FACTOR * own ** (2 / 3) * unseen ** (1 / 3) for own in searches
    )
    return spread + (unseen + selection_variance) * can_err


def heaviness(sizes: Floats) -> float:
    """How much more than Kish's mean weight the cases weigh that carry the variance.

    Rare errors may fall on just the cases that were sampled thinly, or that have the largest
    amounts, and so weigh most.

    >>> heaviness(np.ones(5))
    1.0
    """
    if not sizes.any():
        return 1.0
    shares = sizes / sizes.max()
    return float((shares**3).sum() * shares.sum() / (shares @ shares) ** 2)


def margin_of(variance: Any, units: int, among: int = 1) -> Any:
    """Half the width of the interval, which holds for the best-looking one `among` so many."""
    return stdtrit(units - 1, 1 - (1 - LEVEL) / (2 * among)) * np.sqrt(variance)
