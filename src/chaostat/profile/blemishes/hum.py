"""A steady tone that is added to the series, as that of the mains is."""

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.calibration import CALIBRATION
from chaostat._core.threads import spans
from chaostat._core.vectors import spread
from chaostat.linear.harmonics import padded_power, peak_frequency, taper
from chaostat.profile.blemishes.analogues import analogues, around, complete
from chaostat.profile.timescale import local_cycle

_SHORTEST, _FEWEST_PERIODS = 400, 40
_BAND = 32  # Independent frequencies over which the background is read.
_LINES_TRIED, _HARMONICS = 3, 5
_LEAST_SHARE, _MOST_SHARE = 1e-4, 0.7  # Of the variance.
_POINTS, _PROBES, _MOST_FITTED = 5, 500, 20_000
_ROUNDS, _PLAINLY_LOCKED = 5, 0.7
_HASTE = 1.4  # Neighbours are chosen for being close, so they understate what is left of the tone.


def find_hum(values: Floats, workers: int | None) -> Floats | None:
    """The tone with its harmonics.

    Without it, similar states lie closer and at any phase of it. The states of a system that a
    tone drives, or whose own rhythm it is, share their phase.
    """
    if len(values) < _SHORTEST:
        return None
    weights = taper(np.isfinite(values))
    centred = np.nan_to_num(values - np.nanmean(values))
    power = padded_power(weights * centred)
    band = _BAND * 2 * (len(power) - 1) // len(values)
    bands = power[: len(power) // band * band].reshape(-1, band)
    background = np.interp(
        np.arange(len(power)), (np.arange(len(bands)) + 0.5) * band, np.median(bands, axis=1)
    )
    shares = 2 * power / weights.sum() ** 2 / centred.var()
    is_line = (power > CALIBRATION.hum_prominence * background) & (shares > _LEAST_SHARE)
    is_line[: band * _FEWEST_PERIODS // _BAND] = False
    waiting = np.where(is_line, power / np.sqrt(background + 1e-300), 0)
    for _ in range(_LINES_TRIED):
        if not waiting[peak := int(waiting.argmax())]:
            break
        waiting[max(peak - band // 4, 0) : peak + band // 4] = 0
        if not shares[peak] < _MOST_SHARE:
            continue
        frequency = peak_frequency(power, peak)
        aliased = np.abs((np.arange(1, _HARMONICS + 1) * frequency + 0.5) % 1 - 0.5)
        lines = aliased[is_line[np.rint(aliased * 2 * (len(power) - 1)).astype(np.int64)]]
        tone = _added_tone(values, np.union1d(frequency, lines[1:]), frequency, workers)
        if tone is not None:
            return tone
    return None


def _added_tone(
    values: Floats, lines: Floats, frequency: float, workers: int | None
) -> Floats | None:
    """A broad spectrum blurs the tone. It is sharpened until similar states differ least."""

    def waves(times: Ints) -> Floats:
        angles = 2 * np.pi * times[..., None] * lines
        steady = np.concatenate([np.cos(angles), np.sin(angles)], axis=-1)
        # An envelope in a straight line takes up an error in the frequency.
        return np.concatenate([steady, steady * (2 * times[..., None] / len(values) - 1)], axis=-1)

    fitted = spread(np.flatnonzero(np.isfinite(values)), _MOST_FITTED)
    weights = np.zeros(4 * len(lines))
    steady = waves(fitted)[:, : 2 * len(lines)]
    weights[: 2 * len(lines)] = np.linalg.lstsq(steady, values[fitted] - values[fitted].mean())[0]
    start = np.arange(min(len(values), _MOST_FITTED))
    cycle = local_cycle((values[start] - waves(start) @ weights)[:, None])
    offsets = np.arange(_POINTS) * max(round(cycle / _POINTS / 2), 1)
    times = spread(complete(values, offsets), 6 * _PROBES)
    if len(times) < _SHORTEST / 2:
        return None
    asked, windows = spread(np.arange(len(times)), _PROBES), around(values, times, offsets)
    parts = waves(times[:, None] + offsets)
    for _ in range(_ROUNDS):
        rest = windows - parts @ weights
        found, distances = analogues(rest, times, asked, workers, int(offsets[-1]), count=3)
        locking = abs(np.cos(2 * np.pi * frequency * (times[found] - times[asked, None])).mean())
        if locking > _PLAINLY_LOCKED:
            return None
        design = (parts[asked, None] - parts[found]).reshape(-1, len(weights))
        weights += _HASTE * np.linalg.lstsq(design, (rest[asked, None] - rest[found]).ravel())[0]
    if not locking < CALIBRATION.hum_locking:
        return None
    _, before = analogues(windows, times, asked, workers, int(offsets[-1]), count=3)
    if not np.median(distances) < CALIBRATION.hum_closeness * np.median(before):
        return None
    pieces = spans(len(values), _MOST_FITTED)
    return np.concatenate([waves(np.arange(*span)) @ weights for span in pieces])
