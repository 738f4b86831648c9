"""A bounded sample of a series, from which the shape of its ties is learnt.

The series is read at steps of `delay`, one phase after another, so that an excerpt always has
delay 1. NaN separates its stretches.
"""

import functools
import math

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints

_STRETCH = 256
READ_WHOLE = 4096
_LONGEST = 2**21


def excerpt_size(length: int, dim: int, slow: bool = False) -> int:
    """How many values to take. A `slow` series, with mostly flat windows, says little in each."""
    least = max(40 * math.factorial(dim), 2**16 if slow else 4 * _STRETCH)
    size = min(max(least, min(length // 32, 2**18)), _LONGEST)
    return length if length <= max(2 * size, READ_WHOLE) else size


def excerpt_of(x: Array, size: int, delay: int) -> Floats:
    if delay == 1 and size == x.size:
        return as_floats(x)
    positions, breaks = excerpt_positions(x.size, size, delay)
    return as_floats(x[positions], breaks)


def excerpt_positions(length: int, size: int, delay: int) -> tuple[Ints, Ints]:
    """Return where each entry comes from, and which entries are only separators."""
    return (_remembered if size <= 2**16 else _positions)(length, size, delay)


def as_floats(values: Array, breaks: Array | None = None) -> Floats:
    """Copy values to floats that tie where they do, with NaN at the `breaks`."""
    if values.itemsize == 8 and values.dtype.kind != "f":
        if max(-int(values.min()), int(values.max())) > 2**53:
            values = values.view(np.uint64) - values.min().astype(np.uint64)
        if values.max() > 2**53:
            values = np.unique(values, return_inverse=True)[1]
    floats = values.astype(np.float64)
    if breaks is not None:
        floats[breaks] = np.nan
    return floats


def _positions(length: int, size: int, delay: int) -> tuple[Ints, Ints]:
    phase_length = -(-length // delay) + 1
    total = phase_length * delay
    if length == size:
        entries = np.arange(total - 1)
    else:
        stretches = size // _STRETCH
        stride, order = total // stretches, np.arange(stretches)
        # Uneven starts keep the stretches from falling in step with a cycle of the series.
        shifts = (order * 0.6180339887 % 1 * (stride - _STRETCH)).astype(np.int64)
        entries = ((order * stride + shifts)[:, None] + np.arange(_STRETCH)).ravel()
    positions = entries if delay == 1 else entries // phase_length + entries % phase_length * delay
    outside = positions >= length
    if length > size:
        outside[::_STRETCH] = True
    return np.where(outside, 0, positions), np.flatnonzero(outside)


_remembered = functools.lru_cache(maxsize=8)(_positions)
