"""Shuffling a series."""

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.jit import kernel


def shuffled(values: Array, rng: np.random.Generator) -> Array:
    """Put the values in a random order, and leave the gaps where they are."""
    present = np.isfinite(values)
    if present.all():
        return _fisher_yates(values, rng.random(values.size))
    mixed = values.copy()
    mixed[present] = shuffled(values[present], rng)
    return mixed


@kernel
def _fisher_yates(values: Array, uniforms: Floats) -> Array:
    """Inside out. Drawing the numbers beforehand makes it faster than NumPy's."""
    mixed = np.empty(values.size, values.dtype)
    for t in range(values.size):
        place = np.uint64(np.int64(uniforms[t] * (t + 1)))
        mixed[t] = mixed[place]
        mixed[place] = values[t]
    return mixed
