"""The one treatment of time: from each row's time to the rows' order, the gaps and the step."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Ints
from chaostat._core.errors import InputError
from chaostat.recording.numbers import with_gaps
from chaostat.recording.ramp import Ramp
from chaostat.recording.steps import is_mostly_even, sampling
from chaostat.recording.tables.columns import counted, quoted

DAY = 86_400.0
AS_THEY_STAND = "pass --time none (in Python, a plain array) to take the rows as they stand"
# Gaps are shortened once they would add this many samples, and this many for each row.
_MOST_ABSENT, _MOST_ABSENT_A_ROW = 1_000_000, 4

type Rows = slice | Ints


@dataclass(frozen=True)
class Clock:
    name: str
    times: Array
    """One for each row, as int64, float64 or a `Ramp`, with NaN where the row has none."""
    unit: str | None
    labels: Any
    """The times as the user wrote them, in anything that an array of rows can index."""
    dates: Array | None = None
    gives_dt: bool = True
    """False where the times give an order and gaps only, as row numbers do."""
    doubt: str | None = None
    """Why the unit cannot be told, if it cannot."""
    note: str | None = None

    def part(self, rows: Rows) -> Clock:
        dates = None if self.dates is None else self.dates[rows]
        return replace(self, times=self.times[rows], labels=self.labels[rows], dates=dates)


@dataclass(frozen=True)
class Timeline:
    """Where each row of a table belongs on an even clock."""

    clock: Clock
    rows: Rows
    """The rows that have a time, in its order."""
    slots: Ints | None
    """The sample that each of `rows` becomes. None where no step is absent."""
    dt: float | None
    uneven: str | None
    notes: tuple[str, ...]

    @property
    def unit(self) -> str | None:
        return None if self.dt is None else self.clock.unit

    def arrange(self, values: Array) -> Array:
        """Put the first axis in time order, with NaN for each absent step."""
        self._refuse_timeless(values)
        values = values[self.rows]
        return values if self.slots is None else spread(values, self.slots)

    def rows_at(self, samples: Ints, side: int = 0) -> Ints:
        """Each sample's row or, if it is absent, the row before it (with `side=1`, after it)."""
        if self.slots is not None:
            samples = np.searchsorted(self.slots, samples + 1 - side) - 1 + side
        if isinstance(self.rows, slice):
            return samples if self.rows.step is None else self.clock.times.size - 1 - samples
        return self.rows[samples]

    def labels_at(self, samples: Ints, labels: Any = None) -> Any:
        """The times of `samples`. An absent one's is interpolated or, as text, the last before."""
        labels = self.clock.labels if labels is None else labels
        before = labels[self.rows_at(samples)]
        if self.slots is None or getattr(labels.dtype, "kind", "O") not in "iufMm":
            return before
        last = np.searchsorted(self.slots, samples, "right") - 1
        widths = np.diff(self.slots, append=self.slots[-1] + 1)[last]
        span, passed = labels[self.rows_at(samples, side=1)] - before, samples - self.slots[last]
        return before + (span / widths if labels.dtype.kind == "f" else span // widths) * passed

    def time_at(self, sample: int) -> float | str:
        """A sample's time as a number in the clock's unit, or as an ISO date."""
        if self.clock.dates is None:
            return float(self.labels_at(np.array([sample]), self.clock.times)[0])
        return str(iso_dates(self.labels_at(np.array([sample]), self.clock.dates))[0])

    def _refuse_timeless(self, values: Array) -> None:
        if isinstance(self.rows, slice) or self.rows.size == len(values):
            return
        timeless = np.flatnonzero(np.isnan(self.clock.times))
        held = np.isfinite(values[timeless]).reshape(timeless.size, -1).any(axis=1)
        if held.any():
            raise InputError(
                f"Some values have no time in column {quoted(self.clock.name)}, first in data row "
                f"{timeless[held][0] + 1}. Mend that, or {AS_THEY_STAND}."
            )


def timeline(clock: Clock) -> Timeline:
    if isinstance(ramp := clock.times, Ramp):
        dt = float(f"{ramp.step / ramp.scale:.10g}") if clock.gives_dt else None
        return Timeline(clock, slice(None), None, dt, None, (clock.note,) if clock.note else ())
    rows, reordering = _time_order(clock)
    times = clock.times[rows]
    if not times.size:
        raise InputError(
            f"Column {quoted(clock.name)} holds no times. Mend it, or {AS_THEY_STAND}."
        )
    found = sampling(times, clock.unit)
    slots, absences = None, None
    if found.absent is not None:
        slots = slots_after(found.absent)
        absences = _absences(clock.name, found.absent, int(slots[-1]) + 1 - times.size)
    uneven = clock.doubt
    if found.dt is None and clock.gives_dt and times[0] != times[-1]:
        steps, unit = np.diff(times), f" {clock.unit}" if clock.unit else ""
        uneven = (
            f"The times in {quoted(clock.name)} are uneven (their steps run from {steps.min():g} "
            f"to {steps.max():g}{unit}), so there is no sampling step and no exponent per unit of "
            "time. Resample the series to an even clock for one."
        )
    notes = tuple(filter(None, (clock.note, reordering, found.note, absences, uneven)))
    dt = found.dt if clock.gives_dt and not uneven else None
    return Timeline(clock, rows, slots, dt, uneven, notes)


def slots_after(absent: Ints) -> Ints:
    """Each row's sample, given how many are absent after it. Vast gaps are shortened."""
    if absent.sum(dtype=float) > (most := max(_MOST_ABSENT, _MOST_ABSENT_A_ROW * absent.size)):
        absent = np.minimum(absent, most // np.count_nonzero(absent))
    return np.cumulative_sum(absent + 1, include_initial=True)


def spread(values: Array, slots: Ints) -> Array:
    samples = np.zeros((slots[-1] + 1, *values.shape[1:]), values.dtype)
    absent = np.ones((len(samples),) + (1,) * (values.ndim - 1), bool)
    samples[slots], absent[slots] = values, False
    return with_gaps(samples, absent)


def iso_dates(stamps: Array) -> Array:
    """To the day, the second or finer, as they need."""
    units = (
        unit for unit in ("D", "s", "ms", "us") if (stamps == stamps.astype(f"M8[{unit}]")).all()
    )
    return stamps.astype(f"M8[{next(units, 'ns')}]").astype(str)


def _time_order(clock: Clock) -> tuple[Rows, str | None]:
    times = clock.times
    if times.size > 1 and (times[1:] >= times[:-1]).all():
        return slice(None), None
    if times.size and np.isnan(times.min()):
        timed = np.flatnonzero(~np.isnan(times))
        rows, note = _time_order(replace(clock, times=times[timed]))
        return timed[rows], note
    if not (falls := np.count_nonzero(times[1:] < times[:-1])):
        return slice(None), None
    if not (rises := np.count_nonzero(times[1:] > times[:-1])):
        note = "The rows were stored newest first, and are put in time order."
        return slice(None, None, -1), note
    order = np.argsort(times, kind="stable")
    ordered = times[order]
    # Sorting a few long runs that overlap would shuffle them into one another.
    are_woven = 20 * min(rises, falls) < times.size < 4 * np.count_nonzero(abs(np.diff(order)) > 1)
    if not np.diff(ordered).all() or (are_woven and not is_mostly_even(ordered)):
        raise InputError(
            f"Column {quoted(clock.name)} turns back and repeats its times, as when several "
            f"recordings are stacked. Split them, or {AS_THEY_STAND}."
        )
    return order, f"The rows were out of order, and are sorted by {quoted(clock.name)}."


def _absences(name: str, absent: Ints, filled: int) -> str:
    total, places = int(absent.sum(dtype=float)), int(np.count_nonzero(absent))
    return (
        f"{quoted(name)} skips {counted(total, 'step')} in {counted(places, 'place')}. "
        f"Absent steps are gaps{f', shortened to {filled:,} samples' if filled < total else ''}."
    )
