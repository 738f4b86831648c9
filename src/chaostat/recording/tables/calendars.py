"""Clocks out of dates, times of day, durations, and columns such as Year, Month and Day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat.recording.clock import DAY, Clock
from chaostat.recording.tables.columns import Column, quoted
from chaostat.recording.tables.names import unit_in

_LENGTHS = {"hour": 3600.0, "minute": 60.0, "second": 1.0}
_PARTS = ("year", "month", "day", *_LENGTHS)
_HOUR, _MINUTE = 3600.0, 60.0
_SHORTEST_USUAL_MINUTES = 15


def calendar_parts(numeric: Sequence[Column], has_dates: bool) -> dict[str, Column]:
    """Columns such as Year, Month and Day, where they stand beside a date or one another."""
    parts = {c.title.casefold(): c for c in numeric if c.title.casefold() in _PARTS}
    return parts if has_dates or len(parts) > 1 else {}


def from_parts(parts: dict[str, Column]) -> Clock:
    year, month, day = (parts[p].read() if p in parts else np.ones(1) for p in _PARTS[:3])
    if "year" not in parts:
        new_years = np.cumsum(np.diff(month.astype(float), prepend=month[0]) == -11)
        leap_days = (month == 2) & (day == 29)
        year = 2001 + new_years
        if leap_days.any():
            year = year - year[leap_days.argmax()] + 2000
    seconds = _seconds_into_day(parts)
    if "hour" in parts and parts.keys() <= _LENGTHS.keys() and seconds.size:
        seconds = _unwrapped(seconds, DAY)
    stamps = from_numbers(year, month, day) + _as_duration(seconds)
    clock = from_dates(", ".join(column.name for column in parts.values()), stamps, stamps)
    return clock if "year" in parts else replace(clock, dates=None, labels=clock.times)


def from_numbers(year: Array, month: Array, day: Array) -> Array:
    months = (year - 1970.0) * 12 + month - 1
    first = np.nan_to_num(months).clip(-1e6, 1e6).astype(np.int64).astype("M8[M]")
    return first + _as_duration((day - 1.0 + 0 * months) * DAY)


def from_dates(name: str, stamps: Array, labels: Any) -> Clock:
    first = stamps[np.isnat(stamps).argmin()] if stamps.size else stamps
    return replace(
        in_best_unit(name, (stamps - first) / np.timedelta64(1, "s"), labels), dates=stamps
    )


def from_typed(main: Column, others: Sequence[Column], parts: dict[str, Column]) -> Clock:
    """The clock of a column of dates, times or durations, which `others` and `parts` may refine."""
    values, labels = main.read(), main.spelt()
    if main.kind == "duration":
        return in_best_unit(main.name, values, labels)
    if main.kind == "time of day":
        return _from_times_of_day(main.name, values, labels)
    if (values[1:] == values[:-1]).any():
        if hour := next((c for c in others if c.kind in ("time of day", "duration")), None):
            values = labels = values + _as_duration(hour.read())
        elif "hour" in parts and (values == values.astype("M8[D]")).all():
            values = labels = values + _as_duration(_seconds_into_day(parts))
    return from_dates(main.name, values, labels)


def in_best_unit(name: str, seconds: Floats, labels: Any) -> Clock:
    steps = np.diff(np.sort(seconds[:100_000]))
    steps = steps[steps > 0]
    if steps.size and np.median(steps) >= DAY - _HOUR:
        return Clock(name, seconds / DAY, "day", labels)
    return Clock(name, seconds, "s", labels)


def _from_times_of_day(name: str, seconds: Floats, labels: Any) -> Clock:
    known = ~np.isnan(seconds)
    if not known.any():
        return Clock(name, seconds, "s", labels)
    example, note, doubt = str(labels[int(known.argmax())]), None, None
    is_stopwatch = bool(re.fullmatch(r"\d+:\d\d[.,]\d+", example))
    if re.fullmatch(r"\d+:\d\d", example):
        first_field = _first_field(name, seconds[known])
        if is_stopwatch := first_field == "min":
            seconds, note = seconds / 60, f"Column {quoted(name)} is read as minutes and seconds."
        elif first_field is None:
            doubt = (
                f"Times such as {quoted(labels[int(np.nanargmax(seconds))])} could be hours and "
                "minutes, or minutes and seconds, so they give no exponent per unit of time. Put "
                "(hh:mm) or (mm:ss) in the column's name, or give dt."
            )
    seconds = seconds.copy()
    seconds[known] = _unwrapped(seconds[known], _HOUR if is_stopwatch else DAY)
    return replace(in_best_unit(name, seconds, labels), note=note, doubt=doubt)


def _first_field(name: str, seconds: Floats) -> str | None:
    """Whether the 12 of 12:34 counts hours or minutes. `seconds` takes it for hours."""
    if stated := re.search(
        r"(?i)\b(?:(h+|hrs?|hours?)|m+|mins?|minutes?) ?: ?[ms]", name.replace("_", " ")
    ):
        return "hour" if stated[1] else "min"
    if (unit := unit_in(name)) in ("hour", "min", "s"):
        return "hour" if unit == "hour" else "min"
    if seconds.max() > DAY:  # No time of day, so a stopwatch's or an experiment's.
        is_fine = np.median(np.abs(np.diff(seconds, prepend=0))) < _SHORTEST_USUAL_MINUTES * _MINUTE
        return "min" if is_fine else None
    # A stopwatch starts near zero, and has no reason to stop at 23:59.
    return "hour" if seconds.min() >= _HOUR or seconds.max() >= DAY - _HOUR else None


def _unwrapped(seconds: Floats, period: float) -> Floats:
    """Carry on past midnight, or a stopwatch's full hour. Shuffled or stacked rows stay so."""
    if seconds.max() > period:
        return seconds
    carried = np.unwrap(seconds, period=period)
    steps = np.diff(carried)
    return carried if (steps >= 0).all() or (steps <= 0).all() else seconds


def _seconds_into_day(parts: dict[str, Column]) -> Array:
    return np.asarray(sum(parts[p].read() * _LENGTHS[p] for p in _LENGTHS if p in parts))


def _as_duration(seconds: Array) -> Array:
    return np.rint(np.clip(seconds, -1e12, 1e12) * 1e6).astype("m8[us]")
