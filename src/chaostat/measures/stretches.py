"""The stretches of a series between its gaps."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel


@kernel
def stretches_of(values: Floats) -> Ints:
    """The start and stop of each, one a row. Gaps are NaN."""
    gaps = 0
    for t in range(values.size):
        gaps += values[t] != values[t]
    bounds, count, start = np.empty((gaps + 1, 2), np.int64), 0, 0
    for t in range(values.size if gaps else 0):
        if values[t] != values[t]:
            bounds[count, 0], bounds[count, 1] = start, t
            count, start = count + (start < t), t + 1
    bounds[count, 0], bounds[count, 1] = start, values.size
    return bounds[: count + (start < values.size)]
