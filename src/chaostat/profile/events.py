"""A series as a sequence of swings: each with its trough, its duration and its peak."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Floats, Ints
from chaostat._core.jit import kernel

_SMOOTHING = 1 / 25  # Of a cycle.
# A swing must span this share of the range, and this many sd of the smoothed noise.
_LEAST_SWING, _NOISES = 0.02, 5.0
_LARGER_SWINGS = (0.2, 0.5)


@dataclass(frozen=True, eq=False)
class Events:
    traits: Floats
    """A row for each swing: trough, duration, peak, and any other channels at the peak."""
    sections: list[Ints]
    """Ways to pick one swing from each cycle of a rhythm, as rows. The first takes them all."""

    @property
    def spacing(self) -> float:
        """The mean samples from one swing to the next."""
        durations = self.traits[np.isfinite(self.traits[:, 1]), 1]
        return float(durations.mean()) if durations.size else 0.0


def find_events(values: Floats, cycle: float, noise: float) -> Events:
    """A swing that touches a gap has NaN among its traits."""
    width = max(_SMOOTHING * cycle, 0.3)
    reach = min(int(3 * width) + 1, (len(values) - 1) // 2)
    taps = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)
    taps /= taps.sum()
    smooth = np.column_stack([np.convolve(column, taps, "valid") for column in values.T])
    if not np.isfinite(smooth).any():
        return Events(np.empty((0, 3)), [np.empty(0, np.int64)])
    lead = np.ascontiguousarray(smooth[:, 0])
    extent = np.nanmax(lead) - np.nanmin(lead)
    peaks, troughs = _turns(
        lead, max(_LEAST_SWING * extent, _NOISES * noise * np.linalg.norm(taps))
    )
    (times, heights), (_, depths) = _refined(lead, peaks), _refined(lead, troughs)
    broken = np.diff(np.cumsum(np.isnan(lead))[peaks]) > 0
    others = [np.interp(times[1:], np.arange(len(lead)), column) for column in smooth.T[1:]]
    traits = np.column_stack([depths[1:], np.diff(times), heights[1:], *others])
    traits[broken] = np.nan
    sections = [
        np.arange(len(traits)),
        _above_both_sides(traits[:, 2]),
        _above_both_sides(traits[:, 1]),
    ]
    for share in _LARGER_SWINGS:
        sections.append(np.flatnonzero(np.isin(peaks[1:], _turns(lead, share * extent)[0])))
    return Events(traits, sections)


def _above_both_sides(values: Floats) -> Ints:
    return np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] > values[2:])) + 1


def _refined(values: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """The place and height of the parabola's vertex at each turn."""
    before, at, after = values[np.clip(rows + np.arange(-1, 2)[:, None], 0, len(values) - 1)]
    bend = before - 2 * at + after
    shift = np.divide(before - after, 2 * bend, out=np.zeros_like(at), where=np.abs(bend) > 1e-12)
    shift = shift.clip(-0.5, 0.5)
    return rows + shift, at - np.nan_to_num(before - after) * shift / 4


def _turns(values: Floats, swing: float) -> tuple[Ints, Ints]:
    """The peaks that stand `swing` above both sides, and the trough before each.

    `scipy.signal.find_peaks` takes no gaps, and half a second to import.
    """
    found = np.empty((2, len(values) // 2 + 1), np.int64)
    count = _find_turns(values, swing, found)
    return found[0, :count], found[1, :count]


@kernel(_nrt=False)
def _find_turns(values: Floats, swing: float, found: Ints) -> int:
    count, rising, low, high, trough, peak = 0, False, np.inf, -np.inf, 0, 0
    for t in range(len(values)):
        value = values[t]
        if rising and value < high - swing:
            found[0, count], found[1, count] = peak, trough
            count, rising, low = count + 1, False, np.inf
        # The margin settles ties alike in any units.
        if not rising and value < low - 1e-12:
            low, trough = value, t
        elif not rising and value > low + swing:
            rising, high = True, -np.inf
        if rising and value > high + 1e-12:
            high, peak = value, t
    return count
