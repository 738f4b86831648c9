"""A rhythm that keeps its phase: how well the start of a series forecasts its end."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat.linear.harmonics import MOST_LINES, growing_harmonics, padded_power, peak_frequency
from chaostat.profile.timescale import autocorrelation

LONGEST = 30_000
_FITTED_SHARE = 0.75
_LINE_COUNTS = (3, 8, 16, 32, 56, MOST_LINES)
_WORTHWHILE = 0.96  # More lines are fitted while they cut the error to this share.
_REPEATS_TRIED, _STRAY_SHARE = 4, 0.005
_PEAK_WIDTH, _LEAST_PEAK_SHARE, _FEWEST_FOR_A_PEAK = 1.2, 0.2, 20


@dataclass(frozen=True)
class Rhythm:
    """Errors are shares of the series' sd. They are 1 where there is no rhythm."""

    forecast_error: float = 1.0
    """Over the last quarter, of the sinusoids fitted to the rest or of an earlier repeat."""
    fit_error: float = 1.0
    """Of the sinusoids where they were fitted."""
    period: float = math.nan
    """Of the strongest line, in samples."""
    lines: int = 0


def find_rhythm(values: Floats) -> Rhythm:
    """Pool the channels of `values`, each by its variance."""
    values = values[np.argmax(np.isfinite(values[:, 0])) :][:LONGEST]
    cut, weights = int(_FITTED_SHARE * len(values)), np.nanvar(values, axis=0)
    present = np.isfinite(values[:, 0])
    if not (present[:cut].sum() > 2 and present[cut:].sum() > 2 and weights.all()):
        return Rhythm()
    each = [_of_channel(column, cut) for column in values.T]
    squares = [[rhythm.forecast_error**2, rhythm.fit_error**2] for rhythm in each]
    forecast, fit = np.sqrt(np.average(squares, axis=0, weights=weights)).tolist()
    return Rhythm(
        min(forecast, _repeat_error(values)),
        fit,
        each[0].period,
        max(rhythm.lines for rhythm in each),
    )


def _of_channel(values: Floats, cut: int) -> Rhythm:
    best, fits = Rhythm(), growing_harmonics(values[:cut])
    harmonics, times = next(fits), np.arange(len(values), dtype=np.float64)
    # Measured against the last quarter's own size, or a calm spell would pass for skill.
    late_size = max(_trimmed_mean((values[cut:] - harmonics.mean) ** 2), 1e-300)
    early_size = max(_trimmed_mean((values[:cut] - harmonics.mean) ** 2), 1e-300)
    for count in _LINE_COUNTS:
        more = list(islice(fits, count - len(harmonics.frequencies)))
        if not more:
            break
        harmonics = more[-1]
        squares = (values - harmonics.at(times)) ** 2
        error, before = math.sqrt(_trimmed_mean(squares[cut:]) / late_size), best.forecast_error
        if error < before:
            fit = math.sqrt(_trimmed_mean(squares[:cut]) / early_size)
            best = Rhythm(
                error,
                fit,
                1 / max(harmonics.frequencies[0], 1 / len(values)),
                len(harmonics.frequencies),
            )
        if error > _WORTHWHILE * before:
            break
    return best


def _trimmed_mean(squares: Floats) -> float:
    """A few stray samples do not undo a rhythm."""
    ascending = np.sort(squares[np.isfinite(squares)])
    return float(ascending[: len(ascending) - int(_STRAY_SHARE * len(ascending))].mean())


def _repeat_error(values: Floats) -> float:
    """A wave with jumps has too many lines to fit, but it repeats after some long lag."""
    count = len(values)
    lags = np.arange(count // 4, count * 2 // 3)
    likeness = autocorrelation(values, int(lags[-1]))[lags] / (count - lags)
    least = 1.0
    for lag in lags[np.argsort(-likeness, kind="stable")[:_REPEATS_TRIED]]:
        late = values[lag:]
        squares = ((late - values[:-lag]) ** 2).sum(axis=1)
        paired = np.isfinite(squares)
        if paired.sum() > count / 8 and (size := late[paired].var(axis=0).sum()):
            least = min(least, math.sqrt(squares[paired].mean() / size / 2))
    return least


def strongest_cycle(values: Floats) -> tuple[float, float]:
    """The period of the spectrum's peak and its share of the variance, or NaN if it is no peak.

    A cycle that wanders makes a broad one, so the band of `_PEAK_WIDTH` around it counts.
    """
    present = np.isfinite(values)
    if present.sum() < _FEWEST_FOR_A_PEAK:
        return math.nan, math.nan
    power = padded_power(np.nan_to_num(values - np.nanmean(values)))
    totals, bins = np.append(0, np.cumsum(power)), np.arange(len(power))
    low, high = ((bins * factor).astype(np.int64) for factor in (1 / _PEAK_WIDTH, _PEAK_WIDTH))

    def between(first: Ints, stop: Ints) -> Floats:
        return totals.take(stop, mode="clip") - totals.take(first, mode="clip")

    band = between(low, high + 1)
    sides = np.maximum(between(2 * low - high - 1, low), between(high + 1, 2 * high - low + 2))
    # Noise can pile up in a band of a few frequencies, and less so in one of many.
    independent = np.maximum((high - low) * len(values) / (2 * len(power)), 1)
    peaks = (band > (3 + 20 / independent) * sides) & (bins * len(values) > 6 * len(power))
    best = int(np.argmax(band * peaks))
    if not peaks[best] or band[best] < _LEAST_PEAK_SHARE * totals[-1]:
        return math.nan, math.nan
    top = low[best] + int(power[low[best] : high[best] + 1].argmax())
    return 1 / peak_frequency(power, top), float(band[best] / totals[-1])
