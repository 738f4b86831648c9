"""The pace of a series: its autocorrelation, its cycle, and whether it is smooth like a flow."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.vectors import delay_vectors, spread, unbroken_starts

# A sinusoid's autocorrelation falls to this level after a tenth of its period.
_LEVEL = 0.8
_ROUGHNESS_WINDOW = 13
_PIECES, _SHORTEST_PIECE, _LONGEST_PIECE = 7, 200, 50_000


@dataclass(frozen=True)
class Timescale:
    cycle: float
    """The period, in samples, of the sinusoid whose autocorrelation falls as fast."""
    roughness: float
    """The standard deviation, over the series' own, of the part that no smooth curve explains."""

    @property
    def is_flow(self) -> bool:
        """Whether values between the samples can be interpolated."""
        return not self.may_be_map or (self.cycle >= 5.5 and self.roughness < 0.25)

    @property
    def may_be_map(self) -> bool:
        return self.cycle < 20

    @property
    def theiler(self) -> int:
        """How long successive states stay near each other merely by being successive."""
        return max(round(self.cycle), 4)


def timescale(values: Floats) -> Timescale:
    """Measure channels of shape (samples, channels)."""
    return Timescale(_period(values), _roughness(values))


def _period(values: Floats) -> float:
    correlation = autocorrelation(values, min(64, len(values) // 2))
    if correlation[0] < 1:  # Nothing varies.
        return 1.0
    level = _LEVEL * _smooth_share(correlation)
    if _cycle(correlation, level) > 2 * len(correlation):
        correlation = autocorrelation(values, len(values) // 2)
    cycle = _cycle(correlation, level)
    return min(cycle, 2 * _ripple(correlation[: int(cycle / 2) + 1], len(values)))


def _smooth_share(correlation: Floats) -> float:
    """White noise on a slow signal lowers every lag but the first by one factor."""
    start = correlation[1:6]
    if len(start) < 5 or start[0] < 0.1 or np.abs(np.diff(start)).max() > 0.05 * start[0] + 0.02:
        return 1.0
    return float(min((4 * start[0] - start[1]) / 3, 1))


def _ripple(correlation: Floats, samples: int) -> float:
    """The period of a fast oscillation that rides on slow changes, as in a double scroll.

    The autocorrelation falls fastest a quarter of that period in, and then levels off.
    """
    falls = -np.diff(correlation[1:])
    jitter = 6 * (1 - _smooth_share(correlation)) / math.sqrt(samples)  # What noise can add.
    levelled = (falls + jitter < 0.3 * np.maximum.accumulate(falls)) & (np.cumsum(falls) > 0.04)
    if not levelled.any():
        return math.inf
    first = int(np.argmax(levelled))
    return max(4 * (int(np.argmax(falls[: first + 1])) + 1.5), 2 * (first + 1.5))


def autocorrelation(values: Floats, lags: int) -> Floats:
    """The autocorrelation at lags 0 to `lags`, averaged over channels, skipping gaps."""
    gaps = np.isnan(values[:, 0])
    centred = values - values[~gaps].mean(axis=0)
    centred[gaps] = 0
    products = sum(_lagged_products(column, lags) for column in centred.T)
    if gaps.any():
        pairs = np.rint(_lagged_products(1.0 - gaps, lags))
        products *= (len(values) - np.arange(lags + 1)) / np.maximum(pairs, 1)
    products = np.asarray(products)
    return products / max(products[0], 1e-300)


def _lagged_products(column: Floats, lags: int) -> Floats:
    if lags <= 128:
        return np.correlate(np.append(column, np.zeros(lags)), column)
    size = 1 << (len(column) + lags).bit_length()
    return np.fft.irfft(np.abs(np.fft.rfft(column, size)) ** 2)[: lags + 1]


def _cycle(correlation: Floats, level: float) -> float:
    below = np.flatnonzero(correlation < level)
    lag = float(len(correlation))
    if below.size:
        before, after = np.arccos(np.clip(correlation[below[0] - 1 : below[0] + 1], -1, 1))
        lag = below[0] - 1 + (math.acos(level) - before) / (after - before)
    return float(2 * math.pi * lag / math.acos(_LEVEL))


def _roughness(values: Floats) -> float:
    rows = spread(unbroken_starts(values, _ROUGHNESS_WINDOW), 4000)
    if len(rows) < 2 * _ROUGHNESS_WINDOW:
        return 1.0
    least = total = 0.0
    for column in values.T:
        covariance = np.cov(delay_vectors(column, _ROUGHNESS_WINDOW, 1)[rows].T)
        least += max(np.linalg.eigvalsh(covariance)[0], 0)
        total += covariance[0, 0]
    return math.sqrt(least / total) if total > 0 else 1.0


def local_cycle(values: Floats) -> float:
    """The median cycle of several stretches, which a drift or a shift does not lengthen."""
    pieces = np.array_split(values, int(np.clip(len(values) // _SHORTEST_PIECE, 1, _PIECES)))
    pieces = [piece[:_LONGEST_PIECE] for piece in pieces]
    usable = [piece for piece in pieces if np.isfinite(piece[:, 0]).sum() > len(piece) / 4]
    return float(np.median([_period(piece) for piece in usable or [values]]))
