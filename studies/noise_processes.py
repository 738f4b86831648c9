"""Stationary and wandering noises beyond the linear ones in `chaostat.systems`.

Each takes a length and a `numpy.random.Generator`.
"""

import numpy as np
from numba import njit

from chaostat import systems

SETTLING = 1000


def autoregressive(n, rng, *coefficients):
    return systems.autoregressive(n, coefficients=coefficients, rng=rng)


def narrow_band(n, rng, period, radius):
    return autoregressive(n, rng, 2 * radius * np.cos(2 * np.pi / period), -(radius**2))


def unit_red(n, rng, correlation):
    """First-order autoregression of variance 1."""
    return autoregressive(n, rng, correlation) * np.sqrt(1 - correlation**2)


def with_gaps(x, rng):
    """Lose a twentieth of the samples singly, and a tenth in one stretch."""
    lost, start = rng.random(x.size) < 0.05, rng.integers(x.size)
    lost[start : start + x.size // 10] = True
    return np.where(lost, np.nan, x)


def fractional_gaussian(n, rng, hurst):
    """Exact fractional Gaussian noise, by embedding its covariance in a circle."""
    lags, power = np.arange(n + 1.0), 2 * hurst
    covariance = ((lags + 1) ** power - 2 * lags**power + np.abs(lags - 1) ** power) / 2
    gains = np.sqrt(np.fft.rfft(np.concatenate([covariance, covariance[-2:0:-1]])).real)
    return np.fft.irfft(gains * np.fft.rfft(rng.standard_normal(2 * n)))[:n]


def threshold(n, rng, below, above):
    """Each regime is (constant, coefficient of x[t - 1], of x[t - 2]); x[t - 1] < 0 is `below`."""
    shocks = rng.standard_normal(SETTLING + n)
    return _threshold(shocks, np.array([below, above], float))[SETTLING:]


def garch(n, rng, reaction, memory):
    return _garch(rng.standard_normal(SETTLING + n), reaction, memory)[SETTLING:]


@njit(cache=True)
def _threshold(x, regimes):
    for t in range(2, x.size):
        regime = regimes[0 if x[t - 1] < 0 else 1]
        x[t] += regime[0] + regime[1] * x[t - 1] + regime[2] * x[t - 2]
    return x


@njit(cache=True)
def _garch(x, reaction, memory):
    variance = 1.0
    for t in range(x.size):
        x[t] *= np.sqrt(variance)
        variance = 1 - reaction - memory + reaction * x[t] ** 2 + memory * variance
    return x
