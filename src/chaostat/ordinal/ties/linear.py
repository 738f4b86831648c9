"""Where each rounded value lay within its cell, according to a linear model of the series.

Rounding is taken as white error of variance 1/12. Under an autoregression with filter A and
innovation variance v, the error's posterior mean is A'Ay / (12 v), and what the data leave open
has the spectrum (1 - |A|² / (12 v)) / 12.
"""

import numpy as np

from chaostat._core.arrays import Array, Floats, Ints
from chaostat._core.jit import kernel
from chaostat.recording.grid import MOST_NUMBERED

ORDER = 10
TRAITS = (
    "share of the spectrum that is rounding",
    "log rounding to innovation variance",
    "log unexplained variance",
    "mean absolute to rms innovation",
    "log variance in steps",
    "skew of the innovations",
    "skew of the increments",
    "share of samples on plateaus",
    "share of repeats that are at an extreme",
    "whether it repeats exactly",
)

_SHORTEST_PLATEAU, _LONGEST_PERIOD = 5, 64
_SUBSTEPS = 8  # Centred levels are whole eighths, so their products add up exactly in any order.
_ANGLES = np.outer(np.arange(ORDER + 1), (np.arange(32) + 0.5) * np.pi / 32)
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


@kernel
def place_by_linear_model(
    levels: Floats, highest: float, smooth: Floats, drawn: Floats, traits: Floats
) -> None:
    """Fill in the smoothest signal that rounds to `levels`, and a draw from the posterior."""
    size = levels.size
    centred, stretches = _centre(levels)
    taps, variance = _autoregression(centred, stretches)
    innovations, backwards, gain = np.zeros(size + ORDER), np.empty(ORDER + 1), np.empty(ORDER + 1)
    for lag in range(ORDER + 1):
        backwards[lag], gain[lag] = taps[ORDER - lag], taps[lag] / (-12 * _SUBSTEPS * variance)
    for first, stop in stretches:
        _filter(centred[first:], backwards, innovations[first + ORDER : stop])
    _filter(innovations, gain, smooth)
    _posterior_noise(taps, variance, drawn, traits)
    for t in range(size):
        drawn[t] = levels[t] + min(max((smooth[t] + drawn[t]) / 8, -0.49), 0.49)
        smooth[t] = levels[t] + min(max(smooth[t] / 8, -0.49), 0.49)
    _describe(centred, innovations, stretches, variance, traits)
    traits[8], traits[9] = _repeats_at_extremes(levels, highest), _is_periodic(levels, stretches)
    # The filter predicts a periodic series exactly, and so has no opinion on any of its runs.
    traits[7] = _bend_plateaus(levels, smooth, 2 if traits[9] else _SHORTEST_PLATEAU) / size


