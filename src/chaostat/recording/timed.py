"""Whatever the user holds, as values in time order beside what its clock says."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chaostat._core.arrays import Array
from chaostat.recording.numbers import library_of, plain_numbers

if TYPE_CHECKING:
    from chaostat.recording.clock import Timeline


@dataclass(frozen=True)
class Timed:
    values: Array
    """Time runs down the first axis of labelled input. Absent steps of an even clock are NaN."""
    dt: float | None = None
    time_unit: str | None = None
    uneven: str | None = None
    """Why the times give no step, and so no exponent per unit of time."""
    origin: float | str | None = None
    """The first sample's time, as a number in `time_unit` or an ISO date."""
    names: tuple[str, ...] = ()
    """Of the columns or channels."""


def timed(x: Any) -> Timed:
    """Read the clock of a pandas, Polars, xarray or MNE object. An array stays as it is."""
    if isinstance(x, Timed):
        return x
    library = None if type(x) is np.ndarray else library_of(x)
    if library in ("pandas", "polars") and is_table(x):
        from chaostat.recording.tables.frames import split_frame

        frame = split_frame(x)
        return _on(frame.timeline, frame.values, [name for name in frame.names if name is not None])
    if library == "xarray":
        from chaostat.recording.cubes import split_cube

        return _on(*split_cube(x))
    if library == "mne":
        from chaostat.recording.channels import timed_channels

        return timed_channels(x)
    return Timed(plain_numbers(x))


def is_table(x: Any) -> bool:
    """Tell a Series, DataFrame or LazyFrame from its library's bare arrays."""
    return hasattr(type(x), "iloc") or library_of(x) == "polars"


def _on(line: Timeline | None, values: Array, labels: list[Any]) -> Timed:
    names = tuple(map(str, labels))
    if line is None:
        return Timed(values, names=names)
    origin = line.time_at(0) if line.clock.gives_dt else None
    return Timed(values, line.dt, line.unit, line.uneven, origin, names)
