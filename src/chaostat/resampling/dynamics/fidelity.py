"""How far a recording lies from an ensemble, in units of the ensemble's own scatter."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.jit import kernel
from chaostat.ordinal.patterns.counts import count_windows
from chaostat.ordinal.patterns.windows import window_offsets
from chaostat.ordinal.ties.rules import weigher

_BINS = 24
_LAGS = np.array([1, 2, 3, 4, 6, 8, 12, 16])
# Distances that would not matter even if a long recording made them significant.
_SLACK = {"distribution": 0.015, "autocorrelation": 0.03, "ordinal patterns": 0.012}


@dataclass(frozen=True)
class Mismatch:
    name: str
    distance: float
    """Of the recording from the ensemble's mean."""
    usual: float
    sd: float
    """The mean and sd of the same distance for the ensemble's own members."""
    slack: float

    @property
    def size(self) -> float:
        """Up to 1 is agreement."""
        return self.distance / (2.5 * self.usual + self.slack)


def compare_shapes(recording: Floats, ensemble: Floats, delay: int) -> list[Mismatch]:
    """Compare the distribution, autocorrelation and ordinal patterns of unit-scaled series."""
    lags = _LAGS[_LAGS * delay < max(ensemble.shape[1] // 4, delay + 1)] * delay
    series = [recording, *ensemble]
    counts, products = np.zeros((len(series), _BINS)), np.zeros((len(series), len(lags)))
    for index, row in enumerate(series):
        _summarise(row - np.nanmean(row), np.array(row), lags, counts[index], products[index])
    features = (
        np.cumsum(counts, axis=1) / counts.sum(axis=1, keepdims=True),
        products,
        np.sqrt([_patterns(row, delay) for row in series]),
    )
    mismatches = []
    for (name, slack), rows in zip(_SLACK.items(), features, strict=True):
        distances = np.sqrt(np.mean((rows - rows[1:].mean(axis=0)) ** 2, axis=1))
        members = distances[1:] * len(ensemble) / (len(ensemble) - 1)  # Each is in the mean.
        mismatches.append(Mismatch(name, distances[0], members.mean(), members.std(), slack))
    return mismatches


def _patterns(series: Floats, delay: int) -> Floats:
    counts = count_windows(series, window_offsets(4, delay), 1)
    return weigher(counts, "time_ordered")(counts.counts) / max(counts.windows, 1)


@kernel(_nrt=False)
def _summarise(
    centred: Floats, series: Floats, lags: Floats, counts: Floats, correlations: Floats
) -> None:
    variance = present = 0.0
    for t in range(len(series)):
        if not np.isnan(series[t]):
            counts[min(max(int(series[t] * _BINS + 1e-6), 0), _BINS - 1)] += 1
            variance, present = variance + centred[t] ** 2, present + 1
    for k in range(len(lags)):
        total = pairs = 0.0
        for t in range(lags[k], len(series)):
            product = centred[t] * centred[t - lags[k]]
            if not np.isnan(product):
                total, pairs = total + product, pairs + 1
        correlations[k] = total * present / (pairs * variance + 1e-300)
