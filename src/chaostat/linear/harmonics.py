"""A periodic or quasi-periodic signal as a sum of sinusoids."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from chaostat._core.arrays import Bools, Floats

MOST_LINES = 80
_PADDING = 4


@dataclass(frozen=True, eq=False)
class Harmonics:
    mean: float
    frequencies: Floats
    """In cycles a sample."""
    amplitudes: Floats
    """A row for each line: its cosine and its sine."""

    def at(self, times: Floats) -> Floats:
        total = np.full(len(times), self.mean)
        for frequency, amplitudes in zip(self.frequencies, self.amplitudes, strict=True):
            total += amplitudes @ _waves(frequency, times)
        return total


def fit_harmonics(values: Floats, most: int = MOST_LINES) -> Harmonics:
    return deque(islice(growing_harmonics(values), most + 1), maxlen=1)[0]


def growing_harmonics(values: Floats) -> Iterator[Harmonics]:
    """Add the strongest spectral line until none stands above the rest. NaN is a gap."""
    present = np.isfinite(values)
    times = np.arange(len(values), dtype=np.float64)
    weights = taper(present)
    mean = float(weights[present] @ values[present] / weights.sum())
    rest = np.where(present, values - mean, 0)
    negligible = 1e-7 * (weights @ rest**2)
    found = Harmonics(mean, np.empty(0), np.empty((0, 2)))
    yield found
    while len(found.frequencies) < len(values) // 10 and weights @ rest**2 > negligible:
        power = padded_power(weights * rest)
        peak = int(power.argmax())
        if power[peak] < (np.log(len(values)) + 4) * power.mean():
            return
        frequency = peak_frequency(power, peak)
        waves = _waves(frequency, times)
        weighted = waves * weights
        line = np.linalg.solve(weighted @ waves.T + 1e-9 * np.eye(2), weighted @ rest)
        rest -= line @ waves
        found = Harmonics(
            mean, np.append(found.frequencies, frequency), np.vstack([found.amplitudes, line])
        )
        yield found


def taper(present: Bools) -> Floats:
    """Hann's window, which keeps strong lines from disturbing each other, with 0 at the gaps."""
    return np.sin(np.pi * (np.arange(len(present)) + 0.5) / len(present)) ** 2 * present


def padded_power(values: Floats) -> Floats:
    """The periodogram on a fine grid. `scipy.signal` would take half a second to import."""
    return np.abs(np.fft.rfft(values, 1 << int(np.ceil(np.log2(_PADDING * len(values)))))) ** 2


def peak_frequency(power: Floats, peak: int) -> float:
    offset = 0.0
    if 0 < peak < len(power) - 1:
        before, top, after = np.log(power[peak - 1 : peak + 2] + 1e-300)
        offset = 0.5 * (before - after) / (before - 2 * top + after - 1e-300)
    return float((peak + offset) / (2 * len(power) - 2))


def _waves(frequency: float, times: Floats) -> Floats:
    angles = 2 * np.pi * frequency * times
    return np.array([np.cos(angles), np.sin(angles)])
