"""The return map of a series' peaks (Lorenz 1963), or of its passages through a section."""

from dataclasses import dataclass

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat.measures.epochs import Epochs, Series
from chaostat.measures.records import shown
from chaostat.measures.stretches import stretches_of

PROMINENCE = 0.25
# A peak's prominence is judged within this many samples, which keeps the search linear in time.
_WIDEST_PEAK = 20_001


@dataclass(frozen=True, repr=False, eq=False)
class ReturnMapRecord:
    values: Floats
    """The height of each peak or, at a section, the series `delay` samples before each passage."""
    times: Floats
    """When each one came, in samples."""
    points: Floats
    """Shape (pairs, 2): each value and the next, unless a gap lies between them."""
    section: float | None
    delay: int | None
    prominence: float
    reason: str = ""

    def __repr__(self) -> str:
        kind = "peaks" if self.section is None else f"passages up through {self.section:g}"
        return shown(f"Return map of {kind}", self.reason, pairs=len(self.points))


def return_map(
    values: Array,
    section: float | None = None,
    delay: int | None = None,
    prominence: float = PROMINENCE,
) -> ReturnMapRecord:
    """Of a plain array, whose gaps are NaN. `prominence` is in standard deviations."""
    series = Series(Epochs(values[None]))
    reason, found = series.epochs.unusable(3).get(0, ""), []
    if not reason:
        x, least = series.values, prominence * series.sd("ignore")
        # Scaling may have shifted huge integers.
        offset = float(values[np.nanargmin(x)]) / series.unit - np.nanmin(x)
        stretches = stretches_of(x).tolist()
        if section is None:
            found = [(a, *_peaks(x[a:b], least)) for a, b in stretches]
        else:
            passages = [
                _passages(x[a:b], section / series.unit - offset, least) for a, b in stretches
            ]
            cycles = np.concatenate([np.diff(each) for each in passages])
            delay = delay or max(round(float(np.median(cycles)) / 4) if cycles.size else 1, 1)
            for (a, b), each in zip(stretches, passages, strict=True):
                times = each[each >= delay]
                found.append((a, times, np.interp(times - delay, np.arange(b - a), x[a:b])))
        found = [(a, times, (heights + offset) * series.unit) for a, times, heights in found]
    points = np.concatenate(
        [np.empty((0, 2)), *(np.column_stack((v[:-1], v[1:])) for *_, v in found)]
    )
    if not reason and not len(points):
        reason = f"The series never has two {'peaks' if section is None else 'passages'} in a row."
    return ReturnMapRecord(
        np.concatenate([[], *(heights for *_, heights in found)]),
        np.concatenate([[], *(start + times for start, times, _ in found)]),
        *(points, section, delay, prominence, reason),
    )


def _peaks(x: Floats, least: float) -> tuple[Floats, Floats]:
    """The top of a parabola through each peak, or through the middle of its plateau."""
    from scipy.signal import find_peaks

    tops, about = find_peaks(x, prominence=least, plateau_size=1, wlen=_WIDEST_PEAK)
    # Two equal tops with only a shallow dip between them, as rounding makes, are one peak.
    dips = np.minimum.reduceat(x, tops)[:-1] if tops.size else np.empty(0)
    is_first = np.r_[True, x[tops[1:]] - dips >= least][: tops.size]
    first, last = about["left_edges"][is_first], about["right_edges"][np.roll(is_first, -1)]
    before, top, after = x[first - 1], x[first], x[last + 1]
    shift = (after - before) / (4 * top - 2 * before - 2 * after)
    is_sharp = first == last
    return (first + last) / 2 + shift * is_sharp, top + (after - before) * shift / 4 * is_sharp


def _passages(x: Floats, level: float, least: float) -> Floats:
    """When the series rises through `level`, having been clearly below it since the last time."""
    decided = np.flatnonzero((x >= level) | (x < level - least))
    is_above = x[decided] >= level
    after = decided[1:][is_above[1:] & ~is_above[:-1]]
    return after - (x[after] - level) / (x[after] - x[after - 1])
