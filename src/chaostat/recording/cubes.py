"""xarray: which dimension is time, and what its coordinates say."""

from typing import Any

import numpy as np
import xarray as xr

from chaostat._core.arrays import Array
from chaostat._core.errors import InputError
from chaostat._core.options import whole_number
from chaostat.recording.clock import Timeline
from chaostat.recording.numbers import plain_numbers
from chaostat.recording.tables.columns import Column
from chaostat.recording.tables.frames import pandas_column
from chaostat.recording.tables.names import names_time
from chaostat.recording.tables.times import find_timeline


def time_dimension(x: Any, axis: int | str | None = None, otherwise: int = -1) -> Any:
    """The dimension named `time`, or else one with dates, durations or a name like time's."""
    if axis is None:
        for tells_time in (
            lambda dim: str(dim).casefold() == "time",
            lambda dim: any(column.kind == "date" for column in _coordinates(x, dim)),
            lambda dim: any(column.kind == "duration" for column in _coordinates(x, dim)),
            lambda dim: any(map(names_time, [str(dim), *(c.name for c in _coordinates(x, dim))])),
        ):
            if found := [dim for dim in x.dims if x.sizes[dim] > 1 and tells_time(dim)]:
                return found[-1]
        if "time" in x.dims:
            return "time"
        if isinstance(x, xr.Dataset):
            if len(x.dims) == 1:
                return next(iter(x.dims))
            raise InputError("No variable has a dimension 'time'. Name time's with axis=.")
        axis = 0 if x.ndim == 2 and x.shape[1] == 1 else otherwise
    if isinstance(axis, str) or isinstance(x, xr.Dataset):
        if axis not in x.dims:
            raise InputError(f"axis must be one of the dimensions {tuple(x.dims)}, not {axis!r}.")
        return axis
    return x.dims[whole_number("axis", axis, least=-x.ndim, most=x.ndim - 1)]


def cube_timeline(x: xr.DataArray, time: Any) -> Timeline | None:
    return find_timeline(_coordinates(x, time), by_name=True)[0]


def split_cube(x: Any) -> tuple[Timeline | None, Array, list[Any]]:
    """The timeline, the values in its order with time first, and the channels' names."""
    x = xr.DataArray(x) if isinstance(x, xr.Variable) else x
    if not x.dims:
        return None, plain_numbers(x), []
    time = time_dimension(x, otherwise=0)  # As in an array of shape (samples, channels).
    if isinstance(x, xr.Dataset):
        x = x[[name for name, variable in x.items() if time in variable.dims]].to_dataarray()
    x = x.transpose(time, ...)
    names = [] if x.name is None else [x.name]
    if x.ndim == 2 and x.dims[1] in x.indexes:
        names = list(x.indexes[x.dims[1]])
    line, values = cube_timeline(x, time), plain_numbers(x)
    return line, values if line is None else line.arrange(values), names


def _coordinates(x: Any, dim: Any) -> list[Column]:
    along = sorted((c for c in x.coords.values() if c.dims == (dim,)), key=lambda c: c.name != dim)
    columns = []
    for coordinate in along:
        name, unit = str(coordinate.name), str(coordinate.attrs.get("units", "")).partition(" ")[0]
        if unit and names_time(name) and np.issubdtype(coordinate.dtype, np.number):
            name += f" ({unit})"
        if (index := coordinate.variable.to_index()).nlevels == 1:
            columns.append(pandas_column(name, index, is_index=True))
    return columns
