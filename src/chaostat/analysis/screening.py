"""The checks around forecasts and denoising that need artifact detection or the verdict."""

from dataclasses import replace

import numpy as np

from chaostat._core.arrays import Floats
from chaostat._core.blas import serial_blas
from chaostat._core.errors import InputError
from chaostat.analysis.cleaning import CORRECTIONS, SetAside, cleaned
from chaostat.analysis.segmentation import segment_recording
from chaostat.forecasting.denoising import DenoisingRecord, decline_denoising, denoise_series
from chaostat.forecasting.predictor import ForecastRecord, forecast_series
from chaostat.forecasting.preparation import has_nonlinear_dynamics
from chaostat.profile.profile import Profile
from chaostat.recording.recording import Recording, as_recording

MIN_SAMPLE_COUNT, MAX_FORECAST_VALUES, MAX_DENOISED_VALUES = 30, 100_000, 2_000_000
_MAX_HISTORY_LENGTH = 500_000
_RETAINED_KINDS = (*CORRECTIONS, "level shift", "transient")

_NO_DYNAMICS = "The series shows no dynamics to fit, so nothing tells its noise from its signal."
_INDUCED_CHAOS = (
    "The recording does not show chaos, and a smoothed one would. That could be the model's doing."
)


@serial_blas()
def screen_and_forecast(
    readings: Floats,
    steps: int,
    level: float,
    clean: bool,
    rng: np.random.Generator,
    workers: int | None,
) -> tuple[ForecastRecord, tuple[SetAside, ...]]:
    """`readings` are (samples, channels), with NaN at gaps. Steps count from their last row."""
    start = max(len(readings) - _MAX_HISTORY_LENGTH, 0)
    artifacts = cleaned(_build_recording(readings[start:]), workers).set_aside if clean else ()
    values, excluded = _exclude_artifacts(readings[start:], artifacts)
    present = np.flatnonzero(np.isfinite(values[:, 0]))
    if len(present) < MIN_SAMPLE_COUNT:
        raise InputError(
            f"The series is too short: {len(present)} rows are whole, "
            f"and {MIN_SAMPLE_COUNT} are needed."
        )
    past, gap_length = values[present[0] : present[-1] + 1], len(values) - 1 - present[-1]
    if gap_length * values.shape[1] > MAX_FORECAST_VALUES:
        raise InputError(f"The series ends in a gap of {gap_length:,} samples. Cut it off.")
    profile = Profile(_build_recording(past), workers=workers)
    record = forecast_series(past, profile, gap_length, steps, level, rng)
    shown = readings[-max(2 * steps, MIN_SAMPLE_COUNT) :], record.value, record.low, record.high
    return (
        replace(record, shown=tuple(each[:, 0].copy() for each in shown)),
        tuple(SetAside(each.kind, start + each.start, start + each.stop) for each in excluded),
    )


@serial_blas()
def screen_and_denoise(
    readings: Floats, clean: bool, workers: int | None
) -> tuple[DenoisingRecord, tuple[SetAside, ...]]:
    """`readings` are (samples, channels), with NaN at gaps."""
    segmentation = segment_recording(_build_recording(readings), clean=clean, workers=workers)
    values, excluded = _exclude_artifacts(readings, segmentation.set_aside)
    profile, verdict = Profile(_build_recording(values), workers=workers), segmentation.verdict
    if verdict not in ("chaotic", "regular") and not has_nonlinear_dynamics(profile):
        return decline_denoising(readings, _NO_DYNAMICS), ()
    record = denoise_series(readings, values, profile)
    if record.reason:
        return record, ()
    if verdict != "chaotic":
        resegmentation = segment_recording(
            _build_recording(record.values), clean=clean, workers=workers
        )
        if resegmentation.verdict == "chaotic":
            return decline_denoising(readings, _INDUCED_CHAOS), ()
    return record, excluded


def _exclude_artifacts(
    values: Floats, artifacts: tuple[SetAside, ...]
) -> tuple[Floats, tuple[SetAside, ...]]:
    """Turn spikes, dropouts and the like into gaps. Drift and hum are part of what is measured."""
    excluded = tuple(each for each in artifacts if each.kind not in _RETAINED_KINDS)
    values = values.copy()
    for each in excluded:
        values[each.start : each.stop] = np.nan
    values[np.isnan(values).any(axis=1)] = np.nan
    return values, excluded


def _build_recording(values: Floats) -> Recording:
    return as_recording(values, nan_policy="omit", multichannel=True)
