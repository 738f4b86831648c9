"""The one decimator: block means of an oversampled series, and the interpolation that undoes them.

Block means keep white noise white, and look only backwards, so the last one ends with the series.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Floats
from chaostat._core.vectors import spread

INTERPOLATION_RADIUS = 3
"""A sample is rebuilt from this many block means on each side of its own."""
_MAX_FITTED_WINDOWS, _MAX_FITTED_VALUES = 2000, 2_000_000
_MIN_RESIDUAL_COUNT = 50


def decimate(values: Floats, stride: int) -> Floats:
    """Return the mean of each `stride` rows, counted back from the last row."""
    if stride == 1:
        return values
    return values[len(values) % stride :].reshape(-1, stride, *values.shape[1:]).mean(axis=1)


def decimate_phases(values: Floats, stride: int, phase_count: int) -> Floats:
    """Decimate (samples, channels) from `phase_count` offsets, and join the results with gaps."""
    gap = np.full((1, values.shape[1]), np.nan)
    stops = len(values) - np.arange(phase_count) * stride // phase_count
    parts = [part for stop in stops for part in (gap, decimate(values[:stop], stride))]
    return np.vstack(parts[1:])


@dataclass(frozen=True, eq=False)
class Interpolator:
    """The linear filter that best rebuilds each channel's samples from their block means."""

    taps: Floats
    """Shape (channels, block means, stride)."""
    residuals: Floats
    """What it leaves of the fitted series, with shape (blocks, stride, channels)."""

    @classmethod
    def fit(cls, values: Floats, stride: int) -> Self:
        block_count = 2 * INTERPOLATION_RADIUS + 1
        width = block_count * stride
        window_count = min(_MAX_FITTED_WINDOWS, _MAX_FITTED_VALUES // width)
        starts = spread(np.arange(len(values) - width + 1), window_count)
        windows = sliding_window_view(values, width, axis=0)[starts]
        windows = windows[np.isfinite(windows).all(axis=(1, 2))]
        blocks = windows.reshape(*windows.shape[:2], block_count, stride).swapaxes(0, 1)
        means, middles = blocks.mean(axis=3), blocks[:, :, INTERPOLATION_RADIUS]
        ridge = 1e-7 * (len(windows) + 1) * np.eye(block_count)
        taps = np.linalg.solve(means.mT @ means + ridge, means.mT @ middles)
        return cls(taps, (middles - means @ taps).transpose(1, 2, 0))

    @property
    def rms_error(self) -> float:
        """Infinite if gaps leave too few windows to measure it."""
        if len(self.residuals) <= _MIN_RESIDUAL_COUNT:
            return np.inf
        return float(np.sqrt(np.mean(self.residuals**2)))

    def interpolate(self, means: Floats, rng: np.random.Generator | None = None) -> Floats:
        """Expand (series, block means, channels), less `INTERPOLATION_RADIUS` blocks at each end.

        With `rng`, resampled residuals are added.
        """
        windows = sliding_window_view(means, 2 * INTERPOLATION_RADIUS + 1, axis=1)
        blocks = np.einsum("ntck,cks->ntsc", windows, self.taps, optimize=True)
        if rng is not None:
            blocks = blocks + rng.choice(self.residuals, blocks.shape[:2])
        return blocks.reshape(len(means), -1, means.shape[2])
