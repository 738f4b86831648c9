"""Correcting any statistic for rounding, by simulating it and extrapolating back.

A first replica spreads each value over its cell, and filters out as much power as rounding and
spreading added. For a linear Gaussian process that gives back the process. A map of the interval
is spread along its graph instead. What the first replica still blurs, a second, made from the
rounded first, blurs twice. The draws are fixed, so a result repeats.
"""

from collections.abc import Sequence

import numpy as np

from chaostat._core.arrays import Floats
from chaostat.measures.epochs import Series

# Past this many steps to the sd, the first replica is as good as the unrounded series.
_FINE = 60
_VALUES_A_CELL, _STEPS_AHEAD = 10, 4
# In squared steps: the most noise, and the least mean square increment, of a map.
_NOISIEST_MAP, _SMALLEST_JUMP = 0.15, 4
_BANDS, _NARROWEST_BAND = 20, 15


def replicas(series: Series, rounding: str, stream: int = 0) -> list[Floats]:
    """The series itself where it needs no correction, or else one replica or two."""
    step = series.step(rounding)
    if not step or _repeats_exactly(series.values):
        return [series.values]
    random, low = np.random.default_rng(stream), np.fmin.reduce(series.values)
    first = _spread((series.values - low) / step, random)
    again = (
        [] if series.sd(rounding) > _FINE * step else [_spread(np.rint(first + 0.5) - 0.5, random)]
    )
    return [levels * step + low for levels in (first, *again)]


def paired_replicas(
    series: Series, rounding: str, in_own_units: bool
) -> list[tuple[Floats, Floats]]:
    """Replicas of a series and of its partner: both in the series' units, or each standardised."""
    sides = []
    for stream, each in enumerate((series, series.partner)):
        centre, factor = series.common_scale(each, rounding, not in_own_units)
        sides.append([(values - centre) * factor for values in replicas(each, rounding, stream)])
    ours, theirs = sides
    return [(ours[i], theirs[i]) for i in (0, -1)[: max(len(ours), len(theirs))]]


def extrapolated[Value: (float, Floats)](results: Sequence[Value]) -> Value:
    """A statistic without blur, from its value on each replica."""
    return results[0] if len(results) == 1 else 2 * results[0] - results[1]


def _repeats_exactly(values: Floats) -> bool:
    """Then its rounding errors repeat too, and noise in their place would break the cycle."""
    whole = (values + 0.0).tobytes()  # Which turns -0.0 into 0.0.
    shift = whole.find(whole[: values.size // 2 * values.itemsize], values.itemsize)
    return shift > 0 and whole.startswith(whole[shift:])


def _spread(levels: Floats, random: np.random.Generator) -> Floats:
    along_map = _spread_along_map(levels, random)
    return _spread_and_filter(levels, random) if along_map is None else along_map


def _spread_along_map(levels: Floats, random: np.random.Generator) -> Floats | None:
    """If each value nearly fixes the next, the next tells where in its cell a value lay."""
    changes = np.diff(levels)
    times = (changes == changes).nonzero()[0]
    cells = np.rint(levels[times] - np.fmin.reduce(levels)).astype(np.int64)
    if not times.size or not 2 < cells.max() < times.size / _VALUES_A_CELL:
        return None
    following, counts = levels[times + 1], np.bincount(cells)
    sizes, held = np.maximum(counts, 1), counts.nonzero()[0]
    means = np.bincount(cells, following) / sizes
    variances = np.bincount(cells, (following - means[cells]) ** 2) / sizes
    slopes = np.gradient(np.interp(np.arange(counts.size), held, means[held]))
    # What the cell's own width and the next value's rounding do not explain is noise.
    noise = np.median((variances - (slopes**2 + 1) / 12)[cells])
    if noise > _NOISIEST_MAP or np.mean(changes[times] ** 2) < _SMALLEST_JUMP:
        return None
    values = levels + random.random(levels.size) - 0.5
    jitter = np.sqrt(max(noise, 0)) * random.standard_normal(times.size)
    places = (
        np.arange(times.size) - np.repeat(counts.cumsum() - counts, counts) + 0.5
    ) / np.repeat(counts, counts)
    for _ in range(_STEPS_AHEAD):
        order = np.lexsort(((values[times + 1] + jitter) * slopes[cells], cells))
        values[times[order]] = levels[times[order]] + places - 0.5
    return values


def _spread_and_filter(levels: Floats, random: np.random.Generator) -> Floats:
    from scipy.fft import dct, idct
    from scipy.ndimage import uniform_filter1d

    values, gaps = levels + random.random(levels.size) - 0.5, np.isnan(levels)
    if gaps.any():
        values[gaps] = np.interp(gaps.nonzero()[0], (~gaps).nonzero()[0], values[~gaps])
    waves = dct(values, norm="ortho")
    power = uniform_filter1d(waves[1:] ** 2, max(waves.size // _BANDS, _NARROWEST_BAND))
    added = (1 - np.count_nonzero(gaps) / gaps.size) / 6
    waves[1:] *= np.sqrt(1 - added / np.maximum(power, added))
    return np.where(gaps, np.nan, idct(waves, norm="ortho"))