@kernel
def _centre(levels: Floats) -> tuple[Array, Ints]:
    """Return the levels in eighths about their mean, and the stretches long enough to fit on."""
    stretches = np.empty((levels.size // (ORDER + 1) + 1, 2), np.int64)
    found = first = total = gaps = 0
    for t in range(levels.size + 1):
        if t < levels.size and levels[t] == levels[t]:
            total += int(levels[t])
        else:
            stretches[found, 0], stretches[found, 1] = first, t
            found += t - first > ORDER
            first, gaps = t + 1, gaps + 1
    mean = np.rint(_SUBSTEPS * total / max(levels.size + 1 - gaps, 1))
    centred, limit = np.empty(levels.size), float(_SUBSTEPS * MOST_NUMBERED)
    for t in range(levels.size):
        value = _SUBSTEPS * levels[t] - mean
        centred[t] = min(max(value, -limit), limit) if value == value else 0.0
    return centred, stretches[:found]


@kernel
def _autoregression(centred: Floats, stretches: Ints) -> tuple[Floats, float]:
    """Fit by least squares. Return the filter that leaves the innovations, and their variance."""
    whole = centred.astype(np.int32)
    sums, count = np.zeros((ORDER + 1, ORDER + 1), np.int64), 0
    for first, stop in stretches:
        now = whole[first + ORDER : stop]
        count += now.size
        for lag in range(ORDER + 1):
            earlier, total = whole[first + ORDER - lag :], 0
            for t in range(now.size):
                total += now[t] * np.int64(earlier[t])
            for i in range(ORDER + 1 - lag):  # Along a diagonal only the ends of the sum change.
                sums[i, i + lag] += total
                if i + lag < ORDER:
                    head, tail = first + ORDER - 1 - i, stop - 1 - i
                    total += np.int64(whole[head]) * whole[head - lag]
                    total -= np.int64(whole[tail]) * whole[tail - lag]
    order = min(ORDER, count // 15)
    matrix, taps = np.empty((order + 1, order + 1)), np.zeros(ORDER + 1)
    for i in range(order + 1):
        for j in range(i, order + 1):
            matrix[i, j] = matrix[j, i] = sums[i, j] / (_SUBSTEPS**2 * max(count, 1))
        matrix[i, i] += 1e-4 + 1e-13 * matrix[i, i]  # An exactly periodic series is singular.
    for k in range(order, 0, -1):
        for i in range(k):
            for j in range(k):
                matrix[i, j] -= matrix[i, k] * matrix[k, j] / matrix[k, k]
    taps[0] = 1.0
    for k in range(1, order + 1):
        for j in range(k):
            taps[k] -= matrix[k, j] * taps[j] / matrix[k, k]
    return taps, max(matrix[0, 0], 1e-4) if count else 1.0


@kernel
def _filter(values: Floats, taps: Floats, out: Floats) -> None:
    a, b, c, d, e, f, g, h, i, j, k = taps
    for t in range(out.size):
        out[t] = (
            (a * values[t] + b * values[t + 1] + c * values[t + 2] + d * values[t + 3])
            + (e * values[t + 4] + f * values[t + 5] + g * values[t + 6] + h * values[t + 7])
            + (i * values[t + 8] + j * values[t + 9] + k * values[t + 10])
        )


@kernel
def _posterior_noise(taps: Floats, variance: float, noise: Floats, traits: Floats) -> None:
    colour, bands = np.zeros(ORDER + 1), _COS.shape[1]
    capped = uncapped = 0.0
    for band in range(bands):
        real = imaginary = 0.0
        for lag in range(ORDER + 1):
            real += taps[lag] * _COS[lag, band]
            imaginary += taps[lag] * _SIN[lag, band]
        rounding = (real**2 + imaginary**2) / (12 * variance)
        capped, uncapped = capped + min(rounding, 1.0), uncapped + rounding
        # The square keeps errors of the fit from leaving noise in bands that hold only rounding.
        amplitude = np.sqrt(max(1 - rounding - 0.15 * rounding**2, 1e-8))
        for lag in range(ORDER + 1):
            colour[lag] += amplitude * _COS[abs(lag - ORDER // 2), band] / bands
    traits[0], traits[1] = capped / bands, np.log(uncapped / bands)
    white = np.empty(noise.size + ORDER)
    for t in range(white.size):  # A hash of the position: the rule draws no random numbers.
        bits = np.uint32(np.uint32(t + 1) * np.uint32(0x9E3779B1))
        bits = np.uint32((bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32((bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        white[t] = np.int32(bits ^ (bits >> np.uint32(16))) * 2.0**-32
    _filter(white, colour, noise)


@kernel
def _describe(
    centred: Floats, innovations: Floats, stretches: Ints, variance: float, traits: Floats
) -> None:
    count = power = absolute = cubes = step_squares = step_cubes = 0.0
    for first, stop in stretches:
        for t in range(np.uint64(first + ORDER), np.uint64(stop)):
            error, step = innovations[t], centred[t] - centred[t - np.uint64(1)]
            power += centred[t] * centred[t]
            absolute, cubes = absolute + abs(error), cubes + error * error * error
            step_squares, step_cubes = step_squares + step * step, step_cubes + step * step * step
        count += stop - first - ORDER
    count, spread = max(count, 1.0), _SUBSTEPS * np.sqrt(variance)
    power = max(power / (_SUBSTEPS**2 * count), variance)
    traits[2], traits[3] = np.log(variance / power), absolute / count / spread
    traits[4], traits[5] = np.log(power), np.sqrt(abs(cubes) / count / spread**3)
    traits[6] = np.sqrt(abs(step_cubes) / count / (step_squares / count + 1e-9) ** 1.5)


@kernel
def _repeats_at_extremes(levels: Floats, highest: float) -> float:
    """Clipping shows as ties that gather at the highest or the lowest level."""
    later, repeats, extreme = levels[1:], 1, 0
    for t in range(later.size):
        repeats += later[t] == levels[t]
        extreme += (later[t] == levels[t]) & ((later[t] == 0) | (later[t] == highest))
    return extreme / repeats


@kernel
def _is_periodic(levels: Floats, stretches: Ints) -> bool:
    for period in range(2, _LONGEST_PERIOD + 1):
        matches = 0
        for first, stop in stretches:
            t = first + period
            while t < stop and levels[t] == levels[t - period]:
                t += 1
            matches = matches + t - first - period if t >= stop else -1
            if matches < 0:
                break
        if matches >= max(2 * period, 30):
            return True
    return False


@kernel
def _bend_plateaus(levels: Floats, smooth: Floats, shortest: int) -> int:
    """Cross each long run by a line or one arch, as the filter is too short to see its ends."""
    covered, first, size = 0, 0, levels.size
    while first + shortest <= size:
        level, stop = levels[np.uint64(first)], first + 1
        if (levels[np.uint64(first + shortest - 1)] == level) & (levels[np.uint64(stop)] == level):
            while stop < size and levels[stop] == level:
                stop += 1
        if stop - first >= shortest:
            before = levels[first - 1] - level if first else np.nan
            after = levels[stop] - level if stop < size else np.nan
            from_above = before > 0 or (before != before and after < 0)
            turns = before * after > 0
            for t in range(first, stop):
                along = (t - first + 0.5) / (stop - first)
                height = 0.5 - (2 * along * (1.001 - along) if turns else along)
                smooth[t] = level + (height if from_above else -height) / 8
            covered += stop - first
        first = stop
    return covered
