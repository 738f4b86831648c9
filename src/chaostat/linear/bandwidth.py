"""The coarsest step that keeps a series' signal, and the floor of its spectrum."""

import math
from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats

# Decimation keeps frequencies up to this, in cycles per decimated sample.
_PASSBAND = 0.38
_NEGLIGIBLE_POWER = 1e-5
_MOST_NOISE_POWER = 0.1
_FEWEST_SAMPLES = 250
_SAMPLES_A_CYCLE = 7
_SPECTRUM_LENGTH = 200_000


@dataclass(frozen=True)
class Bandwidth:
    stride: int
    """The coarsest step that keeps the whole signal."""
    noise: float
    """The sd of white noise as strong as the top of the spectrum."""


def measure_bandwidth(values: Floats) -> Bandwidth:
    """Read the spectrum of the series' start. Gaps are bridged for this purpose alone."""
    present = np.flatnonzero(np.isfinite(values))[:_SPECTRUM_LENGTH]
    values = np.interp(np.arange(present[0], present[-1] + 1), present, values[present])
    window = np.kaiser(len(values), 10)
    power = np.abs(np.fft.rfft((values - values.mean()) * window)) ** 2 / (window @ window)
    frequencies = np.fft.rfftfreq(len(values))
    floor = float(np.median(power[frequencies > min(0.35, frequencies[-1] - 1e-9)]) / math.log(2))
    total = power.sum()
    if floor > _MOST_NOISE_POWER * power.mean():
        return Bandwidth(1, math.sqrt(floor))
    signal = np.where(power > 10 * floor, power, 0)
    cycle = float(signal.sum() / max(signal @ frequencies, 1e-300))

    above = np.append(np.cumsum(power[::-1])[::-1], 0)

    def is_empty(low: int, high: int) -> bool:
        bins = high - low
        allowed = floor * (1.25 * bins + 5 * math.sqrt(bins)) + _NEGLIGIBLE_POWER * total
        return bool(above[low] - above[high] <= allowed)

    stride = 1
    while stride + 1 <= min(cycle / _SAMPLES_A_CYCLE, len(values) / _FEWEST_SAMPLES):
        edge = int(len(values) * _PASSBAND / (stride + 1))
        if not (is_empty(edge, edge * 3 // 2) and is_empty(edge, len(power))):
            break
        stride += 1
    return Bandwidth(stride, math.sqrt(floor))
