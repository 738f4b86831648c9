"""Rebuilding the samples of an orbit from its block means.

Decimation aliases the harmonics of a sharp waveform, which no linear filter restores. They are a
function of the state, so the linear interpolator's residuals are regressed on radial basis values.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chaostat._core.arrays import Floats
from chaostat.linear.decimation import INTERPOLATION_RADIUS, Interpolator, decimate
from chaostat.models.state_space.basis import Basis, build_basis

_WINDOW_LENGTH = 2 * INTERPOLATION_RADIUS + 1
_MAX_CENTER_COUNT, _WINDOWS_PER_CENTER, _MAX_WINDOW_COUNT = 100, 15, 3000
_RIDGE = 1e-9
_BATCH_SIZE = 10_000  # Bounds the memory of the features.


@dataclass(frozen=True, eq=False)
class Upsampler:
    interpolator: Interpolator
    basis: Basis
    weights: Floats
    """Shape (features, stride)."""
    rms_error: float
    """On the fitted series, whose noise it includes."""

    @classmethod
    def fit(cls, values: Floats, stride: int) -> Self | None:
        """Return None if gaps leave too few windows."""
        values = values[: min(len(values) // stride, _MAX_WINDOW_COUNT) * stride]
        interpolator, means = Interpolator.fit(values[:, None], stride), decimate(values, stride)
        blocks = values.reshape(-1, stride)[INTERPOLATION_RADIUS:-INTERPOLATION_RADIUS]
        residuals = blocks - interpolator.interpolate(means[None, :, None]).reshape(-1, stride)
        is_present = np.isfinite(residuals[:, 0])
        if is_present.sum() < 2 * _WINDOWS_PER_CENTER:
            return None
        windows = sliding_window_view(means, _WINDOW_LENGTH)[is_present]
        metric = np.eye(_WINDOW_LENGTH) / (windows.std() * math.sqrt(_WINDOW_LENGTH))
        center_count = min(_MAX_CENTER_COUNT, len(windows) // _WINDOWS_PER_CENTER)
        basis = build_basis(windows, metric, center_count)
        features, residuals = basis.compute_features(windows), residuals[is_present]
        # The ridge follows the residuals, so that noise is not fitted.
        ridge = _RIDGE + float(np.mean(residuals**2)) / windows.var()
        gram = features.T @ features + ridge * basis.compute_prior_precision()
        weights = np.linalg.solve(gram, features.T @ residuals)
        rms_error = math.sqrt(np.mean((residuals - features @ weights) ** 2))
        return cls(interpolator, basis, weights, rms_error)

    @property
    def stride(self) -> int:
        return self.weights.shape[1]

    def upsample(self, means: Floats) -> Floats:
        """Expand one orbit, less `INTERPOLATION_RADIUS` block means at each end."""
        windows = sliding_window_view(means, _WINDOW_LENGTH)
        corrections = [
            self.basis.compute_features(windows[start : start + _BATCH_SIZE]) @ self.weights
            for start in range(0, len(windows), _BATCH_SIZE)
        ]
        linear = self.interpolator.interpolate(means[None, :, None])
        return linear.ravel() + np.concatenate(corrections).ravel()
