"""Whether the segment keeps its phase: spectral lines, and repeats at near and far lags."""

import math

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.linear.harmonics import taper
from chaostat.linear.transform import normal_scores
from chaostat.profile.profile import Profile
from chaostat.profile.rhythm import LONGEST

_ERROR_FLOOR = 0.01
"""Added to both errors of a ratio, so that errors that are negligible count as equal."""
_DECORRELATED_ERROR, _NEAR_LAG_FACTOR = 0.8, 12
# In independent frequencies from the strongest line.
_SKIRT_OFFSETS, _BACKGROUND_OFFSETS = np.arange(3, 13), np.arange(30, 120)
_MIN_SAMPLE_COUNT, _MIN_PREDICTABLE_VARIANCE = 10, 0.3
_MIN_LINE_INDEX, _LEAKAGE = 4, 1e-6


def compute_periodicity_statistics(profile: Profile, prediction_error: float) -> dict[str, float]:
    """`prediction_error` is the model's, one step ahead."""
    values, harmonics = profile.whole.values, profile.rhythm
    values = values[np.argmax(np.isfinite(values[:, 0])) :][:LONGEST]
    first, near, far = compute_repeat_errors(values)
    periodic_error = min(harmonics.forecast_error, far)
    return {
        "line_period": profile.line[0],
        "line_share": profile.line[1],
        "line_pedestal": measure_line_pedestal(values[:, 0]),
        "harmonic_period": harmonics.period,
        "harmonic_period_count": len(values) / harmonics.period,
        "harmonic_error": harmonics.forecast_error,
        "harmonic_error_growth": _divide_errors(harmonics.forecast_error, harmonics.fit_error),
        "near_repeat_error": near,
        "repeat_error_growth": _divide_errors(far, first),
        "near_rank_error": compute_repeat_errors(normal_scores(values))[1],
        "aperiodic_fraction": compute_aperiodic_fraction(periodic_error, prediction_error),
        "periodic_error_ratio": _divide_errors(periodic_error, min(prediction_error, 1.0)),
    }


def compute_aperiodic_fraction(periodic_error: float, prediction_error: float) -> float:
    """Return the fraction of the predictable variance that a periodic prediction misses."""
    predictable = np.maximum(1 - prediction_error**2, _MIN_PREDICTABLE_VARIANCE)
    return float(np.clip(1 - (1 - periodic_error**2) / predictable, 0, 1))


def _divide_errors(numerator: float, denominator: float) -> float:
    return (numerator + _ERROR_FLOOR) / (denominator + _ERROR_FLOOR)


def compute_repeat_errors(values: Floats) -> tuple[float, float, float]:
    """Return the least `sqrt(1 - correlation)` of (samples, channels) in three ranges of lags.

    The first two start where the series has decorrelated, and end a few cycles later and at a
    quarter of its length. The third runs from there to two thirds of its length.
    """
    count, is_present = len(values), np.isfinite(values[:, 0]).astype(float)
    if count < _MIN_SAMPLE_COUNT:
        return math.nan, math.nan, math.nan
    centered = np.nan_to_num(values - np.nanmean(values, axis=0))
    size = 1 << (count * 5 // 3).bit_length()
    spectra = np.fft.rfft(np.c_[is_present, (centered**2).sum(axis=1), centered], size, axis=0).T
    pair_counts, powers, products = np.fft.irfft(
        [
            np.abs(spectra[0]) ** 2,
            (spectra[1] * spectra[0].conj()).real,
            (np.abs(spectra[2:]) ** 2).sum(axis=0),
        ]
    )[:, :count]
    is_measured = (pair_counts > max(is_present.sum() / 8, 4.5)) & (powers > 1e-9 * powers[0])
    correlations = np.divide(products, powers, out=np.zeros(count), where=is_measured)
    errors, quarter = np.sqrt(np.maximum(1 - correlations, 1e-10)), count // 4
    threshold = min(_DECORRELATED_ERROR, 0.9 * errors[: count // 2].max())
    start = min(max(int(np.argmax(errors > threshold)), 1), quarter)
    return (
        errors[start : min(quarter, _NEAR_LAG_FACTOR * start + 8) + 1].min(),
        errors[start : quarter + 1].min(),
        errors[quarter + 1 : count * 2 // 3 + 1].min(),
    )


def measure_line_pedestal(values: Floats) -> float:
    """Return the power beside the strongest line, over that of the background.

    A phase that diffuses gives a line wide skirts. Noise added to a steady sinusoid does not.
    """
    if len(values) < _MIN_SAMPLE_COUNT:
        return math.nan
    centered = np.nan_to_num(values - np.nanmean(values))
    power = np.abs(np.fft.rfft(taper(np.isfinite(values)) * centered)) ** 2
    peak = _MIN_LINE_INDEX + int(power[_MIN_LINE_INDEX:].argmax())

    def compute_median_power(offsets: Ints) -> float:
        indices = np.append(peak - offsets, peak + offsets)
        indices = indices[(indices > 0) & (indices < len(power))]
        return np.median(power[indices]) / (power[peak] + 1e-300) if indices.size else math.nan

    skirt = compute_median_power(_SKIRT_OFFSETS) + _LEAKAGE
    return skirt / (compute_median_power(_BACKGROUND_OFFSETS) + _LEAKAGE)
