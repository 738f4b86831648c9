"""The slope of a power law."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel


@kernel
def log_slopes(scales: Floats, curves: Floats, chosen: Floats) -> Floats:
    """For each curve and each row of 0s and 1s in `chosen`, the least-squares slope in logarithms.

    Points that are NaN or not positive are left out. Fewer than two points give NaN.
    """
    slopes, xs, ys = (
        np.empty((len(curves), len(chosen))),
        np.empty(scales.size),
        np.empty(scales.size),
    )
    for k in range(scales.size):
        xs[k] = np.log(scales[k] / scales[0])
    for row in range(len(curves)):
        for k in range(scales.size):
            ys[k] = np.log(curves[row, k]) if curves[row, k] > 0 else np.nan
        for fit in range(len(chosen)):
            count = sum_x = sum_y = sum_xx = sum_xy = 0.0
            for k in range(scales.size):
                if chosen[fit, k] and ys[k] == ys[k]:
                    count, sum_x, sum_y = count + 1, sum_x + xs[k], sum_y + ys[k]
                    sum_xx, sum_xy = sum_xx + xs[k] * xs[k], sum_xy + xs[k] * ys[k]
            slope = (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x)
            slopes[row, fit] = slope if count > 1 else np.nan
    return slopes
