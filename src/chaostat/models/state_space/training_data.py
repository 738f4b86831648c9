"""A series as the state-space model sees it: decimated, transformed and standardized."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.linear.decimation import decimate_phases
from chaostat.models.protocol import index_steps

MIN_STEP_COUNT = 12
_FINE_RESOLUTION = 2.0**-26


@dataclass(frozen=True, eq=False)
class ValueTransform:
    """`(g(signs * x) - means) / sds`, where g is the identity or `log(. + log_offset)`.

    Arrays have one entry for each channel, along the last axis of the values.
    """

    signs: Floats
    means: Floats
    sds: Floats
    log_offset: float | None = None

    @classmethod
    def fit(cls, values: Floats, log_offset: float | None = None) -> Self:
        """Orient each channel to a positive skew. Channels share one sd, so weights are kept."""
        skews = np.nansum((values - np.nanmean(values, axis=0)) ** 3, axis=0)
        signs = np.where(skews < 0, -1.0, 1.0)
        bent = cls(signs, 0 * signs, signs**2, log_offset).apply(values)
        sd = max(np.nanstd(bent, axis=0).max(), 1e-150)
        return cls(signs, np.nanmean(bent, axis=0), np.full(len(signs), sd), log_offset)

    def apply(self, values: Floats) -> Floats:
        bent = self.signs * values
        if self.log_offset is not None:
            bent = np.log(np.maximum(bent + self.log_offset, 1e-300))
        return (bent - self.means) / self.sds

    def invert(self, transformed: Floats) -> Floats:
        bent = transformed * self.sds + self.means
        return self.signs * (bent if self.log_offset is None else np.exp(bent) - self.log_offset)

    def compute_slopes(self, transformed: Floats) -> Floats:
        """Return the derivative of `invert`."""
        if self.log_offset is None:
            return np.broadcast_to(self.signs * self.sds, transformed.shape)
        return self.signs * self.sds * np.exp(transformed * self.sds + self.means)


@dataclass(frozen=True, eq=False)
class TrainingData:
    series: Floats
    """Shape (samples, channels), on the model's scale, with NaN at gaps."""
    transform: ValueTransform
    stride: int = 1
    """The number of the recording's samples in each of `series`."""
    phase_count: int = 1
    """How often `series` holds the recording, decimated from another offset each time."""

    @classmethod
    def build(
        cls,
        values: Floats,
        stride: int = 1,
        phase_count: int = 1,
        resolution: float = _FINE_RESOLUTION,
    ) -> Self:
        """`values` has shape (samples, channels).

        The series is rounded to `resolution`, since free runs amplify its last bits.
        """
        series = decimate_phases(values, stride, phase_count)
        transform = ValueTransform.fit(series)
        series = _round_series(transform.apply(series), resolution)
        return cls(series, transform, stride, phase_count)

    @property
    def channel_count(self) -> int:
        return self.series.shape[1]

    def index_steps(self, lag_count: int) -> Ints:
        """Index the steps of the interleaved series, `series.ravel()`."""
        return index_steps(self.series.ravel(), lag_count * self.channel_count)

    def can_fit(self, lag_count: int) -> bool:
        step_count = len(self.index_steps(lag_count)) / self.phase_count / self.channel_count
        return step_count >= MIN_STEP_COUNT + 3 * lag_count

    def take_logarithm(self, offset: float) -> Self:
        """Return the logarithm of one untransformed channel, from `offset` below its minimum.

        `offset` is in units of the sd.
        """
        sign, mean, sd = self.transform.signs, self.transform.means[0], self.transform.sds[0]
        shift = offset - np.nanmin(self.series)
        logs = np.log(self.series + shift)
        log_mean, log_sd = np.nanmean(logs, axis=0), np.nanstd(logs, axis=0)
        transform = ValueTransform(sign, log_mean + math.log(sd), log_sd, shift * sd - mean)
        series = _round_series((logs - log_mean) / log_sd, _FINE_RESOLUTION)
        return replace(self, series=series, transform=transform)


def _round_series(series: Floats, resolution: float) -> Floats:
    return np.rint(series / resolution) * resolution
