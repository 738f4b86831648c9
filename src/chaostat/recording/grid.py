"""Removing a series' units, and finding the grid that it was rounded to."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat._core.errors import InputError
from chaostat._core.jit import kernel

# A grid with more levels than this is finer than any estimate can feel.
_MOST_LEVELS = 2**24
_SAME_LEVEL = 1e-12  # One level, reached by two different sums.
_SAMPLE = 10_000
MOST_NUMBERED = 2**17
_MAGNITUDE, _INFINITY = 2**63 - 1, 0x7FF << 52


@dataclass(frozen=True)
class Scaled:
    """A series mapped onto [0, 1], with NaN at its gaps.

    Values on an exact grid are snapped to it, so any units or offset give identical bits.
    """

    values: Floats
    low: float
    high: float
    step: float
    """The rounding step as a share of the range, or 0 where none shows."""

    @property
    def extent(self) -> float:
        return self.high - self.low

    def restore(self, values: Floats) -> Floats:
        """Put the original units back."""
        half = self.high / 2 - self.low / 2  # The whole range can overflow.
        return (self.low / 2 + values * half) * 2

    def readings(self, values: Floats) -> Floats:
        """Round to the recording's grid and put its units back, keeping whole numbers whole."""
        if not self.step:
            return self.restore(values)
        levels = round(1 / self.step)
        half_step = (self.high / 2 - self.low / 2) / levels
        return (self.low / 2 + np.rint(values * levels) * half_step) * 2


def continuous_scale(series: Array) -> Scaled:
    """Scale a series whose replicates will be floats, unless floats would blur its values."""
    scaled = with_headroom(unit_scale(series))
    size = max(abs(scaled.low), abs(scaled.high))
    if series.dtype.kind != "f" and size > 2**48 and scaled.extent < 2**20 * np.spacing(size):
        raise InputError(
            "The integers are too large for new values near them to be held as floats. "
            "Subtract an offset."
        )
    return scaled


def with_headroom(scaled: Scaled) -> Scaled:
    if max(-scaled.low, scaled.high) > 1e306:
        raise InputError("The values are so large that new ones could overflow. Scale them down.")
    return scaled


def unit_scale(series: Array) -> Scaled:
    """Scale a series that `as_series` has checked."""
    low, high = np.nanmin(series), np.nanmax(series)
    if series.dtype.kind == "f":
        shifted = series.astype(np.float64) / 2 - float(low) / 2
    else:
        # Unsigned subtraction wraps to the exact distance, whatever the sign and width.
        shifted = (series.astype(np.uint64) - low.astype(np.uint64)).astype(np.float64)
    values = shifted / np.nanmax(shifted)
    levels, exact = _grid_levels(values)
    if exact:
        values = np.rint(values * levels) / levels
    return Scaled(values, float(low), float(high), 1 / levels if levels else 0.0)


def levels_of(values: Floats) -> tuple[Floats, float]:
    """Number the values along their grid, and give its step. Without one, rank them and give 0."""
    levels = np.empty(values.size)
    step = snap_to_grid(values, levels)
    if not step:
        levels = np.unique(values, return_inverse=True)[1].astype(np.float64)
        levels[~np.isfinite(values)] = np.nan
    return levels, step


def _grid_levels(values: Floats) -> tuple[int, bool]:
    """Count the grid's steps from 0 to 1 (0 if there is no grid), and say if it is exact."""
    # More values can only be finer, so a sample without a grid spares the sort of them all.
    if values.size > 4 * _SAMPLE and _too_fine(_spacings(np.sort(values[:_SAMPLE]))):
        return 0, False
    distinct = np.unique(values)
    distinct = distinct[: np.searchsorted(distinct, np.nan)]
    spacings = _spacings(distinct)
    if _too_fine(spacings):
        return 0, False
    multiples = spacings / spacings[spacings < 1.5 * spacings.min()].mean()
    levels = int(np.rint(multiples).sum())
    if np.abs(distinct * levels - np.rint(distinct * levels)).max() < 0.01:
        return levels, True
    # A converter's calibration bends its grid, and printing few digits jitters it.
    repeats = 2 * distinct.size < values.size and distinct.size > 8
    near = np.mean(np.abs(multiples - np.rint(multiples)) < 0.15) > 0.95
    return (levels if repeats and near else 0), False


def _spacings(ascending: Floats) -> Floats:
    spacings = np.diff(ascending)
    return spacings[spacings > _SAME_LEVEL]


def _too_fine(spacings: Floats) -> bool:
    return bool(spacings.min(initial=1.0) * _MOST_LEVELS < 1)


@kernel
def value_range(values: Floats) -> tuple[float, float]:
    """The extremes of the finite values. They are compared as integers, which vectorises."""
    words, low, high = values.view(np.int64), _INFINITY, _in_order(_INFINITY | ~_MAGNITUDE)
    for t in range(words.size):
        finite, key = words[t] & _MAGNITUDE < _INFINITY, _in_order(words[t])
        low, high = (
            min(low, key if finite else _MAGNITUDE),
            max(high, key if finite else ~_MAGNITUDE),
        )
    ends = np.array((_in_order(low), _in_order(high))).view(np.float64)
    return ends[0], ends[1]


@kernel(inline="always")
def _in_order(word: int) -> int:
    """Turn a float's bits into an integer that sorts as it does, or back."""
    return word ^ ((word >> 63) & _MAGNITUDE)


@kernel
def snap_to_grid(values: Floats, levels: Floats) -> float:
    """Try the least step between samples close in time as the grid's, which needs no sort."""
    low, high = value_range(values)
    half_range, half_step = high / 2 - low / 2, np.inf  # A whole range can overflow.
    before, now = values[1:], values[2:]
    for t in range(now.size):
        near, far = abs(now[t] / 2 - before[t] / 2), abs(now[t] / 2 - values[t] / 2)
        gap = min(near if near > 0 else np.inf, far if far > 0 else np.inf)
        if gap < half_step:
            half_step = gap
    steps = np.rint(half_range / half_step)
    if not 1 <= steps <= MOST_NUMBERED:
        return 0.0
    off_grid, scale = 0, steps / half_range
    for t in range(values.size):
        position = (values[t] / 2 - low / 2) * scale
        level = np.rint(position)
        off_grid += abs(position - level) > 0.2
        levels[t] = level + (position - position)  # NaN at an infinity.
    return 0.0 if off_grid or scale == np.inf else 2 / scale
