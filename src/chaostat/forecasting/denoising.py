"""Removing the observation noise from a series, or saying why it is returned unchanged."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from chaostat._core.arrays import Floats, typical_size
from chaostat._core.blas import serial_blas
from chaostat.forecasting.model_averaging import smooth_by_averaging
from chaostat.forecasting.preparation import (
    NOISE_FLOOR,
    interpolate_short_gaps,
    standardize_channels,
)
from chaostat.profile.profile import Profile
from chaostat.profile.timescale import autocorrelation
from chaostat.recording.grid import unit_scale

_SHOWN_SAMPLE_COUNT = 5000
_CHECKED_LAG_COUNT, _MAX_WHITE_CORRELATION = 20, 0.1
# Gaussian noise has an rms of 1 times its typical size. A model's errors have heavier tails.
_MAX_RMS_RATIO = 1.5
_MAX_ROUNDING_SIZE = 0.4  # The typical size of rounding errors alone is 0.37 of a grid step.
_BOUND_TOLERANCE, _MIN_RELIABILITY = 0.75, 0.2
_MIN_NOISE_SD = 5e-4  # As a fraction of the series' sd.
_MIN_REMOVED, _FULLY_REMOVED = 0.25, 0.75  # As fractions of the noise variance.
_MAX_CHANGE_SD, _MAX_ERROR_VARIANCE = 3.5, 0.8

_TOO_SHORT = "The series is too short, or its gaps too close, for its dynamics to be fitted."
_NOISE_FREE = "The series holds less noise than the model's own error."
_PROCESS_NOISE = (
    "The noise drives the system, and so is part of the signal, "
    "or it cannot be told from the model's error."
)


@dataclass(frozen=True, eq=False, repr=False)
class DenoisingRecord:
    values: Any
    """In the recording's units and shape. They are the recording's own if there is a `reason`."""
    removed: Any
    """The recording less `values`."""
    noise: Any = math.nan
    """The sd of the observation noise, rounding included: one number for each channel."""
    autocorrelation: float = math.nan
    """Of what was removed: the largest in size over the first 20 lags."""
    looks_like_noise: bool = False
    """Whether that is under 0.1, or within chance."""
    reason: str | None = None
    shown: tuple[Floats, ...] = ()
    """The first channel's first samples and values, for the plot."""
    names: tuple[str, ...] = ()

    def __repr__(self) -> str:
        if self.reason:
            return "\n  ".join(["Not denoised", *textwrap.wrap(self.reason, 96)])
        sds = ", ".join(f"{sd:.3g}" for sd in np.ravel(self.noise))
        looks = (
            "looks like white noise"
            if self.looks_like_noise
            else "is not white, and may hold signal"
        )
        return (
            f"Denoised {len(self.values):,} samples, whose noise has an sd of {sds}\n"
            f"  What was removed {looks}: its largest autocorrelation is {self.autocorrelation:.2f}"
        )


def decline_denoising(readings: Floats, reason: str) -> DenoisingRecord:
    noise = np.full(readings.shape[1], np.nan)
    return DenoisingRecord(readings, readings - readings, noise, reason=reason)


@serial_blas()
def denoise_series(readings: Floats, cleaned: Floats, profile: Profile) -> DenoisingRecord:
    """`cleaned` is `readings`, (samples, channels), with NaN at artifacts. `profile` describes it.

    A channel without removable noise stays as it is, and there is a reason only if all do.
    """
    if not profile.recording.step and profile.noise < NOISE_FLOOR * profile.sd:
        return decline_denoising(readings, _NOISE_FREE)
    values, means, sds = standardize_channels(cleaned)
    if (fit := smooth_by_averaging(interpolate_short_gaps(values, profile), profile)) is None:
        return decline_denoising(readings, _TOO_SHORT)
    smoothed, variances, max_variances, error_variances = fit
    grid_steps = np.array([each.step * each.extent for each in map(unit_scale, cleaned.T)]) / sds
    changes = (values - smoothed)[np.isfinite(values[:, 0])]
    sizes = np.array([typical_size(each[each != 0]) if each.any() else 0.0 for each in changes.T])
    squares = np.mean(changes**2, axis=0)

    # Variance beyond the upper bound is the model's own error.
    max_variances = np.maximum(max_variances, grid_steps**2 / 12)
    reliability = np.minimum(max_variances / (_BOUND_TOLERANCE * variances), 1.0) ** 2
    is_noisy = (reliability >= _MIN_RELIABILITY) & (
        (variances >= _MIN_NOISE_SD**2) | (grid_steps > 0)
    )
    is_driven = is_noisy & (squares < _MIN_REMOVED * variances)
    is_noisy &= squares <= (_MAX_RMS_RATIO * np.maximum(sizes, grid_steps / 12**0.5)) ** 2
    # Beside channels with dynamics, one that is unpredictable cannot be split into two parts.
    is_predictable = error_variances <= max(_MAX_ERROR_VARIANCE, error_variances.min())
    is_removable = is_noisy & ~is_driven & is_predictable
    if not is_removable.any():
        return decline_denoising(readings, _PROCESS_NOISE if is_driven.any() else _NOISE_FREE)

    # The less of the noise a model can remove, the more of its own error it takes for noise.
    fractions = is_removable * reliability * np.minimum(squares / (_FULLY_REMOVED * variances), 1.0)
    # Where rounding is all the noise, the truth lies within half a grid step of each sample.
    is_rounding = sizes < _MAX_ROUNDING_SIZE * grid_steps
    limits = np.where(is_rounding, grid_steps / 2, _MAX_CHANGE_SD * sizes)
    removed = fractions * (values - smoothed).clip(-limits, limits)
    result = np.where(np.isnan(values), means + sds * smoothed, readings - sds * removed)
    result = np.where(np.isnan(result + readings), readings, result)
    lag_count = min(_CHECKED_LAG_COUNT, len(removed) // 4)
    correlation = float(np.abs(autocorrelation(removed, lag_count)[1:]).max())
    is_white = correlation < max(_MAX_WHITE_CORRELATION, 3.5 / math.sqrt(changes.size))
    noise = sds * np.sqrt(variances * reliability**0.5)
    shown = readings[:_SHOWN_SAMPLE_COUNT, 0].copy(), result[:_SHOWN_SAMPLE_COUNT, 0].copy()
    return DenoisingRecord(result, readings - result, noise, correlation, is_white, None, shown)
