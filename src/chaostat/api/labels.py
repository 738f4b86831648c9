"""Series that are given back to the user, under the labels that they came with."""

from typing import Any

import numpy as np

from chaostat._core.arrays import Array, Floats
from chaostat.recording.clock import Timeline
from chaostat.recording.future import times_after
from chaostat.recording.grid import continuous_scale
from chaostat.recording.numbers import library_of
from chaostat.recording.recording import as_recording
from chaostat.recording.timed import is_table, timed


class Labels:
    """Checks `x`, and holds its `readings`: (samples, channels) in time order, with NaN at gaps."""

    def __init__(self, x: Any, multichannel: bool, shortest: int) -> None:
        series = timed(x)
        self._x, self._multichannel, self.names = x, multichannel, series.names
        self.uneven = series.uneven
        checked = as_recording(
            series, nan_policy="omit", multichannel=multichannel, shortest=shortest
        )
        columns = checked.readings.reshape(len(checked.readings), -1)
        for column in columns.T:
            continuous_scale(column)
        self.readings: Floats = columns.astype(np.float64)
        self._library = library_of(x)
        self._line: Timeline | None = getattr(x, "_timeline", None)
        if self._library in ("pandas", "polars") and is_table(x):
            from chaostat.recording.tables.frames import split_frame

            frame = split_frame(x, in_time_order=False)
            self._line, self._columns = frame.timeline, frame.names
        elif self._library == "xarray" and hasattr(x, "name"):
            from chaostat.recording.cubes import cube_timeline, time_dimension

            self._time = time_dimension(x, otherwise=0)
            self._line = cube_timeline(x, self._time)
        else:
            self._library = None

    def plain(self, values: Floats) -> Floats:
        return values if self._multichannel else values[..., 0]

    def in_place(self, values: Floats) -> Any:
        """One value for each of the input's rows, in its order."""
        if self._library is None:
            return self.plain(values)
        if line := self._line:
            samples, values = values, np.full((line.clock.times.size, values.shape[1]), np.nan)
            values[line.rows] = samples if line.slots is None else samples[line.slots]
        if self._library == "xarray":
            cube = self._x.transpose(self._time, ...)
            return cube.copy(data=values.reshape(cube.shape)).transpose(*self._x.dims)
        if self._library == "polars":
            table = self._polars(values)
            return self._x.with_columns(table) if hasattr(self._x, "with_columns") else table
        if self._x.ndim == 1:
            return self._pandas(values, self._x.index)
        table = self._x.copy()
        table[list(self._columns)] = values
        return table

    def following(self, values: Floats, times: Any) -> Any:
        """Rows that come after the input's. `times` are those of `future_times`."""
        if self._library == "pandas":
            return self._pandas(values, self._future_index(len(values)) if times is None else times)
        if self._library == "xarray":
            cube = self._x.transpose(self._time, ...)
            fixed = {name: c for name, c in cube.coords.items() if self._time not in c.dims}
            if times is not None:
                fixed[self._time] = times.rename(self._time) if hasattr(times, "rename") else times
            values = values.reshape(len(values), *cube.shape[1:])
            return type(cube)(values, fixed, cube.dims, cube.name, cube.attrs).transpose(
                *self._x.dims
            )
        return self._polars(values) if self._library == "polars" else self.plain(values)

    def future_times(self, steps: int) -> Any:
        """The clock carried on, by the calendar where it follows one. None if it is uneven."""
        if (line := self._line) is None or line.uneven:
            return None
        times = times_after(line, len(self.readings) - 1 + getattr(self._x, "_offset", 0), steps)
        if library_of(index := line.clock.labels) != "pandas":
            return times
        import pandas as pd

        if isinstance(index, pd.PeriodIndex):
            return pd.DatetimeIndex(times, name=index.name).to_period(index.freq)
        if isinstance(index, pd.DatetimeIndex) and index.freq and index.is_monotonic_increasing:
            return pd.date_range(index[-1], periods=steps + 1, freq=index.freq, name=index.name)[1:]
        future = pd.Index(times, name=index.name)
        zone = getattr(index, "tz", None)
        return future.tz_localize("UTC").tz_convert(zone) if zone else future

    def _future_index(self, steps: int) -> Any:
        import pandas as pd

        index, first = self._x.index, len(self.readings)
        if (
            index.dtype.kind in "iu"
            and len(strides := np.unique(np.diff(index))) == 1
            and strides[0]
        ):
            stride = int(strides[0])
            return pd.Index(int(index[-1]) + stride * np.arange(1, steps + 1), name=index.name)
        return pd.RangeIndex(first, first + steps)

    def _pandas(self, values: Array, index: Any) -> Any:
        import pandas as pd

        if self._x.ndim == 1:
            labelled = pd.Series(values[:, 0], index, name=self._x.name)
        else:
            labelled = pd.DataFrame(values, index, self._columns)
        labelled.attrs = self._x.attrs
        return labelled

    def _polars(self, values: Array) -> Any:
        import polars as pl

        table = pl.DataFrame(values, [name or "" for name in self._columns], orient="row")
        return table.to_series().rename(self._x.name) if isinstance(self._x, pl.Series) else table
