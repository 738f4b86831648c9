"""Recognising the columns that tell time, so that none is taken for a signal."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError, InputTypeError
from chaostat.recording.clock import AS_THEY_STAND, Clock, Timeline, timeline
from chaostat.recording.ramp import Ramp
from chaostat.recording.steps import is_even, is_mostly_even
from chaostat.recording.tables import calendars
from chaostat.recording.tables.columns import Column, quoted
from chaostat.recording.tables.names import (
    COUNTER_WORDS,
    TIME_WORDS,
    first_word,
    names_time,
    unit_in,
)

_FEWEST_TO_JUDGE = 10
_HEAD_ROWS = 50_000
_OFTEN_SIGNALS = ("s", "h", "us", "min")


def find_timeline(
    columns: Sequence[Column],
    chosen: Column | None = None,
    *,
    by_name: bool = False,
    is_alone: bool = True,
) -> tuple[Timeline | None, list[Column]]:
    """Return the best clock's timeline, and every column that tells time or counts rows.

    With `by_name`, a column of numbers is never taken for time on its values alone. `is_alone`
    is False where the file has other columns, so that a single one here may be their clock.
    """
    values = [c for c in columns if c.kind not in ("text", "empty")]
    if len(values) == 1 and values[0].kind == "number" and chosen is None and not by_name:
        if is_alone:  # A lone column is the signal.
            _refuse_unread_time(columns)
            return None, [c for c in values if names_time(c.title) and is_even(_known(c))]
        by_name = True
    clock, taken = _find_clock(columns, chosen, by_name)
    if clock is None or not clock.times.size:
        return None, taken
    line = timeline(clock)
    _refuse_interleaved(line, [c for c in columns if c not in taken])
    return line, taken


def own_clocks(columns: Sequence[Column], clocks: Sequence[Column]) -> dict[Column, Column]:
    """Where like-named clocks tick differently, as t1 and t2 may, the clock of each signal.

    That is the one whose name ends as the signal's does, or else the last one to its left.
    """
    timed = [c for c in clocks if c.kind == "number" and names_time(c.title)]
    twins = [c for c in timed if first_word(c.title) == first_word(timed[0].title)]
    if len(twins) < 2 or len({unit_in(c.title) for c in twins}) > 1:
        return {}
    steps = [np.diff(c.read().astype(np.float64)) for c in twins]
    if all(np.allclose(steps[0], other, atol=0, equal_nan=True) for other in steps[1:]):
        return {}
    tags = {re.sub(r"^[^\W\d_]+[\W_]*", "", c.title).casefold(): c for c in twins}
    take_turns = columns.index(twins[1]) - columns.index(twins[0]) > 1
    owners, last = {}, None
    for column in columns:
        if column in twins:
            last = column if take_turns else None
            continue
        endings = [tag for tag in tags if tag and column.title.casefold().endswith(tag)]
        if owner := tags[max(endings, key=len)] if endings else last:
            owners[column] = owner
    return owners


def _find_clock(
    columns: Sequence[Column], chosen: Column | None, by_name: bool
) -> tuple[Clock | None, list[Column]]:
    typed = [c for c in columns if _is_typed_time(c)]
    numeric = [c for c in columns if c.kind == "number"]
    parts = calendars.calendar_parts(numeric, bool(typed))
    timed = [c for c in numeric if names_time(c.title) and _runs_like_time(c)]
    counters = [c for c in numeric if c not in timed and _counts_rows(c, c is columns[0], by_name)]
    taken = [*typed, *parts.values(), *timed, *counters]
    if chosen is not None:
        if chosen.kind in ("text", "empty"):
            raise InputError(f"Column {quoted(chosen.name)} holds neither numbers nor dates.")
        is_number = chosen.kind == "number"
        clock = _numbered(chosen) if is_number else calendars.from_typed(chosen, [], {})
        return clock, [chosen, *taken]
    clocks = [_numbered(c) for c in timed if c not in parts.values()]
    if typed:
        main = min(typed, key=lambda c: (not c.is_index, c.kind != "date"))
        clocks.insert(0, calendars.from_typed(main, typed, parts))
    elif parts:
        clocks.insert(0, calendars.from_parts(parts))
    clocks += [_ramp(c) for c in counters]
    if not any(clock.gives_dt for clock in clocks):
        _refuse_unread_time(columns)
    return min(clocks, key=_rank, default=None) if len(clocks) != 1 else clocks[0], taken


def _rank(clock: Clock) -> tuple[bool, ...]:
    """Row numbers come late: they would hide that the times restart, or skip."""
    times = clock.times[:_HEAD_ROWS]
    rising, falling = times[1:] > times[:-1], times[1:] < times[:-1]
    is_guess = clock.note is not None and clock.unit is None
    repeats = (times[1:] == times[:-1]).any()
    turns = rising.any() and falling.any() and clock.dates is None
    return not (rising.any() or falling.any()), bool(is_guess or repeats), is_guess, bool(turns)


def _is_typed_time(column: Column) -> bool:
    """Durations may be a signal, as lap times are."""
    if column.kind == "duration":
        return column.is_index or _runs_like_time(column)
    return column.kind in ("date", "time of day")


def _refuse_unread_time(columns: Sequence[Column]) -> None:
    """Times in an unknown spelling could be running backwards."""
    for column in columns:
        if column.kind == "text" and column.labels and first_word(column.title) in TIME_WORDS:
            example = str(column.labels()[0])
            if re.search(r"\d", example):
                raise InputError(
                    f"Column {quoted(column.name)}: {quoted(example)} is no time that chaostat "
                    f"reads. Write it as 2024-01-31 12:00:00, or {AS_THEY_STAND}."
                )


def _refuse_interleaved(line: Timeline, others: Sequence[Column]) -> None:
    """Rows that share a time but differ in a label are several series in one column."""
    if isinstance(line.clock.times, Ramp):
        return
    times = line.clock.times[line.rows][:_HEAD_ROWS]
    repeats = times[1:] == times[:-1]
    if np.count_nonzero(repeats) < max(0.4 * repeats.size, 1):
        return
    most_labels = 2 * np.diff(np.flatnonzero(np.r_[True, ~repeats, True])).max()
    for column in others:
        if column.kind == "text" and column.labels is not None:
            labels = np.asarray(column.labels())[line.rows][:_HEAD_ROWS]
        elif column.kind == "number" and (labels := _known(column)).size == line.clock.times.size:
            labels = labels[line.rows][:_HEAD_ROWS]
            if np.unique(labels).size > min(most_labels, labels.size // 3):
                continue
        else:
            continue
        if (labels[1:] != labels[:-1])[repeats].all():
            raise InputError(
                f"Each time has a row for several values of {quoted(column.name)}. Give each its "
                f"own column or file, or {AS_THEY_STAND}."
            )


def _known(column: Column, rows: int | None = None) -> Array:
    """The values that a column does hold. One that cannot be read is left to fail as a signal."""
    if column.ramp:
        return column.ramp[:_HEAD_ROWS]  # The rest runs on in the same way.
    try:
        values = _as_times(column.read()[:rows])
    except InputError, InputTypeError:
        if first_word(column.title) in TIME_WORDS:
            raise
        return np.empty(0)
    return values[~np.isnan(values)] if values.size and np.isnan(values.min()) else values


def _runs_like_time(column: Column) -> bool:
    """T may be a temperature and "reaction time" a signal, so the values must agree."""
    if is_mostly_even(_known(column, _HEAD_ROWS)):
        return True
    values, word = _known(column), first_word(column.title)
    rising, falling = values[1:] > values[:-1], values[1:] < values[:-1]
    rises, falls = int(np.count_nonzero(rising)), int(np.count_nonzero(falling))
    if not rises + falls:
        return False
    if word in _OFTEN_SIGNALS or (column.title == "T" and falls):
        return False
    if word in TIME_WORDS | {"year"} or column.kind == "duration":
        is_ordered = min(rises, falls) <= 0.1 * (rises + falls)
    else:
        is_ordered = max(rises, falls) == rising.size or (column.is_index and not falls)
    restarts = values[1:][falling]
    is_stacked = 0 < 3 * falls < rises == rising.size - falls and (restarts == values[0]).all()
    return bool(is_ordered or is_stacked) or _is_shuffled_grid(values)


def _is_shuffled_grid(values: Array) -> bool:
    ordered = np.sort(values)
    return bool(np.diff(ordered).all()) and is_mostly_even(ordered)


def _counts_rows(column: Column, is_first: bool, by_name: bool) -> bool:
    is_named_so = first_word(column.title) in COUNTER_WORDS
    if not (is_named_so or (not by_name and (is_first or not column.named))):
        return False
    values = _known(column)
    if values.size < _FEWEST_TO_JUDGE:
        return False
    if not ((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all()):
        return False
    may_be_uneven = not by_name and (is_named_so or (is_first and not column.named))
    return may_be_uneven or is_even(values) or is_mostly_even(values)


def _as_times(values: Array) -> Array:
    """Integers stay so, since nanoseconds since 1970 do not fit a float."""
    if values.dtype.kind != "f":
        return values.astype(np.int64, copy=False)
    if not np.isfinite(values).all():
        values = np.where(np.isfinite(values), values, np.nan)
    return values.astype(np.float64, copy=False)


def _ramp(column: Column) -> Clock:
    note = f"Column {quoted(column.name)} runs one way, so it is read as time."
    gives_dt = first_word(column.title) not in COUNTER_WORDS
    return replace(_numbered(column), unit=None, note=note, gives_dt=gives_dt)


def _numbered(column: Column) -> Clock:
    values: Any = column.ramp or column.read()
    times: Any = column.ramp or _as_times(values)
    stamps = _packed_dates(times) if names_time(column.title) and not column.ramp else None
    if stamps is not None:
        return calendars.from_dates(column.name, stamps, values)
    unit = unit_in(column.title)
    if (
        first_word(column.title) == "date"
        and 1000 < np.fmax.reduce(times[:_HEAD_ROWS], initial=0) < 3000
    ):
        unit = "year"
    return Clock(column.name, times, unit, column.spelt() if column.is_index else values)


def _packed_dates(times: Array) -> Array | None:
    """Dates written as one number: 202401, 20240131, 202401311200 or 20240131120000."""
    digits = len(f"{times[0]:.0f}") if times.size else 0
    if digits not in (6, 8, 10, 12, 14) or not 1500 <= times[0] // 10 ** (digits - 4) < 2200:
        return None
    known = times[~np.isnan(times)]
    if (known % 1).any() or is_even(known):
        return None
    full = times * 10.0 ** (14 - digits) + (1e6 if digits == 6 else 0)
    year, (month, day, hour, minute, second) = (
        full // 1e10,
        (full // 100**power % 100 for power in (4, 3, 2, 1, 0)),
    )
    unfit = (month < 1) | (month > 12) | (day < 1) | (day > 31) | (hour > 24)
    if (unfit | (minute > 59) | (second > 60)).any():
        return None
    return calendars.from_numbers(year, month, day + (hour + (minute + second / 60) / 60) / 24)
