"""Maximum-likelihood updates of each channel's observation and process noise variances."""

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.models.state_space.smoother import Covariance, Linearization

_MIN_RATIO, _MAX_RATIO = 1e-4, 1e3
"""The range of a channel's process variance over its observation variance."""
_RATIO_FACTORS = (0.1, 0.4, 4.0)
_INITIAL_RATIO = 1.0
_PROBE_VALUES = 6000
_MIN_VARIANCE = 1e-16


def update_variances(
    linearization: Linearization,
    residuals: Floats,
    observation: Floats,
    process: Floats,
    outliers: Floats,
) -> tuple[Floats, Floats, Floats, Covariance]:
    """Return both variances, the band of the observation noise's part, and the whole covariance.

    `observation` and `process` have one entry for each channel, and `outliers` has each step's
    additional process variance. The channels are balanced first, then the two kinds of noise.
    """
    channel_count, sample_count = len(process), len(residuals) // len(process)
    if not observation.any():
        observation = process / _INITIAL_RATIO
    band = linearization.compute_band(observation)
    if channel_count > 1:
        covariance = Covariance(band, np.tile(process, sample_count) + outliers)
        factors = _compute_variance_factors(linearization, covariance, residuals, channel_count)
        observation, process = observation * factors[0], process * factors[1]
        band = linearization.compute_band(observation)

    def evaluate_factor(factor: float) -> tuple[float, float, Floats]:
        variances = observation * np.clip(process / observation * factor, _MIN_RATIO, _MAX_RATIO)
        covariance = Covariance(band, np.tile(variances, sample_count) + outliers)
        scale = max(float(np.mean(covariance.whiten(residuals) ** 2)), 1e-12)
        return np.log(scale) / 2 + np.log(covariance.innovation_sds).mean(), scale, variances

    _, scale, process = min(map(evaluate_factor, (1.0, *_RATIO_FACTORS)), key=lambda each: each[0])
    scale = max(scale, _MIN_VARIANCE / observation.max())
    band *= scale
    covariance = Covariance(band, np.tile(scale * process, sample_count) + outliers)
    return scale * observation, scale * process, band, covariance


def _compute_variance_factors(
    linearization: Linearization, covariance: Covariance, residuals: Floats, channel_count: int
) -> Floats:
    """Return the size of each smoothed noise over its expected size: shape (2, channels).

    The likelihood is stationary where every ratio is 1. Fixed random probes give the expectations.
    """
    probe_count = -(-_PROBE_VALUES // len(residuals))
    probes = np.random.default_rng(0).standard_normal((probe_count, len(residuals)))

    def sum_squares(whitened: Floats) -> Floats:
        multipliers = covariance.solve_whitened(whitened)
        noises = linearization.multiply_transposed(multipliers, 0), multipliers
        return np.array([np.square(each).reshape(-1, channel_count).sum(axis=0) for each in noises])

    expected = np.mean([sum_squares(probe) for probe in probes], axis=0)
    ratios = sum_squares(covariance.whiten(residuals)) / expected
    # The plain fixed-point update is slow, since a variance also changes its own expectation.
    return np.clip((ratios / np.exp(np.log(ratios + 1e-300).mean())) ** 2, 0.1, 10)
