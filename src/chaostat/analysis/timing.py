"""A recording's samples as the times that its owner knows them by."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chaostat._core.arrays import Array
from chaostat._core.text import plain
from chaostat.analysis.record import AnalysisRecord
from chaostat.recording.clock import DAY

_WORDS = ("sample", "hour", "day", "week", "month", "year")


@dataclass(frozen=True)
class TimeAxis:
    dt: float = 1.0
    time_unit: str | None = None
    origin: float = 0.0
    """The time of sample 0."""
    zero: str | None = None
    """What times count from, such as a date, unless they are the recording's own numbers."""
    tick: float | None = None
    """The mean seconds from one sample to the next, where the samples can be dated."""

    @classmethod
    def of(cls, record: AnalysisRecord) -> TimeAxis:
        dt, unit, origin, end = record.dt, record.time_unit, record.source.origin, record.source.end
        if not isinstance(origin, str):
            return cls(dt, unit, origin or 0.0, "the start" if origin is None else None)
        # Days may be working days, so only the last date tells how long they take.
        tick = dt if unit == "s" else None
        try:
            first = np.datetime64(origin, "us")
            if end is not None:
                seconds = (np.datetime64(end, "us") - first) / np.timedelta64(1, "s")
                tick = float(seconds) / (record.length - 1)
        except ValueError:
            tick = None
        return cls(dt, unit, 0.0, origin, tick)

    @property
    def unit(self) -> str:
        return plain(self.time_unit or ("sample" if self.dt == 1 else "unit of time"))

    @property
    def is_exact(self) -> bool:
        """Working days and months differ in length, so dates between the ends are approximate."""
        seconds = self.dt * (DAY if self.time_unit == "day" else 1)
        return not self.tick or math.isclose(self.tick, seconds)

    @property
    def label(self) -> str:
        if self.tick:
            return "date" if self.tick >= DAY else "time"
        if self.unit == "sample":
            return self.unit
        name = f"time since {plain(self.zero)}" if self.zero else "time"
        return f"{name} ({self.unit})" if self.time_unit else name

    def at(self, samples: ArrayLike) -> Array:
        """As numbers, or as dates."""
        if not self.tick:
            return self.origin + np.asarray(samples) * self.dt
        passed = np.rint(np.asarray(samples) * (1e6 * self.tick)).astype("m8[us]")
        return np.datetime64(self.zero, "us") + passed

    def stretch(self, start: int, stop: int) -> str:
        """From sample `start` to the last one before `stop`."""
        return "about " * (not self.is_exact) + self.between(start, stop)

    def between(self, start: int, stop: int) -> str:
        ends = self.at([start, stop - 1])
        if self.tick:
            fineness = "D" if self.tick >= DAY - 1 else "s" if self.tick >= 1 else "ms"
            return " to ".join(ends.astype(f"M8[{fineness}]").astype(str)).replace("T", " ")
        if self.unit == "sample":
            return f"samples {ends[0]:,.0f} to {ends[1]:,.0f}"
        span = f"{ends[0]:.12g} to {ends[1]:.12g}"
        if self.unit in _WORDS:
            return f"{self.unit}s {span}"
        return f"{span} {self.unit}" if self.time_unit else f"times {span}"

    def duration(self, samples: float, digits: int = 3) -> str:
        time = float(f"{samples * self.dt:.{digits}g}")
        units = self.unit
        if time != 1:
            units = units + "s" if units in _WORDS else units.replace("unit of", "units of")
        return f"{time:,.12g} {units}"
