"""Block bootstraps, and the choice of their block length."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.options import whole_number
from chaostat.profile.timescale import autocorrelation
from chaostat.recording.grid import unit_scale


@dataclass(frozen=True, eq=False)
class Blocks:
    """Draws stretches of `series`, read as a circle, and joins them."""

    series: Array
    block_length: int = 1
    stationary: bool = False
    """Whether the lengths are geometric with mean `block_length`, or all equal to it."""

    def __call__(self, rng: np.random.Generator) -> Array:
        return self.draw(rng, self.series.size)

    def draw(self, rng: np.random.Generator, length: int) -> Array:
        return self.series.take(self._positions(rng, length), mode="wrap")

    def _positions(self, rng: np.random.Generator, length: int) -> Ints:
        if self.block_length == 1:
            return rng.integers(self.series.size, size=length)
        if self.stationary:
            joins = np.append(0, 1 + np.flatnonzero(rng.random(length - 1) * self.block_length < 1))
        else:
            joins = np.arange(0, length, self.block_length)
        shifts = rng.integers(self.series.size, size=joins.size) - joins
        return np.repeat(shifts, np.diff(joins, append=length)) + np.arange(length)


def block_bootstrap(
    series: Array, *, stationary: bool = False, block_length: int | None = None
) -> Blocks:
    """Prepare the circular block bootstrap or the stationary one."""
    if block_length is None:
        block_length = best_block_length(unit_scale(series).values, stationary=stationary)
    block_length = whole_number("block_length", block_length, most=series.size // 2)
    return Blocks(series, block_length, stationary)


def best_block_length(values: Floats, *, stationary: bool = False) -> int:
    """The length that best estimates the variance of the mean (Politis and White's rule)."""
    n = values.size
    longest = max(1, math.floor(min(3 * math.sqrt(n), n / 3)))
    quiet_run = max(5, math.ceil(math.log10(n)))
    last_lag = min(math.ceil(math.sqrt(n)) + quiet_run, n - 1)
    correlations = autocorrelation(values[:, None], min(last_lag + quiet_run, n - 1))
    quiet = np.abs(correlations[1:]) < 2 * math.sqrt(math.log10(n) / n)
    runs = np.flatnonzero(np.convolve(quiet, np.ones(quiet_run), "valid") == quiet_run)
    window = min(2 * max(runs[0], 1), last_lag) if runs.size else last_lag
    lags = np.arange(1, window + 1)
    tapered = np.minimum(1, 2 * (1 - lags / window)) * correlations[lags]
    bias, variance = 2 * lags @ tapered, (1 + 2 * tapered.sum()) ** 2
    cube = (1 if stationary else 1.5) * n * bias**2 / max(variance, 1e-300)
    return max(1, round(min(float(cube) ** (1 / 3), longest)))
