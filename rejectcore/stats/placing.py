"""Where each of very many numbers lies among a few thousand edges, without a search for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rejectcore.core.unsorted_class import chunks

_MOST_SEARCHED = 500_000
_KEY_BITS = 21


def places_among(edges: NDArray[Any], values: NDArray[Any], sign: int = 1) -> NDArray[np.int32]:
    """`edges.searchsorted(sign * values, "right")`.

    A table by a number's leading bits has the answer, unless an edge starts with the same bits.
    """
    if len(values) <= _MOST_SEARCHED:
        return np.asarray(edges.searchsorted(values * sign, "right"), np.int32)
    edge_keys = _keys(edges)
    gaps = np.diff(edge_keys, prepend=0, append=1 << _KEY_BITS)
    table = np.arange(len(gaps), dtype=np.min_scalar_type(-len(gaps))).repeat(gaps)
    table[edge_keys] = -1
    places = np.empty(len(values), np.int32)
    for chunk in chunks(len(values)):
        part = values[chunk] * sign
        found = table.take(_keys(part))
        unsure = np.flatnonzero((found < 0) | np.isnan(part))
        found[unsure] = edges.searchsorted(part[unsure], "right")
        places[chunk] = found
    return places


def _keys(values: NDArray[Any]) -> NDArray[np.int32]:
    """Whole numbers from 0 that never fall as the values rise."""
    with np.errstate(over="ignore"):
        keys = (values.astype(np.float32) + np.float32(0)).view(np.int32)  # no -0.0 is left
    keys ^= (keys >> 31) & np.int32(2**31 - 1)  # negative floats order the other way round
    return (keys >> (32 - _KEY_BITS)) + np.int32(1 << (_KEY_BITS - 1))
