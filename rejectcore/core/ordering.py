"""Sorts scores whose rows must be known afterwards, in about two thirds of `argsort`'s time."""

import numpy as np

from rejectcore.core.types import Integers, Scores

_SAMPLE = 1024


def sorted_with_order(values: Scores) -> tuple[Integers, Scores]:
    """The rows by ascending score, and their scores. None may be NaN.

    Sorting numbers is quicker than sorting indices, so the row rides in a score's last bits.
    """
    row_bits = len(values).bit_length()
    if _suits_argsort(_leading_bits(values[:: len(values) // _SAMPLE + 1], row_bits)):
        order = values.argsort()
        return order, values.take(order)
    keys = _leading_bits(values, row_bits)
    keys |= np.arange(len(values))
    keys.sort()
    keys &= (1 << row_bits) - 1
    ascending = values.take(keys)
    if (ascending[1:] >= ascending[:-1]).all():
        return keys, ascending
    mended = ascending.argsort(kind="stable")  # which is quick where little is out of order
    return keys.take(mended), ascending.take(mended)


def _leading_bits(values: Scores, dropped: int) -> Integers:
    keys = values.astype(np.float64).view(np.int64)
    keys ^= (keys >> 63) & np.int64(2**63 - 1)  # negative floats order the other way round
    keys &= -1 << dropped
    return keys


def _suits_argsort(sample: Integers) -> bool:
    """Whether `argsort` is quicker: on scores that are already in order, or mostly tied."""
    return bool((sample[1:] >= sample[:-1]).all()) or len(np.unique(sample)) < len(sample) / 4
