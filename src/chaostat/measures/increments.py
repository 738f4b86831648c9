"""The moments of a series' increments, and how much of their variance is due to rounding."""

import functools

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel
from chaostat.measures.stretches import stretches_of

COUNT, ABSOLUTE, SQUARE, CUBE = range(4)
"""The last axis of `increment_moments`: how many increments there are, and three means."""
INDEPENDENT_ERRORS = 0.6
"""From this mean square increment on, in squared steps, rounding errors are uncorrelated."""


@kernel
def increment_moments(rows: Floats, lags: Ints) -> Floats:
    """For each row and lag, the moments of `x[t + lag] - x[t]`, never across a gap."""
    moments = np.zeros((len(rows), lags.size, 4))
    for row in range(len(rows)):
        stretches = stretches_of(rows[row])
        for stretch in range(len(stretches)):
            x = rows[row, stretches[stretch, 0] : stretches[stretch, 1]]
            for k in range(lags.size):
                _add_moments(x, lags[k], moments[row, k])
        for k in range(lags.size):
            for moment in range(ABSOLUTE, CUBE + 1):
                moments[row, k, moment] /= moments[row, k, COUNT]
    return moments


@kernel(_nrt=False, fastmath=True)
def _add_moments(x: Floats, lag: int, sums: Floats) -> None:
    later = x[lag:]
    absolute = square = cube = 0.0
    for t in range(later.size):
        change = later[t] - x[t]
        absolute += abs(change)
        square += change * change
        cube += change * change * change
    sums[COUNT] += later.size
    sums[ABSOLUTE] += absolute
    sums[SQUARE] += square
    sums[CUBE] += cube


def error_correlations(mean_squares: Floats) -> Floats:
    """The correlation of two samples' rounding errors, given the mean square of their difference.

    That is in squared steps, as measured after rounding, which adds (1 - correlation) / 6 to it.
    Samples closer than a step err alike. Their true differences are taken to be Gaussian.
    """
    return np.interp(mean_squares, *_correlation_curve(), right=0.0)


def unrounded_mean_squares(mean_squares: Floats, steps: Floats) -> Floats:
    """Take rounding's share out of mean square increments. A step of 0 changes nothing."""
    squares = np.where(steps > 0, steps, 1.0) ** 2
    return mean_squares - steps**2 / 6 * (1 - error_correlations(mean_squares / squares))


@functools.cache
def _correlation_curve() -> tuple[Floats, Floats]:
    # The error is a sawtooth of the value, and a Gaussian difference damps each of its harmonics.
    variances, harmonics = np.linspace(0, 0.7, 141)[:, None] ** 2, np.arange(1, 201)
    terms = np.exp(-2 * np.pi**2 * harmonics**2 * variances) / harmonics**2
    correlations = np.r_[1, 6 / np.pi**2 * terms[1:].sum(axis=1)]
    return variances[:, 0] + (1 - correlations) / 6, correlations
