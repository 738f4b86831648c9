"""Names for the array types that recur in signatures, and small helpers for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]

_MEDIAN_TO_SD = 1.4826


def typical_size(errors: Floats) -> float:
    """The errors' sd, read from their median so that a few hard places do not count."""
    sizes = np.sort(np.abs(errors), axis=None)  # NumPy sorts faster than it takes a median.
    if not sizes.size or np.isnan(sizes[-1]):
        return np.nan
    return float(_MEDIAN_TO_SD * (sizes[sizes.size // 2] + sizes[(sizes.size - 1) // 2]) / 2)


def stretches_of(marked: Bools) -> tuple[Ints, Ints]:
    """Where each stretch of true values starts, and where it stops."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return edges[::2], edges[1::2]


def marking(starts: Ints, stops: Ints, length: int) -> Bools:
    """The reverse of `stretches_of`. The stretches may overlap, and reach past the ends."""
    opened, closed = (
        np.bincount(at.clip(0, length), minlength=length + 1) for at in (starts, stops)
    )
    return np.cumsum(opened - closed)[:-1] > 0
