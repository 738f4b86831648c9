"""Channels as components that do not depend on their signs or units, or on how they were mixed."""

from dataclasses import replace

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.vectors import spread, unbroken_starts
from chaostat.recording.recording import Recording

_MAX_ROW_COUNT, _MAX_REGRESSION_ROWS = 200_000, 3000
_LAG_COUNT, _FEATURE_COUNT, _ROWS_PER_FEATURE = 2, 120, 10
_RESOLUTION, _REDUNDANT_VARIANCE = 2.0**-32, 1e-12
_MIN_RELATIVE_PREDICTABILITY = 0.3
_MAX_RELATIVE_NOISE, _NOISE_FLOOR = 3.0, 0.01


def unmix_channels(recording: Recording) -> Recording:
    """Return the predictable components of the channels, the most predictable first.

    This is the maximum noise fraction transform (Green et al. 1988), with the residuals of a
    one-step prediction as the noise. So each sensor has its own noise level, and a component that
    holds only noise, such as the difference of two sensors on one variable, is dropped. Components
    have equal sd, unless one is much noisier than the first.
    """
    values = recording.values
    if recording.channels == 1:
        is_upright = np.nansum((values - np.nanmean(values)) ** 3) >= 0
        return recording if is_upright else replace(recording, values=1 - values)
    rows = spread(unbroken_starts(values, 1), _MAX_ROW_COUNT)
    if len(rows) <= recording.channels:
        return recording
    # The regression amplifies the last bits, which differ between units.
    values = np.rint(values / _RESOLUTION) * _RESOLUTION
    centered = values - values[rows].mean(axis=0)
    powers, axes = np.linalg.eigh(np.cov(centered[rows].T))
    is_distinct = powers > _REDUNDANT_VARIANCE * powers[-1]
    white = centered @ (axes[:, is_distinct] / np.sqrt(powers[is_distinct]))
    noise_fractions, rotation = np.linalg.eigh(_estimate_noise_covariance(white))
    predictability = 1 - noise_fractions
    count = max(
        np.count_nonzero(predictability > _MIN_RELATIVE_PREDICTABILITY * predictability[0]), 1
    )
    components = white @ rotation[:, :count]
    noise_sds = np.sqrt(noise_fractions[:count].clip(0)) + _NOISE_FLOOR
    components *= np.where(np.mean(components[rows] ** 3, axis=0) < 0, -1, 1)
    components *= np.minimum(_MAX_RELATIVE_NOISE * noise_sds[0] / noise_sds, 1)
    low, extent = np.nanmin(components), np.nanmax(components) - np.nanmin(components)
    step = recording.step / np.sqrt(powers[-1]) / extent
    return Recording((components - low) / extent, extent / 2, float(step), recording.readings)


def _estimate_noise_covariance(white: Floats) -> Floats:
    """Return the covariance of leave-one-out residuals from a regression on the last samples.

    Its features are linear and radial, so no rotation of the channels changes the result.
    """
    starts = spread(unbroken_starts(white, _LAG_COUNT + 1), _MAX_REGRESSION_ROWS)
    windows = white[starts[:, None] + np.arange(_LAG_COUNT + 1)]
    if len(starts) <= 2 * _LAG_COUNT * white.shape[1]:
        return np.eye(white.shape[1])
    states, targets = windows[:, :-1].reshape(len(starts), -1), windows[:, -1]
    count = min(_FEATURE_COUNT, len(starts) // _ROWS_PER_FEATURE + 1)
    centers = states[spread(np.arange(len(states)), count)]
    squares = (
        np.add.outer((states**2).sum(axis=1), (centers**2).sum(axis=1)) - 2 * states @ centers.T
    )
    radial = 1 / (1 + squares / states.shape[1])
    design = np.column_stack([radial, states, np.ones(len(states))])
    gram = design.T @ design
    solved = np.linalg.solve(gram + 1e-9 * np.trace(gram) * np.eye(len(gram)), design.T)
    leverages = np.einsum("ij,ji->i", design, solved).clip(max=0.9)
    residuals = (targets - design @ (solved @ targets)) / (1 - leverages[:, None])
    return residuals.T @ residuals / len(residuals)
