"""What is left of a series' running sum, window by window, once a polynomial is taken out."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel
from chaostat._core.options import whole_number
from chaostat.measures.increments import (
    INDEPENDENT_ERRORS,
    SQUARE,
    error_correlations,
    increment_moments,
)

MOST_ORDER = 8
_CORRELATED_LAGS = 128
# The running sum is only this exact, as a share of its largest value.
_ROUND_OFF = 1e-14


def checked_scales(scales: Any, order: int) -> tuple[int, ...]:
    """Window lengths in ascending order. Floats that are whole numbers will do."""
    if np.ndim(scales) != 1:
        raise InputError(f"scales must list the lengths of the windows, not be {scales!r}.")
    whole = (int(s) if isinstance(s, float) and s.is_integer() else s for s in scales)
    chosen = sorted(
        {whole_number(f"At order {order}, a scale", s, order + 2, 10**9) for s in whole}
    )
    if len(chosen) < 2:
        raise InputError("A slope needs at least two different scales.")
    return tuple(chosen)


def curvatures(scale: int, order: int) -> Floats:
    """Orthonormal polynomials on a window, of degrees 2 to `order`, one a row."""
    if order < 2:
        return np.empty((0, scale))
    return _polynomials(scale, order)[2:]


def _polynomials(scale: int, order: int) -> Floats:
    """By the recurrence of Gram's polynomials."""
    times = np.arange(scale) - (scale - 1) / 2
    rows, before = np.zeros((order + 2, scale)), 0.0
    rows[1] = scale**-0.5
    for k in range(1, order + 1):
        norm = k / 2 * math.sqrt((scale**2 - k**2) / (4 * k**2 - 1))
        rows[k + 1], before = (times * rows[k] - before * rows[k - 1]) / norm, norm
    return rows[1:]


def rounding_variances(rows: Floats, steps: Floats, scales: tuple[int, ...], order: int) -> Floats:
    """The squared fluctuation of each row's rounding errors, at each scale."""
    variances, dwelling = _independent_errors(rows, steps, _response(scales, order, 1))
    for row in dwelling.tolist():
        # A series that dwells within a step makes errors that last.
        lags = np.arange(1, _CORRELATED_LAGS)
        squares = increment_moments(rows[row, None], lags[:16])[0, :, SQUARE] / steps[row] ** 2
        if squares[-1] < INDEPENDENT_ERRORS:
            squares = increment_moments(rows[row, None], lags)[0, :, SQUARE] / steps[row] ** 2
        correlations = np.minimum.accumulate(np.nan_to_num(error_correlations(squares)))
        response = _response(scales, order, squares.size + 1)[:, 1:]
        variances[row] += steps[row] ** 2 / 6 * (response @ correlations)
    return variances


@kernel
def _independent_errors(rows: Floats, steps: Floats, response: Floats) -> tuple[Floats, Ints]:
    """The variances if errors are uncorrelated, and the rows whose errors are not."""
    variances, lags = np.empty((len(rows), len(response))), np.empty(1, np.int64)
    dwelling, count, lags[0] = np.empty(len(rows), np.int64), 0, 1
    moments = increment_moments(rows, lags)
    for row in range(len(rows)):
        for k in range(len(response)):
            variances[row, k] = steps[row] ** 2 / 12 * response[k, 0]
        dwelling[count] = row
        count += moments[row, 0, SQUARE] < INDEPENDENT_ERRORS * steps[row] ** 2
    return variances, dwelling[:count]


@functools.lru_cache(maxsize=64)
def _response(scales: Sequence[int], order: int, lags: int) -> Floats:
    """What a unit of covariance at each lag adds to the squared fluctuation at each scale."""
    response = np.zeros((len(scales), lags))
    for row, scale in zip(response, scales, strict=True):
        tails = _polynomials(scale, order)[:, ::-1].cumsum(axis=1)
        for lag in range(min(lags, scale)):
            fitted = np.einsum("ij,ij", tails[:, lag:], tails[:, : scale - lag])
            row[lag] = ((scale - lag) * (scale - lag + 1) / 2 - fitted) / scale
    return response


@kernel(_nrt=False)
def running_sum(values: Floats, mean: float, profile: Floats) -> float:
    """Fill `profile`, and return the variance that is mere round-off."""
    total = largest = 0.0
    for t in range(values.size):
        if values[t] == values[t]:
            total += values[t] - mean
        profile[t] = total
        if abs(total) > largest:
            largest = abs(total)
    return (_ROUND_OFF * largest) ** 2


@kernel(_nrt=False, fastmath=True)
def window_variances(
    profile: Floats, stretches: Ints, times: Floats, curves: Floats, backwards: bool, out: Floats
) -> int:
    """Fill `out` for the windows laid from each stretch's start, or its end, and count them."""
    scale, count = curves.shape[1], np.uint64(0)
    middle, each, spread = (scale - 1) / 2, 1 / scale, 12 / (scale * (scale * float(scale) - 1))
    for stretch in range(len(stretches)):
        start, stop = stretches[stretch, 0], stretches[stretch, 1]
        start += (stop - start) % scale * backwards
        for first in range(start, stop - scale + 1, scale):
            y = profile[np.uint64(first) :]
            # Taking out the chord first leaves little to cancel below.
            base, slope = y[0], (y[np.uint64(scale - 1)] - y[0]) * (0.5 / middle)
            total = moment = squares = 0.0
            for t in range(scale):
                left = y[t] - base - slope * times[t]
                total += left
                moment += left * times[t]
                squares += left * left
            squares -= total * total * each + (moment - middle * total) ** 2 * spread
            for k in range(len(curves)):
                along = 0.0
                for t in range(scale):
                    along += (y[t] - base - slope * times[t]) * curves[k, t]
                squares -= along * along
            out[count] = squares * each
            count += np.uint64(1)
    return np.int64(count)  # type: ignore[return-value]
