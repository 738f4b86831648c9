"""Carrying a recording's clock on past its end."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat.recording.clock import DAY, Timeline

_SHORTEST_MONTH, _MEAN_MONTH = 28, 30.44
_A_DAY, _A_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
_RECENT = 1000


def times_after(line: Timeline, last: int, steps: int) -> Any:
    """The times of the `steps` samples after sample `last`: dates, durations or numbers."""
    clock, ahead = line.clock, np.arange(1, steps + 1)
    samples = np.arange(max(last - _RECENT, 0), last + 1)
    if clock.dates is not None and line.dt:
        dates = clock.dates[line.rows_at(samples)]
        return _dates_after(dates, line.labels_at(samples[-1:], clock.dates)[0], line, ahead)
    ends = np.asarray(line.labels_at(samples[[0, -1]]))
    if ends.dtype.kind not in "iufm":
        ends = line.labels_at(samples[[0, -1]], clock.times)
    span, count = ends[1] - ends[0], len(samples) - 1
    if ends.dtype.kind in "iu" and not span % count:
        return int(ends[1]) + int(span) // count * ahead
    return ends[1] + span * (ahead / count)


def _dates_after(dates: Array, last: np.datetime64, line: Timeline, ahead: Array) -> Array:
    days = (line.dt or 0) / (1 if line.unit == "day" else DAY)
    day, month = last.astype("M8[D]"), last.astype("M8[M]")
    in_month = (dates.astype("M8[D]") - dates.astype("M8[M]")).astype(np.int64)
    at_ends = (dates.astype("M8[M]") != (dates.astype("M8[D]") + _A_DAY).astype("M8[M]")).all()
    if days >= _SHORTEST_MONTH and (at_ends or np.ptp(in_month) <= 2):
        months = month + _A_MONTH * round(days / _MEAN_MONTH) * ahead
        ends = (months + _A_MONTH).astype("M8[D]") - _A_DAY
        same_day = np.minimum(months.astype("M8[D]") + _A_DAY * in_month[-1], ends)
        return (ends if at_ends else same_day) + (last - day)
    if round(days, 1) == 1 and np.is_busday(dates.astype("M8[D]")).all():
        return np.busday_offset(day, ahead, "backward") + (last - day)
    return last + np.rint(ahead * days * DAY * 1e6).astype("m8[us]")
